//! Every transition of a Markov net in one alias table, drawn with 16 or 32 bits and yet exactly.
//!
//! A random word picks a *ticket*, and every ticket is worth the same rate. A transition gets as
//! many whole tickets as its rate pays for. What is left over is less than a ticket, so each
//! transition also has one *extra* ticket, which counts only with the probability of that fraction.
//! Extras come up at geometric gaps, so the inner loop never tests for them.

use super::cell::{Cell, Step};
use crate::{
    alias::pair_up,
    memory, outside,
    signal::{Signal, failures},
};
use rand::{Rng, RngExt};
use spikewalk_model::gelenbe::{Effect, Network};
use spikewalk_stats::Generator;

/// Potentials after the last neuron's that stand for the outside, as a source and as a sink. With
/// only one, every step that touched it would wait for the step before.
const OUTSIDE: usize = 32;
/// The most steps drawn at once.
const BLOCK: usize = 1024;
/// Up to this many cells, a word of two bytes picks a ticket, and extras are still rare.
const FEW_CELLS: usize = 128;
/// In a table of more cells than stay in the second-level cache, each is fetched so many steps ahead.
const CACHED_CELLS: usize = 1 << 14;
const AHEAD: usize = 48;

/// Room for a block of random words and for their steps.
pub(super) struct Block {
    bytes: [u8; 4 * BLOCK],
    steps: [Step; BLOCK],
}

impl Block {
    pub(super) fn new() -> Self {
        Self { bytes: [0; 4 * BLOCK], steps: [Step::default(); BLOCK] }
    }
}

/// The table of one net.
#[derive(Debug)]
pub(super) struct Table<'a> {
    net: &'a Network,
    /// One per transition, neuron by neuron, then idle ones up to a power of two.
    cells: Vec<Cell>,
    /// The first cell of each neuron.
    firsts: Vec<u32>,
    /// The number of ordinary tickets, and the rate that each is worth.
    tickets: f64,
    worth: f64,
}

/// The number of a net's transitions: each neuron's synapses, its departure and its two outside streams.
fn transitions(net: &Network) -> usize {
    net.synapse_count() + 3 * net.neurons().len()
}

/// One of a neuron's transitions, and its rate.
#[inline(always)]
fn transition(net: &Network, neuron: usize, place: usize) -> (Step, f64) {
    let (synapses, rate) = (net.synapses(neuron), net.neurons()[neuron].rate);
    let outside = net.neurons().len() + (3 * neuron + place) % OUTSIDE;
    match place.checked_sub(synapses.len()) {
        None => (Step::new(neuron, Signal::along(&synapses[place])), rate * synapses[place].probability),
        Some(0) => (Step::new(neuron, Signal::new(outside, Effect::Raise)), rate * net.departure(neuron)),
        Some(after) => {
            let stream = outside::streams_to(net, neuron)[after - 1];
            (Step::new(outside, stream.signal), stream.rate)
        }
    }
}

/// A step that does nothing: its source is the potential after the outside's, which is always 0.
fn idle(net: &Network) -> Step {
    let empty = net.neurons().len() + OUTSIDE;
    Step::new(empty, Signal::new(empty, Effect::Lower))
}

impl<'a> Table<'a> {
    /// Whether a net is small enough for the packed steps, and for 32 bits to pick its tickets.
    pub(super) fn can_hold(net: &Network) -> bool {
        net.neurons().len() + OUTSIDE < Step::RANGE && transitions(net) < 1 << 28
    }

    /// `total` is the sum of all rates, or any bound on it.
    pub(super) fn new(net: &'a Network, total: f64) -> Self {
        assert!(Self::can_hold(net));
        let size = (transitions(net) + 1).next_power_of_two();
        // Bit 0 of a word is unused, the next bits pick a cell, and up to 16 from the top pick its ticket.
        let bits = (if size <= FEW_CELLS { 15 } else { 31 } - size.ilog2()).min(16);
        let (room, tickets) = (f64::from(1 << bits), (size << bits) as f64);
        // The margin covers the rounding in `total`, so that the tickets cannot run out.
        let worth = total / tickets * (1.0 + 1e-6);

        let (mut cells, mut mass) = (memory::reserve(size), memory::reserve(size));
        let mut firsts = Vec::with_capacity(net.neurons().len());
        let mut issued = 0;
        for neuron in 0..net.neurons().len() {
            firsts.push(cells.len() as u32);
            for place in 0..net.synapses(neuron).len() + 3 {
                let (step, rate) = transition(net, neuron, place);
                let whole = (rate / worth) as u32;
                cells.push(Cell::new(0, step, step));
                mass.push(f64::from(whole));
                issued += whole;
            }
        }
        cells.resize(size, Cell::new(0, idle(net), idle(net)));
        mass.push(tickets - f64::from(issued));
        mass.resize(size, 0.0);
        pair_up(&mut mass, room, |light, mass, heavy| {
            cells[light] = Cell::new((mass as u16) << (16 - bits), cells[light].own(), cells[heavy].own());
        });
        Self { net, cells, firsts, tickets, worth }
    }

