//! Whether a column holds numbers or labels, and the signs that it holds something else than was meant.

use super::{
    Error,
    schema::{empty_cell, label},
};
use spikewalk_scenario::{Cell, Table};
use std::collections::{BTreeMap, BTreeSet};

/// The most distinct labels in a column of text.
const MAX_LABELS: usize = 100;
/// With this many rows or fewer, a pattern in a column says nothing of its purpose.
const FEW: usize = 10;

/// What a column holds on the training rows.
pub(super) enum Content {
    Numbers { low: f64, high: f64 },
    Labels(BTreeSet<String>),
}

/// One column of the data.
pub(super) struct Column<'a> {
    pub(super) data: &'a Table,
    pub(super) name: &'a str,
    /// The training rows.
    pub(super) rows: &'a [usize],
    pub(super) is_target: bool,
}

impl Column<'_> {
    /// Reads the column, and tells `notes` of anything in it that looks like a mistake.
    pub(super) fn content(&self, as_labels: bool, notes: &mut Vec<String>) -> Result<Content, Error> {
        let Self { data, name, rows, .. } = *self;
        let column = data.require(name)?;
        let gaps = || (0..data.rows()).filter(|&row| column.get(row) == Cell::Empty);
        if !self.is_target && gaps().count() == data.rows() {
            return Ok(Content::Labels(BTreeSet::new()));
        } else if let Some(row) = gaps().next() {
            return Err(empty_cell(data, row, name).into());
        }
        let texts = (0..data.rows()).filter(|&row| column.text(row).is_some()).count();
        let (content, doubt) = if !as_labels && 2 * texts <= data.rows() {
            let numbers = data.numbers(name)?;
            let mut sorted: Vec<_> = rows.iter().map(|&row| numbers[row]).collect();
            sorted.sort_by(f64::total_cmp);
            let content = Content::Numbers { low: sorted[0], high: sorted[sorted.len() - 1] };
            (content, self.doubt_numbers(&numbers, sorted))
        } else {
            let labels = self.labels()?;
            let mixed = (!as_labels && texts < data.rows())
                .then(|| "mixes text with numbers, and all of it is read as labels".into());
            let doubt = twins(&labels).or(mixed);
            (Content::Labels(labels), doubt)
        };
        notes.extend(doubt.map(|doubt| format!("column {name:?} {doubt}")));
        Ok(content)
    }

    fn labels(&self) -> Result<BTreeSet<String>, Error> {
        let Self { data, name, rows, .. } = *self;
        let labels: BTreeSet<_> = rows.iter().filter_map(|&row| label(data, row, name)).collect();
        if labels.len() > MAX_LABELS || (labels.len() == rows.len() && labels.len() > FEW) {
            let cause =
                format!("column `{name}` has {} different labels, too many to learn from", labels.len());
            let remedy = "write its cells as plain numbers, or leave it out with `--ignore`";
            return Err(data.error(rows.iter().copied().min().unwrap_or(0), name, cause, remedy).into());
        }
        Ok(labels)
    }

    /// `all` are the table's numbers in its own order, and `sorted` those of the training rows.
    fn doubt_numbers(&self, all: &[f64], mut sorted: Vec<f64>) -> Option<String> {
        let last = Some(sorted.len() - 1).filter(|&last| last >= FEW)?;
        let [low, from, to, high] = [0, last / 20, last - last / 20, last].map(|at| sorted[at]);
        sorted.dedup();
        let whole = sorted.iter().all(|value| value.fract() == 0.0);
        if self.is_target && whole && (2..=FEW).contains(&sorted.len()) {
            Some("is learnt as a number; if its values name classes, add `--classes`".into())
        } else if !self.is_target && whole && all.array_windows().all(|[a, b]| b - a == 1.0) {
            Some("counts the rows; if it only identifies them, leave it out with `--ignore`".into())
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
}

/// Two labels that differ only in case. They may be a slip of the keyboard, or the genotypes `Aa` and `aa`.
fn twins(labels: &BTreeSet<String>) -> Option<String> {
    let mut seen = BTreeMap::new();
    let (a, b) = labels.iter().find_map(|label| Some((seen.insert(label.to_lowercase(), label)?, label)))?;
    Some(format!("has both {a:?} and {b:?}, which count as different labels"))
}
