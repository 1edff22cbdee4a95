//! One quantity in the steady state: neuron by neuron in a small net, and as a scatter plot or a histogram in a big one.

use super::column::Column;
use super::curves::{DIFFERS, MISSES, SIMULATION, Sample, meaning};
use super::{Figure, some_of, spread};
use spikewalk_plot::{Axis, Chart, Mark, Pen, Point};
use spikewalk_study::text::printable;
use spikewalk_study::{Mark as Note, Row};

/// The most rows that are shown by name.
pub(super) const NAMED: usize = 30;
/// The most agreeing rows in a scatter plot, and the most differing ones.
const SCATTERED: usize = 500;
const BINS: usize = 40;
/// The histogram of deviations reaches this far, in standard errors.
const FURTHEST: f64 = 5.0;

pub(super) fn figures(column: Column) -> Vec<Figure> {
    let compared = column.iter().any(|row| row.theory.and(row.estimate).is_some());
    match (column.len <= NAMED, compared) {
        _ if column.iter().all(|row| row.theory.or(row.estimate).is_none()) => Vec::new(),
        (true, true) => vec![values(column), differences(column)],
        (true, false) => vec![values(column)],
        (false, true) => vec![scatter(column), deviations(column)],
        (false, false) => vec![histogram(column)],
    }
}

fn samples(column: Column) -> Vec<Sample> {
    column.iter().enumerate().map(|(at, row)| Sample::of(at as f64, &row)).collect()
}

fn by_name(column: Column, x: Axis) -> Chart {
    Chart::new(x.including(0.0), Axis::names(column.noun(), column.iter().map(|row| printable(row.name))))
}

/// Draws estimates with their intervals, where `place` puts each value of a sample.
fn estimates(chart: &mut Chart, samples: &[Sample], place: fn(&Sample, f64) -> Point) {
    for (name, pen, differs) in [(SIMULATION, Pen::BLUE, false), (DIFFERS, Pen::RED, true)] {
        let own = || samples.iter().filter(|sample| sample.differs == differs && !sample.estimate.is_nan());
        chart.add(pen, Mark::Bars(own().map(|s| [place(s, s.low), place(s, s.high)]).collect()));
        chart.named(name, pen, Mark::Dots(own().map(|s| place(s, s.estimate)).collect()));
    }
}

/// A caption's sentence about the rows that cannot be drawn.
fn blank(column: Column, drawn: impl Fn(&Row) -> bool) -> String {
    match column.iter().filter(|row| !drawn(row)).count() {
        0 => String::new(),
        count => format!(" Without a value to draw: {count} of {}.", column.len),
    }
}

fn values(column: Column) -> Figure {
    let (mut chart, samples) = (by_name(column, Axis::linear(column.quantity)), samples(column));
    let predictions = samples.iter().filter(|s| !s.theory.is_nan()).map(|s| (s.theory, s.at));
    chart.named("theory", Pen::BLACK, Mark::Rings(predictions.collect()));
    estimates(&mut chart, &samples, |sample, value| (value, sample.at));
    let simulated = samples.iter().any(|sample| !sample.estimate.is_nan());
    let caption = if simulated { "A narrow interval is hidden by its dot." } else { "In the steady state." };
    let caption = caption.to_owned() + &blank(column, |row| row.theory.or(row.estimate).is_some());
    Figure::new(column.quantity, meaning(column.quantity), caption, chart.svg())
}

fn differences(column: Column) -> Figure {
    let quantity = column.quantity;
    let mut chart = by_name(column, Axis::linear(format!("{quantity}: simulation − theory")));
    chart.named("theory", Pen::BLACK.dashed(), Mark::VerticalLine(0.0));
    let residuals: Vec<_> = samples(column).into_iter().map(Sample::residual).collect();
    estimates(&mut chart, &residuals, |sample, value| (value, sample.at));
    Figure::of_distance(quantity, MISSES, chart.svg())
}

