//! The contract between a simulator and the statistics.

use crate::Generator;
use std::sync::atomic::{AtomicBool, Ordering};

/// The channels of a simulator: the quantities whose time averages it reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    /// How many there are.
    pub channels: usize,
    /// The first `state_variables` channels are the state variables themselves, such as potentials. Their
    /// mean squares are reported too, which shows how quickly the state forgets its past.
    pub state_variables: usize,
}

/// The time averages over one stretch of one replica.
#[derive(Debug, Clone, PartialEq)]
pub struct Tally {
    /// The mean of each channel.
    pub means: Vec<f64>,
    /// The mean square of each state variable.
    pub squares: Vec<f64>,
}

impl Tally {
    /// All zeros.
    pub fn new(layout: Layout) -> Self {
        Self { means: vec![0.0; layout.channels], squares: vec![0.0; layout.state_variables] }
    }
}

/// The work that a replica has done since time 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Effort {
    /// Outside arrivals, firings with their deliveries, and readjustments of a neuron.
    pub events: u64,
    /// Turns of the inner loop, wasted ones included. Budgets count these, so that no run is endless.
    pub steps: u64,
}

impl std::iter::Sum for Effort {
    fn sum<I: Iterator<Item = Self>>(efforts: I) -> Self {
        efforts.fold(Self::default(), |a, b| Self { events: a.events + b.events, steps: a.steps + b.steps })
    }
}

/// Why a replica stopped short.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    /// The [`Interrupt`] was raised.
    #[error("interrupted")]
    Interrupted,
    /// The replica took the steps that [`Replica::limit_steps`] allows it.
    #[error("the budget ran out")]
    Budget,
    /// The simulation cannot go on; the text gives the cause and the remedy.
    #[error("{0}")]
    Limit(String),
}

/// A request to stop, which any thread or a signal handler may raise.
#[derive(Debug, Default)]
pub struct Interrupt(AtomicBool);

impl Interrupt {
    /// One that has not been raised.
    pub const fn new() -> Self {
        Self(AtomicBool::new(false))
    }

    /// Asks the work to stop.
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the work may go on.
    ///
    /// # Errors
    /// [`Halt::Interrupted`] once it has been raised.
    #[inline]
    pub fn check(&self) -> Result<(), Halt> {
        if self.0.load(Ordering::Relaxed) { Err(Halt::Interrupted) } else { Ok(()) }
    }
}

/// One realization of a model, with its own state and random stream.
///
/// Both methods check the interrupt at least every few milliseconds. After a [`Halt`] the replica is
/// not used again.
pub trait Replica: Send {
    /// Runs for `time` and overwrites `tally` with the averages over it. The averages must be
    /// unbiased in the steady state, however short `time` is.
    ///
    /// # Errors
    /// The reason for stopping short.
    fn advance(&mut self, time: f64, tally: &mut Tally, interrupt: &Interrupt) -> Result<(), Halt>;

    /// Runs for `time`, with the exact transient law, and overwrites `values` with each channel's
    /// value at that instant. A channel that counts events gives its rate over the stretch.
    ///
    /// # Errors
    /// The reason for stopping short.
    fn sample(&mut self, time: f64, values: &mut [f64], interrupt: &Interrupt) -> Result<(), Halt>;

    /// The work done so far.
    fn effort(&self) -> Effort;

    /// Makes the replica halt with [`Halt::Budget`] soon after its steps since time 0 exceed `most`.
    ///
    /// A replica that ignores this is still stopped between calls, but one long call can then overrun a budget.
    fn limit_steps(&mut self, _most: u64) {}
}

/// Independent replicas that run together, such as those in the lanes of a processor's vectors.
///
/// Its methods are those of [`Replica`], for all of its replicas at once.
pub trait Bundle: Send {
    /// [`Replica::advance`], with one tally for each replica.
    ///
    /// # Errors
    /// The reason for stopping short.
    fn advance(&mut self, time: f64, tallies: &mut [Tally], interrupt: &Interrupt) -> Result<(), Halt>;

    /// [`Replica::sample`]. `values` holds all channels of the first replica, then all of the second, and so on.
    ///
    /// # Errors
    /// The reason for stopping short.
    fn sample(&mut self, time: f64, values: &mut [f64], interrupt: &Interrupt) -> Result<(), Halt>;

    /// The work of all its replicas together.
    fn effort(&self) -> Effort;

    /// [`Replica::limit_steps`], for the steps of all its replicas together.
    fn limit_steps(&mut self, most: u64);
}

/// A bundle of one replica.
struct Single<'a>(Box<dyn Replica + 'a>);

impl Bundle for Single<'_> {
    fn advance(&mut self, time: f64, tallies: &mut [Tally], interrupt: &Interrupt) -> Result<(), Halt> {
        self.0.advance(time, &mut tallies[0], interrupt)
    }

    fn sample(&mut self, time: f64, values: &mut [f64], interrupt: &Interrupt) -> Result<(), Halt> {
        self.0.sample(time, values, interrupt)
    }

    fn effort(&self) -> Effort {
        self.0.effort()
    }

    fn limit_steps(&mut self, most: u64) {
        self.0.limit_steps(most);
    }
}

/// The read-only tables of a model, shared by its replicas.
pub trait Simulator: Sync {
    /// Its channels.
    fn layout(&self) -> Layout;

    /// How many of the state variables, from the first, make up a run's history. The rest only show its mixing.
    fn plotted(&self) -> usize {
        self.layout().state_variables
    }

    /// A rough upper bound on the steps per unit of time, which sizes the first batch.
    fn total_rate(&self) -> f64;

    /// The *episode area* of a channel: about what one rare episode adds to its time integral, such as a
    /// neuron's mean firing interval, or the gap between looks if that is longer. It bounds what a
    /// run that saw no episode may have missed. It comes from the model's rates, never from theory.
    fn episode_area(&self, channel: usize) -> f64;

    /// The state variable that a channel is a function of, such as the potential of the neuron whose
    /// excitation it is. The channel then forgets its past about as fast as that variable does. Any other
    /// channel is taken to be as slow as the slowest variable, which widens its interval a little.
    fn variable_of(&self, channel: usize) -> Option<usize> {
        (channel < self.layout().state_variables).then_some(channel)
    }

    /// A replica in the model's initial state.
    fn replica(&self, generator: Generator) -> Box<dyn Replica + '_>;

    /// The most replicas in one [`bundle`](Self::bundle). A run has at least this many unless the user
    /// says otherwise. Results depend on it, so it must not depend on the processor.
    fn lanes(&self) -> usize {
        1
    }

    /// `count` replicas in the initial state, from 2 to [`lanes`](Self::lanes), which share one random stream.
    fn bundle(&self, _generator: Generator, _count: usize) -> Box<dyn Bundle + '_> {
        unreachable!("a simulator with several lanes makes its own bundles")
    }
}

/// How many of these replicas to put in each bundle. A bundle takes as long with empty lanes as with
/// full ones, so a few replicas are better run one by one, on separate threads.
pub(crate) fn bundle_width(simulator: &dyn Simulator, replicas: usize) -> usize {
    if 2 * replicas >= simulator.lanes() { simulator.lanes().min(replicas) } else { 1 }
}

/// `count` replicas in the initial state, at most a [`bundle_width`].
pub(crate) fn start_bundle(
    simulator: &dyn Simulator,
    generator: Generator,
    count: usize,
) -> Box<dyn Bundle + '_> {
    if count == 1 {
        Box::new(Single(simulator.replica(generator)))
    } else {
        simulator.bundle(generator, count)
    }
}
