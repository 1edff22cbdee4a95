//! An outcome as a table for people, or as CSV.

use super::columns;
use crate::Render;
use spikewalk_model::Quantity;
use spikewalk_study::{Cell, Mode, Outcome, Row, text::rounded};
use std::io::{self, Write};

/// A table of more rows than this shows only the [`WORST`].
const LONG: usize = 120;
const WORST: usize = 15;
/// A long transient of up to so many neurons or populations shows them all, at fewer times.
const FEW: usize = 4;

/// How much a row deserves to be shown; `None` if it is no candidate.
type Score<'a> = &'a dyn Fn(&Row) -> Option<f64>;

impl Render for Outcome {
    fn header(&self) -> Vec<String> {
        self.results.columns().iter().map(|&column| column.into()).collect()
    }

    fn rows(&self) -> impl Iterator<Item = impl IntoIterator<Item = Cell<'_>>> {
        self.results.iter().map(|row| row.cells())
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let first = self.results.index().quantities[0];
        let (which, score): (_, Score) = match self.run.mode {
            Mode::Validate => ("furthest from theory".into(), &|row| row.deviation),
            Mode::Run => {
                (format!("of highest {first}"), &|row| row.estimate.filter(|_| row.quantity == first))
            }
            Mode::Solve => {
                (format!("of highest {first}"), &|row| row.theory.filter(|_| row.quantity == first))
            }
        };
        write_table(self, (&which, score), &self.remarks(), out)
    }
}

/// Writes an outcome's rows, and these `remarks` under them. A long table shows only the rows that score highest,
/// and its caption says `which` those are.
pub(super) fn write_table(
    outcome: &Outcome,
    (which, score): (&str, Score),
    remarks: &[String],
    out: &mut dyn Write,
) -> io::Result<()> {
    let (rows, caption) = selection(outcome, which, score);
    let shown = |column: &&str| match *column {
        "theory" => outcome.run.mode != Mode::Run,
        "estimate" | "low" | "high" => outcome.run.mode != Mode::Solve,
        "note" => rows.iter().any(|row| row.note.is_some()),
        _ => true,
    };
    let header: Vec<_> = outcome.results.columns().iter().copied().filter(shown).collect();
    let lines = rows.iter().map(|row| header.iter().map(|column| cell(row, column)).collect());
    writeln!(out, "{}", columns(&header, |at| !matches!(header[at], "name" | "quantity" | "note"), lines))?;
    if let Some(caption) = caption {
        writeln!(out, "{caption}")?;
    }
    writeln!(out)?;
    remarks.iter().try_for_each(|line| writeln!(out, "{line}"))
}

/// The rows worth showing to a person and, if those are not all, a caption that says which they are.
fn selection<'a>(outcome: &'a Outcome, which: &str, score: Score) -> (Vec<Row<'a>>, Option<String>) {
    let all = outcome.results.iter();
    if all.len() <= LONG {
        return (all.collect(), None);
    }
    if !outcome.results.times().is_empty() {
        return courses(outcome, which, score);
    }
    let scored = all.clone().enumerate().filter(|(_, row)| row.quantity != Quantity::Value);
    let mut scored: Vec<_> = scored.filter_map(|(at, row)| Some((-score(&row)? as f32, at as u32))).collect();
    let order = |a: &(f32, u32), b: &(f32, u32)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
    if scored.len() > WORST {
        scored.select_nth_unstable_by(WORST, order);
        scored.truncate(WORST);
    }
    scored.sort_by(order);
    let caption = format!("These are the {} rows {which}, of {}; the CSV has all.", scored.len(), all.len());
    let outputs = all.filter(|row| row.quantity == Quantity::Value).take(LONG);
    (scored.iter().map(|&(_, at)| outcome.results.row(at as usize)).chain(outputs).collect(), Some(caption))
}

/// A long transient in order of time: the outputs, and q or frequency of the neurons that score highest.
fn courses<'a>(outcome: &'a Outcome, which: &str, score: Score) -> (Vec<Row<'a>>, Option<String>) {
    let (rows, index) = (&outcome.results, outcome.results.index());
    let (times, width, each) = (index.times.len(), index.width(), index.quantities.len());
    let peak = |first: usize| {
        let course = (first..rows.len()).step_by(width).flat_map(|at| at..at + each);
        (course.filter_map(|at| score(&rows.row(at))).fold(0.0, f64::max), first)
    };
    let mut peaks: Vec<_> = (0..index.readings()).step_by(each).map(peak).collect();
    peaks.sort_by(|a, b| b.0.total_cmp(&a.0));
    let count = if peaks.len() <= FEW { peaks.len() } else { (LONG / times).clamp(1, WORST) };
    let mut places: Vec<_> = peaks.iter().take(count).map(|peak| peak.1).collect();
    places.sort_unstable();
    let noun = index.noun();
    let whose = match places.len() {
        all if all == peaks.len() => format!("every {noun}"),
        1 => format!("the {noun} {which}"),
        some => format!("the {some} {noun}s {which}"),
    };
    places.extend((index.readings()..width).take(WORST));
    let instants = (0..times).step_by(times.div_ceil(LONG / count));
    let (primary, shown) = (index.quantities[0], instants.len());
    let caption =
        format!("These are the {primary} rows for {whose}, at {shown} of {times} times; the CSV has all.");
    let chosen = instants.flat_map(|instant| places.iter().map(move |place| instant * width + place));
    (chosen.map(|at| rows.row(at)).collect(), Some(caption))
}

/// A cell as a person reads it. An estimate stops at the second digit of its interval's width.
pub(crate) fn cell(row: &Row, column: &str) -> String {
    let width = row.high.zip(row.low).map(|(high, low)| high - low).filter(|width| *width > 0.0);
    let simulated = |value: f64| match width.map(|width| 1.0 - (width / 2.0).log10().floor()) {
        Some(decimals) if (0.0..=9.0).contains(&decimals) => format!("{value:.*}", decimals as usize),
        _ => rounded(value, 4),
    };
    let text = match column {
        "time" => row.time.map(|time| rounded(time, 7)),
        "name" => Some(row.name.into()),
        "quantity" => Some(row.quantity.to_string()),
        "theory" => row.theory.map(|theory| rounded(theory, 7)),
        "estimate" => row.estimate.map(simulated),
        "low" => row.low.map(simulated),
        "high" => row.high.map(simulated),
        _ => row.note.map(|mark| mark.word().into()),
    };
    text.unwrap_or_default()
}
