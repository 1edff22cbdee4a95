//! The summary of a compiled Eisman net.

use crate::Render;
use spikewalk_study::{Cell, text::rounded};
use spikewalk_synthesis::compile::{self, Compiled};
use std::io::{self, Write};

/// The table is a summary, and the one row is the value.
impl Render for Compiled {
    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let at = if self.variables.is_empty() { "" } else { " at the default parameters" };
        writeln!(out, "result: {} {}{at}", self.quantity.name(), rounded(self.value, 10))?;
        writeln!(out, "neurons: {}, axons: {}, rank: {}", self.neurons, self.axons, self.rank)?;
        if self.settling_time.is_finite() {
            writeln!(out, "settling time, in memories: {}", rounded(self.settling_time, 2))?;
        }
        self.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))
    }

    fn header(&self) -> Vec<String> {
        ["name", "quantity", "theory"].map(String::from).into()
    }

    fn rows(&self) -> impl Iterator<Item = impl IntoIterator<Item = Cell<'_>>> {
        [[Cell::Text(compile::RESULT), Cell::Text(self.quantity.name()), Some(self.value).into()]].into_iter()
    }
}
