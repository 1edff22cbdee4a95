//! A net's outputs for each row of a table, from theory or from spikes.

mod answer;
mod predictor;
mod rows;

pub use predictor::Predictor;

use crate::scenario::{self, Remedy, Table};
use crate::{Control, Error, Progress, Scenario, Settings};
use answer::{Answer, Job};
use rayon::prelude::*;
use spikewalk_study::{fresh_seed, threads::with_threads};
use spikewalk_synthesis::train::{Data, Feedforward, Schema, Score, Target};
use std::sync::atomic::{AtomicUsize, Ordering};

/// How to evaluate a net on a table.
#[derive(Debug, Clone, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PredictOptions {
    /// Whether to simulate each row as well as solve it.
    pub spikes: bool,
    /// Whether to give the probability of each class.
    pub probabilities: bool,
    /// Parameters to override on every row.
    pub set: Vec<(String, f64)>,
    /// How to simulate, and on how many threads.
    pub settings: Settings,
}

/// How one target did over the whole table.
#[derive(Debug, Clone, serde::Serialize)]
pub struct TargetScore {
    /// The target's column.
    pub name: String,
    /// The theory against that column, if the table has it.
    pub theory: Option<Score>,
    /// The spikes against that column.
    pub spikes: Option<Score>,
    /// The spikes against the theory.
    pub agreement: Option<Score>,
}

/// The result of [`predict`].
#[derive(Debug, Clone)]
pub struct Predictions {
    /// Each target's scores.
    pub scores: Vec<TargetScore>,
    /// What else a reader of the rows must know.
    pub notes: Vec<String>,
    /// The seed of the simulations, if there were any.
    pub seed: Option<u64>,
    /// Whether an interrupt left some rows out.
    pub interrupted: bool,
    targets: Vec<Target>,
    /// For each target: its classes, and after them any other labels in its column.
    labels: Vec<Vec<String>>,
    has_probabilities: bool,
    /// By row, and then by target.
    answers: Vec<Answer>,
}

/// Evaluates a scenario's outputs on each row of a table, whose columns set its parameters.
///
/// # Errors
/// The scenario has no outputs, an input is missing or unfit, or a setting is wrong.
pub fn predict(
    scenario: &Scenario,
    data: &Table,
    options: &PredictOptions,
    control: Control,
) -> Result<Predictions, Error> {
    let schema = Schema::new(scenario, &data.header().collect::<Vec<_>>())?;
    let instance = scenario.build(&options.set)?;
    check(&schema, data, options)?;
    let data = Data::read(&schema, data)?;
    let seed = options.settings.seed.or(scenario.settings.seed).unwrap_or_else(fresh_seed);
    let settings = Settings { seed: Some(seed), ..options.settings.clone() };
    // A simulation takes so much longer than the general solver that the shortcut would gain nothing.
    let feedforward =
        if options.spikes { None } else { Feedforward::of(scenario, &schema, &options.set, &instance) };
    let job = Job {
        scenario,
        data: &data,
        targets: &schema.targets,
        feedforward: feedforward.as_ref(),
        set: &options.set,
        spikes: options.spikes,
        probabilities: options.probabilities,
        settings: &settings,
    };
    let (answers, interrupted) = with_threads(settings.threads, || answer_all(&job, control))?;

    let mut notes = data
        .notes(&answers.iter().step_by(schema.targets.len()).map(|answer| answer.row).collect::<Vec<_>>());
    let noted = answers.iter().filter(|answer| answer.note.is_some()).count();
    notes.extend((noted > 0).then(|| format!("see the `note` of {noted} of the results")));
    let targets = 0..schema.targets.len();
    Ok(Predictions {
        scores: targets.clone().map(|target| score(&schema.targets, target, &answers)).collect(),
        notes,
        seed: options.spikes.then_some(seed),
        interrupted,
        targets: schema.targets.clone(),
        labels: targets.map(|target| data.labels(target).to_vec()).collect(),
        has_probabilities: options.probabilities,
        answers,
    })
}

/// The answers for all the rows, and whether an interrupt left some of them out.
fn answer_all(job: &Job, control: Control) -> Result<(Vec<Answer>, bool), Error> {
    let (rows, step, done) = (job.data.rows(), job.rows_per_task(), AtomicUsize::new(0));
    let task = |start: usize| {
        control.interrupt.check()?;
        let own = start..rows.min(start + step);
        let answers = job.answer(own.clone(), Control { progress: &|_| {}, ..control })?;
        let done = done.fetch_add(own.len(), Ordering::Relaxed) + own.len();
        (control.progress)(Progress::measuring(done as f64 / rows as f64, 0));
        Ok(answers)
    };
    let parts: Vec<Result<_, Error>> = (0..rows).into_par_iter().step_by(step).map(task).collect();
    let (mut answers, mut interrupted) = (Vec::with_capacity(rows * job.targets.len()), false);
    for part in parts {
        match part {
            Err(Error::Interrupted) => interrupted = true,
            part => answers.extend(part?),
        }
    }
    if answers.is_empty() { Err(Error::Interrupted) } else { Ok((answers, interrupted)) }
}

/// Finds the faults that need no solving, before any long work.
fn check(schema: &Schema, data: &Table, options: &PredictOptions) -> Result<(), Error> {
    check_schema(schema)?;
    if data.rows() == 0 {
        Err(scenario::Error::new("the table has no rows", "add some below its header").into())
    } else if options.settings.at.is_some() {
        Err(Error::bad_setting("`predict` gives steady states", Remedy::adjust("leave out", "at")))
    } else if options.probabilities && !schema.targets.iter().any(Target::has_classes) {
        let cause = "only classes have probabilities, and this net gives numbers";
        Err(Error::bad_setting(cause, Remedy::adjust("leave out", "probabilities")))
    } else {
        Ok(())
    }
}

fn check_schema(schema: &Schema) -> Result<(), Error> {
    let refuse = |cause: &str, remedy: &str| Err(scenario::Error::new(cause, remedy).into());
    if schema.targets.is_empty() {
        refuse("the scenario has nothing to predict", "declare it under `[[outputs]]`")
    } else if schema.input_columns().next().is_none() {
        refuse("no column of the data is an input", "name a column like one of the `[parameters]`")
    } else {
        Ok(())
    }
}

fn score(targets: &[Target], index: usize, answers: &[Answer]) -> TargetScore {
    let of = |truth: fn(&Answer) -> Option<f64>, guess: fn(&Answer) -> Option<f64>| {
        let answers = || answers.iter().skip(index).step_by(targets.len());
        let points = answers().filter_map(|answer| Some([truth(answer)?, guess(answer).unwrap_or(f64::NAN)]));
        Score::new(&targets[index], points.collect())
            .filter(|_| answers().any(|answer| guess(answer).is_some()))
    };
    TargetScore {
        name: targets[index].column.clone(),
        theory: of(|answer| answer.actual, |answer| answer.theory),
        spikes: of(|answer| answer.actual, |answer| answer.estimate),
        agreement: of(|answer| answer.theory, |answer| answer.estimate),
    }
}
