//! The simulation's side of a study: its estimates, and how far they can be relied on.
//!
//! Nothing in here can reach a prediction. The code that simulates is given a [`Goal`], which is made
//! of the net and the settings alone.

mod doubts;
mod evidence;
mod goal;
mod readout;

pub(crate) use evidence::{Course, Evidence, Stride};
pub use goal::fresh_seed;
pub(crate) use goal::{Goal, PRIMARY_SHARE};
pub(crate) use readout::{Channels, Claim, Map, Measured, Meter, Readout, Test};

use crate::rows::{Place, Subject};
use crate::{Doubt, Mark, Simulated};
use goal::Width;

/// A simulation of a net, ready to be read.
pub(crate) struct Observation<'n> {
    pub(crate) goal: Goal<'n>,
    pub(crate) evidence: Evidence,
    pub(crate) readout: Box<dyn Readout + 'n>,
    /// How near the widest intervals came to the goal.
    pub(crate) width: Width,
    pub(crate) engine: &'static str,
    pub(crate) memory: Option<u32>,
    pub(crate) notes: Vec<String>,
    /// The doubts that only the model can know of. [`Observation::all_doubts`] adds the others.
    pub(crate) doubts: Vec<Doubt>,
}

impl<'n> Observation<'n> {
    pub(crate) fn new(
        goal: &Goal<'n>,
        evidence: Evidence,
        readout: impl Readout + 'n,
        engine: &'static str,
    ) -> Self {
        let widths =
            (0..goal.times.len().max(1)).map(|at| evidence.at(at, |channels| goal.width(&readout, channels)));
        let width =
            widths.max_by(|a, b| a.shortfall.total_cmp(&b.shortfall)).expect("there is at least one time");
        let (goal, readout) = (goal.clone(), Box::new(readout));
        Self { goal, evidence, readout, width, engine, memory: None, notes: Vec::new(), doubts: Vec::new() }
    }

    /// The simulated value of a row, or why it has none.
    pub(crate) fn measure(&self, place: Place) -> Result<Measured, Mark> {
        self.evidence.at(place.instant, |channels| match place.subject {
            Subject::Neuron(reading) => self.readout.measure(reading, channels),
            Subject::Output(output) => self.readout.output(&self.goal.instance.outputs[output], channels),
        })
    }

    /// Every reason not to rely on the estimates.
    pub(crate) fn all_doubts(&self) -> Vec<Doubt> {
        let of_the_run = doubts::of_run(&self.evidence, &*self.readout, &self.goal, &self.width);
        self.doubts.iter().cloned().chain(of_the_run).collect()
    }

    /// The record of what was simulated.
    pub(crate) fn record(&self) -> Simulated {
        let goal = &self.goal;
        let (replicas, warmup, time) = match &self.evidence {
            Evidence::Steady { measurement, .. } => (goal.replicas, measurement.warmup, measurement.time()),
            Evidence::Transient { means, .. } => {
                (means.replicas(), 0.0, goal.times.last().map_or(0.0, |t| *t))
            }
        };
        Simulated {
            seed: goal.settings.seed.unwrap_or_default(),
            replicas,
            engine: self.engine,
            memory: self.memory,
            warmup,
            time,
            events: self.evidence.effort().events,
            precision: goal.precision,
            half_width: self.width.primary,
            freedom: self.evidence.at(0, |channels| channels.freedom()),
            settled: self.all_doubts().iter().all(|doubt| doubt.kind.allows_tests()),
            settings: goal.settings.clone(),
        }
    }
}
