//! Servers, groups, closed nets, bursts and flows, against the values of queueing theory.

use crate::random::families;
use crate::support::{bundled, example, row, scenario, seeded, spikewalk};
use spikewalk::model::gelenbe::{Neuron, Servers};
use spikewalk::scenario::GelenbeBuilder;
use spikewalk::{
    Control, DoubtKind, Engine, Mark, Mode, Outcome, Quantity, Scenario, Settings, Study, Verdict,
};

fn net(body: &str) -> Scenario {
    scenario(&format!("model = 'gelenbe'\n{body}"))
}

fn with_flows(seed: u64) -> Settings {
    Settings { quantities: Some([&Quantity::GELENBE[..], &Quantity::FLOWS].concat()), ..seeded(seed) }
}

fn solved(scenario: &Scenario) -> Outcome {
    Study::new(Mode::Solve, &with_flows(0))
        .execute(&scenario.build(&[]).unwrap(), Control::default())
        .unwrap()
}

/// Checks that the theory is exact for a row, and has this value to a relative `tolerance`.
#[track_caller]
fn assert_exact(outcome: &Outcome, name: &str, quantity: Quantity, truth: f64, tolerance: f64) {
    let row = row(outcome, name, quantity);
    let is_near = row.theory.is_some_and(|theory| (theory - truth).abs() <= tolerance * truth.abs());
    assert!(is_near && row.note.is_none(), "{truth}: {row:?}");
}

#[track_caller]
fn agreeing(scenario: &Scenario, settings: &Settings) -> Outcome {
    let outcome = spikewalk::validate(scenario, settings).unwrap();
    assert_eq!(outcome.verdict, Some(Verdict::Agree), "{:#?}", outcome.remarks());
    outcome
}

