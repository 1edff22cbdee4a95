//! An error that is too small to show in one row is caught where many neurons or many points share it.

use crate::support::seeded;
use spikewalk::scenario::{Columns, Table};
use spikewalk::{
    Control, Expectation, Instance, Mode, Outcome, Quantity, Report, Scenario, Settings, Study, Sweep,
    SweepOptions, SweepSummary, Verdict,
};

const NEURONS: usize = 400;

/// Every neuron of this ring has q = 1/2: it gets 0.75 from outside and a quarter from its neighbour.
fn ring() -> Instance {
    let neuron = |at| format!("{{ name = \"n{at}\", rate = 2, excitation = 0.75 }},");
    let synapse = |at| format!("{{ from = \"n{at}\", to = \"n{}\", excite = 0.25 }},", (at + 1) % NEURONS);
    let (neurons, synapses): (String, String) = (0..NEURONS).map(|at| (neuron(at), synapse(at))).unzip();
    let text = format!("model = \"gelenbe\"\nneurons = [{neurons}]\nsynapses = [{synapses}]");
    Scenario::parse(&text, ".").unwrap().build(&[]).unwrap()
}

/// Validates the ring against a theory whose q is too high by `error(neuron)`.
fn validate(error: impl Fn(usize) -> f64, seed: u64) -> Outcome {
    let rows: String = (0..NEURONS).map(|at| format!("n{at},{}\n", 0.5 + error(at))).collect();
    let table = Table::parse("theory", &format!("name,q\n{rows}"), Columns::default()).unwrap();
    let (expectation, settings) =
        (Expectation::new(table).unwrap(), Settings { precision: Some(0.02), ..seeded(seed) });
    let study = Study { expectation: Some(&expectation), ..Study::new(Mode::Validate, &settings) };
    study.execute(&ring(), Control::default()).unwrap()
}

#[test]
fn a_bias_that_all_neurons_share_is_caught_and_measured() {
    assert_eq!(validate(|_| 0.0, 1).verdict, Some(Verdict::Agree));
    let outcome = validate(|_| 0.004, 2);
    assert_eq!(outcome.verdict, Some(Verdict::Disagree));
    let bias = outcome.findings[0].bias.unwrap();
    assert!((bias.size - 0.004).abs() < bias.high - bias.low && bias.low > 0.0, "{bias:?}");
}

#[test]
fn errors_of_either_sign_are_caught_and_measured() {
    let outcome = validate(|at| if at % 2 == 0 { 0.008 } else { -0.008 }, 3);
    assert_eq!(outcome.verdict, Some(Verdict::Disagree));
    let finding = &outcome.findings[0];
    assert!(
        finding.subject.contains("root-mean-square") && (finding.estimate.unwrap() - 0.008).abs() < 0.002,
        "{finding}"
    );
}

fn sweep(scenario: &Scenario, axis: &str) -> SweepSummary {
    let options = SweepOptions { vary: vec![axis.parse().unwrap()], ..SweepOptions::default() };
    let settings = Settings { precision: Some(0.02), ..seeded(4) };
    Sweep::new(scenario, &[], &settings, &options).unwrap().collect(Control::default()).unwrap().summary
}

#[test]
fn a_sweep_disagrees_when_its_points_share_an_error_that_none_shows_alone() {
    // At a memory of W the square root of 2 comes out too high by about 0.53 / W.
    let text = spikewalk::examples::find("square-root")
        .unwrap()
        .text
        .replace("model = \"eisman\"", "model = \"eisman\"\nmemory = 48");
    let summary = sweep(&Scenario::parse(&text, ".").unwrap(), "x=1.9:2.1:200");
    assert_eq!((summary.verdict, summary.counts.agree), (Some(Verdict::Disagree), 200));
    let ratio =
        summary.findings.iter().find(|finding| finding.subject.contains(Quantity::Ratio.name())).unwrap();
    let bias = ratio.bias.unwrap();
    assert!((bias.size + 0.53 / 48.0).abs() < bias.high - bias.low, "{ratio}");
}

