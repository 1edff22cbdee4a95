//! Tables of named columns, which remember where each cell came from.
//!
//! A CSV file becomes a table in these steps: [`crate::text`] decodes it in blocks, `header` finds its
//! delimiter and its columns, `split` cuts each block into cells, `chunk` stores them in columns, and `slips`
//! checks the whole. `read` drives them.

mod cell;
mod chunk;
mod column;
mod content;
mod header;
mod number;
mod origin;
mod placeholder;
mod read;
mod slips;
mod split;

pub use cell::Cell;
pub use column::Column;
pub use content::Table;
pub use header::{Columns, HeaderRow};
pub(crate) use number::constant;
pub(crate) use origin::{Origin, Source, Spans, Spot};
pub(crate) use placeholder::{explain_non_number, spreadsheet_error};
pub use read::{MAX_COLUMNS, MAX_ROWS};
pub(crate) use slips::is_usual_end;
