//! The report of `solve --sensitivities`.

use super::column::{Column, TIMES};
use super::curves::{self, Curve, Sample, meaning};
use super::steady::NAMED;
use super::{Figure, Report, some_of, spread};
use spikewalk_model::Quantity;
use spikewalk_plot::{Axis, Chart, Mark, Pen};
use spikewalk_study::Sensitivities;
use spikewalk_study::text::printable;

/// The most parameters that are drawn.
const PARAMETERS: usize = 8;

impl Report {
    /// The report of a net's derivatives: those of its main quantity and of its outputs.
    pub fn of_sensitivities(found: &Sensitivities) -> Self {
        let (rows, all) = (&found.outcome.results, found.derivatives.len());
        let is_main =
            |column: &Column| [rows.index().quantities[0], Quantity::Value].contains(&column.quantity);
        let figures = Column::all(rows).filter(is_main).flat_map(|column| {
            let parameters = found.derivatives.iter().take(PARAMETERS).enumerate();
            parameters
                .filter_map(move |(nth, (name, slopes))| figure(column, rows.times(), nth, name, slopes))
        });
        let left_out = (all > PARAMETERS)
            .then(|| format!("the figures show the first {PARAMETERS} of {all} parameters"));
        Self {
            notes: found.outcome.notes.iter().cloned().chain(left_out).collect(),
            parameters: found.outcome.run.parameters.clone().into_iter().collect(),
            figures: figures.collect(),
            ..Self::new("Sensitivities", found)
        }
    }
}

fn figure(column: Column, times: &[f64], nth: usize, parameter: &str, slopes: &[f64]) -> Option<Figure> {
    let (quantity, noun) = (column.quantity, column.noun());
    let slope = |time: usize, at: usize| slopes[column.position(time, at)];
    let steepest = |at| (0..times.len().max(1)).map(|time| slope(time, at).abs()).fold(f64::NAN, f64::max);
    let mut chosen: Vec<_> = (0..column.len).map(|at| (steepest(at), at)).filter(|c| !c.0.is_nan()).collect();
    chosen.sort_by(|a, b| b.0.total_cmp(&a.0));
    chosen.truncate(if times.is_empty() { NAMED } else { Pen::COUNT });
    chosen.first()?;

    let derivative = Axis::linear(printable(&format!("∂ {quantity} / ∂ {parameter}"))).including(0.0);
    let svg = if times.is_empty() {
        let names = Axis::names(noun, chosen.iter().map(|&(_, at)| printable(column.row(at).name)));
        let bars = chosen
            .iter()
            .zip(0..)
            .map(|(&(_, at), y)| [(0.0, f64::from(y) - 0.35), (slope(0, at), f64::from(y) + 0.35)]);
        Chart::new(derivative, names)
            .add(Pen::BLUE, Mark::Boxes(bars.collect()))
            .add(Pen::BLACK, Mark::VerticalLine(0.0))
            .svg()
    } else {
        let sample = |time: usize, at| Sample::new(times[time], [Some(slope(time, at)), None, None, None]);
        let curve = |&(_, at): &(f64, usize)| Curve {
            name: column.row(at).name.into(),
            samples: spread(times.len(), TIMES).map(|time| sample(time, at)).collect(),
        };
        let curves: Vec<_> = chosen.iter().map(curve).collect();
        curves::chart(curves::axis("model time", times), derivative, "theory", &curves).svg()
    };
    let caption = format!(
        "From theory, in order of steepness.{}",
        some_of(chosen.len(), column.len, &format!("{noun}s"))
    );
    let title = format!("{}: derivative by {parameter}", meaning(quantity));
    Some(Figure::new(format!("{quantity}-by-{}", nth + 1), title, caption, svg))
}
