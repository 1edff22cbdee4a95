//! The state of one replica, and how its events are scheduled and cancelled.

use super::{
    agenda::{Agenda, First, Slot},
    calendar::Pending,
    clock::Clock,
    clocks::{Clocks, Delayed, FIXED, Pattern, Route},
    law::Law,
};
use crate::{event::FlightId, memory};
use spikewalk_stats::Halt;

/// Events at the same time happen in the order of their ranks: firings by neuron, then timed
/// streams by neuron, then from this rank up the spikes in flight, in the order in which they left.
pub(crate) const FIRST_FLIGHT: u32 = 1 << 31;

/// A replica may have this many spikes in flight, and [`FLIGHTS_PER_NEURON`] more for each neuron.
/// Each takes 16 to 200 bytes.
const FLIGHTS: usize = 1_000_000;
const FLIGHTS_PER_NEURON: usize = 8;

/// The firing clock of one neuron.
#[derive(Debug, Clone, Copy)]
pub(super) struct Timer {
    /// When the running interval began.
    pub(super) started: f64,
    /// When it ends; not a number if none is running. That tells a cancelled event in the calendar.
    due: f64,
    slot: Slot,
    /// The route of the next interval's spike. A route is independent of everything else, so it is
    /// drawn one interval ahead, and waiting for the table then holds nothing up.
    route: Route,
}

/// The clock of one timed stream.
#[derive(Debug, Clone, Copy)]
pub(super) struct StreamTimer {
    /// When the running interval began.
    pub(super) started: f64,
    /// How many signals the stream has sent.
    pub(super) sent: usize,
}

/// What it takes to draw a spike's random delay again, given its age.
#[derive(Debug, Clone, Copy)]
pub(super) struct RandomFlight {
    pub(super) rank: u32,
    pub(super) law: Law,
    pub(super) mean: f64,
    pub(super) started: f64,
    pub(super) due: f64,
}

/// All that an event can change. Times are readings of the clock.
#[derive(Debug, Clone)]
pub(crate) struct World {
    pub(crate) neurons: usize,
    /// The neurons' potentials, then the number of spikes in flight, then any cells of the engine's own.
    /// In a loop with long delays most units are in flight, and they are the slowest part of the state.
    pub(crate) potentials: Vec<i64>,
    pub(crate) clock: Clock,
    pub(crate) agenda: Agenda,
    /// The next arrival from the pool of Poisson streams. There is always one, so it needs no place on
    /// the agenda.
    pub(crate) pooled: (f64, Route),
    pub(super) timers: Vec<Timer>,
    pub(super) streams: Vec<StreamTimer>,
    /// The spikes that have been sent along delayed synapses.
    pub(super) launched: u32,
    /// The spikes in flight whose delays are random, among others that have arrived.
    pub(super) random_flights: Vec<RandomFlight>,
}

impl World {
    /// A world with these potentials in which nothing is scheduled yet.
    pub(super) fn idle(clocks: &Clocks, neurons: usize, potentials: Vec<i64>, mut clock: Clock) -> Self {
        let (mut timers, now) = (memory::reserve(clocks.neurons.len()), clock.now);
        timers.extend(clocks.neurons.iter().enumerate().map(|(neuron, source)| {
            let route = clocks.fires(neuron).then(|| clocks.routes.draw(source.routes, &mut clock.generator));
            Timer { started: now, due: f64::NAN, slot: Slot::CALENDAR, route: route.unwrap_or_default() }
        }));
        Self {
            neurons,
            potentials,
            timers,
            streams: vec![StreamTimer { started: clock.now, sent: 0 }; clocks.streams.len()],
            clock,
            agenda: Agenda::new(clocks.has_ties, now),
            pooled: (f64::INFINITY, Route::DEPARTURE),
            launched: 0,
            random_flights: Vec::new(),
        }
    }

    pub(crate) fn in_flight(&self) -> usize {
        self.potentials[self.neurons] as usize
    }

