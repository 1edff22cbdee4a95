//! Simulating a Gelenbe net.

use super::blind_spots::Lookout;
use super::drive;
use super::readout::Spikes;
use super::resolution::to_resolve;
use crate::observation::{Course, Evidence, Goal, Observation, Stride};
use crate::text::listed;
use crate::{Control, Engine, Error, Mark, Quantity};
use spikewalk_engine::{Instrument, Instrumented, Kind, Setup, Simulation};
use spikewalk_model::gelenbe::{Batch, Network, Neuron};
use spikewalk_stats::{BlindSpots, Demand, Measurement, Simulator};
use std::sync::LazyLock;

/// The default budget of a big net.
const STEPS_PER_NEURON: f64 = 2e5;
/// The fewest replicas whose spread alone gives usable intervals.
const FEWEST_SAMPLES: usize = 4;

/// Prepares the engine that the settings ask for.
fn simulation(net: &Network, goal: &Goal) -> Result<Simulation, Error> {
    let kind = match goal.settings.engine.unwrap_or_default() {
        Engine::Auto => None,
        Engine::Queue => Some(Kind::Queue),
        Engine::Uniform => Some(Kind::Uniform),
    };
    // The neurons that outputs read are watched more closely if they are quick.
    let sets = &goal.index.sets;
    let read = goal.instance.outputs.iter().flat_map(|output| output.readings());
    let read = read.flat_map(|reading| sets.parts(reading)).map(|part| part.neuron as usize);
    let focus = read.filter(|&neuron| neuron < net.neurons().len()).collect();
    // Flows and tails cost time, so only the wanted ones are measured.
    let wanted = goal.index.needed(&goal.instance.outputs, |quantity| !Quantity::GELENBE.contains(&quantity));
    let readings = wanted.into_iter().flat_map(|reading| sets.parts(reading)).collect();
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
    let mut readout = Spikes::new(net, simulation.probes().clone(), !is_window);
    // A transient has no use for the lookout.
    let lookout = LazyLock::new(|| Lookout::new(net, simulation.probes()));
    readout.to_resolve = to_resolve(net, goal, || &lookout.wiring);
    let is_left_to_chance = goal.times.is_empty() && !is_window && !lookout.wiring.left_to_chance.is_empty();
    // A neuron's potential is the state variable of the same number.
    let members =
        goal.index.owners.iter().filter_map(|&owner| Some(&goal.index.sets.get(owner)?.1.members[..]));
    let large_sets: Vec<_> = if goal.reads_only_large_sets() { members.collect() } else { Vec::new() };
    let course = Course {
        steady_from: drive::longest_wait(net),
        period: drive::period(net),
        replicas_are_samples: is_left_to_chance || (is_window && goal.replicas >= FEWEST_SAMPLES),
        may_add_replicas: is_left_to_chance,
        is_skewed: true,
        large_sets: &large_sets,
        growth_floor: &|variable| match variable < net.neurons().len() {
            true => lookout.wiring.growth_floor(variable),
            false => f64::INFINITY,
        },
        blind_spots: &|measurement| {
            if is_window { BlindSpots::default() } else { lookout.blind_spots(measurement) }
        },
        is_futile: &|_| false,
        demands: &|measurement| [lookout.demands(measurement, goal.precision), demands(measurement)].concat(),
        budget: goal.budget(if simulation.kind() == Kind::Uniform { 1.0 } else { 4.0 }, STEPS_PER_NEURON),
        stride: if net
            .neurons()
            .iter()
            .map(Neuron::features)
            .all(|of| of.batch == Batch::Fixed(1) && of.excitation_batch == of.batch)
        {
            Stride::Unit(1.0)
        } else {
            Stride::Leap
        },
    };
    let evidence = Evidence::gather(simulator, &readout, aim, &course, control)?;

    let (mut notes, mut hindrances) = (Vec::new(), Vec::new());
    if let Some(measurement) = evidence.measurement() {
        notes = withheld(net, &readout, measurement);
        notes.extend(drive::notes(net, goal));
        hindrances = lookout.hindrances(measurement);
        let traps = lookout.wiring.left_to_chance.iter().map(|&neuron| &net.names()[neuron]);
        notes.extend(listed(traps).filter(|_| is_left_to_chance).map(|names| {
            format!(
                "chance decides how many units end up at {names}, so the estimates there are means over runs"
            )
        }));
    }
    let doubts = drive::doubt(net, aim).into_iter().collect();
    let observation = Observation::new(goal, evidence, readout, simulation.kind().name());
    Ok((Observation { notes, doubts, hindrances, is_window, ..observation }, simulation.layout().channels))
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
