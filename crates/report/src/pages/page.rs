//! The HTML page of a report.

use super::{Figure, Report};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use spikewalk_study::Verdict;
use spikewalk_study::text::{printable, rounded};

/// The most parameters that are listed.
const PARAMETERS: usize = 40;

impl Report {
    /// One HTML page that needs no other file and no network.
    pub fn html(&self) -> String {
        page(self).into_string()
    }
}

fn page(report: &Report) -> Markup {
    let subject = printable(&report.subject);
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
                title { (report.job) " " (subject) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (report.job) " " span { (subject) } }
                (summary(report))
                (parameters(&report.parameters))
                main { @for figure in &report.figures { (card(figure)) } }
                h2 { "Numbers" }
                pre { (report.table) }
                footer { "spikewalk " (env!("CARGO_PKG_VERSION")) }
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    }
}

fn summary(report: &Report) -> Markup {
    // A symbol and a word repeat the meaning of the colour, for readers who cannot tell colours apart.
    let sign = |verdict| match verdict {
        Verdict::Agree => "✓",
        Verdict::Inconclusive => "?",
        Verdict::Disagree => "✗",
    };
    html! {
        @if report.headline.is_some() || !report.notes.is_empty() {
            section #summary class=[report.verdict.map(Verdict::word)] {
                @if let Some(verdict) = report.verdict { h2 { (sign(verdict)) " " span #verdict { (verdict.word()) } } }
                @if let Some(headline) = &report.headline { p { (printable(headline)) } }
                @if !report.notes.is_empty() {
                    ul { @for note in &report.notes { li { (printable(note)) } } }
                }
            }
        }
    }
}

fn parameters(all: &[(String, f64)]) -> Markup {
    let listed = all.iter().take(PARAMETERS).map(|(name, value)| format!("{name} = {}", rounded(*value, 10)));
    html! {
        @if !all.is_empty() {
            p { "Parameters: " (printable(&listed.collect::<Vec<_>>().join(", "))) @if all.len() > PARAMETERS { ", …" } }
        }
    }
}

fn card(figure: &Figure) -> Markup {
    html! {
        figure data-name=(figure.name) {
            header { h3 { (figure.title) } button { "Save SVG" } }
            div.scroll { div role="img" aria-label=(figure.title) { (PreEscaped(&figure.svg)) } }
            figcaption { (figure.caption) }
        }
    }
}
