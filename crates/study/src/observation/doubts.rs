//! What is wrong with a finished run, and how much more it needs.

use super::evidence::FEWEST_REPLICAS;
use super::{Evidence, Goal, Readout, goal::Width};
use crate::text::{quoted, rounded};
use crate::{Amount, Doubt, DoubtKind, Remedy, Settings};
use spikewalk_stats::{Measurement, SETTLED_SAMPLES};

/// The doubts that the statistics raise, whatever the model.
pub(super) fn of_run(evidence: &Evidence, readout: &dyn Readout, goal: &Goal, width: &Width) -> Vec<Doubt> {
    let unsettled = match evidence {
        Evidence::Steady { measurement, .. } => why_unsettled(measurement, readout, goal),
        Evidence::Transient { means, .. } => (means.replicas() < FEWEST_REPLICAS)
            .then(|| format!("{} replicas are too few for a test", means.replicas())),
    };
    let imprecise = || {
        let (what, reached, asked) = match goal.settings.output_precision {
            Some(asked) if width.primary <= goal.precision => ("an output", width.output, asked),
            _ => (goal.instance.network.quantities()[0].name(), width.primary, goal.precision),
        };
        format!("the widest interval of {what} is ±{}, not ±{asked}", rounded(reached, 2))
    };
    let stopped = evidence.halt().is_some();
    let remedy = || (!stopped).then(|| remedy(evidence, readout, goal, width));
    let short = match unsettled {
        Some(why) => Some(Doubt::new(DoubtKind::Unsettled, why, remedy())),
        None => (width.shortfall > 1.0).then(|| Doubt::new(DoubtKind::Imprecise, imprecise(), remedy())),
    };
    let stopped = stopped.then(|| Doubt::new(DoubtKind::Stopped, "the run was stopped early", None));
    short.into_iter().chain(stopped).collect()
}

/// The setting that gives a run as much more as it needs.
fn remedy(evidence: &Evidence, readout: &dyn Readout, goal: &Goal, width: &Width) -> Remedy {
    let more = |factor: f64, setting, base: f64| Remedy::set(setting, (1.3 * factor).clamp(1.5, 1e12) * base);
    match evidence {
        Evidence::Transient { means, .. } => {
            let replicas = means.replicas() as f64;
            more(width.shortfall.max(FEWEST_REPLICAS as f64 / replicas), Amount::Replicas, replicas)
        }
        Evidence::Steady { measurement, budget } => {
            // A run that has not settled has too few samples to count them by, or to judge its power.
            let wanted = if measurement.settled() { width.for_power } else { width.shortfall };
            let factor = wanted.max(SETTLED_SAMPLES / measurement.samples().max(8.0));
            let factor = readout.undersampled(measurement).map_or(factor, |(_, more)| factor.max(more));
            match goal.settings {
                Settings { warmup: Some(_), .. } if measurement.cold_start() && factor <= 1.0 => {
                    Remedy::Automate { setting: Amount::Warmup }
                }
                Settings { time: Some(time), .. } => more(factor, Amount::Time, time),
                _ if measurement.cold_start() => {
                    let wait = measurement.steady_from / (measurement.warmup + measurement.time());
                    more(factor.max(4.0 * wait), Amount::Budget, *budget)
                }
                // A run that gave up early has not used its budget.
                _ => more(factor * measurement.effort.steps as f64 / budget, Amount::Budget, *budget),
            }
        }
    }
}

fn why_unsettled(measurement: &Measurement, readout: &dyn Readout, goal: &Goal) -> Option<String> {
    let name = |neuron: usize| quoted(&goal.instance.network.names()[neuron]);
    if let Some((neuron, _)) = readout.undersampled(measurement) {
        Some(format!(
            "the run is too short to meet the rare long intervals at {}, so its estimates may be off",
            name(neuron)
        ))
    } else if measurement.settled() {
        None
    } else if measurement.samples() >= SETTLED_SAMPLES && measurement.cold_start() {
        Some("the run still shows its initial state".into())
    } else {
        let slowest = match measurement.slowest() {
            Some(at) if at < goal.instance.network.names().len() => {
                format!(" ({} is the slowest neuron)", name(at))
            }
            Some(_) => " (the spikes in flight are its slowest part)".into(),
            None => String::new(),
        };
        Some(format!(
            "the run is too short for the net to settle{slowest}, so its intervals may be too narrow"
        ))
    }
}
