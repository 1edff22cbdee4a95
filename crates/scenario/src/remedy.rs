//! What a user can do about a refusal or an inconclusive run, as values that each front end words.

use crate::digits::{round, rounded};
use serde::{Deserialize, Serialize};

/// Where a job was asked for. It decides how a message spells an option: `--output-precision 0.01`
/// on the command line is `output_precision=0.01` in Python.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub enum FrontEnd {
    /// A Rust program, whose options are the fields of structs such as [`Settings`](crate::Settings).
    #[default]
    Rust,
    /// The `spikewalk` command, whose options are flags.
    CommandLine,
    /// The Python package, whose options are keywords.
    Python,
}

impl FrontEnd {
    /// The spelling of the option whose field in Rust is called `field`.
    pub fn option(self, field: &str) -> String {
        match (self, field) {
            // A flag that is repeated for each item is named in the singular.
            (Self::CommandLine, "neurons") => "--neuron".into(),
            (Self::CommandLine, _) => format!("--{}", field.replace('_', "-")),
            (Self::Rust | Self::Python, _) => format!("`{field}`"),
        }
    }

    /// The spelling of that option with a value.
    pub fn assignment(self, field: &str, value: impl std::fmt::Display) -> String {
        match self {
            Self::Rust => format!("`{field}` = {value}"),
            Self::CommandLine => format!("{} {value}", self.option(field)),
            Self::Python => format!("{field}={value}"),
        }
    }
}

/// A setting that decides how much is simulated.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Amount {
    /// [`Settings::time`](crate::Settings::time).
    Time,
    /// [`Settings::warmup`](crate::Settings::warmup).
    Warmup,
    /// [`Settings::budget`](crate::Settings::budget).
    Budget,
    /// [`Settings::replicas`](crate::Settings::replicas).
    Replicas,
}

impl Amount {
    /// The name of its field in [`Settings`](crate::Settings).
    pub fn field(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Warmup => "warmup",
            Self::Budget => "budget",
            Self::Replicas => "replicas",
        }
    }
}

/// What to change so that a job can be done, or can reach a verdict.
///
/// ```
/// use spikewalk_scenario::{Amount, FrontEnd, Remedy, Settings};
///
/// let remedy = Remedy::set(Amount::Budget, 8.3e10);
/// assert_eq!(remedy.worded(FrontEnd::CommandLine), "try --budget 8.3e10");
/// assert_eq!(remedy.worded(FrontEnd::Python), "try budget=8.3e10");
/// assert_eq!(remedy.apply(&Settings::default()).unwrap().budget, Some(8.3e10));
/// ```
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "action", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Remedy {
    /// Run again with a setting at another value.
    Set {
        /// The setting to change.
        setting: Amount,
        /// Its new value.
        value: f64,
    },
    /// Leave a setting out, so that the run chooses it.
    Automate {
        /// The setting to leave out.
        setting: Amount,
    },
    /// Change an option in a way that only the user can decide.
    Adjust {
        /// The words that lead up to the option's name, such as "leave out" or "choose one with".
        how: String,
        /// The name of the option's field in Rust.
        option: &'static str,
    },
    /// Give an option that is not an [`Amount`] this value.
    Assign {
        /// The name of the option's field in Rust.
        option: &'static str,
        /// The value, as it would be typed.
        value: String,
    },
    /// Any one of several changes.
    AnyOf {
        /// The alternatives, with the most promising first.
        remedies: Vec<Remedy>,
    },
    /// Simulate the net, since no theory covers it.
    Simulate,
    /// A change that no option makes, such as one to a file.
    Other {
        /// The change, in words.
        advice: String,
    },
}

impl Remedy {
    /// [`Remedy::Set`], with the value rounded to two digits so that it is easy to type.
    pub fn set(setting: Amount, value: f64) -> Self {
        let value = if setting == Amount::Replicas { round(value, 2).ceil() } else { round(value, 2) };
        Self::Set { setting, value }
    }

    /// [`Remedy::Adjust`].
    pub fn adjust(how: impl Into<String>, option: &'static str) -> Self {
        Self::Adjust { how: how.into(), option }
    }

    /// [`Remedy::Assign`].
    pub fn assign(option: &'static str, value: impl ToString) -> Self {
        Self::Assign { option, value: value.to_string() }
    }

    /// [`Remedy::AnyOf`].
    pub fn any_of(remedies: impl IntoIterator<Item = Self>) -> Self {
        Self::AnyOf { remedies: remedies.into_iter().collect() }
    }

    /// The advice in the terms of a front end.
    pub fn worded(&self, front_end: FrontEnd) -> String {
        match self {
            // A count is typed without an exponent.
            Self::Set { setting: Amount::Replicas, value } => {
                format!("try {}", front_end.assignment("replicas", value))
            }
            Self::Set { setting, value } => {
                format!("try {}", front_end.assignment(setting.field(), rounded(*value, 15)))
            }
            Self::Automate { setting } => format!("leave out {}", front_end.option(setting.field())),
            Self::Adjust { how, option } => format!("{how} {}", front_end.option(option)),
            Self::Assign { option, value } => format!("try {}", front_end.assignment(option, value)),
            Self::AnyOf { remedies } => {
                remedies.iter().map(|remedy| remedy.worded(front_end)).collect::<Vec<_>>().join(", or ")
            }
            Self::Simulate => "simulate it with `run`".into(),
            Self::Other { advice } => advice.clone(),
        }
    }
}

impl From<String> for Remedy {
    fn from(advice: String) -> Self {
        Self::Other { advice }
    }
}

impl From<&str> for Remedy {
    fn from(advice: &str) -> Self {
        advice.to_owned().into()
    }
}
