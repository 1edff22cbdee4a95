//! The cells that every result's rows are made of.

use crate::text::rounded;
use serde::{Serialize, Serializer};

/// One cell of a table, in any format.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Cell<'a> {
    /// The column does not apply to the row.
    Empty,
    /// A name or a word.
    Text(&'a str),
    /// A finite number.
    Number(f64),
    /// A count or a potential.
    Whole(i64),
}

impl Cell<'_> {
    /// The cell for people, with a number rounded to so many digits.
    pub fn shown(self, digits: usize) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Text(text) => text.into(),
            Self::Number(number) => rounded(number, digits),
            Self::Whole(number) => number.to_string(),
        }
    }
}

impl From<Option<f64>> for Cell<'_> {
    fn from(number: Option<f64>) -> Self {
        number.filter(|number| number.is_finite()).map_or(Self::Empty, Self::Number)
    }
}

/// Rows as a list of objects, each keyed by the `header`. `rows` is called when they are written, so
/// that they need never be in memory together.
pub fn serialize_rows<'a, R>(header: Vec<String>, rows: impl Fn() -> R) -> impl Serialize
where
    R: Iterator<Item: IntoIterator<Item = Cell<'a>>>,
{
    struct List<F>(Vec<String>, F);
    struct Object<'h, 'a>(&'h [String], Vec<Cell<'a>>);

    impl<'a, F: Fn() -> R, R: Iterator<Item: IntoIterator<Item = Cell<'a>>>> Serialize for List<F> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq(self.1().map(|cells| Object(&self.0, cells.into_iter().collect())))
        }
    }

    impl Serialize for Object<'_, '_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_map(self.0.iter().zip(&self.1))
        }
    }

    List(header, rows)
}
