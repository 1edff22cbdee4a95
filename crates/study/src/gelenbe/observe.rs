//! Simulating a Gelenbe net.

use super::blind_spots::Lookout;
use super::drive;
use super::readout::Spikes;
use super::resolution::to_resolve;
use crate::observation::{Course, Evidence, Goal, Observation, Remarks, Stride};
use crate::text::listed;
use crate::{Control, Engine, Error, Mark, Quantity};
use spikewalk_engine::{Instrument, Instrumented, Kind, Probes, Setup, Simulation};
use spikewalk_model::Reading;
use spikewalk_model::gelenbe::{Batch, Network, Neuron};
use spikewalk_stats::{BlindSpots, Demand, Measurement, Simulator};
use std::sync::OnceLock;

/// The default budget of a big net.
const STEPS_PER_NEURON: f64 = 2e5;
/// The fewest replicas whose spread alone gives usable intervals.
const FEWEST_SAMPLES: usize = 4;

/// The engine that the settings ask for; `None` leaves the choice open.
pub(super) fn chosen_engine(goal: &Goal) -> Option<Kind> {
    match goal.settings.engine.unwrap_or_default() {
        Engine::Auto => None,
        Engine::Queue => Some(Kind::Queue),
        Engine::Uniform => Some(Kind::Uniform),
    }
}

/// The flows and tails that a goal needs. They cost time, so no others are measured.
pub(super) fn measured_readings(goal: &Goal) -> Vec<Reading> {
    let wanted = goal.index.needed(&goal.instance.outputs, |quantity| !Quantity::GELENBE.contains(&quantity));
    wanted.into_iter().flat_map(|reading| goal.index.sets.parts(reading)).collect()
}

/// Prepares the engine that the settings ask for.
fn simulation(net: &Network, goal: &Goal) -> Result<Simulation, Error> {
    let (kind, readings) = (chosen_engine(goal), measured_readings(goal));
    // The neurons that outputs read are watched more closely if they are quick.
    let sets = &goal.index.sets;
    let read = goal.instance.outputs.iter().flat_map(|output| output.readings());
    let read = read.flat_map(|reading| sets.parts(reading)).map(|part| part.neuron as usize);
    let focus = read.filter(|&neuron| neuron < net.neurons().len()).collect();
    // A run for large sets is too short to test the law of each member.
    let skips_law = goal.reads_only_large_sets();
    Ok(Simulation::with(net, Setup { kind, focus, readings, skips_law }, goal.seed)?)
}

pub(crate) fn observe<'n>(
    net: &'n Network,
    goal: &Goal<'n>,
    control: Control,
) -> Result<Observation<'n>, Error> {
    Ok(observe_with(net, goal, None, &|_| Vec::new(), control)?.0)
}

/// Simulates a net with an `instrument`, if there is one, and until its `demands` are met as well. Returns the
/// observation and the number of the instrument's first channel.
pub(crate) fn observe_with<'n>(
    net: &'n Network,
    goal: &Goal<'n>,
    instrument: Option<&dyn Instrument>,
    demands: &(dyn Fn(&Measurement) -> Vec<Demand> + Sync),
    control: Control,
) -> Result<(Observation<'n>, usize), Error> {
    let chosen = simulation(net, goal)?;
    let instrumented = instrument.map(|instrument| Instrumented::new(&chosen, instrument));
    let (simulation, simulator): (_, &dyn Simulator) = match &instrumented {
        Some(instrumented) => (instrumented.simulation(), instrumented),
        None => (&chosen, &chosen),
    };
    let replayed = drive::replay(net, goal);
    let aim = replayed.as_ref().unwrap_or(goal);
    let is_window = drive::window(net, aim).is_some();
    let guide = Guide::new(net, simulation.probes(), goal, aim, is_window);
    let readout = guide.readout(net);
    let evidence = guide.lend_course(simulation.kind(), demands, |course| {
        Evidence::gather(simulator, &readout, aim, course, control)
    })?;
    let remarks = guide.remarks(evidence.measurement());
    let observation = Observation::new(goal, evidence, readout, simulation.kind().name()).with(remarks);
    Ok((Observation { is_window, ..observation }, simulation.layout().channels))
}

/// What a net's rates and wiring say about how to run it and how to read the result.
pub(super) struct Guide<'a> {
    net: &'a Network,
    probes: &'a Probes,
    goal: &'a Goal<'a>,
    /// The goal with the stretch of time filled in that replayed arrivals ask for.
    aim: &'a Goal<'a>,
    /// Whether that stretch is measured for its own sake.
    is_window: bool,
    /// It is made when it is first needed, as a transient has no use for it.
    lookout: OnceLock<Lookout<'a>>,
}

