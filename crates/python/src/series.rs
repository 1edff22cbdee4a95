//! A result's rows, turned into whole columns that NumPy takes as they are.

use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyList};
use spikewalk::{Cell, Render, model::Names};

/// What a column holds. It takes the last of these that any of its cells needs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Whole,
    /// An empty cell is NaN.
    Number,
    /// Each cell is an index into the words, or −1 if it is empty.
    Text,
}

/// One column, at eight bytes a cell.
pub(crate) struct Series {
    name: String,
    kind: Kind,
    cells: Vec<[u8; 8]>,
    words: Names,
}

impl Series {
    /// The columns of a result.
    pub(crate) fn of(result: &impl Render) -> Vec<Self> {
        let empty = |name| Self { name, kind: Kind::Whole, cells: Vec::new(), words: Names::default() };
        let mut columns: Vec<_> = result.header().into_iter().map(empty).collect();
        for row in result.rows() {
            for (column, cell) in columns.iter_mut().zip(row) {
                column.kind = column.kind.max(match cell {
                    Cell::Whole(_) => Kind::Whole,
                    Cell::Number(_) | Cell::Empty => Kind::Number,
                    Cell::Text(_) => Kind::Text,
                });
            }
        }
        for row in result.rows() {
            columns.iter_mut().zip(row).for_each(|(column, cell)| column.push(cell));
        }
        columns
    }

    fn push(&mut self, cell: Cell) {
        let mut code = |word: &str| i64::from(self.words.insert(word).unwrap_or_else(|known| known));
        self.cells.push(match (self.kind, cell) {
            (_, Cell::Text(text)) => code(text).to_ne_bytes(),
            (Kind::Text, Cell::Whole(whole)) => code(&whole.to_string()).to_ne_bytes(),
            (Kind::Text, Cell::Number(number)) => code(&number.to_string()).to_ne_bytes(),
            (Kind::Text, Cell::Empty) => (-1i64).to_ne_bytes(),
            (Kind::Whole, Cell::Whole(whole)) => whole.to_ne_bytes(),
            (_, Cell::Whole(whole)) => (whole as f64).to_ne_bytes(),
            (_, Cell::Number(number)) => number.to_ne_bytes(),
            (_, Cell::Empty) => f64::NAN.to_ne_bytes(),
        });
    }

    /// The name, the NumPy type, the cells and the words.
    pub(crate) fn into_python(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        let dtype = if self.kind == Kind::Number { "float64" } else { "int64" };
        let (cells, words) =
            (PyByteArray::new(py, self.cells.as_flattened()), PyList::new(py, self.words.iter())?);
        Ok((self.name, dtype, cells, words).into_pyobject(py)?.into_any())
    }
}
