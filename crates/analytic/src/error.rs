//! Why a theory gives no answer.

use spikewalk_model::gelenbe::Extension;

/// Why a theory gives no answer. No solver in this crate returns a doubtful number instead.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// A rate is periodic or arrivals are replayed, so the net has time averages only.
    #[error("the net has no steady state, because a rate is periodic or arrivals are replayed")]
    NoSteadyState,
    /// Different runs end in different sets of states, so no long-run law describes them all.
    #[error("the net has no single steady state, because chance decides where its units are caught")]
    NotErgodic,
    /// Units that the net starts with can be caught for ever, so their number decides the steady state.
    #[error(
        "units can stay for ever at or around neuron {neuron:?} with none arriving, so the steady state \
         depends on the initial potentials and the product form does not apply"
    )]
    Closed {
        /// A neuron that holds or passes on such units.
        neuron: String,
    },
    /// The net is closed, so only its exact chain could solve it, and that failed too.
    #[error(
        "units can stay for ever at or around neuron {neuron:?}, so the product form does not apply, and \
         {cause}"
    )]
    ClosedWithoutChain {
        /// A neuron that holds or passes on such units.
        neuron: String,
        /// Why the chain failed.
        cause: Box<Error>,
    },
    /// The potentials do not form a Markov chain.
    #[error("no exact chain covers neuron {neuron:?}, which has {}", extension.description())]
    NotMarkov {
        /// The neuron that stands in the way.
        neuron: String,
        /// What that neuron has.
        extension: Extension,
    },
    /// The number of caught units depends on rates that change, which a steady chain cannot follow.
    #[error("the number of such units may depend on rates that change with time")]
    ScheduledStart,
    /// Units pile up without end at a neuron that has a server for each of them.
    #[error(
        "the net has no steady state, because units pile up at neuron {neuron:?} and its spikes come ever faster"
    )]
    Runaway {
        /// That neuron.
        neuron: String,
    },
    /// The product form is not differentiated for this net.
    #[error("the product form has no gradient at neuron {neuron:?}, which has {what}")]
    NoGradient {
        /// The neuron that stands in the way.
        neuron: String,
        /// What that neuron has.
        what: &'static str,
    },
    /// The master equations of single neurons do not describe this net.
    #[error("the approximation for large nets does not cover neuron {neuron:?}, which has {}", extension.description())]
    NoMasterEquation {
        /// The neuron that stands in the way.
        neuron: String,
        /// What that neuron has.
        extension: Extension,
    },
    /// Those equations are past one of their limits.
    #[error("the approximation for large nets needs more than {}", resource.amount(*limit))]
    MasterEquationsTooLarge {
        /// The limit.
        limit: u64,
        /// What it counts.
        resource: Resource,
    },
    /// An exact chain is past one of its limits.
    #[error("the exact chain needs more than {}", resource.amount(*limit))]
    TooLarge {
        /// The limit.
        limit: u64,
        /// What it counts.
        resource: Resource,
    },
    /// The equations were not solved to the accuracy of floating point.
    #[error("the equations of the steady state did not converge (relative error {residual:.1e})")]
    Unconverged {
        /// The relative error that was left.
        residual: f64,
    },
    /// A chain passes between two sets of states so rarely that the chance underflows in both directions.
    #[error("the exact chain switches between its states more rarely than floating point can express")]
    Underflow,
    /// The times of a transient are out of order, negative or infinite.
    #[error("the times must rise, and none may be negative")]
    BadTimes,
}

/// What a limit on an exact chain counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resource {
    /// The chain's states.
    States,
    /// Its transitions.
    Transitions,
    /// The neurons whose potentials make up one state.
    Neurons,
    /// The means that are kept of a transient.
    Means,
    /// The units of a closed net.
    Units,
    /// The arithmetic of solving it.
    Multiplications,
}

impl Resource {
    /// So much of the resource, in words.
    fn amount(self, limit: u64) -> String {
        match self {
            Self::States => format!("{limit} states"),
            Self::Transitions => format!("{limit} transitions"),
            Self::Neurons => format!("{limit} neurons"),
            Self::Means => format!("{limit} means"),
            Self::Units => format!("{limit} units"),
            Self::Multiplications => format!("its limit of about {limit:.0e} multiplications"),
        }
    }
}

impl Error {
    pub(crate) fn too_large(limit: usize, resource: Resource) -> Self {
        Self::TooLarge { limit: limit as u64, resource }
    }
}
