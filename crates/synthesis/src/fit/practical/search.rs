//! The search for the window, and the steps within each window.

use super::{
    atom::{Atom, Dictionary},
    program::{Aim, Program, Window},
    working_set::{Mixture, WorkingSet},
};
use crate::fit::{
    Error, Watch,
    design::{LOAD, variance},
    domain::{Survey, peak},
};
use std::cell::Cell;

/// A search takes no more steps after this much work, which is some seconds' worth. Counting
/// arithmetic, not time, keeps the result the same on every machine.
const PATIENCE: f64 = 1e10;
/// A cost so low that a simpler net is worth more: a million events for a standard error of 1%.
const CHEAP: f64 = 100.0;

/// A window as two numbers in which equal moves matter about equally.
type Place = [f64; 2];

fn window([height, pedestal]: Place) -> Window {
    Window { top: height.exp(), pedestal: pedestal.sinh() / 16.0 }
}

/// A fit of a function that runs from 0 to 1.
pub(super) struct Search<'a> {
    pub survey: Survey,
    pub anchors: &'a [usize],
    pub dictionary: &'a Dictionary,
    pub tolerance: f64,
    /// The events allowed for a standard error of 1.
    pub budget: f64,
    pub watch: &'a Watch<'a>,
    /// A rough count of the arithmetic so far.
    pub work: Cell<f64>,
}

/// A mixture in a window, with figures that were computed from its weights alone.
#[derive(Clone)]
pub(super) struct Trial {
    place: Place,
    pub mixture: Mixture,
    working_set: WorkingSet,
    gaps: Vec<f64>,
    fitted: Vec<f64>,
    error: f64,
    cost: f64,
    /// Lower is better. Above 0 it is the logarithm of the squared error against the tolerance. Once
    /// every limit is met it is that of the cost against the budget.
    pub score: f64,
}

