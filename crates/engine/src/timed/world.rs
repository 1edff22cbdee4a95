//! The state of one replica, and how its events are scheduled and cancelled.

use super::{
    agenda::{Agenda, Slot},
    calendar::Pending,
    clock::Clock,
    clocks::{Clocks, Delayed, FIXED, Pattern},
    law::Law,
    pool::Pool,
    route::Route,
    services::Services,
};
use crate::{event::FlightId, memory, signal::Sender};
use spikewalk_stats::Halt;
use std::collections::HashMap;

/// Events at the same time happen in the order of their ranks: firings by neuron, then timed
/// streams by neuron, then from this rank up the spikes in flight, in the order in which they left.
pub(crate) const FIRST_FLIGHT: u32 = 1 << 31;

/// A replica may have this many spikes in flight, and [`PENDING_PER_NEURON`] more for each neuron.
/// Each takes 16 to 200 bytes.
const PENDING: usize = 1_000_000;
const PENDING_PER_NEURON: usize = 8;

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
    pub(super) const IDLE: Self =
        Self { started: 0.0, due: NOT_RUNNING, slot: Slot::CALENDAR, route: Route::UNDRAWN };
}

/// The clock of one timed stream.
#[derive(Debug, Clone, Copy)]
pub(super) struct StreamTimer {
    /// When the running interval began.
    pub(super) started: f64,
    /// How many signals the stream has sent, or the phase of a rate that switches.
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
    /// The neurons' potentials, the number of spikes in flight, the groups' totals, and any cells of the
    /// engine's own.
    /// In a loop with long delays most units are in flight, and they are the slowest part of the state.
    pub(crate) potentials: Vec<i64>,
    pub(crate) clock: Clock,
    pub(crate) agenda: Agenda,
    pub(crate) pool: Pool,
    pub(super) timers: Vec<Timer>,
    pub(super) streams: Vec<StreamTimer>,
    /// The units that each station has in service, and the services that the latest change of one has ended.
    pub(super) services: Vec<Services>,
    pub(super) ended: Vec<u64>,
    /// Whether a station has had to leave units out of service for lack of memory.
    pub(super) is_overloaded: bool,
    /// The senders of the spikes in flight whose targets ask for them, by rank.
    pub(super) senders: HashMap<u32, usize>,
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
            services: vec![Services::default(); clocks.stations.len()],
            ended: Vec::new(),
            is_overloaded: false,
            senders: HashMap::new(),
            launched: 0,
            random_flights: Vec::new(),
        }
    }

    pub(crate) fn in_flight(&self) -> usize {
        self.potentials[self.neurons] as usize
    }

    /// The services that the latest change of a neuron's potential has ended, if it keeps count of them.
    pub(crate) fn ended_at(&self, clocks: &Clocks, neuron: usize) -> &[u64] {
        if clocks.station_of(neuron).is_some() { &self.ended } else { &[] }
    }

    /// Remembers who sends the next spike to be launched, if its target will ask.
    #[inline(never)]
    pub(crate) fn note_sender(&mut self, clocks: &Clocks, sender: usize, route: Route) {
        if clocks.asks_sender.get(route.direct_signal().target) == Some(&true) {
            self.senders.insert(FIRST_FLIGHT | self.launched, sender);
        }
    }

    /// The sender of the spike in flight of this rank, which is arriving.
    #[inline(never)]
    pub(crate) fn sender_of(&mut self, rank: u32) -> Sender {
        let noted = if self.senders.is_empty() { None } else { self.senders.remove(&rank) };
        noted.map_or(Sender::within(self.neurons), Sender)
    }

    /// Sends a spike along a delayed synapse. The caller counts it among the spikes in flight.
    #[inline(never)]
    pub(crate) fn launch(&mut self, clocks: &Clocks, synapse: usize) -> FlightId {
        let Delayed { mean, pattern, route } = clocks.delayed[synapse];
        let (rank, due) = (FIRST_FLIGHT | self.launched, self.clock.next(clocks, mean, pattern));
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

    /// The most spikes in flight, and the most units that one neuron may have in service with an interval each.
    pub(super) fn most_pending(&self) -> u64 {
        (PENDING + PENDING_PER_NEURON * self.neurons).min(1 << 30) as u64
    }

    /// Refuses to go on if the spikes in flight or the units in service take too much memory.
    pub(crate) fn check_memory(&self) -> Result<(), Halt> {
        let most = self.most_pending();
        if self.in_flight() as u64 > most {
            return Err(Halt::Limit(format!(
                "more than {most} spikes are in flight at once, because the delays are far longer than the \
                 time between spikes; shorten the delays or lower the rates"
            )));
        }
        if self.is_overloaded {
            return Err(Halt::Limit(format!(
                "a neuron has more than {most} units in service, each with an interval of its own; give it \
                 fewer servers or exponential firing intervals, or lower its load"
            )));
        }
        Ok(())
    }
}
