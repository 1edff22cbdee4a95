//! A trace kept in memory.

use serde::Serialize;
use spikewalk::{Cell, Control, Error, Excerpt, Instance, Render, Trace, TraceOptions, model::Names};
use std::io::{self, Write};

/// The most rows, which take about 2 GB on their way to a data frame.
const MAX_ROWS: usize = 20_000_000;

#[derive(Serialize)]
pub(crate) struct Recording {
    seed: u64,
    notes: Vec<String>,
    results: Changes,
    #[serde(skip)]
    pub(crate) excerpt: Excerpt,
    /// The limit that cut the trace short.
    #[serde(skip)]
    pub(crate) failure: Option<String>,
}

#[derive(Default)]
struct Changes {
    names: Names,
    /// The time, the index of the name, the event and the potential.
    rows: Vec<(f64, u32, &'static str, i64)>,
}

impl Recording {
    pub(crate) fn new(instance: &Instance, options: &TraceOptions, control: Control) -> Result<Self, Error> {
        let (trace, mut results) = (Trace::new(instance, options)?, Changes::default());
        let mut excerpt = Excerpt::new(&trace);
        let ended = trace.stream(control, |change| {
            excerpt.see(&change);
            let name = results.names.insert(change.name).unwrap_or_else(|known| known);
            results.rows.push((change.time, name, change.event, change.potential));
            results.rows.len() < MAX_ROWS
        });
        let remedy = "trace less, or stream it to a file with the command `spikewalk trace`";
        let full = (results.rows.len() == MAX_ROWS)
            .then(|| format!("a trace in memory stops at {MAX_ROWS} rows; {remedy}"));
        let failure = ended.err().map(|limit| limit.to_string()).or(full);
        if failure.is_some() {
            excerpt.cut_short();
        }
        Ok(Self { seed: trace.seed(), notes: instance.notes(), results, excerpt, failure })
    }
}

impl Changes {
    fn cells(&self) -> impl Iterator<Item = [Cell<'_>; 4]> {
        self.rows.iter().map(|&(time, name, event, potential)| {
            let name = Cell::Text(&self.names[name as usize]);
            [Cell::Number(time), name, Cell::Text(event), Cell::Whole(potential)]
        })
    }
}

impl Serialize for Changes {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.cells().map(Row))
    }
}

struct Row<'a>([Cell<'a>; 4]);

impl Serialize for Row<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Trace::COLUMNS.iter().zip(self.0))
    }
}

impl Render for Recording {
    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "trace: {} rows, seed {}", self.results.rows.len(), self.seed)?;
        self.notes.iter().try_for_each(|note| writeln!(out, "note: {}", spikewalk::scenario::printable(note)))
    }

    fn header(&self) -> Vec<String> {
        Trace::COLUMNS.map(String::from).into()
    }

    fn rows(&self) -> impl Iterator<Item = impl IntoIterator<Item = Cell<'_>>> {
        self.results.cells()
    }
}
