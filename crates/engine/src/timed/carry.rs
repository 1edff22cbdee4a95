//! Starts a world: at time 0, or from the past of another world with a future of its own.
//!
//! The past of a replica is its time, its potentials, its spikes in flight and the *age* of each
//! running interval. When those intervals will end, and any other random number that was drawn ahead,
//! belongs to its future, and is never carried over.

use super::{
    clock::Clock,
    clocks::{Clocks, Pattern, TimedStream},
    world::{FIRST_FLIGHT, RandomFlight, StreamTimer, World},
};
use spikewalk_stats::Generator;

impl World {
    /// The world at time 0. `potentials` are as in [`World::potentials`].
    pub(crate) fn new(clocks: &Clocks, neurons: usize, potentials: Vec<i64>, generator: Generator) -> Self {
        let mut world = Self::idle(clocks, neurons, potentials, Clock::at(0.0, &clocks.timebase, generator));
        world.resume_firings(clocks, |_| 0.0);
        world.resume_streams(clocks, |_| (0.0, Some(0)));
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
        let age = |started: f64| convert(self.clock.now - started);

        let mut world = Self::idle(new, self.neurons, potentials, clock);
        world.resume_firings(new, |neuron| match self.timers.get(neuron) {
            Some(timer) if self.potentials[neuron] > 0 && old.fires(neuron) => age(timer.started),
            _ => 0.0,
        });
        world.resume_streams(new, |stream| {
            let place = |stream: &TimedStream| (stream.signal.target, !stream.signal.raises());
            let Ok(index) = old.streams.binary_search_by_key(&place(stream), place) else {
                return (0.0, None);
            };
            let patterns = [(old, &old.streams[index]), (new, stream)];
            let [before, after] = patterns.map(|(clocks, stream)| &clocks.patterns[stream.pattern as usize]);
            let StreamTimer { started, sent } = self.streams[index];
            (age(started), (std::ptr::eq(before, after) || before == after).then_some(sent))
        });
        world.resume_flights(new, self, convert);
        world
    }

    fn resume_firings(&mut self, clocks: &Clocks, age: impl Fn(usize) -> f64) {
        for (neuron, source) in clocks.neurons.iter().enumerate() {
            if self.potentials[neuron] > 0 && clocks.fires(neuron) {
                let age = age(neuron);
                let due = self.clock.next_given_age(clocks, source.mean, source.pattern, age);
                self.add_firing(clocks, neuron, self.clock.now - age, due);
            }
        }
    }

    /// `past` gives a stream's age, and how many signals it has sent if that is known.
    fn resume_streams(&mut self, clocks: &Clocks, past: impl Fn(&TimedStream) -> (f64, Option<usize>)) {
        let time = self.clock.time(&clocks.timebase);
        for (index, stream) in clocks.streams.iter().enumerate() {
            let (age, sent) = past(stream);
            let (due, sent) = match &clocks.patterns[stream.pattern as usize] {
                Pattern::Replay(times) => {
                    let sent = sent.unwrap_or_else(|| times.partition_point(|&arrival| arrival < time));
                    (self.clock.next(clocks, stream.mean, stream.pattern, sent), sent)
                }
                Pattern::Renewal(_) | Pattern::Scheduled(_) => {
                    (self.clock.next_given_age(clocks, stream.mean, stream.pattern, age), 0)
                }
            };
            self.streams[index] = StreamTimer { started: self.clock.now - age, sent };
            self.add_stream(clocks, index, due);
        }
        self.pool.restart(clocks, &mut self.clock);
    }

    /// Takes over the spikes in flight. Each keeps the law of delay under which it left.
    fn resume_flights(&mut self, clocks: &Clocks, old: &Self, convert: impl Fn(f64) -> f64) {
        (self.launched, self.potentials[self.neurons]) = (old.launched, old.in_flight() as i64);
        // Ranks come round again, but their distance from the latest one grows with age.
        let seniority = |rank: u32| old.launched.wrapping_sub(rank) % FIRST_FLIGHT;
        let mut flights: Vec<_> =
            old.agenda.events().filter(|event| event.rank >= FIRST_FLIGHT).collect();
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
