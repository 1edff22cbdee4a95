//! Theory and estimates along an axis, as transients, sweeps and tails all show them.

use spikewalk_model::Quantity;
use spikewalk_plot::{Axis, Chart, Mark, Pen};
use spikewalk_study::text::printable;
use spikewalk_study::{Mark as Note, Row};

/// The legend's word for the estimates.
pub(super) const SIMULATION: &str = "simulation, 95% interval";
/// The legend's word for the rows that the verdict rejects.
pub(super) const DIFFERS: &str = "differs";
/// How to read intervals around a theory.
pub(super) const MISSES: &str =
    "Under a true theory, about one interval in twenty misses the line. The verdict allows for that.";
/// Up to this many estimates are drawn one by one, and more as a band.
const SEPARATE: usize = 40;

/// The numbers of a row, at a place along an axis. NaN stands for an empty cell.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sample {
    pub(super) at: f64,
    pub(super) theory: f64,
    pub(super) estimate: f64,
    pub(super) low: f64,
    pub(super) high: f64,
    pub(super) differs: bool,
}

impl Sample {
    /// An estimate's interval has no end on a side where none is given.
    pub(super) fn new(at: f64, [theory, estimate, low, high]: [Option<f64>; 4]) -> Self {
        let end = |end: Option<f64>, open| estimate.map_or(f64::NAN, |_| end.unwrap_or(open));
        Self {
            at,
            theory: theory.unwrap_or(f64::NAN),
            estimate: estimate.unwrap_or(f64::NAN),
            low: end(low, f64::NEG_INFINITY),
            high: end(high, f64::INFINITY),
            differs: false,
        }
    }

    pub(super) fn of(at: f64, row: &Row) -> Self {
        let differs = row.note == Some(Note::Differs);
        Self { differs, ..Self::new(at, [row.theory, row.estimate, row.low, row.high]) }
    }

    /// The same, measured from the theory.
    pub(super) fn residual(self) -> Self {
        let [theory, estimate, low, high] =
            [self.theory, self.estimate, self.low, self.high].map(|v| v - self.theory);
        Self { theory, estimate, low, high, ..self }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.theory.is_nan() && self.estimate.is_nan()
    }
}

/// One named line of a chart.
pub(super) struct Curve {
    pub(super) name: String,
    pub(super) samples: Vec<Sample>,
}

/// What a quantity is, for a title.
pub(super) fn meaning(quantity: Quantity) -> &'static str {
    match quantity {
        Quantity::Q => "Share of time excited",
        Quantity::Potential => "Mean potential",
        Quantity::FiringRate => "Firing rate",
        Quantity::Frequency => "Frequency",
        Quantity::Ratio => "Ratio",
        Quantity::Value => "Declared outputs",
        Quantity::ArrivalRate => "Arrival rate",
        Quantity::InhibitionRate => "Rate of inhibitory signals",
        Quantity::RemovalRate => "Removal rate",
        Quantity::Loss => "Share of arrivals lost",
        Quantity::Tail(_) => "Share of time at a level or above",
    }
}

/// Draws up to [`Pen::COUNT`] curves. `theory` is the legend's word for their lines.
pub(super) fn chart(x: Axis, y: Axis, theory: &str, curves: &[Curve]) -> Chart {
    let mut chart = Chart::new(x, y);
    let any = |test: fn(&Sample) -> bool| curves.iter().flat_map(|curve| &curve.samples).any(test);
    let (predicted, simulated) = (any(|s| !s.theory.is_nan()), any(|s| !s.estimate.is_nan()));
    let separate = curves.iter().all(|curve| curve.samples.len() <= SEPARATE);
    let line = if separate || !simulated { Pen::BLACK } else { Pen::BLACK.dashed() };
    // Differences all lie around a theory of zero, which belongs to no one curve.
    let flat = predicted && !any(|s| s.theory != 0.0 && !s.theory.is_nan());
    let gap = if flat && separate { 4.0 } else { 0.0 };
    let shift = |nth: usize| gap * (nth as f64 - (curves.len() - 1) as f64 / 2.0);
    for (nth, Curve { name, samples }) in curves.iter().enumerate() {
        let (pen, name) = (Pen::nth(nth).shifted(shift(nth)), printable(name));
        let points = |pick: fn(&Sample) -> f64| samples.iter().map(|s| (s.at, pick(s))).collect();
        let (predictions, estimates) = (Mark::Line(points(|s| s.theory)), points(|s| s.estimate));
        if samples.iter().all(|sample| sample.estimate.is_nan()) {
            chart.named(name, pen, predictions);
        } else if separate {
            match predicted {
                true => chart.add(if flat { line } else { pen }, predictions),
                false => chart.add(pen, Mark::Line(Vec::clone(&estimates))),
            };
            chart.add(pen, Mark::Bars(samples.iter().map(|s| [(s.at, s.low), (s.at, s.high)]).collect()));
            chart.named(name, pen, Mark::Dots(estimates));
        } else {
            chart.add(pen, Mark::Band(samples.iter().map(|s| (s.at, s.low, s.high)).collect()));
            chart.named(name, pen, Mark::Line(estimates)).add(line, predictions);
        }
        let rejected = samples.iter().filter(|s| s.differs).map(|s| (s.at, s.estimate));
        chart.add(Pen::BLACK.shifted(shift(nth)), Mark::Rings(rejected.collect()));
    }
    if predicted && simulated {
        chart.explain(theory, line, Mark::Line(Vec::new()));
    }
    if simulated {
        let sample = if separate { Mark::Dots(Vec::new()) } else { Mark::Band(Vec::new()) };
        chart.explain(SIMULATION, Pen::BLACK, sample);
    }
    if any(|s| s.differs) {
        chart.explain(DIFFERS, Pen::BLACK, Mark::Rings(Vec::new()));
    }
    chart
}

/// An axis for these rising values: logarithmic if they are spread more evenly on one.
pub(super) fn axis(title: &str, values: &[f64]) -> Axis {
    let logarithmic = match *values {
        [first, _, .., last] if first > 0.0 && last >= 20.0 * first => {
            let middle = (values[values.len() / 2] * values[(values.len() - 1) / 2]).sqrt();
            let off = |share: f64| (share - 0.5).abs();
            off((middle / first).ln() / (last / first).ln()) < off((middle - first) / (last - first))
        }
        _ => false,
    };
    if logarithmic { Axis::log(printable(title)) } else { Axis::linear(printable(title)) }
}