#[test]
fn three_servers_give_erlangs_formulas() {
    // At an offered load of 2, Erlang's C is 4/9 and his B is 4/19.
    let net = net("defaults = { rate = 1, excitation = 2, servers = 3 }
        neurons = [{ name = 'waiting' }, { name = 'losing', capacity = 3 }]
        outputs = [{ name = 'c', value = 'tail(waiting, 1 + 2)' }, { name = 'b', value = 'loss(losing)' }]");
    for engine in [Engine::Queue, Engine::Uniform] {
        let outcome = agreeing(&net, &Settings { engine: Some(engine), ..with_flows(1) });
        assert_exact(&outcome, "c", Quantity::Value, 4.0 / 9.0, 1e-9);
        assert_exact(&outcome, "b", Quantity::Value, 4.0 / 19.0, 1e-9);
        assert_exact(&outcome, "waiting", Quantity::Potential, 26.0 / 9.0, 1e-9);
        assert_exact(&outcome, "losing", Quantity::FiringRate, 30.0 / 19.0, 1e-9);
    }
}

#[test]
fn a_neuron_with_servers_is_resolved_though_its_q_is_always_one() {
    let net = net("neurons = [{ name = 'a', rate = 1, excitation = 30, servers = 'infinite' }]");
    let outcome = agreeing(&net, &seeded(1));
    let potential = row(&outcome, "a", Quantity::Potential);
    assert!(potential.high.unwrap() - potential.low.unwrap() < 2.0 * 0.02 * 30.5, "{potential:?}");
}

#[test]
fn a_group_has_the_totals_of_its_classes() {
    let outcome = agreeing(&Scenario::load(bundled("classes")).unwrap(), &with_flows(1));
    assert_exact(&outcome, "cpu", Quantity::Q, 0.7, 1e-12);
    assert_exact(&outcome, "cpu", Quantity::Potential, 7.0 / 3.0, 1e-12);
    assert_exact(&outcome, "cpu", Quantity::ArrivalRate, 2.3, 1e-12);
    assert_exact(&outcome, "long", Quantity::Potential, 1.0, 1e-12);
    assert_exact(&outcome, "long", Quantity::RemovalRate, 0.06, 1e-12);
    assert_exact(&outcome, "five_or_more", Quantity::Value, 0.7_f64.powi(5), 1e-12);
}

#[test]
fn the_builder_reads_flows_tails_and_groups() {
    let mut net = GelenbeBuilder::new();
    let a = net.neuron("a", Neuron::new(1.0, 0.2, 0.0).group("cell"));
    net.neuron("b", Neuron::new(1.0, 0.3, 0.0).group("cell"));
    let desk = net.neuron("desk", Neuron::new(1.0, 1.0, 0.0).servers(Servers::Finite(2)).capacity(2));
    net.output("member", a.tail(2));
    net.output("total", a.of_group(Quantity::Tail(2)));
    net.output("lost", desk.loss() * desk.arrival_rate());
    let outcome = spikewalk::solve(&net.build().unwrap()).unwrap();
    for (name, truth) in [("member", (0.2_f64 / 0.7).powi(2)), ("total", 0.25), ("lost", 0.2)] {
        assert_exact(&outcome, name, Quantity::Value, truth, 1e-9);
    }
}

#[test]
fn closed_nets_and_single_queues_have_their_textbook_values() {
    let neurons =
        (0..8).map(|at| format!("{{ name = 'n{at}', rate = 1, initial = {} }}", 20 * u32::from(at == 0)));
    let synapses = (0..8).map(|at| format!("{{ from = 'n{at}', to = 'n{}', excite = 1 }}", (at + 1) % 8));
    let [neurons, synapses] =
        [neurons.collect::<Vec<_>>().join(", "), synapses.collect::<Vec<_>>().join(", ")];
    let ring = solved(&net(&format!("neurons = [{neurons}]\nsynapses = [{synapses}]")));
    assert_exact(&ring, "n3", Quantity::Q, 20.0 / 27.0, 1e-12);

    let delayed = net("neurons = [{ name = 'a', rate = 1, initial = 3 }]
        synapses = [{ from = 'a', to = 'a', excite = 1, delay = 2 }]");
    assert_exact(&agreeing(&delayed, &seeded(1)), "a", Quantity::Q, 15.0 / 19.0, 1e-12);

    let single = solved(&net("neurons = [
        { name = 'fixed', rate = 1, excitation = 0.7, capacity = 30, firing_intervals = 'fixed' },
        { name = 'gamma', rate = 1, excitation = 0.8, excitation_intervals = 'gamma(0.25)' }]"));
    assert_exact(&single, "fixed", Quantity::Loss, 7.5e-10, 0.01);
    assert_exact(&single, "gamma", Quantity::Potential, 9.56, 0.001);
}

#[test]
fn every_exact_value_matches_an_independent_chain() {
    let chained =
        families().filter(|family| family.name.starts_with("mixed") || family.name == "closed-nets");
    let cases = chained.flat_map(|family| (0..3).map(|seed| family.case(seed)));
    let errors: Vec<_> = cases.flat_map(|case| case.errors_of_exact_rows()).collect();
    let wrong: Vec<_> = errors.iter().filter(|(_, error)| *error > 1e-6).collect();
    assert!(errors.len() > 60 && wrong.is_empty(), "of {} exact rows: {wrong:?}", errors.len());
}

#[test]
fn a_loss_that_is_too_rare_to_see_is_not_resolved() {
    let net = net("neurons = [{ name = 'a', rate = 1, excitation = 0.5, capacity = 40 }]");
    let outcome = spikewalk::validate(&net, &Settings { budget: Some(3e6), ..with_flows(1) }).unwrap();
    let loss = row(&outcome, "a", Quantity::Loss);
    assert_eq!((outcome.verdict, loss.note), (Some(Verdict::Inconclusive), Some(Mark::NotResolved)));
    assert!(loss.high > loss.theory && outcome.doubts[0].kind == DoubtKind::Imprecise, "{loss:?}");
    // Nothing inhibits, so those flows are 0 and hold nothing up.
    assert_eq!(row(&outcome, "a", Quantity::RemovalRate).note, None);
}

#[test]
fn the_verdict_says_when_only_approximate_rows_differ() {
    let net = net("neurons = [{ name = 'a', rate = 1, excitation = 0.7, firing_intervals = 'fixed' }, { name = 'b', rate = 1 }]
        synapses = [{ from = 'a', to = 'b', excite = 1 }]
        outputs = [{ name = 'both', value = 'potential(a) + potential(b)' }]");
    let marks = ["a", "b"].map(|name| row(&solved(&net), name, Quantity::Potential).note);
    assert_eq!(marks, [None, Some(Mark::Approximate)]);
    assert_eq!(row(&solved(&net), "both", Quantity::Value).note, Some(Mark::Approximate));
    let outcome = spikewalk::validate(&net, &seeded(1)).unwrap();
    assert_eq!(outcome.verdict, Some(Verdict::Disagree));
    assert!(
        outcome.reason.as_ref().unwrap().contains("only approximate rows differ, by up to"),
        "{:?}",
        outcome.reason
    );
}

#[test]
fn a_loss_has_a_derivative_and_no_value_at_an_instant() {
    // The loss of one place at the load x is x / (1 + x).
    let net =
        net("parameters = { x = 1 }\nneurons = [{ name = 'a', rate = 1, excitation = 'x', capacity = 1 }]");
    let settings = Settings { quantities: Some(vec![Quantity::Loss]), ..Settings::default() };
    let found = spikewalk::sensitivities(&net, &[], &settings, Control::default()).unwrap();
    assert!((found.derivatives[0].1[0] - 0.25).abs() < 1e-6, "{:?}", found.derivatives);
    let refusal = spikewalk::run(&net, &Settings { at: "1".parse().ok(), ..settings }).unwrap_err();
    assert!(refusal.to_string().contains("`loss` is counted over a stretch of time"), "{refusal}");
}

#[test]
fn servers_and_groups_follow_their_chain_in_time() {
    let settings = Settings { at: "0.5,3".parse().ok(), replicas: Some(20_000), ..seeded(1) };
    for body in [
        "neurons = [{ name = 'a', rate = 'switching(1: 2, 1: 0.5)', excitation = 2, servers = 2, capacity = 5 }]",
        "defaults = { group = 'cell', excitation = 0.5 }\nneurons = [{ name = 'a', rate = 1 }, { name = 'b', rate = 3 }]",
    ] {
        agreeing(&net(body), &settings);
    }
}

#[test]
fn a_column_of_expect_adds_its_rows() {
    let folder = tempfile::tempdir().unwrap();
    let truth =
        row(&spikewalk::solve(&example("servers", &[])).unwrap(), "desk", Quantity::Loss).theory.unwrap();
    for (claim, status) in [(truth, 0), (1.5 * truth, 1)] {
        std::fs::write(folder.path().join("mine.csv"), format!("name,loss\ndesk,{claim}\n")).unwrap();
        let arguments =
            ["validate", &bundled("servers"), "--quantities", "q", "--expect", "mine.csv", "--seed", "1"];
        spikewalk(&folder, &arguments).assert().code(status);
    }
}

#[test]
fn what_has_no_meaning_is_refused_by_name() {
    for (keys, named) in [
        ("group = 'cell', servers = 2", "`servers`"),
        ("group = 'cell', capacity = 2", "`capacity`"),
        ("group = 'cell', batch = 2", "`batch`"),
        ("group = 'cell', polarity = 'negative'", "`polarity`"),
        ("group = 'cell', firing_intervals = 'fixed'", "`firing_intervals`"),
        ("group = 'a'", "that of a neuron"),
        ("servers = 0", "`servers`"),
        ("excitation_batch = 'all'", "`excitation_batch`"),
        ("excitation = 'switching(0: 1, 1: 2)'", "mean time of a phase"),
        ("excitation = 'sine(mean = 1, amplitude = 2, period = 1)'", "amplitude"),
    ] {
        let text = format!(
            "model = 'gelenbe'\nneurons = [{{ name = 'a', rate = 1, group = 'cell' }}, {{ name = 'b', rate = 1, {keys} }}]"
        );
        let error = Scenario::parse(&text, ".").and_then(|net| net.build(&[])).unwrap_err().to_string();
        assert!(error.contains(named), "{keys}: {error}");
    }
}
