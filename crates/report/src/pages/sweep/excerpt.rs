//! As much of a sweep as pictures can show, gathered point by point.
//!
//! A sweep spans a table of points, its axes, and perhaps the times of a transient. Two of those
//! dimensions are drawn, each thinned to a fixed number of places, and the others are held at their
//! first values. Only the verdicts are gathered from every point.
//!
//! A *position* counts all the values of a dimension, and a *place* counts only those that are drawn.

use super::Plotted;
use crate::pages::{curves::Sample, spread};
use spikewalk_model::Quantity;
use spikewalk_plot::Pen;
use spikewalk_scenario::Axis;
use spikewalk_study::text::rounded;
use spikewalk_sweep::{Sweep, SweepPoint};
use std::collections::{BTreeMap, HashMap};

/// The most places along a dimension: if it is the only one, and if there are two.
const PLACES: [usize; 2] = [200, 40];
/// The kinds of point, from the best to the worst.
pub(super) const KINDS: [&str; 4] = ["agree", "invalid", "inconclusive", "disagree"];

/// A thinned copy of a sweep's results. Its memory is bounded.
#[derive(Debug, Clone, Default)]
pub struct SweepExcerpt {
    swept: Vec<String>,
    axes: Vec<Axis>,
    points: u64,
    plotted: Plotted,
    /// The dimensions that are drawn, the longer first. Empty until a point has been seen.
    pub(super) drawn: Vec<Dimension>,
    /// The dimensions that are held, each with its position.
    held: Vec<(Dimension, u64)>,
    /// The held values in words, such as `x = 1`.
    pub(super) slice: Vec<String>,
    /// The times of a transient, which take the place of the second dimension.
    pub(super) times: Vec<f64>,
    pub(super) series: Vec<Series>,
    /// How many neurons and outputs there are.
    pub(super) names: usize,
    /// The worst of the [`KINDS`] at or just beyond each pair of places.
    pub(super) worst: BTreeMap<[usize; 2], usize>,
}

/// One quantity of one name, at each pair of places.
#[derive(Debug, Clone)]
pub(super) struct Series {
    pub(super) name: String,
    pub(super) quantity: Quantity,
    /// Whether it gets figures of its own in a sweep over two dimensions.
    pub(super) is_main: bool,
    pub(super) samples: HashMap<[usize; 2], Sample>,
}

/// An axis of the grid, or the rows of the table of points.
#[derive(Debug, Clone)]
pub(super) struct Dimension {
    pub(super) name: String,
    /// Its place among a point's values; `None` for a table of several columns, whose rows are counted.
    column: Option<usize>,
    /// How far the index of a point moves from one position to the next.
    stride: u64,
    /// The first position of a shard that does not cover all of them.
    offset: u64,
    /// How many positions the sweep covers.
    pub(super) extent: u64,
    /// The positions that are drawn.
    places: Vec<u64>,
    /// The value at each of those; NaN until it has been seen.
    pub(super) values: Vec<f64>,
}

impl Dimension {
    fn position(&self, point: &SweepPoint) -> u64 {
        (point.index / self.stride - self.offset) % self.extent
    }

    fn value(&self, point: &SweepPoint) -> f64 {
        self.column.map_or((point.index / self.stride + 1) as f64, |column| point.values[column])
    }

    /// The place at or before a point, and whether the point is exactly there.
    fn visit(&mut self, point: &SweepPoint) -> (usize, bool) {
        let position = self.position(point);
        let place = self.places.partition_point(|&place| place <= position) - 1;
        let exact = self.places[place] == position;
        if exact || self.values[place].is_nan() {
            self.values[place] = self.value(point);
        }
        (place, exact)
    }
}

impl SweepExcerpt {
    /// An empty excerpt, which is to [`see`](SweepExcerpt::see) each point of this sweep in order.
    pub fn new(sweep: &Sweep) -> Self {
        Self::over(sweep.parameters(), sweep.axes(), sweep.points().end - sweep.points().start)
    }

    pub(super) fn over(swept: &[String], axes: &[Axis], points: u64) -> Self {
        Self { swept: swept.to_vec(), axes: axes.to_vec(), points, ..Self::default() }
    }

    /// The same excerpt, which has yet to see a point, with only these rows.
    #[must_use]
    pub fn plotting(self, plotted: Plotted) -> Self {
        Self { plotted, ..self }
    }

    /// Whether the user chose its rows.
    pub(super) fn is_chosen(&self) -> bool {
        self.plotted.is_given()
    }

    /// Whether it has seen no point.
    pub fn is_empty(&self) -> bool {
        self.drawn.is_empty()
    }

