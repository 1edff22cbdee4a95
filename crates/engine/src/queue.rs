//! The queue engine: every pending event has a time, and the earliest happens next.
//!
//! Only excited neurons have a pending event, so a quiet net costs no more than its activity.

mod alarms;

use crate::{
    audience::Audience,
    averages::add_count,
    event::{Cause, Event, FlightId, Origin, Spike},
    signal::{Change, Rules, Sender, State},
    timed::{Clocks, FIRST_FLIGHT, First, Route, World},
    timeline::Timeline,
    work::Work,
};
use spikewalk_model::gelenbe::Network;
use spikewalk_stats::{Effort, Generator, Halt, Interrupt};

/// A world while it runs through one stretch of time. The uniform engine uses it for all that involves
/// the agenda.
pub(crate) struct Stretch<'a, 't, 'b, A> {
    pub(crate) clocks: &'a Clocks,
    pub(crate) world: &'a mut World,
    pub(crate) timeline: &'a mut Timeline<'t, 'b>,
    pub(crate) audience: &'a mut A,
    /// The net, if its outside streams may be stopped once they can no longer change anything.
    pub(crate) may_rest: Option<&'a Network>,
}

/// Takes steps until the next poll is due, and tells whether the stretch has more.
///
/// The parts of the stretch come as separate arguments, from which the compiler learns that they do not
/// overlap, and so keeps their fields in registers. For the same reason no rare path takes the whole stretch.
#[inline(never)]
fn take_steps<A: Audience>(
    clocks: &Clocks,
    world: &mut World,
    timeline: &mut Timeline<'_, '_>,
    audience: &mut A,
    rules: &impl Rules,
    work: &mut Work,
) -> Result<bool, Halt> {
    let mut stretch = Stretch { clocks, world, timeline, audience, may_rest: None };
    while work.effort.steps < work.next_poll && !stretch.audience.wants_to_stop() {
        let Some(is_event) = stretch.step(rules)? else { return Ok(false) };
        work.effort.steps += 1;
        work.effort.events += u64::from(is_event);
    }
    Ok(true)
}

