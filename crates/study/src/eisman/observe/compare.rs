//! Simulating two Eisman nets on common random numbers.

use super::endless;
use super::fixed::{self, Run};
use super::levels::{Levels, check_engine};
use crate::eisman::{changes::affected, fixed_memory};
use crate::observation::{
    Course, Designs, Differences, Evidence, Goal, Observation, Partings, Readout, Remarks, Shared,
};
use crate::{Control, Error, Remedy};
use spikewalk_model::eisman::{Memory, Network};
use spikewalk_pulse::{Coupled, OtherState, limit_of_pair};
use spikewalk_stats::{End, Layout, Paired, Pairing};

pub(crate) fn compare<'n>(
    nets: [&'n Network; 2],
    designs: &Designs<'n>,
    control: Control,
) -> Result<Observation<'n>, Error> {
    let goal = &designs.goals[0];
    check_engine(goal)?;
    let pair = Pair { nets, designs, affected: affected(nets[0], nets[1]), control };
    match nets.map(|net| net.parts().memory == Memory::Auto && goal.times.is_empty()) {
        [true, true] => pair.endless(),
        [false, false] => pair.fixed([fixed_memory(nets[0])?, fixed_memory(nets[1])?]),
        _ => Err(Error::unsupported(
            "only one design has the memory \"auto\", which is the limit of several runs and cannot share one",
            Remedy::adjust("give each a memory of its own, or both the same with", "memory"),
        )),
    }
}

struct Pair<'a, 'n> {
    nets: [&'n Network; 2],
    designs: &'a Designs<'n>,
    affected: Vec<bool>,
    control: Control<'a>,
}

impl<'n> Pair<'_, 'n> {
    /// The readout of designs whose channels are their levels, and perhaps then their extrapolations.
    fn differences(&self, pairing: Pairing) -> (Differences<'n>, Partings) {
        let extrapolated = pairing.layouts.map(|layout| layout.channels - layout.state_variables);
        let mut shared = Vec::new();
        for (neuron, name) in self.nets[0].names().iter().enumerate() {
            let Some(namesake) = self.nets[1].names().find(name) else { continue };
            shared.extend([[0; 2], extrapolated].map(|[first, second]| Shared {
                channels: [neuron + first, namesake as usize + second],
                is_affected: self.affected[neuron],
            }));
        }
        let readouts = extrapolated.map(|extrapolated| Box::new(Levels { extrapolated }) as Box<dyn Readout>);
        let differences = Differences::new(self.designs, pairing, readouts, shared);
        let partings = Partings::new(self.designs, &differences, |neuron| [neuron]);
        (differences, partings)
    }

    fn endless(&self) -> Result<Observation<'n>, Error> {
        let (goals, goal) = (&self.designs.goals, &self.designs.goals[0]);
        let layouts = self
            .nets
            .map(|net| Layout { channels: 2 * net.names().len(), state_variables: net.names().len() });
        let pairing = Pairing { layouts };
        let (differences, partings) = self.differences(pairing);
        let [first, second] = goals.each_ref().map(endless::course);
        let (found, budget) = Course::of_pair(&pairing, [&first, &second], &partings, |course| {
            (
                course.plan(&differences, goal, |plan| limit_of_pair(self.nets, plan, self.control)),
                course.budget,
            )
        });
        let found = found?;

        let remarks =
            [0, 1].map(|design| endless::remarks(self.nets[design], &found.design(&pairing, design), goal));
        let remarks = Remarks::of_pair(remarks);
        let remarks =
            self.designs.remarks(remarks, &self.affected, &partings, &pairing, Some(&found.measurement));
        let (engine, memory) = (found.engine(), Some(found.memory));
        let evidence = Evidence::Steady { measurement: Box::new(found.measurement), budget };
        Ok(Observation { memory, ..Observation::new(goal, evidence, differences, engine).with(remarks) })
    }

    /// As for one net, the run is made again if either design turns out to have another state.
    fn fixed(&self, memories: [u32; 2]) -> Result<Observation<'n>, Error> {
        let goal = &self.designs.goals[0];
        let paired = Paired::new(Coupled::new(self.nets, memories));
        let (pairing, simulations) = (paired.pairing, paired.coupling.simulations());
        let (differences, partings) = self.differences(pairing);
        let runs =
            [0, 1].map(|design| Run::new(simulations[design], &self.designs.goals[design], self.control));
        let gather = |goal: &Goal, known: Option<(&[Option<OtherState>; 2], f64)>| {
            let of = |design: usize| known.map(|(others, spent)| (others[design].as_ref(), spent));
            runs[0].lend_course(of(0), |first| {
                runs[1].lend_course(of(1), |second| {
                    Course::of_pair(&pairing, [first, second], &partings, |course| {
                        Evidence::gather(&paired, &differences, goal, course, self.control)
                    })
                })
            })
        };

        let (mut evidence, mut others) = (gather(goal, None)?, [None, None]);
        if let Evidence::Steady { measurement, .. } = &mut evidence {
            for (design, run) in runs.iter().enumerate() {
                let mut own = measurement.design(&pairing, design);
                others[design] = run.look_beyond(&mut own);
                (measurement.effort, measurement.end) = (own.effort, own.end);
            }
            if others.iter().flatten().any(fixed::needs_another_run)
                && !matches!(measurement.end, End::Halted(_))
            {
                let again =
                    gather(&fixed::second_goal(goal), Some((&others, measurement.effort.steps as f64)))?;
                fixed::replace(measurement, again);
            }
        }

        let remarks = Remarks::of_pair([0, 1].map(|design| {
            let own = evidence.measurement().map(|pair| pair.design(&pairing, design));
            fixed::remarks(self.nets[design], memories[design], own.as_ref(), others[design].as_ref())
        }));
        let remarks =
            self.designs.remarks(remarks, &self.affected, &partings, &pairing, evidence.measurement());
        let memory = Some(memories[0]).filter(|&memory| memory == memories[1]);
        Ok(Observation { memory, ..Observation::new(goal, evidence, differences, "pulse").with(remarks) })
    }
}
