//! Training a scenario's own net.

use super::{loss::Loss, samples, schema, weights::Wiring};
use crate::train::{Data, Options, score::Rows, testing::*, train};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use spikewalk_scenario::Scenario;

const INPUTS: &str = r#"
    model = "gelenbe"
    parameters = { x = 0.5, z = 0.5 }
    outputs = [{ name = "y", value = "q(c)" }]
"#;

/// A bipolar, recurrent net with a population that draws a rate, a rule, delays, a batch, a trigger and every reading.
fn eventful() -> Scenario {
    scenario(
        r#"
        model = "gelenbe"
        parameters = { x = 0.5, z = 0.5 }
        defaults = { rate = 1.5, inhibition = 0.1 }
        neurons = [{ name = "a", excitation = "2 * x", batch = 2 }, { name = "b", inhibition = "z", polarity = "negative" }]
        populations = [{ name = "p", size = 2, seed = 3, excitation = "uniform(low = 0.1, high = 0.3)" }]
        synapses = [{ from = "b", to = "a", excite = 0.3, delay = "gamma(mean = 2, shape = 3)" }, { from = "a", to = "b", excite = 0 }]
        connections = [
            { from = "a", to = "p", rule = "all_to_all", excite = 0.5, delay = "uniform(low = 1, high = 2)" },
            { from = "p", to = "b", rule = "all_to_all", inhibit = 0.4 },
        ]
        triggers = [{ from = "a", to = "p[0]", probability = 0.3 }]
        outputs = [{ name = "y", value = "potential(b) * q(p[0]) + x * firing_rate(p)" }]
        "#,
    )
}

/// A net with a group, a trigger by sender, and servers at its end.
fn queueing() -> Scenario {
    scenario(
        r#"
        model = "gelenbe"
        parameters = { x = 0.5, z = 0.5 }
        defaults = { rate = 3, inhibition = 0.1 }
        neurons = [
            { name = "a", excitation = "x", group = "cell" }, { name = "b", excitation = "z", group = "cell" },
            { name = "c", excitation = 0.5 }, { name = "d", excitation = 0.5, servers = 2 },
        ]
        synapses = [
            { from = "a", to = "c", inhibit = 0.3 }, { from = "b", to = "c", excite = 0.3 },
            { from = "c", to = "a", excite = 0.3 }, { from = "c", to = "d", excite = 0.3 },
        ]
        triggers = [{ by = "a", from = "c", to = "d", probability = 0.6 }]
        outputs = [{ name = "y", value = "potential(a) + q(cell) * potential(d) + firing_rate(d) - q(d)" }]
        "#,
    )
}

/// Two neurons, of which the more excited names the class.
fn classifier() -> Scenario {
    scenario(
        r#"
        model = "gelenbe"
        parameters = { x = 0.5, z = 0.5 }
        neurons = [{ name = "a", rate = 2, excitation = "x" }, { name = "b", rate = 2, excitation = "z" }]
        synapses = [{ from = "a", to = "b", inhibit = 0.3 }, { from = "b", to = "a", inhibit = 0.3 }]
        outputs = [{ name = "y=true", value = "q(a)" }, { name = "y=false", value = "q(b)" }]
        "#,
    )
}

#[test]
fn the_gradient_of_the_loss_matches_finite_differences() {
    let (numbers, classes) = (square(12, |x, z| (x * z).to_string()), square(12, |x, z| (x > z).to_string()));
    let (rows, rng) = (Vec::from_iter(0..12), &mut ChaCha8Rng::seed_from_u64(1));
    for (scenario, table) in [(eventful(), numbers.clone()), (queueing(), numbers), (classifier(), classes)] {
        let schema = schema(&scenario, &table, &learning("y"), &mut Vec::new()).unwrap();
        let (data, wiring) = (Data::read(&schema, &table).unwrap(), Wiring::new(&scenario).unwrap().0);
        let samples = samples::read(&scenario, &wiring, Rows { data: &data, rows: &rows }, &|| true).unwrap();
        let (objective, weights) =
            (Loss::new(&wiring, &schema.targets, &samples, 0.5).prepare(), wiring.random(rng));
        for (index, exact) in objective.evaluate(&weights, &|| true).unwrap().gradient.into_iter().enumerate()
        {
            let at = |step: f64| {
                let mut moved = weights.clone();
                moved[index] += step;
                objective.evaluate(&moved, &|| true).unwrap().loss
            };
            let numeric = (at(1e-6) - at(-1e-6)) / 2e-6;
            assert!(
                (exact - numeric).abs() < 1e-6 * (1.0 + exact.abs()),
                "weight {index}: {exact} {numeric}"
            );
        }
    }
}

