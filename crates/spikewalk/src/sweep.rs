//! `sweep`: a study at every point of a parameter grid, as one table with one verdict.
//!
//! A point's result depends only on the scenario, the terms of the sweep and its index. Threads, shards, jobs
//! on other machines and resumed runs therefore differ only in who computes which points.

mod jobs;
mod journal;
mod listing;
mod order;
mod point;
mod schedule;
mod space;
mod summary;

pub use jobs::sweep_job;
pub use listing::SweepOutcome;
pub use point::SweepPoint;
pub use space::Shard;
pub use summary::{SweepCounts, SweepRecord, SweepSummary, SweepTiming};

use crate::scenario::{Axis, Columns, Table};
use crate::study::{Goal, fresh_seed};
use crate::{Control, Destination, Error, FALSE_ALARM_LEVEL, Format, Mode, Scenario, Settings};
use journal::Journal;
use listing::{Layout, Listing};
use order::Order;
use point::Terms;
use schedule::{Schedule, Step};
use space::Space;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// What to sweep, beyond the scenario's own `[sweep]` and `points`.
#[derive(Debug, Clone, Default, serde::Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
#[command(next_help_heading = "Sweep")]
pub struct SweepOptions {
    /// An axis, as NAME=0.1,0.2 or NAME=FROM:TO:POINTS or NAME=FROM:TO:POINTS:log; repeatable
    #[arg(long, value_name = "NAME=VALUES")]
    #[serde(deserialize_with = "space::axes_by_name")]
    pub vary: Vec<Axis>,
    /// A table of points, with a column for each parameter, in place of the scenario's.
    #[arg(skip)]
    #[serde(skip)]
    pub points: Option<Table>,
    /// What to do at each point
    #[arg(long, value_enum, default_value_t)]
    pub mode: Mode,
    /// Do only the K-th of N consecutive parts, counting from 1
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
}

/// A planned sweep, with its seed chosen.
///
/// ```
/// use spikewalk::{Control, Mode, Scenario, Settings, Sweep, SweepOptions};
///
/// let text = r#"
///     model = "gelenbe"
///     parameters = { drive = 1 }
///     neurons = [{ name = "a", rate = 2, excitation = "drive" }]
/// "#;
/// let scenario = Scenario::parse(text, ".")?;
/// let options = SweepOptions { vary: vec!["drive=0.5:1.5:3".parse()?], mode: Mode::Solve, ..Default::default() };
/// let outcome = Sweep::new(&scenario, &[], &Settings::default(), &options)?.collect(Control::default())?;
/// let q: Vec<_> = outcome.points.iter().filter_map(|point| point.rows().next()?.theory).collect();
/// assert_eq!(q, [0.25, 0.5, 0.75]);
/// # Ok::<(), spikewalk::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Sweep<'a> {
    scenario: &'a Scenario,
    terms: Terms,
    space: Space,
    shard: Option<Shard>,
    threads: Option<usize>,
    /// Whether the user left the seed open, so that kept progress may supply it.
    open_seed: bool,
    /// A guess at the rows of one point.
    rows: usize,
    start: Instant,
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
            let times = Goal::new(&merged, 0, &first)?.times.len();
            sweep.rows = crate::rows::Index::new(&first, &[]).width() * times.max(1);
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

    /// The swept parameters, in the order of [`SweepPoint::values`].
    pub fn parameters(&self) -> &[String] {
        &self.terms.swept
    }

    /// The axes of the grid, of which the last varies fastest. Their parameters follow those of any
    /// table of points.
    pub fn axes(&self) -> &[Axis] {
        &self.space.axes
    }

    /// Does the sweep and keeps every point in memory. An interrupt leaves the first points.
    ///
    /// # Errors
    /// The threads cannot be started.
    pub fn collect(&self, control: Control) -> Result<SweepOutcome, Error> {
        let values = |index| self.space.values(index);
        Ok(SweepOutcome::new(self, self.schedule(&values).collect(&mut Order::new(self.points()), control)?))
    }

    /// Does the sweep in constant memory, writing each point once those before it are written.
    /// `see` is shown the same points. An interrupt ends the output early, but in good form.
    ///
    /// # Errors
    /// The threads cannot be started, or `out` fails.
    pub fn stream(
        &self,
        format: Format,
        out: &mut dyn Write,
        control: Control,
        mut see: impl FnMut(&SweepPoint),
    ) -> Result<SweepSummary, Error> {
        let failed = |source| Error::Write { path: "the rows".into(), source };
        let (layout, mut summary) = (Layout::new(self), SweepSummary::new(self));
        let mut listing = Listing::new(&layout, format, out).map_err(failed)?;
        self.schedule(&|index| self.space.values(index)).run(
            &mut Order::new(self.points()),
            control,
            |step| match step {
                Step::Finished(_) => listing.flush().map_err(failed),
                Step::Next(point) => {
                    see(&point);
                    summary.count(&point);
                    listing.add(&point).map_err(failed)
                }
            },
        )?;
        let summary = summary.conclude();
        listing.finish(&summary).map_err(failed)?;
        Ok(summary)
    }

    /// Does the sweep in constant memory, keeping each finished point in `PATH.progress` and taking up
    /// what is there. Once all are done it writes `path`, shows them to `see` in order, and removes
    /// the progress. After an interrupt, `path` is as it was.
    ///
    /// # Errors
    /// `path` is one of `inputs` or cannot be written, another sweep is writing it, or its progress is
    /// that of a different sweep.
    pub fn save(
        mut self,
        path: &Path,
        format: Format,
        inputs: &[PathBuf],
        control: Control,
        mut see: impl FnMut(&SweepPoint),
    ) -> Result<SweepSummary, Error> {
        drop(Destination::open(Some(path), inputs)?);
        let mut journal = Journal::open(path, &mut self)?;
        let (mut order, mut summary) = (Order::new(self.points()), SweepSummary::new(&self));
        summary.timing.damaged_records = journal.replay(&mut order, control.interrupt, |_| Ok(()))?;
        summary.timing.resumed_points = order.held();
        let worked =
            self.schedule(&|index| self.space.values(index)).run(&mut order, control, |step| match step {
                Step::Finished(points) => journal.keep(points),
                Step::Next(_) => Ok(()),
            });
        let kept = journal.describe(order.held(), &self.points());
        worked.map_err(|error| Error::refused(format!("{error}; {kept}")))?;
        if !order.is_complete() {
            return Ok(summary.suspend(kept));
        }

        let layout = Layout::new(&self);
        let written = Destination::open(Some(path), inputs)?.write(|out| {
            let (mut listing, mut order) = (Listing::new(&layout, format, out)?, Order::new(self.points()));
            journal
                .replay(&mut order, control.interrupt, |point| {
                    see(&point);
                    summary.count(&point);
                    listing.add(&point)
                })
                .map_err(io::Error::other)?;
            if !order.is_complete() {
                return Err(io::Error::other("its progress was changed meanwhile"));
            }
            let summary = summary.clone().conclude();
            listing.finish(&summary).map(|()| summary)
        });
        match written {
            Ok(summary) => journal.remove().map(|()| summary),
            Err(_) if control.interrupt.check().is_err() => Ok(summary.suspend(kept)),
            Err(error) => Err(Error::refused(format!("{error}; {kept}"))),
        }
    }

    fn schedule<'s>(&'s self, values: &'s (dyn Fn(u64) -> Vec<f64> + Sync)) -> Schedule<'s> {
        Schedule {
            scenario: self.scenario,
            terms: &self.terms,
            values,
            threads: self.threads,
            rows: self.rows,
        }
    }
}
