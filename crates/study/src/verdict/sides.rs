//! The two sides of a study, read row by row.

use crate::Mark;
use crate::observation::{Measured, Observation};
use crate::prediction::Prediction;
use crate::rows::{Index, Subject};
use crate::text::rounded;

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

    /// The neuron of a row of q or frequency; `None` for any other row.
    pub(super) fn primary_neuron(&self, row: usize) -> Option<usize> {
        match self.index.subject(row) {
            Subject::Neuron(reading) if reading.quantity == self.index.quantities[0] => {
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

    /// For a theory that is an approximation, its largest measured error in each quantity of the neurons.
    pub(super) fn approximation_error(&self) -> Option<String> {
        if self.prediction.theory.exact {
            return None;
        }
        let worst = |&quantity| {
            let rows = (0..self.index.len()).filter(|&row| self.index.label(row).1 == quantity);
            let errors = rows.filter_map(|row| Some((self.theory(row)? - self.estimate(row)?, row)));
            let (error, row) = errors.max_by(|a, b| a.0.abs().total_cmp(&b.0.abs()))?;
            let half_width = self.measured(row)?.half_width();
            Some(format!("{} ± {} in {}", rounded(error, 2), rounded(half_width, 2), self.subject(row)))
        };
        let errors: Vec<_> = self.index.quantities.iter().filter_map(worst).collect();
        (!errors.is_empty())
            .then(|| format!("the approximation's largest measured errors are {}", errors.join(", ")))
    }
}
