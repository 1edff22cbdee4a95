//! When `validate` agrees, disagrees or declines, and what `run` declines to report.

use crate::support::{bundled, example, row, scenario, seeded};
use crate::trial;
use spikewalk::{
    Control, Engine, Interrupt, Mark, Mode, Outcome, Progress, Quantity, Scenario, Settings, Study, Verdict,
};

fn neuron(keys: &str) -> Scenario {
    scenario(&format!("model = 'gelenbe'\nneurons = [{{ name = 'a', {keys} }}]"))
}

fn agrees(scenario: &Scenario) -> Outcome {
    let outcome = spikewalk::validate(scenario, &seeded(1)).unwrap();
    assert_eq!(outcome.verdict, Some(Verdict::Agree), "{:?}", outcome.remarks());
    outcome
}

#[test]
fn intervals_cover_and_a_true_theory_stands() {
    for replicas in [None, Some(1)] {
        let settings = Settings { replicas, precision: Some(0.01), ..Settings::default() };
        let tally = trial::honest(&example("bipolar", &[]), &settings, 300);
        // Three standard deviations about 95% of 900 intervals, and of 300 pairs of equal outputs.
        for (quantity, slack) in
            [(Quantity::Q, 0.022), (Quantity::Potential, 0.022), (Quantity::Value, 0.038)]
        {
            let share = tally.covered[&quantity].share();
            assert!((share - 0.95).abs() < slack, "{quantity}: {share}");
        }
        assert!(tally.verdicts(Verdict::Agree) >= 297 && tally.far.share() < 10.0 * trial::FAR);
    }
}

#[test]
fn a_q_that_is_three_precisions_off_is_caught() {
    let settings = Settings { precision: Some(0.01), ..Settings::default() };
    assert!(
        trial::misled(&example("mutual-inhibition", &[]), &settings, 100).verdicts(Verdict::Disagree) >= 95
    );
}

#[test]
fn a_short_run_is_inconclusive_whatever_the_theory() {
    let settings = Settings { time: Some(20.0), replicas: Some(8), ..Settings::default() };
    for trial in [trial::honest, trial::misled] {
        assert_eq!(
            trial(&example("mutual-inhibition", &[]), &settings, 100).verdicts(Verdict::Inconclusive),
            100
        );
    }
}

#[test]
fn a_net_too_near_saturation_says_what_it_needs() {
    let settings = Settings { budget: Some(5e7), ..seeded(1) };
    let outcome = spikewalk::validate(&neuron("rate = 1, excitation = 0.9999"), &settings).unwrap();
    assert_eq!(outcome.verdict, Some(Verdict::Inconclusive));
    assert!(outcome.retry().unwrap().budget > settings.budget, "{:?}", outcome.doubts);
    assert!(outcome.run.simulated.unwrap().events < 50_000_000);
}

#[test]
fn the_warm_up_copes_with_a_heavy_load_and_a_far_start() {
    let warmup = |outcome: Outcome| outcome.run.simulated.unwrap().warmup;
    // The relaxation time at q = 0.99 is 1 / (1 − √q)², about 40,000.
    let loaded = neuron("rate = 1, excitation = 0.99");
    let run = |seed| spikewalk::validate(&loaded, &Settings { budget: Some(2e8), ..seeded(seed) }).unwrap();
    let outcomes: Vec<_> = (0..10).map(run).collect();
    assert!(outcomes.iter().all(|outcome| outcome.verdict == Some(Verdict::Agree)));
    assert!(outcomes.into_iter().map(warmup).sum::<f64>() / 10.0 > 2.0 * 4e4);
    assert!(warmup(agrees(&neuron("rate = 1, excitation = 0.5, initial = 50000"))) > 1e5);
}

#[test]
fn a_backlog_that_moves_downstream_is_outlasted_or_else_reported() {
    // `b` starts empty, but gets the units of `a` faster than it fires them. The sizes span more than a doubling,
    // so the backlog ends at every phase of the warm-up's stages.
    for initial in (1000..2200).step_by(60) {
        let tandem = scenario(&format!(
            "model = 'gelenbe'
             neurons = [{{ name = 'a', rate = 2, excitation = 0.3, initial = {initial} }}, {{ name = 'b', rate = 0.7 }}]
             synapses = [{{ from = 'a', to = 'b', excite = 1 }}]"
        ));
        let run = |warmup| spikewalk::validate(&tandem, &Settings { warmup, ..seeded(initial) }).unwrap();
        // The backlog falls by 0.7 − 0.3 units in each unit of time.
        let drained = initial as f64 / 0.4;
        let automatic = run(None);
        assert_eq!(automatic.verdict, Some(Verdict::Agree), "{initial}: {:?}", automatic.remarks());
        assert!(automatic.run.simulated.unwrap().warmup > drained, "{initial}");
        assert_eq!(run(Some(0.8 * drained)).verdict, Some(Verdict::Inconclusive), "{initial}");
    }
}

#[test]
fn the_warm_up_waits_for_slow_neurons_delays_and_schedules() {
    let net = |a: &str, synapse: &str| {
        scenario(&format!(
            "model = 'gelenbe'
             neurons = [{{ name = 'a', {a} }}, {{ name = 'b', rate = 2, excitation = 0.2 }}]
             synapses = [{{ from = 'a', to = 'b', excite = 1, {synapse} }}]"
        ))
    };
    agrees(&net("rate = 0.02, excitation = 0.01", "delay = 0"));
    agrees(&net("rate = 2, excitation = 1", "delay = 20000"));
    agrees(&net("rate = 2, excitation = 'steps(0: 0.1, 200000: 1)'", "delay = 0"));
}

