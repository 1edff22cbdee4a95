//! `distribution --down-to` against closed forms and exact chains.

use crate::random::tails::{RANDOM, Trial, covers, ratio};
use crate::support::{example, scenario, seeded};
use spikewalk::{
    Control, Distribution, DistributionOptions, DoubtKind, Error, Instance, Interrupt, Mark, Progress,
    RefusalKind, Report, Settings, Statistic,
};

const QUEUE: &str = "neurons = [{ name = 'a', rate = 2, excitation = 1 }]";

fn build(net: &str) -> Instance {
    scenario(&format!("model = 'gelenbe'\n{net}")).build(&[]).unwrap()
}

fn options(share: f64) -> DistributionOptions {
    DistributionOptions { neurons: vec!["a".into()], down_to: Some(share), ..Default::default() }
}

/// Intervals of ±20%, which keep the tests quick.
fn coarse(seed: u64) -> Settings {
    Settings { precision: Some(0.01), ..seeded(seed) }
}

fn descend(net: &str, share: f64, settings: &Settings) -> Distribution {
    spikewalk::distribution_with(&build(net), &options(share), settings, Control::default()).unwrap()
}

fn rows<'a>(found: &'a Distribution, statistic: &str) -> Vec<&'a Statistic> {
    found.results.iter().filter(|row| row.statistic == statistic).collect()
}

/// Holds an unmarked row against the truth, to twice its interval.
#[track_caller]
fn assert_near(row: &Statistic, truth: f64) {
    let width = (row.high.unwrap() / row.low.unwrap()).ln();
    assert!(
        row.note.is_none() && width < 0.45 && (row.estimate / truth).ln().abs() <= width,
        "{row:?} against {truth}"
    );
}

#[test]
fn an_overflow_behind_a_bottleneck_has_the_geometric_tail() {
    let net = "neurons = [{ name = 'slow', rate = 1.25, excitation = 1 }, { name = 'a', rate = 2 }]
               synapses = [{ from = 'slow', to = 'a', excite = 1 }]";
    let found = descend(net, 1e-9, &coarse(1));
    let tails = rows(&found, "tail");
    for row in &tails {
        assert_near(row, 0.5f64.powf(row.at));
        assert!((row.theory.unwrap() / 0.5f64.powf(row.at) - 1.0).abs() < 1e-9);
    }
    let [.., before, last] = tails[..] else { panic!("{tails:?}") };
    assert!(before.estimate > 1e-9 && last.estimate <= 1e-9 && found.doubts.is_empty());
    // That takes a guide that has learnt to watch the slow neuron.
    assert!(found.run.simulated.as_ref().unwrap().events < 40_000_000);
    assert!(Report::of_distribution(&found).figures().iter().any(|figure| figure.name == "tails"));
}

#[test]
fn fixed_firing_loses_what_the_embedded_chain_says() {
    let (load, capacity) = (0.5_f64, 16);
    let net =
        "neurons = [{ name = 'a', rate = 1, excitation = 0.5, capacity = 16, firing_intervals = 'fixed' }]";
    // The chance of more than `count` arrivals in one interval, and the law of the queue without a capacity.
    let poisson = |count: usize| (1..=count).fold((-load).exp(), |term, k| term * load / k as f64);
    let more_than = |count: usize| (count + 1..count + 30).map(poisson).sum::<f64>();
    let mut law = vec![1.0 - load];
    for level in 0..60 {
        let rising: f64 = (0..=level).map(|from| law[from] * more_than(level + 1 - from.max(1))).sum();
        law.push(rising / poisson(0));
    }
    let beyond: f64 = law[capacity..].iter().sum();
    let loss = (1.0 - load) * beyond / (1.0 - load * beyond);

    let found = descend(net, 1e-12, &coarse(2));
    let full = *rows(&found, "tail").last().unwrap();
    assert!(full.at == 16.0 && loss < 1e-8);
    // Poisson arrivals see the time averages.
    [full, rows(&found, "loss")[0]].into_iter().for_each(|row| assert_near(row, loss));
}

#[test]
fn each_copy_draws_the_rest_of_a_running_interval_afresh() {
    // A queue with gamma arrivals has the tail q·σ^(k − 1), where σ is the least root of σ = A(1 − σ).
    let net = "neurons = [{ name = 'a', rate = 1, excitation = 0.5, excitation_intervals = 'gamma(4)' }]";
    let root = (0..1000).fold(0.0_f64, |root, _| (1.0 + (1.0 - root) / 2.0).powi(-4));
    let found = descend(net, 1e-8, &coarse(3));
    rows(&found, "tail").into_iter().for_each(|row| assert_near(row, 0.5 * root.powf(row.at - 1.0)));
}

#[test]
fn random_nets_have_the_tails_of_their_exact_theories() {
    let trials: Vec<_> = RANDOM.iter().flat_map(|family| Trial::all(family, 0..2, 1e-4)).collect();
    let unmarked: Vec<_> = trials.iter().flat_map(Trial::unmarked).collect();
    assert!(trials.iter().filter(|trial| trial.deepest().note.is_some()).count() <= trials.len() / 5);
    assert!(unmarked.iter().all(|row| (ratio(row) - 1.0).abs() < 0.3));
    // The rows of one net miss together, so this is three standard errors below 95%.
    assert!(unmarked.iter().filter(|row| covers(row)).count() as f64 >= 0.8 * unmarked.len() as f64);
}

