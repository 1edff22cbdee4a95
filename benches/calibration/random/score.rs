//! Validates cases, and counts how often the intervals and the verdicts were right.

use super::case::{Case, Truth};
use crate::trial::FAR;
use spikewalk::model::Network;
use spikewalk::{Control, DoubtKind, Instance, Mark, Mode, Outcome, Quantity, Study, Verdict};
use spikewalk_stats::critical_value;

/// The relative error that a true value may have from rounding.
const ROUNDING: f64 = 1e-9;

/// One 95% interval that nothing in its run warns against.
#[derive(Debug)]
struct Interval {
    quantity: Quantity,
    covers: bool,
    /// If the truth lies beyond the level [`FAR`], the row in words.
    far_miss: Option<String>,
}

/// What one run of one case gave.
#[derive(Debug)]
pub(crate) struct Trial {
    /// The family and the seed.
    label: String,
    verdict: Verdict,
    reason: String,
    events: u64,
    intervals: Vec<Interval>,
}

impl Trial {
    pub(super) fn of(label: String, case: &Case) -> Self {
        let (instance, expectation) = (case.instance(), case.expectation());
        let study =
            Study { expectation: expectation.as_ref(), ..Study::new(Mode::Validate, &instance.settings) };
        let outcome = study
            .execute(&instance, Control::default())
            .unwrap_or_else(|error| panic!("{label}: {error}\n{case}"));
        let is_exact = outcome.theory.as_ref().is_some_and(|theory| theory.exact);
        assert!(is_exact || !matches!(case.truth, Truth::Theory), "{label}: the theory is no truth\n{case}");
        let findings: String =
            outcome.findings.iter().take(1).map(|finding| format!(": {finding}")).collect();
        Self {
            label,
            verdict: outcome.verdict.expect("validate gives a verdict"),
            reason: outcome.reason.clone().unwrap_or_default() + &findings,
            events: outcome.run.simulated.as_ref().map_or(0, |run| run.events),
            intervals: unmarked_intervals(case, &instance, &outcome),
        }
    }
}

/// The intervals that a reader would trust, and whose true value is known.
fn unmarked_intervals(case: &Case, instance: &Instance, outcome: &Outcome) -> Vec<Interval> {
    let is_periodic = matches!(&instance.network, Network::Gelenbe(net) if net.steady_from().is_none());
    let warns = |kind: DoubtKind| match kind {
        // These come from the theory, so a user who only simulates never sees them.
        DoubtKind::Excused | DoubtKind::NothingPredicted => false,
        // A periodic net's estimates are offered as time averages, whose intervals must hold.
        DoubtKind::NoSteadyState if is_periodic => false,
        _ => !kind.allows_tests(),
    };
    let run = outcome.run.simulated.as_ref().expect("validate simulates");
    if outcome.doubts.iter().any(|doubt| warns(doubt.kind)) {
        return Vec::new();
    }
    let rows = outcome.results.iter().filter(|row| matches!(row.note, None | Some(Mark::Differs)));
    let intervals = rows.filter_map(|row| {
        let (truth, estimate) = (case.true_value(&row)?, row.estimate?);
        let (low, high) = (row.low.unwrap_or(f64::NEG_INFINITY), row.high.unwrap_or(f64::INFINITY));
        let slack = ROUNDING * truth.abs();
        let covers = (low - slack..=high + slack).contains(&truth);
        let is_far = !covers && row.deviation.is_some_and(|apart| apart > critical_value(FAR, run.freedom));
        let far_miss = is_far.then(|| {
            format!(
                "{}({}) is {truth:.6}, not {estimate:.6} in [{low:.6}, {high:.6}]",
                row.quantity, row.name
            )
        });
        Some(Interval { quantity: row.quantity, covers, far_miss })
    });
    intervals.collect()
}

/// The share of some intervals that held the truth.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Coverage {
    pub(crate) share: f64,
    /// The intervals of one net tend to miss together, so this counts each net as one observation.
    pub(crate) standard_error: f64,
}

/// What the runs of many cases gave.
#[derive(Debug, Default)]
pub(crate) struct Score {
    pub(crate) trials: Vec<Trial>,
}

impl Score {
    pub(crate) fn verdicts(&self, verdict: Verdict) -> usize {
        self.trials.iter().filter(|trial| trial.verdict == verdict).count()
    }

    /// The number of unmarked intervals.
    pub(crate) fn intervals(&self) -> usize {
        self.trials.iter().map(|trial| trial.intervals.len()).sum()
    }

    /// The coverage of the unmarked intervals of some quantities; `None` if there are none. Each net
    /// weighs the same, however many rows it has.
    pub(crate) fn coverage(&self, is_wanted: impl Fn(Quantity) -> bool) -> Option<Coverage> {
        let share = |trial: &Trial| {
            let wanted = || trial.intervals.iter().filter(|interval| is_wanted(interval.quantity));
            let (covered, all) = (wanted().filter(|interval| interval.covers).count(), wanted().count());
            (all > 0).then(|| covered as f64 / all as f64)
        };
        let shares: Vec<f64> = self.trials.iter().filter_map(share).collect();
        let nets = shares.len() as f64;
        let share = shares.iter().sum::<f64>() / nets;
        let squares: f64 = shares.iter().map(|own| (own - share).powi(2)).sum();
        (nets > 0.0).then(|| Coverage { share, standard_error: squares.sqrt() / nets })
    }

    /// The unmarked intervals whose truth lay beyond the level [`FAR`], and how many are expected to.
    pub(crate) fn far_misses(&self) -> (usize, f64) {
        let intervals = self.trials.iter().flat_map(|trial| &trial.intervals);
        (intervals.filter(|interval| interval.far_miss.is_some()).count(), FAR * self.intervals() as f64)
    }

    pub(crate) fn mean_events(&self) -> f64 {
        self.trials.iter().map(|trial| trial.events as f64).sum::<f64>() / self.trials.len() as f64
    }

    /// A line for each run that did not agree, and for each that had a far miss.
    pub(crate) fn faults(&self) -> impl Iterator<Item = String> {
        self.trials.iter().flat_map(|trial| {
            let Trial { label, verdict, reason, events, intervals } = trial;
            let verdict = (*verdict != Verdict::Agree).then(|| format!("{}: {reason}", verdict.word()));
            let miss = intervals.iter().find_map(|interval| interval.far_miss.clone());
            verdict
                .into_iter()
                .chain(miss)
                .map(move |fault| format!("{label}, {:.1e} events: {fault}", *events as f64))
        })
    }
}
