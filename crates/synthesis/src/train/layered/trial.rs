//! Cross-validation: how well one design does on training rows that it did not learn from, and how soon.

use super::descent::{Descent, Design, Examples};
use crate::train::{error::Error, learnt::Watch, options::Options, score::variance, split::ENOUGH_TO_SPLIT};
use rayon::prelude::*;
use std::ops::Range;

/// The default of [`Options::validation`].
const VALIDATION: f64 = 0.2;
/// Folds are added until they leave out this many rows between them.
const ENOUGH_TO_VALIDATE: usize = 250;
/// The most folds, and the most rows by which one is judged.
const MAX_FOLDS: usize = 5;
const MAX_FOLD_ROWS: usize = 5000;

/// The default of [`Options::iterations`].
const MAX_ROUNDS: usize = 400;
/// A longer training or another design must lower the error by this share to count as progress.
const PROGRESS: f64 = 0.01;
/// A mean squared error, in variances, below which no simulation would show any further progress.
const PERFECT: f64 = 1e-6;
/// A trial stops after this many rounds without progress, or after a third as many as it had run before them.
const PATIENCE: usize = 10;
/// When two designs are compared, this share of the rows at either extreme counts for less. One outlier would
/// otherwise inflate the standard error, and hide a lead on all the other rows.
const EXTREMES: f64 = 0.005;

/// Training rows, counted in their random order.
struct Fold {
    left_out: Range<usize>,
    judged_by: Range<usize>,
}

/// The best that a design did in its trial.
pub(super) struct Trial {
    /// The squared error on each row that it was judged by.
    errors: Vec<f64>,
    /// The rounds that it took to get there.
    rounds: usize,
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Sorts the values, and pulls the [`EXTREMES`] at each end in to the nearest of the others.
fn winsorize(values: &mut [f64]) {
    values.sort_unstable_by(f64::total_cmp);
    let extremes = (EXTREMES * values.len() as f64) as usize;
    let (low, high) = (values[extremes], values[values.len() - 1 - extremes]);
    values.iter_mut().for_each(|value| *value = value.max(low).min(high));
}

/// The trials of all the designs for one table. They share their folds and their seed.
pub(super) struct Trials<'a> {
    examples: &'a Examples,
    folds: Vec<Fold>,
    max_rounds: usize,
    seed: u64,
}

impl<'a> Trials<'a> {
    pub(super) fn new(examples: &'a Examples, options: &Options, seed: u64) -> Self {
        let rows = examples.inputs.values.nrows();
        let share = options.validation.unwrap_or(if rows < ENOUGH_TO_SPLIT { 0.0 } else { VALIDATION });
        let size = ((share * rows as f64) as usize).min(MAX_FOLD_ROWS);
        let folds = if size == 0 {
            vec![Fold { left_out: 0..0, judged_by: 0..rows.min(MAX_FOLD_ROWS) }]
        } else {
            let count = ENOUGH_TO_VALIDATE.div_ceil(size).min(rows / size).min(MAX_FOLDS);
            let ranges = (0..count).map(|fold| fold * size..(fold + 1) * size);
            ranges.map(|rows| Fold { left_out: rows.clone(), judged_by: rows }).collect()
        };
        Self { examples, folds, max_rounds: options.iterations.unwrap_or(MAX_ROUNDS), seed }
    }

    /// Whether a net is judged by rows that it did not learn from. If not, the closest fit is the best.
    pub(super) fn validates(&self) -> bool {
        !self.folds[0].left_out.is_empty()
    }

    /// The rounds in which a descent on all the rows goes through them as often as the `trial` went through its own.
    pub(super) fn rounds_for_all_rows(&self, trial: &Trial) -> usize {
        let rows = self.examples.inputs.values.nrows();
        (trial.rounds * rows / (rows - self.folds[0].left_out.len())).min(self.max_rounds)
    }

    /// Trains one net for each fold, all in step, until their error stops falling.
    pub(super) fn run(&self, design: &Design, watch: Watch) -> Result<Trial, Error> {
        let start = |fold: &Fold| Descent::new(self.examples, design, fold.left_out.clone(), self.seed);
        let mut descents: Vec<_> = self.folds.iter().map(start).collect();
        let mut best = Trial { errors: vec![f64::INFINITY], rounds: 1 };
        // The round of the last progress, and the error after it.
        let (mut progressed, mut benchmark) = (0, f64::INFINITY);
        for rounds in 1..=self.max_rounds {
            let advance = |(descent, fold): (&mut Descent, &Fold)| {
                descent.round();
                descent.squared_errors(fold.judged_by.clone())
            };
            let errors = descents.par_iter_mut().zip(&self.folds).map(advance).collect::<Vec<_>>().concat();
            let error = mean(&errors);
            if error < mean(&best.errors) {
                best = Trial { errors, rounds };
            }
            if error < (1.0 - PROGRESS) * benchmark {
                (progressed, benchmark) = (rounds, error);
            }
            if !watch(rounds as f64 / self.max_rounds as f64) {
                return Err(Error::Interrupted);
            } else if error < PERFECT || rounds - progressed >= PATIENCE.max(progressed / 3) {
                break;
            }
        }
        Ok(best)
    }

    /// Whether `challenger` did clearly better than `holder`. Where it was validated, it must lead by a standard
    /// error of their difference, since a smaller lead may well be the luck of the rows (Breiman's rule).
    pub(super) fn prefers(&self, challenger: &Trial, holder: &Trial) -> bool {
        let mut gains: Vec<_> =
            holder.errors.iter().zip(&challenger.errors).map(|(old, new)| old - new).collect();
        if self.validates() {
            winsorize(&mut gains);
        }
        let luck =
            variance(gains.iter().copied()).filter(|_| self.validates()).unwrap_or(0.0) / gains.len() as f64;
        mean(&gains) > luck.sqrt().max(PROGRESS * mean(&holder.errors)).max(PERFECT)
    }
}
