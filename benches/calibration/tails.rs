//! The table of how often splitting is right about rare tails.

use crate::random::tails::{CHOSEN, RANDOM, Trial, covers, ratio};
use std::ops::Range;

#[derive(clap::Args)]
pub(crate) struct Tails {
    /// Only the families whose name holds this
    #[arg(default_value = "")]
    word: String,
    /// Repeat some chosen nets over the seeds, in place of one random net for each
    #[arg(long)]
    chosen: bool,
    /// The seeds, as FROM..TO
    #[arg(long, default_value = "0..20", value_parser = crate::seed_range)]
    seeds: Range<u64>,
    /// The share to go down to
    #[arg(long, default_value_t = 1e-12)]
    share: f64,
    /// Also give each net's deepest row
    #[arg(long)]
    each: bool,
}

impl Tails {
    pub(crate) fn print(&self) {
        println!(
            "| Nets | Runs | Marked | Deepest within 20% | Deepest covered | All covered | Estimate over truth \
             | Events a run |\n|---|--:|--:|--:|--:|--:|--:|--:|"
        );
        let mut all = Vec::new();
        let families = if self.chosen { CHOSEN } else { RANDOM };
        for family in families.iter().filter(|family| family.name.contains(&self.word)) {
            let trials = Trial::all(family, self.seeds.clone(), self.share);
            print_row(family.name, &trials);
            for trial in trials.iter().filter(|_| self.each) {
                let (row, events) = (trial.deepest(), trial.events as f64);
                let remark = row.note.map_or(if covers(row) { "" } else { "missed" }, |mark| mark.word());
                let width = row.high.map_or(f64::INFINITY, |high| high / row.estimate - 1.0);
                println!(
                    "    {}: {:.2} ± {width:.2} in {events:.1e} events {remark}",
                    trial.seed,
                    ratio(row)
                );
            }
            all.extend(trials);
        }
        print_row("all", &all);
    }
}

/// The last three figures before the events are of the rows that are not marked.
fn print_row(name: &str, trials: &[Trial]) {
    let deepest = || trials.iter().map(Trial::deepest);
    let sure = || deepest().filter(|row| row.note.is_none());
    let unmarked = || trials.iter().flat_map(Trial::unmarked);
    println!(
        "| {name} | {} | {} | {} | {} of {} | {:.1}% | {:.2} to {:.2} | {:.1e} |",
        trials.len(),
        trials.len() - sure().count(),
        deepest().filter(|row| (ratio(row) - 1.0).abs() <= 0.2).count(),
        sure().filter(|row| covers(row)).count(),
        sure().count(),
        100.0 * unmarked().filter(|row| covers(row)).count() as f64 / unmarked().count() as f64,
        unmarked().map(ratio).fold(f64::INFINITY, f64::min),
        unmarked().map(ratio).fold(0.0, f64::max),
        trials.iter().map(|trial| trial.events as f64).sum::<f64>() / trials.len() as f64,
    );
}
