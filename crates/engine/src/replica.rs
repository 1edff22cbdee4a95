//! One realization of a net, which can be run, stepped, read, changed, copied and observed.

use crate::{
    averages::Averages,
    event::{Event, Observer},
    process::Process,
    simulation::{Error, Kind, Simulation},
};
use rand::SeedableRng;
use spikewalk_model::gelenbe::{Network, Neuron};
use spikewalk_stats::{Effort, Generator, Halt, Interrupt, Seed};
use std::ops::ControlFlow;

/// The highest potential that a neuron without a capacity can be given. Sums stay exact below 2⁵².
const HIGHEST_POTENTIAL: i64 = 1 << 50;

/// One realization of a net. It owns all that it needs, so it can be kept and sent anywhere.
///
/// A clone has the same future as the original; [`Replica::fork`] makes a copy with a future of its own.
/// After a [`Halt`], a replica is in a valid state at the time that it reached, and can go on.
///
/// ```
/// use spikewalk_engine::{Cause, Event, Replica};
/// use spikewalk_model::{Names, gelenbe::{Network, Neuron}};
/// use spikewalk_stats::Interrupt;
/// use std::ops::ControlFlow;
///
/// // One neuron without input: three units make three spikes.
/// let net = Network::new(Names::numbered("n", 1), vec![Neuron::new(2.0, 0.0, 0.0)], [])?;
/// let mut replica = Replica::new(&net, 1)?;
/// replica.inject(0, 3);
/// let mut twin = replica.clone();
///
/// let mut spikes = Vec::new();
/// let mut record = |event: &Event| {
///     spikes.extend(matches!(event.cause, Cause::Fired { .. }).then_some(event.time));
///     ControlFlow::Continue(())
/// };
/// replica.observe_until(100.0, &mut record, &Interrupt::new())?;
/// assert_eq!((spikes.len(), replica.potentials()), (3, &[0][..]));
/// assert_eq!(twin.step()?[0].time, spikes[0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Replica {
    simulation: Simulation,
    process: Process,
    /// The model time, and the rounding error that adding up durations has left in it.
    time: (f64, f64),
}

impl Replica {
    /// A net at time 0 on the queue engine, where the path depends on the seed alone, however the run
    /// is cut into calls.
    ///
    /// # Errors
    /// If the net is too large.
    pub fn new(net: &Network, seed: u64) -> Result<Self, Error> {
        let seed = Seed::new(seed, 0);
        Ok(Self::start(&Simulation::new(net, Some(Kind::Queue), seed)?, seed.stream(0)))
    }

    /// A replica of a prepared net at time 0.
    pub fn start(simulation: &Simulation, generator: Generator) -> Self {
        let initial = simulation.net().neurons().iter().map(|neuron| i64::from(neuron.initial));
        let process = Process::new(&simulation.tables, initial, generator);
        Self { simulation: simulation.clone(), process, time: (0.0, 0.0) }
    }

    /// The net and the engine that it runs on.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// The model time that it has reached.
    pub fn time(&self) -> f64 {
        self.time.0
    }

    /// The magnitude of each neuron's potential. That of a negative neuron is its opposite.
    pub fn potentials(&self) -> &[i64] {
        &self.process.world.potentials[..self.process.world.neurons]
    }

    /// The number of spikes that are crossing delayed synapses.
    pub fn spikes_in_flight(&self) -> usize {
        self.process.world.in_flight()
    }

    /// The work done since time 0, that of the replicas from which it was copied included.
    pub fn effort(&self) -> Effort {
        self.process.work.effort
    }

    /// Makes it halt with [`Halt::Budget`] within a few thousand steps of when its effort reaches `most`
    /// steps, however long it was asked to run.
    pub fn limit_steps(&mut self, most: u64) {
        self.process.work.budget = most;
    }

    /// Runs for a duration.
    ///
    /// # Errors
    /// The reason for stopping short.
    pub fn run_for(&mut self, duration: f64, interrupt: &Interrupt) -> Result<(), Halt> {
        self.run(self.time_after(duration), None, None, interrupt)
    }

    /// Runs up to and including a model time. It does nothing if that time has passed.
    ///
    /// # Errors
    /// The reason for stopping short.
    pub fn run_until(&mut self, time: f64, interrupt: &Interrupt) -> Result<(), Halt> {
        self.run((time, 0.0), None, None, interrupt)
    }

    /// Runs up to a model time, or until the observer asks to stop, and shows it every event.
    ///
    /// A replica on the uniform engine, whose events have no times, first moves to the queue engine for
    /// good. Once no potential can ever change again, signals that find nothing to remove may be left out.
    ///
    /// # Errors
    /// The reason for stopping short.
    pub fn observe_until(
        &mut self,
        time: f64,
        observer: &mut dyn Observer,
        interrupt: &Interrupt,
    ) -> Result<(), Halt> {
        self.run((time, 0.0), None, Some(observer), interrupt)
    }

    /// Runs to the next firing or arrival, and returns it followed by its immediate effects. If nothing
    /// will ever happen, the list is empty and the time stays.
    ///
    /// # Errors
    /// A limit of the engine, or the end of the budget.
    pub fn step(&mut self) -> Result<Vec<Event>, Halt> {
        let mut events = Vec::new();
        let mut keep = |event: &Event| {
            events.push(*event);
            ControlFlow::Break(())
        };
        self.observe_until(f64::INFINITY, &mut keep, &Interrupt::new())?;
        Ok(events)
    }

