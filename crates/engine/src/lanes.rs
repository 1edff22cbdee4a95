//! Uniformization of a small net in 64 replicas at once, one in each byte of the processor's vectors.
//!
//! A step of the uniform engine is a few comparisons and additions for each neuron. In a small net it is
//! cheaper to do all of them for 64 replicas than to look up the two neurons that change in each.
//! `table` draws the steps, `state` applies them, and `sums` takes the snapshots.

mod state;
mod sums;
mod table;
#[cfg(test)]
mod tests;

use crate::{
    simulation::{Kind, Simulation},
    vectors::INSTRUCTIONS,
};
use fearless_simd::{Level, dispatch, prelude::*, u8x64};
use rand::{Rng, RngExt};
use rand_distr::Poisson;
use spikewalk_model::gelenbe::Extension;
use spikewalk_stats::{Bundle, Effort, Generator, Halt, Interrupt, Tally};
use state::{BLOCK, State};
use sums::Sums;
pub(crate) use table::LANES;
use table::Table;

/// With more neurons than this, the work for each of them outweighs what the lanes save.
const MOST_NEURONS: usize = 32;
/// Steps between snapshots, besides one for each neuron. The snapshots then take under a tenth of the time.
const STEPS_PER_SNAPSHOT: u64 = 4;
/// No stretch has more steps than this, which would take centuries.
const MOST_STEPS: f64 = 1e18;

/// Whether the lanes can run a net that has this extension.
fn can_run(extension: Extension) -> bool {
    use Extension::*;
    match extension {
        Capacity => true,
        // A lane holds only the top of a potential, so a signal must move it by a bounded step.
        BatchRemoval | Catastrophe | Triggers => false,
        RenewalFiring | RenewalArrivals | ReplayedArrivals | ScheduledRate | PeriodicRate | Delays => false,
        Servers | Group | SenderTriggers | BatchArrivals | SwitchingRate | SineRate | InterruptedFiring => {
            false
        }
    }
}

/// Whether a simulation's replicas can run in lanes.
pub(crate) fn suits(simulation: &Simulation) -> bool {
    let (net, probes) = (simulation.net(), simulation.probes());
    simulation.kind() == Kind::Uniform
        && net.neurons().len() <= MOST_NEURONS
        && net.extensions().iter().all(can_run)
        // A net without input may come to rest, and a single replica then skips the remaining time.
        && net.neurons().iter().any(|neuron| neuron.raising().0 > 0.0)
        && Table::can_hold(net)
        && Sums::can_fill(probes)
}

/// Up to [`LANES`] independent replicas.
pub(crate) struct Lanes<'a> {
    simulation: &'a Simulation,
    instructions: Level,
    /// The lanes, from the first, that are replicas. The others run along unread.
    count: usize,
    table: Table,
    state: State,
    generator: Generator,
    effort: Effort,
    step_limit: u64,
}

/// What is wanted of a stretch of steps.
enum Purpose<'a, 'p> {
    /// Snapshots, of which the next is due in so many steps.
    Averages { sums: &'a mut Sums<'p>, due: u64 },
    /// The state after each lane has taken its own number of steps.
    Instant { steps: &'a [u64; LANES] },
}

impl<'a> Lanes<'a> {
    /// `count` replicas in the initial state of a simulation that [`suits`].
    pub(crate) fn new(simulation: &'a Simulation, generator: Generator, count: usize) -> Self {
        let (table, state) = (Table::new(simulation.net()), State::new(simulation.net()));
        let (instructions, effort) = (*INSTRUCTIONS, Effort::default());
        Self { simulation, instructions, count, table, state, generator, effort, step_limit: u64::MAX }
    }

    /// Draws the numbers of steps in stretches of this length.
    fn steps_in(&mut self, time: f64) -> impl FnMut() -> u64 {
        let law = Poisson::new((self.table.total_rate() * time).min(MOST_STEPS)).ok();
        move || law.map_or(0, |law| self.generator.sample(law) as u64)
    }

    fn snapshot_gap(&self) -> u64 {
        self.simulation.net().neurons().len() as u64 + STEPS_PER_SNAPSHOT
    }

