//! The two ways to read a stream of pulses as a number.

use serde::Serialize;

/// What the numbers of a formula stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reading {
    /// Ones per zero. Each variable is 1 by default.
    Ratio,
    /// The share of ones. Each variable is 1/2 by default.
    Frequency,
}

impl Reading {
    /// The key of an input in a scenario, and the quantity in a result.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ratio => "ratio",
            Self::Frequency => "frequency",
        }
    }

    /// The number that a stream of this ratio stands for.
    pub(super) fn of(self, ratio: f64) -> f64 {
        match self {
            Self::Ratio => ratio,
            Self::Frequency => 1.0 / (1.0 + 1.0 / ratio),
        }
    }
}
