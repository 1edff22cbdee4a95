//! The equilibrium polynomial and the structural one at a neuron (Definitions 2.3 and 2.4).

use super::budget::{Budget, MAX_SUMS, Refusal};
use super::equilibria::{Equilibrium, equilibria};
use super::field::Field;
use super::polynomial::Polynomial;
use super::real::{Real, simplest};
use super::symbolic::SymbolicPolynomial;
use super::upstream::Upstream;
use crate::eisman::Equations;
use crate::structure::Graph;
use dashu_ratio::RBig;
use serde::Serialize;
use spikewalk_model::eisman::{Input, Network};

/// A growth rate this close to 0, per memory, is lost in rounding.
const NEUTRAL: f64 = 1e-11;

/// What becomes of a small disturbance of an equilibrium.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stability {
    /// Some disturbance grows.
    Unstable,
    /// To first order, some disturbance neither grows nor dies away.
    Marginal,
    /// Every disturbance dies away.
    Stable,
}

/// A non-negative root of a neuron's polynomial.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Root {
    /// The root, rounded.
    pub ratio: f64,
    /// The stability of the most stable equilibrium with this ratio. `None` if there is none: the root is then
    /// only the algebraic conjugate of one.
    pub stability: Option<Stability>,
}

/// The ratios at which a neuron can be in equilibrium.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SteadyRatios<P = Polynomial> {
    /// The monic rational polynomial of least degree that has the ratio of every isolated equilibrium as
    /// a root. `None` if no such ratio is finite.
    pub polynomial: Option<P>,
    /// Its non-negative roots in ascending order. For a symbolic polynomial, those at the net's own inputs.
    pub roots: Vec<Root>,
    /// The stability of frequency 1, which has no ratio, if that is an equilibrium.
    pub saturated: Option<Stability>,
    /// Whether there are also equilibria that are not isolated, as when a neuron keeps any frequency
    /// that it starts with. No polynomial describes those.
    pub continuum: bool,
}

impl SteadyRatios {
    /// At the net's own inputs, each taken as the [`simplest`](super::simplest) rational of its float.
    ///
    /// # Errors
    /// A [`Refusal`] if the part of the net that feeds the neuron is too large.
    pub fn at_inputs(net: &Network, neuron: u32) -> Result<Self, Refusal> {
        Self::at(net, neuron, |input| input)
    }

    /// With every input at frequency 0 (Definition 2.4).
    ///
    /// # Errors
    /// As for [`SteadyRatios::at_inputs`].
    pub fn structural(net: &Network, neuron: u32) -> Result<Self, Refusal> {
        Self::at(net, neuron, |_| Input::Ratio(0.0))
    }

    /// With the polynomial over all inputs (Definition 2.3), and the equilibria at the net's own.
    ///
    /// # Errors
    /// As for [`SteadyRatios::at_inputs`], or if the polynomial is too large.
    pub fn symbolic(net: &Network, neuron: u32) -> Result<SteadyRatios<SymbolicPolynomial>, Refusal> {
        let Self { roots, saturated, continuum, .. } = Self::at_inputs(net, neuron)?;
        Ok(SteadyRatios { polynomial: SymbolicPolynomial::of(net, neuron)?, roots, saturated, continuum })
    }

    /// `input` gives the value to use in place of each of the net's inputs.
    fn at(net: &Network, neuron: u32, input: fn(Input) -> Input) -> Result<Self, Refusal> {
        let (upstream, budget) = (Upstream::of(net, neuron, input)?, Budget::default());
        let net = &upstream.net;
        let equations = Equations::within(net, MAX_SUMS).map_err(|_| Refusal::Sums)?;
        let frequencies: Vec<_> = net.parts().inputs.iter().copied().map(exact_frequency).collect();
        let (all, continuum) = equilibria(&equations, &frequencies, upstream.unit, &budget)?;
        let (mut roots, mut saturated) = (Vec::<(Real, Option<Stability>)>::new(), None);
        // Stability needs the eigenvalues of each section's Jacobian, whose cost is cubic for a small section.
        let sizes = Graph::of_units(net).sections().members.into_iter().map(|members| members.len());
        let judging = sizes.map(|size| 20_000 * size + 50 * size.min(160).pow(3)).sum();
        let mut product = Polynomial::whole([1]);
        for Equilibrium { mut generator, exact, laws } in all {
            budget.spend(judging)?;
            let stability = Some(Stability::of(equations.growth(&laws)));
            let field = Field { minimal: generator.minimal(), budget: &budget };
            let Some(ratio) = upstream.ratio(&exact, field)? else {
                saturated = saturated.max(stability);
                continue;
            };
            let minimal = field.minimal_of(&ratio)?;
            if !roots.iter().any(|(root, _)| *root.minimal() == minimal) {
                roots.extend(Real::isolate(&minimal, &budget)?.into_iter().map(|root| (root, None)));
                product = budget.pay(&product * &minimal, minimal.degree())?;
            }
            for (root, best) in roots.iter_mut().filter(|(root, _)| *root.minimal() == minimal) {
                if generator.gives(&ratio, root, &budget)? {
                    *best = stability.max(*best);
                }
            }
        }
        let rounded = |(mut root, stability): (Real, _)| Ok(Root { ratio: root.to_f64(&budget)?, stability });
        let mut roots = roots.into_iter().map(rounded).collect::<Result<Vec<_>, Refusal>>()?;
        roots.sort_by(|a, b| a.ratio.total_cmp(&b.ratio));
        Ok(Self { polynomial: (product.degree() > 0).then_some(product), roots, saturated, continuum })
    }
}

impl Stability {
    /// The word for it in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unstable => "unstable",
            Self::Marginal => "marginal",
            Self::Stable => "stable",
        }
    }

    fn of(growth: f64) -> Self {
        match growth {
            _ if growth < -NEUTRAL => Self::Stable,
            _ if growth > NEUTRAL => Self::Unstable,
            _ => Self::Marginal,
        }
    }
}

fn exact_frequency(input: Input) -> RBig {
    match input {
        Input::Frequency(frequency) => simplest(frequency),
        Input::Ratio(ratio) => simplest(ratio) / (simplest(ratio) + RBig::ONE),
    }
}
