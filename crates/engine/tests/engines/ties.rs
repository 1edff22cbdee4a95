//! Events that coincide by design do so in any unit of time.

use crate::support::*;
use spikewalk_engine::{Cause, Replica};
use spikewalk_model::gelenbe::{Features, Network, Neuron, Shape, Timing};
use std::f64::consts::PI;

const UNITS: [f64; 9] = [1.0, 10.0, 0.1, 3.0, 7e-3, PI, 86_400.0, 1e-9 / 3.0, 1.7e12];
const FIXED: Timing = Timing::Renewal(Shape::Fixed);

/// A neuron with room for one unit, which takes `service` to fire it.
fn server(service: f64, excitation: f64, timing: Timing) -> Neuron {
    let features = Features { capacity: Some(1), firing: FIXED, excitation: timing, ..Features::default() };
    Neuron::new(service.recip(), excitation, 0.0).with(features)
}

/// Asserts that the events up to a time are the same in every unit, and returns how many units were lost.
#[track_caller]
fn losses_in_every_unit(build: impl Fn(f64) -> Network, time: f64) -> usize {
    let course = |unit: f64| -> Vec<_> {
        trace(&build(unit), &[time * unit]).iter().map(|event| (event.neuron, event.cause)).collect()
    };
    let first = course(1.0);
    UNITS.iter().for_each(|&unit| assert!(course(unit) == first, "the unit {unit} changes the events"));
    first.iter().filter(|event| matches!(event.1, Cause::Raised { lost: 1, .. })).count()
}

#[test]
fn a_firing_makes_room_for_the_arrival_that_coincides_with_it() {
    for (unit, kind) in UNITS.into_iter().flat_map(|unit| KINDS.map(|kind| (unit, kind))) {
        let net = net([server(unit, 10.0 / unit, FIXED)], &[]);
        let runs = Runs::steady(&net, kind, 1000.0 * unit);
        assert!(runs.tallies.iter().all(|tally| tally.means[runs.probes.excited(0)] > 1.0 - 1e-12), "{unit}");
    }
}

#[test]
fn unrelated_parts_of_a_net_each_keep_their_ties() {
    let build = |unit: f64| {
        net([server(0.3 * unit, 10.0 / unit, FIXED), server(PI * unit, 7.0 / (PI * unit), FIXED)], &[])
    };
    // Up to time 3000, the first loses 2 of every 3 of its 30,000 arrivals, and the second 6 of 7 of 6,684.
    assert_eq!(losses_in_every_unit(build, 3000.0), 20_000 + 6684 - 955);
}

#[test]
fn delays_add_up_exactly_from_a_random_start() {
    // The first neuron's spikes are at least 0.3 apart, so the second has always just made room.
    let build = |unit: f64| {
        let queue = Neuron::new(1.0 / (0.3 * unit), 3.0 / unit, 0.0).with(firing(Shape::Fixed));
        net([queue, server(0.1 * unit + 0.2 * unit, 0.0, FIXED)], &[delayed(0, 1, 0.7 * unit, Shape::Fixed)])
    };
    assert_eq!(losses_in_every_unit(build, 5000.0), 0);
}

#[test]
fn replayed_times_coincide_with_fixed_intervals() {
    for start in [0.0, 0.1, 0.012_345_678_901_234_5] {
        let build = |unit: f64| {
            let times = (0..3000).map(|count| (start + 0.1 * f64::from(count)) * unit).collect();
            net([server(0.3 * unit, 0.0, Timing::Replay(times))], &[])
        };
        assert_eq!(losses_in_every_unit(build, 400.0), 2000, "from {start}");
    }
}

#[test]
fn a_run_includes_the_events_at_its_end_however_it_is_cut() {
    for unit in UNITS {
        let counter = Neuron::new(0.0, 1.0 / (0.7 * unit), 0.0);
        let net = net([counter.with(Features { excitation: FIXED, ..Features::default() })], &[]);
        let mut replica = Replica::new(&net, SEED).unwrap();
        for count in 1..=7000 {
            replica.run_for(0.001 * unit, &CALM).unwrap();
            assert_eq!(replica.potentials(), [count / 700], "in the unit {unit}");
        }
    }
}
