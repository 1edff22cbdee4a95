//! Simulating an Eisman net at a fixed memory.
//!
//! A first run takes the net to have one steady state that it soon finds. If that turns out to be wrong, the
//! run is made again, on a course that allows for the [`OtherState`].

use super::levels::{Levels, frozen, split};
use crate::eisman::named;
use crate::observation::{Course, Evidence, Goal, Hindrance, Observation, Remarks, Stride};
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
    let (evidence, other) = Run::new(&simulation, goal, control).gather()?;
    let remarks = remarks(net, memory, evidence.measurement(), other.as_ref());
    Ok(Observation {
        memory: Some(memory),
        ..Observation::new(goal, evidence, READOUT, "pulse").with(remarks)
    })
}

/// What is to be said of a finished run. A transient has no `measurement`.
pub(super) fn remarks(
    net: &Network,
    memory: u32,
    measurement: Option<&Measurement>,
    other: Option<&OtherState>,
) -> Remarks {
    let (mut notes, mut doubts, mut hindrances) = (Vec::new(), Vec::new(), Vec::new());
    if let Some(measurement) = measurement {
        let behaviour = Behaviour::of(measurement, net.names().len(), memory);
        notes = frozen(net, &behaviour, measurement);
        let names = |neurons: &[usize]| named(net, neurons.iter().copied()).unwrap_or_default();
        let mut hinder = |criterion, cause| hindrances.push(Hindrance { criterion, cause, is_final: false });
        match other {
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
    Remarks { notes, doubts, hindrances }
}

/// Whether a course of its own can allow for this state.
pub(super) fn needs_another_run(other: &OtherState) -> bool {
    matches!(other, OtherState::Trap(_) | OtherState::Passing { .. })
}

/// The goal of the second run, which draws on fresh streams.
pub(super) fn second_goal<'n>(goal: &Goal<'n>) -> Goal<'n> {
    Goal { seed: goal.seed.stage(SECOND_RUN), ..goal.clone() }
}

/// Puts the second run in the place of the first, and charges it with the work of both.
pub(super) fn replace(first: &mut Measurement, second: Evidence) {
    if let Evidence::Steady { measurement: mut second, .. } = second {
        second.effort = [second.effort, first.effort].into_iter().sum();
        *first = *second;
    }
}

pub(super) struct Run<'a> {
    simulation: &'a Simulation,
    goal: &'a Goal<'a>,
    control: Control<'a>,
    budget: f64,
}

impl<'a> Run<'a> {
    pub(super) fn new(simulation: &'a Simulation, goal: &'a Goal, control: Control<'a>) -> Self {
        let slots = simulation.memory().clamp(FUNDED_SLOTS.0, FUNDED_SLOTS.1);
        Self { simulation, goal, control, budget: goal.budget(1.0, STEPS_PER_SLOT * f64::from(slots)) }
    }

    /// Lends the course of the first run. That of the second needs what is `known`: any other state that was
    /// found, and the steps that have been spent.
    pub(super) fn lend_course<T>(
        &self,
        known: Option<(Option<&OtherState>, f64)>,
        follow: impl FnOnce(&Course) -> T,
    ) -> T {
        let (memory, (other, spent)) = (self.simulation.memory(), known.unwrap_or_default());
        let is_left_to_chance = matches!(other, Some(OtherState::Trap(_)));
        follow(&Course {
            is_skewed: memory < NORMAL_FROM,
            replicas_are_samples: is_left_to_chance,
            may_add_replicas: is_left_to_chance,
            blind_spots: &|measurement| {
                other.map_or_else(
                    || blind_spots(memory),
                    |other| other.blind_spots(self.simulation, measurement),
                )
            },
            is_futile: &|measurement| {
                known.is_none() && !split_by_traps(self.simulation, measurement).is_empty()
            },
            ..Course::new(self.budget - spent, Stride::Unit(f64::from(memory).recip()))
        })
    }

    /// The evidence of the run that counts, whose effort covers all the work, and any other state that was found.
    fn gather(&self) -> Result<(Evidence, Option<OtherState>), Error> {
        let gather = |goal: &Goal, course: &Course| {
            Evidence::gather(self.simulation, &READOUT, goal, course, self.control)
        };
        let mut evidence = self.lend_course(None, |course| gather(self.goal, course))?;
        let Evidence::Steady { measurement, .. } = &mut evidence else { return Ok((evidence, None)) };
        let other = self.look_beyond(measurement);
        if other.as_ref().is_some_and(needs_another_run) {
            let known = Some((other.as_ref(), measurement.effort.steps as f64));
            replace(measurement, self.lend_course(known, |course| gather(&second_goal(self.goal), course))?);
        }
        Ok((evidence, other))
    }

    /// Looks for a state that the first run has not allowed for, and charges the work to it.
    pub(super) fn look_beyond(&self, measurement: &mut Measurement) -> Option<OtherState> {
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
}