#[test]
fn four_neurons_relearn_a_teacher_of_three() {
    let teacher = scenario(&format!(
        r#"{INPUTS}
        neurons = [{{ name = "a", rate = 2, excitation = "x" }}, {{ name = "b", rate = 1.5, excitation = "z" }}, {{ name = "c", rate = 0.8 }}]
        synapses = [
            {{ from = "a", to = "c", excite = 0.6 }}, {{ from = "a", to = "b", inhibit = 0.3 }},
            {{ from = "b", to = "c", excite = 0.2, inhibit = 0.7 }}, {{ from = "c", to = "a", inhibit = 0.5 }},
        ]"#
    ));
    let names = ["a", "b", "c", "d"];
    let pairs =
        names.iter().flat_map(|from| names.iter().filter(move |to| *to != from).map(move |to| (from, to)));
    let synapses: String =
        pairs.map(|(a, b)| format!("{{ from = '{a}', to = '{b}', excite = 0.1, inhibit = 0.1 }},")).collect();
    let student = scenario(&format!(
        r#"{INPUTS}
        defaults = {{ rate = 1 }}
        neurons = [{{ name = "a", excitation = "x" }}, {{ name = "b", excitation = "z" }}, {{ name = "c" }}, {{ name = "d" }}]
        synapses = [{synapses}]"#
    ));
    let data = square(50, |x, z| answer(&teacher, &at(x, z)).0.to_string());
    let held_out = trained(Some(&student), &data, &Options { starts: Some(1), ..Options::default() })
        .targets
        .remove(0)
        .held_out;
    assert!(
        held_out.as_ref().is_some_and(|score| score.rows == 10 && score.rms_error < Some(2e-3)),
        "{held_out:?}"
    );
}

#[test]
fn the_written_scenario_is_the_net_that_was_scored() {
    let options =
        Options { max_load: Some(0.6), iterations: Some(200), starts: Some(1), ..Options::default() };
    let net = trained(Some(&eventful()), &table("x,z,y\n1,0.9,-3\n"), &options);
    let text = net.document.to_toml();
    let (y, load) = answer(&scenario(&text), &at(1.0, 0.9));
    assert!(
        (y - net.targets[0].training.points[0][1]).abs() < 1e-12 && load <= 0.6 && load > 0.55,
        "{y} {load}"
    );
    assert!(
        text.contains("gamma(mean = 2.0, shape = 3.0)") && text.matches("[[synapses]]").count() == 6,
        "{text}"
    );
}

#[test]
fn every_kind_of_delay_survives_training() {
    let laws = [
        "2",
        "exponential(2)",
        "uniform(low = 1, high = 3)",
        "lognormal(mean = 2, sigma = 0.5)",
        "weibull(mean = 2, shape = 3)",
    ];
    let synapses: String =
        laws.map(|law| format!("{{ from = 'a', to = 'c', excite = 0.1, delay = '{law}' }},")).concat();
    let before = scenario(&format!(
        "{INPUTS}neurons = [{{ name = 'a', rate = 2, excitation = 'x' }}, {{ name = 'c', rate = 1 }}]
        synapses = [{synapses}]"
    ));
    let after = scenario(&trained(Some(&before), &table("x,y\n1,0.3\n"), &learning("y")).document.to_toml());
    let delays = |net| Wiring::new(net).unwrap().0.pairs.iter().map(|pair| pair.delay).collect::<Vec<_>>();
    assert!(delays(&before).len() == laws.len() && delays(&before) == delays(&after));
}

#[test]
fn the_limit_on_steps_holds_over_all_phases_of_the_search() {
    // The rows need a second stage, and the low cap needs a higher penalty.
    let data = square(2100, |x, z| (x > z).to_string());
    for limit in [1, 7, 20] {
        let options = Options {
            iterations: Some(limit),
            max_load: Some(0.1),
            holdout: Some(0.0),
            starts: Some(1),
            ..learning("y")
        };
        let steps = trained(Some(&classifier()), &data, &options).iterations;
        assert!((1..=limit).contains(&steps), "{steps} steps of {limit}");
    }
}

#[test]
fn faults_name_their_place() {
    let cases = [
        (eventful(), "x,z,y\n1,1,1\n-1,1,1\n", "data.csv:3"),
        (eventful(), "u,y\n1,1\n", "is an input"),
        (classifier(), "x,z,y\n1,0,true\n0,1,False.\n", "did you mean \"false\"?"),
    ];
    for (scenario, data, expected) in cases {
        let error =
            train(Some(&scenario), &table(data), None, &learning("y"), &|_| true).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_missing_input_is_the_median_of_the_training_rows() {
    let learn = |cell: &str| {
        let data =
            table(&format!("x,z,y\n0.1,0.5,false\n0.2,0.6,false\n0.9,0.5,true\n{cell},0.1,true\n0.7,0.7,\n"));
        trained(
            Some(&classifier()),
            &data,
            &Options { iterations: Some(10), starts: Some(1), ..learning("y") },
        )
    };
    let (gapped, filled) = (learn("NA"), learn("0.2"));
    assert_eq!(gapped.document.to_toml(), filled.document.to_toml());
    assert_eq!((gapped.targets[0].training.rows, gapped.notes.len()), (4, 2), "{:?}", gapped.notes);
}
