//! Follows each unit of potential from its arrival to its end, through spikes, delays and triggers.
//!
//! A unit is counted when it leaves, with the whole time that it has stayed. In a steady state the units that
//! leave during a measurement are a fair sample of all, so those still inside at its end bias nothing.

use rand::RngExt;
use spikewalk_engine::{Cause, Event, FlightId, Origin};
use spikewalk_model::gelenbe::{Effect, Network, Removes};
use spikewalk_stats::Generator;
use std::collections::{HashMap, VecDeque};

/// The most units that a replica follows at once, besides a few for each neuron. They take 12 MB.
const MOST_UNITS: usize = 500_000;
const UNITS_PER_NEURON: usize = 16;

/// How a unit's stay in a neuron or in the net ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Fired,
    /// A lowering signal removed or moved it.
    Taken,
    /// It found a neuron full.
    Lost,
}

/// What is timed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Span {
    /// A unit's stay in one neuron.
    Sojourn,
    /// Its life in the net, which is credited to the neuron where it came in.
    Response,
}

/// Where and when a unit came from outside; `None` for one that the net started with, or that was given up.
type Entry = Option<(u32, f64)>;

#[derive(Debug, Clone, Copy)]
struct Unit {
    entry: Entry,
    /// When it came to the neuron that holds it.
    since: f64,
}

/// The numbers by which events name a neuron's units in service. See [`Event::service`].
#[derive(Debug, Clone, Default)]
struct Services {
    /// Those of its oldest units, rising, and the next to be given out.
    numbers: VecDeque<u64>,
    next: u64,
}

/// The units of one replica.
pub(super) struct Units<'n> {
    net: &'n Network,
    /// Each neuron's units, oldest first; `None` once it has held too many to follow.
    queues: Vec<Option<VecDeque<Unit>>>,
    held: usize,
    /// For each neuron. They stay empty where firing has no memory, as any unit in service is then alike.
    services: Vec<Services>,
    /// The services that the coming lowering signal ends.
    interrupted: Vec<u64>,
    /// The entry of the unit that the last event has sent on, to arrive in the next.
    moving: Entry,
    in_flight: HashMap<FlightId, Entry>,
    /// Picks among units that are equally likely to leave. It has no effect on the simulation.
    generator: Generator,
}

impl<'n> Units<'n> {
    pub(super) fn new(net: &'n Network, generator: Generator) -> Self {
        let queues = vec![Some(VecDeque::new()); net.neurons().len()];
        let (services, interrupted) = (vec![Services::default(); queues.len()], Vec::new());
        let mut units = Self {
            net,
            queues,
            held: 0,
            services,
            interrupted,
            moving: None,
            in_flight: HashMap::new(),
            generator,
        };
        for (at, neuron) in net.neurons().iter().enumerate() {
            units.admit(at, Unit { entry: None, since: 0.0 }, neuron.initial.into());
            units.begin_services(at);
        }
        units
    }

    /// The neurons that have held too many units to follow.
    pub(super) fn given_up(&self) -> impl Iterator<Item = usize> {
        (0..self.queues.len()).filter(|&neuron| self.queues[neuron].is_none())
    }

