//! Chooses between the engines for a Markov net, from its rates and two short random trials.
//!
//! The uniform engine pays for every tick of every clock, and the queue engine several times more
//! for the ticks that are events. So the question is the share of ticks that are events in the long
//! run. A trial from the empty start would miss it in a net that fills slowly, so both trials err on
//! the busy side, and the uniform engine is chosen only if neither finds the net quiet.

use crate::{
    signal::Rules,
    uniform::{Ticker, Uniform},
};
use rand::{RngExt, seq::SliceRandom};
use spikewalk_model::gelenbe::{Effect, Network};
use spikewalk_stats::Generator;

/// The share of ticks that are events at which the two engines are measured to be equally fast.
const BREAK_EVEN: f64 = 0.1;

/// The uniform engine, as `build` makes it, if it is the faster for a net whose rates sum to `total_rate`.
pub(crate) fn uniform_if_busy(
    net: &Network,
    rules: &impl Rules,
    total_rate: f64,
    generator: impl FnOnce() -> Generator,
    build: impl FnOnce() -> Uniform,
) -> Option<Uniform> {
    let (raising, lowering) =
        net.neurons().iter().fold((0.0, 0.0), |sums, n| (sums.0 + n.raising().0, sums.1 + n.lowering().0));
    let firing_needed = BREAK_EVEN * total_rate - raising - lowering;
    if firing_needed <= 0.0 {
        return Some(build());
    }
    let mut generator = generator();
    if raising > 0.0 && raising * spikes_per_unit(net, raising, &mut generator) < firing_needed {
        return None;
    }
    let uniform = build();
    // A net without input has only its initial potentials to live on.
    let least = u32::from(raising > 0.0);
    let mut potentials: Vec<_> = net.neurons().iter().map(|n| i64::from(n.initial.max(least))).collect();
    potentials.push(0);
    uniform.extend(&mut potentials);
    let (mut ticker, steps) = (Ticker::new(&uniform, &mut generator), 16 * net.neurons().len() as u64 + 512);
    let mut trial = || ticker.trial(&uniform, rules, &mut potentials, &mut generator, steps);
    trial();
    (trial() >= BREAK_EVEN).then_some(uniform)
}

/// The mean number of spikes that a unit from outside causes if it never meets another. This sees
/// to the end of a long chain at once, but is blind to saturation and to inhibition among neurons.
fn spikes_per_unit(net: &Network, raising: f64, generator: &mut Generator) -> f64 {
    let neurons = net.neurons();
    let mut budget = 16 * (neurons.len() + net.synapse_count()) + 512;
    let (mut spikes, mut finished) = (0.0, 0.0);
    for mut place in entries(net, raising, neurons.len().clamp(64, 1024), generator) {
        loop {
            let (neuron, synapses) = (&neurons[place], net.synapses(place));
            let Some(left) = budget.checked_sub(1 + synapses.len()) else { return spikes / finished };
            budget = left;
            let mut spot = generator.random::<f64>() * (neuron.rate + neuron.lowering().0);
            if spot >= neuron.rate {
                break;
            }
            spikes += 1.0;
            let taken = synapses.iter().find(|synapse| {
                spot -= neuron.rate * synapse.probability;
                spot < 0.0
            });
            let Some(synapse) = taken.filter(|synapse| synapse.effect == Effect::Raise) else { break };
            place = synapse.target as usize;
        }
        finished += 1.0;
    }
    spikes / finished
}

/// About `count` neurons, each as often as its share of the outside's raising signals, in random order.
fn entries(net: &Network, raising: f64, count: usize, generator: &mut Generator) -> Vec<usize> {
    let (mut entries, mut owed) = (Vec::with_capacity(count + 1), generator.random::<f64>());
    for (index, neuron) in net.neurons().iter().enumerate() {
        owed += neuron.raising().0 / raising * count as f64;
        entries.resize(owed as usize, index);
    }
    entries.shuffle(generator);
    entries
}
