//! Nets whose far tails are known exactly, and how often `distribution --down-to` is right about them.
//!
//! The truth is the `theory` column, which splitting never sees. Each net's last neuron is followed.

use super::case::{Case, Truth, array};
use super::draft::{Draft, Effect};
use super::{Family, Kind::Ordinary, log_uniform, ordinary};
use rand::{RngExt, seq::IndexedRandom};
use rayon::prelude::*;
use spikewalk::{Control, DistributionOptions, Statistic};
use spikewalk_stats::Generator;
use std::ops::Range;

/// Families of random nets.
pub(crate) const RANDOM: &[Family] = &[
    Family::new("tail-recurrent", Ordinary, |random| ordinary::plain(random, 5).case()),
    Family::new("tail-every-signal", Ordinary, |random| ordinary::with_every_signal(random, 4).case()),
    Family::new("tail-bottlenecks", Ordinary, |random| bottlenecks(random).case()),
    Family::new("tail-delays", Ordinary, delays),
    Family::new("tail-servers", Ordinary, servers),
    Family::new("tail-buffers", Ordinary, buffers),
];

/// Single nets, for which only the seed of the run changes.
pub(crate) const CHOSEN: &[Family] = &[
    Family::new("one-neuron-0.7", Ordinary, |_| tandem(&[0.7]).case()),
    Family::new("mutual-inhibition", Ordinary, |_| {
        Case::new(include_str!("../../../scenarios/mutual-inhibition.toml").into(), Truth::Theory)
    }),
    Family::new("tandem-0.3-0.6", Ordinary, |_| tandem(&[0.3, 0.6]).case()),
    Family::new("tandem-0.8-0.5", Ordinary, |_| tandem(&[0.8, 0.5]).case()),
    Family::new("tandem-0.8-0.3-0.5", Ordinary, |_| tandem(&[0.8, 0.3, 0.5]).case()),
    Family::new("fixed-firing-capacity-40", Ordinary, |_| {
        let mut draft = tandem(&[0.7]);
        draft.neurons[0].keys = ", capacity = 40, firing_intervals = 'fixed'".into();
        draft.case()
    }),
];

/// Neurons in a row with these loads, through all of which each unit passes.
fn tandem(loads: &[f64]) -> Draft {
    let mut draft = Draft::default();
    for (index, &load) in loads.iter().enumerate() {
        draft.add(load, load.recip());
        (index > 0).then(|| draft.link(index - 1, index, Effect::Raise, 1.0));
    }
    draft
}

/// A tandem that loses some units on the way, and sends some back. An overflow of its last neuron often has
/// to begin upstream.
fn bottlenecks(random: &mut Generator) -> Draft {
    let loads: Vec<_> = (0..random.random_range(2..=4)).map(|_| random.random_range(0.15..0.85)).collect();
    let mut draft = tandem(&loads);
    draft.links.iter_mut().for_each(|link| link.probability = random.random_range(0.6..1.0));
    let effect = *[Effect::Raise, Effect::Lower].choose(random).expect("a choice");
    draft.link(loads.len() - 1, 0, effect, random.random_range(0.0..0.4));
    draft
}

fn delays(random: &mut Generator) -> Case {
    let mut draft = bottlenecks(random);
    for link in &mut draft.links {
        let mean = log_uniform(random, 0.1..5.0);
        let laws = [
            format!("{mean}"),
            format!("'exponential({mean})'"),
            format!("'gamma(mean = {mean}, shape = 3)'"),
        ];
        link.keys = format!(", delay = {}", laws.choose(random).expect("a choice"));
    }
    draft.case()
}

fn servers(random: &mut Generator) -> Case {
    let count = random.random_range(1..=4);
    let mut draft = Draft::random(random, count, 0.1..0.8, 0.3..3.0, 0.0);
    draft.balance();
    for neuron in &mut draft.neurons {
        let (key, share) = *[("2", 2.0), ("5", 5.0), ("'infinite'", 4.0)].choose(random).expect("a choice");
        (neuron.rate, neuron.keys) = (neuron.rate / share, format!(", servers = {key}"));
    }
    Case::new(draft.text(), Truth::Theory)
}

/// Two coupled neurons with capacities, bursts and rates that switch, which have no product form.
fn buffers(random: &mut Generator) -> Case {
    let neuron = |random: &mut Generator, index: usize, capacity: Range<u32>| {
        let mean = random.random_range(0.05..0.3);
        let [quiet, busy] = [(); 2].map(|()| log_uniform(random, 0.5..5.0));
        let inputs = [
            format!("{}", 1.5 * mean),
            format!("{}, excitation_batch = 2", mean / 2.0),
            format!("'switching({quiet}: {}, {busy}: {})'", mean / 2.0, 2.0 * mean),
        ];
        format!(
            "name = 'n{index}', rate = {}, excitation = {}, capacity = {}",
            random.random_range(0.8..1.5),
            inputs.choose(random).expect("a choice"),
            random.random_range(capacity),
        )
    };
    let neurons = [neuron(random, 0, 3..15), neuron(random, 1, 12..35)];
    let synapses = [("n0", "n1"), ("n1", "n0")].map(|(from, to)| {
        let [excite, inhibit] = [0.6, 0.4].map(|most| random.random_range(0.0..most));
        format!("from = '{from}', to = '{to}', excite = {excite}, inhibit = {inhibit}")
    });
    let tables = [array("neurons", neurons), array("synapses", synapses)];
    Case::new(format!("model = 'gelenbe'\n{}", tables.concat()), Truth::Theory)
}

/// One net's rows from splitting, the deepest last.
pub(crate) struct Trial {
    pub(crate) seed: u64,
    pub(crate) rows: Vec<Statistic>,
    pub(crate) events: u64,
}

impl Trial {
    /// Follows the net of each seed down to a share.
    pub(crate) fn all(family: &Family, seeds: Range<u64>, share: f64) -> Vec<Self> {
        let trial = |seed| {
            let case = family.case(seed);
            let instance = case.instance();
            let neurons = instance.network.names().iter().last().map(String::from).into_iter().collect();
            let options = DistributionOptions { neurons, down_to: Some(share), ..Default::default() };
            let found =
                spikewalk::distribution_with(&instance, &options, &instance.settings, Control::default());
            let found = found.unwrap_or_else(|error| panic!("{error}\n{case}"));
            let mut rows = found.results;
            // A loss that has only an upper bound has no estimate to judge.
            rows.retain(|row| ["tail", "loss"].contains(&row.statistic) && !row.estimate.is_nan());
            assert!(!rows.is_empty() && rows.iter().all(|row| row.theory.is_some()), "no truth for\n{case}");
            Self { seed, rows, events: found.run.simulated.map_or(0, |run| run.events) }
        };
        seeds.into_par_iter().map(trial).collect()
    }

    pub(crate) fn deepest(&self) -> &Statistic {
        self.rows.last().expect("there is a row")
    }

    pub(crate) fn unmarked(&self) -> impl Iterator<Item = &Statistic> + Clone {
        self.rows.iter().filter(|row| row.note.is_none())
    }
}

/// Whether a row's interval holds the truth.
pub(crate) fn covers(row: &Statistic) -> bool {
    row.low <= row.theory && row.theory <= row.high
}

/// A row's estimate over the truth.
pub(crate) fn ratio(row: &Statistic) -> f64 {
    row.theory.map_or(f64::NAN, |truth| row.estimate / truth)
}
