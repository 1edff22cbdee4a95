//! A net's outputs for each row of a table, from theory or from spikes.

mod rows;

use crate::scenario::{self, Table};
use crate::{Control, Error, Instance, Mode, Outcome, Progress, RefusalKind, Scenario, Settings, Study};
use rayon::prelude::*;
use spikewalk_study::{fresh_seed, threads::with_threads};
use spikewalk_synthesis::train::{Schema, Score, Target};
use std::sync::atomic::{AtomicUsize, Ordering};

/// How to evaluate a net on a table.
#[derive(Debug, Clone, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PredictOptions {
    /// Whether to simulate each row as well as solve it.
    pub spikes: bool,
    /// Parameters to override on every row.
    pub set: Vec<(String, f64)>,
    /// How to simulate, and on how many threads.
    pub settings: Settings,
}

/// One target on one row. A value is a number, or for classes an index into the target's.
#[derive(Debug, Clone, Default)]
struct Answer {
    row: usize,
    actual: Option<f64>,
    /// The actual class as the table spells it, since the net may not know it.
    label: Option<String>,
    theory: Option<f64>,
    estimate: Option<f64>,
    interval: Option<(f64, f64)>,
    note: Option<String>,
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
    check(scenario, &schema, data, options)?;
    let settings =
        Settings { seed: options.settings.seed.or(scenario.settings.seed), ..options.settings.clone() };
    let settings = Settings { seed: Some(settings.seed.unwrap_or_else(fresh_seed)), ..settings };
    let job = Job { scenario, schema: &schema, data, options, settings: &settings };

    let done = AtomicUsize::new(0);
    let quiet = Control { progress: &|_| {}, ..control };
    let answer = |row| {
        control.interrupt.check()?;
        let answers = job.answer(row, quiet)?;
        let fraction = (done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / data.rows() as f64;
        (control.progress)(Progress::measuring(fraction, 0));
        Ok(answers)
    };
    let rows: Vec<Result<_, Error>> =
        with_threads(settings.threads, || Ok((0..data.rows()).into_par_iter().map(answer).collect()))?;
    let (mut answers, mut interrupted) = (Vec::new(), false);
    for row in rows {
        match row {
            Err(Error::Interrupted) => interrupted = true,
            row => answers.extend(row?),
        }
    }
    if answers.is_empty() {
        return Err(Error::Interrupted);
    }
    let noted = answers.iter().filter(|answer| answer.note.is_some()).count();
    Ok(Predictions {
        scores: (0..schema.targets.len()).map(|target| score(&schema.targets, target, &answers)).collect(),
        notes: (noted > 0).then(|| format!("see the `note` of {noted} of the results")).into_iter().collect(),
        seed: settings.seed.filter(|_| options.spikes),
        interrupted,
        targets: schema.targets,
        answers,
    })
}

/// Finds the faults that need no solving, before any long work.
fn check(scenario: &Scenario, schema: &Schema, data: &Table, options: &PredictOptions) -> Result<(), Error> {
    let refuse = |cause: &str, remedy: &str| Err(scenario::Error::new(cause, remedy).into());
    scenario.build(&options.set)?;
    if schema.targets.is_empty() {
        return refuse("the scenario has nothing to predict", "declare it under `[[outputs]]`");
    } else if schema.input_columns().next().is_none() {
        return refuse("no column of the data is an input", "name a column like one of the `[parameters]`");
    } else if data.rows() == 0 {
        return refuse("the table has no rows", "add some below its header");
    } else if options.settings.at.is_some() {
        return refuse("`predict` gives steady states", "drop `at`");
    }
    for row in 0..data.rows() {
        schema.overrides(data, row)?;
        schema.targets.iter().try_for_each(|target| target.actual(data, row).map(drop))?;
    }
    Ok(())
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

struct Job<'a> {
    scenario: &'a Scenario,
    schema: &'a Schema,
    data: &'a Table,
    options: &'a PredictOptions,
    settings: &'a Settings,
}

impl Job<'_> {
    fn study(&self, mode: Mode, instance: &Instance, row: usize, control: Control) -> Result<Outcome, Error> {
        let settings = Settings { at: None, ..self.settings.or(&instance.settings) };
        let outcome =
            Study { point: row as u64, ..Study::new(mode, &settings) }.evaluate(instance, control)?;
        match outcome.failure {
            _ if outcome.interrupted => Err(Error::Interrupted),
            Some(limit) => Err(Error::refused(RefusalKind::Limit, format!("on row {row}, {limit}"), None)),
            None => Ok(outcome),
        }
    }

    fn answer(&self, row: usize, control: Control) -> Result<Vec<Answer>, Error> {
        let inputs = self.schema.overrides(self.data, row)?;
        let overrides = [&self.options.set[..], &inputs].concat();
        let instance = self.schema.build(self.scenario, &overrides, self.data, row)?;
        let solved = match self.study(Mode::Solve, &instance, row, control) {
            // Spikes need no theory.
            Err(error) if error.kind() == Some(RefusalKind::NoTheory) && self.options.spikes => None,
            solved => Some(solved?),
        };
        let simulated =
            self.options.spikes.then(|| self.study(Mode::Run, &instance, row, control)).transpose()?;
        let first = instance.network.names().len() * instance.network.quantities().len();
        let theory = |output: usize| solved.as_ref()?.results.row(first + output).theory;
        let spikes = |output: usize| Some(simulated.as_ref()?.results.row(first + output));
        let interval = |output: usize| spikes(output).and_then(|row| row.low.zip(row.high));

        let unfamiliar =
            self.schema.unfamiliar(&inputs).map(|column| format!("{column} is beyond the training data"));
        let inexact =
            solved.as_ref().and_then(|outcome| outcome.theory.as_ref()).is_some_and(|theory| !theory.exact);
        let unsettled = simulated
            .as_ref()
            .and_then(|outcome| outcome.run.simulated.as_ref())
            .is_some_and(|run| !run.settled);
        let answer = |target: &Target| {
            let (theory, estimate) =
                (target.decide(theory), target.decide(|output| spikes(output)?.estimate));
            let winner =
                estimate.filter(|_| !target.classes.is_empty()).map(|class| target.outputs[class as usize]);
            let overlaps = |&other: &usize| {
                let bounds = winner.filter(|&winner| winner != other).and_then(interval).zip(interval(other));
                bounds.is_some_and(|(winner, other)| other.1 >= winner.0)
            };
            let doubts = [
                (theory.or(estimate).is_none(), "undefined"),
                (unsettled, "unsettled"),
                (target.outputs.iter().any(overlaps), "too close to call"),
                (inexact, "the theory is approximate"),
            ];
            let doubts = doubts.into_iter().filter(|doubt| doubt.0).map(|doubt| doubt.1);
            let notes: Vec<_> = doubts.chain(unfamiliar.as_deref()).collect();
            let actual = target.actual(self.data, row)?;
            let label =
                self.data.column(&target.column).filter(|_| actual.is_some() && !target.classes.is_empty());
            Ok(Answer {
                row,
                actual,
                label: label.map(|column| column.get(row).to_string()),
                theory,
                estimate,
                interval: interval(target.outputs[0]).filter(|_| target.classes.is_empty()),
                note: (!notes.is_empty()).then(|| notes.join("; ")),
            })
        };
        self.schema.targets.iter().map(answer).collect()
    }
}
