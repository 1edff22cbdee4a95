//! Simulating an Eisman net.

use super::{fixed_memory, named};
use crate::observation::{Channels, Course, Evidence, Goal, Map, Meter, Observation, Readout, Stride};
use crate::{Amount, Control, Doubt, DoubtKind, Engine, Error, Mark, Quantity, Remedy};
use spikewalk_model::Reading;
use spikewalk_model::eisman::{Memory, Network};
use spikewalk_pulse::{Behaviour, Exact, limit};
use spikewalk_stats::Scale;

/// The default budget of a large net with `memory = "auto"`, per neuron. It must settle at two memories.
const STEPS_PER_NEURON: f64 = 3e6;
/// At a fixed memory, a net takes longer to settle with each slot. The budget follows up to this many.
const FUNDED_MEMORY: u32 = 8192;
const STEPS_PER_SLOT: f64 = 8e3;

/// Frequencies and ratios from the levels.
#[derive(Clone, Copy)]
struct Levels {
    /// How far after a level's channel its extrapolation stands; 0 at a fixed memory.
    extrapolated: usize,
}

impl Readout for Levels {
    fn channel(&self, reading: Reading) -> usize {
        reading.neuron as usize
    }

    fn meter(&self, reading: Reading, channels: &dyn Channels) -> Result<Meter, Mark> {
        let (level, better) = (reading.neuron as usize, reading.neuron as usize + self.extrapolated);
        // With only a few rare pulses to go on, an extrapolation can leave the range of a frequency.
        let inside = |channel| channels.estimate(channel).mean > 0.0 && channels.estimate(channel).mean < 1.0;
        let channel = if inside(better) { better } else { level };
        let map = match reading.quantity {
            Quantity::Ratio if channels.estimate(channel).mean >= 1.0 => return Err(Mark::Undefined),
            Quantity::Ratio => Map::Odds,
            _ => Map::Times(1.0),
        };
        Ok(Meter { channel, scale: Scale::Share, map })
    }
}

pub(crate) fn observe<'n>(
    net: &'n Network,
    goal: &Goal<'n>,
    control: Control,
) -> Result<Observation<'n>, Error> {
    if goal.settings.engine.is_some_and(|engine| engine != Engine::Auto) {
        return Err(Error::bad_setting(
            "only a Gelenbe net has a choice of engines",
            Remedy::adjust("leave out", "engine"),
        ));
    }
    if net.parts().memory == Memory::Auto && goal.times.is_empty() {
        return in_the_limit(net, goal, control);
    }
    let (memory, readout) = (fixed_memory(net)?, Levels { extrapolated: 0 });
    let budget = goal.budget(1.0, STEPS_PER_SLOT * f64::from(memory.clamp(64, FUNDED_MEMORY)));
    let evidence =
        Evidence::gather(&Exact::new(net, memory), &readout, goal, &course(memory, budget), control)?;
    let behaviour = evidence.measurement().map(|measured| Behaviour::of(measured, net.names().len(), memory));
    let behaviour = behaviour.unwrap_or_default();
    let mut notes = frozen(net, &behaviour, &evidence);
    notes.extend(named(net, behaviour.swinging.iter().copied()).map(|names| {
        format!(
            "the level swings widely at {names}, as in a net that oscillates; the estimates are time averages"
        )
    }));
    let doubts = split(net, &behaviour).into_iter().collect();
    Ok(Observation {
        memory: Some(memory),
        notes,
        doubts,
        ..Observation::new(goal, evidence, readout, "pulse")
    })
}

fn in_the_limit<'n>(net: &'n Network, goal: &Goal<'n>, control: Control) -> Result<Observation<'n>, Error> {
    let readout = Levels { extrapolated: net.names().len() };
    let budget = goal.budget(1.0, STEPS_PER_NEURON);
    let found = course(u32::MAX, budget).plan(&readout, goal, |plan| limit(net, plan, control))?;
    let (behaviour, engine, memory) = (&found.behaviour, found.engine(), found.memory);
    let oscillates = named(net, behaviour.swinging.iter().copied()).map(|names| {
        let cause = format!("the simulated net oscillates at {names}, so the estimates are time averages");
        Doubt::new(DoubtKind::NoSteadyState, cause, None)
    });
    let biased = (!found.bounded && found.settling.is_some()).then(|| {
        let remedy = match goal.settings.time {
            Some(_) => Remedy::Automate { setting: Amount::Time },
            None => Remedy::adjust("raise", "budget"),
        };
        let cause = format!(
            "the work allowed only a memory of {memory}, which may bias this net by more than its intervals"
        );
        Doubt::new(DoubtKind::Unsettled, cause, Some(remedy))
    });
    let short =
        found.settling.filter(|&time| !found.measurement.settled() && time > found.measurement.time());
    let short = short.map(|time| {
        let cause = format!(
            "the run is too short for a memory of {memory} to settle, so its intervals may be too narrow"
        );
        Doubt::new(DoubtKind::Unsettled, cause, Some(Remedy::set(Amount::Time, 2.0 * time)))
    });
    let doubts = [split(net, behaviour), oscillates, biased, short].into_iter().flatten().collect();
    let evidence = Evidence::Steady { measurement: Box::new(found.measurement), budget };
    let notes = frozen(net, behaviour, &evidence);
    Ok(Observation {
        memory: Some(memory),
        notes,
        doubts,
        ..Observation::new(goal, evidence, readout, engine)
    })
}

fn course(memory: u32, budget: f64) -> Course<'static> {
    // A level is the mean of a memory's pulses, so in a long one it is nearly normal.
    Course { is_skewed: memory < 256, ..Course::new(budget, Stride::Unit(f64::from(memory).recip())) }
}

fn split(net: &Network, behaviour: &Behaviour) -> Option<Doubt> {
    named(net, behaviour.split.iter().copied()).map(|names| {
        let cause = format!(
            "the replicas stay at different frequencies at {names}, as in a net with several equilibria; \
             the estimates average over them, and `initial` chooses one"
        );
        Doubt::new(DoubtKind::NoSteadyState, cause, None)
    })
}

fn frozen(net: &Network, behaviour: &Behaviour, evidence: &Evidence) -> Vec<String> {
    let Some(measurement) = evidence.measurement() else { return Vec::new() };
    let ends = [(0.0, "0"), (1.0, "1, which has no ratio")].into_iter().filter_map(|(frequency, words)| {
        let stuck = behaviour.frozen.iter().copied().filter(|&at| measurement.estimate(at).mean == frequency);
        named(net, stuck).map(|names| format!("in the simulation, {names} froze at frequency {words}"))
    });
    ends.collect()
}
