//! One net, ready to run on one engine.

use crate::{
    episodes::episodes,
    memory,
    outside::Totals,
    pilot,
    probes::{Probes, Subject},
    signal::{General, Plain},
    timed::{Clocks, Timebase},
    timeline::events_per_snapshot,
    uniform::Uniform,
};
use spikewalk_model::gelenbe::{Extension, Network};
use spikewalk_stats::Seed;
use std::sync::{Arc, OnceLock};

/// Neurons and transitions are numbered in 32 bits, with room to spare.
const MOST_TRANSITIONS: usize = 1 << 31;

/// The stage of the seed that the pilot draws on.
const PILOT: u64 = 1;

/// An engine. Both are exact.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A priority queue of the pending events. It runs any net, is the faster on a quiet one, and
    /// alone reports events to an observer.
    Queue,
    /// Uniformization, for Markov nets in which a fair share of the neurons is excited.
    Uniform,
}

impl Kind {
    /// Its name on the command line and in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Queue => "queue",
            Self::Uniform => "uniform",
        }
    }
}

/// Why a net cannot be simulated as asked.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The uniform engine was asked for a net that is not a Markov chain.
    #[error(
        "the uniform engine needs constant Poisson clocks and no delays, which this net does not have; \
         use the engine `auto` or `queue`"
    )]
    NotMarkov,
    /// The net is past what an engine's tables can number.
    #[error(
        "the net is too large: its synapses plus three times its neurons must be under 2^31, and for the \
         uniform engine under 2^28, with at most 16 million neurons"
    )]
    TooLarge,
    /// A replica was to be carried over to a net with other neurons.
    #[error("a running simulation can change its parameters, but not the number or the names of its neurons")]
    OtherNeurons,
}

/// Whether the uniform engine runs nets that have this extension.
fn suits_uniform(extension: Extension) -> bool {
    use Extension::*;
    match extension {
        BatchRemoval | Catastrophe | Triggers | Capacity => true,
        RenewalFiring | RenewalArrivals | ReplayedArrivals | ScheduledRate | PeriodicRate | Delays => false,
    }
}

/// The read-only tables of one net on one engine, shared by its replicas. Cloning it is cheap.
#[derive(Debug, Clone)]
pub struct Simulation(pub(crate) Arc<Tables>);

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
    /// The same net on the queue engine, once an observer has needed it.
    queued: OnceLock<Simulation>,
}

impl Simulation {
    /// Prepares a net for an engine. With `None`, the fastest is chosen from the net and a short pilot
    /// run, which draws on a stage of `seed` of its own.
    ///
    /// # Errors
    /// If the engine cannot run this net.
    pub fn new(net: &Network, kind: Option<Kind>, seed: Seed) -> Result<Self, Error> {
        if net.synapse_count() + 3 * net.neurons().len() >= MOST_TRANSITIONS {
            return Err(Error::TooLarge);
        }
        let (probes, totals) = (Probes::new(net), Totals::of(net));
        let general = (!net.has_plain_signals()).then(|| General::new(net));
        let (build, generator) = (|| Uniform::new(net, &probes, totals.rate), || seed.stage(PILOT).stream(0));
        let uniform = match (kind, net.extensions().iter().all(suits_uniform), Uniform::can_hold(net)) {
            (Some(Kind::Uniform), false, _) => return Err(Error::NotMarkov),
            (Some(Kind::Uniform), _, false) => return Err(Error::TooLarge),
            (Some(Kind::Uniform), ..) => Some(build()),
            (None, true, true) => match &general {
                None => pilot::uniform_if_busy(net, &Plain, totals.rate, generator, build),
                Some(general) => pilot::uniform_if_busy(net, general, totals.rate, generator, build),
            },
            _ => None,
        };
        let timebase = Timebase::new(net, totals.peak_rate, totals.least_flow);
        let clocks = if uniform.is_some() { Clocks::none(timebase) } else { Clocks::all(net, timebase) };
        let (net, episodes, queued) = (net.clone(), episodes(net, totals.rate), OnceLock::new());
        Ok(Self(Arc::new(Tables { net, probes, totals, general, clocks, uniform, episodes, queued })))
    }

    /// The net.
    pub fn net(&self) -> &Network {
        &self.0.net
    }

    /// The engine in use.
    pub fn kind(&self) -> Kind {
        if self.0.uniform.is_some() { Kind::Uniform } else { Kind::Queue }
    }

    /// The names of the channels.
    pub fn probes(&self) -> &Probes {
        &self.0.probes
    }

    /// The same net on the queue engine, with the same channels.
    pub(crate) fn queued(&self) -> &Self {
        let build = || Self::new(self.net(), Some(Kind::Queue), Seed::new(0, 0));
        match self.kind() {
            Kind::Queue => self,
            Kind::Uniform => self.0.queued.get_or_init(|| build().expect("the queue engine runs any net")),
        }
    }
}

impl Tables {
    /// A replica's potentials, laid out for the engine, from those of the neurons. No spike is in flight.
    pub(crate) fn potentials(&self, neurons: impl ExactSizeIterator<Item = i64>) -> Vec<i64> {
        let mut potentials = memory::reserve(neurons.len() + if self.uniform.is_some() { 64 } else { 1 });
        potentials.extend(neurons.chain([0]));
        self.uniform.iter().for_each(|uniform| uniform.extend(&mut potentials));
        potentials
    }

    /// See [`spikewalk_stats::Simulator::episode_area`].
    pub(crate) fn episode_area(&self, channel: usize) -> f64 {
        let [gap, detailed_gap] = match &self.uniform {
            Some(uniform) => uniform.gaps(),
            // If nothing ever happens, one snapshot sees all.
            None if self.totals.least_flow == 0.0 => [0.0; 2],
            None => [0.0, events_per_snapshot(&self.probes) / self.totals.least_flow],
        };
        // A neuron that nothing can excite leaves nothing to miss.
        let episode = |neuron: usize, gap: f64| {
            if self.episodes[neuron] > 0.0 { self.episodes[neuron].max(gap) } else { 0.0 }
        };
        match self.probes.subject(channel) {
            Subject::Neuron(neuron) => episode(neuron, gap),
            // Too few spikes in flight to show any spread are too few to matter.
            Subject::InFlight => 0.0,
            Subject::Tail(neuron) => episode(neuron, detailed_gap),
            Subject::Pair([a, b]) => episode(a as usize, detailed_gap).min(episode(b as usize, detailed_gap)),
            Subject::Spikes(_) => 1.0,
        }
    }
}
