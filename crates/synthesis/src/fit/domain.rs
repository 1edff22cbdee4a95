//! The box on which a function is fitted: its variables and their ranges.

use super::error::Error;
use serde::{Deserialize, Serialize};
use spikewalk_model::formula::{Formula, is_identifier};
use spikewalk_scenario::Remedy;

/// The name of a fitted net's output.
pub const RESULT: &str = "result";

/// The most variables for the default fitter and for a table of samples, both of which work on full grids.
pub const MAX_VARIABLES: usize = 3;
/// The most variables for the constructions of Theorems 8 to 11.
pub const MAX_THEOREM_VARIABLES: usize = 200;

/// A variable of the function, and its range.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    /// Its name in the formula or the table, and as a parameter of the net.
    pub name: String,
    /// Its lowest value.
    pub low: f64,
    /// Its highest value.
    pub high: f64,
}

impl Variable {
    /// The value a `share` of the way from `low` to `high`; exact at both ends.
    pub(super) fn at(&self, share: f64) -> f64 {
        (self.low * (1.0 - share) + self.high * share).clamp(self.low, self.high)
    }

    /// The inverse of [`Self::at`].
    pub(super) fn share(&self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }
}

/// Reads `x=0:1`. Either end may be a formula of numbers, as in `t=-pi:pi`.
impl std::str::FromStr for Variable {
    type Err = spikewalk_scenario::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let end = |text: &str| {
            let formula: Formula = text.parse().ok()?;
            formula.variables().is_empty().then(|| formula.evaluate(&|_| f64::NAN))
        };
        let read = || {
            let (name, ends) = text.split_once('=')?;
            let (low, high) = ends.split_once(':')?;
            Some(Self { name: name.trim().into(), low: end(low)?, high: end(high)? })
        };
        read().ok_or_else(|| {
            spikewalk_scenario::Error::new(
                format!("{text:?} is not a domain"),
                "write NAME=LOW:HIGH, such as x=0:1",
            )
        })
    }
}

/// The variables' values at a point of the unit box.
pub(super) fn values(variables: &[Variable], point: &[f64]) -> Vec<f64> {
    variables.iter().zip(point).map(|(variable, &share)| variable.at(share)).collect()
}

/// Refuses a box that a net cannot take as its parameters.
pub(super) fn check(variables: &[Variable]) -> Result<(), Error> {
    if variables.is_empty() {
        let remedy = Remedy::adjust("give each variable's range, such as x=0:1, with", "domain");
        return Err(Error::input("the function has no domain", remedy));
    }
    if variables.len() > MAX_THEOREM_VARIABLES {
        let cause = format!("the domain has {} variables", variables.len());
        return Err(Error::input(cause, format!("use at most {MAX_THEOREM_VARIABLES}")));
    }
    for (index, Variable { name, low, high }) in variables.iter().enumerate() {
        if !is_identifier(name) || name == RESULT {
            let remedy = "use letters, digits and _, and neither `pi` nor `result`";
            return Err(Error::input(format!("{name:?} cannot name a variable"), remedy));
        }
        if variables[..index].iter().any(|earlier| earlier.name == *name) {
            return Err(Error::input(format!("{name} has two domains"), "give each variable once"));
        }
        let (width, size) = (high - low, low.abs().max(high.abs()));
        if !(width > 1e-12 * size && (1e-60..1e60).contains(&size)) {
            let remedy = "give two distinct ends, the lower first, of a size from 1e-60 to 1e60";
            return Err(Error::input(format!("{name} cannot run from {low:?} to {high:?}"), remedy));
        }
    }
    Ok(())
}

/// A point in the user's own units, for a message.
pub(super) fn place(variables: &[Variable], point: &[f64]) -> String {
    let coordinates =
        variables.iter().zip(point).map(|(v, &share)| format!("{} = {}", v.name, v.at(share) as f32));
    coordinates.collect::<Vec<_>>().join(", ")
}
