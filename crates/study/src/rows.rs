//! The tidy table of results: one row per name and quantity, and per time in a transient.

mod cell;
mod index;

pub use cell::{Cell, serialize_rows};
pub use index::Index;
pub(crate) use index::{Place, Subject};

use serde::{Serialize, ser::SerializeMap};
use spikewalk_model::Quantity;

/// What is special about a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, serde::Deserialize)]
pub enum Mark {
    /// The neuron's potential grows without bound, so it has no mean.
    Saturated,
    /// The run was too short to tell the potential's mean from growth.
    Unsettled,
    /// The quantity has no value, like the ratio of a frequency of 1.
    Undefined,
    /// Theory and estimate differ by more than chance explains.
    Differs,
    /// The theory's value is not right to a relative 1e-7, as when a formula subtracts nearly equal numbers.
    /// Only its known digits are given, and no value if there are none.
    Imprecise,
    /// The run was too short to settle, so the estimate may be off by more than its interval says.
    TooShort,
    /// The theory's value is only an approximation for this net.
    Approximate,
    /// The run ended before it knew the value to the relative precision that such a row must have.
    NotResolved,
}

impl Mark {
    /// The word in the `note` column.
    pub fn word(self) -> &'static str {
        match self {
            Self::Saturated => "saturated",
            Self::Unsettled => "unsettled",
            Self::Undefined => "undefined",
            Self::Differs => "differs",
            Self::TooShort => "too short",
            Self::Imprecise => "imprecise",
            Self::Approximate => "approximate",
            Self::NotResolved => "not resolved",
        }
    }
}

/// One result. A cell that does not apply is `None`, and every number is finite.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Row<'a> {
    /// The model time, in a transient.
    pub time: Option<f64>,
    /// The neuron, the group or the declared output.
    pub name: &'a str,
    /// What the numbers are of.
    pub quantity: Quantity,
    /// The prediction.
    pub theory: Option<f64>,
    /// The simulated value.
    pub estimate: Option<f64>,
    /// The lower end of its 95% interval.
    pub low: Option<f64>,
    /// The upper end.
    pub high: Option<f64>,
    /// What is special about the row.
    pub note: Option<Mark>,
    /// How many standard errors lie between theory and estimate. It is not a column.
    pub deviation: Option<f64>,
}

/// The cells of a row as they are stored. NaN stands for an empty one, which halves the memory of
/// the three million rows of a big net.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cells {
    pub(crate) theory: f64,
    pub(crate) estimate: f64,
    pub(crate) low: f64,
    pub(crate) high: f64,
    pub(crate) deviation: f32,
    pub(crate) mark: Option<Mark>,
}

/// The rows of a study, in a fixed order.
#[derive(Debug, Clone)]
pub struct Rows {
    pub(crate) index: Index,
    pub(crate) cells: Vec<Cells>,
}

impl Rows {
    /// The number of rows.
    #[expect(clippy::len_without_is_empty, reason = "a net has at least one neuron")]
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// The row at a position.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row(&self, at: usize) -> Row<'_> {
        let (index, cells) = (&self.index, &self.cells[at]);
        let (name, quantity) = index.label(at);
        // Adding zero turns the −0 of an empty negative neuron into 0.
        let cell = |value: f64| value.is_finite().then_some(value + 0.0);
        Row {
            time: index.times.get(at / index.width()).copied(),
            name,
            quantity,
            theory: cell(cells.theory),
            estimate: cell(cells.estimate),
            low: cell(cells.low),
            high: cell(cells.high),
            note: cells.mark,
            deviation: cell(f64::from(cells.deviation.clamp(0.0, f32::MAX))),
        }
    }

    /// The rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        (0..self.len()).map(|at| self.row(at))
    }

    /// The row of a name and quantity; in a transient, at the first time.
    pub fn find(&self, name: &str, quantity: Quantity) -> Option<Row<'_>> {
        self.index.locate(name, quantity).map(|at| self.row(at))
    }

    /// The order of the rows.
    pub fn index(&self) -> &Index {
        &self.index
    }

    /// The times of a transient; empty for a steady state.
    pub fn times(&self) -> &[f64] {
        &self.index.times
    }

    /// The names of the columns.
    pub fn columns(&self) -> &'static [&'static str] {
        Row::columns(!self.times().is_empty())
    }
}

impl<'a> Row<'a> {
    /// The names of the columns of a steady state or of a transient.
    pub fn columns(transient: bool) -> &'static [&'static str] {
        &["time", "name", "quantity", "theory", "estimate", "low", "high", "note"][usize::from(!transient)..]
    }

    /// The cells, in the order of the columns.
    pub fn cells(&self) -> impl Iterator<Item = Cell<'a>> + use<'a> {
        let names = [Cell::Text(self.name), Cell::Text(self.quantity.name())];
        let numbers = [self.theory, self.estimate, self.low, self.high].map(Cell::from);
        let note = self.note.map_or(Cell::Empty, |mark| Cell::Text(mark.word()));
        self.time.map(Cell::Number).into_iter().chain(names).chain(numbers).chain([note])
    }
}

impl Serialize for Row<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (column, cell) in Self::columns(self.time.is_some()).iter().zip(self.cells()) {
            map.serialize_entry(column, &cell)?;
        }
        map.end()
    }
}

impl Serialize for Rows {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