    /// The net's initial potentials, followed by the others that its steps name.
    pub(super) fn initial_potentials(&self) -> Vec<i64> {
        let mut potentials = memory::reserve(self.firsts.len() + OUTSIDE + 1);
        potentials.extend(self.net.neurons().iter().map(|neuron| i64::from(neuron.initial)));
        // No run is long enough to use these up.
        potentials.extend([1 << 62; OUTSIDE]);
        potentials.push(0);
        potentials
    }

    /// Steps per unit of time.
    pub(super) fn pace(&self) -> f64 {
        (self.tickets + transitions(self.net) as f64) * self.worth
    }

    /// The number of ordinary steps before the next extra ticket.
    pub(super) fn gap(&self, generator: &mut Generator) -> usize {
        let extras = transitions(self.net) as f64;
        failures(extras / (self.tickets + extras), generator) as usize
    }

    /// Draws a block of steps, or `most` if that is fewer. `gap` carries [`Self::gap`] from call to call.
    pub(super) fn draw<'b>(
        &self,
        most: u64,
        block: &'b mut Block,
        gap: &mut usize,
        generator: &mut Generator,
    ) -> &'b [Step] {
        let count = most.min(BLOCK as u64) as usize;
        let steps = &mut block.steps[..count];
        let pick = if self.cells.len() <= FEW_CELLS { Self::pick::<2> } else { Self::pick::<4> };
        pick(self, steps, &mut block.bytes, generator);
        while let Some(step) = steps.get_mut(*gap) {
            *step = self.extra(generator);
            *gap += 1 + self.gap(generator);
        }
        *gap -= count;
        steps
    }

    /// Fills `steps` from ordinary tickets, each picked by a word of `WIDTH` bytes.
    fn pick<const WIDTH: usize>(&self, steps: &mut [Step], bytes: &mut [u8], generator: &mut Generator) {
        let words = &mut bytes.as_chunks_mut::<WIDTH>().0[..steps.len()];
        generator.fill_bytes(words.as_flattened_mut());
        let (cells, mask) = (&self.cells[..], (self.cells.len() as u32 - 1) << 1);
        let cell = |word: &[u8; WIDTH]| {
            let mut bytes = [0; 4];
            bytes[..WIDTH].copy_from_slice(word);
            // SAFETY: the masked word is twice an index below the number of cells, which have 16 bytes each.
            unsafe { &*cells.as_ptr().byte_add((u32::from_le_bytes(bytes) & mask) as usize * 8) }
        };
        let choose =
            |word: &[u8; WIDTH]| cell(word).choose(u16::from_le_bytes([word[WIDTH - 2], word[WIDTH - 1]]));
        let mut done = 0;
        if cells.len() > CACHED_CELLS && words.len() > AHEAD {
            let (first, later) = words.split_at(AHEAD);
            first.iter().for_each(|word| memory::prefetch(cell(word)));
            for ((step, word), later) in steps.iter_mut().zip(&*words).zip(later) {
                memory::prefetch(cell(later));
                *step = choose(word);
            }
            done = later.len();
        }
        steps[done..].iter_mut().zip(&words[done..]).for_each(|(step, word)| *step = choose(word));
    }

    /// The step of an extra ticket.
    #[cold]
    fn extra(&self, generator: &mut Generator) -> Step {
        let cell = generator.random_range(0..transitions(self.net));
        let step = self.cells[cell].own();
        let neuron = if step.source() < self.firsts.len() { step.source() } else { step.signal().target };
        let (_, rate) = transition(self.net, neuron, cell - self.firsts[neuron] as usize);
        if generator.random_bool((rate / self.worth).fract()) { step } else { idle(self.net) }
    }
}
