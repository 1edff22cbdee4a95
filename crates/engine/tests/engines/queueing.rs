//! Servers, groups, bursts, triggers by sender and flows against closed forms, on every engine.

use crate::support::*;
use spikewalk_engine::{Cause, Kind, Probes, Replica, Setup, Simulation};
use spikewalk_model::{Quantity, Reading, gelenbe::*};
use spikewalk_stats::{Seed, Simulator, Tally};
use std::{collections::BTreeSet, f64::consts::TAU, sync::Arc};

const GAMMA: Shape = Shape::Gamma { shape: 2.0 };

/// A channel, and its true mean.
type Claim = (fn(&Probes) -> Option<usize>, f64);

/// Checks claims on both engines, to within 8%: averages over `time`, or with `at_end` the values then.
#[track_caller]
fn check_over(net: &Network, asked: &[(Quantity, u32)], (time, at_end): (f64, bool), claims: &[Claim]) {
    for kind in KINDS {
        let readings = asked.iter().map(|&(quantity, neuron)| Reading { quantity, neuron }).collect();
        let setup = Setup { kind: Some(kind), readings, ..Setup::default() };
        let simulation = Simulation::with(net, setup, Seed::new(SEED, 0)).unwrap();
        let run = |index| {
            let (mut replica, mut tally) =
                (simulation.replica(stream(index)), Tally::new(simulation.layout()));
            match at_end {
                true => replica.sample(time, &mut tally.means, &CALM).unwrap(),
                false => [time / 10.0, time]
                    .iter()
                    .for_each(|&time| replica.advance(time, &mut tally, &CALM).unwrap()),
            }
            tally.means
        };
        let runs: Vec<_> = (0..if at_end { 8000 } else { 24 }).map(run).collect();
        for (place, (channel, truth)) in claims.iter().enumerate() {
            let channel = channel(simulation.probes()).unwrap();
            check_mean(
                &runs.iter().map(|means| means[channel]).collect::<Vec<_>>(),
                *truth,
                0.08,
                (kind, place),
            );
        }
    }
}

#[track_caller]
fn check(net: &Network, asked: &[(Quantity, u32)], time: f64, claims: &[Claim]) {
    check_over(net, asked, (time, false), claims);
}

fn servers(servers: Servers) -> Features {
    Features { servers, ..Features::default() }
}

fn switching(phases: [(f64, f64); 2]) -> Timing {
    Timing::Switching(Arc::new(Switching {
        phases: phases.map(|(duration, rate)| Phase { duration, rate }).into(),
    }))
}

const POTENTIAL: fn(&Probes) -> Option<usize> = |probes| Some(probes.potential(0));
const Q: fn(&Probes) -> Option<usize> = |probes| Some(probes.excited(0));

#[test]
fn three_servers_give_erlangs_delay_system() {
    // At a load of 2, the neuron is empty for 1/9 of the time, and has all servers busy for 4/9 of it.
    let net = net([Neuron::new(1.0, 2.0, 0.0).with(servers(Servers::Finite(3)))], &[]);
    let claims: [Claim; 4] =
        [(Q, 8.0 / 9.0), (POTENTIAL, 26.0 / 9.0), (|it| it.spikes(0), 2.0), (|it| it.tail(0, 3), 4.0 / 9.0)];
    check(&net, &[(Quantity::Tail(3), 0)], 5e3, &claims);
}

#[test]
fn the_loss_system_and_infinite_servers_do_not_depend_on_the_law() {
    for shape in [Shape::Exponential, Shape::Fixed, GAMMA] {
        let firing = Timing::Renewal(shape);
        // Erlang's loss formula for three servers at a load of 2 gives 4/19.
        let three = Features { capacity: Some(3), firing: firing.clone(), ..servers(Servers::Finite(3)) };
        let claims: [Claim; 3] =
            [(|it| it.arrivals(0), 2.0), (|it| it.lost(0), 8.0 / 19.0), (POTENTIAL, 30.0 / 19.0)];
        check(&net([Neuron::new(1.0, 2.0, 0.0).with(three)], &[]), &[(Quantity::Loss, 0)], 1500.0, &claims);
        let many =
            net([Neuron::new(0.5, 1.0, 0.0).with(Features { firing, ..servers(Servers::Infinite) })], &[]);
        check(&many, &[], 6000.0, &[(POTENTIAL, 2.0), (Q, 1.0 - (-2f64).exp()), (|it| it.spikes(0), 1.0)]);
    }
}

