//! A quick cut of the calibration on random nets. The benchmark of the same name runs it at full size.

use crate::random::{Kind, Score, families};
use spikewalk::Verdict;

/// Validates the nets of the first `seeds` seeds in every family of a kind, and checks what holds in all
/// kinds. Each bound fails by chance about once in a thousand times.
fn checked(kind: Kind, seeds: u64) -> Score {
    let families = families().filter(|family| family.kind == kind);
    let score = Score { trials: families.flat_map(|family| family.score(0..seeds).trials).collect() };
    let faults = score.faults().collect::<Vec<_>>().join("\n");
    let coverage = score.coverage(|_| true).expect("some intervals are not marked");
    assert!(coverage.share >= 0.95 - 3.0 * coverage.standard_error, "{coverage:?}\n{faults}");
    assert!(coverage.share >= 0.8, "{coverage:?}\n{faults}");
    assert!(score.verdicts(Verdict::Disagree) <= 1, "{faults}");
    score
}

#[test]
fn ordinary_random_nets_get_true_intervals_and_verdicts() {
    let score = checked(Kind::Ordinary, 4);
    assert!(score.verdicts(Verdict::Inconclusive) <= 1, "{:#?}", score.faults().collect::<Vec<_>>());
}

#[test]
fn hard_random_nets_get_true_intervals_and_most_get_a_verdict() {
    let score = checked(Kind::Hard, 2);
    let inconclusive = score.verdicts(Verdict::Inconclusive);
    assert!(5 * inconclusive <= score.trials.len(), "{:#?}", score.faults().collect::<Vec<_>>());
}

#[test]
fn random_nets_that_get_too_little_time_are_marked_or_else_right() {
    checked(Kind::Undecided, 2);
}
