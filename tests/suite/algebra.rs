//! `inspect` gives the paper's ranks and polynomials, and compiled nets do in simulation what they claim.

use crate::support::{bundled, row, scenario, seeded, spikewalk};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use spikewalk::model::formula::{Formula, Symbol};
use spikewalk::model::{Network, eisman::Input};
use spikewalk::{CompileOptions, Drawing, InspectOptions, Instance, Quantity, Scenario, Verdict};

fn inspected(scenario: &Scenario, neuron: Option<&str>) -> Value {
    let options = InspectOptions { neuron: neuron.map(String::from), ..InspectOptions::default() };
    json!(spikewalk::inspect(&scenario.build(&[]).unwrap(), &options).unwrap())
}

#[test]
fn the_papers_nets_have_their_ranks_and_polynomials() {
    let example = |name| inspected(&Scenario::load(bundled(name)).unwrap(), None);
    let names = ["and", "or", "reciprocal", "one", "product", "sum", "square-root", "quintic"];
    assert_eq!(names.map(|name| example(name)["rank"].clone()), [0, 0, 0, 1, 1, 1, 2, 3]);
    assert_eq!(example("square-root")["equilibrium"]["polynomial"], "x^2 - 2");
    assert_eq!(example("one")["structural"]["polynomial"], "x - 1");
    assert_eq!(example("reciprocal")["structural"]["polynomial"], Value::Null);
    let quintic = &example("quintic")["structural"];
    assert_eq!(quintic["polynomial"], "x^5 - 2*x^3 - 2*x - 2");
    assert_eq!(quintic["roots"][0]["stability"], "stable");
    assert!((quintic["roots"][0]["ratio"].as_f64().unwrap() - 1.74258302).abs() < 1e-8);
}

/// A polynomial as `inspect` writes it, at `x` and with each input at its ratio in `instance`.
fn evaluated(polynomial: &Value, instance: &Instance, x: f64) -> f64 {
    let Network::Eisman(net) = &instance.network else { panic!("not Eisman's") };
    polynomial.as_str().unwrap().parse::<Formula>().unwrap().evaluate(&|symbol| {
        let Symbol::Reading(_, name) = symbol else { return x };
        match net.parts().inputs[net.parts().input_names.find(name).unwrap() as usize] {
            Input::Frequency(frequency) => frequency / (1.0 - frequency),
            Input::Ratio(ratio) => ratio,
        }
    })
}

#[test]
fn the_symbolic_polynomial_of_each_bundled_net_is_the_exact_one_at_random_inputs() {
    let polynomial = |instance: &Instance, symbolic| {
        let inspection =
            spikewalk::inspect(instance, &InspectOptions { symbolic, ..InspectOptions::default() });
        json!(inspection.unwrap())["equilibrium"]["polynomial"].clone()
    };
    let (mut random, mut nets) = (ChaCha8Rng::seed_from_u64(1), 0);
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios")).unwrap() {
        let path = file.unwrap().path();
        if !std::fs::read_to_string(&path).unwrap().contains("model = \"eisman\"") {
            continue;
        }
        let scenario = Scenario::load(&path).unwrap();
        let default = scenario.build(&[]).unwrap();
        let symbolic = polynomial(&default, true);
        for _ in 0..3 {
            let inputs = default.parameters.iter().filter(|(name, _)| name.len() == 1);
            let values =
                inputs.map(|(name, _)| (name.clone(), f64::from(random.random_range(1..101)) / 103.0));
            let instance = scenario.build(&values.collect::<Vec<_>>()).unwrap();
            let exact = polynomial(&instance, false);
            for x in [-1.5, 0.3, 2.0, 7.0, 11.0, 13.0] {
                let [found, wanted] =
                    [&symbolic, &exact].map(|polynomial| evaluated(polynomial, &instance, x));
                assert!((found - wanted).abs() < 1e-9 * (1.0 + wanted.abs()), "{symbolic} is not {exact}");
            }
        }
        nets += 1;
    }
    assert!(nets >= 12, "{nets}");
}

#[test]
fn any_neuron_has_a_polynomial_even_in_a_block() {
    let options = CompileOptions { formula: Some("sqrt(2) + a".into()), ..CompileOptions::default() };
    let net = Scenario::from_document(spikewalk::compile(&options).unwrap().document).unwrap();
    let polynomial = |neuron| inspected(&net, neuron)["equilibrium"]["polynomial"].clone();
    // The OR of ratios a and b has ratio a + b + a·b, here 1 + 2·√2.
    assert_eq!([None, Some("or-1")].map(polynomial), ["x^2 - 2*x - 1", "x^2 - 2*x - 7"]);
}

