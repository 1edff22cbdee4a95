//! Polynomials in a section's unknowns, with coefficients in a number field.

use super::budget::Refusal;
use super::field::Field;
use super::polynomial::Polynomial;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The most variables: a section's unknowns, plus those added to rule out false solutions (see
/// `System::solve`).
pub(super) const VARIABLES: usize = 24;

/// A product of variables. The derived order is the graded reverse lexicographic one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(super) struct Monomial {
    degree: u32,
    exponents: Reverse<[u32; VARIABLES]>,
}

impl Monomial {
    fn new(exponent: impl Fn(usize) -> u32) -> Self {
        let exponents: [u32; VARIABLES] = std::array::from_fn(exponent);
        Self { degree: exponents.iter().sum(), exponents: Reverse(exponents) }
    }

    pub(super) fn variable(index: usize) -> Self {
        Self::new(|variable| u32::from(variable == index))
    }

    pub(super) fn times(&self, other: &Self) -> Self {
        Self::new(|variable| self.exponents.0[variable] + other.exponents.0[variable])
    }

    /// The quotient by a divisor.
    pub(super) fn over(&self, divisor: &Self) -> Self {
        Self::new(|variable| self.exponents.0[variable] - divisor.exponents.0[variable])
    }

    pub(super) fn lcm(&self, other: &Self) -> Self {
        Self::new(|variable| self.exponents.0[variable].max(other.exponents.0[variable]))
    }

    pub(super) fn divides(&self, other: &Self) -> bool {
        self.exponents.0.iter().zip(&other.exponents.0).all(|(mine, theirs)| mine <= theirs)
    }

    /// Whether it holds no other variable.
    pub(super) fn is_power_of(&self, variable: usize) -> bool {
        self.exponents.0[variable] == self.degree
    }
}

/// A sum of terms, none of them 0.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub(super) struct Multivariate(pub BTreeMap<Monomial, Polynomial>);

impl Multivariate {
    pub(super) fn term(monomial: Monomial, coefficient: Polynomial) -> Self {
        Self((!coefficient.is_zero()).then_some((monomial, coefficient)).into_iter().collect())
    }

    pub(super) fn constant(element: Polynomial) -> Self {
        Self::term(Monomial::default(), element)
    }

    pub(super) fn whole(number: i64) -> Self {
        Self::constant(Polynomial::whole([number]))
    }

    pub(super) fn variable(index: usize) -> Self {
        Self::term(Monomial::variable(index), Polynomial::whole([1]))
    }

    pub(super) fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    /// The highest monomial.
    pub(super) fn lead(&self) -> Monomial {
        self.0.keys().next_back().copied().unwrap_or_default()
    }

    pub(super) fn coefficient(&self, monomial: &Monomial) -> Polynomial {
        self.0.get(monomial).cloned().unwrap_or(Polynomial::ZERO)
    }

    /// Adds `a · b`.
    pub(super) fn add_product(&mut self, a: &Self, b: &Self, field: Field) -> Result<(), Refusal> {
        for ((left, x), (right, y)) in a.0.iter().flat_map(|a| b.0.iter().map(move |b| (a, b))) {
            let (monomial, mut sum) = (left.times(right), field.mul(x, y)?);
            if let Some(old) = self.0.remove(&monomial) {
                sum = field.budget.pay(&old + &sum, 0)?;
            }
            self.0.extend((!sum.is_zero()).then_some((monomial, sum)));
        }
        Ok(())
    }

    /// The sum of some products.
    pub(super) fn dot(pairs: &[(&Self, &Self)], field: Field) -> Result<Self, Refusal> {
        let mut sum = Self::default();
        pairs.iter().try_for_each(|(a, b)| sum.add_product(a, b, field)).map(|()| sum)
    }

    pub(super) fn negated(&self) -> Self {
        Self(self.0.iter().map(|(&monomial, coefficient)| (monomial, -coefficient)).collect())
    }

    /// Evaluates the polynomial in a larger `field`. `values` are the variables' values, and `old` is the
    /// generator of the coefficients' field, all as elements of `field`.
    pub(super) fn at(
        &self,
        values: &[Polynomial],
        old: &Polynomial,
        field: Field,
    ) -> Result<Polynomial, Refusal> {
        let mut sum = Polynomial::ZERO;
        for (monomial, coefficient) in &self.0 {
            let mut term = field.evaluate(coefficient, old)?;
            for (value, &exponent) in values.iter().zip(&monomial.exponents.0) {
                term = (0..exponent).try_fold(term, |term, _| field.mul(&term, value))?;
            }
            sum = &sum + &term;
        }
        Ok(sum)
    }
}
