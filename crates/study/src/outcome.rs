//! All that a study reports. Its JSON form is the `--format json` output.

use crate::text::{printable, rounded};
use crate::{Doubt, Rows, Settings};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A numerical error below this is mere rounding, and not worth a remark.
const NEGLIGIBLE_ERROR: f64 = 1e-12;

/// The nominal chance that a true theory is called "disagree". It is a fifth of the 1% that is
/// promised, which leaves room for what the tests only approximate.
pub const FALSE_ALARM_LEVEL: f64 = 0.002;

/// Which sides of a study to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Simulate
    Run,
    /// Predict
    Solve,
    /// Both, with a verdict
    #[default]
    Validate,
}

/// Whether theory and simulation agree. Of several verdicts, the greatest is the overall one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The precision was reached, and nothing differs by more than chance explains.
    Agree,
    /// Neither can be said yet.
    Inconclusive,
    /// Something differs by more than chance explains.
    Disagree,
}

impl Verdict {
    /// The word in the results.
    pub fn word(self) -> &'static str {
        match self {
            Self::Agree => "agree",
            Self::Inconclusive => "inconclusive",
            Self::Disagree => "disagree",
        }
    }
}

/// A prediction that the simulation contradicts.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    /// What was compared, such as `q(a)` or `P(a and b excited)`.
    pub subject: String,
    /// The prediction; `None` for a potential that was to grow without bound.
    pub theory: Option<f64>,
    /// The simulated value; `None` for a potential that grew without bound.
    pub estimate: Option<f64>,
    /// The standard errors between them; `None` if the difference is one of kind.
    pub deviation: Option<f64>,
    /// For a comparison that pools many neurons or many points of a sweep, the error that they share.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bias: Option<Bias>,
}

/// By how much a theory is too high on average; negative if it is too low.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Bias {
    /// The estimate.
    pub size: f64,
    /// The lower end of its 95% interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// Which theory made the predictions.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Theory {
    /// Its name, such as "product form".
    pub method: String,
    /// Whether it claims to be exact for this net.
    pub exact: bool,
    /// The greatest relative error of any `q`, from rounding, iteration and truncation.
    pub error: Option<f64>,
}

/// What a simulation did.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Simulated {
    /// The seed of all random streams.
    pub seed: u64,
    /// The number of independent replicas.
    pub replicas: usize,
    /// The engine that ran.
    pub engine: &'static str,
    /// The memory at which an Eisman net ran; with `"auto"`, the longer of two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<u32>,
    /// The model time discarded in each replica.
    pub warmup: f64,
    /// The model time measured in each replica.
    pub time: f64,
    /// The events of all replicas, the warm-up included.
    pub events: u64,
    /// The half-width that the intervals of q or frequency were to reach.
    pub precision: f64,
    /// The largest half-width among them.
    pub half_width: f64,
    /// The degrees of freedom of the intervals.
    pub freedom: usize,
    /// Whether the run was long enough for its intervals to hold.
    pub settled: bool,
    /// The criterion that decided the length of a steady-state run: the last one that made it go on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_by: Option<spikewalk_stats::Criterion>,
    /// The settings as they were given, with the seed. The same ones repeat the run exactly.
    #[serde(serialize_with = "without_nulls")]
    pub settings: Settings,
}

/// Serializes only the settings that were given.
///
/// # Errors
/// Those of the serializer.
pub fn without_nulls<S: serde::Serializer>(settings: &Settings, serializer: S) -> Result<S::Ok, S::Error> {
    let value = serde_json::to_value(settings).map_err(serde::ser::Error::custom)?;
    serializer.collect_map(value.as_object().into_iter().flatten().filter(|entry| !entry.1.is_null()))
}

/// All that is needed to repeat a study on the same scenario.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RunRecord {
    /// The version of this program.
    pub version: &'static str,
    /// What was done.
    pub mode: Mode,
    /// The value of every parameter.
    pub parameters: BTreeMap<String, f64>,
    /// The simulation, if there was one.
    #[serde(flatten)]
    pub simulated: Option<Simulated>,
}

/// Whatever depends on the machine.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Timing {
    /// The time spent on the theory.
    pub solve_seconds: f64,
    /// The time spent simulating, with set-up and statistics.
    pub seconds: f64,
    /// The events of all replicas over `seconds`.
    pub events_per_second: Option<f64>,
    /// The worker threads.
    pub threads: usize,
}

