//! All that a study reports. Its JSON form is the `--format json` output.

use crate::study::Tail;
use crate::{Mode, Rows, Settings};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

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
}

/// Which theory made the predictions.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Theory {
    /// Its name, such as "product form".
    pub method: String,
    /// Whether it claims to be exact for this net.
    pub exact: bool,
    /// The numerical error of its solution: a residual, or the mass that a truncation loses.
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
    /// The settings as they were given, with the seed. The same ones repeat the run exactly.
    #[serde(serialize_with = "without_nulls")]
    pub settings: Settings,
}

pub(crate) fn without_nulls<S: serde::Serializer>(
    settings: &Settings,
    serializer: S,
) -> Result<S::Ok, S::Error> {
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

/// The result of `run`, `solve` or `validate`.
#[derive(Debug, Clone, Serialize)]
pub struct Outcome {
    /// The verdict of `validate`.
    pub verdict: Option<Verdict>,
    /// The grounds for it, in a sentence.
    pub reason: Option<String>,
    /// The worst contradictions, worst first.
    pub findings: Vec<Finding>,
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
    pub(crate) tails: Vec<Tail>,
}
