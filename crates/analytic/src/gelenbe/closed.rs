//! Finds the closed parts of a net, where units circulate for ever and no new ones arrive.
//!
//! The steady state of such a part depends on how many units it was *seeded* with: by initial potentials, or
//! by a stream that later stops. The traffic equations know nothing of that number.

use super::response::Rates;
use spikewalk_model::gelenbe::{Effect, Network, Neuron, Timing, Trigger};
use spikewalk_model::graph::{Components, reachable};

/// Whether a neuron starts with units, or may get some from a stream that stops.
pub(super) fn is_seeded(neuron: &Neuron) -> bool {
    neuron.initial > 0 || matches!(neuron.raising(), (0.0, Timing::Varying(_) | Timing::Replay(_)))
}

/// The signals that keep arriving at a neuron for ever.
#[derive(Debug, Clone, Default)]
pub(super) struct Streams {
    /// Whether raising signals do.
    fed: bool,
    /// The senders of the lowering signals that do, as far as the neuron's triggers tell them apart.
    pub(super) lowered_by: Vec<Option<u32>>,
}

impl Streams {
    /// The lists of triggers that hold for those lowering signals.
    fn triggers<'a>(&self, neuron: &'a Neuron) -> impl Iterator<Item = &'a [Trigger]> {
        self.lowered_by.iter().map(|&sender| neuron.features().triggers_for(sender))
    }
}

/// The streams at each neuron.
pub(super) fn streams(net: &Network, rates: &[Rates]) -> Vec<Streams> {
    let mut reached = vec![Streams::default(); rates.len()];
    let outside = (0..).zip(rates).flat_map(|(neuron, rates)| {
        let clocks = [(Effect::Raise, rates.raising), (Effect::Lower, rates.lowering)];
        clocks.into_iter().filter(|clock| clock.1 > 0.0).map(move |clock| (neuron, clock.0, None))
    });
    let mut pending: Vec<(u32, Effect, Option<u32>)> = outside.collect();
    while let Some((index, effect, sender)) = pending.pop() {
        let (neuron, own) = (&net.neurons()[index as usize], &mut reached[index as usize]);
        let sender = sender.filter(|sender| neuron.features().triggers_by.contains_key(sender));
        match effect {
            Effect::Raise if !own.fed => own.fed = true,
            Effect::Lower if !own.lowered_by.contains(&sender) => own.lowered_by.push(sender),
            Effect::Raise | Effect::Lower => continue,
        }
        if effect == Effect::Raise && rates[index as usize].firing > 0.0 {
            let synapses = net.synapses(index as usize).iter();
            pending.extend(synapses.map(|synapse| (synapse.target, synapse.effect, Some(index))));
        }
        if own.fed {
            let moved = moves(net, index as usize, false, own.triggers(neuron).flatten());
            pending.extend(moved.map(|target| (target, Effect::Raise, None)));
        }
    }
    reached
}

/// Where a neuron's units can go next, if it `fires` and if these `triggers` can be pulled.
fn moves<'a>(
    net: &Network,
    neuron: usize,
    fires: bool,
    triggers: impl Iterator<Item = &'a Trigger>,
) -> impl Iterator<Item = u32> {
    let synapses = net.synapses(neuron).iter().filter(move |s| fires && s.effect == Effect::Raise);
    let pulled = triggers.filter(|trigger| trigger.probability > 0.0);
    synapses.map(|synapse| synapse.target).chain(pulled.map(|trigger| trigger.target))
}

/// The neurons of every set that seeded units can reach, that no unit can leave, and that no stream feeds.
pub(super) fn caught_neurons(net: &Network, rates: &[Rates]) -> Vec<usize> {
    let (neurons, streams) = (net.neurons(), streams(net, rates));
    if streams.iter().all(|streams| streams.fed) {
        return Vec::new();
    }
    let fires = |neuron: usize| rates[neuron].firing > 0.0;
    let ever_fires = |neuron: usize| fires(neuron) || !neurons[neuron].features().firing.is_poisson();
    let seeds = (0..neurons.len()).filter(|&neuron| is_seeded(&neurons[neuron]));
    let seeded = reachable(neurons.len(), seeds, |neuron| {
        moves(net, neuron, ever_fires(neuron), neurons[neuron].features().all_triggers())
    });

    let onward = |neuron: usize| {
        moves(net, neuron, fires(neuron), streams[neuron].triggers(&neurons[neuron]).flatten())
    };
    let components = Components::new(neurons.len(), onward);
    let labels = components.labels();
    let keeps = |neuron: usize| {
        let spends =
            net.departure(neuron) > 0.0 || net.synapses(neuron).iter().any(|s| s.effect == Effect::Lower);
        let removes =
            streams[neuron].triggers(&neurons[neuron]).any(|triggers| Trigger::none_of(triggers) > 0.0);
        let leaks = (fires(neuron) && spends) || removes;
        seeded[neuron]
            && !streams[neuron].fed
            && !leaks
            && onward(neuron).all(|to| labels[to as usize] == labels[neuron])
    };
    let closed = components.iter().filter(|members| members.iter().all(|&neuron| keeps(neuron as usize)));
    closed.flatten().map(|&neuron| neuron as usize).collect()
}
