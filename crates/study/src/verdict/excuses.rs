//! Reasons why a true theory may differ from a run. Each needs evidence of its own.

use super::{sides::Sides, singles::Singles};
use crate::rows::Subject;
use crate::text::quoted;
use crate::{Amount, Doubt, DoubtKind, Remedy};
use spikewalk_analytic::gelenbe::asymptotic_variance;
use spikewalk_model::Network;

/// The most rows whose variance the theory is asked for. Each takes about as long as solving the net.
const ROWS_ASKED: usize = 3;
/// The theory's standard error replaces the run's own only if it is this many times as large. Below that,
/// the run has seen the net's variability, and its own error is the more exact.
const UNDERSTATED: f64 = 2.0;

/// Why the failed comparisons do not count against the theory, if there is such a reason.
pub(super) fn find(sides: Sides, singles: &Singles, deviations: &[f32]) -> Option<Doubt> {
    other_equilibrium(sides, singles)
        .or_else(|| frozen(sides, singles))
        .or_else(|| unsurprising(sides, singles, deviations))
}

/// The simulation went to another stable equilibrium: every frequency that differs matches that one.
fn other_equilibrium(sides: Sides, singles: &Singles) -> Option<Doubt> {
    let frequencies = || {
        singles.differing.iter().filter_map(|&row| Some((sides.primary_neuron(row)?, sides.measured(row)?)))
    };
    frequencies().next()?;
    let matches = |rival: &&Vec<f64>| {
        frequencies().all(|(neuron, measured)| {
            rival.get(neuron).is_none_or(|&frequency| measured.deviation(frequency) <= singles.threshold)
        })
    };
    sides.prediction.alternatives.equilibria.iter().find(matches)?;
    let cause = "chance took the simulation to another of the theory's equilibria";
    Some(Doubt::new(DoubtKind::Excused, cause, Some("move `initial` away from their border".into())))
}

/// A neuron's memory came to hold only ones or only zeros, which the theory's endless one never does.
fn frozen(sides: Sides, singles: &Singles) -> Option<Doubt> {
    let is_frozen = |&&row: &&usize| {
        sides.primary_neuron(row).is_some() && matches!(sides.estimate(row), Some(0.0 | 1.0))
    };
    let &row =
        singles.differing.iter().find(is_frozen).filter(|_| sides.prediction.alternatives.may_freeze)?;
    let name = quoted(sides.index.label(row).0);
    let cause =
        format!("{name} froze in the simulation, which a finite memory allows and an endless one does not");
    Some(Doubt::new(DoubtKind::Excused, cause, None))
}

/// By the theory of this net, a run of this length varies far more than the run itself has shown, and
/// enough to explain its worst rows. That happens where the net switches between states too seldom for the
/// run to have seen it.
fn unsurprising(sides: Sides, singles: &Singles, deviations: &[f32]) -> Option<Doubt> {
    let Network::Gelenbe(net) = &sides.observation.goal.instance.network else { return None };
    let measurement = sides.observation.evidence.measurement()?;
    let reading = |row: usize| match sides.index.subject(row) {
        Subject::Neuron(reading) if sides.index.sets.get(reading.neuron).is_none() => Some((row, reading)),
        Subject::Neuron(_) | Subject::Output(_) => None,
    };
    let mut suspects: Vec<_> =
        singles.differing.iter().copied().filter_map(reading).take(ROWS_ASKED).collect();
    if suspects.is_empty() {
        let compared = (0..deviations.len()).filter(|&row| !deviations[row].is_nan()).filter_map(reading);
        suspects.extend(compared.max_by(|a, b| deviations[a.0].total_cmp(&deviations[b.0])));
    }

    let mut longest: f64 = 0.0;
    for &(row, reading) in &suspects {
        let variance = asymptotic_variance(net, reading.neuron as usize, reading.quantity)?;
        let implied = (variance / (measurement.time() * measurement.replicas() as f64)).sqrt();
        // A potential that seemed to grow without bound has no estimate. It is still far below its mean.
        let (estimate, error) =
            sides.measured(row).map_or((0.0, 0.0), |measured| (measured.value(), measured.error()));
        let gap = (sides.theory(row)? - estimate).abs();
        if implied <= UNDERSTATED * error || gap > singles.threshold * implied {
            return None;
        }
        // In this much time the gap would be twice the threshold, if it stayed.
        longest =
            longest.max(measurement.time() * (2.0 * singles.threshold * implied / gap.max(error)).powi(2));
    }
    let cause = format!(
        "by the theory of this net, {} wanders far more slowly than the run has shown, which explains its difference",
        sides.subject(suspects.first()?.0)
    );
    Some(Doubt::new(
        DoubtKind::Unsettled,
        cause,
        longest.is_finite().then(|| Remedy::set(Amount::Time, longest)),
    ))
}
