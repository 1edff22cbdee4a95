//! The simulation's side of a study: its estimates, and how far they can be relied on.
//!
//! Nothing in here can reach a prediction. The code that simulates is given a [`Goal`], which is made
//! of the net and the settings alone.

mod differences;
mod doubts;
mod evidence;
mod goal;
mod pair;
mod precision;
mod reader;
mod readout;
mod summary;

pub(crate) use differences::{Designs, Differences, Shared};
pub(crate) use doubts::Hindrance;
pub(crate) use evidence::{Course, Evidence, Stride};
pub(crate) use goal::Goal;
pub use goal::fresh_seed;
pub(crate) use pair::{ORDINALS, Partings, Remarks, merged, spread_along};
pub(crate) use precision::PRIMARY_SHARE;
pub(crate) use reader::Reader;
pub(crate) use readout::{Channels, Claim, Map, Measured, Meter, Readout, Test};

use crate::rows::{Place, Subject};
use crate::{Doubt, DoubtKind, Mark, Simulated};
use doubts::Review;
use precision::Width;
use spikewalk_model::Reading;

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
    /// What in the net explains the criteria that the run has not met.
    pub(crate) hindrances: Vec<Hindrance>,
    /// Whether a stretch of time was measured for its own sake, so that nothing had to settle.
    pub(crate) is_window: bool,
}

impl<'n> Observation<'n> {
    pub(crate) fn new(
        goal: &Goal<'n>,
        evidence: Evidence,
        readout: impl Readout + 'n,
        engine: &'static str,
    ) -> Self {
        let width_at = |at| evidence.at(at, |channels| Width::of(goal, goal.reader(&readout, channels)));
        Self {
            width: (0..goal.times.len().max(1)).map(width_at).fold(Width::default(), Width::max),
            goal: goal.clone(),
            evidence,
            readout: Box::new(readout),
            engine,
            memory: None,
            notes: Vec::new(),
            doubts: Vec::new(),
            hindrances: Vec::new(),
            is_window: false,
        }
    }

    /// The same observation, with what the model has to say about it.
    pub(crate) fn with(self, Remarks { notes, doubts, hindrances }: Remarks) -> Self {
        Self { notes, doubts, hindrances, ..self }
    }

    /// The simulated value of a row, or why it has none.
    pub(crate) fn measure(&self, place: Place) -> Result<Measured, Mark> {
        self.evidence.at(place.instant, |channels| {
            let reader = self.goal.reader(&*self.readout, channels);
            match place.subject {
                Subject::Neuron(reading) => reader.measure(reading),
                Subject::Output(output) => reader.output(&self.goal.instance.outputs[output]),
            }
        })
    }

    /// The readings that fall short of their relative precision.
    pub(crate) fn unresolved(&self) -> Vec<Reading> {
        self.evidence
            .at(0, |channels| precision::unresolved(&self.goal, self.goal.reader(&*self.readout, channels)))
    }

    /// Every reason not to rely on the estimates.
    pub(crate) fn all_doubts(&self) -> Vec<Doubt> {
        let Self { goal, width, hindrances, is_window, .. } = self;
        let review =
            Review { goal, width: *width, hindrances, is_window: *is_window, unresolved: &self.unresolved() };
        self.doubts.iter().cloned().chain(review.doubts(&self.evidence)).collect()
    }

    /// The mark of every row that has an estimate.
    pub(crate) fn mark(&self) -> Option<Mark> {
        self.all_doubts().iter().any(|doubt| doubt.kind == DoubtKind::Unsettled).then_some(Mark::TooShort)
    }

    /// The record of what was simulated.
    pub(crate) fn record(&self) -> Simulated {
        let goal = &self.goal;
        let (replicas, warmup, time) = match &self.evidence {
            Evidence::Steady { measurement, .. } => {
                (measurement.replicas(), measurement.warmup, measurement.time())
            }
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
            held_by: self.evidence.measurement().and_then(|measurement| measurement.held_by),
            settings: goal.settings.clone(),
        }
    }
}
