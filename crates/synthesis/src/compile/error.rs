//! Why a formula has no net.

use super::limits::{MAX_DIGITS, MAX_EXPONENT, MAX_GATES, MAX_RADICALS};
use spikewalk_analytic::algebra::{MAX_DEGREE, Refusal};
use spikewalk_model::formula::{Formula, SyntaxError};
use spikewalk_scenario::Remedy;
use std::ops::Range;

/// Why nothing was compiled. It displays as the cause, and [`Error::remedy`] says what to change.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("in the formula, at character {at}: {cause}")]
    Syntax { at: usize, cause: String },
    #[error(
        "no net computes a difference of variables: for some inputs it would be negative, and a ratio never is"
    )]
    Difference,
    #[error("{0} is negative, and a ratio never is")]
    Negative(&'static str),
    #[error("the formula divides by zero")]
    DivisionByZero,
    #[error("no Eisman net computes {0}")]
    Unsupported(String),
    #[error("roots other than square roots are taken only of rational numbers, and cannot be subtracted")]
    Radical,
    #[error("an exponent must be a rational number within ±{MAX_EXPONENT}")]
    Exponent,
    #[error(
        "a formula of frequencies may hold only variables, numbers from 0 to 1, products, whole powers, \
         `1 - f` and sqrt"
    )]
    NoFrequency,
    #[error("{0}")]
    NoPolynomial(&'static str),
    #[error("the polynomial has no positive root, and a ratio is never negative")]
    NoRoot,
    #[error("the positive roots are {}", listed(.0))]
    WhichRoot(Vec<f64>),
    #[error("the polynomial's degree is above {MAX_DEGREE}")]
    Degree,
    #[error("the root is out of reach: {0}")]
    Algebra(#[from] Refusal),
    #[error("a number has over {MAX_DIGITS} digits, or lies outside 1e-300 to 1e300")]
    Range,
    #[error("a difference holds more than {MAX_RADICALS} independent square roots")]
    Radicals,
    #[error("the net would have more than {MAX_GATES} gates")]
    Gates,
    #[error("the net would not settle on its value, as its ratios are too extreme")]
    Unsettled,
    #[error(transparent)]
    Scenario(#[from] spikewalk_scenario::Error),
}

impl Error {
    /// What to change; `None` if the cause says it already.
    pub fn remedy(&self) -> Option<Remedy> {
        Some(match self {
            Self::Syntax { .. } | Self::Scenario(_) => return None,
            Self::Difference => "rewrite it with sums, products and quotients".into(),
            Self::Negative(_) => "change its sign".into(),
            Self::DivisionByZero => "check its denominators".into(),
            Self::Unsupported(_) => {
                "use variables, rational numbers, + * /, whole powers and sqrt, or approximate the formula with `fit`".into()
            }
            Self::Radical => Remedy::adjust("give the number's polynomial to", "root"),
            Self::Exponent => "change it".into(),
            Self::NoFrequency => Remedy::adjust("to compile it as a formula of ratios, leave out", "frequency"),
            Self::NoPolynomial(_) => "write a polynomial in one variable with rational coefficients, such as x^3 - 2".into(),
            Self::NoRoot => "for the size of a negative root, write -x in place of x".into(),
            Self::WhichRoot(_) => Remedy::adjust("choose one with", "near"),
            Self::Degree => "give a factor of it".into(),
            Self::Algebra(_) => "use shorter coefficients or a lower degree".into(),
            Self::Range => "round or rescale it".into(),
            Self::Radicals => "simplify it".into(),
            Self::Gates => "split the formula".into(),
            Self::Unsettled => "rescale the formula".into(),
        })
    }
}

/// Parses the part of `text` in `range`.
pub(super) fn parsed(text: &str, range: Range<usize>) -> Result<Formula, Error> {
    let place = |offset: usize| text[..range.start + offset].chars().count() + 1;
    text[range.clone()].parse().map_err(|SyntaxError { at, cause }| Error::Syntax { at: place(at), cause })
}

fn listed(numbers: &[f64]) -> String {
    numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(", ")
}
