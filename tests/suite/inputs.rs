//! Nets from rounded numbers, from other tools' files and from code give the right values.

use crate::support::{row, scenario, seeded, spikewalk};
use spikewalk::{
    Expectation, Quantity, Scenario, Verdict,
    model::{eisman, gelenbe::Neuron},
    scenario::{Column, EismanBuilder, GelenbeBuilder, Table},
};

const ROUNDED: &str = "model = 'gelenbe'
    parameters = { r = 2 }
    neurons = [{ name = 'a', rate = 1, initial = 5 }, { name = 'b', rate = 'r' }]
    synapses = [
        { from = 'a', to = 'b', excite = 0.666666 },
        { from = 'a', to = 'a', excite = 0.333333 },
        { from = 'b', to = 'a', excite = 1 },
    ]";

#[test]
fn a_net_with_rounded_probabilities_is_closed() {
    let outcome = spikewalk::validate(&scenario(ROUNDED), &seeded(1)).unwrap();
    // By Gordon and Newell, each unit at b weighs 1/3, and a is empty only when all five are there.
    let empty = 3_f64.powi(-5) / (0..=5).map(|units| 3_f64.powi(-units)).sum::<f64>();
    assert!((row(&outcome, "a", Quantity::Q).theory.unwrap() - (1.0 - empty)).abs() < 1e-9);
    assert_eq!(outcome.verdict, Some(Verdict::Agree));
}

#[test]
fn floating_point_rounding_leaves_a_net_closed() {
    let text = "model = 'gelenbe'
        neurons = [{ name = 'a', rate = 1, initial = 5 }]
        synapses = [
            { from = 'a', to = 'a', excite = 0.7 },
            { from = 'a', to = 'a', excite = 0.2 },
            { from = 'a', to = 'a', excite = 0.1 },
        ]";
    let outcome = spikewalk::validate(&scenario(text), &seeded(1)).unwrap();
    assert_eq!(row(&outcome, "a", Quantity::Potential).theory, Some(5.0));
    assert_eq!(outcome.verdict, Some(Verdict::Agree));
}

#[test]
fn a_note_on_the_net_reaches_every_result() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("net.toml"), ROUNDED).unwrap();
    for command in [
        "run --time 10",
        "solve",
        "trace --time 1",
        "solve --sensitivities",
        "sweep --mode solve --vary r=1,2",
        "distribution --neuron b --time 10",
    ] {
        let arguments: Vec<_> = command.split(' ').chain(["net.toml"]).collect();
        let output = spikewalk(&folder, &arguments).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(said.contains("scaled to sum to 1"), "{command}: {said}");
    }
}

#[test]
fn a_gephi_path_goes_both_ways() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("e.csv"),
        "Source,Target,Type,Id\na,b,Undirected,0\nb,c,Undirected,1\n",
    )
    .unwrap();
    let text = "model = 'gelenbe'
        edges = 'e.csv'
        defaults = { rate = 1, excitation = 0.1 }
        wiring = { from = 'Source', to = 'Target', share = 0.5 }";
    let outcome = spikewalk::solve(&Scenario::parse(text, &folder).unwrap()).unwrap();
    for (name, q) in [("a", 1.0 / 6.0), ("b", 4.0 / 15.0), ("c", 1.0 / 6.0)] {
        assert!((row(&outcome, name, Quantity::Q).theory.unwrap() - q).abs() < 1e-12, "{name}");
    }
}

#[test]
fn nets_that_are_built_in_code_validate() {
    let mut net = GelenbeBuilder::new();
    let first = net.neuron("first", Neuron::firing_at(2.0).excitation(1.0));
    let second = net.neuron("second", Neuron::firing_at(2.0));
    net.excite(first, second, 0.5);
    net.output("units", first.potential() + second.potential());
    let outcome = spikewalk::validate(&net.build().unwrap(), &seeded(1)).unwrap();
    assert!((row(&outcome, "units", Quantity::Value).theory.unwrap() - 4.0 / 3.0).abs() < 1e-12);
    assert_eq!(outcome.verdict, Some(Verdict::Agree));

    let mut net = EismanBuilder::new();
    let (x, root) = (net.input("x", eisman::Input::Ratio(2.0)), net.neuron("root", eisman::Neuron::new(1)));
    net.axon(x, root, 1);
    net.axon(root, root, 1);
    net.axon(root, root, -1);
    let outcome = spikewalk::solve(&net.build().unwrap()).unwrap();
    assert!((row(&outcome, "root", Quantity::Ratio).theory.unwrap() - 2_f64.sqrt()).abs() < 1e-9);
}

#[test]
fn a_scenario_behind_a_pointer_is_still_taken() {
    let shared = std::sync::Arc::new(scenario(ROUNDED));
    assert_eq!(spikewalk::solve(&shared).unwrap().notes, spikewalk::solve(&&*shared).unwrap().notes);
}

#[test]
fn expected_values_refuse_names_that_lost_digits() {
    let table = Table::from_iter([("name", Column::from(vec![7.2e17])), ("q", vec![0.5].into())]);
    assert!(Expectation::new(table).unwrap_err().to_string().contains("lost digits"));
}

#[test]
fn samples_without_a_header_are_all_fitted() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("s.txt"), "0 1\n1 2\n2 3\n3 4\n").unwrap();
    let fit = |more: &[&str]| {
        let arguments =
            [&["fit", "s.txt", "--tolerance", "0.1", "-o", "net.toml", "--format", "json"], more].concat();
        spikewalk(&folder, &arguments).output().unwrap()
    };
    assert!(String::from_utf8(fit(&[]).stderr).unwrap().contains("--header"));
    for (header, count) in [("false", 4), ("true", 3)] {
        let summary: serde_json::Value = serde_json::from_slice(&fit(&["--header", header]).stdout).unwrap();
        assert_eq!(summary["samples"]["count"], count, "{summary}");
    }
}
