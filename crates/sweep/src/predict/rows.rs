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

    /// The names of the columns. The probability of a class is named like `p(kind=oat)`.
    pub fn columns(&self) -> Vec<String> {
        let fixed = ["row", "name", "actual", "theory", "estimate", "low", "high", "note"].map(String::from);
        let probabilities = self.probability_columns().map(|(target, class)| {
            format!("p({}={})", self.targets[target].column, self.targets[target].classes[class])
        });
        fixed.into_iter().chain(probabilities).collect()
    }

    /// The index of the target and of the class for each column of probabilities.
    fn probability_columns(&self) -> impl Iterator<Item = (usize, usize)> {
        let targets = self.targets.iter().enumerate().filter(|_| self.has_probabilities);
        targets.flat_map(|(index, target)| (0..target.classes.len()).map(move |class| (index, class)))
    }

    /// A target's value as its column would hold it: a number, or a label in its own type.
    fn cell(&self, target: usize, value: Option<f64>) -> Cell<'_> {
        let Some(index) = value.filter(|_| self.targets[target].has_classes()) else { return value.into() };
        let label = &self.labels[target][index as usize];
        let number = || match self.targets[target].class_numbers.get(index as usize) {
            Some(&number) => Some(number),
            None => label.parse().ok().filter(|_| !self.targets[target].class_numbers.is_empty()),
        };
        match number().filter(|number: &f64| number.is_finite()) {
            Some(number) if number as i64 as f64 == number => Cell::Whole(number as i64),
            Some(number) => Cell::Number(number),
            None => Cell::Text(label),
        }
    }

    /// The rows, each with one cell for each column.
    pub fn cells(&self) -> impl Iterator<Item = impl IntoIterator<Item = Cell<'_>>> {
        self.answers.iter().zip((0..self.targets.len()).cycle()).map(move |(answer, target)| {
            let fixed = [
                Cell::Whole(answer.row as i64),
                Cell::Text(&self.targets[target].column),
                self.cell(target, answer.actual),
                self.cell(target, answer.theory),
                self.cell(target, answer.estimate),
                answer.interval.map(|(low, _)| low).into(),
                answer.interval.map(|(_, high)| high).into(),
                answer.note.as_deref().map_or(Cell::Empty, Cell::Text),
            ];
            let probabilities = self.probability_columns().map(move |(owner, class)| {
                answer.probabilities.as_ref().filter(|_| owner == target).map(|own| own[class]).into()
            });
            fixed.into_iter().chain(probabilities)
        })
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
