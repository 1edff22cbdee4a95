//! A comparison as a table for people, or as CSV.

use super::outcome::write_table;
use crate::Render;
use spikewalk_study::{Cell, Comparison, Row};
use std::io::{self, Write};

impl Render for Comparison {
    fn header(&self) -> Vec<String> {
        self.outcome.header()
    }

    fn rows(&self) -> impl Iterator<Item = impl IntoIterator<Item = Cell<'_>>> {
        self.outcome.rows()
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let first = self.outcome.results.index().quantities[0];
        let size = |row: &Row| row.estimate.filter(|_| row.quantity == first).map(f64::abs);
        write_table(&self.outcome, (&format!("whose {first} differs most"), &size), &self.remarks(), out)
    }
}
