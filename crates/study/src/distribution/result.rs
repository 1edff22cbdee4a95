//! What `distribution` reports.

use crate::{Cell, Doubt, Mark, RunRecord};
use serde::Serialize;
use spikewalk_stats::Bracketed;

/// One point of a distribution.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Statistic {
    /// The neuron or the population. For a joint law it is the state, such as `a = 0, b = 2`.
    pub name: String,
    /// What is distributed:
    /// - `potential`, whose magnitude is meant;
    /// - `interval`, the time from one spike to the next;
    /// - `sojourn`, a unit's stay in the neuron;
    /// - `response`, the time from an outside arrival at the neuron until that unit's end;
    /// - `sojourn_fired` and `response_fired`, the same for the units that end by firing.
    pub quantity: &'static str,
    /// `quantile`; `mean`; `tail` for the share of time at a level or above; `loss` for the share of units
    /// that are lost at a capacity; or `joint` for the share of time in one state of several neurons.
    pub statistic: &'static str,
    /// The quantile's share, the tail's level, or the first neuron's potential in a joint state. It is NaN,
    /// and written as an empty cell, for a mean or a loss.
    pub at: f64,
    /// The value in theory, where one is known.
    pub theory: Option<f64>,
    /// The simulated value. It is NaN, and written as an empty cell, for a loss that has only an upper bound.
    pub estimate: f64,
    /// The lower end of its 95% interval.
    pub low: Option<f64>,
    /// The upper end; `None` if the run saw too little of the tail.
    pub high: Option<f64>,
    /// Why the interval may not hold: [`Mark::NotResolved`] where splitting has not converged, and
    /// [`Mark::TooShort`] where the run was too short for the row.
    #[serde(serialize_with = "as_word")]
    pub note: Option<Mark>,
}

fn as_word<S: serde::Serializer>(note: &Option<Mark>, serializer: S) -> Result<S::Ok, S::Error> {
    note.map(Mark::word).serialize(serializer)
}

impl Statistic {
    /// The names of the columns.
    pub const COLUMNS: [&'static str; 9] =
        ["name", "quantity", "statistic", "at", "theory", "estimate", "low", "high", "note"];

    pub(super) fn new(
        name: &str,
        [quantity, statistic]: [&'static str; 2],
        at: f64,
        theory: Option<f64>,
        (estimate, low, high): Bracketed,
    ) -> Self {
        Self { name: name.into(), quantity, statistic, at, theory, estimate, low, high, note: None }
    }

    /// The cells, in the order of the columns.
    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        let numbers = [Some(self.at), self.theory, Some(self.estimate), self.low, self.high].map(Cell::from);
        let note = self.note.map_or(Cell::Empty, |mark| Cell::Text(mark.word()));
        [&*self.name, self.quantity, self.statistic].map(Cell::Text).into_iter().chain(numbers).chain([note])
    }
}

/// The result of [`distribution`](crate::distribution()).
#[derive(Debug, Clone, Serialize)]
pub struct Distribution {
    /// What else a reader of the numbers must know.
    pub notes: Vec<String>,
    /// Every reason why the numbers cannot be fully relied on. The notes give them in words.
    pub doubts: Vec<Doubt>,
    /// The share down to which splitting followed the tails, if it was asked to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub down_to: Option<f64>,
    /// The numbers, neuron by neuron, and last the joint law.
    pub results: Vec<Statistic>,
    /// The simulation that measured them.
    pub run: RunRecord,
}
