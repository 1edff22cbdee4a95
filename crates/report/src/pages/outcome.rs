//! The report of `run`, `solve` and `validate`.

use super::column::{Column, TIMES};
use super::curves::{self, Curve, Sample, meaning};
use super::{Figure, Report, distribution, net, some_of, spread, steady};
use spikewalk_model::Quantity;
use spikewalk_plot::{Axis, Chart, Mark, Pen};
use spikewalk_scenario::Instance;
use spikewalk_study::text::rounded;
use spikewalk_study::{Mark as Note, Mode, Outcome};

impl Report {
    /// The report of a study of this instance.
    pub fn of_outcome(outcome: &Outcome, instance: &Instance) -> Self {
        let job = match outcome.run.mode {
            Mode::Run => "Simulation",
            Mode::Solve => "Theory",
            Mode::Validate => "Validation",
        };
        let (rows, columns) = (&outcome.results, Column::all(&outcome.results));
        let is_steady = rows.times().is_empty();
        let mut figures: Vec<_> = if is_steady {
            columns.flat_map(steady::figures).collect()
        } else {
            columns.filter_map(transient).collect()
        };
        if rows.index().names.len() <= steady::NAMED {
            figures.extend(distribution::watched_tails(outcome));
        }
        figures.extend(warm_up(outcome));
        figures.extend(net::figure(&instance.network, is_steady.then_some(rows)));

        let stopped = outcome.failure.clone().or(outcome.interrupted.then(|| "interrupted".into()));
        let stopped = stopped.map(|why| format!("{why}; the results are those up to then"));
        let findings = outcome.findings.iter().map(ToString::to_string);
        Self {
            verdict: outcome.verdict,
            headline: outcome.reason.clone(),
            notes: stopped.into_iter().chain(findings).chain(outcome.notes.iter().cloned()).collect(),
            parameters: instance.parameters.clone(),
            figures,
            ..Self::new(job, outcome)
        }
    }
}

fn transient(column: Column) -> Option<Figure> {
    let times = column.rows.times();
    let differs =
        |at: &usize| (0..times.len()).any(|time| column.row_at(time, *at).note == Some(Note::Differs));
    let mut chosen: Vec<_> = (0..column.len).filter(differs).take(Pen::COUNT).collect();
    let rest = spread(column.len, Pen::COUNT).filter(|at| !differs(at));
    chosen.extend(rest.take(Pen::COUNT - chosen.len()));
    chosen.sort_unstable();

    let curve = |&at: &usize| Curve {
        name: column.row(at).name.into(),
        samples: spread(times.len(), TIMES)
            .map(|time| Sample::of(times[time], &column.row_at(time, at)))
            .collect(),
    };
    let curves: Vec<_> = chosen.iter().map(curve).collect();
    curves.iter().flat_map(|curve| &curve.samples).find(|sample| !sample.is_empty())?;
    let caption = format!(
        "The mean over realizations at each time, from the scenario's initial state.{}{}",
        some_of(chosen.len(), column.len, &format!("{}s", column.noun())),
        some_of(TIMES, times.len(), "times"),
    );
    let x = curves::axis("model time", times);
    let chart = curves::chart(x, Axis::linear(column.quantity), "theory", &curves);
    let title =
        if column.quantity == Quantity::Q { "Chance of being excited" } else { meaning(column.quantity) };
    Some(Figure::new(column.quantity, title, caption, chart.svg()))
}

fn warm_up(outcome: &Outcome) -> Option<Figure> {
    let run = outcome.run.simulated.as_ref().filter(|_| outcome.history.len() > 1)?;
    let (variable, label) = match outcome.results.index().primary {
        Quantity::Q => (Quantity::Potential, "mean magnitude of the potentials"),
        primary => (primary, "mean frequency"),
    };
    let names = &outcome.results.index().names;
    let theory: Option<f64> =
        names.iter().map(|name| outcome.results.find(name, variable)?.theory.map(f64::abs)).sum();

    let mut chart = Chart::new(Axis::log("model time"), Axis::linear(label).including(0.0));
    if run.warmup > 0.0 {
        chart.named("warm-up, discarded", Pen::GREY, Mark::Before(run.warmup));
    }
    let mut history: Vec<_> = spread(outcome.history.len(), 1000).map(|at| outcome.history[at]).collect();
    // The first measured batch may be far longer than the warm-up. A slope up to it would look like a trend.
    let measured = history.partition_point(|batch| batch.0 <= run.warmup);
    if let Some(&(_, first)) = history.get(measured) {
        history.insert(measured, (run.warmup, first));
    }
    chart.named("simulation", Pen::BLUE, Mark::Line(history));
    chart.named(
        "theory",
        Pen::BLACK.dashed(),
        Mark::HorizontalLine(theory.unwrap_or(f64::NAN) / names.len() as f64),
    );
    let caption = format!(
        "The mean over all neurons and replicas, batch by batch. Measuring began at time {}, and the line \
         should be level from there on.",
        rounded(run.warmup, 3)
    );
    Some(Figure::new("warm-up", "Warm-up", caption, chart.svg()))
}
