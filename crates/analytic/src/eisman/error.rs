//! Why the theory of an endless memory gives no answer.

/// Why the theory gave no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The caller asked to stop.
    #[error("interrupted")]
    Interrupted,
    /// The convolution does not fit in memory; it ran out at the named neuron.
    #[error("the weights into {0:?} have too many distinct sums to solve; round them to smaller numbers")]
    TooManySums(String),
}
