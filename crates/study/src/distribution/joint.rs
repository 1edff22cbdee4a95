//! The states of several neurons together whose shares of time are measured.

use crate::{Error, Remedy};

/// The most neurons in a joint law, and the most states that it lists.
const MOST_NEURONS: usize = 8;
const MOST_STATES: usize = 256;
/// The most potentials of one neuron that it lists.
const MOST_LEVELS: usize = 8;

/// The states in which each of some neurons has one of its lowest potentials.
#[derive(Debug, Clone, Copy)]
pub(super) struct States {
    neurons: usize,
    levels: usize,
}

impl States {
    pub(super) fn new(neurons: usize) -> Result<Self, Error> {
        if !(2..=MOST_NEURONS).contains(&neurons) {
            let remedy = Remedy::adjust(format!("choose from 2 to {MOST_NEURONS} with"), "neurons");
            return Err(Error::bad_setting(
                format!("a joint law of {neurons} neurons cannot be given"),
                remedy,
            ));
        }
        let levels = (2..=MOST_LEVELS).rfind(|levels| levels.pow(neurons as u32) <= MOST_STATES).unwrap_or(2);
        Ok(Self { neurons, levels })
    }

    pub(super) fn count(self) -> usize {
        self.levels.pow(self.neurons as u32)
    }

    /// The number of the state with these potentials, if it is listed. The first neuron's varies fastest.
    pub(super) fn number(self, potentials: impl DoubleEndedIterator<Item = u64>) -> Option<usize> {
        potentials.rev().try_fold(0, |number, level| {
            (level < self.levels as u64).then(|| number * self.levels + level as usize)
        })
    }

    pub(super) fn potentials(self, number: usize) -> impl Iterator<Item = usize> {
        (0..self.neurons as u32).map(move |place| number / self.levels.pow(place) % self.levels)
    }
}
