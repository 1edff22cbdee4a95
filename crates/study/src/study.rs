//! `run`, `solve` and `validate`: one net, its predictions, its simulation, and the two side by side.
//!
//! The two sides never meet before the verdict. Each model supplies a [`Prediction`] and an
//! [`Observation`]; everything after that is the same code for both.

use crate::observation::{Goal, Observation};
use crate::prediction::{Prediction, Wanted};
use crate::rows::{Cells, Index};
use crate::threads::with_threads;
use crate::verdict::{Judgement, judge};
use crate::{
    Control, Error, Expectation, FALSE_ALARM_LEVEL, Instance, Mark, Mode, Outcome, Rows, RunRecord, Settings,
    Timing, eisman, gelenbe,
};
use rayon::prelude::*;
use spikewalk_model::Network;
use spikewalk_scenario::ToInstance;
use spikewalk_stats::{Halt, Measurement};
use std::time::Instant;

/// One job on one net.
#[derive(Debug, Clone, Copy)]
pub struct Study<'a> {
    /// Which sides to do.
    pub mode: Mode,
    /// How to simulate. These are final: merge in the scenario's with [`Settings::or`].
    pub settings: &'a Settings,
    /// Predictions to use in place of the built-in theory.
    pub expectation: Option<&'a Expectation>,
    /// The index of the point in a sweep, which picks its random streams.
    pub point: u64,
    /// The chance of "disagree" that a true theory may have. A sweep divides it among its points.
    pub level: f64,
}

/// Simulates a scenario, or a net that was built in code, and gives estimates with intervals.
///
/// # Errors
/// The scenario or a setting is wrong.
pub fn run(net: &impl ToInstance, settings: &Settings) -> Result<Outcome, Error> {
    plainly(Mode::Run, net, settings)
}

/// Predicts the steady state of a scenario or of a net that was built in code, without random numbers.
///
/// # Errors
/// The scenario is wrong, or no theory covers it.
pub fn solve(net: &impl ToInstance) -> Result<Outcome, Error> {
    plainly(Mode::Solve, net, &Settings::default())
}

/// Predicts and simulates a scenario, or a net that was built in code, and says whether the two agree.
///
/// # Errors
/// The scenario or a setting is wrong, or no theory covers it.
pub fn validate(net: &impl ToInstance, settings: &Settings) -> Result<Outcome, Error> {
    plainly(Mode::Validate, net, settings)
}

fn plainly(mode: Mode, net: &impl ToInstance, settings: &Settings) -> Result<Outcome, Error> {
    let instance = net.to_instance()?;
    Study::new(mode, &settings.or(&instance.settings)).execute(&instance, Control::default())
}

impl<'a> Study<'a> {
    /// A study of a single net against the built-in theory.
    pub fn new(mode: Mode, settings: &'a Settings) -> Self {
        Self { mode, settings, expectation: None, point: 0, level: FALSE_ALARM_LEVEL }
    }

    /// Does the study, on as many threads as the settings ask for.
    ///
    /// # Errors
    /// A setting is wrong, no theory covers the net, or the work was stopped before any result.
    pub fn execute(&self, instance: &Instance, control: Control) -> Result<Outcome, Error> {
        with_threads(self.settings.threads, || self.evaluate(instance, control))
    }

    /// Does the study on the current rayon pool, whatever the settings say of threads.
    ///
    /// # Errors
    /// As for [`Study::execute`].
    pub fn evaluate(&self, instance: &Instance, control: Control) -> Result<Outcome, Error> {
        let instance = instance.with_memory_of(self.settings)?;
        self.evaluate_with(&instance, control, |goal| observe(goal, control))
    }

    /// Checks the settings against a net without doing any work, and returns the order of the rows.
    ///
    /// # Errors
    /// A setting is wrong.
    pub fn plan(&self, instance: &Instance) -> Result<Index, Error> {
        instance.with_memory_of(self.settings)?;
        Ok(self.goal(instance)?.index)
    }

