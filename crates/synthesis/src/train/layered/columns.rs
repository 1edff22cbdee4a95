//! The inputs and targets of a table that comes without a scenario, and the signs that a column holds
//! something other than was meant.

use crate::spelling::identifier;
use crate::train::{
    cells::{Cells, is_missing_mark, number_in},
    error::{Error, refuse},
    options::Options,
    schema::{Coding, Input, Schema},
    score::median,
    target::Target,
};
use spikewalk_model::{Names, formula::is_identifier};
use spikewalk_scenario::{Cell, Remedy, Table, spelling_key};
use std::collections::{BTreeSet, HashMap};

/// The most distinct labels in a column.
const MAX_LABELS: usize = 100;
/// The greatest magnitude of a number, whose square must still be finite.
const MAX_NUMBER: f64 = 1e150;
/// With this many rows or fewer, a pattern in a column says nothing of its purpose.
const FEW: usize = 10;

/// One column of the table, read as whichever most of its cells are: numbers or labels.
struct Column<'a> {
    table: &'a Table,
    name: &'a str,
    cells: Cells<'a>,
    /// Whether the user asked for it to be read as classes.
    is_of_classes: bool,
    /// How many of its cells hold text, and how many a number. A mark such as `NA` is neither.
    texts: usize,
    numbers: usize,
}

impl<'a> Column<'a> {
    fn read(table: &'a Table, name: &'a str, as_labels: bool) -> Result<Self, Error> {
        let (column, rows) = (table.require(name)?, 0..table.rows());
        let texts =
            rows.clone().filter_map(|row| column.text(row)).filter(|text| !is_missing_mark(text)).count();
        let numbers = rows.filter_map(|row| column.number(row)).filter(|number| !number.is_nan()).count();
        let cells = if as_labels || texts > numbers {
            Cells::labels(table, name, &[])?
        } else {
            Cells::numbers(table, name)?
        };
        if let Some(row) = cells.values.iter().position(|value| value.abs() > MAX_NUMBER) {
            let cause = format!("a number in column `{name}` is beyond {MAX_NUMBER:e}");
            return Err(table.error(row, name, cause, "use a larger unit, or a logarithm").into());
        }
        Ok(Self { table, name, cells, is_of_classes: as_labels, texts, numbers })
    }

    fn has_labels(&self) -> bool {
        !self.cells.labels.is_empty()
    }

    /// The values that are not missing on these rows.
    fn present(&self, rows: &[usize]) -> Vec<f64> {
        rows.iter().filter_map(|&row| self.cells.get(row)).collect()
    }

    /// The distinct labels on these rows: numbers by their size, and text by the alphabet.
    fn labels(&self, rows: &[usize]) -> Result<Vec<String>, Error> {
        let indices: BTreeSet<_> = self.present(rows).into_iter().map(|index| index as usize).collect();
        if indices.len() > MAX_LABELS || (indices.len() == rows.len() && indices.len() > FEW) {
            let cause = format!(
                "column `{}` has {} different labels, too many to learn from",
                self.name,
                indices.len()
            );
            let error = self.table.error(rows.iter().copied().min().unwrap_or(0), self.name, cause, "");
            let remedy = match self.is_of_classes {
                true => Remedy::adjust(
                    format!("merge them into {MAX_LABELS} classes or fewer, or leave out"),
                    "classes",
                ),
                false => Remedy::adjust("write its cells as plain numbers, or leave it out with", "ignore"),
            };
            return Err(error.with_remedy(remedy).into());
        }
        let mut labels: Vec<_> = indices.into_iter().map(|index| self.cells.labels[index].clone()).collect();
        let size = |label: &str| number_in(label).unwrap_or(f64::INFINITY);
        labels.sort_by(|a, b| size(a).total_cmp(&size(b)).then_with(|| a.cmp(b)));
        Ok(labels)
    }

    /// What looks like a mistake on these rows, as a note.
    fn doubt(&self, rows: &[usize], is_target: bool, options: &Options) -> Result<Option<String>, Error> {
        let doubt = if self.has_labels() {
            let is_mixed = self.texts > 0 && self.numbers > 0 && !(is_target && options.classes);
            let mixed = is_mixed.then(|| "mixes text with numbers, and all of it is read as labels".into());
            let labels = self.labels(rows)?;
            let mark = labels.iter().find(|label| is_missing_mark(label));
            let mark = mark
                .map(|mark| format!("has {mark:?} as a label; if it means missing, leave those cells empty"));
            near_misses(&labels).or(mixed).or(mark)
        } else {
            self.doubt_about_numbers(self.present(rows), is_target, options)
        };
        Ok(doubt.map(|doubt| format!("column {:?} {doubt}", self.name)))
    }

    fn doubt_about_numbers(
        &self,
        mut values: Vec<f64>,
        is_target: bool,
        options: &Options,
    ) -> Option<String> {
        let last = values.len().checked_sub(1).filter(|&last| last >= FEW)?;
        let advice = |how: &str, option| Remedy::adjust(how, option).worded(options.front_end);
        values.sort_unstable_by(f64::total_cmp);
        let [low, from, to, high] = [0, last / 20, last - last / 20, last].map(|rank| values[rank]);
        values.dedup();
        let whole = values.iter().all(|value| value.fract() == 0.0);
        if is_target && whole && (2..=FEW).contains(&values.len()) {
            Some(advice("is learnt as a number; if its values name classes, say so with", "classes"))
        } else if !is_target && whole && self.cells.values.array_windows().all(|[a, b]| b - a == 1.0) {
            Some(advice("counts the rows; if it only identifies them, leave it out with", "ignore"))
        } else if from < to && 20.0 * (to - from) < high - low {
            let [low, from, to, high] = [low, from, to, high].map(Cell::from);
            Some(format!(
                "spans {low} to {high}, but nine rows in ten lie within {from} to {to}, where the net can hardly \
                 tell them apart; check for outliers, or use its logarithm"
            ))
        } else {
            None
        }
    }

