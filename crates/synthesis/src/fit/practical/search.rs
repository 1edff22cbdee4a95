//! The search for the best scaling, and the steps of the linear program for each scaling that it tries.

use super::{
    atom::{Atom, Dictionary},
    program::{Aim, Program, Scaling},
    working_set::{Mixture, WorkingSet},
};
use crate::fit::design::{LOAD, variance};
use crate::fit::error::Error;
use crate::fit::points::{Tabulation, argmax};
use crate::fit::progress::Progress;
use std::cell::Cell;

/// A search stops after this many arithmetic operations, which take some seconds. Counting operations instead
/// of time gives the same result on every machine.
const MAX_WORK: f64 = 1e10;
/// Below this cost, a net with fewer chains is preferred to a cheaper one. It is a million events for a
/// standard error of 1% of the function's range.
const CHEAP: f64 = 100.0;

/// A scaling as two coordinates, transformed so that equal steps in either have a similar effect.
type Coordinates = [f64; 2];

fn scaling([height, offset]: Coordinates) -> Scaling {
    Scaling { top: height.exp(), offset: offset.sinh() / 16.0 }
}

/// A fit of a function that runs from 0 to 1.
pub(super) struct Search<'a> {
    pub tabulation: Tabulation,
    pub anchors: &'a [usize],
    pub dictionary: &'a Dictionary,
    pub tolerance: f64,
    /// The events allowed for a standard error of 1.
    pub budget: f64,
    pub progress: &'a Progress<'a>,
    /// A rough count of the arithmetic so far.
    pub work: Cell<f64>,
}

/// A mixture of atoms and a scaling, with the error and the cost that they really have.
#[derive(Clone)]
pub(super) struct Trial {
    coordinates: Coordinates,
    pub mixture: Mixture,
    working_set: WorkingSet,
    gaps: Vec<f64>,
    fitted: Vec<f64>,
    error: f64,
    cost: f64,
    /// Lower is better. While a limit is exceeded the score is positive: the logarithm of (error/tolerance)²,
    /// plus penalties for excess cost and load. Once all limits are met it is the logarithm of cost/budget,
    /// which is 0 or less.
    pub score: f64,
}

impl Trial {
    pub(super) fn scaling(&self) -> Scaling {
        scaling(self.coordinates)
    }

    fn meets_limits(&self) -> bool {
        self.score <= 0.0
    }

    /// A gain in the score that is worth more work: 1% of the error, or 10% of the cost.
    fn worthwhile(&self) -> f64 {
        if self.meets_limits() { 0.1 } else { 0.02 }
    }
}

