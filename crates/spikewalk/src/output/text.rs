//! Words, numbers and columns for people to read.

use comfy_table::{CellAlignment, Table, presets};
use spikewalk_scenario::printable;

/// A user's name inside a sentence.
pub(crate) fn quoted(name: &str) -> String {
    format!("{name:?}")
}

/// The first few of some names, and how many more there are; `None` if there are none.
pub(crate) fn listed<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<String> {
    let first: Vec<_> = names.by_ref().take(5).map(quoted).collect();
    let more = names.count();
    let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
    (!first.is_empty()).then(|| first.join(", ") + &rest)
}

/// Aligned columns under a header. A column is aligned to the right if `numeric` says so.
pub(crate) fn columns(
    header: &[&str],
    numeric: impl Fn(usize) -> bool,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(header.iter().map(|name| printable(name)));
    for row in rows {
        table.add_row(row.iter().map(|cell| printable(cell)));
    }
    for (at, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_cell_alignment(if numeric(at) { CellAlignment::Right } else { CellAlignment::Left });
    }
    table.trim_fmt()
}
