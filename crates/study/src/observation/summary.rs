//! The channels of a transient that reads populations. Each replica's members are summed as it runs, so the
//! memory does not grow with them, and a population's interval comes from the spread of its own mean.

use super::Goal;
use super::readout::{Channels, Map, Meter, Readout};
use spikewalk_model::{Quantity, Reading};
use spikewalk_stats::{Estimate, Scale, Trend};

/// One reading of a population or a group, as a channel of its own.
struct Sum {
    reading: Reading,
    meter: Meter,
    /// The most that one member adds to the channel for each unit of its own.
    largest_weight: f64,
}

/// Which channels a transient keeps. The sums are numbered on from the simulator's own channels.
pub(crate) struct Summary {
    /// The channels that are kept, rising.
    kept: Vec<usize>,
    /// The number of the simulator's own channels.
    own: usize,
    sums: Vec<Sum>,
}

/// Stands in for the estimates before the run, to learn which channel a meter reads and by what factor.
struct Unmeasured;

impl Channels for Unmeasured {
    fn estimate(&self, _: usize) -> Estimate {
        Estimate { mean: 0.0, error: 0.0, episode: 0.0, freedom: 0 }
    }

    fn combination(&self, _: &[(usize, f64)]) -> Estimate {
        self.estimate(0)
    }

    fn freedom(&self) -> usize {
        0
    }

    fn replicas(&self) -> usize {
        0
    }

    fn trend(&self, _: usize) -> Option<Trend> {
        None
    }

    fn settled(&self) -> bool {
        false
    }
}

/// A set's reading as a weighted sum of channels, if it is one.
fn terms(goal: &Goal, readout: &dyn Readout, reading: Reading) -> Option<Vec<(usize, f64)>> {
    let sets = &goal.index.sets;
    let (set, quantity) = (sets.aggregate(reading)?, reading.quantity);
    let term = |&neuron: &u32| match readout.meter(Reading { quantity, neuron }, &Unmeasured).ok()? {
        Meter { channel, map: Map::Times(factor), .. } => Some((channel, set.weight * factor)),
        _ => None,
    };
    set.members.iter().map(term).collect()
}

/// What a [`TransientPlan`](spikewalk_stats::TransientPlan) needs in order to measure a goal's rows.
pub(super) struct Selection {
    /// `None` if no set is summed, so that the simulator's own channels serve.
    pub(super) summary: Option<Summary>,
    pub(super) sums: Option<Vec<Vec<(usize, f64)>>>,
    pub(super) joint: Vec<usize>,
}

impl Selection {
    /// For a simulator that has `own` channels.
    pub(super) fn new(goal: &Goal, readout: &dyn Readout, own: usize) -> Self {
        if readout.contrast().is_some() {
            return Self { summary: None, sums: None, joint: (0..own).collect() };
        }
        let index = &goal.index;
        let rows_of = |&neuron: &u32| {
            index.quantities.iter().chain([&index.primary]).map(move |&quantity| Reading { quantity, neuron })
        };
        let (neurons, sets) =
            index.owners.split_at(index.owners.partition_point(|&owner| index.sets.get(owner).is_none()));
        let combined = goal.instance.outputs.iter().flat_map(|output| output.readings());

        let (mut sums, mut weighted, mut joint) = (Vec::<Sum>::new(), Vec::new(), Vec::new());
        for reading in combined.chain(sets.iter().flat_map(rows_of)) {
            if sums.iter().any(|sum| sum.reading == reading) {
                continue;
            }
            let Some(mut terms) = terms(goal, readout, reading) else {
                joint.extend(index.sets.parts(reading).into_iter().map(|part| readout.channel(part)));
                continue;
            };
            // The scales are made for numbers from 0 upward, so a sum of negative potentials is turned round.
            let sign = if terms.iter().all(|term| term.1 < 0.0) { -1.0 } else { 1.0 };
            terms.iter_mut().for_each(|term| term.1 *= sign);
            let scale = match reading.quantity {
                Quantity::Q | Quantity::Frequency | Quantity::Tail(_) => Scale::Share,
                _ if terms.iter().any(|term| term.1 < 0.0) => Scale::Linear,
                _ => Scale::Positive { skew: 1.0 },
            };
            let meter = Meter { channel: own + sums.len(), scale, map: Map::Times(sign) };
            let largest_weight = terms.iter().map(|term| term.1.abs()).fold(0.0, f64::max);
            joint.push(meter.channel);
            sums.push(Sum { reading, meter, largest_weight });
            weighted.push(terms);
        }
        joint.sort_unstable();
        joint.dedup();
        if sums.is_empty() {
            return Self { summary: None, sums: None, joint };
        }

        let single = neurons.iter().flat_map(rows_of).map(|reading| readout.channel(reading));
        let mut kept: Vec<_> = single.chain(joint.iter().copied()).collect();
        kept.sort_unstable();
        kept.dedup();
        let unsummed = kept.iter().take_while(|&&channel| channel < own).map(|&channel| vec![(channel, 1.0)]);
        let weighted = unsummed.chain(weighted).collect();
        let summary = Summary { kept, own, sums };
        let joint = joint.into_iter().map(|channel| summary.place(channel)).collect();
        Self { summary: Some(summary), sums: Some(weighted), joint }
    }
}

impl Summary {
    /// Where a channel stands among those of the result.
    pub(super) fn place(&self, channel: usize) -> usize {
        self.kept.binary_search(&channel).expect("every channel that a row reads is kept")
    }

    /// The meter of a reading that has a sum.
    pub(super) fn meter(&self, reading: Reading) -> Option<Meter> {
        self.sums.iter().find(|sum| sum.reading == reading).map(|sum| sum.meter)
    }

    /// By how much a channel moves when one neuron's own moves by 1.
    pub(super) fn weight(&self, channel: usize) -> f64 {
        channel.checked_sub(self.own).map_or(1.0, |sum| self.sums[sum].largest_weight)
    }
}
