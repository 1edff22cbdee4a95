//! Every transition of a net's Poisson clocks in one alias table, drawn with 16 or 32 bits and yet exactly.
//!
//! A random word picks a *ticket*, and every ticket is worth the same rate. A transition gets as
//! many whole tickets as its rate pays for. What is left over is less than a ticket, so each
//! transition also has one *extra* ticket, which counts only with the probability of that fraction.
//! Extras come up at geometric gaps, so the inner loop never tests for them.

use super::{
    bounded::Steps,
    cell::{Cell, Step},
    draw::Draw,
    plan::{Mode, Plan},
    transitions::{OWN_CELLS, Transitions},
};
use crate::{alias::pair_up, memory, signal::failures};
use rand::RngExt;
use spikewalk_model::gelenbe::Network;
use spikewalk_stats::Generator;

/// The most steps drawn at once.
pub(super) const BLOCK: usize = 1024;

/// Room for a block of random words and for their steps.
pub(super) struct Block {
    pub(super) bytes: [u8; 4 * BLOCK],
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
    pub(super) transitions: Transitions,
    /// One per transition, neuron by neuron, then at least one that is idle.
    cells: Vec<Cell>,
    draw: Draw,
    /// The number of ordinary tickets, and the rate that each is worth.
    tickets: f64,
    worth: f64,
}

impl Table {
    pub(super) fn new(net: &Network, plan: Plan) -> Self {
        let (total, transitions) = (plan.step_rate, Transitions::new(net, plan));
        let draw = Draw::new(transitions.len() + 1);
        let (size, tickets) = (draw.cells(), draw.tickets() as f64);
        // The margin covers the rounding in `total`, so that the tickets cannot run out.
        let worth = total / tickets * (1.0 + 1e-6);

        let (mut cells, mut mass) = (memory::reserve(size), memory::reserve(size));
        let mut issued = 0;
        transitions.for_each(|step, rate| {
            let whole = (rate / worth) as u32;
            cells.push(Cell::new(0, step, step));
            mass.push(f64::from(whole));
            issued += whole;
        });
        cells.resize(size, Cell::new(0, transitions.idle(), transitions.idle()));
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
        Self { transitions, cells, draw, tickets, worth }
    }

    /// Steps per unit of time.
    pub(super) fn total_rate(&self) -> f64 {
        (self.tickets + self.transitions.len() as f64) * self.worth
    }

    /// The number of ordinary steps before the next extra ticket.
    pub(super) fn gap(&self, generator: &mut Generator) -> usize {
        let extras = self.transitions.len() as f64;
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
        let Self { transitions, .. } = self;
        // SAFETY: every step in the table is a transition or idle. Unless it is timed, which none is in a
        // Markov net, it names neurons or the engine's own cells. The network checked each synapse's target.
        unsafe {
            Steps::new(
                steps,
                transitions.first_own_cell() + OWN_CELLS.len(),
                transitions.plan.mode != Mode::Markov,
            )
        }
    }

    /// The step of an extra ticket.
    #[cold]
    fn extra(&self, generator: &mut Generator) -> Step {
        let cell = generator.random_range(0..self.transitions.len());
        let step = self.cells[cell].own();
        let counts = generator.random_bool((self.transitions.rate(cell, step) / self.worth).fract());
        if counts { step } else { self.transitions.idle() }
    }
}

#[test]
fn each_transition_gets_the_whole_tickets_that_its_rate_pays_for() {
    use spikewalk_model::{Names, gelenbe::Neuron};
    for count in [5, 700, 9_000, 30_001] {
        let neurons = (0..count).map(|at| Neuron::new(1.5f64.powi(at as i32 % 19), 0.37, 0.0)).collect();
        let net = Network::new(Names::numbered("n", count), neurons, []).unwrap();
        let total = net.neurons().iter().map(|neuron| neuron.rate + neuron.excitation).sum();
        let (table, mut fired, mut fed) =
            (Table::new(&net, Plan::new(&net, total)), vec![0; count], vec![0; count]);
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
