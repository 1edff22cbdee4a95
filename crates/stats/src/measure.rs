//! The course of a steady-state run.
//!
//! A run is one series of batches that grows in stages. After each stage it is held against the
//! [`criteria`]. They may drop more of its start as warm-up, and say how long the next stage is. So the
//! batches that showed how long the warm-up must be are not wasted: those after it count.

use crate::criteria::{self, Criterion};
use crate::ensemble::Ensemble;
use crate::measurement::Catalogue;
use crate::mixing::{Context, Mixing};
use crate::series::Series;
use crate::{Control, Effort, End, Halt, Measurement, Phase, Plan, Progress, Simulator};
use std::sync::Arc;

mod batching;
mod stages;

use batching::Batching;
use stages::{LONGEST_STAGE, Next};

/// Measures the long-run means of a simulator's channels, in parallel on the current rayon pool.
///
/// # Errors
/// A halt that came before the first batch was whole.
pub fn measure(simulator: &dyn Simulator, plan: &Plan, control: Control) -> Result<Measurement, Halt> {
    let catalogue = Arc::new(Catalogue::of(simulator));
    let (mut attempt, mut spent) = (*plan, Effort::default());
    loop {
        let mut measurement = Run::new(simulator, &attempt, control, &catalogue).complete()?;
        let more = stages::more_replicas(&measurement, &attempt);
        spent = [spent, measurement.effort].into_iter().sum();
        let Some(replicas) = more else {
            measurement.effort = spent;
            if attempt.replicas > plan.replicas {
                measurement.held_by = Some(Criterion::Replicas);
            }
            return Ok(measurement);
        };
        // Fresh streams, so that the replicas which chose the number are not among those that count.
        let seed = plan.seed.stage(replicas as u64);
        attempt = Plan { replicas, seed, budget: plan.budget - spent.steps as f64, ..*plan };
    }
}

struct Run<'a> {
    plan: &'a Plan<'a>,
    control: Control<'a>,
    catalogue: &'a Arc<Catalogue>,
    ensemble: Ensemble<'a>,
    batching: Batching,
    /// The series before its first batch.
    empty: Series,
    /// The state variables in the first batch after the last change of a rate, averaged over the replicas.
    opening: Vec<f32>,
    held_by: Option<Criterion>,
    /// What to tell the caller with the next batch.
    phase: Phase,
    growing: usize,
}

impl<'a> Run<'a> {
    fn new(
        simulator: &'a dyn Simulator,
        plan: &'a Plan<'a>,
        control: Control<'a>,
        catalogue: &'a Arc<Catalogue>,
    ) -> Self {
        Self {
            plan,
            control,
            catalogue,
            ensemble: Ensemble::new(simulator, plan.replicas, plan.seed),
            batching: Batching::new(simulator, plan),
            empty: Series::new(simulator.layout(), plan.replicas, simulator.plotted()),
            opening: Vec::new(),
            held_by: None,
            phase: Phase::WarmingUp,
            growing: 0,
        }
    }

    fn complete(mut self) -> Result<Measurement, Halt> {
        let mut series = self.empty.clone();
        let mut outcome = self.begin(&mut series);
        let end = loop {
            match outcome {
                Err(halt) if series.depth() == 0 => return Err(halt),
                Err(Halt::Budget) => break End::Budget,
                Err(halt) => break End::Halted(halt),
                Ok(()) => {}
            }
            let mut measurement = self.examine(series);
            if (self.plan.is_futile)(&measurement) {
                stages::judge(&mut measurement, self.plan);
                return Ok(measurement.ended(End::Done));
            }
            let next = stages::next(&mut measurement, self.plan, &self.batching);
            (series, outcome) = match next {
                Next::Stop(end) => return Ok(measurement.ended(end)),
                Next::Continue { because, drop_until, time, goal } => {
                    self.phase =
                        if drop_until > measurement.warmup { Phase::WarmingUp } else { Phase::Measuring };
                    let mut series = measurement.into_series();
                    while series.depth() > 1 && series.start < drop_until {
                        series.drop_first();
                    }
                    if time > series.time() * (1.0 + 1e-9) {
                        self.held_by = Some(because);
                    }
                    let outcome = self.extend(&mut series, time, goal);
                    (series, outcome)
                }
            };
        };
        let mut measurement = self.examine(series);
        stages::judge(&mut measurement, self.plan);
        Ok(measurement.ended(end))
    }

