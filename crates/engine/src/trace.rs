//! Reports each change of chosen neurons' potentials as it happens.

use crate::signal::Cause;
use spikewalk_stats::Halt;

/// One change of a potential. A signal that has no effect is not one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Event {
    /// The model time since the replica began.
    pub time: f64,
    /// The neuron's index.
    pub neuron: usize,
    /// What happened to it.
    pub cause: Cause,
    /// The magnitude of its potential afterwards.
    pub potential: u64,
}

/// Where the queue engine sends events. The unit type ignores them, and compiles to nothing.
pub(crate) trait Trace: Send {
    fn record(&mut self, _event: Event) {}

    /// The first failure to record an event, if any.
    fn check(&mut self) -> Result<(), Halt> {
        Ok(())
    }
}

impl Trace for () {}

/// Passes the events of chosen neurons to a callback, until it fails.
pub(crate) struct Tracer<F> {
    chosen: Vec<bool>,
    callback: F,
    outcome: Result<(), Halt>,
}

impl<F> Tracer<F> {
    pub(crate) fn new(count: usize, neurons: &[usize], callback: F) -> Self {
        let mut chosen = vec![false; count];
        neurons.iter().for_each(|&neuron| chosen[neuron] = true);
        Self { chosen, callback, outcome: Ok(()) }
    }
}

impl<F: FnMut(Event) -> Result<(), Halt> + Send> Trace for Tracer<F> {
    fn record(&mut self, event: Event) {
        if self.chosen[event.neuron] && self.outcome.is_ok() {
            self.outcome = (self.callback)(event);
        }
    }

    fn check(&mut self) -> Result<(), Halt> {
        self.outcome.clone()
    }
}
