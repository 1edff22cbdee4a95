//! Cells of a table that stands beside a scenario, read as formulas over its parameters.

use crate::error::{Error, quote};
use crate::expression::{bind, evaluate};
use crate::table::{Cell, Spot, Table};
use spikewalk_model::Names;

/// The parameters of one [`Instance`](crate::Instance), ready to evaluate cells with.
#[derive(Debug)]
pub struct ParameterValues {
    names: Names,
    values: Vec<f64>,
}

impl ParameterValues {
    /// From distinct names with their values.
    pub fn new(parameters: &[(String, f64)]) -> Self {
        let mut names = Names::default();
        let values = parameters
            .iter()
            .filter(|(name, _)| names.insert(name).is_ok())
            .map(|&(_, value)| value)
            .collect();
        Self { names, values }
    }

    /// Like [`Table::number`], but the cell may be a formula over the parameters.
    ///
    /// # Errors
    /// The cell is no such formula, or has no finite value.
    pub fn number(&self, table: &Table, row: usize, column: &str) -> Result<Option<f64>, Error> {
        let plain = table.number(row, column);
        let (Err(_), Some(Cell::Text(text))) = (&plain, table.column(column).map(|column| column.get(row)))
        else {
            return plain;
        };
        // Text such as `n/a` or `1,5` is better explained as a bad number than as a bad formula.
        if !self.names.iter().any(|name| text.contains(name)) {
            return plain;
        }
        let formula = table.check_formula(&text).and_then(|()| bind(&text, &self.names));
        let value =
            evaluate(&formula.map_err(|error| table.locate(error, Spot::Cell(row, column)))?, &self.values);
        if value.is_finite() {
            return Ok(Some(value));
        }
        let cause = format!("{} has no finite value at these parameters", quote(&text));
        Err(table.error(row, column, cause, "keep the parameters to where the formula is defined"))
    }
}
