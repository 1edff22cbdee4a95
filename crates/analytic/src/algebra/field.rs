//! Number fields: the rationals extended by one algebraic number, the *generator*. An element is a polynomial
//! in the generator.

use super::budget::{Budget, Refusal};
use super::polynomial::Polynomial;
use dashu_ratio::RBig;
use std::collections::HashMap;

/// Arithmetic modulo an irreducible polynomial, charged to a budget.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub minimal: &'a Polynomial,
    pub budget: &'a Budget,
}

impl Field<'_> {
    pub(super) fn reduce(self, element: &Polynomial) -> Result<Polynomial, Refusal> {
        self.budget.pay(element.div_rem(self.minimal).1, element.degree() / 2)
    }

    pub(super) fn mul(self, a: &Polynomial, b: &Polynomial) -> Result<Polynomial, Refusal> {
        self.reduce(&(a * b))
    }

    /// The reciprocal of an element other than 0, by Euclid's algorithm.
    pub(super) fn inverse(self, element: &Polynomial) -> Result<Polynomial, Refusal> {
        let mut last = (self.minimal.clone(), Polynomial::ZERO);
        let mut next = (element.clone(), Polynomial::whole([1]));
        while !next.0.is_zero() {
            let divisor = (next.0.monic(), next.1.scaled(&(RBig::ONE / next.0.leading())));
            let (quotient, rest) = last.0.div_rem(&divisor.0);
            next = (self.budget.pay(rest, 2)?, self.budget.pay(&last.1 - &(&quotient * &divisor.1), 2)?);
            last = divisor;
        }
        Ok(last.1)
    }

    /// A polynomial's value at an element.
    pub(super) fn evaluate(self, polynomial: &Polynomial, at: &Polynomial) -> Result<Polynomial, Refusal> {
        if *at == Polynomial::whole([0, 1]) {
            return self.reduce(polynomial);
        }
        let step = |sum, coefficient| Ok(&self.mul(&sum, at)? + &Polynomial::constant(coefficient));
        polynomial.coefficients().rev().try_fold(Polynomial::ZERO, step)
    }

    /// The monic polynomial of least degree that is 0 at an element.
    pub(super) fn minimal_of(self, element: &Polynomial) -> Result<Polynomial, Refusal> {
        let (mut powers, mut power) = (Powers::new(self.minimal.degree()), Polynomial::whole([1]));
        loop {
            if let Some(relation) = powers.push(&power, self.budget)? {
                return Ok(relation);
            }
            power = self.mul(&power, element)?;
        }
    }
}

/// The linear span of the powers 1, a, a², … of some element a. Each power is a vector of rationals, stored
/// as the coefficients of a polynomial.
///
/// A row holds a vector in its high coefficients, and in its low ones the combination of powers that equals
/// that vector. So one subtraction of polynomials is a whole step of Gaussian elimination.
pub(super) struct Powers {
    rows: HashMap<usize, Polynomial>,
    low: usize,
}

impl Powers {
    /// For vectors of this many entries.
    pub(super) fn new(dimension: usize) -> Self {
        Self { rows: HashMap::new(), low: dimension + 1 }
    }

    /// Adds the next power, from the 0th. If it depends on those before, returns their monic relation.
    pub(super) fn push(
        &mut self,
        power: &Polynomial,
        budget: &Budget,
    ) -> Result<Option<Polynomial>, Refusal> {
        let label = Polynomial::whole([1]).shifted(self.rows.len());
        let row = self.eliminate(&power.shifted(self.low) + &label, budget)?;
        if row.degree() < self.low {
            return Ok(Some(row));
        }
        self.rows.insert(row.degree(), row.monic());
        Ok(None)
    }

    /// The combination of powers that equals a vector in their span.
    pub(super) fn express(&self, vector: &Polynomial, budget: &Budget) -> Result<Polynomial, Refusal> {
        Ok(-&self.eliminate(vector.shifted(self.low), budget)?)
    }

    fn eliminate(&self, mut row: Polynomial, budget: &Budget) -> Result<Polynomial, Refusal> {
        while let Some(pivot) = self.rows.get(&row.degree()) {
            row = budget.pay(&row - &pivot.scaled(&row.leading()), 1)?;
        }
        Ok(row)
    }
}