    /// Drops the time that is known in advance to be warm-up, and measures the first stage.
    fn begin(&mut self, series: &mut Series) -> Result<(), Halt> {
        let Plan { warmup, steady_from, time, .. } = *self.plan;
        let origin = warmup.map_or(steady_from, |given| given.min(steady_from));
        self.held_by = (warmup.is_none() && origin > 0.0).then_some(Criterion::Schedule);
        self.skip(series, origin, warmup.is_none())?;

        let waits = warmup.map(|given| given - origin).filter(|&rest| rest > 1e-9 * origin);
        let first = self.batching.first_span(waits.or(time), waits.is_none());
        self.restart(series, first)?;
        self.opening = series.mean_state(&series.batches[0]);
        if let Some(rest) = waits {
            self.skip(series, rest, false)?;
            self.restart(series, self.batching.first_span(time, true))?;
        }
        self.phase = Phase::Measuring;
        let first_stage = self.batching.first_stage().min(time.unwrap_or(f64::INFINITY));
        self.extend(series, first_stage, time.unwrap_or(16.0 * first_stage))
    }

    /// Extends a series that will be dropped to the length `time`. It grows in stages like any other, so that
    /// a halt finds something to report. A run that `may_give_up` does so if its budget will not reach.
    fn skip(&mut self, series: &mut Series, time: f64, may_give_up: bool) -> Result<(), Halt> {
        while series.time() < time * (1.0 - 1e-12) {
            let steps = self.ensemble.effort().steps as f64;
            let is_hopeless = steps * time > self.plan.budget * series.time();
            if may_give_up && is_hopeless && steps > criteria::spare_steps(self.plan.budget) / LONGEST_STAGE {
                return Err(Halt::Budget);
            }
            let length = (LONGEST_STAGE * series.time()).max(self.batching.first_stage()).min(time);
            for span in self.batching.spans(series.time(), length, false) {
                self.add(series, span, time)?;
            }
        }
        Ok(())
    }

    /// Starts the series anew with a batch of this span. The old batches stay until that one is whole.
    fn restart(&mut self, series: &mut Series, span: f64) -> Result<(), Halt> {
        self.add(series, span, f64::INFINITY)?;
        while series.depth() > 1 {
            series.drop_first();
        }
        Ok(())
    }

    /// Extends a series to the length `time`, on the way to the length `goal`.
    fn extend(&mut self, series: &mut Series, time: f64, goal: f64) -> Result<(), Halt> {
        self.batching.spans(series.time(), time, true).try_for_each(|span| self.add(series, span, goal))
    }

    fn add(&mut self, series: &mut Series, span: f64, goal: f64) -> Result<(), Halt> {
        let Plan { warmup, time, budget, firm_budget, .. } = *self.plan;
        // The first batch is short, and always runs, so that even the smallest budget gives a result.
        if series.depth() > 0 && (firm_budget || (warmup.is_none() && time.is_none())) {
            if self.ensemble.effort().steps as f64 >= budget {
                return Err(Halt::Budget);
            }
            self.ensemble.limit_steps(budget);
        }
        series.make_room(self.batching.capacity);
        series.batches.push(self.ensemble.advance(span, self.control.interrupt)?);
        let (fraction, events) = ((series.time() / goal).min(1.0), self.ensemble.effort().events);
        (self.control.progress)(Progress { phase: self.phase, fraction, events, growing: self.growing });
        Ok(())
    }

    /// Diagnoses and summarizes a series.
    fn examine(&mut self, series: Series) -> Measurement {
        let plan = self.plan;
        if self.opening.is_empty() {
            self.opening = series.mean_state(&series.batches[0]);
        }
        let context = Context {
            opening: &self.opening,
            episode_areas: &self.catalogue.episode_areas,
            growth_floor: plan.growth_floor,
            separate_replicas: plan.replicas_are_samples,
            large_sets: plan.large_sets,
        };
        let mixing = Mixing::of(&series, context);
        self.growing = mixing.growing();
        let catalogue = Arc::clone(self.catalogue);
        let mut measurement =
            Measurement::new(series, mixing, catalogue, plan.time.is_none(), plan.replicas_are_samples);
        (measurement.effort, measurement.held_by) = (self.ensemble.effort(), self.held_by);
        // A given time is reported as it was given, without the rounding of the batches' sum.
        if let Some(given) = plan.time.filter(|given| (measurement.time / given - 1.0).abs() < 1e-9) {
            measurement.time = given;
        }
        measurement.allow_for((plan.blind_spots)(&measurement));
        measurement
    }
}
