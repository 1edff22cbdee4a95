//! Derivatives as a table.

use super::write_rows;
use crate::Render;
use spikewalk_study::text::printable;
use spikewalk_study::{Cell, Sensitivities};
use std::io::{self, Write};

impl Render for Sensitivities {
    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        write_rows(self, out)?;
        writeln!(out)?;
        self.outcome.remarks().iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
    }

    fn header(&self) -> Vec<String> {
        self.columns()
    }

    fn rows(&self) -> impl Iterator<Item = impl IntoIterator<Item = Cell<'_>>> {
        self.cells()
    }
}
