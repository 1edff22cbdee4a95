//! A chain's states and transitions.

use super::work::Work;
use crate::{
    error::{Error, Resource},
    sparse::Matrix,
};
use hashbrown::HashMap;
use spikewalk_model::graph::{Components, reachable};
use std::{borrow::Cow, hash::Hash};

/// The most states in the exact chain of a net.
pub const MAX_STATES: usize = 200_000;

/// How many transitions a chain may have for each state that it is allowed.
const TRANSITIONS_PER_STATE: usize = 24;

/// Computes from a law the means that its user needs. None may be negative. An iterative solver goes on
/// until each of them is accurate relative to its own size.
pub type Means<'a> = &'a dyn Fn(&[f64]) -> Vec<f64>;

/// A chain on the states `0..states`.
///
/// A *law* is a probability for each state. One that is passed in may be short: the rest are 0.
#[derive(Debug, Clone)]
pub struct Chain {
    /// The rate from each row to each other column; all above 0.
    pub(super) rates: Matrix,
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
    /// [`Error::TooLarge`] as soon as there are more than `limit` states or too many transitions for that
    /// many, or the work runs out.
    pub fn explore<S: Clone + Eq + Hash>(
        starts: impl IntoIterator<Item = S>,
        limit: usize,
        work: &mut Work,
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
        let most_transitions = limit.saturating_mul(TRANSITIONS_PER_STATE);
        let (mut transitions, mut successors, mut from) = (Vec::new(), Vec::new(), 0);
        while from < states.len() {
            moves(&states[from], &mut successors);
            work.spend((1 + successors.len()) * Work::TRANSITION)?;
            for (state, rate) in successors.drain(..).filter(|successor| successor.1 > 0.0) {
                transitions.push((from, index_of(state, &mut states), rate));
            }
            if states.len() > limit {
                return Err(Error::too_large(limit, Resource::States));
            }
            if transitions.len() > most_transitions {
                return Err(Error::too_large(most_transitions, Resource::Transitions));
            }
            from += 1;
        }
        Ok((Self::new(states.len(), transitions), states))
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.rates.size()
    }

    /// The factor by which a chain like this one can grow within the limits of [`MAX_STATES`], and the error for
    /// growing further.
    pub(crate) fn room(&self) -> (f64, Error) {
        let most = MAX_STATES * TRANSITIONS_PER_STATE;
        // Higher potentials allow more kinds of transition, so some room is left for those.
        let by_transitions = most as f64 / (2 * self.rates.entry_count()) as f64;
        match MAX_STATES as f64 / self.states() as f64 {
            by_states if by_states <= by_transitions => {
                (by_states, Error::too_large(MAX_STATES, Resource::States))
            }
            _ => (by_transitions, Error::too_large(most, Resource::Transitions)),
        }
    }

    /// The total rate out of each state.
    pub(super) fn exit_rates(&self) -> Vec<f64> {
        (0..self.states()).map(|state| self.rates.row(state).map(|(_, rate)| rate).sum()).collect()
    }

    fn successors(&self, state: usize) -> impl Iterator<Item = u32> {
        self.rates.row(state).map(|(to, _)| to as u32)
    }

    /// Marks the states that the chain can visit from the law `start`.
    pub(super) fn reachable(&self, start: &[f64]) -> Vec<bool> {
        reachable(self.states(), (0..start.len()).filter(|&state| start[state] > 0.0), |s| self.successors(s))
    }

    /// The chain on a closed class, whose states are numbered afresh in the same order.
    pub(super) fn restricted_to(&self, class: &[usize]) -> Cow<'_, Self> {
        if class.len() == self.states() {
            return Cow::Borrowed(self);
        }
        let moves = class.iter().enumerate().flat_map(|(from, &state)| {
            self.rates
                .row(state)
                .map(move |(to, rate)| (from, class.partition_point(|&other| other < to), rate))
        });
        Cow::Owned(Self::new(class.len(), moves))
    }

    /// The closed classes that can be reached from the law `start`: the sets of states, each in order, that
    /// the chain never leaves once it is in them.
    pub(super) fn closed_classes(&self, start: &[f64]) -> Vec<Vec<usize>> {
        let components = Components::new(self.states(), |state| self.successors(state));
        let (labels, reached) = (components.labels(), self.reachable(start));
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
}
