//! Keyword arguments, read from JSON into the library's own option types.

use crate::errors::Error;
use pyo3::{PyResult, exceptions::PyTypeError};
use serde::de::DeserializeOwned;
use spikewalk::{FrontEnd, Settings};

/// Rust's names of types in serde's messages, and what they mean.
const PLAIN_WORDS: [(&str, &str); 3] = [
    ("expected f64", "expected a number"),
    ("expected u64", "expected an int from 0 upward"),
    ("expected usize", "expected an int from 0 upward"),
];

/// Reads a JSON object. An unknown keyword or a wrong type is a `TypeError`.
pub(crate) fn read<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    // Going by way of a value keeps places in the JSON text, which the user never saw, out of messages.
    let value: serde_json::Value = serde_json::from_str(json).map_err(|e| Error::new_err(e.to_string()))?;
    serde_path_to_error::deserialize(value).map_err(|error| {
        let cause = error.inner().to_string();
        let cause = PLAIN_WORDS.iter().fold(cause, |cause, (rust, plain)| cause.replace(rust, plain));
        match cause.strip_prefix("unknown field") {
            Some(rest) => PyTypeError::new_err(format!("unknown keyword{rest}")),
            None if cause.starts_with("invalid type") => {
                PyTypeError::new_err(format!("`{}`: {cause}", error.path()))
            }
            None => Error::new_err(format!("`{}`: {cause}", error.path())),
        }
    })
}

/// Reads the settings of a simulation. Advice about them will name Python's keywords.
pub(crate) fn settings(json: &str) -> PyResult<Settings> {
    Ok(Settings { front_end: FrontEnd::Python, ..read(json)? })
}
