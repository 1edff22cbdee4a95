//! Starts a world: at time 0, or from the past of another world with a future of its own.
//!
//! The past of a replica is its time, its potentials, its phases, its spikes in flight and the *age* of each
//! running interval. When those intervals will end, and any other random number that was drawn ahead,
//! belongs to its future, and is never carried over.

use super::{
    clock::Clock,
    clocks::{Clocks, Pattern, TimedStream},
    services::Services,
    world::{FIRST_FLIGHT, RandomFlight, Timer, World},
};
use spikewalk_stats::Generator;

impl World {
    /// The world at time 0. `potentials` are as in [`World::potentials`].
    pub(crate) fn new(clocks: &Clocks, neurons: usize, potentials: Vec<i64>, generator: Generator) -> Self {
        let mut world = Self::idle(clocks, neurons, potentials, Clock::at(0.0, &clocks.timebase, generator));
        world.resume_streams(clocks, |_| (0.0, Some(0)));
        world.resume_firings(clocks, |_| 0.0, |_| None);
        world
    }

    /// A world with the past of this one, which runs on `old`, and a future drawn for `new`. It has the
    /// given `potentials`. `time` is the present model time.
    pub(crate) fn carry_over(
        &self,
        [old, new]: [&Clocks; 2],
        time: f64,
        potentials: Vec<i64>,
        generator: Generator,
    ) -> Self {
        let same_units = old.timebase == new.timebase && self.clock.now <= new.timebase.lap_end();
        let clock = match same_units {
            true => self.clock.with_generator(generator),
            false => Clock::at(time, &new.timebase, generator),
        };
        let convert = |length: f64| match same_units {
            true => length,
            false => new.timebase.length(length / old.timebase.scale),
        };
        let mut world = Self::idle(new, self.neurons, potentials, clock);
        self.hand_clocks_to(&mut world, [old, new], convert);
        world
    }

    /// Takes the past of another world on the same `clocks`, in place of its own. The random numbers that this
    /// world has in stock, and the routes that it has drawn ahead, have played no part in either, so they stay.
    pub(crate) fn take_past_of(&mut self, other: &Self, clocks: &Clocks) {
        self.potentials.copy_from_slice(&other.potentials);
        self.clock.set_like(&other.clock);
        self.agenda.clear(other.clock.now);
        self.timers.iter_mut().for_each(|timer| *timer = Timer { route: timer.route, ..Timer::IDLE });
        self.services.fill_with(Services::default);
        self.random_flights.clear();
        other.hand_clocks_to(self, [clocks; 2], |length| length);
    }

    /// Starts the clocks of a `world` in which nothing is scheduled, at the ages that they have in this one.
    /// `convert` turns a length on the old clock into one on the new.
    fn hand_clocks_to(&self, world: &mut Self, [old, new]: [&Clocks; 2], convert: impl Fn(f64) -> f64) {
        let age = |started: f64| convert(self.clock.now - started);
        world.resume_streams(new, |stream| {
            let Some(index) = old.stream_at((stream.neuron, stream.effect)) else { return (0.0, None) };
            let patterns = [(old, &old.streams[index]), (new, stream)];
            let goes_on = match patterns.map(|(clocks, stream)| &clocks.patterns[stream.pattern as usize]) {
                [Pattern::Switching(_), Pattern::Switching(_)] => true,
                [before, after] => std::ptr::eq(before, after) || before == after,
            };
            (age(self.streams[index].started), goes_on.then_some(self.streams[index].sent))
        });
        let services = |neuron: usize| old.station_of(neuron).map(|index| &self.services[index]);
        let oldest = |neuron: usize| match services(neuron).and_then(|services| services.starts().next()) {
            Some((_, started)) => age(started),
            None if self.potentials[neuron] > 0 && old.fires(neuron) => age(self.timers[neuron].started),
            None => 0.0,
        };
        let ages =
            |it: &Services| (it.begun, it.starts().map(|(number, started)| (number, age(started))).collect());
        world.resume_firings(new, oldest, |neuron| services(neuron).filter(|it| it.begun > 0).map(ages));
        world.resume_flights(new, self, convert);
    }

    /// `oldest` gives the age of a neuron's oldest running interval. `services` gives, for one that kept
    /// count of its services, how many it has begun, and the numbers and ages of those that are running.
    fn resume_firings(
        &mut self,
        clocks: &Clocks,
        oldest: impl Fn(usize) -> f64,
        services: impl Fn(usize) -> Option<(u64, Vec<(u64, f64)>)>,
    ) {
        for (neuron, source) in clocks.neurons.iter().enumerate() {
            if let Some(index) = clocks.station_of(neuron) {
                let (begun, ages) = services(neuron).unwrap_or_else(|| (0, vec![(0, oldest(neuron))]));
                self.services[index].begun = begun;
                self.begin_services(clocks, index, &ages);
                self.reschedule(clocks, index, false);
            } else if self.potentials[neuron] > 0 && clocks.fires(neuron) {
                let age = oldest(neuron);
                let due = self.clock.next_given_age(clocks, source.mean, source.pattern, age);
                self.add_firing(clocks, neuron, self.clock.now - age, due);
            }
        }
    }

    /// `past` gives a stream's age, and its [`sent`](super::world::StreamTimer::sent) if that still holds.
    fn resume_streams(&mut self, clocks: &Clocks, past: impl Fn(&TimedStream) -> (f64, Option<usize>)) {
        let time = self.clock.time(&clocks.timebase);
        for (index, stream) in clocks.streams.iter().enumerate() {
            let (age, sent) = past(stream);
            let sent = match &clocks.patterns[stream.pattern as usize] {
                Pattern::Replay(times) => {
                    sent.unwrap_or_else(|| times.partition_point(|&arrival| arrival < time))
                }
                Pattern::Switching(switching) => sent.unwrap_or(0) % switching.phases.len(),
                Pattern::Renewal(_) | Pattern::Scheduled(_) | Pattern::Sine(_) => 0,
            };
            self.start_stream(clocks, index, age, sent);
        }
        self.pool.restart(clocks, &mut self.clock);
    }

    /// Takes over the spikes in flight. Each keeps the law of delay under which it left.
    fn resume_flights(&mut self, clocks: &Clocks, old: &Self, convert: impl Fn(f64) -> f64) {
        (self.launched, self.potentials[self.neurons]) = (old.launched, old.in_flight() as i64);
        self.senders.clone_from(&old.senders);
        if old.in_flight() == 0 {
            return;
        }
        // Ranks come round again, but their distance from the latest one grows with age.
        let seniority = |rank: u32| old.launched.wrapping_sub(rank) % FIRST_FLIGHT;
        let mut flights: Vec<_> = old.agenda.events().filter(|event| event.rank >= FIRST_FLIGHT).collect();
        flights.sort_unstable_by_key(|event| std::cmp::Reverse(seniority(event.rank)));
        let (now, mut random) = (self.clock.now, old.random_flights.iter().peekable());
        for event in flights {
            let (rank, mut due) = (event.rank, now + convert(event.time() - old.clock.now));
            while random.next_if(|flight| seniority(flight.rank) > seniority(rank)).is_some() {}
            if let Some(flight) = random.next_if(|flight| flight.rank == rank) {
                let (mean, age) = (convert(flight.mean), convert(old.clock.now - flight.started));
                let delay = mean * flight.law.draw_beyond(age / mean, &mut self.clock.generator);
                due = now + (delay - age).max(0.0);
                self.random_flights.push(RandomFlight { mean, started: now - age, due, ..*flight });
            }
            self.agenda.add(due, rank, event.route, clocks.may_file(true, event.route));
        }
    }
}
