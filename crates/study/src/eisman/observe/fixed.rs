//! Simulating an Eisman net at a fixed memory.
//!
//! A first run takes the net to have one steady state that it soon finds. If that turns out to be wrong, the
//! run is made again, on a course that allows for the [`OtherState`].

use super::levels::{Levels, frozen, split};
use crate::eisman::named;
use crate::observation::{Course, Evidence, Goal, Hindrance, Observation, Stride};
use crate::{Control, Doubt, DoubtKind, Error};
use spikewalk_model::eisman::Network;
use spikewalk_pulse::{Behaviour, OtherState, Simulation, blind_spots, other_state, split_by_traps};
use spikewalk_stats::{Criterion, End, Measurement};

/// The default budget for each neuron and each slot of its memory, since a longer memory takes longer to settle.
const STEPS_PER_SLOT: f64 = 8e3;
/// The least and the most slots that the default budget pays for.
const FUNDED_SLOTS: (u32, u32) = (64, 8192);
/// A level is the mean of a memory's pulses, so from this memory on it is nearly normal.
const NORMAL_FROM: u32 = 256;
/// The stages of the seed from which the probes and a second run draw.
const PROBES: u64 = 1 << 32;
const SECOND_RUN: u64 = PROBES + 1;

const READOUT: Levels = Levels { extrapolated: 0 };

pub(super) fn observe<'n>(
    net: &'n Network,
    memory: u32,
    goal: &Goal<'n>,
    control: Control,
) -> Result<Observation<'n>, Error> {
    let simulation = Simulation::with_memory(net, memory);
    let budget = goal.budget(1.0, STEPS_PER_SLOT * f64::from(memory.clamp(FUNDED_SLOTS.0, FUNDED_SLOTS.1)));
    let run = Run { simulation: &simulation, goal, control, budget };
    let (evidence, other) = run.gather()?;

    let (mut notes, mut doubts, mut hindrances) = (Vec::new(), Vec::new(), Vec::new());
    if let Some(measurement) = evidence.measurement() {
        let behaviour = Behaviour::of(measurement, net.names().len(), memory);
        notes = frozen(net, &behaviour, measurement);
        let names = |neurons: &[usize]| named(net, neurons.iter().copied()).unwrap_or_default();
        let mut hinder = |criterion, cause| hindrances.push(Hindrance { criterion, cause, is_final: false });
        match &other {
            None => {
                doubts.extend(split(net, &behaviour));
                notes.extend(named(net, behaviour.swinging).map(|names| {
                    format!("the level swings widely at {names}, as in a net that oscillates; the estimates are time averages")
                }));
            }
            Some(OtherState::Trap(neurons)) => {
                let cause = format!(
                    "chance decides once and for all whether {} will freeze at 0 or 1",
                    names(neurons)
                );
                notes.push(format!("{cause}, so the estimates are means over runs"));
                hinder(Criterion::Replicas, cause);
            }
            Some(OtherState::Passing { neurons, .. }) => {
                hinder(
                    Criterion::Circling,
                    format!("{} can stay at other frequencies for long", names(neurons)),
                );
            }
            Some(OtherState::Lasting(neurons)) => {
                let cause = format!(
                    "from another start, {} stayed at other frequencies, and the run has not seen the net pass between \
                     the two; the estimates hold only until it does, which a longer `memory` puts off",
                    names(neurons)
                );
                doubts.push(Doubt::new(DoubtKind::NoSteadyState, cause, None));
            }
        }
    }
    let observation = Observation::new(goal, evidence, READOUT, "pulse");
    Ok(Observation { memory: Some(memory), notes, doubts, hindrances, ..observation })
}

struct Run<'a> {
    simulation: &'a Simulation,
    goal: &'a Goal<'a>,
    control: Control<'a>,
    budget: f64,
}

impl Run<'_> {
    fn course(&self, budget: f64) -> Course<'static> {
        let memory = self.simulation.memory();
        Course {
            is_skewed: memory < NORMAL_FROM,
            ..Course::new(budget, Stride::Unit(f64::from(memory).recip()))
        }
    }

    /// The evidence of the run that counts, whose effort covers all the work, and any other state that was found.
    fn gather(&self) -> Result<(Evidence, Option<OtherState>), Error> {
        let first = Course {
            blind_spots: &|_| blind_spots(self.simulation.memory()),
            is_futile: &|measurement| !split_by_traps(self.simulation, measurement).is_empty(),
            ..self.course(self.budget)
        };
        let mut evidence = Evidence::gather(self.simulation, &READOUT, self.goal, &first, self.control)?;
        let Evidence::Steady { measurement, .. } = &mut evidence else { return Ok((evidence, None)) };
        let other = self.look_beyond(measurement);
        if let Some(other @ (OtherState::Trap(_) | OtherState::Passing { .. })) = &other {
            let spent = measurement.effort;
            if let Evidence::Steady { measurement: second, .. } = self.again(other, spent.steps as f64)? {
                *measurement = second;
                measurement.effort = [measurement.effort, spent].into_iter().sum();
            }
        }
        Ok((evidence, other))
    }

    /// Looks for a state that the first run has not allowed for, and charges the work to it.
    fn look_beyond(&self, measurement: &mut Measurement) -> Option<OtherState> {
        if matches!(measurement.end, End::Halted(_)) {
            return None;
        }
        let trapped = split_by_traps(self.simulation, measurement);
        if !trapped.is_empty() {
            return Some(OtherState::Trap(trapped));
        }
        // A run that has not settled is marked already, and has no frequencies for a probe to come back to.
        if !measurement.settled() {
            return None;
        }
        let seed = self.goal.seed.stage(PROBES);
        match other_state(self.simulation, measurement, seed, self.budget, self.control.interrupt) {
            Ok((other, effort)) => {
                measurement.effort = [measurement.effort, effort].into_iter().sum();
                other
            }
            Err(halt) => {
                measurement.end = End::Halted(halt);
                None
            }
        }
    }

    /// The second run, after so many steps have been `spent`.
    fn again(&self, other: &OtherState, spent: f64) -> Result<Evidence, Error> {
        let is_left_to_chance = matches!(other, OtherState::Trap(_));
        let course = Course {
            replicas_are_samples: is_left_to_chance,
            may_add_replicas: is_left_to_chance,
            blind_spots: &|measurement| other.blind_spots(self.simulation, measurement),
            ..self.course(self.budget - spent)
        };
        let goal = Goal { seed: self.goal.seed.stage(SECOND_RUN), ..self.goal.clone() };
        Evidence::gather(self.simulation, &READOUT, &goal, &course, self.control)
    }
}
