//! An Eisman network from its tables.

use super::{assembly::Assembly, rules::row_of};
use crate::error::Error;
use spikewalk_model::eisman::{Axon, Input, MAX_WEIGHT, Memory, Network, Neuron, Parts, Source, Update};

impl Assembly<'_> {
    pub(super) fn eisman(&self) -> Result<Network, Error> {
        let [memory, update] = ["memory", "update"].map(|key| self.sheet("").field(key));
        let (axons, sizes) = self.axons()?;
        let parts = Parts {
            names: self.roster.names.clone(),
            neurons: self.neurons(|section| self.pulse_neuron_reader(section))?,
            input_names: self.plan.listed.inputs.clone(),
            inputs: self.inputs()?,
            axons,
            memory: memory.at(0).whole(1)?.map_or(Memory::Auto, Memory::Fixed),
            update: if update.at(0).is("synchronous") { Update::Synchronous } else { Update::Asynchronous },
        };
        let listed = self.document.table("axons").rows();
        let place = |index: usize| match index.checked_sub(listed) {
            None => ("axons", index),
            Some(index) => ("connections", row_of(sizes.iter().copied(), index)),
        };
        Network::new(parts).map_err(|fault| self.blame(&fault, place))
    }

    fn pulse_neuron_reader(&self, section: &'static str) -> impl Fn(usize) -> Result<Neuron, Error> {
        let [threshold, initial, block] =
            ["threshold", "initial", "block"].map(|key| self.inherited(section, key));
        move |row| {
            let missing = || self.document.table(section).missing(row, "threshold");
            let plain = Neuron::new(threshold.at(row).whole(-MAX_WEIGHT)?.ok_or_else(missing)?);
            let initial = initial.at(row).number().unwrap_or(plain.initial);
            Ok(Neuron { initial, block: block.at(row).text().map(str::to_owned), ..plain })
        }
    }

    fn inputs(&self) -> Result<Vec<Input>, Error> {
        let sheet = self.sheet("inputs");
        let [frequency, ratio] = ["frequency", "ratio"].map(|key| sheet.field(key));
        let input = |row| {
            let (frequency, ratio) = (frequency.at(row), ratio.at(row));
            frequency.exclude(ratio)?;
            let input = frequency.number().map(Input::Frequency).or(ratio.number().map(Input::Ratio));
            input.ok_or_else(|| ratio.error("the input has no value", "give it a `frequency` or a `ratio`"))
        };
        sheet.rows().map(input).collect()
    }

    /// The listed axons and then the rules', with the number that each rule made.
    fn axons(&self) -> Result<(Vec<Axon>, Vec<usize>), Error> {
        let neurons = self.roster.names.len() as u32;
        let axon = |(from, to): (u32, u32), weight| Axon {
            from: from.checked_sub(neurons).map_or(Source::Neuron(from), Source::Input),
            to,
            weight,
        };
        let (sheet, mut axons, mut sizes) = (self.sheet("axons"), Vec::new(), Vec::new());
        let (from, to) = (self.roster.ends(sheet.table, "from")?, self.roster.ends(sheet.table, "to")?);
        let weight = sheet.field("weight");
        for row in sheet.rows() {
            axons.push(axon((from.at(row), to.at(row)), weight.at(row).whole(-MAX_WEIGHT)?.unwrap_or(0)));
        }
        let weight = self.sheet("connections").field("weight");
        for (row, (_, pairs)) in self.connections()?.into_iter().enumerate() {
            let weight = weight.at(row).whole(-MAX_WEIGHT)?.unwrap_or(0);
            sizes.push(pairs.len());
            axons.extend(pairs.into_iter().map(|pair| axon(pair, weight)));
        }
        Ok((axons, sizes))
    }
}
