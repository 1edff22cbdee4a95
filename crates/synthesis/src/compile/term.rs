//! Arithmetic on signed multiples of wires.
//!
//! A rational factor is kept beside its wire, and becomes a gate as late as possible. Factors can then
//! cancel, and the ratios inside the net stay near 1, where it settles fastest.

use super::circuit::{Circuit, Gate, Wire};
use super::error::Error;
use super::limits::{MAX_DIGITS, MAX_EXPONENT};
use dashu_int::ops::{Abs, BitTest, SquareRoot, UnsignedAbs};
use dashu_ratio::RBig;

/// Ratios within this factor of 1 are computed as written; others are scaled first.
const MODERATE: f64 = 16.0;

/// A rational number, multiplied by a wire's ratio if there is a wire. The term 0 never has a wire.
#[derive(Debug, Clone)]
pub(super) struct Term {
    pub scale: RBig,
    pub wire: Option<Wire>,
}

impl From<RBig> for Term {
    fn from(scale: RBig) -> Self {
        Self { scale, wire: None }
    }
}

impl From<Wire> for Term {
    fn from(wire: Wire) -> Self {
        Self { scale: RBig::ONE, wire: Some(wire) }
    }
}

impl Term {
    pub(super) fn is_negative(&self) -> bool {
        self.scale < RBig::ZERO
    }

    pub(super) fn scaled(&self, factor: &RBig) -> Result<Self, Error> {
        Ok(Self {
            scale: within_limits(&self.scale * factor)?,
            wire: self.wire.filter(|_| !factor.is_zero()),
        })
    }

    pub(super) fn negated(self) -> Self {
        Self { scale: -self.scale, ..self }
    }

    pub(super) fn reciprocal(&self) -> Result<Self, Error> {
        if self.scale.is_zero() {
            return Err(Error::DivisionByZero);
        }
        Ok(Self { scale: RBig::ONE / &self.scale, wire: self.wire.map(|wire| !wire) })
    }
}

fn bits(number: &RBig) -> usize {
    number.numerator().bit_len().max(number.denominator().bit_len())
}

/// Returns the number, or refuses it if it has more than [`MAX_DIGITS`] digits.
pub(super) fn within_limits(number: RBig) -> Result<RBig, Error> {
    if bits(&number) * 3 <= MAX_DIGITS * 10 { Ok(number) } else { Err(Error::Range) }
}

/// The exact value of a decimal literal; `None` stands for π.
pub(super) fn literal(digits: Option<&str>) -> Result<RBig, Error> {
    let digits = digits.ok_or_else(|| Error::Unsupported("π, which is no root of a polynomial".into()))?;
    let exponent = digits.split_once(['e', 'E']).map_or(Ok(0), |(_, exponent)| exponent.parse::<isize>());
    if digits.len() > 2 * MAX_DIGITS || !exponent.is_ok_and(|exponent| exponent.unsigned_abs() <= MAX_DIGITS)
    {
        return Err(Error::Range);
    }
    within_limits(RBig::from_str_decimal(digits).map_err(|_| Error::Range)?)
}

/// A number as an exponent: a whole one from 0 to [`MAX_EXPONENT`].
pub(super) fn whole_exponent(number: &RBig) -> Option<usize> {
    usize::try_from(number.numerator()).ok().filter(|&count| number.is_int() && count <= MAX_EXPONENT)
}

/// The non-negative square root, if it is rational.
pub(super) fn rational_sqrt(number: &RBig) -> Option<RBig> {
    let top = number.numerator().unsigned_abs().sqrt();
    Some(RBig::from_parts(top.into(), number.denominator().sqrt())).filter(|root| root.sqr() == *number)
}

impl Circuit {
    /// The wire of a formula's value.
    pub(super) fn output(&mut self, term: &Term) -> Result<Wire, Error> {
        if term.is_negative() { Err(Error::Negative("the formula")) } else { self.magnitude(term) }
    }

    fn magnitude(&mut self, term: &Term) -> Result<Wire, Error> {
        let scale = term.scale.clone().abs();
        if !scale.is_zero() && !(1e-300..=1e300).contains(&scale.to_f64().value()) {
            return Err(Error::Range);
        }
        match term.wire {
            Some(wire) if scale.is_one() => Ok(wire),
            wire => {
                let constant = self.add(Gate::Constant(&scale / (&scale + RBig::ONE)))?;
                wire.map_or(Ok(constant), |wire| self.add(Gate::Product([constant, wire])))
            }
        }
    }

