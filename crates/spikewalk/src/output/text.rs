//! Words, numbers and columns for people to read.

use comfy_table::{CellAlignment, Table, presets};
use spikewalk_scenario::{printable, round};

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

/// A number to so many significant digits, in the shorter of the usual forms.
pub(crate) fn rounded(value: f64, digits: usize) -> String {
    let value = round(value, digits);
    if value == 0.0 || (1e-4..1e6).contains(&value.abs()) { format!("{value}") } else { format!("{value:e}") }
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

#[test]
fn rounding_keeps_significant_digits() {
    let shown = [0.0, 0.43094548, -1234.5, 2.04e9, 9.96e-7].map(|value| rounded(value, 2));
    assert_eq!(shown, ["0", "0.43", "-1200", "2e9", "1e-6"]);
}
