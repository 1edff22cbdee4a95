//! The comparisons of one value each: the rows, and the tails and pairs of the product form.

use super::sides::Sides;
use crate::Finding;
use crate::observation::{Claim, Test};
use crate::text::quoted;
use spikewalk_stats::critical_value;

/// The most findings that are named.
const NAMED: usize = 10;

/// What the single comparisons came to.
#[derive(Default)]
pub(super) struct Singles {
    pub(super) compared: usize,
    pub(super) failed: usize,
    /// The rows that differ, worst first.
    pub(super) differing: Vec<usize>,
    /// The worst of all that differ, worst first.
    pub(super) findings: Vec<Finding>,
    /// The deviation past which a row of q or frequency differs.
    pub(super) threshold: f64,
}

#[derive(Clone, Copy)]
enum Comparison {
    Row(usize),
    Law(Test),
}

/// Makes the comparisons. `levels` are the chances of a false alarm for all rows of q or frequency
/// together, and for all the other comparisons together.
pub(super) fn compare(sides: Sides, deviations: &[f32], levels: (f64, f64)) -> Singles {
    let Sides { prediction, observation, index } = sides;
    let ratio = |owner| prediction.geometric_ratio(owner);
    let laws = match prediction.geometric.is_empty() {
        true => Vec::new(),
        false => observation.evidence.at(0, |channels| observation.readout.product_law(&ratio, channels)),
    };
    let is_primary = |row: usize| sides.primary_neuron(row).is_some();
    let rows = || (0..index.len()).filter(|&row| !deviations[row].is_nan());
    let primaries = rows().filter(|&row| is_primary(row)).count();
    let others = rows().count() - primaries + laws.len();
    let freedom = observation.evidence.at(0, |channels| channels.freedom());
    let threshold = |level: f64, count: usize| critical_value(level / count.max(1) as f64, freedom);
    let (primary, other) = (threshold(levels.0, primaries), threshold(levels.1, others));

    let rows = rows().map(|row| {
        (Comparison::Row(row), f64::from(deviations[row]), if is_primary(row) { primary } else { other })
    });
    let laws = laws.iter().map(|&test| (Comparison::Law(test), test.deviation, other));
    let failed = rows.chain(laws).filter(|(_, deviation, threshold)| deviation > threshold);
    let mut failed: Vec<_> = failed.map(|(comparison, deviation, _)| (comparison, deviation)).collect();
    failed.sort_by(|a, b| b.1.total_cmp(&a.1));
    let row =
        |failure: &(Comparison, f64)| if let Comparison::Row(row) = failure.0 { Some(row) } else { None };
    Singles {
        compared: primaries + others,
        failed: failed.len(),
        differing: failed.iter().filter_map(row).collect(),
        findings: failed
            .iter()
            .take(NAMED)
            .map(|&(what, deviation)| finding(sides, what, deviation))
            .collect(),
        threshold: primary,
    }
}

fn finding(sides: Sides, comparison: Comparison, deviation: f64) -> Finding {
    let deviation = (deviation < f64::from(f32::MAX)).then_some(deviation);
    let name = |owner: usize| quoted(sides.index.name(owner as u32));
    let (subject, theory, estimate) = match comparison {
        Comparison::Row(row) => (sides.subject(row), sides.theory(row), sides.estimate(row)),
        Comparison::Law(Test { claim, theory, estimate, .. }) => {
            let subject = match claim {
                Claim::Tail { neuron, level } => format!("P(potential of {} reaches {level})", name(neuron)),
                Claim::Together(a, b) => format!("P({} and {} both excited)", name(a), name(b)),
            };
            (subject, Some(theory), Some(estimate))
        }
    };
    Finding { subject, theory, estimate, deviation, bias: None }
}