    /// A term's magnitude, with each variable at its default.
    fn size(&self, term: &Term) -> f64 {
        term.scale.to_f64().value().abs() * term.wire.map_or(1.0, |wire| self.ratio(wire))
    }

    fn is_moderate(&self, term: &Term) -> bool {
        (1.0 / MODERATE..=MODERATE).contains(&self.size(term))
    }

    pub(super) fn product(&mut self, a: &Term, b: &Term) -> Result<Term, Error> {
        let wire = match (a.wire, b.wire) {
            (Some(a), Some(b)) => Some(self.add(Gate::Product([a, b]))?),
            (a, b) => a.or(b),
        };
        Term { scale: RBig::ONE, wire }.scaled(&(&a.scale * &b.scale))
    }

    pub(super) fn power(&mut self, base: &Term, count: usize) -> Result<Term, Error> {
        let wire = base.wire.filter(|_| count > 0).map(|wire| self.repeat(Gate::Product, wire, count));
        let scale = (0..count).try_fold(RBig::ONE, |power, _| within_limits(power * &base.scale))?;
        Ok(Term { scale, wire: wire.transpose()? })
    }

    pub(super) fn sqrt(&mut self, term: &Term) -> Result<Term, Error> {
        if term.is_negative() {
            return Err(Error::Negative("the number under a root"));
        }
        let scale = match rational_sqrt(&term.scale) {
            Some(root) if term.wire.is_none() => return Ok(root.into()),
            Some(root) => root,
            None if self.is_moderate(term) => RBig::ONE,
            None => RBig::from(2).pow((self.size(term).log2() / 2.0).round().clamp(-1e3, 1e3) as isize),
        };
        let radicand = self.magnitude(&term.scaled(&scale.pow(-2))?)?;
        Ok(Term { scale, wire: Some(self.add(Gate::Sqrt(radicand))?) })
    }

    /// The sum of terms. Those of opposite sign must be constants, which Lemma 1.7 then combines.
    pub(super) fn sum(&mut self, terms: Vec<Term>) -> Result<Term, Error> {
        let is_mixed = |terms: &[Term]| terms.iter().any(|term| term.is_negative() != terms[0].is_negative());
        let (mut terms, constants): (Vec<_>, _) =
            terms.into_iter().partition(|term| term.wire.is_some_and(|wire| self.varies(wire)));
        let mut constants = collect_like(constants)?;
        if is_mixed(&constants) {
            constants = collect_like(vec![self.difference(&constants)?])?;
        }
        terms.extend(constants);
        if is_mixed(&terms) { Err(Error::Difference) } else { self.sum_of_one_sign(collect_like(terms)?) }
    }

    fn sum_of_one_sign(&mut self, mut terms: Vec<Term>) -> Result<Term, Error> {
        terms.sort_by(|a, b| self.size(a).total_cmp(&self.size(b)));
        let [_, .., largest] = &terms[..] else { return Ok(terms.pop().unwrap_or(RBig::ZERO.into())) };
        let as_written = self.is_moderate(largest) && terms.iter().any(|term| term.scale != largest.scale);
        let scale = if as_written { largest.scale.signum() } else { largest.scale.clone() };
        let unit = |term: &Term| self.magnitude(&term.scaled(&(RBig::ONE / &scale))?);
        let mut wires = terms.iter().map(unit).collect::<Result<Vec<_>, _>>()?;
        // Add in pairs, so that the depth of the circuit is the logarithm of the number of terms.
        while wires.len() > 1 {
            let add = |pair: &[Wire]| pair.try_into().map_or(Ok(pair[0]), |pair| self.add(Gate::Sum(pair)));
            wires = wires.chunks(2).map(add).collect::<Result<_, _>>()?;
        }
        Ok(Term { scale, wire: wires.pop() })
    }
}

/// Merges the terms that have the same wire, and drops those that come to 0.
fn collect_like(terms: Vec<Term>) -> Result<Vec<Term>, Error> {
    let mut scales = std::collections::BTreeMap::<_, RBig>::new();
    for Term { scale, wire } in terms {
        let total = scales.entry(wire).or_default();
        *total = within_limits(&*total + scale)?;
    }
    Ok(scales
        .into_iter()
        .filter(|(_, scale)| !scale.is_zero())
        .map(|(wire, scale)| Term { scale, wire })
        .collect())
}
