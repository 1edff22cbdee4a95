//! A user's own theory, read from a table.

use super::Prediction;
use crate::rows::Index;
use crate::scenario::{self, Columns, ParameterValues, Table, suggest};
use crate::{Error, Quantity, Remedy, Theory};
use std::path::Path;

/// Predictions to validate in place of the built-in theory.
///
/// The table has a column `name`, then one column per quantity, and for a transient a column `time`.
/// An empty cell claims nothing, and every other is taken as exact. It is a number, or a formula over
/// the scenario's parameters.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Expectation {
    table: Table,
}

/// The columns that hold numbers.
fn numeric() -> Vec<&'static str> {
    Quantity::ALL.iter().map(|quantity| quantity.name()).chain(["time"]).collect()
}

impl Expectation {
    /// Reads a CSV file.
    ///
    /// # Errors
    /// The file is unreadable, or has the wrong columns.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::new(Table::read(path, Columns { text: &["name"], numbers: &numeric() })?)
    }

    /// Takes a table that is in memory.
    ///
    /// # Errors
    /// It has the wrong columns.
    pub fn new(mut table: Table) -> Result<Self, Error> {
        table.require("name")?;
        table.spell_names("name")?;
        table.allow_only(&[&["name"][..], &numeric()].concat())?;
        Ok(Self { table })
    }

    pub(crate) fn has_column(&self, quantity: Quantity) -> bool {
        self.table.column(quantity.name()).is_some()
    }

    pub(crate) fn predict(&self, index: &Index, parameters: &[(String, f64)]) -> Result<Prediction, Error> {
        let parameters = ParameterValues::new(parameters);
        let (table, names) = (&self.table, self.table.require("name")?);
        let mut claims = vec![f64::NAN; index.len()];
        for quantity in Quantity::ALL.into_iter().filter(|&quantity| self.has_column(quantity)) {
            for row in 0..table.rows() {
                let Some(claim) = parameters.number(table, row, quantity.name())? else { continue };
                let name = names.get(row).to_string();
                let at =
                    index.locate(&name, quantity).ok_or_else(|| self.unknown(row, &name, quantity, index))?;
                let earlier =
                    std::mem::replace(&mut claims[self.instant(row, index)? * index.width() + at], claim);
                if !earlier.is_nan() && earlier != claim {
                    let cause = format!("{name:?} has two values of `{quantity}`");
                    return Err(table.error(row, quantity.name(), cause, "keep one").into());
                }
            }
        }
        if claims.iter().all(|claim| claim.is_nan()) {
            let remedy = format!("add a column such as `{}`, with a number in it", index.quantities[0]);
            return Err(table.error(0, "name", "the table predicts nothing", remedy).into());
        }

        let theory = Theory { method: "the expected values".into(), exact: true, error: None };
        Ok(Prediction::new(theory, claims))
    }

    /// Which time of a transient a row is for.
    fn instant(&self, row: usize, index: &Index) -> Result<usize, scenario::Error> {
        let found = match self.table.number(row, "time")? {
            Some(time) => index.times.binary_search_by(|other| other.total_cmp(&time)).ok(),
            None => (index.times.len() <= 1).then_some(0),
        };
        let remedy = "give each row one of the times in `at`, and no time for a steady state";
        found.ok_or_else(|| {
            self.table.error(row, "time", "this row is for no time that was asked for", remedy)
        })
    }

    fn unknown(&self, row: usize, name: &str, quantity: Quantity, index: &Index) -> scenario::Error {
        let (cause, remedy) = match quantity {
            Quantity::Value => (
                format!("there is no output {name:?}"),
                suggest(name, index.outputs.iter().map(String::as_str)),
            ),
            _ if index.quantities.contains(&quantity) && index.sets.find(name).is_some() => {
                let cause = format!("the population {name:?} has no rows of its own here");
                let remedy = Remedy::adjust("choose `population` for", "by");
                return self.table.error(row, "name", cause, "").with_remedy(remedy);
            }
            _ if index.quantities.contains(&quantity) && index.names.find(name).is_some() => {
                let cause = format!("{name:?} has no rows here, since its population stands for it");
                return self
                    .table
                    .error(row, "name", cause, "")
                    .with_remedy(Remedy::adjust("leave out", "by"));
            }
            _ if index.quantities.contains(&quantity) => (
                format!("there is no {} {name:?}", index.noun()),
                suggest(name, index.owners.iter().map(|&owner| index.name(owner))),
            ),
            _ => {
                let known = index.quantities.iter().map(|quantity| quantity.name());
                (format!("this model has no `{quantity}`"), suggest(quantity.name(), known))
            }
        };
        self.table.error(row, "name", cause, remedy)
    }
}
