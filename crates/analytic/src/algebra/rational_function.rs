//! Quotients of polynomials in several variables, as exact values and as formulas.

use dashu_int::ops::Abs;
use dashu_ratio::RBig;

/// One exponent for each variable.
pub(super) type Exponents = Vec<usize>;

/// A sum of monomials, each with a coefficient other than 0. The terms of highest degree come first.
pub(super) type Terms = Vec<(Exponents, RBig)>;

/// A quotient in lowest terms, whose denominator's first coefficient is 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct RationalFunction {
    pub numerator: Terms,
    pub denominator: Terms,
}

impl RationalFunction {
    /// The value at a point; `None` at a pole.
    pub(super) fn at(&self, point: &[RBig]) -> Option<RBig> {
        let sum = |terms: &Terms| {
            let value = |(exponents, coefficient): &(Exponents, RBig)| {
                point
                    .iter()
                    .zip(exponents)
                    .fold(coefficient.clone(), |product, (x, &power)| product * x.pow(power as isize))
            };
            terms.iter().map(value).fold(RBig::ZERO, |sum, term| sum + term)
        };
        Some(sum(&self.denominator))
            .filter(|below| !below.is_zero())
            .map(|below| sum(&self.numerator) / below)
    }

    /// Whether it is written with a minus sign in front, and the formula after that sign, which is ready
    /// to be multiplied by something. `None` for the function 0.
    pub(super) fn formula(&self, names: &[String]) -> Option<(bool, String)> {
        let is_negative = self.numerator.first()?.1 < RBig::ZERO;
        let mut text = sum_formula(&self.numerator, is_negative, names);
        if self.numerator.len() > 1 {
            text = format!("({text})");
        }
        let below = sum_formula(&self.denominator, false, names);
        let variables = |exponents: &Exponents| exponents.iter().filter(|&&power| power > 0).count();
        match &self.denominator[..] {
            [(exponents, _)] if variables(exponents) == 0 => {}
            [(exponents, _)] if variables(exponents) == 1 => text = format!("{text}/{below}"),
            _ => text = format!("{text}/({below})"),
        }
        Some((is_negative, text))
    }
}

/// A name raised to a power other than 0, in the syntax of a formula.
pub(super) fn power_formula(name: &str, power: usize) -> String {
    if power == 1 { name.to_owned() } else { format!("{name}^{power}") }
}

/// The sum of the terms, or its negative. The first term must come out positive.
fn sum_formula(terms: &Terms, negated: bool, names: &[String]) -> String {
    let mut text = String::new();
    for (exponents, coefficient) in terms {
        if !text.is_empty() {
            text += if (*coefficient < RBig::ZERO) == negated { " + " } else { " - " };
        }
        let used = names.iter().zip(exponents).filter(|(_, power)| **power > 0);
        let mut factors: Vec<_> = used.map(|(name, &power)| power_formula(name, power)).collect();
        let size = coefficient.clone().abs();
        if factors.is_empty() || !size.is_one() {
            factors.insert(0, size.to_string());
        }
        text += &factors.join("*");
    }
    text
}
