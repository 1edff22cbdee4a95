//! The long-run law of a part, and the means that are read from it.

use super::space::{Limit, Marginal, Space, State};
use crate::{
    ACCURACY,
    gelenbe::forecast::{Forecast, Mean, Method},
    markov::{Chain, Work},
};
use spikewalk_model::gelenbe::Neuron;

/// The long-run joint law of the magnitudes of some potentials.
#[derive(Debug, Clone)]
pub struct ExactLaw {
    pub(super) space: Space,
    pub(super) chain: Chain,
    pub(super) states: Vec<State>,
    pub(super) law: Vec<f64>,
    pub(super) marginals: Vec<Marginal>,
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
        (self.space.limits[neuron] != Limit::Saturated).then(|| &self.marginals[neuron])
    }

    /// P(k ≥ level) for the magnitude k of a neuron's potential. At level 1 it is q.
    pub fn at_least(&self, neuron: usize, level: u32) -> f64 {
        self.marginal(neuron).map_or(1.0, |marginal| marginal.at_least(level))
    }

    /// The mean magnitude of a neuron's potential; `None` if it is saturated.
    pub fn potential(&self, neuron: usize) -> Option<f64> {
        self.marginal(neuron).map(Marginal::mean)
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
    pub(in crate::gelenbe) fn forecast(&self, place: usize, neuron: &Neuron) -> Forecast {
        let states = self.states();
        let method = if self.error <= ACCURACY {
            Method::ExactChain { states }
        } else {
            Method::TruncatedChain { states }
        };
        let mean = |value| Mean::new(value, self.error);
        Forecast::new(
            method,
            neuron,
            neuron.rate,
            mean(self.at_least(place, 1)),
            self.potential(place).map(mean),
        )
    }
}
