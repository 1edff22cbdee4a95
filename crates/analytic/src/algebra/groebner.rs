//! Gröbner bases by Buchberger's algorithm, for computing modulo a system of polynomial equations.

use super::budget::{MAX_DEGREE, Refusal};
use super::field::Field;
use super::multivariate::{Monomial, Multivariate};
use super::polynomial::Polynomial;
use std::collections::BTreeSet;

/// A polynomial ideal, held as a monic Gröbner basis together with the leading monomial of each member.
pub(super) struct Ideal<'a> {
    pub field: Field<'a>,
    basis: Vec<Multivariate>,
    leads: Vec<Monomial>,
}

/// A critical pair: the least common multiple of two members' leading monomials, and their indices.
type Pair = (Monomial, usize, usize);

impl<'a> Ideal<'a> {
    pub(super) fn new(field: Field<'a>) -> Self {
        Self { field, basis: Vec::new(), leads: Vec::new() }
    }

    /// Imposes further equations.
    pub(super) fn extend(
        &mut self,
        equations: impl IntoIterator<Item = Multivariate>,
    ) -> Result<(), Refusal> {
        let mut pairs = BTreeSet::new();
        equations.into_iter().try_for_each(|equation| self.admit(equation, &mut pairs))?;
        while let Some((multiple, i, j)) = pairs.pop_first() {
            self.field.budget.spend(32 * self.basis.len())?;
            // Buchberger's two criteria for a pair that is sure to add nothing.
            let done = |a: usize, b: usize| !pairs.contains(&self.pair(a.min(b), a.max(b)));
            let chained =
                |k: usize| k != i && k != j && self.leads[k].divides(&multiple) && done(i, k) && done(j, k);
            if multiple == self.leads[i].times(&self.leads[j]) || (0..self.leads.len()).any(chained) {
                continue;
            }
            let factor =
                |k: usize, sign| Multivariate::term(multiple.over(&self.leads[k]), Polynomial::whole([sign]));
            let terms = [(&factor(i, 1), &self.basis[i]), (&factor(j, -1), &self.basis[j])];
            self.admit(Multivariate::dot(&terms, self.field)?, &mut pairs)?;
        }
        Ok(())
    }

    fn pair(&self, i: usize, j: usize) -> Pair {
        (self.leads[i].lcm(&self.leads[j]), i, j)
    }

    fn admit(&mut self, equation: Multivariate, pairs: &mut BTreeSet<Pair>) -> Result<(), Refusal> {
        let rest = self.reduce(equation)?;
        if !rest.is_zero() {
            let unit = Multivariate::constant(self.field.inverse(&rest.coefficient(&rest.lead()))?);
            self.basis.push(Multivariate::dot(&[(&unit, &rest)], self.field)?);
            self.leads.push(rest.lead());
            let newest = self.basis.len() - 1;
            pairs.extend((0..newest).map(|older| self.pair(older, newest)));
        }
        Ok(())
    }

    /// The normal form of `rest`: its remainder after division by the basis.
    pub(super) fn reduce(&self, mut rest: Multivariate) -> Result<Multivariate, Refusal> {
        let mut reduced = Multivariate::default();
        while let Some((monomial, coefficient)) = rest.0.last_key_value() {
            match self.leads.iter().rposition(|lead| lead.divides(monomial)) {
                Some(k) => {
                    let factor = Multivariate::term(monomial.over(&self.leads[k]), -coefficient);
                    rest.add_product(&factor, &self.basis[k], self.field)?;
                }
                None => reduced.0.extend(rest.0.pop_last()),
            }
        }
        Ok(reduced)
    }

    /// Whether there are only finitely many complex solutions.
    pub(super) fn is_finite(&self, variables: usize) -> bool {
        (0..variables).all(|variable| self.leads.iter().any(|lead| lead.is_power_of(variable)))
    }

    /// The standard monomials, which no leading monomial divides. There are as many as there are complex
    /// solutions, counted with multiplicity.
    pub(super) fn monomials(&self, variables: usize) -> Result<Vec<Monomial>, Refusal> {
        let (mut found, mut pending) = (Vec::new(), BTreeSet::from([Monomial::default()]));
        while let Some(monomial) = pending.pop_first() {
            if !self.leads.iter().any(|lead| lead.divides(&monomial)) {
                found.push(monomial);
                pending.extend((0..variables).map(|variable| monomial.times(&Monomial::variable(variable))));
            }
            if found.len() * self.field.minimal.degree() > MAX_DEGREE {
                return Err(Refusal::Degree);
            }
        }
        Ok(found)
    }
}
