//! Scenario files and tables, read into checked networks.

mod settings;

pub use settings::{Engine, Settings};
