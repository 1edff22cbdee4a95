//! Sums that keep what rounding would lose.

/// A sum in twice the usual precision, for balances in which large flows nearly cancel.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Sum {
    rounded: f64,
    lost: f64,
}

impl Sum {
    /// Adds a term, and keeps the rounding error of that addition (Knuth's two-sum).
    pub(crate) fn add(&mut self, term: f64) {
        let sum = self.rounded + term;
        let taken = sum - self.rounded;
        self.lost += (self.rounded - (sum - taken)) + (term - taken);
        self.rounded = sum;
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.add(other.rounded);
        self.lost += other.lost;
    }

    pub(crate) fn value(self) -> f64 {
        self.rounded + self.lost
    }
}
