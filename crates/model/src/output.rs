//! Outputs: values that a user defines from the quantities of neurons.

use crate::{formula::Formula, quantity::Reading};

/// A declared output: a formula over the long-run means of neurons.
#[derive(Debug, Clone)]
pub struct Output {
    /// The name of its row.
    pub name: String,
    /// The formula, with the parameters already replaced by their values.
    pub formula: Formula<Reading>,
}

impl Output {
    /// The distinct readings that the output depends on, in order of appearance.
    pub fn readings(&self) -> Vec<Reading> {
        self.formula.variables().into_iter().copied().collect()
    }

    /// The value, or `None` if a reading has none or the formula is undefined there.
    pub fn value(&self, read: impl Fn(Reading) -> Option<f64>) -> Option<f64> {
        Some(self.formula.evaluate(&|&reading| read(reading).unwrap_or(f64::NAN))).filter(|v| v.is_finite())
    }
}
