//! All that is particular to Gelenbe nets: the two sides of a study.

mod blind_spots;
mod bounds;
mod changes;
mod compare;
mod drive;
mod heavy_tails;
mod journeys;
mod observe;
mod predict;
mod reach;
pub(crate) mod readout;
mod resolution;
mod wiring;

pub(crate) use bounds::{left_to_chance, most_units};
pub(crate) use compare::compare;
pub(crate) use observe::{observe, observe_with};
pub(crate) use predict::predict;
