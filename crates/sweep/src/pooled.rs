//! The comparison of each row over all points of a sweep, which catches an error too small to show at any one.
//!
//! The points are independent. So if a theory is true, the sum of a row's deviations over n points, each in
//! its own standard errors, is nearly normal with the variance n (Stouffer's method).

use crate::{Quantity, Row, Verdict, point::SweepPoint};
use spikewalk_model::Names;
use spikewalk_stats::critical_value;
use spikewalk_study::{Bias, Finding};
use std::collections::BTreeMap;

/// The share of a sweep's false-alarm level that goes to these comparisons. The points share the rest.
pub(crate) const POOLED_SHARE: f64 = 0.25;
/// With fewer points than this, their own verdicts find an error about as soon as their sum would.
const FEWEST_POINTS: f64 = 4.0;
/// The most findings that are named.
const NAMED: usize = 10;
/// The standard errors in half of a 95% interval.
const HALF_WIDTH: f64 = 1.96;
/// No point counts for more than this many standard errors, so that a few points cannot decide the sum.
const LARGEST_DEVIATION: f64 = 4.0;

/// The mean deviation, in standard errors, that a true theory may show at a point whose interval has
/// these two arms.
///
/// An estimate is not perfectly centred: a run stops on its own spread, keeps a trace of its start, and
/// may stand in for an endless memory. The rules of a run keep each to 0.3 standard errors at
/// the most. That is harmless at one point, but does not average out over many.
/// The skew of a time average adds to it, and shows in how lopsided the interval is.
fn allowance(below: f64, above: f64) -> f64 {
    0.35 + 2.0 * (above - below).abs() / (above + below)
}

/// The sums over the points for one row.
#[derive(Debug, Clone, Default)]
struct Sums {
    points: f64,
    deviations: f64,
    allowances: f64,
    theory: f64,
    estimate: f64,
    variance: f64,
}

impl Sums {
    fn add(&mut self, row: &Row) -> Option<()> {
        let (theory, estimate) = (row.theory?, row.estimate?);
        let (below, above) = (estimate - row.low?, row.high? - estimate);
        if below + above > 0.0 {
            let arm = if theory > estimate { above } else { below };
            let deviation = if theory == estimate { 0.0 } else { HALF_WIDTH * (theory - estimate) / arm };
            self.points += 1.0;
            self.deviations += deviation.clamp(-LARGEST_DEVIATION, LARGEST_DEVIATION);
            self.allowances += allowance(below, above);
            self.theory += theory;
            self.estimate += estimate;
            self.variance += ((below + above) / (2.0 * HALF_WIDTH)).powi(2);
        }
        Some(())
    }

    /// The normal deviate of the sum, beyond what is allowed.
    fn deviation(&self) -> f64 {
        (self.deviations.abs() - self.allowances) / self.points.sqrt()
    }

    fn finding(&self, subject: String) -> Finding {
        let (theory, estimate) = (self.theory / self.points, self.estimate / self.points);
        let (size, half_width) = (theory - estimate, HALF_WIDTH * self.variance.sqrt() / self.points);
        Finding {
            subject: format!("the mean {subject} over {} points", self.points),
            theory: Some(theory),
            estimate: Some(estimate),
            deviation: Some(self.deviation()),
            bias: Some(Bias { size, low: size - half_width, high: size + half_width }),
        }
    }
}

/// The sums for every row that the points have had so far.
#[derive(Debug, Clone, Default)]
pub(crate) struct Pool {
    names: Names,
    /// By the index of the name, the quantity, and the bits of a transient's time.
    rows: BTreeMap<(u32, Quantity, Option<u64>), Sums>,
}

impl Pool {
    /// Adds a point, unless its intervals may not hold.
    pub(crate) fn add(&mut self, point: &SweepPoint) {
        if matches!(point.verdict, Some(Verdict::Agree | Verdict::Disagree)) {
            for row in point.rows() {
                let name = self.names.insert(row.name).unwrap_or_else(|known| known);
                self.rows.entry((name, row.quantity, row.time.map(f64::to_bits))).or_default().add(&row);
            }
        }
    }

    /// The rows whose points share an error, worst first. All of them together have the false-alarm `level`.
    pub(crate) fn findings(&self, level: f64) -> Vec<Finding> {
        let pooled = || self.rows.iter().filter(|(_, sums)| sums.points >= FEWEST_POINTS);
        let threshold = critical_value(level / pooled().count().max(1) as f64, usize::MAX);
        let mut failed: Vec<_> = pooled().filter(|(_, sums)| sums.deviation() > threshold).collect();
        failed.sort_by(|a, b| b.1.deviation().total_cmp(&a.1.deviation()));
        let finding = |&(&(name, quantity, time), sums): &(&(u32, Quantity, Option<u64>), &Sums)| {
            let when = time.map(|bits| format!(" at time {}", f64::from_bits(bits))).unwrap_or_default();
            sums.finding(format!("{quantity}({}){when}", &self.names[name as usize]))
        };
        failed.iter().take(NAMED).map(finding).collect()
    }
}
