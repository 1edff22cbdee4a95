//! What a run does about what it has not seen, what it says when it cannot settle, and what its budget bounds.

use crate::support::{row, scenario, seeded};
use crate::trial::honest;
use spikewalk::{
    Amount, Criterion, DoubtKind, Mark, Outcome, Quantity, Remedy, Scenario, Settings, Verdict, run, validate,
};

fn gelenbe(net: &str) -> Scenario {
    scenario(&format!("model = 'gelenbe'\n{net}"))
}

fn on_budget(budget: f64) -> Settings {
    Settings { budget: Some(budget), ..seeded(1) }
}

#[track_caller]
fn assert_covers(outcome: &Outcome, name: &str, quantity: Quantity, truth: f64) {
    // Twice the interval, so that no seed is lucky or unlucky.
    let row = row(outcome, name, quantity);
    assert!((row.estimate.unwrap() - truth).abs() <= row.high.unwrap() - row.low.unwrap(), "{row:?}");
}

#[track_caller]
fn assert_says(outcome: &Outcome, words: &str) {
    assert!(outcome.remarks().iter().any(|remark| remark.contains(words)), "{:?}", outcome.remarks());
}

/// A loop that keeps 99% of its spikes, with more neurons and a rate of arrivals to fill in.
fn quiet_loop(others: &str, arrivals: f64) -> Scenario {
    gelenbe(&format!(
        "neurons = [{{ name = 'a', rate = 1, excitation = {arrivals} }}, {{ name = 'b', rate = 1 }}, {others}]
         synapses = [{{ from = 'a', to = 'b', excite = 1 }}, {{ from = 'b', to = 'a', excite = 0.99 }}]"
    ))
}

#[test]
fn a_quiet_loop_beside_a_busy_neuron_is_run_until_it_has_shown_itself() {
    let outcome =
        validate(&quiet_loop("{ name = 'f', rate = 20, excitation = 10 }", 1e-4), &seeded(1)).unwrap();
    assert_eq!(outcome.verdict, Some(Verdict::Agree));
    assert_covers(&outcome, "a", Quantity::Q, 0.01);
    assert!(row(&outcome, "a", Quantity::Q).low.unwrap() > 0.004);
}

