//! Learning a Gelenbe net's weights from a table, by exact gradients of its steady state.
//!
//! A [`Schema`] says which columns set which parameters, and [`Data`] is a table that was read by one.
//! There are two trainers: `layered` builds a net for a table that comes alone, and `general` learns the
//! weights of a scenario's own wiring.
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

mod cells;
mod data;
mod error;
mod feedforward;
mod general;
mod layered;
mod learnt;
mod options;
mod schema;
mod score;
mod split;
mod target;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

pub use data::{Caveat, Data};
pub use error::Error;
pub use feedforward::{Block, Feedforward};
pub use options::Options;
pub use schema::Schema;
pub use score::{Fitted, Score};
pub use target::Target;

use data::counted;
use layered::Layout;
use learnt::{Job, Learnt};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use score::Rows;
use spikewalk_scenario::{Document, Remedy, Scenario, Table};
use split::Split;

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
    /// The steps of the search, from the start that was kept.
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
    let rng = &mut ChaCha8Rng::seed_from_u64(options.seed());
    let mut notes = Vec::new();
    let Plan { net, schema, split } = Plan::new(scenario, data, options, test.is_some(), rng, &mut notes)?;

    let data = Data::read(&schema, data)?;
    notes.extend(data.notes(&[&split.training[..], &split.held_out].concat()));
    let test = test.map(|table| read_test(&schema, table, &mut notes)).transpose()?;
    let held_out = match &test {
        Some((data, rows)) => Rows { data, rows },
        None => Rows { data: &data, rows: &split.held_out },
    };
    let job = Job { training: Rows { data: &data, rows: &split.training }, held_out, options, watch };
    let learnt = match net {
        Net::Given(scenario) => general::learn(scenario, job, rng)?,
        Net::Layered(layout) => layered::learn(layout, job, rng)?,
    };
    Ok(Trained::new(learnt, job, notes))
}

/// The net to train.
enum Net<'a> {
    Given(&'a Scenario),
    Layered(Layout),
}

/// All that is settled before the training starts.
struct Plan<'a> {
    net: Net<'a>,
    /// Its ranges, labels and medians are those of the training rows alone.
    schema: Schema,
    split: Split,
}

impl<'a> Plan<'a> {
    fn new(
        scenario: Option<&'a Scenario>,
        table: &Table,
        options: &Options,
        has_test: bool,
        rng: &mut ChaCha8Rng,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let mut split = |usable: Vec<bool>, notes: &mut Vec<String>| {
            notes.extend(left_out(&usable));
            Split::new(&usable, options, has_test, rng)
        };
        if let Some(scenario) = scenario {
            let schema = general::schema(scenario, table, options, notes)?;
            let data = Data::read(&schema, table)?;
            let split = split(data.rows_with_targets(), notes)?;
            let schema = general::fitted_to(Rows { data: &data, rows: &split.training });
            Ok(Self { net: Net::Given(scenario), schema, split })
        } else {
            let split = split(layered::rows_with_targets(table, options)?, notes)?;
            let (schema, layout) = Layout::new(table, &split.training, options, notes)?;
            Ok(Self { net: Net::Layered(layout), schema, split })
        }
    }
}

/// Reads a separate table to score the net on, and gives those of its rows that hold every target.
fn read_test<'a>(
    schema: &'a Schema,
    table: &'a Table,
    notes: &mut Vec<String>,
) -> Result<(Data<'a>, Vec<usize>), Error> {
    schema.targets.iter().try_for_each(|target| table.require(&target.column).map(drop))?;
    let data = Data::read(schema, table)?;
    let usable = data.rows_with_targets();
    let rows: Vec<_> = (0..usable.len()).filter(|&row| usable[row]).collect();
    let own = left_out(&usable).into_iter().chain(data.notes(&rows));
    notes.extend(own.map(|note| format!("in the test table, {note}")));
    Ok((data, rows))
}

/// The note that counts the rows without a target.
fn left_out(usable: &[bool]) -> Option<String> {
    let count = usable.iter().filter(|&&usable| !usable).count();
    (count > 0).then(|| {
        format!(
            "{} without a target {} left out",
            counted(count, "row"),
            if count == 1 { "is" } else { "are" }
        )
    })
}

impl Trained {
    /// Scores what a trainer has learnt.
    fn new(learnt: Learnt, job: Job, mut notes: Vec<String>) -> Self {
        let score = |(index, target): (usize, &Target)| {
            Some(Fitted {
                name: target.column.clone(),
                classes: target.classes.clone(),
                training: job.training.score(index, &learnt.training)?,
                held_out: job.held_out.score(index, &learnt.held_out),
            })
        };
        let targets: Vec<_> = job.training.data.schema.targets.iter().enumerate().filter_map(score).collect();
        let mut document = learnt.document;
        document.comment = "A net whose rate weights were learnt from a table.".into();
        for Fitted { name, training, held_out, .. } in &targets {
            let held_out = held_out.as_ref().map_or(String::new(), |score| format!("; held out, {score}"));
            document.comment += &format!("\n{name}: {training}{held_out}.");
        }
        let (max_load, cap) =
            (learnt.training.iter().map(|row| row.max_load).fold(0.0, f64::max), job.options.load_cap());
        if max_load > cap {
            let advice = Remedy::adjust("try more", "iterations").worded(job.options.front_end);
            notes.push(format!("no weights were found that keep every load within {cap}; {advice}"));
        }
        let Learnt { neurons, weights, starts, history, .. } = learnt;
        let (seed, iterations) = (job.options.seed(), history.len());
        Self { document, targets, neurons, weights, max_load, seed, starts, iterations, history, notes }
    }
}
