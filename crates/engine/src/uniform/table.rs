//! Every transition of a Markov net in one alias table, drawn with 32 bits and yet exactly.
//!
//! The 2³² words are *tickets*, each worth the same rate. A transition gets as many whole tickets
//! as its rate pays for. What is left over is less than a ticket, so each transition also has one
//! *extra* ticket, which counts only with the probability of that fraction. Extras come up at
//! geometric gaps, so the inner loop never tests for them.

use crate::{
    alias::pair_up,
    outside,
    signal::{Signal, failures},
};
use rand::RngExt;
use spikewalk_model::gelenbe::{Effect, Network};
use spikewalk_stats::Generator;

/// Cells after the last neuron that stand for the outside, as a source and as a sink. With only one,
/// every step that touched it would wait for the step before.
pub(super) const OUTSIDE_CELLS: usize = 32;
/// The most steps drawn at once.
pub(super) const BLOCK: usize = 512;

const TICKETS: f64 = (1u64 << 32) as f64;

/// A transition: `source` fires, if it is excited, and sends `signal`.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Step {
    pub(super) source: u32,
    pub(super) signal: Signal,
}

#[derive(Debug, Clone, Copy)]
struct Cell {
    /// The cell's words below this one choose its own step, and the others its alias.
    cut: u32,
    steps: [Step; 2],
}

/// The table. Every index in it is below the number of neurons plus [`OUTSIDE_CELLS`].
#[derive(Debug)]
pub(super) struct Table<'a> {
    net: &'a Network,
    /// One per transition, neuron by neuron, and a last one for the idle step.
    cells: Vec<Cell>,
    /// The first cell of each neuron.
    firsts: Vec<u32>,
    /// The rate that one ticket is worth.
    ticket: f64,
}

/// The number of a neuron's transitions: its synapses, its departure and its two outside streams.
fn transitions(net: &Network, neuron: usize) -> usize {
    net.synapses(neuron).len() + 3
}

/// One of a neuron's transitions, and its rate.
#[inline]
fn transition(net: &Network, neuron: usize, place: usize) -> (Step, f64) {
    let (synapses, rate, source) = (net.synapses(neuron), net.neurons()[neuron].rate, neuron as u32);
    let outside = net.neurons().len() + (3 * neuron + place) % OUTSIDE_CELLS;
    match place.checked_sub(synapses.len()) {
        None => {
            (Step { source, signal: Signal::along(&synapses[place]) }, rate * synapses[place].probability)
        }
        Some(0) => {
            (Step { source, signal: Signal::new(outside, Effect::Raise) }, rate * net.departure(neuron))
        }
        Some(after) => {
            let stream = outside::streams_to(net, neuron)[after - 1];
            (Step { source: outside as u32, signal: stream.signal }, stream.rate)
        }
    }
}

/// A step that does nothing: its source is the cell after the outside's, which is always empty.
fn idle(net: &Network) -> Step {
    let empty = net.neurons().len() + OUTSIDE_CELLS;
    Step { source: empty as u32, signal: Signal::new(empty, Effect::Lower) }
}

impl<'a> Table<'a> {
    /// `total` is the sum of all rates, or any bound on it.
    pub(super) fn new(net: &'a Network, total: f64) -> Self {
        let neurons = net.neurons().len();
        let count = net.synapse_count() + 3 * neurons + 1;
        // The margin covers the rounding in `total`, so that the tickets cannot run out.
        let ticket = total / (TICKETS - 4096.0);
        let (mut cells, mut mass) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut firsts = Vec::with_capacity(neurons);
        for neuron in 0..neurons {
            firsts.push(cells.len() as u32);
            for (step, rate) in (0..transitions(net, neuron)).map(|place| transition(net, neuron, place)) {
                cells.push(Cell { cut: 0, steps: [step; 2] });
                mass.push(f64::from((rate / ticket) as u32));
            }
        }
        cells.push(Cell { cut: 0, steps: [idle(net); 2] });
        mass.push(TICKETS - mass.iter().sum::<f64>());

        let first_word = |cell: usize| ((cell as u64) << 32).div_ceil(count as u64);
        pair_up(
            &mut mass,
            |cell| (first_word(cell + 1) - first_word(cell)) as f64,
            |light, mass, heavy| {
                cells[light].cut = first_word(light) as u32 + mass as u32;
                cells[light].steps[1] = cells[heavy].steps[0];
            },
        );
        Self { net, cells, firsts, ticket }
    }

    fn extras(&self) -> f64 {
        (self.cells.len() - 1) as f64
    }

    /// Steps per unit of time.
    pub(super) fn pace(&self) -> f64 {
        (TICKETS + self.extras()) * self.ticket
    }

    /// The number of ordinary steps before the next extra ticket.
    pub(super) fn gap(&self, generator: &mut Generator) -> usize {
        failures(self.extras() / (TICKETS + self.extras()), generator) as usize
    }

    /// Draws at most [`BLOCK`] independent steps. `gap` carries [`Self::gap`] from call to call.
    pub(super) fn draw(&self, steps: &mut [Step], gap: &mut usize, generator: &mut Generator) {
        let words = &mut [0u32; BLOCK][..steps.len()];
        generator.fill(words);
        for (step, &word) in steps.iter_mut().zip(&*words) {
            let cell = &self.cells[((u64::from(word) * self.cells.len() as u64) >> 32) as usize];
            *step = cell.steps[usize::from(word >= cell.cut)];
        }
        while let Some(step) = steps.get_mut(*gap) {
            *step = self.extra(generator);
            *gap += 1 + self.gap(generator);
        }
        *gap -= steps.len();
    }

    /// The step of an extra ticket.
    #[cold]
    fn extra(&self, generator: &mut Generator) -> Step {
        let cell = generator.random_range(0..self.cells.len() - 1);
        let Step { source, signal } = self.cells[cell].steps[0];
        let neuron = if (source as usize) < self.firsts.len() { source as usize } else { signal.target() };
        let (step, rate) = transition(self.net, neuron, cell - self.firsts[neuron] as usize);
        if generator.random_bool((rate / self.ticket).fract()) { step } else { idle(self.net) }
    }
}
