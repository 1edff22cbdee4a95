//! A trace kept in memory.

use serde::Serialize;
use spikewalk::{Cell, Control, Error, Excerpt, Instance, Render, Trace, TraceOptions, model::Names};
use std::io::{self, Write};

/// The most rows, which take about 2 GB on their way to a data frame.
const MAX_ROWS: usize = 20_000_000;

#[derive(Serialize)]
pub(crate) struct Recording {
    seed: u64,
    /// The neurons that were followed, silent ones included.
    neurons: Vec<String>,
    /// The model times at which the trace starts and is to end.
    span: [f64; 2],
    replicas: usize,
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
    columns: Vec<&'static str>,
    /// The replica, the time, the index of the name, the event and the potential.
    rows: Vec<(u32, f64, u32, &'static str, i64)>,
}

impl Recording {
    pub(crate) fn new(instance: &Instance, options: &TraceOptions, control: Control) -> Result<Self, Error> {
        let trace = Trace::new(instance, options)?;
        let mut results = Changes { columns: trace.columns(), ..Changes::default() };
        let mut excerpt = Excerpt::new(&trace);
        let ended = trace.stream_replicas(control, |replica, change| {
            if replica == 0 {
                excerpt.see(&change);
            }
            let name = results.names.insert(change.name).unwrap_or_else(|known| known);
            results.rows.push((replica as u32, change.time, name, change.event, change.potential));
            results.rows.len() < MAX_ROWS
        });
        let remedy = "trace less, or stream it to a file with the command `spikewalk trace`";
        let full = (results.rows.len() == MAX_ROWS)
            .then(|| format!("a trace in memory stops at {MAX_ROWS} rows; {remedy}"));
        let failure = ended.err().map(|limit| limit.to_string()).or(full);
        if failure.is_some() {
            excerpt.cut_short();
        }
        Ok(Self {
            seed: trace.seed(),
            neurons: trace.names().map(String::from).collect(),
            span: [options.warmup, options.warmup + options.time],
            replicas: options.replicas.unwrap_or(1),
            notes: trace.notes(),
            results,
            excerpt,
            failure,
        })
    }
}

/// The cells of one row. The first of the five is left out if the trace has no replicas.
type Cells<'a> = std::iter::Skip<std::array::IntoIter<Cell<'a>, 5>>;

impl Changes {
    fn cells(&self) -> impl Iterator<Item = Cells<'_>> {
        self.rows.iter().map(|&(replica, time, name, event, potential)| {
            let name = Cell::Text(&self.names[name as usize]);
            let cells = [
                Cell::Whole(replica.into()),
                Cell::Number(time),
                name,
                Cell::Text(event),
                Cell::Whole(potential),
            ];
            cells.into_iter().skip(cells.len() - self.columns.len())
        })
    }
}

impl Serialize for Changes {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.cells().map(|cells| Row(&self.columns, cells)))
    }
}

struct Row<'a>(&'a [&'static str], Cells<'a>);

impl Serialize for Row<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().zip(self.1.clone()))
    }
}

impl Render for Recording {
    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "trace: {} rows, seed {}", self.results.rows.len(), self.seed)?;
        self.notes.iter().try_for_each(|note| writeln!(out, "note: {}", spikewalk::scenario::printable(note)))
    }

    fn header(&self) -> Vec<String> {
        self.results.columns.iter().map(|&column| column.into()).collect()
    }

    fn rows(&self) -> impl Iterator<Item = impl IntoIterator<Item = Cell<'_>>> {
        self.results.cells()
    }
}
