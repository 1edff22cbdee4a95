//! The uniform engine's loop.

use super::{
    Uniform,
    bounded::{CheckedStep, Index, Potentials, Steps},
    table::Block,
};
use crate::{
    averages::Averages,
    memory, outside,
    signal::{Change, Rules, State},
    timed::World,
    work::Work,
};
use rand::RngExt;
use rand_distr::{Beta, Poisson};
use spikewalk_stats::{Generator, Halt, Interrupt};

/// With more potentials than stay in the second-level cache, each is fetched so many steps ahead.
const CACHED_POTENTIALS: usize = 1 << 15;
const AHEAD: usize = 24;
/// No stretch has more steps than this, which would take a century.
const MOST_STEPS: f64 = 1e18;

/// What a replica remembers between two blocks of steps.
#[derive(Debug, Clone, Default)]
pub(crate) struct Ticker {
    /// Steps until the table's next extra ticket.
    gap: usize,
}

impl Ticker {
    pub(crate) fn new(uniform: &Uniform, generator: &mut Generator) -> Self {
        Self { gap: uniform.table.gap(generator) }
    }

    /// Takes so many steps, and returns the share of them that were events.
    pub(crate) fn trial(
        &mut self,
        uniform: &Uniform,
        rules: &impl Rules,
        potentials: &mut [i64],
        generator: &mut Generator,
        steps: u64,
    ) -> f64 {
        let (mut events, mut block, mut left) = (0, Block::new(), steps);
        while left > 0 {
            let drawn = uniform.table.draw(left, &mut block, &mut self.gap, generator);
            events += apply(drawn, rules, potentials, generator);
            left -= drawn.len() as u64;
        }
        events as f64 / steps as f64
    }

    /// Runs until the clock reads `end`, or to the time of a halt.
    pub(crate) fn run(
        &mut self,
        (uniform, rules): (&Uniform, &impl Rules),
        (world, work): (&mut World, &mut Work),
        end: f64,
        averages: &mut Averages<'_>,
        interrupt: &Interrupt,
    ) -> Result<(), Halt> {
        let (Uniform { net, table, .. }, World { potentials, clock, .. }) = (uniform, world);
        let generator = &mut clock.generator;
        let mean = (table.total_rate() * (end - clock.now)).min(MOST_STEPS);
        let all = Poisson::new(mean).map_or(0, |law| generator.sample(law) as u64);
        let mut snapshots = Snapshots::new(uniform, all, averages.is_averaging(), generator);
        let (mut block, mut left) = (Block::new(), all);
        // Checking for rest may visit every neuron, so it is done once in as many blocks.
        'stretch: while !outside::is_at_rest(net, potentials) {
            for _ in 0..64 + net.neurons().len() {
                if left == 0 {
                    break 'stretch;
                }
                if let Err(halt) = work.check(interrupt) {
                    // The last step taken is an order statistic of the stretch's uniform times.
                    let share = Beta::new((all - left) as f64, left as f64 + 1.0);
                    clock.now += (end - clock.now) * share.map_or(0.0, |law| generator.sample(law));
                    return Err(halt);
                }
                let mut steps = table.draw(left, &mut block, &mut self.gap, generator);
                left -= steps.len() as u64;
                work.effort.steps += steps.len() as u64;
                while snapshots.due < steps.len() as u64 {
                    let before;
                    (before, steps) = steps.split_at(snapshots.due as usize);
                    work.effort.events += apply(before, rules, potentials, generator);
                    snapshots.take_one(averages, potentials);
                }
                work.effort.events += apply(steps, rules, potentials, generator);
                snapshots.due -= steps.len() as u64;
            }
        }
        snapshots.take_rest(averages, potentials);
        clock.move_to_end(end);
        Ok(())
    }
}

