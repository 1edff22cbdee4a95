//! A view of the rows of one quantity.

use spikewalk_model::Quantity;
use spikewalk_study::{Row, Rows};

/// The most times of a transient that are drawn.
pub(super) const TIMES: usize = 300;

/// The rows of one quantity: one for each neuron or output, at each time.
#[derive(Clone, Copy)]
pub(super) struct Column<'a> {
    pub(super) rows: &'a Rows,
    pub(super) quantity: Quantity,
    first: usize,
    stride: usize,
    pub(super) len: usize,
}

impl<'a> Column<'a> {
    /// The column of each quantity of the neurons, and then that of the outputs if there are any.
    pub(super) fn all(rows: &'a Rows) -> impl Iterator<Item = Self> {
        let (index, stride) = (rows.index(), rows.index().quantities.len());
        let neurons = index.quantities.iter().enumerate();
        let neurons = neurons.map(move |(first, &quantity)| Self {
            rows,
            quantity,
            first,
            stride,
            len: index.owners.len(),
        });
        let outputs = Self {
            rows,
            quantity: Quantity::Value,
            first: index.readings(),
            stride: 1,
            len: index.outputs.len(),
        };
        neurons.chain([outputs]).filter(|column| column.len > 0)
    }

    /// A row's place among all the rows.
    pub(super) fn position(&self, time: usize, at: usize) -> usize {
        time * self.rows.index().width() + self.first + at * self.stride
    }

    pub(super) fn row_at(&self, time: usize, at: usize) -> Row<'a> {
        self.rows.row(self.position(time, at))
    }

    /// A row of a steady state.
    pub(super) fn row(&self, at: usize) -> Row<'a> {
        self.row_at(0, at)
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Row<'a>> + Clone {
        (0..self.len).map(move |at| self.row(at))
    }

    /// What each row is about: a neuron, a population or an output.
    pub(super) fn noun(&self) -> &'static str {
        if self.quantity == Quantity::Value { "output" } else { self.rows.index().noun() }
    }
}
