//! The uniform engine's loop.

use super::{Uniform, cell::Step, table::Block};
use crate::{
    memory,
    observer::{Observer, Process},
    outside,
    signal::{Cause, Rules, State},
};
use rand::RngExt;
use rand_distr::Poisson;
use spikewalk_stats::{Effort, Generator, Halt, Interrupt};

/// With more potentials than stay in the second-level cache, each is fetched so many steps ahead.
const CACHED_POTENTIALS: usize = 1 << 15;
const AHEAD: usize = 24;
/// No stretch has more steps than this, which would take a century.
const MOST_STEPS: f64 = 1e18;

/// One realization on the uniform engine.
pub(crate) struct UniformProcess<'a, R> {
    uniform: &'a Uniform<'a>,
    rules: &'a R,
    /// The neurons', then the table's own. Their number never changes.
    potentials: Vec<i64>,
    generator: Generator,
    /// Steps until the table's next extra ticket.
    gap: usize,
    effort: Effort,
}

impl<'a, R: Rules> UniformProcess<'a, R> {
    pub(crate) fn new(uniform: &'a Uniform<'a>, rules: &'a R, mut generator: Generator) -> Self {
        let (potentials, gap) = (uniform.table.initial_potentials(), uniform.table.gap(&mut generator));
        Self { uniform, rules, potentials, generator, gap, effort: Effort::default() }
    }

    /// Excites every neuron that is empty.
    pub(crate) fn excite_all(&mut self) {
        let neurons = &mut self.potentials[..self.uniform.net.neurons().len()];
        neurons.iter_mut().for_each(|potential| *potential = (*potential).max(1));
    }

    /// Takes so many steps unobserved, and returns the share of them that were events.
    pub(crate) fn trial(&mut self, steps: u64) -> f64 {
        let (before, mut block, mut left) = (self.effort.events, Block::new(), steps);
        while left > 0 {
            let drawn = self.uniform.table.draw(left, &mut block, &mut self.gap, &mut self.generator);
            self.apply(drawn);
            left -= drawn.len() as u64;
        }
        (self.effort.events - before) as f64 / steps as f64
    }

    #[inline(never)]
    fn apply(&mut self, mut steps: &[Step]) {
        let (count, big) = (steps.len() as u64, self.potentials.len() > CACHED_POTENTIALS);
        let first = self.potentials.as_ptr();
        let mut state = Bare { potentials: &mut self.potentials, generator: &mut self.generator };
        let mut wasted = 0;
        let mut take = |step: &Step| {
            let signal = step.signal();
            let sent = state.fire(step.source());
            self.rules.deliver(&mut state, signal, sent);
            wasted += u64::from(!sent);
        };
        if big && steps.len() > AHEAD {
            for (step, later) in steps.iter().zip(&steps[AHEAD..]) {
                memory::prefetch(first.wrapping_add(later.source()));
                memory::prefetch(first.wrapping_add(later.signal().target));
                take(step);
            }
            steps = &steps[steps.len() - AHEAD..];
        }
        let (fours, rest) = steps.as_chunks::<4>();
        fours.iter().for_each(|four| four.iter().for_each(&mut take));
        rest.iter().for_each(take);
        self.effort.events += count - wasted;
        self.effort.steps += count;
    }
}

impl<R: Rules> Process for UniformProcess<'_, R> {
    fn run(&mut self, time: f64, observer: &mut Observer<'_>, interrupt: &Interrupt) -> Result<(), Halt> {
        let Uniform { net, table, .. } = self.uniform;
        let mean = (table.total_rate() * time).min(MOST_STEPS);
        let mut left = Poisson::new(mean).map_or(0, |law| self.generator.sample(law) as u64);
        let mut looks = Looks::new(self.uniform, left, observer.is_averaging(), &mut self.generator);
        let mut block = Block::new();
        // Checking for rest may visit every neuron, so it is done once in as many blocks.
        'stretch: while !outside::is_at_rest(net, &self.potentials) {
            for _ in 0..64 + net.neurons().len() {
                if left == 0 {
                    break 'stretch;
                }
                interrupt.check()?;
                let mut steps = table.draw(left, &mut block, &mut self.gap, &mut self.generator);
                left -= steps.len() as u64;
                while looks.due < steps.len() as u64 {
                    let before;
                    (before, steps) = steps.split_at(looks.due as usize);
                    self.apply(before);
                    looks.take_one(observer, &self.potentials);
                }
                self.apply(steps);
                looks.due -= steps.len() as u64;
            }
        }
        looks.take_rest(observer, &self.potentials);
        Ok(())
    }

    fn potentials(&self) -> &[i64] {
        &self.potentials
    }

    fn effort(&self) -> Effort {
        self.effort
    }
}

/// The looks of one stretch.
///
/// The states between its steps all last equally long on average, so evenly spaced looks from a
/// random start are unbiased. There is at least one, however few the steps.
struct Looks<'a> {
    uniform: &'a Uniform<'a>,
    left: u64,
    /// Steps until the next look, and looks until the next close one.
    due: u64,
    close_due: u64,
}

impl<'a> Looks<'a> {
    fn new(uniform: &'a Uniform<'a>, steps: u64, wanted: bool, generator: &mut Generator) -> Self {
        if !wanted {
            return Self { uniform, left: 0, due: u64::MAX, close_due: 0 };
        }
        let due = generator.random_range(0..uniform.look_steps.min(steps + 1));
        let left = (steps - due) / uniform.look_steps + 1;
        Self { uniform, left, due, close_due: generator.random_range(0..uniform.close_every.min(left)) }
    }

    #[inline(always)]
    fn take_one(&mut self, observer: &mut Observer<'_>, potentials: &[i64]) {
        observer.look(potentials, 1.0);
        if self.close_due == 0 {
            observer.look_closely(potentials, 1.0);
            self.close_due = self.uniform.close_every;
        }
        (self.left, self.due, self.close_due) = (self.left - 1, self.uniform.look_steps, self.close_due - 1);
    }

    /// Takes all that are left, of potentials that will not change any more.
    fn take_rest(self, observer: &mut Observer<'_>, potentials: &[i64]) {
        if self.left > 0 {
            observer.look(potentials, self.left as f64);
        }
        if self.left > self.close_due {
            let close = (self.left - self.close_due).div_ceil(self.uniform.close_every);
            observer.look_closely(potentials, close as f64);
        }
    }
}

/// Bare potentials: nothing follows a change.
///
/// It is only ever asked about the potentials that a table's steps name and the targets of the net's
/// triggers. The table's initial potentials cover both, so bounds checks would only cost speed.
struct Bare<'a> {
    potentials: &'a mut [i64],
    generator: &'a mut Generator,
}

impl State for Bare<'_> {
    #[inline(always)]
    fn potential(&self, neuron: usize) -> i64 {
        // SAFETY: in bounds, as the type's comment explains.
        unsafe { *self.potentials.get_unchecked(neuron) }
    }

    #[inline(always)]
    fn set(&mut self, neuron: usize, potential: i64, _: Cause) {
        // SAFETY: in bounds, as the type's comment explains.
        unsafe { *self.potentials.get_unchecked_mut(neuron) = potential };
    }

    fn generator(&mut self) -> &mut Generator {
        self.generator
    }
}
