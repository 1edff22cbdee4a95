//! A sweep's curves, heat maps and verdicts.

mod excerpt;
mod plotted;

pub use excerpt::SweepExcerpt;
pub use plotted::Plotted;

use super::curves::{self, Curve, Sample, meaning};
use super::{Figure, Report, some_of, spread};
use excerpt::{KINDS, Series};
use spikewalk_model::Quantity;
use spikewalk_plot::{Axis, Chart, Heat, Mark, Pen, Ramp};
use spikewalk_study::Mode;
use spikewalk_study::text::{printable, rounded};
use spikewalk_sweep::{SweepOutcome, SweepSummary};

/// In a sweep over two dimensions, the most series that get figures of their own: by default, and if the user
/// chose them.
const SURFACES: usize = 4;
const CHOSEN_SURFACES: usize = 12;

impl Report {
    /// The report of a sweep in memory.
    pub fn of_sweep(outcome: &SweepOutcome) -> Self {
        Self::of_sweep_with(outcome, &Plotted::default())
    }

    /// The same, with figures of only the chosen rows.
    pub fn of_sweep_with(outcome: &SweepOutcome, plotted: &Plotted) -> Self {
        let run = &outcome.summary.run;
        let mut excerpt = SweepExcerpt::over(&run.swept, &run.axes, run.points).plotting(plotted.clone());
        outcome.points.iter().for_each(|point| excerpt.see(point));
        Self::of_streamed_sweep(&excerpt, &outcome.summary)
    }

    /// The same report, of a sweep whose points were not kept.
    pub fn of_streamed_sweep(excerpt: &SweepExcerpt, summary: &SweepSummary) -> Self {
        let mut lines: Vec<_> = excerpt.drawn.iter().map(|d| SortedAxis::new(&d.name, &d.values)).collect();
        let verdicts = verdicts(excerpt, &lines);
        if !excerpt.times.is_empty() {
            lines.splice(1.., [SortedAxis::new("model time", &excerpt.times)]);
        }
        let mut figures: Vec<_> = match &lines[..] {
            [along] => by_quantity(excerpt, along, summary.run.mode),
            [first, second] => surfaces(excerpt, [first, second], summary.run.mode),
            _ => Vec::new(),
        };
        for figure in &mut figures {
            figure.caption = printable((figure.caption.clone() + &omissions(excerpt)).trim());
        }
        figures.extend(verdicts);

        let swept = format!("swept: {}", printable(&summary.run.swept.join(", ")));
        let shard = summary.run.shard.map(|shard| format!("shard: {}", String::from(shard)));
        let seed = summary.run.seed.map(|seed| format!("run: seed {seed}"));
        let counts = format!("points: {}, events: {}", summary.counts.done, summary.run.events);
        Self {
            job: "Sweep",
            verdict: summary.verdict,
            headline: Some(summary.reason.clone()),
            notes: summary.findings.iter().map(ToString::to_string).chain(summary.notes.clone()).collect(),
            parameters: summary.run.set.clone().into_iter().collect(),
            figures,
            table: [swept, counts].into_iter().chain(shard).chain(seed).collect::<Vec<_>>().join("\n"),
            ..Self::default()
        }
    }
}

/// The places of a dimension that have been seen, sorted by their values for plotting.
struct SortedAxis<'a> {
    name: &'a str,
    /// Each place, with the parameter's value there.
    marks: Vec<(usize, f64)>,
}

impl<'a> SortedAxis<'a> {
    fn new(name: &'a str, values: &[f64]) -> Self {
        let mut marks: Vec<_> = values.iter().copied().enumerate().filter(|mark| !mark.1.is_nan()).collect();
        marks.sort_by(|a, b| a.1.total_cmp(&b.1));
        Self { name, marks }
    }

    fn values(&self) -> Vec<f64> {
        self.marks.iter().map(|mark| mark.1).collect()
    }

    fn axis(&self) -> Axis {
        curves::axis(self.name, &self.values())
    }

    fn value(&self, place: usize) -> f64 {
        self.marks.iter().find(|mark| mark.0 == place).map_or(f64::NAN, |mark| mark.1)
    }

    /// A series along this axis. `places` turns a place on the axis into a pair of places in the series.
    fn curve(&self, name: String, series: &Series, places: impl Fn(usize) -> [usize; 2]) -> Curve {
        Curve {
            name,
            samples: self.marks.iter().map(|&(place, at)| series.sample(places(place), at)).collect(),
        }
    }
}

impl Series {
    fn sample(&self, places: [usize; 2], at: f64) -> Sample {
        self.samples.get(&places).map_or(Sample::new(at, [None; 4]), |&sample| Sample { at, ..sample })
    }

    fn has_values(&self) -> bool {
        self.samples.values().any(|sample| !sample.is_empty())
    }

    fn label(&self) -> String {
        let name = printable(&self.name);
        if self.quantity == Quantity::Value { name } else { format!("{}({name})", self.quantity) }
    }
}

