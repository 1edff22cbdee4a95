//! Putting points back in order, whichever finish first.

use crate::point::SweepPoint;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// A reorder buffer: it holds each point until all those before it have been taken or skipped.
pub(crate) struct Order {
    start: u64,
    /// From the first point that has been neither taken nor skipped, to the end of the sweep.
    pub(crate) rest: Range<u64>,
    /// The points that came before their turn.
    waiting: BTreeMap<u64, SweepPoint>,
    /// The indices in `rest` that need not be done, because an earlier attempt did them.
    skipped: BTreeSet<u64>,
}

impl Order {
    pub(crate) fn new(points: Range<u64>) -> Self {
        Self { start: points.start, rest: points, waiting: BTreeMap::new(), skipped: BTreeSet::new() }
    }

    /// Whether this point is in range and has not come yet.
    pub(crate) fn lacks(&self, index: u64) -> bool {
        self.rest.contains(&index) && !self.waiting.contains_key(&index) && !self.skipped.contains(&index)
    }

    /// Adds a point, unless it is a repeat or out of range.
    pub(crate) fn add(&mut self, point: SweepPoint) {
        if self.lacks(point.index) {
            self.waiting.insert(point.index, point);
        }
    }

    /// Counts a point as done without holding it, so that [`Order::take`] passes over it.
    pub(crate) fn skip(&mut self, index: u64) {
        if self.lacks(index) {
            self.skipped.insert(index);
            self.pass_skipped();
        }
    }

    /// The next point, if it has come.
    pub(crate) fn take(&mut self) -> Option<SweepPoint> {
        let point = self.waiting.remove(&self.rest.start)?;
        self.rest.start += 1;
        self.pass_skipped();
        Some(point)
    }

    fn pass_skipped(&mut self) {
        while self.skipped.remove(&self.rest.start) {
            self.rest.start += 1;
        }
    }

    /// The indices in `rest` that are done already, in rising order.
    pub(crate) fn done_early(&self) -> Vec<u64> {
        let mut indices: Vec<_> = self.waiting.keys().chain(&self.skipped).copied().collect();
        indices.sort_unstable();
        indices
    }

    /// How many points are done.
    pub(crate) fn done(&self) -> u64 {
        self.rest.start - self.start + (self.waiting.len() + self.skipped.len()) as u64
    }

    /// The share of the points that are done.
    pub(crate) fn fraction(&self) -> f64 {
        self.done() as f64 / (self.rest.end - self.start).max(1) as f64
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.rest.is_empty()
    }
}
