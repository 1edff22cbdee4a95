//! Expands a function in products of one basis function per variable, up to a total degree.
//!
//! In s variables there are C(s + m, m) products of total degree up to m. While that number is small, all
//! are fitted. Beyond it the expansion is adaptive: it keeps the products that proved significant, and
//! adds those of their successors that correlate with what is left to fit.

use super::basis::{Basis, Kind};
use super::builder::{Series, Term};
use super::least_squares::{Coefficients, LeastSquares, Orders, root_mean_square};
use crate::fit::error::Error;
use crate::fit::points::{Points, Tabulation, towards_the_ends};
use crate::fit::progress::Progress;
use crate::fit::target::{Grids, coarse_side};
use std::collections::BTreeSet;

/// The most terms in a theorem's expansion. Each term becomes one chain of neurons.
pub const MAX_TERMS: usize = 5000;
/// All products of a degree are fitted if there are at most this many.
const COMPLETE_TERMS: usize = 1500;
/// Scattered points per term. This many keep the least-squares problem well conditioned.
const OVERSAMPLING: usize = 6;
/// The fewest scattered points, besides the coarse ones.
const FEWEST_POINTS: usize = 1000;
/// A coefficient from scattered points is significant if it exceeds this many standard errors.
const SIGNIFICANCE: f64 = 3.0;
/// The error left in the coefficients, relative to the residuals, at which the solver stops.
const ACCURACY: f64 = 1e-3;

pub(super) struct Expansion<'a> {
    basis: Basis,
    grids: &'a Grids<'a>,
    progress: &'a Progress<'a>,
    /// The points that are fitted: the coarse grid while it is dense enough, and otherwise scattered ones.
    samples: Tabulation,
    is_scattered: bool,
    /// The rounding error in the function's values.
    noise: f64,
    /// The coefficients in the orthonormal basis. With any product, all its predecessors are here too.
    coefficients: Coefficients,
    /// The root mean square of the residuals.
    misfit: f64,
}

impl<'a> Expansion<'a> {
    pub(super) fn new(kind: Kind, grids: &'a Grids<'a>, progress: &'a Progress<'a>) -> Self {
        let (low, high) = grids.coarse.bounds();
        Self {
            basis: Basis::new(kind, grids.variables),
            grids,
            progress,
            samples: grids.coarse.clone(),
            is_scattered: false,
            noise: 16.0 * f64::EPSILON * low.abs().max(high.abs()),
            coefficients: Coefficients::from([(Orders::new(), 0.0)]),
            misfit: f64::INFINITY,
        }
    }

    /// Whether all products up to this degree are fitted, and not just a selection.
    pub(super) fn is_complete(&self, degree: usize) -> bool {
        let products: f64 = (1..=degree).map(|k| (self.grids.variables + k) as f64 / k as f64).product();
        products <= COMPLETE_TERMS as f64
    }

    /// Fits the products up to `degree`. Unless that degree is complete, the one before must have been fitted.
    pub(super) fn fit(&mut self, degree: usize) -> Result<(), Error> {
        let mut coefficients = self.coefficients.clone();
        if self.is_complete(degree) {
            for _ in 0..degree {
                coefficients.extend(self.successors(&coefficients, degree).into_iter().map(|new| (new, 0.0)));
            }
        } else {
            for selected in self.select_successors(degree)? {
                let mut missing = with_predecessors([selected].into_iter());
                missing.retain(|orders| !coefficients.contains_key(orders));
                if coefficients.len() + missing.len() <= MAX_TERMS {
                    coefficients.extend(missing.into_iter().map(|new| (new, 0.0)));
                }
            }
        }
        self.sample(degree, coefficients.len())?;
        let problem = self.problem(Basis::orthonormal_values, degree);
        let residuals = problem.solve(&mut coefficients, ACCURACY, self.noise / 8.0)?;

        let threshold = self.threshold(&residuals);
        let significant = coefficients.iter().filter(|(_, value)| value.abs() > threshold);
        let kept = with_predecessors(significant.map(|(orders, _)| orders.clone()));
        coefficients.retain(|orders, _| kept.contains(orders));
        self.misfit = root_mean_square(&problem.solve(&mut coefficients, ACCURACY, self.noise / 8.0)?);
        self.coefficients = coefficients;
        Ok(())
    }

