//! Eisman nets: the simulator against the exact chain and the theory, and what each says of restless nets.

use crate::support::{bundled, example, row, scenario, seeded};
use rand::{RngExt, SeedableRng};
use spikewalk::model::eisman::{Input, Memory, Network, Sketch, Source, Update};
use spikewalk::{Control, Instance, Mark, Mode, Outcome, Quantity, Settings, Study, Verdict};
use spikewalk_analytic::eisman::{Equations, MemoryChain};

fn instance(net: Network) -> Instance {
    let network = spikewalk::model::Network::Eisman(net);
    Instance::from(network)
}

fn study(mode: Mode, instance: &Instance, settings: &Settings) -> Outcome {
    Study::new(mode, settings).execute(instance, Control::default()).unwrap()
}

/// Whether the truth lies within the interval, stretched `times` about the estimate.
fn covers(outcome: &Outcome, name: &str, quantity: Quantity, truth: f64, times: f64) -> bool {
    let row = row(outcome, name, quantity);
    let (estimate, low, high) = (row.estimate.unwrap(), row.low.unwrap(), row.high.unwrap());
    (times * (low - estimate)..=times * (high - estimate)).contains(&(truth - estimate))
}

fn says(outcome: &Outcome, words: &str) -> bool {
    outcome.remarks().iter().any(|line| line.contains(words))
}

/// A block that feeds one of two lone neurons, with feedback at random. Every unit also has an input that
/// can overrule the rest, so the chain has one closed class.
fn random_net(seed: u64, memory: u32, update: Update) -> Network {
    let (mut net, mut random) = (Sketch::default(), rand_chacha::ChaCha8Rng::seed_from_u64(seed));
    let [x, y] = [(); 2].map(|()| net.input(Input::Frequency(random.random_range(0.1..0.9))));
    let mut axons = |sources: [u32; 3]| {
        let inner = sources.map(|source| (Source::Neuron(source), random.random_range(-2..=2)));
        [&inner[..], &[(x, 7), (y, -7)]].concat()
    };
    net.block(&[(0, &axons([2, 3, 3])), (1, &axons([2, 2, 3]))]);
    net.neuron(1, &axons([0, 1, 2]));
    net.neuron(0, &axons([2, 3, 3]));
    net.parts.neurons.iter_mut().for_each(|neuron| neuron.initial = random.random());
    (net.parts.memory, net.parts.update) = (Memory::Fixed(memory), update);
    net.finish().unwrap()
}

/// A ring of neurons, each of which fires unless most of `fan` pulses from the next one come.
fn inverters(length: u32, fan: usize) -> Sketch {
    let mut net = Sketch::default();
    for neuron in 0..length {
        net.neuron(-(fan as i32) / 2, &vec![(Source::Neuron((neuron + 1) % length), -1); fan]);
    }
    net
}

#[test]
fn the_square_root_at_a_fixed_memory_has_its_birth_and_death_ratio() {
    let table = [
        (2.0, 1, 2.0),
        (2.0, 2, 1.692308),
        (2.0, 8, 1.481739),
        (2.0, 64, 1.422524),
        (9.0, 2, 6.0),
        (9.0, 64, 3.105661),
    ];
    for (x, memory, ratio) in table {
        let net = example("short-memory", &[("x", x), ("memory", memory.into())]);
        let outcome = study(Mode::Run, &net, &Settings { precision: Some(0.001), ..seeded(1) });
        assert!(covers(&outcome, "root", Quantity::Ratio, ratio, 2.0), "{x} at memory {memory}");
        assert_eq!(outcome.run.simulated.unwrap().memory, Some(memory));
    }
}

#[test]
fn random_nets_with_blocks_have_the_stationary_law_of_their_chains() {
    for seed in 0..12 {
        let update = if seed % 4 == 0 { Update::Synchronous } else { Update::Asynchronous };
        let memory = 1 + seed as u32 % 3;
        let net = random_net(seed, memory, update);
        let exact = MemoryChain::new(&Equations::new(&net).unwrap(), memory).unwrap().stationary().unwrap();
        let outcome = study(Mode::Run, &instance(net), &Settings { precision: Some(0.003), ..seeded(seed) });
        for (neuron, frequency) in exact.into_iter().enumerate() {
            assert!(
                covers(&outcome, &format!("n{neuron}"), Quantity::Frequency, frequency, 2.2),
                "net {seed}"
            );
        }
    }
}

#[test]
fn transients_follow_the_chain() {
    for (seed, update) in [(1, Update::Asynchronous), (2, Update::Synchronous)] {
        let settings = Settings { at: Some("0,0.5,2,6".parse().unwrap()), ..seeded(seed) };
        let outcome = study(Mode::Validate, &instance(random_net(seed, 3, update)), &settings);
        assert_eq!(outcome.verdict, Some(Verdict::Agree), "{:?}", outcome.remarks());
    }
}

#[test]
fn the_default_memory_leaves_no_bias_in_the_square_root() {
    for x in [0.01, 100.0] {
        let net = example("square-root", &[("x", x)]);
        let covered = |&seed: &u64| {
            covers(&study(Mode::Run, &net, &seeded(seed)), "root", Quantity::Ratio, x.sqrt(), 1.0)
        };
        assert!((0..20).filter(covered).count() >= 16, "at {x}");
    }
}

