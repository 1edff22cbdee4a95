//! Python's dicts of columns, as the library's tables and documents.

use crate::errors::{ScenarioError, exception};
use pyo3::types::{PyBool, PyDict, PyFloat, PyList, PyString};
use pyo3::{buffer::PyBuffer, exceptions::PyTypeError, prelude::*};
use spikewalk::scenario::{Cell, Column, Document, Model, Table};
use std::path::{Path, PathBuf};

/// A table that a command takes beside its scenario: a CSV file, or columns in memory.
pub(crate) enum Data {
    File(PathBuf),
    Memory(Box<Table>),
}

impl Data {
    /// The table as a user's own theory.
    pub(crate) fn into_expectation(self) -> Result<spikewalk::Expectation, spikewalk::Error> {
        match self {
            Self::File(path) => spikewalk::Expectation::load(&path),
            Self::Memory(table) => spikewalk::Expectation::new(*table),
        }
    }

    pub(crate) fn new(name: &str, data: &Bound<PyAny>) -> PyResult<Self> {
        match data.cast::<PyDict>() {
            Ok(columns) => Ok(Self::Memory(rows(name, columns)?.into())),
            Err(_) => data.extract().map(Self::File),
        }
    }

    /// The table, which `read` gets if it is in a file.
    pub(crate) fn or_read<E>(self, read: impl FnOnce(&Path) -> Result<Table, E>) -> Result<Table, E> {
        match self {
            Self::File(path) => read(&path),
            Self::Memory(table) => Ok(*table),
        }
    }
}

/// The document for a scenario's keys. Each table among them is a dict.
pub(crate) fn document(model: &str, keys: &Bound<PyDict>) -> PyResult<Document> {
    let mut document = Document::new(model.parse::<Model>().map_err(exception)?);
    fill(&mut document, "", keys)?;
    Ok(document)
}

/// Fills a single table, such as `run`, and the tables inside it.
fn fill(document: &mut Document, section: &str, keys: &Bound<PyDict>) -> PyResult<()> {
    for (key, value) in keys {
        let key: String = key.extract()?;
        let name = if section.is_empty() { key.clone() } else { format!("{section}.{key}") };
        match (value.cast::<PyDict>(), document.model().has_rows(&name)) {
            (Ok(columns), true) => *document.table_mut(&name) = rows(&name, columns)?,
            (Ok(keys), false) => fill(document, &name, keys)?,
            (Err(_), true) => {
                let forms = "a data frame, a dict of columns or a list of dicts";
                return Err(PyTypeError::new_err(format!("`{name}` must be {forms}")));
            }
            (Err(_), false) => document.table_mut(section).insert(&key, column(&name, &value, 1)?),
        }
    }
    Ok(())
}

/// A table of columns of one length. A single value stands for a whole column.
fn rows(name: &str, columns: &Bound<PyDict>) -> PyResult<Table> {
    let mut lengths = columns.iter().filter_map(|(key, values)| Some((key, length(&values)?)));
    let first = lengths.next();
    if let Some((key, count)) = &first
        && let Some((other, its)) = lengths.find(|(_, length)| length != count)
    {
        let cause = format!("column `{key}` has {count} rows and `{other}` has {its}");
        return Err(ScenarioError::new_err(format!("{name}: {cause}; give all columns the same length")));
    }
    let count = first.map_or(1, |(_, count)| count);
    let read = |(key, values): (Bound<PyAny>, Bound<PyAny>)| {
        let key = key.to_string().trim().to_owned();
        column(&format!("{name}.{key}"), &values, count).map(|column| (key, column))
    };
    let table: Table = columns.iter().map(read).collect::<PyResult<_>>()?;
    if table.header().count() < columns.len() {
        let cause = "two columns have the same name, apart from spaces";
        return Err(ScenarioError::new_err(format!("{name}: {cause}; rename one of them")));
    }
    Ok(table)
}

/// The length of a list or an array; `None` for a single value.
fn length(values: &Bound<PyAny>) -> Option<usize> {
    values.len().ok().filter(|_| !values.is_instance_of::<PyString>())
}

/// A column from an array of floats, from a list, from a `Coded`, or from one value that is repeated `count` times.
fn column(name: &str, values: &Bound<PyAny>, count: usize) -> PyResult<Column> {
    if let Ok(list) = values.cast::<PyList>() {
        let items: Vec<_> = list.iter().collect();
        items.iter().map(|item| cell(name, item)).collect()
    } else if let Some(array) = PyBuffer::<f64>::get(values).ok().filter(|array| array.dimensions() == 1) {
        Ok(array.to_vec(values.py())?.into())
    } else if let Ok(indices) = values.getattr("word_indices") {
        let words: Vec<String> = values.getattr("words")?.extract()?;
        let names: spikewalk::model::Names = words.iter().collect();
        if names.len() < words.len() {
            return Err(ScenarioError::new_err("two neurons have the same name; give each its own"));
        }
        Ok(Column::coded(names.into(), PyBuffer::<u32>::get(&indices)?.to_vec(values.py())?))
    } else {
        Ok(std::iter::repeat_n(cell(name, values)?, count).collect())
    }
}

/// One value, read as in a scenario file.
fn cell<'a>(name: &str, value: &'a Bound<PyAny>) -> PyResult<Cell<'a>> {
    if let Ok(text) = value.cast::<PyString>() {
        Ok(text.to_str()?.trim().into())
    } else if let Ok(number) = value.cast::<PyFloat>() {
        Ok(number.value().into())
    } else if value.is_none() {
        Ok(Cell::Empty)
    } else if let Ok(truth) = value.cast::<PyBool>() {
        Ok(truth.is_true().to_string().into())
    } else if let Ok(whole) = value.extract::<i128>() {
        // A long identifier or a seed keeps all of its digits as text.
        let exact = whole.unsigned_abs() < 1 << f64::MANTISSA_DIGITS;
        Ok(if exact { Cell::Number(whole as f64) } else { whole.to_string().into() })
    } else if let Ok(number) = value.extract::<f64>() {
        Ok(number.into())
    } else if value.get_type().name()? == "NAType" {
        // This is `pandas.NA`, known by name so that pandas need not be imported.
        Ok(Cell::Empty)
    } else {
        let kind = value.get_type().name()?;
        Err(PyTypeError::new_err(format!("`{name}` holds a {kind}, where a number or a str should stand")))
    }
}
