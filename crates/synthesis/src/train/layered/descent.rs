//! Stochastic gradient descent on a layered net: Adam (Kingma and Ba, 2015) with averaging.
//!
//! The descent moves the square roots of the weights, so no weight can turn negative.

use super::{
    encoding::{Encoding, Inputs},
    net::{Layer, Pass, entries_mut},
    readout::{CENTRE, Readout},
};
use ndarray::Array2;
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;
use std::ops::Range;

/// The minibatches of one round, which is what a user sees as one step of the search.
const BATCHES_PER_ROUND: usize = 25;
/// The highest learning rate.
const LEARNING_RATE: f32 = 0.1;
/// The learning rate rises over this many updates, while Adam learns the size of the gradients.
const WARMUP: f32 = 25.0;
/// After this many updates the learning rate has fallen by √2. It goes on falling as 1/√t.
const SLOWING: f32 = 1000.0;
/// The share of a new gradient in Adam's running means of the gradient, and of its square.
const MOMENTUM_RATES: [f32; 2] = [0.1, 0.01];
/// Keeps Adam from dividing by zero.
const EPSILON: f32 = 1e-8;
/// The net that is kept is an average over about the last 1/this of the updates so far (Shamir and Zhang,
/// 2013), which takes out the noise of the minibatches.
const AVERAGING: f32 = 10.0;
/// The logarithm of a starting root lies within this of 0: in a hidden layer, and in the output layer.
const START_SPREADS: [f32; 2] = [0.65, 0.2];

/// The most rows of one pass outside training, which bounds its memory.
const BLOCK: usize = 512;

/// One way to build and train a net for a table.
#[derive(Clone, PartialEq)]
pub(super) struct Design {
    pub(super) encoding: Encoding,
    /// The sizes of the hidden layers, and then that of the output layer.
    pub(super) sizes: Vec<usize>,
    /// The standard deviation of the noise that is added to each number in training, as a share of the
    /// number's own. Such noise keeps the net smooth, like a ridge penalty (Bishop, 1995).
    pub(super) jitter: f32,
}

/// The training rows.
pub(super) struct Examples {
    pub(super) inputs: Inputs,
    pub(super) readout: Readout,
}

/// The rows of a minibatch. They grow as the root of the table's rows, so a round on a table a hundred times
/// as long is ten times the work, and has a third of the noise.
fn batch_size(rows: usize) -> usize {
    ((1.5 * (rows as f64).sqrt()) as usize).max(32).min(rows)
}

/// What Adam keeps for each weight of a layer.
struct Moments {
    roots: Vec<f32>,
    mean: Vec<f32>,
    mean_square: Vec<f32>,
}

/// One descent from one random start.
pub(super) struct Descent<'a> {
    examples: &'a Examples,
    design: &'a Design,
    current: Vec<Layer>,
    moments: Vec<Moments>,
    /// The net that the descent has arrived at.
    pub(super) averaged: Vec<Layer>,
    /// The mean loss of the minibatches in each round so far.
    pub(super) history: Vec<f64>,
    updates: i32,
    /// The rows to learn from, of which those before `next` have been used since they were last shuffled.
    rows: Vec<usize>,
    next: usize,
    rng: ChaCha8Rng,
}

impl<'a> Descent<'a> {
    /// A descent that learns from all the training rows but those `left_out`.
    pub(super) fn new(examples: &'a Examples, design: &'a Design, left_out: Range<usize>, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (mut current, mut moments) = (Vec::new(), Vec::new());
        let mut sources = design.encoding.neurons() + 1;
        // The activities of one column's neurons sum to 1.
        let mut mean_activity = examples.inputs.columns as f32 / sources as f32;
        for (depth, &size) in design.sizes.iter().enumerate() {
            let spread = START_SPREADS[usize::from(depth + 1 == design.sizes.len())];
            let roots =
                Array2::from_shape_simple_fn((sources, 2 * size), || rng.random_range(-spread..spread).exp());
            current.push(Layer::new(&roots * &roots, mean_activity));
            let zeros = vec![0.0; roots.len()];
            moments.push(Moments {
                roots: roots.into_iter().collect(),
                mean: zeros.clone(),
                mean_square: zeros,
            });
            (sources, mean_activity) = (size + 1, CENTRE as f32);
        }
        let rows = (0..examples.inputs.values.nrows()).filter(|row| !left_out.contains(row)).collect();
        Self {
            examples,
            design,
            averaged: current.clone(),
            current,
            moments,
            history: Vec::new(),
            updates: 0,
            rows,
            next: 0,
            rng,
        }
    }

