//! The equilibrium polynomial and the structural one at a neuron (Definitions 2.3 and 2.4).

use super::budget::MAX_SUMS;
use super::equilibria::{Equilibrium, equilibria};
use super::field::Field;
use super::{Budget, MAX_NEURONS, Polynomial, Real, Refusal};
use crate::eisman::Equations;
use crate::structure::{Graph, sources};
use serde::Serialize;
use spikewalk_model::eisman::{Axon, Input, Network, Parts, Source};
use spikewalk_model::graph::reachable;
use std::sync::Arc;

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
    /// That of the most stable equilibrium with this ratio. `None` if there is none: the root is then
    /// only the algebraic conjugate of one.
    pub stability: Option<Stability>,
}

/// The ratios at which a neuron can be in equilibrium.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SteadyRatios {
    /// The monic rational polynomial of least degree that has the ratio of every isolated equilibrium as
    /// a root. `None` if no such ratio is finite.
    pub polynomial: Option<Polynomial>,
    /// Its non-negative roots, ascending.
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

    /// With every input silent.
    ///
    /// # Errors
    /// As for [`SteadyRatios::at_inputs`].
    pub fn structural(net: &Network, neuron: u32) -> Result<Self, Refusal> {
        Self::at(net, neuron, |_| Input::Ratio(0.0))
    }

    fn at(net: &Network, neuron: u32, input: fn(Input) -> Input) -> Result<Self, Refusal> {
        let (net, neuron) = upstream(net, neuron, input)?;
        let (equations, budget) =
            (Equations::within(&net, MAX_SUMS).map_err(|_| Refusal::Sums)?, Budget::default());
        let unit = net.unit_of(neuron) as usize;
        let member = net.units()[unit].members.partition_point(|&member| member < neuron);
        let (all, continuum) = equilibria(&equations, unit, &budget)?;
        let (mut roots, mut saturated) = (Vec::<(Real, Option<Stability>)>::new(), None);
        // Floating point judges stability, at a cost that is cubic in a small section's size.
        let sizes = Graph::of_units(&net).sections().members.into_iter().map(|members| members.len());
        let judging = sizes.map(|size| 20_000 * size + 50 * size.min(160).pow(3)).sum();
        let mut product = Polynomial::whole([1]);
        for Equilibrium { mut generator, exact, laws } in all {
            budget.spend(judging)?;
            let stability = Some(Stability::of(equations.growth(&laws)));
            let field = Field { minimal: generator.minimal(), budget: &budget };
            let Some(ratio) = ratio(&exact[&unit], member, field)? else {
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

/// The ratio of one member of a unit with this law; `None` at frequency 1.
fn ratio(law: &[Polynomial], member: usize, field: Field) -> Result<Option<Polynomial>, Refusal> {
    let mut shares = [Polynomial::ZERO; 2];
    for (pattern, share) in law.iter().enumerate() {
        shares[pattern >> member & 1] = &shares[pattern >> member & 1] + share;
    }
    let [zeros, ones] = shares;
    (!zeros.is_zero()).then(|| field.mul(&ones, &field.inverse(&zeros)?)).transpose()
}

/// The net of just the units that can influence a neuron, and the neuron's index there.
fn upstream(net: &Network, neuron: u32, input: fn(Input) -> Input) -> Result<(Network, u32), Refusal> {
    let (parts, unit) = (net.parts(), |neuron: u32| net.unit_of(neuron) as usize);
    let feeds = reachable(net.units().len(), [unit(neuron)].into_iter(), |reader| sources(net, reader));
    let kept: Vec<u32> = (0..parts.neurons.len() as u32).filter(|&neuron| feeds[unit(neuron)]).collect();
    if kept.len() > MAX_NEURONS {
        return Err(Refusal::Neurons);
    }
    let place = |neuron: u32| kept.partition_point(|&other| other < neuron) as u32;
    let moved = |axon: &Axon| {
        let from = if let Source::Neuron(from) = axon.from { Source::Neuron(place(from)) } else { axon.from };
        Axon { from, to: place(axon.to), ..*axon }
    };
    let part = Network::new(Parts {
        names: Arc::new(kept.iter().map(|&neuron| &parts.names[neuron as usize]).collect()),
        neurons: kept.iter().map(|&neuron| parts.neurons[neuron as usize].clone()).collect(),
        input_names: parts.input_names.clone(),
        inputs: parts.inputs.iter().copied().map(input).collect(),
        axons: parts.axons.iter().filter(|axon| feeds[unit(axon.to)]).map(moved).collect(),
        ..Parts::default()
    });
    Ok((part.expect("whole units of a checked net, with all their sources, are a net"), place(neuron)))
}
