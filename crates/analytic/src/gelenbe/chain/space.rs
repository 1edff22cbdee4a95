//! The finite set of states that stands in for a part's potentials.

use super::part::Part;
use crate::{
    error::{Error, Resource},
    markov::MAX_STATES,
};

/// The magnitudes of all potentials and the phases of all switching rates, as bit fields.
pub(super) type State = u128;

/// Marks a state that stands for "this member has passed its ceiling", with its position in the low bits.
pub(super) const OVERFLOW: State = 1 << 127;

/// A part that has at most this many states at its full capacities is solved without truncation.
const SMALL: f64 = 10_000.0;

/// What keeps one potential finite.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Limit {
    /// The neuron's own capacity.
    Capacity(u32),
    /// A truncation, which the true potential can pass.
    Ceiling(u32),
    /// The potential grows without bound. The neuron is always excited, so it needs no place in the state.
    Saturated,
}

impl Limit {
    /// A ceiling, unless the neuron's capacity is so near that stopping short of it would save little.
    pub(super) fn new(ceiling: u32, capacity: Option<u32>) -> Self {
        match capacity {
            Some(capacity) if capacity - capacity / 4 <= ceiling => Self::Capacity(capacity),
            _ => Self::Ceiling(ceiling),
        }
    }

    /// The limits to try first, given a ceiling for each member. Those of the phases follow the members'.
    pub(super) fn first(part: &Part, ceiling: impl Fn(usize) -> u32) -> Vec<Self> {
        let members = || part.members.iter().enumerate();
        let phases =
            || part.switches.iter().map(|switching| Self::Capacity(switching.phases.len() as u32 - 1));
        let small = Self::full_size(part) <= SMALL;
        members()
            .map(|(place, member)| Self::new(if small { u32::MAX } else { ceiling(place) }, member.capacity))
            .chain(phases())
            .collect()
    }

    /// The most states that a part can have without truncation; infinite unless every member has a capacity.
    pub(super) fn full_size(part: &Part) -> f64 {
        let levels = part.members.iter().map(|member| 1.0 + member.capacity.map_or(f64::INFINITY, f64::from));
        levels.chain(part.switches.iter().map(|switching| switching.phases.len() as f64)).product()
    }

    pub(super) fn is_ceiling(self) -> bool {
        matches!(self, Self::Ceiling(_))
    }

    /// The highest level that a state records.
    pub(super) fn highest(self) -> u32 {
        match self {
            Self::Capacity(level) | Self::Ceiling(level) => level,
            Self::Saturated => 0,
        }
    }
}

/// The states in which no potential is above its limit.
#[derive(Debug, Clone)]
pub(super) struct Space {
    pub(super) limits: Vec<Limit>,
    /// The shift and the mask of each member's bit field.
    fields: Vec<(u32, u32)>,
}

impl Space {
    pub(super) fn new(limits: Vec<Limit>) -> Result<Self, Error> {
        let (mut fields, mut shift) = (Vec::new(), 0);
        for limit in &limits {
            let mask = u32::MAX.unbounded_shr(limit.highest().leading_zeros());
            fields.push((shift, mask));
            shift += mask.count_ones();
            if shift > 127 || limit.highest() as usize > MAX_STATES {
                return Err(Error::too_large(MAX_STATES, Resource::States));
            }
        }
        Ok(Self { limits, fields })
    }

    /// The state with these levels.
    pub(super) fn state(&self, levels: &[u32]) -> State {
        let recorded = |member: usize| levels[member].min(self.limits[member].highest());
        (0..levels.len()).map(|member| self.units(member, recorded(member))).sum()
    }

    /// What so many units of one member add to a state.
    pub(super) fn units(&self, member: usize, count: u32) -> State {
        State::from(count) << self.fields[member].0
    }

    /// A member's level in a state; 0 if it is saturated.
    pub(super) fn level(&self, state: State, member: usize) -> u32 {
        let (shift, mask) = self.fields[member];
        (state >> shift) as u32 & mask
    }

    /// The sum of these members' levels.
    pub(super) fn total(&self, state: State, members: &[usize]) -> u32 {
        members.iter().map(|&member| self.level(state, member)).sum()
    }

    pub(super) fn is_excited(&self, state: State, member: usize) -> bool {
        self.level(state, member) > 0 || self.limits[member] == Limit::Saturated
    }

    /// The member whose ceiling was passed, if this is such a state.
    pub(super) fn overflowed(state: State) -> Option<usize> {
        (state >= OVERFLOW).then_some(state as u32 as usize)
    }

    /// Each member's own law, given the joint one.
    pub(super) fn marginals(&self, states: &[State], law: &[f64]) -> Vec<Marginal> {
        let empty = |limit: &Limit| Marginal(vec![0.0; limit.highest() as usize + 1]);
        let mut marginals: Vec<_> = self.limits.iter().map(empty).collect();
        for (&state, probability) in states.iter().zip(law).filter(|(state, _)| **state < OVERFLOW) {
            for (member, marginal) in marginals.iter_mut().enumerate() {
                marginal.0[self.level(state, member) as usize] += probability;
            }
        }
        marginals
    }
}

/// The probability of each magnitude of one potential, from 0.
#[derive(Debug, Clone)]
pub(super) struct Marginal(pub(super) Vec<f64>);

impl Marginal {
    /// P(k ≥ level).
    pub(super) fn at_least(&self, level: u32) -> f64 {
        self.0.iter().skip(level as usize).rev().sum::<f64>() + 0.0
    }

    pub(super) fn mean(&self) -> f64 {
        self.0.iter().enumerate().map(|(level, probability)| level as f64 * probability).sum()
    }
}
