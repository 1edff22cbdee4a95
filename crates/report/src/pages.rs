//! Results as pictures: the figures of a result, and the page that holds them.
//!
//! A figure has a bounded size whatever the size of the result. Where it leaves something out, its
//! caption says what.

mod column;
mod comparison;
mod curves;
mod distribution;
mod fit;
mod learning;
mod net;
mod outcome;
mod page;
mod sensitivities;
mod steady;
mod structure;
mod sweep;
mod trace;

pub use sweep::{Plotted, SweepExcerpt};
pub use trace::Excerpt;

use crate::Render;
use spikewalk_model::Quantity;
use spikewalk_study::Verdict;
use spikewalk_study::text::printable;

/// The most lines of a result's table that a page repeats.
const TABLE_LINES: usize = 400;

/// One plot.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Figure {
    /// A word that is unique in its report and safe in a file name, such as `q` or `warm-up`.
    pub name: String,
    /// What it shows, in a few words.
    pub title: String,
    /// How to read it, and what it leaves out.
    pub caption: String,
    /// The picture, as a standalone SVG document. It holds neither the title nor the caption.
    pub svg: String,
}

impl Figure {
    fn new(name: impl ToString, title: impl AsRef<str>, caption: impl AsRef<str>, svg: String) -> Self {
        let (title, caption) = (printable(title.as_ref()), printable(caption.as_ref().trim()));
        Self { name: name.to_string(), title, caption, svg }
    }

    /// The figure of how far the simulation is from theory.
    fn of_distance(quantity: Quantity, caption: &str, svg: String) -> Self {
        let title = format!("{}: distance from theory", curves::meaning(quantity));
        Self::new(format!("{quantity}-difference"), title, caption, svg)
    }
}

/// A result's verdict, figures and numbers. The same result always gives the same bytes.
#[derive(Debug, Clone, Default)]
pub struct Report {
    /// What was done, such as "Validation".
    job: &'static str,
    /// What was studied, such as the scenario's file.
    subject: String,
    verdict: Option<Verdict>,
    /// The result in a sentence, or the grounds for the verdict.
    headline: Option<String>,
    /// What must be read before the figures.
    notes: Vec<String>,
    parameters: Vec<(String, f64)>,
    figures: Vec<Figure>,
    /// The numbers, as the command prints them.
    table: String,
}

impl Report {
    /// A report without figures, which repeats the result's table.
    fn new(job: &'static str, result: &impl Render) -> Self {
        let mut bytes = Vec::new();
        result.table(&mut bytes).expect("writing to memory does not fail");
        let text = String::from_utf8_lossy(&bytes);
        let mut lines: Vec<_> = text.lines().map(String::from).collect();
        // The remarks and the verdict stand at the end, so the lines that are left out come before them.
        if lines.len() > TABLE_LINES {
            let cut = TABLE_LINES - 40..lines.len() - 39;
            lines.splice(cut.clone(), [format!("… {} more lines, which the CSV has", cut.len())]);
        }
        Self { job, table: lines.join("\n"), ..Self::default() }
    }

    /// Names what the result is of, such as the scenario's file, in the page's heading.
    pub fn about(self, subject: impl ToString) -> Self {
        Self { subject: subject.to_string(), ..self }
    }

    /// The figures, in the order of the page.
    pub fn figures(&self) -> &[Figure] {
        &self.figures
    }
}

/// At most `most` of the positions below `count`, evenly spread from the first to the last.
fn spread(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let kept = count.min(most);
    (0..kept).map(move |at| (at as u128 * (count - 1) as u128 / (kept - 1).max(1) as u128) as usize)
}

/// A caption's sentence for a figure that shows only some of its `things`; empty if it shows all.
fn some_of(shown: usize, all: usize, things: &str) -> String {
    if shown < all { format!(" It shows {shown} of the {all} {things}.") } else { String::new() }
}
