//! One realization of a net, which can be run, stepped, read, changed, copied and observed.

use crate::levels::Stop;
use crate::memories::{Memories, Readjustment};
use crate::random::Digits;
use crate::simulation::{Error, Simulation};
use crate::wiring::Unit;
use rand::RngExt;
use rand_distr::Exp1;
use spikewalk_model::eisman::{Network, Update};
use spikewalk_stats::{Effort, Generator, Halt, Interrupt, Seed};
use std::ops::ControlFlow;

/// One neuron's readjustment.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Event {
    /// The model time since the replica began.
    pub time: f64,
    /// The neuron's index.
    pub neuron: usize,
    /// Its new output: whether its weighted input reached its threshold.
    pub pulse: bool,
    /// The remembered output that the new one overwrote.
    pub forgotten: bool,
    /// The share of ones in its memory afterwards.
    pub level: f64,
}

/// Watches a replica. Any closure `FnMut(&Event) -> ControlFlow<()>` is an observer.
///
/// Being observed does not change the path that a replica takes.
pub trait Observer {
    /// Takes the next event in order of time. [`ControlFlow::Break`] stops the replica at this instant, once
    /// the other neurons that readjust at the same tick have been reported too.
    fn observe(&mut self, event: &Event) -> ControlFlow<()>;
}

impl<F: FnMut(&Event) -> ControlFlow<()>> Observer for F {
    fn observe(&mut self, event: &Event) -> ControlFlow<()> {
        self(event)
    }
}

/// One realization of a net at a fixed memory. It owns all that it needs, so it can be kept and sent anywhere.
///
/// Its path depends on the seed alone, however the run is cut into calls. A clone has the same future as the
/// original; [`Replica::fork`] makes a copy with a future of its own. After a [`Halt`], a replica is in a
/// valid state at the time that it reached, and can go on.
#[derive(Debug, Clone)]
pub struct Replica {
    simulation: Simulation,
    memories: Memories,
    digits: Digits,
    time: f64,
    next_tick: f64,
    /// The readjustments of the last tick.
    last_tick: Vec<Readjustment>,
    /// The work that was done on the nets that it ran before this one.
    earlier_effort: Effort,
    /// The readjustments of neurons in this net.
    readjusted: u64,
    most_steps: u64,
}

impl Replica {
    /// A net at time 0.
    ///
    /// # Errors
    /// If its memory is `"auto"`.
    pub fn new(net: &Network, seed: u64) -> Result<Self, Error> {
        Ok(Self::start(&Simulation::new(net)?, Seed::new(seed, 0).stream(0)))
    }

    /// A replica of a prepared net at time 0.
    pub fn start(simulation: &Simulation, mut generator: Generator) -> Self {
        let wiring = &simulation.0.wiring;
        let mut replica = Self {
            simulation: simulation.clone(),
            memories: Memories::new(wiring, &wiring.initial, &mut generator),
            digits: Digits::new(generator),
            time: 0.0,
            next_tick: 0.0,
            last_tick: Vec::new(),
            earlier_effort: Effort::default(),
            readjusted: 0,
            most_steps: u64::MAX,
        };
        replica.schedule_tick();
        replica
    }

    /// The net that it runs.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// The model time that it has reached.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The number of ones in each neuron's memory.
    pub fn ones(&self) -> &[u32] {
        &self.memories.ones
    }

    /// Each neuron's level: the share of ones in its memory.
    pub fn levels(&self) -> impl ExactSizeIterator<Item = f64> {
        (0..self.ones().len()).map(|neuron| self.level(neuron))
    }

    fn level(&self, neuron: usize) -> f64 {
        f64::from(self.ones()[neuron]) / f64::from(self.simulation.memory())
    }

    /// The work done since time 0, that of the replicas from which it was copied included.
    pub fn effort(&self) -> Effort {
        [self.earlier_effort, self.simulation.0.wiring.effort(self.readjusted)].into_iter().sum()
    }

    /// Makes it halt with [`Halt::Budget`] once its effort reaches `most` steps, however long it was asked
    /// to run.
    pub fn limit_steps(&mut self, most: u64) {
        self.most_steps = most;
    }

    /// Runs for a duration.
    ///
    /// # Errors
    /// The reason for stopping short.
    pub fn run_for(&mut self, duration: f64, interrupt: &Interrupt) -> Result<(), Halt> {
        self.run_until(self.time + duration, interrupt)
    }

    /// Runs up to and including a model time. It does nothing if that time has passed.
    ///
    /// # Errors
    /// The reason for stopping short.
    pub fn run_until(&mut self, time: f64, interrupt: &Interrupt) -> Result<(), Halt> {
        self.run(time, interrupt, |_| ControlFlow::Continue(()))
    }

