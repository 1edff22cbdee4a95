//! A layered Gelenbe net as matrices, with its forward and backward pass over many rows.
//!
//! Given the activities x of the layer before, a neuron's activity is
//!
//! ```text
//! h = P·x / ((P + M)·x + δ·Σ(P + M))
//! ```
//!
//! where P and M are weights from 0 upward. This is the steady state q = λ⁺ / (r + λ⁻) divided by the load cap:
//! P excites, P + M inhibits, and the last term is the firing rate. As h < 1 for any weights and any row, no
//! load can pass the cap, and training needs no constraint. The firing rate grows with the weights, which bounds
//! the spikes that a neuron takes in for each one that it sends, and so the cost of a simulation.

use ndarray::{Array2, ArrayView2, Axis, linalg::general_mat_mul};

/// The δ of a layer, as a share of the mean activity that it is given.
const FIRING_SHARE: f32 = 0.1;

/// The weights of one layer. There is a row for each neuron of the layer before, and a last one for the
/// outside rates, whose activity is always 1.
#[derive(Debug, Clone)]
pub(super) struct Layer {
    /// Its first half of columns is P, and its second is M.
    pub(super) weights: Array2<f32>,
    delta: f32,
}

impl Layer {
    /// `mean_activity` is that of the layer before.
    pub(super) fn new(weights: Array2<f32>, mean_activity: f32) -> Self {
        Self { weights, delta: FIRING_SHARE * mean_activity }
    }

    /// The number of its neurons.
    pub(super) fn size(&self) -> usize {
        self.weights.ncols() / 2
    }

    /// The matrix whose product with x gives the numerators of h, and then the denominators.
    pub(super) fn fractions(&self) -> Array2<f32> {
        let (size, mut fractions) = (self.size(), self.weights.clone());
        let mut totals = vec![0.0; size];
        for row in rows_mut(&mut fractions) {
            let (numerators, denominators) = row.split_at_mut(size);
            for ((denominator, numerator), total) in denominators.iter_mut().zip(numerators).zip(&mut totals)
            {
                *denominator += *numerator;
                *total += *denominator;
            }
        }
        for (bias, total) in fractions.row_mut(self.weights.nrows() - 1).into_iter().skip(size).zip(totals) {
            *bias += self.delta * total;
        }
        fractions
    }

    /// Turns derivatives by [`Self::fractions`] into derivatives by the weights.
    fn chain(&self, slopes: &mut Array2<f32>) {
        let by_firing_rate: Vec<_> =
            slopes.row(slopes.nrows() - 1).iter().skip(self.size()).map(|slope| self.delta * slope).collect();
        for row in rows_mut(slopes) {
            let (by_p, by_m) = row.split_at_mut(self.size());
            for ((by_p, by_m), by_firing_rate) in by_p.iter_mut().zip(by_m).zip(&by_firing_rate) {
                *by_m += by_firing_rate;
                *by_p += *by_m;
            }
        }
    }
}

/// All the entries of a matrix, row after row.
pub(super) fn entries_mut(matrix: &mut Array2<f32>) -> &mut [f32] {
    matrix.as_slice_mut().expect("a matrix is stored by rows")
}

pub(super) fn rows_mut(matrix: &mut Array2<f32>) -> impl Iterator<Item = &mut [f32]> {
    let width = matrix.ncols();
    entries_mut(matrix).chunks_exact_mut(width)
}

/// The product of two matrices, stored by rows whatever their own layout.
fn product(left: ArrayView2<f32>, right: ArrayView2<f32>) -> Array2<f32> {
    let mut product = Array2::zeros((left.nrows(), right.ncols()));
    general_mat_mul(1.0, &left, &right, 0.0, &mut product);
    product
}

/// What the backward pass needs to know of one layer's forward pass.
struct Step {
    fractions: Array2<f32>,
    /// By row: the numerators, and then the denominators.
    sums: Array2<f32>,
    /// By row: each neuron's h, and then a 1.
    activities: Array2<f32>,
}

/// A forward pass over some rows.
pub(super) struct Pass<'a> {
    layers: &'a [Layer],
    inputs: ArrayView2<'a, f32>,
    steps: Vec<Step>,
}

impl<'a> Pass<'a> {
    /// `inputs` has the activities of the input neurons by row, and a last column of ones.
    pub(super) fn forward(layers: &'a [Layer], inputs: ArrayView2<'a, f32>) -> Self {
        let mut steps = Vec::<Step>::new();
        for layer in layers {
            let fractions = layer.fractions();
            let mut sums =
                product(steps.last().map_or(inputs.view(), |step| step.activities.view()), fractions.view());
            let mut activities = Array2::ones((inputs.nrows(), layer.size() + 1));
            for (activities, sums) in rows_mut(&mut activities).zip(rows_mut(&mut sums)) {
                let (numerators, denominators) = sums.split_at(layer.size());
                for ((h, numerator), denominator) in activities.iter_mut().zip(numerators).zip(denominators) {
                    *h = numerator / denominator;
                }
            }
            steps.push(Step { fractions, sums, activities });
        }
        Self { layers, inputs, steps }
    }

    /// The activities of the output neurons by row.
    pub(super) fn outputs(&self) -> ArrayView2<'_, f32> {
        self.steps[self.steps.len() - 1].activities.slice_axis(Axis(1), (..-1).into())
    }

    /// The derivatives of a loss by each layer's weights, given its derivatives by [`Self::outputs`].
    pub(super) fn backward(mut self, mut by_activities: Array2<f32>) -> Vec<Array2<f32>> {
        let mut gradients = Vec::new();
        while let Some(Step { fractions, sums: mut by_sums, .. }) = self.steps.pop() {
            let layer = &self.layers[self.steps.len()];
            for (sums, slopes) in rows_mut(&mut by_sums).zip(rows_mut(&mut by_activities)) {
                let (numerators, denominators) = sums.split_at_mut(layer.size());
                for ((numerator, denominator), slope) in numerators.iter_mut().zip(denominators).zip(slopes) {
                    let by_numerator = *slope / *denominator;
                    (*numerator, *denominator) = (by_numerator, -by_numerator * *numerator / *denominator);
                }
            }
            let before = self.steps.last().map_or(self.inputs.view(), |step| step.activities.view());
            let mut gradient = product(before.t(), by_sums.view());
            layer.chain(&mut gradient);
            gradients.push(gradient);
            if !self.steps.is_empty() {
                by_activities = product(by_sums.view(), fractions.t());
            }
        }
        gradients.reverse();
        gradients
    }
}
