//! A sweep's rows, written point by point in each format.

use super::{columns, outcome};
use crate::{Format, Render, Sheet};
use spikewalk_study::{Cell, Mode};
use spikewalk_sweep::{Layout, Line, SweepOutcome, SweepPoint, SweepSummary};
use std::io::{self, BufWriter, Write};

/// A table for people is aligned this many lines at a time, each under its own header.
const PAGE: usize = 1000;

/// The columns that a person is shown, with their places. The remarks go under the table.
fn shown(layout: &Layout) -> impl Iterator<Item = (usize, &str)> {
    layout.header.iter().map(String::as_str).enumerate().filter(|&(at, column)| match column {
        _ if at < layout.swept => true,
        "theory" => layout.mode != Mode::Run,
        "estimate" | "low" | "high" => layout.mode != Mode::Solve,
        column => column != "remark",
    })
}

fn for_people(layout: &Layout, line: Line) -> Vec<String> {
    let cells: Vec<_> = line.cells().collect();
    let text = |(at, column): (usize, &str)| match &line.row {
        Some(row) if at >= layout.swept && column != "verdict" => outcome::cell(row, column),
        _ => cells[at].shown(7),
    };
    shown(layout).map(text).collect()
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
pub struct Listing<'a> {
    layout: &'a Layout,
    form: Form<'a>,
}

impl<'a> Listing<'a> {
    /// Starts the output.
    ///
    /// # Errors
    /// Those of the output.
    pub fn new(layout: &'a Layout, format: Format, out: &'a mut dyn Write) -> io::Result<Self> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        let form = match format {
            Format::Csv => Form::Csv(Box::new(Sheet::new(out, &layout.header)?)),
            Format::Json => write!(out, "{{\n  \"results\": [").map(|()| Form::Json(out, ""))?,
            Format::Table => Form::Table(out, Vec::new()),
        };
        Ok(Self { layout, form })
    }

    /// Writes a point's rows.
    ///
    /// # Errors
    /// Those of the output.
    pub fn add(&mut self, point: &SweepPoint) -> io::Result<()> {
        self.layout.lines(point).try_for_each(|line| match &mut self.form {
            Form::Csv(sheet) => sheet.row(line.cells()),
            Form::Json(out, comma) => {
                write!(out, "{}\n    ", std::mem::replace(comma, ","))?;
                Ok(serde_json::to_writer(out, &line)?)
            }
            Form::Table(out, page) => {
                page.push(for_people(self.layout, line));
                if page.len() == PAGE { write_page(self.layout, page, out) } else { Ok(()) }
            }
        })
    }

    /// Passes on the rows that are in the buffer.
    ///
    /// # Errors
    /// Those of the output.
    pub fn flush(&mut self) -> io::Result<()> {
        match &mut self.form {
            Form::Csv(sheet) => sheet.flush(),
            Form::Json(out, _) | Form::Table(out, _) => out.flush(),
        }
    }

    /// Ends the output, with the summary if the format has a place for it.
    ///
    /// # Errors
    /// Those of the output.
    pub fn finish(mut self, summary: &SweepSummary) -> io::Result<()> {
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
    let used = shown(layout).enumerate().filter(|(at, _)| page.iter().any(|line| !line[*at].is_empty()));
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
