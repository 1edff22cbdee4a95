//! Critical values of Student's t distribution.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};
use std::{cell::RefCell, collections::HashMap};

/// From so many degrees of freedom on, a series about the normal law is exact to seven digits. The library's
/// inversion goes wrong at some counts in the millions.
const NEARLY_NORMAL: usize = 2000;

/// The value that |t| exceeds with probability `level`, at `freedom` degrees of freedom.
/// It is infinite without any.
pub fn critical_value(level: f64, freedom: usize) -> f64 {
    thread_local! {
        // The inversion takes microseconds, and a sweep asks for the same few values at every point.
        static KNOWN: RefCell<HashMap<(u64, usize), f64>> = RefCell::default();
    }
    let invert = || match freedom {
        NEARLY_NORMAL.. => fisher_expansion(normal_critical_value(level), freedom as f64),
        _ => StudentsT::new(0.0, 1.0, freedom as f64).map_or(f64::INFINITY, |t| -t.inverse_cdf(level / 2.0)),
    };
    KNOWN.with_borrow_mut(|known| *known.entry((level.to_bits(), freedom)).or_insert_with(invert))
}

/// The value that the magnitude of a standard normal variable exceeds with probability `level`.
pub(crate) fn normal_critical_value(level: f64) -> f64 {
    -Normal::standard().inverse_cdf(level / 2.0)
}

/// The quantile of t from that of the normal law, `z` (Abramowitz and Stegun, formula 26.7.5).
fn fisher_expansion(z: f64, freedom: f64) -> f64 {
    let square = z * z;
    let first = (square + 1.0) / 4.0;
    let second = ((5.0 * square + 16.0) * square + 3.0) / 96.0;
    let third = (((3.0 * square + 19.0) * square + 17.0) * square - 15.0) / 384.0;
    z * (1.0 + (first + (second + third / freedom) / freedom) / freedom)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn critical_values_match_closed_forms_in_the_far_tail() {
        assert!((critical_value(0.05, 10) - 2.228_139).abs() < 1e-6);
        for level in [0.05, 1e-5, 1e-10_f64] {
            let two_degrees = (1.0 - level) * (2.0 / (level * (2.0 - level))).sqrt();
            assert!((critical_value(level, 2) / two_degrees - 1.0).abs() < 1e-5, "{level}");
        }
    }

    #[test]
    fn critical_values_fall_smoothly_to_those_of_the_normal_law() {
        for (level, normal) in [(0.05, 1.959_964), (1e-9, 6.109_410)] {
            let step = critical_value(level, NEARLY_NORMAL - 1) - critical_value(level, NEARLY_NORMAL);
            assert!((0.0..2e-5).contains(&step), "{step}");
            for freedom in (1..=100).map(|count| 100_000 * count - 1) {
                let excess = critical_value(level, freedom) - normal;
                assert!((-1e-6..1e-3).contains(&excess), "{excess} at {freedom}");
            }
        }
    }
}
