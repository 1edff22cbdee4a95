//! Lists and ranges of numbers: the axes of a sweep, and the times of a transient.

use crate::{
    digits::round,
    error::{Error, quote},
    table::{Cell, Spot, Table, constant},
};
use serde::{Deserialize, Serialize};

/// The most points in a grid, and in a whole sweep.
pub const MAX_POINTS: u64 = 100_000_000;

const USAGE: &str = "write a list such as `0.1,0.2`, or `FROM:TO:POINTS`, or `FROM:TO:POINTS:log`";

/// At least one finite number, parsed from `0.1,0.2`, `FROM:TO:POINTS` or `FROM:TO:POINTS:log`.
///
/// ```
/// let grid: spikewalk_scenario::Grid = "0.01:100:5:log".parse()?;
/// assert_eq!(grid.values(), [0.01, 0.1, 1.0, 10.0, 100.0]);
/// # Ok::<(), spikewalk_scenario::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "Written", into = "Written")]
pub struct Grid(Values);

#[derive(Debug, Clone, PartialEq)]
enum Values {
    List(Vec<f64>),
    Range { from: f64, to: f64, points: u64, log: bool },
}

/// A grid as a file holds it.
#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "write a list of numbers, or a range in quotes")]
enum Written {
    One(f64),
    List(Vec<f64>),
    Text(String),
}

impl TryFrom<Written> for Grid {
    type Error = Error;

    fn try_from(written: Written) -> Result<Self, Error> {
        match written {
            Written::One(value) => Self::list(vec![value]),
            Written::List(values) => Self::list(values),
            Written::Text(text) => text.parse(),
        }
    }
}

impl From<Grid> for Written {
    fn from(grid: Grid) -> Self {
        match grid.0 {
            Values::List(values) => Self::List(values),
            Values::Range { from, to, points, log } => Self::Text(format!(
                "{}:{}:{points}{}",
                Cell::Number(from),
                Cell::Number(to),
                if log { ":log" } else { "" }
            )),
        }
    }
}

fn number(text: &str) -> Result<f64, Error> {
    constant(text).ok_or_else(|| Error::new(format!("{} is not a number", quote(text.trim())), USAGE))
}

impl std::str::FromStr for Grid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (from, to, points, log) = match *text.split(':').map(str::trim).collect::<Vec<_>>() {
            [list] => {
                let list = list.strip_prefix('[').and_then(|list| list.strip_suffix(']')).unwrap_or(list);
                return Self::list(list.split(',').map(number).collect::<Result<_, _>>()?);
            }
            [from, to, points] => (number(from)?, number(to)?, number(points)?, false),
            [from, to, points, "log"] => (number(from)?, number(to)?, number(points)?, true),
            _ => return Err(Error::new(format!("{} is not a range", quote(text)), USAGE)),
        };
        if points.fract() != 0.0 || !(2.0..=MAX_POINTS as f64).contains(&points) {
            let remedy = format!("end `FROM:TO:POINTS` with a count from 2 to {MAX_POINTS}, not with a step");
            return Err(Error::new(format!("a range cannot have {} points", Cell::Number(points)), remedy));
        }
        if log && from.min(to) <= 0.0 {
            return Err(Error::new(
                "a logarithmic range must stay above 0",
                "raise its ends, or drop `:log`",
            ));
        }
        Ok(Self(Values::Range { from, to, points: points as u64, log }))
    }
}

impl Grid {
    /// The given values, in their order.
    ///
    /// # Errors
    /// If there are none, or one is not finite.
    pub fn list(values: Vec<f64>) -> Result<Self, Error> {
        if values.is_empty() || !values.iter().all(|value| value.is_finite()) {
            return Err(Error::new("the list must hold finite numbers, and at least one", USAGE));
        }
        Ok(Self(Values::List(values)))
    }

    /// All the values.
    pub fn values(&self) -> Vec<f64> {
        (0..self.points()).map(|index| self.value(index)).collect()
    }

    /// The number of values; at least 1.
    pub fn points(&self) -> u64 {
        match self.0 {
            Values::List(ref values) => values.len() as u64,
            Values::Range { points, .. } => points,
        }
    }

    /// The value at `index`, which is below [`Grid::points`].
    pub fn value(&self, index: u64) -> f64 {
        let (from, to, last, log) = match self.0 {
            Values::List(ref values) => return values[index as usize],
            Values::Range { from, .. } if index == 0 => return from,
            Values::Range { to, points, .. } if index + 1 == points => return to,
            Values::Range { from, to, points, log } => (from, to, (points - 1) as f64, log),
        };
        let between = |from: f64, to: f64| from * ((last - index as f64) / last) + to * (index as f64 / last);
        let value = if log { 10f64.powf(between(from.log10(), to.log10())) } else { between(from, to) };
        // Dropping the digits that are rounding error makes 0.3 of 0.30000000000000004, and 0 of 1e-17.
        let scale = if log { value } else { from.abs().max(to.abs()) };
        let digits = 13.0 + value.abs().log10().floor() - scale.log10().floor();
        let tidy = if digits >= 0.0 { round(value, digits as usize + 1) } else { 0.0 };
        if (tidy - value).abs() <= 1e-3 * (to - from).abs() / last { tidy } else { value }
    }
}

/// A parameter and the values that a sweep gives it, parsed from `NAME=` and a [`Grid`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// The parameter.
    pub name: String,
    /// Its values.
    pub grid: Grid,
}

impl Axis {
    /// The axis that a scenario's `[sweep]` gives under `name`.
    pub(crate) fn read(sweep: &Table, name: &str) -> Result<Self, Error> {
        let column = sweep.require(name)?;
        let grid = match column.text(0) {
            Some(text) if column.len() == 1 => text.parse(),
            _ => Grid::list(
                (0..column.len())
                    .filter_map(|row| sweep.number(row, name).transpose())
                    .collect::<Result<_, _>>()?,
            ),
        };
        Ok(Self { name: name.into(), grid: grid.map_err(|error| sweep.locate(error, Spot::Cell(0, name)))? })
    }
}

impl std::str::FromStr for Axis {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let usage = || {
            Error::new(
                format!("{} names no parameter", quote(text)),
                "write `NAME=0.1,0.2` or `NAME=FROM:TO:POINTS`",
            )
        };
        let (name, grid) = text.split_once('=').ok_or_else(usage)?;
        Ok(Self { name: name.trim().into(), grid: grid.parse()? })
    }
}
