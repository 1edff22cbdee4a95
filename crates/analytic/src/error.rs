//! Why a theory gives no answer.

/// Why a theory gives no answer. No solver in this crate returns a doubtful number instead.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// The equations were not solved to the accuracy of floating point.
    #[error("the equations of the steady state did not converge (relative error {residual:.1e})")]
    Unconverged {
        /// The relative error that was left.
        residual: f64,
    },
    /// Units that the net starts with can be caught for ever, so their number decides the steady state.
    #[error(
        "units can stay for ever at or around neuron {neuron:?} with none arriving, so the steady state \
         depends on the initial potentials and the product form does not apply"
    )]
    Closed {
        /// A neuron that holds or passes on such units.
        neuron: String,
    },
    /// An exact chain is past one of its limits.
    #[error("the exact chain needs more than {limit} {what}")]
    TooLarge {
        /// The limit.
        limit: u64,
        /// What it counts.
        what: &'static str,
    },
    /// The theory does not cover the net; the text says why.
    #[error("{0}")]
    Inapplicable(String),
}
