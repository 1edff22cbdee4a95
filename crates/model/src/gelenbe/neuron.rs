//! One Gelenbe neuron: its clocks, and what an inhibitory signal does to it.

use super::{
    limits::{ROUNDING_TOLERANCE, check_rate, remainder, scale_to_one},
    timing::Timing,
};
use crate::fault::{Fault, Part};
use std::sync::Arc;

/// The sign of a neuron's potential, and of the spikes that it sends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Polarity {
    /// Positive signals accumulate.
    #[default]
    Positive,
    /// Negative signals accumulate.
    Negative,
}

impl Polarity {
    /// 1 or −1.
    pub fn sign(self) -> f64 {
        if self == Self::Positive { 1.0 } else { -1.0 }
    }
}

/// How many units a lowering signal removes, as far as the neuron has them.
#[derive(Debug, Clone, PartialEq)]
pub enum Batch {
    /// This many; at least 1.
    Fixed(u32),
    /// All of them: a catastrophe.
    All,
    /// `k` units with probability `p·(1 − p)^(k − 1)`, for `k` from 1.
    Geometric {
        /// The chance of stopping after each unit.
        p: f64,
    },
    /// Sizes of at least 1 with their probabilities, which sum to 1.
    Listed(Vec<(u32, f64)>),
}

impl Batch {
    fn is_valid(&self) -> bool {
        match self {
            Self::Fixed(size) => *size > 0,
            Self::All => true,
            Self::Geometric { p } => *p > 0.0 && *p <= 1.0,
            Self::Listed(sizes) => {
                let total: f64 = sizes.iter().map(|&(_, p)| p).sum();
                sizes.iter().all(|&(size, p)| size > 0 && p >= 0.0)
                    && (total - 1.0).abs() <= ROUNDING_TOLERANCE
            }
        }
    }

    /// The batch with probabilities that sum to exactly 1; `None` if they already do.
    fn rescaled(&self) -> Option<Self> {
        let Self::Listed(sizes) = self else { return None };
        let total: f64 = sizes.iter().map(|&(_, p)| p).sum();
        ((total - 1.0).abs() > 1e-15)
            .then(|| Self::Listed(sizes.iter().map(|&(size, p)| (size, p / total)).collect()))
    }
}

/// With this probability a lowering signal moves one unit to `target`, in place of removing a batch.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Trigger {
    /// The neuron whose potential the unit raises, at once.
    pub target: u32,
    /// The chance per lowering signal that finds the neuron excited.
    pub probability: f64,
}

/// All that sets a neuron apart from the textbook's. More fields may be added, so end a literal with
/// `..Features::default()`.
#[derive(Debug, Clone, PartialEq)]
pub struct Features {
    /// What a lowering signal removes.
    pub batch: Batch,
    /// Where a lowering signal may move a unit instead.
    pub triggers: Vec<Trigger>,
    /// The highest potential. A raising signal that finds it reached is lost.
    pub capacity: Option<u32>,
    /// The firing clock. An interval starts when the neuron becomes excited or fires and stays so.
    /// Inhibition that empties the neuron cancels it; inhibition that does not leaves it running.
    pub firing: Timing,
    /// The clock of outside positive signals.
    pub excitation: Timing,
    /// The clock of outside negative signals.
    pub inhibition: Timing,
}

static PLAIN: Features = Features {
    batch: Batch::Fixed(1),
    triggers: Vec::new(),
    capacity: None,
    firing: Timing::Poisson,
    excitation: Timing::Poisson,
    inhibition: Timing::Poisson,
};

impl Default for Features {
    fn default() -> Self {
        PLAIN.clone()
    }
}

impl Features {
    /// The three clocks: firing, excitation and inhibition.
    pub fn clocks(&self) -> [&Timing; 3] {
        // Every field is named, so that a new clock cannot be left out.
        let Self { firing, excitation, inhibition, batch: _, triggers: _, capacity: _ } = self;
        [firing, excitation, inhibition]
    }

    /// The chance that a lowering signal pulls no trigger, and so removes a batch. A remainder that is only
    /// floating-point rounding counts as 0.
    pub fn untriggered(&self) -> f64 {
        remainder(self.triggers.iter().map(|trigger| trigger.probability))
    }
}

/// A neuron. Where a clock follows a schedule or a replay, the network sets its rate to the long-run mean.
///
/// ```
/// use spikewalk_model::gelenbe::{Batch, Neuron, Shape, Timing};
///
/// let buffer = Neuron::firing_at(2.0).excitation(1.0).capacity(10).firing_timing(Timing::Renewal(Shape::Fixed));
/// let wiped = Neuron::firing_at(1.0).inhibition(0.1).batch(Batch::All);
/// assert_eq!((buffer.features().capacity, wiped.inhibition), (Some(10), 0.1));
/// ```
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Neuron {
    /// r: spikes per unit of time while the potential is not zero.
    pub rate: f64,
    /// Λ: outside positive signals per unit of time.
    pub excitation: f64,
    /// λ: outside negative signals per unit of time.
    pub inhibition: f64,
    /// The sign of the potential.
    pub polarity: Polarity,
    /// The magnitude of the potential at time 0.
    pub initial: u32,
    /// `None` for a plain neuron. Shared, so that a population pays for one copy.
    pub features: Option<Arc<Features>>,
}

impl Neuron {
    /// A plain positive neuron that starts empty.
    pub fn new(rate: f64, excitation: f64, inhibition: f64) -> Self {
        Self { rate, excitation, inhibition, ..Self::default() }
    }

