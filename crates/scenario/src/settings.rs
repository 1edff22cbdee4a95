//! The settings of a run, stated once for the `[run]` table, the command line and Python.

use crate::{grid::Grid, remedy::FrontEnd};
use serde::{Deserialize, Deserializer, Serialize};
use spikewalk_model::Quantity;
use spikewalk_model::eisman::Memory;

/// A way to simulate. All are exact; they differ in speed and in the nets that they accept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    /// The fastest one that can run the net
    #[default]
    Auto,
    /// A priority queue of pending events: any Gelenbe net, and the faster on a quiet one
    Queue,
    /// One table of all channels: Markov nets that are mostly excited
    Uniform,
}

/// Who has rows in a result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum By {
    /// Every neuron
    #[default]
    Neuron,
    /// Each population, in place of its members
    Population,
}

/// How to simulate. `None` leaves a setting to the scenario's `[run]` table, and then to the default.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", command(next_help_heading = "Simulation"))]
pub struct Settings {
    /// Measure exactly this much model time in each replica, after the warm-up
    #[cfg_attr(feature = "clap", arg(long, value_name = "T"))]
    pub time: Option<f64>,
    /// Stop when every interval for q or frequency has this half-width or less
    #[cfg_attr(feature = "clap", arg(long, value_name = "P"))]
    pub precision: Option<f64>,
    /// Also run until every declared output's interval has this half-width or less
    #[cfg_attr(feature = "clap", arg(long, value_name = "E"))]
    pub output_precision: Option<f64>,
    /// Give the means at these times, as 1,2,5 or FROM:TO:POINTS, in place of the steady state
    #[cfg_attr(feature = "clap", arg(long, value_name = "TIMES"))]
    pub at: Option<Grid>,
    /// Each neuron's rows, such as q,loss (default: q,potential,firing_rate, or frequency,ratio)
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = quantity_named))]
    #[serde(deserialize_with = "quantities_named")]
    #[schemars(with = "Option<Vec<String>>")]
    pub quantities: Option<Vec<Quantity>>,
    /// Give rows for each neuron, or the means over each population
    #[cfg_attr(feature = "clap", arg(long))]
    pub by: Option<By>,
    /// Model time to discard first (default: automatic)
    #[cfg_attr(feature = "clap", arg(long, value_name = "T"))]
    pub warmup: Option<f64>,
    /// Give up on the precision after this many steps of all replicas together
    #[cfg_attr(feature = "clap", arg(long, value_name = "STEPS"))]
    pub budget: Option<f64>,
    /// Independent replicas (default: 8, or 64 for a small Markov net; for a transient, as many as the precision needs)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub replicas: Option<usize>,
    /// Worker threads, which never change a result (default: all cores)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub threads: Option<usize>,
    /// The seed of all random streams (default: a fresh one, which is reported)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub seed: Option<u64>,
    /// The engine for a Gelenbe net
    #[cfg_attr(feature = "clap", arg(long))]
    pub engine: Option<Engine>,
    /// The memory of an Eisman net, a whole number or auto (default: the scenario's)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    // A scenario gives its memory at the top, so `[run]` has no such key.
    #[schemars(skip)]
    pub memory: Option<Memory>,
    /// Where these settings were given, so that advice about them is worded in the same terms.
    #[cfg_attr(feature = "clap", arg(skip = FrontEnd::CommandLine))]
    #[serde(skip)]
    pub front_end: FrontEnd,
}

/// The quantity that a user names in [`Settings::quantities`].
///
/// # Errors
/// No neuron can have rows of that name. The text says which names there are.
pub fn quantity_named(name: &str) -> Result<Quantity, String> {
    let name = name.trim().to_lowercase();
    if name.starts_with("tail") {
        return Err("a tail has no rows; read it in an output, as in `tail(a, 5)`".into());
    }
    let known = Quantity::ALL.into_iter().filter(|&quantity| quantity != Quantity::Value);
    known.clone().find(|quantity| quantity.name() == name).ok_or_else(|| {
        format!(
            "there is no quantity {name:?}; use {}",
            known.map(Quantity::name).collect::<Vec<_>>().join(", ")
        )
    })
}

/// Reads a list of names, or one text with commas between them.
fn quantities_named<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<Quantity>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "invalid type: expected the name of a quantity, or a list of them")]
    enum Texts {
        One(String),
        Many(Vec<String>),
    }
    let texts = match Option::deserialize(deserializer)? {
        Some(Texts::One(text)) => vec![text],
        Some(Texts::Many(texts)) => texts,
        None => return Ok(None),
    };
    let quantities = texts.iter().flat_map(|text| text.split(',')).map(quantity_named);
    quantities.collect::<Result<_, _>>().map(Some).map_err(serde::de::Error::custom)
}

impl Settings {
    /// These settings, with the gaps filled from `defaults`. A default gives way where it would
    /// overrule what was asked: a `time` to a precision, and a transient and a steady state to each other.
    #[must_use]
    pub fn or(&self, defaults: &Self) -> Self {
        let (transient, steady) = (self.at.is_some(), self.time.is_some() || self.warmup.is_some());
        Self {
            time: self.time.or(defaults.time.filter(|_| self.precision.is_none() && !transient)),
            at: self.at.clone().or(defaults.at.clone().filter(|_| !steady)),
            precision: self.precision.or(defaults.precision),
            output_precision: self.output_precision.or(defaults.output_precision),
            quantities: self.quantities.clone().or(defaults.quantities.clone()),
            by: self.by.or(defaults.by),
            warmup: self.warmup.or(defaults.warmup.filter(|_| !transient)),
            budget: self.budget.or(defaults.budget),
            replicas: self.replicas.or(defaults.replicas),
            threads: self.threads.or(defaults.threads),
            seed: self.seed.or(defaults.seed),
            engine: self.engine.or(defaults.engine),
            memory: self.memory.or(defaults.memory),
            front_end: self.front_end,
        }
    }
}
