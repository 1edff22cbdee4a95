//! Delays, laws of intervals and replays, event by event.

use crate::support::*;
use spikewalk_model::gelenbe::{Delay, Features, Link, Neuron, Shape, Timing};

fn replay(times: &[f64]) -> Timing {
    Timing::Replay(times.into())
}

#[test]
fn every_shape_has_its_mean_and_variance() {
    let shapes = [
        (Shape::Exponential, 1.0),
        (Shape::Uniform { spread: 0.6 }, 0.12),
        (Shape::Gamma { shape: 0.5 }, 2.0),
        (Shape::Lognormal { sigma: 0.5 }, 0.25f64.exp_m1()),
        (Shape::Weibull { shape: 2.0 }, 4.0 / std::f64::consts::PI - 1.0),
    ];
    for (shape, variance) in shapes {
        let features = Features { excitation: Timing::Renewal(shape), ..Features::default() };
        let arrivals =
            times(&trace(&net([Neuron::new(0.0, 4.0, 0.0).with(features)], &[]), &[5e4]), 0, raised);
        for (power, truth) in [(1, 1.0), (2, 1.0 + variance)] {
            let powers: Vec<f64> =
                arrivals.windows(2).map(|pair| (4.0 * (pair[1] - pair[0])).powi(power)).collect();
            check_mean(&powers, truth, 0.05, shape);
        }
    }
}

#[test]
fn inhibition_cancels_an_interval_only_if_it_empties_the_neuron() {
    let features = Features {
        firing: Timing::Renewal(Shape::Fixed),
        excitation: replay(&[1.0, 1.25, 5.0, 5.75]),
        inhibition: replay(&[1.5, 5.5, 9.0]),
        ..Features::default()
    };
    let events = trace(&net([Neuron::new(1.0, 0.0, 0.0).with(features)], &[]), &[10.0]);
    assert_eq!(times(&events, 0, fired), [2.0, 6.75]);
    assert_eq!(times(&events, 0, lowered), [1.5, 5.5]);
}

#[test]
fn a_spike_arrives_after_its_delay() {
    let link = Link { delay: Delay { mean: 30.0, shape: Shape::Fixed }, ..Link::new(0, 1, 1.0, 0.0) };
    let events = trace(&net([Neuron::new(2.0, 1.0, 0.0), Neuron::new(2.0, 0.0, 0.0)], &[link]), &[1000.0]);
    let due = times(&events, 0, fired).into_iter().map(|time| time + 30.0);
    let due: Vec<f64> = due.filter(|&time| time <= 1000.0).collect();
    assert!(due.len() > 800);
    let arrivals = times(&events, 1, raised);
    assert_eq!(arrivals.len(), due.len());
    assert!(arrivals.iter().zip(due).all(|(arrival, due)| (arrival - due).abs() < 1e-12));
}