/// Applies steps to the potentials, and returns how many of them were events.
#[inline(never)]
fn apply(steps: Steps<'_>, rules: &impl Rules, potentials: &mut [i64], generator: &mut Generator) -> u64 {
    let big = potentials.len() > CACHED_POTENTIALS;
    steps.apply_to(potentials, |potentials, mut steps| {
        let (mut state, mut events) = (Untimed { potentials, generator }, steps.len() as u64);
        if big && steps.len() > AHEAD {
            for (step, later) in steps.iter().zip(&steps[AHEAD..]) {
                memory::prefetch(state.potentials.get(later.source()));
                memory::prefetch(state.potentials.get(later.signal().target));
                events -= u64::from(!state.take(step, rules));
            }
            steps = &steps[steps.len() - AHEAD..];
        }
        let mut take = |step| events -= u64::from(!state.take(step, rules));
        let (fours, rest) = steps.as_chunks::<4>();
        fours.iter().for_each(|four| four.iter().for_each(&mut take));
        rest.iter().for_each(take);
        events
    })
}

/// The snapshots of one stretch.
///
/// The states between its steps all last equally long on average, so evenly spaced snapshots from a
/// random start are unbiased. There is at least one, however few the steps.
struct Snapshots<'a> {
    uniform: &'a Uniform,
    left: u64,
    /// Steps until the next snapshot, and snapshots until the next detailed one.
    due: u64,
    detailed_due: u64,
}

impl<'a> Snapshots<'a> {
    fn new(uniform: &'a Uniform, steps: u64, wanted: bool, generator: &mut Generator) -> Self {
        if !wanted {
            return Self { uniform, left: 0, due: u64::MAX, detailed_due: 0 };
        }
        let due = generator.random_range(0..uniform.snapshot_steps.min(steps + 1));
        let left = (steps - due) / uniform.snapshot_steps + 1;
        Self { uniform, left, due, detailed_due: generator.random_range(0..uniform.detailed_every.min(left)) }
    }

    #[inline(always)]
    fn take_one(&mut self, averages: &mut Averages<'_>, potentials: &[i64]) {
        averages.snapshot(potentials, 1.0);
        if self.detailed_due == 0 {
            averages.detailed_snapshot(potentials, 1.0);
            self.detailed_due = self.uniform.detailed_every;
        }
        self.left -= 1;
        self.detailed_due -= 1;
        self.due = self.uniform.snapshot_steps;
    }

    /// Takes all that are left, of potentials that will not change any more.
    fn take_rest(self, averages: &mut Averages<'_>, potentials: &[i64]) {
        if self.left > 0 {
            averages.snapshot(potentials, self.left as f64);
        }
        if self.left > self.detailed_due {
            let count = (self.left - self.detailed_due).div_ceil(self.uniform.detailed_every);
            averages.detailed_snapshot(potentials, count as f64);
        }
    }
}

/// Potentials whose changes have no time, and start no clock.
struct Untimed<'a, 'id> {
    potentials: Potentials<'a, 'id>,
    generator: &'a mut Generator,
}

impl<'id> Untimed<'_, 'id> {
    /// Takes a step, and tells whether its source was excited.
    #[inline(always)]
    fn take(&mut self, step: &CheckedStep<'id>, rules: &impl Rules) -> bool {
        let signal = step.signal();
        let sent = self.fire(step.source());
        rules.deliver(self, signal, sent);
        sent
    }
}

impl<'id> State for Untimed<'_, 'id> {
    type Index = Index<'id>;

    #[inline(always)]
    fn index(&self, neuron: usize) -> Index<'id> {
        self.potentials.index(neuron)
    }

    #[inline(always)]
    fn potential(&self, neuron: Index<'id>) -> i64 {
        *self.potentials.get(neuron)
    }

    #[inline(always)]
    fn set(&mut self, neuron: Index<'id>, potential: i64, _: Change) {
        self.potentials.set(neuron, potential);
    }

    fn generator(&mut self) -> &mut Generator {
        self.generator
    }
}
