//! Which columns of a table feed which parameters, and which outputs stand for which columns.

use super::{cells::text, target::Target};
use spikewalk_scenario::{Cell, Error, Scenario, Table};

/// How a cell becomes the value of a parameter.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Coding {
    /// The cell's number. The net was trained on this range of them, if it is known.
    Number { range: Option<[f64; 2]> },
    /// 1 if the cell holds this label, and else 0.
    Label(String),
    /// This value, whatever the cell holds. Such a parameter only tells whether the cell is missing.
    Present(f64),
}

/// A parameter that a column sets: one row of a scenario's `[[columns]]`.
#[derive(Debug, Clone)]
pub(super) struct Input {
    pub(super) parameter: String,
    pub(super) column: String,
    pub(super) coding: Coding,
    /// The parameter's value where the cell is missing.
    pub(super) missing: f64,
}

impl Input {
    fn read(scenario: &Scenario, declared: &Table, row: usize) -> Result<Self, Error> {
        let parameter = text(declared, row, "parameter").unwrap_or_default();
        scenario.check_parameter(&parameter)?;
        let number = |key| declared.number(row, key);
        let (coding, missing) = match (text(declared, row, "label"), number("present")?) {
            (Some(label), None) => (Coding::Label(label), Some(0.0)),
            (None, Some(value)) => (Coding::Present(value), None),
            (None, None) => {
                (Coding::Number { range: number("low")?.zip(number("high")?).map(Into::into) }, None)
            }
            (Some(_), Some(_)) => {
                return Err(declared.error(row, "present", "`present` contradicts `label`", "keep one"));
            }
        };
        let own_value = || scenario.parameters().find(|(name, _)| *name == parameter).map(|(_, value)| value);
        let missing = number("missing")?.or(missing).or_else(own_value).unwrap_or_default();
        let column = text(declared, row, "column").unwrap_or_else(|| parameter.clone());
        Ok(Self { parameter, column, coding, missing })
    }

    /// Adds its row to a scenario's `[[columns]]`.
    pub(super) fn write(&self, columns: &mut Table) {
        let mut cells: Vec<(_, Cell)> =
            vec![("parameter", self.parameter.as_str().into()), ("column", self.column.as_str().into())];
        match &self.coding {
            Coding::Number { range: None } => {}
            &Coding::Number { range: Some([low, high]) } => {
                cells.extend([("low", low.into()), ("high", high.into())])
            }
            Coding::Label(label) => cells.push(("label", label.as_str().into())),
            &Coding::Present(value) => cells.push(("present", value.into())),
        }
        if !matches!(self.coding, Coding::Label(_)) || self.missing != 0.0 {
            cells.push(("missing", self.missing.into()));
        }
        columns.push(cells);
    }
}

/// How a scenario and a table fit together.
#[derive(Debug, Clone)]
pub struct Schema {
    pub(super) inputs: Vec<Input>,
    /// What the scenario's outputs give, whether or not the table has such columns.
    pub targets: Vec<Target>,
}

impl Schema {
    /// The inputs are those that `[[columns]]` declares, and any other column of the `header` that is named
    /// like a parameter.
    ///
    /// # Errors
    /// A row of `[[columns]]` is wrong.
    pub fn new(scenario: &Scenario, header: &[&str]) -> Result<Self, Error> {
        let declared = scenario.document().table("columns");
        let mut inputs: Vec<_> =
            (0..declared.rows()).map(|row| Input::read(scenario, declared, row)).collect::<Result<_, _>>()?;
        for (name, missing) in scenario.parameters().filter(|(name, _)| header.contains(name)) {
            if inputs.iter().all(|input| input.parameter != name && input.column != name) {
                let coding = Coding::Number { range: None };
                inputs.push(Input { parameter: name.into(), column: name.into(), coding, missing });
            }
        }
        let outputs = scenario.document().table("outputs");
        let names: Vec<_> =
            (0..outputs.rows()).map(|row| text(outputs, row, "name").unwrap_or_default()).collect();
        Ok(Self { inputs, targets: Target::of_outputs(&names) })
    }

    /// The column of each input. A column that sets several parameters comes several times.
    pub fn input_columns(&self) -> impl Iterator<Item = &str> {
        self.inputs.iter().map(|input| input.column.as_str())
    }
}
