//! Checks for rows of a CSV file that can be read, but are probably not what they would be taken for.

use super::{
    chunk::Flaw,
    column::Column,
    content::Table,
    header::{Columns, Header, HeaderRow},
    number::is_number,
    origin::Spot,
    placeholder::spreadsheet_error,
};
use crate::error::Error;

/// The most columns that a user might name after cells of the first row of data: an edge's two ends, its
/// weight and its sign. A row that has more of the names that a caller knows is a header, even of numbers.
const MOST_MISTAKEN_NAMES: usize = 4;

/// The usual names for the columns of an edge's ends. A row of these is a header, even in a net that has
/// neurons called `source` and `target`.
const USUAL_ENDS: [&str; 10] =
    ["from", "to", "source", "target", "origin", "destination", "src", "dst", "pre", "post"];

pub(crate) fn is_usual_end(name: &str) -> bool {
    USUAL_ENDS.iter().any(|usual| usual.eq_ignore_ascii_case(name))
}

/// Each column that was read and has a name in the file: its name in the table and in the file, and its cells.
fn named_columns<'a>(table: &'a Table, header: &'a Header) -> Vec<(&'a str, &'a str, &'a Column)> {
    let names = header.names.iter().zip(&header.written);
    names.filter_map(|(name, written)| Some((name.as_str(), written.as_str(), table.column(name)?))).collect()
}

/// Refuses a row that repeats the header, as where two files were joined.
pub(super) fn check_repeated_header(table: &Table, header: &Header) -> Result<(), Error> {
    let columns = named_columns(table, header);
    // In a table of one column, a cell may well be the same word as the column's name.
    let [(name, written, column), _, ..] = columns[..] else { return Ok(()) };
    let Some(first) = column.row_of(written) else { return Ok(()) };
    let repeats = |&row: &usize| columns.iter().all(|(_, written, column)| column.text(row) == Some(written));
    match (first..table.rows()).find(repeats) {
        Some(row) => Err(table.error(row, name, "this row repeats the header", "delete it")),
        None => Ok(()),
    }
}

/// Refuses a header that may be the first row of data, and was only found because the user named columns
/// after its cells. A name looks like data if it is a number, or comes again further down its column.
pub(super) fn check_header_is_no_data(table: &Table, header: &Header, known: Columns) -> Result<(), Error> {
    let columns = named_columns(table, header);
    let is_data = |(_, written, column): &&(&str, &str, &Column)| {
        is_number(written) || (column.row_of(written).is_some() && !is_usual_end(written))
    };
    let mut sought: Vec<_> = columns.iter().filter(|(name, ..)| known.names().any(|n| n == *name)).collect();
    if sought.len() > MOST_MISTAKEN_NAMES {
        return Ok(());
    } else if sought.is_empty() {
        sought.extend(&columns);
    }
    // One such name is no evidence: a column `spam` may hold the labels `spam` and `ham`.
    if sought.iter().all(is_data) && columns.iter().filter(is_data).count() > 1 {
        return Err(table.header_looks_like_data());
    }
    Ok(())
}

impl Table {
    /// The error for a header that may be the first row of a table that has none.
    pub(crate) fn header_looks_like_data(&self) -> Error {
        let cause = "this row looks like data, not like a header, and would be lost if it were taken for one";
        self.locate(HeaderRow::Unstated.refusal(cause), Spot::Header(None))
    }
}

/// Refuses a row that starts with `#` among others that do not. It may be commented out, or hold such a name.
pub(super) fn check_comments(table: &Table) -> Result<(), Error> {
    let is_marked = |text: &str| text.starts_with('#');
    let first_column = table.columns().next().filter(|(_, column)| column.vocabulary().any(is_marked));
    let Some((name, column)) = first_column else { return Ok(()) };
    let first_row = |marked| (0..table.rows()).find(|&row| column.text(row).is_some_and(is_marked) == marked);
    match (first_row(true), first_row(false)) {
        (Some(row), Some(_)) => {
            let error = column.text(row).and_then(spreadsheet_error).unwrap_or_else(|| Flaw::Comment.error());
            Err(table.locate(error, Spot::Cell(row, name)))
        }
        _ => Ok(()),
    }
}

/// Refuses a last row that is labelled as a total and holds the sums of the rows above it.
pub(super) fn check_totals(table: &Table) -> Result<(), Error> {
    /// A spreadsheet may show a total with fewer digits than it has.
    const RELATIVE_TOLERANCE: f64 = 0.01;
    let last = table.rows().saturating_sub(1);
    let is_label = |text: &str| {
        matches!(text.trim_end_matches(['s', 'S', ':']).to_lowercase().as_str(), "total" | "grand total")
    };
    let Some((name, _)) = table.columns().find(|(_, column)| column.text(last).is_some_and(is_label)) else {
        return Ok(());
    };
    let ends_in_sum = |(_, column): (&str, &Column)| {
        let sum: f64 = (0..last).filter_map(|row| column.number(row)).sum();
        Some((column.number(last)? - sum).abs() <= RELATIVE_TOLERANCE * sum.abs())
    };
    let verdicts: Vec<bool> = table.columns().filter_map(ends_in_sum).collect();
    if last < 2 || verdicts.is_empty() || verdicts.contains(&false) {
        return Ok(());
    }
    let remedy = "delete it or, if it is data, move it up";
    Err(table.error(last, name, "the last row holds the totals of the others", remedy))
}
