//! What the user asks of a fit, and the defaults for the rest.

use super::domain::{MAX_VARIABLES, Variable};
use super::error::Error;
use super::target::Grids;
use super::theorem::Theorem;
use serde::{Deserialize, Serialize};
use spikewalk_model::Shortest;
use spikewalk_scenario::{FrontEnd, Remedy, round};

/// The most hidden layers that the practical fitter may be allowed.
pub const MAX_LAYERS: usize = 6;
/// The highest degree of a theorem's expansion. 64-bit floating point gives out well before it.
pub const MAX_DEGREE: usize = 40;

/// How to fit. The defaults scale with the function's range, its highest value less its lowest, so
/// they give the same net in any units.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// A variable and its range, once for each variable; more than three need a theorem from 8 to 11
    /// (default for samples: all of their columns)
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
    /// The degree of that theorem's expansion (default: the lowest that meets the tolerance)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub degree: Option<usize>,
    /// Worker threads, which never change a result (default: all cores)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub threads: Option<usize>,
    /// Where these options were given, so that advice about them is worded in the same terms.
    #[cfg_attr(feature = "clap", arg(skip = FrontEnd::CommandLine))]
    #[serde(skip)]
    pub front_end: FrontEnd,
}

/// The options, with their defaults filled in for one function.
pub(super) struct Goal {
    pub budget: f64,
    pub tolerance: f64,
    pub layers: usize,
    pub theorem: Option<Theorem>,
    pub degree: Option<usize>,
    /// The function's highest value less its lowest.
    pub range: f64,
    /// The value halfway between those two.
    pub middle: f64,
}

impl Goal {
    /// Whether a constant is within the tolerance.
    pub(super) fn is_flat(&self) -> bool {
        self.range <= 2.0 * self.tolerance
    }

    /// The refusal of a fit whose best net is of no use.
    pub(super) fn no_better_than_constant(&self) -> Error {
        let cause = format!(
            "within a budget of {:e} events no net does much better than a constant, which is off by {:?} \
             (no net can follow a jump)",
            round(self.budget, 2),
            round(self.range / 2.0, 3)
        );
        let more = round(f64::max(100.0 * self.budget, 1e8 * self.range * self.range), 1);
        let remedies = [Remedy::assign("budget", format!("{more:e}"))].into_iter().chain(self.more_layers());
        Error::input(cause, Remedy::any_of(remedies.chain(["narrow the domain".into()])))
    }

    /// The advice to allow one more hidden layer, unless that is past the limit.
    pub(super) fn more_layers(&self) -> Option<Remedy> {
        (self.layers < MAX_LAYERS).then(|| Remedy::assign("layers", self.layers + 1))
    }
}

impl Options {
    /// Refuses impossible values, and options that do not go together.
    pub(super) fn check(&self) -> Result<(), Error> {
        for (option, value) in [("budget", self.budget), ("tolerance", self.tolerance)] {
            if let Some(value) = value.filter(|value| !(value.is_finite() && *value > 0.0)) {
                let remedy = Remedy::adjust("give a finite number above 0 for", option);
                return Err(Error::input(format!("the {option} is {}", Shortest(value)), remedy));
            }
        }
        for (option, what, value, most) in [
            ("layers", "number of layers", self.layers, MAX_LAYERS),
            ("degree", "degree", self.degree, MAX_DEGREE),
        ] {
            if let Some(value) = value.filter(|value| !(1..=most).contains(value)) {
                let remedy = Remedy::adjust(format!("give a number from 1 to {most} for"), option);
                return Err(Error::input(format!("the {what} is {value}"), remedy));
            }
        }
        let leave_out = |option| Remedy::adjust("leave out", option);
        let limit = self.budget.map(|_| "budget").or(self.layers.map(|_| "layers"));
        match (self.theorem, limit) {
            (Some(theorem), Some(option)) => {
                let cause = format!("the construction of {theorem} takes only a tolerance and a degree");
                Err(Error::input(cause, Remedy::any_of([leave_out(option), leave_out("theorem")])))
            }
            (None, _) if self.degree.is_some() => {
                let remedies = [Remedy::adjust("choose one with", "theorem"), leave_out("degree")];
                Err(Error::input("only the construction of a theorem has a degree", Remedy::any_of(remedies)))
            }
            _ => Ok(()),
        }
    }

    /// Refuses a number of variables that the chosen method cannot fit.
    pub(super) fn check_variables(&self, variables: usize) -> Result<(), Error> {
        match self.theorem {
            Some(theorem) => theorem.check(variables),
            None if variables > MAX_VARIABLES => {
                let cause =
                    format!("the domain has {variables} variables, and the default fitter takes up to three");
                Err(Error::input(cause, Remedy::assign("theorem", 9)))
            }
            None => Ok(()),
        }
    }

    /// `uncertainty` is how well noisy samples determine the function, and 0 for an exact one.
    pub(super) fn goal(&self, grids: &Grids, uncertainty: f64) -> Goal {
        let (low, high) = grids.fine.bounds();
        let (range, middle) = (high - low, (low + high) / 2.0);
        // Variation below this is rounding noise, as in sin(x)^2 + cos(x)^2.
        let rounding = (1e-13 * middle.abs()).max(1e-60);
        Goal {
            budget: self.budget.unwrap_or(1e8 * range * range),
            tolerance: self.tolerance.unwrap_or((range / 2000.0).max(uncertainty)).max(rounding),
            layers: self.layers.unwrap_or(grids.variables),
            theorem: self.theorem,
            degree: self.degree,
            range,
            middle,
        }
    }
}
