//! Simulating two Gelenbe nets on common random numbers.

use super::changes::affected;
use super::drive;
use super::observe::{Guide, chosen_engine, measured_readings};
use crate::observation::{
    Course, Designs, Differences, Evidence, Observation, Partings, Readout, Remarks, Shared,
};
use crate::{Control, Error, Quantity};
use spikewalk_engine::{Coupled, Kind};
use spikewalk_model::{Reading, gelenbe::Network};
use spikewalk_stats::Paired;
use std::collections::HashSet;

pub(crate) fn compare<'n>(
    nets: [&'n Network; 2],
    designs: &Designs<'n>,
    control: Control,
) -> Result<Observation<'n>, Error> {
    let (goals, goal) = (&designs.goals, &designs.goals[0]);
    let wanted = [0, 1].map(|design| (nets[design], measured_readings(&goals[design])));
    let paired = Paired::new(Coupled::new(wanted, chosen_engine(goal), goal.seed)?);
    let (pairing, probes) =
        (paired.pairing, paired.coupling.simulations().map(|simulation| simulation.probes()));

    // Both designs are measured over the same stretch of time, which is to hold either's replayed arrivals.
    let replays = nets.into_iter().filter_map(|net| drive::replay(net, goal));
    let replayed = replays.reduce(|a, b| if a.settings.time < b.settings.time { b } else { a });
    let aim = replayed.as_ref().unwrap_or(goal);
    let is_window = nets.iter().any(|net| drive::window(net, aim).is_some());
    let guides =
        [0, 1].map(|design| Guide::new(nets[design], probes[design], &goals[design], aim, is_window));

    let affected = affected(nets[0], nets[1]);
    let readouts = [0, 1].map(|design| Box::new(guides[design].readout(nets[design])) as Box<dyn Readout>);
    let shared = shared_channels(designs, &readouts, &affected);
    let differences = Differences::new(designs, pairing, readouts, shared);
    let partings =
        Partings::new(designs, &differences, |at| [probes[0].potential(at), probes[0].excited(at)]);

    // On either engine, a step of a pair costs about as much as one of the queue engine alone.
    let evidence = guides[0].lend_course(Kind::Queue, &|_| Vec::new(), |first| {
        guides[1].lend_course(Kind::Queue, &|_| Vec::new(), |second| {
            Course::of_pair(&pairing, [first, second], &partings, |course| {
                Evidence::gather(&paired, &differences, aim, course, control)
            })
        })
    })?;

    let remarks = Remarks::of_pair([0, 1].map(|design| {
        guides[design].remarks(evidence.measurement().map(|pair| pair.design(&pairing, design)).as_ref())
    }));
    let remarks = designs.remarks(remarks, &affected, &partings, &pairing, evidence.measurement());
    let observation = Observation::new(goal, evidence, differences, paired.coupling.kind().name());
    Ok(Observation { is_window, ..observation.with(remarks) })
}

/// The channels that both designs have: those of each neuron's state, and then those that rows and outputs read.
fn shared_channels(
    designs: &Designs,
    readouts: &[Box<dyn Readout + '_>; 2],
    affected: &[bool],
) -> Vec<Shared> {
    let [first, second] = designs.goals.each_ref().map(|goal| {
        let neurons = 0..goal.index.names.len() as u32;
        let state = neurons.flat_map(|neuron| {
            [Quantity::Q, Quantity::Potential].map(|quantity| Reading { quantity, neuron })
        });
        let read =
            goal.index.needed(&goal.instance.outputs, |it| !matches!(it, Quantity::Q | Quantity::Potential));
        state.chain(read.into_iter().flat_map(|reading| goal.index.sets.parts(reading)))
    });
    let (second, sets) = (second.collect::<HashSet<_>>(), &designs.goals[0].index.sets);
    let shared = first.filter_map(|reading| {
        let namesake = Reading { neuron: designs.namesakes[reading.neuron as usize]?, ..reading };
        let own = [reading.neuron];
        let members = sets.get(reading.neuron).map_or(&own[..], |(_, group)| &group.members);
        second.contains(&namesake).then(|| Shared {
            channels: [readouts[0].channel(reading), readouts[1].channel(namesake)],
            is_affected: members.iter().any(|&member| affected[member as usize]),
        })
    });
    shared.collect()
}
