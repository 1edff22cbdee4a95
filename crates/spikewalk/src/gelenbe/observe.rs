//! Simulating a Gelenbe net.

use super::readout::Spikes;
use crate::output::listed;
use crate::study::{Course, Evidence, Goal, Observation};
use crate::{Control, Engine, Error, Mark};
use spikewalk_engine::{Kind, Simulation};
use spikewalk_model::gelenbe::{Batch, Network, Neuron, Timing};

/// The default budget of a big net.
const STEPS_PER_NEURON: f64 = 2e5;

/// Prepares the engine that the settings ask for.
fn simulation<'n>(net: &'n Network, goal: &Goal) -> Result<Simulation<'n>, Error> {
    let kind = match goal.settings.engine.unwrap_or_default() {
        Engine::Auto => None,
        Engine::Queue => Some(Kind::Queue),
        Engine::Uniform => Some(Kind::Uniform),
    };
    Simulation::new(net, kind, goal.seed).map_err(Error::refused)
}

pub(crate) fn observe<'n>(net: &'n Network, goal: &Goal, control: Control) -> Result<Observation<'n>, Error> {
    let simulation = simulation(net, goal)?;
    let readout = Spikes::new(net, simulation.probes().clone());
    let course = Course {
        steady_from: longest_wait(net),
        samples: 2000.0,
        growth_floor: &|neuron| growth_floor(&net.neurons()[neuron]),
        budget: goal.budget(if simulation.kind() == Kind::Uniform { 1.0 } else { 4.0 }, STEPS_PER_NEURON),
        unit: 1.0,
    };
    let replayed = replay(net, goal);
    let evidence =
        Evidence::gather(&simulation, &readout, replayed.as_ref().unwrap_or(goal), &course, control)?;

    let mut notes = Vec::new();
    if let Some(measurement) = evidence.measurement() {
        let marked = |mark| {
            let neurons =
                (0..net.neurons().len()).filter(|&at| readout.withheld(at, measurement) == Some(mark));
            listed(neurons.map(|at| &net.names()[at]))
        };
        let growing = |names| format!("in the simulation, the potential grows without bound at {names}");
        let unsure = |names| format!("the run cannot tell whether the potential has a mean at {names}");
        notes.extend(
            marked(Mark::Saturated).map(growing).into_iter().chain(marked(Mark::Unsettled).map(unsure)),
        );
    }
    let doubt = (goal.times.is_empty() && !readout.steady).then(|| {
        "periodic rates and replayed arrivals have no steady state, so the estimates are time averages".into()
    });
    Ok(Observation { notes, doubt, ..Observation::new(evidence, readout, simulation.kind().name()) })
}

fn clocks(net: &Network) -> impl Iterator<Item = &Timing> {
    net.neurons()
        .iter()
        .filter_map(|neuron| neuron.features.as_deref())
        .flat_map(|features| features.clocks())
}

/// Replayed arrivals are measured from the start to the last of them, unless the user says otherwise.
fn replay<'n>(net: &Network, goal: &Goal<'n>) -> Option<Goal<'n>> {
    let ends =
        clocks(net).filter_map(|timing| if let Timing::Replay(times) = timing { times.last() } else { None });
    let end = ends.copied().reduce(f64::max)?;
    let mut goal = goal.clone();
    let warmup = *goal.settings.warmup.get_or_insert(0.0);
    goal.settings.time.get_or_insert(if end > warmup { end - warmup } else { 1.0 });
    Some(goal)
}

/// The time before which the net may look steady only because something has yet to happen: a step
/// of a schedule, or the arrival of the first delayed spikes.
fn longest_wait(net: &Network) -> f64 {
    let schedules = clocks(net).map(|timing| match timing {
        Timing::Varying(schedule) => timing.steady_from().or(schedule.period).unwrap_or(0.0),
        _ => 0.0,
    });
    let delays = (0..net.neurons().len()).filter_map(|source| net.delays(source)).flatten();
    schedules.fold(0.0, f64::max) + 10.0 * delays.map(|delay| delay.mean).fold(0.0, f64::max)
}

/// A potential that rises steadily is growing for good only once it is far above what one signal
/// can remove.
fn growth_floor(neuron: &Neuron) -> f64 {
    let features = neuron.features();
    let removal = match &features.batch {
        _ if features.capacity.is_some() => f64::INFINITY,
        Batch::Fixed(size) => f64::from(*size),
        Batch::All => f64::INFINITY,
        Batch::Geometric { p } => p.recip(),
        Batch::Listed(sizes) => sizes.iter().map(|size| f64::from(size.0)).fold(1.0, f64::max),
    };
    30.0 * removal
}