impl Search<'_> {
    /// The best trial from a coarse scan of the scalings.
    pub(super) fn scan(&self) -> Result<Trial, Error> {
        let mut best = Trial {
            coordinates: [0.0; 2],
            mixture: Mixture::default(),
            working_set: WorkingSet::new(),
            gaps: vec![1.0; self.tabulation.values.len()],
            fitted: self.tabulation.values.clone(),
            error: 0.1,
            cost: self.budget.min(1e12),
            score: f64::INFINITY,
        };
        for coordinates in
            [[-3.0, 0.0], [-1.0, 0.0], [0.7, 0.0], [2.0, 0.0], [2.0, 2.0], [0.0, 2.0], [-2.0, 2.0]]
        {
            self.try_scaling(&mut best, coordinates)?;
        }
        // A large offset lets large atoms cancel, so that they can follow any shape. But the cost grows with
        // the square of the offset.
        for offset in [4.0, 6.0, 8.0, 10.0, 12.0, 14.0] {
            if !best.meets_limits() && 30.0 * scaling([0.0, offset]).offset.powi(2) < self.budget {
                self.try_scaling(&mut best, [0.0, offset])?;
            }
        }
        Ok(best)
    }

    /// Changes the scaling for as long as that helps, by a compass search with each of these step sizes in
    /// turn.
    pub(super) fn descend(&self, mut best: Trial, strides: &[f64]) -> Result<Trial, Error> {
        for stride in strides {
            // A larger offset works best with a lower top potential, so that diagonal is searched too.
            let mut compass = [[1.0, 0.0], [0.0, -1.0], [-1.0, 1.0], [-1.0, 0.0], [0.0, 1.0], [1.0, -1.0]];
            let (mut failures, mut moves) = (0, 0);
            while failures < compass.len() && moves < 8 {
                let coordinates = [0, 1].map(|axis| best.coordinates[axis] + stride * compass[0][axis]);
                let inside =
                    (-4.0..=3.5).contains(&coordinates[0]) && (-2.5..=15.0).contains(&coordinates[1]);
                if inside && self.try_scaling(&mut best, coordinates)? {
                    (failures, moves) = (0, moves + 1);
                } else {
                    failures += 1;
                    compass.rotate_left(1);
                }
            }
        }
        Ok(best)
    }

    /// If the tolerance is met, accepts a slightly higher cost in exchange for fewer chains. It tries to drop
    /// the chains in order of increasing weight.
    pub(super) fn prune(&self, trial: Trial) -> Result<Trial, Error> {
        if !trial.meets_limits() {
            return Ok(trial);
        }
        let cost = (1.5 * trial.cost).max(CHEAP).min(0.995 * self.budget);
        let mut lightest = trial.mixture.columns.clone();
        lightest.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut best = trial;
        for (column, _) in lightest.iter().filter(|(column, _)| !column.atom.factors.is_empty()) {
            if self.work.get() < MAX_WORK
                && best.mixture.columns.iter().any(|(used, _)| used.atom == column.atom)
            {
                // The margin allows for the larger error that the fine grid will find.
                let good = |next: &Trial| next.meets_limits() && next.error < 0.9 * self.tolerance;
                best = self.refit(&best, cost, Some(&column.atom))?.filter(good).unwrap_or(best);
            }
        }
        Ok(best)
    }

    /// Fits again with the same scaling, on more points. They must begin with the points on which `trial` was
    /// fitted.
    pub(super) fn polish(&self, trial: Trial) -> Result<Trial, Error> {
        let (coordinates, met) = (trial.coordinates, trial.meets_limits());
        let mut best = self.judge(coordinates, trial.mixture, trial.working_set);
        if met && let Some(next) = self.refit(&best, trial.cost, None)?.filter(Trial::meets_limits) {
            return Ok(next);
        }
        for _ in 0..2 {
            if !best.meets_limits() {
                self.try_scaling(&mut best, coordinates)?;
            }
        }
        Ok(best)
    }

    /// Takes a few steps from `best` with another scaling, and replaces `best` if they do better. Returns
    /// whether the gain was worthwhile.
    fn try_scaling(&self, best: &mut Trial, coordinates: Coordinates) -> Result<bool, Error> {
        let (to_beat, mut last) = (best.score, best.clone());
        for step in 0..4 {
            if self.work.get() > MAX_WORK && to_beat.is_finite() {
                break;
            }
            let Some(next) = self.advance(&last, coordinates)? else { break };
            // The first step uses the gaps of another scaling, so its gain says little. A second step always
            // follows.
            let gain = if step == 0 { f64::INFINITY } else { last.score - next.score };
            if next.score < best.score {
                *best = next.clone();
            }
            if gain.abs() < best.worthwhile() || next.score - 2.0 * gain > best.score {
                break;
            }
            last = next;
        }
        Ok(best.score < to_beat - best.worthwhile())
    }

    /// A step that may add new atoms. It lowers the error, or the cost once the error is close to the
    /// tolerance.
    fn advance(&self, last: &Trial, coordinates: Coordinates) -> Result<Option<Trial>, Error> {
        let miss = (last.error / self.tolerance).max(1.0);
        let program = if miss < 3.0 && last.cost * miss * miss < self.budget {
            Program {
                aim: Aim::Cost,
                error: 0.99 * self.tolerance,
                ..self.program(last, coordinates, last.cost)
            }
        } else {
            self.program(last, coordinates, (0.995 * self.budget).min(1e3 * last.cost.max(CHEAP)))
        };
        self.step(&program, coordinates, last.working_set.clone(), Some(self.dictionary))
    }

    /// A step that lowers the error within this cost. It uses only the chains that are already there, without
    /// the `dropped` one.
    fn refit(&self, last: &Trial, cost: f64, dropped: Option<&Atom>) -> Result<Option<Trial>, Error> {
        let used = last.mixture.columns.iter().map(|(column, _)| &column.atom);
        let bare = self.dictionary.initial.iter().filter(|atom| atom.factors.is_empty());
        let working_set = last.working_set.with_only(used.chain(bare).filter(|&atom| Some(atom) != dropped));
        self.step(&self.program(last, last.coordinates, cost), last.coordinates, working_set, None)
    }

    fn program<'a>(&'a self, last: &'a Trial, coordinates: Coordinates, cost: f64) -> Program<'a> {
        Program {
            tabulation: &self.tabulation,
            anchors: self.anchors,
            scaling: scaling(coordinates),
            aim: Aim::Error,
            error: last.error.clamp(self.tolerance, 0.5),
            cost,
            gaps: &last.gaps,
            fitted: &last.fitted,
        }
    }

    fn step(
        &self,
        program: &Program,
        coordinates: Coordinates,
        mut working_set: WorkingSet,
        dictionary: Option<&Dictionary>,
    ) -> Result<Option<Trial>, Error> {
        let mixture = working_set.solve(program, dictionary, self.progress, &self.work)?;
        let trial = mixture.map(|mixture| self.judge(coordinates, mixture, working_set));
        Ok(trial.filter(|trial| trial.score.is_finite()))
    }

    fn judge(&self, coordinates: Coordinates, mixture: Mixture, working_set: WorkingSet) -> Trial {
        let (scaling, flows) = (scaling(coordinates), mixture.flows(&self.tabulation.points));
        let potentials = || flows.iter().map(|at| at.excitation / (at.drain - at.excitation));
        let load = argmax(flows.iter().map(|at| at.excitation / at.drain)).1;
        let costs = flows.iter().zip(potentials()).map(|(at, potential)| {
            (at.traffic + mixture.scalars.rate * at.excitation / at.drain) * variance(potential) / at.drain
        });
        let cost = argmax(costs).1 * scaling.scale().powi(2);
        let fitted: Vec<_> =
            potentials().map(|potential| scaling.scale() * potential - scaling.offset).collect();
        let error = self.tabulation.worst(&fitted).1;

        let (miss, spent) = ((error / self.tolerance).ln(), (cost / self.budget).ln());
        let overload = 1e3 * (load - LOAD - 5e-4).max(0.0);
        let score = if load >= 1.0 {
            f64::INFINITY
        } else if miss <= 0.0 && spent <= 0.0 && overload == 0.0 {
            spent
        } else {
            2.0 * miss.max(0.0) + 6.0 * spent.max(0.0) + overload
        };
        let gaps = flows.iter().map(|at| at.drain - at.excitation).collect();
        Trial { coordinates, mixture, working_set, gaps, fitted, error, cost, score }
    }
}