#[test]
fn a_group_is_the_multi_class_neuron() {
    // Each member's q is λ⁺/(r + λ⁻): 0.3 and 0.2, so the total is geometric in 0.5.
    let member = Features { group: Some("cell".into()), ..Features::default() };
    let neurons = [Neuron::new(1.0, 0.6, 1.0), Neuron::new(3.0, 0.3, 0.0)].map(|it| it.with(member.clone()));
    let claims: [Claim; 7] = [
        (Q, 0.3),
        (|it| Some(it.excited(1)), 0.2),
        (POTENTIAL, 0.6),
        (|it| it.group_excited(0), 0.5),
        (|it| it.tail(2, 2), 0.25),
        (|it| it.tails().next().filter(|tail| tail.0 == 2).map(|tail| tail.2), 0.25),
        (|it| it.removals(0), 0.3),
    ];
    let asked = [(Quantity::Tail(2), 2), (Quantity::RemovalRate, 0)];
    check(&net(neurons, &links(&[(0, 1, 1.0, 0.0)])), &asked, 1e4, &claims);
}

#[test]
fn a_trigger_by_sender_holds_for_that_sender_alone_even_after_a_delay() {
    // Both feeders inhibit neuron 2, whose q is 1/(1 + 0.5 + 0.25 + 0.25). Only the first one's spikes move a unit.
    let triggers_by = [(0, vec![Trigger { target: 3, probability: 0.8 }])].into();
    let neurons = [
        Neuron::new(1.0, 0.5, 0.0),
        Neuron::new(1.0, 0.25, 0.0),
        Neuron::new(1.0, 1.0, 0.25).with(Features { triggers_by, ..Features::default() }),
        Neuron::new(1.0, 0.0, 0.0),
    ];
    for delay in [Delay::NONE, Delay::fixed(8.0)] {
        let links = [0, 1].map(|from| Link { delay, ..Link::new(from, 2, 0.0, 1.0) });
        let claims: [Claim; 3] =
            [(|it| Some(it.excited(3)), 0.2), (|it| it.inhibitions(2), 1.0), (|it| it.removals(2), 0.5)];
        check(&net(neurons.clone(), &links), &[(Quantity::InhibitionRate, 2)], 1.5e4, &claims);
    }
}

#[test]
fn only_outside_signals_come_in_batches() {
    // A unit stream of 0.1 and batches of 3 at 0.1: the mean is (ρ + Σ λ·E B² / r) / (2(1 − ρ)).
    let batches = Features { excitation_batch: Batch::Fixed(3), ..Features::default() };
    for delay in [0.0, 20.0] {
        let neurons = [Neuron::new(1.0, 0.1, 0.0).with(batches.clone()), Neuron::new(1.0, 0.1, 0.0)];
        let net = net(neurons, &[delayed(1, 0, delay, Shape::Fixed)]);
        check(
            &net,
            &[(Quantity::ArrivalRate, 0)],
            2e4,
            &[(POTENTIAL, 1.4 / 1.2), (|it| it.arrivals(0), 0.4)],
        );
    }
    // Emptied at once, a neuron with room for 2 loses a third of each batch.
    let small = net([Neuron::new(1e3, 1.0, 0.0).with(Features { capacity: Some(2), ..batches })], &[]);
    check(&small, &[(Quantity::Loss, 0)], 300.0, &[(|it| it.lost(0), 1.0 + 2e-3)]);
}