    /// Takes the next event, and tells `report` of the stays that end with it: their kind, neuron, length,
    /// end and number.
    pub(super) fn follow(&mut self, event: &Event, mut report: impl FnMut(Span, usize, f64, End, u64)) {
        let Event { time, neuron, before, potential, .. } = *event;
        let features = self.net.neurons()[neuron].features();
        let mut leave = |unit: Unit, end: End, goes_on: bool, count: u64| {
            report(Span::Sojourn, neuron, time - unit.since, end, count);
            if let Some((entrance, start)) = unit.entry.filter(|_| !goes_on) {
                report(Span::Response, entrance as usize, time - start, end, count);
            }
        };
        match event.cause {
            Cause::Raised { origin, lost } => {
                let entry = match origin {
                    Origin::Outside => Some((neuron as u32, time)),
                    Origin::Spike(_) | Origin::Trigger(_) => self.moving.take(),
                    Origin::Flight(flight) => self.in_flight.remove(&flight).flatten(),
                };
                let unit = Unit { entry, since: time };
                if lost > 0 {
                    leave(unit, End::Lost, false, lost);
                }
                self.admit(neuron, unit, potential - before);
            }
            Cause::Fired { spike } => {
                // The classes of a group share their cell's time, so there every unit is in service.
                let serving = if features.group.is_some() { before } else { features.servers.busy(before) };
                let place = match event.service {
                    Some(service) => self.place_of(neuron, service),
                    None if serving > 1 => self.generator.random_range(0..serving),
                    None => 0,
                };
                let Some(unit) = self.take(neuron, place) else { return };
                // A spike that comes to lower a potential is a signal, and its unit ends as it is sent.
                let onward = spike.filter(|spike| spike.effect == Effect::Raise);
                leave(unit, End::Fired, onward.is_some(), 1);
                match onward.map(|spike| spike.flight) {
                    Some(Some(flight)) => drop(self.in_flight.insert(flight, unit.entry)),
                    Some(None) => self.moving = unit.entry,
                    None => {}
                }
            }
            Cause::Interrupted => return self.interrupted.extend(event.service),
            Cause::Lowered { moved_to, .. } => {
                let mut interrupted = std::mem::take(&mut self.interrupted);
                for count in (potential + 1..=before).rev() {
                    let place = match features.removes {
                        Removes::Newest => count - 1,
                        Removes::Oldest => 0,
                        Removes::Random => match interrupted.pop() {
                            Some(service) => self.place_of(neuron, service),
                            // The units that have numbers were not taken, or the events would have said so.
                            None => {
                                let spared = self.services[neuron].numbers.len() as u64;
                                self.generator.random_range(spared.min(count - 1)..count)
                            }
                        },
                    };
                    let Some(unit) = self.take(neuron, place) else { return };
                    leave(unit, End::Taken, moved_to.is_some(), 1);
                    self.moving = moved_to.and(unit.entry);
                }
            }
        }
        self.begin_services(neuron);
    }

    /// Numbers the units that have just entered service, at a neuron whose intervals have a memory.
    fn begin_services(&mut self, neuron: usize) {
        let (features, services) = (self.net.neurons()[neuron].features(), &mut self.services[neuron]);
        let Some(queue) = self.queues[neuron].as_ref().filter(|_| features.firing.is_renewal()) else {
            return;
        };
        let count = features.servers.busy(queue.len() as u64) - services.numbers.len() as u64;
        services.numbers.extend(services.next..services.next + count);
        services.next += count;
    }

    /// The place among a neuron's units of the one that is in this service.
    fn place_of(&self, neuron: usize, service: u64) -> u64 {
        self.services[neuron].numbers.partition_point(|&number| number < service) as u64
    }

    fn take(&mut self, neuron: usize, place: u64) -> Option<Unit> {
        let unit = self.queues[neuron].as_mut()?.remove(place as usize)?;
        self.services[neuron].numbers.remove(place as usize);
        self.held -= 1;
        Some(unit)
    }

    /// Adds copies of a unit. If that makes too many, the fullest neuron is no longer followed.
    fn admit(&mut self, neuron: usize, unit: Unit, count: u64) {
        let most = MOST_UNITS + UNITS_PER_NEURON * self.queues.len();
        let Some(queue) = &mut self.queues[neuron] else { return };
        let count = count.min(most as u64 + 1) as usize;
        queue.extend(std::iter::repeat_n(unit, count));
        self.held += count;
        while self.held > most {
            let fullest = self.queues.iter_mut().max_by_key(|queue| queue.as_ref().map(VecDeque::len));
            self.held -= fullest.and_then(Option::take).map_or(0, |queue| queue.len());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use spikewalk_engine::Replica;
    use spikewalk_model::{Names, gelenbe::*};
    use spikewalk_stats::{Interrupt, Seed};
    use std::ops::ControlFlow;

    #[test]
    fn each_unit_among_many_in_service_keeps_its_own_interval() {
        // No unit waits, so every one that fires has stayed for its own interval, from 0.5 to 1.5.
        let features = Features {
            servers: Servers::Infinite,
            removes: Removes::Random,
            batch: Batch::Fixed(2),
            firing: Timing::Renewal(Shape::Uniform { spread: 0.5 }),
            ..Features::default()
        };
        let net = Network::new(Names::numbered("n", 1), vec![Neuron::new(1.0, 10.0, 2.0).with(features)], [])
            .unwrap();
        let (mut units, mut stays) = (Units::new(&net, Seed::new(1, 0).stream(1)), Vec::new());
        let mut observer = |event: &Event| {
            units.follow(event, |_, _, stay, end, _| stays.extend((end == End::Fired).then_some(stay)));
            ControlFlow::Continue(())
        };
        Replica::new(&net, 1).unwrap().observe_until(300.0, &mut observer, &Interrupt::new()).unwrap();
        assert!(stays.len() > 1000 && stays.iter().all(|stay| (0.5..=1.5).contains(stay)));
    }
}
