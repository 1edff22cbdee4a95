//! Theorem 2.17, with a guarantee: a feedback loop whose only equilibrium is the chosen root.
//!
//! The paper solves p(x) = 0 for one x and feeds the value back, which makes every root an equilibrium
//! but need not make the wanted one stable. Here the root's frequency is first confined to a cell
//! (m + z) / 2^n, and p is solved for its linear term in z: z = a₀ + a₂z² + … + aₖzᵏ. Each halving of the
//! cell shrinks the higher terms, until the right side is a contraction that one neuron per power can
//! compute by Horner's rule. Such a loop reaches its fixed point from any start.

use super::circuit::{Circuit, Gate};
use super::error::{Error, parsed};
use super::ratio::operands;
use super::term::{MAX_DIGITS, Term, short, whole_exponent};
use dashu_int::ops::Abs;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use spikewalk_analytic::algebra::{Budget, MAX_DEGREE, Polynomial, Real};
use spikewalk_model::formula::{Formula, Operator};

/// One step of Horner's rule on frequencies, from z and the next step's h.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Stage {
    /// The frequency c of a constant.
    pub constant: RBig,
    /// Whether it gives c + (1 − c)·z·h, and not c − c·z·h.
    pub adds: bool,
}

/// The loop for one root, whose frequency is (`cell` + z) / 2^`bits`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Iteration {
    pub cell: UBig,
    pub bits: usize,
    /// The right side of z = ….
    pub map: String,
    /// The first gives z, and the last reads the constant `innermost`.
    pub stages: Vec<Stage>,
    pub innermost: RBig,
    /// The root, as the bits of a float.
    ratio: u64,
}

impl Iteration {
    /// For an irrational root.
    fn new(mut root: Real, budget: &Budget) -> Result<Self, Error> {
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

/// The right side of `local` = 0 solved for its linear term, if the slopes of its terms add up to 3/4
/// or less on the whole cell. Then the loop settles quickly, and no lag between stages can make it ring.
fn contraction(local: &Polynomial) -> Option<Polynomial> {
    let slope = Some(local.coefficient(1)).filter(|slope| !slope.is_zero())?;
    let map = &Polynomial::whole([0, 1]) - &local.scaled(&(RBig::ONE / slope));
    let steepest =
        map.coefficients().enumerate().fold(RBig::ZERO, |sum, (power, a)| sum + a.abs() * RBig::from(power));
    (steepest * RBig::from(4) <= RBig::from(3)).then_some(map)
}

/// The stages and the innermost constant, if all the constants are frequencies.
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

impl Circuit {
    /// The positive root nearest to `near`, or the only one.
    pub(super) fn root(&mut self, polynomial: &Polynomial, near: Option<f64>) -> Result<Term, Error> {
        let (budget, mut roots) = (Budget::default(), Vec::new());
        for mut root in Real::roots(polynomial, &budget)? {
            if root.exceeds(RBig::ZERO, &budget)? {
                roots.push((root.to_f64(&budget)?, root));
            }
        }
        roots.sort_by(|a, b| a.0.total_cmp(&b.0));
        let values: Vec<_> = roots.iter().map(|root| root.0).collect();
        let distance = |value: f64| near.map_or(0.0, |near| (value - near).abs());
        let least = values.iter().copied().map(distance).fold(f64::INFINITY, f64::min);
        roots.retain(|root| distance(root.0) == least && near.is_none_or(|near| near >= 0.0));
        match <[_; 1]>::try_from(roots) {
            Ok([(_, root)]) if root.minimal().degree() == 1 => {
                Ok(short(-root.minimal().coefficient(0))?.into())
            }
            Ok([(_, root)]) => Ok(self.add(Gate::Root(Iteration::new(root, &budget)?))?.into()),
            Err(_) if values.is_empty() => Err(Error::NoRoot),
            Err(_) => Err(Error::WhichRoot(values)),
        }
    }
}

/// Reads a polynomial, or an equation between two.
pub(super) fn parse(text: &str) -> Result<Polynomial, Error> {
    let side = |range| parsed(text, range).map(Box::new);
    let formula = match text.find('=') {
        None => parsed(text, 0..text.len())?,
        Some(at) => Formula::Binary(Operator::Subtract, side(0..at)?, side(at + 1..text.len())?),
    };
    if formula.variables().len() > 1 {
        return Err(Error::NoPolynomial("there is more than one variable"));
    }
    Some(expand(&formula)?)
        .filter(|found| found.degree() > 0)
        .ok_or(Error::NoPolynomial("this is a constant"))
}

fn expand(formula: &Formula) -> Result<Polynomial, Error> {
    let rational = |formula, fault| Circuit::default().rational(formula)?.ok_or(Error::NoPolynomial(fault));
    let times = |a: Polynomial, b: &Polynomial| match &a * b {
        product if product.degree() > MAX_DEGREE => Err(Error::Degree),
        product if product.words() * 19 > MAX_DIGITS => Err(Error::Range),
        product => Ok(product),
    };
    match formula {
        Formula::Variable(symbol) => Circuit::default().variable(symbol).map(|_| Polynomial::whole([0, 1])),
        Formula::Negate(inner) => Ok(-&expand(inner)?),
        Formula::Binary(Operator::Add | Operator::Subtract, ..) => {
            let terms = operands(formula, Operator::Add, Operator::Subtract);
            terms.into_iter().try_fold(Polynomial::ZERO, |sum, (term, negated)| {
                times(
                    if negated { &sum - &expand(term)? } else { &sum + &expand(term)? },
                    &Polynomial::whole([1]),
                )
            })
        }
        Formula::Binary(Operator::Multiply | Operator::Divide, ..) => {
            let factors = operands(formula, Operator::Multiply, Operator::Divide);
            factors.into_iter().try_fold(Polynomial::whole([1]), |product, (factor, divides)| {
                if !divides {
                    return times(product, &expand(factor)?);
                }
                let divisor = Term::from(rational(factor, "a divisor is not a rational number")?);
                times(product, &Polynomial::constant(divisor.reciprocal()?.scale))
            })
        }
        Formula::Binary(Operator::Power, base, exponent) if !formula.variables().is_empty() => {
            let fault = "an exponent is not a small whole number";
            let count = whole_exponent(&rational(exponent, fault)?).ok_or(Error::NoPolynomial(fault))?;
            let base = expand(base)?;
            (0..count).try_fold(Polynomial::whole([1]), |power, _| times(power, &base))
        }
        _ => rational(formula, "a part is neither rational nor a power of the variable")
            .map(Polynomial::constant),
    }
}
