//! Compiles formulas whose numbers are ratios.

use super::circuit::{Circuit, Gate, Wire};
use super::error::Error;
use super::root::{RootBuilder, choose, positive_roots};
use super::term::{Term, literal, whole_exponent};
use dashu_int::ops::UnsignedAbs;
use dashu_ratio::RBig;
use spikewalk_analytic::algebra::{MAX_DEGREE, Polynomial};
use spikewalk_model::formula::{Formula, Function, Operator, Symbol};

/// Flattens a chain such as a − b + c into its operands, each with whether the `inverse` operator precedes
/// it. It uses a loop, so that a long chain does not cause deep recursion.
pub(super) fn operands(mut formula: &Formula, direct: Operator, inverse: Operator) -> Vec<(&Formula, bool)> {
    let mut found = Vec::new();
    while let Formula::Binary(operator, left, right) = formula
        && [direct, inverse].contains(operator)
    {
        found.push((&**right, *operator != direct));
        formula = left;
    }
    found.into_iter().chain([(formula, false)]).rev().collect()
}

impl Circuit {
    pub(super) fn term(&mut self, formula: &Formula) -> Result<Term, Error> {
        match formula {
            Formula::Number { digits, .. } => Ok(literal(digits.as_deref())?.into()),
            Formula::Variable(symbol) => Ok(self.variable(symbol)?.into()),
            Formula::Negate(_) | Formula::Binary(Operator::Add | Operator::Subtract, ..) => {
                let terms = self.summands(formula)?;
                self.sum(terms)
            }
            Formula::Binary(Operator::Multiply | Operator::Divide, ..) => {
                let factors = operands(formula, Operator::Multiply, Operator::Divide);
                factors.into_iter().try_fold(RBig::ONE.into(), |product, (factor, divides)| {
                    let factor = self.term(factor)?;
                    self.product(&product, &if divides { factor.reciprocal()? } else { factor })
                })
            }
            Formula::Binary(Operator::Power, base, exponent) => match self.term(exponent)? {
                Term { scale, wire: None } => self.rational_power(base, &scale),
                _ => Err(Error::Exponent),
            },
            Formula::Call(Function::Sqrt, base) => self.rational_power(&base[0], &RBig::from(2).pow(-1)),
            Formula::Call(Function::Cbrt, base) => self.rational_power(&base[0], &RBig::from(3).pow(-1)),
            Formula::Call(function, _) => Err(Error::Unsupported(format!("`{}`", function.name()))),
        }
    }

    pub(super) fn variable(&mut self, symbol: &Symbol) -> Result<Wire, Error> {
        match symbol {
            Symbol::Name(name) => self.add(Gate::Variable(name.clone())),
            Symbol::Reading(..) | Symbol::Tail { .. } => {
                Err(Error::Unsupported("a reading of another net's neuron".into()))
            }
        }
    }

    /// The terms of a sum, including those inside brackets, so that all its constants can be combined.
    fn summands(&mut self, formula: &Formula) -> Result<Vec<Term>, Error> {
        let parts = match formula {
            Formula::Negate(inner) => vec![(&**inner, true)],
            Formula::Binary(Operator::Add | Operator::Subtract, ..) => {
                operands(formula, Operator::Add, Operator::Subtract)
            }
            _ => return Ok(vec![self.term(formula)?]),
        };
        let mut terms = Vec::new();
        for (part, negated) in parts {
            terms.extend(
                self.summands(part)?.into_iter().map(|term| if negated { term.negated() } else { term }),
            );
        }
        Ok(terms)
    }

    fn rational_power(&mut self, base: &Formula, exponent: &RBig) -> Result<Term, Error> {
        let count = whole_exponent(&exponent.numerator().unsigned_abs().into()).ok_or(Error::Exponent)?;
        let order = whole_exponent(&exponent.denominator().clone().into()).ok_or(Error::Exponent)?;
        let (mut term, odd) = (self.term(base)?, order >> order.trailing_zeros());
        if odd > 1 && !term.scale.is_zero() {
            term = self.odd_root(term, odd)?;
        }
        for _ in 0..order.trailing_zeros() {
            term = self.sqrt(&term)?;
        }
        let power = self.power(&term, count)?;
        if *exponent < RBig::ZERO { power.reciprocal() } else { Ok(power) }
    }

    fn odd_root(&mut self, term: Term, order: usize) -> Result<Term, Error> {
        match term {
            _ if order > MAX_DEGREE => Err(Error::Degree),
            _ if term.is_negative() => Err(Error::Negative("the number under a root")),
            Term { wire: Some(_), .. } => Err(Error::Radical),
            Term { scale, .. } => {
                let polynomial = &Polynomial::whole([1]).shifted(order) - &Polynomial::constant(scale);
                RootBuilder::default().build(self, choose(positive_roots(&polynomial)?, None)?.1)
            }
        }
    }
}
