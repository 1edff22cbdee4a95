//! Every transition of a Markov net in one alias table, drawn with 16 or 32 bits and yet exactly.
//!
//! A random word picks a *ticket*, and every ticket is worth the same rate. A transition gets as
//! many whole tickets as its rate pays for. What is left over is less than a ticket, so each
//! transition also has one *extra* ticket, which counts only with the probability of that fraction.
//! Extras come up at geometric gaps, so the inner loop never tests for them.

use super::{
    bounded::Steps,
    cell::{Cell, Step},
    draw::Draw,
};
use crate::{
    alias::pair_up,
    memory, outside,
    signal::{Signal, failures},
};
use rand::RngExt;
use spikewalk_model::gelenbe::{Effect, Network};
use spikewalk_stats::Generator;

/// Cells among the potentials that stand for the outside, as a source and as a sink. With
/// only one, every step that touched it would wait for the step before.
const OUTSIDE: usize = 32;
/// The initial values of the table's own cells: the outside's, which no run is long enough to use up,
/// and one that is always empty.
pub(super) const OWN_CELLS: [i64; OUTSIDE + 1] = {
    let mut cells = [1 << 62; OUTSIDE + 1];
    cells[OUTSIDE] = 0;
    cells
};
/// The most steps drawn at once.
const BLOCK: usize = 1024;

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
pub(super) struct Table {
    net: Network,
    /// One per transition, neuron by neuron, then at least one that is idle.
    cells: Vec<Cell>,
    draw: Draw,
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

/// The table's own cells follow the neurons and the count of spikes in flight.
fn first_own_cell(net: &Network) -> usize {
    net.neurons().len() + 1
}

/// One of a neuron's transitions, and its rate.
#[inline(always)]
fn transition(net: &Network, neuron: usize, place: usize) -> (Step, f64) {
    let (synapses, rate) = (net.synapses(neuron), net.neurons()[neuron].rate);
    let outside = first_own_cell(net) + (3 * neuron + place) % OUTSIDE;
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
    let empty = first_own_cell(net) + OUTSIDE;
    Step::new(empty, Signal::new(empty, Effect::Lower))
}

impl Table {
    /// Whether a net is small enough for the packed steps, and for 32 bits to pick its tickets.
    pub(super) fn can_hold(net: &Network) -> bool {
        first_own_cell(net) + OUTSIDE < Step::RANGE && transitions(net) < 1 << 28
    }

    /// `total` is the sum of all rates, or any bound on it.
    pub(super) fn new(net: &Network, total: f64) -> Self {
        assert!(Self::can_hold(net));
        let draw = Draw::new(transitions(net) + 1);
        let (size, tickets) = (draw.cells(), draw.tickets() as f64);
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
        // Where a cell has a ticket more than the least, its own transition pays for that first.
        let room = (draw.tickets() / size as u64) as f64;
        let surplus = |cell: usize| f64::from(draw.room(cell)) - room;
        mass.iter_mut().enumerate().for_each(|(cell, mass)| *mass -= surplus(cell));
        pair_up(&mut mass, room, |light, mass, heavy| {
            let cut = draw.cut(light, (mass + surplus(light)) as u32);
            cells[light] = Cell::new(cut, cells[light].own(), cells[heavy].own());
        });
        Self { net: net.clone(), cells, draw, firsts, tickets, worth }
    }

    /// Steps per unit of time.
    pub(super) fn total_rate(&self) -> f64 {
        (self.tickets + transitions(&self.net) as f64) * self.worth
    }

    /// The number of ordinary steps before the next extra ticket.
    pub(super) fn gap(&self, generator: &mut Generator) -> usize {
        let extras = transitions(&self.net) as f64;
        failures(extras / (self.tickets + extras), generator) as usize
    }

    /// Draws a block of steps, or `most` if that is fewer. `gap` carries [`Self::gap`] from call to call.
    pub(super) fn draw<'b>(
        &self,
        most: u64,
        block: &'b mut Block,
        gap: &mut usize,
        generator: &mut Generator,
    ) -> Steps<'b> {
        let count = most.min(BLOCK as u64) as usize;
        let steps = &mut block.steps[..count];
        self.draw.fill(steps, &self.cells, &mut block.bytes, generator);
        while let Some(step) = steps.get_mut(*gap) {
            *step = self.extra(generator);
            *gap += 1 + self.gap(generator);
        }
        *gap -= count;
        // SAFETY: every step in the table is from `transition` or `idle`. They name a neuron, the target of
        // a synapse, which the network has checked to be a neuron, or one of the table's own cells.
        unsafe { Steps::new(steps, first_own_cell(&self.net) + OWN_CELLS.len()) }
    }

    /// The step of an extra ticket.
    #[cold]
    fn extra(&self, generator: &mut Generator) -> Step {
        let cell = generator.random_range(0..transitions(&self.net));
        let step = self.cells[cell].own();
        let neuron = if step.source() < self.firsts.len() { step.source() } else { step.signal().target };
        let (_, rate) = transition(&self.net, neuron, cell - self.firsts[neuron] as usize);
        if generator.random_bool((rate / self.worth).fract()) { step } else { idle(&self.net) }
    }
}

#[test]
fn each_transition_gets_the_whole_tickets_that_its_rate_pays_for() {
    use spikewalk_model::{Names, gelenbe::Neuron};
    for count in [5, 700, 9_000, 30_001] {
        let neurons = (0..count).map(|at| Neuron::new(1.5f64.powi(at as i32 % 19), 0.37, 0.0)).collect();
        let net = Network::new(Names::numbered("n", count), neurons, []).unwrap();
        let total = net.neurons().iter().map(|neuron| neuron.rate + neuron.excitation).sum();
        let (table, mut fired, mut fed) = (Table::new(&net, total), vec![0; count], vec![0; count]);
        let numbers: Vec<u32> = (0..=1 << 16).collect();
        for (index, cell) in table.cells.iter().enumerate() {
            let room = table.draw.room(index);
            let step = |ticket| cell.choose(table.draw.cut(index, ticket));
            let ends = |step: Step| (step.source(), step.signal());
            let own = numbers[..room as usize]
                .partition_point(|&ticket| ends(step(ticket)) == ends(cell.own()))
                as u32;
            for (step, tickets) in [(cell.own(), own), (step(room - 1), room - own)] {
                let counter = fired.get_mut(step.source()).or(fed.get_mut(step.signal().target));
                counter.into_iter().for_each(|counter| *counter += tickets);
            }
        }
        let paid = |rate: f64| (rate / table.worth) as u32;
        assert!(net.neurons().iter().map(|neuron| paid(neuron.rate)).eq(fired));
        assert_eq!(fed, vec![paid(0.37); count]);
    }
}
