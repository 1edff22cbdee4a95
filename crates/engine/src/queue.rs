//! The queue engine: every pending event has a time, and the earliest happens next.
//!
//! Only excited neurons have a pending event, so a quiet net costs no more than its activity.

use crate::{
    event::{Cause, Event, FlightId, Observer, Origin, Spike},
    outside,
    signal::{Change, Rules, State},
    timed::{Clocks, Entry, FIRST_FLIGHT, Route, World},
    timeline::Timeline,
    work::Work,
};
use spikewalk_model::gelenbe::Network;
use spikewalk_stats::{Generator, Halt, Interrupt};

/// Steps between two checks of the interrupt and the budget.
const POLL: u64 = 1 << 12;

/// Whom the engine tells of its events. The loop is compiled once for `()`, where no event is even
/// made, and once for any [`Observer`].
pub(crate) trait Audience {
    /// Passes on the event that `event` makes from the origin of the signal that is being delivered.
    #[inline(always)]
    fn report(&mut self, _event: impl FnOnce(&mut Origin) -> Event) {}

    /// Notes where the next signal comes from.
    #[inline(always)]
    fn set_origin(&mut self, _origin: Origin) {}

    #[inline(always)]
    fn wants_to_stop(&self) -> bool {
        false
    }
}

impl Audience for () {}

/// An observer, with what it takes to make its events.
pub(crate) struct Watched<'a> {
    observer: &'a mut dyn Observer,
    origin: Origin,
    stop: bool,
}

impl<'a> Watched<'a> {
    pub(crate) fn new(observer: &'a mut dyn Observer) -> Self {
        Self { observer, origin: Origin::Outside, stop: false }
    }
}

impl Audience for Watched<'_> {
    #[inline(always)]
    fn report(&mut self, event: impl FnOnce(&mut Origin) -> Event) {
        self.stop |= self.observer.observe(&event(&mut self.origin)).is_break();
    }

    fn set_origin(&mut self, origin: Origin) {
        self.origin = origin;
    }

    fn wants_to_stop(&self) -> bool {
        self.stop
    }
}

/// A world while it runs through one stretch of time.
pub(crate) struct Stretch<'a, 'b, A> {
    pub(crate) clocks: &'a Clocks,
    pub(crate) world: &'a mut World,
    pub(crate) timeline: Timeline<'a, 'b>,
    pub(crate) audience: A,
}

impl<A: Audience> Stretch<'_, '_, A> {
    /// Runs to the end of the stretch, unless the audience stops it first, and tells whether it got there.
    /// If a `net` is given, its outside streams are stopped once they can no longer change anything.
    pub(crate) fn run(
        &mut self,
        rules: &impl Rules,
        net: Option<&Network>,
        work: &mut Work,
        interrupt: &Interrupt,
    ) -> Result<bool, Halt> {
        // Checking for rest may visit every neuron, so it is done once in as many steps.
        let polls_per_rest = 1 + self.world.neurons as u64 / POLL;
        loop {
            // The checks come at the same steps however the run is cut into stretches.
            for _ in work.effort.steps % POLL..POLL {
                let Some(is_event) = self.step(rules)? else {
                    self.timeline.close(&self.world.potentials);
                    self.world.clock.move_to_end(self.timeline.end);
                    return Ok(true);
                };
                work.effort.steps += 1;
                work.effort.events += u64::from(is_event);
                if self.audience.wants_to_stop() {
                    return Ok(false);
                }
            }
            work.check(interrupt)?;
            self.world.check_flights()?;
            if (work.effort.steps / POLL).is_multiple_of(polls_per_rest)
                && self.world.in_flight() == 0
                && net.is_some_and(|net| outside::is_at_rest(net, &self.world.potentials))
            {
                self.world.stop_streams(self.clocks);
            }
        }
    }

    /// Takes the next step if the stretch has one, and tells whether it counts as an event. The arrival
    /// of a delayed spike does not, as its firing was counted.
    #[inline(always)]
    fn step(&mut self, rules: &impl Rules) -> Result<Option<bool>, Halt> {
        let (first, (arrival, pooled)) = (self.world.agenda.first(), self.world.pooled);
        let (route, is_event) = if arrival < first.time() {
            if !self.move_to(arrival)? {
                return Ok(None);
            }
            self.world.schedule_pool(self.clocks);
            self.audience.set_origin(Origin::Outside);
            (pooled, true)
        } else if self.move_to(first.time())? {
            (self.take(first), first.rank() < FIRST_FLIGHT)
        } else {
            return Ok(None);
        };
        if let Some(signal) = route.signal() {
            rules.deliver(self, signal, true);
        }
        Ok(Some(is_event))
    }

