//! A feedback loop whose only equilibrium is one chosen root of a polynomial.
//!
//! The net of Theorem 2.17 makes every root an equilibrium, but need not make the wanted one stable. This
//! construction zooms in on the root instead. It writes the root's frequency as (m + z)/2ⁿ with z between 0
//! and 1, and solves the polynomial for its linear term in z: z = a₀ + a₂z² + … + aₖzᵏ. Each increase of n
//! shrinks the higher coefficients. It stops once the right side is a contraction, and Horner's rule can
//! evaluate it with one neuron per power. Such a loop reaches its fixed point from any start.

use dashu_int::ops::Abs;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use spikewalk_analytic::algebra::{Budget, Polynomial, Real, Refusal};

/// One step of Horner's rule, computed on frequencies. It reads z and the result h of the next inner step.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Stage {
    /// The frequency c of a constant.
    pub constant: RBig,
    /// If true, the step gives c + (1 − c)·z·h; otherwise c − c·z·h.
    pub adds: bool,
}

/// The loop for one root, whose frequency is (`cell` + z) / 2^`bits`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Iteration {
    pub cell: UBig,
    pub bits: usize,
    /// The right side of the equation z = …, as text for the scenario's comment.
    pub map: String,
    /// The steps from the outside in. The first gives z itself, and the last reads the constant `innermost`
    /// as its h.
    pub stages: Vec<Stage>,
    pub innermost: RBig,
    /// The root, as the bits of a float.
    ratio: u64,
}

impl Iteration {
    /// The loop for an irrational root.
    pub(super) fn new(mut root: Real, budget: &Budget) -> Result<Self, Refusal> {
        let (ratio, mut cell, mut bits) = (root.to_f64(budget)?.to_bits(), UBig::ZERO, 0);
        loop {
            let top = Polynomial::whole([cell.clone(), UBig::ONE]);
            let local = root.minimal().at_fraction(&top, &(&Polynomial::whole([UBig::ONE << bits]) - &top));
            budget.spend((local.degree() + 8).pow(2) * (local.words() + 8).pow(2))?;
            if let Some(map) = contraction(&local)
                && let Some((stages, innermost)) = horner(&map)
            {
                return Ok(Self {
                    cell,
                    bits,
                    map: map.to_string().replace('x', "z"),
                    stages,
                    innermost,
                    ratio,
                });
            }
            (cell, bits) = (cell << 1, bits + 1);
            let middle = &cell + UBig::ONE;
            if root.exceeds(
                RBig::from_parts(IBig::from(middle.clone()), (UBig::ONE << bits) - &middle),
                budget,
            )? {
                cell = middle;
            }
        }
    }

    pub(super) fn ratio(&self) -> f64 {
        f64::from_bits(self.ratio)
    }
}

/// Solves `local` = 0 for its linear term, and returns the right side if it is a strong contraction: the
/// slopes of its terms must sum to at most 3/4 in magnitude for all z from 0 to 1. The loop then settles
/// quickly, and the lags between its neurons cannot make it oscillate.
fn contraction(local: &Polynomial) -> Option<Polynomial> {
    let slope = Some(local.coefficient(1)).filter(|slope| !slope.is_zero())?;
    let map = &Polynomial::whole([0, 1]) - &local.scaled(&(RBig::ONE / slope));
    let steepest =
        map.coefficients().enumerate().fold(RBig::ZERO, |sum, (power, a)| sum + a.abs() * RBig::from(power));
    (steepest * RBig::from(4) <= RBig::from(3)).then_some(map)
}

/// The steps of Horner's rule and the innermost constant; `None` if some constant would lie outside 0 to 1.
fn horner(map: &Polynomial) -> Option<(Vec<Stage>, RBig)> {
    let (mut stages, mut scale) = (Vec::new(), RBig::ONE);
    for power in 0.. {
        let constant =
            Some(map.coefficient(power) * &scale).filter(|c| (RBig::ZERO..=RBig::ONE).contains(c))?;
        let Some(next) = map.coefficients().skip(power + 1).find(|a| !a.is_zero()) else {
            return Some((stages, constant));
        };
        let adds = next * &scale > RBig::ZERO;
        scale /=
            Some(if adds { RBig::ONE - &constant } else { -&constant }).filter(|room| !room.is_zero())?;
        stages.push(Stage { constant, adds });
    }
    None
}
