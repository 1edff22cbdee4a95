//! The calibration study, which prints the tables of docs/background/statistics.md.
//!
//! Run it as `cargo bench --bench calibration -- --help`. With `--profile dev` it builds much sooner
//! and runs nearly as fast.

mod chosen;
#[path = "../support/nets.rs"]
#[expect(dead_code, reason = "the benchmarks use the rest")]
mod nets;
mod random;
mod stays;
mod tails;
mod trial;

use clap::{Args, Parser, Subcommand};
use random::{Family, Score, families};
use spikewalk::{Quantity, Verdict};
use std::ops::Range;

/// Without a command, validate one random net of each family for each seed
#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    random: Random,
    /// Cargo passes this to every benchmark
    #[arg(long, global = true, hide = true)]
    bench: bool,
}

#[derive(Args)]
struct Random {
    /// Only the families of this kind, or whose name holds this word
    words: Vec<String>,
    /// The seeds, as FROM..TO
    #[arg(long, default_value = "0..70", value_parser = seed_range)]
    seeds: Range<u64>,
    /// Also name each net that was not simply right, and why
    #[arg(long)]
    faults: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Print the scenario of one random net, with its settings and its truth
    Show { family: String, seed: u64 },
    /// Repeat each of some chosen nets over many seeds
    Chosen {
        /// Only the nets whose name holds this
        #[arg(default_value = "")]
        word: String,
        /// Multiply the number of seeds by this
        #[arg(default_value_t = 1.0)]
        factor: f64,
    },
    /// Follow rare tails by splitting, in nets where they are known exactly
    Tails(tails::Tails),
    /// Repeat `distribution` on queues whose stays have closed forms
    Stays(stays::Stays),
}

fn seed_range(text: &str) -> Result<Range<u64>, String> {
    let range = text.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    range.ok_or_else(|| "write the seeds as FROM..TO".into())
}

fn main() {
    let Arguments { command, random, .. } = Arguments::parse();
    match command {
        None => print_random(&random),
        Some(Command::Show { family, seed }) => {
            let family = families()
                .chain(random::tails::RANDOM)
                .find(|known| known.name == family)
                .expect("the name of a family");
            print!("{}", family.case(seed));
        }
        Some(Command::Chosen { word, factor }) => chosen::print(&word, factor),
        Some(Command::Tails(tails)) => tails.print(),
        Some(Command::Stays(stays)) => stays.print(),
    }
}

fn print_random(Random { words, seeds, faults }: &Random) {
    let is_wanted = |family: &&Family| {
        words.is_empty() || words.iter().any(|word| family.name.contains(word) || family.kind.word() == word)
    };
    println!(
        "| Family | Kind | Nets | Inconclusive | Disagree | Intervals | Covered | q or frequency | Potential or ratio \
         | Far misses | Events a net |\n|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|"
    );
    let mut total = Score::default();
    for family in families().filter(is_wanted) {
        let score = family.score(seeds.clone());
        print_row(family.name, family.kind.word(), &score);
        if *faults {
            score.faults().for_each(|fault| println!("    {fault}"));
        }
        total.trials.extend(score.trials);
    }
    print_row("all", "", &total);
}

fn print_row(name: &str, kind: &str, score: &Score) {
    let share = |quantities: &[Quantity]| match score.coverage(|quantity| quantities.contains(&quantity)) {
        Some(coverage) => format!("{:.1}%", 100.0 * coverage.share),
        None => String::new(),
    };
    let covered = score
        .coverage(|_| true)
        .map(|coverage| format!("{:.1}% ± {:.1}", 100.0 * coverage.share, 100.0 * coverage.standard_error));
    let (far, expected) = score.far_misses();
    println!(
        "| {name} | {kind} | {} | {} | {} | {} | {} | {} | {} | {far} ({expected:.1}) | {:.1e} |",
        score.trials.len(),
        score.verdicts(Verdict::Inconclusive),
        score.verdicts(Verdict::Disagree),
        score.intervals(),
        covered.unwrap_or_default(),
        share(&[Quantity::Q, Quantity::Frequency]),
        share(&[Quantity::Potential, Quantity::Ratio]),
        score.mean_events(),
    );
}
