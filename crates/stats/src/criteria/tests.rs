//! Each formula against a case that is worked out by hand. `tests/measure.rs` shows what goes wrong in a run
//! without each criterion.

use super::*;

/// Eight replicas that have each measured 50 effective samples of 20 time units.
const SETTLED: Diagnostics = Diagnostics {
    replicas: 8.0,
    warmup: 100.0,
    time: 1000.0,
    steady_from: 0.0,
    samples: 50.0,
    is_of_sums: false,
    groups: 48.0,
    start_bias: 0.2,
    first_batch: 0.3,
    backlog: 0.1,
    transit: 5.0,
    circling: 5.0,
};

#[track_caller]
fn assert_near(value: f64, expected: f64) {
    assert!((value / expected - 1.0).abs() < 1e-3, "{value} is not {expected}");
}

#[test]
fn a_settled_run_meets_every_criterion_of_validity() {
    for criterion in [schedule, transit, start, samples, circling] {
        assert!(!criterion(&SETTLED).is_unmet(), "{:?}", criterion(&SETTLED));
    }
}

#[test]
fn the_warm_up_is_four_relaxation_times_or_as_many_as_the_start_needs() {
    assert_eq!(warm_up(&SETTLED), (Criterion::Start, 40.0));
    assert_eq!(
        warm_up(&Diagnostics { transit: 300.0, steady_from: 7.0, ..SETTLED }),
        (Criterion::Transit, 1207.0)
    );
    assert_near(warm_up(&Diagnostics { start_bias: 0.1 * 9f64.exp(), ..SETTLED }).1, 90.0);
    assert!(warm_up(&Diagnostics { first_batch: 1.5, ..SETTLED }).1 > SETTLED.warmup);
    assert!(warm_up(&Diagnostics { backlog: 1.5, ..SETTLED }).1 > SETTLED.warmup);
}

#[test]
fn a_start_that_still_shows_is_outlasted() {
    assert_near(start(&Diagnostics { warmup: 0.0, start_bias: 0.6, ..SETTLED }).factor, 9.0);
    assert_near(start(&Diagnostics { warmup: 10.0, start_bias: 0.6 * 1f64.exp(), ..SETTLED }).factor, 9.0);
    assert_near(start(&Diagnostics { first_batch: 2.0, ..SETTLED }).factor, 4.0);
}

#[test]
fn what_has_yet_to_happen_is_waited_for() {
    assert_near(schedule(&Diagnostics { steady_from: 200.0, ..SETTLED }).factor, 20.0);
    assert_near(transit(&Diagnostics { transit: 525.0, ..SETTLED }).factor, 2.0);
    assert_near(circling(&Diagnostics { circling: 250.0, ..SETTLED }).factor, 4.0);
    assert_near(rare_intervals(1e4, 8e3).factor, 16.0);
}

#[test]
fn samples_count_only_in_enough_groups() {
    assert_near(samples(&Diagnostics { samples: 4.0, ..SETTLED }).factor, 4.0);
    assert_near(samples(&Diagnostics { samples: 4.0, is_of_sums: true, ..SETTLED }).factor, 2.0);
    assert_near(samples(&Diagnostics { samples: 0.0, ..SETTLED }).factor, 16.0);
    assert_near(samples(&Diagnostics { groups: 8.0, ..SETTLED }).factor, 2.0);
    assert_near(skew(&SETTLED, None).factor, 2.5);
    assert_near(skew(&SETTLED, Some(500.0)).factor, 8.0);
}

#[test]
fn power_needs_the_critical_value_and_a_margin() {
    // With endless degrees of freedom, the critical value at 5% is 1.96.
    assert_near(power(&[2.0, 100.0], 1e9, 0.05, 100_000_000).factor, (3.71_f64 / 2.0).powi(2));
    assert!(power(&[4.0], 1e9, 0.05, 10).factor > 1.0 && power(&[4.0], 1e9, 0.05, 100).factor < 1.0);
    assert_near(precision(0.03, 0.01).factor, 9.0);
}

#[test]
fn episodes_are_waited_for_while_they_are_cheap_or_weighty() {
    assert_near(episodes(500.0, 0.0, 1e3).factor, 4.0);
    assert_near(episodes(0.0, 0.5, 1e9).factor, 8.0);
    assert!(!episodes(0.0, 0.01, 2e6).is_unmet());
}
