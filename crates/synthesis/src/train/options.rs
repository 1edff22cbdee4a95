//! The options of training, and their checks.

use super::error::{Error, refuse};
use spikewalk_scenario::{FrontEnd, Remedy};

/// The default of [`Options::max_load`].
const MAX_LOAD: f64 = 0.9;

/// How to train.
#[derive(Debug, Clone, Default, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The column to learn; repeatable (default: those named like the scenario's outputs)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub target: Vec<String>,
    /// Without a scenario: the sizes of the hidden layers, such as 8,4, or 0 for none (default: one, whose
    /// width suits the table)
    #[cfg_attr(feature = "clap", arg(long, value_name = "SIZES", value_delimiter = ','))]
    pub hidden: Vec<usize>,
    /// Without a scenario: read a target's numbers as the labels of classes
    #[cfg_attr(feature = "clap", arg(long))]
    pub classes: bool,
    /// A column that is no input, such as an identifier; repeatable
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub ignore: Vec<String>,
    /// Whether a CSV file starts with the columns' names; if not, they are numbered from 1
    #[cfg_attr(feature = "clap", arg(long, value_name = "true|false", hide_possible_values = true))]
    pub header: Option<bool>,
    /// The share of the rows to hold out and score (default: 0.2, or none of under 20 rows)
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE"))]
    pub holdout: Option<f64>,
    /// The rows to hold out, counted from 0, in place of a random share.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub test_rows: Vec<usize>,
    /// Without a scenario: the share of the training rows by which a trial is judged, or 0 to fit all of
    /// them as closely as possible (default: 0.2, or 0 for under 20 rows)
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE"))]
    pub validation: Option<f64>,
    /// The highest load of any neuron on a training row (default: 0.9)
    #[cfg_attr(feature = "clap", arg(long, value_name = "Q"))]
    pub max_load: Option<f64>,
    /// The most steps of the search from each start, in all (default: 400; for a scenario 1400, or 300
    /// for classes)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub iterations: Option<usize>,
    /// The number of starts, of which the best is kept (default: 1; for a scenario up to 8)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub starts: Option<usize>,
    /// The seed of the split and the starting weights (default: 0)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub seed: Option<u64>,
    /// Worker threads, which never change a result (default: all cores)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub threads: Option<usize>,
    /// Where the job was asked for, which decides how a message spells an option.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub front_end: FrontEnd,
}

impl Options {
    /// The highest load that any neuron may have on a training row.
    pub(super) fn load_cap(&self) -> f64 {
        self.max_load.unwrap_or(MAX_LOAD)
    }

    /// The seed of the split and the starting weights.
    pub(super) fn seed(&self) -> u64 {
        self.seed.unwrap_or(0)
    }

    /// Refuses values that are out of range, and options that contradict each other.
    pub(super) fn check(&self, has_scenario: bool, has_test: bool) -> Result<(), Error> {
        let first_of = |options: &[(&'static str, bool)], nth: usize| {
            options.iter().filter(|(_, applies)| *applies).map(|(option, _)| *option).nth(nth)
        };
        let splits = [
            ("test", has_test),
            ("test_rows", !self.test_rows.is_empty()),
            ("holdout", self.holdout.is_some()),
        ];
        let counts = [("iterations", self.iterations == Some(0)), ("starts", self.starts == Some(0))];
        let layered_only = [
            ("classes", self.classes),
            ("hidden", !self.hidden.is_empty()),
            ("validation", self.validation.is_some()),
        ];

        if let Some(second) = first_of(&splits, 1) {
            refuse("the held-out rows are given in two ways", Remedy::adjust("leave out", second))
        } else if self.holdout.is_some_and(|share| !(0.0..1.0).contains(&share)) {
            let how = "give a number from 0 to below 1, such as 0.2, for";
            refuse("the share of rows to hold out is impossible", Remedy::adjust(how, "holdout"))
        } else if self.validation.is_some_and(|share| !(0.0..=0.5).contains(&share)) {
            let how = "give a number from 0 to 0.5 for";
            refuse("the share of rows to validate on is out of range", Remedy::adjust(how, "validation"))
        } else if !(0.1..=0.99).contains(&self.load_cap()) {
            let how = "give a number from 0.1 to 0.99 for";
            refuse("the highest load is out of range", Remedy::adjust(how, "max_load"))
        } else if let Some(zero) = first_of(&counts, 0) {
            refuse("training needs a start and a step", Remedy::adjust("give at least 1 for", zero))
        } else if let Some(option) = first_of(&layered_only, 0).filter(|_| has_scenario) {
            let how = "leave out either the scenario or";
            refuse("this option is for a net that is built from the table alone", Remedy::adjust(how, option))
        } else if !has_scenario && self.target.is_empty() {
            refuse(
                "there is nothing to learn",
                Remedy::adjust("give a scenario, or name a column with", "target"),
            )
        } else {
            Ok(())
        }
    }
}
