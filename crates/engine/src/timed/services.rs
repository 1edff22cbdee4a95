//! The units that one neuron has in service, each with an interval of its own.

use std::collections::{BTreeMap, BTreeSet};

/// Services are numbered in the order in which they began, which is that of their units' ages.
#[derive(Debug, Clone, Default)]
pub(super) struct Services {
    /// When each began and when it ends.
    by_age: BTreeMap<u64, [f64; 2]>,
    /// The bits of the time when each ends, and its number.
    by_due: BTreeSet<(u64, u64)>,
    /// The number of the next.
    pub(super) begun: u64,
}

impl Services {
    pub(super) fn len(&self) -> usize {
        self.by_age.len()
    }

    /// From the oldest.
    pub(super) fn numbers(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.by_age.keys().copied()
    }

    /// The number of each and when it began, from the oldest.
    pub(super) fn starts(&self) -> impl Iterator<Item = (u64, f64)> {
        self.by_age.iter().map(|(&number, &[started, _])| (number, started))
    }

    pub(super) fn next_due(&self) -> Option<f64> {
        self.by_due.first().map(|first| f64::from_bits(first.0))
    }

    pub(super) fn begin(&mut self, number: u64, started: f64, due: f64) {
        self.by_age.insert(number, [started, due]);
        self.by_due.insert((due.to_bits(), number));
        self.begun = self.begun.max(number + 1);
    }

    /// Ends the one that is due first, and returns its number.
    pub(super) fn end_first(&mut self) -> Option<u64> {
        let (_, number) = self.by_due.pop_first()?;
        self.by_age.remove(&number);
        Some(number)
    }

    pub(super) fn end(&mut self, number: u64) {
        if let Some([_, due]) = self.by_age.remove(&number) {
            self.by_due.remove(&(due.to_bits(), number));
        }
    }

    /// Takes `shift` off all times.
    pub(super) fn set_back(&mut self, shift: f64) {
        self.by_age.values_mut().for_each(|times| *times = times.map(|time| time - shift));
        self.by_due = self.by_age.iter().map(|(&number, &[_, due])| (due.to_bits(), number)).collect();
    }
}
