//! The long-run law of a chain, reducible or not.

use super::{Chain, normalize};
use crate::{
    Error,
    graph::{Components, reach},
    sparse::{Matrix, System, add},
    sum::Sum,
};

/// The most multiplications and the most stored numbers for which elimination is used.
const ELIMINATION_LIMITS: (usize, usize) = (300_000_000, 12_000_000);

/// The long-run law of a chain.
#[derive(Debug, Clone, PartialEq)]
pub struct Stationary {
    /// The share of time in each state.
    pub law: Vec<f64>,
    /// An estimate of the summed errors of the probabilities.
    pub error: f64,
}

impl Chain {
    /// The law that the chain tends to from the law `start`. If it can end in several closed classes,
    /// this is the mixture of their laws, by the chance of ending in each.
    ///
    /// # Errors
    /// [`Error::Unconverged`], if a chain too wide for elimination defeats the iterative solver.
    pub fn stationary(&self, start: &[f64]) -> Result<Stationary, Error> {
        let classes = self.closed_classes(start);
        let shares = match classes.len() {
            1 => Stationary { law: vec![1.0], error: 0.0 },
            _ => self.absorption(start, &classes)?,
        };
        let mut whole = Stationary { law: vec![0.0; self.states()], error: shares.error };
        for (class, share) in classes.iter().zip(shares.law) {
            let moves = class.iter().enumerate().flat_map(|(from, &state)| {
                let row = self.rates.row(state);
                row.map(move |(to, rate)| (from, class.partition_point(|&other| other < to), rate))
            });
            let part = Self::new(class.len(), moves).irreducible()?;
            class.iter().zip(part.law).for_each(|(&state, p)| whole.law[state] = share * p);
            whole.error += share * part.error;
        }
        Ok(whole)
    }

    /// The sets of states, each in order, in which the chain may end up from the law `start`.
    /// With more than one, a single long run does not show the stationary law.
    pub(crate) fn closed_classes(&self, start: &[f64]) -> Vec<Vec<usize>> {
        let (components, reached) =
            (Components::new(self.states(), |s| self.successors(s)), self.reached(start));
        let labels = components.labels();
        let stays = |&state: &u32| {
            self.successors(state as usize).all(|to| labels[to as usize] == labels[state as usize])
        };
        let closed =
            components.iter().filter(|members| reached[members[0] as usize] && members.iter().all(stays));
        let sorted = closed.map(|members| {
            let mut class: Vec<_> = members.iter().map(|&state| state as usize).collect();
            class.sort_unstable();
            class
        });
        sorted.collect()
    }

    fn successors(&self, state: usize) -> impl Iterator<Item = u32> {
        self.rates.row(state).map(|(to, _)| to as u32)
    }

    fn reached(&self, start: &[f64]) -> Vec<bool> {
        reach(self.states(), (0..start.len()).filter(|&state| start[state] > 0.0), |s| self.successors(s))
    }

    /// The chance of ending in each class. Shrink each to one state that starts the chain afresh,
    /// through state 0: the result is irreducible, and visits those states in these proportions.
    fn absorption(&self, start: &[f64], classes: &[Vec<usize>]) -> Result<Stationary, Error> {
        let (mut places, reached) = (vec![0; self.states()], self.reached(start));
        for (index, class) in classes.iter().enumerate() {
            class.iter().for_each(|&state| places[state] = 1 + index);
        }
        let passing: Vec<_> = (0..self.states()).filter(|&s| reached[s] && places[s] == 0).collect();
        passing.iter().zip(1 + classes.len()..).for_each(|(&state, place)| places[state] = place);

        let (places, exits) = (&places, &self.exits());
        let starts = start.iter().zip(places).map(|(&probability, &place)| (0, place, probability));
        let returns = (1..=classes.len()).map(|place| (place, 0, 1.0));
        let jumps = passing.iter().flat_map(|&from| {
            self.rates.row(from).map(move |(to, rate)| (places[from], places[to], rate / exits[from]))
        });
        let visits =
            Self::new(1 + classes.len() + passing.len(), starts.chain(returns).chain(jumps)).irreducible()?;
        let mut law = visits.law[1..=classes.len()].to_vec();
        normalize(&mut law);
        Ok(Stationary { law, error: visits.error })
    }

