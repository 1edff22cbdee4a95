//! Finite continuous-time Markov chains: where they settle, and how they get there.
//!
//! ```
//! use spikewalk_analytic::markov::Chain;
//!
//! // A queue with room for two, served twice as fast as it is fed.
//! let (chain, states) = Chain::explore([0u32], 100, |&k, moves| {
//!     moves.extend((k < 2).then(|| (k + 1, 1.0)));
//!     moves.extend((k > 0).then(|| (k - 1, 2.0)));
//! })?;
//! let law = chain.stationary(&[1.0])?.law;
//! assert!(states == [0, 1, 2] && (law[0] - 4.0 / 7.0).abs() < 1e-15);
//! # Ok::<(), spikewalk_analytic::Error>(())
//! ```

mod stationary;
#[cfg(test)]
mod tests;

pub use stationary::Stationary;

use crate::{
    Error,
    sparse::{Matrix, add},
};
use hashbrown::HashMap;
use std::hash::Hash;

/// The most multiplications that one call of [`Chain::transient`] spends: a second or two.
pub const MAX_TRANSIENT_WORK: u64 = 1_500_000_000;

/// The mean number of jumps in one stretch of uniformization. Its exponential must not underflow.
const STRETCH: f64 = 500.0;

/// The multiplications spent so far on a transient.
#[derive(Debug, Default)]
pub(crate) struct Work(u64);

impl Work {
    pub(crate) fn spend(&mut self, multiplications: usize) -> Result<(), Error> {
        self.0 += multiplications as u64;
        if self.0 > MAX_TRANSIENT_WORK {
            return Err(Error::TooLarge { limit: MAX_TRANSIENT_WORK, what: "multiplications" });
        }
        Ok(())
    }
}

/// A chain on the states `0..states`.
///
/// A *law* is a probability for each state. One that is passed in may be short: the rest are 0.
#[derive(Debug, Clone)]
pub struct Chain {
    /// The rate from each row to each other column; all above 0.
    rates: Matrix,
}

impl Chain {
    /// The chain with these (from, to, rate) transitions. Repeats add; loops and zeros are dropped.
    ///
    /// # Panics
    /// If a transition names a state that does not exist.
    pub fn new(states: usize, transitions: impl IntoIterator<Item = (usize, usize, f64)>) -> Self {
        let real = transitions.into_iter().filter(|&(from, to, rate)| from != to && rate > 0.0);
        let entries = real.map(|(from, to, rate)| {
            assert!(from.max(to) < states, "a transition leaves the chain");
            (from as u32, to as u32, rate)
        });
        Self { rates: Matrix::new(states, entries.collect()) }
    }

    /// The chain on all that can be reached from `starts`, and its states in breadth-first order, the
    /// distinct `starts` first. `moves` lists a state's successors with their rates.
    ///
    /// # Errors
    /// [`Error::TooLarge`] as soon as there are more than `limit` states, or 32 transitions for each
    /// state allowed.
    pub fn explore<S: Clone + Eq + Hash>(
        starts: impl IntoIterator<Item = S>,
        limit: usize,
        mut moves: impl FnMut(&S, &mut Vec<(S, f64)>),
    ) -> Result<(Self, Vec<S>), Error> {
        let (mut states, mut indices) = (Vec::new(), HashMap::new());
        let mut index_of = |state: S, states: &mut Vec<S>| {
            *indices.entry(state).or_insert_with_key(|state| {
                states.push(state.clone());
                states.len() - 1
            })
        };
        for start in starts {
            index_of(start, &mut states);
        }
        let (mut transitions, mut successors, mut from) = (Vec::new(), Vec::new(), 0);
        while from < states.len() {
            moves(&states[from], &mut successors);
            for (state, rate) in successors.drain(..).filter(|successor| successor.1 > 0.0) {
                transitions.push((from, index_of(state, &mut states), rate));
            }
            let sizes = [
                (states.len(), limit, "states"),
                (transitions.len(), limit.saturating_mul(32), "transitions"),
            ];
            if let Some(&(_, limit, what)) = sizes.iter().find(|size| size.0 > size.1) {
                return Err(Error::TooLarge { limit: limit as u64, what });
            }
            from += 1;
        }
        Ok((Self::new(states.len(), transitions), states))
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.rates.size()
    }

    /// The total rate out of each state.
    fn exits(&self) -> Vec<f64> {
        (0..self.states()).map(|state| self.rates.row(state).map(|(_, rate)| rate).sum()).collect()
    }

    /// The law after `time`, by uniformization. Its total error is about 1e-12.
    ///
    /// # Errors
    /// [`Error::TooLarge`] if the law is still changing after [`MAX_TRANSIENT_WORK`].
    pub fn transient(&self, start: &[f64], time: f64) -> Result<Vec<f64>, Error> {
        self.advance(start, time, &mut Work::default())
    }

    /// [`Self::transient`] as one of several steps that share the limit on work.
    pub(crate) fn advance(&self, start: &[f64], time: f64, work: &mut Work) -> Result<Vec<f64>, Error> {
        let mut law = start.to_vec();
        law.resize(self.states(), 0.0);
        let exits = self.exits();
        let pace = exits.iter().copied().fold(0.0, f64::max);
        if pace * time <= 0.0 {
            return Ok(law);
        }
        let moves = self.rates.entries().map(|(from, to, rate)| (to as u32, from as u32, rate / pace));
        let stays = (0..).zip(&exits).map(|(state, exit)| (state, state, 1.0 - exit / pace));
        let jump = Matrix::new(self.states(), moves.chain(stays).collect());

        let mut jumps_left = pace * time;
        while jumps_left > 0.0 {
            let jumps = jumps_left.min(STRETCH);
            work.spend((jumps + 9.0 * jumps.sqrt() + 20.0) as usize * jump.entry_count())?;
            let later = poisson_mixture(&jump, &law, jumps);
            let change: f64 = later.iter().zip(&law).map(|(a, b)| (a - b).abs()).sum();
            (law, jumps_left) = (later, jumps_left - jumps);
            // No later stretch changes the law by more than this one did.
            if change * jumps_left / STRETCH < 1e-13 || (change < 1e-13 && self.has_settled(&law)?) {
                break;
            }
        }
        Ok(law)
    }

    /// Tells a law that has arrived from one that only moves slowly.
    fn has_settled(&self, law: &[f64]) -> Result<bool, Error> {
        Ok(self.stationary(law)?.law.iter().zip(law).map(|(a, b)| (a - b).abs()).sum::<f64>() < 1e-12)
    }
}

/// The law after a Poisson number of jumps with this mean.
fn poisson_mixture(jump: &Matrix, start: &[f64], mean: f64) -> Vec<f64> {
    let (mut law, mut next, mut mixture) = (start.to_vec(), start.to_vec(), vec![0.0; start.len()]);
    let (mut weight, mut count) = ((-mean).exp(), 0.0);
    while count < mean || weight > 1e-18 {
        add(&mut mixture, weight, &law);
        jump.multiply(&law, &mut next);
        std::mem::swap(&mut law, &mut next);
        count += 1.0;
        weight *= mean / count;
    }
    normalize(&mut mixture);
    mixture
}

/// Scales a law to a total of 1.
pub(crate) fn normalize(law: &mut [f64]) {
    let total: f64 = law.iter().sum();
    law.iter_mut().for_each(|probability| *probability /= total);
}
