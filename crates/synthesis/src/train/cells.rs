//! A column of a table, read as numbers or as labels.

use spikewalk_model::Names;
use spikewalk_scenario::{Cell, Error, Table, composed};
use std::{borrow::Cow, collections::HashMap};

/// The number that a label spells, if that is how the number is written: `7` and `2.5`, but not `007`.
pub(super) fn number_in(label: &str) -> Option<f64> {
    label.parse().ok().filter(|&number: &f64| number.is_finite() && Cell::Number(number).to_string() == label)
}

/// The text of one cell of a scenario's table; `None` if it is empty.
pub(super) fn text(table: &Table, row: usize, key: &str) -> Option<String> {
    let cell = table.column(key)?.get(row);
    (cell != Cell::Empty).then(|| cell.to_string())
}

/// One column, with a number for each row.
#[derive(Debug)]
pub(super) struct Cells<'a> {
    /// The row's number, or the index of its label in `labels`. NaN where the cell is missing.
    pub(super) values: Cow<'a, [f64]>,
    /// The labels that were expected, and after them any others that the column holds.
    pub(super) labels: Vec<String>,
    /// A label that the column holds in two Unicode forms, which were read as one.
    pub(super) in_two_forms: Option<String>,
}

impl<'a> Cells<'a> {
    /// Reads a column of numbers.
    pub(super) fn numbers(table: &'a Table, name: &str) -> Result<Self, Error> {
        Ok(Self { values: table.numbers(name)?.into(), labels: Vec::new(), in_two_forms: None })
    }

    /// Reads a column of labels, of which the `expected` get the first indices.
    pub(super) fn labels(table: &Table, name: &str, expected: &[String]) -> Result<Self, Error> {
        let column = table.require(name)?;
        let mut labels = expected.to_vec();
        let mut indices = HashMap::new();
        for (index, label) in expected.iter().enumerate().rev() {
            indices.insert(composed(label).into_owned(), index);
        }
        let mut index_of = |label: &str| {
            *indices.entry(composed(label).into_owned()).or_insert_with_key(|label| {
                labels.push(label.clone());
                labels.len() - 1
            })
        };
        // Each distinct cell is spelt out and normalized only once.
        let (mut of_text, mut of_number) = (HashMap::new(), HashMap::new());
        let mut values = vec![f64::NAN; table.rows()];
        for (row, value) in values.iter_mut().enumerate() {
            if let Some(text) = column.text(row) {
                *value = *of_text.entry(text).or_insert_with(|| index_of(text)) as f64;
            } else if let Some(number) = column.number(row).filter(|number| !number.is_nan()) {
                let spelt = || index_of(&Cell::Number(number).to_string());
                *value = *of_number.entry(number.to_bits()).or_insert_with(spelt) as f64;
            } else {
                let cause = format!("the cell in column `{name}` is empty");
                return Err(table.error(row, name, cause, "fill it in, or remove the row"));
            }
        }
        let mut seen = Names::default();
        let in_two_forms =
            of_text.keys().map(|text| composed(text)).filter(|label| seen.insert(label).is_err());
        let in_two_forms = in_two_forms.min().map(Cow::into_owned);

        Ok(Self { values: values.into(), labels, in_two_forms })
    }

    /// The value in a row; `None` if the cell is missing.
    pub(super) fn get(&self, row: usize) -> Option<f64> {
        Some(self.values[row]).filter(|value| !value.is_nan())
    }
}
