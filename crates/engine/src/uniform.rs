//! Uniformization: every clock ticks all the time, and a tick of an empty neuron does nothing.
//!
//! Steps then do not depend on the state. They are drawn a block ahead and applied without a
//! branch, and the number of them in a stretch is Poisson, so no event needs a time.

mod table;

use crate::{
    observer::{Observer, Process},
    outside,
    probes::Probes,
    signal::{Cause, Rules, State},
};
use rand::RngExt;
use rand_distr::Poisson;
use spikewalk_model::gelenbe::Network;
use spikewalk_stats::{Effort, Generator, Halt, Interrupt};
use table::{BLOCK, OUTSIDE_CELLS, Step, Table};

/// The read-only tables of the uniform engine.
#[derive(Debug)]
pub(crate) struct Uniform<'a> {
    net: &'a Network,
    table: Table<'a>,
    /// Steps between looks at the potentials.
    look_steps: u64,
    /// Every so many looks also take in the tails and pairs.
    close_every: u64,
}

impl<'a> Uniform<'a> {
    /// `total` bounds the sum of all rates.
    pub(crate) fn new(net: &'a Network, probes: &Probes, total: f64) -> Self {
        let look_steps = 4 * net.neurons().len() as u64 + 16;
        let close_every = (8 * probes.details() as u64).div_ceil(look_steps);
        Self { net, table: Table::new(net, total), look_steps, close_every }
    }

    /// The mean time between looks at the potentials, and between looks at the tails and pairs.
    pub(crate) fn gaps(&self) -> [f64; 2] {
        [1, self.close_every].map(|looks| (looks * self.look_steps) as f64 / self.table.pace())
    }
}

/// One realization on the uniform engine.
pub(crate) struct UniformProcess<'a, R> {
    uniform: &'a Uniform<'a>,
    rules: &'a R,
    /// The neurons, the outside's cells, and one that stays empty.
    potentials: Vec<i64>,
    generator: Generator,
    /// Steps until the table's next extra ticket.
    gap: usize,
    effort: Effort,
}

impl<'a, R: Rules> UniformProcess<'a, R> {
    pub(crate) fn new(uniform: &'a Uniform<'a>, rules: &'a R, mut generator: Generator) -> Self {
        let initial = uniform.net.neurons().iter().map(|neuron| i64::from(neuron.initial));
        let potentials = initial.chain([1 << 62; OUTSIDE_CELLS]).chain([0]).collect();
        let gap = uniform.table.gap(&mut generator);
        Self { uniform, rules, potentials, generator, gap, effort: Effort::default() }
    }

    fn apply(&mut self, steps: &[Step]) {
        let mut cells = Cells { potentials: &mut self.potentials, generator: &mut self.generator };
        let mut events = 0;
        for step in steps {
            let sent = cells.fire(step.source as usize);
            self.rules.deliver(&mut cells, step.signal, sent);
            events += u64::from(sent);
        }
        self.effort.events += events;
    }
}

impl<R: Rules> Process for UniformProcess<'_, R> {
    fn run(&mut self, time: f64, observer: &mut Observer<'_>, interrupt: &Interrupt) -> Result<(), Halt> {
        let Uniform { net, table, look_steps, close_every } = self.uniform;
        let mean = (table.pace() * time).min(1e18);
        let total = Poisson::new(mean).map_or(0, |law| self.generator.sample(law) as u64);

        // Each of the `total + 1` states lasts equally long on average, so evenly spaced looks with a
        // random start are unbiased.
        let start = self.generator.random_range(0..(*look_steps).min(total + 1));
        let mut looks = if observer.is_averaging() { (total - start) / look_steps + 1 } else { 0 };
        let mut until_look = if looks > 0 { start } else { u64::MAX };
        let mut until_close = self.generator.random_range(0..(*close_every).min(looks).max(1));

        let (mut left, mut block) = (total, [Step::default(); BLOCK]);
        let (mut until_rest, rest_every) = (0, 64 + net.neurons().len());
        while left > 0 {
            interrupt.check()?;
            if until_rest == 0 && outside::is_at_rest(net, &self.potentials) {
                break;
            }
            until_rest = (until_rest + 1) % rest_every;
            let steps = &mut block[..left.min(BLOCK as u64) as usize];
            table.draw(steps, &mut self.gap, &mut self.generator);
            left -= steps.len() as u64;
            self.effort.steps += steps.len() as u64;
            let mut steps = &*steps;
            while until_look < steps.len() as u64 {
                let (before, after) = steps.split_at(until_look as usize);
                self.apply(before);
                observer.look(&self.potentials, 1.0);
                if until_close == 0 {
                    observer.look_closely(&self.potentials, 1.0);
                    until_close = *close_every;
                }
                (steps, until_look, until_close, looks) = (after, *look_steps, until_close - 1, looks - 1);
            }
            self.apply(steps);
            until_look -= steps.len() as u64;
        }
        if looks > 0 {
            observer.look(&self.potentials, looks as f64);
        }
        if looks > until_close {
            observer.look_closely(&self.potentials, (looks - until_close).div_ceil(*close_every) as f64);
        }
        Ok(())
    }

    fn potentials(&self) -> &[i64] {
        &self.potentials
    }

    fn effort(&self) -> Effort {
        self.effort
    }
}

/// Bare potentials: nothing follows a change.
struct Cells<'a> {
    potentials: &'a mut [i64],
    generator: &'a mut Generator,
}

impl State for Cells<'_> {
    #[inline(always)]
    fn potential(&self, neuron: usize) -> i64 {
        self.potentials[neuron]
    }

    #[inline(always)]
    fn set(&mut self, neuron: usize, potential: i64, _: Cause) {
        self.potentials[neuron] = potential;
    }

    fn generator(&mut self) -> &mut Generator {
        self.generator
    }
}