    fn irreducible(&self) -> Result<Stationary, Error> {
        let (below, above) = self.rates.band();
        let work = self.states().saturating_mul(below).saturating_mul(above);
        if work <= ELIMINATION_LIMITS.0 && self.states() * (below + above) <= ELIMINATION_LIMITS.1 {
            let law = self.eliminate(below, above);
            if law.iter().all(|probability| probability.is_finite()) {
                return Ok(Stationary { law, error: f64::EPSILON * (self.states() as f64).sqrt() });
            }
        }
        self.iterate()
    }

    /// The elimination of Grassmann, Taksar and Heyman, within the band. It never subtracts, so each
    /// probability has a small relative error however far apart the rates are.
    fn eliminate(&self, below: usize, above: usize) -> Vec<f64> {
        let (states, width) = (self.states(), below + above + 1);
        let at = |from: usize, to: usize| from * width + below + to - from;
        let (mut band, mut exits) = (vec![0.0; states * width], vec![0.0; states]);
        self.rates.entries().for_each(|(from, to, rate)| band[at(from, to)] = rate);
        for last in (1..states).rev() {
            let first = last.saturating_sub(below);
            let (kept, removed) = band.split_at_mut(at(last, first));
            let onward = &removed[..last - first];
            exits[last] = onward.iter().sum();
            for from in last.saturating_sub(above)..last {
                let share = kept[at(from, last)] / exits[last];
                if share > 0.0 {
                    add(&mut kept[at(from, first)..], share, onward);
                }
            }
        }
        let (mut law, mut negligible) = (vec![1.0; states], 0);
        for state in 1..states {
            let sources = state.saturating_sub(above)..state;
            law[state] = sources.map(|from| law[from] * band[at(from, state)]).sum::<f64>() / exits[state];
            // A chain that drifts away from state 0 would overflow.
            if law[state] > 1e50 {
                normalize(&mut law[negligible..=state]);
                negligible += law[negligible..].iter().take_while(|&&p| p == 0.0).count();
            }
        }
        normalize(&mut law);
        law
    }

    /// Corrects a guess by solving the singular balance equations, until the correction is negligible.
    fn iterate(&self) -> Result<Stationary, Error> {
        let (states, exits) = (self.states(), self.exits());
        let inflows =
            self.rates.entries().map(|(from, to, rate)| (to as u32, from as u32, -rate / exits[to]));
        let diagonal = (0..states as u32).map(|state| (state, state, 1.0));
        let system = System::new(Matrix::new(states, inflows.chain(diagonal).collect()));

        let (mut law, mut error) = (vec![1.0 / states as f64; states], f64::INFINITY);
        for _ in 0..8 {
            let (correction, residual) = system.solve(self.imbalance(&law, &exits));
            let mut next: Vec<_> = law.iter().zip(correction).map(|(p, change)| p + change).collect();
            normalize(&mut next);
            next.iter_mut().for_each(|probability| *probability = probability.max(0.0));
            error = next.iter().zip(&law).map(|(a, b)| (a - b).abs()).sum();
            law = next;
            if error < 1e-10 && residual < 0.1 {
                normalize(&mut law);
                return Ok(Stationary { law, error });
            }
        }
        Err(Error::Unconverged { residual: error })
    }

    /// The net flow into each state, over its rate of exit. Each flow is added and subtracted without
    /// rounding, so the equations for the correction stay consistent however small this gets.
    fn imbalance(&self, law: &[f64], exits: &[f64]) -> Vec<f64> {
        let mut sums = vec![Sum::default(); law.len()];
        for (from, to, rate) in self.rates.entries() {
            sums[to].add(law[from] * rate);
            sums[from].add(-law[from] * rate);
        }
        sums.iter().zip(exits).map(|(sum, exit)| sum.value() / exit).collect()
    }
}
