//! The reports of `train` and `predict`: a net's answers against a table's.

use super::{Figure, Report, net, some_of, spread};
use spikewalk_plot::{Axis, Chart, Mark, Pen, Point};
use spikewalk_study::text::printable;
use spikewalk_sweep::{Predictions, TargetScore};
use spikewalk_synthesis::train::{Score, Trained};

/// The most targets that are drawn.
const TARGETS: usize = 6;
/// The most classes of one target.
const CLASSES: usize = 20;
/// The most dots in a series, and the most steps of the search.
const POINTS: usize = 1000;

impl Report {
    /// The report of a trained net.
    pub fn of_training(net: &Trained) -> Self {
        let (mut figures, mut scores) = (Vec::new(), Vec::new());
        for (nth, target) in net.targets.iter().take(TARGETS).enumerate() {
            let (name, classes) = (&target.name, &target.classes);
            let splits = [("held-out", target.held_out.as_ref()), ("training", Some(&target.training))];
            for (split, score) in splits.into_iter().filter_map(|(split, score)| Some((split, score?))) {
                let svg = compare(score, classes, [name, &format!("{name}, by the net")]);
                let (slug, title) = (format!("{split}-{}", nth + 1), format!("{name}: {split} rows"));
                figures.push(Figure::new(slug, title, caption(score, classes), svg));
            }
            scores.push(match &target.held_out {
                Some(score) => format!("{name}: {score} that were held out"),
                None => format!("{name}: {} of training, with none held out", target.training),
            });
        }
        figures.extend(loss(&net.history).into_iter().chain(net::of_document(&net.document)));
        Self {
            headline: Some(scores.join("; ")),
            notes: net.notes.iter().cloned().chain(left_out(net.targets.len())).collect(),
            figures,
            ..Self::new("Training", net)
        }
    }

    /// The report of a net's answers for a table.
    pub fn of_predictions(answers: &Predictions) -> Self {
        let (mut figures, mut scores) = (Vec::new(), Vec::new());
        let targets = answers.scores.iter().zip(answers.by_target()).take(TARGETS);
        for (nth, (TargetScore { name, theory, spikes, agreement }, (classes, values))) in targets.enumerate()
        {
            let pairs =
                [(theory, "data", "theory"), (spikes, "data", "spikes"), (agreement, "theory", "spikes")];
            for (score, truth, guess) in pairs {
                let Some(score) = score else { continue };
                let svg =
                    compare(score, classes, [&format!("{name} in {truth}"), &format!("{name} in {guess}")]);
                let title = format!("{name}: {guess} against {truth}");
                scores.push(format!("{title}, {score}"));
                figures.push(Figure::new(
                    format!("{guess}-{truth}-{}", nth + 1),
                    title,
                    caption(score, classes),
                    svg,
                ));
            }
            figures.push(by_row(format!("rows-{}", nth + 1), name, classes, &values));
        }
        let stopped = answers.interrupted.then(|| "interrupted; the results are those up to then".into());
        let notes = stopped.into_iter().chain(answers.notes.iter().cloned());
        Self {
            headline: (!scores.is_empty()).then(|| scores.join("; ")),
            notes: notes.chain(left_out(answers.scores.len())).collect(),
            figures,
            ..Self::new("Prediction", answers)
        }
    }
}

fn left_out(targets: usize) -> Option<String> {
    (targets > TARGETS).then(|| format!("the figures show the first {TARGETS} of {targets} targets"))
}

/// The axis of a target: its numbers, or its classes.
fn axis(title: &str, classes: &[String]) -> Axis {
    match classes {
        [] => Axis::linear(printable(title)),
        _ => Axis::names(printable(title), classes.iter().take(CLASSES).map(|class| printable(class))),
    }
}

fn caption(score: &Score, classes: &[String]) -> String {
    let reading = match classes {
        [] => format!("Each dot is one row.{}", some_of(POINTS, score.rows, "rows")),
        _ => format!("Each number counts rows.{}", some_of(CLASSES, classes.len(), "classes")),
    };
    format!("{reading} Score: {score}.")
}

/// Fitted values against actual ones. The `titles` are those of the actual and the fitted.
fn compare(score: &Score, classes: &[String], titles: [&str; 2]) -> String {
    let [actual, fitted] = titles.map(|title| axis(title, classes));
    if !classes.is_empty() {
        return confusion(Chart::new(fitted, actual), &score.points, classes.len().min(CLASSES));
    }
    let points: Vec<Point> = spread(score.points.len(), POINTS).map(|at| score.points[at].into()).collect();
    let ends = [f64::min, f64::max].map(|end| points.iter().map(|point| point.0).fold(f64::NAN, end));
    let mut chart = Chart::new(actual, fitted);
    chart.named("equality", Pen::BLACK.dashed(), Mark::Line(ends.map(|end| (end, end)).into()));
    chart.named("rows", Pen::BLUE, Mark::Dots(points)).svg()
}

/// How many rows of each class, downwards, were put in each class, across.
fn confusion(mut chart: Chart, points: &[[f64; 2]], classes: usize) -> String {
    let mut counts = std::collections::BTreeMap::<_, usize>::new();
    // A row without an answer, or of a class that the net lacks, has no cell.
    for point in points.iter().filter(|point| point.iter().all(|class| (0.0..classes as f64).contains(class)))
    {
        *counts.entry(point.map(|class| class as usize)).or_default() += 1;
    }
    let cells = || counts.iter().map(|(&[actual, fitted], count)| ((fitted as f64, actual as f64), count));
    for (name, pen, same) in [("the same class", Pen::nth(5), true), ("another class", Pen::nth(4), false)] {
        let own = cells().filter(|((x, y), _)| (x == y) == same);
        chart.named(
            name,
            pen,
            Mark::Boxes(own.map(|((x, y), _)| [(x - 0.5, y - 0.5), (x + 0.5, y + 0.5)]).collect()),
        );
    }
    chart.add(Pen::BLACK, Mark::Texts(cells().map(|(place, count)| (place, count.to_string())).collect()));
    if classes > 8 { chart.wide().svg() } else { chart.svg() }
}

fn by_row(slug: String, name: &str, classes: &[String], values: &[Point]) -> Figure {
    let drawn = |point: &Point| classes.is_empty() || point.1 < CLASSES as f64;
    let points: Vec<_> = spread(values.len(), POINTS).map(|at| values[at]).filter(drawn).collect();
    let caption = format!(
        "From spikes where there are any, and else from theory.{}",
        some_of(points.len(), values.len(), "rows")
    );
    let svg = Chart::new(Axis::whole("row"), axis(name, classes)).add(Pen::BLUE, Mark::Dots(points)).svg();
    Figure::new(slug, format!("{name}: the answer for each row"), caption, svg)
}

fn loss(history: &[f64]) -> Option<Figure> {
    let steps = spread(history.len(), POINTS).map(|at| (at as f64 + 1.0, history[at]));
    let mut chart = Chart::new(Axis::whole("step"), Axis::log("loss on the training rows"));
    chart.add(Pen::BLUE, Mark::Line(steps.collect()));
    let caption = "From the start that was kept. It jumps where more rows are taken in, or where high loads \
                   begin to cost more.";
    (history.len() > 1).then(|| Figure::new("loss", "The search", caption, chart.svg()))
}
