//! Minimizing the loss with L-BFGS-B, in three phases.
//!
//! 1. Each of several starts descends on a sample of the rows, and the best is kept.
//! 2. It is refined on more and more rows, until all are used.
//! 3. While a load is over the cap, the penalty on high loads is raised and the descent goes on.

use super::loss::{Evaluation, Loss, Objective};
use crate::train::{error::Error, learnt::Watch, options::Options};
use basin::{
    BoxBounds, ConstraintDescription, ConstraintSet, ConstraintSolveError, Executor, FirstOrderState, Lbfgsb,
    StepOutcome,
};
use rand_chacha::ChaCha8Rng;
use std::cell::RefCell;

/// The starts are tried on this many rows.
const FIRST_ROWS: usize = 2000;
/// Each later stage has this many times the rows of the one before, and that many times fewer steps.
const GROWTH: usize = 6;
/// The fewest steps of a later stage, if the limit on all steps allows it.
const FEWEST_STEPS: usize = 25;
/// Each round of the third phase multiplies the penalty by this, up to [`MAX_PENALTY`].
const PENALTY_GROWTH: f64 = 30.0;
const MAX_PENALTY: f64 = 1e9;
/// The share of random weights that is mixed into the scenario's own, to part neurons that it made alike.
const JITTER: f64 = 0.02;
/// By default, starts are added while rows × weights × steps × starts stays within this.
const START_WORK: usize = 4_000_000;
/// A loss below which another start could gain nothing that a simulation would show.
const PERFECT: f64 = 1e-8;

/// The best weights found.
#[derive(Default)]
pub(super) struct Found {
    pub(super) weights: Vec<f64>,
    /// The loss after each step that led to them.
    pub(super) history: Vec<f64>,
    pub(super) starts: usize,
    loss: f64,
    max_load: f64,
}

/// Searches from the `given` weights, and from random ones. [`Options::iterations`] limits the steps of all
/// three phases together.
pub(super) fn search(
    mut loss: Loss,
    given: Vec<f64>,
    options: &Options,
    rng: &mut ChaCha8Rng,
    watch: Watch,
) -> Result<Found, Error> {
    let only_classes = loss.targets.iter().all(|target| target.has_classes());
    let limit = options.iterations.unwrap_or(if only_classes { 300 } else { 1400 });
    let Schedule { first_steps, stages } = Schedule::new(loss.rows.len(), limit);
    let first = Loss { rows: &loss.rows[..loss.rows.len().min(FIRST_ROWS)], ..loss };
    let affordable = START_WORK / (first.rows.len() * given.len()).saturating_mul(first_steps);
    let starts = options.starts.unwrap_or(affordable.clamp(1, 8));
    // Every start and every stage is about the same work.
    let parts = starts as f64 + stages.len() as f64;
    let part = |done: usize| move |fraction: f64| watch((done as f64 + fraction) / parts);

    let mut best = Found { loss: f64::INFINITY, ..Found::default() };
    for start in 0..starts {
        let mut weights = loss.wiring.random(rng);
        if start == 0 {
            for (weight, given) in weights.iter_mut().zip(&given) {
                *weight = (1.0 - JITTER) * given + JITTER * *weight;
            }
        }
        let found = descend(first, Found { weights, ..Found::default() }, first_steps, &part(start))?;
        best = Found { starts: start + 1, ..if start == 0 || found.loss < best.loss { found } else { best } };
        if best.loss < PERFECT {
            break;
        }
    }
    for (stage, &(rows, steps)) in stages.iter().enumerate() {
        best = descend(Loss { rows: &loss.rows[..rows], ..loss }, best, steps, &part(starts + stage))?;
    }
    while best.max_load > loss.cap && loss.penalty < MAX_PENALTY && best.history.len() < limit {
        loss.penalty *= PENALTY_GROWTH;
        // Most of the steps that are left are kept back, in case the penalty is still too low.
        let steps =
            (limit - best.history.len()).div_ceil(3).min(stages.last().map_or(limit, |stage| stage.1.max(1)));
        best = descend(loss, best, steps, &|_| watch(1.0))?;
    }
    Ok(best)
}

