//! A table in memory: named columns, and errors that point at their cells.

use super::{
    cell::Cell,
    column::Column,
    number::{self, constant},
    origin::{Origin, Spot},
    placeholder::explain_non_number,
};
use crate::error::{Error, quote, suggest};
use serde::{Deserialize, Serialize};
use spikewalk_model::Names;
use std::collections::BTreeMap;

/// Rows under a header: read from a CSV file or a scenario, or built in memory.
///
/// ```
/// use spikewalk_scenario::{Columns, Table};
///
/// let saved = "Trial 3\n\nQ;Name\n0,25;007\n";
/// let table = Table::parse("trial.csv", saved, Columns { text: &["name"], numbers: &["q"] })?;
/// assert_eq!(table.require("name")?.text(0), Some("007"));
/// assert_eq!(table.numbers("q")?, [0.25]);
/// # Ok::<(), spikewalk_scenario::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Table {
    header: Names,
    columns: Vec<Column>,
    pub(super) rows: usize,
    comments: BTreeMap<usize, String>,
    pub(crate) origin: Origin,
}

impl Table {
    /// The number of rows, without the header.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The columns' names, in order.
    pub fn header(&self) -> impl ExactSizeIterator<Item = &str> {
        self.header.iter()
    }

    /// The columns with their names, in order.
    pub fn columns(&self) -> impl Iterator<Item = (&str, &Column)> {
        self.header().zip(&self.columns)
    }

