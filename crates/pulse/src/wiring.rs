//! A net's taps, flattened for reading. A *cell* is a neuron, or after those an input.

use crate::source::Odds;
use spikewalk_model::eisman::{self, Network, Source, Tap};
use spikewalk_stats::Layout;

pub(crate) struct Wiring<'a> {
    pub net: &'a Network,
    pub memory: u32,
    pub inputs: Vec<Odds>,
    pub units: Vec<Unit>,
    /// The size of all blocks' trees of counts together.
    pub branches: usize,
    /// The work in one unit of time, at one step per neuron and per two taps.
    pub steps: f64,
}

pub(crate) struct Unit {
    /// The cells that it takes single pulses from. An inverted input's cell gives the opposite pulse.
    pub cells: Vec<u32>,
    pub members: Vec<Member>,
    /// The blocks that it reads, each with what every one of its members adds.
    pub blocks: Vec<(usize, Vec<i64>)>,
    /// Where a block's tree of counts starts.
    pub tree: usize,
}

pub(crate) struct Member {
    pub neuron: usize,
    pub threshold: i64,
    /// What a pulse from each of the unit's cells adds.
    pub weights: Vec<i64>,
}

impl<'a> Wiring<'a> {
    pub(crate) fn new(net: &'a Network, memory: u32) -> Self {
        let inputs = net.parts().inputs.iter().map(|&input| input.into()).collect();
        let mut wiring = Self { net, memory, inputs, units: Vec::new(), branches: 0, steps: 0.0 };
        for unit in net.units() {
            wiring.units.push(wiring.flatten(unit));
            wiring.branches += if unit.block.is_some() { 1 << unit.members.len() } else { 0 };
            wiring.steps += unit.members.len() as f64 * (1.0 + unit.taps.len() as f64 / 2.0);
        }
        wiring
    }

    /// A state variable for each neuron's level.
    pub(crate) fn layout(&self) -> Layout {
        Layout { channels: self.net.names().len(), state_variables: self.net.names().len() }
    }

    /// The last cell, which pads a truth table. It always gives 1, so it never looks at its digit.
    pub(crate) fn blank(&self) -> usize {
        self.net.names().len() + self.inputs.len()
    }

    fn flatten(&self, unit: &eisman::Unit) -> Unit {
        let neurons = &self.net.parts().neurons;
        let member = |&neuron: &u32| {
            let neuron = neuron as usize;
            Member { neuron, threshold: neurons[neuron].threshold.into(), weights: Vec::new() }
        };
        let members = unit.members.iter().map(member).collect();
        let mut flat = Unit { cells: Vec::new(), members, blocks: Vec::new(), tree: self.branches };
        for tap in &unit.taps {
            let (cell, inverted, weights) = match *tap {
                Tap::Pulse { source: Source::Neuron(neuron), ref weights } => (neuron, false, weights),
                Tap::Pulse { source: Source::Input(input), ref weights } => {
                    (neurons.len() as u32 + input, self.inputs[input as usize].inverted, weights)
                }
                Tap::Pattern { unit, ref weights } => match self.net.units()[unit as usize].members[..] {
                    [only] => (only, false, weights),
                    _ => {
                        flat.blocks.push((unit as usize, weights.clone()));
                        continue;
                    }
                },
            };
            flat.cells.push(cell);
            for (member, &weight) in flat.members.iter_mut().zip(weights) {
                member.threshold -= if inverted { weight } else { 0 };
                member.weights.push(if inverted { -weight } else { weight });
            }
        }
        flat
    }
}
