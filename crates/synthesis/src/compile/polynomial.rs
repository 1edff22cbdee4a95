//! Reads a polynomial in one variable, with exact rational coefficients.

use super::circuit::Circuit;
use super::error::{Error, parsed};
use super::limits::MAX_DIGITS;
use super::ratio::operands;
use super::term::{Term, whole_exponent};
use spikewalk_analytic::algebra::{MAX_DEGREE, Polynomial};
use spikewalk_model::formula::{Formula, Operator};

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
