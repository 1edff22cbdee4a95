//! A Gelenbe network from its tables.

use super::{
    assembly::{Assembly, Inherited},
    distributions::{batch, removes, servers, timing},
    rounding::{self, Written, rounded_neurons},
    synapses::Synapses,
};
use crate::{
    digits::round,
    error::{Error, quote},
};
use spikewalk_model::{
    Shortest,
    gelenbe::{Features, Link, Network, Neuron, Polarity, ROUNDING_TOLERANCE, Timing, Trigger},
};
use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

impl Assembly<'_> {
    pub(super) fn gelenbe(&self) -> Result<Network, Error> {
        let mut neurons = self.neurons(|section| self.random_neuron_reader(section))?;
        self.draw_rates(&mut neurons)?;
        let rounded_triggers = self.add_triggers(&mut neurons)?;
        self.add_arrivals(&mut neurons)?;
        let synapses = Synapses::new(self)?;
        let rates = self.settle_rates(&mut neurons, &synapses)?;
        let links = synapses.wires().map(|wire| match wire.rates {
            Some([excite, inhibit]) if excite + inhibit > 0.0 => {
                let (link, rate) = (wire.link, rates[wire.link.from as usize]);
                Link { excite: link.excite + excite / rate, inhibit: link.inhibit + inhibit / rate, ..link }
            }
            _ => wire.link,
        });
        let network = match synapses.plain() {
            Some(plain) => Network::new(self.roster.names.clone(), neurons, plain),
            None => Network::new(self.roster.names.clone(), neurons, links),
        };
        let mut network = network.map_err(|fault| self.blame(&fault, |index| synapses.place(index)))?;

        let departures = (0..network.neurons().len()).map(|neuron| network.departure(neuron));
        let rounded_synapses = rounded_neurons(departures, synapses.as_written());
        rounded_synapses.iter().for_each(|&neuron| network.close_synapses(neuron));
        if !rounded_synapses.is_empty()
            || !rounded_triggers.is_empty()
            || self.plan.edges.is_undirected_by_type
        {
            network.mark_amended();
        }
        let notes = [("synapses", rounded_synapses), ("triggers", rounded_triggers)]
            .map(|(what, neurons)| rounding::note(what, &neurons, &self.roster.names));
        for note in notes.into_iter().flatten().chain(self.plan.edges.notes.iter().cloned()) {
            network.attach_note(note);
        }
        Ok(network)
    }

    /// Reads all but the triggers and replayed arrivals. A rate that is left out or drawn is 0 for now.
    fn random_neuron_reader(&self, section: &'static str) -> impl Fn(usize) -> Result<Neuron, Error> {
        let field = |key| self.inherited(section, key);
        let rates = ["rate", "excitation", "inhibition"].map(field);
        let intervals = ["firing_intervals", "excitation_intervals", "inhibition_intervals"].map(field);
        let [polarity, initial, size, capacity] = ["polarity", "initial", "batch", "capacity"].map(field);
        let [taken, brought, count, group] = ["removes", "excitation_batch", "servers", "group"].map(field);
        move |row| {
            let [rate, excitation, inhibition] =
                rates.each_ref().map(|rate| rate.at(row).number().unwrap_or(0.0));
            let clock = |clock: usize| timing(rates[clock].at(row), intervals[clock].at(row));
            let features = Features {
                batch: batch(size.at(row))?,
                triggers: Vec::new(),
                triggers_by: BTreeMap::new(),
                removes: removes(taken.at(row)),
                servers: servers(count.at(row))?,
                group: group.at(row).text().map(Arc::from),
                excitation_batch: batch(brought.at(row))?,
                capacity: capacity.at(row).whole(1)?,
                firing: clock(0)?,
                excitation: clock(1)?,
                inhibition: clock(2)?,
            };
            Ok(Neuron {
                polarity: if polarity.at(row).is("negative") {
                    Polarity::Negative
                } else {
                    Polarity::Positive
                },
                initial: initial.at(row).whole(0)?.unwrap_or(0),
                features: (features != Features::default()).then(|| Arc::new(features)),
                ..Neuron::new(rate, excitation, inhibition)
            })
        }
    }

    /// Gives a rate to each neuron that left it out, and checks the others against their rate weights.
    /// Returns the rates, if any synapse needs them.
    fn settle_rates(&self, neurons: &mut [Neuron], synapses: &Synapses) -> Result<Vec<f64>, Error> {
        let mut sums = Vec::new();
        if synapses.has_rates() {
            sums.resize(neurons.len(), None);
            for (from, rates) in synapses.wires().filter_map(|wire| Some((wire.link.from, wire.rates?))) {
                *sums[from as usize].get_or_insert(0.0) += rates[0] + rates[1];
            }
        }
        // For each neuron: `None` if it states its rate, and else the departure rate that it may state.
        let unstated_rates = self.neurons(|section| {
            let [rate, departure]: [Inherited; 2] =
                ["rate", "departure_rate"].map(|key| self.inherited(section, key));
            move |row| {
                // A row that gives one of the two keys itself does not inherit the other from `[defaults]`.
                let (rate, departure) = match (rate.own.at(row), departure.own.at(row)) {
                    own if own.0.is_given() || own.1.is_given() => own,
                    _ => (rate.at(row), departure.at(row)),
                };
                rate.exclude(departure)?;
                let departure = departure.non_negative("a rate")?;
                Ok((!rate.is_given()).then_some(departure))
            }
        })?;
        for (index, (neuron, unstated)) in neurons.iter_mut().zip(unstated_rates).enumerate() {
            let refuse = |cause: &str, remedy| {
                let cause = format!("neuron {} {cause}", quote(&self.roster.names[index]));
                Err(self.blame_neuron(Error::new(cause, remedy), index, "rate"))
            };
            let varies = neuron.features().firing.varies();
            match (unstated, sums.get(index).copied().flatten()) {
                (Some(None), None) => {
                    return refuse("has no `rate`", "give it a `rate`, here or under `[defaults]`");
                }
                (Some(_), _) | (_, Some(_)) if varies => {
                    return refuse(
                        "has rate weights, and a rate that varies",
                        "give its synapses probabilities",
                    );
                }
                (Some(departure), sum) => neuron.rate = departure.unwrap_or(0.0) + sum.unwrap_or(0.0),
                (None, Some(sum)) if sum > neuron.rate * (1.0 + ROUNDING_TOLERANCE) => {
                    let cause = format!(
                        "has rate weights that sum to {}, above its rate of {}",
                        Shortest(round(sum, 7)),
                        Shortest(neuron.rate)
                    );
                    return refuse(&cause, "raise the rate, or leave it out to make it their sum");
                }
                (None, _) => {}
            }
        }
        Ok(neurons.iter().take(sums.len()).map(|neuron| neuron.rate).collect())
    }

    /// Gives the neurons their triggers. Returns those whose rounded probabilities were scaled to sum to 1.
    fn add_triggers(&self, neurons: &mut [Neuron]) -> Result<Vec<usize>, Error> {
        let sheet = self.sheet("triggers");
        let (from, to) = (self.roster.ends(sheet.table, "from")?, self.roster.ends(sheet.table, "to")?);
        let (senders, by, field) =
            (self.roster.ends(sheet.table, "by")?, sheet.field("by"), sheet.field("probability"));
        // The rows of one neuron and one sender, or none, are a list of their own, which may sum to 1.
        let (mut places, mut lists, mut list_of_row) = (HashMap::new(), Vec::new(), Vec::new());
        for row in sheet.rows() {
            let owner = (from.at(row) as usize, by.at(row).is_given().then(|| senders.at(row)));
            let place = *places.entry(owner).or_insert_with(|| {
                lists.push((owner, Vec::new()));
                lists.len() - 1
            });
            list_of_row.push(place as u32);
            let probability = field.at(row).non_negative("a probability")?.unwrap_or(0.0);
            if probability > 0.0 {
                lists[place].1.push(Trigger { target: to.at(row), probability });
            }
        }
        let gaps = lists.iter().map(|(_, triggers)| Trigger::none_of(triggers));
        let written = sheet.rows().map(|row| (list_of_row[row], Written::of(field.at(row))));
        let mut rounded = Vec::new();
        for place in rounded_neurons(gaps, written) {
            let ((neuron, _), triggers) = &mut lists[place];
            let total = 1.0 - Trigger::none_of(triggers);
            triggers.iter_mut().for_each(|trigger| trigger.probability /= total);
            rounded.push(*neuron);
        }
        for ((neuron, sender), triggers) in lists {
            let features = neurons[neuron].features_mut();
            match sender {
                Some(sender) => features.triggers_by.extend([(sender, triggers)]),
                None => features.triggers = triggers,
            }
        }
        rounded.sort_unstable();
        rounded.dedup();
        Ok(rounded)
    }

    /// Replaces the outside clocks of the neurons whose arrivals are replayed.
    fn add_arrivals(&self, neurons: &mut [Neuron]) -> Result<(), Error> {
        let sheet = self.sheet("arrivals");
        let (to, time, sign) =
            (self.roster.ends(sheet.table, "to")?, sheet.field("time"), sheet.field("sign"));
        let mut replays: BTreeMap<_, Vec<f64>> = BTreeMap::new();
        for row in sheet.rows() {
            let when = time.at(row).non_negative("a time")?.unwrap_or(0.0);
            replays.entry((to.at(row) as usize, sign.at(row).is("negative"))).or_default().push(when);
        }
        for ((index, negative), mut times) in replays {
            let neuron = &mut neurons[index];
            let (key, rate) =
                if negative { ("inhibition", neuron.inhibition) } else { ("excitation", neuron.excitation) };
            let features = neuron.features_mut();
            let clock = if negative { &mut features.inhibition } else { &mut features.excitation };
            if rate != 0.0 || clock.varies() {
                let cause = format!(
                    "neuron {} has both `{key}` and replayed arrivals",
                    quote(&self.roster.names[index])
                );
                return Err(self.blame_neuron(
                    Error::new(cause, format!("set its `{key}` to 0")),
                    index,
                    key,
                ));
            }
            times.sort_by(f64::total_cmp);
            *clock = Timing::Replay(times.into());
        }
        Ok(())
    }
}