/// How the limit on the steps is shared among the phases.
struct Schedule {
    /// The steps of each start.
    first_steps: usize,
    /// The rows and the steps of each stage of the second phase.
    stages: Vec<(usize, usize)>,
}

impl Schedule {
    /// A quarter of the steps is left for the third phase. The second takes at most half of the rest.
    fn new(all_rows: usize, limit: usize) -> Self {
        let available = limit - limit / 4;
        let (mut rows, mut steps, mut stages) = (FIRST_ROWS, available, Vec::new());
        while rows < all_rows {
            (rows, steps) = (all_rows.min(rows * GROWTH), (steps / GROWTH).max(FEWEST_STEPS));
            stages.push((rows, steps));
        }
        let most = available / 2 / stages.len().max(1);
        stages.iter_mut().for_each(|(_, steps)| *steps = most.min(*steps));
        Self { first_steps: available - stages.iter().map(|(_, steps)| steps).sum::<usize>(), stages }
    }
}

/// Takes up to `steps` quasi-Newton steps from the weights in `from`.
fn descend(loss: Loss, mut from: Found, steps: usize, watch: Watch) -> Result<Found, Error> {
    let bounds = loss.wiring.bounds();
    let start = from
        .weights
        .iter()
        .zip(&bounds[0])
        .zip(&bounds[1])
        .map(|((x, &low), &high)| x.clamp(low, high))
        .collect();
    from.loss = f64::INFINITY;
    let best = RefCell::new(from);
    let problem = Problem { objective: loss.prepare(), bounds, best: &best, watch, done: 0.0.into() };
    let solver = Lbfgsb::new().with_m_capacity(12);
    let mut stepper =
        Executor::new(&problem, solver, FirstOrderState::new(start)).max_iter(steps as u64).into_stepper()?;
    while let StepOutcome::Continue = stepper.step()? {
        let mut best = best.borrow_mut();
        let reached = best.loss;
        best.history.push(reached);
        problem.done.set(stepper.iter() as f64 / steps as f64);
    }
    Ok(best.take())
}

impl From<ConstraintSolveError<Error>> for Error {
    fn from(error: ConstraintSolveError<Error>) -> Self {
        match error {
            ConstraintSolveError::Evaluation(error) => error,
            other => Self::Search(other.to_string()),
        }
    }
}

/// The loss as the optimizer sees it. It remembers its best point, however the search ends.
struct Problem<'a> {
    objective: Objective<'a>,
    bounds: [Vec<f64>; 2],
    best: &'a RefCell<Found>,
    watch: Watch<'a>,
    done: std::cell::Cell<f64>,
}

impl basin::Constraints for &Problem<'_> {
    type Set = ConstraintSet<BoxBounds<Vec<f64>>>;

    fn constraints(&self) -> <Self::Set as ConstraintDescription>::Borrowed<'_> {
        ConstraintSet::new().with_bounds(BoxBounds::new(Some(&self.bounds[0]), Some(&self.bounds[1])))
    }
}

impl basin::CostFunction for &Problem<'_> {
    type Param = Vec<f64>;
    type Output = f64;
    type Error = Error;

    fn cost(&self, weights: &Vec<f64>) -> Result<f64, Error> {
        Ok(basin::Gradient::cost_and_gradient(self, weights)?.0)
    }
}

impl basin::Gradient for &Problem<'_> {
    type Gradient = Vec<f64>;

    fn gradient(&self, weights: &Vec<f64>) -> Result<Vec<f64>, Error> {
        Ok(self.cost_and_gradient(weights)?.1)
    }

    fn cost_and_gradient(&self, weights: &Vec<f64>) -> Result<(f64, Vec<f64>), Error> {
        let (watch, done) = (self.watch, self.done.get());
        let Evaluation { loss, gradient, max_load } = self.objective.evaluate(weights, &|| watch(done))?;
        let mut best = self.best.borrow_mut();
        if loss < best.loss {
            (best.loss, best.max_load) = (loss, max_load);
            best.weights = weights.iter().map(|weight| weight.max(0.0)).collect();
        }
        Ok((loss, gradient))
    }
}
