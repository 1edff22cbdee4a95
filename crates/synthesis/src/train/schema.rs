//! Which columns of a table feed which parameters, and which outputs stand for which columns.

use super::{Error, Options, refuse};
use spikewalk_scenario::{self as scenario, Cell, Instance, Scenario, Table};
use std::ops::RangeInclusive;

/// A parameter that a column sets.
#[derive(Debug, Clone)]
pub(super) struct Input {
    pub(super) parameter: String,
    pub(super) column: String,
    /// If given, the parameter is 1 where the column holds this label, and else 0.
    pub(super) label: Option<String>,
    /// The values that the net was trained on.
    pub(super) range: Option<RangeInclusive<f64>>,
}

/// A column that the net gives: one output, or outputs named `COLUMN=LABEL` of which the highest wins.
#[derive(Debug, Clone)]
pub struct Target {
    /// The name of the column.
    pub column: String,
    /// The indices of its outputs in the scenario.
    pub outputs: Vec<usize>,
    /// The label of each of those outputs; empty for a number.
    pub classes: Vec<String>,
}

impl Target {
    /// The number, or the index of the class, that the values of all the outputs stand for.
    pub fn decide(&self, value_of: impl Fn(usize) -> Option<f64>) -> Option<f64> {
        let values: Vec<_> = self.outputs.iter().map(|&output| value_of(output)).collect::<Option<_>>()?;
        let highest = (0..values.len()).min_by(|&a, &b| values[b].total_cmp(&values[a]))?;
        Some(if self.classes.is_empty() { values[0] } else { highest as f64 })
    }

    /// The same from a row of a table; `None` for an empty cell, and −1 for a class that the net lacks.
    ///
    /// # Errors
    /// Text stands where a number should.
    pub fn actual(&self, table: &Table, row: usize) -> Result<Option<f64>, scenario::Error> {
        if self.classes.is_empty() {
            return table.number(row, &self.column);
        }
        let place =
            |label| self.classes.iter().position(|class| *class == label).map_or(-1.0, |at| at as f64);
        Ok(label(table, row, &self.column).map(place))
    }
}

/// A cell read as a label; `None` if it is empty.
pub(super) fn label(table: &Table, row: usize, column: &str) -> Option<String> {
    table
        .column(column)
        .map(|column| column.get(row))
        .filter(|cell| *cell != Cell::Empty)
        .map(|c| c.to_string())
}

pub(super) fn empty_cell(table: &Table, row: usize, column: &str) -> scenario::Error {
    table.error(
        row,
        column,
        format!("the cell in column `{column}` is empty"),
        "fill it in, or remove the row",
    )
}

/// How a scenario and a table fit together.
#[derive(Debug, Clone)]
pub struct Schema {
    pub(super) inputs: Vec<Input>,
    /// What the scenario's outputs give, whether or not the table has such columns.
    pub targets: Vec<Target>,
}

impl Schema {
    /// The inputs that `[[columns]]` declares, and any other column that is named like a parameter.
    ///
    /// # Errors
    /// `[[columns]]` names a parameter that the scenario lacks.
    pub fn new(scenario: &Scenario, header: &[&str]) -> Result<Self, scenario::Error> {
        let (declared, mut inputs) = (scenario.document().table("columns"), Vec::new());
        for row in 0..declared.rows() {
            let [parameter, column, label] =
                ["parameter", "column", "label"].map(|key| label(declared, row, key));
            let parameter = parameter.unwrap_or_default();
            scenario.check_parameter(&parameter)?;
            let range = declared.number(row, "low")?.zip(declared.number(row, "high")?).map(|(a, b)| a..=b);
            inputs.push(Input {
                column: column.unwrap_or_else(|| parameter.clone()),
                parameter,
                label,
                range,
            });
        }
        for (name, _) in scenario.parameters().filter(|(name, _)| header.contains(name)) {
            if inputs.iter().all(|input| input.parameter != name && input.column != name) {
                inputs.push(Input { parameter: name.into(), column: name.into(), label: None, range: None });
            }
        }
        let outputs = scenario.document().table("outputs");
        let names: Vec<_> =
            (0..outputs.rows()).map(|row| label(outputs, row, "name").unwrap_or_default()).collect();
        Ok(Self { inputs, targets: targets(&names) })
    }

    /// The columns of the inputs, with repeats for a column of labels.
    pub fn input_columns(&self) -> impl Iterator<Item = &str> {
        self.inputs.iter().map(|input| input.column.as_str())
    }

