//! A trace, joined to the formats that it can be written in.

use crate::{Cell, Change, Control, Error, Excerpt, Instance, TraceOptions};
use spikewalk_report::Sheet;
use std::io::{self, Write};

/// One or more realizations of a net, ready to be streamed in constant memory.
pub struct Trace<'n>(spikewalk_study::Trace<'n>);

impl<'n> std::ops::Deref for Trace<'n> {
    type Target = spikewalk_study::Trace<'n>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'n> Trace<'n> {
    /// The names of the columns.
    pub const COLUMNS: [&'static str; 4] = spikewalk_study::Trace::COLUMNS;

    /// Checks the options.
    ///
    /// # Errors
    /// An unknown neuron, or an impossible time or number of replicas.
    pub fn new(instance: &'n Instance, options: &'n TraceOptions) -> Result<Self, Error> {
        spikewalk_study::Trace::new(instance, options).map(Self)
    }

    /// Streams the trace as CSV, and its first replica into an excerpt for a report.
    ///
    /// # Errors
    /// The outer error is that of `out`, and the inner that of [`stream`](spikewalk_study::Trace::stream).
    pub fn write_csv(
        &self,
        out: impl Write + Send,
        mut excerpt: Option<&mut Excerpt>,
        control: Control,
    ) -> io::Result<Result<(), Error>> {
        let (mut sheet, mut written) = (Sheet::new(out, self.columns())?, Ok(()));
        let ended =
            self.stream_replicas(control, |replica, change @ Change { time, name, event, potential }| {
                excerpt.iter_mut().filter(|_| replica == 0).for_each(|excerpt| excerpt.see(&change));
                let first = self.options().replicas.map(|_| Cell::Whole(replica as i64));
                let cells = [Cell::Number(time), Cell::Text(name), Cell::Text(event), Cell::Whole(potential)];
                written = sheet.row(first.into_iter().chain(cells));
                written.is_ok()
            });
        written.and_then(|()| sheet.finish()).map(|()| ended)
    }
}
