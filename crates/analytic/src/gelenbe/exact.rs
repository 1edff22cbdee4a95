//! The Markov chain of a small net, built from the rules of the model and nothing else.

mod rules;
mod transient;

pub use transient::transient;

use super::{Forecast, Rates, closed::closed_neuron};
use crate::Error;
use rules::{Space, State};
use spikewalk_model::gelenbe::{Network, Timing};

/// The most states in the exact chain of a net.
pub const MAX_STATES: usize = 150_000;

/// How far above the initial potentials a truncation starts.
const HEADROOM: u32 = 6;

/// The long-run joint law of the magnitudes of a net's potentials.
#[derive(Debug, Clone)]
pub struct ExactLaw {
    space: Space,
    states: Vec<State>,
    law: Vec<f64>,
    marginals: Vec<Vec<f64>>,
    saturated: Vec<bool>,
    /// An estimate of the error in any probability or mean potential, from truncation and rounding.
    pub error: f64,
    /// Whether every run shows this law. If not, runs end in different sets of states by chance, and
    /// this is the mean over them.
    pub ergodic: bool,
}

/// The long-run law of a Markov net, at the final rates of its schedules.
///
/// A potential without a capacity is cut off at a ceiling, which is raised until the estimated error
/// is within `tolerance`.
///
/// # Errors
/// [`Error::Inapplicable`] for a net that is not Markov or has no steady state, and
/// [`Error::TooLarge`] past [`MAX_STATES`].
pub fn exact_law(net: &Network, tolerance: f64) -> Result<ExactLaw, Error> {
    let (steady_from, rates) = (super::predict::steady_from(net)?, Rates::all(net));
    require_markov(net)?;
    // Unless units can be caught, the start is forgotten, and the empty net is the cheapest one.
    let closed = closed_neuron(net, &rates);
    if let Some(neuron) = closed.filter(|_| steady_from > 0.0) {
        return Err(Error::Closed { neuron: net.names()[neuron].into() });
    }
    let start: Vec<_> = net.neurons().iter().map(|n| if closed.is_some() { n.initial } else { 0 }).collect();
    let first = start.iter().fold(HEADROOM, |sum, &units| sum.saturating_add(units));
    let mut ceilings = vec![first; start.len()];
    loop {
        let mut law = ExactLaw::within(net, &rates, &start, Space::new(net, &ceilings)?)?;
        let cut: Vec<_> = (0..start.len()).filter(|&neuron| law.space.is_cut(neuron)).collect();
        let bounded = |neuron: usize| net.neurons()[neuron].features().capacity.is_some();
        let tails: Vec<_> = cut.iter().map(|&i| Tail::of(&law.marginals[i], bounded(i))).collect();
        let truncation: f64 = tails.iter().map(|tail| tail.error).sum();
        if truncation <= tolerance {
            cut.iter().zip(&tails).for_each(|(&neuron, tail)| law.saturated[neuron] = tail.ratio > 1.0);
            law.error += truncation;
            return Ok(law);
        }
        for (&neuron, tail) in cut.iter().zip(&tails) {
            ceilings[neuron] += tail.levels_to(tolerance / cut.len() as f64).min(3 * ceilings[neuron]);
        }
    }
}

/// Checks that the potentials, with the time, are all the state there is.
fn require_markov(net: &Network) -> Result<(), Error> {
    let mut clocks = net.neurons().iter().flat_map(|neuron| neuron.features().clocks());
    if net.has_delays() {
        Err(Error::Inapplicable("the net has delays".into()))
    } else if !clocks.all(|clock| clock.is_poisson() || matches!(clock, Timing::Varying(_))) {
        Err(Error::Inapplicable("not all intervals are exponential".into()))
    } else {
        Ok(())
    }
}

/// What a ceiling does to one neuron's law.
struct Tail {
    /// The factor from one level's probability to the next, at the ceiling.
    ratio: f64,
    error: f64,
}

impl Tail {
    /// A stable neuron must rarely reach its ceiling. An overloaded one crowds against it, and acts on
    /// the rest as if it had none once it is rarely empty; but a capacity has to be reached.
    fn of(marginal: &[f64], has_capacity: bool) -> Self {
        let ceiling = marginal.len() - 1;
        let (top, ratio) = (marginal[ceiling], (marginal[ceiling] / marginal[ceiling - 2]).sqrt());
        // An iterative solver leaves noise, whose ratios mean nothing.
        if top < 1e-15 {
            Self { ratio: 0.0, error: top * ceiling as f64 }
        } else if ratio > 1.0 && has_capacity {
            Self { ratio: 1.0, error: f64::INFINITY }
        } else if ratio > 1.0 {
            Self { ratio, error: (marginal[0] + marginal[1]) / (1.0 - 1.0 / ratio) }
        } else {
            Self { ratio, error: top * (ceiling as f64 + 1.0 / (1.0 - ratio)) / (1.0 - ratio) }
        }
    }

    /// How many more levels should bring the error down to `goal`.
    fn levels_to(&self, goal: f64) -> u32 {
        if self.error <= goal {
            return 0;
        }
        (((1.5 * self.error / goal).ln() / self.ratio.ln().abs()).ceil() as u32).max(2)
    }
}

impl ExactLaw {
    fn within(net: &Network, rates: &[Rates], start: &[u32], space: Space) -> Result<Self, Error> {
        let (chain, states) = space.explore(net, rates, start)?;
        let (stationary, ergodic) = (chain.stationary(&[1.0])?, chain.closed_classes(&[1.0]).len() == 1);
        let marginals = space.marginals(&states, &stationary.law);
        let saturated = vec![false; start.len()];
        Ok(Self {
            space,
            states,
            law: stationary.law,
            marginals,
            saturated,
            error: stationary.error,
            ergodic,
        })
    }

    /// The number of states in the chain.
    pub fn states(&self) -> usize {
        self.states.len()
    }

    /// The probability of each magnitude of a neuron's potential, from 0; `None` if it is saturated.
    pub(crate) fn marginal(&self, neuron: usize) -> Option<&[f64]> {
        (!self.saturated[neuron]).then(|| &self.marginals[neuron][..])
    }

    /// P(k ≥ level) for the magnitude k of a neuron's potential. At level 1 it is q.
    pub fn at_least(&self, neuron: usize, level: u32) -> f64 {
        self.marginal(neuron).map_or(1.0, |marginal| marginal.iter().skip(level as usize).sum())
    }

    /// The mean magnitude of a neuron's potential; `None` if it is saturated.
    pub fn potential(&self, neuron: usize) -> Option<f64> {
        self.marginal(neuron).map(mean)
    }

    /// The share of time that two neurons are both excited.
    pub fn both_excited(&self, a: usize, b: usize) -> f64 {
        let both = |state: State| self.space.level(state, a) > 0 && self.space.level(state, b) > 0;
        self.states.iter().zip(&self.law).filter(|(state, _)| both(**state)).map(|(_, p)| p).sum()
    }

    pub(super) fn forecasts(&self, net: &Network) -> Vec<Forecast> {
        let neurons = net.neurons().iter().enumerate();
        neurons.map(|(i, neuron)| Forecast::steady(neuron, self.at_least(i, 1), self.potential(i))).collect()
    }
}

fn mean(marginal: &[f64]) -> f64 {
    marginal.iter().enumerate().map(|(level, probability)| level as f64 * probability).sum()
}
