//! What observers are told, and the channels that they add.

use crate::support::*;
use spikewalk_engine::{Cause, Event, Instrument, Instrumented, Kind, Origin, Recorder, Replica};
use spikewalk_model::gelenbe::{Batch, Effect, Features, Shape, Trigger};
use spikewalk_stats::{Simulator, Tally};
use std::{collections::HashMap, ops::Range};

#[test]
fn the_events_account_for_every_unit() {
    let features = Features {
        batch: Batch::Fixed(2),
        capacity: Some(3),
        triggers: vec![Trigger { target: 1, probability: 0.5 }],
        ..Features::default()
    };
    let mut links = links(&COUPLE);
    links[0].delay = delayed(0, 1, 2.0, Shape::Exponential).delay;
    let mut replica = Replica::new(&net(couple([features, Features::default()]), &links), SEED).unwrap();
    let (mut potentials, mut flights, mut awaited) = ([0; 2], HashMap::new(), None);
    let (mut losses, mut moves) = (0, 0);
    for Event { neuron, cause, before, potential, .. } in events_until(&mut replica, 2000.0) {
        assert_eq!(std::mem::replace(&mut potentials[neuron], potential), before);
        let (origin, effect) = match cause {
            Cause::Fired { spike } => {
                assert_eq!(awaited, None);
                match spike.map(|spike| (spike.flight, spike.target, spike.effect)) {
                    Some((Some(id), to, effect)) => assert!(flights.insert(id, (to, effect)).is_none()),
                    Some((None, to, effect)) => awaited = Some((Origin::Spike(neuron), to, effect)),
                    None => {}
                }
                continue;
            }
            Cause::Raised { origin, lost } => {
                assert_eq!((before + 1 - lost, lost), (potential, u64::from(neuron == 0 && before == 3)));
                losses += lost;
                (origin, Effect::Raise)
            }
            Cause::Lowered { origin, .. } => (origin, Effect::Lower),
            Cause::Interrupted => panic!("exponential firing keeps no count of services"),
        };
        match origin {
            Origin::Outside => assert_eq!(awaited, None),
            Origin::Flight(id) => assert_eq!(flights.remove(&id), Some((neuron, effect))),
            Origin::Spike(_) | Origin::Trigger(_) => {
                assert_eq!(awaited.take(), Some((origin, neuron, effect)))
            }
        }
        if let Cause::Lowered { moved_to: Some(target), .. } = cause {
            (awaited, moves) = (Some((Origin::Trigger(neuron), target, Effect::Raise)), moves + 1);
        }
    }
    assert!(losses > 20 && moves > 20);
    assert_eq!(replica.potentials(), potentials.map(|potential| potential as i64));
    assert_eq!(replica.spikes_in_flight(), flights.len());
}

/// Counts the spikes of the first neuron.
struct Spikes(f64);

impl Instrument for Spikes {
    fn channels(&self) -> usize {
        1
    }

    fn episode_area(&self, _: usize) -> f64 {
        1.0
    }

    fn recorder(&self, _: &Replica) -> Box<dyn Recorder + '_> {
        Box::new(Self(0.0))
    }
}

impl Recorder for Spikes {
    fn record(&mut self, event: &Event) {
        self.0 += f64::from(event.neuron == 0 && fired(event));
    }

    fn read(&mut self, stretch: Range<f64>, channels: &mut [f64]) {
        channels[0] = std::mem::take(&mut self.0) / (stretch.end - stretch.start);
    }
}

#[test]
fn an_instrument_adds_its_channels_and_changes_no_other() {
    let net = net(couple(Default::default()), &links(&COUPLE));
    let instrumented = Instrumented::new(&simulation(&net, Kind::Uniform), &Spikes(0.0));
    let means = |simulator: &dyn Simulator, index| {
        let (mut replica, mut tally) = (simulator.replica(stream(index)), Tally::new(simulator.layout()));
        [100.0, 5000.0].iter().for_each(|&time| replica.advance(time, &mut tally, &CALM).unwrap());
        tally.means
    };
    let rates: Vec<_> = (0..32).map(|index| means(&instrumented, index)[instrumented.channel(0)]).collect();
    check_mean(&rates, 2.0 * COUPLE_Q[0], 0.03, "spikes");
    assert_eq!(means(&instrumented, 0)[..instrumented.channel(0)], means(&simulation(&net, Kind::Queue), 0));
}
