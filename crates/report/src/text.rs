//! Each kind of result as text: its table for people, and its rows for programs.

mod columns;
mod comparison;
mod compiled;
mod distribution;
mod fit;
mod inspection;
mod outcome;
mod plain;
mod predictions;
mod sensitivities;
mod sweep;
mod trained;

pub use columns::columns;
use plain::write_rows;
pub use sweep::Listing;