    /// Starts or cancels a neuron's firing interval, as its new potential demands. `running` tells
    /// whether it has one.
    #[inline(always)]
    pub(crate) fn follow_potential(&mut self, clocks: &Clocks, neuron: usize, running: bool, potential: i64) {
        if !clocks.fires(neuron) {
            return;
        }
        if potential > 0 && !running {
            self.schedule_firing(clocks, neuron);
        } else if potential == 0 && running {
            self.cancel_firing(neuron);
        }
    }

    /// Sets a potential from outside the model, and wakes a net that had come to rest.
    pub(crate) fn set_potential(&mut self, clocks: &Clocks, neuron: usize, potential: i64) {
        // A stretch without events may have ended many laps on. If the clock cannot be set back that
        // far, the next event reports it.
        if self.clock.now > clocks.timebase.lap_end() {
            self.set_back(clocks).ok();
        }
        let old = std::mem::replace(&mut self.potentials[neuron], potential);
        self.follow_potential(clocks, neuron, old > 0, potential);
        if self.pooled.0 == f64::INFINITY {
            self.schedule_pool(clocks);
        }
    }

    /// Starts a neuron's firing interval.
    #[inline(always)]
    fn schedule_firing(&mut self, clocks: &Clocks, neuron: usize) {
        let source = &clocks.neurons[neuron];
        let due = self.clock.next(clocks, source.mean, source.pattern, 0);
        self.add_firing(clocks, neuron, self.clock.now, due);
    }

    #[inline(always)]
    pub(super) fn add_firing(&mut self, clocks: &Clocks, neuron: usize, started: f64, due: f64) {
        let timer = &mut self.timers[neuron];
        if !clocks.delayed.is_empty() {
            memory::prefetch(clocks.delayed.as_ptr().wrapping_add(timer.route.delayed().unwrap_or(0)));
        }
        let slot = self.agenda.add(due, neuron as u32, timer.route, clocks.may_file(false, timer.route));
        let route = clocks.routes.draw(clocks.neurons[neuron].routes, &mut self.clock.generator);
        *timer = Timer { started, due, slot, route };
    }

    /// Cancels a neuron's running interval.
    #[inline(always)]
    fn cancel_firing(&mut self, neuron: usize) {
        self.agenda.cancel(self.timers[neuron].slot);
        self.timers[neuron].due = f64::NAN;
    }

    /// Ends the interval of the neuron whose firing has just come off the agenda, and tells whether that
    /// firing still stood.
    #[inline(always)]
    pub(crate) fn end_interval(&mut self, firing: First) -> bool {
        let timer = &mut self.timers[firing.rank as usize];
        let stands =
            firing.slot != Slot::CALENDAR || (timer.slot == Slot::CALENDAR && timer.due == firing.time);
        if stands {
            timer.due = f64::NAN;
        }
        stands
    }

    /// Starts to load what a neuron's next change will need.
    #[inline(always)]
    pub(crate) fn prefetch(&self, clocks: &Clocks, neuron: usize) {
        memory::prefetch(self.potentials.as_ptr().wrapping_add(neuron));
        memory::prefetch(self.timers.as_ptr().wrapping_add(neuron));
        memory::prefetch(clocks.neurons.as_ptr().wrapping_add(neuron));
    }

    /// Schedules the next arrival from the pool of Poisson streams.
    #[inline(always)]
    pub(crate) fn schedule_pool(&mut self, clocks: &Clocks) {
        if let Some(pool) = &clocks.pool {
            let route = clocks.routes.draw(pool.routes, &mut self.clock.generator);
            self.pooled = (self.clock.now + pool.mean * self.clock.exponential(), route);
        }
    }

    /// Notes that a timed stream has sent a signal, and schedules its next.
    pub(crate) fn renew_stream(&mut self, clocks: &Clocks, index: usize) {
        let (stream, timer) = (&clocks.streams[index], &mut self.streams[index]);
        *timer = StreamTimer { started: self.clock.now, sent: timer.sent + 1 };
        let due = self.clock.next(clocks, stream.mean, stream.pattern, timer.sent);
        self.add_stream(clocks, index, due);
    }

    pub(super) fn add_stream(&mut self, clocks: &Clocks, index: usize, due: f64) {
        let route = Route::direct(clocks.streams[index].signal);
        self.agenda.add(due, (self.neurons + index) as u32, route, clocks.may_file(false, route));
    }

