//! Why a formula has no net.

use super::circuit::MAX_GATES;
use super::surd::MAX_RADICALS;
use super::term::{MAX_DIGITS, MAX_EXPONENT};
use spikewalk_analytic::algebra::{MAX_DEGREE, Refusal};
use spikewalk_model::formula::{Formula, SyntaxError};
use std::ops::Range;

/// Why nothing was compiled.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("in the formula, at character {at}: {cause}")]
    Syntax { at: usize, cause: String },
    #[error(
        "no net computes a difference of variables: for some inputs it would be negative, and a ratio \
         never is; rewrite it with sums, products and quotients"
    )]
    Difference,
    #[error("{0} is negative, and a ratio never is; change its sign")]
    Negative(&'static str),
    #[error("the formula divides by zero; check its denominators")]
    DivisionByZero,
    #[error(
        "no Eisman net computes {0}; use variables, rational numbers, + * /, whole powers and sqrt, or \
         approximate the formula with `spikewalk fit`"
    )]
    Unsupported(String),
    #[error(
        "roots other than square roots are taken only of rational numbers, and cannot be subtracted; \
         give the number's polynomial to --root"
    )]
    Radical,
    #[error("an exponent must be a rational number within ±{MAX_EXPONENT}; change it")]
    Exponent,
    #[error(
        "a formula of frequencies may hold only variables, numbers from 0 to 1, products, whole powers, \
         `1 - f` and sqrt; compile any other as a formula of ratios"
    )]
    NoFrequency,
    #[error("{0}; write a polynomial in one variable with rational coefficients, such as x^3 - 2")]
    NoPolynomial(&'static str),
    #[error(
        "the polynomial has no positive root, and a ratio is never negative; for the size of a negative root, write -x in place of x"
    )]
    NoRoot,
    #[error("the positive roots are {}; choose one with --near", listed(.0))]
    WhichRoot(Vec<f64>),
    #[error("the polynomial's degree is above {MAX_DEGREE}; give a factor of it")]
    Degree,
    #[error("the root is out of reach: {0}; use shorter coefficients or a lower degree")]
    Algebra(#[from] Refusal),
    #[error("a number has over {MAX_DIGITS} digits, or lies outside 1e-300 to 1e300; round or rescale it")]
    Range,
    #[error("a difference holds more than {MAX_RADICALS} independent square roots; simplify it")]
    Radicals,
    #[error("the net would have more than {MAX_GATES} gates; split the formula")]
    Gates,
    #[error("the net would not settle on its value, as its ratios are too extreme; rescale the formula")]
    Unsettled,
    #[error(transparent)]
    Scenario(#[from] spikewalk_scenario::Error),
}

/// Parses the part of `text` in `range`.
pub(super) fn parsed(text: &str, range: Range<usize>) -> Result<Formula, Error> {
    let place = |offset: usize| text[..range.start + offset].chars().count() + 1;
    text[range.clone()].parse().map_err(|SyntaxError { at, cause }| Error::Syntax { at: place(at), cause })
}

fn listed(numbers: &[f64]) -> String {
    numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(", ")
}
