//! The queue engine's event loop.

use super::{
    Queue,
    agenda::{Agenda, Entry},
    clock::Clock,
    flights::Flights,
};
use crate::{
    observer::{Observer, Process},
    outside,
    probes::Probes,
    signal::{Cause, Rules, Signal, State},
    timeline::{Looks, Timeline},
    trace::{Event, Trace},
};
use spikewalk_model::gelenbe::Shape;
use spikewalk_stats::{Effort, Generator, Halt, Interrupt};

/// Turns of the loop between two checks of the interrupt.
const POLL: u64 = 1 << 12;

/// One realization on the queue engine.
pub(crate) struct QueueProcess<'a, R, T> {
    rules: &'a R,
    looks: Looks,
    world: World<'a, T>,
}

/// All that an event can change.
struct World<'a, T> {
    queue: &'a Queue<'a>,
    probes: &'a Probes,
    potentials: Vec<i64>,
    clock: Clock,
    agenda: Agenda,
    flights: Flights,
    /// How many signals each timed stream has sent.
    sent: Vec<usize>,
    effort: Effort,
    trace: T,
}

impl<'a, R, T: Trace> QueueProcess<'a, R, T> {
    pub(crate) fn new(
        queue: &'a Queue<'a>,
        probes: &'a Probes,
        rules: &'a R,
        mut generator: Generator,
        trace: T,
    ) -> Self {
        let neurons = queue.net.neurons();
        let looks = Looks::new(queue.scales, &mut generator);
        let mut world = World {
            queue,
            probes,
            potentials: neurons.iter().map(|neuron| i64::from(neuron.initial)).collect(),
            clock: Clock::new(generator),
            agenda: Agenda::new(neurons.len() + 1 + queue.timed.len()),
            flights: Flights::new(neurons.len()),
            sent: vec![0; queue.timed.len()],
            effort: Effort::default(),
            trace,
        };
        (0..neurons.len()).filter(|&index| neurons[index].initial > 0).for_each(|index| world.wind(index));
        if queue.pool_interval.is_finite() {
            world.wind_pool();
        }
        (0..queue.timed.len()).for_each(|stream| world.wind_stream(stream));
        Self { rules, looks, world }
    }
}

impl<T: Trace> World<'_, T> {
    /// Starts a neuron's firing interval.
    #[inline(always)]
    fn wind(&mut self, index: usize) {
        let neuron = &self.queue.net.neurons()[index];
        let time = match &neuron.features {
            None if neuron.rate > 0.0 => self.clock.after(neuron.rate.recip(), Shape::Exponential),
            _ => self.clock.next(neuron.rate, &neuron.features().firing, 0),
        };
        self.agenda.put(Entry::new(time, 0, index));
    }

    #[inline(always)]
    fn wind_pool(&mut self) {
        let time = self.clock.after(self.queue.pool_interval, Shape::Exponential);
        self.agenda.put(Entry::new(time, 0, self.potentials.len()));
    }

    fn wind_stream(&mut self, index: usize) {
        let stream = &self.queue.timed[index];
        let time = self.clock.next(stream.rate, stream.timing, self.sent[index]);
        self.agenda.put(Entry::new(time, 0, self.potentials.len() + 1 + index));
    }

    /// Sets the clock back, so that the shortest intervals stay precise.
    #[cold]
    fn set_back(&mut self, timeline: &mut Timeline<'_, '_>) -> Result<(), Halt> {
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
        self.flights.agenda.set_back(shift);
        Ok(())
    }

    /// Stops every clock if no event could change anything any more.
    fn stop_if_at_rest(&mut self) {
        if self.flights.is_empty() && outside::is_at_rest(self.queue.net, &self.potentials) {
            self.agenda = Agenda::new(1);
        }
    }
}

