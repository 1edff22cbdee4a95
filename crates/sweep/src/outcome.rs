//! A sweep's rows, and a whole sweep in memory.

use crate::order::Order;
use crate::schedule::gather;
use crate::{Cell, Control, Error, Mode, Row};
use crate::{point::SweepPoint, summary::SweepSummary, sweep::Sweep};
use serde::{Serialize, Serializer};

/// The columns that follow a study's own.
const POINT_COLUMNS: [&str; 2] = ["verdict", "remark"];

/// The columns of a sweep: the swept parameters, a study's columns, and then `verdict` and `remark`.
#[derive(Debug, Clone)]
pub struct Layout {
    /// The names of the columns.
    pub header: Vec<String>,
    /// How many of them, from the first, are swept parameters.
    pub swept: usize,
    /// What was done at each point.
    pub mode: Mode,
}

impl Layout {
    /// The columns of this sweep.
    pub fn new(sweep: &Sweep) -> Self {
        let transient = sweep.plan.settings.or(&sweep.scenario.settings).at.is_some();
        let fixed = || Row::columns(transient).iter().chain(&POINT_COLUMNS);
        // No parameter's name holds a dot, so the prefix cannot cause another clash.
        let title = |name: &String| match fixed().any(|column| column.eq_ignore_ascii_case(name)) {
            true => format!("parameter.{name}"),
            false => name.clone(),
        };
        let header = sweep.parameters().iter().map(title).chain(fixed().map(ToString::to_string)).collect();
        Self { header, swept: sweep.parameters().len(), mode: sweep.plan.mode }
    }

    /// A point's rows. An invalid point has one, in which the study's cells are empty.
    pub fn lines<'a>(&'a self, point: &'a SweepPoint) -> impl Iterator<Item = Line<'a>> {
        point.rows().map(Some).chain(point.is_invalid().then_some(None)).map(move |row| Line {
            layout: self,
            point,
            row,
        })
    }
}

/// One row of a sweep's table.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    layout: &'a Layout,
    point: &'a SweepPoint,
    /// The study's part of it; `None` at an invalid point.
    pub row: Option<Row<'a>>,
}

impl<'a> Line<'a> {
    /// The cells, in the order of the columns.
    pub fn cells(self) -> impl Iterator<Item = Cell<'a>> {
        let Self { layout, point, row } = self;
        let values = point.values.iter().map(|&value| Cell::Number(value));
        let study = row.into_iter().flat_map(|row| row.cells()).chain(std::iter::repeat(Cell::Empty));
        let own = [point.word(), point.remark.as_deref()].map(|text| text.map_or(Cell::Empty, Cell::Text));
        values.chain(study).take(layout.header.len() - own.len()).chain(own)
    }
}

impl Serialize for Line<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.layout.header.iter().zip(self.cells()))
    }
}

/// A whole sweep in memory.
#[derive(Debug, Clone)]
pub struct SweepOutcome {
    /// The points, in order.
    pub points: Vec<SweepPoint>,
    /// The verdict and the rest.
    pub summary: SweepSummary,
    /// The columns.
    pub layout: Layout,
}

impl SweepOutcome {
    /// The outcome of the first `points` of a sweep.
    pub(super) fn new(sweep: &Sweep, points: Vec<SweepPoint>) -> Self {
        let mut summary = SweepSummary::new(sweep);
        points.iter().for_each(|point| summary.count(point));
        Self { points, summary: summary.conclude(), layout: Layout::new(sweep) }
    }

    /// The rows of all points.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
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

impl Sweep<'_> {
    /// Does the sweep and keeps every point in memory. An interrupt leaves the first points.
    ///
    /// # Errors
    /// The threads cannot be started.
    pub fn collect(&self, control: Control) -> Result<SweepOutcome, Error> {
        let mut points = Vec::new();
        self.run(control, gather(&mut points))?;
        Ok(SweepOutcome::new(self, points))
    }

    /// Puts the results of jobs together, in any order and with any repeats. The outcome is that of
    /// [`Sweep::collect`]; where a point is missing it ends there, as after an interrupt.
    ///
    /// # Errors
    /// A result is not from a job of this sweep.
    pub fn merge(&self, results: impl IntoIterator<Item: AsRef<str>>) -> Result<SweepOutcome, Error> {
        let mut order = Order::new(self.points());
        for result in results {
            self.points_in(result.as_ref())?.into_iter().for_each(|point| order.add(point));
        }
        Ok(SweepOutcome::new(self, std::iter::from_fn(|| order.take()).collect()))
    }
}
