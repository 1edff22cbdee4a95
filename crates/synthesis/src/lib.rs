//! Builds networks that approximate functions, compute formulas or learn from data.

pub mod compile;
pub mod fit;
mod spelling;
pub mod train;
