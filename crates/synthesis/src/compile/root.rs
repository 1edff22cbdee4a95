//! Circuits for a positive root of a polynomial, with as little feedback as can be found.
//!
//! The constructions are tried in order of their rank:
//!
//! 1. A rational root is a constant, of rank 1 (Corollary 2.10).
//! 2. A root of a quadratic over a smaller field is built from numbers in that field and one square root.
//!    Repeating this gives rank 2 for every root that can be written with square roots (Theorem 2.12).
//! 3. A root of x = c₁ + √(c₂ + √(… + e/x)) is one loop around square roots, of rank 3 (Example 2.16).
//! 4. Any other root gets the loop of [`contraction`](super::contraction), whose rank is the root's degree.
//!
//! [`Circuit::theorem_2_17`] builds the paper's own general net instead.

use super::circuit::{Circuit, Gate};
use super::contraction::Iteration;
use super::error::Error;
use super::term::{Term, within_limits};
use dashu_ratio::RBig;
use spikewalk_analytic::algebra::{Budget, Polynomial, Quadratic, Real};

/// A positive root, with its value as a float.
pub(super) type Root = (f64, Real);

/// The positive roots, in ascending order. There is at least one.
pub(super) fn positive_roots(polynomial: &Polynomial) -> Result<Vec<Root>, Error> {
    let (budget, mut roots) = (Budget::default(), Vec::new());
    for mut root in Real::roots(polynomial, &budget)? {
        if root.exceeds(RBig::ZERO, &budget)? {
            roots.push((root.to_f64(&budget)?, root));
        }
    }
    roots.sort_by(|a, b| a.0.total_cmp(&b.0));
    if roots.is_empty() { Err(Error::NoRoot) } else { Ok(roots) }
}

/// The root that is nearest to `near`, or without that the only one.
pub(super) fn choose(mut roots: Vec<Root>, near: Option<f64>) -> Result<Root, Error> {
    let values: Vec<_> = roots.iter().map(|root| root.0).collect();
    let distance = |value: f64| near.map_or(0.0, |near| (value - near).abs());
    let least = values.iter().copied().map(distance).fold(f64::INFINITY, f64::min);
    roots.retain(|root| distance(root.0) == least && near.is_none_or(|near| near >= 0.0));
    <[_; 1]>::try_from(roots).map(|[root]| root).map_err(|_| Error::WhichRoot(values))
}

/// Builds one root and the numbers that it is made of.
pub(super) struct RootBuilder {
    /// For the search for square roots. The circuit can still be finished when it has run out.
    search: Budget,
    /// Whether some number might have been built from square roots, had that search gone on.
    pub gave_up: bool,
}

impl Default for RootBuilder {
    fn default() -> Self {
        // Degree 16 needs a polynomial of degree 120 to be factored, which takes up to a few seconds.
        Self { search: Budget::times(12), gave_up: false }
    }
}

impl RootBuilder {
    /// A number that is 0 or more.
    pub(super) fn build(&mut self, circuit: &mut Circuit, number: Real) -> Result<Term, Error> {
        if number.minimal().degree() == 1 {
            return Ok(within_limits(-number.minimal().coefficient(0))?.into());
        }
        let quadratic = number.as_quadratic(&self.search);
        self.gave_up |= quadratic.is_err();
        let Ok(Some(Quadratic { centre, radicand, norm, is_sum })) = quadratic else {
            return match circuit.nested_radical(number.clone())? {
                Some(term) => Ok(term),
                None => circuit.contraction(number),
            };
        };
        let (centre, radicand) = (self.build(circuit, centre)?, self.build(circuit, radicand)?);
        let root = circuit.sqrt(&radicand)?;
        let sum = circuit.sum(vec![centre, root])?;
        if is_sum {
            return Ok(sum);
        }
        // Lemma 1.7: |c − √d| = |c² − d| / (c + √d).
        let norm = self.build(circuit, norm)?;
        circuit.product(&norm, &sum.reciprocal()?)
    }
}

