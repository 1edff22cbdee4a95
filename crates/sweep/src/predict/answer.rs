//! The answers for some rows of a table: by the shortcut for feedforward nets, or by a study of each row.

use crate::{Control, Error, Instance, Mode, Outcome, Quantity, RefusalKind, Scenario, Settings, Study};
use spikewalk_synthesis::train::{Caveat, Data, Feedforward, Target};
use std::ops::Range;

/// One target on one row. A value is a number, or for classes an index into the target's labels.
#[derive(Debug, Clone, Default)]
pub(super) struct Answer {
    pub(super) row: usize,
    pub(super) actual: Option<f64>,
    pub(super) theory: Option<f64>,
    pub(super) estimate: Option<f64>,
    pub(super) interval: Option<(f64, f64)>,
    /// One for each class, if they were asked for.
    pub(super) probabilities: Option<Vec<f64>>,
    pub(super) note: Option<String>,
}

/// A simulated output.
#[derive(Clone, Copy)]
struct Simulated {
    estimate: f64,
    interval: Option<(f64, f64)>,
}

/// All that is known of the scenario's outputs on one row. Each list has an item for each output, or is
/// empty if there is no theory or no simulation.
#[derive(Default)]
struct Outputs {
    theory: Vec<Option<f64>>,
    spikes: Vec<Option<Simulated>>,
    is_approximate: bool,
    is_unsettled: bool,
}

impl Outputs {
    fn theory(&self, output: usize) -> Option<f64> {
        *self.theory.get(output)?
    }

    fn estimate(&self, output: usize) -> Option<f64> {
        Some((*self.spikes.get(output)?)?.estimate)
    }

    fn interval(&self, output: usize) -> Option<(f64, f64)> {
        (*self.spikes.get(output)?)?.interval
    }

    /// Whether the interval of the simulated `winner` among a target's classes overlaps that of another.
    fn is_close_call(&self, target: &Target, winner: usize) -> bool {
        let Some((lowest, _)) = self.interval(target.outputs[winner]) else { return false };
        let mut rivals = target.outputs.iter().filter(|&&output| output != target.outputs[winner]);
        rivals.any(|&rival| self.interval(rival).is_some_and(|(_, highest)| highest >= lowest))
    }
}

/// What `predict` was asked to do.
pub(super) struct Job<'a> {
    pub(super) scenario: &'a Scenario,
    pub(super) data: &'a Data<'a>,
    pub(super) targets: &'a [Target],
    /// The shortcut, if the net allows it.
    pub(super) feedforward: Option<&'a Feedforward>,
    pub(super) set: &'a [(String, f64)],
    pub(super) spikes: bool,
    pub(super) probabilities: bool,
    pub(super) settings: &'a Settings,
}

impl Job<'_> {
    /// How many rows [`Self::answer`] should be given at a time.
    pub(super) fn rows_per_task(&self) -> usize {
        if self.feedforward.is_some() { Feedforward::ROWS } else { 1 }
    }

    /// The answers by row, and then by target.
    pub(super) fn answer(&self, rows: Range<usize>, control: Control) -> Result<Vec<Answer>, Error> {
        let block = self.feedforward.map(|net| net.evaluate(self.data, rows.clone()));
        let mut answers = Vec::with_capacity(rows.len() * self.targets.len());
        for (index, (row, caveat)) in rows.clone().zip(self.data.caveats(rows)).enumerate() {
            let outputs = match block.as_ref().and_then(|block| block.outputs(index)) {
                Some(values) => Outputs { theory: values.map(Some).collect(), ..Outputs::default() },
                None => self.study_row(row, control)?,
            };
            answers.extend(
                (0..self.targets.len()).map(|target| self.answer_target(target, row, &outputs, caveat)),
            );
        }
        Ok(answers)
    }

    fn answer_target(&self, index: usize, row: usize, outputs: &Outputs, caveat: Option<Caveat>) -> Answer {
        let target = &self.targets[index];
        let theory = target.decide(|output| outputs.theory(output));
        let estimate = target.decide(|output| outputs.estimate(output));
        let winner = estimate.filter(|_| target.has_classes());
        let doubts = [
            (theory.or(estimate).is_none(), "undefined"),
            (outputs.is_unsettled, "unsettled"),
            (winner.is_some_and(|class| outputs.is_close_call(target, class as usize)), "too close to call"),
            (outputs.is_approximate, "the theory is approximate"),
        ];
        let doubts = doubts.into_iter().filter(|(applies, _)| *applies).map(|(_, words)| words.to_owned());
        let notes = doubts.chain(caveat.map(|caveat| caveat.to_string()));
        let value = |output| if theory.is_some() { outputs.theory(output) } else { outputs.estimate(output) };
        Answer {
            row,
            actual: self.data.actual(index, row),
            theory,
            estimate,
            interval: outputs.interval(target.outputs[0]).filter(|_| !target.has_classes()),
            probabilities: self.probabilities.then(|| target.probabilities(value)).flatten(),
            note: notes.reduce(|all, next| all + "; " + &next),
        }
    }

    /// Solves the scenario at the parameters of one row, and simulates it if that was asked for.
    fn study_row(&self, row: usize, control: Control) -> Result<Outputs, Error> {
        let instance = self.data.instance(self.scenario, self.set, row)?;
        let names = || instance.outputs.iter().map(|output| output.name.as_str());
        let mut outputs = Outputs::default();
        match self.study(Mode::Solve, &instance, row, control) {
            // Spikes need no theory.
            Err(error) if error.kind() == Some(RefusalKind::NoTheory) && self.spikes => {}
            solved => {
                let Outcome { results, theory, .. } = solved?;
                outputs.theory = names().map(|name| results.find(name, Quantity::Value)?.theory).collect();
                outputs.is_approximate = theory.is_some_and(|theory| !theory.exact);
            }
        }
        if self.spikes {
            let Outcome { results, run, .. } = self.study(Mode::Run, &instance, row, control)?;
            let simulated = |name| {
                let found = results.find(name, Quantity::Value)?;
                Some(Simulated { estimate: found.estimate?, interval: found.low.zip(found.high) })
            };
            outputs.spikes = names().map(simulated).collect();
            outputs.is_unsettled = run.simulated.is_some_and(|run| !run.settled);
        }
        Ok(outputs)
    }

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
}