    /// The inputs that it gives: none if it is the same on all of these rows.
    fn inputs(&self, rows: &[usize], parameters: &mut Names) -> Result<Vec<Input>, Error> {
        let (name, present) = (self.name, self.present(rows));
        let input = |parameter, coding, missing| Input { parameter, column: name.into(), coding, missing };
        let mut inputs = Vec::new();
        let has_gaps = (1..rows.len()).contains(&present.len());
        let [low, high] = [f64::min, f64::max].map(|end| present.iter().copied().fold(f64::NAN, end));
        if low < high && self.has_labels() {
            for label in self.labels(rows)? {
                let parameter = unused_name(parameters, &format!("{name}_{label}"));
                inputs.push(input(parameter, Coding::Label(label), 0.0));
            }
        } else if low < high {
            let parameter = if is_identifier(name) { name.into() } else { unused_name(parameters, name) };
            inputs.push(input(parameter, Coding::Number { range: Some([low, high]) }, median(present)));
        }
        // That a cell is missing often says something in itself.
        if has_gaps {
            inputs.push(input(
                unused_name(parameters, &format!("{name}_missing")),
                Coding::Present(0.0),
                1.0,
            ));
        }
        Ok(inputs)
    }

    /// The names of the outputs that stand for it.
    fn outputs(&self, rows: &[usize]) -> Result<Vec<String>, Error> {
        let name = self.name;
        if !self.has_labels() {
            return Ok(vec![name.into()]);
        }
        let labels = self.labels(rows)?;
        if labels.len() < 2 {
            refuse(format!("column `{name}` has one class only"), "add rows of another")
        } else if name.contains('=') {
            refuse(format!("a column of classes cannot be named `{name}`"), "rename it without `=`")
        } else {
            Ok(Target::output_names(name, &labels, self.numbers == 0))
        }
    }
}

/// Names two labels that differ only in case, spaces or punctuation. They are kept apart, since the
/// difference may be meant, as in the genotypes `Aa` and `aa`.
fn near_misses(labels: &[String]) -> Option<String> {
    let mut seen = HashMap::new();
    let (a, b) = labels.iter().find_map(|label| Some((seen.insert(spelling_key(label), label)?, label)))?;
    Some(format!("has both {a:?} and {b:?}, which count as different labels"))
}

/// A parameter's name that resembles `text` and is not yet `taken`. It is taken from then on.
pub(super) fn unused_name(taken: &mut Names, text: &str) -> String {
    let stem = identifier(text);
    let mut names = (1..).map(|n| if n == 1 { stem.clone() } else { format!("{stem}_{n}") });
    names.find(|name| taken.insert(name).is_ok()).unwrap_or_default()
}

/// For each row, whether it holds every target.
pub(in crate::train) fn rows_with_targets(table: &Table, options: &Options) -> Result<Vec<bool>, Error> {
    let targets = options.target.iter().map(|name| Column::read(table, name, options.classes));
    let targets: Vec<_> = targets.collect::<Result<_, _>>()?;
    Ok((0..table.rows()).map(|row| targets.iter().all(|target| target.cells.get(row).is_some())).collect())
}

/// The names in the scenario of a layered net, beyond those in its schema.
pub(in crate::train) struct Layout {
    /// The names of the scenario's outputs.
    pub(super) outputs: Vec<String>,
    /// The names that a further parameter may not have.
    pub(super) taken: Names,
}

impl Layout {
    /// Every column is an input, unless it is a target, is ignored, or is the same on all the training `rows`.
    pub(in crate::train) fn new(
        table: &Table,
        rows: &[usize],
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<(Schema, Self), Error> {
        // `predict` would take a column for the value of any parameter that has its name.
        let mut taken: Names = table.header().collect();
        let (mut inputs, mut outputs, mut constant) = (Vec::new(), Vec::new(), Vec::new());
        for name in table.header() {
            let is_target = options.target.iter().any(|target| target == name);
            if !is_target && options.ignore.iter().any(|ignored| ignored == name) {
                continue;
            }
            let column = Column::read(table, name, is_target && options.classes)?;
            notes.extend(column.doubt(rows, is_target, options)?);
            if is_target {
                outputs.extend(column.outputs(rows)?);
            } else {
                let own = column.inputs(rows, &mut taken)?;
                constant.extend(own.is_empty().then(|| format!("{name:?}")));
                inputs.extend(own);
            }
        }
        if inputs.is_empty() {
            return refuse(
                "no column is left to learn from",
                "add a column whose values differ, beside the target",
            );
        }
        match &constant[..] {
            [] => {}
            [name] => notes.push(format!("column {name} is constant on the training rows, and is left out")),
            _ => notes.push(format!(
                "columns {} are constant on the training rows, and are left out",
                constant.join(", ")
            )),
        }
        Ok((Schema { inputs, targets: Target::of_outputs(&outputs) }, Self { outputs, taken }))
    }
}
