//! The master equations, against the exact chain and the steady state.

use super::{mixed::mixed_parts, *};
use spikewalk_model::{Quantity, Reading};
use std::{f64::consts::TAU, sync::Arc};

fn readings(net: &Network) -> Vec<Reading> {
    let of = |neuron| {
        Quantity::GELENBE
            .into_iter()
            .chain([Quantity::Tail(2)])
            .map(move |quantity| Reading { quantity, neuron })
    };
    (0..net.neurons().len() as u32).flat_map(of).collect()
}

#[test]
fn a_lone_neuron_follows_its_exact_chain() {
    let times = [0.0, 0.07, 0.9, 1.0, 1.3, 2.9, 8.0];
    let steps =
        Timing::Varying(Arc::new(Schedule { steps: vec![(0.0, 0.2), (1.0, 3.0)], period: Some(1.5) }));
    let plain = Neuron::new(1.0, 0.8, 0.4).initial(2);
    let lone = [
        plain.clone().polarity(Polarity::Negative),
        plain.clone().excitation_timing(steps.clone()).capacity(3),
        plain.clone().firing_timing(steps).servers(Servers::Finite(3)),
        plain.clone().servers(Servers::Infinite).batch(Batch::All),
        plain.clone().batch(Batch::Geometric { p: 0.3 }).excitation_batch(Batch::Fixed(3)),
        plain.batch(Batch::Listed(vec![(1, 0.5), (4, 0.5)])).excitation_batch(Batch::Geometric { p: 0.5 }),
    ];
    for neuron in lone {
        let net = net([neuron], &[]);
        let requests = Requests::new(&net, readings(&net));
        let master = MasterEquations::solve(&net, &times, &requests).unwrap();
        for (instant, exact) in transient_with(&net, &times, &requests).unwrap().iter().enumerate() {
            for reading in readings(&net) {
                let (found, truth) =
                    (master.mean(instant, reading).unwrap(), exact.mean(&net, reading).unwrap().value);
                assert!(
                    (found - truth).abs() < 1e-3,
                    "{:?} at {instant}: {reading:?} is {found}, not {truth}",
                    net.neurons()
                );
            }
        }
    }
}

#[test]
fn countless_servers_follow_a_sine() {
    // The mean obeys m' = 2 + sin(ω·t) − m, from 0.
    let sine = Timing::Sine(Sine { mean: 2.0, amplitude: 1.0, period: 3.0 });
    let net = net([Neuron::firing_at(1.0).servers(Servers::Infinite).excitation_timing(sine)], &[]);
    let (times, omega) = ([0.5, 2.0, 10.0], TAU / 3.0);
    let master = MasterEquations::solve(&net, &times, &Requests::default()).unwrap();
    for (instant, time) in times.into_iter().enumerate() {
        let swing = (omega * time).sin() - omega * ((omega * time).cos() - (-time).exp());
        let found = master.mean(instant, Reading { quantity: Quantity::Potential, neuron: 0 }).unwrap();
        assert_near(&[found], &[2.0 * (1.0 - (-time).exp()) + swing / (1.0 + omega * omega)], 1e-4);
    }
}

#[test]
fn a_large_net_ends_in_its_product_form() {
    let (mut neurons, links) = mixed_parts(0, 100, 0.3, false);
    neurons.iter_mut().for_each(|neuron| neuron.features_mut().group = None);
    let net = net(neurons, &links);
    let master = MasterEquations::solve(&net, &[1e6], &Requests::default()).unwrap();
    let found = (0..100).map(|neuron| master.mean(0, Reading { quantity: Quantity::Q, neuron }).unwrap());
    assert_near(&found.collect::<Vec<_>>(), &q(&net), 1e-4);
}

#[test]
fn what_is_not_modelled_is_refused_by_name() {
    let grouped = net([Neuron::new(1.0, 0.5, 0.0).group("cell")], &[]);
    let refusal = MasterEquations::solve(&grouped, &[1.0], &Requests::default()).unwrap_err();
    assert!(matches!(refusal, Error::NoMasterEquation { extension: Extension::Group, .. }));
}
