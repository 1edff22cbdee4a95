//! The rows and remarks of predictions.

use super::{Predictions, TargetScore};
use crate::Cell;
use serde::{Serialize, Serializer, ser::SerializeMap};
use spikewalk_study::serialize_rows;

impl Predictions {
    /// Each target's classes, and its row numbers with their answers: from spikes, or else from theory.
    pub fn by_target(&self) -> impl Iterator<Item = (&[String], Vec<(f64, f64)>)> {
        self.targets.iter().enumerate().map(|(index, target)| {
            let own = self.answers.iter().skip(index).step_by(self.targets.len());
            let values =
                own.filter_map(|answer| Some((answer.row as f64, answer.estimate.or(answer.theory)?)));
            (&target.classes[..], values.collect())
        })
    }

    /// The scores, the seed and the notes, a line each.
    pub fn remarks(&self) -> Vec<String> {
        let scores = self.scores.iter().flat_map(|TargetScore { name, theory, spikes, agreement }| {
            let kinds = [("theory", theory), ("spikes", spikes), ("spikes against theory", agreement)];
            kinds
                .into_iter()
                .filter_map(move |(kind, score)| Some(format!("{name}, {kind}: {}", score.as_ref()?)))
        });
        let notes = self.notes.iter().map(|note| format!("note: {note}"));
        scores.chain(self.seed.map(|seed| format!("seed: {seed}"))).chain(notes).collect()
    }

    /// The names of the columns.
    pub fn columns(&self) -> Vec<String> {
        ["row", "name", "actual", "theory", "estimate", "low", "high", "note"].map(String::from).into()
    }

    /// The rows, each with one cell for each column.
    pub fn cells(&self) -> impl Iterator<Item = impl IntoIterator<Item = Cell<'_>>> {
        self.answers.iter().zip(self.targets.iter().zip(&self.labels).cycle()).map(
            |(answer, (target, labels))| {
                let class = |value: f64| labels.get(value as usize);
                let cell = |value: Option<f64>| {
                    value.and_then(class).map_or(value.into(), |class| Cell::Text(class))
                };
                [
                    Cell::Whole(answer.row as i64),
                    Cell::Text(&target.column),
                    cell(answer.actual),
                    cell(answer.theory),
                    cell(answer.estimate),
                    answer.interval.map(|interval| interval.0).into(),
                    answer.interval.map(|interval| interval.1).into(),
                    answer.note.as_deref().map_or(Cell::Empty, Cell::Text),
                ]
            },
        )
    }
}

impl Serialize for Predictions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("scores", &self.scores)?;
        map.serialize_entry("notes", &self.notes)?;
        map.serialize_entry("results", &serialize_rows(self.columns(), || self.cells()))?;
        map.serialize_entry("seed", &self.seed)?;
        map.serialize_entry("interrupted", &self.interrupted)?;
        map.end()
    }
}
