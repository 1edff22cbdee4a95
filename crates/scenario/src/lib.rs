//! Scenario files and tables, read into checked networks.
//!
//! Text becomes a [`Document`] of [`Table`]s, which is checked once into a [`Scenario`], which is built
//! into an [`Instance`] for any values of its parameters. A [`GelenbeBuilder`] or an [`EismanBuilder`] makes
//! an instance in code, without any text.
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

#![forbid(unsafe_code)]

mod build;
mod builder;
mod digits;
mod document;
mod error;
mod expression;
mod fingerprint;
mod format;
mod grid;
mod instance;
mod parameters;
mod remedy;
mod retry;
mod run;
mod scenario;
mod schema;
mod settings;
mod sheet;
mod spelling;
mod table;
mod table_formulas;
mod text;

pub use build::{MAX_CONNECTIONS, MAX_NEURONS};
pub use builder::{
    AxonSource, EismanBuilder, EismanId, GelenbeBuilder, GelenbeId, InputId, Mean, NewSynapse,
};
pub use digits::{round, rounded};
pub use document::{Document, MAX_SCENARIO_BYTES};
pub use error::{Error, printable, suggest};
pub use fingerprint::{digest, fingerprint};
pub use format::Model;
pub use grid::{Axis, Grid, MAX_POINTS};
pub use instance::{Instance, ToInstance};
pub use parameters::Dependency;
pub use remedy::{Amount, FrontEnd, Remedy};
pub use scenario::Scenario;
pub use schema::schema;
pub use settings::{By, Engine, Settings, quantity_named};
pub use spelling::{composed, near_miss, spelling_key};
pub use table::{Cell, Column, Columns, HeaderRow, MAX_COLUMNS, MAX_ROWS, Table};
pub use table_formulas::ParameterValues;
