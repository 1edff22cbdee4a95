//! A scenario as written: named tables of cells, not yet checked.

mod content;
mod edge_columns;
mod matrix;
mod read;
mod write;

pub use content::Document;
pub(crate) use edge_columns::with_wiring_remedy;
pub use read::MAX_SCENARIO_BYTES;
