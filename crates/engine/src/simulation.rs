//! The crate's public face: one net, ready to run on one engine.

use crate::{
    episodes::episodes,
    observer::{Observed, Process},
    outside, pilot,
    probes::{Probes, Subject},
    queue::{Queue, QueueProcess},
    signal::{General, Plain, Rules},
    trace::{Event, Trace, Tracer},
    uniform::{Uniform, UniformProcess},
};
use spikewalk_model::gelenbe::Network;
use spikewalk_stats::{Generator, Halt, Layout, Replica, Seed, Simulator};

/// Neurons and transitions are numbered in 32 bits, with room to spare.
const MOST_TRANSITIONS: usize = 1 << 31;

/// The stage of the seed that the pilot draws on.
const PILOT: u64 = 1;

/// An engine. Both are exact.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A priority queue of the pending events. It runs any net, is the faster on a quiet one, and
    /// alone can trace one.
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
    /// A trace was asked of the uniform engine, which gives events no times.
    #[error("the uniform engine cannot trace spikes; use the engine `queue`")]
    NotTraceable,
    /// The net is past what an engine's tables can number.
    #[error(
        "the net is too large: its synapses plus three times its neurons must be under 2^31, and for the \
         uniform engine under 2^28, with at most 16 million neurons"
    )]
    TooLarge,
}

#[derive(Debug)]
enum Tables<'a> {
    Queue(Queue<'a>),
    Uniform(Uniform<'a>),
}

/// The read-only tables of one net on one engine, shared by its replicas.
#[derive(Debug)]
pub struct Simulation<'a> {
    probes: Probes,
    tables: Tables<'a>,
    /// `None` if every signal is plain.
    general: Option<General<'a>>,
    total_rate: f64,
    episodes: Vec<f64>,
}

impl<'a> Simulation<'a> {
    /// Prepares a net for an engine. With `None`, the fastest is chosen from the net and a short pilot
    /// run, which draws on a stage of `seed` of its own.
    ///
    /// # Errors
    /// If the engine cannot run this net.
    pub fn new(net: &'a Network, kind: Option<Kind>, seed: Seed) -> Result<Self, Error> {
        if net.synapse_count() + 3 * net.neurons().len() >= MOST_TRANSITIONS {
            return Err(Error::TooLarge);
        }
        let (probes, total_rate) = (Probes::new(net), total_rate(net));
        let general = (!net.has_plain_signals()).then(|| General::new(net));
        let (build, generator) = (|| Uniform::new(net, &probes, total_rate), || seed.stage(PILOT).stream(0));
        let uniform = match (kind, net.is_markov(), Uniform::can_hold(net)) {
            (Some(Kind::Uniform), false, _) => return Err(Error::NotMarkov),
            (Some(Kind::Uniform), _, false) => return Err(Error::TooLarge),
            (Some(Kind::Uniform), ..) => Some(build()),
            (None, true, true) => match &general {
                None => pilot::uniform_if_busy(net, &Plain, total_rate, generator, build),
                Some(general) => pilot::uniform_if_busy(net, general, total_rate, generator, build),
            },
            _ => None,
        };
        let tables = uniform.map_or_else(|| Tables::Queue(Queue::new(net, &probes)), Tables::Uniform);
        Ok(Self { probes, tables, general, total_rate, episodes: episodes(net, total_rate) })
    }

    /// The engine in use.
    pub fn kind(&self) -> Kind {
        match self.tables {
            Tables::Queue(_) => Kind::Queue,
            Tables::Uniform(_) => Kind::Uniform,
        }
    }

    /// The names of the channels.
    pub fn probes(&self) -> &Probes {
        &self.probes
    }

    /// A replica that also passes every change in the potentials of `neurons` to `callback`, in order
    /// of time. It takes the same path as an untraced one, and halts when the callback fails.
    ///
    /// # Errors
    /// Unless the engine is [`Kind::Queue`].
    ///
    /// # Panics
    /// If one of `neurons` is not in the net.
    pub fn traced<'s>(
        &'s self,
        generator: Generator,
        neurons: &[usize],
        callback: &'s mut (dyn FnMut(Event) -> Result<(), Halt> + Send),
    ) -> Result<Box<dyn Replica + 's>, Error> {
        let Tables::Queue(queue) = &self.tables else { return Err(Error::NotTraceable) };
        let tracer = Tracer::new(self.probes.neurons, neurons, callback);
        Ok(match &self.general {
            None => self.queued(queue, &Plain, generator, tracer),
            Some(general) => self.queued(queue, general, generator, tracer),
        })
    }

    fn queued<'s>(
        &'s self,
        queue: &'s Queue<'s>,
        rules: &'s impl Rules,
        generator: Generator,
        trace: impl Trace + 's,
    ) -> Box<dyn Replica + 's> {
        self.observed(QueueProcess::new(queue, rules, generator, trace))
    }

    fn observed<'s>(&'s self, process: impl Process + 's) -> Box<dyn Replica + 's> {
        Box::new(Observed { probes: &self.probes, process })
    }

    fn start<'s>(&'s self, rules: &'s impl Rules, generator: Generator) -> Box<dyn Replica + 's> {
        match &self.tables {
            Tables::Queue(queue) => self.queued(queue, rules, generator, ()),
            Tables::Uniform(uniform) => self.observed(UniformProcess::new(uniform, rules, generator)),
        }
    }
}

impl Simulator for Simulation<'_> {
    fn layout(&self) -> Layout {
        self.probes.layout()
    }

    fn plotted(&self) -> usize {
        self.probes.neurons
    }

    fn total_rate(&self) -> f64 {
        self.total_rate
    }

    fn episode_area(&self, channel: usize) -> f64 {
        let [gap, close_gap] = match &self.tables {
            Tables::Queue(queue) => [0.0, queue.scales.longest_gap()],
            Tables::Uniform(uniform) => uniform.gaps(),
        };
        // A neuron that nothing can excite leaves nothing to miss.
        let episode = |neuron: usize, gap: f64| {
            if self.episodes[neuron] > 0.0 { self.episodes[neuron].max(gap) } else { 0.0 }
        };
        match self.probes.subject(channel) {
            Subject::Neuron(neuron) => episode(neuron, gap),
            // Too few spikes in flight to show any spread are too few to matter.
            Subject::InFlight => 0.0,
            Subject::Tail(neuron) => episode(neuron, close_gap),
            Subject::Pair([a, b]) => episode(a as usize, close_gap).min(episode(b as usize, close_gap)),
            Subject::Spikes => 1.0,
        }
    }

    fn replica(&self, generator: Generator) -> Box<dyn Replica + '_> {
        match &self.general {
            None => self.start(&Plain, generator),
            Some(general) => self.start(general, generator),
        }
    }
}

/// The sum of all clocks' rates, or 1 if none ever strikes.
fn total_rate(net: &Network) -> f64 {
    let firing = net.neurons().iter().map(|neuron| (neuron.rate, &neuron.features().firing));
    let clocks = firing.chain(outside::streams(net).map(|stream| (stream.rate, stream.timing)));
    let total: f64 =
        clocks.map(|(rate, timing)| if rate > 0.0 { rate } else { outside::peak_rate(rate, timing) }).sum();
    if total > 0.0 { total } else { 1.0 }
}
