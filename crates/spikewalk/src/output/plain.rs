//! The rows of a result as they stand, for people and as JSON.

use super::{Render, columns};
use crate::Cell;
use serde::{Serialize, Serializer};
use std::io::{self, Write};

/// The most rows shown to people.
const SHOWN: usize = 200;

/// Writes the first rows, without the columns that are empty in all of them.
pub(crate) fn write_rows(result: &impl Render, out: &mut dyn Write) -> io::Result<()> {
    let (header, mut rest) = (result.header(), result.rows());
    let rows: Vec<Vec<_>> = rest.by_ref().take(SHOWN).map(|row| row.into_iter().collect()).collect();
    let any = |column: usize, is: fn(&Cell) -> bool| rows.iter().any(|row| is(&row[column]));
    let filled: Vec<_> = (0..header.len()).filter(|&at| any(at, |cell| *cell != Cell::Empty)).collect();
    let names: Vec<_> = filled.iter().map(|&at| header[at].as_str()).collect();
    let shown = rows.iter().map(|row| filled.iter().map(|&at| row[at].shown(5)).collect());
    let numeric = |at: usize| !any(filled[at], |cell| matches!(cell, Cell::Text(_)));
    writeln!(out, "{}", columns(&names, numeric, shown).trim_end())?;
    match rest.count() {
        0 => Ok(()),
        more => writeln!(out, "… and {more} more rows; `--format csv` gives all"),
    }
}

/// The rows as a list of objects.
pub(crate) fn serialize_rows(result: &impl Render) -> impl Serialize {
    struct Rows<'a, R>(&'a R);
    struct Row<'a>(&'a [String], Vec<Cell<'a>>);

    impl<R: Render> Serialize for Rows<'_, R> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let header = self.0.header();
            let row = |cells| Row(&header, cells);
            serializer.collect_seq(self.0.rows().map(|cells| row(cells.into_iter().collect())))
        }
    }

    impl Serialize for Row<'_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_map(self.0.iter().zip(&self.1))
        }
    }

    Rows(result)
}
