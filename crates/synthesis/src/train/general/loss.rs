//! What training minimizes, with its gradient.

use super::{
    readings::{cell, chain, load, max_load, reading},
    samples::Sample,
    weights::Wiring,
};
use crate::train::{
    error::Error,
    score::variance,
    target::{TEMPERATURE, Target, cross_entropy},
};
use rayon::prelude::*;
use spikewalk_analytic::gelenbe::{Slopes, SteadyState, Traffic};
use spikewalk_model::{Output, Reading, gelenbe::Network};

/// The [`Loss::penalty`] at the start of a search.
const FIRST_PENALTY: f64 = 10.0;
/// The fewest rows times weights that are worth handing to a thread, which takes as long to wake.
const WORK_PER_TASK: usize = 50_000;
/// The share of the cap at which the penalty on a load starts. It is below 1 because a finite penalty
/// always leaves some excess.
const ONSET: f64 = 0.97;
/// The loss of a row on which an output has no value, far above that of any other.
const UNDEFINED: f64 = 1e6;

/// The mean over rows of: squared errors in units of each target's variance, the cross-entropy of
/// classes, and a penalty on high loads.
#[derive(Clone, Copy)]
pub(super) struct Loss<'a> {
    pub(super) wiring: &'a Wiring,
    pub(super) targets: &'a [Target],
    pub(super) rows: &'a [Sample],
    /// The highest load that is allowed.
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
    /// Each target's variance on the rows.
    variances: Vec<f64>,
    /// What each output reads.
    readings: Vec<Vec<Reading>>,
}

impl<'a> Loss<'a> {
    pub(super) fn new(wiring: &'a Wiring, targets: &'a [Target], rows: &'a [Sample], cap: f64) -> Self {
        Self { wiring, targets, rows, cap, penalty: FIRST_PENALTY }
    }

    pub(super) fn prepare(self) -> Objective<'a> {
        let variance = |target: usize| variance(self.rows.iter().map(|row| row.actual[target]));
        let variances = (0..self.targets.len()).map(|target| variance(target).unwrap_or(1.0)).collect();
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
        let ungrouped = net.without_groups();
        let traffic = Traffic::new(&ungrouped);
        let zero = || Evaluation { loss: 0.0, gradient: vec![0.0; weights.len()], max_load: 0.0 };
        let chunk = |rows: &[Sample]| {
            let (mut sum, mut slopes) = (zero(), Vec::new());
            for row in rows {
                if !go_on() {
                    return Err(Error::Interrupted);
                }
                let state = row.solve(&net, &traffic)?;
                sum.loss += self.of_row(row, &state, &mut slopes);
                sum.max_load = sum.max_load.max(max_load(&net, &state));
                wiring.accumulate(&state, &traffic.adjoint(&state, &slopes)?, &mut sum.gradient);
            }
            Ok(sum)
        };
        let size = (rows.len() / 64).max(WORK_PER_TASK / weights.len()).max(1);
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
    fn of_row(&self, row: &Sample, state: &SteadyState, slopes: &mut Vec<Slopes>) -> f64 {
        // Readings take no rate from the net, and only the untrained one knows the populations.
        let (mut loss, Loss { wiring: Wiring { net, .. }, penalty, cap, .. }) = (0.0, self.loss);
        slopes.clear();
        slopes.resize(state.neurons.len(), Slopes::default());
        for neuron in 0..state.neurons.len() {
            let excess = (load(net, state, neuron) - ONSET * cap).max(0.0);
            loss += penalty * excess * excess;
            cell(net, neuron).for_each(|member| slopes[member].load += 2.0 * penalty * excess);
        }
        let value = |output: usize| row.outputs[output].value(|at| Some(reading(net, state, at)));
        for ((target, &actual), variance) in self.loss.targets.iter().zip(&row.actual).zip(&self.variances) {
            let Some(mut values) =
                target.outputs.iter().map(|&output| value(output)).collect::<Option<Vec<_>>>()
            else {
                return loss + UNDEFINED;
            };
            if !target.has_classes() {
                loss += (values[0] - actual).powi(2) / variance;
                values[0] = 2.0 * (values[0] - actual) / variance;
            } else {
                values.iter_mut().for_each(|value| *value /= TEMPERATURE);
                loss += cross_entropy(&mut values, actual as usize);
                values.iter_mut().for_each(|slope| *slope /= TEMPERATURE);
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

/// The derivative of an output's formula by one reading, by a central difference.
fn partial(output: &Output, net: &Network, state: &SteadyState, moved: Reading) -> f64 {
    let step = 1e-5 * reading(net, state, moved).abs().max(1e-3);
    let at =
        |shift: f64| output.value(|at| Some(reading(net, state, at) + if at == moved { shift } else { 0.0 }));
    at(step).zip(at(-step)).map_or(0.0, |(above, below)| (above - below) / (2.0 * step))
}
