//! One cell of a table, and how it is spelt.

use serde::{Deserialize, Serialize};
use spikewalk_model::Shortest;
use std::{borrow::Cow, fmt};

/// One value of a table.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Cell<'a> {
    /// Left out, so that the default applies.
    Empty,
    /// A number.
    Number(f64),
    /// A name, a formula or any other text.
    Text(Cow<'a, str>),
}

impl From<f64> for Cell<'_> {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<i32> for Cell<'_> {
    fn from(number: i32) -> Self {
        Self::Number(number.into())
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

/// A number is written with the fewest digits that read back as the same number.
impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Number(number) => Shortest(*number).fmt(f),
            Self::Text(text) => f.write_str(text),
        }
    }
}