/// The sentences that say which points the figures leave out.
fn omissions(excerpt: &SweepExcerpt) -> String {
    let thinned = excerpt.drawn.iter();
    let thinned =
        thinned.map(|d| some_of(d.values.len(), d.extent as usize, &format!("values of {}", d.name)));
    let held = (!excerpt.slice.is_empty()).then(|| format!(" At {}.", excerpt.slice.join(", ")));
    held.into_iter().chain(thinned).collect()
}

/// Over one dimension: for each quantity, a curve per name.
fn by_quantity(excerpt: &SweepExcerpt, along: &SortedAxis, mode: Mode) -> Vec<Figure> {
    let mut figures = Vec::new();
    let groups = excerpt.series.chunk_by(|a, b| a.quantity == b.quantity);
    for group in groups.filter(|group| group.iter().any(Series::has_values)) {
        let (quantity, curve) =
            (group[0].quantity, |s: &Series| along.curve(s.name.clone(), s, |at| [at, 0]));
        let mut curves: Vec<_> = group.iter().map(curve).collect();
        let rest = if group.len() == Pen::COUNT { " It shows the first six names." } else { "" };
        let caption = format!("A gap is a point without a value.{rest}");
        let chart = curves::chart(along.axis(), Axis::linear(quantity), "theory", &curves);
        figures.push(Figure::new(quantity, meaning(quantity), &caption, chart.svg()));
        if mode == Mode::Validate {
            curves
                .iter_mut()
                .flat_map(|curve| &mut curve.samples)
                .for_each(|sample| *sample = sample.residual());
            let y = Axis::linear(format!("{quantity}: simulation − theory"));
            let svg = curves::chart(along.axis(), y, "theory", &curves).svg();
            figures.push(Figure::of_distance(quantity, &format!("{}{rest}", curves::MISSES), svg));
        }
    }
    figures
}

/// Over two dimensions: for each of the first series, a family of curves and a heat map.
fn surfaces(excerpt: &SweepExcerpt, axes: [&SortedAxis; 2], mode: Mode) -> Vec<Figure> {
    let main = || excerpt.series.iter().filter(|series| series.is_main && series.has_values());
    let (most, all, things) = match excerpt.is_chosen() {
        true => (CHOSEN_SURFACES, main().count(), "rows that were chosen"),
        false => (SURFACES, excerpt.names, "neurons and outputs"),
    };
    let chosen: Vec<_> = main().take(most).collect();
    let rest = some_of(chosen.len(), all, things).replace("It shows", "The page shows");
    // A transient's time goes on the horizontal axis.
    let swapped = !excerpt.times.is_empty();
    let (x, y) = if swapped { (axes[1], axes[0]) } else { (axes[0], axes[1]) };
    let places = |x: usize, y: usize| if swapped { [y, x] } else { [x, y] };

    let mut figures = Vec::new();
    for (series, nth) in chosen.into_iter().zip(1..) {
        let label = series.label();
        let member = |at: usize| {
            let (place, value) = y.marks[at];
            x.curve(format!("{} = {}", y.name, rounded(value, 4)), series, |along| places(along, place))
        };
        let family: Vec<_> = spread(y.marks.len(), Pen::COUNT).map(member).collect();
        let svg = curves::chart(x.axis(), Axis::linear(&label), "theory", &family).svg();
        let caption = format!("One curve for each of {} values of {}.{rest}", family.len(), y.name);
        figures.push(Figure::new(format!("curves-{nth}"), &label, caption, svg));

        let cells = y.marks.iter().flat_map(|row| x.marks.iter().map(|column| places(column.0, row.0)));
        let value = |sample: Sample| if mode == Mode::Solve { sample.theory } else { sample.estimate };
        let values = cells.map(|places| value(series.sample(places, 0.0))).collect();
        let heat =
            Heat { xs: x.values(), ys: y.values(), values, scale: Axis::linear(&label), ramp: Ramp::Rising };
        let source = if mode == Mode::Solve { "From theory" } else { "From the simulation" };
        let (caption, svg) =
            (format!("{source}. A grey cell has no value."), Chart::heat(x.axis(), y.axis(), heat).svg());
        figures.push(Figure::new(format!("map-{nth}"), format!("{label}: map"), caption, svg));
    }
    figures
}

fn verdicts(excerpt: &SweepExcerpt, axes: &[SortedAxis]) -> Option<Figure> {
    excerpt.worst.first_key_value()?;
    let mut chart =
        Chart::new(axes[0].axis(), axes.get(1).map_or(Axis::names("verdict", KINDS), SortedAxis::axis));
    for (kind, pen) in [Pen::BLUE, Pen::GREY, Pen::nth(4), Pen::RED].into_iter().enumerate() {
        let own = excerpt.worst.iter().filter(|entry| *entry.1 == kind).map(|(places, _)| {
            (axes[0].value(places[0]), axes.get(1).map_or(kind as f64, |second| second.value(places[1])))
        });
        chart.named(KINDS[kind], pen, Mark::Symbols(own.collect()));
    }
    let caption = "Every point counts here. A mark that stands for several shows the worst of them.";
    Some(Figure::new("verdicts", "Verdicts", caption, chart.svg()))
}
