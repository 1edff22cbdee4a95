//! The bare theory of a net, for one table after another.

use super::answer::Job;
use crate::scenario::Table;
use crate::{Control, Error, Scenario, Settings};
use spikewalk_synthesis::train::{Data, Feedforward, Schema};
use std::sync::Arc;

/// A net that is made ready once, to answer many tables with the same columns.
///
/// It gives the `theory` or the probabilities of [`predict`](super::predict), without scores or notes. A long
/// table is answered fastest in pieces of about a thousand rows, which stay in the processor's cache.
#[derive(Debug)]
pub struct Predictor {
    scenario: Arc<Scenario>,
    schema: Schema,
    feedforward: Option<Feedforward>,
}

impl Predictor {
    /// For tables that have this header.
    ///
    /// # Errors
    /// The scenario's own, or it has no outputs, or no column is an input.
    pub fn new(scenario: Arc<Scenario>, header: &[&str]) -> Result<Self, Error> {
        let schema = Schema::new(&scenario, header)?;
        let instance = scenario.build(&[])?;
        super::check_schema(&schema)?;
        Ok(Self { feedforward: Feedforward::of(&scenario, &schema, &[], &instance), scenario, schema })
    }

    /// Row by row and then target by target: a number, or the index of a class. With `probabilities`, a target
    /// that has classes gives the probability of each instead. NaN stands for what is undefined.
    ///
    /// # Errors
    /// An input is absent or unfit, or no theory covers the net.
    pub fn values(&self, table: &Table, probabilities: bool) -> Result<Vec<f64>, Error> {
        let (data, targets) = (Data::read(&self.schema, table)?, &self.schema.targets);
        let job = Job {
            scenario: &self.scenario,
            data: &data,
            targets,
            feedforward: self.feedforward.as_ref(),
            set: &[],
            spikes: false,
            probabilities,
            settings: &Settings::default(),
        };
        let (step, mut values) = (job.rows_per_task(), Vec::new());
        for start in (0..data.rows()).step_by(step) {
            let answers = job.answer(start..data.rows().min(start + step), Control::default())?;
            for (answer, target) in answers.into_iter().zip(targets.iter().cycle()) {
                if probabilities && target.has_classes() {
                    values
                        .extend(answer.probabilities.unwrap_or_else(|| vec![f64::NAN; target.classes.len()]));
                } else {
                    values.push(answer.theory.unwrap_or(f64::NAN));
                }
            }
        }
        Ok(values)
    }
}