    /// Sends a spike along a delayed synapse. The caller counts it among the spikes in flight.
    #[inline(always)]
    pub(crate) fn launch(&mut self, clocks: &Clocks, synapse: usize) -> FlightId {
        let Delayed { mean, pattern, route } = clocks.delayed[synapse];
        let (rank, due) = (FIRST_FLIGHT | self.launched, self.clock.next(clocks, mean, pattern, 0));
        self.launched = self.launched.wrapping_add(1);
        self.agenda.add(due, rank, route, clocks.may_file(true, route));
        if pattern != FIXED
            && let Pattern::Renewal(law) = clocks.patterns[pattern as usize]
        {
            self.note_random_flight(RandomFlight { rank, law, mean, started: self.clock.now, due });
        }
        FlightId(rank - FIRST_FLIGHT)
    }

    fn note_random_flight(&mut self, flight: RandomFlight) {
        if self.random_flights.len() == self.random_flights.capacity() {
            self.random_flights.retain(|earlier| earlier.due >= flight.started);
            self.random_flights.reserve(self.random_flights.len());
        }
        self.random_flights.push(flight);
    }

    /// Refuses to go on if the spikes in flight take too much memory.
    pub(crate) fn check_flights(&self) -> Result<(), Halt> {
        let most = (FLIGHTS + FLIGHTS_PER_NEURON * self.neurons).min(1 << 30);
        if self.in_flight() <= most {
            return Ok(());
        }
        Err(Halt::Limit(format!(
            "more than {most} spikes are in flight at once, because the delays are far longer than the time \
             between spikes; shorten the delays or lower the rates"
        )))
    }

    /// Sets the clock back by whole laps, with all the times that refer to it, and returns by how much.
    #[cold]
    pub(crate) fn set_back(&mut self, clocks: &Clocks) -> Result<f64, Halt> {
        let shift = self.clock.set_back(&clocks.timebase).ok_or_else(|| {
            Halt::Limit(format!(
                "at time {:e} the net's fastest intervals are too short for the clock to tell apart; \
                 bring the highest and lowest rates closer together, or run for less time",
                self.clock.time(&clocks.timebase)
            ))
        })?;
        self.move_events(clocks, self.agenda.emptied(self.clock.now, shift), shift);
        self.pooled.0 -= shift;
        self.streams.iter_mut().for_each(|stream| stream.started -= shift);
        for flight in &mut self.random_flights {
            (flight.started, flight.due) = (flight.started - shift, flight.due - shift);
        }
        Ok(shift)
    }

    /// Moves the events to an agenda that suits their recent flow better, if there is one.
    pub(crate) fn review_agenda(&mut self, clocks: &Clocks) {
        // Beside a table, even a few spikes in flight are best merged from a calendar.
        if let Some(empty) = self.agenda.review(self.clock.now, clocks.needs_time.as_ref().map(|_| 2)) {
            self.move_events(clocks, empty, 0.0);
        }
    }

    /// Moves the events that still stand to an empty agenda, and takes `shift` off their times.
    fn move_events(&mut self, clocks: &Clocks, empty: Agenda, shift: f64) {
        let old = std::mem::replace(&mut self.agenda, empty);
        let stands = |(event, slot): &(Pending, Slot)| {
            let first = First { time: event.time(), rank: event.rank, slot: *slot };
            event.rank as usize >= self.neurons || self.end_interval(first)
        };
        let events: Vec<_> = old.events().filter(stands).collect();
        for (event, _) in events {
            let (due, may_file) =
                (event.time() - shift, clocks.may_file(event.rank >= FIRST_FLIGHT, event.route));
            let slot = self.agenda.refile(due, event.rank, event.route, may_file);
            if let Some(timer) = self.timers.get_mut(event.rank as usize) {
                *timer = Timer { started: timer.started - shift, due, slot, ..*timer };
            }
        }
    }

    /// Stops the outside streams of a net in which they can no longer change anything.
    pub(crate) fn stop_streams(&mut self, clocks: &Clocks) {
        self.pooled.0 = f64::INFINITY;
        if !clocks.streams.is_empty() {
            self.agenda = Agenda::new(clocks.has_ties, self.clock.now);
        }
    }
}
