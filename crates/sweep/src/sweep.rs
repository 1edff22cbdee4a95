//! A planned sweep, and doing its points in order.

use crate::jobs::{Executor, read_result, write_job};
use crate::order::Order;
use crate::point::{Plan, SweepPoint};
use crate::pooled::POOLED_SHARE;
use crate::scenario::{Axis, Columns, Table};
use crate::schedule::{Schedule, Step, hand_over};
use crate::space::{Shard, Space, SweepOptions};
use crate::{Control, Error, FALSE_ALARM_LEVEL, Mode, Scenario, Settings, Study};
use spikewalk_study::{Index, fresh_seed};
use std::ops::Range;
use std::path::Path;
use std::time::Instant;

/// A planned sweep, with its seed chosen.
#[derive(Debug, Clone)]
pub struct Sweep<'a> {
    pub(crate) scenario: &'a Scenario,
    pub(crate) plan: Plan,
    pub(crate) space: Space,
    pub(crate) shard: Option<Shard>,
    threads: Option<usize>,
    executor: Option<&'a dyn Executor>,
    /// Whether the user left the seed open, so that kept progress may supply it.
    pub(crate) open_seed: bool,
    /// An estimate of the number of rows of one point.
    pub(crate) rows: usize,
    index: Option<Index>,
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
        if options.expectation.is_some() && options.mode == Mode::Run {
            let remedy = crate::Remedy::adjust("leave out", "mode");
            return Err(Error::bad_setting("a sweep that only runs has no use for expected values", remedy));
        }
        let space = Space::new(scenario, overrides, options)?;
        let merged = settings.or(&scenario.settings);
        let open_seed = merged.seed.is_none() && options.mode != Mode::Solve;
        let seed = merged.seed.or(open_seed.then(fresh_seed));
        let plan = Plan {
            mode: options.mode,
            front_end: settings.front_end,
            settings: Settings { seed, threads: None, ..settings.clone() },
            overrides: overrides.to_vec(),
            expectation: options.expectation.clone(),
            swept: space.names().map(str::to_owned).collect(),
            level: FALSE_ALARM_LEVEL * (1.0 - POOLED_SHARE) / space.len() as f64,
        };
        let mut sweep = Self {
            scenario,
            plan,
            space,
            shard: options.shard,
            threads: merged.threads,
            executor: None,
            open_seed,
            rows: 1,
            index: None,
            start: Instant::now(),
        };
        // A bad setting would spoil every point alike, so it is refused here, before any is done.
        if let Ok(first) = scenario.build(&sweep.plan.parameters(&sweep.space.values(0))) {
            let study =
                Study { expectation: options.expectation.as_ref(), ..Study::new(options.mode, &merged) };
            let index = sweep.index.insert(study.plan(&first)?);
            sweep.rows = index.width() * index.times.len().max(1);
        }
        Ok(sweep)
    }

    /// The same sweep, with its points done by `executor` and not on this machine's threads.
    #[must_use]
    pub fn with_executor(self, executor: &'a dyn Executor) -> Self {
        Self { executor: Some(executor), ..self }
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

    /// The rows of the first point; `None` if its values give no net.
    pub fn index(&self) -> Option<&Index> {
        self.index.as_ref()
    }

    /// The swept parameters, in the order of [`SweepPoint::values`](crate::SweepPoint::values).
    pub fn parameters(&self) -> &[String] {
        &self.plan.swept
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
        self.complete(&mut Order::new(self.points()), control, take)
    }

    /// Does the points that `order` lacks.
    pub(crate) fn complete(
        &self,
        order: &mut Order,
        control: Control,
        mut take: impl FnMut(Step) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Some(executor) = self.executor else {
            let Self { scenario, ref plan, threads, rows, .. } = *self;
            let values = &|index| self.space.values(index);
            return Schedule { scenario, plan, values, threads, rows }.run(order, control, take);
        };
        let missing: Vec<_> = order.rest.clone().filter(|&index| order.lacks(index)).collect();
        let count = executor.jobs().max(1).min(missing.len());
        let start = |job: usize| missing.len() * job / count;
        let jobs = (0..count).map(|job| self.job_of(missing[start(job)..start(job + 1)].iter().copied()));
        executor.execute(jobs.collect(), &mut |result| hand_over(self.points_in(result)?, order, &mut take))
    }

    /// The job of doing those of [`Sweep::points`] that lie in `range`, as text for
    /// [`sweep_job`](crate::sweep_job). [`Scenario::pack`] ships the scenario beside it, once for all jobs.
    pub fn job(&self, range: Range<u64>) -> String {
        self.job_of(range.start.max(self.points().start)..range.end.min(self.points().end))
    }

    fn job_of(&self, indices: impl Iterator<Item = u64>) -> String {
        write_job(&self.plan, self.rows, indices.map(|index| (index, self.space.values(index))).collect())
    }

    /// The points in the result of one of this sweep's jobs.
    pub(crate) fn points_in(&self, result: &str) -> Result<Vec<SweepPoint>, Error> {
        read_result(result, self.scenario, &self.plan, |point| {
            self.points().contains(&point.index) && point.values == self.space.values(point.index)
        })
    }
}
