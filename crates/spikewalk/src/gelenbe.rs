//! All that is particular to Gelenbe nets: the two sides of a study, traces and distributions.

mod distribution;
mod follow;
mod observe;
mod predict;
mod readout;
#[cfg(test)]
mod tests;
mod trace;

pub use distribution::{Distribution, Statistic, distribution};
pub(crate) use observe::observe;
pub(crate) use predict::predict;
pub use trace::{Change, Trace, TraceOptions};
