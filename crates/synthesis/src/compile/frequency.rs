//! Compiles formulas whose numbers are frequencies. The square root is the one from the remark after Theorem
//! 2.11.

use super::circuit::{Circuit, Gate, Wire};
use super::error::Error;
use super::ratio::operands;
use super::term::{Term, whole_exponent};
use dashu_ratio::RBig;
use spikewalk_model::formula::{Formula, Function, Operator};

impl Circuit {
    pub(super) fn frequency(&mut self, formula: &Formula) -> Result<Wire, Error> {
        if let Some(ones) = self.rational(formula)? {
            let is_share = (RBig::ZERO..=RBig::ONE).contains(&ones);
            return if is_share { self.add(Gate::Constant(ones)) } else { Err(Error::NoFrequency) };
        }
        match formula {
            Formula::Variable(symbol) => self.variable(symbol),
            Formula::Binary(Operator::Subtract, one, rest) if self.rational(one)? == Some(RBig::ONE) => {
                Ok(!self.frequency(rest)?)
            }
            Formula::Binary(Operator::Multiply | Operator::Divide, ..) => self.conjunction(formula),
            Formula::Binary(Operator::Power, base, exponent) => {
                let count = self.rational(exponent)?.as_ref().and_then(whole_exponent);
                let base = self.frequency(base)?;
                self.repeat(Gate::And, base, count.filter(|&count| count > 0).ok_or(Error::NoFrequency)?)
            }
            Formula::Call(Function::Sqrt, inner) => {
                // If f has ratio r, then √f has ratio r + √(r·(1 + r)). That root is taken as √r·√(1 + r),
                // which keeps the intermediate ratios nearer to 1.
                let ratio = Term::from(self.frequency(&inner[0])?);
                let above = self.sum(vec![ratio.clone(), RBig::ONE.into()])?;
                let (left, right) = (self.sqrt(&ratio)?, self.sqrt(&above)?);
                let mean = self.product(&left, &right)?;
                let total = self.sum(vec![ratio, mean])?;
                self.output(&total)
            }
            _ => Err(Error::NoFrequency),
        }
    }

    fn conjunction(&mut self, formula: &Formula) -> Result<Wire, Error> {
        let (mut wires, mut share) = (Vec::new(), Term::from(RBig::ONE));
        for (factor, divides) in operands(formula, Operator::Multiply, Operator::Divide) {
            match self.rational(factor)?.map(Term::from) {
                Some(number) => {
                    share = self.product(&share, &if divides { number.reciprocal()? } else { number })?
                }
                None if divides => return Err(Error::NoFrequency),
                None => wires.push(self.frequency(factor)?),
            }
        }
        if !(RBig::ZERO..=RBig::ONE).contains(&share.scale) {
            return Err(Error::NoFrequency);
        }
        if !share.scale.is_one() {
            wires.push(self.add(Gate::Constant(share.scale))?);
        }
        wires[1..].iter().try_fold(wires[0], |all, &wire| self.add(Gate::And([all, wire])))
    }

    /// The value of a formula, if it is a rational constant.
    pub(super) fn rational(&mut self, formula: &Formula) -> Result<Option<RBig>, Error> {
        let term = formula.variables().is_empty().then(|| self.term(formula)).transpose()?;
        Ok(term.filter(|term| term.wire.is_none()).map(|term| term.scale))
    }
}
