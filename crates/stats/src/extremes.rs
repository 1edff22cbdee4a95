//! The largest of many noisy estimates, which overstates the largest true value.

/// An estimate of the largest true value behind positive `values`, whose logarithms have the standard
/// error `noise`.
///
/// The *rivals* of the largest value are those within `window` standard errors of it. If n rivals were truly equal,
/// the largest would lie up to √(2 ln n) standard errors too high. They are seldom equal, so half of that is
/// taken off, or all but 1.3 standard errors if that is more. A value without rivals stays as it is.
pub(crate) fn true_maximum(values: impl Iterator<Item = f64> + Clone, noise: f64, window: f64) -> f64 {
    let largest = values.clone().fold(0.0, f64::max);
    let bar = largest * (-window * noise).exp();
    let rivals = values.filter(|&value| value >= bar).count().max(1);
    let excess = (2.0 * (rivals as f64).ln()).sqrt();
    largest * (-noise * (excess / 2.0).max(excess - 1.3)).exp()
}

#[test]
fn only_a_maximum_with_rivals_is_lowered_and_never_below_the_truth() {
    use rand::RngExt;
    use statrs::distribution::{ContinuousCDF, Normal};

    let mut generator = crate::Seed::new(1, 0).stream(0);
    let noisy = |_| (0.1 * Normal::standard().inverse_cdf(generator.random())).exp();
    let ones: Vec<f64> = (0..10_000).map(noisy).collect();
    let seen = ones.iter().copied().fold(0.0, f64::max);
    assert!((1.0..0.9 * seen).contains(&true_maximum(ones.iter().copied(), 0.1, 2.0)));
    assert_eq!(true_maximum(ones.iter().copied().chain([3.0]), 0.1, 2.0), 3.0);
}
