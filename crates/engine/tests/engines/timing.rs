//! Delays, laws of intervals, schedules and replays, on the queue engine.

use crate::support::*;
use spikewalk_engine::Kind;
use spikewalk_model::gelenbe::{Delay, Features, Link, Neuron, Schedule, Shape, Timing};
use std::sync::Arc;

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

#[test]
fn delays_leave_the_product_form_as_it_is() {
    for shape in [Shape::Fixed, Shape::Lognormal { sigma: 1.0 }] {
        let delayed = |link: Link| Link { delay: Delay { mean: 3.0, shape }, ..link };
        let links: Vec<_> = links(&COUPLE).into_iter().map(delayed).collect();
        Runs::steady(&net(couple(Default::default()), &links), Kind::Queue, 1e4).check_q(&COUPLE_Q);
    }
}

#[test]
fn a_schedule_brings_the_integral_of_its_rate() {
    // A neuron that never fires counts its arrivals.
    for (period, time, integral) in [(None, 12.0, 38.0), (Some(4.0), 10.5, 14.0), (Some(3.5), 700.0, 800.0)] {
        let schedule = Schedule { steps: vec![(0.0, 0.0), (1.0, 2.0), (2.0, 0.0), (3.0, 4.0)], period };
        let features = Features { excitation: Timing::Varying(Arc::new(schedule)), ..Features::default() };
        let net = net([Neuron::default().with(features)], &[]);
        let runs = Runs::of(&net, Kind::Queue, 2000, |replica, tally| {
            replica.sample(time, &mut tally.means, &CALM).unwrap();
        });
        runs.check_potentials(&[integral]);
    }
}