    /// Moves the clock to the next event if that lies within the stretch, and tells whether it does.
    #[inline(always)]
    fn move_to(&mut self, time: f64) -> Result<bool, Halt> {
        if time <= self.timeline.alarm {
            self.world.clock.now = time;
            return Ok(true);
        }
        self.move_past_alarm(time)
    }

    #[inline(never)]
    fn move_past_alarm(&mut self, time: f64) -> Result<bool, Halt> {
        if time > self.timeline.end || time == f64::INFINITY {
            return Ok(false);
        }
        self.world.clock.now = time;
        self.timeline.pass(time, &self.world.potentials);
        if time > self.timeline.lap_end {
            let shift = self.world.set_back(self.clocks)?;
            self.timeline.set_back(time, shift, &self.world.potentials);
        }
        Ok(true)
    }

    /// Does what an event from the agenda does at its source, and returns the route of its signal.
    #[inline(always)]
    fn take(&mut self, entry: Entry) -> Route {
        let (route, rank) = (self.world.agenda.take(entry), entry.rank());
        if (rank as usize) < self.world.neurons {
            self.fire_along(rank as usize, route);
        } else if rank < FIRST_FLIGHT {
            self.world.renew_stream(self.clocks, rank as usize - self.world.neurons);
            self.audience.set_origin(Origin::Outside);
        } else {
            self.count_flights(-1);
            self.audience.set_origin(Origin::Flight(FlightId(rank - FIRST_FLIGHT)));
        }
        route
    }

    #[inline(always)]
    fn fire_along(&mut self, neuron: usize, route: Route) {
        self.fire(neuron);
        self.timeline.averages.count_spike(neuron);
        let (mut direct, mut flight) = (route, None);
        if let Some(synapse) = route.delayed() {
            direct = self.clocks.delayed[synapse].route;
            flight = Some(self.world.launch(self.clocks, synapse));
            self.count_flights(1);
        }
        let (world, timebase) = (&*self.world, &self.clocks.timebase);
        self.audience.report(|origin| {
            *origin = Origin::Spike(neuron);
            let spike = direct.signal().map(|to| Spike { target: to.target, effect: to.effect(), flight });
            let (time, potential) = (world.clock.time(timebase), world.potentials[neuron] as u64);
            Event { time, neuron, cause: Cause::Fired { spike }, before: potential + 1, potential }
        });
    }

    #[inline(always)]
    fn count_flights(&mut self, step: i64) {
        let place = self.world.neurons;
        let old = self.world.potentials[place];
        self.world.potentials[place] += step;
        self.timeline.change(place, old, old + step, self.world.clock.now);
    }
}

impl<A: Audience> State for Stretch<'_, '_, A> {
    type Index = usize;

    #[inline(always)]
    fn index(&self, neuron: usize) -> usize {
        neuron
    }

    #[inline(always)]
    fn potential(&self, neuron: usize) -> i64 {
        self.world.potentials[neuron]
    }

    #[inline(always)]
    fn set(&mut self, neuron: usize, potential: i64, change: Change) {
        let (world, clocks) = (&mut *self.world, self.clocks);
        let old = std::mem::replace(&mut world.potentials[neuron], potential);
        if let Change::Signal { step, moved_to } = change {
            self.audience.report(|origin| {
                let cause = if step > 0 {
                    Cause::Raised { origin: *origin, lost: (old + step - potential) as u64 }
                } else {
                    let origin = std::mem::replace(origin, Origin::Trigger(neuron));
                    Cause::Lowered { origin, moved_to: moved_to.map(|target| target as usize) }
                };
                let time = world.clock.time(&clocks.timebase);
                Event { time, neuron, cause, before: old as u64, potential: potential as u64 }
            });
        }
        if potential != old {
            self.timeline.change(neuron, old, potential, world.clock.now);
            // A firing has used up its neuron's interval; a signal leaves a running one alone.
            world.follow_potential(clocks, neuron, old > 0 && change != Change::Firing, potential);
        }
    }

    #[inline(always)]
    fn generator(&mut self) -> &mut Generator {
        &mut self.world.clock.generator
    }
}
