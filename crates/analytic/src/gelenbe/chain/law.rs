//! The long-run law of a part, and the means that are read from it.

use super::{
    measures::Measures,
    part::Part,
    space::{Limit, Marginal, Space, State},
};
use crate::{
    ACCURACY,
    gelenbe::{
        forecast::{Forecast, Mean, Method},
        request::Request,
    },
    markov::{Chain, Work},
};
use spikewalk_model::Quantity;

/// The long-run joint law of the magnitudes of some potentials.
#[derive(Debug, Clone)]
pub struct ExactLaw {
    pub(super) space: Space,
    pub(super) chain: Chain,
    pub(super) states: Vec<State>,
    pub(super) law: Vec<f64>,
    pub(super) measures: Measures,
    /// Each member's capacity.
    pub(super) capacities: Vec<Option<u32>>,
    /// What was requested of the member at each place, with the answer.
    pub(super) answers: Vec<(usize, Request, Mean)>,
    /// An estimate of the relative error of each q and each mean potential, from truncation and rounding.
    pub error: f64,
    /// Whether every run shows this law. If not, runs end in different sets of states by chance, and
    /// this is the mean over them.
    pub ergodic: bool,
}

impl ExactLaw {
    /// The number of states in the chain.
    pub fn states(&self) -> usize {
        self.states.len()
    }

    /// The law of one potential; `None` if it is saturated.
    fn marginal(&self, neuron: usize) -> Option<&Marginal> {
        (self.space.limits[neuron] != Limit::Saturated).then(|| &self.measures.marginals[neuron])
    }

    /// P(k ≥ level) for the magnitude k of a neuron's potential. At level 1 it is q, except in a group.
    pub fn at_least(&self, neuron: usize, level: u32) -> f64 {
        self.marginal(neuron).map_or(1.0, |marginal| marginal.at_least(level))
    }

    /// The mean magnitude of a neuron's potential; `None` if it is saturated.
    pub fn potential(&self, neuron: usize) -> Option<f64> {
        self.marginal(neuron).map(Marginal::mean)
    }

    /// The mean of any quantity of a neuron, with the potential as a magnitude. Truncation leaves a rare loss or
    /// tail with a small absolute error only.
    pub fn mean(&self, neuron: usize, quantity: Quantity) -> Option<f64> {
        let tally = &self.measures.tallies[neuron];
        match quantity {
            Quantity::Q => Some(tally.q),
            Quantity::Potential => self.potential(neuron),
            Quantity::FiringRate => Some(tally.spikes),
            Quantity::Tail(level) => Some(self.at_least(neuron, level)),
            flow => Some(tally.flows(self.capacities[neuron]).answer(Request::of(flow)?, 0.0)?.value),
        }
    }

    /// The share of time that the potentials of these neurons, none of them saturated, add up to at least `level`.
    pub fn total_at_least(&self, neurons: &[usize], level: u32) -> f64 {
        let reaches = |state: State| self.space.total(state, neurons) >= level;
        self.states.iter().zip(&self.law).filter(|(state, _)| reaches(**state)).map(|(_, p)| p).sum()
    }

    /// The share of time that two neurons are both excited.
    pub fn both_excited(&self, a: usize, b: usize) -> f64 {
        let both = |state: State| self.space.is_excited(state, a) && self.space.is_excited(state, b);
        self.states.iter().zip(&self.law).filter(|(state, _)| both(**state)).map(|(_, p)| p).sum()
    }

    /// The asymptotic variance of a `function` of one member's level; `None` if the member is saturated or the
    /// chain is too wide.
    pub(in crate::gelenbe) fn asymptotic_variance(
        &self,
        place: usize,
        function: impl Fn(u32) -> f64,
        work: &mut Work,
    ) -> Option<f64> {
        self.marginal(place)?;
        let values: Vec<f64> =
            self.states.iter().map(|&state| function(self.space.level(state, place))).collect();
        self.chain.asymptotic_variance(&self.law, &values, work).ok()
    }

    /// The forecast for the member at this place of the part.
    pub(in crate::gelenbe) fn forecast(&self, part: &Part, place: usize) -> Forecast {
        let states = self.states();
        let method = if self.error <= ACCURACY {
            Method::ExactChain { states }
        } else {
            Method::TruncatedChain { states }
        };
        let mean = |value| Mean::new(value, self.error);
        let (member, tally) = (&part.members[place], &self.measures.tallies[place]);
        // A saturated neuron has a q of exactly 1.
        let excited = self.marginal(place).map_or(Mean::new(1.0, 0.0), |marginal| mean(marginal.at_least(1)));
        let q = if member.group.is_empty() { excited } else { mean(tally.q) };
        let firing_rate =
            if member.fires_plainly() { q.times(member.neuron.rate) } else { mean(tally.spikes) };
        let own = || self.answers.iter().filter(|answer| answer.0 == place);
        let answer = |request| own().find(|answer| answer.1 == request).map(|answer| answer.2);
        Forecast::new(method, member.neuron, q, self.potential(place).map(mean), firing_rate)
            .answering(own().map(|answer| answer.1), answer)
    }
}
