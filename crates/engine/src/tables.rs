//! All that the replicas of one net on one engine share.

use crate::{
    Setup,
    episodes::episodes,
    memory,
    outside::Totals,
    probes::{Probes, Subject},
    rules::RuleSet,
    snapshots::Cadence,
    timed::{Clocks, Timebase},
    timeline::events_per_snapshot,
    uniform::{Plan, Uniform},
};
use spikewalk_model::gelenbe::Network;

/// The read-only tables of one net on one engine.
#[derive(Debug)]
pub(crate) struct Tables {
    pub(crate) net: Network,
    pub(crate) probes: Probes,
    pub(crate) totals: Totals,
    pub(crate) rules: RuleSet,
    /// What the channels were asked to measure.
    pub(crate) setup: Setup,
    pub(crate) clocks: Clocks,
    /// `None` on the queue engine.
    pub(crate) uniform: Option<Uniform>,
    episodes: Vec<f64>,
}

impl Tables {
    /// The tables of the queue engine, or with a `plan` those of the uniform engine.
    pub(crate) fn new(net: &Network, totals: Totals, plan: Option<Plan>, setup: &Setup) -> Self {
        let (probes, timebase) = (
            Probes::new(net, &setup.readings, setup.skips_law),
            Timebase::new(net, totals.peak_rate, totals.least_flow),
        );
        let clocks = match &plan {
            Some(plan) => {
                Clocks::beside_table(net, timebase, &plan.needs_time, |timing| plan.holds_stream(timing))
            }
            None => Clocks::all(net, timebase),
        };
        let uniform = plan.map(|plan| {
            let cadence = Cadence::new(net, &probes, plan.step_rate, &setup.focus);
            Uniform::new(net, plan, cadence)
        });
        let rules = RuleSet::new(net, &probes, uniform.is_some());
        Self {
            net: net.clone(),
            probes,
            totals,
            rules,
            setup: setup.clone(),
            clocks,
            uniform,
            episodes: episodes(net, totals.rate),
        }
    }

    /// A replica's potentials, laid out for the engine, from those of the neurons. No spike is in flight.
    pub(crate) fn potentials(&self, neurons: impl ExactSizeIterator<Item = i64>) -> Vec<i64> {
        let cells = self.probes.group_cell(self.net.groups().len());
        let mut potentials = memory::reserve(cells + if self.uniform.is_some() { 64 } else { 0 });
        potentials.extend(neurons);
        potentials.resize(cells, 0);
        for &[member, group] in &self.probes.members {
            potentials[group as usize] += potentials[member as usize];
        }
        self.uniform.iter().for_each(|uniform| uniform.extend(&mut potentials));
        potentials
    }

    /// See [`spikewalk_stats::Simulator::episode_area`].
    pub(crate) fn episode_area(&self, channel: usize) -> f64 {
        // The mean times between snapshots of a cell, and between those of the tails and pairs.
        let gaps = |cell: usize| match &self.uniform {
            Some(uniform) => [uniform.cadence.steps_for(cell), uniform.cadence.detailed_steps()]
                .map(|steps| steps as f64 / uniform.step_rate()),
            // If nothing ever happens, one snapshot sees all.
            None if self.totals.least_flow == 0.0 => [0.0; 2],
            None => [events_per_snapshot(&self.probes) / self.totals.least_flow; 2],
        };
        // A neuron that nothing can excite leaves nothing to miss.
        let episode = |cell: usize, gap: f64| {
            Some(self.stay(cell)).filter(|&it| it > 0.0).map_or(0.0, |it| it.max(gap))
        };
        let detailed = |cell: usize| episode(cell, gaps(cell)[1]);
        match self.probes.subject(channel) {
            Subject::Neuron(neuron) => {
                episode(neuron, if self.uniform.is_some() { gaps(neuron)[0] } else { 0.0 })
            }
            // Too few spikes in flight to show any spread are too few to matter.
            Subject::InFlight => 0.0,
            Subject::Tail(cell) => detailed(cell),
            Subject::Pair([a, b]) => detailed(a as usize).min(detailed(b as usize)),
            // These are only in the snapshots of all neurons, as is a cell that no neuron has.
            Subject::Sampled(cell) => episode(cell, gaps(self.probes.neurons)[0]),
            Subject::Count(neuron) => self.net.neurons()[neuron].features().excitation_batch.mean(),
        }
    }

    /// How long one unit keeps a neuron excited, or the slowest member of a group.
    fn stay(&self, cell: usize) -> f64 {
        let Some(group) = cell.checked_sub(self.probes.group_cell(0)) else { return self.episodes[cell] };
        self.net.groups()[group]
            .members
            .iter()
            .map(|&member| self.episodes[member as usize])
            .fold(0.0, f64::max)
    }
}
