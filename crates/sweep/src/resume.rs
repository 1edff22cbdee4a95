//! A sweep that can be stopped and resumed, because it keeps each finished point in a progress file.

use crate::journal::{Contents, Journal};
use crate::point::SweepPoint;
use crate::schedule::Step;
use crate::summary::SweepSummary;
use crate::sweep::Sweep;
use crate::{Control, Error, Interrupt};
use std::io;
use std::path::Path;

/// A sweep that has done as many of its points as it could, and has them in its progress file.
pub struct Journaled<'a> {
    /// The sweep. If its seed was left open, it now has that of the kept points.
    pub sweep: Sweep<'a>,
    /// The summary so far, which says how much was resumed. It counts no points.
    pub summary: SweepSummary,
    journal: Journal,
    contents: Contents,
}

impl<'a> Journaled<'a> {
    /// Opens the progress of `output`, and does the points that it lacks until all are done or the
    /// interrupt is raised.
    ///
    /// # Errors
    /// Another sweep is writing `output`, the progress is that of a different sweep, or it cannot be written.
    pub fn run(mut sweep: Sweep<'a>, output: &Path, control: Control) -> Result<Self, Error> {
        let journal = Journal::open(output, &mut sweep)?;
        let mut contents = journal.scan(&sweep, control.interrupt)?;
        let mut summary = SweepSummary::new(&sweep);
        summary.timing.damaged_records = contents.damaged;
        summary.timing.resumed_points = contents.order.done();
        summary.run.other_versions = contents.other_versions.clone();

        let worked = sweep.complete(&mut contents.order, control, |step| match step {
            Step::Finished(points) => journal.keep(points),
            Step::Next(_) => Ok(()),
        });
        let mut journaled = Self { sweep, summary, journal, contents };
        let Err(error) = worked else { return Ok(journaled) };
        // A write that failed may have stored some of its points, so only the file knows how many it has.
        if let Ok(contents) = journaled.journal.scan(&journaled.sweep, control.interrupt) {
            journaled.contents = contents;
        }
        Err(journaled.failure(&error))
    }

    /// Whether every point is done.
    pub fn is_complete(&self) -> bool {
        self.contents.order.is_complete()
    }

    /// Tells a user what there is to resume from.
    pub fn describe(&self) -> String {
        let (kept, all, path) =
            (self.contents.order.done(), self.summary.run.points, self.journal.path.display());
        format!("{kept} of {all} points are kept in {path}, and the same command resumes")
    }

    /// An error that ended the sweep, together with what there is to resume from.
    pub fn failure(&self, error: &Error) -> Error {
        Error::failed(format!("{error}; {}", self.describe()))
    }

    /// Reads all the points back, and gives them to `next` in order.
    ///
    /// # Errors
    /// An interrupt, a failure of `next`, or a file that lacks some of the points.
    pub fn replay(
        &self,
        interrupt: &Interrupt,
        next: impl FnMut(SweepPoint) -> io::Result<()>,
    ) -> Result<(), Error> {
        self.journal.replay(&self.contents, interrupt, next)
    }

    /// Deletes the progress, once the output is safely written.
    ///
    /// # Errors
    /// The file cannot be deleted.
    pub fn remove(self) -> Result<(), Error> {
        self.journal.remove()
    }
}
