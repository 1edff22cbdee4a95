//! Each test is a case that only one rule decides.

use super::*;

const LONGEST: u32 = 1 << 24;

/// An attempt with nothing wrong and plenty of budget.
fn sound() -> Diagnostics {
    Diagnostics {
        memory: 8192,
        relative_bias: 0.001,
        remainder: 0.1,
        affordable: 1e4,
        spare: 1e2,
        ..Diagnostics::default()
    }
}

fn next(run: Diagnostics) -> Option<u32> {
    next_memory(&run, LONGEST)
}

#[test]
fn a_bias_that_is_large_in_itself_or_beside_the_errors_lengthens_the_memory() {
    assert_eq!(next(sound()), None);
    for (relative_bias, remainder) in [(0.1, 0.1), (0.001, 1.2)] {
        // Four times the memory is needed.
        assert!(next(Diagnostics { relative_bias, remainder, ..sound() }).unwrap() >= 4 * 8192);
    }
}

#[test]
fn the_budget_and_the_room_bound_the_memory() {
    let biased = Diagnostics { relative_bias: 10.0, ..sound() };
    assert_eq!(next(Diagnostics { affordable: 5.0, ..biased }), Some(4 * 8192));
    assert_eq!(next(Diagnostics { affordable: 1.5, ..biased }), None);
    assert_eq!(next_memory(&biased, 8192), None);
    assert!(f64::from(longest_memory(1_000_000, 8)) * 8e6 <= 8e9);
}

#[test]
fn replicas_that_differ_get_a_longer_memory_while_that_is_cheap() {
    let split = Diagnostics { is_split: true, relative_bias: 10.0, ..sound() };
    assert_eq!(next(split), Some(8 * 8192));
    assert_eq!(next(Diagnostics { spare: 1.0, ..split }), None);
}

#[test]
fn a_swing_that_outlasts_a_longer_memory_is_an_oscillation() {
    let swinging = Diagnostics { swing: 0.1, relative_bias: 10.0, ..sound() };
    assert_eq!(next(swinging), Some(4 * 8192));
    assert_eq!(next(Diagnostics { earlier_swing: 0.4, ..swinging }), Some(4 * 8192));
    assert_eq!(next(Diagnostics { earlier_swing: 0.11, ..swinging }), None);
}

#[test]
fn a_net_that_froze_is_tried_once_at_a_long_memory() {
    let frozen = Diagnostics { is_frozen: true, ..sound() };
    assert_eq!(next(frozen), Some(1 << 18));
    assert_eq!(next(Diagnostics { memory: 1 << 18, ..frozen }), None);
    assert_eq!(next(Diagnostics { affordable: 40.0, ..frozen }), None);
}

#[test]
fn the_first_memory_fits_the_time_and_the_warm_up() {
    assert_eq!(first_memory(None, None), VOLLEYS_FROM);
    assert_eq!(first_memory(Some(1024.0 * 300.0), None), 256);
    assert_eq!(first_memory(Some(1e10), None), 1 << 18);
    assert_eq!(first_memory(Some(1e10), Some(16.0 * 600.0)), 512);
    assert_eq!(first_memory(None, Some(0.0)), 64);
}

/// The mean and the variance of the level of the square-root net, from its birth-and-death chain.
fn square_root(ratio: f64, memory: u32) -> (f64, f64) {
    let (input, slots) = (ratio / (1.0 + ratio), f64::from(memory));
    let fires = |level: f64| input + (1.0 - 2.0 * input) * level * (1.0 - level);
    let mut law = vec![(0.0, 1.0)];
    for ones in 1..=memory {
        let ((below, chance), level) = (law[law.len() - 1], f64::from(ones) / slots);
        law.push((level, chance * (1.0 - below) * fires(below) / (level * (1.0 - fires(level)))));
    }
    let moment = |power: i32| law.iter().map(|(level, chance)| level.powi(power) * chance).sum::<f64>();
    let mean = moment(1) / moment(0);
    (mean, moment(2) / moment(0) - mean * mean)
}

#[test]
fn the_bounds_on_the_bias_hold_for_the_exact_square_root() {
    for (ratio, memory) in [(2.0, 64), (9.0, 128), (0.05, 512)] {
        let ((long, variance), (short, _)) = (square_root(ratio, memory), square_root(ratio, memory / 8));
        let limit = 1.0 / (1.0 + f64::sqrt(ratio).recip());
        let correction = (long - short) / 7.0;
        let relative = bias_from_noise(long, variance, memory).max(correction.abs() / (long * (1.0 - long)));
        let bound = remaining_share(relative, memory) * correction.abs();
        assert!(converges(relative) && (long + correction - limit).abs() <= bound, "at {ratio}");
    }
    // Here the correction is under a tenth of the bias, and only the noise tells.
    let ((long, variance), (short, _)) = (square_root(1e-4, 64), square_root(1e-4, 8));
    assert!((long - short) / 7.0 < 0.1 * (0.01 / 1.01 - long));
    assert!(!converges(bias_from_noise(long, variance, 64)));
}

#[test]
fn noise_is_neither_a_split_nor_a_swing() {
    // A level of independent pulses at a memory of 8, and one that takes 100 memories to forget at 1,024.
    assert!(!swings(0.25 / 8.0, 8, 2.0) && !swings(100.0 / 8192.0, 1024, 100.0));
    assert!(swings(0.05, 8192, 2.0));
    assert!(is_split(0.1, 1e-4, 20.0));
    assert!(!is_split(0.1, 1e-4, 2.0) && !is_split(0.01, 0.03, 20.0) && !is_split(1e-6, 0.0, 20.0));
}
