//! Traces and distributions, against the closed forms of one neuron.

use crate::support::{example, seeded};
use spikewalk::{Change, Control, Settings, Trace, TraceOptions};

#[test]
fn a_trace_accounts_for_every_unit_and_fires_at_the_true_rate() {
    let instance = example("bipolar", &[]);
    let options = TraceOptions {
        replicas: None,
        neurons: vec!["minus".into()],
        time: 1e5,
        warmup: 50.0,
        seed: Some(1),
        spikes_only: false,
    };
    let mut changes: Vec<Change> = Vec::new();
    let keep = |change| {
        changes.push(change);
        true
    };
    Trace::new(&instance, &options).unwrap().stream(Control::default(), keep).unwrap();

    assert_eq!((changes[0].time, changes[0].event), (50.0, "start"));
    for [before, after] in changes.array_windows() {
        let step = if after.event == "raise" { -1 } else { 1 };
        assert!(
            after.name == "minus" && after.time >= before.time && after.potential == before.potential + step
        );
    }
    // 0.2 spikes per unit of time, give or take five standard deviations of a Poisson count.
    let spikes = changes.iter().filter(|change| change.event == "spike").count();
    assert!(spikes.abs_diff(20_000) < 700, "{spikes}");
}

#[test]
fn potentials_are_geometric_and_a_queues_departures_are_poisson() {
    // The widths bound the errors below, so they need enough replicas to be steady themselves.
    let settings = Settings { replicas: Some(32), ..seeded(1) };
    let found = spikewalk::distribution(
        &example("jackson", &[]),
        &["terminal".into()],
        &settings,
        Control::default(),
    );
    let results = found.unwrap().results;
    assert!(results.len() >= 16);
    for row in results {
        // The terminal is an M/M/1 queue at q = 0.2, so by Burke's theorem it fires at Poisson rate 4.
        let truth = match (row.quantity, row.statistic) {
            ("interval", _) => -(1.0 - row.at).ln() / 4.0,
            (_, "tail") => 0.2_f64.powf(row.at),
            _ => (0..).find(|&k| 1.0 - 0.2_f64.powi(k + 1) >= row.at).unwrap().into(),
        };
        let (low, high) = (row.low.unwrap(), row.high.unwrap());
        assert!((row.estimate - truth).abs() <= high - low + 1e-3 * truth, "{row:?} against {truth}");
        assert!(high - low <= if row.quantity == "interval" { 0.1 * truth } else { 1.0 }, "{row:?}");
        assert!(row.quantity == "interval" || (row.theory.unwrap() - truth).abs() < 1e-12);
    }
}
