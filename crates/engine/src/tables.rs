//! All that the replicas of one net on one engine share.

use crate::{
    episodes::episodes,
    memory,
    outside::Totals,
    probes::{Probes, Subject},
    signal::General,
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
    /// `None` if every signal is plain.
    pub(crate) general: Option<General>,
    pub(crate) clocks: Clocks,
    /// `None` on the queue engine.
    pub(crate) uniform: Option<Uniform>,
    episodes: Vec<f64>,
}

impl Tables {
    /// The tables of the queue engine, or with a `plan` those of the uniform engine. `focus` is as in
    /// [`Cadence::new`].
    pub(crate) fn new(net: &Network, totals: Totals, plan: Option<Plan>, focus: &[usize]) -> Self {
        let (probes, timebase) = (Probes::new(net), Timebase::new(net, totals.peak_rate, totals.least_flow));
        let clocks = match &plan {
            Some(plan) => {
                Clocks::beside_table(net, timebase, &plan.needs_time, |timing| plan.holds_stream(timing))
            }
            None => Clocks::all(net, timebase),
        };
        let uniform = plan.map(|plan| {
            let cadence = Cadence::new(net, &probes, plan.step_rate, focus);
            Uniform::new(net, plan, cadence)
        });
        let general = (!net.has_plain_signals()).then(|| General::new(net));
        Self {
            net: net.clone(),
            probes,
            totals,
            general,
            clocks,
            uniform,
            episodes: episodes(net, totals.rate),
        }
    }

    /// A replica's potentials, laid out for the engine, from those of the neurons. No spike is in flight.
    pub(crate) fn potentials(&self, neurons: impl ExactSizeIterator<Item = i64>) -> Vec<i64> {
        let mut potentials = memory::reserve(neurons.len() + if self.uniform.is_some() { 64 } else { 1 });
        potentials.extend(neurons.chain([0]));
        self.uniform.iter().for_each(|uniform| uniform.extend(&mut potentials));
        potentials
    }

    /// See [`spikewalk_stats::Simulator::episode_area`].
    pub(crate) fn episode_area(&self, channel: usize) -> f64 {
        let gap = |neuron: usize| {
            self.uniform.as_ref().map_or(0.0, |it| it.cadence.steps_for(neuron) as f64 / it.step_rate())
        };
        let detailed_gap = match &self.uniform {
            Some(uniform) => uniform.cadence.detailed_steps() as f64 / uniform.step_rate(),
            // If nothing ever happens, one snapshot sees all.
            None if self.totals.least_flow == 0.0 => 0.0,
            None => events_per_snapshot(&self.probes) / self.totals.least_flow,
        };
        // A neuron that nothing can excite leaves nothing to miss.
        let episode = |neuron: usize, gap: f64| {
            if self.episodes[neuron] > 0.0 { self.episodes[neuron].max(gap) } else { 0.0 }
        };
        match self.probes.subject(channel) {
            Subject::Neuron(neuron) => episode(neuron, gap(neuron)),
            // Too few spikes in flight to show any spread are too few to matter.
            Subject::InFlight => 0.0,
            Subject::Tail(neuron) => episode(neuron, detailed_gap),
            Subject::Pair([a, b]) => episode(a as usize, detailed_gap).min(episode(b as usize, detailed_gap)),
            Subject::Spikes(_) => 1.0,
        }
    }
}