    /// Takes the next point.
    pub fn see(&mut self, point: &SweepPoint) {
        if self.is_empty() {
            self.choose_dimensions(point);
        }
        if self.series.is_empty() && !point.is_invalid() {
            self.choose_series(point);
        }
        let (mut places, mut kept) = ([0; 2], self.held.iter().all(|(held, at)| held.position(point) == *at));
        for (dimension, place) in self.drawn.iter_mut().zip(&mut places) {
            let exact;
            (*place, exact) = dimension.visit(point);
            kept &= exact;
        }
        if let Some(kind) = KINDS.iter().position(|&kind| point.word() == Some(kind)) {
            let worst = self.worst.entry(places).or_default();
            *worst = kind.max(*worst);
        }
        for row in point.rows().filter(|_| kept) {
            let time = row.time.filter(|_| !self.times.is_empty());
            let time = time.map(|time| self.times.binary_search_by(|other| other.total_cmp(&time)));
            let series = self.series.iter_mut().find(|s| s.quantity == row.quantity && s.name == row.name);
            if let (Some(series), Ok(second)) = (series, time.unwrap_or(Ok(places[1]))) {
                series.samples.insert([places[0], second], Sample::of(f64::NAN, &row));
            }
        }
    }

    fn dimensions(&self, first: u64) -> Vec<Dimension> {
        let listed = self.swept.len() - self.axes.len();
        let axes = self.axes.iter().enumerate().map(|(at, axis)| (Some(listed + at), axis.grid.points()));
        let table = (listed > 0).then_some(((listed == 1).then_some(0), u64::MAX));
        let mut stride = 1u64;
        let dimension = |(column, size): (Option<usize>, u64)| {
            let (own, name) = (stride, column.map_or("row of the table of points", |at| &self.swept[at]));
            let covered = (first + self.points - 1) / own - first / own + 1;
            let (offset, extent) = if covered < size { (first / own, covered) } else { (0, size) };
            stride = stride.saturating_mul(size);
            Dimension {
                name: name.into(),
                column,
                stride: own,
                offset,
                extent,
                places: vec![],
                values: vec![],
            }
        };
        axes.rev().chain(table).map(dimension).collect()
    }

    fn choose_dimensions(&mut self, first: &SweepPoint) {
        let mut all = self.dimensions(first.index);
        all.sort_by_key(|dimension| std::cmp::Reverse((dimension.extent, dimension.stride)));
        let count = all.iter().filter(|dimension| dimension.extent > 1).count().clamp(1, 2);
        for held in all.split_off(count) {
            self.hold(held, first);
        }
        for dimension in &mut all {
            dimension.places =
                spread(dimension.extent as usize, PLACES[count - 1]).map(|at| at as u64).collect();
            dimension.values = vec![f64::NAN; dimension.places.len()];
        }
        self.drawn = all;
    }

    fn hold(&mut self, dimension: Dimension, point: &SweepPoint) {
        self.slice.push(format!("{} = {}", dimension.name, rounded(dimension.value(point), 7)));
        let position = dimension.position(point);
        self.held.push((dimension, position));
    }

    /// Chooses the rows that the user asked for, or else the first outputs and all quantities of the first neurons.
    /// Rows with a theory come first, since the user's own may be about only a few.
    fn choose_series(&mut self, point: &SweepPoint) {
        let mut times: Vec<_> = point.rows().filter_map(|row| row.time).collect();
        times.dedup();
        self.times = spread(times.len(), PLACES[1]).map(|at| times[at]).collect();
        if let Some(second) = self.drawn.get(1).filter(|_| times.len() > 1) {
            self.hold(second.clone(), point);
        }
        // A transient with a single time is drawn like a steady state, so it leaves the second dimension free.
        if let [time] = times[..] {
            self.slice.push(format!("time {}", rounded(time, 7)));
            self.times.clear();
        }
        let rows = || point.rows().take(point.rows().len() / times.len().max(1));
        let primary = rows().next().map(|row| row.quantity);
        self.names =
            rows().filter(|row| Some(row.quantity) == primary || row.quantity == Quantity::Value).count();
        let is_given = self.plotted.is_given();
        let mut ranked: Vec<_> = match is_given {
            true => rows().filter_map(|row| Some((self.plotted.rank(&row)?, row))).collect(),
            false => rows().map(|row| (usize::from(row.theory.is_none()), row)).collect(),
        };
        ranked.sort_by_key(|&(rank, _)| rank);
        // The main quantity is the first that has a theory, or else the first of all.
        let main = ranked.iter().map(|(_, row)| row.quantity).find(|&quantity| quantity != Quantity::Value);
        let others = Quantity::ALL.into_iter().filter(|&other| other != Quantity::Value);
        for quantity in [Quantity::Value].into_iter().chain(others) {
            let own = ranked.iter().filter(|(_, row)| row.quantity == quantity).take(Pen::COUNT);
            self.series.extend(own.map(|(_, row)| Series {
                name: row.name.into(),
                quantity,
                is_main: is_given || quantity == Quantity::Value || Some(quantity) == main,
                samples: HashMap::new(),
            }));
        }
    }
}
