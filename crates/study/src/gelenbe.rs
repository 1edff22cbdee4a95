//! All that is particular to Gelenbe nets: the two sides of a study.

mod blind_spots;
mod drive;
mod heavy_tails;
mod journeys;
mod observe;
mod predict;
pub(crate) mod readout;
mod wiring;

pub(crate) use drive::period;
pub(crate) use observe::observe;
pub(crate) use predict::predict;
