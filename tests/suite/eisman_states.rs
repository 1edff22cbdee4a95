//! Eisman nets that have more than one state to settle in, and runs that are given too little.

use crate::support::{row, scenario, seeded};
use spikewalk::model::Network;
use spikewalk::{DoubtKind, Outcome, Quantity, Scenario, Settings, Verdict};
use spikewalk_analytic::eisman::{Equations, MemoryChain};

const SQUARE_ROOT: &str = include_str!("../../scenarios/square-root.toml");

/// A neuron that fires on at least `threshold` of five of its own pulses, unless one of two inputs of
/// frequencies `on` and `off` overrules them.
fn voter(memory: &str, threshold: u32, [on, off]: [f64; 2], initial: f64) -> Scenario {
    scenario(&format!(
        "model = 'eisman'
         memory = {memory}
         inputs = [{{ name = 'on', frequency = {on} }}, {{ name = 'off', frequency = {off} }}]
         neurons = [{{ name = 'a', threshold = {threshold}, initial = {initial} }}]
         axons = [{} {{ from = 'on', to = 'a', weight = 4 }}, {{ from = 'off', to = 'a', weight = -4 }}]",
        "{ from = 'a', to = 'a', weight = 1 },".repeat(5)
    ))
}

/// A neuron that repeats one of its own pulses. Its level is a martingale, so its mean stays at `initial`.
fn copier(memory: u32, initial: f64) -> Scenario {
    scenario(&format!(
        "model = 'eisman'
         memory = {memory}
         neurons = [{{ name = 'a', threshold = 1, initial = {initial} }}]
         axons = [{{ from = 'a', to = 'a', weight = 1 }}]"
    ))
}

/// Whether the truth lies within twice the interval of the frequency of `a`, which is about four standard errors.
fn is_near(outcome: &Outcome, truth: f64) -> bool {
    let row = row(outcome, "a", Quantity::Frequency);
    let (estimate, low, high) = (row.estimate.unwrap(), row.low.unwrap(), row.high.unwrap());
    (2.0 * low - estimate..=2.0 * high - estimate).contains(&truth)
}

fn says(outcome: &Outcome, words: &str) -> bool {
    outcome.remarks().iter().any(|line| line.contains(words))
}

#[test]
fn an_endless_memory_stays_on_its_own_side_of_a_nearby_border() {
    for seed in 1..=3 {
        let outcome = spikewalk::validate(&voter("'auto'", 4, [0.1, 0.03], 0.9), &seeded(seed)).unwrap();
        assert_eq!(outcome.verdict, Some(Verdict::Agree), "{:?}", outcome.remarks());
        assert!(is_near(&outcome, 0.960_188_8) && outcome.run.simulated.unwrap().half_width < 0.001);
    }
}

#[test]
fn where_chance_picks_how_a_net_freezes_the_estimate_is_the_mean_over_runs() {
    // With 0.01, the first eight replicas nearly always all freeze at 0.
    for (initial, precision) in [(0.3, 0.02), (0.01, 0.003)] {
        let settings = Settings { precision: Some(precision), ..seeded(1) };
        let outcome = spikewalk::run(&copier(4, initial), &settings).unwrap();
        assert!(is_near(&outcome, initial) && outcome.doubts.is_empty(), "{:?}", outcome.remarks());
        assert!(says(&outcome, "chance decides") && outcome.run.simulated.unwrap().replicas > 1000);
    }
    let too_few = spikewalk::run(&copier(4, 0.01), &Settings { replicas: Some(8), ..seeded(1) }).unwrap();
    assert!(too_few.doubts.iter().any(|doubt| doubt.kind == DoubtKind::Unsettled));
}

#[test]
fn a_net_that_starts_frozen_leaves_nothing_to_chance() {
    let outcome = spikewalk::run(&copier(4, 0.0), &seeded(1)).unwrap();
    assert!(!says(&outcome, "chance") && outcome.doubts.is_empty(), "{:?}", outcome.remarks());
}