impl Trial {
    pub(super) fn window(&self) -> Window {
        window(self.place)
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
    /// The best of a coarse scan of the windows.
    pub(super) fn scan(&self) -> Result<Trial, Error> {
        let mut best = Trial {
            place: [0.0; 2],
            mixture: Mixture::default(),
            working_set: WorkingSet::new(),
            gaps: vec![1.0; self.survey.values.len()],
            fitted: self.survey.values.clone(),
            error: 0.1,
            cost: self.budget.min(1e12),
            score: f64::INFINITY,
        };
        for place in [[-3.0, 0.0], [-1.0, 0.0], [0.7, 0.0], [2.0, 0.0], [2.0, 2.0], [0.0, 2.0], [-2.0, 2.0]] {
            self.try_window(&mut best, place)?;
        }
        // A high pedestal lets the atoms cancel, and so follow any shape, but costs its square.
        for pedestal in [4.0, 6.0, 8.0, 10.0, 12.0, 14.0] {
            if !best.meets_limits() && 30.0 * window([0.0, pedestal]).pedestal.powi(2) < self.budget {
                self.try_window(&mut best, [0.0, pedestal])?;
            }
        }
        Ok(best)
    }

    /// Moves the window for as long as that helps, by a compass search with these strides.
    pub(super) fn descend(&self, mut best: Trial, strides: &[f64]) -> Result<Trial, Error> {
        for stride in strides {
            // A higher pedestal suits a lower top, so the compass has that diagonal too.
            let mut compass = [[1.0, 0.0], [0.0, -1.0], [-1.0, 1.0], [-1.0, 0.0], [0.0, 1.0], [1.0, -1.0]];
            let (mut failures, mut moves) = (0, 0);
            while failures < compass.len() && moves < 8 {
                let place = [0, 1].map(|axis| best.place[axis] + stride * compass[0][axis]);
                let inside = (-4.0..=3.5).contains(&place[0]) && (-2.5..=15.0).contains(&place[1]);
                if inside && self.try_window(&mut best, place)? {
                    (failures, moves) = (0, moves + 1);
                } else {
                    failures += 1;
                    compass.rotate_left(1);
                }
            }
        }
        Ok(best)
    }

    /// Trades a few more events for fewer chains, dropping the lightest first, if the tolerance is met.
    pub(super) fn prune(&self, trial: Trial) -> Result<Trial, Error> {
        if !trial.meets_limits() {
            return Ok(trial);
        }
        let cost = (1.5 * trial.cost).max(CHEAP).min(0.995 * self.budget);
        let mut lightest = trial.mixture.columns.clone();
        lightest.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut best = trial;
        for (column, _) in lightest.iter().filter(|(column, _)| !column.atom.factors.is_empty()) {
            if self.work.get() < PATIENCE
                && best.mixture.columns.iter().any(|(used, _)| used.atom == column.atom)
            {
                // The margin is for what a finer grid will find.
                let good = |next: &Trial| next.meets_limits() && next.error < 0.9 * self.tolerance;
                best = self.refit(&best, cost, Some(&column.atom))?.filter(good).unwrap_or(best);
            }
        }
        Ok(best)
    }

    /// Fits again in the same window, on a survey that begins with the points of the trial's.
    pub(super) fn polish(&self, trial: Trial) -> Result<Trial, Error> {
        let (place, met) = (trial.place, trial.meets_limits());
        let mut best = self.judge(place, trial.mixture, trial.working_set);
        if met && let Some(next) = self.refit(&best, trial.cost, None)?.filter(Trial::meets_limits) {
            return Ok(next);
        }
        for _ in 0..2 {
            if !best.meets_limits() {
                self.try_window(&mut best, place)?;
            }
        }
        Ok(best)
    }

    /// Steps from `best` in another window, and replaces it if that does better. True if by much.
    fn try_window(&self, best: &mut Trial, place: Place) -> Result<bool, Error> {
        let (to_beat, mut last) = (best.score, best.clone());
        for step in 0..4 {
            if self.work.get() > PATIENCE && to_beat.is_finite() {
                break;
            }
            let Some(next) = self.advance(&last, place)? else { break };
            // The first step starts from another window's gaps, so it always gets a second.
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

    /// A step that may take on new atoms. It lowers the error, or the cost once the tolerance is in reach.
    fn advance(&self, last: &Trial, place: Place) -> Result<Option<Trial>, Error> {
        let miss = (last.error / self.tolerance).max(1.0);
        let program = if miss < 3.0 && last.cost * miss * miss < self.budget {
            Program { aim: Aim::Cost, error: 0.99 * self.tolerance, ..self.program(last, place, last.cost) }
        } else {
            self.program(last, place, (0.995 * self.budget).min(1e3 * last.cost.max(CHEAP)))
        };
        self.step(&program, place, last.working_set.clone(), Some(self.dictionary))
    }

    /// A step that lowers the error at this cost, with no chains but those in use, and maybe one fewer.
    fn refit(&self, last: &Trial, cost: f64, dropped: Option<&Atom>) -> Result<Option<Trial>, Error> {
        let used = last.mixture.columns.iter().map(|(column, _)| &column.atom);
        let bare = self.dictionary.stock.iter().filter(|atom| atom.factors.is_empty());
        let working_set = last.working_set.with_only(used.chain(bare).filter(|&atom| Some(atom) != dropped));
        self.step(&self.program(last, last.place, cost), last.place, working_set, None)
    }

    fn program<'a>(&'a self, last: &'a Trial, place: Place, cost: f64) -> Program<'a> {
        Program {
            survey: &self.survey,
            anchors: self.anchors,
            window: window(place),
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
        place: Place,
        mut working_set: WorkingSet,
        dictionary: Option<&Dictionary>,
    ) -> Result<Option<Trial>, Error> {
        let mixture = working_set.solve(program, dictionary, self.watch, &self.work)?;
        let trial = mixture.map(|mixture| self.judge(place, mixture, working_set));
        Ok(trial.filter(|trial| trial.score.is_finite()))
    }

    fn judge(&self, place: Place, mixture: Mixture, working_set: WorkingSet) -> Trial {
        let (window, flows) = (window(place), mixture.flows(&self.survey.points));
        let potentials = || flows.iter().map(|at| at.fill / (at.drain - at.fill));
        let load = peak(flows.iter().map(|at| at.fill / at.drain)).1;
        let costs = flows.iter().zip(potentials()).map(|(at, potential)| {
            (at.traffic + mixture.extras.rate * at.fill / at.drain) * variance(potential) / at.drain
        });
        let cost = peak(costs).1 * window.scale().powi(2);
        let fitted: Vec<_> =
            potentials().map(|potential| window.scale() * potential - window.pedestal).collect();
        let error = self.survey.worst(&fitted).1;

        let (miss, spent) = ((error / self.tolerance).ln(), (cost / self.budget).ln());
        let overload = 1e3 * (load - LOAD - 5e-4).max(0.0);
        let score = if load >= 1.0 {
            f64::INFINITY
        } else if miss <= 0.0 && spent <= 0.0 && overload == 0.0 {
            spent
        } else {
            2.0 * miss.max(0.0) + 6.0 * spent.max(0.0) + overload
        };
        let gaps = flows.iter().map(|at| at.drain - at.fill).collect();
        Trial { place, mixture, working_set, gaps, fitted, error, cost, score }
    }
}