    /// A plain positive neuron with this firing rate, that gets no outside signals and starts empty.
    pub fn firing_at(rate: f64) -> Self {
        Self::new(rate, 0.0, 0.0)
    }

    /// The same neuron with this rate of outside positive signals.
    #[must_use]
    pub fn excitation(self, rate: f64) -> Self {
        Self { excitation: rate, ..self }
    }

    /// The same neuron with this rate of outside negative signals.
    #[must_use]
    pub fn inhibition(self, rate: f64) -> Self {
        Self { inhibition: rate, ..self }
    }

    /// The same neuron with this sign of its potential and its spikes.
    #[must_use]
    pub fn polarity(self, polarity: Polarity) -> Self {
        Self { polarity, ..self }
    }

    /// The same neuron with this magnitude of its potential at time 0.
    #[must_use]
    pub fn initial(self, potential: u32) -> Self {
        Self { initial: potential, ..self }
    }

    /// The same neuron with this highest potential.
    #[must_use]
    pub fn capacity(mut self, capacity: u32) -> Self {
        self.features_mut().capacity = Some(capacity);
        self
    }

    /// The same neuron, from which each lowering signal removes this batch.
    #[must_use]
    pub fn batch(mut self, batch: Batch) -> Self {
        self.features_mut().batch = batch;
        self
    }

    /// The same neuron with this timing of its spikes.
    #[must_use]
    pub fn firing_timing(mut self, timing: Timing) -> Self {
        self.features_mut().firing = timing;
        self
    }

    /// The same neuron with this timing of its outside positive signals.
    #[must_use]
    pub fn excitation_timing(mut self, timing: Timing) -> Self {
        self.features_mut().excitation = timing;
        self
    }

    /// The same neuron with this timing of its outside negative signals.
    #[must_use]
    pub fn inhibition_timing(mut self, timing: Timing) -> Self {
        self.features_mut().inhibition = timing;
        self
    }

    /// The same neuron with these features, in place of all that it had.
    #[must_use]
    pub fn with(self, features: Features) -> Self {
        Self { features: Some(Arc::new(features)), ..self }
    }

    /// The features, which are the defaults for a plain neuron.
    pub fn features(&self) -> &Features {
        self.features.as_deref().unwrap_or(&PLAIN)
    }

    /// The features, to change. They are copied first if other neurons share them.
    pub fn features_mut(&mut self) -> &mut Features {
        Arc::make_mut(self.features.get_or_insert_default())
    }

    /// The rate and timing of the outside signals that raise the potential's magnitude.
    pub fn raising(&self) -> (f64, &Timing) {
        self.outside(self.polarity == Polarity::Positive)
    }

    /// The rate and timing of the outside signals that lower it.
    pub fn lowering(&self) -> (f64, &Timing) {
        self.outside(self.polarity == Polarity::Negative)
    }

    fn outside(&self, positive: bool) -> (f64, &Timing) {
        let features = self.features();
        if positive {
            (self.excitation, &features.excitation)
        } else {
            (self.inhibition, &features.inhibition)
        }
    }

    /// Checks the neuron, which has this index and name in a net of `count` neurons. It also puts it in
    /// normal form: plain features are dropped, each rate becomes the long-run mean of its clock, and
    /// probabilities that were rounded are rescaled.
    pub(super) fn check(&mut self, index: usize, name: &str, count: usize) -> Result<(), Fault> {
        let fault = |key: &'static str, remedy: &str| {
            Fault::new(Part::Neuron(index), format!("neuron {name:?} has an impossible `{key}`"), remedy)
                .at(key)
        };
        self.features.take_if(|features| **features == PLAIN);
        let clocks = self.features.as_deref().unwrap_or(&PLAIN).clocks();
        let rates = [
            ("rate", &mut self.rate),
            ("excitation", &mut self.excitation),
            ("inhibition", &mut self.inhibition),
        ];
        for ((key, rate), timing) in rates.into_iter().zip(clocks) {
            check_rate(*rate).map_err(|remedy| fault(key, &remedy))?;
            *rate = timing.long_run_rate(*rate).map_err(|remedy| fault(key, &remedy))?;
        }

        let Some(features) = &mut self.features else { return Ok(()) };
        // Every field is named, so that a new one cannot go unchecked. The clocks were checked above.
        let Features { batch, triggers, capacity, firing, excitation: _, inhibition: _ } = &**features;
        if matches!(firing, Timing::Replay(_)) {
            return Err(fault("rate", "only outside arrivals can be replayed"));
        }
        if capacity.is_some_and(|capacity| capacity < self.initial.max(1)) {
            return Err(fault("capacity", "make it at least 1, and at least the initial potential"));
        }
        if !batch.is_valid() {
            return Err(fault("batch", "use sizes of at least 1, with probabilities that sum to 1"));
        }
        if !triggers.iter().all(|trigger| (trigger.target as usize) < count && trigger.probability >= 0.0) {
            return Err(fault("triggers", "each needs a known target and a probability from 0 to 1"));
        }
        let total = triggers.iter().map(|trigger| trigger.probability).sum();
        let trigger_scale = scale_to_one(total, index, name, "triggers")?;

        // Features are copied only if they change, since a whole population may share them.
        if let Some(rescaled) = batch.rescaled() {
            Arc::make_mut(features).batch = rescaled;
        }
        if trigger_scale != 1.0 {
            Arc::make_mut(features).triggers.iter_mut().for_each(|t| t.probability *= trigger_scale);
        }
        Ok(())
    }
}
