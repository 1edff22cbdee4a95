//! The ranges of rates, and how much rounding a sum of probabilities may show.

use crate::{
    fault::{Fault, Part},
    number::Shortest,
};

/// The highest rate. With [`MIN_RATE`] it keeps sums, products and ratios of rates finite.
pub const MAX_RATE: f64 = 1e100;
/// The lowest rate other than zero.
pub const MIN_RATE: f64 = 1e-100;

/// How far from 1 a sum of probabilities that were rounded by hand may be, and still count as 1.
pub const ROUNDING_TOLERANCE: f64 = 1e-5;

/// Checks a rate. The error is the remedy.
pub(super) fn check_rate(rate: f64) -> Result<(), String> {
    if rate == 0.0 || (MIN_RATE..=MAX_RATE).contains(&rate) {
        Ok(())
    } else {
        Err(format!("a rate must be 0, or from {MIN_RATE:e} to {MAX_RATE:e}, not {}", Shortest(rate)))
    }
}

/// What some probabilities leave of 1. A remainder that floating-point addition alone can explain, as that
/// of 0.7 + 0.2 + 0.1, is exactly 0.
pub(super) fn remainder(probabilities: impl ExactSizeIterator<Item = f64>) -> f64 {
    let rounding_error = f64::EPSILON * probabilities.len() as f64;
    let left = 1.0 - probabilities.sum::<f64>();
    if left > rounding_error { left } else { 0.0 }
}

/// The factor that brings probabilities which sum to `total` down to a sum of at most 1. They belong to
/// the neuron of this index and name, and `what` says whether to its synapses or its triggers.
pub(super) fn scale_to_one(total: f64, index: usize, name: &str, what: &str) -> Result<f64, Fault> {
    if total <= 1.0 + ROUNDING_TOLERANCE {
        return Ok(1.0 / total.max(1.0));
    }
    // Seven digits show the excess, and hide the noise of the addition.
    let shown = Shortest(format!("{total:.6e}").parse().unwrap_or(total));
    let cause = format!("the probabilities of the {what} from neuron {name:?} sum to {shown}");
    Err(Fault::new(Part::Neuron(index), cause, "lower them to a sum of at most 1"))
}
