//! The spikes that are on their way along delayed synapses.

use super::agenda::{Agenda, Entry};
use crate::signal::Signal;
use spikewalk_stats::Halt;

/// A replica may have this many spikes in flight, and [`PER_NEURON`] more for each neuron.
/// Each takes 40 bytes.
const ALLOWANCE: usize = 1 << 21;
const PER_NEURON: usize = 8;

/// Spikes in flight. Those due at the same time arrive in the order in which they left.
#[derive(Debug)]
pub(super) struct Flights {
    pub(super) agenda: Agenda,
    /// The signal in each slot of the agenda.
    signals: Vec<Signal>,
    vacant: Vec<u32>,
    launched: u32,
    limit: usize,
}

impl Flights {
    pub(super) fn new(neurons: usize) -> Self {
        let limit = (ALLOWANCE + PER_NEURON * neurons).min(u32::MAX as usize);
        Self { agenda: Agenda::new(1), signals: vec![Signal::default()], vacant: vec![0], launched: 0, limit }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.vacant.len() == self.signals.len()
    }

    /// Sends off a signal that will arrive at `time`.
    #[inline]
    pub(super) fn launch(&mut self, signal: Signal, time: f64) -> Result<(), Halt> {
        let slot = match self.vacant.pop() {
            Some(slot) => slot as usize,
            None => self.grow()?,
        };
        self.launched = self.launched.wrapping_add(1);
        self.signals[slot] = signal;
        self.agenda.put(Entry::new(time, self.launched, slot));
        Ok(())
    }

    /// Takes the signal out of a slot.
    #[inline]
    pub(super) fn land(&mut self, slot: usize) -> Signal {
        self.agenda.put(Entry::new(f64::INFINITY, 0, slot));
        self.vacant.push(slot as u32);
        self.signals[slot]
    }

    /// Doubles the slots, and returns a new one.
    #[cold]
    fn grow(&mut self) -> Result<usize, Halt> {
        let full = self.signals.len();
        if full == self.limit {
            return Err(Halt::Limit(format!(
                "more than {full} spikes are in flight at once, because the delays are far longer than the \
                 time between spikes; shorten the delays or lower the rates"
            )));
        }
        let slots = (2 * full).min(self.limit);
        self.agenda.grow(slots);
        self.signals.resize(slots, Signal::default());
        self.vacant.extend((full as u32 + 1..slots as u32).rev());
        Ok(full)
    }
}
