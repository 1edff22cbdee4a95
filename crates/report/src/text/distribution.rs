//! Distributions as a table.

use super::columns;
use crate::Render;
use spikewalk_study::text::{printable, rounded};
use spikewalk_study::{Cell, Distribution, Statistic};
use std::io::{self, Write};

impl Render for Distribution {
    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        // The last column is the note, which is left out while it is empty.
        let note = Statistic::COLUMNS.len() - 1;
        let shown = note + usize::from(self.results.iter().any(|row| row.note.is_some()));
        let rows = self.results.iter().map(|row| row.cells().take(shown).map(|cell| cell.shown(4)).collect());
        writeln!(out, "{}\n", columns(&Statistic::COLUMNS[..shown], |at| (3..note).contains(&at), rows))?;
        if let Some(run) = &self.run.simulated {
            writeln!(
                out,
                "run: seed {}, {} replicas after warm-up {}",
                run.seed,
                run.replicas,
                rounded(run.warmup, 3)
            )?;
        }
        self.notes.iter().try_for_each(|note| writeln!(out, "note: {}", printable(note)))
    }

    fn header(&self) -> Vec<String> {
        Statistic::COLUMNS.map(String::from).into()
    }

    fn rows(&self) -> impl Iterator<Item = impl IntoIterator<Item = Cell<'_>>> {
        self.results.iter().map(Statistic::cells)
    }
}