impl Circuit {
    /// An irrational number as a contracting loop.
    pub(super) fn contraction(&mut self, number: Real) -> Result<Term, Error> {
        Ok(self.add(Gate::Root(Iteration::new(number, &Budget::default())?))?.into())
    }

    /// The number as the fixed point of x = c₁ + √(c₂ + √(… + √(cₙ + e/x))), if its polynomial has that form
    /// with no negative constant. The right side falls as x rises, and at most half as fast in relative
    /// terms, so the loop has one equilibrium, which is stable.
    fn nested_radical(&mut self, mut number: Real) -> Result<Option<Term>, Error> {
        // A cubic has rank 3 anyway, and its contracting loop is smaller.
        let (minimal, value) = (number.minimal().clone(), number.to_f64(&Budget::default())?);
        if minimal.degree() < 5 {
            return Ok(None);
        }
        // The polynomial is x·A(x) − e. Each square that is peeled off A gives one constant.
        let numerator = -minimal.coefficient(0);
        let (mut rest, mut constants) =
            (Polynomial::from_coefficients(minimal.coefficients().skip(1)), Vec::new());
        while let Some((centre, inner)) = rest.in_squares() {
            constants.push(centre);
            rest = inner;
        }
        let innermost = -rest.coefficient(0);
        let float = |number: &RBig| number.to_f64().value();
        let start = float(&innermost) + float(&numerator) / value;
        let fixed_point = constants.iter().rfold(start, |inner, constant| float(constant) + inner.sqrt());
        let is_negative =
            constants.iter().chain([&innermost, &numerator]).any(|constant| *constant < RBig::ZERO);
        // The polynomial's other roots need the other sign of some square root.
        if rest.degree() != 1 || is_negative || (fixed_point / value - 1.0).abs() > 1e-9 {
            return Ok(None);
        }
        self.feedback(&minimal, value, |circuit, x| {
            let mut term = circuit.sum(vec![innermost.into(), x.reciprocal()?.scaled(&numerator)?])?;
            for constant in constants.into_iter().rev() {
                let root = circuit.sqrt(&term)?;
                term = circuit.sum(vec![constant.into(), root])?;
            }
            Ok(term)
        })
        .map(Some)
    }

    /// The net of Theorem 2.17 and Figure 12, which has every positive root as an equilibrium.
    ///
    /// With its constant term made positive, the polynomial is s(x) − x·t(x), where neither s nor t has a
    /// negative coefficient. The net computes s(x)/t(x) by Horner's rule, and feeds it back as x.
    pub(super) fn theorem_2_17(&mut self, polynomial: &Polynomial, root: f64) -> Result<Term, Error> {
        let coefficients: Vec<_> = polynomial.coefficients().skip_while(RBig::is_zero).collect();
        let part = |sign: RBig, skipped: usize| {
            let own =
                coefficients.iter().skip(skipped).map(|coefficient| (coefficient * &sign).max(RBig::ZERO));
            Polynomial::from_coefficients(own)
        };
        let (s, t) = (part(coefficients[0].signum(), 0), part(-coefficients[0].signum(), 1));
        self.feedback(polynomial, root, |circuit, x| {
            let mut horner = |polynomial: &Polynomial| {
                polynomial.coefficients().rev().try_fold(Term::from(RBig::ZERO), |sum, coefficient| {
                    let product = circuit.product(&sum, &x)?;
                    circuit.sum(vec![product, coefficient.into()])
                })
            };
            let (above, below) = (horner(&s)?, horner(&t)?);
            circuit.product(&above, &below.reciprocal()?)
        })
    }

    /// A loop whose value x is `body` of x. `polynomial` and its root `value` identify the loop.
    fn feedback(
        &mut self,
        polynomial: &Polynomial,
        value: f64,
        body: impl FnOnce(&mut Self, Term) -> Result<Term, Error>,
    ) -> Result<Term, Error> {
        let start =
            self.add(Gate::Feedback { polynomial: polynomial.to_string(), ratio: value.to_bits() })?;
        let term = body(self, start.into())?;
        let end = self.output(&term)?;
        self.close_loop(start, end);
        Ok(end.into())
    }
}
