//! The report of `compare`.

use super::column::{Column, TIMES};
use super::curves::{self, Curve, Sample, meaning};
use super::steady::NAMED;
use super::{Figure, Report, some_of, spread};
use spikewalk_plot::{Axis, Chart, Mark, Pen};
use spikewalk_study::Comparison;
use spikewalk_study::text::printable;

impl Report {
    /// The report of a comparison: for each quantity, the differences with their intervals.
    pub fn of_comparison(found: &Comparison) -> Self {
        let outcome = &found.outcome;
        let stopped = outcome.failure.clone().or(outcome.interrupted.then(|| "interrupted".into()));
        let stopped = stopped.map(|why| format!("{why}; the results are those up to then"));
        Self {
            headline: Some(found.headline()),
            notes: stopped.into_iter().chain(outcome.notes.iter().cloned()).collect(),
            parameters: outcome.run.parameters.clone().into_iter().collect(),
            figures: Column::all(&outcome.results).filter_map(figure).collect(),
            ..Self::new("Comparison", found)
        }
    }
}

fn figure(column: Column) -> Option<Figure> {
    let (times, quantity) = (column.rows.times(), column.quantity);
    let size = |at| {
        (0..times.len().max(1))
            .filter_map(|time| column.row_at(time, at).estimate)
            .map(f64::abs)
            .reduce(f64::max)
    };
    let mut largest: Vec<_> = (0..column.len).filter_map(|at| Some((size(at)?, at))).collect();
    largest.sort_by(|a, b| b.0.total_cmp(&a.0));
    let most = if times.is_empty() { NAMED } else { Pen::COUNT };
    let mut chosen: Vec<_> = largest.into_iter().take(most).map(|(_, at)| at).collect();
    chosen.sort_unstable();
    chosen.first()?;

    let difference = Axis::linear(format!("{quantity}: second − first")).including(0.0);
    let chart = if times.is_empty() {
        steady(column, &chosen, difference)
    } else {
        transient(column, &chosen, difference)
    };
    let caption = format!(
        "Where the designs are alike, about one interval in twenty still misses the line.{}",
        some_of(chosen.len(), column.len, &format!("{}s, those that differ most", column.noun()))
    );
    Some(Figure::new(quantity, format!("{}: difference", meaning(quantity)), caption, chart.svg()))
}

fn steady(column: Column, chosen: &[usize], difference: Axis) -> Chart {
    let names = Axis::names(column.noun(), chosen.iter().map(|&at| printable(column.row(at).name)));
    let samples: Vec<_> =
        chosen.iter().zip(0..).map(|(&at, y)| Sample::of(f64::from(y), &column.row(at))).collect();
    let mut chart = Chart::new(difference, names);
    chart.named("no difference", Pen::BLACK.dashed(), Mark::VerticalLine(0.0));
    for (name, pen, is_clear) in
        [("95% interval without 0", Pen::BLUE, true), ("95% interval with 0", Pen::GREY, false)]
    {
        let own = || samples.iter().filter(|s| (s.low > 0.0 || s.high < 0.0) == is_clear);
        chart.add(pen, Mark::Bars(own().map(|s| [(s.low, s.at), (s.high, s.at)]).collect()));
        chart.named(name, pen, Mark::Dots(own().map(|s| (s.estimate, s.at)).collect()));
    }
    chart
}

fn transient(column: Column, chosen: &[usize], difference: Axis) -> Chart {
    let times = column.rows.times();
    let curve = |&at: &usize| Curve {
        name: column.row(at).name.into(),
        samples: spread(times.len(), TIMES)
            .map(|time| Sample::of(times[time], &column.row_at(time, at)))
            .collect(),
    };
    let curves: Vec<_> = chosen.iter().map(curve).collect();
    let mut chart = curves::chart(curves::axis("model time", times), difference, "theory", &curves);
    chart.named("no difference", Pen::BLACK.dashed(), Mark::HorizontalLine(0.0));
    chart
}
