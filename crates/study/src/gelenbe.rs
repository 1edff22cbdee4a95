//! All that is particular to Gelenbe nets: the two sides of a study.

mod observe;
mod predict;
pub(crate) mod readout;

pub(crate) use observe::{observe, period};
pub(crate) use predict::predict;