fn scatter(column: Column) -> Figure {
    let (quantity, differs) = (column.quantity, |row: &Row| row.note == Some(Note::Differs));
    let agreeing = spread(column.len, SCATTERED).map(|at| column.row(at)).filter(|row| !differs(row));
    let stride = column.iter().filter(differs).count().div_ceil(SCATTERED).max(1);
    let rows = agreeing.chain(column.iter().filter(differs).step_by(stride));
    let samples: Vec<_> =
        rows.filter_map(|row| row.estimate.and(Some(Sample::of(row.theory?, &row)))).collect();

    let axis = |side| Axis::linear(format!("{quantity} in {side}"));
    let mut chart = Chart::new(axis("theory"), axis("simulation"));
    estimates(&mut chart, &samples, |sample, value| (sample.at, value));
    let ends = [f64::min, f64::max].map(|end| samples.iter().map(|sample| sample.at).fold(f64::NAN, end));
    chart.named("equality", Pen::BLACK.dashed(), Mark::Line(ends.map(|end| (end, end)).into()));
    let noun = column.noun();
    let caption =
        format!("Each dot is one {noun}.{}", some_of(samples.len(), column.len, &format!("{noun}s")));
    Figure::new(quantity, meaning(quantity), caption, chart.svg())
}

/// Counts values in even bins. The outer bins also take what lies beyond them.
fn bins(values: impl Iterator<Item = f64>, low: f64, high: f64) -> Mark {
    let (mut counts, width) = ([0.0; BINS], (high - low) / BINS as f64);
    values.for_each(|value| counts[(((value - low) / width) as usize).min(BINS - 1)] += 1.0);
    let edge = |bin: usize| low + width * bin as f64;
    Mark::Boxes(
        counts.iter().enumerate().map(|(bin, &count)| [(edge(bin), 0.0), (edge(bin + 1), count)]).collect(),
    )
}

fn deviations(column: Column) -> Figure {
    let (quantity, noun) = (column.quantity, column.noun());
    let signed = column.iter().filter_map(|row| Some(row.deviation?.copysign(row.estimate? - row.theory?)));
    let area = signed.clone().count() as f64 * 2.0 * FURTHEST / BINS as f64;
    let normal = (-50..=50).map(|step| f64::from(step) * FURTHEST / 50.0);
    let normal = normal.map(|z| (z, area * (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt()));

    let x = Axis::linear(format!("{quantity}: simulation − theory, in standard errors"));
    let mut chart = Chart::new(x, Axis::whole(format!("{noun}s")));
    chart.named("simulation", Pen::BLUE, bins(signed, -FURTHEST, FURTHEST));
    chart.named("chance alone", Pen::BLACK, Mark::Line(normal.collect()));
    let caption = "Under a true theory the bars lie about on the normal curve, or are narrower for values \
         that rarely change. The outer bars also count all beyond them.";
    Figure::of_distance(quantity, caption, chart.svg())
}

fn histogram(column: Column) -> Figure {
    let (quantity, noun) = (column.quantity, column.noun());
    let values = column.iter().filter_map(|row| row.estimate.or(row.theory));
    let (low, high) = values.clone().fold((f64::NAN, f64::NAN), |ends, v| (ends.0.min(v), ends.1.max(v)));
    // Equal values get one bar in the middle.
    let size = low.abs().max(high.abs());
    let margin = if high - low > 1e-6 * size {
        0.0
    } else if size > 0.0 {
        0.1 * size
    } else {
        1.0
    };
    let mut chart = Chart::new(Axis::linear(quantity), Axis::whole(format!("{noun}s")));
    chart.add(Pen::BLUE, bins(values, low - margin, high + 1.05 * margin));
    let caption = format!("How the {} {noun}s are spread.", column.len);
    let caption = caption + &blank(column, |row| row.estimate.or(row.theory).is_some());
    Figure::new(quantity, meaning(quantity), caption, chart.svg())
}
