//! Finds the closed parts of a net, where units circulate for ever and no new ones arrive.
//!
//! The steady state of such a part depends on how many units it was *seeded* with: by initial potentials, or
//! by a stream that later stops. The traffic equations know nothing of that number.

use super::response::{Rates, Response};
use spikewalk_model::gelenbe::{Effect, Network, Neuron, Timing};
use spikewalk_model::graph::{Components, reachable};

/// Whether a neuron starts with units, or may get some from a stream that stops.
pub(super) fn is_seeded(neuron: &Neuron) -> bool {
    neuron.initial > 0 || matches!(neuron.raising(), (0.0, Timing::Varying(_) | Timing::Replay(_)))
}

/// For each neuron, whether raising signals and whether lowering signals keep arriving for ever.
fn streams(net: &Network, rates: &[Rates]) -> Vec<[bool; 2]> {
    let mut reached = vec![[false; 2]; rates.len()];
    let outside = (0..).zip(rates).flat_map(|(neuron, rates)| {
        let clocks = [(Effect::Raise, rates.raising), (Effect::Lower, rates.lowering)];
        clocks.into_iter().filter(|clock| clock.1 > 0.0).map(move |clock| (neuron, clock.0))
    });
    let mut pending: Vec<(u32, Effect)> = outside.collect();
    while let Some((neuron, effect)) = pending.pop() {
        let neuron = neuron as usize;
        if std::mem::replace(&mut reached[neuron][effect as usize], true) {
            continue;
        }
        if effect == Effect::Raise && rates[neuron].firing > 0.0 {
            pending.extend(net.synapses(neuron).iter().map(|synapse| (synapse.target, synapse.effect)));
        }
        if reached[neuron] == [true; 2] {
            pending.extend(moves(net, neuron, false, true).map(|target| (target, Effect::Raise)));
        }
    }
    reached
}

/// Where a neuron's units can go next, if it `fires` and if it is `lowered`.
fn moves(net: &Network, neuron: usize, fires: bool, lowered: bool) -> impl Iterator<Item = u32> {
    let synapses = net.synapses(neuron).iter().filter(move |s| fires && s.effect == Effect::Raise);
    let triggers = net.neurons()[neuron].features().triggers.iter();
    let pulled = triggers.filter(move |trigger| lowered && trigger.probability > 0.0);
    synapses.map(|synapse| synapse.target).chain(pulled.map(|trigger| trigger.target))
}

/// The neurons of every set that seeded units can reach, that no unit can leave, and that no stream feeds.
pub(super) fn caught_neurons(net: &Network, rates: &[Rates]) -> Vec<usize> {
    let (neurons, streams) = (net.neurons(), streams(net, rates));
    if streams.iter().all(|&[fed, _]| fed) {
        return Vec::new();
    }
    let fires = |neuron: usize| rates[neuron].firing > 0.0;
    let ever_fires = |neuron: usize| fires(neuron) || !neurons[neuron].features().firing.is_poisson();
    let seeds = (0..neurons.len()).filter(|&neuron| is_seeded(&neurons[neuron]));
    let seeded = reachable(neurons.len(), seeds, |neuron| moves(net, neuron, ever_fires(neuron), true));

    let onward = |neuron: usize| moves(net, neuron, fires(neuron), streams[neuron][1]);
    let components = Components::new(neurons.len(), onward);
    let labels = components.labels();
    let keeps = |neuron: usize| {
        let [fed, lowered] = streams[neuron];
        let spends =
            net.departure(neuron) > 0.0 || net.synapses(neuron).iter().any(|s| s.effect == Effect::Lower);
        let removes =
            Response::new(&neurons[neuron], Rates { lowering: 1.0, ..rates[neuron] }).batched() > 0.0;
        let leaks = (fires(neuron) && spends) || (lowered && removes);
        seeded[neuron] && !fed && !leaks && onward(neuron).all(|to| labels[to as usize] == labels[neuron])
    };
    let closed = components.iter().filter(|members| members.iter().all(|&neuron| keeps(neuron as usize)));
    closed.flatten().map(|&neuron| neuron as usize).collect()
}