#[test]
fn a_given_time_is_measured_and_does_not_bring_the_bias_back() {
    let outcome = study(
        Mode::Run,
        &example("square-root", &[("x", 100.0)]),
        &Settings { time: Some(1e4), ..seeded(1) },
    );
    assert!(covers(&outcome, "root", Quantity::Ratio, 10.0, 2.0));
    assert_eq!(outcome.run.simulated.unwrap().time, 1e4);
}

#[test]
fn the_quintic_and_figure_4_have_the_values_of_the_paper() {
    let theory = |name, neuron, quantity| {
        row(&study(Mode::Solve, &example(name, &[]), &seeded(1)), neuron, quantity).theory.unwrap()
    };
    assert!((theory("quintic", "x", Quantity::Ratio) - 1.742_583_02).abs() < 1e-8);
    assert!((theory("synchronized", "all", Quantity::Frequency) - 0.8 * 0.5 * 0.6).abs() < 1e-15);
    assert!((theory("unsynchronized", "all", Quantity::Frequency) - 0.8 * 0.25 * 0.6).abs() < 1e-15);
}

#[test]
fn threads_change_nothing() {
    let net = example("quintic", &[]);
    let [one, three] =
        [1, 3].map(|threads| study(Mode::Run, &net, &Settings { threads: Some(threads), ..seeded(5) }));
    assert!(one.results.iter().eq(three.results.iter()));
}

#[test]
fn both_sides_say_when_a_net_oscillates() {
    let net = instance(inverters(3, 11).finish().unwrap());
    let outcome = study(Mode::Validate, &net, &seeded(1));
    assert!(outcome.verdict == Some(Verdict::Inconclusive) && says(&outcome, "in theory the net oscillates"));
    assert!(says(&study(Mode::Run, &net, &seeded(1)), "the simulated net oscillates"));
}

#[test]
fn both_sides_say_when_chance_picks_the_equilibrium() {
    let (net, settings) =
        (instance(inverters(2, 3).finish().unwrap()), Settings { budget: Some(2e7), ..seeded(1) });
    assert!(says(&study(Mode::Solve, &net, &settings), "chance decides"));
    assert!(says(&study(Mode::Run, &net, &settings), "the replicas stay at different frequencies"));
}

#[test]
fn ending_in_another_equilibrium_refutes_nothing() {
    let mut net = inverters(2, 3);
    // This is on one side of the border in theory, and well within a memory's noise of it.
    net.parts.neurons[0].initial = 0.502;
    let net = instance(net.finish().unwrap());
    let outcomes = (0..10).map(|seed| {
        study(Mode::Validate, &net, &Settings { replicas: Some(1), budget: Some(2e7), ..seeded(seed) })
    });
    let verdicts: std::collections::BTreeSet<_> = outcomes.filter_map(|outcome| outcome.verdict).collect();
    assert_eq!(verdicts, [Verdict::Agree, Verdict::Inconclusive].into());
}

#[test]
fn a_frequency_of_one_has_no_ratio() {
    let always = scenario("model = 'eisman'\nneurons = [{ name = 'on', threshold = 0 }]");
    let outcome = spikewalk::validate(&always, &seeded(1)).unwrap();
    let ratio = row(&outcome, "on", Quantity::Ratio);
    assert_eq!((ratio.theory, ratio.estimate, ratio.note), (None, None, Some(Mark::Undefined)));
    assert!(outcome.verdict == Some(Verdict::Agree) && says(&outcome, "has no ratio"));
}

#[test]
fn a_block_wired_against_the_rule_is_refused_with_the_axon_named() {
    let text = std::fs::read_to_string(bundled("exclusive-or")).unwrap();
    let error = spikewalk::solve(&scenario(&text.replace(r#""and", to = "xor""#, r#""and", to = "or""#)));
    assert!(error.unwrap_err().to_string().contains(r#"the axon from "and" to "or" leaves block "gates""#));
}

#[test]
fn a_memory_in_the_settings_overrides_the_scenarios() {
    let root = spikewalk::Scenario::load(crate::support::bundled("square-root")).unwrap();
    let with = |memory| Settings { memory: Some(memory), ..seeded(1) };
    // At a memory of 2, the birth and death chain gives the ratio 22/13 for the input 2.
    let outcome = spikewalk::run(&root, &with(Memory::Fixed(2))).unwrap();
    let ratio = row(&outcome, "root", Quantity::Ratio);
    assert!((ratio.estimate.unwrap() - 22.0 / 13.0).abs() < ratio.high.unwrap() - ratio.low.unwrap());
    let transient = Settings { at: Some("1,20".parse().unwrap()), ..with(Memory::Fixed(8)) };
    assert_eq!(spikewalk::validate(&root, &transient).unwrap().verdict, Some(Verdict::Agree));

    assert!(spikewalk::run(&root, &with(Memory::Fixed(0))).is_err());
    let gelenbe = crate::support::example("single-neuron", &[]);
    assert!(
        spikewalk::run(&gelenbe, &with(Memory::Auto)).unwrap_err().to_string().contains("leave out `memory`")
    );
}
