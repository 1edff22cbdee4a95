//! Simulating an Eisman net.

use super::{fixed_memory, named};
use crate::output::rounded;
use crate::study::{Channels, Course, Evidence, Goal, Map, Meter, Observation, Readout, Stride};
use crate::{Control, Engine, Error, Mark, Quantity};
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

pub(crate) fn observe<'n>(net: &'n Network, goal: &Goal, control: Control) -> Result<Observation<'n>, Error> {
    if goal.settings.engine.is_some_and(|engine| engine != Engine::Auto) {
        return Err(Error::refused("`engine` chooses among the engines for Gelenbe nets; leave it out here"));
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
    let (readout, doubt) = (Box::new(readout), split(net, &behaviour));
    Ok(Observation { evidence, readout, engine: "pulse", memory: Some(memory), notes, doubt })
}

fn in_the_limit<'n>(net: &'n Network, goal: &Goal, control: Control) -> Result<Observation<'n>, Error> {
    let readout = Levels { extrapolated: net.names().len() };
    let budget = goal.budget(1.0, STEPS_PER_NEURON);
    let found = course(u32::MAX, budget).plan(&readout, goal, |plan| limit(net, plan, control))?;
    let (behaviour, engine, memory) = (&found.behaviour, found.engine(), found.memory);
    let oscillates = named(net, behaviour.swinging.iter().copied())
        .map(|names| format!("the simulated net oscillates at {names}, so the estimates are time averages"));
    let biased = (!found.bounded && found.settling.is_some()).then(|| {
        let flag = if goal.settings.time.is_some() { "leave out --time" } else { "raise --budget" };
        format!("the work allowed only a memory of {memory}, which may bias this net by more than its intervals; {flag}")
    });
    let short =
        found.settling.filter(|&time| !found.measurement.settled() && time > found.measurement.time());
    let short = short.map(|time| {
        let flag = format!("try --time {}", rounded(2.0 * time, 2));
        format!("the run is too short for a memory of {memory} to settle, so its intervals may be too narrow; {flag}")
    });
    let doubt = split(net, behaviour).or(oscillates).or(biased).or(short);
    let evidence = Evidence::Steady { measurement: Box::new(found.measurement), budget };
    let notes = frozen(net, behaviour, &evidence);
    Ok(Observation { evidence, readout: Box::new(readout), engine, memory: Some(memory), notes, doubt })
}

fn course(memory: u32, budget: f64) -> Course<'static> {
    Course {
        steady_from: 0.0,
        period: None,
        // A level is the mean of a memory's pulses, so in a long one it is nearly normal.
        samples: if memory < 256 { 1000.0 } else { 0.0 },
        growth_floor: &|_| f64::INFINITY,
        budget,
        // Neurons readjust whatever their state, so the samples say all there is to say.
        events: 0.0,
        least_flow: 0.0,
        stride: Stride::Unit(f64::from(memory).recip()),
    }
}

fn split(net: &Network, behaviour: &Behaviour) -> Option<String> {
    named(net, behaviour.split.iter().copied()).map(|names| {
        format!(
            "the replicas stay at different frequencies at {names}, as in a net with several equilibria; \
             the estimates average over them, and `initial` chooses one"
        )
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
