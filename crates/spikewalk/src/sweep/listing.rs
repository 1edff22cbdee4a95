//! A sweep's rows: their columns, and writing them point by point in each format.

use super::{Sweep, SweepPoint, SweepSummary};
use crate::output::{Sheet, columns, shown_cell};
use crate::{Cell, Format, Mode, Render, Row};
use serde::{Serialize, Serializer};
use std::io::{self, BufWriter, Write};

/// The columns that follow a study's own.
const POINT_COLUMNS: [&str; 2] = ["verdict", "remark"];
/// A table for people is aligned this many lines at a time, each under its own header.
const PAGE: usize = 1000;

/// The columns of a sweep: the swept parameters, a study's columns, and the [`POINT_COLUMNS`].
#[derive(Debug, Clone)]
pub(super) struct Layout {
    header: Vec<String>,
    swept: usize,
    mode: Mode,
}

impl Layout {
    pub(super) fn new(sweep: &Sweep) -> Self {
        let transient = sweep.terms.settings.or(&sweep.scenario.settings).at.is_some();
        let fixed = || Row::columns(transient).iter().chain(&POINT_COLUMNS);
        // No parameter's name holds a dot, so the prefix cannot cause another clash.
        let title = |name: &String| match fixed().any(|column| column.eq_ignore_ascii_case(name)) {
            true => format!("parameter.{name}"),
            false => name.clone(),
        };
        let header = sweep.parameters().iter().map(title).chain(fixed().map(ToString::to_string)).collect();
        Self { header, swept: sweep.parameters().len(), mode: sweep.terms.mode }
    }

    /// A point's rows. An invalid point has one, in which the study's cells are empty.
    fn lines<'a>(&'a self, point: &'a SweepPoint) -> impl Iterator<Item = Line<'a>> {
        point.rows().map(Some).chain(point.is_invalid().then_some(None)).map(move |row| Line {
            layout: self,
            point,
            row,
        })
    }

    /// The columns that a person is shown, with their places. The remarks go under the table.
    fn shown(&self) -> impl Iterator<Item = (usize, &str)> {
        self.header.iter().map(String::as_str).enumerate().filter(|&(at, column)| match column {
            _ if at < self.swept => true,
            "theory" => self.mode != Mode::Run,
            "estimate" | "low" | "high" => self.mode != Mode::Solve,
            column => column != "remark",
        })
    }
}

#[derive(Clone, Copy)]
struct Line<'a> {
    layout: &'a Layout,
    point: &'a SweepPoint,
    row: Option<Row<'a>>,
}

impl<'a> Line<'a> {
    fn cells(self) -> impl Iterator<Item = Cell<'a>> {
        let Self { layout, point, row } = self;
        let values = point.values.iter().map(|&value| Cell::Number(value));
        let study = row.into_iter().flat_map(|row| row.cells()).chain(std::iter::repeat(Cell::Empty));
        let own = [point.word(), point.remark.as_deref()].map(|text| text.map_or(Cell::Empty, Cell::Text));
        values.chain(study).take(layout.header.len() - own.len()).chain(own)
    }

    fn for_people(self) -> Vec<String> {
        let cells: Vec<_> = self.cells().collect();
        let text = |(at, column): (usize, &str)| match &self.row {
            Some(row) if at >= self.layout.swept && !POINT_COLUMNS.contains(&column) => {
                shown_cell(row, column)
            }
            _ => cells[at].shown(7),
        };
        self.layout.shown().map(text).collect()
    }
}

impl Serialize for Line<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.layout.header.iter().zip(self.cells()))
    }
}

type Out<'a> = BufWriter<&'a mut dyn Write>;

enum Form<'a> {
    Csv(Box<Sheet<Out<'a>>>),
    /// With what goes before the next row.
    Json(Out<'a>, &'static str),
    /// With the lines of the page so far.
    Table(Out<'a>, Vec<Vec<String>>),
}

/// An output that takes one point at a time.
pub(super) struct Listing<'a> {
    layout: &'a Layout,
    form: Form<'a>,
}

