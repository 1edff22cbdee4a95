//! Simulating a Gelenbe net.

use super::readout::Spikes;
use crate::observation::{Course, Evidence, Goal, Observation, Stride};
use crate::text::listed;
use crate::{Control, Doubt, DoubtKind, Engine, Error, Mark};
use spikewalk_engine::{Kind, Simulation};
use spikewalk_model::gelenbe::{Batch, Network, Neuron, Shape, Timing};
use spikewalk_stats::Simulator;

/// The default budget of a big net.
const STEPS_PER_NEURON: f64 = 2e5;

/// Prepares the engine that the settings ask for.
fn simulation(net: &Network, goal: &Goal) -> Result<Simulation, Error> {
    let kind = match goal.settings.engine.unwrap_or_default() {
        Engine::Auto => None,
        Engine::Queue => Some(Kind::Queue),
        Engine::Uniform => Some(Kind::Uniform),
    };
    Ok(Simulation::new(net, kind, goal.seed)?)
}

pub(crate) fn observe<'n>(
    net: &'n Network,
    goal: &Goal<'n>,
    control: Control,
) -> Result<Observation<'n>, Error> {
    let simulation = simulation(net, goal)?;
    let readout = Spikes::new(net, simulation.probes().clone());
    let course = Course {
        steady_from: longest_wait(net),
        period: period(net),
        samples: 2000.0,
        events: 1e6,
        least_flow: least_flow(net, simulation.total_rate()),
        growth_floor: &|variable| net.neurons().get(variable).map_or(f64::INFINITY, growth_floor),
        budget: goal.budget(if simulation.kind() == Kind::Uniform { 1.0 } else { 4.0 }, STEPS_PER_NEURON),
        stride: if net.neurons().iter().all(|neuron| neuron.features().batch == Batch::Fixed(1)) {
            Stride::Unit(1.0)
        } else {
            Stride::Leap
        },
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
    if let Some((first, last)) = recording(net).filter(|_| goal.times.is_empty()) {
        let start = goal.settings.warmup.unwrap_or(0.0);
        if start >= last || first - start > last - first {
            notes.push(format!(
                "the replayed arrivals last from time {first} to {last}, but the averages start at {start}; \
                 {} starts them with the arrivals",
                goal.settings.front_end.assignment("warmup", first)
            ));
        }
    }
    let doubt = (goal.times.is_empty() && !readout.steady).then(|| {
        let cause =
            "periodic rates and replayed arrivals have no steady state, so the estimates are time averages";
        Doubt::new(DoubtKind::NoSteadyState, cause, None)
    });
    let doubts = doubt.into_iter().collect();
    Ok(Observation { notes, doubts, ..Observation::new(goal, evidence, readout, simulation.kind().name()) })
}

fn clocks(net: &Network) -> impl Iterator<Item = &Timing> {
    net.neurons()
        .iter()
        .filter_map(|neuron| neuron.features.as_deref())
        .flat_map(|features| features.clocks())
}

/// The times of the first and of the last replayed arrival.
fn recording(net: &Network) -> Option<(f64, f64)> {
    let spans = clocks(net).filter_map(|timing| match timing {
        Timing::Replay(times) => Some((*times.first()?, *times.last()?)),
        _ => None,
    });
    spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// Replayed arrivals are measured from the start to the last of them, unless the user says otherwise.
fn replay<'n>(net: &Network, goal: &Goal<'n>) -> Option<Goal<'n>> {
    let (_, end) = recording(net)?;
    let mut goal = goal.clone();
    let warmup = *goal.settings.warmup.get_or_insert(0.0);
    goal.settings.time.get_or_insert(if end > warmup { end - warmup } else { 1.0 });
    Some(goal)
}

/// The longest cycle of a periodic rate, or of outside signals at fixed intervals.
pub(crate) fn period(net: &Network) -> Option<f64> {
    let scheduled = clocks(net)
        .filter_map(|timing| if let Timing::Varying(schedule) = timing { schedule.period } else { None });
    let outside = net.neurons().iter().flat_map(|neuron| [neuron.raising(), neuron.lowering()]);
    let regular = outside.filter(|&(rate, timing)| rate > 0.0 && *timing == Timing::Renewal(Shape::Fixed));
    scheduled.chain(regular.map(|(rate, _)| rate.recip())).reduce(f64::max)
}

/// The time before which the net may look steady only because something has yet to happen: a step
/// of a schedule, a whole cycle, or the arrival of the first delayed spikes.
fn longest_wait(net: &Network) -> f64 {
    let schedules = clocks(net).filter_map(Timing::steady_from).chain(period(net));
    let delays = (0..net.neurons().len()).filter_map(|source| net.delays(source)).flatten();
    schedules.fold(0.0, f64::max) + 10.0 * delays.map(|delay| delay.mean).fold(0.0, f64::max)
}

/// The events per unit of time that the inputs and the initial potentials set off. A net that has
/// neither is not waited for, nor an input too slow for the clock to reach at this `total_rate`.
fn least_flow(net: &Network, total_rate: f64) -> f64 {
    let flows = net.neurons().iter().map(|n| n.raising().0 + if n.initial > 0 { n.rate } else { 0.0 });
    let flow: f64 = flows.sum();
    if flow > 0.0 { flow.max(1e-12 * total_rate) } else { f64::INFINITY }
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
