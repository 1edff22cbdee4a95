//! Replicas that are stepped, changed and copied by hand.

use crate::support::*;
use spikewalk_engine::{Error, Kind, Replica};
use spikewalk_model::gelenbe::{Features, Network, Neuron, Shape, Timing};

const GAMMA: Shape = Shape::Gamma { shape: 2.0 };
const UNIFORM: Shape = Shape::Uniform { spread: 1.0 };

fn loop_with_delay() -> Network {
    let mut links = links(&COUPLE);
    links[0].delay = delayed(0, 1, 3.0, GAMMA).delay;
    net(couple([firing(GAMMA), Features::default()]), &links)
}

#[test]
fn a_clone_and_single_steps_take_the_same_path() {
    let mut replica = Replica::new(&loop_with_delay(), SEED).unwrap();
    replica.run_until(50.0, &CALM).unwrap();
    let (mut clone, mut fork) = (replica.clone(), replica.fork(stream(1)));
    let events = events_until(&mut replica, 100.0);
    let stepped: Vec<_> = (0..events.len()).flat_map(|_| clone.step().unwrap()).take(events.len()).collect();
    assert!(events.len() > 100 && stepped == events);
    assert_ne!(events_until(&mut fork, 100.0)[0].time, events[0].time);
}

#[test]
fn a_fork_draws_each_pending_time_again_given_its_age() {
    // Each of these ends at a time that is uniform on (0, 2): a firing, an arrival and a delay.
    let one_unit = |neuron: Neuron| Neuron { initial: 1, ..neuron };
    let arrivals = Features { excitation: Timing::Renewal(UNIFORM), ..Features::default() };
    let nets = [
        net([one_unit(Neuron::new(1.0, 0.0, 0.0).with(firing(UNIFORM)))], &[]),
        net([Neuron::new(0.0, 1.0, 0.0).with(arrivals)], &[]),
        net([one_unit(Neuron::new(1e9, 0.0, 0.0)), Neuron::default()], &[delayed(0, 1, 1.0, UNIFORM)]),
    ];
    for (case, net) in nets.iter().enumerate() {
        let mut replicas = (0..).map(|seed| Replica::new(net, seed).unwrap());
        let is_waiting = |replica: &mut Replica| events_until(replica, 1.5).iter().all(|e| e.time < 1e-6);
        let parent = replicas.find_map(|mut replica| is_waiting(&mut replica).then_some(replica)).unwrap();
        // A fork of a fork has the same past, and so the same law.
        let fork = |index| parent.fork(stream(index)).fork(stream(index + 5000));
        let ends: Vec<f64> = (0..4000).map(|index| fork(index).step().unwrap()[0].time).collect();
        check_mean(&ends, 1.75, 0.01, case);
        check_mean(&ends.iter().map(|end| (end - 1.75).powi(2)).collect::<Vec<_>>(), 0.25 / 12.0, 0.1, case);
    }
}

#[test]
fn forking_all_the_time_leaves_the_steady_state_alone() {
    // Pollaczek and Khinchine's mean for gamma firing at a load of 0.5; then a delay, which holds 0.5 · 2.
    let neurons = [Neuron::new(1.0, 0.5, 0.0).with(firing(GAMMA)), Neuron::new(5.0, 0.0, 0.0)];
    let net = net(neurons, &[delayed(0, 1, 2.0, Shape::Lognormal { sigma: 0.5 })]);
    let means = |seed: u64| {
        let (mut replica, mut sums) = (Replica::new(&net, seed).unwrap(), [0.0; 2]);
        for round in 0..5000 {
            replica.run_for(0.8, &CALM).unwrap();
            replica = replica.fork(stream(seed << 32 | round));
            sums = [sums[0] + replica.potentials()[0] as f64, sums[1] + replica.spikes_in_flight() as f64];
        }
        sums.map(|sum| sum / 5000.0)
    };
    let (potentials, flights): (Vec<_>, Vec<_>) = (0..24).map(means).map(|[a, b]| (a, b)).unzip();
    check_mean(&potentials, 0.5 + 0.25 * 1.5, 0.08, "potential");
    check_mean(&flights, 1.0, 0.04, "in flight");
}

#[test]
fn injected_units_fire_even_after_a_long_rest() {
    let capped = Features { capacity: Some(5), ..Features::default() };
    let net = net([Neuron::new(1.0, 0.0, 1.0).with(capped)], &[]);
    for kind in KINDS {
        let left = |index| {
            let mut replica = Replica::start(&simulation(&net, kind), stream(index));
            replica.run_for(1e13, &CALM).unwrap();
            assert_eq!((replica.inject(0, 9), replica.inject(0, -4)), (5, 1));
            replica.run_for(0.25, &CALM).unwrap();
            replica.potentials()[0] as f64
        };
        check_mean(&(0..500).map(left).collect::<Vec<_>>(), (-0.5f64).exp(), 0.2, kind);
    }
}

#[test]
fn a_changed_net_keeps_the_ages_of_intervals_and_the_spikes_in_flight() {
    let build = |rate: f64, delay: f64| {
        let source = Neuron { initial: 2, ..Neuron::new(rate, 0.0, 0.0).with(firing(Shape::Fixed)) };
        net([source, Neuron::default()], &[delayed(0, 1, delay, Shape::Fixed)])
    };
    let mut replica = Replica::new(&build(1.0, 10.0), SEED).unwrap();
    replica.run_until(1.5, &CALM).unwrap();
    replica.switch_to(&simulation(&build(0.25, 0.5), Kind::Queue)).unwrap();
    let events = events_until(&mut replica, 20.0);
    assert_eq!((times(&events, 0, fired), times(&events, 1, raised)), (vec![5.0], vec![5.5, 11.0]));

    let other = simulation(&net([Neuron::default()], &[]), Kind::Queue);
    assert_eq!(replica.switch_to(&other), Err(Error::OtherNeurons));
    assert_eq!((replica.step(), replica.time()), (Ok(Vec::new()), 20.0));
}
