//! The exact chain against closed forms, and the choice of theory.

use super::*;
use std::sync::Arc;

pub(super) fn limited(neuron: Neuron, capacity: u32) -> Neuron {
    neuron.with(Features { capacity: Some(capacity), ..Features::default() })
}

fn scheduled(neuron: Neuron, steps: &[(f64, f64)], period: Option<f64>) -> Neuron {
    let excitation = Timing::Varying(Arc::new(Schedule { steps: steps.into(), period }));
    let features = Features { excitation, ..neuron.features().clone() };
    neuron.with(features)
}

pub(super) fn means(prediction: &Prediction, neuron: usize) -> [f64; 2] {
    [prediction.neurons[neuron].q.value, prediction.neurons[neuron].potential.unwrap().value]
}

/// q and the mean of the M/M/1/K queue.
pub(super) fn finite_queue(load: f64, capacity: i32) -> [f64; 2] {
    let total: f64 = (0..=capacity).map(|k| load.powi(k)).sum();
    [1.0 - 1.0 / total, (0..=capacity).map(|k| f64::from(k) * load.powi(k)).sum::<f64>() / total]
}

#[test]
fn the_whole_product_form_holds_with_every_signal() {
    for seed in 0..24 {
        let count = 2 + u32::from(seed % 4 == 0);
        let (neurons, links) = random_parts(seed, count, if count == 2 { 0.7 } else { 0.25 });
        let net = net(neurons, &links);
        let (q, law) = (q(&net), exact_law(&net, 1e-9).unwrap());
        for (neuron, &q) in q.iter().enumerate() {
            let found = [law.at_least(neuron, 1), law.potential(neuron).unwrap()];
            assert_near(&found, &[q, q / (1.0 - q)], 2.0 * law.error + 1e-13);
            assert!((law.at_least(neuron, 3) - q.powi(3)).abs() < 1e-9);
        }
        assert!((law.both_excited(0, 1) - q[0] * q[1]).abs() < 1e-9 && law.error < 1e-8);
    }
}

#[test]
fn a_capacity_gives_the_finite_queue_at_any_load() {
    for (load, capacity) in [(0.6, 1), (0.6, 5), (1.0, 40), (2.5, 300)] {
        let neuron = limited(Neuron::new(2.0, 2.0 * load, 0.0), capacity);
        let law = exact_law(&net([neuron.clone()], &[]), 1e-9).unwrap();
        let many = predict(&net(vec![neuron; 200], &[])).unwrap();
        assert!(many.is_exact() && !many.is_product_form());
        for found in [means(&many, 0), [law.at_least(0, 1), law.potential(0).unwrap()]] {
            assert_near(&found, &finite_queue(load, capacity as i32), 1e-12);
        }
    }
}

#[test]
fn the_chain_sees_saturation_behind_a_capacity() {
    let neurons = [Neuron::new(1.0, 1.7, 0.0), limited(Neuron::new(2.0, 0.0, 0.0), 3)];
    let prediction = predict(&net(neurons, &[(0, 1, 1.0, 0.0)])).unwrap();
    assert!(prediction.is_exact() && prediction.neurons[0].saturated());
    assert_near(&means(&prediction, 1), &finite_queue(0.5, 3), 1e-8);
}

#[test]
fn a_closed_loop_shares_out_its_initial_units() {
    let neurons = [Neuron::new(2.0, 0.0, 0.0), Neuron { initial: 9, ..Neuron::new(1.0, 0.0, 0.0) }];
    let prediction = predict(&net(neurons.clone(), &[(0, 1, 1.0, 0.0), (1, 0, 1.0, 0.0)])).unwrap();
    assert_near(&means(&prediction, 0), &finite_queue(0.5, 9), 1e-13);
    let by_chance = predict(&net(neurons, &[(0, 0, 1.0, 0.0), (1, 0, 0.5, 0.0)]));
    assert!(by_chance == Err(Error::NotErgodic));
}

#[test]
fn each_timing_gets_its_theory() {
    let firing = |shape| {
        Neuron::new(1.0, 0.8, 0.0).with(Features { firing: Timing::Renewal(shape), ..Features::default() })
    };
    for (shape, mean) in
        [(Shape::Fixed, 2.4), (Shape::Gamma { shape: 2.0 }, 3.2), (Shape::Weibull { shape: 0.5 }, 10.4)]
    {
        let prediction = predict(&net([firing(shape)], &[])).unwrap();
        assert_eq!(prediction.neurons[0].method, Method::PollaczekKhinchine);
        assert_near(&means(&prediction, 0), &[0.8, mean], 1e-12);
    }
    assert!(!predict(&net([firing(Shape::Fixed)], &[(0, 0, 0.1, 0.0)])).unwrap().is_exact());

    let stepped = |period| {
        predict(&net([scheduled(Neuron::new(1.0, 0.0, 0.0), &[(0.0, 3.0), (2.0, 0.5)], period)], &[]))
    };
    assert!(
        stepped(None)
            .is_ok_and(|prediction| prediction.is_product_form() && means(&prediction, 0) == [0.5, 1.0])
    );
    assert!(matches!(stepped(Some(9.0)), Err(Error::NoSteadyState)));
}

#[test]
fn a_transient_follows_a_periodic_schedule() {
    let steps = [(0.0, 2.0), (0.1, 0.0)];
    let switch = scheduled(limited(Neuron::new(1.0, 0.0, 0.0), 1), &steps, Some(0.3));
    let counter = scheduled(Neuron { initial: 2, ..Neuron::new(0.0, 0.0, 0.0) }, &steps, Some(0.3));
    let course = transient(&net([switch, counter], &[]), &[0.0, 0.3, 30.0]).unwrap();
    let cycle = |q: f64| (2.0 / 3.0 + (q - 2.0 / 3.0) * (-0.3f64).exp()) * (-0.2f64).exp();
    for (prediction, cycles) in course.iter().zip([0, 1, 100]) {
        assert_near(&means(prediction, 0)[..1], &[(0..cycles).fold(0.0, |q, _| cycle(q))], 1e-7);
        assert_near(&means(prediction, 1), &[1.0, 2.0 + 0.2 * f64::from(cycles)], 1e-7);
    }
}

#[test]
fn a_large_net_is_refused() {
    for count in [12, 1000] {
        let ring: Vec<_> = (0..count).map(|from| (from, (from + 1) % count, 0.1, 0.0)).collect();
        let large = net(vec![Neuron::new(1.0, 0.5, 0.0); count as usize], &ring);
        assert!(matches!(exact_law(&large, 1e-6), Err(Error::TooLarge { .. })));
        assert!(matches!(transient(&large, &[1.0]), Err(Error::TooLarge { .. })));
    }
}
