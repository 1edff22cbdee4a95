//! What a chart can draw.

use crate::axis::Scale;
use crate::pen::Pen;
use crate::svg::{Label, Path, Point};
use maud::{Markup, html};

/// A series of data and the way to draw it. NaN stands for a missing value, and leaves a gap in a line or a
/// band.
#[derive(Debug, Clone)]
pub enum Mark {
    /// A line through points.
    Line(Vec<Point>),
    /// A value that holds from each x until the next.
    Steps(Vec<Point>),
    /// The pen's symbol at each point, smaller if there are many.
    Dots(Vec<Point>),
    /// Like `Dots`, but always at full size, for points that do not overlap.
    Symbols(Vec<Point>),
    /// Large hollow symbols, so that a dot at the same point shows inside.
    Rings(Vec<Point>),
    /// A short upright stroke at each point.
    Ticks(Vec<Point>),
    /// A few words in black, centred on each point.
    Texts(Vec<(Point, String)>),
    /// Error bars, each between two points.
    Bars(Vec<[Point; 2]>),
    /// Rectangles, each by two opposite corners.
    Boxes(Vec<[Point; 2]>),
    /// The area between a low and a high y at each x.
    Band(Vec<(f64, f64, f64)>),
    /// A horizontal line across the whole chart at this y.
    HorizontalLine(f64),
    /// A vertical line across the whole chart at this x.
    VerticalLine(f64),
    /// Shading over everything to the left of this x.
    Before(f64),
}

impl Mark {
    /// The points that the axes' ranges must include. A NaN coordinate leaves that axis free.
    pub(crate) fn extent(&self) -> Vec<Point> {
        match self {
            Self::Line(points)
            | Self::Steps(points)
            | Self::Dots(points)
            | Self::Symbols(points)
            | Self::Rings(points)
            | Self::Ticks(points) => points.clone(),
            Self::Texts(texts) => texts.iter().map(|text| text.0).collect(),
            Self::Bars(pairs) | Self::Boxes(pairs) => pairs.concat(),
            Self::Band(spans) => spans.iter().flat_map(|&(x, low, high)| [(x, low), (x, high)]).collect(),
            Self::HorizontalLine(y) => vec![(f64::NAN, *y)],
            Self::VerticalLine(x) | Self::Before(x) => vec![(*x, f64::NAN)],
        }
    }

