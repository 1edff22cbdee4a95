//! Builds networks that approximate functions, compute formulas or learn from data.

#![forbid(unsafe_code)]

pub mod compile;
pub mod fit;
mod spelling;
pub mod train;