    /// Learns from one round of minibatches.
    pub(super) fn round(&mut self) {
        let (size, mut total) = (batch_size(self.rows.len()), 0.0);
        for _ in 0..BATCHES_PER_ROUND {
            if self.next + size > self.rows.len() {
                self.rows.shuffle(&mut self.rng);
                self.next = 0;
            }
            let batch = &self.rows[self.next..][..size];
            self.next += size;
            // Uniform noise is the quickest to draw. Its half-width is √3 standard deviations.
            let width = 2.0 * 3f32.sqrt() * self.design.jitter;
            let noise = || if width > 0.0 { width * (self.rng.random::<f32>() - 0.5) } else { 0.0 };
            let inputs = self.design.encoding.activities(&self.examples.inputs, batch, noise);
            let pass = Pass::forward(&self.current, inputs.view());
            let (loss, slopes) = self.examples.readout.loss(pass.outputs(), batch);
            total += loss;
            let gradients = pass.backward(slopes);
            self.update(gradients);
        }
        self.history.push(total / BATCHES_PER_ROUND as f64);
    }

    /// The squared error of the averaged net on each of these training rows.
    pub(super) fn squared_errors(&self, rows: Range<usize>) -> Vec<f64> {
        let block = |rows: &[usize]| {
            let inputs = self.design.encoding.activities(&self.examples.inputs, rows, || 0.0);
            self.examples.readout.squared_errors(Pass::forward(&self.averaged, inputs.view()).outputs(), rows)
        };
        Vec::from_iter(rows).chunks(BLOCK).flat_map(block).collect()
    }

    fn update(&mut self, gradients: Vec<Array2<f32>>) {
        self.updates += 1;
        let time = self.updates as f32;
        let rate = LEARNING_RATE * (time / WARMUP).min(1.0) / (1.0 + time / SLOWING).sqrt();
        // Both running means start from 0, and so fall short by these factors.
        let [mean_bias, square_bias] = MOMENTUM_RATES.map(|share| 1.0 - (1.0 - share).powi(self.updates));
        let step = rate * square_bias.sqrt() / mean_bias;
        let newest_share = AVERAGING / (time + AVERAGING - 1.0);

        let layers = self.current.iter_mut().zip(&mut self.averaged).zip(&mut self.moments).zip(gradients);
        for (((current, averaged), Moments { roots, mean, mean_square }), mut gradient) in layers {
            let moments = mean.iter_mut().zip(mean_square);
            for ((root, (mean, mean_square)), slope) in
                roots.iter_mut().zip(moments).zip(entries_mut(&mut gradient))
            {
                // The tiny addend keeps both means from sinking to subnormal numbers, which are slow.
                let slope = 2.0 * *root * *slope + EPSILON * EPSILON;
                *mean += MOMENTUM_RATES[0] * (slope - *mean);
                *mean_square += MOMENTUM_RATES[1] * (slope * slope - *mean_square);
                *root -= step * *mean / (mean_square.sqrt() + EPSILON);
            }
            let weights =
                entries_mut(&mut current.weights).iter_mut().zip(entries_mut(&mut averaged.weights));
            for ((weight, average), root) in weights.zip(roots) {
                *weight = *root * *root;
                *average += newest_share * (*weight - *average);
            }
        }
    }
}
