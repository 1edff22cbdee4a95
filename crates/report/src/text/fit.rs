//! The summary and the curve of a fitted net.

use crate::Render;
use spikewalk_study::Cell;
use spikewalk_study::text::{printable, rounded};
use spikewalk_synthesis::fit::{Curve, Fit, RESULT, Residuals, Summary};
use std::io::{self, Write};

/// The lines of the summary, each with its label.
fn lines(summary: &Summary) -> Vec<(&'static str, String)> {
    let Summary { neurons, hidden_layers, grid_points, .. } = summary;
    let (two, three) = (|value| rounded(value, 2), |value| rounded(value, 3));
    let place = |values: &[f64]| {
        let coordinates = summary.variables.iter().zip(values);
        coordinates.map(|(v, &at)| format!("{} = {}", v.name, rounded(at, 6))).collect::<Vec<_>>().join(", ")
    };
    let budget = summary.budget.map(|budget| format!(" (budget {})", two(budget))).unwrap_or_default();

    let mut lines = Vec::new();
    if let Some((theorem, degree)) = summary.theorem.zip(summary.degree) {
        lines.push(("construction", format!("{theorem}, degree {degree}")));
    }
    if let Some(samples @ Residuals { column, count, outside, .. }) = &summary.samples {
        let unused =
            if *outside > 0 { format!(" ({outside} more lie outside the domain)") } else { String::new() };
        lines.push((
            "samples",
            format!("{count} of {column}{unused}, with noise of about {}", two(samples.noise)),
        ));
        lines.push(("residuals", format!("{} rms, {} at most", three(samples.rms), three(samples.greatest))));
        if samples.has_outlier(summary.error) {
            let at = place(&samples.greatest_at);
            lines.push((
                "outlier",
                format!("the sample at {at} is far from the rest and sways the fit; check it"),
            ));
        }
    }
    let from = if summary.samples.is_some() { " from the smoothed samples" } else { "" };
    lines.extend([
        (
            "error",
            format!(
                "{}{from}, at {}; the worst of {grid_points} points",
                three(summary.error),
                place(&summary.worst_at)
            ),
        ),
        ("neurons", neurons.to_string()),
        ("hidden layers", hidden_layers.to_string()),
        ("highest q", three(summary.highest_q)),
        ("events", format!("{} for a standard error of 0.01{budget}", two(summary.events))),
        ("default run", default_run(summary)),
    ]);
    lines
}

fn default_run(summary: &Summary) -> String {
    let [events, precision] = [summary.run_events, summary.output_precision].map(|value| rounded(value, 2));
    if summary.is_within_reach() {
        format!("about {events} events at the worst input, for {RESULT} ± {precision}")
    } else {
        format!("out of reach, at {events} events for {RESULT} ± {precision}; use `solve`")
    }
}

/// The table and the JSON are the summary, and the rows are the curve.
impl Render for Fit {
    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        lines(&self.summary)
            .iter()
            .try_for_each(|(label, text)| writeln!(out, "{label:15}{}", printable(text)))
    }

    fn header(&self) -> Vec<String> {
        let variables = self.summary.variables.iter().map(|variable| variable.name.as_str());
        variables.chain(["target", RESULT]).map(String::from).collect()
    }

    fn rows(&self) -> impl Iterator<Item = impl IntoIterator<Item = Cell<'_>>> {
        let Curve { target, fitted, .. } = &self.curve;
        target.iter().zip(fitted).enumerate().map(move |(index, (&target, &fitted))| {
            self.curve
                .point(index)
                .chain([target, fitted])
                .map(|value| if value.is_finite() { Cell::Number(value) } else { Cell::Empty })
        })
    }
}
