//! Learning a Gelenbe net's weights from a table, by exact gradients of its steady state.
//!
//! ```
//! use spikewalk_scenario::{Columns, Table};
//! use spikewalk_synthesis::train::{Options, train};
//!
//! let table = Table::parse("xor", "a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n", Columns::default())?;
//! let options = Options { target: vec!["y".into()], ..Options::default() };
//! let trained = train(None, &table, None, &options, &|_| true)?;
//! assert!(trained.targets[0].training.rms_error.unwrap() < 0.01);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod content;
mod layers;
mod loss;
mod samples;
mod schema;
mod score;
mod search;
#[cfg(test)]
mod tests;
mod weights;
mod written;

pub use schema::{Schema, Target};
pub use score::{Fitted, Score};

use loss::Loss;
use rand::{SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;
use samples::Samples;
use spikewalk_scenario::{self as scenario, Document, Scenario, Table};
use weights::Wiring;

/// The fewest rows of which some are held out unasked.
const ENOUGH_TO_SPLIT: usize = 20;

/// Why training gave no net.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The scenario, a table or an option is wrong.
    #[error(transparent)]
    Input(#[from] scenario::Error),
    /// The net's steady state could not be found.
    #[error("the net cannot be trained: {0}")]
    Theory(#[from] spikewalk_analytic::Error),
    /// The caller asked to stop.
    #[error("interrupted")]
    Interrupted,
}

fn refuse<T>(cause: impl AsRef<str>, remedy: impl AsRef<str>) -> Result<T, Error> {
    Err(scenario::Error::new(cause, remedy).into())
}

/// How to train.
#[derive(Debug, Clone, Default, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The column to learn; repeatable (default: those named like the scenario's outputs)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub target: Vec<String>,
    /// Without a scenario: the sizes of the hidden layers, such as 8,4, or 0 for none (default: 8)
    #[cfg_attr(feature = "clap", arg(long, value_name = "SIZES", value_delimiter = ','))]
    pub hidden: Vec<usize>,
    /// Without a scenario: read a target's numbers as the labels of classes
    #[cfg_attr(feature = "clap", arg(long))]
    pub classes: bool,
    /// A column that is no input, such as an identifier; repeatable
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub ignore: Vec<String>,
    /// The share of the rows to hold out and score (default: 0.2, or none of under 20 rows)
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE"))]
    pub holdout: Option<f64>,
    /// The rows to hold out, counted from 0, in place of a random share.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub test_rows: Vec<usize>,
    /// The highest load of any neuron on a training row (default: 0.9)
    #[cfg_attr(feature = "clap", arg(long, value_name = "Q"))]
    pub max_load: Option<f64>,
    /// The most quasi-Newton steps from each start (default: 1000, or 200 for classes)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub iterations: Option<usize>,
    /// The number of starts, of which the best is kept (default: up to 8, fewer for a big job)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub starts: Option<usize>,
    /// The seed of the split and the starting weights (default: 0)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub seed: Option<u64>,
    /// Worker threads, which never change a result (default: all cores)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub threads: Option<usize>,
}

impl Options {
    fn check(&self, has_scenario: bool, has_test: bool) -> Result<(), Error> {
        let splits = [self.holdout.is_some(), !self.test_rows.is_empty(), has_test];
        if splits.into_iter().filter(|&given| given).count() > 1 {
            refuse("the held-out rows are given in two ways", "keep one of `holdout`, `test-rows` and `test`")
        } else if self.holdout.is_some_and(|share| !(0.0..1.0).contains(&share)) {
            refuse("`holdout` is not a share", "use a number from 0 to below 1, such as 0.2")
        } else if self.max_load.is_some_and(|load| !(0.1..=0.99).contains(&load)) {
            refuse("`max-load` is out of range", "use a number from 0.1 to 0.99")
        } else if self.iterations == Some(0) || self.starts == Some(0) {
            refuse("training needs a start and a step", "make `iterations` and `starts` at least 1")
        } else if has_scenario && (self.classes || !self.hidden.is_empty()) {
            refuse("the scenario already says what the net is", "drop either it, or `hidden` and `classes`")
        } else if !has_scenario && self.target.is_empty() {
            refuse("there is nothing to learn", "give a scenario, or name a column with `--target`")
        } else {
            Ok(())
        }
    }

    /// The rows to train on, in random order, and those to hold out.
    fn split(&self, rows: usize, has_test: bool, rng: &mut ChaCha8Rng) -> Result<[Vec<usize>; 2], Error> {
        let mut held = vec![false; rows];
        for &row in &self.test_rows {
            let Some(held) = held.get_mut(row) else {
                return refuse(
                    format!("there is no row {row} among the {rows}"),
                    "count the test rows from 0",
                );
            };
            *held = true;
        }
        let (mut test, mut training): (Vec<_>, Vec<_>) = (0..rows).partition(|&row| held[row]);
        training.shuffle(rng);
        let unasked = if test.is_empty() && !has_test && rows >= ENOUGH_TO_SPLIT { 0.2 } else { 0.0 };
        test.extend(training.drain(..(self.holdout.unwrap_or(unasked) * rows as f64).round() as usize));
        if training.is_empty() {
            return refuse("no row is left to train on", "add rows to the table, or hold fewer out");
        }
        Ok([training, test])
    }
}

/// A trained net, and how well it does.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Trained {
    /// The scenario with the learnt weights.
    #[serde(skip)]
    pub document: Document,
    /// Each target's scores.
    #[serde(rename = "results")]
    pub targets: Vec<Fitted>,
    /// The number of neurons.
    pub neurons: usize,
    /// The number of weights that were learnt.
    pub weights: usize,
    /// The highest load of any neuron on a training row.
    pub max_load: f64,
    /// The seed of the split and the starting weights.
    pub seed: u64,
    /// The number of starts that were tried.
    pub starts: usize,
    /// The quasi-Newton steps from the start that was kept.
    pub iterations: usize,
    /// The loss after each of them.
    #[serde(skip)]
    pub history: Vec<f64>,
    /// What else the user must know.
    pub notes: Vec<String>,
}

