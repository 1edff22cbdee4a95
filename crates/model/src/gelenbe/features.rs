//! What can set a neuron apart from the textbook's: batches, triggers, servers, a group and its clocks.

use super::{
    limits::{ROUNDING_TOLERANCE, remainder},
    timing::Timing,
};
use std::{collections::BTreeMap, sync::Arc};

/// A number of units: those that a lowering signal removes, as far as the neuron has them, or those that
/// an outside excitatory signal brings.
#[derive(Debug, Clone, PartialEq)]
pub enum Batch {
    /// This many; at least 1.
    Fixed(u32),
    /// All that the neuron has: a catastrophe. Arrivals cannot come in such a batch.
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
    /// The mean size; infinite for [`Batch::All`].
    pub fn mean(&self) -> f64 {
        match self {
            Self::Fixed(size) => f64::from(*size),
            Self::All => f64::INFINITY,
            Self::Geometric { p } => p.recip(),
            Self::Listed(sizes) => sizes.iter().map(|&(size, p)| f64::from(size) * p).sum(),
        }
    }

    pub(super) fn is_valid(&self) -> bool {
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
    pub(super) fn rescaled(&self) -> Option<Self> {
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

impl Trigger {
    /// The chance that a lowering signal pulls none of these triggers, and so removes a batch. A remainder
    /// that is only floating-point rounding counts as 0.
    pub fn none_of(triggers: &[Self]) -> f64 {
        remainder(triggers.iter().map(|trigger| trigger.probability))
    }
}

/// How many of a neuron's units can be in service at once. The oldest are, each on its own firing clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Servers {
    /// This many; at least 1.
    Finite(u32),
    /// Every unit.
    Infinite,
}

impl Servers {
    /// The textbook's neuron has one.
    pub const ONE: Self = Self::Finite(1);

    /// The units in service at a potential of this magnitude.
    pub fn busy(self, potential: u64) -> u64 {
        match self {
            Self::Finite(servers) => potential.min(servers.into()),
            Self::Infinite => potential,
        }
    }

    /// Their number, which may be infinite.
    pub fn count(self) -> f64 {
        match self {
            Self::Finite(servers) => servers.into(),
            Self::Infinite => f64::INFINITY,
        }
    }
}

/// Which unit a lowering signal removes or moves. A batch takes its units one by one in this way.
///
/// It decides how long units stay. The potentials depend on it only if the firing intervals are not
/// exponential, because taking a unit that is in service cancels its interval.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Removes {
    /// The one that came last.
    #[default]
    Newest,
    /// The one that came first, which is in service.
    Oldest,
    /// Any one, with equal chances.
    Random,
}

/// All that sets a neuron apart from the textbook's. More fields may be added, so end a literal with
/// `..Features::default()`.
#[derive(Debug, Clone, PartialEq)]
pub struct Features {
    /// What a lowering signal removes.
    pub batch: Batch,
    /// Where a lowering signal may move a unit instead.
    pub triggers: Vec<Trigger>,
    /// The triggers that replace `triggers` for the lowering spikes of certain neurons, by the sender's
    /// index. An empty list means that the sender's spikes pull no trigger.
    pub triggers_by: BTreeMap<u32, Vec<Trigger>>,
    /// Which unit a lowering signal takes.
    pub removes: Removes,
    /// The highest potential. A unit that comes to raise it further is lost.
    pub capacity: Option<u32>,
    /// How many units can be in service at once.
    pub servers: Servers,
    /// The name of the [`Group`](super::Group) of which the neuron is one signal class.
    pub group: Option<Arc<str>>,
    /// The units that one outside excitatory signal brings. They fill the capacity, and the rest are lost.
    pub excitation_batch: Batch,
    /// The firing clock of each server. An interval starts when a unit enters service, and is cancelled
    /// if a lowering signal takes that unit.
    pub firing: Timing,
    /// The clock of outside positive signals.
    pub excitation: Timing,
    /// The clock of outside negative signals.
    pub inhibition: Timing,
}

pub(super) static PLAIN: Features = Features {
    batch: Batch::Fixed(1),
    triggers: Vec::new(),
    triggers_by: BTreeMap::new(),
    removes: Removes::Newest,
    capacity: None,
    servers: Servers::ONE,
    group: None,
    excitation_batch: Batch::Fixed(1),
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
        [&self.firing, &self.excitation, &self.inhibition]
    }

    /// The triggers that hold for a lowering spike of `sender`, or for an outside signal if it is `None`.
    pub fn triggers_for(&self, sender: Option<u32>) -> &[Trigger] {
        sender.and_then(|sender| self.triggers_by.get(&sender)).unwrap_or(&self.triggers)
    }

    /// Every trigger, whichever sender it holds for. This is what the wiring of a net must follow.
    pub fn all_triggers(&self) -> impl Iterator<Item = &Trigger> + Clone {
        self.triggers.iter().chain(self.triggers_by.values().flatten())
    }

    /// Whether some lowering signal may move a unit.
    pub fn has_triggers(&self) -> bool {
        self.all_triggers().next().is_some()
    }

    /// The chance that a lowering signal pulls none of `triggers`: see [`Trigger::none_of`].
    pub fn untriggered(&self) -> f64 {
        Trigger::none_of(&self.triggers)
    }

    /// Whether the neuron fires as a Poisson process of one constant rate r whenever it is excited, so that
    /// its firing rate is r·q. So does a member of a group, whose q is its share of the cell.
    pub fn fires_at_rate_times_q(&self) -> bool {
        self.firing.is_poisson() && self.servers == Servers::ONE
    }
}
