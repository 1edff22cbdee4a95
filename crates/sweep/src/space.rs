//! The points of a sweep: each row of a table at each point of a grid, in a fixed order.

use crate::scenario::{Axis, MAX_POINTS, Table};
use crate::{Error, Mode, Remedy, Scenario};
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};
use std::ops::Range;

/// What to sweep, beyond the scenario's own `[sweep]` and `points`.
#[derive(Debug, Clone, Default, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", command(next_help_heading = "Sweep"))]
pub struct SweepOptions {
    /// An axis, as NAME=0.1,0.2 or NAME=FROM:TO:POINTS or NAME=FROM:TO:POINTS:log; repeatable
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME=VALUES"))]
    #[serde(deserialize_with = "axes_by_name")]
    pub vary: Vec<Axis>,
    /// A table of points, with a column for each parameter, in place of the scenario's.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub points: Option<Table>,
    /// Predictions to validate in place of the built-in theory, as formulas over the parameters.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub expectation: Option<spikewalk_study::Expectation>,
    /// What to do at each point
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub mode: Mode,
    /// Do only the K-th of N consecutive parts, counting from 1
    #[cfg_attr(feature = "clap", arg(long, value_name = "K/N"))]
    pub shard: Option<Shard>,
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct Space {
    /// The columns of the table of points; none if there is no table.
    listed: Vec<(String, Vec<f64>)>,
    pub(super) axes: Vec<Axis>,
}

impl Space {
    /// The scenario's axes give way to whatever the options or the overrides say of the same parameter.
    pub(super) fn new(
        scenario: &Scenario,
        overrides: &[(String, f64)],
        options: &SweepOptions,
    ) -> Result<Self, Error> {
        let table = options.points.as_ref().unwrap_or(scenario.document().table("points"));
        scenario.check_columns(table)?;
        let listed = table
            .header()
            .map(|name| Ok((name.to_owned(), table.numbers(name)?)))
            .collect::<Result<_, Error>>()?;
        let is_set = |name: &str| overrides.iter().any(|set| set.0 == name);
        let is_listed = |name: &str| options.points.is_some() && table.column(name).is_some();

        let mut axes: Vec<_> = scenario
            .axes()
            .iter()
            .filter(|axis| !is_set(&axis.name) && !is_listed(&axis.name))
            .cloned()
            .collect();
        axes.retain(|axis| options.vary.iter().all(|given| given.name != axis.name));
        axes.extend(options.vary.iter().cloned());
        let space = Self { listed, axes };

        overrides.iter().try_for_each(|set| scenario.check_parameter(&set.0))?;
        for (at, name) in space.names().enumerate() {
            scenario.check_parameter(name)?;
            if is_set(name) || space.names().take(at).any(|earlier| earlier == name) {
                let remedy =
                    "set it or vary it in just one of the options, `[sweep]` and the table of points";
                return Err(Error::bad_setting(
                    format!("the parameter `{name}` has values from two places"),
                    remedy,
                ));
            }
        }
        match space.len() {
            _ if space.names().next().is_none() => Err(Error::bad_setting(
                "there is nothing to sweep",
                Remedy::adjust("add a `[sweep]` table, or give an axis with", "vary"),
            )),
            0 => Err(Error::bad_setting("the table of points has no rows", "add one")),
            1..=MAX_POINTS => Ok(space),
            _ => Err(Error::limit(
                format!("the sweep has more than {MAX_POINTS} points"),
                "use a coarser grid, or a table of points",
            )),
        }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.listed
            .iter()
            .map(|column| column.0.as_str())
            .chain(self.axes.iter().map(|axis| axis.name.as_str()))
    }

    pub(super) fn len(&self) -> u64 {
        let rows = self.listed.first().map_or(1, |column| column.1.len() as u64);
        self.axes.iter().fold(rows, |points, axis| points.saturating_mul(axis.grid.points()))
    }

    /// The values of a point, in the order of the names. The last axis varies fastest.
    pub(super) fn values(&self, mut index: u64) -> Vec<f64> {
        let mut values = Vec::with_capacity(self.listed.len() + self.axes.len());
        for Axis { grid, .. } in self.axes.iter().rev() {
            values.push(grid.value(index % grid.points()));
            index /= grid.points();
        }
        values.extend(self.listed.iter().rev().map(|column| column.1[index as usize]));
        values.reverse();
        values
    }
}

/// Reads axes from a map of names to grids, in its order.
fn axes_by_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Axis>, D::Error> {
    let axis =
        |(name, grid)| Ok(Axis { name, grid: serde_json::from_value(grid).map_err(D::Error::custom)? });
    serde_json::Map::deserialize(deserializer)?.into_iter().map(axis).collect()
}

/// One of several consecutive parts of a sweep, parsed from `K/N`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    part: u32,
    parts: u32,
}

impl Shard {
    /// Its share of so many points. The shards' sizes differ by at most 1.
    pub(super) fn range(self, points: u64) -> Range<u64> {
        let start = |part: u32| (points * u64::from(part)).div_ceil(self.parts.into());
        start(self.part - 1)..start(self.part)
    }
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = |(part, parts): (&str, &str)| {
            Some(Self { part: part.trim().parse().ok()?, parts: parts.trim().parse().ok()? })
        };
        let shard =
            text.split_once('/').and_then(read).filter(|shard| (1..=shard.parts).contains(&shard.part));
        shard.ok_or("write a shard as K/N with K from 1 to N, such as 2/8")
    }
}

impl TryFrom<String> for Shard {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        format!("{}/{}", shard.part, shard.parts)
    }
}
