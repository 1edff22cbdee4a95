//! Two nets on common random numbers.
//!
//! Equal seeds are not enough for that. As soon as one net takes an event that the other does not, each random
//! number would serve another purpose in each, and the two runs would never be alike again. So no number is
//! tied to its place in a stream. It is tied to what it decides, in such a way that nets which have parted
//! meet again:
//!
//! - A clock without memory ticks once for both nets, at the larger of their two rates. Each net takes the tick
//!   with its share of that rate. This is the split coupling of Anderson ("An efficient finite difference method
//!   for parameter sensitivities of continuous time Markov chains", SIAM Journal on Numerical Analysis, 2012).
//! - Each unit carries its own `luck`, which it has from the signal that brought it. That decides its firing
//!   interval if the neuron's clock has a memory, then its route and its delay. A unit that only one net has
//!   takes no numbers from the others.
//! - An outside stream with a memory numbers its intervals afresh in each span of time.
//!
//! Either net alone has exactly the law that it has on the other engines, and its spikes follow the same
//! `rules`. The modules build on each other in this order: `luck`, `rate`, `routes`, `plan`, `state`, `run`.
//! `markov` is a faster loop for the simplest nets.

mod luck;
mod markov;
mod plan;
mod rate;
mod routes;
mod run;
mod state;

use crate::simulation::{Error, Kind, Setup, Simulation};
use markov::Table;
use plan::Plan;
use run::Run;
use spikewalk_model::{Reading, gelenbe::Network};
use spikewalk_stats::{Bundle, Coupling, Generator, Interrupt, Seed, Simulator};

/// The stage of the seed that the trial draws on.
const TRIAL: u64 = 1;
/// A tick costs about this share of an event from the agenda: in the general loop, and in that for Markov nets.
const COST_OF_A_TICK: f64 = 0.45;
const COST_OF_A_MARKOV_TICK: f64 = 0.12;

/// The read-only tables of two nets that run together. Neurons of the same name stand for each other, and each
/// net may have neurons and synapses that the other lacks.
#[derive(Debug)]
pub struct Coupled {
    simulations: [Simulation; 2],
    method: Method,
    kind: Kind,
}

#[derive(Debug)]
enum Method {
    General(Box<Plan>),
    Markov(Table),
}

impl Coupled {
    /// Prepares two nets, each with the flows and tails to measure in it.
    ///
    /// On the uniform engine their Poisson firing clocks tick all the time, and on the queue engine only while
    /// the neuron is excited in either net. That makes no difference to how closely they are coupled. With
    /// `None`, a short trial on a stage of `seed` picks the engine that needs less work.
    ///
    /// # Errors
    /// If a net is too large.
    pub fn new(
        designs: [(&Network, Vec<Reading>); 2],
        kind: Option<Kind>,
        seed: Seed,
    ) -> Result<Self, Error> {
        let setup = Setup { kind: Some(Kind::Queue), skips_law: true, ..Setup::default() };
        let [first, second] =
            designs.map(|(net, readings)| Simulation::with(net, Setup { readings, ..setup.clone() }, seed));
        let simulations = [first?, second?];
        let (is_markov, plan) =
            (Table::suits(&simulations), |kind| Box::new(Plan::new(simulations.clone(), kind)));
        let cost = if is_markov { COST_OF_A_MARKOV_TICK } else { COST_OF_A_TICK };
        let queued = (kind != Some(Kind::Uniform)).then(|| plan(Kind::Queue));
        let (kind, method) = match queued {
            Some(queued) if kind.is_some() || share_of_events(&queued, seed.stage(TRIAL)) < cost => {
                (Kind::Queue, Method::General(queued))
            }
            _ if is_markov => {
                (Kind::Uniform, Method::Markov(Table::new(simulations.each_ref().map(Simulation::net))))
            }
            _ => (Kind::Uniform, Method::General(plan(Kind::Uniform))),
        };
        Ok(Self { simulations, method, kind })
    }

    /// The engine in use.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Each net, with the names of its channels.
    pub fn simulations(&self) -> [&Simulation; 2] {
        self.simulations.each_ref()
    }
}

/// The share of all clocks' ticks that are events, in the second half of a short run.
fn share_of_events(plan: &Plan, seed: Seed) -> f64 {
    let [first, second] = plan.designs.each_ref().map(|design| &design.simulation);
    let ticks = (16 * (first.net().neurons().len() + second.net().neurons().len()) + 4096) as f64;
    let (time, mut run) =
        (ticks / (first.total_rate() + second.total_rate()), Run::new(plan, seed.stream(0)));
    let [before, after] = [(); 2].map(|()| {
        // A limit that stops the trial will stop the run too, and be reported then.
        run.run_for(time, None, &Interrupt::new()).ok();
        run.effort().events
    });
    (after - before) as f64 / ticks
}

impl Coupling for Coupled {
    fn designs(&self) -> [&dyn Simulator; 2] {
        self.simulations().map(|simulation| simulation as &dyn Simulator)
    }

    fn replicas(&self, generator: Generator) -> Box<dyn Bundle + '_> {
        match &self.method {
            Method::General(plan) => Box::new(Run::new(plan, generator)),
            Method::Markov(table) => Box::new(markov::Run::new(table, &self.simulations, generator)),
        }
    }
}
