//! The paper's two families of functions of one variable, and an orthonormal basis for each.
//!
//! The paper's functions are nearly linearly dependent, so a least-squares fit in them is very
//! ill-conditioned. The fit is therefore made in orthonormal functions that span the same space, and is
//! converted to the paper's functions at the end.

use super::builder::Factor;
use super::least_squares::dot;
use crate::fit::domain::MAX_VARIABLES;
use crate::fit::options::MAX_DEGREE;
use crate::fit::points::towards_the_ends;

/// The Gauss-Chebyshev nodes over which the functions are made orthonormal.
const NODES: usize = 256;

/// A family of functions φₖ, where k is called the *order*. In both, φ₀ = 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// φₖ = 1/(1 + x)ᵏ, which takes a chain of k neurons.
    Powers,
    /// φₖ = aₖ/(aₖ + x), which takes a single neuron.
    Fractions,
}

/// Functions ψ₀, ψ₁, … that are orthonormal under Chebyshev's density, where ψₖ is a combination of
/// φ₀ to φₖ.
///
/// They come from the rational Arnoldi process: multiply ψₖ₋₁ by aₖ/(aₖ + x), and orthogonalize the product
/// against all earlier functions. Repeating those steps evaluates ψₖ stably at any point.
pub(super) struct Basis {
    kind: Kind,
    /// aₖ for each order k.
    a: Vec<f64>,
    /// For each order k: the product's components along ψ₀ to ψₖ.
    recurrence: Vec<Vec<f64>>,
    /// For each order k: the coefficients of φ₀ to φₖ in ψₖ.
    coefficients: Vec<Vec<f64>>,
}

impl Basis {
    /// The basis for each variable of a function that has this many.
    pub(super) fn new(kind: Kind, variables: usize) -> Self {
        // A small a lets a function be steep near x = 0, but a smooth one then needs more orders. With
        // many variables each further order multiplies the terms, so the small values are left out.
        let lowest_exponent = if variables <= MAX_VARIABLES { -1.0 } else { 0.0 };
        let a = |order: usize| {
            // Van der Corput's sequence keeps the logarithms of the a evenly spread at every degree.
            let position = f64::from((order as u8).reverse_bits()) / 256.0;
            if kind == Kind::Powers {
                1.0
            } else {
                10_f64.powf(lowest_exponent * (1.0 - position) + position)
            }
        };
        let a = (0..=MAX_DEGREE).map(a).collect();
        let mut basis = Self { kind, a, recurrence: vec![vec![1.0]], coefficients: vec![vec![1.0]] };

        let nodes: Vec<_> = (0..NODES).map(|i| towards_the_ends((i as f64 + 0.5) / NODES as f64)).collect();
        let mut functions = vec![vec![1.0; NODES]];
        for order in 1..=MAX_DEGREE {
            let mut product = basis.times_fraction(&functions[order - 1], order, &nodes);
            let mut components = vec![0.0; order];
            // The second pass of Gram-Schmidt removes what rounding left of the first.
            for earlier in (0..order).chain(0..order) {
                let along = dot(&functions[earlier], &product) / NODES as f64;
                subtract(&mut product, along, &functions[earlier]);
                components[earlier] += along;
            }
            components.push((dot(&product, &product) / NODES as f64).sqrt());
            functions.push(product.iter().map(|value| value / components[order]).collect());
            basis.recurrence.push(components);
            let product = basis.coefficients_of_product(order);
            basis.coefficients.push(basis.orthonormalized(product, &basis.coefficients));
        }
        basis
    }

    /// The factors of φₖ, one for each neuron.
    pub(super) fn factors(&self, variable: usize, order: usize) -> Vec<Factor> {
        let count = if self.kind == Kind::Powers { order } else { order.min(1) };
        vec![Factor { variable, a: self.a[order] }; count]
    }

    /// The coefficients of φ₀ to φₖ in ψₖ.
    pub(super) fn coefficients(&self, order: usize) -> &[f64] {
        &self.coefficients[order]
    }

    /// ψ₀ up to ψ of this `degree`, each at all of `shares`.
    pub(super) fn orthonormal_values(&self, shares: &[f64], degree: usize) -> Vec<Vec<f64>> {
        let mut functions = vec![vec![1.0; shares.len()]];
        for order in 1..=degree {
            let product = self.times_fraction(&functions[order - 1], order, shares);
            functions.push(self.orthonormalized(product, &functions));
        }
        functions
    }

    /// φ₀ up to φ of this `degree`, each at all of `shares`.
    pub(super) fn paper_values(&self, shares: &[f64], degree: usize) -> Vec<Vec<f64>> {
        let values = |order| {
            let factors = self.factors(0, order);
            shares.iter().map(|x| factors.iter().map(|factor| factor.a / (factor.a + x)).product()).collect()
        };
        (0..=degree).map(values).collect()
    }

    fn times_fraction(&self, values: &[f64], order: usize, shares: &[f64]) -> Vec<f64> {
        values.iter().zip(shares).map(|(value, x)| value * self.a[order] / (self.a[order] + x)).collect()
    }

    /// The coefficients of φ₀ to φₖ in ψₖ₋₁·aₖ/(aₖ + x).
    fn coefficients_of_product(&self, order: usize) -> Vec<f64> {
        let mut product = vec![0.0; order + 1];
        for (lower, coefficient) in self.coefficients[order - 1].iter().enumerate() {
            match self.kind {
                Kind::Powers => product[lower + 1] += coefficient,
                Kind::Fractions if lower == 0 => product[order] += coefficient,
                // Partial fractions, as in equation (27): φⱼ·φₖ = (aₖ·φⱼ − aⱼ·φₖ)/(aₖ − aⱼ).
                Kind::Fractions => {
                    let scale = coefficient / (self.a[order] - self.a[lower]);
                    product[lower] += scale * self.a[order];
                    product[order] -= scale * self.a[lower];
                }
            }
        }
        product
    }

    /// The function that follows the `earlier` ones, from its product. All are given either as values or
    /// as coefficients.
    fn orthonormalized(&self, mut product: Vec<f64>, earlier: &[Vec<f64>]) -> Vec<f64> {
        let components = &self.recurrence[earlier.len()];
        earlier.iter().zip(components).for_each(|(function, &along)| subtract(&mut product, along, function));
        product.into_iter().map(|value| value / components[earlier.len()]).collect()
    }
}

fn subtract(from: &mut [f64], multiple: f64, vector: &[f64]) {
    from.iter_mut().zip(vector).for_each(|(entry, other)| *entry -= multiple * other);
}
