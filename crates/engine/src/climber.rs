//! A replica as splitting sees it: the potential of one neuron, and the counts that may foretell its rise.

use crate::{
    event::{Cause, Event, Origin, Spike},
    replica::Replica,
    simulation::Simulation,
};
use spikewalk_model::gelenbe::{Effect, Network};
use spikewalk_stats::{
    Control, Generator, Halt, Interrupt, Seed,
    splitting::{self, COORDINATES, Descent, Path, Position, RareTails, Step},
};
use std::ops::ControlFlow;

/// The most other neurons whose potentials are coordinates. The rest are for spikes in flight.
const MOST_NEIGHBOURS: usize = 7;
/// Influence is followed back along this many synapses, and fades by this factor at each.
const LONGEST_INFLUENCE: usize = 12;
const FADING: f64 = 0.9;

impl Simulation {
    /// The rare tail of a neuron's potential, by splitting on the queue engine. The replicas draw on `seed`,
    /// and first run for the `warmup`. The guide ignores the neurons that `has_steady_state` rejects.
    ///
    /// # Errors
    /// The reason for stopping short.
    pub fn rare_tails(
        &self,
        neuron: usize,
        descent: &Descent,
        (seed, warmup): (Seed, f64),
        has_steady_state: &dyn Fn(usize) -> bool,
        control: Control,
    ) -> Result<RareTails, Halt> {
        let chart = &Chart::new(self.net(), neuron, descent.highest, has_steady_state);
        let start = |number: u64| {
            let mut replica = Replica::start(self.queued(), seed.stream(number));
            let mut position = chart.initial(replica.potentials());
            let mut track = |event: &Event| {
                chart.track(event, &mut position);
                ControlFlow::Continue(())
            };
            replica.observe_until(warmup, &mut track, control.interrupt)?;
            Ok(Climber { chart, replica, position })
        };
        splitting::split(start, descent, control)
    }

    /// In order, a neuron and those whose signals can reach it within a dozen synapses.
    pub fn upstream_of(&self, neuron: usize) -> Vec<usize> {
        let influence = influence_on(self.net(), neuron);
        (0..influence.len()).filter(|&other| influence[other] > 0.0).collect()
    }
}

/// The coordinates that one neuron's events change.
#[derive(Debug, Clone, Copy, Default)]
struct Places {
    potential: Option<u8>,
    /// Those that count the spikes on their way to lower it, and to raise it.
    inbound: [Option<u8>; 2],
}

/// How the events of a net change a [`Position`].
#[derive(Debug)]
struct Chart {
    neuron: usize,
    highest: usize,
    places: Vec<Places>,
}

impl Chart {
    fn new(net: &Network, neuron: usize, highest: usize, has_steady_state: &dyn Fn(usize) -> bool) -> Self {
        let influence = influence_on(net, neuron);
        let mut others: Vec<_> = (0..influence.len())
            .filter(|&other| other != neuron && influence[other] > 0.0 && has_steady_state(other))
            .collect();
        others.sort_by(|&a, &b| influence[b].total_cmp(&influence[a]));
        others.truncate(MOST_NEIGHBOURS);

        let mut is_delayed = vec![[false; 2]; influence.len()];
        for (source, delays) in (0..influence.len()).map_while(|at| Some((at, net.delays(at)?))) {
            for (synapse, delay) in net.synapses(source).iter().zip(delays) {
                is_delayed[synapse.target as usize][usize::from(synapse.effect == Effect::Raise)] |=
                    delay.mean > 0.0;
            }
        }
        let (mut places, mut free) = (vec![Places::default(); influence.len()], 0..COORDINATES as u8);
        others.iter().for_each(|&other| places[other].potential = free.next());
        for &target in std::iter::once(&neuron).chain(&others) {
            places[target].inbound = is_delayed[target].map(|is_delayed| is_delayed.then(|| free.next())?);
        }
        Self { neuron, highest, places }
    }

    /// The position at time 0, when no spike is in flight.
    fn initial(&self, potentials: &[i64]) -> Position {
        let level = (potentials[self.neuron] as usize).min(self.highest);
        let mut position = Position { level, ..Position::default() };
        for (places, &potential) in self.places.iter().zip(potentials) {
            places.potential.inspect(|&place| position.coordinates[usize::from(place)] = potential as f32);
        }
        position
    }

