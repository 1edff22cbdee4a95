//! The loop for a net in which few steps need a time.
//!
//! The number of steps before the next event on the agenda is Poisson. They are applied as in a Markov
//! net, until one is timed: its time is then drawn, given its place among them. A Poisson process has no
//! memory, so what is left of the count can be dropped, and drawn afresh for whatever event is next.

use super::{
    apply::{apply, count_steps, share_passed},
    bounded::Steps,
    cell::Timed,
    table::{Block, Table},
};
use crate::{queue::Stretch, signal::Rules, work::Work};
use spikewalk_stats::{Halt, Interrupt};

/// Steps are counted for at most so many ahead, so that the loop comes up for its checks with a known time.
const MOST_AHEAD: f64 = 8192.0;

#[inline(never)]
pub(super) fn run(
    table: &Table,
    rules: &impl Rules,
    stretch: &mut Stretch<'_, '_, '_, ()>,
    (gap, work): (&mut usize, &mut Work),
    interrupt: &Interrupt,
) -> Result<(), Halt> {
    let rate = table.total_rate() / stretch.clocks.timebase.scale;
    let mut block = Block::new();
    let mut steps = Steps::NONE;
    'spans: while stretch.poll(work, interrupt)? {
        let now = stretch.world.clock.now;
        let limit = stretch.next_stop().min(now + MOST_AHEAD / rate);
        let all = count_steps(rate * (limit - now), &mut stretch.world.clock.generator);
        let mut left = all;
        while left > 0 {
            let world = &mut *stretch.world;
            let generator = &mut world.clock.generator;
            if steps.len() == 0 {
                let wanted = left.max((rate * (stretch.timeline.end - now)) as u64);
                steps = table.draw(wanted, &mut block, gap, generator);
            }
            let untimed;
            (untimed, steps) = steps.split_untimed(left as usize);
            work.effort.events +=
                apply(untimed, rules, &mut world.potentials, generator, stretch.timeline.averages.counts);
            work.effort.steps += untimed.len() as u64;
            left -= untimed.len() as u64;

            let Some(step) = steps.as_slice().first().filter(|_| left > 0) else { continue };
            let Some(Timed::Route(route)) = step.timed() else { unreachable!("the plan has no other kind") };
            (steps, left) = (steps.split_at(1).1, left - 1);
            work.effort.steps += 1;
            if world.potentials[step.source()] > 0 {
                world.clock.now += (limit - now) * share_passed(all - left, left, generator);
                world.clock.now = world.clock.now.min(limit);
                work.effort.events += u64::from(stretch.take_tick(rules, step.source(), route));
                continue 'spans;
            }
        }
        if !stretch.stop_at(limit, rules, work)? {
            break;
        }
    }
    Ok(())
}