    /// Sets the magnitude of a neuron's potential, at most to its capacity, and returns what it now is.
    /// A running firing interval goes on, unless the neuron is emptied.
    ///
    /// # Panics
    /// If there is no such neuron.
    pub fn set_potential(&mut self, neuron: usize, magnitude: u64) -> u64 {
        let magnitude = magnitude.min(capacity(&self.simulation.net().neurons()[neuron]) as u64);
        let (tables, world) = (&*self.simulation.tables, &mut self.process.world);
        if let Some(group) = tables.net.group_of(neuron) {
            world.potentials[tables.probes.group_cell(group)] += magnitude as i64 - world.potentials[neuron];
        }
        world.set_potential(&tables.clocks, neuron, magnitude as i64);
        magnitude
    }

    /// Adds units to the magnitude of a neuron's potential, or takes them away if `units` is negative,
    /// as far as there is room or there are units. It returns the new magnitude, and pulls no trigger.
    ///
    /// # Panics
    /// If there is no such neuron.
    pub fn inject(&mut self, neuron: usize, units: i64) -> u64 {
        self.set_potential(neuron, (self.potentials()[neuron] as u64).saturating_add_signed(units))
    }

    /// A copy with the same past, and a future that `generator` alone decides.
    ///
    /// Every running interval and every random delay is drawn again, given how long it has lasted, and
    /// no random number that was drawn ahead is inherited. The cost is in proportion to the neurons and
    /// the spikes in flight.
    #[must_use]
    pub fn fork(&self, generator: Generator) -> Self {
        self.carried_over(&self.simulation, generator)
    }

    /// Becomes a [fork](Self::fork) of another replica of the same simulation on the queue engine. It keeps
    /// its own random stream, memory and effort, which makes this many times cheaper for a small net.
    pub(crate) fn become_fork_of(&mut self, other: &Self) {
        self.process.world.take_past_of(&other.process.world, &self.simulation.tables.clocks);
        self.time = other.time;
    }

    /// Goes on with a net of the same neurons and other parameters or wiring.
    ///
    /// The time and the potentials stay, except for units above a new capacity. A running interval keeps
    /// its age and follows the new law from here on, and a spike in flight goes on as it was sent.
    ///
    /// # Errors
    /// If the net has other neurons.
    pub fn switch_to(&mut self, simulation: &Simulation) -> Result<(), Error> {
        let [old, new] = [&self.simulation, simulation].map(|simulation| simulation.net().names());
        if !std::sync::Arc::ptr_eq(old, new) && !old.iter().eq(new.iter()) {
            return Err(Error::OtherNeurons);
        }
        // The uniform engine may have planned for a net without any spike in flight.
        self.move_to(if self.spikes_in_flight() > 0 { simulation.queued() } else { simulation });
        Ok(())
    }

    fn move_to(&mut self, simulation: &Simulation) {
        let generator = Generator::from_rng(&mut self.process.world.clock.generator);
        *self = self.carried_over(simulation, generator);
    }

    fn carried_over(&self, simulation: &Simulation, generator: Generator) -> Self {
        let (old, new) = (&*self.simulation.tables, &*simulation.tables);
        let kept = self.potentials().iter().zip(new.net.neurons()).map(|(&units, n)| units.min(capacity(n)));
        let process = self.process.carry_over([old, new], self.time(), kept, generator);
        Self { simulation: simulation.clone(), process, time: self.time }
    }

    /// The time after a duration, by compensated summation, so that many short runs end where one long
    /// run would.
    pub(crate) fn time_after(&self, duration: f64) -> (f64, f64) {
        let (time, duration) = (self.time.0, duration.max(0.0) + self.time.1);
        let sum = time + duration;
        (sum, if sum.is_finite() { duration - (sum - time) } else { 0.0 })
    }

    /// Runs to a time. `channels` receive the means and the mean squares over the stretch, or the values at
    /// its end if there is no room for squares.
    pub(crate) fn run(
        &mut self,
        until: (f64, f64),
        channels: Option<[&mut [f64]; 2]>,
        observer: Option<&mut dyn Observer>,
        interrupt: &Interrupt,
    ) -> Result<(), Halt> {
        if observer.is_some() && self.simulation.kind() != Kind::Queue {
            self.move_to(&self.simulation.queued().clone());
        }
        self.process.work.check(interrupt)?;
        let (tables, process, start) = (&*self.simulation.tables, &mut self.process, self.time.0);
        let until = if until.0 >= start { until } else { self.time };
        let (mut channels, span) = (channels, [start, until.0]);
        let mut averages = match &mut channels {
            Some([means, squares]) => Averages::new(&tables.probes, means, squares),
            None => Averages::none(&tables.probes),
        };
        let reached = process.run(tables, span, &mut averages, observer, interrupt);
        if reached == Ok(true) && until.0.is_finite() {
            self.time = until;
        } else {
            self.time = (process.world.clock.time(&tables.clocks.timebase).max(start), 0.0);
        }
        reached?;
        if averages.is_measuring() {
            averages.finish(&process.world.potentials, until.0 - start);
        }
        if let Some([values, []]) = channels {
            process.read_firing_rates(tables, until.0, values);
        }
        Ok(())
    }
}

fn capacity(neuron: &Neuron) -> i64 {
    neuron.features().capacity.map_or(HIGHEST_POTENTIAL, i64::from)
}