/// The measured share of time that the magnitude of a potential is at least `level`.
#[derive(Debug, Clone, Copy)]
pub struct Tail {
    /// The neuron's index.
    pub neuron: usize,
    /// The level.
    pub level: u32,
    /// The share of time.
    pub share: f64,
    /// Its 95% interval.
    pub interval: (f64, f64),
}

/// The result of `run`, `solve` or `validate`.
#[derive(Debug, Clone, Serialize)]
pub struct Outcome {
    /// The verdict of `validate`.
    pub verdict: Option<Verdict>,
    /// The grounds for it, in a sentence.
    pub reason: Option<String>,
    /// The contradictions: first those of all neurons pooled, and then the worst of the others.
    pub findings: Vec<Finding>,
    /// Every reason why the study cannot be fully relied on. `reason` and `notes` give them in words.
    pub doubts: Vec<Doubt>,
    /// What else a reader of the numbers must know.
    pub notes: Vec<String>,
    /// The numbers.
    pub results: Rows,
    /// The source of the `theory` column.
    pub theory: Option<Theory>,
    /// How to repeat the study.
    pub run: RunRecord,
    /// How long it took.
    pub timing: Timing,
    /// Whether an interrupt cut the simulation short.
    pub interrupted: bool,
    /// The limit that cut the simulation short, with its remedy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// The mean potential or frequency of the whole net against model time, through the warm-up and on.
    #[serde(skip)]
    pub history: Vec<(f64, f64)>,
    /// The tails of the first neurons' potentials, for a report.
    #[serde(skip)]
    pub tails: Vec<Tail>,
}

impl Outcome {
    /// The settings for a run that should remove the doubts about this one; `None` if there are no
    /// doubts, or no setting removes them. The seed stays the same.
    pub fn retry(&self) -> Option<Settings> {
        let given = &self.run.simulated.as_ref()?.settings;
        let mut remedies = self.doubts.iter().filter_map(|doubt| doubt.remedy.as_ref());
        let first = remedies.find_map(|remedy| remedy.apply(given))?;
        Some(remedies.fold(first, |settings, remedy| remedy.apply(&settings).unwrap_or(settings)))
    }

    /// The lines under the table: the theory, the run, the notes and the verdict.
    pub fn remarks(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(theory) = &self.theory {
            let kind = if theory.exact { "" } else { ", an approximation for this net" };
            let error = theory
                .error
                .filter(|&error| error > NEGLIGIBLE_ERROR)
                .map(|error| format!(" (numerical error {})", rounded(error, 1)));
            lines.push(format!("theory: {}{kind}{}", theory.method, error.unwrap_or_default()));
        }
        lines.extend(self.run.simulated.iter().map(describe));
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        if let (Some(verdict), Some(reason)) = (self.verdict, &self.reason) {
            lines.push(format!("{}: {reason}", verdict.word()));
        }
        lines.extend(self.findings.iter().map(|finding| format!("  {finding}")));
        lines.iter().map(|line| printable(line)).collect()
    }
}

fn describe(run: &Simulated) -> String {
    let Simulated { seed, replicas, engine, .. } = run;
    let memory = run.memory.map(|memory| format!(", memory {memory}")).unwrap_or_default();
    let [time, warmup, events] = [run.time, run.warmup, run.events as f64].map(|value| rounded(value, 3));
    format!(
        "run: seed {seed}, {replicas} × time {time} after warm-up {warmup}, {events} events, {engine} engine{memory}"
    )
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [theory, estimate] =
            [self.theory, self.estimate].map(|v| v.map_or("unbounded".into(), |v| rounded(v, 5)));
        write!(f, "{}: theory {theory}, simulation {estimate}", self.subject)?;
        self.deviation.map_or(Ok(()), |apart| write!(f, ", {} standard errors apart", rounded(apart, 2)))?;
        self.bias.map_or(Ok(()), |Bias { size, low, high }| {
            let [size, low, high] = [size, low, high].map(|value| rounded(value, 2));
            write!(f, "; the theory's common bias is {size} (95% interval {low} to {high})")
        })
    }
}
