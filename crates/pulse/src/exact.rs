//! The net at a fixed memory, simulated one readjustment at a time.

mod gates;
mod state;

use crate::levels::{Levels, Process};
use crate::source::Digits;
use crate::wiring::Wiring;
use gates::Gates;
use rand::RngExt;
use rand_distr::{Distribution, Poisson};
use spikewalk_model::eisman::{Network, Update};
use spikewalk_stats::{Effort, Generator, Halt, Interrupt, Layout, Replica, Simulator};
use state::State;

/// The most ticks that one Poisson draw covers on average.
const LONGEST_DRAW: f64 = 1e9;

/// An exact simulator of a net whose units keep their last `memory` outputs. Channel `i` is the level
/// of neuron `i`.
///
/// Each unit readjusts at the ticks of a Poisson clock of rate 1: its own, or with synchronous update one
/// that all share. At time 0 every remembered output is an independent draw at the initial frequencies.
pub struct Exact<'a> {
    wiring: Wiring<'a>,
    gates: Gates,
    /// Ticks per unit of time, of all clocks together.
    rate: f64,
    /// The mean number of ticks between two looks at the levels.
    gap: u64,
}

impl<'a> Exact<'a> {
    /// Lays the net out for simulation. Its own `memory` is ignored.
    ///
    /// # Panics
    /// If `memory` is not from 1 to [`MAX_MEMORY`](spikewalk_model::eisman::MAX_MEMORY).
    pub fn new(net: &'a Network, memory: u32) -> Self {
        assert!((1..=spikewalk_model::eisman::MAX_MEMORY).contains(&memory));
        let (wiring, units) = (Wiring::new(net, memory), net.units().len() as f64);
        let rate = if net.parts().update == Update::Synchronous { 1.0 } else { units };
        // A level changes little in an eighth of a memory. Interrupts are noticed at the looks.
        let interval = (f64::from(memory) / 8.0).min(65536.0 / units).max(12.0 / units).max(1.5);
        Self { gates: Gates::new(&wiring), wiring, rate, gap: (rate * interval).ceil() as u64 }
    }
}

impl Simulator for Exact<'_> {
    fn layout(&self) -> Layout {
        self.wiring.layout()
    }

    fn total_rate(&self) -> f64 {
        self.wiring.steps
    }

    fn episode_area(&self, _: usize) -> f64 {
        (self.gap as f64 / self.rate / f64::from(self.wiring.memory)).max(1.0)
    }

    fn replica(&self, mut generator: Generator) -> Box<dyn Replica + '_> {
        let state = State::new(&self.wiring, &mut generator);
        let process =
            Run { net: self, state, digits: Digits::new(generator), changes: Vec::new(), readjusted: 0 };
        Box::new(Levels { process, memory: self.wiring.memory.into() })
    }
}

struct Run<'a> {
    net: &'a Exact<'a>,
    state: State<'a>,
    digits: Digits,
    /// The readjustments of a synchronous tick, until all units have read the state before it.
    changes: Vec<state::Change>,
    /// The readjustments of neurons so far.
    readjusted: u64,
}

impl Run<'_> {
    fn tick(&mut self, ticks: usize) {
        let (state, net) = (&mut self.state, self.net.wiring.net);
        if net.parts().update == Update::Asynchronous {
            self.readjusted += self.net.gates.readjust(ticks, state, &mut self.digits);
            return;
        }
        for _ in 0..ticks {
            self.changes.extend((0..net.units().len()).map(|unit| state.decide(unit, &mut self.digits)));
            self.readjusted += self.changes.drain(..).map(|change| state.apply(change)).sum::<u64>();
        }
    }
}

impl Process for Run<'_> {
    /// The clocks' rate does not depend on the state, so an average over ticks is one over time.
    fn run(
        &mut self,
        time: f64,
        interrupt: &Interrupt,
        mut look: impl FnMut(f64, &[u32]),
    ) -> Result<(), Halt> {
        let (mut expected, gap) = (time * self.net.rate, self.net.gap);
        while let Ok(law) = Poisson::new(expected.min(LONGEST_DRAW)) {
            expected = (expected - LONGEST_DRAW).max(0.0);
            let mut left = law.sample(&mut self.digits.generator) as u64;
            while left > 0 {
                interrupt.check()?;
                // Uneven gaps keep the looks out of step with a net that cycles.
                let ticks = self.digits.generator.random_range(gap.div_ceil(2)..=gap + gap / 2).min(left);
                self.tick(ticks as usize);
                look(ticks as f64, self.state.counts());
                left -= ticks;
            }
        }
        Ok(())
    }

    fn counts(&self) -> &[u32] {
        self.state.counts()
    }

    fn effort(&self) -> Effort {
        let steps_each = self.net.wiring.steps / self.state.counts().len() as f64;
        Effort { events: self.readjusted, steps: (self.readjusted as f64 * steps_each) as u64 }
    }
}