    /// The column of that name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.header.find(name).map(|index| &self.columns[index as usize])
    }

    pub(crate) fn column_mut(&mut self, name: &str) -> Option<&mut Column> {
        self.header.find(name).map(|index| &mut self.columns[index as usize])
    }

    /// The column of that name.
    ///
    /// # Errors
    /// If there is none.
    pub fn require(&self, name: &str) -> Result<&Column, Error> {
        self.column(name).ok_or_else(|| {
            let error =
                Error::new(format!("there is no column {}", quote(name)), suggest(name, self.header()));
            self.locate(error, Spot::Header(None))
        })
    }

    /// Checks that every column is one of the `known`.
    ///
    /// # Errors
    /// The first other column, with the nearest known name.
    pub fn allow_only(&self, known: &[&str]) -> Result<(), Error> {
        let Some(name) = self.header().find(|name| !known.contains(name)) else { return Ok(()) };
        let remedy = suggest(name, known.iter().copied());
        let error = match self.origin {
            Origin::Csv(_) => Error::new(
                format!("unknown column {}", quote(name)),
                remedy + " (a column whose name starts with # is ignored)",
            ),
            _ => Error::new(format!("unknown key {}", quote(name)), remedy),
        };
        Err(self.locate(error, Spot::Header(Some(name))))
    }

    /// The number in a cell, which may be written as a formula of constants; `None` if it is empty.
    ///
    /// # Errors
    /// If the cell holds anything else, NaN and infinity included.
    pub fn number(&self, row: usize, name: &str) -> Result<Option<f64>, Error> {
        let cell = self.column(name).map_or(Cell::Empty, |column| column.get(row));
        let number = match &cell {
            Cell::Empty => return Ok(None),
            Cell::Number(number) => *number,
            Cell::Text(text) => {
                self.check_formula(text).map_err(|error| self.locate(error, Spot::Cell(row, name)))?;
                constant(text).unwrap_or(f64::NAN)
            }
        };
        if number.is_finite() {
            return Ok(Some(number));
        }
        let text = cell.to_string();
        let error = explain_non_number(&text).unwrap_or_else(|| {
            let cause = format!("{} in column {} is not a number", quote(&text), quote(name));
            Error::new(cause, "write a finite number, without units")
        });
        Err(self.locate(error, Spot::Cell(row, name)))
    }

    /// Refuses the text of a cell that would be misread as a formula, such as a date in a CSV file.
    pub(crate) fn check_formula(&self, text: &str) -> Result<(), Error> {
        if matches!(self.origin, Origin::Csv(_)) { number::check_formula(text) } else { Ok(()) }
    }

    /// A column that has a number in every row.
    ///
    /// # Errors
    /// If the column is missing, or one of its cells is empty or not a number.
    pub fn numbers(&self, name: &str) -> Result<Vec<f64>, Error> {
        self.require(name)?;
        (0..self.rows).map(|row| self.number(row, name)?.ok_or_else(|| self.missing(row, name))).collect()
    }

    /// An error that points at a cell, or at its row if the cell is not there.
    pub fn error(&self, row: usize, column: &str, cause: impl AsRef<str>, remedy: impl AsRef<str>) -> Error {
        self.locate(Error::new(cause, remedy), Spot::Cell(row, column))
    }

    /// The error for a cell that is empty and must not be.
    pub(crate) fn missing(&self, row: usize, column: &str) -> Error {
        self.error(row, column, format!("{} is missing", quote(column)), "give it a value")
    }

    /// Places an error at a part of the table, unless it already has a place.
    pub(crate) fn locate(&self, error: Error, spot: Spot) -> Error {
        let error = match spot {
            Spot::Cell(0, _) if self.may_start_with_units() => {
                error.or_else("if this row holds units, delete it")
            }
            _ => error,
        };
        error.at(self.origin.place(&self.header, spot))
    }

    /// Whether the first row of a CSV file holds no number, though it has text above one in the second.
    fn may_start_with_units(&self) -> bool {
        matches!(self.origin, Origin::Csv(_))
            && self.columns.iter().all(|column| column.number(0).is_none())
            && self.columns.iter().any(|column| column.text(0).is_some() && column.number(1).is_some())
    }

    /// Turns the numbers in a column of names or labels into their text, if the table has that column.
    ///
    /// # Errors
    /// If a number is not finite, or is so large that floating point may have merged two names.
    pub fn spell_names(&mut self, name: &str) -> Result<(), Error> {
        /// From 2⁵³ on, floating point no longer has a number for each whole number.
        const INEXACT_FROM: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        let Some(column) = self.column(name) else { return Ok(()) };
        match column.find_number(|number| !number.is_finite() || number.abs() >= INEXACT_FROM) {
            Some((row, number)) if number.is_finite() => {
                let cause = format!(
                    "the name {} is a floating-point number that may have lost digits",
                    Cell::Number(number)
                );
                let remedy =
                    "give long names as text or as integers, so that different names do not become one";
                Err(self.error(row, name, cause, remedy))
            }
            Some((row, _)) => Err(self.missing(row, name)),
            None => {
                self.column_mut(name).into_iter().for_each(Column::spell_numbers);
                Ok(())
            }
        }
    }

    /// Places an error at the first cell of a column that holds `word`.
    pub(crate) fn blame(&self, error: Error, column: &str, word: &str) -> Error {
        let row = self.column(column).and_then(|column| column.row_of(word));
        self.locate(error, Spot::Cell(row.unwrap_or(0), column))
    }

    /// The index of a column, which is added if it is new.
    pub(crate) fn slot(&mut self, name: &str) -> usize {
        let index = self.header.insert(name).unwrap_or_else(|known| known) as usize;
        self.columns.resize_with(self.header.len(), Column::default);
        index
    }

    /// Adds a whole column, or replaces the one of that name.
    pub fn insert(&mut self, name: &str, column: Column) {
        let index = self.slot(name);
        self.rows = self.rows.max(column.len());
        self.columns[index] = column;
    }

    /// Adds a row of (column, cell) pairs.
    pub fn push<'a>(&mut self, cells: impl IntoIterator<Item = (&'a str, Cell<'a>)>) -> &mut Self {
        for (name, cell) in cells {
            let index = self.slot(name);
            self.columns[index].set(self.rows, &cell);
        }
        self.rows += 1;
        self
    }

    /// Sets the comment that a scenario file shows above the last row.
    pub fn comment(&mut self, comment: impl Into<String>) {
        self.comments.insert(self.rows.saturating_sub(1), comment.into());
    }

    pub(crate) fn comment_on(&self, row: usize) -> &str {
        self.comments.get(&row).map_or("", String::as_str)
    }
}

/// A table is serialized as its content alone, without comments or places.
impl Serialize for Table {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.columns().collect::<Vec<_>>().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<(String, Column)>::deserialize(deserializer).map(Self::from_iter)
    }
}

impl<S: AsRef<str>> FromIterator<(S, Column)> for Table {
    fn from_iter<I: IntoIterator<Item = (S, Column)>>(columns: I) -> Self {
        let mut table = Self::default();
        columns.into_iter().for_each(|(name, column)| table.insert(name.as_ref(), column));
        table
    }
}
