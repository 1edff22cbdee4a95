//! Every value that is called exact is right to a relative 1e-7, however small it is.

use super::{
    chain::{finite_queue, limited, means},
    *,
};
use crate::ACCURACY;
use spikewalk_model::Quantity;

fn with_capacity(neuron: &Neuron, capacity: Option<u32>) -> Neuron {
    neuron.clone().with(Features { capacity, ..neuron.features().clone() })
}

/// A random net of two or three neurons whose rates span so many decades.
fn spread_parts(seed: u64, decades: f64) -> (Vec<Neuron>, Vec<Wire>) {
    let rng = &mut ChaCha8Rng::seed_from_u64(!seed);
    let (mut neurons, mut links) = random_parts(seed, 2 + u32::from(seed.is_multiple_of(4)), 0.3);
    let mut shrink = |value: &mut f64| {
        *value *= if rng.random_bool(0.5) { 10f64.powf(-rng.random_range(0.0..decades)) } else { 1.0 }
    };
    neurons
        .iter_mut()
        .flat_map(|neuron| [&mut neuron.excitation, &mut neuron.inhibition])
        .for_each(&mut shrink);
    links.iter_mut().flat_map(|link| [&mut link.2, &mut link.3]).for_each(shrink);
    (neurons, links)
}

#[test]
fn a_chain_with_a_capacity_out_of_reach_gives_the_product_form() {
    for seed in 0..40 {
        let (neurons, links) = spread_parts(seed, 40.0);
        let roomy: Vec<_> = neurons.iter().map(|neuron| with_capacity(neuron, Some(1_000_000))).collect();
        let (by_chain, by_product) =
            (predict(&net(roomy, &links)).unwrap(), predict(&net(neurons, &links)).unwrap());
        assert!(by_chain.is_exact() && by_product.is_product_form(), "{seed}: {by_chain:?}");
        for neuron in 0..by_chain.neurons.len() {
            assert_near(&means(&by_chain, neuron), &means(&by_product, neuron), ACCURACY);
        }
    }
}

#[test]
fn taking_a_net_apart_changes_no_value() {
    for seed in 0..40 {
        let (mut neurons, mut links) = spread_parts(seed, 12.0);
        // Nothing leads back to the first neuron, and only the last has a capacity.
        links.retain(|link| link.1 > 0);
        for neuron in &mut neurons {
            let mut features = neuron.features().clone();
            features.triggers.retain(|trigger| trigger.target > 0);
            *neuron = neuron.clone().with(features);
        }
        let last = neurons.len() - 1;
        neurons[last] = with_capacity(&neurons[last], Some(1 + seed as u32 % 3));
        let net = net(neurons, &links);
        let (apart, whole) = (predict(&net).unwrap(), exact_law(&net, 1e-8).unwrap());
        assert!(apart.is_exact() && apart.neurons[0].method == Method::ProductForm, "{seed}");
        for neuron in 0..=last {
            let found = means(&apart, neuron).map(f64::abs);
            assert_near(&found, &[whole.at_least(neuron, 1), whole.potential(neuron).unwrap()], ACCURACY);
        }
    }
}

#[test]
fn long_buffers_in_a_row_are_solved_one_after_the_other() {
    let neurons = [limited(Neuron::new(1.0, 0.9, 0.0), 390), limited(Neuron::new(1.0, 0.0, 0.0), 390)];
    let prediction = predict(&net(neurons, &[(0, 1, 1.0, 0.0)])).unwrap();
    assert!(prediction.is_exact());
    assert_near(&means(&prediction, 0), &finite_queue(0.9, 390), 1e-14);
    // The losses of 1e-19 are far too small to show in the second neuron.
    assert_near(&means(&prediction, 1), &[0.9, 9.0], ACCURACY);
}

#[test]
fn catastrophes_never_saturate_a_neuron() {
    for wipe in [1e-3, 1e-10] {
        let wiped = |excitation| Neuron::new(1.0, excitation, wipe).with(batch(Batch::All));
        let apart = predict(&net([wiped(2.0), limited(Neuron::new(1.0, 1.0, 0.0), 1)], &[])).unwrap();
        let mean = (1.0 - wipe + ((1.0 - wipe).powi(2) + 8.0 * wipe).sqrt()) / (2.0 * wipe);
        assert_near(&means(&apart, 0), &[mean / (1.0 + mean), mean], 1e-14);
        assert!(apart.is_exact() && apart.neurons[0].potential.unwrap().error < 1e-14);
        assert_eq!(means(&apart, 1), [0.5, 0.5]);

        // Behind a capacity only a chain is exact, and a mean of 1e10 is beyond it.
        let behind = net([limited(Neuron::new(4.0, 4.0, 0.0), 1), wiped(0.0)], &[(0, 1, 1.0, 0.0)]);
        let behind = predict(&behind).unwrap();
        assert_near(&means(&behind, 1)[1..], &[mean], 2.0 * wipe);
        assert!(behind.neurons[0].method.is_exact() && behind.neurons[1].method.is_exact() == (wipe > 1e-4));
    }
}