    /// Runs up to a model time, or until the observer asks to stop, and shows it every event.
    ///
    /// # Errors
    /// The reason for stopping short.
    pub fn observe_until(
        &mut self,
        time: f64,
        observer: &mut dyn Observer,
        interrupt: &Interrupt,
    ) -> Result<(), Halt> {
        self.run(time, interrupt, |replica| {
            let stops = replica.events().filter(|event| observer.observe(event).is_break()).count();
            if stops > 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    }

    /// Runs to the next tick, and returns its events: one for a lone neuron, one for each member of a block,
    /// or with synchronous update one for every neuron.
    ///
    /// # Errors
    /// The end of the budget.
    pub fn step(&mut self) -> Result<Vec<Event>, Halt> {
        self.run(f64::INFINITY, &Interrupt::new(), |_| ControlFlow::Break(()))?;
        Ok(self.events().collect())
    }

    /// Sets the number of ones in a neuron's memory, at most to the whole memory, and returns what it now is.
    /// In a block, the ones are spread evenly over the patterns that the other members remember.
    ///
    /// # Panics
    /// If there is no such neuron.
    pub fn set_ones(&mut self, neuron: usize, ones: u32) -> u32 {
        let wiring = &self.simulation.0.wiring;
        let (unit, ones) = (&wiring.units[wiring.unit_of[neuron] as usize], ones.min(wiring.memory));
        let member = unit.members.iter().position(|member| member.neuron == neuron);
        self.memories.set_ones(unit, member.expect("a neuron is in its unit"), ones, wiring.memory);
        ones
    }

    /// Turns so many zeros of a neuron's memory into ones, or ones into zeros if `ones` is negative, as far as
    /// there are any. It returns the new number of ones.
    ///
    /// # Panics
    /// If there is no such neuron.
    pub fn inject(&mut self, neuron: usize, ones: i64) -> u32 {
        let wanted = i64::from(self.ones()[neuron]).saturating_add(ones);
        self.set_ones(neuron, wanted.clamp(0, u32::MAX.into()) as u32)
    }

    /// A copy with the same past, and a future that `generator` alone decides.
    #[must_use]
    pub fn fork(&self, generator: Generator) -> Self {
        let mut copy = Self { digits: Digits::new(generator), ..self.clone() };
        copy.schedule_tick();
        copy
    }

    /// Goes on with a net of the same neurons and other inputs, thresholds or axons. The time and the memories
    /// stay.
    ///
    /// # Errors
    /// If the net has other neurons, other blocks or another memory.
    pub fn switch_to(&mut self, simulation: &Simulation) -> Result<(), Error> {
        let [old, new] = [&self.simulation, simulation];
        let same_names = old.names().iter().eq(new.names().iter());
        if !same_names || old.memory() != new.memory() || old.0.wiring.unit_of != new.0.wiring.unit_of {
            return Err(Error::OtherNeurons);
        }
        (self.earlier_effort, self.readjusted) = (self.effort(), 0);
        self.simulation = simulation.clone();
        self.memories.set_inputs(&simulation.0.wiring);
        self.schedule_tick();
        Ok(())
    }

    /// Draws the time of the next tick. The clocks are memoryless, so it may be drawn again at any time.
    fn schedule_tick(&mut self) {
        let wait: f64 = self.digits.generator.sample(Exp1);
        self.next_tick = self.time + wait / self.simulation.0.tick_rate;
    }

    /// Runs up to a model time, or until `after_tick` asks to stop.
    fn run(
        &mut self,
        until: f64,
        interrupt: &Interrupt,
        mut after_tick: impl FnMut(&Self) -> ControlFlow<()>,
    ) -> Result<(), Halt> {
        while self.next_tick <= until {
            Stop { interrupt, steps: self.most_steps }.check(self.effort())?;
            self.tick();
            if after_tick(self).is_break() {
                return Ok(());
            }
        }
        self.time = self.time.max(until);
        Ok(())
    }

    fn tick(&mut self) {
        let (wiring, memories) = (&self.simulation.0.wiring, &mut self.memories);
        let units = match self.simulation.0.update {
            Update::Synchronous => 0..wiring.units.len(),
            Update::Asynchronous => {
                let chosen = self.digits.below(wiring.units.len() as u32) as usize;
                chosen..chosen + 1
            }
        };
        self.last_tick.clear();
        self.last_tick.extend(units.map(|unit| memories.decide(wiring, unit, &mut self.digits)));
        self.readjusted += self.last_tick.iter().map(|&change| memories.apply(wiring, change)).sum::<u64>();
        self.time = self.next_tick;
        self.schedule_tick();
    }

    /// The events of the last tick.
    fn events(&self) -> impl Iterator<Item = Event> {
        self.last_tick.iter().flat_map(move |&Readjustment { unit, new, old }| {
            let Unit { members, .. } = &self.simulation.0.wiring.units[unit];
            members.iter().enumerate().map(move |(bit, member)| Event {
                time: self.time,
                neuron: member.neuron,
                pulse: new >> bit & 1 == 1,
                forgotten: old >> bit & 1 == 1,
                level: self.level(member.neuron),
            })
        })
    }
}