impl<'a> Listing<'a> {
    pub(super) fn new(layout: &'a Layout, format: Format, out: &'a mut dyn Write) -> io::Result<Self> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        let form = match format {
            Format::Csv => Form::Csv(Box::new(Sheet::new(out, &layout.header)?)),
            Format::Json => write!(out, "{{\n  \"results\": [").map(|()| Form::Json(out, ""))?,
            Format::Table => Form::Table(out, Vec::new()),
        };
        Ok(Self { layout, form })
    }

    pub(super) fn add(&mut self, point: &SweepPoint) -> io::Result<()> {
        self.layout.lines(point).try_for_each(|line| match &mut self.form {
            Form::Csv(sheet) => sheet.row(line.cells()),
            Form::Json(out, comma) => {
                write!(out, "{}\n    ", std::mem::replace(comma, ","))?;
                Ok(serde_json::to_writer(out, &line)?)
            }
            Form::Table(out, page) => {
                page.push(line.for_people());
                if page.len() == PAGE { write_page(self.layout, page, out) } else { Ok(()) }
            }
        })
    }

    pub(super) fn flush(&mut self) -> io::Result<()> {
        match &mut self.form {
            Form::Csv(sheet) => sheet.flush(),
            Form::Json(out, _) | Form::Table(out, _) => out.flush(),
        }
    }

    pub(super) fn finish(mut self, summary: &SweepSummary) -> io::Result<()> {
        match &mut self.form {
            Form::Csv(_) => {}
            // The summary's keys go on in the object that is already open.
            Form::Json(out, _) => writeln!(out, "\n  ],{}", &serde_json::to_string_pretty(summary)?[1..])?,
            Form::Table(out, page) => {
                write_page(self.layout, page, out)?;
                summary.remarks().iter().try_for_each(|line| writeln!(out, "{line}"))?;
            }
        }
        self.flush()
    }
}

/// Writes the lines of a page, without the columns that are empty on it, and empties it.
fn write_page(layout: &Layout, page: &mut Vec<Vec<String>>, out: &mut Out) -> io::Result<()> {
    let used = layout.shown().enumerate().filter(|(at, _)| page.iter().any(|line| !line[*at].is_empty()));
    let (places, header): (Vec<_>, Vec<_>) = used.map(|(at, (_, column))| (at, column)).unzip();
    if header.is_empty() {
        return Ok(());
    }
    let lines =
        page.drain(..).map(|mut line| places.iter().map(|&at| std::mem::take(&mut line[at])).collect());
    writeln!(
        out,
        "{}\n",
        columns(&header, |at| !matches!(header[at], "name" | "quantity" | "note" | "verdict"), lines)
    )
}

/// A whole sweep in memory.
#[derive(Debug, Clone)]
pub struct SweepOutcome {
    /// The points, in order.
    pub points: Vec<SweepPoint>,
    /// The verdict and the rest.
    pub summary: SweepSummary,
    layout: Layout,
}

impl SweepOutcome {
    /// The outcome of the first `points` of a sweep.
    pub(super) fn new(sweep: &Sweep, points: Vec<SweepPoint>) -> Self {
        let mut summary = SweepSummary::new(sweep);
        points.iter().for_each(|point| summary.count(point));
        Self { points, summary: summary.conclude(), layout: Layout::new(sweep) }
    }

    fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.points.iter().flat_map(|point| self.layout.lines(point))
    }
}

impl Serialize for SweepOutcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Whole<'a, R> {
            results: R,
            #[serde(flatten)]
            summary: &'a SweepSummary,
        }
        struct Results<'a>(&'a SweepOutcome);
        impl Serialize for Results<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_seq(self.0.lines())
            }
        }
        Whole { results: Results(self), summary: &self.summary }.serialize(serializer)
    }
}

impl Render for SweepOutcome {
    fn header(&self) -> Vec<String> {
        self.layout.header.clone()
    }

    fn rows(&self) -> impl Iterator<Item = impl IntoIterator<Item = Cell<'_>>> {
        self.lines().map(Line::cells)
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut listing = Listing::new(&self.layout, Format::Table, out)?;
        self.points.iter().try_for_each(|point| listing.add(point))?;
        listing.finish(&self.summary)
    }
}
