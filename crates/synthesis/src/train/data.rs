//! A table as a net sees it: the parameters that each row sets, and the targets that it holds.

use super::{
    cells::Cells,
    schema::{Coding, Input, Schema},
};
use spikewalk_scenario::{Error, Instance, Scenario, Table, composed, near_miss};
use std::{collections::HashMap, fmt, ops::Range};

/// The most columns or labels that one note lists.
const LISTED: usize = 5;

/// One column of the table that the net reads or gives.
#[derive(Debug)]
struct Column<'a> {
    name: &'a str,
    cells: Cells<'a>,
    /// How many of the cells' labels the net knows. They come first.
    known: usize,
}

impl<'a> Column<'a> {
    /// Reads it as labels if the net knows any, and else as numbers.
    fn read(table: &'a Table, name: &'a str, labels: &[String]) -> Result<Self, Error> {
        let cells = if labels.is_empty() {
            Cells::numbers(table, name)?
        } else {
            Cells::labels(table, name, labels)?
        };
        Ok(Self { name, cells, known: labels.len() })
    }

    /// Names the labels on these rows that the net does not know, and what each was probably meant to be.
    fn unknown_labels(&self, rows: &[usize]) -> Option<String> {
        let (known, unknown) = self.cells.labels.split_at(self.known);
        unknown.first()?;
        let mut counts = vec![0; self.cells.labels.len()];
        rows.iter().filter_map(|&row| self.cells.get(row)).for_each(|label| counts[label as usize] += 1);
        let found = unknown.iter().zip(&counts[self.known..]).filter(|(_, count)| **count > 0);
        list(found.map(|(label, &count)| {
            let meant = near_miss(label, known.iter().map(String::as_str));
            let hint = meant.map_or(String::new(), |meant| format!(" (did you mean {meant:?}?)"));
            format!("{label:?} on {}{hint}", counted(count, "row"))
        }))
    }
}

/// Why a net's answer for a row deserves less trust than its score suggests.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caveat<'a> {
    /// The row's cell in this column is unlike any that the net was trained on.
    Unfamiliar(&'a str),
    /// The row's cell in this column is missing.
    Missing(&'a str),
}

impl fmt::Display for Caveat<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unfamiliar(column) => write!(f, "{column} is beyond the training data"),
            Self::Missing(column) => write!(f, "{column} is missing"),
        }
    }
}

/// A table whose cells have been checked against a [`Schema`].
#[derive(Debug)]
pub struct Data<'a> {
    pub(super) table: &'a Table,
    pub(super) schema: &'a Schema,
    columns: Vec<Column<'a>>,
    /// For each input: its index in `columns`, and the index of its label there, if it has one.
    sources: Vec<(usize, usize)>,
    /// For each target: its column, if the table has it.
    targets: Vec<Option<Column<'a>>>,
}

impl<'a> Data<'a> {
    /// Reads the columns that the schema names. Those of the targets need not be there.
    ///
    /// # Errors
    /// The column of an input is absent, or text stands where a number should.
    pub fn read(schema: &'a Schema, table: &'a Table) -> Result<Self, Error> {
        let mut labels: HashMap<&str, Vec<String>> = HashMap::new();
        for Input { column, coding, .. } in &schema.inputs {
            if let Coding::Label(label) = coding {
                labels.entry(column).or_default().push(composed(label).into_owned());
            }
        }
        // Each column is read once, however many parameters it sets.
        let (mut columns, mut sources, mut indices) = (Vec::new(), Vec::new(), HashMap::new());
        for Input { column, coding, .. } in &schema.inputs {
            let known = labels.get(column.as_str()).filter(|_| !matches!(coding, Coding::Number { .. }));
            let known = known.map_or(&[][..], Vec::as_slice);
            let index = *indices.entry((column, known.is_empty())).or_insert(columns.len());
            if index == columns.len() {
                columns.push(Column::read(table, column, known)?);
            }
            let is_its_label =
                |other: &String| matches!(coding, Coding::Label(label) if composed(label) == *other);
            sources.push((index, known.iter().position(is_its_label).unwrap_or_default()));
        }
        let targets = schema.targets.iter().map(|target| {
            table
                .column(&target.column)
                .map(|_| Column::read(table, &target.column, &target.classes))
                .transpose()
        });
        Ok(Self { table, schema, columns, sources, targets: targets.collect::<Result<_, _>>()? })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.table.rows()
    }

    /// The cells behind an input, for every row. NaN stands for a missing one.
    pub(super) fn cells(&self, input: usize) -> &[f64] {
        &self.columns[self.sources[input].0].cells.values
    }

    /// Writes the values of one input's parameter on some rows to `values`.
    pub(super) fn parameter(&self, input: usize, rows: Range<usize>, values: &mut [f64]) {
        let (Input { coding, missing, .. }, label) =
            (&self.schema.inputs[input], self.sources[input].1 as f64);
        for (value, &cell) in values.iter_mut().zip(&self.cells(input)[rows]) {
            let present = match *coding {
                Coding::Number { .. } => cell,
                Coding::Label(_) => f64::from(cell == label),
                Coding::Present(constant) => constant,
            };
            *value = if cell.is_nan() { *missing } else { present };
        }
    }

