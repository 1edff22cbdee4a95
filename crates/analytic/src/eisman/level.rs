//! One neuron's predicted frequency.

use crate::vector::underflow_error;

/// A neuron's shares of zeros and of ones. Both are kept, as 1 less a frequency near 1 has few digits.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Level {
    pub(super) shares: [f64; 2],
    /// The relative error of each share.
    errors: [f64; 2],
}

impl Level {
    pub(super) fn new(shares: [f64; 2], errors: [f64; 2]) -> Self {
        // A frozen neuron's shares are exact.
        let error =
            |at: usize| if shares.contains(&0.0) { 0.0 } else { errors[at] + underflow_error(shares[at]) };
        Self { shares: shares.map(|share| share.min(1.0)), errors: [error(0), error(1)] }
    }

    /// The share of ones.
    pub fn frequency(self) -> f64 {
        self.shares[1]
    }

    /// The ones per zero; `None` at frequency 1.
    pub fn ratio(self) -> Option<f64> {
        Some(self.shares[1] / self.shares[0]).filter(|ratio| ratio.is_finite())
    }

    /// An estimate of the frequency's relative error.
    pub fn frequency_error(self) -> f64 {
        self.errors[1]
    }

    /// An estimate of the ratio's relative error.
    pub fn ratio_error(self) -> f64 {
        self.errors[0] + self.errors[1]
    }
}
