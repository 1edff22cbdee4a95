//! The box on which a function is fitted, and sets of points in it.

use super::Error;
use serde::{Deserialize, Serialize};
use spikewalk_model::formula::{Formula, is_identifier};
use std::f64::consts::PI;

/// The most variables that a fitted function may have.
pub const MAX_VARIABLES: usize = 3;

/// A place in the box, with each side rescaled to run from 0 to 1. Unused coordinates are 0.
pub(super) type Point = [f64; MAX_VARIABLES];

/// One side of the box.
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

/// The variables' values at a point.
pub(super) fn values(variables: &[Variable], point: Point) -> Vec<f64> {
    variables.iter().zip(point).map(|(variable, share)| variable.at(share)).collect()
}

/// Refuses a box that a net cannot take as its parameters.
pub(super) fn check(variables: &[Variable]) -> Result<(), Error> {
    if !(1..=MAX_VARIABLES).contains(&variables.len()) {
        let cause = format!("the domain has {} variables", variables.len());
        return Err(Error::input(cause, "give `domain` for one to three, such as x=0:1"));
    }
    for (index, Variable { name, low, high }) in variables.iter().enumerate() {
        if !is_identifier(name) || name == super::RESULT {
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
pub(super) fn place(variables: &[Variable], point: Point) -> String {
    let coordinates =
        variables.iter().zip(point).map(|(v, share)| format!("{} = {}", v.name, v.at(share) as f32));
    coordinates.collect::<Vec<_>>().join(", ")
}

/// `count` evenly spaced shares from 0 to 1.
pub(super) fn even(count: usize) -> Vec<f64> {
    (0..count).map(|index| index as f64 / (count - 1) as f64).collect()
}

/// `count` Chebyshev-Lobatto shares, which crowd towards the ends as a good fit's errors do.
pub(super) fn chebyshev(count: usize) -> Vec<f64> {
    even(count).into_iter().map(|share| (1.0 - (PI * share).cos()) / 2.0).collect()
}

/// Points stored by coordinate, so that loops over them vectorize.
#[derive(Debug, Clone, Default)]
pub(super) struct Points([Vec<f64>; MAX_VARIABLES]);

impl Points {
    /// Every combination of `shares` for that many variables; the first varies fastest.
    pub(super) fn grid(shares: &[f64], variables: usize) -> Self {
        let side = shares.len();
        let point = |index: usize| {
            std::array::from_fn(
                |v| if v < variables { shares[index / side.pow(v as u32) % side] } else { 0.0 },
            )
        };
        (0..side.pow(variables as u32)).map(point).collect()
    }

    pub(super) fn len(&self) -> usize {
        self.0[0].len()
    }

    /// The coordinates in use.
    pub(super) fn variables(&self) -> usize {
        1 + self.0.iter().rposition(|axis| axis.iter().any(|&share| share > 0.0)).unwrap_or(0)
    }

    pub(super) fn axis(&self, variable: usize) -> &[f64] {
        &self.0[variable]
    }

    pub(super) fn get(&self, index: usize) -> Point {
        std::array::from_fn(|variable| self.0[variable][index])
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Point> + '_ {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl FromIterator<Point> for Points {
    fn from_iter<I: IntoIterator<Item = Point>>(points: I) -> Self {
        let mut axes = Self::default();
        for point in points {
            axes.0.iter_mut().zip(point).for_each(|(axis, share)| axis.push(share));
        }
        axes
    }
}

/// A function's values at some points.
#[derive(Debug, Clone)]
pub(super) struct Survey {
    pub points: Points,
    pub values: Vec<f64>,
}

impl Survey {
    /// The lowest and the highest value.
    pub(super) fn bounds(&self) -> (f64, f64) {
        bounds(&self.values)
    }

    /// The index at which `fitted` is furthest from the values, and that distance.
    pub(super) fn worst(&self, fitted: &[f64]) -> (usize, f64) {
        peak(self.values.iter().zip(fitted).map(|(value, fitted)| (value - fitted).abs()))
    }
}

/// The least and the greatest number.
pub(super) fn bounds(numbers: &[f64]) -> (f64, f64) {
    let widen = |(low, high): (f64, f64), &number: &f64| (low.min(number), high.max(number));
    numbers.iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

/// The index and size of the greatest number. A NaN counts as infinite, so that it cannot hide.
pub(super) fn peak(numbers: impl IntoIterator<Item = f64>) -> (usize, f64) {
    let numbers = numbers.into_iter().map(|number| if number.is_nan() { f64::INFINITY } else { number });
    numbers.enumerate().fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
}
