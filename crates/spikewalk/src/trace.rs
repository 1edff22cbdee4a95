//! A trace, joined to the formats that it can be written in.

use crate::{Cell, Change, Control, Error, Excerpt, Instance, TraceOptions};
use spikewalk_report::Sheet;
use std::io::{self, Write};

/// One realization of a Gelenbe net, ready to be streamed in constant memory.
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
    /// An unknown neuron, an impossible time, or an Eisman net.
    pub fn new(instance: &'n Instance, options: &'n TraceOptions) -> Result<Self, Error> {
        spikewalk_study::Trace::new(instance, options).map(Self)
    }

    /// Streams the trace as CSV, and into an excerpt for a report.
    ///
    /// # Errors
    /// The outer error is that of `out`, and the inner that of [`stream`](spikewalk_study::Trace::stream).
    pub fn write_csv(
        &self,
        out: impl Write + Send,
        mut excerpt: Option<&mut Excerpt>,
        control: Control,
    ) -> io::Result<Result<(), Error>> {
        let (mut sheet, mut written) = (Sheet::new(out, Self::COLUMNS)?, Ok(()));
        let ended = self.stream(control, |change @ Change { time, name, event, potential }| {
            excerpt.iter_mut().for_each(|excerpt| excerpt.see(&change));
            written =
                sheet.row([Cell::Number(time), Cell::Text(name), Cell::Text(event), Cell::Whole(potential)]);
            written.is_ok()
        });
        written.and_then(|()| sheet.finish()).map(|()| ended)
    }
}
