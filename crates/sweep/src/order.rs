//! Putting points back in order, whichever finish first.

use super::SweepPoint;
use std::collections::BTreeMap;
use std::ops::Range;

/// Holds each point until all those before it have been taken.
pub(super) struct Order {
    start: u64,
    /// The points that have not been taken.
    pub(super) rest: Range<u64>,
    waiting: BTreeMap<u64, SweepPoint>,
}

impl Order {
    pub(super) fn new(points: Range<u64>) -> Self {
        Self { start: points.start, rest: points, waiting: BTreeMap::new() }
    }

    /// Adds a point, unless it is a repeat or out of range.
    pub(super) fn add(&mut self, point: SweepPoint) {
        if self.rest.contains(&point.index) {
            self.waiting.entry(point.index).or_insert(point);
        }
    }

    /// The next point, if it has come.
    pub(super) fn take(&mut self) -> Option<SweepPoint> {
        self.waiting.remove(&self.rest.start).inspect(|_| self.rest.start += 1)
    }

    /// The indices of the points that came early.
    pub(super) fn waiting(&self) -> impl Iterator<Item = u64> {
        self.waiting.keys().copied()
    }

    /// How many points have come.
    pub(super) fn held(&self) -> u64 {
        self.rest.start - self.start + self.waiting.len() as u64
    }

    /// The share of the points that have come.
    pub(super) fn fraction(&self) -> f64 {
        self.held() as f64 / (self.rest.end - self.start).max(1) as f64
    }

    pub(super) fn is_complete(&self) -> bool {
        self.rest.is_empty()
    }
}
