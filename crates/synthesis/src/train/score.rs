//! How near a net's answers are to a table's.

use super::{data::Data, target::Target};

/// The score of one target on some rows.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Score {
    /// The number of rows.
    pub rows: usize,
    /// For classes: the share of the rows that are right.
    pub accuracy: Option<f64>,
    /// For a number: the root of the mean squared error, if the net has a value on every row.
    pub rms_error: Option<f64>,
    /// For a number that varies: the share of its variance that the net explains.
    pub r_squared: Option<f64>,
    /// Each row's actual and fitted value: a number or the index of a class. NaN where the net has none.
    #[serde(skip)]
    pub points: Vec<[f64; 2]>,
}

impl Score {
    /// The score of these actual and fitted values; `None` if there are none.
    pub fn new(target: &Target, points: Vec<[f64; 2]>) -> Option<Self> {
        let mean = |of: fn(&[f64; 2]) -> f64| points.iter().map(of).sum::<f64>() / points.len() as f64;
        let is_number = !target.has_classes();
        let square =
            Some(mean(|[actual, fitted]| (actual - fitted).powi(2))).filter(|s| is_number && s.is_finite());
        let spread = variance(points.iter().map(|point| point[0]));
        let accuracy = (!is_number).then(|| mean(|[actual, fitted]| f64::from(actual == fitted)));
        let (rms_error, r_squared) =
            (square.map(f64::sqrt), square.zip(spread).map(|(error, all)| 1.0 - error / all));
        (!points.is_empty()).then_some(Self { rows: points.len(), accuracy, rms_error, r_squared, points })
    }
}

impl std::fmt::Display for Score {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.accuracy, self.rms_error) {
            (Some(accuracy), _) => write!(f, "accuracy {:.1}%", 100.0 * accuracy)?,
            (None, Some(error)) => write!(f, "rms error {error:.2e}")?,
            (None, None) => write!(f, "no score")?,
        }
        write!(f, " on {} rows", self.rows)
    }
}

/// How well one target was learnt.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Fitted {
    /// The target's column.
    pub name: String,
    /// Its classes; empty for a number.
    pub classes: Vec<String>,
    /// The score on the rows that it was trained on.
    pub training: Score,
    /// The score on the rows that were held out, if any were.
    pub held_out: Option<Score>,
}

/// The variance of some values; `None` if they are all the same.
pub(super) fn variance(values: impl ExactSizeIterator<Item = f64> + Clone) -> Option<f64> {
    let (count, first) = (values.len() as f64, values.clone().next()?);
    let mean = values.clone().map(|value| value - first).sum::<f64>() / count;
    Some(values.map(|value| (value - first - mean).powi(2)).sum::<f64>() / count)
        .filter(|&variance| variance > 0.0)
}

/// The median of some values, of which there must be at least one. Of two in the middle it is the higher.
pub(super) fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// Some rows of a table, all of which have every target.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub(super) data: &'a Data<'a>,
    pub(super) rows: &'a [usize],
}

/// A net's answer for one row.
#[derive(Debug, Clone)]
pub(super) struct Answer {
    /// For each target, its number or the index of its class. NaN where the net has none.
    pub(super) fitted: Vec<f64>,
    /// The highest load of any neuron.
    pub(super) max_load: f64,
}

impl Answer {
    /// What the targets come to, given the value of each output.
    pub(super) fn new(targets: &[Target], value_of: impl Fn(usize) -> Option<f64>, max_load: f64) -> Self {
        let fitted = targets.iter().map(|target| target.decide(&value_of).unwrap_or(f64::NAN));
        Self { fitted: fitted.collect(), max_load }
    }
}

impl Rows<'_> {
    /// The score of one target, given an answer for each row; `None` if there are no rows.
    pub(super) fn score(self, target: usize, answers: &[Answer]) -> Option<Score> {
        let point =
            |(&row, answer): (&usize, &Answer)| Some([self.data.actual(target, row)?, answer.fitted[target]]);
        Score::new(
            &self.data.schema.targets[target],
            self.rows.iter().zip(answers).filter_map(point).collect(),
        )
    }
}