#[test]
fn a_passage_between_equilibria_is_awaited_or_else_missed_with_a_warning() {
    // The net is symmetric, so in the long run its frequency is 1/2 at any memory.
    let run = |memory, seed| {
        let settings = Settings { precision: Some(0.05), ..seeded(seed) };
        spikewalk::run(&voter(memory, 3, [0.03, 0.03], 0.95), &settings).unwrap()
    };
    for seed in 1..=3 {
        let awaited = run("12", seed);
        assert!(is_near(&awaited, 0.5) && awaited.doubts.is_empty(), "{:?}", awaited.remarks());
        let missed = run("60", seed);
        assert!(!missed.run.simulated.as_ref().unwrap().settled && says(&missed, "from another start"));
    }
    // At this memory no run could ever see the passage, and the equilibrium is the answer that is wanted.
    assert!(run("4096", 1).doubts.is_empty());
}

/// The long-run frequency of the one neuron of a net at a fixed memory, from its Markov chain.
fn exact(net: &Scenario, memory: u32) -> f64 {
    let Network::Eisman(net) = net.build(&[]).unwrap().network else { panic!("an Eisman net") };
    MemoryChain::new(&Equations::new(&net).unwrap(), memory).unwrap().stationary().unwrap()[0]
}

#[test]
fn a_state_that_the_net_seldom_visits_is_allowed_for_or_else_named() {
    // The first net's stays are easily missed, and the length of the second's is easily understated.
    for (memory, inputs, initial) in [(11, [0.075, 0.0165], 0.111), (23, [0.0926, 0.0475], 0.998)] {
        let net = voter(&memory.to_string(), 3, inputs, initial);
        let truth = exact(&net, memory);
        let is_misled = |&seed: &u64| {
            let outcome = spikewalk::run(&net, &Settings { budget: Some(3e7), ..seeded(seed) }).unwrap();
            outcome.doubts.is_empty() && !is_near(&outcome, truth)
        };
        assert_eq!((0..100).find(is_misled), None, "at memory {memory}");
    }
}

#[test]
fn a_run_that_has_outlasted_the_stays_of_its_probes_is_not_called_too_short() {
    let net = voter("7", 2, [0.25, 0.05], 0.5);
    for seed in 0..100 {
        let outcome = spikewalk::run(&net, &seeded(seed)).unwrap();
        assert!(outcome.doubts.is_empty(), "{:?}", outcome.remarks());
    }
}

#[test]
fn without_a_warm_up_the_start_is_outlasted_or_else_reported() {
    let (net, cold) = (scenario(SQUARE_ROOT), |seed| Settings { warmup: Some(0.0), ..seeded(seed) });
    let covers = |&seed: &u64| {
        let outcome = spikewalk::run(&net, &cold(seed)).unwrap();
        let ratio = row(&outcome, "root", Quantity::Ratio);
        outcome.doubts.is_empty() && (ratio.low.unwrap()..ratio.high.unwrap()).contains(&2_f64.sqrt())
    };
    // Of 60 true 95% intervals, fewer than 51 cover once in 1,400 tries.
    assert!((0..60).filter(covers).count() >= 51);

    let far = scenario(&SQUARE_ROOT.replace("threshold = 1", "threshold = 1, initial = 0"));
    let outcome = spikewalk::run(&far, &Settings { time: Some(3e4), ..cold(1) }).unwrap();
    assert!(says(&outcome, "still shows its initial state"), "{:?}", outcome.remarks());
}

#[test]
fn a_budget_bounds_every_simulation() {
    let endless = [
        ("'auto'", Settings { time: Some(1e14), ..seeded(1) }),
        ("'auto'", Settings { warmup: Some(1e14), ..seeded(1) }),
        ("8", Settings { time: Some(1e14), ..seeded(1) }),
        ("1000000000", seeded(1)),
        ("8", Settings { at: "1e14".parse().ok(), ..seeded(1) }),
    ];
    for (memory, settings) in endless {
        let settings = Settings { budget: Some(1e6), ..settings };
        match spikewalk::run(&voter(memory, 3, [0.3, 0.3], 0.5), &settings) {
            // A step of the volley engine is worth some 20 readjustments.
            Ok(outcome) => {
                assert!(!outcome.doubts.is_empty() && outcome.run.simulated.unwrap().events < 30_000_000)
            }
            Err(error) => assert!(error.to_string().contains("budget"), "{error}"),
        }
    }
}
