//! Nets that look calm and settled long before they are, each against its exact theory.

use crate::support::{row, scenario, seeded};
use crate::trial::{Tally, honest};
use spikewalk::{Quantity, Settings, Verdict};

const SEEDS: u64 = 300;

/// One neuron with these keys, and a synapse to itself with those.
fn looped(keys: &str, synapse: &str) -> String {
    format!("neurons = [{{ name = 'a', {keys} }}]\nsynapses = [{{ from = 'a', to = 'a', {synapse} }}]")
}

fn trial(net: &str, settings: &Settings) -> Tally {
    honest(&scenario(&format!("model = 'gelenbe'\n{net}")).build(&[]).unwrap(), settings, SEEDS)
}

/// A budget that pays for few refinements. That makes the runs quick, and their intervals harder to get right.
fn frugal(budget: f64) -> Settings {
    Settings { budget: Some(budget), ..Settings::default() }
}

/// What is promised of every kind of net: a verdict, seldom a false one, and intervals that cover 93%.
#[track_caller]
fn holds(net: &str, settings: &Settings, quantity: Quantity) {
    let tally = trial(net, settings);
    assert!(tally.verdicts(Verdict::Agree) as f64 >= 0.99 * SEEDS as f64, "{tally:?}");
    assert!(tally.covered[&quantity].share() >= 0.93, "{tally:?}");
}

#[test]
fn a_quiet_net_is_run_until_it_has_shown_its_bursts() {
    let pair = "neurons = [{ name = 'a', rate = 1, excitation = 3e-4 }, { name = 'b', rate = 1 }]
                synapses = [{ from = 'a', to = 'b', excite = 1 }, { from = 'b', to = 'a', excite = 0.97 }]";
    holds(pair, &frugal(2e5), Quantity::Q);
}

#[test]
fn a_loop_is_given_time_to_fill_with_spikes_in_flight() {
    let net = looped("rate = 1, excitation = 0.05", "excite = 0.9, delay = 100");
    holds(&net, &Settings { precision: Some(0.03), ..frugal(2e6) }, Quantity::Q);
}

#[test]
fn units_that_drain_slowly_are_not_taken_for_the_steady_state() {
    let net = looped("rate = 1, initial = 5", "excite = 0.999");
    holds(&net, &frugal(2e6), Quantity::Q);
}

#[test]
fn heavy_tailed_intervals_are_sampled_until_their_tail_shows_or_else_get_no_verdict() {
    let net = |sigma| {
        format!(
            "neurons = [{{ name = 'a', rate = 1, excitation = 0.05, firing_intervals = 'lognormal({sigma})' }}]"
        )
    };
    holds(&net(1.25), &frugal(1e6), Quantity::Potential);
    let (hopeless, settings) = (scenario(&format!("model = 'gelenbe'\n{}", net(3.0))), frugal(1e7));
    let outcome = spikewalk::validate(&hopeless, &Settings { seed: Some(1), ..settings }).unwrap();
    assert_eq!(outcome.verdict, Some(Verdict::Inconclusive));
    assert!(outcome.reason.unwrap().contains("rare long intervals or large batches at \"a\""));
}

#[test]
fn an_output_is_covered_at_a_kink_and_near_a_pole() {
    for value in ["sqrt((q(a) - 0.4001)^2 + (q(b) - 0.4001)^2)", "q(a) / q(rare)"] {
        let net = format!(
            "defaults = {{ rate = 1, excitation = 0.4 }}
             neurons = [{{ name = 'a' }}, {{ name = 'b' }}, {{ name = 'rare', excitation = 1.5e-3 }}]
             outputs = [{{ name = 'y', value = '{value}' }}]"
        );
        holds(&net, &Settings { precision: Some(0.02), ..frugal(1e6) }, Quantity::Value);
    }
}

#[test]
fn a_full_neuron_allows_for_the_catastrophe_that_it_has_not_met() {
    let keys = "rate = 1, excitation = 3, capacity = 40, inhibition = 1e-4, batch = 'all'";
    let settings = Settings { time: Some(1500.0), ..Settings::default() };
    let tally = trial(&format!("neurons = [{{ name = 'a', {keys} }}]"), &settings);
    assert!(tally.covered[&Quantity::Potential].share() >= 0.93, "{tally:?}");
    assert!(tally.verdicts(Verdict::Disagree) as f64 <= 0.01 * SEEDS as f64, "{tally:?}");
}

#[test]
fn a_transient_allows_for_the_rare_replica_that_no_catastrophe_has_hit() {
    let net = "neurons = [{ name = 'a', rate = 1, initial = 100, inhibition = 1, batch = 'all' }]";
    let settings =
        Settings { at: Some("6,7,8,9".parse().unwrap()), replicas: Some(1000), ..Settings::default() };
    holds(net, &settings, Quantity::Potential);
}

#[test]
fn a_net_that_is_driven_in_cycles_is_measured_over_whole_ones() {
    // Each cycle brings 100 units on average, and each unit one spike.
    for (excitation, period) in
        [("'steps(0: 0, 8639: 100, period = 8640)'", 8640.0), ("0.01, excitation_intervals = 'fixed'", 1e4)]
    {
        let net = scenario(&format!(
            "model = 'gelenbe'\nneurons = [{{ name = 'a', rate = 1, excitation = {excitation} }}]"
        ));
        for replicas in [1, 100] {
            let outcome = spikewalk::run(&net, &Settings { replicas: Some(replicas), ..seeded(1) }).unwrap();
            let q = row(&outcome, "a", Quantity::Q);
            let width = q.high.unwrap() - q.low.unwrap();
            assert!((q.estimate.unwrap() - 100.0 / period).abs() < width && width < 10.0 / period, "{q:?}");
        }
    }
}

#[test]
fn a_loop_that_fills_very_slowly_is_not_taken_for_settled() {
    let net = "neurons = [{ name = 'a', rate = 1, excitation = 1e-4 }, { name = 'b', rate = 1 }]
               synapses = [{ from = 'a', to = 'b', excite = 1 }, { from = 'b', to = 'a', excite = 1 }]";
    let tally = trial(net, &Settings { time: Some(5e4), ..Settings::default() });
    assert_eq!(tally.verdicts(Verdict::Inconclusive) as u64, SEEDS);
}
