//! Eisman's equation (1): the law of a unit's output, given the laws of the pulses that it reads.

use super::diagram::{Diagram, Semiring, Shape};
use super::error::Error;
use spikewalk_model::eisman::{Input, Network, Source, Tap};
use std::collections::HashMap;
use std::sync::Arc;

/// The most partial sums that the units of one net may need between them, at 4 bytes each.
const MAX_ARCS: usize = 1 << 26;

/// Where a tap's pulses come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Origin {
    /// The input of this index.
    Input(usize),
    /// The unit of this index.
    Unit(usize),
}

/// Equation (1) for every unit of a net.
///
/// A *law* lists a probability for each output pattern: `[zeros, ones]` for an input or a lone neuron,
/// and 2^members entries for a block, whose member `i` is bit `i` of the pattern.
#[derive(Debug, Clone)]
pub struct Equations<'a> {
    net: &'a Network,
    inputs: Vec<[f64; 2]>,
    units: Vec<(Arc<Diagram>, Vec<Origin>)>,
}

impl<'a> Equations<'a> {
    /// Prepares the convolution of each unit. Units with the same weights share one.
    ///
    /// # Errors
    /// [`Error::TooManySums`] if the weights are so many and so varied that their sums do not fit.
    pub fn new(net: &'a Network) -> Result<Self, Error> {
        Self::within(net, MAX_ARCS)
    }

    /// Like [`Equations::new`], with `room` for this many partial sums.
    pub(crate) fn within(net: &'a Network, mut room: usize) -> Result<Self, Error> {
        let parts = net.parts();
        let mut shared = HashMap::<Shape, Arc<Diagram>>::new();
        let mut units = Vec::with_capacity(net.units().len());
        for unit in net.units() {
            let mut taps: Vec<_> = unit.taps.iter().map(|tap| (effects(tap), origin(net, tap))).collect();
            // Heavy taps first: they settle the outcome early, which leaves few sums to track.
            let weight = |effects: &[i64]| effects.iter().map(|effect| effect.abs()).max();
            taps.sort_by(|(a, _), (b, _)| (weight(b), b).cmp(&(weight(a), a)));
            let (effects, origins) = taps.into_iter().unzip();
            let threshold = |&member: &u32| parts.neurons[member as usize].threshold.into();
            let shape = Shape { thresholds: unit.members.iter().map(threshold).collect(), effects };
            let diagram = match shared.get(&shape) {
                Some(diagram) => diagram.clone(),
                None => {
                    let neuron = || parts.names[unit.members[0] as usize].to_owned();
                    let built = Diagram::new(&shape, room).ok_or_else(|| Error::TooManySums(neuron()))?;
                    room -= built.arcs();
                    shared.entry(shape).or_insert(Arc::new(built)).clone()
                }
            };
            units.push((diagram, origins));
        }
        Ok(Self { net, inputs: parts.inputs.iter().map(|&input| input_law(input)).collect(), units })
    }

    /// The net.
    pub(crate) fn net(&self) -> &'a Network {
        self.net
    }

    /// Where each of a unit's taps reads from, with repeats.
    pub(crate) fn origins(&self, unit: usize) -> &[Origin] {
        &self.units[unit].1
    }

    /// The law of a unit's next output, in any kind of number.
    ///
    /// The result is linear in each tap's law and needs no subtraction. So the laws need not add up to 1:
    /// `[1, ratio]` for each source gives `[zeros, ones]` in the proportion of the output's ratio.
    pub(crate) fn respond<'r, R: Semiring + 'r>(
        &self,
        unit: usize,
        law: impl Fn(Origin) -> &'r [R],
    ) -> Vec<R> {
        let (diagram, origins) = &self.units[unit];
        diagram.outputs(&diagram.masses(|tap| law(origins[tap])))
    }

    /// The law at `origin` when the units have the laws `units`.
    pub(super) fn law<'r>(&'r self, origin: Origin, units: impl Fn(usize) -> &'r [f64]) -> &'r [f64] {
        match origin {
            Origin::Input(input) => &self.inputs[input],
            Origin::Unit(unit) => units(unit),
        }
    }

    pub(super) fn diagram(&self, unit: usize) -> &Diagram {
        &self.units[unit].0
    }

    /// The law of a unit whose members fire independently, each at its `frequency`.
    pub(super) fn independent(&self, unit: usize, frequency: impl Fn(usize) -> f64) -> Vec<f64> {
        self.net.units()[unit].members.iter().fold(vec![1.0], |law, &member| {
            let ones = frequency(member as usize);
            [1.0 - ones, ones].iter().flat_map(|share| law.iter().map(move |mass| mass * share)).collect()
        })
    }
}

/// Both shares to full relative accuracy, however lopsided the ratio.
fn input_law(input: Input) -> [f64; 2] {
    match input {
        Input::Frequency(frequency) => [1.0 - frequency, frequency],
        Input::Ratio(ratio) => [1.0 / (1.0 + ratio), input.frequency()],
    }
}

fn origin(net: &Network, tap: &Tap) -> Origin {
    match *tap {
        Tap::Pulse { source: Source::Input(input), .. } => Origin::Input(input as usize),
        Tap::Pulse { source: Source::Neuron(neuron), .. } => Origin::Unit(net.unit_of(neuron) as usize),
        Tap::Pattern { unit, .. } => Origin::Unit(unit as usize),
    }
}

/// For each pattern that the tap may read, what it adds to each member of the reader.
fn effects(tap: &Tap) -> Vec<i64> {
    match tap {
        Tap::Pulse { weights, .. } => [&vec![0; weights.len()][..], weights].concat(),
        Tap::Pattern { weights, .. } => weights.iter().fold(vec![0], |sums, weight| {
            sums.iter().copied().chain(sums.iter().map(|sum| sum + weight)).collect()
        }),
    }
}
