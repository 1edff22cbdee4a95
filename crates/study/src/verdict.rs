//! One verdict over all comparisons, as a pure function of a prediction and an observation.
//!
//! The chance of a false alarm is split among three families of comparisons, and then evenly within
//! each (Bonferroni), which holds whatever the correlations:
//!
//! - the rows of q or frequency, which the precision is about;
//! - the other rows, and the tails and pairs of the product form;
//! - the pooled comparisons of all neurons together.

mod excuses;
mod pooled;
mod sides;
mod singles;

use crate::observation::{Observation, PRIMARY_SHARE};
use crate::prediction::Prediction;
use crate::rows::Index;
use crate::{Doubt, DoubtKind, Finding, FrontEnd, Verdict};
use pooled::Pool;
use rayon::prelude::*;
use sides::Sides;
use singles::Singles;

/// The share of the false-alarm level that goes to the pooled comparisons, where there are any.
const POOLED_SHARE: f64 = 0.2;

/// A verdict with its grounds.
pub(crate) struct Judgement {
    pub(crate) verdict: Verdict,
    /// The contradictions: first the pooled ones, and then the worst of the others.
    pub(crate) findings: Vec<Finding>,
    /// The doubts of both sides, and those that arise from comparing them.
    pub(crate) doubts: Vec<Doubt>,
    /// For each row, the standard errors between theory and estimate; NaN if it was not compared.
    pub(crate) deviations: Vec<f32>,
    /// The rows that differ by more than chance explains.
    pub(crate) differing: Vec<usize>,
    compared: usize,
    failed: usize,
    /// What to add to the reason, if nothing but approximate rows differs.
    only_approximate: Option<String>,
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
                let which =
                    self.only_approximate.as_ref().map(|text| format!("; {text}")).unwrap_or_default();
                format!("{failed} of {compared} comparisons differ by more than chance explains{which}")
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
    let rows = (0..index.len()).into_par_iter().with_min_len(4096);
    let deviations: Vec<_> = rows.map(|row| sides.deviation(row)).collect();
    let mut doubts: Vec<_> = prediction.doubt.iter().cloned().chain(observation.all_doubts()).collect();

    let (mut singles, mut pooled) = (Singles::default(), Vec::new());
    if doubts.iter().all(|doubt| doubt.kind.allows_tests()) {
        let pool = Pool::of(sides);
        let pooled_share = if pool.is_some() { POOLED_SHARE } else { 0.0 };
        let levels = (level * PRIMARY_SHARE, level * (1.0 - PRIMARY_SHARE - pooled_share));
        singles = singles::compare(sides, &deviations, levels);
        pooled = pool.map(|pool| pool.compare(level * pooled_share)).unwrap_or_default();
        let cause = "the theory predicts nothing that was measured";
        doubts.extend((singles.compared == 0).then(|| Doubt::new(DoubtKind::NothingPredicted, cause, None)));
    }
    let (compared, failed) =
        (singles.compared + pooled.len(), singles.failed + pooled.iter().flatten().count());
    if failed > 0 {
        doubts.extend(excuses::find(sides, &singles, &deviations));
    }

    // The gravest doubts come first.
    doubts.sort_by_key(|doubt| doubt.kind.allows_tests());
    let verdict = match doubts.first() {
        Some(doubt) if !doubt.kind.allows_tests() => Verdict::Inconclusive,
        _ if failed > 0 => Verdict::Disagree,
        Some(_) => Verdict::Inconclusive,
        None => Verdict::Agree,
    };
    let findings = pooled.into_iter().flatten().chain(singles.findings).collect();
    let notes = sides.approximation_error().into_iter().collect();
    let only_approximate =
        sides.only_approximate(&singles.differing).filter(|_| failed == singles.differing.len());
    Judgement {
        only_approximate,
        verdict,
        findings,
        doubts,
        deviations,
        differing: singles.differing,
        compared,
        failed,
        notes,
    }
}
