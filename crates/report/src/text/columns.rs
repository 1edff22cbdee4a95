//! Aligned columns for people to read.

use comfy_table::{CellAlignment, Table, presets};
use spikewalk_scenario::printable;

/// Aligned columns under a header. A column is aligned to the right if `numeric` says so.
pub fn columns(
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
