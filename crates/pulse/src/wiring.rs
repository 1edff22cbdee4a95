//! A net's axons, flattened for reading.
//!
//! The *sources* of single pulses are numbered in one range: first the neurons, then the inputs.

use crate::random::Odds;
use spikewalk_model::eisman::{self, Network, Source, Tap};
use spikewalk_stats::{Effort, Layout};

/// All that a simulator reads of a net, at one memory.
#[derive(Debug)]
pub(crate) struct Wiring {
    pub memory: u32,
    /// Each neuron's frequency at time 0.
    pub initial: Vec<f64>,
    pub inputs: Vec<Odds>,
    pub units: Vec<Unit>,
    /// The index of each neuron's unit.
    pub unit_of: Vec<u32>,
    /// The nodes of all blocks' trees of counts together; see [`Memories`](crate::memories::Memories).
    pub tree_nodes: usize,
    /// The work in one unit of time, at one step per neuron and per two taps.
    pub steps_per_time: f64,
}

/// A lone neuron or a block.
#[derive(Debug)]
pub(crate) struct Unit {
    /// The sources from which it takes one pulse each. An inverted input gives the opposite pulse, and the
    /// members' weights and thresholds make up for that.
    pub sources: Vec<u32>,
    pub members: Vec<Member>,
    /// The blocks that it reads a pattern from: each one's index among the units, and the weight of each of
    /// that block's members.
    pub blocks: Vec<(usize, Vec<i64>)>,
    /// Where a block's tree of counts starts.
    pub tree: usize,
}

/// A neuron of a unit.
#[derive(Debug)]
pub(crate) struct Member {
    pub neuron: usize,
    pub threshold: i64,
    /// The weight of each of the unit's sources.
    pub weights: Vec<i64>,
}

impl Wiring {
    pub(crate) fn new(net: &Network, memory: u32) -> Self {
        Self::with_inputs(net, memory, net.parts().inputs.iter().map(|&input| input.into()).collect())
    }

    /// With the net's inputs stated as these odds.
    pub(crate) fn with_inputs(net: &Network, memory: u32, inputs: Vec<Odds>) -> Self {
        let mut wiring = Self {
            memory,
            initial: net.parts().neurons.iter().map(|neuron| neuron.initial).collect(),
            inputs,
            units: Vec::new(),
            unit_of: (0..net.names().len() as u32).map(|neuron| net.unit_of(neuron)).collect(),
            tree_nodes: 0,
            steps_per_time: 0.0,
        };
        for unit in net.units() {
            wiring.units.push(wiring.flatten(net, unit));
            wiring.tree_nodes += if unit.members.len() > 1 { 1 << unit.members.len() } else { 0 };
            wiring.steps_per_time += unit.members.len() as f64 * (1.0 + unit.taps.len() as f64 / 2.0);
        }
        wiring
    }

    pub(crate) fn neurons(&self) -> usize {
        self.initial.len()
    }

    /// A state variable for each neuron's level.
    pub(crate) fn layout(&self) -> Layout {
        Layout { channels: self.neurons(), state_variables: self.neurons() }
    }

    /// One more source after the inputs, which always gives 1. It fills the unused columns of a truth table.
    pub(crate) fn padding(&self) -> usize {
        self.neurons() + self.inputs.len()
    }

    /// The work that so many single readjustments of a neuron count as.
    pub(crate) fn effort(&self, readjustments: u64) -> Effort {
        let steps_each = self.steps_per_time / self.neurons() as f64;
        Effort { events: readjustments, steps: (readjustments as f64 * steps_each) as u64 }
    }

    fn flatten(&self, net: &Network, unit: &eisman::Unit) -> Unit {
        let neurons = &net.parts().neurons;
        let member = |&neuron: &u32| {
            let neuron = neuron as usize;
            Member { neuron, threshold: neurons[neuron].threshold.into(), weights: Vec::new() }
        };
        let members = unit.members.iter().map(member).collect();
        let mut flat = Unit { sources: Vec::new(), members, blocks: Vec::new(), tree: self.tree_nodes };
        for tap in &unit.taps {
            let (source, inverted, weights) = match *tap {
                Tap::Pulse { source: Source::Neuron(neuron), ref weights } => (neuron, false, weights),
                Tap::Pulse { source: Source::Input(input), ref weights } => {
                    (neurons.len() as u32 + input, self.inputs[input as usize].inverted, weights)
                }
                Tap::Pattern { unit, ref weights } => match net.units()[unit as usize].members[..] {
                    [only] => (only, false, weights),
                    _ => {
                        flat.blocks.push((unit as usize, weights.clone()));
                        continue;
                    }
                },
            };
            flat.sources.push(source);
            // A pulse x is 1 − x' for the opposite pulse x', so its weight w becomes −w and w leaves the threshold.
            for (member, &weight) in flat.members.iter_mut().zip(weights) {
                member.threshold -= if inverted { weight } else { 0 };
                member.weights.push(if inverted { -weight } else { weight });
            }
        }
        flat
    }
}
