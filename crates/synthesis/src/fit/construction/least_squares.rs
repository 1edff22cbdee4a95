//! Least squares in products of functions of one variable, without ever storing the matrix.

use crate::fit::error::Error;
use crate::fit::progress::Progress;
use std::collections::BTreeMap;

/// A well-conditioned fit converges in under ten iterations, and an exact one in a few dozen.
const MAX_ITERATIONS: usize = 100;

/// Names a product: each variable that occurs in it, ascending, with the order of that variable's
/// function. The empty product is the constant 1.
pub(super) type Orders = Vec<(usize, usize)>;

/// A linear combination of products.
pub(super) type Coefficients = BTreeMap<Orders, f64>;

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(super) fn root_mean_square(values: &[f64]) -> f64 {
    (dot(values, values) / values.len() as f64).sqrt()
}

/// The fit of a function's values at some points.
pub(super) struct LeastSquares<'a> {
    /// Indexed by variable, order and point.
    pub functions: Vec<Vec<Vec<f64>>>,
    pub values: &'a [f64],
    pub progress: &'a Progress<'a>,
}

impl LeastSquares<'_> {
    /// Improves `coefficients` by conjugate gradients on the normal equations (CGLS), and returns the
    /// residuals. It stops when their root mean square is below `floor`, or when the gradient is below
    /// `accuracy` times that root mean square.
    pub(super) fn solve(
        &self,
        coefficients: &mut Coefficients,
        accuracy: f64,
        floor: f64,
    ) -> Result<Vec<f64>, Error> {
        let products: Vec<_> = coefficients.keys().cloned().collect();
        let fitted = self.combine(&products, coefficients.values());
        let mut residuals: Vec<_> = self.values.iter().zip(fitted).map(|(value, fit)| value - fit).collect();
        let (mut direction, mut last_square) = (vec![0.0; products.len()], f64::INFINITY);
        for _ in 0..MAX_ITERATIONS {
            self.progress.check()?;
            let gradient = self.correlate(&products, &residuals);
            let (square, misfit) = (dot(&gradient, &gradient), root_mean_square(&residuals));
            if misfit <= floor || square.sqrt() <= accuracy * misfit {
                break;
            }
            direction
                .iter_mut()
                .zip(&gradient)
                .for_each(|(old, new)| *old = new + *old * square / last_square);
            let change = self.combine(&products, &direction);
            let step = square / root_mean_square(&change).powi(2);
            coefficients.values_mut().zip(&direction).for_each(|(value, along)| *value += step * along);
            residuals.iter_mut().zip(change).for_each(|(residual, change)| *residual -= step * change);
            last_square = square;
        }
        Ok(residuals)
    }

    /// For each product, the mean over the points of that product times `residuals`.
    pub(super) fn correlate(&self, products: &[Orders], residuals: &[f64]) -> Vec<f64> {
        let mut column = residuals.to_vec();
        let mean = |orders: &Orders| {
            column.copy_from_slice(residuals);
            self.multiply(&mut column, orders);
            column.iter().sum::<f64>() / column.len() as f64
        };
        products.iter().map(mean).collect()
    }

    /// A weighted sum of products, at each point.
    fn combine<'w>(&self, products: &[Orders], weights: impl IntoIterator<Item = &'w f64>) -> Vec<f64> {
        let (mut sums, mut column) = (vec![0.0; self.values.len()], vec![0.0; self.values.len()]);
        for (orders, &weight) in products.iter().zip(weights) {
            column.fill(weight);
            self.multiply(&mut column, orders);
            sums.iter_mut().zip(&column).for_each(|(sum, entry)| *sum += entry);
        }
        sums
    }

    fn multiply(&self, column: &mut [f64], orders: &Orders) {
        for &(variable, order) in orders {
            column
                .iter_mut()
                .zip(&self.functions[variable][order])
                .for_each(|(entry, value)| *entry *= value);
        }
    }
}
