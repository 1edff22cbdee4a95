//! Critical values of Student's t distribution.

use statrs::distribution::{ContinuousCDF, StudentsT};
use std::{cell::RefCell, collections::HashMap};

/// The value that |t| exceeds with probability `level`, at `freedom` degrees of freedom.
/// It is infinite without any.
pub fn critical_value(level: f64, freedom: usize) -> f64 {
    thread_local! {
        // The inversion takes microseconds, and a sweep asks for the same few values at every point.
        static KNOWN: RefCell<HashMap<(u64, usize), f64>> = RefCell::default();
    }
    let invert =
        || StudentsT::new(0.0, 1.0, freedom as f64).map_or(f64::INFINITY, |t| -t.inverse_cdf(level / 2.0));
    KNOWN.with_borrow_mut(|known| *known.entry((level.to_bits(), freedom)).or_insert_with(invert))
}

#[test]
fn critical_values_match_closed_forms_in_the_far_tail() {
    assert!((critical_value(0.05, 10) - 2.228_139).abs() < 1e-6);
    for level in [0.05, 1e-5, 1e-10_f64] {
        let two_degrees = (1.0 - level) * (2.0 / (level * (2.0 - level))).sqrt();
        assert!((critical_value(level, 2) / two_degrees - 1.0).abs() < 1e-5, "{level}");
    }
    // The normal law's value at 1e-9 is 6.1094, and the first correction is (z³ + z) / 4ν.
    assert!((critical_value(1e-9, 10_000) - 6.1153).abs() < 1e-3);
}
