//! The constructions of Gelenbe, Mao and Li, *Function Approximation by Random Neural Networks with a
//! Bounded Number of Layers*. Each theorem is a basis to expand in and a way to wire the outputs.

mod builder;
mod expansion;
#[cfg(test)]
mod tests;

use super::{
    Error, Watch,
    design::{Design, LOAD},
    target::Surveys,
};
use builder::{Outputs, Series};
use expansion::{Basis, Expansion};
use serde::{Deserialize, Serialize};

/// The outputs are scaled to at most this potential, where they are cheapest to simulate.
const POTENTIAL: f64 = 0.1;

/// One of the paper's Theorems 3 to 11.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Theorem(u8);

impl TryFrom<u8> for Theorem {
    type Error = Error;

    fn try_from(number: u8) -> Result<Self, Error> {
        if (3..=11).contains(&number) { Ok(Self(number)) } else { Err(unknown(number)) }
    }
}

impl std::str::FromStr for Theorem {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.parse::<u8>().map_err(|_| unknown(text))?.try_into()
    }
}

fn unknown(name: impl std::fmt::Display) -> Error {
    Error::input(format!("there is no construction for Theorem {name}"), "choose one from 3 to 11")
}

impl std::fmt::Display for Theorem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Theorem {}", self.0)
    }
}

impl Theorem {
    /// Its basis, its outputs, and the theorem that does the same for several variables.
    fn recipe(self) -> (Basis, Outputs, u8) {
        match self.0 {
            3 | 8 => (Basis::Powers, Outputs::Bipolar, 8),
            4 | 9 => (Basis::Fractions, Outputs::Bipolar, 9),
            5 => (Basis::Powers, Outputs::ClampedPair, 10),
            6 | 10 => (Basis::Powers, Outputs::Clamped, 10),
            _ => (Basis::Fractions, Outputs::Clamped, 11),
        }
    }

    /// Refuses several variables for a theorem about one.
    pub(super) fn check(self, variables: usize) -> Result<(), Error> {
        let general = self.recipe().2;
        if variables > 1 && general != self.0 {
            return Err(Error::input(
                format!("{self} is about one variable"),
                format!("use Theorem {general}"),
            ));
        }
        Ok(())
    }

    /// The net of the lowest degree that meets the tolerance, or else the most accurate one, and that degree.
    pub(super) fn fit(
        self,
        surveys: &Surveys,
        tolerance: f64,
        watch: &Watch,
    ) -> Result<(Design, usize), Error> {
        let (basis, outputs, _) = self.recipe();
        // The coarse grid must have more points on a side than the degree.
        let highest = [40, 24, 11][surveys.variables - 1];
        let mut expansion = Expansion::new(basis, &surveys.coarse, surveys.variables);
        let mut best = (expansion.series(), f64::INFINITY, 0);
        for degree in 1..=highest {
            watch.report(degree as f64 / (highest + 1) as f64)?;
            expansion.raise_degree();
            let series = expansion.series();
            let rounding = 8.0 * f64::EPSILON * series.size();
            if rounding.is_nan() || rounding > best.1 {
                break;
            }
            let survey =
                if series.error(&surveys.coarse) > tolerance { &surveys.coarse } else { &surveys.fine };
            let error = series.error(survey) + rounding;
            if error < best.1 {
                best = (series, error, degree);
            }
            if error <= tolerance {
                break;
            }
        }
        let (series, _, degree) = best;
        Ok((scaled(series, outputs), degree))
    }
}

fn scaled(series: Series, outputs: Outputs) -> Design {
    let series = if outputs == Outputs::Bipolar { series } else { series.made_positive() };
    let steady = if outputs == Outputs::Bipolar { series.constant.abs() } else { 0.0 };
    series.build(outputs, LOAD, (series.size() + steady) / POTENTIAL)
}