#[test]
fn only_an_estimate_that_matches_another_equilibrium_is_excused() {
    // The equilibria are at the frequencies 0.960 and 0.097. With so short a memory the net hops between them.
    let text = format!(
        r#"model = "eisman"
        memory = 4
        inputs = [{{ name = "x", frequency = 0.1 }}, {{ name = "y", frequency = 0.03 }}]
        neurons = [{{ name = "a", threshold = 4, initial = 0.9 }}]
        axons = [{}{{ from = "x", to = "a", weight = 4 }}, {{ from = "y", to = "a", weight = -4 }}]"#,
        r#"{ from = "a", to = "a", weight = 1 }, "#.repeat(5)
    );
    let outcome = spikewalk::validate(&Scenario::parse(&text, ".").unwrap(), &seeded(1)).unwrap();
    assert_eq!(outcome.verdict, Some(Verdict::Disagree), "{:?}", outcome.reason);
}

#[test]
fn a_users_formula_is_judged_over_a_whole_sweep() {
    let queue = crate::support::scenario(
        "model = 'gelenbe'\nparameters = { load = 0.5 }
         neurons = [{ name = 'a', rate = 1, excitation = 'load', firing_intervals = 'fixed' }]",
    );
    let judge = |formula: &str| {
        let table =
            Table::parse("theory", &format!("name,potential\na,{formula}\n"), Columns::default()).unwrap();
        let (vary, expectation) =
            (vec!["load=0.1:0.8:8".parse().unwrap()], Some(Expectation::new(table).unwrap()));
        let options = SweepOptions { vary, expectation, ..SweepOptions::default() };
        Sweep::new(&queue, &[], &seeded(5), &options).unwrap().collect(Control::default()).unwrap()
    };
    // Pollaczek and Khinchine's mean for fixed service, and that for exponential service.
    for (formula, verdict) in
        [("load + load^2 / (2 * (1 - load))", Verdict::Agree), ("load / (1 - load)", Verdict::Disagree)]
    {
        let outcome = judge(formula);
        assert_eq!(outcome.summary.verdict, Some(verdict));
        // The page shows where the formula holds, and by how much it misses.
        let report = Report::of_sweep(&outcome);
        let figure = |name: &str| &report.figures().iter().find(|figure| figure.name == name).unwrap().svg;
        assert!(figure("verdicts").contains(verdict.word()));
        assert_eq!(figure("potential-difference").contains("differs"), verdict == Verdict::Disagree);
    }
    assert!(judge("load / (1 - lod)").summary.failure().unwrap().contains("did you mean `load`"));
}

#[test]
fn a_sweeps_page_draws_the_chosen_rows() {
    let chain = crate::support::scenario(
        "model = 'gelenbe'\nparameters = { x = 0.5, y = 2 }
         populations = [{ name = 'n', size = 9, rate = 'y', excitation = 'x' }]
         neurons = [{ name = 'z', rate = 'y', excitation = 'x' }]
         outputs = [{ name = 'twice', value = '2 * q(z)' }]",
    );
    let titles = |axes: &[&str], items: &[&str]| {
        let vary = axes.iter().map(|axis| axis.parse().unwrap()).collect();
        let options = SweepOptions { vary, mode: Mode::Solve, ..SweepOptions::default() };
        let sweep = Sweep::new(&chain, &[], &Settings::default(), &options).unwrap();
        let plotted = spikewalk::Plotted::new(items, &sweep).map_err(|error| error.to_string())?;
        let report = Report::of_sweep_with(&sweep.collect(Control::default()).unwrap(), &plotted);
        Ok::<Vec<_>, String>(report.figures().iter().map(|figure| figure.title.clone()).collect())
    };
    let (line, plane) = (&["x=0.1:1:4"][..], &["x=0.1:1:4", "y=2,3"][..]);
    assert_eq!(titles(line, &["potential"]).unwrap(), ["Mean potential"]);
    assert_eq!(titles(line, &["z"]).unwrap(), ["Share of time excited", "Mean potential", "Firing rate"]);
    let expected = ["twice", "twice: map", "potential(z)", "potential(z): map"];
    assert_eq!(titles(plane, &["potential(z)", "twice"]).unwrap(), expected);
    assert!(titles(line, &["loss(z)"]).unwrap_err().contains("quantities"));
    assert!(titles(line, &["q(nobody)"]).unwrap_err().contains("no rows of \"q(nobody)\""));
}
