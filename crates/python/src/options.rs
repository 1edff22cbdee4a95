//! Keyword arguments, read from JSON into the library's own option types.

use crate::errors::{BadSettingError, exception};
use clap::ValueEnum;
use pyo3::{exceptions::PyTypeError, prelude::*};
use serde::de::DeserializeOwned;
use spikewalk::{Format, FrontEnd, Settings};
use std::path::PathBuf;

/// Rust's names of types in serde's messages, and what they mean.
const PLAIN_WORDS: [(&str, &str); 3] = [
    ("expected f64", "expected a number"),
    ("expected u64", "expected an int from 0 upward"),
    ("expected usize", "expected an int from 0 upward"),
];

/// Reads a JSON object. An unknown keyword or a wrong type is a `TypeError`.
pub(crate) fn read<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    // Going by way of a value keeps places in the JSON text, which the user never saw, out of messages.
    let value: serde_json::Value =
        serde_json::from_str(json).map_err(|e| BadSettingError::new_err(e.to_string()))?;
    serde_path_to_error::deserialize(value).map_err(|error| {
        let cause = error.inner().to_string();
        let cause = PLAIN_WORDS.iter().fold(cause, |cause, (rust, plain)| cause.replace(rust, plain));
        match cause.strip_prefix("unknown field") {
            Some(rest) => PyTypeError::new_err(format!("unknown keyword{rest}")),
            None if cause.starts_with("invalid type") => {
                PyTypeError::new_err(format!("`{}`: {cause}", error.path()))
            }
            None => BadSettingError::new_err(format!("`{}`: {cause}", error.path())),
        }
    })
}

/// Reads the settings of a simulation. Advice about them will name Python's keywords.
pub(crate) fn settings(json: &str) -> PyResult<Settings> {
    Ok(Settings { front_end: FrontEnd::Python, ..read(json)? })
}

/// The format of this name.
pub(crate) fn format_named(name: &str) -> PyResult<Format> {
    let unknown = |_| BadSettingError::new_err(format!("`format` is {name:?}; use table, json or csv"));
    Format::from_str(name, true).map_err(unknown)
}

/// The name of the format of an output: the one that was `asked` for, or else that of its extension.
#[pyfunction]
pub(crate) fn output_format(path: PathBuf, asked: Option<&str>) -> PyResult<String> {
    let format = Format::choose(asked.map(format_named).transpose()?, Some(&path)).map_err(exception)?;
    Ok(format.to_possible_value().expect("every format has a name").get_name().into())
}

/// The value of a formula without names, such as `1/3`.
#[pyfunction]
pub(crate) fn parameter_value(text: &str) -> PyResult<f64> {
    spikewalk::parameter_value(text).map_err(exception)
}
