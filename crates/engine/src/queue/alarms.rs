//! What the queue engine does between its events: checks, snapshots, setting the clock back and fetching ahead.

use crate::{
    averages::Averages,
    outside,
    timed::{Clocks, World},
    timeline::Timeline,
    work::Work,
};
use spikewalk_model::gelenbe::Network;
use spikewalk_stats::{Halt, Interrupt};

/// Steps between two checks of the interrupt and the budget.
const POLL: u64 = 1 << 12;
/// In a big net, a neuron is fetched this many events ahead.
const AHEAD: usize = 8;

/// See [`Stretch::poll`](super::Stretch::poll).
#[inline(never)]
pub(super) fn poll(
    clocks: &Clocks,
    world: &mut World,
    may_rest: Option<&Network>,
    work: &mut Work,
    interrupt: &Interrupt,
) -> Result<bool, Halt> {
    work.check(interrupt)?;
    world.check_memory()?;
    world.review_agenda(clocks);
    work.next_poll = (work.effort.steps / POLL + 1) * POLL;
    // Checking for rest may visit every neuron, so it is done once in as many steps.
    let is_at_rest = (work.effort.steps / POLL).is_multiple_of(1 + world.neurons as u64 / POLL)
        && world.in_flight() == 0
        && may_rest.is_some_and(|net| outside::is_at_rest(net, &world.potentials));
    if is_at_rest {
        world.stop_streams(clocks);
    }
    Ok(!is_at_rest)
}

/// Takes the snapshots and sets the clock back, as far as that is due before an event at this time.
/// Returns `false` if the time is past the end of the stretch.
#[cold]
pub(super) fn pass(
    clocks: &Clocks,
    world: &mut World,
    timeline: &mut Timeline<'_, '_>,
    time: f64,
) -> Result<bool, Halt> {
    if time > timeline.end || time == f64::INFINITY {
        return Ok(false);
    }
    world.clock.now = time;
    timeline.pass(time, &world.potentials);
    if time > timeline.lap_end {
        set_back(clocks, world, timeline)?;
    }
    Ok(true)
}

pub(super) fn set_back(
    clocks: &Clocks,
    world: &mut World,
    timeline: &mut Timeline<'_, '_>,
) -> Result<(), Halt> {
    let now = world.clock.now;
    let shift = world.set_back(clocks)?;
    timeline.set_back(now, shift, &world.potentials);
    Ok(())
}

/// Starts to load what the calendar's and the pool's events will soon need.
#[inline(never)]
pub(super) fn prefetch(clocks: &Clocks, world: &World, averages: &Averages<'_>) {
    let Some(calendar) = &world.agenda.calendar else { return };
    let (soon, last) = (calendar.today[calendar.today.len().saturating_sub(AHEAD)], world.neurons - 1);
    let targets = [soon.route, world.pool.peek(AHEAD / 2).route].map(|to| to.direct_signal().target);
    // What is no neuron's index becomes the last one's, since a wild address is slow to refuse.
    averages.prefetch_count(last.min(soon.rank as usize));
    for neuron in [soon.rank as usize, targets[0], targets[1]].map(|neuron| neuron.min(last)) {
        world.prefetch(clocks, neuron);
        averages.prefetch(neuron);
    }
}
