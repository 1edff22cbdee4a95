//! What training minimizes, with its gradient.

use super::{
    Error, Schema,
    samples::{Sample, Samples, potential, reading},
    weights::Wiring,
};
use rayon::prelude::*;
use spikewalk_analytic::gelenbe::{Slopes, SteadyState, Traffic};
use spikewalk_model::{Output, Quantity, Reading, gelenbe::Network};

/// A lead of this much in a class's output makes it e times as likely. Training then sets classes
/// several times this far apart, which a short simulation can resolve.
const TEMPERATURE: f64 = 0.04;
/// The share of the cap at which the penalty on a load starts.
const ONSET: f64 = 0.97;
/// The loss of a row on which an output has no value, far above that of any other.
const UNDEFINED: f64 = 1e6;

/// The mean over rows of: squared errors in units of each target's variance, the cross-entropy of
/// classes, and a penalty on high loads.
#[derive(Clone, Copy)]
pub(super) struct Loss<'a> {
    pub(super) wiring: &'a Wiring,
    pub(super) schema: &'a Schema,
    pub(super) rows: &'a [Sample],
    pub(super) cap: f64,
    /// The weight of a load's squared excess.
    pub(super) penalty: f64,
}

/// The loss at some weights.
pub(super) struct Evaluation {
    pub(super) loss: f64,
    pub(super) gradient: Vec<f64>,
    pub(super) max_load: f64,
}

/// A loss that is ready to be evaluated many times.
pub(super) struct Objective<'a> {
    pub(super) loss: Loss<'a>,
    variances: Vec<f64>,
    /// What each output reads.
    readings: Vec<Vec<Reading>>,
}

impl<'a> Loss<'a> {
    pub(super) fn new(wiring: &'a Wiring, schema: &'a Schema, samples: &'a Samples, cap: f64) -> Self {
        Self { wiring, schema, rows: &samples.rows, cap, penalty: 10.0 }
    }

    pub(super) fn prepare(self) -> Objective<'a> {
        let variance = |target: usize| super::score::variance(self.rows.iter().map(|row| row.wanted[target]));
        let variances =
            (0..self.schema.targets.len()).map(|target| variance(target).unwrap_or(1.0)).collect();
        Objective {
            loss: self,
            variances,
            readings: self.wiring.outputs.iter().map(Output::readings).collect(),
        }
    }
}

impl Objective<'_> {
    /// The rows are summed in chunks that depend on their number alone, so threads change nothing.
    pub(super) fn evaluate(
        &self,
        weights: &[f64],
        go_on: &(dyn Fn() -> bool + Sync),
    ) -> Result<Evaluation, Error> {
        let Loss { wiring, rows, .. } = self.loss;
        let net = wiring.network(weights)?;
        let traffic = Traffic::new(&net);
        let zero = || Evaluation { loss: 0.0, gradient: vec![0.0; weights.len()], max_load: 0.0 };
        let chunk = |rows: &[Sample]| {
            let (mut sum, mut slopes) = (zero(), Vec::new());
            for row in rows {
                if !go_on() {
                    return Err(Error::Interrupted);
                }
                let state = row.solve(&net, &traffic)?;
                sum.loss += self.of_row(&net, row, &state, &mut slopes);
                sum.max_load = state.neurons.iter().fold(sum.max_load, |most, neuron| neuron.load.max(most));
                wiring.accumulate(&state, &traffic.adjoint(&state, &slopes)?, &mut sum.gradient);
            }
            Ok(sum)
        };
        // Waking a thread costs about as much as fifty thousand weights.
        let size = (rows.len() / 64).max(50_000 / weights.len()).max(1);
        let (parts, share) = (rows.par_chunks(size).map(chunk).collect::<Vec<_>>(), 1.0 / rows.len() as f64);
        parts.into_iter().try_fold(zero(), |mut sum, part| {
            let part = part?;
            sum.gradient.iter_mut().zip(part.gradient).for_each(|(sum, slope)| *sum += share * slope);
            Ok(Evaluation {
                loss: sum.loss + share * part.loss,
                max_load: sum.max_load.max(part.max_load),
                ..sum
            })
        })
    }

    /// One row's loss. `slopes` gets its derivatives by the neurons' results.
    fn of_row(&self, net: &Network, row: &Sample, state: &SteadyState, slopes: &mut Vec<Slopes>) -> f64 {
        let (mut loss, Loss { penalty, cap, .. }) = (0.0, self.loss);
        slopes.clear();
        slopes.extend(state.neurons.iter().map(|neuron| {
            let excess = (neuron.load - ONSET * cap).max(0.0);
            loss += penalty * excess * excess;
            Slopes { load: 2.0 * penalty * excess, ..Slopes::default() }
        }));
        let value = |output: usize| row.outputs[output].value(|at| Some(reading(net, state, at)));
        for ((target, &wanted), variance) in
            self.loss.schema.targets.iter().zip(&row.wanted).zip(&self.variances)
        {
            let Some(mut values) =
                target.outputs.iter().map(|&output| value(output)).collect::<Option<Vec<_>>>()
            else {
                return loss + UNDEFINED;
            };
            if target.classes.is_empty() {
                loss += (values[0] - wanted).powi(2) / variance;
                values[0] = 2.0 * (values[0] - wanted) / variance;
            } else {
                loss += cross_entropy(&mut values, wanted as usize);
            }
            for (&output, slope) in target.outputs.iter().zip(values) {
                for &at in &self.readings[output] {
                    chain(net, state, at, slope * partial(&row.outputs[output], net, state, at), slopes);
                }
            }
        }
        loss
    }
}

/// The cross-entropy of a softmax over `scores`, which are replaced by its derivatives.
fn cross_entropy(scores: &mut [f64], class: usize) -> f64 {
    let highest = scores.iter().copied().fold(f64::MIN, f64::max);
    let shortfall = (highest - scores[class]) / TEMPERATURE;
    scores.iter_mut().for_each(|score| *score = ((*score - highest) / TEMPERATURE).exp());
    let total: f64 = scores.iter().sum();
    for (index, odds) in scores.iter_mut().enumerate() {
        *odds = (*odds / total - f64::from(index == class)) / TEMPERATURE;
    }
    shortfall + total.ln()
}

/// The derivative of an output's formula by one reading, by a central difference.
fn partial(output: &Output, net: &Network, state: &SteadyState, moved: Reading) -> f64 {
    let step = 1e-5 * reading(net, state, moved).abs().max(1e-3);
    let at =
        |shift: f64| output.value(|at| Some(reading(net, state, at) + if at == moved { shift } else { 0.0 }));
    at(step).zip(at(-step)).map_or(0.0, |(above, below)| (above - below) / (2.0 * step))
}

/// Adds a derivative by a reading to those by its neuron's results.
fn chain(net: &Network, state: &SteadyState, at: Reading, slope: f64, slopes: &mut [Slopes]) {
    let neuron = at.neuron as usize;
    match at.quantity {
        Quantity::Potential => {
            slopes[neuron].load +=
                slope * net.neurons()[neuron].polarity.sign() * potential(state.neurons[neuron].load).1;
        }
        Quantity::FiringRate => slopes[neuron].firing_rate += slope,
        _ => slopes[neuron].q += slope,
    }
}
