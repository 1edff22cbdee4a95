//! The loop for a Markov net. The number of steps in a stretch is Poisson, so no step needs a time.

use super::{
    apply::{MOST_STEPS, apply, count_steps, share_passed},
    table::{Block, Table},
};
use crate::{
    averages::Averages,
    outside,
    signal::Rules,
    snapshots::{Cadence, Sampler},
    timed::World,
    work::Work,
};
use rand::RngExt;
use spikewalk_stats::{Generator, Halt, Interrupt};

#[inline(never)]
pub(super) fn run(
    (table, cadence): (&Table, &Cadence),
    rules: &impl Rules,
    (World { potentials, clock, .. }, gap, work): (&mut World, &mut usize, &mut Work),
    end: f64,
    averages: &mut Averages<'_>,
    interrupt: &Interrupt,
) -> Result<(), Halt> {
    let (net, generator) = (&table.transitions.net, &mut clock.generator);
    let all = count_steps(table.total_rate() * (end - clock.now), generator);
    let mut snapshots = Snapshots::new(cadence, all, averages.is_averaging(), generator);
    let (mut block, mut left) = (Block::new(), all);
    // Checking for rest may visit every neuron, so it is done once in as many blocks.
    'stretch: while averages.counts_flows() || !outside::is_at_rest(net, potentials) {
        for _ in 0..64 + net.neurons().len() {
            if left == 0 {
                break 'stretch;
            }
            if let Err(halt) = work.check(interrupt) {
                let time = (end - clock.now).min(MOST_STEPS / table.total_rate());
                clock.now += time * share_passed(all - left, left, generator);
                return Err(halt);
            }
            let mut steps = table.draw(left, &mut block, gap, generator);
            left -= steps.len() as u64;
            work.effort.steps += steps.len() as u64;
            while snapshots.due < steps.len() as u64 {
                let before;
                (before, steps) = steps.split_at(snapshots.due as usize);
                work.effort.events += apply(before, rules, potentials, generator, averages.counts);
                snapshots.sampler.take(1, averages, potentials);
                (snapshots.left, snapshots.due) = (snapshots.left - 1, cadence.steps);
            }
            work.effort.events += apply(steps, rules, potentials, generator, averages.counts);
            snapshots.due -= steps.len() as u64;
        }
    }
    // The potentials will not change any more.
    if snapshots.left > 0 {
        snapshots.sampler.take(snapshots.left, averages, potentials);
    }
    clock.move_to_end(end);
    Ok(())
}

/// The snapshots of one stretch.
///
/// The states between its steps all last equally long on average, so evenly spaced snapshots from a
/// random start are unbiased. There is at least one, however few the steps.
struct Snapshots<'a> {
    sampler: Sampler<'a>,
    left: u64,
    /// Steps until the next one.
    due: u64,
}

impl<'a> Snapshots<'a> {
    fn new(cadence: &'a Cadence, steps: u64, wanted: bool, generator: &mut Generator) -> Self {
        let due = if wanted { generator.random_range(0..cadence.steps.min(steps + 1)) } else { u64::MAX };
        let left = if wanted { (steps - due) / cadence.steps + 1 } else { 0 };
        Self { sampler: Sampler::new(cadence, left.max(1), generator), left, due }
    }
}
