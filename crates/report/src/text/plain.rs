//! The rows of a result as they stand, for people.

use super::columns;
use crate::Render;
use spikewalk_study::Cell;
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
        more => writeln!(out, "… and {more} more rows; the CSV has all"),
    }
}
