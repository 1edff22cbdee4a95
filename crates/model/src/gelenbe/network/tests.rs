//! Tests of the checks and the questions of a network.

use super::*;
use crate::gelenbe::Polarity::{Negative, Positive};

fn fan_out(probabilities: &[f64]) -> Result<Network, Fault> {
    let links = probabilities.iter().map(|&p| Link::new(0, 1, p, 0.0));
    Network::new(Names::numbered("n", 2), vec![Neuron::new(1.0, 0.5, 0.0); 2], links)
}

#[test]
fn rounded_probabilities_count_as_one() {
    for probabilities in [vec![1.0 / 9.0; 9], vec![0.333_333_4; 3]] {
        let net = fan_out(&probabilities).unwrap();
        let total: f64 = net.synapses(0).iter().map(|synapse| synapse.probability).sum();
        assert!((total - 1.0).abs() < 1e-15 && net.departure(0) == 0.0);
    }
}

#[test]
fn floating_point_rounding_is_no_leak() {
    let links = [0.7, 0.2, 0.1].map(|p| Link::new(0, 0, p, 0.0));
    let net = Network::new(Names::numbered("n", 1), vec![Neuron::firing_at(1.0)], links).unwrap();
    assert_eq!((net.departure(0), net.escape(0)), (0.0, 0.0));
    assert_eq!(fan_out(&[0.25]).unwrap().escape(0), 1.0);
}

#[test]
fn a_sum_above_one_names_the_neuron() {
    let fault = fan_out(&[0.5, 0.51]).unwrap_err();
    assert_eq!(fault.part, Part::Neuron(0));
    assert!(fault.cause.contains("\"n0\" sum to 1.01"), "{fault}");
}

#[test]
fn excitation_raises_a_target_of_the_same_polarity() {
    let cases = [
        (Positive, Positive, Effect::Raise),
        (Positive, Negative, Effect::Lower),
        (Negative, Positive, Effect::Lower),
        (Negative, Negative, Effect::Raise),
    ];
    for (from, to, effect) in cases {
        let neurons = [from, to].map(|polarity| Neuron { polarity, ..Neuron::new(1.0, 0.2, 0.7) });
        let net = Network::new(Names::numbered("n", 2), neurons.into(), [Link::new(0, 1, 0.4, 0.1)]).unwrap();
        let [excite, inhibit] = net.synapses(0) else { panic!("two synapses") };
        assert!(excite.effect == effect && inhibit.effect != effect);
        assert_eq!(net.neurons()[0].raising().0, if from == Positive { 0.2 } else { 0.7 });
    }
}

#[test]
fn each_extension_is_found_at_its_neuron_and_answers_the_questions() {
    use crate::gelenbe::{
        Batch, Features, Phase, Removes, Schedule, Servers, Shape, Sine, Switching, Trigger,
    };
    let schedule = |period| Timing::Varying(Arc::new(Schedule { steps: vec![(0.0, 1.0)], period }));
    for &extension in Extension::ALL {
        let (mut features, mut link) = (Features::default(), Link::new(1, 0, 0.5, 0.0));
        match extension {
            Extension::BatchRemoval => features.batch = Batch::Fixed(2),
            Extension::Catastrophe => features.batch = Batch::All,
            Extension::Triggers => features.triggers.push(Trigger { target: 0, probability: 0.5 }),
            Extension::Capacity => features.capacity = Some(3),
            Extension::RenewalFiring => features.firing = Timing::Renewal(Shape::Fixed),
            Extension::RenewalArrivals => features.inhibition = Timing::Renewal(Shape::Fixed),
            Extension::ScheduledRate => features.firing = schedule(None),
            Extension::PeriodicRate => features.excitation = schedule(Some(2.0)),
            Extension::ReplayedArrivals => features.excitation = Timing::Replay([1.0].into()),
            Extension::Delays => link.delay.mean = 1.0,
            Extension::Servers => features.servers = Servers::Infinite,
            Extension::Group => features.group = Some("cell".into()),
            Extension::SenderTriggers => features.triggers_by = [(0, Vec::new())].into(),
            Extension::BatchArrivals => features.excitation_batch = Batch::Fixed(2),
            Extension::SwitchingRate => {
                let phases = vec![Phase { duration: 1.0, rate: 1.0 }; 2];
                features.firing = Timing::Switching(Arc::new(Switching { phases }));
            }
            Extension::SineRate => {
                features.firing = Timing::Sine(Sine { mean: 1.0, amplitude: 0.5, period: 2.0 })
            }
            Extension::InterruptedFiring => {
                (features.firing, features.removes) = (Timing::Renewal(Shape::Fixed), Removes::Oldest);
            }
        }
        let poisson = features.clocks().into_iter().all(Timing::is_poisson);
        let plain = Neuron::new(1.0, 0.5, 0.1);
        let neurons = vec![plain.clone(), plain.with(features)];
        let net = Network::new(Names::numbered("n", 2), neurons, [link]).unwrap();
        let implied = (extension == Extension::InterruptedFiring).then_some(Extension::RenewalFiring);
        assert_eq!(net.first_extension(|other| other == extension), Some((1, extension)));
        assert_eq!(net.first_extension(|other| other != extension), implied.map(|other| (1, other)));
        assert_eq!((net.is_poisson(), net.is_markov()), (poisson, poisson && link.delay.mean == 0.0));
    }
    assert!(fan_out(&[0.5]).unwrap().extensions().is_empty());
}

#[test]
fn rates_must_be_ordinary_numbers() {
    for rate in [-1.0, f64::NAN, f64::INFINITY, 1e-300, 1e300] {
        let fault = Network::new(Names::numbered("n", 1), vec![Neuron::new(rate, 0.0, 0.0)], []).unwrap_err();
        assert_eq!(fault.key, Some("rate"));
    }
}