    /// The scenario with the parameters that a row sets, and with the other overrides in `set`.
    ///
    /// # Errors
    /// The scenario's own, placed at that row of the table.
    pub fn instance(
        &self,
        scenario: &Scenario,
        set: &[(String, f64)],
        row: usize,
    ) -> Result<Instance, Error> {
        let mut overrides = set.to_vec();
        for (index, input) in self.schema.inputs.iter().enumerate() {
            let mut value = [0.0];
            self.parameter(index, row..row + 1, &mut value);
            overrides.push((input.parameter.clone(), value[0]));
        }
        scenario.build(&overrides).map_err(|error| {
            let column = self.schema.input_columns().next().unwrap_or_default();
            self.table.error(row, column, "this row gives no valid net", error.brief())
        })
    }

    /// A target's number on a row, or the index of its label among [`Self::labels`]. `None` if the cell is
    /// missing, or the table lacks the column.
    pub fn actual(&self, target: usize, row: usize) -> Option<f64> {
        self.targets[target].as_ref()?.cells.get(row)
    }

    /// For each row, whether it holds every target.
    pub(super) fn rows_with_targets(&self) -> Vec<bool> {
        (0..self.rows())
            .map(|row| (0..self.targets.len()).all(|target| self.actual(target, row).is_some()))
            .collect()
    }

    /// A target's classes, and after them any labels in its column that the net does not know.
    pub fn labels(&self, target: usize) -> &[String] {
        self.targets[target]
            .as_ref()
            .map_or(&self.schema.targets[target].classes, |column| &column.cells.labels)
    }

    /// The first caveat of each of these rows, in the order of the inputs.
    pub fn caveats(&self, rows: Range<usize>) -> Vec<Option<Caveat<'a>>> {
        let mut caveats = vec![None; rows.len()];
        for (input, &(column, _)) in self.schema.inputs.iter().zip(&self.sources) {
            let Column { name, cells, known } = &self.columns[column];
            let [low, high] = match input.coding {
                Coding::Number { range } => range.unwrap_or([f64::MIN, f64::MAX]),
                Coding::Label(_) => [0.0, *known as f64 - 1.0],
                Coding::Present(_) => continue,
            };
            let (values, is_familiar) =
                (&cells.values[rows.clone()], |cell: f64| (low <= cell) & (cell <= high));
            // Counting needs no branches, so it settles the usual case several times as fast as a search.
            if values.iter().filter(|&&cell| is_familiar(cell)).count() == values.len() {
                continue;
            }
            for (caveat, cell) in caveats.iter_mut().zip(values).filter(|(_, cell)| !is_familiar(**cell)) {
                caveat.get_or_insert(if cell.is_nan() {
                    Caveat::Missing(name)
                } else {
                    Caveat::Unfamiliar(name)
                });
            }
        }
        caveats
    }

    /// What a user must know about these rows: their missing inputs, and the labels that the net never saw.
    pub fn notes(&self, rows: &[usize]) -> Vec<String> {
        let mut notes = Vec::from_iter(self.missing_inputs(rows));
        let inputs = self.columns.iter().map(|column| (column, "which drive no input neuron"));
        let targets = self.targets.iter().flatten().map(|column| (column, "which count as wrong answers"));
        for (column, effect) in inputs.chain(targets) {
            let name = column.name;
            if let Some(labels) = column.unknown_labels(rows) {
                notes.push(format!("column {name:?} has labels that the net never saw, {effect}: {labels}"));
            }
            if let Some(label) = &column.cells.in_two_forms {
                notes.push(format!(
                    "column {name:?} has {label:?} in two Unicode forms, which count as one label"
                ));
            }
        }
        notes
    }

    fn missing_inputs(&self, rows: &[usize]) -> Option<String> {
        let gaps =
            self.columns.iter().filter(|column| column.cells.has_gaps).map(|column| {
                (column.name, rows.iter().filter(|&&row| column.cells.get(row).is_none()).count())
            });
        let gaps: Vec<_> = gaps.filter(|&(_, count)| count > 0).collect();
        let places = list(gaps.iter().map(|(name, count)| format!("{count} in {name:?}")))?;
        let total = counted(gaps.iter().map(|(_, count)| count).sum(), "missing cell");
        Some(format!(
            "{total} ({places}): a missing number is filled in, and a missing label matches no label"
        ))
    }
}

/// A count with its noun: `1 row`, `2 rows`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few items, and how many more there are; `None` if there are none.
fn list(mut items: impl Iterator<Item = String>) -> Option<String> {
    let mut shown: Vec<_> = items.by_ref().take(LISTED).collect();
    shown.extend(Some(items.count()).filter(|&more| more > 0).map(|more| format!("and {more} more")));
    (!shown.is_empty()).then(|| shown.join(", "))
}
