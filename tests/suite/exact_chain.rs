//! Every engine, and the product form, against truths that owe nothing to either.

use crate::support::{row, scenario, seeded};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spikewalk::model::{Network, gelenbe};
use spikewalk::{Engine, Outcome, Quantity, Scenario, Settings, Verdict};
use spikewalk_analytic::gelenbe::{exact_law, product_form};

const ENGINES: [Engine; 2] = [Engine::Queue, Engine::Uniform];

/// A recurrent bipolar net with batches of every kind, triggers and self-synapses.
fn random_net(seed: u64, count: usize, capacities: bool) -> Scenario {
    let (rng, mut text) = (&mut ChaCha8Rng::seed_from_u64(seed), String::from("model = 'gelenbe'\n"));
    let batches = ["1", "3", "'all'", "'geometric(0.4)'", "'listed(1: 0.3, 4: 0.7)'"];
    for from in 0..count {
        let most = if capacities { 2.0 } else { 0.7 };
        let [rate, up, down] = [1.0..3.0, 0.1..most, 0.1..most].map(|range| rng.random_range(range));
        let polarity = if rng.random_bool(0.3) { "negative" } else { "positive" };
        text += &format!(
            "[[neurons]]\nname = 'n{from}'\nrate = {rate}\nexcitation = {up}\ninhibition = {down}\n\
             polarity = '{polarity}'\nbatch = {}\ninitial = {}\n",
            batches[(seed as usize + from) % batches.len()],
            rng.random_range(0..2),
        );
        if capacities {
            text += &format!("capacity = {}\n", rng.random_range(1..6));
        }
        for to in 0..count {
            let [excite, inhibit, moved] =
                [0.5, 0.5, 0.8].map(|most| rng.random::<f64>() * most / count as f64);
            let ends = format!("from = 'n{from}'\nto = 'n{to}'");
            text += &format!("[[synapses]]\n{ends}\nexcite = {excite}\ninhibit = {inhibit}\n");
            text += &format!("[[triggers]]\n{ends}\nprobability = {moved}\n");
        }
    }
    scenario(&text)
}

fn network(scenario: &Scenario) -> gelenbe::Network {
    let Network::Gelenbe(net) = scenario.build(&[]).unwrap().network else { panic!("a Gelenbe net") };
    net
}

/// Two and a half 95% half-widths are about five standard errors.
#[track_caller]
fn assert_estimates(outcome: &Outcome, name: &str, quantity: Quantity, truth: f64) {
    let row = row(outcome, name, quantity);
    let (estimate, width) = (row.estimate.unwrap(), row.high.unwrap() - row.low.unwrap());
    assert!(
        (estimate - truth).abs() <= 1.25 * width && width < 0.1 * (1.0 + truth.abs()),
        "{truth}: {row:?}"
    );
}

fn assert_engines_follow_the_chain(scenario: &Scenario, seed: u64) {
    let net = network(scenario);
    let law = exact_law(&net, 1e-7).unwrap();
    for engine in ENGINES {
        let outcome = spikewalk::run(scenario, &Settings { engine: Some(engine), ..seeded(seed) }).unwrap();
        for (index, (name, neuron)) in net.names().iter().zip(net.neurons()).enumerate() {
            let potential = neuron.polarity.sign() * law.potential(index).unwrap();
            assert_estimates(&outcome, name, Quantity::Q, law.at_least(index, 1));
            assert_estimates(&outcome, name, Quantity::Potential, potential);
        }
    }
}

#[test]
fn engines_and_product_form_match_the_chain_with_every_signal() {
    for seed in 0..5 {
        let scenario = random_net(seed, 2, false);
        assert_engines_follow_the_chain(&scenario, seed);
        let law = exact_law(&network(&scenario), 1e-9).unwrap();
        for (index, neuron) in product_form(&network(&scenario)).unwrap().neurons.iter().enumerate() {
            assert!((neuron.q - law.at_least(index, 1)).abs() < 1e-9);
        }
    }
}

