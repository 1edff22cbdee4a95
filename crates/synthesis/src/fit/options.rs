//! What the user asks of a fit, and the defaults for the rest.

use super::{Error, Theorem, Variable, target::Surveys};
use serde::{Deserialize, Serialize};

/// The most hidden layers that the practical fitter may be allowed.
pub const MAX_LAYERS: usize = 6;

/// How to fit. The defaults scale with the function's range, its highest value less its lowest, so
/// they give the same net in any units.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// A variable and its range, once for each of up to three (default for samples: all of their columns)
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME=LOW:HIGH"))]
    pub domain: Vec<Variable>,
    /// The column of the samples that holds the values (default: the last that is not a variable)
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub column: Option<String>,
    /// Whether a CSV file starts with the columns' names; if not, they are numbered from 1
    #[cfg_attr(feature = "clap", arg(long, value_name = "true|false", hide_possible_values = true))]
    pub header: Option<bool>,
    /// The most events that a simulation may need for a standard error of 0.01 (default: 1e8 times
    /// the square of the function's range)
    #[cfg_attr(feature = "clap", arg(long, value_name = "EVENTS"))]
    pub budget: Option<f64>,
    /// The error that is small enough (default: 1/2000 of the range, or more for noisy samples)
    #[cfg_attr(feature = "clap", arg(long, value_name = "E"))]
    pub tolerance: Option<f64>,
    /// The most hidden layers (default: one per variable)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub layers: Option<usize>,
    /// Use the construction of this theorem of Gelenbe, Mao and Li, from 3 to 11: precise, but
    /// seldom cheap enough to simulate
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub theorem: Option<Theorem>,
}

/// The options, with their defaults filled in for one function.
pub(super) struct Goal {
    pub budget: f64,
    pub tolerance: f64,
    pub layers: usize,
    pub theorem: Option<Theorem>,
    /// The function's highest value less its lowest.
    pub range: f64,
    /// The mean of those two.
    pub middle: f64,
}

impl Goal {
    /// Whether a constant is within the tolerance.
    pub(super) fn is_flat(&self) -> bool {
        self.range <= 2.0 * self.tolerance
    }
}

impl Options {
    pub(super) fn check(&self) -> Result<(), Error> {
        for (key, value) in [("budget", self.budget), ("tolerance", self.tolerance)] {
            if let Some(value) = value.filter(|value| !(value.is_finite() && *value > 0.0)) {
                return Err(Error::input(
                    format!("`{key}` is {}", spikewalk_model::Shortest(value)),
                    "give a finite number above 0",
                ));
            }
        }
        if let Some(layers) = self.layers.filter(|layers| !(1..=MAX_LAYERS).contains(layers)) {
            return Err(Error::input(
                format!("`layers` is {layers}"),
                format!("give one from 1 to {MAX_LAYERS}"),
            ));
        }
        if let Some(theorem) = self.theorem.filter(|_| self.budget.is_some() || self.layers.is_some()) {
            let cause = format!("the construction of {theorem} takes only a `tolerance`");
            return Err(Error::input(cause, "drop `budget` and `layers`, or drop `theorem`"));
        }
        Ok(())
    }

    pub(super) fn goal(&self, surveys: &Surveys, doubt: f64) -> Result<Goal, Error> {
        self.theorem.map_or(Ok(()), |theorem| theorem.check(surveys.variables))?;
        let (low, high) = surveys.fine.bounds();
        let (range, middle) = (high - low, (low + high) / 2.0);
        // What varies by less than this is rounding, as in sin(x)^2 + cos(x)^2.
        let rounding = (1e-13 * middle.abs()).max(1e-60);
        Ok(Goal {
            budget: self.budget.unwrap_or(1e8 * range * range),
            tolerance: self.tolerance.unwrap_or((range / 2000.0).max(doubt)).max(rounding),
            layers: self.layers.unwrap_or(surveys.variables),
            theorem: self.theorem,
            range,
            middle,
        })
    }
}
