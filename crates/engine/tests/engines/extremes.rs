//! Rates, counts and lengths at which simulators are known to go wrong.

use crate::support::*;
use spikewalk_engine::{Kind, Replica};
use spikewalk_model::gelenbe::{Delay, Features, Link, Neuron, Shape};
use spikewalk_stats::{Halt, Interrupt, Simulator, Tally};

#[test]
fn rates_nine_decades_apart_keep_their_intervals_over_a_long_run_and_drain() {
    // Each of the slow neuron's units keeps the quick one excited for a mean of 1e-9.
    let slow = Neuron { initial: 50_000, ..Neuron::new(1.0, 0.0, 0.0) };
    let net = net([slow, Neuron::new(1e9, 0.0, 0.0)], &links(&[(0, 1, 1.0, 0.0)]));
    let runs = Runs::of(&net, Kind::Queue, 16, |replica, tally| replica.advance(1e5, tally, &CALM).unwrap());
    runs.check_q(&[0.5, 0.5e-9]);

    let events = trace(&net, &[1e5]);
    assert!(events.is_sorted_by(|a, b| a.time <= b.time));
    assert_eq!((events.len(), events[events.len() - 1].potential), (150_000, 0));
}

#[test]
fn potentials_and_steps_count_past_32_bits() {
    let full = net([Neuron { initial: u32::MAX, ..Neuron::new(1.0, 3.0, 0.0) }], &[]);
    // One neuron keeps its units for ever, through a stretch of 2⁴⁰ ticks of the other's clock.
    let still = net([Neuron { initial: 3, ..Neuron::default() }, Neuron::new(1.0, 0.0, 0.0)], &[]);
    for kind in KINDS {
        let runs =
            Runs::of(&full, kind, 32, |replica, tally| replica.sample(1e4, &mut tally.means, &CALM).unwrap());
        runs.check(|tally| tally.means[0] - f64::from(u32::MAX), 2e4, 0.02);
        Runs::steady(&still, kind, 2f64.powi(40)).check_potentials(&[3.0, 0.0]);
    }
}

#[test]
fn a_queue_run_in_parts_equals_the_run_in_one() {
    let mut links = links(&COUPLE);
    links[0].delay = Delay { mean: 0.7, shape: Shape::Gamma { shape: 2.0 } };
    let net = net(couple(<[Features; 2]>::default()), &links);
    let whole = trace(&net, &[8192.0]);
    assert!(whole.len() > 20_000);
    assert_eq!(trace(&net, &[1000.25, 1000.25, 8192.0]), whole);
}

#[test]
fn an_interrupt_stops_the_inner_loop() {
    let net = net(couple(Default::default()), &links(&COUPLE));
    for kind in KINDS {
        let (simulation, interrupt) = (simulation(&net, kind), Interrupt::new());
        let (mut replica, mut tally) = (simulation.replica(stream(0)), Tally::new(simulation.layout()));
        std::thread::scope(|scope| {
            let endless = scope.spawn(|| replica.advance(1e15, &mut tally, &interrupt));
            std::thread::sleep(std::time::Duration::from_millis(20));
            interrupt.raise();
            assert_eq!(endless.join().unwrap(), Err(Halt::Interrupted));
        });
    }
}

#[test]
fn a_budget_ends_a_stretch_of_any_length() {
    let net = net(couple(Default::default()), &links(&COUPLE));
    for kind in KINDS {
        let mut replica = Replica::start(&simulation(&net, kind), stream(0));
        replica.limit_steps(1_000_000);
        assert_eq!(replica.run_for(1e9, &CALM), Err(Halt::Budget));
        assert!((1_000_000..1_010_000).contains(&replica.effort().steps));
        // It knows how far it got: the outside sends 1.9 signals per unit of time, and each neuron r·q.
        let flow = 1.9 + 2.0 * COUPLE_Q[0] + 1.5 * COUPLE_Q[1];
        assert!((replica.effort().events as f64 / replica.time() / flow - 1.0).abs() < 0.01);
    }
}

#[test]
fn a_flood_of_spikes_in_flight_ends_with_its_cause() {
    let link = Link { delay: Delay { mean: 1e12, shape: Shape::Fixed }, ..Link::new(0, 0, 1.0, 0.0) };
    let net = net([Neuron::new(2.0, 1.0, 0.0)], &[link]);
    let simulation = simulation(&net, Kind::Queue);
    let halt = simulation.replica(stream(0)).advance(1e9, &mut Tally::new(simulation.layout()), &CALM);
    assert!(matches!(&halt, Err(Halt::Limit(cause)) if cause.contains("in flight")), "{halt:?}");
}
