//! Scenario files and tables, read into checked networks.
//!
//! Text becomes a [`Document`] of [`Table`]s, which is checked once into a [`Scenario`], which is built
//! into an [`Instance`] for any values of its parameters.
//!
//! ```
//! let text = r#"
//!     model = "gelenbe"
//!     parameters = { drive = 0.5 }
//!     neurons = [{ name = "a", rate = 2, excitation = "drive" }]
//! "#;
//! let scenario = spikewalk_scenario::Scenario::parse(text, ".")?;
//! let instance = scenario.build(&[("drive".into(), 1.5)])?;
//! assert_eq!(instance.network.names().len(), 1);
//! # Ok::<(), spikewalk_scenario::Error>(())
//! ```

mod build;
mod digits;
mod document;
mod error;
mod expression;
mod fingerprint;
mod format;
mod grid;
mod parameters;
mod remedy;
mod run;
mod scenario;
mod schema;
mod settings;
mod sheet;
mod spelling;
mod table;
mod text;

pub use build::{MAX_CONNECTIONS, MAX_NEURONS};
pub use digits::{round, rounded};
pub use document::{Document, MAX_SCENARIO_BYTES, Model};
pub use error::{Error, printable, suggest};
pub use fingerprint::{digest, fingerprint};
pub use grid::{Axis, Grid, MAX_POINTS};
pub use remedy::{Amount, FrontEnd, Remedy};
pub use scenario::{Instance, Scenario};
pub use schema::schema;
pub use settings::{Engine, Settings};
pub use spelling::{composed, near_miss, spelling_key};
pub use table::{Cell, Column, Columns, MAX_COLUMNS, MAX_ROWS, Table};