#[test]
fn a_gelenbe_net_has_layers_and_a_drawing_that_keeps_names_as_text() {
    let net = scenario(
        r#"
        model = "gelenbe"
        neurons = [{ name = "last", rate = 1 }, { name = 'a"\N&lt;', rate = 1 }, { name = "b", rate = 1 }]
        synapses = [{ from = "b", to = "last", inhibit = 0.5 }, { from = 'a"\N&lt;', to = "b", excite = 1 }]
        triggers = [{ from = "b", to = 'a"\N&lt;', probability = 0.5 }]
        "#,
    );
    let found = inspected(&net, None);
    assert_eq!((&found["layers"], &found["recurrent"], found.get("rank")), (&json!(2), &json!(true), None));
    assert_eq!(
        found["sections"][1],
        json!({"neurons": ["last"], "layer": 2, "recurrent": false, "feeds": []})
    );
    let drawing = Drawing(&net.build(&[]).unwrap().network).to_string();
    assert!(drawing.contains(r#"n1 [label="a\"\\N&amp;lt;\nrate 1"];"#), "{drawing}");
    assert!(drawing.contains(r#"n2 -> n0 [label="0.5", arrowhead=odot];"#), "{drawing}");
}

#[test]
fn compiled_nets_agree_with_their_simulation() {
    let formula = |text: &str| CompileOptions { formula: Some(text.into()), ..CompileOptions::default() };
    let root =
        |text: &str, near| CompileOptions { root: Some(text.into()), near, ..CompileOptions::default() };
    // The cubic's roots are 2 + 2·cos(k·2π/9) for k = 1, 2 and 4.
    let cubic = |k: f64| 2.0 + 2.0 * (k * std::f64::consts::TAU / 9.0).cos();
    let mut cases = vec![
        (formula("355/113"), 355.0 / 113.0, 1),
        (formula("sqrt(3) - sqrt(2)"), 3f64.sqrt() - 2f64.sqrt(), 2),
        (formula("(1 + sqrt(5))/2"), (1.0 + 5f64.sqrt()) / 2.0, 2),
        (formula("sqrt(a^2 + b^2)"), 2f64.sqrt(), 2),
        (root("x^4 - 10*x^2 + 1", Some(0.3)), 3f64.sqrt() - 2f64.sqrt(), 2),
        (root("x^5 - 2", None), 2f64.powf(0.2), 3),
        (root("x^3 - 2", None), 2f64.cbrt(), 3),
    ];
    cases.extend(
        [3.0 - 5f64.sqrt(), 3.0 + 5f64.sqrt()].map(|x| (root("x^2 - 3*x + 1", Some(x / 2.0)), x / 2.0, 2)),
    );
    cases.extend([1.0, 2.0, 4.0].map(cubic).map(|x| (root("x^3 - 6*x^2 + 9*x - 1", Some(x)), x, 3)));
    for (seed, (options, value, rank)) in (0..).zip(cases) {
        let compiled = spikewalk::compile(&options).unwrap();
        let outcome = spikewalk::validate(&scenario(&compiled.document.to_toml()), &seeded(seed)).unwrap();
        assert_eq!(
            (compiled.rank.exact(), outcome.verdict),
            (Some(rank), Some(Verdict::Agree)),
            "{options:?}"
        );
        let result = row(&outcome, "result", Quantity::Ratio);
        assert!((result.theory.unwrap() / value - 1.0).abs() < 1e-9, "{options:?}");
    }
}

#[test]
fn a_refused_formula_leaves_the_output_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    spikewalk(&folder, &["compile", "--root", "-x^2 + 2", "--output", "net.toml"]).assert().success();
    spikewalk(&folder, &["compile", "x - y", "--output", "net.toml"]).assert().code(2);
    spikewalk(&folder, &["inspect", "net.toml", "--neuron", "reslt"]).assert().code(2);
    let output = spikewalk(&folder, &["inspect", "net.toml", "--format", "json"]).output().unwrap();
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!([&found["rank"], &found["height"]], [2, 1]);
    assert_eq!(found["structural"]["polynomial"], "x^2 - 2");
}
