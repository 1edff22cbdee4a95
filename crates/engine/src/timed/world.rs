//! The state of one replica, and how its events are scheduled and cancelled.

use super::{
    agenda::{Agenda, Slot},
    calendar::Pending,
    clock::Clock,
    clocks::{Clocks, Delayed, FIXED, Pattern, Route},
    law::Law,
    pool::Pool,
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

/// The [`Timer::due`] of a neuron that has no running interval.
pub(super) const NOT_RUNNING: u64 = u64::MAX;

/// The firing clock of one neuron.
#[derive(Debug, Clone, Copy)]
pub(super) struct Timer {
    /// When the running interval began.
    pub(super) started: f64,
    /// The bits of the time when it ends. That tells it from cancelled ones, which stay there.
    pub(super) due: u64,
    pub(super) slot: Slot,
    /// The route of the next spike that does not go into the calendar, if it has been drawn.
    pub(super) route: Route,
}

impl Timer {
    pub(super) const IDLE: Self = Self { started: 0.0, due: NOT_RUNNING, slot: Slot::CALENDAR, route: Route::UNDRAWN };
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
    pub(crate) pool: Pool,
    pub(super) timers: Vec<Timer>,
    pub(super) streams: Vec<StreamTimer>,
    /// The spikes that have been sent along delayed synapses.
    pub(super) launched: u32,
    /// The spikes in flight whose delays are random, among others that have arrived.
    pub(super) random_flights: Vec<RandomFlight>,
}

impl World {
    /// A world with these potentials in which nothing is scheduled yet.
    pub(super) fn idle(clocks: &Clocks, neurons: usize, potentials: Vec<i64>, clock: Clock) -> Self {
        let (mut timers, now) = (memory::reserve(clocks.neurons.len()), clock.now);
        timers.resize(clocks.neurons.len(), Timer::IDLE);
        Self {
            neurons,
            potentials,
            timers,
            streams: vec![StreamTimer { started: clock.now, sent: 0 }; clocks.streams.len()],
            clock,
            agenda: Agenda::new(clocks.has_ties, now),
            pool: Pool::STOPPED,
            launched: 0,
            random_flights: Vec::new(),
        }
    }

    pub(crate) fn in_flight(&self) -> usize {
        self.potentials[self.neurons] as usize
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
        if self.pool.peek(0).time() == f64::INFINITY {
            self.pool.restart(clocks, &mut self.clock);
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

    /// Launches spikes that were fired at earlier times, each along its synapse, in order of time. Their
    /// targets must not stop the uniform engine's loop. `buffer` needs room for them all, and the clock is
    /// left to be set.
    #[inline(never)]
    pub(crate) fn launch_all(
        &mut self,
        clocks: &Clocks,
        spikes: impl ExactSizeIterator<Item = (f64, usize)> + Clone,
        buffer: &mut [Pending],
    ) {
        // In a loop of their own, the look-ups of the delays overlap.
        let (buffer, mut all_fixed) = (&mut buffer[..spikes.len()], true);
        for (place, ((time, synapse), spike)) in spikes.clone().zip(&mut *buffer).enumerate() {
            let Delayed { mean, pattern, route } = clocks.delayed[synapse];
            let rank = FIRST_FLIGHT | self.launched.wrapping_add(place as u32);
            *spike = Pending { bits: (time + mean).to_bits(), rank, route };
            all_fixed &= pattern == FIXED;
        }
        if all_fixed {
            self.launched = self.launched.wrapping_add(buffer.len() as u32);
            return self.agenda.add_all(buffer);
        }
        for (time, synapse) in spikes {
            self.clock.now = time;
            self.launch(clocks, synapse);
        }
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
        self.pool.set_back(shift);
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

    /// Stops the outside streams of a net in which they can no longer change anything.
    pub(crate) fn stop_streams(&mut self, clocks: &Clocks) {
        self.pool = Pool::STOPPED;
        if !clocks.streams.is_empty() {
            self.agenda = Agenda::new(clocks.has_ties, self.clock.now);
        }
    }
}
