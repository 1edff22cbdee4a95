//! Potentials against the geometric law, their joint law, and the laws of times.

use super::curves::{self, Curve, Sample};
use super::{Figure, Report, some_of};
use spikewalk_model::Quantity;
use spikewalk_plot::{Axis, Chart, Mark, Pen};
use spikewalk_study::text::{printable, rounded};
use spikewalk_study::{Distribution, Outcome, Statistic};

/// The most neurons that are drawn, [`Pen::COUNT`] to a figure.
const NEURONS: usize = 4 * Pen::COUNT;

/// A kind of time whose quantiles are drawn.
struct Times {
    quantity: &'static str,
    figure: &'static str,
    title: &'static str,
    axis: &'static str,
}

const TIMES: [Times; 3] = [
    Times {
        quantity: "interval",
        figure: "intervals",
        title: "Intervals between spikes",
        axis: "model time from one spike to the next",
    },
    Times {
        quantity: "sojourn",
        figure: "sojourns",
        title: "Stays in the neuron",
        axis: "model time that a unit stays",
    },
    Times {
        quantity: "response",
        figure: "responses",
        title: "Response times",
        axis: "model time from an outside arrival to that unit's end",
    },
];

impl Report {
    /// The report of [`distribution`](spikewalk_study::distribution()).
    pub fn of_distribution(distribution: &Distribution) -> Self {
        let (own, joint) = distribution
            .results
            .split_at(distribution.results.partition_point(|row| row.statistic != "joint"));
        let neurons: Vec<_> = own.chunk_by(|a, b| a.name == b.name).collect();
        let mut figures = Vec::new();
        for (nth, group) in neurons[..neurons.len().min(NEURONS)].chunks(Pen::COUNT).enumerate() {
            let rest = some_of(group.len(), neurons.len(), "neurons");
            let times = TIMES.iter().map(|kind| times(kind, &gather(group, kind.quantity, "quantile")));
            let tails = match distribution.down_to {
                Some(_) => rare_tails(group),
                None => tails(&gather(group, "potential", "tail")),
            };
            let all = [tails].into_iter().chain(times);
            figures.extend(all.flatten().map(|figure| Figure {
                name: if nth == 0 { figure.name } else { format!("{}-{}", figure.name, nth + 1) },
                caption: figure.caption + &rest,
                ..figure
            }));
        }
        figures.extend(joint_law(joint));
        Self {
            notes: distribution.notes.clone(),
            parameters: distribution.run.parameters.clone().into_iter().collect(),
            figures,
            ..Self::new("Distributions", distribution)
        }
    }
}

fn gather(neurons: &[&[Statistic]], quantity: &str, statistic: &str) -> Vec<Curve> {
    let curve = |rows: &&[Statistic]| {
        let own = rows.iter().filter(|row| row.quantity == quantity && row.statistic == statistic);
        let samples = own.map(|row| Sample::new(row.at, [row.theory, Some(row.estimate), row.low, row.high]));
        Curve { name: rows[0].name.clone(), samples: samples.collect() }
    };
    neurons.iter().map(curve).collect()
}

/// The figure of the few tails that every run of a Gelenbe net measures anyway.
pub(super) fn watched_tails(outcome: &Outcome) -> Option<Figure> {
    let (rows, names) = (&outcome.results, &outcome.results.index().names);
    let curve = |tails: &[spikewalk_study::Tail]| {
        let name = &names[tails[0].neuron];
        rows.find(name, Quantity::Potential)?.estimate?;
        let excited = rows.find(name, Quantity::Q)?;
        let q = excited.theory.or(excited.estimate);
        let higher = tails.iter().map(|tail| {
            let law = q.map(|q| q.powi(tail.level as i32));
            Sample::new(
                tail.level.into(),
                [law, Some(tail.share), Some(tail.interval.0), Some(tail.interval.1)],
            )
        });
        let first = Sample::new(1.0, [q, excited.estimate, excited.low, excited.high]);
        Some(Curve { name: name.into(), samples: std::iter::once(first).chain(higher).collect() })
    };
    let neurons = outcome.tails.chunk_by(|a, b| a.neuron == b.neuron);
    let curves: Vec<_> = neurons.filter_map(curve).take(Pen::COUNT).collect();
    let figure = tails(&curves)?;
    let source = if outcome.theory.is_some() { "predicted" } else { "simulated" };
    let rest = some_of(curves.len(), names.len(), "neurons");
    let caption = format!(
        "{} Here q is the {source} one. The distribution command gives more levels.{rest}",
        figure.caption
    );
    Some(Figure { caption, ..figure })
}

