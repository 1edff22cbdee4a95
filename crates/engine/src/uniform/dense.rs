//! The loop for a net in which many steps need a time, as when most synapses have delays.
//!
//! Each block of steps gets times, and is merged with the calendar's spikes without a branch. The merge
//! runs up to the next thing that it cannot do, which is then done as the queue engine would.

use super::{
    cell::Timed,
    merge::Merge,
    table::{Block, Table},
    ticks::Ticks,
};
use crate::{queue::Stretch, signal::Rules, work::Work};
use spikewalk_stats::{Halt, Interrupt};

#[inline(never)]
pub(super) fn run(
    table: &Table,
    rules: &impl Rules,
    stretch: &mut Stretch<'_, '_, '_, ()>,
    (gap, work): (&mut usize, &mut Work),
    interrupt: &Interrupt,
) -> Result<(), Halt> {
    let (transitions, clocks) = (&table.transitions, stretch.clocks);
    // The margin keeps a rounded arrival time from falling before the end of its batch.
    let lookahead = 0.99 * transitions.plan.lookahead * clocks.timebase.scale;
    let (mut block, mut ticks, mut merge) =
        (Block::new(), Ticks::new(), Merge::new(transitions.first_own_cell()));
    while stretch.poll(work, interrupt)? {
        let world = &mut *stretch.world;
        if ticks.is_used_up() {
            ticks.refill((table, gap), &mut block, &mut world.clock, &clocks.timebase, stretch.timeline.end);
        }
        let stop = stretch.timeline.alarm.min(world.agenda.first_outside_calendar());
        let limit = stop
            .min(world.clock.now + lookahead)
            .min(world.agenda.sorted_until(world.clock.now))
            .min(ticks.last().next_up());
        merge.run(&mut ticks, (world, stretch.timeline.averages.counts), (clocks, rules), limit, work);

        let (tick_time, step) = ticks.peek();
        if ticks.is_used_up() {
            world.clock.now = ticks.last();
        } else if tick_time < limit {
            let Some(Timed::Route(route)) = step.timed() else { unreachable!("the merge takes any other") };
            world.clock.now = tick_time;
            work.effort.events += u64::from(stretch.take_tick(rules, step.source(), route));
            ticks.next += 1;
            work.effort.steps += 1;
        } else if limit < stop {
            world.clock.now = limit;
        } else if !stretch.stop_at(limit, rules, work)? {
            break;
        } else if stretch.world.clock.now < limit {
            // The clock was set back. The steps that were drawn ahead have had no effect, and can go.
            ticks.next = ticks.count;
        }
    }
    Ok(())
}
