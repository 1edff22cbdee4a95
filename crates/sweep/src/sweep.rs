//! A planned sweep, and doing its points in order.

use crate::order::Order;
use crate::point::Terms;
use crate::scenario::{Axis, Columns, Table};
use crate::schedule::{Schedule, Step};
use crate::space::Space;
use crate::{Control, Error, FALSE_ALARM_LEVEL, Mode, Scenario, Settings, Shard, Study, SweepOptions};
use spikewalk_study::fresh_seed;
use std::ops::Range;
use std::path::Path;
use std::time::Instant;

/// A planned sweep, with its seed chosen.
#[derive(Debug, Clone)]
pub struct Sweep<'a> {
    pub(crate) scenario: &'a Scenario,
    pub(crate) terms: Terms,
    pub(crate) space: Space,
    pub(crate) shard: Option<Shard>,
    threads: Option<usize>,
    /// Whether the user left the seed open, so that kept progress may supply it.
    pub(crate) open_seed: bool,
    /// A guess at the rows of one point.
    pub(crate) rows: usize,
    pub(crate) start: Instant,
}

impl<'a> Sweep<'a> {
    /// Plans a sweep. `overrides` fix other parameters, and `settings` take precedence over `[run]`.
    ///
    /// # Errors
    /// There is nothing to vary, or an axis, an override or a setting is wrong.
    pub fn new(
        scenario: &'a Scenario,
        overrides: &[(String, f64)],
        settings: &Settings,
        options: &SweepOptions,
    ) -> Result<Self, Error> {
        let space = Space::new(scenario, overrides, options)?;
        let merged = settings.or(&scenario.settings);
        let open_seed = merged.seed.is_none() && options.mode != Mode::Solve;
        let seed = merged.seed.or(open_seed.then(fresh_seed));
        let terms = Terms {
            mode: options.mode,
            front_end: settings.front_end,
            settings: Settings { seed, threads: None, ..settings.clone() },
            overrides: overrides.to_vec(),
            swept: space.names().map(str::to_owned).collect(),
            level: FALSE_ALARM_LEVEL / space.len() as f64,
        };
        let mut sweep = Self {
            scenario,
            terms,
            space,
            shard: options.shard,
            threads: merged.threads,
            open_seed,
            rows: 1,
            start: Instant::now(),
        };
        // A bad setting would spoil every point alike, so it is an error and not a mark.
        if let Ok(first) = scenario.build(&sweep.terms.parameters(&sweep.space.values(0))) {
            let index = Study::new(options.mode, &merged).plan(&first)?;
            sweep.rows = index.width() * index.times.len().max(1);
        }
        Ok(sweep)
    }

    /// Reads a table for [`SweepOptions::points`].
    ///
    /// # Errors
    /// The file cannot be read as a table.
    pub fn read_points(scenario: &Scenario, path: &Path) -> Result<Table, Error> {
        let numbers: Vec<_> = scenario.parameters().map(|parameter| parameter.0).collect();
        Ok(Table::read(path, Columns { text: &[], numbers: &numbers })?)
    }

    /// The indices of the points to do: all of them, or the shard's.
    pub fn points(&self) -> Range<u64> {
        self.shard.map_or(0..self.space.len(), |shard| shard.range(self.space.len()))
    }

    /// The swept parameters, in the order of [`SweepPoint::values`](crate::SweepPoint::values).
    pub fn parameters(&self) -> &[String] {
        &self.terms.swept
    }

    /// The axes of the grid, of which the last varies fastest. Their parameters follow those of any
    /// table of points.
    pub fn axes(&self) -> &[Axis] {
        &self.space.axes
    }

    /// Does the points in constant memory, and tells `take` of each step. After an interrupt it has been
    /// given the first points.
    ///
    /// # Errors
    /// The threads cannot be started, or `take` fails.
    pub fn run(&self, control: Control, take: impl FnMut(Step) -> Result<(), Error>) -> Result<(), Error> {
        self.schedule(&|index| self.space.values(index)).run(&mut Order::new(self.points()), control, take)
    }

    pub(crate) fn schedule<'s>(&'s self, values: &'s (dyn Fn(u64) -> Vec<f64> + Sync)) -> Schedule<'s> {
        Schedule {
            scenario: self.scenario,
            terms: &self.terms,
            values,
            threads: self.threads,
            rows: self.rows,
        }
    }
}
