//! A column of a table, read as numbers or as labels.

use spikewalk_model::Names;
use spikewalk_scenario::{Cell, Error, Table, composed};
use std::{borrow::Cow, collections::HashMap};

/// What people and programs write for a missing number. Case does not matter.
const MISSING_MARKS: [&str; 7] = ["NA", "N/A", "#N/A", "?", "NaN", "null", "<NA>"];

/// Whether this text, where it stands among numbers, says that the number is missing.
pub(super) fn is_missing_mark(text: &str) -> bool {
    MISSING_MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(text))
}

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
    /// Whether any cell is missing.
    pub(super) has_gaps: bool,
    /// The labels that were expected, and after them any others that the column holds.
    pub(super) labels: Vec<String>,
    /// A label that the column holds in two Unicode forms, which were read as one.
    pub(super) in_two_forms: Option<String>,
}

impl<'a> Cells<'a> {
    /// Reads a column of numbers. Fails at the first cell that is neither a number nor missing.
    pub(super) fn numbers(table: &'a Table, name: &str) -> Result<Self, Error> {
        let column = table.require(name)?;
        let read = |row| match column.get(row) {
            Cell::Number(number) if !number.is_infinite() => Ok(number),
            Cell::Text(text) if is_missing_mark(&text) => Ok(f64::NAN),
            _ => Ok(table.number(row, name)?.unwrap_or(f64::NAN)),
        };
        // The usual column has a finite number in every row, and is used where it lies.
        let values = match column.finite_numbers(table.rows()) {
            Some(numbers) => Cow::Borrowed(numbers),
            None => (0..table.rows()).map(read).collect::<Result<_, Error>>()?,
        };
        let has_gaps = matches!(&values, Cow::Owned(values) if values.iter().any(|value| value.is_nan()));
        Ok(Self { values, has_gaps, labels: Vec::new(), in_two_forms: None })
    }

    /// Reads a column of labels, of which the `expected` get the first indices.
    ///
    /// Among labels that are all numbers, a mark such as `NA` is a missing cell. Among words it is a label,
    /// as it may well stand for North America.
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
            }
        }
        let mut seen = Names::default();
        let in_two_forms =
            of_text.keys().map(|text| composed(text)).filter(|label| seen.insert(label).is_err());
        let in_two_forms = in_two_forms.min().map(Cow::into_owned);

        let is_mark = |index: usize| index >= expected.len() && is_missing_mark(&labels[index]);
        if (0..labels.len()).all(|index| is_mark(index) || number_in(&labels[index]).is_some()) {
            let marked = values.iter_mut().filter(|value| !value.is_nan() && is_mark(**value as usize));
            marked.for_each(|value| *value = f64::NAN);
        }
        let has_gaps = values.iter().any(|value| value.is_nan());
        Ok(Self { values: values.into(), has_gaps, labels, in_two_forms })
    }

    /// The value in a row; `None` if the cell is missing.
    pub(super) fn get(&self, row: usize) -> Option<f64> {
        Some(self.values[row]).filter(|value| !value.is_nan())
    }
}
