//! How near a net's answers are to a table's.

use super::{
    Error, Schema, Target,
    samples::{Sample, Samples, reading},
};
use rayon::prelude::*;
use spikewalk_analytic::gelenbe::Traffic;
use spikewalk_model::gelenbe::Network;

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
        let is_number = target.classes.is_empty();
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

/// Each target's scores, and the highest load on a training row.
pub(super) fn score(
    net: &Network,
    schema: &Schema,
    training: &Samples,
    held_out: &Samples,
) -> Result<(Vec<Fitted>, f64), Error> {
    let traffic = Traffic::new(net);
    let answer = |row: &Sample| {
        let state = row.solve(net, &traffic)?;
        let value = |output: usize| row.outputs[output].value(|at| Some(reading(net, &state, at)));
        let fitted = schema.targets.iter().map(|target| target.decide(value).unwrap_or(f64::NAN));
        let points: Vec<_> =
            row.wanted.iter().zip(fitted).map(|(&actual, fitted)| [actual, fitted]).collect();
        Ok((points, state.neurons.iter().map(|neuron| neuron.load).fold(0.0, f64::max)))
    };
    let answers = |samples: &Samples| samples.rows.par_iter().map(answer).collect::<Result<Vec<_>, Error>>();
    let answers = [answers(training)?, answers(held_out)?];
    let targets = schema.targets.iter().enumerate().filter_map(|(index, target)| {
        let [training, held_out] =
            answers.each_ref().map(|rows| Score::new(target, rows.iter().map(|row| row.0[index]).collect()));
        Some(Fitted {
            name: target.column.clone(),
            classes: target.classes.clone(),
            training: training?,
            held_out,
        })
    });
    Ok((targets.collect(), answers[0].iter().map(|row| row.1).fold(0.0, f64::max)))
}
