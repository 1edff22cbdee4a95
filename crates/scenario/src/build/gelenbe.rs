//! A Gelenbe network from its tables.

use super::{Builder, Inherited, synapses::Synapses};
use crate::{
    Error,
    error::quote,
    sheet::{Entry, Filled},
};
use spikewalk_model::gelenbe::{
    Batch, Features, Link, Network, Neuron, Polarity, Schedule, Shape, Timing, Trigger,
};
use std::{collections::BTreeMap, sync::Arc};

/// The shape that a distribution's form names.
pub(super) fn shape(form: Filled) -> Shape {
    match form.name() {
        "fixed" => Shape::Fixed,
        "uniform" => Shape::Uniform { spread: form.get("spread") },
        "gamma" => Shape::Gamma { shape: form.get("shape") },
        "lognormal" => Shape::Lognormal { sigma: form.get("sigma") },
        "weibull" => Shape::Weibull { shape: form.get("shape") },
        _ => Shape::Exponential,
    }
}

fn timing(rate: Entry, intervals: Entry) -> Result<Timing, Error> {
    match (rate.form(), intervals.form().map(shape).filter(|shape| *shape != Shape::Exponential)) {
        (None, None) => Ok(Timing::Poisson),
        (None, Some(shape)) => match shape.check() {
            Ok(()) => Ok(Timing::Renewal(shape)),
            Err(remedy) => Err(intervals.error("the intervals have an impossible shape", remedy)),
        },
        (Some(steps), None) => Ok(Timing::Varying(Arc::new(Schedule {
            steps: steps.pairs().collect(),
            period: steps.optional("period"),
        }))),
        (Some(_), Some(_)) => Err(intervals.error(
            "a rate that varies in time needs exponential intervals",
            "use a constant rate, or leave this out",
        )),
    }
}

fn batch(entry: Entry) -> Result<Batch, Error> {
    let Some(form) = entry.form() else { return Ok(Batch::Fixed(entry.whole(1)?.unwrap_or(1))) };
    Ok(match form.name() {
        "all" => Batch::All,
        "geometric" => Batch::Geometric { p: form.get("p") },
        _ => Batch::Listed(
            form.pairs().map(|(size, p)| Ok((entry.to_whole(size, 1)?, p))).collect::<Result<_, Error>>()?,
        ),
    })
}

fn features_mut(neuron: &mut Neuron) -> &mut Features {
    Arc::make_mut(neuron.features.get_or_insert_default())
}

impl Builder<'_> {
    pub(super) fn gelenbe(&self) -> Result<Network, Error> {
        let mut neurons = self.neurons(|section| self.random_neuron_reader(section))?;
        self.add_triggers(&mut neurons)?;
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
        network.map_err(|fault| self.blame(&fault, |index| synapses.place(index)))
    }

    /// Reads all but the triggers and replayed arrivals. A `rate` that is left out is 0 for now.
    fn random_neuron_reader(&self, section: &'static str) -> impl Fn(usize) -> Result<Neuron, Error> {
        let field = |key| self.inherited(section, key);
        let rates = ["rate", "excitation", "inhibition"].map(field);
        let intervals = ["firing_intervals", "excitation_intervals", "inhibition_intervals"].map(field);
        let [polarity, initial, size, capacity] = ["polarity", "initial", "batch", "capacity"].map(field);
        move |row| {
            let [rate, excitation, inhibition] =
                rates.each_ref().map(|rate| rate.at(row).number().unwrap_or(0.0));
            let clock = |clock: usize| timing(rates[clock].at(row), intervals[clock].at(row));
            let features = Features {
                batch: batch(size.at(row))?,
                triggers: Vec::new(),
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
        // For each neuron: whether it states its rate, and its departure rate.
        let stated = self.neurons(|section| {
            let [rate, departure]: [Inherited; 2] =
                ["rate", "departure_rate"].map(|key| self.inherited(section, key));
            move |row| {
                // A row's own key sets aside the other's default.
                let (rate, departure) = match (rate.own.at(row), departure.own.at(row)) {
                    own if own.0.is_given() || own.1.is_given() => own,
                    _ => (rate.at(row), departure.at(row)),
                };
                rate.exclude(departure)?;
                match departure.number() {
                    Some(bad) if !(0.0..f64::MAX).contains(&bad) => Err(departure
                        .error(format!("`departure_rate` cannot be {bad}"), "use a rate from 0 upward")),
                    departure => Ok((!rate.is_given()).then_some(departure)),
                }
            }
        })?;
        for (index, (neuron, unstated)) in neurons.iter_mut().zip(stated).enumerate() {
            let refuse = |cause: &str, remedy| {
                let cause = format!("neuron {} {cause}", quote(&self.roster.names[index]));
                Err(self.blame_neuron(Error::new(cause, remedy), index, "rate"))
            };
            let varies = matches!(neuron.features().firing, Timing::Varying(_));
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
                (None, Some(sum)) if sum > neuron.rate * (1.0 + 1e-5) => {
                    let cause = format!(
                        "has rate weights that sum to {}, above its rate of {}",
                        sum as f32, neuron.rate
                    );
                    return refuse(&cause, "raise the rate, or leave it out to make it their sum");
                }
                (None, _) => {}
            }
        }
        Ok(neurons.iter().take(sums.len()).map(|neuron| neuron.rate).collect())
    }

    fn add_triggers(&self, neurons: &mut [Neuron]) -> Result<(), Error> {
        let sheet = self.sheet("triggers");
        let (from, to) = (self.roster.ends(sheet.table, "from")?, self.roster.ends(sheet.table, "to")?);
        let field = sheet.field("probability");
        for row in sheet.rows() {
            let probability = field.at(row).number().unwrap_or(0.0);
            if !(0.0..f64::MAX).contains(&probability) {
                return Err(field
                    .at(row)
                    .error(format!("`probability` cannot be {probability}"), "use a number from 0 to 1"));
            } else if probability > 0.0 {
                features_mut(&mut neurons[from.at(row) as usize])
                    .triggers
                    .push(Trigger { target: to.at(row), probability });
            }
        }
        Ok(())
    }

    fn add_arrivals(&self, neurons: &mut [Neuron]) -> Result<(), Error> {
        let sheet = self.sheet("arrivals");
        let (to, time, sign) =
            (self.roster.ends(sheet.table, "to")?, sheet.field("time"), sheet.field("sign"));
        let mut replays: BTreeMap<_, Vec<f64>> = BTreeMap::new();
        for row in sheet.rows() {
            let when = time.at(row).number().unwrap_or(0.0);
            if !(0.0..f64::MAX).contains(&when) {
                return Err(time
                    .at(row)
                    .error(format!("`time` cannot be {when}"), "use a time from 0 upward"));
            }
            replays.entry((to.at(row) as usize, sign.at(row).is("negative"))).or_default().push(when);
        }
        for ((index, negative), mut times) in replays {
            let neuron = &mut neurons[index];
            let (key, rate) =
                if negative { ("inhibition", neuron.inhibition) } else { ("excitation", neuron.excitation) };
            let features = features_mut(neuron);
            let clock = if negative { &mut features.inhibition } else { &mut features.excitation };
            if rate != 0.0 || matches!(clock, Timing::Varying(_)) {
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
