//! Steady states of Markov nets, on every engine.

use crate::support::*;
use spikewalk_model::gelenbe::{Batch, Features, Neuron, Polarity, Trigger};

fn batch(batch: Batch) -> Features {
    Features { batch, ..Features::default() }
}

#[test]
fn every_channel_follows_the_product_form() {
    let net = net(couple(Default::default()), &links(&COUPLE));
    for kind in KINDS {
        let runs = Runs::steady(&net, kind, 6e4);
        runs.check_q(&COUPLE_Q);
        runs.check_potentials(&COUPLE_Q.map(|q| q / (1.0 - q)));
        for (neuron, q) in COUPLE_Q.into_iter().enumerate() {
            runs.check(|tally| tally.squares[neuron], q * (1.0 + q) / (1.0 - q).powi(2), 0.05);
            assert_eq!(runs.probes.spikes(neuron), None);
        }
        assert_eq!((runs.probes.tails().count(), runs.probes.pairs().count()), (4, 1));
        for (neuron, level, channel) in runs.probes.tails() {
            runs.check(|tally| tally.means[channel], COUPLE_Q[neuron].powi(level as i32), 0.4);
        }
        for (a, b, channel) in runs.probes.pairs() {
            runs.check(|tally| tally.means[channel], COUPLE_Q[a] * COUPLE_Q[b], 0.05);
        }
    }
}

#[test]
fn batches_catastrophes_and_triggers() {
    let moving = |target, probability, size| Features {
        triggers: vec![Trigger { target, probability }],
        ..batch(Batch::Fixed(size))
    };
    let cases = [
        ([batch(Batch::Fixed(3)), batch(Batch::Fixed(2))], [0.386_311_37, 0.341_045_45]),
        ([batch(Batch::All), batch(Batch::Fixed(1))], [0.379_385_05, 0.364_959_90]),
        ([moving(1, 0.6, 1), moving(0, 0.3, 1)], [0.455_654_14, 0.478_718_56]),
        ([moving(1, 0.6, 3), moving(0, 0.3, 2)], [0.428_136_64, 0.430_894_74]),
    ];
    for (features, q) in cases {
        let net = net(couple(features), &links(&COUPLE));
        KINDS.iter().for_each(|&kind| Runs::steady(&net, kind, 2e4).check_q(&q));
    }
}

#[test]
fn random_batches() {
    // With sizes 1 and 2 equally likely, q solves q·(1.3 + 0.15·q) = 0.8.
    let listed = ((1.3f64.powi(2) + 0.48).sqrt() - 1.3) / 0.3;
    for (size, q) in
        [(Batch::Geometric { p: 0.5 }, 0.5642), (Batch::Listed(vec![(1, 0.5), (2, 0.5)]), listed)]
    {
        let net = net([Neuron::new(1.0, 0.8, 0.3).with(batch(size))], &[]);
        KINDS.iter().for_each(|&kind| Runs::steady(&net, kind, 1e4).check_q(&[q]));
    }
}

#[test]
fn published_networks() {
    let plain =
        |list: &[(f64, f64, f64)]| list.iter().map(|n| Neuron::new(n.0, n.1, n.2)).collect::<Vec<_>>();
    // Bolch et al., Example 7.4.
    let jackson = net(
        plain(&[(25.0, 0.0, 0.0), (100.0 / 3.0, 0.0, 0.0), (50.0 / 3.0, 0.0, 0.0), (20.0, 4.0, 0.0)]),
        &links(&[(0, 1, 0.5, 0.0), (0, 2, 0.5, 0.0), (1, 0, 1.0, 0.0), (2, 0, 0.6, 0.0), (3, 0, 1.0, 0.0)]),
    );
    // Gunther's retransmitting channel, with its one synapse listed in two parts.
    let channel = net(plain(&[(4.0 / 3.0, 0.5, 0.0)]), &links(&[(0, 0, 0.1, 0.0), (0, 0, 0.2, 0.0)]));
    // LINE's tandem with catastrophes.
    let tandem = net(
        [Neuron::new(2.0, 1.0, 0.3).with(batch(Batch::All)), Neuron::new(3.0, 0.0, 0.0)],
        &links(&[(0, 1, 1.0, 0.0)]),
    );
    for kind in KINDS {
        Runs::steady(&jackson, kind, 3e3).check_q(&[0.8, 0.3, 0.6, 0.2]);
        Runs::steady(&channel, kind, 1e4).check_potentials(&[1.1538]);
        Runs::steady(&tandem, kind, 1e4).check_potentials(&[2.0 / 3.0, 4.0 / 11.0]);
    }
}

#[test]
fn a_capacity_gives_the_finite_queue() {
    let net =
        net([Neuron::new(1.0, 1.5, 0.0).with(Features { capacity: Some(3), ..Features::default() })], &[]);
    let weights = [1.0, 1.5, 2.25, 3.375];
    let total: f64 = weights.iter().sum();
    for kind in KINDS {
        let runs = Runs::steady(&net, kind, 4e3);
        runs.check_q(&[1.0 - 1.0 / total]);
        runs.check_potentials(&[(weights[1] + 2.0 * weights[2] + 3.0 * weights[3]) / total]);
    }
}

#[test]
fn symmetric_neurons_of_opposite_polarity_inhibit_each_other_alike() {
    let negative = Neuron { polarity: Polarity::Negative, ..Neuron::new(1.0, 0.0, 0.75) };
    let net = net([Neuron::new(1.0, 0.75, 0.0), negative], &links(&[(0, 1, 1.0, 0.0), (1, 0, 1.0, 0.0)]));
    // q·(1 + q) = 0.75
    KINDS.iter().for_each(|&kind| Runs::steady(&net, kind, 1e4).check_q(&[0.5, 0.5]));
}

#[test]
fn very_short_stretches_are_unbiased() {
    let net = net([Neuron::new(1.0, 0.5, 0.0)], &[]);
    for kind in KINDS {
        let runs = Runs::of(&net, kind, 32, |replica, sum| {
            let mut tally = sum.clone();
            replica.advance(100.0, &mut tally, &CALM).unwrap();
            for _ in 0..16_000 {
                replica.advance(0.7, &mut tally, &CALM).unwrap();
                sum.means.iter_mut().zip(&tally.means).for_each(|(sum, mean)| *sum += mean / 16e3);
            }
        });
        runs.check_q(&[0.5]);
        let (_, _, tail) = runs.probes.tails().next().unwrap();
        runs.check(|tally| tally.means[tail], 0.25, 0.1);
    }
}