    fn run(&mut self, steps: u64, purpose: Purpose, interrupt: &Interrupt) -> Result<(), Halt> {
        dispatch!(self.instructions, simd => self.run_on(simd, steps, purpose, interrupt))
    }

    /// Everything that this calls in its loops must be inlined, to be compiled for the chosen instructions.
    #[inline(always)]
    fn run_on<S: Simd>(
        &mut self,
        simd: S,
        steps: u64,
        mut purpose: Purpose,
        interrupt: &Interrupt,
    ) -> Result<(), Halt> {
        let mut random = [[[0; LANES]; 2]; BLOCK];
        for start in (0..steps).step_by(BLOCK) {
            interrupt.check()?;
            if self.effort.steps > self.step_limit {
                return Err(Halt::Budget);
            }
            let length = (steps - start).min(BLOCK as u64);
            let random = &mut random[..length as usize];
            self.generator.fill_bytes(random.as_flattened_mut().as_flattened_mut());
            let mut taken = [length as u8; LANES];
            match &mut purpose {
                Purpose::Averages { sums, .. } if sums.is_nearly_full() || self.state.needs_shift() => {
                    sums.flush(&self.state)
                }
                Purpose::Averages { .. } => {}
                Purpose::Instant { steps } => {
                    taken = steps.map(|all| all.saturating_sub(start).min(length) as u8)
                }
            }
            self.state.shift_if_needed();

            let (limits, mut events) = (u8x64::from_slice(simd, &taken), u8x64::splat(simd, 0));
            for (at, bytes) in (0..).zip(&*random) {
                if let Purpose::Averages { sums, due } = &mut purpose {
                    if *due == 0 {
                        sums.snapshot(&self.state);
                        *due = self.snapshot_gap();
                    }
                    *due -= 1;
                }
                let step = self.table.draw(simd, bytes, &mut self.generator);
                let happened = self.state.apply(simd, step, limits.simd_gt(u8x64::splat(simd, at)));
                events = happened.select(events + 1, events);
            }
            let total = |bytes: &[u8]| {
                u64::from(bytes[..self.count].iter().map(|&byte| u32::from(byte)).sum::<u32>())
            };
            self.effort.events += total(events.as_slice());
            self.effort.steps += total(&taken);
        }
        if let Purpose::Averages { sums, due } = purpose {
            if due == 0 {
                sums.snapshot(&self.state);
            }
            sums.flush(&self.state);
        }
        Ok(())
    }
}

impl Bundle for Lanes<'_> {
    /// All lanes take the same Poisson number of steps. Each then has the exact law, and in a steady
    /// state, which the number of steps does not affect, their averages are uncorrelated.
    fn advance(&mut self, time: f64, tallies: &mut [Tally], interrupt: &Interrupt) -> Result<(), Halt> {
        let steps = self.steps_in(time)();
        // Evenly spaced snapshots from a random start are unbiased. There is at least one.
        let due = self.generator.random_range(0..self.snapshot_gap().min(steps + 1));
        let mut sums = Sums::new(self.simulation.probes());
        self.run(steps, Purpose::Averages { sums: &mut sums, due }, interrupt)?;
        for (lane, tally) in tallies.iter_mut().enumerate() {
            sums.read(lane, &mut tally.means, &mut tally.squares);
        }
        Ok(())
    }

    /// A transient does depend on the number of steps, so here each lane draws its own.
    fn sample(&mut self, time: f64, values: &mut [f64], interrupt: &Interrupt) -> Result<(), Halt> {
        let (mut steps, count) = ([0; LANES], self.count);
        steps[..count].fill_with(self.steps_in(time));
        let longest = steps.into_iter().max().unwrap_or(0);
        self.run(longest, Purpose::Instant { steps: &steps }, interrupt)?;
        let mut sums = Sums::new(self.simulation.probes());
        sums.snapshot(&self.state);
        sums.flush(&self.state);
        let channels = values.chunks_exact_mut(self.simulation.probes().layout().channels);
        channels.take(count).enumerate().for_each(|(lane, values)| sums.read(lane, values, &mut []));
        Ok(())
    }

    fn effort(&self) -> Effort {
        self.effort
    }

    fn limit_steps(&mut self, most: u64) {
        self.step_limit = most;
    }
}
