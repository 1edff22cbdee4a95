//! Arithmetic on slices of numbers.

/// The inner product.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Adds `factor` times `vector` to `sum`.
#[inline]
pub(crate) fn add(sum: &mut [f64], factor: f64, vector: &[f64]) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += factor * value);
}

/// Scales a law to a total of 1.
pub(crate) fn normalize(law: &mut [f64]) {
    let total: f64 = law.iter().sum();
    law.iter_mut().for_each(|probability| *probability /= total);
}

/// Numbers below this are too near underflow to have a relative error.
pub(crate) const UNDERFLOW: f64 = 1e-290;

/// The relative error that a number has from being near underflow, where digits are lost and iteration no
/// longer watches it. A number that is too small for floating point is simply 0.
pub(crate) fn underflow_error(value: f64) -> f64 {
    if value == 0.0 { 0.0 } else { 1e-14 * UNDERFLOW / value.abs() }
}

/// The difference between two numbers that are not negative, as a share of the larger.
#[inline]
pub(crate) fn relative_change(a: f64, b: f64) -> f64 {
    ((a - b) / a.max(b).max(UNDERFLOW)).abs()
}

/// The greatest [`relative_change`] between matching entries; NaN if any entry is.
pub(crate) fn greatest_change(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| relative_change(a, b)).max_by(f64::total_cmp).unwrap_or(0.0)
}
