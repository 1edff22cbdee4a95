//! Which rows a net is trained on, and which are held out to score it.

use super::{
    error::{Error, refuse},
    options::Options,
};
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use spikewalk_scenario::Remedy;

/// A table with fewer rows has none to spare, so by default none is held out.
pub(super) const ENOUGH_TO_SPLIT: usize = 20;
/// The default of [`Options::holdout`].
const HOLDOUT: f64 = 0.2;

/// Rows of the table, counted from 0.
pub(super) struct Split {
    /// In random order, so that any part of them is a random sample.
    pub(super) training: Vec<usize>,
    pub(super) held_out: Vec<usize>,
}

impl Split {
    /// Splits the rows that are `usable`. With a separate table to test on, none is held out.
    pub(super) fn new(
        usable: &[bool],
        options: &Options,
        has_test: bool,
        rng: &mut ChaCha8Rng,
    ) -> Result<Self, Error> {
        let mut is_listed = vec![false; usable.len()];
        for &row in &options.test_rows {
            let Some(listed) = is_listed.get_mut(row) else {
                let cause = format!("there is no row {row} among the {}", usable.len());
                return refuse(cause, Remedy::adjust("count from 0 in", "test_rows"));
            };
            *listed = true;
        }
        let rows = (0..usable.len()).filter(|&row| usable[row]);
        let (mut held_out, mut training): (Vec<_>, Vec<_>) = rows.partition(|&row| is_listed[row]);
        training.shuffle(rng);

        let splits_by_default =
            options.test_rows.is_empty() && !has_test && training.len() >= ENOUGH_TO_SPLIT;
        let share = options.holdout.unwrap_or(if splits_by_default { HOLDOUT } else { 0.0 });
        held_out.extend(training.drain(..(share * training.len() as f64).round() as usize));
        if training.is_empty() {
            return refuse("no row is left to train on", "add rows that have a target, or hold fewer out");
        }
        Ok(Self { training, held_out })
    }
}
