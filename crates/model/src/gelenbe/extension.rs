//! The ways in which a net can go beyond the textbook's random neural network.
//!
//! This is the one place that turns the fields of a neuron into answers such as "is this net a Markov
//! chain?". It is written so that a new feature cannot be forgotten:
//!
//! 1. [`Extensions::of_neuron`] names every field and every variant, with no `..` and no `_ =>` arm. A new
//!    field or variant does not compile until it is given an [`Extension`].
//! 2. Each question is a `match` over all extensions, again with no `_ =>` arm. The general questions are
//!    here. An engine, a theory or a fast path with limits of its own writes such a `match` too, and hands it
//!    to [`Network::first_extension`](super::Network::first_extension). So a new extension does not compile
//!    until each of them has decided on it.

use super::{
    features::{Batch, Features, Removes, Servers, Trigger},
    neuron::{Neuron, Polarity},
    rates::Schedule,
    timing::{Delay, Shape, Timing},
};

/// Declares the enum together with the list of its variants, so that the two cannot differ.
macro_rules! extensions {
    ($($(#[$doc:meta])* $variant:ident,)*) => {
        /// One way in which a net differs from the textbook's, where every clock is a Poisson process of
        /// constant rate, every signal moves a potential by one unit, and spikes arrive at once.
        ///
        /// Match on it without a `_ =>` arm, so that the compiler asks you about each new extension.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Extension {
            $($(#[$doc])* $variant,)*
        }

        impl Extension {
            /// Every extension.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }
    };
}

extensions! {
    /// A lowering signal may remove several units, though not always all of them.
    BatchRemoval,
    /// A lowering signal removes every unit.
    Catastrophe,
    /// A lowering signal may move a unit to another neuron.
    Triggers,
    /// The potential has an upper limit.
    Capacity,
    /// The intervals between a neuron's spikes are not exponential.
    RenewalFiring,
    /// The intervals between outside signals are not exponential.
    RenewalArrivals,
    /// A rate changes at given times, and stays constant after the last of them.
    ScheduledRate,
    /// A rate follows a schedule that repeats for ever.
    PeriodicRate,
    /// Outside signals arrive at recorded times.
    ReplayedArrivals,
    /// Spikes take time to cross a synapse.
    Delays,
    /// Several units can be in service at once.
    Servers,
    /// The neuron is one signal class of a cell that it shares with others.
    Group,
    /// What a lowering spike triggers depends on its sender. The neuron may have no other triggers.
    SenderTriggers,
    /// An outside excitatory signal may bring several units.
    BatchArrivals,
    /// A rate switches between phases at random times.
    SwitchingRate,
    /// A rate follows a sine.
    SineRate,
    /// A lowering signal may take a unit in service while others wait, and so cancel a firing interval that
    /// is not exponential. With exponential intervals, which unit is taken makes no difference to potentials.
    InterruptedFiring,
}

impl Extension {
    /// What the neuron has, as words that can follow "neuron `a` has" in a message.
    pub fn description(self) -> &'static str {
        match self {
            Self::BatchRemoval => "batch removal",
            Self::Catastrophe => "catastrophes",
            Self::Triggers => "triggers",
            Self::Capacity => "a capacity",
            Self::RenewalFiring => "firing intervals that are not exponential",
            Self::RenewalArrivals => "intervals between outside signals that are not exponential",
            Self::ScheduledRate => "a rate that follows a schedule",
            Self::PeriodicRate => "a periodic rate",
            Self::ReplayedArrivals => "replayed arrivals",
            Self::Delays => "synapses with delays",
            Self::Servers => "several servers",
            Self::Group => "a group",
            Self::SenderTriggers => "triggers that depend on the sender",
            Self::BatchArrivals => "batch arrivals",
            Self::SwitchingRate => "a switching rate",
            Self::SineRate => "a rate that follows a sine",
            Self::InterruptedFiring => "removals that interrupt firing intervals which are not exponential",
        }
    }

    /// Whether a raising signal still always adds one unit, and a lowering signal removes one if it can.
    pub fn keeps_plain_signals(self) -> bool {
        match self {
            Self::BatchRemoval | Self::Catastrophe | Self::Triggers | Self::Capacity => false,
            Self::RenewalFiring | Self::RenewalArrivals | Self::ReplayedArrivals => true,
            Self::ScheduledRate | Self::PeriodicRate | Self::Delays => true,
            Self::Group | Self::SenderTriggers | Self::BatchArrivals => false,
            Self::Servers | Self::SwitchingRate | Self::SineRate | Self::InterruptedFiring => true,
        }
    }

    /// Whether an excited neuron still has one firing clock, which no other neuron slows down.
    pub fn keeps_plain_firing(self) -> bool {
        match self {
            Self::Servers | Self::Group => false,
            Self::BatchRemoval | Self::Catastrophe | Self::Triggers | Self::SenderTriggers => true,
            Self::Capacity | Self::BatchArrivals | Self::Delays | Self::InterruptedFiring => true,
            Self::RenewalFiring | Self::RenewalArrivals | Self::ReplayedArrivals => true,
            Self::ScheduledRate | Self::PeriodicRate | Self::SwitchingRate | Self::SineRate => true,
        }
    }

    /// Whether the clocks of servers and of outside signals are still Poisson processes of constant rate.
    pub fn keeps_poisson_clocks(self) -> bool {
        match self {
            Self::BatchRemoval | Self::Catastrophe | Self::Triggers | Self::Capacity | Self::Delays => true,
            Self::RenewalFiring | Self::RenewalArrivals | Self::ReplayedArrivals => false,
            Self::ScheduledRate | Self::PeriodicRate | Self::SwitchingRate | Self::SineRate => false,
            Self::Servers | Self::Group | Self::SenderTriggers | Self::BatchArrivals => true,
            Self::InterruptedFiring => false,
        }
    }

    /// Whether the potentials alone still form a Markov chain, whose rates may depend on the time.
    pub fn keeps_markov_property(self) -> bool {
        match self {
            Self::BatchRemoval | Self::Catastrophe | Self::Triggers | Self::Capacity => true,
            Self::Servers | Self::Group | Self::SenderTriggers | Self::BatchArrivals => true,
            Self::ScheduledRate | Self::PeriodicRate | Self::SineRate => true,
            // The potentials form a chain only together with the phases.
            Self::SwitchingRate => false,
            // The future also depends on the age of an interval, or on the spikes that are under way.
            Self::RenewalFiring | Self::RenewalArrivals | Self::InterruptedFiring | Self::Delays => false,
            // A recorded arrival happens at a given instant, not at a rate.
            Self::ReplayedArrivals => false,
        }
    }

    /// Whether an open net still has Gelenbe's product form in the long run, however it is wired.
    pub fn keeps_product_form(self) -> bool {
        match self {
            // Gelenbe's G-networks with batch removal and with triggered movement (both 1993).
            Self::BatchRemoval | Self::Catastrophe | Self::Triggers => true,
            // A delay is a queue with infinitely many servers, which has a product form for any law.
            Self::Delays => true,
            // The steady state is that of the last rate.
            Self::ScheduledRate => true,
            Self::Capacity | Self::RenewalFiring | Self::RenewalArrivals => false,
            Self::PeriodicRate | Self::ReplayedArrivals => false,
            // The multi-class and the synchronized random neural network.
            Self::Group | Self::SenderTriggers => true,
            // Servers keep it only in some wirings, which is for the theory to find out.
            Self::Servers => false,
            Self::BatchArrivals | Self::SwitchingRate | Self::SineRate | Self::InterruptedFiring => false,
        }
    }
}

/// A set of [`Extension`]s.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Extensions {
    /// One bit for each extension, in the order of [`Extension::ALL`].
    bits: u64,
}

impl Extensions {
    /// Whether there is none, as in the textbook's net.
    pub fn is_empty(self) -> bool {
        self.bits == 0
    }

    /// Whether this extension is among them.
    pub fn contains(self, extension: Extension) -> bool {
        self.bits & (1 << extension as u32) != 0
    }

    /// The extensions in the set.
    pub fn iter(self) -> impl Iterator<Item = Extension> {
        Extension::ALL.iter().copied().filter(move |&extension| self.contains(extension))
    }

    /// The extensions that are in either set.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { bits: self.bits | other.bits }
    }

    /// The extensions that a neuron has by itself. [`Extension::Delays`] belongs to its synapses: for
    /// those too, ask [`Network::extensions_of`](super::Network::extensions_of).
    pub fn of_neuron(neuron: &Neuron) -> Self {
        // The textbook allows any rates and any initial potential. Polarity is no extension either, as
        // the network turns it into raising and lowering signals.
        let Neuron {
            rate: _,
            excitation: _,
            inhibition: _,
            initial: _,
            polarity: Polarity::Positive | Polarity::Negative,
            features,
        } = neuron;
        let Some(features) = features else { return Self::default() };
        let Features {
            batch,
            triggers,
            triggers_by,
            removes,
            capacity,
            servers,
            group,
            excitation_batch,
            firing,
            excitation,
            inhibition,
        } = &**features;
        let takes_units_in_service = match removes {
            Removes::Newest => false,
            Removes::Oldest | Removes::Random => true,
        };
        let found = [
            of_batch(batch),
            triggers.first().map(|Trigger { target: _, probability: _ }| Extension::Triggers),
            (!triggers_by.is_empty()).then_some(Extension::SenderTriggers),
            (takes_units_in_service && firing.is_renewal()).then_some(Extension::InterruptedFiring),
            capacity.map(|_| Extension::Capacity),
            (*servers != Servers::ONE).then_some(Extension::Servers),
            group.as_ref().map(|_| Extension::Group),
            of_batch(excitation_batch).map(|_| Extension::BatchArrivals),
            of_clock(firing, Extension::RenewalFiring),
            of_clock(excitation, Extension::RenewalArrivals),
            of_clock(inhibition, Extension::RenewalArrivals),
        ];
        found.into_iter().flatten().collect()
    }

    /// The extensions of a synapse with this delay.
    pub(super) fn of_delay(delay: &Delay) -> Self {
        let Delay { mean, shape: _ } = *delay;
        (mean > 0.0).then_some(Extension::Delays).into_iter().collect()
    }
}

impl FromIterator<Extension> for Extensions {
    fn from_iter<I: IntoIterator<Item = Extension>>(extensions: I) -> Self {
        Self { bits: extensions.into_iter().fold(0, |bits, extension| bits | 1 << extension as u32) }
    }
}

fn of_batch(batch: &Batch) -> Option<Extension> {
    match batch {
        Batch::Fixed(1) => None,
        Batch::Fixed(_) | Batch::Geometric { p: _ } | Batch::Listed(_) => Some(Extension::BatchRemoval),
        Batch::All => Some(Extension::Catastrophe),
    }
}

/// The extension of one clock. `renewal` is the one that intervals other than exponential amount to.
fn of_clock(timing: &Timing, renewal: Extension) -> Option<Extension> {
    match timing {
        Timing::Poisson | Timing::Renewal(Shape::Exponential) => None,
        Timing::Renewal(
            Shape::Fixed
            | Shape::Uniform { spread: _ }
            | Shape::Gamma { shape: _ }
            | Shape::Lognormal { sigma: _ }
            | Shape::Weibull { shape: _ },
        ) => Some(renewal),
        Timing::Varying(schedule) => match **schedule {
            Schedule { steps: _, period: None } => Some(Extension::ScheduledRate),
            Schedule { steps: _, period: Some(_) } => Some(Extension::PeriodicRate),
        },
        Timing::Sine(_) => Some(Extension::SineRate),
        Timing::Switching(_) => Some(Extension::SwitchingRate),
        Timing::Replay(_) => Some(Extension::ReplayedArrivals),
    }
}