#[test]
fn engines_match_the_chain_with_capacities() {
    (0..5).for_each(|seed| assert_engines_follow_the_chain(&random_net(seed, 3, true), seed));
}

#[test]
fn engines_match_the_chain_on_the_way_to_the_steady_state() {
    for (seed, engine) in (0..).zip(ENGINES) {
        let settings = Settings { engine: Some(engine), at: "0.2,1,3".parse().ok(), ..seeded(seed) };
        let outcome = spikewalk::validate(&random_net(seed, 2, false), &settings).unwrap();
        assert_eq!(outcome.verdict, Some(Verdict::Agree), "{:?}", outcome.remarks());
    }
}

/// Holds theory and simulation against a textbook mean.
fn assert_textbook(neuron: &str, engine: Engine, method: &str, potential: f64) {
    let net = scenario(&format!("model = 'gelenbe'\nneurons = [{{ name = 'a', rate = 1, {neuron} }}]"));
    let outcome = spikewalk::validate(&net, &Settings { engine: Some(engine), ..seeded(1) }).unwrap();
    assert!(outcome.theory.as_ref().is_some_and(|theory| theory.exact && theory.method.contains(method)));
    assert!((row(&outcome, "a", Quantity::Potential).theory.unwrap() - potential).abs() < 1e-9, "{neuron}");
    assert_estimates(&outcome, "a", Quantity::Potential, potential);
}

#[test]
fn general_firing_intervals_give_the_pollaczek_khinchine_mean() {
    let (lognormal, weibull) = (0.25f64.exp() - 1.0, 4.0 / std::f64::consts::PI - 1.0);
    let laws = [
        ("fixed", 0.0),
        ("gamma(4)", 0.25),
        ("uniform(0.6)", 0.12),
        ("lognormal(0.5)", lognormal),
        ("weibull(2)", weibull),
    ];
    for (law, variance) in laws {
        let neuron = format!("excitation = 0.6, firing_intervals = '{law}'");
        assert_textbook(&neuron, Engine::Queue, "Pollaczek", 0.6 + 0.36 * (1.0 + variance) / 0.8);
    }
}

#[test]
fn a_capacity_gives_the_finite_queue() {
    for engine in ENGINES {
        assert_textbook("excitation = 2, capacity = 3", engine, "chain", 34.0 / 15.0);
    }
}

#[test]
fn a_theory_that_does_not_hold_is_marked_or_refused() {
    let net = |neuron: &str| {
        scenario(&format!("model = 'gelenbe'\nneurons = [{{ name = 'a', rate = 1, {neuron} }}]"))
    };
    let clocked =
        spikewalk::solve(&net("excitation = 0.6, inhibition = 0.2, firing_intervals = 'fixed'")).unwrap();
    assert!(clocked.theory.is_some_and(|theory| !theory.exact));
    let periodic = spikewalk::solve(&net("excitation = 'steps(0: 0.2, 1: 0.8, period = 2)'")).unwrap_err();
    assert!(periodic.to_string().contains("no steady state"), "{periodic}");
}

#[test]
fn the_approximation_passes_on_only_what_a_capacity_lets_through() {
    let net = scenario(
        "model = 'gelenbe'
         neurons = [{ name = 'a', rate = 1, excitation = 0.9, capacity = 2 }, { name = 'b', rate = 0.8 }]
         synapses = [{ from = 'a', to = 'b', excite = 1, delay = 1 }]",
    );
    let (outcome, spikes) = (spikewalk::solve(&net).unwrap(), 1.0 - 1.0 / (1.0 + 0.9 + 0.81));
    for name in ["a", "b"] {
        let rate = row(&outcome, name, Quantity::FiringRate).theory.unwrap();
        assert!((rate - spikes).abs() < 1e-10, "{name}: {rate}");
    }
}
