//! Gelenbe nets that look settled long before they are, and runs that are cut short.

use super::case::{Case, Fact, Truth};
use super::draft::{Draft, Effect};
use super::ordinary::{lognormal, plain, with_queue};
use super::{Family, Kind::Hard, Kind::Undecided, log_uniform};
use rand::RngExt;
use spikewalk::Quantity;
use spikewalk_stats::Generator;
use std::ops::Range;

pub(super) const FAMILIES: &[Family] = &[
    Family::new("quiet-loops", Hard, quiet_loops),
    Family::new("nearly-closed", Hard, nearly_closed),
    Family::new("near-saturation", Hard, near_saturation),
    Family::new("saturated", Hard, saturated),
    Family::new("heavy-tails", Hard, heavy_tails),
    Family::new("mixed-rates", Hard, mixed_rates),
    Family::new("long-delays", Hard, long_delays),
    Family::new("full-start", Hard, full_start),
    Family::new("short-runs", Undecided, short_runs),
    Family::new("short-quiet-runs", Undecided, short_quiet_runs),
    Family::new("rare-switches", Undecided, rare_switches),
    Family::new("traps", Undecided, traps),
];

/// A ring of up to four neurons, of which the first has this `q` and rate 1, and the rest are faster. In
/// each round a unit leaves with probability `leak`. All come in at the first neuron, at rate q · leak.
fn ring(random: &mut Generator, q: f64, leak: f64) -> Draft {
    let (mut draft, length) = (Draft::default(), random.random_range(1..=4));
    for index in 0..length {
        let rate = if index == 0 { 1.0 } else { random.random_range(1.0..3.0) };
        draft.add(q / rate, rate);
        draft.link(
            index,
            (index + 1) % length,
            Effect::Raise,
            if index + 1 == length { 1.0 - leak } else { 1.0 },
        );
    }
    draft
}

/// A ring that is seldom entered and keeps a unit for long. Beside it, a busy neuron has this many
/// events for each unit that enters, so the net as a whole soon looks well measured.
fn quiet_ring(random: &mut Generator, events_per_entry: Range<f64>) -> Draft {
    let (q, leak) = (log_uniform(random, 0.003..0.05), log_uniform(random, 0.003..0.05));
    let mut draft = ring(random, q, leak);
    draft.add(0.5, q * leak * log_uniform(random, events_per_entry));
    draft
}

fn quiet_loops(random: &mut Generator) -> Case {
    quiet_ring(random, 1e3..1e6).case()
}

fn nearly_closed(random: &mut Generator) -> Case {
    let (q, leak) = (random.random_range(0.1..0.7), log_uniform(random, 0.003..0.05));
    ring(random, q, leak).case()
}

fn near_saturation(random: &mut Generator) -> Case {
    let mut draft = plain(random, 3);
    draft.neurons[0].q = 1.0 - log_uniform(random, 0.02..0.1);
    draft.case()
}

/// The first neuron gets more than it can fire, and so acts on the rest as a steady source.
fn saturated(random: &mut Generator) -> Case {
    let mut draft = plain(random, 4);
    draft.neurons[0].q = 1.0;
    draft.balance();
    let first = &mut draft.neurons[0];
    first.raising += (first.rate + first.lowering) * log_uniform(random, 0.05..1.0);
    Case::new(draft.text(), Truth::Known(draft.product_form()))
}

fn heavy_tails(random: &mut Generator) -> Case {
    // A Weibull law of shape 1/n has the moments (n·k)!, so its squared variation is (2n)! / n!² − 1.
    let law = match random.random_range(0..4) {
        0 => ("weibull(1/2)".into(), 5.0),
        1 => ("weibull(1/3)".into(), 19.0),
        _ => lognormal(random.random_range(1.0..1.6)),
    };
    with_queue(Draft::default(), random.random_range(0.05..0.6), law)
}

fn mixed_rates(random: &mut Generator) -> Case {
    let count = random.random_range(2..=6);
    Draft::random(random, count, 0.02..0.7, 0.003..3.0, 0.35).case()
}

/// A ring that takes long to fill with spikes in flight.
fn long_delays(random: &mut Generator) -> Case {
    let (q, leak) = (random.random_range(0.1..0.7), log_uniform(random, 0.1..0.5));
    let mut draft = ring(random, q, leak);
    draft.links[0].keys = format!(", delay = {}", log_uniform(random, 30.0..1000.0));
    draft.case()
}

/// A net that starts with far more units than it holds in its steady state.
fn full_start(random: &mut Generator) -> Case {
    let mut draft = plain(random, 4);
    draft.neurons[0].keys = format!(", initial = {}", log_uniform(random, 30.0..30_000.0).ceil());
    draft.case()
}

/// Gives a run a `time` from this range, and half of the runs a warm-up that is short or none.
pub(super) fn cut_short(random: &mut Generator, case: Case, time: Range<f64>) -> Case {
    let time = log_uniform(random, time).ceil();
    match random.random_range(0..4) {
        0 => case.setting("time", time).setting("warmup", 0),
        1 => case.setting("time", time).setting("warmup", time / 100.0),
        _ => case.setting("time", time),
    }
}

fn short_runs(random: &mut Generator) -> Case {
    let case = if random.random_bool(0.3) { full_start(random) } else { plain(random, 8).case() };
    cut_short(random, case, 30.0..1e5)
}

fn short_quiet_runs(random: &mut Generator) -> Case {
    let case = quiet_ring(random, 1.0..300.0).case();
    cut_short(random, case, 100.0..1e7)
}

/// Two closed pairs of neurons, between which a few units pass seldom.
fn rare_switches(random: &mut Generator) -> Case {
    let (mut draft, rarity) = (Draft::default(), log_uniform(random, 1e-7..1e-2));
    for pair in [0, 2] {
        let crossing = rarity * random.random_range(0.3..3.0);
        for _ in 0..2 {
            draft.add(0.0, random.random_range(0.5..2.0));
        }
        draft.link(pair, pair + 1, Effect::Raise, 1.0 - crossing);
        draft.link(pair, 2 - pair, Effect::Raise, crossing);
        draft.link(pair + 1, pair, Effect::Raise, 1.0);
    }
    draft.neurons[0].keys = format!(", initial = {}", random.random_range(1..=4));
    Case::new(draft.text(), Truth::Theory).setting("budget", 2e7)
}

/// Each of a few units falls into one of two neurons that keep it for ever. The truth is the mean over runs.
fn traps(random: &mut Generator) -> Case {
    let (mut draft, mut facts) = (Draft::default(), Vec::new());
    let (units, rarer) = (random.random_range(1..=3), log_uniform(random, 0.003..0.5));
    let start = draft.add(0.0, 1.0);
    draft.neurons[start].keys = format!(", initial = {units}");
    for chance in [rarer, 1.0 - rarer] {
        let trap = draft.add(0.0, random.random_range(0.5..2.0));
        draft.link(start, trap, Effect::Raise, chance);
        draft.link(trap, trap, Effect::Raise, 1.0);
        facts.push(Fact::of_neuron(trap, Quantity::Q, 1.0 - (1.0 - chance).powi(units)));
        facts.push(Fact::of_neuron(trap, Quantity::Potential, chance * f64::from(units)));
    }
    Case::new(draft.text(), Truth::Expected(facts)).setting("budget", 2e7)
}