    /// The fitted expansion, in the paper's functions.
    pub(super) fn series(&self) -> Result<Series, Error> {
        let mut coefficients = self.converted(self.coefficients.clone(), |entry| entry);
        if self.misfit <= self.noise {
            coefficients = self.without_noise(coefficients)?;
        }
        let constant = coefficients.remove(&Orders::new()).unwrap_or(0.0);
        let mut products: Vec<_> = coefficients.into_iter().collect();
        products.sort_by_key(|(orders, _)| total_degree(orders));
        let term = |(orders, coefficient): (Orders, f64)| {
            let factors =
                orders.into_iter().flat_map(|(variable, order)| self.basis.factors(variable, order));
            Term { coefficient, rising: false, factors: factors.collect() }
        };
        Ok(Series { constant, terms: products.into_iter().map(term).collect() })
    }

    /// Makes sure that the samples can determine this many products of this degree.
    fn sample(&mut self, degree: usize, products: usize) -> Result<(), Error> {
        let variables = self.grids.variables;
        let count = (OVERSAMPLING * products).max(FEWEST_POINTS);
        let suffices = match self.is_scattered {
            true => self.samples.values.len() >= count + self.grids.coarse.values.len(),
            false => coarse_side(variables).is_some_and(|side| degree + 1 < side),
        };
        if !suffices {
            self.samples =
                self.grids.tabulator.tabulate(Points::scattered(count, variables, 0, towards_the_ends))?;
            // Random points seldom come near a corner, where the error would otherwise be largest.
            self.samples.append(&self.grids.coarse);
            self.is_scattered = true;
        }
        Ok(())
    }

