//! A document as TOML text.

use super::content::Document;
use crate::{
    error::printable,
    table::{Cell, Table},
};
use toml_writer::{ToTomlKey, ToTomlValue};

impl Document {
    /// The scenario file, with every table inline. Each number reads back exactly.
    pub fn to_toml(&self) -> String {
        let mut text = comment(&self.comment);
        for section in self.model().sections() {
            let (name, table) = (section.name, self.table(section.name));
            if section.has_rows {
                for row in 0..table.rows() {
                    text += &format!("\n{}[[{name}]]\n", comment(table.comment_on(row)));
                    table.columns().for_each(|(key, column)| entry(&mut text, key, &[column.get(row)]));
                }
            } else if table.header().len() > 0 {
                if !name.is_empty() {
                    text += &format!("\n[{name}]\n");
                }
                single(&mut text, table);
            }
        }
        text
    }
}

fn comment(text: &str) -> String {
    text.lines().map(|line| format!("# {}", printable(line)).trim_end().to_owned() + "\n").collect()
}

fn single(text: &mut String, table: &Table) {
    for (key, column) in table.columns() {
        entry(text, key, &column.cells().collect::<Vec<_>>());
    }
}

/// Writes one cell as a value and several as a list, leaving out the empty ones.
fn entry(text: &mut String, key: &str, cells: &[Cell]) {
    let value = |cell: &Cell| match cell {
        Cell::Empty => None,
        Cell::Number(_) => Some(cell.to_string().to_lowercase()),
        Cell::Text(text) => Some(text.to_toml_value()),
    };
    let key = key.to_toml_key();
    match cells.iter().filter_map(value).collect::<Vec<_>>().as_slice() {
        [] => {}
        [one] => *text += &format!("{key} = {one}\n"),
        several => *text += &format!("{key} = [{}]\n", several.join(", ")),
    }
}
