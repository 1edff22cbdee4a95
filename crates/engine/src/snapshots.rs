//! Averages from snapshots, for the engine that does not see every change with its time.

use crate::{averages::Averages, outside::counted_servers, probes::Probes};
use rand::RngExt;
use spikewalk_model::gelenbe::{Effect, Network};
use spikewalk_stats::Generator;

/// Steps between snapshots of the potentials, for each value in them and for the snapshot itself. These take under
/// a tenth of the time. Closer ones would mostly repeat each other, and rarer ones would cost precision.
const STEPS_PER_VALUE: u64 = 2;
const STEPS_PER_SNAPSHOT: u64 = 20;
/// Steps between snapshots of the tails and pairs, for each of them.
const STEPS_PER_DETAIL: u64 = 16;
/// A neuron is quick if it could lose this many units between two snapshots of all neurons.
const QUICK: f64 = 4.0;

/// The steps between two snapshots of so many values.
pub(crate) fn steps_between(values: usize) -> u64 {
    STEPS_PER_VALUE * values as u64 + STEPS_PER_SNAPSHOT
}

/// How often each kind of snapshot is taken. Every one covers the quick neurons, some cover all
/// neurons, and some of those also the tails and pairs.
#[derive(Debug)]
pub(crate) struct Cadence {
    /// Neurons whose precision matters, and which change many times between two full snapshots.
    pub(crate) quick: Vec<usize>,
    /// The steps between two snapshots.
    pub(crate) steps: u64,
    /// Every so many snapshots are full, and every so many of those are detailed.
    pub(crate) full_every: u64,
    pub(crate) detailed_every: u64,
}

impl Cadence {
    /// For a net that takes `step_rate` steps per unit of time. `focus` lists, in order, the neurons that
    /// should be measured nearly as precisely as by an exact integral.
    pub(crate) fn new(net: &Network, probes: &Probes, step_rate: f64, focus: &[usize]) -> Self {
        let full_steps = steps_between(net.neurons().len() + probes.sampled());
        let stays = drains(net, focus).into_iter().map(|drain| step_rate / drain);
        let (quick, stays): (Vec<_>, Vec<_>) =
            focus.iter().copied().zip(stays).filter(|stay| QUICK * stay.1 < full_steps as f64).unzip();
        let shortest_stay = stays.into_iter().fold(full_steps as f64, f64::min);
        let full_every = (full_steps / steps_between(quick.len()).max(shortest_stay as u64)).max(1);
        Self {
            quick: if full_every > 1 { quick } else { Vec::new() },
            steps: full_steps / full_every,
            full_every,
            detailed_every: (STEPS_PER_DETAIL * probes.details() as u64).div_ceil(full_steps).max(1),
        }
    }

    /// The steps between two snapshots of a neuron.
    pub(crate) fn steps_for(&self, neuron: usize) -> u64 {
        if self.quick.binary_search(&neuron).is_ok() { self.steps } else { self.steps * self.full_every }
    }

    /// The steps between two snapshots of the tails and pairs.
    pub(crate) fn detailed_steps(&self) -> u64 {
        self.steps * self.full_every * self.detailed_every
    }
}

/// For each of some neurons, the highest rate at which firing and inhibition can take its units.
fn drains(net: &Network, neurons: &[usize]) -> Vec<f64> {
    let own = neurons.iter().map(|&index| {
        let neuron = &net.neurons()[index];
        neuron.rate * counted_servers(neuron) + neuron.lowering().0
    });
    let mut drains: Vec<f64> = own.collect();
    for (source, neuron) in net.neurons().iter().enumerate().take_while(|_| !neurons.is_empty()) {
        for synapse in net.synapses(source).iter().filter(|synapse| synapse.effect == Effect::Lower) {
            if let Ok(place) = neurons.binary_search(&(synapse.target as usize)) {
                drains[place] += neuron.rate * synapse.probability;
            }
        }
    }
    drains
}

/// Decides which snapshots of one stretch are full or detailed: evenly spaced ones from a random start,
/// and at least one of each kind.
pub(crate) struct Sampler<'a> {
    cadence: &'a Cadence,
    /// Snapshots before the next full one, and full ones before the next detailed one.
    full_due: u64,
    detailed_due: u64,
}

impl<'a> Sampler<'a> {
    /// For a stretch of `count` snapshots, which must be at least 1.
    pub(crate) fn new(cadence: &'a Cadence, count: u64, generator: &mut Generator) -> Self {
        let full_due = generator.random_range(0..cadence.full_every.min(count));
        let full = (count - full_due).div_ceil(cadence.full_every);
        Self { cadence, full_due, detailed_due: generator.random_range(0..cadence.detailed_every.min(full)) }
    }

    /// Takes the next `count` snapshots, which all see the same potentials.
    #[inline(always)]
    pub(crate) fn take(&mut self, count: u64, averages: &mut Averages<'_>, potentials: &[i64]) {
        if !self.cadence.quick.is_empty() {
            averages.quick_snapshot(&self.cadence.quick, potentials, count as f64);
        }
        let full = count_due(count, &mut self.full_due, self.cadence.full_every);
        if full > 0 {
            averages.snapshot(potentials, full as f64);
            averages.sample(potentials, full as f64);
            let detailed = count_due(full, &mut self.detailed_due, self.cadence.detailed_every);
            if detailed > 0 {
                averages.detailed_snapshot(potentials, detailed as f64);
            }
        }
    }
}

/// How many of the next `count` items are picked, if `due` are skipped and then one in `every` is.
#[inline(always)]
fn count_due(count: u64, due: &mut u64, every: u64) -> u64 {
    let picked = if count == 1 { u64::from(*due == 0) } else { count.saturating_sub(*due).div_ceil(every) };
    *due = *due + picked * every - count;
    picked
}
