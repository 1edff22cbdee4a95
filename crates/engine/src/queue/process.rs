//! The queue engine's event loop.

use super::{
    Queue, Route,
    agenda::Entry,
    world::{FIRST_FLIGHT, World},
};
use crate::{
    observer::{Observer, Process},
    signal::{Cause, Rules, State},
    timeline::{Looks, Timeline},
    trace::{Event, Trace},
};
use spikewalk_stats::{Effort, Generator, Halt, Interrupt};

/// Turns of the loop between two checks of the interrupt.
const POLL: u64 = 1 << 12;

/// One realization on the queue engine.
pub(crate) struct QueueProcess<'a, R, T> {
    rules: &'a R,
    world: World<'a>,
    looks: Looks,
    trace: T,
    effort: Effort,
}

impl<'a, R, T> QueueProcess<'a, R, T> {
    pub(crate) fn new(queue: &'a Queue<'a>, rules: &'a R, mut generator: Generator, trace: T) -> Self {
        let looks = Looks::new(queue.scales, &mut generator);
        Self { rules, world: World::new(queue, generator), looks, trace, effort: Effort::default() }
    }
}

impl<R: Rules, T: Trace> Process for QueueProcess<'_, R, T> {
    fn run(&mut self, time: f64, observer: &mut Observer<'_>, interrupt: &Interrupt) -> Result<(), Halt> {
        let Self { rules, world, looks, trace, effort } = self;
        let timeline = Timeline::new(observer, looks, effort.events, world.clock.now, time);
        let mut stretch = Stretch { world, timeline, trace, arrived: 0 };
        let rest_every = 1 + stretch.world.neurons() as u64 / POLL;
        loop {
            // The checks come at the same steps however the run is cut into stretches.
            let turns = POLL - effort.steps % POLL;
            let taken = stretch.take_turns(turns, *rules, interrupt)?;
            effort.steps += taken;
            effort.events += taken - std::mem::take(&mut stretch.arrived);
            if taken < turns {
                break;
            }
            interrupt.check()?;
            if (effort.steps / POLL).is_multiple_of(rest_every) {
                stretch.world.stop_if_at_rest();
            }
        }
        stretch.world.clock.now = stretch.timeline.close(&stretch.world.potentials);
        Ok(())
    }

    fn potentials(&self) -> &[i64] {
        &self.world.potentials
    }

    fn effort(&self) -> Effort {
        self.effort
    }
}

/// A world while it is being observed.
struct Stretch<'a, 'w, 'o, T> {
    world: &'a mut World<'w>,
    timeline: Timeline<'a, 'o>,
    trace: &'a mut T,
    /// Delayed spikes that have arrived: turns of the loop that do not count as events of their own.
    arrived: u64,
}

impl<T: Trace> Stretch<'_, '_, '_, T> {
    /// Takes this many events, or as many as the stretch has left, and returns their number.
    #[inline(always)]
    fn take_turns(&mut self, turns: u64, rules: &impl Rules, interrupt: &Interrupt) -> Result<u64, Halt> {
        for turn in 0..turns {
            let Some(route) = self.next(interrupt)? else { return Ok(turn) };
            if let Some(signal) = route.signal() {
                rules.deliver(self, signal, true);
            }
            self.trace.check()?;
        }
        Ok(turns)
    }

    /// Goes to the next event, if the stretch has one, and returns the route of its signal.
    #[inline(always)]
    fn next(&mut self, interrupt: &Interrupt) -> Result<Option<Route>, Halt> {
        let (first, (arrival, route)) = (self.world.agenda.first(), self.world.pooled);
        if arrival < first.time() {
            if !self.move_to(arrival, interrupt)? {
                return Ok(None);
            }
            self.world.wind_pool();
            Ok(Some(route))
        } else if self.move_to(first.time(), interrupt)? {
            self.take(first).map(Some)
        } else {
            Ok(None)
        }
    }

    /// Moves the clock to the next event, and tells whether that lies within the stretch.
    #[inline(always)]
    fn move_to(&mut self, time: f64, interrupt: &Interrupt) -> Result<bool, Halt> {
        self.world.clock.now = time;
        if time > self.timeline.alarm {
            if time > self.timeline.end {
                return Ok(false);
            }
            self.timeline.pass(time, &self.world.potentials);
            if self.timeline.is_out_of_reach(time) {
                interrupt.check()?;
                self.world.set_back(&mut self.timeline)?;
            }
        }
        Ok(true)
    }

    /// Does what an event from the agenda does at its source.
    #[inline(always)]
    fn take(&mut self, event: Entry) -> Result<Route, Halt> {
        let (route, source) = (self.world.agenda.take(event), event.rank() as usize);
        if source < self.world.neurons() {
            self.fire(source);
            self.timeline.observer.count_spike(source);
            if let Some(place) = route.delayed() {
                self.world.launch(place)?;
                self.count_flight(1);
            }
        } else if event.rank() < FIRST_FLIGHT {
            self.world.wind_stream(source - self.world.neurons());
        } else {
            self.count_flight(-1);
            self.arrived += 1;
        }
        Ok(route)
    }

    fn count_flight(&mut self, step: i64) {
        let place = self.world.neurons();
        let old = self.world.potentials[place];
        self.world.potentials[place] += step;
        self.timeline.change(place, old, old + step, self.world.clock.now);
    }
}

impl<T: Trace> State for Stretch<'_, '_, '_, T> {
    #[inline(always)]
    fn potential(&self, neuron: usize) -> i64 {
        self.world.potentials[neuron]
    }

    #[inline(always)]
    fn set(&mut self, neuron: usize, potential: i64, cause: Cause) {
        let world = &mut *self.world;
        let old = std::mem::replace(&mut world.potentials[neuron], potential);
        if potential == old {
            return;
        }
        self.timeline.change(neuron, old, potential, world.clock.now);
        let time = world.clock.origin + world.clock.now;
        self.trace.record(Event { time, neuron, cause, potential: potential as u64 });
        // A spike has used up its neuron's interval; a signal leaves a running one alone.
        let running = old > 0 && cause != Cause::Spike;
        if potential > 0 && !running {
            world.wind(neuron);
        } else if potential == 0 && running {
            world.unwind(neuron);
        }
    }

    #[inline(always)]
    fn generator(&mut self) -> &mut Generator {
        &mut self.world.clock.generator
    }
}
