//! The stationary law of a chain that is too wide for elimination, by iterative refinement.

use super::{
    chain::{Chain, Means},
    work::Work,
};
use crate::{
    error::Error,
    sparse::{Matrix, System},
    sum::Sum,
    vector::{UNDERFLOW, greatest_change, normalize},
};

/// The relative error in the means at which refinement stops.
const TOLERANCE: f64 = 1e-9;
/// The most corrections of one guess.
const MAX_CORRECTIONS: usize = 30;
/// The share by which the solution is disturbed, to see whether refinement finds it again.
const DISTURBANCE: f64 = 1e-2;
/// One correction can be relied on to resolve probabilities this much smaller than those known before.
const RESOLUTION: f64 = 1e-8;

/// The stationary law of an irreducible chain, and the relative error of its `means`.
///
/// Small corrections do not prove that a law is right: if the chain passes very rarely between two sets of
/// states, any division of the probability between them nearly balances. So the solution is disturbed and
/// refined again, and it counts only if it comes back.
pub(super) fn iterate(chain: &Chain, means: Means, work: &mut Work) -> Result<(Vec<f64>, f64), Error> {
    let (states, exit_rates) = (chain.states(), chain.exit_rates());
    let inflows =
        chain.rates.entries().map(|(from, to, rate)| (to as u32, from as u32, rate / exit_rates[to]));
    let mut solver = Solver {
        chain,
        inflows: Matrix::new(states, inflows.collect()),
        exit_rates,
        law: vec![1.0 / states as f64; states],
        floor: 1.0,
    };

    let (mut found, mut change) = (means(&solver.law), f64::INFINITY);
    for _ in 0..MAX_CORRECTIONS {
        solver.correct(work)?;
        let before = std::mem::replace(&mut found, means(&solver.law));
        change = greatest_change(&found, &before);
        let smallest = found.iter().copied().filter(|&mean| mean > UNDERFLOW).fold(1.0, f64::min);
        let resolved = solver.floor <= 1e3 * smallest;
        if change.is_nan() || (resolved && change < TOLERANCE) {
            break;
        }
        if !resolved {
            solver.floor = smallest.max(RESOLUTION * solver.floor);
        }
    }
    if change < TOLERANCE {
        // States are in breadth-first order, so this tilts the law away from the start.
        let tilt = |state: usize| 1.0 + DISTURBANCE * ((state + 1) as f64).ln();
        solver.law.iter_mut().enumerate().for_each(|(state, probability)| *probability *= tilt(state));
        for _ in 0..3 {
            solver.correct(work)?;
            change = greatest_change(&found, &means(&solver.law));
            if change < TOLERANCE {
                return Ok((solver.law, change));
            }
        }
    }
    Err(Error::Unconverged { residual: change })
}

struct Solver<'a> {
    chain: &'a Chain,
    exit_rates: Vec<f64>,
    /// The rates into each row from each column, over the row's exit rate. The law is its fixed point.
    inflows: Matrix,
    law: Vec<f64>,
    /// Each probability is corrected relative to itself or to this, whichever is more.
    floor: f64,
}

impl Solver<'_> {
    /// Solves the balance equations, which are singular, for a correction to the law.
    fn correct(&mut self, work: &mut Work) -> Result<(), Error> {
        let (states, entries) = (self.law.len(), self.inflows.entry_count());
        work.spend(entries * Work::TRANSITION / 2)?;
        let scales: Vec<f64> = self.law.iter().map(|probability| probability.max(self.floor)).collect();
        let scaled = self
            .inflows
            .entries()
            .map(|(to, from, share)| (to as u32, from as u32, -share * (scales[from] / scales[to])));
        let diagonal = (0..states as u32).map(|state| (state, state, 1.0));
        let system = System::new(Matrix::new(states, scaled.chain(diagonal).collect()));
        let right = self.imbalance().zip(&scales).map(|(surplus, scale)| surplus / scale).collect();

        // An iteration has two products and two substitutions, and about as much work on vectors.
        let (cost, mut paid) = (4 * Work::SPARSE_ENTRY * (entries + 5 * states), Ok(()));
        let (correction, _) = system.solve_while(right, || {
            paid = work.spend(cost);
            paid.is_ok()
        });
        paid?;
        for ((probability, change), scale) in self.law.iter_mut().zip(correction).zip(scales) {
            *probability += change * scale;
        }
        // The correction may hold any multiple of the solution, a negative one too, so the sign comes first.
        normalize(&mut self.law);
        self.law.iter_mut().for_each(|probability| *probability = probability.max(0.0));
        // A Gauss–Seidel sweep subtracts nothing, and so restores probabilities that drowned in rounding.
        for state in 0..states {
            self.law[state] = self.inflows.row(state).map(|(from, share)| share * self.law[from]).sum();
        }
        normalize(&mut self.law);
        Ok(())
    }

    /// The net flow into each state, over its exit rate. Each flow is added and subtracted without
    /// rounding, so the equations for the correction stay consistent however small this gets.
    fn imbalance(&self) -> impl Iterator<Item = f64> {
        let mut sums = vec![Sum::default(); self.law.len()];
        for (from, to, rate) in self.chain.rates.entries() {
            sums[to].add(self.law[from] * rate);
            sums[from].add(-self.law[from] * rate);
        }
        sums.into_iter().zip(&self.exit_rates).map(|(sum, exit_rate)| sum.value() / exit_rate)
    }
}
