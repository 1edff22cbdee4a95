//! Simulating an Eisman net whose memory is `"auto"`.

use super::levels::{Levels, frozen, split};
use crate::eisman::named;
use crate::observation::{Course, Evidence, Goal, Observation, Remarks, Stride};
use crate::{Amount, Control, Doubt, DoubtKind, Error, Remedy};
use spikewalk_model::eisman::Network;
use spikewalk_pulse::{Limit, limit};

/// The default budget of a large net, per neuron. It must settle at two memories.
const STEPS_PER_NEURON: f64 = 3e6;

pub(super) fn observe<'n>(
    net: &'n Network,
    goal: &Goal<'n>,
    control: Control,
) -> Result<Observation<'n>, Error> {
    let (readout, course) = (Levels { extrapolated: net.names().len() }, course(goal));
    let found = course.plan(&readout, goal, |plan| limit(net, plan, control))?;
    let (remarks, engine, memory) = (remarks(net, &found, goal), found.engine(), Some(found.memory));
    let evidence = Evidence::Steady { measurement: Box::new(found.measurement), budget: course.budget };
    Ok(Observation { memory, ..Observation::new(goal, evidence, readout, engine).with(remarks) })
}

pub(super) fn course(goal: &Goal) -> Course<'static> {
    // A level is the mean of a memory's pulses, so in a long one it is nearly normal.
    Course { is_skewed: false, ..Course::new(goal.budget(1.0, STEPS_PER_NEURON), Stride::Unit(0.0)) }
}

pub(super) fn remarks(net: &Network, found: &Limit, goal: &Goal) -> Remarks {
    let doubts =
        [split(net, &found.behaviour), oscillates(net, found), biased(found, goal), too_short(found, goal)];
    Remarks {
        notes: frozen(net, &found.behaviour, &found.measurement),
        doubts: doubts.into_iter().flatten().collect(),
        hindrances: Vec::new(),
    }
}

fn oscillates(net: &Network, found: &Limit) -> Option<Doubt> {
    named(net, found.behaviour.swinging.iter().copied()).map(|names| {
        let cause = format!("the simulated net oscillates at {names}, so the estimates are time averages");
        Doubt::new(DoubtKind::NoSteadyState, cause, None)
    })
}

/// The doubt about a memory that is too short for its bias to be bounded.
fn biased(found: &Limit, goal: &Goal) -> Option<Doubt> {
    (!found.bounded && found.settling.is_some() && found.behaviour.swinging.is_empty()).then(|| {
        let memory = found.memory;
        let cause = format!(
            "the work allowed only a memory of {memory}, which may bias this net by more than its intervals"
        );
        let remedy = match goal.settings.time {
            Some(_) => Remedy::Automate { setting: Amount::Time },
            None => Remedy::adjust("raise", "budget"),
        };
        Doubt::new(DoubtKind::Unsettled, cause, Some(remedy))
    })
}

/// The doubt about a given time that is shorter than the search for a memory took to settle.
fn too_short(found: &Limit, goal: &Goal) -> Option<Doubt> {
    let (needed, given) = (found.settling?, goal.settings.time?);
    (!found.measurement.settled() && needed > given).then(|| {
        let cause = format!(
            "this net needs a memory of {}, which takes longer than the given time to settle",
            found.memory
        );
        Doubt::new(DoubtKind::Unsettled, cause, Some(Remedy::set(Amount::Time, 2.0 * needed)))
    })
}
