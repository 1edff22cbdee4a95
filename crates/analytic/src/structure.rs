//! The shape of a network's graph: its sections (strongly connected components), its layers, and its rank,
//! which says how deeply its loops are nested.
//!
//! Sections and layers take linear time and use no recursion. Finding the rank can take exponential time, so
//! it has a budget. That is counted in steps instead of seconds, so the answer is the same on every machine.

mod packing;
mod rank;
mod sections;

pub use rank::{Bounds, Feedback};
pub(crate) use sections::sources;
pub use sections::{Graph, Sections};

#[cfg(test)]
mod tests;