    fn problem(&self, values: fn(&Basis, &[f64], usize) -> Vec<Vec<f64>>, degree: usize) -> LeastSquares<'_> {
        let functions =
            (0..self.grids.variables).map(|v| values(&self.basis, self.samples.points.axis(v), degree));
        LeastSquares { functions: functions.collect(), values: &self.samples.values, progress: self.progress }
    }

    /// The size below which an orthonormal coefficient cannot be told from 0. With scattered points, what
    /// the expansion fails to fit acts like noise in a regression.
    fn threshold(&self, residuals: &[f64]) -> f64 {
        let standard_error = root_mean_square(residuals) / (residuals.len() as f64).sqrt();
        if self.is_scattered { self.noise.max(SIGNIFICANCE * standard_error) } else { self.noise }
    }

    /// The products up to `degree` that `present` lacks, although it has all their predecessors.
    fn successors(&self, present: &Coefficients, degree: usize) -> Vec<Orders> {
        let mut found = Vec::new();
        for orders in present.keys().filter(|orders| total_degree(orders) < degree) {
            // Raising only the last variable, or a later one, reaches each product exactly once.
            for variable in orders.last().map_or(0, |last| last.0)..self.grids.variables {
                let next = with_order(orders, variable, order_of(orders, variable) + 1);
                if !present.contains_key(&next)
                    && predecessors(&next).all(|lower| present.contains_key(&lower))
                {
                    found.push(next);
                }
            }
        }
        found
    }

    /// The successors that correlate significantly with the residuals, the strongest first.
    fn select_successors(&mut self, degree: usize) -> Result<Vec<Orders>, Error> {
        let mut candidates = self.successors(&self.coefficients, degree);
        // One order's coefficient can be near 0 by chance while the next is large, so look past it too.
        for orders in self.coefficients.keys().filter(|orders| total_degree(orders) + 2 <= degree) {
            let beyond = orders.iter().map(|&(variable, order)| with_order(orders, variable, order + 2));
            candidates.extend(beyond.filter(|next| !self.coefficients.contains_key(next)));
        }
        // A candidate can only stand out among many if there are enough points for most of them.
        self.sample(degree, (self.coefficients.len() + candidates.len()).min(MAX_TERMS))?;
        let problem = self.problem(Basis::orthonormal_values, degree);
        let residuals = problem.solve(&mut self.coefficients.clone(), ACCURACY, self.noise / 8.0)?;
        let (threshold, mut selected) = (self.threshold(&residuals), Vec::new());
        for batch in candidates.chunks(MAX_TERMS) {
            self.progress.check()?;
            let estimates = batch.iter().cloned().zip(problem.correlate(batch, &residuals));
            selected.extend(estimates.filter(|(_, estimate)| estimate.abs() > threshold));
        }
        selected.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        Ok(selected.into_iter().map(|(orders, _)| orders).collect())
    }

    /// Changes from the orthonormal functions to the paper's, one variable at a time. `map` is applied to
    /// each entry of the change of basis.
    fn converted(&self, mut coefficients: Coefficients, map: fn(f64) -> f64) -> Coefficients {
        for variable in 0..self.grids.variables {
            let changed: Vec<_> =
                coefficients.extract_if(.., |orders, _| order_of(orders, variable) > 0).collect();
            for (orders, coefficient) in changed {
                for (lower, &entry) in self.basis.coefficients(order_of(&orders, variable)).iter().enumerate()
                {
                    *coefficients.entry(with_order(&orders, variable, lower)).or_default() +=
                        coefficient * map(entry);
                }
            }
        }
        coefficients
    }

    /// Removes the coefficients that are only rounding noise, if the function is fitted just as exactly
    /// without them.
    ///
    /// A function such as 1/(1 + x)⁸ is exactly one of the paper's. Its other coefficients should be 0, but
    /// the change of basis amplifies rounding errors into terms that are small and cancel each other.
    fn without_noise(&self, coefficients: Coefficients) -> Result<Coefficients, Error> {
        let noise = self.coefficients.keys().map(|orders| (orders.clone(), self.noise)).collect();
        let amplified = self.converted(noise, f64::abs);
        let mut kept = coefficients.clone();
        kept.retain(|orders, value| value.abs() > amplified[orders]);
        let degree = kept.keys().map(total_degree).max().unwrap_or(0);
        let residuals = self.problem(Basis::paper_values, degree).solve(&mut kept, 0.0, self.noise / 2.0)?;
        Ok(if root_mean_square(&residuals) <= self.noise { kept } else { coefficients })
    }
}

fn total_degree(orders: &Orders) -> usize {
    orders.iter().map(|&(_, order)| order).sum()
}

fn order_of(orders: &Orders, variable: usize) -> usize {
    orders.iter().find(|factor| factor.0 == variable).map_or(0, |factor| factor.1)
}

/// The same product, with another order for one variable.
fn with_order(orders: &Orders, variable: usize, order: usize) -> Orders {
    let others = orders.iter().copied().filter(|factor| factor.0 != variable);
    let mut changed: Orders = others.chain((order > 0).then_some((variable, order))).collect();
    changed.sort_unstable();
    changed
}

/// The products that are lower by one order in one variable.
fn predecessors(orders: &Orders) -> impl Iterator<Item = Orders> + '_ {
    orders.iter().map(|&(variable, order)| with_order(orders, variable, order - 1))
}

/// These products, the constant, and all that precede them. The paper's functions span the same space as
/// the orthonormal ones only for such a set.
fn with_predecessors(products: impl Iterator<Item = Orders>) -> BTreeSet<Orders> {
    let (mut closed, mut pending) = (BTreeSet::from([Orders::new()]), Vec::from_iter(products));
    while let Some(orders) = pending.pop() {
        if closed.insert(orders.clone()) {
            pending.extend(predecessors(&orders));
        }
    }
    closed
}
