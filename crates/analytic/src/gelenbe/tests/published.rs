//! The product form against values that others have published or computed.

use super::*;

fn potentials(net: &Network) -> Vec<f64> {
    product_form(net).unwrap().neurons.iter().map(|neuron| neuron.potential.unwrap()).collect()
}

#[test]
fn jackson_networks_match_bolch_and_gunther() {
    let neurons = [(25.0, 0.0), (100.0 / 3.0, 0.0), (50.0 / 3.0, 0.0), (20.0, 4.0)];
    let links = [(0, 1, 0.5, 0.0), (0, 2, 0.5, 0.0), (1, 0, 1.0, 0.0), (2, 0, 0.6, 0.0), (3, 0, 1.0, 0.0)];
    let bolch = net(neurons.map(|(rate, excitation)| Neuron::new(rate, excitation, 0.0)), &links);
    assert_near(&q(&bolch), &[0.8, 0.3, 0.6, 0.2], 1e-14);
    assert_near(&potentials(&bolch), &[4.0, 3.0 / 7.0, 1.5, 0.25], 1e-13);
    assert_near(&q(&net([Neuron::new(4.0 / 3.0, 0.5, 0.0)], &[(0, 0, 0.3, 0.0)])), &[0.535714], 1e-6);
}

#[test]
fn g_networks_match_line_and_most_queue() {
    let tandem = |size| {
        net([Neuron::new(2.0, 1.0, 0.3).with(batch(size)), Neuron::new(3.0, 0.0, 0.0)], &[(0, 1, 1.0, 0.0)])
    };
    assert_near(&potentials(&tandem(Batch::Fixed(1))), &[0.769231, 0.408163], 2e-6);
    assert_near(&potentials(&tandem(Batch::All)), &[0.666667, 0.363636], 2e-6);
    assert_near(&potentials(&tandem(Batch::Fixed(u32::MAX))), &[0.666667, 0.363636], 2e-6);
    let geometric = Neuron::new(1.0, 0.8, 0.3).with(batch(Batch::Geometric { p: 0.5 }));
    assert_near(&q(&net([geometric], &[])), &[0.5642], 1e-4);
    let pair =
        net([Neuron::new(1.0, 0.5, 0.1), Neuron::new(1.5, 0.2, 0.0)], &[(0, 1, 0.4, 0.2), (1, 0, 0.2, 0.1)]);
    assert_near(&q(&pair), &[0.50574182, 0.25125512], 3e-8);
}

#[test]
fn batches_and_triggers_match_their_full_chains() {
    use Batch::{All, Fixed};
    let variants = [
        ([Fixed(1), Fixed(1)], [0.0, 0.0], [0.43094548, 0.38025570]),
        ([Fixed(3), Fixed(2)], [0.0, 0.0], [0.38631137, 0.34104545]),
        ([All, Fixed(1)], [0.0, 0.0], [0.37938505, 0.36495990]),
        ([Fixed(1), Fixed(1)], [0.6, 0.3], [0.45565414, 0.47871856]),
        ([Fixed(3), Fixed(2)], [0.6, 0.3], [0.42813664, 0.43089474]),
    ];
    for (sizes, chances, expected) in variants {
        let features = |i: usize| Features {
            triggers: vec![Trigger { target: 1 - i as u32, probability: chances[i] }],
            ..batch(sizes[i].clone())
        };
        let neurons =
            [Neuron::new(2.0, 1.0, 0.3).with(features(0)), Neuron::new(1.5, 0.4, 0.2).with(features(1))];
        assert_near(&q(&net(neurons, &[(0, 1, 0.4, 0.3), (1, 0, 0.2, 0.5)])), &expected, 3e-8);
    }
}
