//! A fitted net, once simulated, gives its function at the stated cost.

use crate::support::{row, seeded, spikewalk};
use spikewalk::fit::{Fit, Options, Target};
use spikewalk::{Control, Mode, Outcome, Quantity, Scenario, Settings, Study, Verdict};
use std::fs;

fn fitted(formula: &str, domain: &[&str], budget: f64) -> Fit {
    let domain = domain.iter().map(|side| side.parse().unwrap()).collect();
    let options = Options { domain, budget: Some(budget), ..Options::default() };
    spikewalk::fit(Target::Formula(formula), &options, Control::default()).unwrap()
}

/// Validates with the scenario's own defaults, but for `settings`.
fn validate(net: &Fit, inputs: &[f64], settings: &Settings) -> Outcome {
    let scenario = Scenario::from_document(net.document.clone()).unwrap();
    let names = net.summary.variables.iter().map(|variable| variable.name.clone());
    let instance = scenario.build(&names.zip(inputs.iter().copied()).collect::<Vec<_>>()).unwrap();
    Study::new(Mode::Validate, &settings.or(&scenario.settings))
        .execute(&instance, Control::default())
        .unwrap()
}

#[test]
fn the_defaults_give_the_function_with_a_useful_interval_even_at_the_corners() {
    let net = fitted("x/y", &["x=0:2", "y=1:3"], 1e6);
    for (seed, [x, y]) in (1..).zip([[0.0, 1.0], [2.0, 1.0], [0.0, 3.0], [2.0, 3.0], [0.7, 1.9]]) {
        let outcome = validate(&net, &[x, y], &seeded(seed));
        let result = row(&outcome, "result", Quantity::Value);
        let half_width = (result.high.unwrap() - result.low.unwrap()) / 2.0;
        assert_eq!(outcome.verdict, Some(Verdict::Agree), "{x}, {y}: {:?}", outcome.reason);
        assert!(half_width <= net.summary.output_precision && half_width <= 0.02);
        assert!((result.estimate.unwrap() - x / y).abs() <= 2.0 * half_width + net.summary.error);
    }
}

#[test]
fn the_stated_cost_is_that_of_the_dearest_input() {
    // The first has a busy output, and the second one that is seldom excited and quick to empty.
    for (formula, budget) in [("abs(x - 0.5)", 1e6), ("exp(-x)", 1e5)] {
        let net = fitted(formula, &["x=0:1"], budget);
        let cost = |seed: u64| {
            let settings = Settings { output_precision: Some(0.005), replicas: Some(128), ..seeded(seed) };
            let outcome = validate(&net, &[seed as f64 / 4.0], &settings);
            let (result, run) =
                (row(&outcome, "result", Quantity::Value), outcome.run.simulated.as_ref().unwrap());
            let standard_error = (result.high.unwrap() - result.low.unwrap()) / (2.0 * 1.98);
            run.events as f64 * run.time / (run.time + run.warmup) * (standard_error / 0.01).powi(2)
        };
        let ratio = (0..5).map(cost).fold(0.0, f64::max) / net.summary.events;
        assert!((1.0 / 1.5..1.5).contains(&ratio), "{formula}: {ratio}");
    }
}

#[test]
fn the_command_fits_samples_and_never_overwrites_them() {
    let folder = tempfile::tempdir().unwrap();
    let samples = "load,delay\n0,1\n1,3\n2,5\n4,9\n";
    fs::write(folder.path().join("line.csv"), samples).unwrap();
    spikewalk(&folder, &["fit", "line.csv", "--output", "line.csv"]).assert().code(2);
    assert_eq!(fs::read_to_string(folder.path().join("line.csv")).unwrap(), samples);

    let json = |arguments: &[&str]| {
        let output = spikewalk(&folder, arguments).args(["--format", "json"]).unwrap();
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()
    };
    assert_eq!(json(&["fit", "line.csv", "--output", "net.toml"])["samples"]["count"], 4);
    let solved = json(&["solve", "net.toml", "--set", "load=3"]);
    let result = solved["results"].as_array().unwrap().iter().find(|row| row["name"] == "result").unwrap();
    assert!((result["theory"].as_f64().unwrap() - 7.0).abs() < 0.004);
    spikewalk(&folder, &["solve", "net.toml", "--set", "load=5"]).assert().code(2);
}

#[test]
fn a_failed_fit_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    spikewalk(&folder, &["fit", "-1/x", "--domain", "x=-1:1", "--output", "net.toml"]).assert().code(2);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}
