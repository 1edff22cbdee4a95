//! A result's rows, turned into whole columns that NumPy takes as they are.

use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyList};
use spikewalk::scenario::{Column, Table};
use spikewalk::{Cell, Render, model::Names};

/// The columns that hold text, even in a result where all their cells are empty.
const TEXT_COLUMNS: [&str; 11] = [
    "name",
    "population",
    "from",
    "to",
    "quantity",
    "statistic",
    "parameter",
    "event",
    "note",
    "verdict",
    "remark",
];
/// The columns that hold "true" or "false".
const FLAG_COLUMNS: [&str; 1] = ["recurrent"];
/// The columns of `predict` that hold each target in its own type: numbers, text, or "true" and "false".
const TARGET_COLUMNS: [&str; 3] = ["actual", "theory", "estimate"];

/// What a column holds. It takes the last of these that any of its cells needs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Whole,
    /// An empty cell is NaN.
    Number,
    /// Each cell is an index into the words, or −1 if it is empty.
    Text,
    /// Text beside numbers that are to stay numbers. It is coded like text, and each word is JSON.
    Mixed,
}

/// One column, at eight bytes a cell.
pub(crate) struct Series {
    name: String,
    kind: Kind,
    cells: Vec<[u8; 8]>,
    words: Names,
}

/// What a column's cells ask of its [`Kind`].
#[derive(Clone, Copy, Default)]
struct Needs {
    /// The last kind that a filled cell needs; `None` if no cell is filled.
    filled: Option<Kind>,
    has_gaps: bool,
    has_numbers: bool,
}

impl Needs {
    fn see(&mut self, cell: Cell) {
        self.has_gaps |= cell == Cell::Empty;
        self.has_numbers |= matches!(cell, Cell::Whole(_) | Cell::Number(_));
        self.filled = self.filled.max(match cell {
            Cell::Empty => None,
            Cell::Whole(_) => Some(Kind::Whole),
            Cell::Number(_) => Some(Kind::Number),
            Cell::Text(_) => Some(Kind::Text),
        });
    }

    fn kind(self, column: &str) -> Kind {
        match self.filled {
            None if TEXT_COLUMNS.contains(&column) => Kind::Text,
            None => Kind::Number,
            Some(Kind::Whole) if self.has_gaps => Kind::Number,
            Some(Kind::Text) if self.has_numbers && TARGET_COLUMNS.contains(&column) => Kind::Mixed,
            Some(kind) => kind,
        }
    }
}

impl Series {
    /// The columns of a result.
    pub(crate) fn of(result: &impl Render) -> Vec<Self> {
        let header = result.header();
        let mut needs = vec![Needs::default(); header.len()];
        for row in result.rows() {
            needs.iter_mut().zip(row).for_each(|(needs, cell)| needs.see(cell));
        }
        let mut columns: Vec<_> = header.into_iter().zip(needs).map(Self::empty).collect();
        for row in result.rows() {
            columns.iter_mut().zip(row).for_each(|(column, cell)| column.push(cell));
        }
        columns
    }

    /// The columns of one of a scenario's tables.
    pub(crate) fn of_table(table: &Table) -> Vec<Self> {
        let series = |(name, column): (&str, &Column)| {
            let cell = |row| match (column.text(row), column.number(row)) {
                (Some(text), _) => Cell::Text(text),
                (None, number) => number.map_or(Cell::Empty, Cell::Number),
            };
            let mut needs = Needs::default();
            (0..table.rows()).for_each(|row| needs.see(cell(row)));
            let mut series = Self::empty((name.into(), needs));
            (0..table.rows()).for_each(|row| series.push(cell(row)));
            series
        };
        table.columns().map(series).collect()
    }

    fn empty((name, needs): (String, Needs)) -> Self {
        Self { kind: needs.kind(&name), name, cells: Vec::new(), words: Names::default() }
    }

    fn push(&mut self, cell: Cell) {
        let mut code = |word: &str| i64::from(self.words.insert(word).unwrap_or_else(|known| known));
        self.cells.push(match (self.kind, cell) {
            (Kind::Text | Kind::Mixed, Cell::Empty) => (-1i64).to_ne_bytes(),
            (Kind::Mixed, _) => code(&serde_json::json!(cell).to_string()).to_ne_bytes(),
            (_, Cell::Text(text)) => code(text).to_ne_bytes(),
            (Kind::Text, Cell::Whole(whole)) => code(&whole.to_string()).to_ne_bytes(),
            (Kind::Text, Cell::Number(number)) => code(&number.to_string()).to_ne_bytes(),
            (Kind::Whole, Cell::Whole(whole)) => whole.to_ne_bytes(),
            (_, Cell::Whole(whole)) => (whole as f64).to_ne_bytes(),
            (_, Cell::Number(number)) => number.to_ne_bytes(),
            (_, Cell::Empty) => f64::NAN.to_ne_bytes(),
        });
    }

    /// The name, the type in pandas, the cells and the words. A `bool` column is coded like a `str` one.
    pub(crate) fn into_python(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        let is_flag = FLAG_COLUMNS.iter().chain(&TARGET_COLUMNS).any(|name| *name == self.name)
            && self.words.iter().all(|word| ["true", "false"].contains(&word));
        let dtype = match self.kind {
            Kind::Whole => "int64",
            Kind::Number => "float64",
            Kind::Text if is_flag => "bool",
            Kind::Text => "str",
            Kind::Mixed => "object",
        };
        let (cells, words) =
            (PyByteArray::new(py, self.cells.as_flattened()), PyList::new(py, self.words.iter())?);
        Ok((self.name, dtype, cells, words).into_pyobject(py)?.into_any())
    }
}
