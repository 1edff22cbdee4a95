//! One verdict over all comparisons, as a pure function of a prediction and an observation.
//!
//! The chance of a false alarm is split between two families of comparisons, and then evenly within
//! each (Bonferroni), which holds whatever the correlations. q or frequency is a family of its own,
//! because the precision is about it.

use crate::observation::{Claim, Observation, PRIMARY_SHARE, Test};
use crate::prediction::Prediction;
use crate::rows::{Index, Place};
use crate::text::{quoted, rounded};
use crate::{Doubt, DoubtKind, Finding, FrontEnd, Mark, Verdict};
use rayon::prelude::*;
use spikewalk_stats::critical_value;

/// The most findings that are named.
const NAMED: usize = 10;

/// A verdict with its grounds.
pub(crate) struct Judgement {
    pub(crate) verdict: Verdict,
    /// The worst contradictions, worst first.
    pub(crate) findings: Vec<Finding>,
    /// The doubts of both sides, and those that arise from comparing them.
    pub(crate) doubts: Vec<Doubt>,
    /// For each row, the standard errors between theory and estimate; NaN if it was not compared.
    pub(crate) deviations: Vec<f32>,
    /// The rows that differ by more than chance explains.
    pub(crate) differing: Vec<usize>,
    compared: usize,
    failed: usize,
    notes: Vec<String>,
}

impl Judgement {
    /// The reason for the verdict in a sentence, and the notes that go with it.
    pub(crate) fn worded(&self, front_end: FrontEnd) -> (String, Vec<String>) {
        let Self { compared, failed, .. } = self;
        let mut doubts = self.doubts.iter().map(|doubt| doubt.worded(front_end));
        let reason = match self.verdict {
            Verdict::Agree => format!("none of {compared} comparisons differs by more than chance explains"),
            Verdict::Disagree => {
                format!("{failed} of {compared} comparisons differ by more than chance explains")
            }
            Verdict::Inconclusive => {
                let tested = self.doubts.iter().all(|doubt| doubt.kind.allows_tests());
                let lead = if tested { "nothing differs so far, but " } else { "" };
                format!("{lead}{}", doubts.next().unwrap_or_default())
            }
        };
        (reason, doubts.chain(self.notes.iter().cloned()).collect())
    }
}

/// Compares the two sides. `level` is the chance of "disagree" that a true theory may have.
pub(crate) fn judge(
    prediction: &Prediction,
    observation: &Observation,
    index: &Index,
    level: f64,
) -> Judgement {
    let sides = Sides { prediction, observation, index };
    let mut doubts: Vec<_> = prediction.doubt.iter().cloned().chain(observation.all_doubts()).collect();
    let deviations: Vec<_> =
        (0..index.len()).into_par_iter().with_min_len(4096).map(|row| sides.deviation(row)).collect();
    let (mut compared, mut failures) = (0, Vec::new());
    if doubts.iter().all(|doubt| doubt.kind.allows_tests()) {
        (compared, failures) = sides.compare(&deviations, level);
        let cause = "the theory predicts nothing that was measured";
        doubts.extend((compared == 0).then(|| Doubt::new(DoubtKind::NothingPredicted, cause, None)));
    }
    let differing: Vec<_> = failures.iter().filter_map(|failure| failure.0.err()).collect();
    if !failures.is_empty() {
        doubts.extend(sides.excuse(&differing).map(|cause| Doubt::new(DoubtKind::Excused, cause, None)));
    }
    // The gravest doubts come first.
    doubts.sort_by_key(|doubt| doubt.kind.allows_tests());
    let verdict = match doubts.first() {
        Some(doubt) if !doubt.kind.allows_tests() => Verdict::Inconclusive,
        _ if !failures.is_empty() => Verdict::Disagree,
        Some(_) => Verdict::Inconclusive,
        None => Verdict::Agree,
    };
    let findings = failures.iter().take(NAMED).map(|&failure| sides.finding(failure)).collect();
    let notes = sides.approximation_error().into_iter().collect();
    Judgement { verdict, findings, doubts, deviations, differing, compared, failed: failures.len(), notes }
}

/// A test of the law, or else a row, with its deviation.
type Failure = (Result<Test, usize>, f64);

struct Sides<'a> {
    prediction: &'a Prediction,
    observation: &'a Observation<'a>,
    index: &'a Index,
}