    pub(crate) fn draw(&self, pen: Pen, x: &Scale, y: &Scale) -> Markup {
        let place = |point: &Point| (x.place(point.0) + pen.shift, y.place(point.1));
        let held = |point: &&Point| x.axis.can_show(point.0) && y.axis.can_show(point.1);
        let known = |pair: &&[Point; 2]| pair.iter().all(|point| !point.0.is_nan() && !point.1.is_nan());
        let mut path = Path::default();
        match self {
            Self::Line(points) | Self::Steps(points) => {
                for run in points.split(|point| !held(&point)) {
                    trace(&mut path, run.iter().map(place).collect(), matches!(self, Self::Steps(_)));
                }
                pen.stroke(&path, if matches!(self, Self::Steps(_)) { 1.2 } else { 1.7 })
            }
            Self::Dots(points) | Self::Symbols(points) => {
                let crowded = points.len() > 100 && matches!(self, Self::Dots(_));
                let (radius, opacity) = if crowded { (1.8, 0.7) } else { (3.0, 1.0) };
                pen.symbols(points.iter().filter(held).map(place), radius).fill(pen.colour, opacity)
            }
            Self::Rings(points) => pen.stroke(&pen.symbols(points.iter().filter(held).map(place), 6.0), 1.3),
            Self::Ticks(points) => {
                let half_length = (0.4 * (y.place(1.0) - y.place(0.0)).abs()).min(8.0);
                for (x, y) in points.iter().filter(held).map(place) {
                    path.push('M', &[x, y - half_length]).push('v', &[2.0 * half_length]);
                }
                pen.stroke(&path, 1.0)
            }
            Self::Texts(texts) => html! {
                @for (point, text) in texts.iter().filter(|text| held(&&text.0)) {
                    (Label::new(text, x.to - x.from).at(x.place(point.0), y.place(point.1), "middle"))
                }
            },
            Self::Bars(pairs) => {
                for [from, to] in pairs.iter().filter(known) {
                    bar(&mut path, place(from), place(to), from.0 == to.0, pairs.len() <= 100);
                }
                pen.stroke(&path, if pairs.len() > 100 { 0.4 } else { 1.2 })
            }
            Self::Boxes(pairs) => {
                for [from, to] in pairs.iter().filter(known).map(|pair| pair.each_ref().map(place)) {
                    path.rectangle((from.0 + 0.4, to.0 - 0.4), (from.1, to.1));
                }
                path.fill(pen.colour, 0.7)
            }
            Self::Band(spans) => {
                let runs = spans.split(|span| !x.axis.can_show(span.0) || span.1.is_nan() || span.2.is_nan());
                for run in runs.filter(|run| !run.is_empty()) {
                    let back = run.iter().rev().map(|span| place(&(span.0, span.2)));
                    path.through(run.iter().map(|span| place(&(span.0, span.1))).chain(back)).push('Z', &[]);
                }
                path.fill(pen.colour, 0.25)
            }
            Self::HorizontalLine(at) if y.axis.can_show(*at) => {
                pen.stroke(path.through([x.from, x.to].map(|x| (x, y.place(*at)))), 1.2)
            }
            Self::VerticalLine(at) if x.axis.can_show(*at) => {
                pen.stroke(path.through([y.from, y.to].map(|y| (x.place(*at), y))), 1.2)
            }
            Self::Before(at) if x.axis.can_show(*at) => {
                path.rectangle((x.from, x.place(*at)), (y.from, y.to)).fill(pen.colour, 0.25)
            }
            Self::HorizontalLine(_) | Self::VerticalLine(_) | Self::Before(_) => Markup::default(),
        }
    }

    /// A sample for the legend, 22 pixels wide and centred on a point.
    pub(crate) fn sample(&self, pen: Pen, (x, y): Point) -> Markup {
        let (mut path, centre) = (Path::default(), std::iter::once((x, y)));
        match self {
            Self::Dots(_) | Self::Symbols(_) => pen.symbols(centre, 3.5).fill(pen.colour, 1.0),
            Self::Rings(_) => pen.stroke(&pen.symbols(centre, 6.0), 1.3),
            Self::Boxes(_) | Self::Band(_) | Self::Before(_) => {
                let opacity = if matches!(self, Self::Boxes(_)) { 0.7 } else { 0.25 };
                path.rectangle((x - 9.0, x + 9.0), (y - 5.0, y + 5.0)).fill(pen.colour, opacity)
            }
            _ => pen.stroke(path.through([(x - 11.0, y), (x + 11.0, y)]), 1.7),
        }
    }
}

/// Joins points, given in pixels, by a line. A single point between two gaps becomes a short dash, since it
/// would otherwise be invisible.
fn trace(path: &mut Path, points: Vec<Point>, stepped: bool) {
    match points[..] {
        [(x, y)] => _ = path.through([(x - 3.0, y), (x + 3.0, y)]),
        [(x, y), ..] if stepped => {
            path.push('M', &[x, y]);
            points[1..].iter().for_each(|&(x, y)| _ = path.push('H', &[x]).push('V', &[y]));
        }
        _ => _ = path.through(points),
    }
}

fn bar(path: &mut Path, from: Point, to: Point, upright: bool, capped: bool) {
    path.through([from, to]);
    let (dx, dy) = if upright { (3.0, 0.0) } else { (0.0, 3.0) };
    for (x, y) in [from, to].into_iter().filter(|_| capped) {
        path.through([(x - dx, y - dy), (x + dx, y + dy)]);
    }
}