fn tails(curves: &[Curve]) -> Option<Figure> {
    // A level that was never reached has no dot on this scale. It matters only if the law expected it.
    let seen = |curve: &Curve| Curve {
        name: curve.name.clone(),
        samples: curve
            .samples
            .iter()
            .copied()
            .filter(|sample| sample.estimate > 0.0 || sample.theory > sample.high)
            .collect(),
    };
    let curves: Vec<_> = curves.iter().map(seen).collect();
    curves.iter().find(|curve| !curve.samples.is_empty())?;
    let (x, y) = (Axis::whole("magnitude of the potential, k"), Axis::log("share of time at k or above"));
    let caption = "Under the product form, a neuron's potential is at k or above for a share qᵏ of the time, \
                   which is a straight line here. Other nets need not follow that law.";
    let chart = curves::chart(x, y.including(1.0), "geometric law", &curves);
    Some(Figure::new("tails", "Tails of the potentials", caption, chart.svg()))
}

/// The tails that splitting found. A ring marks each row that cannot be relied on.
fn rare_tails(neurons: &[&[Statistic]]) -> Option<Figure> {
    let mut curves = gather(neurons, "potential", "tail");
    curves.iter_mut().for_each(|curve| curve.samples.retain(|sample| sample.estimate > 0.0));
    curves.iter().find(|curve| !curve.samples.is_empty())?;
    let (x, y) = (Axis::whole("magnitude of the potential, k"), Axis::log("share of time at k or above"));
    let mut chart = curves::chart(x, y.including(1.0), "theory", &curves);
    let rows =
        || neurons.iter().copied().flatten().filter(|row| row.quantity == "potential" && row.estimate > 0.0);
    let marked = rows().filter(|row| row.statistic == "tail" && row.note.is_some());
    let marked: Vec<_> = marked.map(|row| (row.at, row.estimate)).collect();
    if !marked.is_empty() {
        chart.named("not converged", Pen::BLACK, Mark::Rings(marked));
    }
    let loss = |row: &Statistic| {
        let mark = row.note.map_or(String::new(), |mark| format!(" ({})", mark.word()));
        format!(
            " A share {} of the units that come to {} is lost{mark}.",
            rounded(row.estimate, 2),
            printable(&row.name)
        )
    };
    let losses: String = rows().filter(|row| row.statistic == "loss").map(loss).collect();
    let caption = format!(
        "Tails by splitting, which copies the runs that near a rare level and uses no theory.{losses}"
    );
    Some(Figure::new("tails", "Rare tails of the potentials", caption, chart.svg()))
}

fn times(kind: &Times, curves: &[Curve]) -> Option<Figure> {
    curves.iter().find(|curve| !curve.samples.is_empty())?;
    let x = Axis::linear(kind.axis).including(0.0);
    let mut chart = Chart::new(x, Axis::log("share that are longer").including(1.0));
    for (nth, Curve { name, samples }) in curves.iter().enumerate() {
        let (pen, points) = (Pen::nth(nth), || samples.iter().map(|s| (s.estimate, 1.0 - s.at)).collect());
        chart.add(
            pen,
            Mark::Bars(samples.iter().map(|s| [s.low, s.high].map(|end| (end, 1.0 - s.at))).collect()),
        );
        // The line is the theory where there is one, and otherwise it only joins the dots.
        let line =
            samples.iter().map(|s| (if s.theory.is_nan() { s.estimate } else { s.theory }, 1.0 - s.at));
        chart.add(pen, Mark::Line(line.collect())).named(printable(name), pen, Mark::Dots(points()));
    }
    let caption = "Simulated quantiles with 95% intervals. The line is the theory, where one is known. An exponential law gives a straight line.";
    Some(Figure::new(kind.figure, kind.title, caption, chart.svg()))
}

/// The joint law against the first neuron's potential, with one curve for each state of the others.
fn joint_law(rows: &[Statistic]) -> Option<Figure> {
    let (first, _) = rows.first()?.name.split_once(" = 0, ")?;
    let curve = |rows: &[Statistic]| Curve {
        name: rows[0].name[first.len() + " = 0, ".len()..].into(),
        samples: rows
            .iter()
            .map(|row| Sample::new(row.at, [row.theory, Some(row.estimate), row.low, row.high]))
            .collect(),
    };
    let all: Vec<_> = rows.chunk_by(|a, b| a.at < b.at).map(curve).collect();
    let shown = &all[..all.len().min(Pen::COUNT)];
    let x = Axis::whole(format!("magnitude of the potential of {}", printable(first)));
    let chart = curves::chart(x, Axis::log("share of time in the state"), "product of geometric laws", shown);
    let caption = format!(
        "Under the product form the potentials are independent and geometric, so the curves are straight and parallel.{}",
        some_of(shown.len(), all.len(), "states of the other neurons")
    );
    Some(Figure::new("joint", "Joint law of the potentials", caption, chart.svg()))
}