#[test]
fn a_growing_potential_never_gets_a_mean() {
    let settings = Settings { budget: Some(5e7), ..seeded(1) };
    for (excitation, mark) in [(1.0, Mark::Unsettled), (1.000_01, Mark::Unsettled), (1.05, Mark::Saturated)] {
        let outcome =
            spikewalk::run(&neuron(&format!("rate = 1, excitation = {excitation}")), &settings).unwrap();
        let potential = row(&outcome, "a", Quantity::Potential);
        assert_eq!(
            (potential.estimate, potential.high, potential.note),
            (None, None, Some(mark)),
            "{excitation}"
        );
        assert!(row(&outcome, "a", Quantity::Q).estimate.unwrap() > 0.99);
    }
}

#[test]
fn an_overload_is_told_long_before_the_end() {
    let (instance, interrupt) = (neuron("rate = 1, excitation = 1.2").build(&[]).unwrap(), Interrupt::new());
    let progress = |progress: Progress| {
        assert!(progress.events < 100_000_000);
        if progress.growing == 1 {
            interrupt.raise();
        }
    };
    let settings = Settings { time: Some(1e14), ..seeded(1) };
    let control = Control { interrupt: &interrupt, progress: &progress };
    let outcome = Study::new(Mode::Run, &settings).execute(&instance, control).unwrap();
    assert_eq!(row(&outcome, "a", Quantity::Potential).note, Some(Mark::Saturated));
}

#[test]
fn a_time_that_would_take_years_is_refused() {
    let settings = Settings { time: Some(1.0), ..seeded(1) };
    let error = spikewalk::run(&neuron("rate = 1e100, excitation = 1e99"), &settings).unwrap_err();
    assert!(error.to_string().contains("ask for less time"), "{error}");
}

#[test]
fn a_rise_that_a_rare_catastrophe_ends_is_not_growth() {
    let outcome = agrees(&neuron("rate = 1, excitation = 2, inhibition = 0.001, batch = 'all'"));
    assert!(row(&outcome, "a", Quantity::Potential).estimate.unwrap() > 800.0);
}

#[test]
fn a_neuron_never_seen_excited_has_an_interval_that_holds_its_q() {
    let outcome = agrees(&neuron("rate = 1, excitation = 1e-30"));
    let q = row(&outcome, "a", Quantity::Q);
    assert!(q.estimate == Some(0.0) && q.low == Some(0.0) && 1e-30 < q.high.unwrap());
}

#[test]
fn a_net_in_which_nothing_fires_ends_with_its_time_counted() {
    for engine in [Engine::Auto, Engine::Queue] {
        let settings = Settings { time: Some(1e15), engine: Some(engine), ..seeded(1) };
        let outcome = spikewalk::validate(&neuron("rate = 1"), &settings).unwrap();
        assert_eq!(
            (outcome.verdict, row(&outcome, "a", Quantity::Q).estimate),
            (Some(Verdict::Agree), Some(0.0))
        );
        assert_eq!(outcome.run.simulated.unwrap().time, 1e15);
    }
}

#[test]
fn symmetric_neurons_get_the_same_estimates() {
    let outcome = agrees(&scenario(
        "model = 'gelenbe'
         neurons = [{ name = 'a', rate = 1, excitation = 0.6 }, { name = 'b', rate = 1, excitation = 0.6 }]
         synapses = [{ from = 'a', to = 'b', inhibit = 0.9 }, { from = 'b', to = 'a', inhibit = 0.9 }]",
    ));
    let [a, b] = ["a", "b"].map(|name| row(&outcome, name, Quantity::Q));
    assert!(a.low < b.high && b.low < a.high && a.estimate != b.estimate);
}

#[test]
fn the_asked_precisions_are_reached() {
    let settings = Settings { precision: Some(0.004), output_precision: Some(0.003), ..seeded(1) };
    let outcome = spikewalk::run(&Scenario::load(bundled("bipolar")).unwrap(), &settings).unwrap();
    for row in outcome.results.iter() {
        let limit = [(Quantity::Q, 0.004), (Quantity::Value, 0.003)]
            .into_iter()
            .find(|limit| limit.0 == row.quantity);
        assert!(limit.is_none_or(|limit| row.high.unwrap() - row.low.unwrap() <= 2.0 * limit.1), "{row:?}");
    }
}

#[test]
fn an_inconclusive_run_is_retried_without_reading_its_reason() {
    let net = neuron("rate = 1, excitation = 0.9");
    let mut outcome = spikewalk::validate(&net, &Settings { time: Some(50.0), ..seeded(1) }).unwrap();
    assert!(outcome.doubts.iter().any(|doubt| doubt.kind == spikewalk::DoubtKind::Unsettled));
    for _ in 0..6 {
        let Some(longer) = outcome.retry() else { break };
        outcome = spikewalk::validate(&net, &longer).unwrap();
    }
    assert_eq!((outcome.verdict, outcome.retry()), (Some(Verdict::Agree), None));
}

#[test]
fn a_refusal_has_a_kind_and_is_worded_for_each_front_end() {
    use spikewalk::{FrontEnd, RefusalKind};
    let periodic = neuron("rate = 1, excitation = \"steps(0: 0.2, 1: 0.4, period = 2)\"");
    let no_theory = spikewalk::solve(&periodic).unwrap_err();
    assert_eq!(no_theory.kind(), Some(RefusalKind::NoTheory));
    assert!(no_theory.worded_for(FrontEnd::CommandLine).to_string().ends_with("--at"));

    let bad = spikewalk::run(&periodic, &Settings { output_precision: Some(-1.0), ..seeded(1) }).unwrap_err();
    assert_eq!(bad.kind(), Some(RefusalKind::BadSetting));
    assert!(!bad.worded_for(FrontEnd::Python).to_string().contains("--"));
}
