//! Expands a function in one of the paper's two bases, by least squares, one degree at a time.

use super::builder::{Factor, Series, Term};
use crate::fit::domain::{MAX_VARIABLES, Point, Survey, bounds};

/// The functions of one variable, of which the terms are products.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Basis {
    /// The `k`-th is `1/(1 + x)^k`, a chain of `k` neurons.
    Powers,
    /// The `k`-th is `aₖ/(aₖ + x)`, a single neuron.
    Fractions,
}

impl Basis {
    fn factors(self, variable: usize, order: usize) -> Vec<Factor> {
        // Van der Corput's sequence keeps the `a` evenly spread in ratio from 0.1 to 10 at every degree.
        let spread = f64::from((order as u8).reverse_bits()) / 256.0;
        match self {
            Self::Powers => vec![Factor { variable, a: 1.0 }; order],
            Self::Fractions => vec![Factor { variable, a: 10_f64.powf(2.0 * spread - 1.0) }; order.min(1)],
        }
    }
}

/// A QR factorization that grows with the degree. The bases are far too ill-conditioned for the
/// normal equations.
pub(super) struct Expansion<'a> {
    basis: Basis,
    survey: &'a Survey,
    variables: usize,
    degree: usize,
    products: Vec<Vec<Factor>>,
    /// The columns of Q.
    directions: Vec<Vec<f64>>,
    /// The columns of R, down to the diagonal.
    triangle: Vec<Vec<f64>>,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl<'a> Expansion<'a> {
    /// Starts at degree 0.
    pub(super) fn new(basis: Basis, survey: &'a Survey, variables: usize) -> Self {
        let (products, directions, triangle) = Default::default();
        let mut this = Self { basis, survey, variables, degree: 0, products, directions, triangle };
        this.add(Vec::new());
        this
    }

    /// Adds the products whose orders sum to the next degree.
    pub(super) fn raise_degree(&mut self) {
        self.degree += 1;
        let base = self.degree + 1;
        for code in 0..base.pow(self.variables as u32) {
            let orders: [usize; MAX_VARIABLES] = std::array::from_fn(|v| code / base.pow(v as u32) % base);
            if orders.iter().sum::<usize>() == self.degree {
                self.add(
                    orders.iter().enumerate().flat_map(|(v, &order)| self.basis.factors(v, order)).collect(),
                );
            }
        }
    }

    fn add(&mut self, product: Vec<Factor>) {
        let value = |point: Point| product.iter().map(|f| f.a / (f.a + point[f.variable])).product();
        let mut column: Vec<f64> = self.survey.points.iter().map(value).collect();
        let mut parts = self.remove_known(&mut column);
        let length = dot(&column, &column).sqrt();
        parts.push(length);
        self.directions.push(column.iter().map(|entry| entry / length).collect());
        self.triangle.push(parts);
        self.products.push(product);
    }

    /// Takes each direction out of `column` and returns how much of it there was. The second pass
    /// removes what rounding left of the first.
    fn remove_known(&self, column: &mut [f64]) -> Vec<f64> {
        let mut parts = vec![0.0; self.directions.len()];
        for _ in 0..2 {
            for (direction, part) in self.directions.iter().zip(&mut parts) {
                let along = dot(direction, column);
                column.iter_mut().zip(direction).for_each(|(entry, unit)| *entry -= along * unit);
                *part += along;
            }
        }
        parts
    }

    /// The best series so far, shifted so that its errors above and below are equal.
    pub(super) fn series(&self) -> Series {
        let mut misses = self.survey.values.clone();
        let mut coefficients = self.remove_known(&mut misses);
        for (index, column) in self.triangle.iter().enumerate().rev() {
            let solved = coefficients[index] / column[index];
            coefficients[..index].iter_mut().zip(column).for_each(|(rest, entry)| *rest -= solved * entry);
            coefficients[index] = solved;
        }
        let term = |(factors, &coefficient): (&Vec<_>, _)| Term {
            coefficient,
            rising: false,
            factors: factors.clone(),
        };
        let (below, above) = bounds(&misses);
        Series {
            constant: coefficients[0] + (below + above) / 2.0,
            terms: self.products.iter().zip(&coefficients).skip(1).map(term).collect(),
        }
    }
}
