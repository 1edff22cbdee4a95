//! `inspect` gives the paper's ranks and polynomials, and compiled nets do in simulation what they claim.

use crate::support::{bundled, row, scenario, seeded, spikewalk};
use serde_json::{Value, json};
use spikewalk::{CompileOptions, Drawing, InspectOptions, Quantity, Scenario, Verdict};

fn inspected(scenario: &Scenario, neuron: Option<&str>) -> Value {
    let options = InspectOptions { neuron: neuron.map(String::from) };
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
