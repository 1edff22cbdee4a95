//! A sweep, joined to the formats and files that its rows can be written to.

use crate::scenario::Table;
use crate::{
    Control, Destination, Error, Format, Scenario, Settings, SweepOptions, SweepPoint, SweepSummary,
};
use spikewalk_report::Listing;
use spikewalk_sweep::{Executor, Journaled, Layout, Step};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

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
pub struct Sweep<'a>(spikewalk_sweep::Sweep<'a>);

impl<'a> std::ops::Deref for Sweep<'a> {
    type Target = spikewalk_sweep::Sweep<'a>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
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
        spikewalk_sweep::Sweep::new(scenario, overrides, settings, options).map(Self)
    }

    /// The same sweep, with its points done by `executor` and not on this machine's threads.
    #[must_use]
    pub fn with_executor(self, executor: &'a dyn Executor) -> Self {
        Self(self.0.with_executor(executor))
    }

    /// Reads a table for [`SweepOptions::points`].
    ///
    /// # Errors
    /// The file cannot be read as a table.
    pub fn read_points(scenario: &Scenario, path: &Path) -> Result<Table, Error> {
        spikewalk_sweep::Sweep::read_points(scenario, path)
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
        self.run(control, |step| match step {
            Step::Finished(_) => listing.flush().map_err(failed),
            Step::Next(point) => {
                see(&point);
                summary.count(&point);
                listing.add(&point).map_err(failed)
            }
        })?;
        let summary = summary.conclude();
        listing.finish(&summary).map_err(failed)?;
        Ok(summary)
    }

    /// Does the sweep in constant memory, keeping each finished point in `PATH.progress` and taking up
    /// what is there. Once all are done it writes `path`, shows them to `see` in order, and removes
    /// the progress. After an interrupt, `path` is as it was. A pipe or a device keeps no progress, and
    /// is written as by [`Sweep::stream`].
    ///
    /// # Errors
    /// `path` is one of `inputs` or cannot be written, another sweep is writing it, or its progress is
    /// that of a different sweep.
    pub fn save(
        self,
        path: &Path,
        format: Format,
        inputs: &[PathBuf],
        control: Control,
        see: impl FnMut(&SweepPoint),
    ) -> Result<SweepSummary, Error> {
        self.write(Destination::open(Some(path), inputs)?, format, control, see)
    }

    /// [`Sweep::save`] for an output that is open already.
    ///
    /// # Errors
    /// As for `save`.
    pub fn write(
        self,
        destination: Destination,
        format: Format,
        control: Control,
        mut see: impl FnMut(&SweepPoint),
    ) -> Result<SweepSummary, Error> {
        let Some(path) = destination.file().map(Path::to_owned) else {
            return destination.write(|out| Ok(self.stream(format, out, control, see)))?;
        };
        // On some systems an open output is a temporary file, which a kill would leave behind.
        drop(destination);
        let kept = Journaled::run(self.0, &path, control)?;
        let suspended = || kept.summary.clone().suspend(kept.describe());
        if !kept.is_complete() {
            return Ok(suspended());
        }
        let layout = Layout::new(&kept.sweep);
        let written = Destination::open(Some(&path), &[])?.write(|out| {
            let (mut listing, mut summary) = (Listing::new(&layout, format, out)?, kept.summary.clone());
            let next = |point| {
                see(&point);
                summary.count(&point);
                listing.add(&point)
            };
            kept.replay(control.interrupt, next).map_err(io::Error::other)?;
            let summary = summary.conclude();
            listing.finish(&summary).map(|()| summary)
        });
        match written {
            Ok(summary) => kept.remove().map(|()| summary),
            Err(_) if control.interrupt.check().is_err() => Ok(suspended()),
            Err(error) => Err(kept.failure(&error)),
        }
    }
}
