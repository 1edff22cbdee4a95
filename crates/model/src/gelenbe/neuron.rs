//! One Gelenbe neuron: its clocks, and what an inhibitory signal does to it.

use super::Timing;
use crate::{Fault, Part};
use std::sync::Arc;

/// The highest rate. With [`MIN_RATE`] it keeps sums, products and ratios of rates finite.
pub const MAX_RATE: f64 = 1e100;
/// The lowest rate other than zero.
pub const MIN_RATE: f64 = 1e-100;

/// How far above 1 a sum of rounded probabilities may be, and still count as 1.
const ROUNDING: f64 = 1e-5;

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

/// With this probability a lowering signal moves one unit to `target`, in place of removing a batch.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Trigger {
    /// The neuron whose potential the unit raises, at once.
    pub target: u32,
    /// The chance per lowering signal that finds the neuron excited.
    pub probability: f64,
}

/// All that sets a neuron apart from the textbook's.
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
}

/// A neuron. Where a clock follows a schedule or a replay, the network sets its rate to the long-run mean.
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

    /// The same neuron with these features.
    #[must_use]
    pub fn with(self, features: Features) -> Self {
        Self { features: Some(Arc::new(features)), ..self }
    }

    /// The features, which are the defaults for a plain neuron.
    pub fn features(&self) -> &Features {
        self.features.as_deref().unwrap_or(&PLAIN)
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

    /// Checks neuron `index` of `count`, and puts it in normal form.
    pub(super) fn check(&mut self, index: usize, name: &str, count: usize) -> Result<(), Fault> {
        let fault = |key: &'static str, remedy: String| {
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
            check_rate(*rate).map_err(|remedy| fault(key, remedy))?;
            *rate = timing.long_run_rate(*rate).map_err(|remedy| fault(key, remedy))?;
        }
        let Some(features) = &mut self.features else { return Ok(()) };
        if matches!(features.firing, Timing::Replay(_)) {
            return Err(fault("rate", "only outside arrivals can be replayed".into()));
        }
        if features.capacity.is_some_and(|capacity| capacity < self.initial.max(1)) {
            return Err(fault("capacity", "make it at least 1, and at least the initial potential".into()));
        }
        let sound = match &features.batch {
            Batch::Fixed(size) => *size > 0,
            Batch::All => true,
            Batch::Geometric { p } => *p > 0.0 && *p <= 1.0,
            Batch::Listed(sizes) => {
                let total: f64 = sizes.iter().map(|size| size.1).sum();
                sizes.iter().all(|&(size, p)| size > 0 && p >= 0.0) && (total - 1.0).abs() <= ROUNDING
            }
        };
        if !sound {
            return Err(fault("batch", "use sizes of at least 1, with probabilities that sum to 1".into()));
        }
        if let Batch::Listed(sizes) = &features.batch {
            let total: f64 = sizes.iter().map(|size| size.1).sum();
            if (total - 1.0).abs() > 1e-15 {
                let exact = sizes.iter().map(|&(size, p)| (size, p / total)).collect();
                Arc::make_mut(features).batch = Batch::Listed(exact);
            }
        }
        if !features.triggers.iter().all(|t| (t.target as usize) < count && t.probability >= 0.0) {
            return Err(fault("triggers", "each needs a known target and a probability from 0 to 1".into()));
        }
        let total = features.triggers.iter().map(|trigger| trigger.probability).sum();
        let scale = scale_to_one(total, index, name, "triggers")?;
        if scale != 1.0 {
            Arc::make_mut(features).triggers.iter_mut().for_each(|trigger| trigger.probability *= scale);
        }
        Ok(())
    }
}

pub(super) fn check_rate(rate: f64) -> Result<(), String> {
    if rate == 0.0 || (MIN_RATE..=MAX_RATE).contains(&rate) {
        Ok(())
    } else {
        Err(format!("a rate must be 0, or from {MIN_RATE:e} to {MAX_RATE:e}, not {rate:?}"))
    }
}

/// The factor that brings a neuron's probabilities, which sum to `total`, down to at most 1.
pub(super) fn scale_to_one(total: f64, index: usize, name: &str, what: &str) -> Result<f64, Fault> {
    if total <= 1.0 + ROUNDING {
        return Ok(1.0 / total.max(1.0));
    }
    let cause = format!("the probabilities of the {what} from neuron {name:?} sum to {}", total as f32);
    Err(Fault::new(Part::Neuron(index), cause, "lower them to a sum of at most 1"))
}
