//! Nets on which plain iteration swings, crawls or misleads.

use super::*;

fn ring(count: u32, excite: f64) -> Vec<(u32, u32, f64, f64)> {
    (0..count).map(|from| (from, (from + 1) % count, excite, 0.0)).collect()
}

#[test]
fn a_load_of_one_up_to_rounding_is_saturated() {
    let neurons =
        [Neuron::new(0.1 + 0.2, 0.3, 0.0), Neuron::new(1.0, 0.001, 0.0), Neuron::new(0.0, 1.0, 0.0)];
    let state = product_form(&net(neurons, &[(1, 1, 0.999, 0.0)])).unwrap();
    assert!(state.neurons.iter().all(|neuron| neuron.saturated() && neuron.q == 1.0));
    assert_eq!(state.neurons[2].load, f64::INFINITY);
}

#[test]
fn potentials_near_saturation_keep_their_digits() {
    let gap = 2f64.powi(-36);
    let swept = Neuron::new(1.0, 3.0, 1e-30).with(batch(Batch::All));
    let state = product_form(&net([Neuron::new(3.0, 3.0 - gap, 0.0), swept], &[])).unwrap();
    let potentials: Vec<_> = state.neurons.iter().map(|neuron| neuron.potential.unwrap()).collect();
    assert_near(&potentials, &[3.0 / gap - 1.0, 2e30], 1e-15);
}

#[test]
fn strong_mutual_inhibition_converges() {
    let links = [(0, 1, 0.0, 1.0), (1, 0, 0.0, 1.0)];
    for expected in [0.5, 0.999_999] {
        let neuron = Neuron::new(1.0, expected * (1.0 + expected), 0.0);
        assert_near(&q(&net(vec![neuron; 2], &links)), &[expected; 2], 1e-9);
    }
}

#[test]
fn a_slow_leak_from_a_fast_loop_is_resolved() {
    let neurons = [Neuron::new(3e6, 1e-6, 4e-6), Neuron::new(7e6, 0.0, 0.0)];
    assert_near(&q(&net(neurons, &ring(2, 1.0))), &[0.25, 0.75 / 7.0], 1e-13);
}

#[test]
fn a_loop_that_traps_spikes_saturates_at_its_slowest() {
    for (count, drip) in [(3, 0.1), (3, 1e-12), (2000, 1e-6)] {
        let mut neurons = vec![Neuron::new(4.0, 0.0, 0.0); count];
        (neurons[0].excitation, neurons[2].rate) = (drip, 1.0);
        let state = product_form(&net(neurons, &ring(count as u32, 1.0))).unwrap();
        assert!(state.neurons.iter().enumerate().all(|(i, neuron)| neuron.saturated() == (i == 2)));
        assert_near(&[state.neurons[1].q], &[(1.0 + drip) / 4.0], 1e-13);
    }
}

#[test]
fn a_closed_loop_is_empty_unless_it_starts_with_units() {
    let mut neurons = vec![Neuron::new(1.0, 0.0, 0.0); 3];
    let links = [(0, 1, 1.0, 0.0), (1, 0, 1.0, 0.0), (2, 0, 0.5, 0.0)];
    assert_eq!(q(&net(neurons.clone(), &links)), [0.0; 3]);
    neurons[2].initial = 1;
    assert!(matches!(product_form(&net(neurons.clone(), &links)), Err(Error::Closed { .. })));
    neurons[1].inhibition = 1e-9;
    assert_eq!(q(&net(neurons, &links)), [0.0; 3]);
}

#[test]
fn long_chains_keep_relative_accuracy() {
    let mut neurons = vec![Neuron::new(1.0, 0.0, 0.0); 60_000];
    neurons[59_999].excitation = 0.5;
    let backwards: Vec<_> = (1..60_000).map(|from| (from, from - 1, 0.995, 0.0)).collect();
    assert_near(&q(&net(neurons.clone(), &backwards))[..1], &[0.5 * 0.995f64.powi(59_999)], 1e-10);

    // A fair walk between two exits spends a time at each neuron that falls linearly.
    let both = (1..60_000).flat_map(|i| [(i, i - 1, 0.5, 0.0), (i - 1, i, 0.5, 0.0)]);
    let expected: Vec<_> = (1..=60_000).map(|i| f64::from(i) / 60_001.0).collect();
    assert_near(&q(&net(neurons, &both.collect::<Vec<_>>())), &expected, 1e-11);
}

#[test]
fn a_large_net_that_barely_leaks_is_solved_by_iteration() {
    // Each neuron receives as much as it sends, so all share one q.
    let steps = [1, 37, 1201, 2999];
    let links: Vec<_> = (0..5000).flat_map(|i| steps.map(|step| (i, (i + step) % 5000, 0.25, 0.0))).collect();
    assert_near(&q(&net(vec![Neuron::new(1.0, 3e-7, 1e-6); 5000], &links)), &[0.3; 5000], 1e-12);
}

#[test]
fn wild_random_nets_are_all_solved() {
    for seed in 0..5000 {
        let rng = &mut ChaCha8Rng::seed_from_u64(!seed);
        let (mut neurons, mut links) = random_parts(seed, rng.random_range(1..12), 2.0);
        let decades = rng.random_range(0.1..5.0);
        for neuron in &mut neurons {
            for (rate, kept) in
                [(&mut neuron.rate, 0.95), (&mut neuron.excitation, 0.6), (&mut neuron.inhibition, 0.3)]
            {
                *rate *= 10f64.powf(rng.random_range(-decades..decades)) * f64::from(rng.random_bool(kept));
            }
        }
        for link in &mut links {
            (link.2, link.3) = [(0.5, 0.0), (0.5, 0.0), (0.0, 0.5), (link.2, link.3)][rng.random_range(0..4)];
        }
        let state = product_form(&net(neurons, &links));
        assert!(state.as_ref().is_ok_and(|state| state.residual < 1e-12), "seed {seed}: {state:?}");
    }
}
