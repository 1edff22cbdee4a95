//! The simulation's side of a study: its estimates, and how far they can be relied on.

use super::evidence::FEWEST_REPLICAS;
use super::{Channels, Evidence, Goal, Readout, goal::Width};
use crate::output::{quoted, rounded};
use crate::rows::{Cells, Subject};
use crate::{Mark, Outcome, Settings, Simulated};
use rayon::prelude::*;
use spikewalk_stats::{Halt, Measurement, SETTLED_SAMPLES};

/// A simulation of a net, ready to be read.
pub(crate) struct Observation<'n> {
    pub(crate) evidence: Evidence,
    pub(crate) readout: Box<dyn Readout + 'n>,
    pub(crate) engine: &'static str,
    pub(crate) memory: Option<u32>,
    pub(crate) notes: Vec<String>,
    /// Why the estimates are not those of a steady state, however long the run.
    pub(crate) doubt: Option<String>,
}

/// How far a simulation can be relied on.
pub(super) enum Standing {
    /// It settled and reached its precision.
    Precise,
    /// Its tests hold, but its intervals are wider than was asked, for this reason.
    Imprecise(String),
    /// Its tests cannot be trusted, for this reason.
    Unsettled(String),
}

impl<'n> Observation<'n> {
    pub(crate) fn new(evidence: Evidence, readout: impl Readout + 'n, engine: &'static str) -> Self {
        Self { evidence, readout: Box::new(readout), engine, memory: None, notes: Vec::new(), doubt: None }
    }

    /// Fills in the estimates, their deviations from the `theory` column, and the record of the run.
    pub(super) fn enter(&self, goal: &Goal, outcome: &mut Outcome) -> Standing {
        let index = &outcome.results.index;
        outcome.results.cells.par_iter_mut().with_min_len(4096).enumerate().for_each(|(row, cells)| {
            self.evidence
                .at(row / index.width(), |channels| self.fill(index.subject(row), goal, channels, cells));
        });
        let widths =
            (0..goal.times.len().max(1)).map(|at| self.evidence.at(at, |c| goal.width(&*self.readout, c)));
        let width =
            widths.max_by(|a, b| a.shortfall.total_cmp(&b.shortfall)).expect("there is at least one time");
        let standing = self.standing(goal, &width);

        let (replicas, warmup, time) = match &self.evidence {
            Evidence::Steady { measurement, .. } => (goal.replicas, measurement.warmup, measurement.time()),
            Evidence::Transient { means, .. } => {
                (means.replicas(), 0.0, goal.times.last().map_or(0.0, |t| *t))
            }
        };
        outcome.run.simulated = Some(Simulated {
            seed: goal.settings.seed.unwrap_or_default(),
            replicas,
            engine: self.engine,
            memory: self.memory,
            warmup,
            time,
            events: self.evidence.effort().events,
            precision: goal.precision,
            half_width: width.primary,
            freedom: self.evidence.at(0, |channels| channels.freedom()),
            settled: !matches!(standing, Standing::Unsettled(_)),
            settings: goal.settings.clone(),
        });
        match self.evidence.halt() {
            Some(Halt::Interrupted) => outcome.interrupted = true,
            Some(Halt::Limit(message)) => outcome.failure = Some(message.clone()),
            None => {}
        }
        outcome.history = self.evidence.measurement().map(Measurement::history).unwrap_or_default();
        outcome.tails =
            self.evidence.measurement().map(|steady| self.readout.tails(steady)).unwrap_or_default();
        outcome.notes.extend(self.notes.iter().cloned());
        if let (Standing::Imprecise(why) | Standing::Unsettled(why), None) = (&standing, &outcome.theory) {
            outcome.notes.push(why.clone());
        }
        standing
    }

    fn fill(&self, subject: Subject, goal: &Goal, channels: &dyn Channels, cells: &mut Cells) {
        let measured = match subject {
            Subject::Neuron(reading) => self.readout.measure(reading, channels),
            Subject::Output(output) => self.readout.output(&goal.instance.outputs[output], channels),
        };
        match measured {
            Ok(measured) => {
                cells.estimate = measured.value();
                (cells.low, cells.high) = measured.interval();
                if cells.theory.is_finite() {
                    cells.deviation = measured.deviation(cells.theory) as f32;
                }
            }
            Err(mark) => {
                // A finite mean for a potential that grows is wrong in kind.
                if mark == Mark::Saturated && cells.theory.is_finite() {
                    cells.deviation = f32::INFINITY;
                }
                cells.mark = cells.mark.or(Some(mark));
            }
        }
    }

    fn standing(&self, goal: &Goal, width: &Width) -> Standing {
        if let Some(doubt) = &self.doubt {
            return Standing::Unsettled(doubt.clone());
        }
        let unsettled = match &self.evidence {
            Evidence::Steady { measurement, .. } => why_unsettled(measurement, &*self.readout, goal),
            Evidence::Transient { means, .. } => (means.replicas() < FEWEST_REPLICAS)
                .then(|| format!("{} replicas are too few for a test", means.replicas())),
        };
        match unsettled {
            Some(why) => Standing::Unsettled(format!("{why}; {}", self.remedy(goal, width))),
            None if width.shortfall <= 1.0 => Standing::Precise,
            None => {
                let (what, reached, asked) = match goal.settings.output_precision {
                    Some(asked) if width.primary <= goal.precision => ("an output", width.output, asked),
                    _ => (goal.instance.network.quantities()[0].name(), width.primary, goal.precision),
                };
                let (reached, remedy) = (rounded(reached, 2), self.remedy(goal, width));
                Standing::Imprecise(format!(
                    "the widest interval of {what} is ±{reached}, not ±{asked}; {remedy}"
                ))
            }
        }
    }

    /// How much more a run needs, and the flag that gives it.
    fn remedy(&self, goal: &Goal, width: &Width) -> String {
        if self.evidence.halt().is_some() {
            return "the run was stopped early".into();
        }
        let more = |factor: f64, flag: &str, base: f64| {
            let factor = (1.3 * factor).clamp(1.5, 1e12);
            format!(
                "it needs about {} times as much or more: try {flag} {}",
                rounded(factor, 2),
                rounded(factor * base, 2)
            )
        };
        match &self.evidence {
            Evidence::Transient { means, .. } => {
                let replicas = means.replicas() as f64;
                more(width.shortfall.max(FEWEST_REPLICAS as f64 / replicas), "--replicas", replicas)
            }
            Evidence::Steady { measurement, budget } => {
                // A run that has not settled has too few samples to count them by, or to judge its power.
                let wanted = if measurement.settled() { width.for_power } else { width.shortfall };
                let factor = wanted.max(SETTLED_SAMPLES / measurement.samples().max(8.0));
                let factor =
                    self.readout.undersampled(measurement).map_or(factor, |(_, more)| factor.max(more));
                match goal.settings {
                    Settings { warmup: Some(_), .. } if measurement.cold_start() && factor <= 1.0 => {
                        "leave out --warmup, or raise it".into()
                    }
                    Settings { time: Some(time), .. } => more(factor, "--time", time),
                    _ if measurement.cold_start() => {
                        let wait = measurement.steady_from / (measurement.warmup + measurement.time());
                        more(factor.max(4.0 * wait), "--budget", *budget)
                    }
                    // A run that gave up early has not used its budget.
                    _ => more(factor * measurement.effort.steps as f64 / budget, "--budget", *budget),
                }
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
