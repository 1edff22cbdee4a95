//! A chart: marks drawn over two axes, with margins that are sized to fit the labels.

use crate::axis::{Axis, Scale};
use crate::heat::{Colouring, Heat};
use crate::legend::Legend;
use crate::mark::Mark;
use crate::pen::Pen;
use crate::svg::{self, INK, LINE, Label, MARGIN, Path, Point, TICK};
use maud::{Markup, html};

const WIDTH: f64 = 560.0;
/// The height between the axes.
const HEIGHT: f64 = 270.0;

/// Marks over a pair of axes, drawn in the order in which they were added.
#[derive(Debug, Clone)]
pub struct Chart {
    x: Axis,
    y: Axis,
    heat: Option<Heat>,
    marks: Vec<(Pen, Mark)>,
    legend: Vec<(String, Pen, Mark)>,
    size: (f64, f64),
}

impl Chart {
    /// An empty chart. If the y axis shows names, the chart's height grows with their number.
    pub fn new(x: Axis, y: Axis) -> Self {
        let height = y.count().map_or(HEIGHT, |rows| (24.0 * rows as f64).clamp(72.0, 500.0));
        Self { x, y, heat: None, marks: Vec::new(), legend: Vec::new(), size: (WIDTH, height) }
    }

    /// A heat map, over which marks can be drawn. If an axis shows names, the chart grows to give each a
    /// line, for up to 40 names.
    pub fn heat(x: Axis, y: Axis, heat: Heat) -> Self {
        let lines = |axis: &Axis| LINE * axis.count().unwrap_or(0).min(40) as f64;
        let size = (WIDTH.max(lines(&x) + WIDTH / 2.0), lines(&y).max(340.0));
        Self { heat: Some(heat), size, ..Self::new(x, y) }
    }

    /// Doubles the width, for a long series.
    pub fn wide(self) -> Self {
        Self { size: (2.0 * WIDTH, self.size.1), ..self }
    }

    /// Halves the height, for a chart that is stacked with others.
    pub fn low(self) -> Self {
        Self { size: (self.size.0, HEIGHT / 2.0), ..self }
    }

    /// Adds a mark.
    pub fn add(&mut self, pen: Pen, mark: Mark) -> &mut Self {
        self.marks.push((pen, mark));
        self
    }

    /// Adds a mark and, unless it has no data, an entry for it in the legend.
    pub fn named(&mut self, name: impl ToString, pen: Pen, mark: Mark) -> &mut Self {
        let known =
            |point: &Point| !point.1.is_nan() || matches!(mark, Mark::VerticalLine(_) | Mark::Before(_));
        if mark.extent().iter().any(known) {
            self.explain(name, pen, mark.clone());
        }
        self.add(pen, mark)
    }

    /// Adds an entry to the legend only. The mark's data do not matter.
    pub fn explain(&mut self, name: impl ToString, pen: Pen, mark: Mark) -> &mut Self {
        self.legend.push((name.to_string(), pen, mark));
        self
    }

    fn scales(&self) -> (Scale<'_>, Scale<'_>) {
        if let Some(heat) = &self.heat {
            let (xs, ys) = heat.edges(&self.x, &self.y);
            return (self.x.fit(xs.into_iter(), 0.0), self.y.fit(ys.into_iter(), 0.0));
        }
        let points: Vec<_> = self.marks.iter().flat_map(|(_, mark)| mark.extent()).collect();
        (self.x.fit(points.iter().map(|p| p.0), 0.035), self.y.fit(points.iter().map(|p| p.1), 0.05))
    }

    /// The chart as a standalone SVG document.
    pub fn svg(&self) -> String {
        let ((width, height), (x, y)) = (self.size, self.scales());
        // Wide charts are stacked on a page. A generous minimum for the label margin lines up their y axes.
        let least = if width > WIDTH { 80.0 } else { 28.0 };
        let stacked = |scale: &Scale| scale.ticks(|_| LINE - 3.0);
        let labels = stacked(&y.upright(0.0, height)).iter().map(|tick| tick.1.width()).fold(least, f64::max);
        let left = MARGIN + LINE + 6.0 + labels + 2.0 * TICK;
        let colouring = self.heat.as_ref().map(|heat| Colouring::new(heat, height));
        let right = width - MARGIN - colouring.as_ref().map_or(12.0, Colouring::width);

        let legend = Legend::new(self.legend.iter().map(|entry| &*entry.0), left, width - MARGIN);
        let (top, bottom) = (legend.bottom(), legend.bottom() + height);
        let (x, y) = (x.across(left, right), y.upright(top, bottom));
        let mut columns = x.ticks(|label| label.width() + 14.0);
        columns.retain(|(at, label)| (0.0..width - at).contains(&(label.width() / 2.0)));
        // If the names do not all fit side by side, they are rotated to read upwards.
        let upright = self.x.count().is_some_and(|names| columns.len() < names);
        let columns = if upright { stacked(&x) } else { columns };
        let tallest = columns.iter().filter(|_| upright).map(|tick| tick.1.width()).fold(0.0, f64::max);
        let (rows, below) = (stacked(&y), bottom + TICK + 2.0 + tallest.max(LINE / 2.0));

        let body = html! {
            (grid(&x, &columns, &y, &rows))
            @if let Some(colouring) = &colouring { (colouring.cells(&x, &y)) (colouring.draw(right, top)) }
            @for (pen, mark) in &self.marks { (mark.draw(*pen, &x, &y)) }
            (frame((left, right), &columns, (top, bottom), &rows))
            @for (at, label) in &columns {
                @if upright { (label.upright(*at, bottom + 2.0 * TICK, "end")) } @else { (label.at(*at, below, "middle")) }
            }
            @for (at, label) in &rows { (label.at(left - 2.0 * TICK, *at, "end")) }
            (Label::new(&self.x.title, right - left).at((left + right) / 2.0, below + LINE + 2.0, "middle"))
            (Label::new(&self.y.title, height + 2.0 * top).upright(MARGIN + LINE / 2.0, top + height / 2.0, "middle"))
            (legend.draw(|entry, centre| {
                let (_, pen, mark) = &self.legend[entry];
                mark.sample(*pen, centre)
            }))
        };
        svg::document(width, below + 1.5 * LINE + MARGIN, body)
    }
}

fn grid(x: &Scale, columns: &[(f64, Label)], y: &Scale, rows: &[(f64, Label)]) -> Markup {
    let mut path = Path::default();
    columns.iter().for_each(|tick| _ = path.through([(tick.0, y.from), (tick.0, y.to)]));
    rows.iter().for_each(|tick| _ = path.through([(x.from, tick.0), (x.to, tick.0)]));
    path.stroke("#e8e8e8", 1.0, None)
}

fn frame(sides: (f64, f64), columns: &[(f64, Label)], ends: (f64, f64), rows: &[(f64, Label)]) -> Markup {
    let mut path = Path::default();
    columns.iter().for_each(|tick| _ = path.push('M', &[tick.0, ends.1]).push('v', &[TICK]));
    rows.iter().for_each(|tick| _ = path.push('M', &[sides.0, tick.0]).push('h', &[-TICK]));
    path.rectangle(sides, ends).stroke(INK, 0.8, None)
}
