//! Irregular numbers for disturbing a state. They are fixed, so that the theory needs no seed.

/// A number between −1 and 1 that follows no symmetry of a net. Each odd trial mirrors the one before.
pub(super) fn scatter(trial: usize, index: usize) -> f64 {
    let turn = (index as f64 + 1.0).powi(2) * ((trial / 2) as f64 + 0.618_033_988_749_895).sqrt();
    (2.0 * turn.fract() - 1.0) * if trial.is_multiple_of(2) { 1.0 } else { -1.0 }
}