#[test]
fn a_given_time_that_is_too_short_for_a_loop_gets_no_verdict() {
    let net = quiet_loop("", 1e-3);
    let settings = Settings { time: Some(100.0), ..seeded(5) };
    assert_eq!(honest(&net.build(&[]).unwrap(), &settings, 100).verdicts(Verdict::Inconclusive), 100);

    let outcome = validate(&net, &settings).unwrap();
    assert_says(&outcome, r#"a unit that gets to "a", "b" stays for a time of about 200"#);
    assert_eq!(row(&outcome, "a", Quantity::Q).note, Some(Mark::TooShort));
    // The advice must be enough, whether or not the short run happened to see a unit.
    for seed in 0..8 {
        let outcome = validate(&net, &Settings { seed: Some(seed), ..settings.clone() }).unwrap();
        let remedy = &outcome.doubts[0].remedy;
        assert!(matches!(remedy, Some(Remedy::Set { setting: Amount::Time, value }) if *value > 3e3));
        assert_eq!(validate(&net, &outcome.retry().unwrap()).unwrap().verdict, Some(Verdict::Agree));
    }
}

#[test]
fn a_quiet_loop_is_found_inside_a_large_one() {
    let ring = (0..100).map(|at| format!("{{ from = 'n{at}', to = 'n{}', excite = 0.5 }},", (at + 1) % 100));
    let busy = (0..100).map(|at| format!("{{ name = 'n{at}', rate = 1, excitation = 0.1 }},"));
    let net = gelenbe(&format!(
        "neurons = [{} {{ name = 'a', rate = 1 }}, {{ name = 'b', rate = 1 }}]
         synapses = [{} {{ from = 'n0', to = 'a', excite = 1e-5 }}, {{ from = 'a', to = 'b', excite = 1 }},
                     {{ from = 'b', to = 'a', excite = 0.9999 }}, {{ from = 'b', to = 'n0', excite = 1e-4 }}]",
        busy.collect::<String>(),
        ring.collect::<String>()
    ));
    let outcome = validate(&net, &Settings { time: Some(2e3), ..seeded(1) }).unwrap();
    assert_eq!(outcome.verdict, Some(Verdict::Inconclusive));
    assert_says(&outcome, r#"the synapse from "n0" to "a""#);
    assert_covers(&outcome, "a", Quantity::Q, 0.02);
}

#[test]
fn a_synapse_that_was_never_crossed_is_named() {
    let net = gelenbe(
        "defaults = { rate = 1 }
         neurons = [{ name = 'a', initial = 3 }, { name = 'b', rate = 2 }, { name = 'c' }, { name = 'd' }]
         synapses = [
           { from = 'a', to = 'b', excite = '1 - 1e-9' }, { from = 'b', to = 'a', excite = 1 },
           { from = 'a', to = 'c', excite = 1e-9 }, { from = 'c', to = 'a', excite = 3e-9 },
           { from = 'c', to = 'd', excite = '1 - 3e-9' }, { from = 'd', to = 'c', excite = 1 },
         ]",
    );
    let outcome = validate(&net, &on_budget(1e8)).unwrap();
    assert_eq!(outcome.verdict, Some(Verdict::Inconclusive));
    assert_says(&outcome, r#"the synapse from "a" to "c" was never crossed"#);
    assert!(outcome.run.simulated.unwrap().events < 10_000_000, "a hopeless run is given up");
}

#[test]
fn replicas_are_added_where_chance_picks_the_final_state() {
    let net = |left: f64| {
        gelenbe(&format!(
            "defaults = {{ rate = 1 }}
             neurons = [{{ name = 'start', initial = 1 }}, {{ name = 'left' }}, {{ name = 'right' }}]
             synapses = [
               {{ from = 'start', to = 'left', excite = {left} }}, {{ from = 'start', to = 'right', excite = '1 - {left}' }},
               {{ from = 'left', to = 'left', excite = 1 }}, {{ from = 'right', to = 'right', excite = 1 }},
             ]"
        ))
    };
    let outcome = run(&net(0.1), &Settings { precision: Some(0.02), ..seeded(3) }).unwrap();
    assert_covers(&outcome, "left", Quantity::Q, 0.1);
    assert_says(&outcome, "means over runs");
    let simulated = outcome.run.simulated.unwrap();
    assert!(
        simulated.settled && simulated.half_width <= 0.02 && simulated.held_by == Some(Criterion::Replicas)
    );

    // Eight replicas may all go right, and more time would not help.
    for seed in 0..10 {
        let outcome =
            run(&net(0.1), &Settings { replicas: Some(8), budget: Some(1e6), ..seeded(seed) }).unwrap();
        assert_covers(&outcome, "left", Quantity::Q, 0.1);
        assert!(matches!(outcome.doubts[0].remedy, Some(Remedy::Set { setting: Amount::Replicas, .. })));
    }
    // With only one way to go, nothing is left to chance.
    assert!(run(&net(1.0), &seeded(1)).unwrap().run.simulated.unwrap().replicas < 100);
}

#[test]
fn every_doubt_reaches_the_reader() {
    let net = gelenbe(
        "neurons = [{ name = 'a', rate = 1, excitation = 'steps(0: 0.9, 1: 1.08, period = 2)' },
                    { name = 'f', rate = 2e3, excitation = 1e3 }]",
    );
    let outcome = run(&net, &on_budget(4e6)).unwrap();
    assert_says(&outcome, "no steady state");
    assert_says(&outcome, "too short");
    assert!(row(&outcome, "a", Quantity::Potential).note.is_some());
}

#[test]
fn a_catastrophe_that_never_comes_does_not_hide_growth() {
    let net = gelenbe("neurons = [{ name = 'a', rate = 1, excitation = 1.5, batch = 'all' }]");
    let outcome = validate(&net, &on_budget(1e8)).unwrap();
    assert_eq!(outcome.verdict, Some(Verdict::Agree));
    assert_eq!(row(&outcome, "a", Quantity::Potential).note, Some(Mark::Saturated));
}

#[test]
fn no_budget_is_promised_for_a_load_of_exactly_one() {
    let net = gelenbe("neurons = [{ name = 'a', rate = 0.7, inhibition = 0.1, excitation = 0.8 }]");
    let outcome = run(&net, &on_budget(1e8)).unwrap();
    assert_says(&outcome, "no budget is enough");
    assert!(outcome.doubts.iter().all(|doubt| doubt.remedy.is_none()));
}

#[test]
fn a_schedule_is_discarded_with_a_note_or_measured_for_its_own_sake() {
    let net = gelenbe("neurons = [{ name = 'a', rate = 10, excitation = 'steps(0: 6, 5000: 2)' }]");
    let outcome = run(&net, &seeded(1)).unwrap();
    assert_covers(&outcome, "a", Quantity::Q, 0.2);
    assert_says(&outcome, "`warmup` = 0 with `time` = 5000 averages over the schedules");

    // The step in the middle is the same in every replica, so it is no reason for a wide interval.
    let outcome = run(&net, &Settings { warmup: Some(0.0), time: Some(1e4), ..seeded(1) }).unwrap();
    assert_covers(&outcome, "a", Quantity::Q, 0.4);
    assert!(outcome.run.simulated.as_ref().unwrap().half_width < 0.005);
    assert!(matches!(&outcome.doubts[..], [doubt] if doubt.kind == DoubtKind::NoSteadyState));
}

#[test]
fn a_given_budget_bounds_every_run() {
    let net = gelenbe("neurons = [{ name = 'a', rate = 2, excitation = 1 }]");
    let at = |times: &str| Settings { at: Some(times.parse().unwrap()), ..on_budget(1e6) };
    assert!(run(&net, &at("1e9")).unwrap_err().to_string().contains("budget ran out"));
    let long = [
        Settings { replicas: Some(1_000_000), ..at("1000") },
        Settings { time: Some(1e9), ..on_budget(1e6) },
        Settings { warmup: Some(1e9), ..on_budget(1e6) },
    ];
    for settings in long {
        let outcome = run(&net, &settings).unwrap();
        assert!(outcome.run.simulated.as_ref().unwrap().events < 1_100_000 && outcome.failure.is_none());
        assert!(
            matches!(outcome.doubts[0].remedy, Some(Remedy::Set { setting: Amount::Budget, .. })),
            "{outcome:?}"
        );
    }
}

#[test]
fn an_output_over_many_neurons_has_the_interval_of_its_own_values_in_a_transient() {
    let neurons: String =
        (0..400).map(|at| format!("{{ name = 'n{at}', rate = 1, initial = 1 }},")).collect();
    let sum = (0..400).map(|at| format!("q(n{at})")).collect::<Vec<_>>().join(" + ");
    let net =
        gelenbe(&format!("neurons = [{neurons}]\noutputs = [{{ name = 'mean', value = '({sum}) / 400' }}]"));
    let outcome =
        run(&net, &Settings { at: Some("1".parse().unwrap()), replicas: Some(1000), ..seeded(1) }).unwrap();
    // Each neuron is still excited with the chance 1/e, independently.
    let (chance, mean) = ((-1.0_f64).exp(), row(&outcome, "mean", Quantity::Value));
    let expected = 2.0 * 1.96 * (chance * (1.0 - chance) / 400_000.0).sqrt();
    assert!(((mean.high.unwrap() - mean.low.unwrap()) / expected - 1.0).abs() < 0.2, "{mean:?}");
    assert_covers(&outcome, "mean", Quantity::Value, chance);
}
