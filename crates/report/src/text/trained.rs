//! The scores of a trained net.

use super::write_rows;
use crate::Render;
use spikewalk_study::Cell;
use spikewalk_study::text::{printable, rounded};
use spikewalk_synthesis::train::{Score, Trained};
use std::io::{self, Write};

impl Render for Trained {
    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        write_rows(self, out)?;
        let Self { neurons, weights, iterations, starts, seed, .. } = self;
        writeln!(
            out,
            "\nnet: {neurons} neurons, {weights} weights, highest load {}",
            rounded(self.max_load, 3)
        )?;
        writeln!(out, "search: {iterations} steps, starts {starts}, seed {seed}")?;
        self.notes.iter().try_for_each(|note| writeln!(out, "note: {}", printable(note)))
    }

    fn header(&self) -> Vec<String> {
        ["name", "split", "rows", "accuracy", "rms_error", "r_squared"].map(String::from).into()
    }

    fn rows(&self) -> impl Iterator<Item = impl IntoIterator<Item = Cell<'_>>> {
        self.targets.iter().flat_map(|target| {
            let splits = [("training", Some(&target.training)), ("held out", target.held_out.as_ref())];
            splits.into_iter().filter_map(|(split, score)| {
                let Score { rows, accuracy, rms_error, r_squared, .. } = *score?;
                let names = [Cell::Text(&target.name), Cell::Text(split), Cell::Whole(rows as i64)];
                Some(names.into_iter().chain([accuracy, rms_error, r_squared].map(Cell::from)))
            })
        })
    }
}