#[test]
fn the_threads_change_nothing() {
    let on = |threads| descend(QUEUE, 1e-5, &Settings { threads: Some(threads), ..coarse(4) });
    assert_eq!(rows(&on(1), "tail"), rows(&on(3), "tail"));
}

#[test]
fn rows_that_the_budget_does_not_reach_are_marked() {
    let found = descend(QUEUE, 1e-12, &Settings { budget: Some(1e6), ..coarse(5) });
    let tails = rows(&found, "tail");
    assert_near(tails[2], 0.125);
    assert_eq!(tails.last().unwrap().note, Some(Mark::NotResolved));
    assert!(tails.is_sorted_by_key(|row| row.note.is_some()));
    assert!(found.doubts.iter().any(|doubt| doubt.kind == DoubtKind::Unsettled && doubt.remedy.is_some()));
}

#[test]
fn rows_that_an_unseen_burst_or_phase_would_decide_are_marked() {
    // Either makes `a` reach 10 a thousand times as often as its usual input does.
    let burst = "neurons = [{ name = 'a', rate = 1, excitation = 0.05, capacity = 10 },
                            { name = 'b', rate = 9, excitation = 1e-10, excitation_batch = 30, capacity = 30 }]
                 synapses = [{ from = 'b', to = 'a', excite = 1 }]";
    let phase =
        "neurons = [{ name = 'a', rate = 1, excitation = 'switching(1e11: 0.05, 50: 2)', capacity = 10 }]";
    for (net, cause) in [(burst, " b, so"), (phase, "cycles of the rates of a")] {
        let found = descend(net, 1e-15, &Settings { budget: Some(4e6), time: Some(1e5), ..coarse(9) });
        assert_eq!(rows(&found, "loss")[0].note, Some(Mark::NotResolved));
        assert!(found.doubts.iter().any(|doubt| doubt.cause.contains(cause)), "{:?}", found.doubts);
    }
}

#[test]
fn a_loss_far_past_the_last_tail_gets_an_upper_bound() {
    let found =
        descend("neurons = [{ name = 'a', rate = 2, excitation = 1, capacity = 200 }]", 1e-4, &coarse(6));
    let loss = rows(&found, "loss")[0];
    assert!(loss.estimate.is_nan() && loss.note == Some(Mark::NotResolved), "{loss:?}");
    assert!(loss.theory < loss.high && loss.high < Some(2e-4), "{loss:?}");
}

#[test]
fn the_tail_ends_where_the_wiring_ends_it() {
    // Of the 8 units in this ring, `a` holds k with a chance in proportion to 4^−k.
    let ring = "neurons = [{ name = 'a', rate = 4 }, { name = 'b', rate = 1, initial = 8 }]
                synapses = [{ from = 'a', to = 'b', excite = 1 }, { from = 'b', to = 'a', excite = 1 }]";
    let found = descend(ring, 1e-12, &coarse(7));
    let last = *rows(&found, "tail").last().unwrap();
    assert_eq!(last.at, 8.0);
    assert_near(last, 0.25f64.powi(8) / (0..=8).map(|level| 0.25f64.powi(level)).sum::<f64>());

    let unfed = descend("neurons = [{ name = 'a', rate = 1, initial = 3 }]", 1e-12, &coarse(7));
    assert_eq!(rows(&unfed, "tail").iter().map(|row| row.high).collect::<Vec<_>>(), [Some(0.0)]);
    let overloaded = descend("neurons = [{ name = 'a', rate = 1, excitation = 3 }]", 1e-12, &coarse(7));
    assert!(
        rows(&overloaded, "tail").is_empty()
            && overloaded.notes.iter().any(|it| it.contains("no steady law"))
    );
}

#[test]
fn what_has_no_rare_tail_is_refused() {
    let refusal = |instance: &Instance, options: DistributionOptions| {
        spikewalk::distribution_with(instance, &options, &seeded(1), Control::default()).unwrap_err().kind()
    };
    for share in [0.0, -1e-9, 1.0, 1e12, 1e-200, f64::NAN] {
        assert_eq!(refusal(&build(QUEUE), options(share)), Some(RefusalKind::BadSetting), "{share}");
    }
    let all = || DistributionOptions { neurons: Vec::new(), ..options(1e-9) };
    assert_eq!(refusal(&example("square-root", &[]), all()), Some(RefusalKind::Unsupported));
    let crowd = build("populations = [{ name = 'p', size = 17, rate = 2, excitation = 1 }]");
    assert_eq!(refusal(&crowd, all()), Some(RefusalKind::Limit));
}

#[test]
fn an_interrupt_ends_the_splitting() {
    let interrupt = Interrupt::new();
    // The ordinary run is over long before this many events.
    let progress = |progress: Progress| {
        if progress.events > 1_000_000 {
            interrupt.raise();
        }
    };
    let control = Control { interrupt: &interrupt, progress: &progress };
    let result = spikewalk::distribution_with(&build(QUEUE), &options(1e-100), &coarse(8), control);
    assert!(matches!(result, Err(Error::Interrupted)));
}
