//! The limits on what is compiled. They keep the exact arithmetic and the net small.

/// The most gates in a circuit.
pub(super) const MAX_GATES: usize = 10_000;
/// The most decimal digits in the numerator or the denominator of a fraction.
pub(super) const MAX_DIGITS: usize = 1000;
/// The largest magnitude of an exponent.
pub(super) const MAX_EXPONENT: usize = 1000;
/// The most independent square roots in one difference. Each can triple the size of the net.
pub(super) const MAX_RADICALS: usize = 6;
