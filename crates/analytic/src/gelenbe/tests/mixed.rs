//! Random small nets that mix every feature, against their own chains.

use super::*;
use spikewalk_model::{Quantity, Reading};
use std::sync::Arc;

/// Every quantity of a neuron, with a few of its tails.
pub(super) fn quantities() -> impl Iterator<Item = Quantity> {
    Quantity::GELENBE.into_iter().chain(Quantity::FLOWS).chain([1, 2, 4].map(Quantity::Tail))
}

/// The prediction that holds these quantities of every neuron, and the tails among them of every group.
pub(super) fn predict_all(net: &Network, quantities: impl Iterator<Item = Quantity>) -> Prediction {
    let subjects = (net.neurons().len() + net.groups().len()) as u32;
    let readings =
        quantities.flat_map(|quantity| (0..subjects).map(move |neuron| Reading { quantity, neuron }));
    predict_with(net, &Requests::new(net, readings)).unwrap()
}

pub(super) fn switching(phases: [(f64, f64); 2]) -> Timing {
    Timing::Switching(Arc::new(Switching {
        phases: phases.map(|(duration, rate)| Phase { duration, rate }).into(),
    }))
}

/// Gives the neurons of a random net servers, a group or triggers by sender. With `any`, they may also get what
/// no product form covers.
pub(super) fn mixed_parts(seed: u64, count: u32, drive: f64, any: bool) -> (Vec<Neuron>, Vec<Wire>) {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed + 1_000_000);
    let (mut neurons, mut links) = random_parts(seed, count, drive);
    for (index, neuron) in (0..).zip(&mut neurons) {
        let trigger = Trigger { target: rng.random_range(0..count), probability: rng.random_range(0.2..1.0) };
        let (positive, rates) = (neuron.polarity == Polarity::Positive, (neuron.rate, neuron.excitation));
        let features = neuron.features_mut();
        match rng.random_range(0..if any { 10 } else { 6 }) {
            0 | 1 => {
                features.triggers_by = (0..count).step_by(2).map(|sender| (sender, vec![trigger])).collect()
            }
            2 | 3 if positive => *features = Features { group: Some("cell".into()), ..Features::default() },
            4 | 5 => {
                let servers = if rng.random_bool(0.5) { Servers::Finite(3) } else { Servers::Infinite };
                *features = Features { servers, ..Features::default() };
                // The product form holds if it is never lowered, or sends nothing.
                match rng.random_range(0..3) {
                    0 => links.retain(|link| link.0 != index),
                    1 => {
                        neuron.inhibition = 0.0;
                        links.iter_mut().filter(|link| link.1 == index).for_each(|link| link.3 = 0.0);
                    }
                    _ => {}
                }
            }
            6 => (features.capacity, features.servers) = (Some(3), Servers::Finite(rng.random_range(1..3))),
            7 if positive => {
                (features.excitation_batch, features.capacity) = (Batch::Geometric { p: 0.6 }, Some(5))
            }
            8 => features.excitation = switching([(2.0, 0.0), (1.0, 2.0 * rates.1)]),
            9 => features.firing = switching([(3.0, rates.0), (0.2, 0.0)]),
            _ => {}
        }
    }
    // Half of the nets can be taken apart, since no synapse leads back.
    links.retain(|link| seed.is_multiple_of(2) || link.0 < link.1);
    (neurons, links)
}

#[test]
fn every_exact_value_matches_the_chain_of_the_whole_net() {
    let (mut by_product, mut by_chain) = (0, 0);
    for seed in 0..80 {
        let count = 2 + u32::from(seed % 8 < 2);
        let (neurons, links) = mixed_parts(seed, count, if count == 2 { 0.4 } else { 0.12 }, seed % 3 != 0);
        let net = net(neurons, &links);
        let (prediction, law) = (predict_all(&net, quantities()), exact_law(&net, 1e-9).unwrap());
        assert!(prediction.is_exact(), "seed {seed}: {prediction:?}");
        let check = |reading: Reading, truth: f64| {
            let found = prediction.mean(&net, reading).unwrap();
            let is_near = (found.value.abs() - truth).abs() <= 1e-7 * truth + 1e-10;
            assert!(is_near && found.error < 1e-7, "seed {seed}: {reading:?} is {found:?}, not {truth}");
        };
        for (neuron, forecast) in (0..).zip(&prediction.neurons) {
            quantities().for_each(|quantity| {
                check(Reading { quantity, neuron }, law.mean(neuron as usize, quantity).unwrap())
            });
            *(if forecast.method == Method::ProductForm { &mut by_product } else { &mut by_chain }) += 1;
        }
        for (neuron, group) in (count..).zip(net.groups()) {
            let members: Vec<usize> = group.members.iter().map(|&member| member as usize).collect();
            check(Reading { quantity: Quantity::Tail(2), neuron }, law.total_at_least(&members, 2));
        }
    }
    assert!(by_product > 40 && by_chain > 40, "{by_product} {by_chain}");
}

#[test]
fn large_mixed_nets_balance_their_units() {
    for seed in 0..24 {
        let (neurons, mut links) = mixed_parts(2 * seed, 150, [0.1, 0.5, 3.0][seed as usize % 3], true);
        // A ring through all the neurons leaves no part small enough for a chain.
        links.extend((0..150).map(|from| (from, (from + 1) % 150, 0.02, 0.0)));
        let net = net(neurons, &links);
        for forecast in predict_all(&net, Quantity::FLOWS.into_iter()).neurons {
            let [arriving, _, removed, loss] = Quantity::FLOWS.map(|flow| forecast.mean(flow).unwrap().value);
            let surplus = arriving * (1.0 - loss) - removed - forecast.firing_rate.value;
            let balances =
                if forecast.saturated() { surplus > -1e-9 } else { surplus.abs() <= 1e-6 * arriving };
            assert!(balances, "seed {seed}: {forecast:?}");
        }
    }
}

#[test]
fn random_closed_nets_match_their_chains() {
    for seed in 0..30 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let station = |_| {
            let neuron = Neuron::firing_at(rng.random_range(0.2..3.0)).initial(rng.random_range(1..4));
            match rng.random_range(0..5) {
                0 => neuron.servers(Servers::Finite(2)),
                1 => neuron.servers(Servers::Infinite),
                2 | 3 => neuron.group("cell"),
                _ => neuron,
            }
        };
        let neurons: Vec<_> = (0..4).map(station).collect();
        let routes = |from| [(from, (from + 1) % 4, 0.75, 0.0), (from, rng.random_range(0..4), 0.25, 0.0)];
        let net = net(neurons, &(0..4).flat_map(routes).collect::<Vec<_>>());
        let (prediction, law) = (predict_all(&net, quantities()), exact_law(&net, 1e-12).unwrap());
        for (neuron, forecast) in prediction.neurons.iter().enumerate() {
            assert_eq!(forecast.method, Method::GordonNewell);
            for quantity in quantities() {
                assert_near(
                    &[forecast.mean(quantity).unwrap().value],
                    &[law.mean(neuron, quantity).unwrap()],
                    1e-11,
                );
            }
        }
    }
}