    /// What to simulate. Each quantity that the user's own theory has a column for gets rows too.
    fn goal<'n>(&self, instance: &'n Instance) -> Result<Goal<'n>, Error> {
        let chosen = self.settings.quantities.as_deref().unwrap_or(instance.network.quantities());
        let mut missing = instance.network.possible_quantities();
        missing.retain(|quantity| {
            !chosen.contains(quantity) && self.expectation.is_some_and(|table| table.has_column(*quantity))
        });
        let quantities = if missing.is_empty() { None } else { Some([chosen, &missing].concat()) };
        Goal::new(&Settings { quantities, ..self.settings.clone() }.or(self.settings), self.point, instance)
    }

    /// [`Study::evaluate`] with any source of the observation, which is given the goal and nothing of the theory.
    pub(crate) fn evaluate_with<'n>(
        &self,
        instance: &'n Instance,
        control: Control,
        observe: impl FnOnce(&Goal<'n>) -> Result<Observation<'n>, Error>,
    ) -> Result<Outcome, Error> {
        self.pursue(self.goal(instance)?, control, observe)
    }

    /// The same, for a goal that has been made already.
    pub(crate) fn pursue<'n>(
        &self,
        goal: Goal<'n>,
        control: Control,
        observe: impl FnOnce(&Goal<'n>) -> Result<Observation<'n>, Error>,
    ) -> Result<Outcome, Error> {
        let (instance, index) = (goal.instance, goal.index.clone());

        let start = Instant::now();
        let prediction =
            (self.mode != Mode::Run).then(|| self.predict(instance, &index, control)).transpose()?;
        let solve_seconds = start.elapsed().as_secs_f64();
        let observation = (self.mode != Mode::Solve).then(|| observe(&goal)).transpose()?;

        let sides = prediction.as_ref().zip(observation.as_ref());
        let judgement =
            sides.map(|(prediction, observation)| judge(prediction, observation, &index, self.level));
        let results = rows(index, prediction.as_ref(), observation.as_ref(), judgement.as_ref());

        let front_end = self.settings.front_end;
        let mut notes = instance.notes();
        notes.extend(prediction.iter().flat_map(|side| &side.notes).cloned());
        notes.extend(observation.iter().flat_map(|side| &side.notes).cloned());
        let (verdict, reason, findings, doubts) = match judgement {
            Some(judgement) => {
                let (reason, remarks) = judgement.worded(front_end);
                notes.extend(remarks);
                (Some(judgement.verdict), Some(reason), judgement.findings, judgement.doubts)
            }
            None => {
                let mut doubts: Vec<_> = prediction.iter().flat_map(|side| side.doubt.clone()).collect();
                doubts.extend(observation.iter().flat_map(Observation::all_doubts));
                notes.extend(doubts.iter().map(|doubt| doubt.worded(front_end)));
                (None, None, Vec::new(), doubts)
            }
        };

        let simulated = observation.as_ref().map(Observation::record);
        let seconds = simulated.as_ref().map_or(0.0, |_| start.elapsed().as_secs_f64() - solve_seconds);
        let events_per_second = simulated.as_ref().map(|run| run.events as f64 / seconds.max(1e-9));
        let halt = observation.as_ref().and_then(|side| side.evidence.halt());
        let steady = observation.as_ref().and_then(|side| side.evidence.measurement());
        let parameters = instance.parameters.iter().cloned().collect();
        Ok(Outcome {
            verdict,
            reason,
            findings,
            doubts,
            notes,
            results,
            theory: prediction.map(|side| side.theory),
            run: RunRecord { version: env!("CARGO_PKG_VERSION"), mode: self.mode, parameters, simulated },
            timing: Timing {
                solve_seconds,
                seconds,
                events_per_second,
                threads: rayon::current_num_threads(),
            },
            interrupted: halt == Some(&Halt::Interrupted),
            failure: halt.filter(|&halt| *halt != Halt::Interrupted).map(Halt::to_string),
            history: steady.map(Measurement::history).unwrap_or_default(),
            tails: observation
                .as_ref()
                .zip(steady)
                .map(|(side, steady)| side.readout.tails(steady))
                .unwrap_or_default(),
        })
    }

    pub(crate) fn predict(
        &self,
        instance: &Instance,
        index: &Index,
        control: Control,
    ) -> Result<Prediction, Error> {
        let instance = instance.with_memory_of(self.settings)?;
        let wanted = Wanted { index, outputs: &instance.outputs };
        match (self.expectation, &instance.network) {
            (Some(expectation), _) => expectation.predict(index, &instance.parameters),
            (None, Network::Gelenbe(net)) => gelenbe::predict(net, wanted),
            (None, Network::Eisman(net)) => eisman::predict(net, wanted, control),
        }
    }
}

fn observe<'n>(goal: &Goal<'n>, control: Control) -> Result<Observation<'n>, Error> {
    match &goal.instance.network {
        Network::Gelenbe(net) => gelenbe::observe(net, goal, control),
        Network::Eisman(net) => eisman::observe(net, goal, control),
    }
}

/// Lays the sides of a study next to each other. Where several have a mark for one row, that of the
/// verdict comes first, then that of the theory, and then that of the simulation. A row is marked as an
/// approximation only if it has no other mark.
fn rows(
    index: Index,
    prediction: Option<&Prediction>,
    observation: Option<&Observation>,
    judgement: Option<&Judgement>,
) -> Rows {
    let of_every_row = observation.and_then(Observation::mark);
    let cells = |row: usize| {
        let measured = observation.map(|side| side.measure(index.place(row)));
        let (mark, measured) = (measured.and_then(Result::err), measured.and_then(Result::ok));
        let (low, high) = measured.map_or((f64::NAN, f64::NAN), |measured| measured.interval());
        let is_approximate = prediction.is_some_and(|side| side.is_approximate(row));
        Cells {
            theory: prediction.map_or(f64::NAN, |side| side.shown(row)),
            estimate: measured.map_or(f64::NAN, |measured| measured.value()),
            low,
            high,
            deviation: judgement.map_or(f32::NAN, |judgement| judgement.deviations[row]),
            mark: mark.or(of_every_row).or(is_approximate.then_some(Mark::Approximate)),
        }
    };
    let mut cells: Vec<_> = (0..index.len()).into_par_iter().with_min_len(4096).map(cells).collect();
    let unresolved = observation.iter().filter(|_| of_every_row.is_none()).flat_map(|side| side.unresolved());
    let unresolved = unresolved.filter_map(|reading| Some((index.position(reading)?, Mark::NotResolved)));
    let in_theory = prediction.iter().flat_map(|side| side.marks.iter().copied());
    let differing =
        judgement.iter().flat_map(|judgement| &judgement.differing).map(|&row| (row, Mark::Differs));
    unresolved.chain(in_theory).chain(differing).for_each(|(row, mark)| cells[row].mark = Some(mark));
    Rows { index, cells }
}