    /// The parameters that a row sets.
    ///
    /// # Errors
    /// A column is missing, or a cell is empty or not a number.
    pub fn overrides(&self, table: &Table, row: usize) -> Result<Vec<(String, f64)>, scenario::Error> {
        let read = |Input { parameter, column, label: wanted, .. }: &Input| {
            table.require(column)?;
            let value = match wanted {
                Some(wanted) => label(table, row, column).map(|label| f64::from(label == *wanted)),
                None => table.number(row, column)?,
            };
            Ok((parameter.clone(), value.ok_or_else(|| empty_cell(table, row, column))?))
        };
        self.inputs.iter().map(read).collect()
    }

    /// The scenario at the `overrides` of a row.
    ///
    /// # Errors
    /// The scenario's own, placed at that row of the table.
    pub fn build(
        &self,
        scenario: &Scenario,
        overrides: &[(String, f64)],
        table: &Table,
        row: usize,
    ) -> Result<Instance, scenario::Error> {
        scenario.build(overrides).map_err(|error| {
            let column = self.input_columns().next().unwrap_or_default();
            table.error(row, column, "this row gives no valid net", error.brief())
        })
    }

    /// The first column whose value in these [`Self::overrides`] is unlike any that the net was trained on.
    pub fn unfamiliar(&self, overrides: &[(String, f64)]) -> Option<&str> {
        let values = || self.inputs.iter().zip(overrides.iter().map(|set| set.1));
        let strange = values().find(|(input, value)| match (&input.label, &input.range) {
            (Some(_), _) => !values().any(|(other, value)| other.column == input.column && value == 1.0),
            (None, range) => range.as_ref().is_some_and(|range| !range.contains(value)),
        });
        strange.map(|(input, _)| input.column.as_str())
    }

    /// The schema with only the targets to learn. `notes` is told of the columns that play no part.
    pub(super) fn for_training(
        scenario: &Scenario,
        data: &Table,
        options: &Options,
        notes: Option<&mut Vec<String>>,
    ) -> Result<Self, Error> {
        let header: Vec<_> = data.header().filter(|name| !options.ignore.iter().any(|i| i == name)).collect();
        let mut schema = Self::new(scenario, &header)?;
        let given: Vec<_> = schema.targets.iter().map(|target| target.column.clone()).collect();
        let given = || given.iter().map(String::as_str);
        if let Some(stray) = options.target.iter().find(|name| !given().any(|column| column == *name)) {
            return Err(scenario::Error::unknown("output", stray, given()).into());
        }
        let wanted = |name: &String| options.target.is_empty() || options.target.contains(name);
        schema.targets.retain(|target| header.contains(&target.column.as_str()) && wanted(&target.column));
        if schema.targets.is_empty() {
            let remedy = "give a column the name of one of the scenario's `[[outputs]]`";
            return refuse("no column of the data is a target", remedy);
        } else if schema.inputs.is_empty() {
            let remedy = "give a column the name of one of the scenario's `[parameters]`";
            return refuse("no column of the data is an input", remedy);
        }
        let used = |name: &str| schema.input_columns().chain(given()).any(|column| column == name);
        let unused = header.iter().filter(|name| !used(name));
        if let Some(notes) = notes {
            notes.extend(unused.map(|name| format!("column {name:?} is neither a parameter nor an output")));
        }
        Ok(schema)
    }
}

/// Groups the outputs that share a `COLUMN=` into one target.
fn targets(names: &[String]) -> Vec<Target> {
    let mut targets: Vec<Target> = Vec::new();
    for (output, name) in names.iter().enumerate() {
        let shared = |&(column, _): &(&str, &str)| {
            names.iter().filter(|other| other.split_once('=').is_some_and(|split| split.0 == column)).count()
                > 1
        };
        let (column, class) =
            name.split_once('=').filter(shared).map_or((&name[..], None), |(c, l)| (c, Some(l)));
        let known =
            targets.iter().position(|t| t.column == column && class.is_some() && !t.classes.is_empty());
        let at = known.unwrap_or_else(|| {
            targets.push(Target { column: column.into(), outputs: Vec::new(), classes: Vec::new() });
            targets.len() - 1
        });
        targets[at].outputs.push(output);
        targets[at].classes.extend(class.map(str::to_owned));
    }
    targets
}
