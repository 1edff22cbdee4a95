//! The table of how often the intervals of `distribution` hold the closed forms, for stays and pooled laws.
//! A dagger says that most runs marked the row as `too short`.

use rayon::prelude::*;
use spikewalk::{Control, DistributionOptions, Scenario, Settings, Statistic};
use std::ops::Range;

/// Each net's name, the quantity that is judged at `a`, and its scenario.
const NETS: [(&str, &str, &str); 9] = [
    ("M/M/1 at q = 0.9", "sojourn", "neurons = [{ name = 'a', rate = 1, excitation = 0.9 }]"),
    ("M/M/3", "sojourn", "neurons = [{ name = 'a', rate = 1, excitation = 2.1, servers = 3 }]"),
    ("M/M/∞", "sojourn", "neurons = [{ name = 'a', rate = 1, excitation = 2, servers = 'infinite' }]"),
    (
        "Oldest removed",
        "sojourn_fired",
        "neurons = [{ name = 'a', rate = 1, excitation = 1, inhibition = 0.5, removes = 'oldest' }]",
    ),
    (
        "Newest removed",
        "sojourn_fired",
        "neurons = [{ name = 'a', rate = 1, excitation = 1, inhibition = 0.5 }]",
    ),
    (
        "Tandem with a fixed delay",
        "response",
        "neurons = [{ name = 'a', rate = 2, excitation = 1 }, { name = 'b', rate = 1.5 }]
         synapses = [{ from = 'a', to = 'b', excite = 1, delay = 4 }]",
    ),
    (
        "A class of a group",
        "sojourn",
        "neurons = [{ name = 'a', rate = 1, excitation = 0.4, group = 'cell' },
                    { name = 'b', rate = 3, excitation = 0.9, group = 'cell' }]",
    ),
    ("One neuron at q = 0.7", "potential", "neurons = [{ name = 'a', rate = 1, excitation = 0.7 }]"),
    (
        "A population of 20",
        "potential",
        "populations = [{ name = 'a', size = 20, rate = 1, excitation = 0.2 }]
         connections = [{ from = 'a', to = 'a', rule = 'all_to_all', excite = 0.7, inhibit = 0.1 }]
         run = { by = 'population' }",
    ),
];
const QUANTILES: [f64; 6] = [0.1, 0.5, 0.75, 0.9, 0.99, 0.999];

#[derive(clap::Args)]
pub(crate) struct Stays {
    /// Only the nets whose name holds this
    #[arg(default_value = "")]
    word: String,
    /// The seeds, as FROM..TO
    #[arg(long, default_value = "0..800", value_parser = crate::seed_range)]
    seeds: Range<u64>,
    /// The precision of each run
    #[arg(long, default_value_t = 0.005)]
    precision: f64,
}

impl Stays {
    pub(crate) fn print(&self) {
        let shares = QUANTILES.map(|share| share.to_string()).join(" | ");
        println!(
            "| Net | Quantity | Mean | {shares} | Tails | Events a run |\n|---|---|{}",
            "--:|".repeat(9)
        );
        for (name, quantity, text) in NETS.into_iter().filter(|net| net.0.contains(&self.word)) {
            let scenario = Scenario::parse(&format!("model = 'gelenbe'\n{text}"), ".");
            let instance = scenario.and_then(|scenario| scenario.build(&[])).expect("a valid net");
            let options = DistributionOptions {
                neurons: vec!["a".into()],
                sojourn: quantity != "potential",
                ..Default::default()
            };
            let run = |seed| {
                let settings = Settings {
                    seed: Some(seed),
                    precision: Some(self.precision),
                    ..instance.settings.clone()
                };
                spikewalk::distribution_with(&instance, &options, &settings, Control::default())
                    .expect("a result")
            };
            let runs: Vec<_> = self.seeds.clone().into_par_iter().map(run).collect();

            let coverage = |statistic: &str, at: Option<f64>| {
                let rows = runs.iter().flat_map(|run| &run.results);
                let rows = rows.filter(|row| row.quantity == quantity && row.statistic == statistic);
                let marked = rows.clone().filter(|row| at == Some(row.at) && row.note.is_some()).count();
                let star = if 2 * marked > runs.len() { "†" } else { "" };
                let covered: Vec<_> =
                    rows.filter(|row| at.is_none_or(|at| at == row.at)).filter_map(covers).collect();
                let share = covered.iter().filter(|&&covered| covered).count() as f64 / covered.len() as f64;
                if covered.is_empty() { String::new() } else { format!("{:.1}%{star}", 100.0 * share) }
            };
            let events =
                runs.iter().flat_map(|run| &run.run.simulated).map(|run| run.events as f64).sum::<f64>();
            println!(
                "| {name} | `{quantity}` | {} | {} | {} | {:.1e} |",
                coverage("mean", None),
                QUANTILES.map(|share| coverage("quantile", Some(share))).join(" | "),
                coverage("tail", None),
                events / runs.len() as f64,
            );
        }
    }
}

/// Whether a row's interval holds the theory, if there is one. An end that is missing is open.
fn covers(row: &Statistic) -> Option<bool> {
    let truth = row.theory?;
    Some(row.low.is_none_or(|low| low <= truth) && row.high.is_none_or(|high| truth <= high))
}
