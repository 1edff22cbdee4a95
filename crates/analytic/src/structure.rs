//! The shape of a network's graph: its sections, its layers and how deeply its feedback nests.
//!
//! Sections and layers take linear time and no recursion. The rank is a hard problem, so it has a
//! work budget, counted in steps and not in seconds: the answer is the same on every machine.

mod packing;
mod rank;
mod sections;

pub use rank::{Bounds, Feedback};
pub(crate) use sections::sources;
pub use sections::{Graph, Sections};

#[cfg(test)]
mod tests;