/// Trains the synapses of `scenario`, or of a layered net that it builds, on the current rayon pool.
/// A `test` table is scored in place of held-out rows. `watch` is often told the share of the work
/// that is done, and stops it by returning `false`.
///
/// # Errors
/// An option, a cell or the scenario is unfit, or `watch` stopped the work.
pub fn train(
    scenario: Option<&Scenario>,
    data: &Table,
    test: Option<&Table>,
    options: &Options,
    watch: &(dyn Fn(f64) -> bool + Sync),
) -> Result<Trained, Error> {
    options.check(scenario.is_some(), test.is_some())?;
    options.target.iter().chain(&options.ignore).try_for_each(|name| data.require(name).map(drop))?;
    let seed = options.seed.unwrap_or(0);
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let [training, held_out] = options.split(data.rows(), test.is_some(), rng)?;

    let (mut notes, layered) = (Vec::new(), std::cell::OnceCell::new());
    let scenario = match scenario {
        Some(scenario) => scenario,
        None => {
            let built = Scenario::from_document(layers::layered(data, &training, options, rng, &mut notes)?)?;
            layered.get_or_init(|| built)
        }
    };
    let schema =
        Schema::for_training(scenario, data, options, layered.get().is_none().then_some(&mut notes))?;
    let (wiring, start) = Wiring::new(scenario)?;
    let read = |table, rows: &[usize]| Samples::read(scenario, &schema, &wiring, table, rows, &|| watch(0.0));
    let training = read(data, &training)?;
    training.check_classes(&schema)?;
    let held_out = match test {
        Some(table) => read(table, &(0..table.rows()).collect::<Vec<_>>())?,
        None => read(data, &held_out)?,
    };

    let loss = Loss::new(&wiring, &schema, &training, options.max_load.unwrap_or(0.9));
    let found = search::search(loss, start, options, rng, watch)?;
    let net = wiring.network(&found.weights)?;
    let (targets, max_load) = score::score(&net, &schema, &training, &held_out)?;
    if max_load > loss.cap {
        notes.push(format!("no weights were found that keep every load within {}", loss.cap));
    }
    let columns = written::columns(&schema, &training.ranges);
    Ok(Trained {
        document: written::written(scenario, &wiring, &found.weights, columns, &targets),
        targets,
        neurons: net.neurons().len(),
        weights: found.weights.len(),
        max_load,
        seed,
        starts: found.starts,
        iterations: found.history.len(),
        history: found.history,
        notes,
    })
}