#[test]
fn saturation_behind_a_capacity_is_decided_by_the_flows() {
    // The first neuron sends 2 spikes per unit of time. The second passes its own on to a finite queue.
    for (rate, size, saturated) in [(1.0, 1, true), (1.99, 1, true), (1.0, 500, false)] {
        let middle = Neuron::new(rate, 0.0, 0.01).with(batch(Batch::Fixed(size)));
        let neurons =
            [limited(Neuron::new(4.0, 4.0, 0.0), 1), middle, limited(Neuron::new(4.0, 0.0, 0.0), 2)];
        let prediction = predict(&net(neurons, &[(0, 1, 1.0, 0.0), (1, 2, 1.0, 0.0)])).unwrap();
        assert!(prediction.is_exact() && prediction.neurons[1].saturated() == saturated, "{prediction:?}");
        if saturated {
            assert_near(&means(&prediction, 2), &finite_queue(rate / 4.0, 2), 1e-14);
        }
    }
}

#[test]
fn a_closed_net_keeps_the_digits_of_a_rarely_visited_neuron() {
    let neurons = [Neuron { initial: 30, ..Neuron::new(1.0, 0.0, 0.0) }, Neuron::new(2.0, 0.0, 0.0)];
    let prediction =
        predict(&net(neurons, &[(0, 0, 1.0, 0.0), (0, 1, 1e-60, 0.0), (1, 0, 1.0, 0.0)])).unwrap();
    assert_near(&means(&prediction, 1), &[5e-61; 2], 1e-13);
}

#[test]
fn a_closed_net_that_is_too_large_is_refused_for_both_causes() {
    let ring: Vec<_> = (0..200).map(|from| (from, (from + 1) % 200, 1.0, 0.0)).collect();
    // Breakdowns leave it no product form.
    let breaking =
        Neuron::firing_at(1.0).initial(1).firing_timing(mixed::switching([(9.0, 1.0), (1.0, 0.0)]));
    let refusal = predict(&net(vec![breaking; 200], &ring));
    assert!(
        matches!(refusal, Err(Error::ClosedWithoutChain { cause, .. }) if matches!(*cause, Error::TooLarge { .. }))
    );
}

#[test]
fn one_unit_passes_down_a_row_with_poisson_chances() {
    let mut neurons = vec![Neuron::new(1.0, 0.0, 0.0); 25];
    neurons[0].initial = 1;
    let row: Vec<_> = (0..24).map(|from| (from, from + 1, 1.0, 0.0)).collect();
    let times = [1e-6, 1.0, 600.0];
    for (prediction, time) in transient(&net(neurons, &row), &times).unwrap().iter().zip(times) {
        assert!(prediction.is_exact(), "{time}");
        let mut chance = (-time).exp();
        for neuron in 0..25 {
            assert_near(&means(prediction, neuron), &[chance; 2], 1e-9);
            chance *= time / (neuron + 1) as f64;
        }
    }
}

#[test]
fn a_late_transient_is_the_steady_state_however_small() {
    for seed in (1..12).step_by(2) {
        let (neurons, links) = spread_parts(seed, 12.0);
        let net = net(neurons, &links);
        let (late, steady) = (transient(&net, &[1e6]).unwrap().remove(0), predict(&net).unwrap());
        assert!(late.is_exact(), "{seed}: {late:?}");
        (0..2).for_each(|neuron| assert_near(&means(&late, neuron), &means(&steady, neuron), ACCURACY));
    }
}

#[test]
fn asymptotic_variances_match_the_textbook() {
    let variance = |neuron: Neuron, quantity| asymptotic_variance(&net([neuron], &[]), 0, quantity).unwrap();
    // A switch with the rates a and b has 2ab / (a + b)³, however slow it is.
    let switch = limited(Neuron::new(3e-15, 1e-15, 0.0), 1);
    assert_near(&[variance(switch, Quantity::Q)], &[6e15 / 64.0], 1e-12);
    // The chain of a roomy queue and the formulas for M/M/1 owe nothing to each other.
    for quantity in Quantity::GELENBE {
        let queue = Neuron::new(2.0, 1.5, 0.5);
        assert_near(&[variance(limited(queue.clone(), 400), quantity)], &[variance(queue, quantity)], 1e-10);
    }
}
