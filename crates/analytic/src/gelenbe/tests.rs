//! Builders that the tests of the Gelenbe theory share.

mod accuracy;
mod chain;
mod derivatives;
mod hard;
mod master;
mod mixed;
mod published;
mod queues;

use super::*;
use crate::Error;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spikewalk_model::{Names, gelenbe::*};

/// A source, a target, and the probabilities of exciting and of inhibiting it.
type Wire = (u32, u32, f64, f64);

fn net(neurons: impl Into<Vec<Neuron>>, links: &[Wire]) -> Network {
    let (neurons, links) = (neurons.into(), links.iter().map(|l| Link::new(l.0, l.1, l.2, l.3)));
    Network::new(Names::numbered("n", neurons.len()), neurons, links).unwrap()
}

fn q(net: &Network) -> Vec<f64> {
    product_form(net).unwrap().neurons.iter().map(|neuron| neuron.q).collect()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let near = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * b.abs();
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(near), "{found:?} {expected:?}");
}

fn batch(batch: Batch) -> Features {
    Features { batch, ..Features::default() }
}

/// A recurrent bipolar net with every kind of signal, whose outside rates are up to `drive`.
fn random_parts(seed: u64, count: u32, drive: f64) -> (Vec<Neuron>, Vec<Wire>) {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let (mut neurons, mut links) = (Vec::new(), Vec::new());
    for from in 0..count {
        let sizes = Batch::Listed(vec![(1, 0.3), (4, 0.7)]);
        let batches = [
            Batch::Fixed(1),
            Batch::Fixed(1),
            Batch::Fixed(3),
            Batch::All,
            Batch::Geometric { p: 0.4 },
            sizes,
        ];
        let mut features = batch(batches[rng.random_range(0..6)].clone());
        for _ in 0..rng.random_range(0..3) {
            features.triggers.push(Trigger {
                target: rng.random_range(0..count),
                probability: rng.random_range(0.0..0.5),
            });
        }
        let [excitation, inhibition] = [(); 2].map(|()| drive * rng.random_range(0.1..1.0));
        let polarity = if rng.random_bool(0.3) { Polarity::Negative } else { Polarity::Positive };
        neurons.push(
            Neuron { polarity, ..Neuron::new(rng.random_range(1.0..2.0), excitation, inhibition) }
                .with(features),
        );
        for _ in 0..2 {
            links.push((
                from,
                rng.random_range(0..count),
                rng.random_range(0.0..0.24),
                rng.random_range(0.0..0.24),
            ));
        }
    }
    (neurons, links)
}
