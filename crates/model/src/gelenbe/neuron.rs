//! One Gelenbe neuron: its rates, its features, and their checks.

use super::{
    features::{Batch, Features, PLAIN, Removes, Servers, Trigger},
    limits::{check_rate, scale_to_one},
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

/// A neuron. Where a clock's rate varies or it is replayed, the network sets its rate to the long-run mean.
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

    /// The same neuron, of whose units lowering signals take this one.
    #[must_use]
    pub fn removes(mut self, removes: Removes) -> Self {
        self.features_mut().removes = removes;
        self
    }

    /// The same neuron with this many servers.
    #[must_use]
    pub fn servers(mut self, servers: Servers) -> Self {
        self.features_mut().servers = servers;
        self
    }

    /// The same neuron as one signal class of the group of this name.
    #[must_use]
    pub fn group(mut self, name: &str) -> Self {
        self.features_mut().group = Some(name.into());
        self
    }

    /// The same neuron, to which each outside excitatory signal brings this batch.
    #[must_use]
    pub fn excitation_batch(mut self, batch: Batch) -> Self {
        self.features_mut().excitation_batch = batch;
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
        // Every field is named, so that a new one cannot go unchecked. The clocks were checked above, and a
        // group is checked when all its members are known.
        let Features {
            batch,
            triggers,
            triggers_by,
            removes: _,
            capacity,
            servers,
            group: _,
            excitation_batch,
            firing,
            excitation: _,
            inhibition: _,
        } = &**features;
        if matches!(firing, Timing::Replay(_)) {
            return Err(fault("rate", "only outside arrivals can be replayed"));
        }
        if capacity.is_some_and(|capacity| capacity < self.initial.max(1)) {
            return Err(fault("capacity", "make it at least 1, and at least the initial potential"));
        }
        if *servers == Servers::Finite(0) {
            return Err(fault("servers", "make it at least 1, or \"infinite\""));
        }
        for (key, batch) in [("batch", batch), ("excitation_batch", excitation_batch)] {
            if !batch.is_valid() {
                return Err(fault(key, "use sizes of at least 1, with probabilities that sum to 1"));
            }
        }
        if *excitation_batch == Batch::All {
            return Err(fault("excitation_batch", "\"all\" is for removals only, so give a number of units"));
        }
        if excitation_batch.mean() > f64::from(u32::MAX) {
            return Err(fault("excitation_batch", "keep its mean size at or below 4294967295"));
        }
        if *excitation_batch != Batch::Fixed(1) && self.polarity == Polarity::Negative {
            let remedy =
                "excitatory signals bring no units to a negative neuron; `batch` says what they remove";
            return Err(fault("excitation_batch", remedy));
        }
        let is_known = |neuron: u32| (neuron as usize) < count;
        if !features.all_triggers().all(|trigger| is_known(trigger.target) && trigger.probability >= 0.0) {
            return Err(fault("triggers", "each needs a known target and a probability from 0 to 1"));
        }
        if !triggers_by.keys().copied().all(is_known) {
            return Err(fault("triggers", "each sender must be a neuron of the net"));
        }
        let scale = |triggers: &Vec<Trigger>| {
            scale_to_one(triggers.iter().map(|trigger| trigger.probability).sum(), index, name, "triggers")
        };
        let scales: Vec<f64> =
            [triggers].into_iter().chain(triggers_by.values()).map(scale).collect::<Result<_, _>>()?;

        // Features are copied only if they change, since a whole population may share them.
        let (batch, excitation_batch) = (batch.rescaled(), excitation_batch.rescaled());
        if let Some(batch) = batch {
            Arc::make_mut(features).batch = batch;
        }
        if let Some(batch) = excitation_batch {
            Arc::make_mut(features).excitation_batch = batch;
        }
        if scales.iter().any(|&scale| scale != 1.0) {
            let Features { triggers, triggers_by, .. } = Arc::make_mut(features);
            for (triggers, scale) in [triggers].into_iter().chain(triggers_by.values_mut()).zip(scales) {
                triggers.iter_mut().for_each(|trigger| trigger.probability *= scale);
            }
        }
        Ok(())
    }
}
