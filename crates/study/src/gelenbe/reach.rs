//! Which neurons the signals of a net can get to, judged from its wiring and from which rates are above zero.

use spikewalk_model::gelenbe::{Effect, Network, Neuron, Timing, Trigger};
use std::collections::BTreeSet;

/// Whether a clock, given by its long-run rate and its timing, counts as running.
pub(super) type Runs = fn((f64, &Timing)) -> bool;

/// Whether a clock ticks in the long run.
pub(super) fn lasts((rate, _): (f64, &Timing)) -> bool {
    rate > 0.0
}

/// Whether a clock ever ticks.
pub(super) fn ever_ticks((rate, timing): (f64, &Timing)) -> bool {
    timing.ever_ticks(rate)
}

/// The neurons that signals can get to.
pub(super) struct Reach {
    /// Those that can hold a unit.
    pub(super) excited: Vec<bool>,
    /// Those that can get a lowering signal for which their general triggers hold.
    lowered: Vec<bool>,
    /// Each neuron that can get a lowering spike from a sender with triggers of its own, and that sender.
    lowered_by: BTreeSet<(u32, u32)>,
}

impl Reach {
    /// Follows the clocks that run from the outside signals, and from the neurons that hold units anyway.
    pub(super) fn new(net: &Network, runs: Runs, holds: fn(&Neuron) -> bool) -> Self {
        let neurons = net.neurons();
        let mut reach = Self {
            excited: neurons.iter().map(|n| holds(n) || runs(n.raising())).collect(),
            lowered: neurons.iter().map(|n| runs(n.lowering())).collect(),
            lowered_by: BTreeSet::new(),
        };
        let mut pending: Vec<usize> = (0..neurons.len()).filter(|&at| reach.excited[at]).collect();
        while let Some(source) = pending.pop() {
            let fires = runs((neurons[source].rate, &neurons[source].features().firing));
            let synapses = if fires { net.synapses(source) } else { &[] };
            let moved: Vec<_> = reach.moves(net, source).map(|target| (target, Effect::Raise)).collect();
            for (target, effect) in
                synapses.iter().map(|synapse| (synapse.target, synapse.effect)).chain(moved)
            {
                let (at, features) = (target as usize, neurons[target as usize].features());
                let is_news = match effect {
                    Effect::Raise => !std::mem::replace(&mut reach.excited[at], true),
                    Effect::Lower if features.triggers_by.contains_key(&(source as u32)) => {
                        reach.lowered_by.insert((target, source as u32))
                    }
                    // A neuron that has become lowered is visited again, for the sake of its triggers.
                    Effect::Lower => {
                        !std::mem::replace(&mut reach.lowered[at], true) && features.has_triggers()
                    }
                };
                pending.extend((is_news && reach.excited[at]).then_some(at));
            }
        }
        reach
    }

    /// For each kind of lowering signal that can get to a neuron, the triggers that hold for it.
    pub(super) fn signals<'a>(&'a self, net: &'a Network, at: usize) -> impl Iterator<Item = &'a [Trigger]> {
        let own = self.lowered_by.range((at as u32, 0)..=(at as u32, u32::MAX)).map(|pair| Some(pair.1));
        let senders = self.lowered[at].then_some(None).into_iter().chain(own);
        senders.map(move |sender| net.neurons()[at].features().triggers_for(sender))
    }

    /// The neurons to which lowering signals can move a neuron's units.
    pub(super) fn moves<'a>(&'a self, net: &'a Network, at: usize) -> impl Iterator<Item = u32> {
        let triggers = self.signals(net, at).flatten();
        triggers.filter(|trigger| trigger.probability > 0.0).map(|trigger| trigger.target)
    }

    /// Whether a lowering signal can remove units from a neuron, and not only move them.
    pub(super) fn removes(&self, net: &Network, at: usize) -> bool {
        self.signals(net, at).any(|triggers| Trigger::none_of(triggers) > 0.0)
    }
}
