//! The two sides of a study, read row by row.

use crate::observation::{Measured, Observation};
use crate::prediction::Prediction;
use crate::rows::{Index, Subject};
use crate::text::rounded;
use crate::{Mark, Quantity};

#[derive(Clone, Copy)]
pub(super) struct Sides<'a> {
    pub(super) prediction: &'a Prediction,
    pub(super) observation: &'a Observation<'a>,
    pub(super) index: &'a Index,
}

impl Sides<'_> {
    pub(super) fn theory(&self, row: usize) -> Option<f64> {
        Some(self.prediction.values[row]).filter(|value| value.is_finite())
    }

    pub(super) fn measured(&self, row: usize) -> Option<Measured> {
        self.observation.measure(self.index.place(row)).ok()
    }

    pub(super) fn estimate(&self, row: usize) -> Option<f64> {
        self.measured(row).map(|measured| measured.value())
    }

    /// The neuron or set of a row of q or frequency; `None` for any other row.
    pub(super) fn primary_neuron(&self, row: usize) -> Option<usize> {
        match self.index.subject(row) {
            Subject::Neuron(reading) if reading.quantity == self.index.primary => {
                Some(reading.neuron as usize)
            }
            _ => None,
        }
    }

    /// The standard errors between theory and estimate; NaN if the row lacks either.
    pub(super) fn deviation(&self, row: usize) -> f32 {
        match (self.theory(row), self.observation.measure(self.index.place(row))) {
            (Some(theory), Ok(measured)) => {
                // Of the values within the theory's own numerical error, the nearest to the estimate counts.
                let error = self.prediction.inexact(row).error;
                measured.deviation(measured.value().max(theory - error).min(theory + error)) as f32
            }
            // A finite mean for a potential that grows is wrong in kind.
            (Some(_), Err(Mark::Saturated)) => f32::INFINITY,
            _ => f32::NAN,
        }
    }

    /// What a row is of, such as `q(a) at time 2`.
    pub(super) fn subject(&self, row: usize) -> String {
        let (name, quantity) = self.index.label(row);
        let time = self.index.times.get(self.index.place(row).instant);
        format!("{quantity}({name}){}", time.map(|time| format!(" at time {time}")).unwrap_or_default())
    }

    /// For a theory that is an approximation, its largest measured error in each quantity of the approximate rows.
    pub(super) fn approximation_error(&self) -> Option<String> {
        let worst = |&quantity| {
            let rows = self
                .prediction
                .approximate
                .iter()
                .copied()
                .filter(|&row| self.index.label(row).1 == quantity);
            let errors = rows.filter_map(|row| Some((self.theory(row)? - self.estimate(row)?, row)));
            let (error, row) = errors.max_by(|a, b| a.0.abs().total_cmp(&b.0.abs()))?;
            let half_width = self.measured(row)?.half_width();
            Some(format!("{} ± {} in {}", rounded(error, 2), rounded(half_width, 2), self.subject(row)))
        };
        let errors: Vec<_> =
            self.index.quantities.iter().chain([&Quantity::Value]).filter_map(worst).collect();
        (!errors.is_empty())
            .then(|| format!("the approximation's largest measured errors are {}", errors.join(", ")))
    }

    /// If all the `differing` rows are approximate, the largest of their errors, in words.
    pub(super) fn only_approximate(&self, differing: &[usize]) -> Option<String> {
        if !differing.iter().all(|&row| self.prediction.is_approximate(row)) {
            return None;
        }
        let error = |&row: &usize| Some((row, self.theory(row)?, self.estimate(row)?));
        let share = |&(_, theory, estimate): &(usize, f64, f64)| (theory / estimate - 1.0).abs();
        let size = differing.iter().filter_map(error).max_by(|a, b| share(a).total_cmp(&share(b)));
        let size = size.map(|worst @ (row, theory, estimate)| {
            let percent = Some(100.0 * share(&worst)).filter(|percent| percent.is_finite());
            let percent = percent.map(|percent| format!(" ({}%)", rounded(percent, 2))).unwrap_or_default();
            format!(", by up to {}{percent} in {}", rounded((theory - estimate).abs(), 2), self.subject(row))
        });
        (!differing.is_empty()).then(|| format!("only approximate rows differ{}", size.unwrap_or_default()))
    }
}