    /// Brings a position up to date, and tells whether the event has no immediate effect still to come.
    #[inline(always)]
    fn track(&self, event: &Event, position: &mut Position) -> bool {
        if event.neuron == self.neuron {
            position.level = (event.potential as usize).min(self.highest);
        } else if let Some(place) = self.places[event.neuron].potential {
            position.coordinates[usize::from(place)] = event.potential as i64 as f32;
        }
        let mut count_flight = |target: usize, raises: bool, change: f32| {
            if let Some(place) = self.places[target].inbound[usize::from(raises)] {
                position.coordinates[usize::from(place)] += change;
            }
        };
        match event.cause {
            Cause::Fired { spike: Some(Spike { target, effect, flight: Some(_) }) } => {
                count_flight(target, effect == Effect::Raise, 1.0);
            }
            Cause::Raised { origin: Origin::Flight(_), .. } => count_flight(event.neuron, true, -1.0),
            Cause::Lowered { origin: Origin::Flight(_), .. } => count_flight(event.neuron, false, -1.0),
            _ => {}
        }
        !matches!(
            event.cause,
            Cause::Fired { spike: Some(Spike { flight: None, .. }) }
                | Cause::Lowered { moved_to: Some(_), .. }
                | Cause::Interrupted
        )
    }
}

/// A rank for each neuron by the wiring alone: about the chance that a unit there sets off a chain of signals
/// that reaches `neuron`. It is 0 for those that cannot affect it.
fn influence_on(net: &Network, neuron: usize) -> Vec<f64> {
    let mut influence = vec![0.0; net.neurons().len()];
    influence[neuron] = 1.0;
    for _ in 0..LONGEST_INFLUENCE {
        let through_signals = |source: usize| {
            let spikes = net.synapses(source).iter().map(|synapse| (synapse.target, synapse.probability));
            let triggers = net.neurons()[source].features().all_triggers();
            let links = spikes.chain(triggers.map(|trigger| (trigger.target, trigger.probability)));
            FADING * links.map(|(target, chance)| chance * influence[target as usize]).sum::<f64>().min(1.0)
        };
        influence = (0..influence.len()).map(through_signals).collect();
        influence[neuron] = 1.0;
        // The members of a group slow each other down.
        for group in net.groups() {
            let most = group.members.iter().map(|&member| influence[member as usize]).fold(0.0, f64::max);
            for &member in &group.members {
                influence[member as usize] = influence[member as usize].max(FADING * most);
            }
        }
    }
    influence
}

struct Climber<'a> {
    chart: &'a Chart,
    replica: Replica,
    position: Position,
}

impl Path for Climber<'_> {
    fn position(&self) -> &Position {
        &self.position
    }

    fn become_fork_of(&mut self, other: &Self) {
        self.replica.become_fork_of(&other.replica);
        self.position = other.position;
    }

    fn fork(&self, generator: Generator) -> Self {
        Self { replica: self.replica.fork(generator), ..*self }
    }

    fn fork_cost(&self) -> u64 {
        2 + (self.chart.places.len() / 3 + self.replica.spikes_in_flight()) as u64
    }

    fn follow(
        &mut self,
        mut goes_on: impl FnMut(Step, &Position) -> bool,
        interrupt: &Interrupt,
    ) -> Result<bool, Halt> {
        let Self { chart, replica, position } = self;
        let (mut time, mut has_stopped) = (replica.time(), false);
        let mut observer = |event: &Event| {
            if !chart.track(event, position) {
                return ControlFlow::Continue(());
            }
            let (arrived, lost) = match event.cause {
                Cause::Raised { lost, .. } if event.neuron == chart.neuron => {
                    (event.potential - event.before + lost, lost)
                }
                _ => (0, 0),
            };
            let elapsed = (event.time - std::mem::replace(&mut time, event.time)).max(0.0);
            has_stopped = !goes_on(Step { elapsed, arrived, lost }, position);
            if has_stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        replica.observe_until(f64::INFINITY, &mut observer, interrupt)?;
        Ok(has_stopped)
    }
}
