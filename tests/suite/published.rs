//! Steady states that others have published or worked out, in theory and on every engine.

use crate::support::{bundled, row, scenario, seeded};
use spikewalk::{Engine, Quantity, Scenario, Settings, Verdict};

/// Checks the theory against `values` to their digits, and each engine against the theory.
fn holds(scenario: &Scenario, quantity: Quantity, values: &[(&str, f64)], digits: f64) {
    let solved = spikewalk::solve(scenario).unwrap();
    for &(name, value) in values {
        let theory = row(&solved, name, quantity).theory.unwrap();
        assert!((theory - value).abs() <= digits, "{quantity}({name}) is {theory}, not {value}");
    }
    for engine in [Engine::Queue, Engine::Uniform] {
        let outcome = spikewalk::validate(scenario, &Settings { engine: Some(engine), ..seeded(1) }).unwrap();
        assert_eq!(outcome.verdict, Some(Verdict::Agree), "{:?}", outcome.remarks());
    }
}

/// A net of neurons `a` and `b` with these keys, and these other sections.
fn pair(a: &str, b: &str, rest: &str) -> Scenario {
    scenario(&format!("model = 'gelenbe'\nneurons = [{{ name = 'a', {a} }}, {{ name = 'b', {b} }}]\n{rest}"))
}

#[test]
fn bolch_example_7_4() {
    let net = Scenario::load(bundled("jackson")).unwrap();
    holds(&net, Quantity::Q, &[("cpu", 0.8), ("printer", 0.3), ("disk", 0.6), ("terminal", 0.2)], 1e-12);
    holds(&net, Quantity::Potential, &[("cpu", 4.0), ("printer", 0.429), ("disk", 1.5)], 5e-4);
}

#[test]
fn the_retransmitting_channel() {
    let net = pair(
        "rate = '4/3', excitation = 0.5",
        "rate = 1",
        "synapses = [{ from = 'a', to = 'a', excite = 0.3 }]",
    );
    holds(&net, Quantity::Q, &[("a", 0.535714), ("b", 0.0)], 5e-7);
}

#[test]
fn the_g_network_tandem() {
    for (batch, a, b) in [("1", 0.769231, 0.408163), ("'all'", 0.666667, 0.363636)] {
        let first = format!("rate = 2, excitation = 1, inhibition = 0.3, batch = {batch}");
        let net = pair(&first, "rate = 3", "synapses = [{ from = 'a', to = 'b', excite = 1 }]");
        holds(&net, Quantity::Potential, &[("a", a), ("b", b)], 5e-7);
    }
}

#[test]
fn geometric_batches() {
    let net = pair("rate = 1, excitation = 0.8, inhibition = 0.3, batch = 'geometric(0.5)'", "rate = 1", "");
    holds(&net, Quantity::Q, &[("a", 0.5642)], 5e-5);
}

#[test]
fn two_neurons_that_inhibit_each_other() {
    let synapses = "synapses = [{ from = 'a', to = 'b', excite = 0.4, inhibit = 0.2 },
                                { from = 'b', to = 'a', excite = 0.2, inhibit = 0.1 }]";
    let net = pair("rate = 1, excitation = 0.5, inhibition = 0.1", "rate = 1.5, excitation = 0.2", synapses);
    holds(&net, Quantity::Q, &[("a", 0.50574182), ("b", 0.25125512)], 5e-9);
}

#[test]
fn batches_and_triggers_keep_the_product_form() {
    let synapses = "synapses = [{ from = 'a', to = 'b', excite = 0.4, inhibit = 0.3 },
                                { from = 'b', to = 'a', excite = 0.2, inhibit = 0.5 }]\n";
    let triggers = "triggers = [{ from = 'a', to = 'b', probability = 0.6 }, { from = 'b', to = 'a', probability = 0.3 }]";
    let variants = [
        ("1", "1", "", 0.43094548, 0.38025570),
        ("3", "2", "", 0.38631137, 0.34104545),
        ("'all'", "1", "", 0.37938505, 0.36495990),
        ("1", "1", triggers, 0.45565414, 0.47871856),
        ("3", "2", triggers, 0.42813664, 0.43089474),
    ];
    for (batch_a, batch_b, triggers, a, b) in variants {
        let net = pair(
            &format!("rate = 2, excitation = 1, inhibition = 0.3, batch = {batch_a}"),
            &format!("rate = 1.5, excitation = 0.4, inhibition = 0.2, batch = {batch_b}"),
            &format!("{synapses}{triggers}"),
        );
        holds(&net, Quantity::Q, &[("a", a), ("b", b)], 5e-9);
    }
}

#[test]
fn delays_change_no_steady_state() {
    let net = pair(
        "rate = 2, excitation = 1, inhibition = 0.3",
        "rate = 1.5, excitation = 0.4, inhibition = 0.2",
        "synapses = [{ from = 'a', to = 'b', excite = 0.4, inhibit = 0.3, delay = 3 },
                     { from = 'b', to = 'a', excite = 0.2, inhibit = 0.5, delay = 'lognormal(mean = 2, sigma = 1)' }]",
    );
    let outcome = spikewalk::validate(&net, &seeded(1)).unwrap();
    assert_eq!(outcome.verdict, Some(Verdict::Agree), "{:?}", outcome.remarks());
    for (name, q) in [("a", 0.43094548), ("b", 0.38025570)] {
        assert!((row(&outcome, name, Quantity::Q).theory.unwrap() - q).abs() <= 5e-9);
    }
}

#[test]
fn a_synapse_listed_twice_adds_up() {
    let twice = "synapses = [{ from = 'a', to = 'b', excite = 0.2 }, { from = 'a', to = 'b', excite = 0.3 }]";
    holds(&pair("rate = 2, excitation = 1", "rate = 1", twice), Quantity::Q, &[("b", 0.5)], 1e-12);
}