impl<R: Rules, T: Trace> Process for QueueProcess<'_, R, T> {
    fn run(&mut self, time: f64, observer: &mut Observer<'_>, interrupt: &Interrupt) -> Result<(), Halt> {
        let world = &mut self.world;
        let timeline = Timeline::new(observer, &mut self.looks, world.effort.events, world.clock.now, time);
        let rest_mask = (POLL + world.potentials.len() as u64).next_power_of_two() - 1;
        let mut stretch = Stretch { world, timeline };
        while let Some(signal) = stretch.next_signal(interrupt)? {
            if let Some(signal) = signal {
                self.rules.deliver(&mut stretch, signal, true);
            }
            let world = &mut *stretch.world;
            world.trace.check()?;
            world.effort.steps += 1;
            if world.effort.steps.is_multiple_of(POLL) {
                interrupt.check()?;
                if world.effort.steps & rest_mask == 0 {
                    world.stop_if_at_rest();
                }
            }
        }
        let Stretch { world, timeline } = stretch;
        world.clock.now = timeline.close(&world.potentials);
        Ok(())
    }

    fn potentials(&self) -> &[i64] {
        &self.world.potentials
    }

    fn effort(&self) -> Effort {
        self.world.effort
    }
}

/// A world while it is being observed.
struct Stretch<'a, 'b, 'c, T> {
    world: &'a mut World<'b, T>,
    timeline: Timeline<'a, 'c>,
}

impl<T: Trace> Stretch<'_, '_, '_, T> {
    /// Goes to the next event, if the stretch has one, and returns the signal that it delivers, if any.
    #[inline(always)]
    fn next_signal(&mut self, interrupt: &Interrupt) -> Result<Option<Option<Signal>>, Halt> {
        let world = &mut *self.world;
        let (strike, arrival) = (world.agenda.first(), world.flights.agenda.first());
        let lands = arrival.time() < strike.time();
        world.clock.now = if lands { arrival.time() } else { strike.time() };
        if world.clock.now > self.timeline.alarm {
            if world.clock.now > self.timeline.end {
                return Ok(None);
            }
            self.timeline.pass(world.clock.now, &world.potentials);
            if self.timeline.is_out_of_reach(world.clock.now) {
                interrupt.check()?;
                world.set_back(&mut self.timeline)?;
            }
        }
        if lands {
            return Ok(Some(Some(world.flights.land(arrival.slot()))));
        }
        world.effort.events += 1;
        Ok(Some(match strike.slot().checked_sub(world.potentials.len()) {
            None => self.spike(strike.slot())?,
            Some(0) => {
                world.wind_pool();
                Some(world.queue.pool.draw(0, &mut world.clock.generator))
            }
            Some(after_pool) => {
                world.sent[after_pool - 1] += 1;
                world.wind_stream(after_pool - 1);
                Some(world.queue.timed[after_pool - 1].signal)
            }
        }))
    }

    /// Fires a neuron, and returns its signal if that arrives at once.
    #[inline(always)]
    fn spike(&mut self, source: usize) -> Result<Option<Signal>, Halt> {
        let Queue { net, routes, .. } = self.world.queue;
        let route = routes.draw(source, self.generator()) as usize;
        self.fire(source);
        let world = &mut *self.world;
        if net.neurons()[source].features.is_some()
            && let Some(channel) = world.probes.spikes(source)
        {
            self.timeline.observer.count_spike(channel);
        }
        let Some(signal) = net.synapses(source).get(route).map(Signal::along) else { return Ok(None) };
        match net.delays(source).map(|delays| delays[route]) {
            Some(delay) if delay.mean > 0.0 => {
                world.flights.launch(signal, world.clock.after(delay.mean, delay.shape)).map(|()| None)
            }
            _ => Ok(Some(signal)),
        }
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
        self.timeline.change(neuron, old, potential, world.clock.now);
        if potential != old {
            let time = world.clock.origin + world.clock.now;
            world.trace.record(Event { time, neuron, cause, potential: potential as u64 });
        }
        if potential > 0 && (old == 0 || cause == Cause::Spike) {
            world.wind(neuron);
        } else if potential == 0 && old > 0 {
            world.agenda.put(Entry::new(f64::INFINITY, 0, neuron));
        }
    }

    #[inline(always)]
    fn generator(&mut self) -> &mut Generator {
        &mut self.world.clock.generator
    }
}
