//! A fitted function over its target.

use super::{Figure, Report, net, some_of, spread};
use spikewalk_plot::{Axis, Chart, Heat, Mark, Pen, Point, Ramp};
use spikewalk_scenario::Table;
use spikewalk_study::text::{printable, rounded};
use spikewalk_synthesis::fit::{Curve, Fit, RESULT, Summary};

/// The most samples that are drawn.
const SAMPLES: usize = 1500;

impl Report {
    /// The report of a fit. With the table that it was fitted to, a function of one variable is
    /// drawn over its samples.
    pub fn of_fit(fit: &Fit, samples: Option<&Table>) -> Self {
        let Summary { error, tolerance, neurons, shortfall, .. } = &fit.summary;
        let mut figures = match fit.curve.axes.len() {
            1 => vec![line(fit, samples), errors(fit)],
            _ => maps(fit),
        };
        figures.extend(net::of_document(&fit.document));
        let [error, tolerance] = [error, tolerance].map(|value| rounded(*value, 3));
        Self {
            headline: Some(format!(
                "the greatest error of this net of {neurons} neurons is {error}, for a tolerance of {tolerance}"
            )),
            notes: shortfall.iter().cloned().collect(),
            figures,
            ..Self::new("Fit", fit)
        }
    }
}

fn axis(fit: &Fit, variable: usize) -> Axis {
    Axis::linear(printable(&fit.summary.variables[variable].name))
}

fn target(fit: &Fit) -> &'static str {
    if fit.summary.samples.is_some() { "smoothed samples" } else { "function" }
}

fn differences(curve: &Curve) -> Vec<f64> {
    curve.fitted.iter().zip(&curve.target).map(|(fitted, target)| fitted - target).collect()
}

fn along(curve: &Curve, values: &[f64]) -> Mark {
    Mark::Line(curve.axes[0].iter().copied().zip(values.iter().copied()).collect())
}

/// The samples within the domain.
fn points(summary: &Summary, table: &Table) -> Option<Vec<Point>> {
    let (variable, samples) = (&summary.variables[0], summary.samples.as_ref()?);
    let (xs, ys) = (table.numbers(&samples.inputs[0]).ok()?, table.numbers(&samples.column).ok()?);
    let points = xs.iter().copied().zip(ys.iter().copied());
    Some(points.filter(|point| (variable.low..=variable.high).contains(&point.0)).collect())
}

fn line(fit: &Fit, samples: Option<&Table>) -> Figure {
    let points = samples.and_then(|table| points(&fit.summary, table)).unwrap_or_default();
    let mut chart = Chart::new(axis(fit, 0), Axis::linear(RESULT));
    chart.named(
        "samples",
        Pen::GREY,
        Mark::Dots(spread(points.len(), SAMPLES).map(|at| points[at]).collect()),
    );
    chart.named("net", Pen::nth(4), along(&fit.curve, &fit.curve.fitted));
    chart.named(target(fit), Pen::BLACK.dashed(), along(&fit.curve, &fit.curve.target));
    let caption =
        format!("The net's steady state, from theory.{}", some_of(SAMPLES, points.len(), "samples"));
    Figure::new("fit", "The net over its target", caption, chart.svg())
}

fn errors(fit: &Fit) -> Figure {
    let (tolerance, edge) = (fit.summary.tolerance, Pen::BLACK.dashed());
    let mut chart = Chart::new(axis(fit, 0), Axis::linear(format!("net − {}", target(fit))));
    chart.named("error", Pen::BLUE, along(&fit.curve, &differences(&fit.curve)));
    chart
        .named("tolerance", edge, Mark::HorizontalLine(tolerance))
        .add(edge, Mark::HorizontalLine(-tolerance));
    Figure::new("error", "Error", "The greatest error that is reported comes from a finer grid.", chart.svg())
}

/// Heat maps over the first two variables, with any others at the middles of their ranges.
fn maps(fit: &Fit) -> Vec<Figure> {
    let Curve { axes, target: wanted, fitted } = &fit.curve;
    let area = axes[0].len() * axes[1].len();
    let layer = axes[2..].iter().rfold(0, |layer, axis| layer * axis.len() + axis.len() / 2);
    let held = match &fit.summary.variables[2..] {
        [] => None,
        [third] => Some(format!("At {} = {}.", third.name, rounded(axes[2][layer], 4))),
        _ => Some("With the other variables at the middles of their ranges.".into()),
    };
    let slice = |values: &[f64]| values[layer * area..][..area].to_vec();
    let (wanted, fitted) = (slice(wanted), slice(fitted));
    let shared =
        wanted.iter().chain(&fitted).fold(Axis::linear(RESULT), |scale, &value| scale.including(value));
    let error = Axis::linear(format!("net − {}", target(fit)));

    let map = |name, title: &str, values, scale, ramp| {
        let heat = Heat { xs: axes[0].clone(), ys: axes[1].clone(), values, scale, ramp };
        let svg = Chart::heat(axis(fit, 0), axis(fit, 1), heat).svg();
        Figure::new(name, title, held.as_deref().unwrap_or_default(), svg)
    };
    vec![
        map("target", &format!("The {}", target(fit)), wanted, shared.clone(), Ramp::Rising),
        map("fit", "The net's result", fitted, shared, Ramp::Rising),
        map("error", "Error", slice(&differences(&fit.curve)), error, Ramp::Signed),
    ]
}