impl Sides<'_> {
    fn theory(&self, row: usize) -> Option<f64> {
        Some(self.prediction.values[row]).filter(|value| value.is_finite())
    }

    fn estimate(&self, row: usize) -> Option<f64> {
        self.observation.measure(self.index.place(row)).ok().map(|measured| measured.value())
    }

    /// The row of a neuron's q or frequency.
    fn primary(&self, neuron: usize) -> usize {
        self.index.row(Place::steady(self.index.quantities[0], neuron)).expect("the index has this quantity")
    }

    fn deviation(&self, row: usize) -> f32 {
        match (self.theory(row), self.observation.measure(self.index.place(row))) {
            (Some(theory), Ok(measured)) => measured.deviation(theory) as f32,
            // A finite mean for a potential that grows is wrong in kind.
            (Some(_), Err(Mark::Saturated)) => f32::INFINITY,
            _ => f32::NAN,
        }
    }

    /// The number of comparisons, and those that fail, worst first.
    fn compare(&self, deviations: &[f32], level: f64) -> (usize, Vec<Failure>) {
        let Self { prediction, observation, index } = *self;
        let q = |neuron: usize| prediction.values[self.primary(neuron)];
        let tests = match prediction.product_law {
            true => observation.evidence.at(0, |channels| observation.readout.product_law(&q, channels)),
            false => Vec::new(),
        };
        let freedom = observation.evidence.at(0, |channels| channels.freedom());
        let is_primary = |row: usize| index.label(row).1 == index.quantities[0];
        let compared = || (0..index.len()).filter(|&row| !deviations[row].is_nan());
        let primaries = compared().filter(|&row| is_primary(row)).count();
        let others = compared().count() - primaries + tests.len();
        let threshold =
            |share: f64, count: usize| critical_value(level * share / count.max(1) as f64, freedom);
        let (primary, other) = (threshold(PRIMARY_SHARE, primaries), threshold(1.0 - PRIMARY_SHARE, others));

        let rows = compared()
            .filter(|&row| f64::from(deviations[row]) > if is_primary(row) { primary } else { other });
        let rows = rows.map(|row| (Err(row), f64::from(deviations[row])));
        let laws = tests.iter().filter(|test| test.deviation > other).map(|&test| (Ok(test), test.deviation));
        let mut failures: Vec<_> = rows.chain(laws).collect();
        failures.sort_by(|a, b| b.1.total_cmp(&a.1));
        (primaries + others, failures)
    }

    fn finding(&self, (what, deviation): Failure) -> Finding {
        let deviation = (deviation < f64::from(f32::MAX)).then_some(deviation);
        let name = |neuron: usize| quoted(&self.index.names[neuron]);
        let (subject, theory, estimate) = match what {
            Err(row) => (self.subject(row), self.theory(row), self.estimate(row)),
            Ok(Test { claim, theory, estimate, .. }) => {
                let subject = match claim {
                    Claim::Tail { neuron, level } => {
                        format!("P(potential of {} reaches {level})", name(neuron))
                    }
                    Claim::Together(a, b) => format!("P({} and {} both excited)", name(a), name(b)),
                };
                (subject, Some(theory), Some(estimate))
            }
        };
        Finding { subject, theory, estimate, deviation }
    }

    fn subject(&self, row: usize) -> String {
        let (name, quantity) = self.index.label(row);
        let time = self.index.times.get(self.index.place(row).instant);
        format!("{quantity}({name}){}", time.map(|time| format!(" at time {time}")).unwrap_or_default())
    }

    /// Why the simulation may have left the predicted equilibrium without the theory being wrong.
    fn excuse(&self, differing: &[usize]) -> Option<String> {
        let alternatives = &self.prediction.alternatives;
        let distance = |from: &dyn Fn(usize) -> f64| {
            let gap = |neuron| (from(neuron) - self.prediction.values[self.primary(neuron)]).abs();
            (0..self.index.names.len()).map(gap).fold(0.0, f64::max)
        };
        let gone = || distance(&|neuron| self.estimate(self.primary(neuron)).unwrap_or(f64::NAN));
        if alternatives.equilibria.iter().any(|rival| gone() > distance(&|neuron| rival[neuron]) / 2.0) {
            return Some(
                "chance took the simulation to another equilibrium; move `initial` away from their border"
                    .into(),
            );
        }
        let is_frozen = |&&row: &&usize| {
            self.index.label(row).1 == self.index.quantities[0]
                && matches!(self.estimate(row), Some(0.0 | 1.0))
        };
        let &row = differing.iter().find(is_frozen).filter(|_| alternatives.may_freeze)?;
        let name = quoted(self.index.label(row).0);
        Some(format!(
            "{name} froze in the simulation, which a finite memory allows and an endless one does not"
        ))
    }

    /// For a theory that is an approximation, its largest measured error in each quantity of the neurons.
    fn approximation_error(&self) -> Option<String> {
        if self.prediction.theory.exact {
            return None;
        }
        let worst = |&quantity| {
            let rows = (0..self.index.len()).filter(|&row| self.index.label(row).1 == quantity);
            let errors = rows.filter_map(|row| Some((self.theory(row)? - self.estimate(row)?, row)));
            let (error, row) = errors.max_by(|a, b| a.0.abs().total_cmp(&b.0.abs()))?;
            let half_width = self.observation.measure(self.index.place(row)).ok()?.half_width();
            Some(format!("{} ± {} in {}", rounded(error, 2), rounded(half_width, 2), self.subject(row)))
        };
        let errors: Vec<_> = self.index.quantities.iter().filter_map(worst).collect();
        (!errors.is_empty())
            .then(|| format!("the approximation's largest measured errors are {}", errors.join(", ")))
    }
}