#[test]
fn switching_rates_go_round_their_phases_from_the_first() {
    // From the first of two phases of mean 2, the second holds at time t with the chance (1 − e⁻ᵗ)/2.
    let (timing, time) = (switching([(2.0, 1.0), (2.0, 9.0)]), 1.5f64);
    let (rate, integral) = (5.0 - 4.0 * (-time).exp(), 5.0 * time + 4.0 * (-time).exp_m1());
    let counter = Neuron::default().with(Features { excitation: timing.clone(), ..Features::default() });
    check_over(&net([counter], &[]), &[], (time, true), &[(POTENTIAL, integral)]);
    // Two servers that never run out share one phase.
    let source = Neuron { initial: 1000, ..Neuron::default() }
        .with(Features { firing: timing, ..servers(Servers::Finite(2)) });
    let claims: [Claim; 2] = [(|it| it.spikes(0), 2.0 * rate), (|it| Some(it.potential(1)), 2.0 * integral)];
    check_over(&net([source, Neuron::default()], &links(&[(0, 1, 1.0, 0.0)])), &[], (time, true), &claims);
}

#[test]
fn a_sine_brings_the_integral_of_its_rate() {
    let (timing, time) = (Timing::Sine(Sine { mean: 5.0, amplitude: 4.0, period: 4.0 }), 5.5);
    let integral = 5.0 * time + 4.0 * 4.0 / TAU * (1.0 - (TAU * time / 4.0).cos());
    let counter = Neuron::default().with(Features { excitation: timing.clone(), ..Features::default() });
    let source = Neuron { initial: 1000, ..Neuron::default() }
        .with(Features { firing: timing, ..Features::default() });
    let net = net([counter, source, Neuron::default()], &links(&[(1, 2, 1.0, 0.0)]));
    check_over(&net, &[], (time, true), &[(POTENTIAL, integral), (|it| Some(it.potential(2)), integral)]);
}

#[test]
fn signals_are_counted_in_a_net_that_is_at_rest() {
    let net = net([Neuron::new(1.0, 0.0, 2.0)], &[]);
    check(&net, &[(Quantity::InhibitionRate, 0)], 1e4, &[(|it| it.inhibitions(0), 2.0)]);
}

#[test]
fn taking_a_unit_in_service_cancels_its_interval() {
    // Units come at 0, 0.25 and 0.5 to two servers that take 1, and one is removed at 0.75.
    let spikes = |removes, seed| {
        let features = Features {
            removes,
            firing: Timing::Renewal(Shape::Fixed),
            excitation: Timing::Replay([0.0, 0.25, 0.5].into()),
            inhibition: Timing::Replay([0.75].into()),
            ..servers(Servers::Finite(2))
        };
        let mut replica = Replica::new(&net([Neuron::new(1.0, 0.0, 0.0).with(features)], &[]), seed).unwrap();
        replica.run_until(0.6, &CALM).unwrap();
        let events = events_until(&mut replica.fork(stream(seed)), 5.0);
        let ends = events
            .iter()
            .filter_map(|event| Some((event.cause == Cause::Interrupted, event.service?, event.time)));
        ends.map(|(interrupted, service, time)| (interrupted, service, (4.0 * time) as u32))
            .collect::<Vec<_>>()
    };
    let newest = vec![(false, 0, 4), (false, 1, 5)];
    let oldest = vec![(true, 0, 3), (false, 1, 5), (false, 2, 7)];
    let middle = vec![(true, 1, 3), (false, 0, 4), (false, 2, 7)];
    assert_eq!((spikes(Removes::Newest, 0), spikes(Removes::Oldest, 0)), (newest.clone(), oldest.clone()));
    let random: Vec<_> = (0..900).map(|seed| spikes(Removes::Random, seed)).collect();
    assert_eq!(random.iter().collect::<BTreeSet<_>>(), [&newest, &oldest, &middle].into());
    for outcome in [newest, oldest] {
        check_mean(
            &random.iter().map(|it| f64::from(*it == outcome)).collect::<Vec<_>>(),
            1.0 / 3.0,
            0.3,
            Kind::Queue,
        );
    }
}