impl<'a> Guide<'a> {
    pub(super) fn new(
        net: &'a Network,
        probes: &'a Probes,
        goal: &'a Goal,
        aim: &'a Goal,
        is_window: bool,
    ) -> Self {
        Self { net, probes, goal, aim, is_window, lookout: OnceLock::new() }
    }

    fn lookout(&self) -> &Lookout<'a> {
        self.lookout.get_or_init(|| Lookout::new(self.net, self.probes))
    }

    fn is_left_to_chance(&self) -> bool {
        self.goal.times.is_empty() && !self.is_window && !self.lookout().wiring.left_to_chance.is_empty()
    }

    /// The readout of its `net`, which may outlive the guide.
    pub(super) fn readout<'n>(&self, net: &'n Network) -> Spikes<'n> {
        let mut readout = Spikes::new(net, self.probes.clone(), !self.is_window);
        readout.to_resolve = to_resolve(net, self.goal, || &self.lookout().wiring);
        readout
    }

    /// Lends the course of a run on an engine, which also goes on until the further `demands` are met.
    pub(super) fn lend_course<T>(
        &self,
        kind: Kind,
        demands: &(dyn Fn(&Measurement) -> Vec<Demand> + Sync),
        follow: impl FnOnce(&Course) -> T,
    ) -> T {
        let (&Self { net, goal, is_window, .. }, is_left_to_chance) = (self, self.is_left_to_chance());
        // A neuron's potential is the state variable of the same number.
        let members =
            goal.index.owners.iter().filter_map(|&owner| Some(&goal.index.sets.get(owner)?.1.members[..]));
        let large_sets: Vec<_> = if goal.reads_only_large_sets() { members.collect() } else { Vec::new() };
        let mut features = net.neurons().iter().map(Neuron::features);
        let moves_single_units =
            features.all(|of| of.batch == Batch::Fixed(1) && of.excitation_batch == of.batch);
        follow(&Course {
            steady_from: drive::longest_wait(net),
            period: drive::period(net),
            replicas_are_samples: is_left_to_chance || (is_window && goal.replicas >= FEWEST_SAMPLES),
            may_add_replicas: is_left_to_chance,
            is_skewed: true,
            large_sets: &large_sets,
            growth_floor: &|variable| match variable < net.neurons().len() {
                true => self.lookout().wiring.growth_floor(variable),
                false => f64::INFINITY,
            },
            blind_spots: &|measurement| {
                if is_window { BlindSpots::default() } else { self.lookout().blind_spots(measurement) }
            },
            is_futile: &|_| false,
            demands: &|measurement| {
                [self.lookout().demands(measurement, goal.precision), demands(measurement)].concat()
            },
            budget: goal.budget(if kind == Kind::Uniform { 1.0 } else { 4.0 }, STEPS_PER_NEURON),
            stride: if moves_single_units { Stride::Unit(1.0) } else { Stride::Leap },
        })
    }

    /// What is to be said of a finished run. A transient has no `measurement`.
    pub(super) fn remarks(&self, measurement: Option<&Measurement>) -> Remarks {
        let net = self.net;
        let mut remarks =
            Remarks { doubts: drive::doubt(net, self.aim).into_iter().collect(), ..Remarks::default() };
        let Some(measurement) = measurement else { return remarks };
        remarks.notes = withheld(net, &Spikes::new(net, self.probes.clone(), !self.is_window), measurement);
        remarks.notes.extend(drive::notes(net, self.goal));
        remarks.hindrances = self.lookout().hindrances(measurement);
        let traps = self.lookout().wiring.left_to_chance.iter().map(|&neuron| &net.names()[neuron]);
        remarks.notes.extend(listed(traps).filter(|_| self.is_left_to_chance()).map(|names| {
            format!(
                "chance decides how many units end up at {names}, so the estimates there are means over runs"
            )
        }));
        remarks
    }
}

/// Notes on the potentials that have no estimate.
fn withheld(net: &Network, readout: &Spikes, measurement: &Measurement) -> Vec<String> {
    let marked = |mark| {
        let neurons = (0..net.neurons().len()).filter(|&at| readout.withheld(at, measurement) == Some(mark));
        listed(neurons.map(|at| &net.names()[at]))
    };
    let growing = |names| format!("in the simulation, the potential grows without bound at {names}");
    let unsure = |names| {
        format!(
            "the run cannot tell whether the potential has a mean at {names}: the load is very near 1, and if it \
             is exactly 1 no run is long enough"
        )
    };
    marked(Mark::Saturated).map(growing).into_iter().chain(marked(Mark::Unsettled).map(unsure)).collect()
}
