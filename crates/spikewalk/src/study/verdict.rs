//! One verdict over all comparisons, with a bounded chance of a false alarm.
//!
//! The level is split between two families and then evenly within each (Bonferroni), which holds
//! whatever the correlations. q or frequency is a family of its own, since the precision is its.

use super::{Observation, Prediction, observation::Standing};
use crate::output::{quoted, rounded};
use crate::rows::Subject;
use crate::{Finding, Mark, Outcome, Row, Rows, Verdict};
use spikewalk_stats::critical_value;

/// The nominal chance that a true theory is called "disagree". It is a fifth of the 1% that is
/// promised, which leaves room for what the tests only approximate.
pub const FALSE_ALARM_LEVEL: f64 = 0.002;
/// The share of the level that goes to q or frequency.
pub(super) const PRIMARY_SHARE: f64 = 0.6;
/// The most findings that are named.
const NAMED: usize = 10;

/// One comparison beyond the rows.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Test {
    pub(crate) claim: Claim,
    pub(crate) theory: f64,
    pub(crate) estimate: f64,
    pub(crate) deviation: f64,
}

/// What a [`Test`] is of.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Claim {
    /// The share of time that a potential's magnitude is at least `level`.
    Tail { neuron: usize, level: u32 },
    /// The share of time that two neurons are both excited.
    Together(usize, usize),
}

/// Writes the verdict, its reason and its findings.
pub(super) fn judge(
    prediction: &Prediction,
    observation: &Observation,
    standing: Standing,
    level: f64,
    outcome: &mut Outcome,
) {
    let (verdict, reason) = match (&prediction.doubt, standing) {
        (Some(doubt), _) => {
            outcome.notes.retain(|note| note != doubt);
            (Verdict::Inconclusive, doubt.clone())
        }
        (None, Standing::Unsettled(why)) => (Verdict::Inconclusive, why),
        (None, standing) => {
            let tests =
                if prediction.product_law { product_law(observation, &outcome.results) } else { Vec::new() };
            let freedom = observation.evidence.at(0, |channels| channels.freedom());
            match (compare(&tests, level, freedom, outcome), standing) {
                ((0, _), _) => {
                    (Verdict::Inconclusive, "the theory predicts nothing that was measured".into())
                }
                ((_, 1..), _)
                    if let Some(why) = prediction.excuse.as_ref().and_then(|find| find(&outcome.results)) =>
                {
                    (Verdict::Inconclusive, why)
                }
                ((total, failed @ 1..), _) => (
                    Verdict::Disagree,
                    format!("{failed} of {total} comparisons differ by more than chance explains"),
                ),
                (_, Standing::Imprecise(why)) => {
                    (Verdict::Inconclusive, format!("nothing differs so far, but {why}"))
                }
                _ if outcome.interrupted || outcome.failure.is_some() => {
                    (Verdict::Inconclusive, "nothing differs so far, but the run was stopped early".into())
                }
                ((total, _), _) => (
                    Verdict::Agree,
                    format!("none of {total} comparisons differs by more than chance explains"),
                ),
            }
        }
    };
    (outcome.verdict, outcome.reason) = (Some(verdict), Some(reason));
    if !prediction.theory.exact {
        outcome.notes.extend(approximation_error(outcome));
    }
}

fn product_law(observation: &Observation, rows: &Rows) -> Vec<Test> {
    let q = |neuron: usize| rows.cells[neuron * rows.index.quantities.len()].theory;
    observation.evidence.at(0, |channels| observation.readout.product_law(&q, channels))
}

/// Marks the rows that differ and names the worst. Returns how many comparisons were made, and
/// how many failed.
fn compare(tests: &[Test], level: f64, freedom: usize, outcome: &mut Outcome) -> (usize, usize) {
    let (index, cells) = (&outcome.results.index, &mut outcome.results.cells);
    let is_primary =
        |row| matches!(index.subject(row), Subject::Neuron(at) if at.quantity == index.quantities[0]);
    let compared = || cells.iter().enumerate().filter(|(_, cells)| !cells.deviation.is_nan());
    let primaries = compared().filter(|(row, _)| is_primary(*row)).count();
    let others = compared().count() - primaries + tests.len();
    let threshold = |share: f64, count: usize| critical_value(level * share / count.max(1) as f64, freedom);
    let (primary, other) = (threshold(PRIMARY_SHARE, primaries), threshold(1.0 - PRIMARY_SHARE, others));

    // Rows count from 0, and the tests after them.
    let rows = compared().map(|(row, cells)| (row, f64::from(cells.deviation), is_primary(row)));
    let laws = tests.iter().enumerate().map(|(at, test)| (cells.len() + at, test.deviation, false));
    let mut failed: Vec<_> = rows.chain(laws).filter(|c| c.1 > if c.2 { primary } else { other }).collect();
    failed.sort_by(|a, b| b.1.total_cmp(&a.1));
    for &(row, ..) in &failed {
        if let Some(cells) = cells.get_mut(row) {
            cells.mark = Some(Mark::Differs);
        }
    }

    let results = &outcome.results;
    let name = |neuron: usize| quoted(&results.index.names[neuron]);
    let finding = |&(at, deviation, _): &(usize, f64, bool)| {
        let deviation = (deviation < f64::from(f32::MAX)).then_some(deviation);
        let Some(test) = at.checked_sub(results.len()).map(|at| tests[at]) else {
            let row = results.row(at);
            return Finding { subject: subject(&row), theory: row.theory, estimate: row.estimate, deviation };
        };
        let subject = match test.claim {
            Claim::Tail { neuron, level } => format!("P(potential of {} reaches {level})", name(neuron)),
            Claim::Together(a, b) => format!("P({} and {} both excited)", name(a), name(b)),
        };
        Finding { subject, theory: Some(test.theory), estimate: Some(test.estimate), deviation }
    };
    outcome.findings = failed.iter().take(NAMED).map(finding).collect();
    (primaries + others, failed.len())
}

fn subject(row: &Row) -> String {
    let when = row.time.map(|time| format!(" at time {time}")).unwrap_or_default();
    format!("{}({}){when}", row.quantity, row.name)
}

/// The largest measured error of each quantity of the neurons.
fn approximation_error(outcome: &Outcome) -> Option<String> {
    let worst = |quantity| {
        let rows = outcome.results.iter().filter(|row| row.quantity == quantity);
        let errors = rows.filter_map(|row| Some((row.theory? - row.estimate?, row)));
        let (error, row) = errors.max_by(|a, b| a.0.abs().total_cmp(&b.0.abs()))?;
        Some(format!(
            "{} ± {} in {}",
            rounded(error, 2),
            rounded((row.high? - row.low?) / 2.0, 2),
            subject(&row)
        ))
    };
    let errors: Vec<_> =
        outcome.results.index.quantities.iter().filter_map(|&quantity| worst(quantity)).collect();
    (!errors.is_empty())
        .then(|| format!("the approximation's largest measured errors are {}", errors.join(", ")))
}
