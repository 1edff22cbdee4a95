//! One net, ready to run on one engine.

use crate::{
    choice,
    outside::Totals,
    probes::Probes,
    tables::Tables,
    uniform::{Plan, Uniform},
};
use spikewalk_model::{Reading, gelenbe::Network};
use spikewalk_stats::Seed;
use std::sync::{Arc, OnceLock};

/// Neurons and transitions are numbered in 32 bits, with room to spare.
const MOST_TRANSITIONS: usize = 1 << 31;

/// The stage of the seed that the pilot draws on.
const PILOT: u64 = 1;

/// An engine. Both are exact, and run any net.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A priority queue of the pending events. It is the faster on a quiet net, and alone
    /// reports events to an observer.
    Queue,
    /// Uniformization, which is the faster if a fair share of the neurons is excited and most clocks are
    /// Poisson.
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

/// How to prepare a net.
#[derive(Debug, Clone, Default)]
pub struct Setup {
    /// The engine. With `None`, it is the one that should reach a given precision with the least work,
    /// as judged from the net and a short pilot run.
    pub kind: Option<Kind>,
    /// Neurons whose own precision is what a run waits for, such as those that outputs read. The uniform
    /// engine looks at them more often if they are far quicker than the rest of the net.
    pub focus: Vec<usize>,
    /// The flows and the tails to measure, which get channels of their own. Other readings are ignored. A
    /// tail may be that of a group, numbered as in [`Probes`].
    pub readings: Vec<Reading>,
    /// Whether to leave out the [tails](Probes::tails) and [pairs](Probes::pairs) that test the product form.
    pub skips_law: bool,
}

/// The read-only tables of one net on one engine, shared by its replicas. Cloning it is cheap.
#[derive(Debug, Clone)]
pub struct Simulation {
    pub(crate) tables: Arc<Tables>,
    /// The same net on the queue engine, once an observer has needed it.
    queued: Arc<OnceLock<Simulation>>,
}

impl Simulation {
    /// [`Self::with`] an engine, or `None` for the best, and no other choice.
    ///
    /// # Errors
    /// If the net is too large for the engine.
    pub fn new(net: &Network, kind: Option<Kind>, seed: Seed) -> Result<Self, Error> {
        Self::with(net, Setup { kind, ..Setup::default() }, seed)
    }

    /// Prepares a net. A pilot run draws on a stage of `seed` of its own.
    ///
    /// # Errors
    /// If the net is too large for the engine.
    pub fn with(net: &Network, mut setup: Setup, seed: Seed) -> Result<Self, Error> {
        let (kind, fits_uniform) = (setup.kind, Uniform::can_hold(net));
        if net.synapse_count() + 3 * net.neurons().len() >= MOST_TRANSITIONS
            || (kind == Some(Kind::Uniform) && !fits_uniform)
        {
            return Err(Error::TooLarge);
        }
        setup.focus.sort_unstable();
        setup.focus.dedup();
        let totals = Totals::of(net);
        let build = |plan| Tables::new(net, totals, plan, &setup);
        let tables = match kind {
            Some(Kind::Uniform) => build(Some(Plan::new(net, totals.rate))),
            None if fits_uniform => {
                choice::cheaper(net, Plan::new(net, totals.rate), seed.stage(PILOT), build)
            }
            Some(Kind::Queue) | None => build(None),
        };
        Ok(Self { tables: Arc::new(tables), queued: Arc::default() })
    }

    /// The net.
    pub fn net(&self) -> &Network {
        &self.tables.net
    }

    /// The engine in use.
    pub fn kind(&self) -> Kind {
        if self.tables.uniform.is_some() { Kind::Uniform } else { Kind::Queue }
    }

    /// The names of the channels.
    pub fn probes(&self) -> &Probes {
        &self.tables.probes
    }

    /// The same net on the queue engine, with the same channels.
    pub(crate) fn queued(&self) -> &Self {
        let setup = || Setup { kind: Some(Kind::Queue), ..self.tables.setup.clone() };
        let build = || Self::with(self.net(), setup(), Seed::new(0, 0));
        match self.kind() {
            Kind::Queue => self,
            Kind::Uniform => self.queued.get_or_init(|| build().expect("the queue engine runs any net")),
        }
    }
}
