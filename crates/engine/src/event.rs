//! What an observer is told as a replica runs.

use spikewalk_model::gelenbe::Effect;
use std::ops::ControlFlow;

/// Something that happened to one neuron.
///
/// A cause is reported directly before its effects: a firing before the arrival of its spike, unless
/// the synapse has a delay, and a trigger before the arrival of the unit that it moves. With
/// [`Origin`] and [`FlightId`], that is enough to follow each unit through the net.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Event {
    /// The model time since the replica began.
    pub time: f64,
    /// The neuron's index.
    pub neuron: usize,
    /// What happened to it.
    pub cause: Cause,
    /// The magnitude of its potential before the event.
    pub before: u64,
    /// The magnitude afterwards. It equals `before` if a signal was lost or found nothing to remove.
    pub potential: u64,
    /// The service that this event ends, where it matters to the potentials which one that is: at a neuron
    /// whose firing intervals are not exponential, and which has several servers or removes other than its
    /// newest unit. Such a neuron numbers its units from 0 as they enter service, which they do in order of
    /// age. Elsewhere the unit that fires is any one of those in service, with equal chances.
    pub service: Option<u64>,
}

/// What happened to a neuron.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// It fired one unit.
    Fired {
        /// Where the spike goes; `None` if it leaves the net.
        spike: Option<Spike>,
    },
    /// Units came to raise the magnitude of its potential.
    Raised {
        /// Where they came from.
        origin: Origin,
        /// How many of them found the neuron full.
        lost: u64,
    },
    /// A signal came to lower the magnitude of its potential.
    Lowered {
        /// Where the signal came from.
        origin: Origin,
        /// The neuron to which a trigger moves the unit; `None` if the units are removed.
        moved_to: Option<usize>,
    },
    /// The lowering signal that is reported next takes the unit of this [`Event::service`]. Any other units
    /// that it takes were waiting. The potential only changes with that next event.
    Interrupted,
}

/// A spike that has been sent along a synapse.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Spike {
    /// The neuron that will receive it.
    pub target: usize,
    /// What it will do there.
    pub effect: Effect,
    /// Its name while it travels, if the synapse has a delay. Otherwise it arrives in the next event.
    pub flight: Option<FlightId>,
}

/// Where a signal came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// From outside the net.
    Outside,
    /// From the neuron of this index, which has just fired.
    Spike(usize),
    /// From a spike that has now crossed a delayed synapse.
    Flight(FlightId),
    /// From the neuron of this index, whose trigger has just been pulled.
    Trigger(usize),
}

/// The name of a delayed spike, from its firing to its arrival. Names count up from 0 in each replica,
/// and come round again after 2³¹ spikes. A copy of a replica keeps them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FlightId(pub u32);

/// Watches a replica. Any closure `FnMut(&Event) -> ControlFlow<()>` is an observer.
///
/// Being observed does not change the path that a replica takes on the queue engine.
pub trait Observer {
    /// Takes the next event in order of time. [`ControlFlow::Break`] stops the replica at this instant,
    /// once the immediate effects of the event have been reported too.
    fn observe(&mut self, event: &Event) -> ControlFlow<()>;
}

impl<F: FnMut(&Event) -> ControlFlow<()>> Observer for F {
    fn observe(&mut self, event: &Event) -> ControlFlow<()> {
        self(event)
    }
}
