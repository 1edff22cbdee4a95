//! Minimizing the loss with L-BFGS-B: several starts, more and more rows, and a stiffening load cap.

use super::{
    Error, Options,
    loss::{Evaluation, Loss, Objective},
};
use basin::{
    BoxBounds, ConstraintDescription, ConstraintSet, ConstraintSolveError, Executor, FirstOrderState, Lbfgsb,
    StepOutcome,
};
use rand_chacha::ChaCha8Rng;
use std::cell::RefCell;

/// The starts are tried on this many rows.
const FIRST_ROWS: usize = 2000;
/// Each later stage has this many times the rows, and this many times fewer steps.
const GROWTH: usize = 6;
/// The fewest steps of a later stage.
const FEWEST_STEPS: usize = 25;
/// By default, starts are added while rows × weights × steps × starts stays within this.
const START_WORK: usize = 4_000_000;
/// A loss below which another start could gain nothing that a simulation would show.
const PERFECT: f64 = 1e-8;

type Watch<'a> = &'a (dyn Fn(f64) -> bool + Sync);

/// The best weights found.
#[derive(Default)]
pub(super) struct Found {
    pub(super) weights: Vec<f64>,
    pub(super) history: Vec<f64>,
    pub(super) starts: usize,
    loss: f64,
    max_load: f64,
}

pub(super) fn search(
    mut loss: Loss,
    given: Vec<f64>,
    options: &Options,
    rng: &mut ChaCha8Rng,
    watch: Watch,
) -> Result<Found, Error> {
    let only_classes = loss.schema.targets.iter().all(|target| !target.classes.is_empty());
    let steps = options.iterations.unwrap_or(if only_classes { 200 } else { 1000 });
    let first = Loss { rows: &loss.rows[..loss.rows.len().min(FIRST_ROWS)], ..loss };
    let affordable = START_WORK / (first.rows.len() * given.len()).saturating_mul(steps);
    let starts = options.starts.unwrap_or(affordable.clamp(1, 8));
    let stages = later_stages(loss.rows.len(), steps);
    // Every start and every stage is about the same work.
    let parts = starts as f64 + stages.len() as f64;
    let part = |done: usize| move |fraction: f64| watch((done as f64 + fraction) / parts);

    let mut best = Found { loss: f64::INFINITY, ..Found::default() };
    for start in 0..starts {
        let mut weights = loss.wiring.random(rng);
        if start == 0 {
            // A little noise parts neurons that the scenario gave the same weights.
            weights
                .iter_mut()
                .zip(&given)
                .for_each(|(weight, given)| *weight = 0.98 * given + 0.02 * *weight);
        }
        let found = descend(first, Found { weights, ..Found::default() }, steps, &part(start))?;
        best = Found { starts: start + 1, ..if start == 0 || found.loss < best.loss { found } else { best } };
        if best.loss < PERFECT {
            break;
        }
    }
    for (stage, &(rows, steps)) in stages.iter().enumerate() {
        best = descend(Loss { rows: &loss.rows[..rows], ..loss }, best, steps, &part(starts + stage))?;
    }
    let last_steps = stages.last().map_or(steps / GROWTH, |stage| stage.1).max(FEWEST_STEPS);
    while best.max_load > loss.cap && loss.penalty < 1e9 {
        loss.penalty *= 30.0;
        best = descend(loss, best, last_steps, &|_| watch(1.0))?;
    }
    Ok(best)
}

/// The rows and the steps of each stage after the first.
fn later_stages(all: usize, mut steps: usize) -> Vec<(usize, usize)> {
    let (mut rows, mut stages) = (FIRST_ROWS, Vec::new());
    while rows < all {
        (rows, steps) = (all.min(rows * GROWTH), (steps / GROWTH).max(FEWEST_STEPS.min(steps)));
        stages.push((rows, steps));
    }
    stages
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
            other => spikewalk_analytic::Error::Inapplicable(other.to_string()).into(),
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
