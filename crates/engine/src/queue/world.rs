//! The state of one replica of the queue engine, and how its events are scheduled.

use super::{Flight, Queue, Route, agenda::Agenda, clock::Clock};
use crate::{memory, outside, timeline::Timeline};
use spikewalk_model::gelenbe::Shape;
use spikewalk_stats::{Generator, Halt};

/// Events at the same time happen in the order of their ranks: firings by neuron, then timed
/// streams by neuron, then from this rank up the spikes in flight, in the order in which they left.
pub(super) const FIRST_FLIGHT: u32 = 1 << 31;

/// A replica may have this many spikes in flight, and [`FLIGHTS_PER_NEURON`] more for each neuron.
/// Each takes 40 to 80 bytes.
const FLIGHTS: usize = 1_000_000;
const FLIGHTS_PER_NEURON: usize = 8;

/// All that an event can change.
///
/// An event's route is drawn well before it happens. It is independent of everything else, and
/// the wait for the table then holds nothing up.
pub(super) struct World<'a> {
    pub(super) queue: &'a Queue<'a>,
    /// The neurons', and then the number of spikes in flight. In a loop with long delays, that is
    /// where most units are, and the slowest part of the state.
    pub(super) potentials: Vec<i64>,
    pub(super) clock: Clock,
    pub(super) agenda: Agenda<Route>,
    /// The next arrival from the pool. There is always one, so it needs no place on the agenda.
    pub(super) pooled: (f64, Route),
    /// Each excited neuron's slot on the agenda.
    slots: Vec<u32>,
    /// The route of each neuron's next interval.
    routes: Vec<Route>,
    /// How many signals each timed stream has scheduled.
    sent: Vec<usize>,
    launched: u32,
}

impl<'a> World<'a> {
    pub(super) fn new(queue: &'a Queue<'a>, mut generator: Generator) -> Self {
        let neurons = queue.net.neurons();
        let routes =
            queue.neurons.iter().map(|source| queue.routes.draw(source.routes, &mut generator)).collect();
        let mut world = Self {
            queue,
            potentials: neurons.iter().map(|neuron| i64::from(neuron.initial)).chain([0]).collect(),
            clock: Clock::new(generator),
            agenda: Agenda::new(queue.ranked),
            pooled: (f64::INFINITY, Route::DEPARTURE),
            slots: vec![0; neurons.len()],
            routes,
            sent: vec![0; queue.timed.len()],
            launched: 0,
        };
        (0..neurons.len()).filter(|&index| neurons[index].initial > 0).for_each(|index| world.wind(index));
        (0..queue.timed.len()).for_each(|stream| world.wind_stream(stream));
        if queue.pool.interval.is_finite() {
            world.wind_pool();
        }
        world
    }

    #[inline(always)]
    pub(super) fn neurons(&self) -> usize {
        self.slots.len()
    }

    fn in_flight(&self) -> usize {
        self.potentials[self.neurons()] as usize
    }

    /// Starts a neuron's firing interval.
    #[inline(always)]
    pub(super) fn wind(&mut self, index: usize) {
        let source = self.queue.neurons[index];
        let time = if source.interval < f64::INFINITY {
            self.clock.after(source.interval, Shape::Exponential)
        } else {
            let neuron = &self.queue.net.neurons()[index];
            self.clock.next(neuron.rate, &neuron.features().firing, 0)
        };
        if !self.queue.flights.is_empty() {
            memory::prefetch(
                self.queue.flights.as_ptr().wrapping_add(self.routes[index].delayed().unwrap_or(0)),
            );
        }
        self.slots[index] = self.agenda.add(time, index as u32, self.routes[index]);
        self.routes[index] = self.queue.routes.draw(source.routes, &mut self.clock.generator);
    }

    /// Cancels a neuron's firing interval.
    #[inline(always)]
    pub(super) fn unwind(&mut self, index: usize) {
        self.agenda.cancel(self.slots[index]);
    }

    #[inline(always)]
    pub(super) fn wind_pool(&mut self) {
        let Queue { routes, pool, .. } = self.queue;
        let route = routes.draw(pool.routes, &mut self.clock.generator);
        self.pooled = (self.clock.after(pool.interval, Shape::Exponential), route);
    }

    pub(super) fn wind_stream(&mut self, index: usize) {
        let stream = &self.queue.timed[index];
        let time = self.clock.next(stream.rate, stream.timing, self.sent[index]);
        self.sent[index] += 1;
        self.agenda.add(time, (self.neurons() + index) as u32, Route::direct(stream.signal));
    }

    /// Sends a spike along a delayed synapse, given by its place among the flights.
    pub(super) fn launch(&mut self, place: usize) -> Result<(), Halt> {
        if self.in_flight() == (FLIGHTS + FLIGHTS_PER_NEURON * self.neurons()).min(1 << 30) {
            return Err(Halt::Limit(format!(
                "more than {} spikes are in flight at once, because the delays are far longer than the \
                 time between spikes; shorten the delays or lower the rates",
                self.in_flight()
            )));
        }
        let Flight { route, delay } = self.queue.flights[place];
        let delay = self.queue.delays[delay as usize];
        self.agenda.add(self.clock.after(delay.mean, delay.shape), FIRST_FLIGHT | self.launched, route);
        self.launched = self.launched.wrapping_add(1);
        Ok(())
    }

    /// Sets the clock back, so that the shortest intervals stay precise.
    #[cold]
    pub(super) fn set_back(&mut self, timeline: &mut Timeline<'_, '_>) -> Result<(), Halt> {
        let now = self.clock.now;
        let shift = self.clock.set_back();
        if timeline.is_out_of_reach(self.clock.now) {
            return Err(Halt::Limit(format!(
                "at time {:e} the net's fastest intervals are too short for the clock to tell apart; \
                 bring the highest and lowest rates closer together, or run for less time",
                self.clock.origin
            )));
        }
        timeline.set_back(now, shift, &self.potentials);
        self.agenda.set_back(shift);
        self.pooled.0 -= shift;
        Ok(())
    }

    /// Drops every event if none could change anything any more.
    pub(super) fn stop_if_at_rest(&mut self) {
        if self.in_flight() == 0 && outside::is_at_rest(self.queue.net, &self.potentials) {
            (self.agenda, self.pooled.0) = (Agenda::new(false), f64::INFINITY);
        }
    }
}