impl<A: Audience> Stretch<'_, '_, '_, A> {
    /// Runs to the end of the stretch, unless the audience stops it first, and tells whether it got there.
    pub(crate) fn run(
        &mut self,
        rules: &impl Rules,
        work: &mut Work,
        interrupt: &Interrupt,
    ) -> Result<bool, Halt> {
        while !self.audience.wants_to_stop() {
            // The checks come at the same steps however the run is cut into stretches.
            self.poll(work, interrupt)?;
            if !take_steps(self.clocks, self.world, self.timeline, self.audience, rules, work)? {
                self.timeline.close(&self.world.potentials);
                self.world.clock.move_to_end(self.timeline.end);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Does the checks and the upkeep that are due once in a few thousand steps. Returns `false` if it has
    /// found that no potential can ever change again.
    #[inline(always)]
    pub(crate) fn poll(&mut self, work: &mut Work, interrupt: &Interrupt) -> Result<bool, Halt> {
        let is_due = work.effort.steps >= work.next_poll;
        if is_due { alarms::poll(self.clocks, self.world, self.may_rest, work, interrupt) } else { Ok(true) }
    }

    /// The time up to which the uniform engine can take steps without regard to the agenda or the timeline.
    pub(crate) fn next_stop(&mut self) -> f64 {
        self.world.first(self.clocks, self.timeline.alarm).time().min(self.timeline.alarm)
    }

    /// Moves the clock to a time no later than [`Self::next_stop`], and does the first thing that is due
    /// then. Returns `false`, and does nothing more, if that time is the end of the stretch.
    pub(crate) fn stop_at(&mut self, time: f64, rules: &impl Rules, work: &mut Work) -> Result<bool, Halt> {
        self.world.clock.now = time;
        if time >= self.timeline.end {
            return Ok(false);
        }
        // Each stop counts as a step, so that a run of stops alone still comes to its checks.
        work.effort.steps += 1;
        if self.world.first(self.clocks, time).time() <= time {
            let mut one = Work { effort: Effort::default(), next_poll: 1, ..*work };
            take_steps(self.clocks, self.world, self.timeline, self.audience, rules, &mut one)?;
            work.effort.events += one.effort.events;
        } else {
            self.timeline.pass(time.next_up(), &self.world.potentials);
            if time >= self.timeline.lap_end {
                alarms::set_back(self.clocks, self.world, self.timeline)?;
            }
        }
        Ok(true)
    }

    /// Takes a step of the uniform engine now, and tells whether it was an event. Its source is an excited
    /// neuron or stands for the outside.
    pub(crate) fn take_tick(&mut self, rules: &impl Rules, source: usize, route: Route) -> bool {
        if source < self.world.neurons {
            if !rules.accepts(self, source) {
                return false;
            }
            self.fire_along(rules, source, route);
        }
        if let Some(signal) = route.signal() {
            rules.deliver(self, Sender(source), signal, true);
        }
        true
    }

    /// Takes the next step if the stretch has one, and tells whether it counts as an event. The arrival
    /// of a delayed spike does not, as its firing was counted.
    #[inline(always)]
    fn step(&mut self, rules: &impl Rules) -> Result<Option<bool>, Halt> {
        let (sender, route, is_event) = loop {
            let arrival = self.world.pool.peek(0);
            let first = self.world.first(self.clocks, arrival.time());
            let time = f64::from_bits(arrival.bits.min(first.bits));
            if time > self.timeline.alarm {
                // Setting the clock back moves the events, so they are looked up again.
                if alarms::pass(self.clocks, self.world, self.timeline, time)? {
                    continue;
                } else {
                    return Ok(None);
                }
            }
            if self.clocks.is_big() {
                alarms::prefetch(self.clocks, self.world, self.timeline.averages);
            }
            if first.bits <= arrival.bits {
                self.world.clock.now = first.time();
                break self.take(rules, first);
            }
            self.world.clock.now = arrival.time();
            self.world.pool.advance(self.clocks, &mut self.world.clock);
            self.audience.set_origin(Origin::Outside);
            break (Sender::OUTSIDE, arrival.route, true);
        };
        if let Some(signal) = route.signal() {
            rules.deliver(self, sender, signal, true);
        }
        Ok(Some(is_event))
    }

    /// Does what the first event on the agenda does at its source. Returns the sender and the route of its
    /// signal, and whether it counts as an event.
    #[inline(always)]
    fn take(&mut self, rules: &impl Rules, first: First) -> (Sender, Route, bool) {
        const NOTHING: (Sender, Route, bool) = (Sender::OUTSIDE, Route::DEPARTURE, false);
        let (First { rank, route, .. }, source) = (first, first.rank as usize);
        self.world.agenda.take(first);
        if source < self.world.neurons {
            if !self.world.end_interval(first) {
                return NOTHING;
            }
            if !rules.accepts(self, source) {
                self.world.follow(self.clocks, source, [self.world.potentials[source]; 2], true);
                return NOTHING;
            }
            self.fire_along(rules, source, route);
            (Sender(source), route, true)
        } else if rank < FIRST_FLIGHT {
            self.audience.set_origin(Origin::Outside);
            let signal = self.world.renew_stream(self.clocks, source - self.world.neurons);
            signal.map_or(NOTHING, |signal| (Sender::OUTSIDE, Route::direct(signal), true))
        } else {
            self.count_flights(-1);
            self.audience.set_origin(Origin::Flight(FlightId(rank - FIRST_FLIGHT)));
            (self.world.sender_of(rank), route, false)
        }
    }

    /// Fires a neuron, and launches its spike if the route has a delay.
    #[inline(always)]
    fn fire_along(&mut self, rules: &impl Rules, neuron: usize, route: Route) {
        rules.fire(self, neuron);
        self.timeline.averages.count_spike(neuron);
        let (mut direct, mut flight) = (route, None);
        if let Some(synapse) = route.delayed() {
            direct = self.clocks.delayed[synapse].route;
            self.world.note_sender(self.clocks, neuron, direct);
            flight = Some(self.world.launch(self.clocks, synapse));
            self.count_flights(1);
        }
        let (world, clocks) = (&*self.world, self.clocks);
        self.audience.report(|origin| {
            *origin = Origin::Spike(neuron);
            let spike = direct.signal().map(|to| Spike { target: to.target, effect: to.effect(), flight });
            let (time, potential) = (world.clock.time(&clocks.timebase), world.potentials[neuron] as u64);
            let service = world.ended_at(clocks, neuron).first().copied();
            Event { time, neuron, cause: Cause::Fired { spike }, before: potential + 1, potential, service }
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

impl<A: Audience> State for Stretch<'_, '_, '_, A> {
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
        if potential != old {
            self.timeline.change(neuron, old, potential, world.clock.now);
            world.follow(clocks, neuron, [old, potential], change == Change::Firing);
        }
        let Change::Signal { step, moved_to } = change else { return };
        let event = |cause, potential: i64, service| {
            let time = world.clock.time(&clocks.timebase);
            Event { time, neuron, cause, before: old as u64, potential: potential as u64, service }
        };
        if A::LISTENS && potential < old {
            for &service in world.ended_at(clocks, neuron) {
                self.audience.report(|_| event(Cause::Interrupted, old, Some(service)));
            }
        }
        self.audience.report(|origin| {
            let cause = if step > 0 {
                Cause::Raised { origin: *origin, lost: (old + step - potential) as u64 }
            } else {
                let origin = std::mem::replace(origin, Origin::Trigger(neuron));
                Cause::Lowered { origin, moved_to: moved_to.map(|target| target as usize) }
            };
            event(cause, potential, None)
        });
    }

    #[inline(always)]
    fn add_to_total(&mut self, cell: usize, units: i64) {
        self.world.potentials[cell] += units;
    }

    #[inline(always)]
    fn count(&mut self, place: usize, amount: i64) {
        add_count(self.timeline.averages.counts, place, amount);
    }

    #[inline(always)]
    fn generator(&mut self) -> &mut Generator {
        &mut self.world.clock.generator
    }
}
