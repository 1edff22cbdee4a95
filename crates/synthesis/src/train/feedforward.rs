//! The steady state of a net without loops, for many rows of a table at once.
//!
//! In such a net the traffic equations need no iteration: q = λ⁺ / (r + λ⁻) follows from the q of the layers
//! before. The arrival rates λ⁺ and λ⁻ of a whole layer, on a block of rows, are one matrix product.
//!
//! This is only a shortcut. Any net and any row that is out of the ordinary is left to the general solver,
//! which also has the words for what is wrong with it.

mod drive;
mod formula;
mod layers;
#[cfg(test)]
mod tests;

use super::{data::Data, schema::Schema};
use drive::{Drive, Variable};
use layers::Layers;
use ndarray::Array2;
use spikewalk_model::{Network, Quantity, gelenbe::Extension};
use spikewalk_scenario::{Instance, Scenario};
use std::ops::Range;

/// A row with a load above this is left to the general solver, which decides whether the neuron saturates.
const MAX_LOAD: f64 = 1.0 - 1e-6;

/// A scenario whose net has no loops, and whose inputs set only outside rates and outputs.
#[derive(Debug)]
pub struct Feedforward {
    drive: Drive,
    layers: Layers,
}

/// A net's results on some consecutive rows, which are counted from the first of them.
#[derive(Debug)]
pub struct Block {
    /// By output, and then by row.
    outputs: Array2<f64>,
    /// By neuron, and then by row.
    loads: Array2<f64>,
    /// Whether the results of each row hold.
    is_ordinary: Vec<bool>,
}

impl Block {
    /// The value of each output; `None` if the row is left to the general solver.
    pub fn outputs(&self, row: usize) -> Option<impl Iterator<Item = f64>> {
        self.is_ordinary[row].then(|| self.outputs.column(row).into_iter().copied())
    }

    /// The highest load of any neuron.
    pub fn max_load(&self, row: usize) -> f64 {
        self.loads.column(row).fold(0.0, |most, load| load.max(most))
    }
}

impl Feedforward {
    /// The rows of a block: enough for a fast matrix product, and few enough to stay in the cache.
    pub const ROWS: usize = 128;

    /// The shortcut for a scenario, with the parameters in `set` overridden; `None` if it has none.
    /// `instance` is what the scenario builds with them.
    pub fn of(
        scenario: &Scenario,
        schema: &Schema,
        set: &[(String, f64)],
        instance: &Instance,
    ) -> Option<Self> {
        let Network::Gelenbe(net) = &instance.network else { return None };
        // A delay changes no long-run mean. Any other extension needs the general solver.
        if net.first_extension(|extension| extension != Extension::Delays).is_some() {
            return None;
        }
        let drive = Drive::new(scenario, schema, set, &instance.parameters, net)?;
        Some(Self { drive, layers: Layers::new(net, Self::ROWS)? })
    }

    /// The results on some rows of `data`, which must have been read by this net's schema.
    pub fn evaluate(&self, data: &Data, rows: Range<usize>) -> Block {
        let Self { drive, layers } = self;
        let mut is_ordinary = vec![true; rows.len()];
        let parameters = drive.parameters(data, rows.clone(), &mut is_ordinary);
        let q = layers.solve(rows.len(), |neuron, effect, rates| {
            drive.outside_rate(neuron, effect, &parameters, rates, &mut is_ordinary)
        });

        for place in 0..q.nrows() {
            // This also fails for a NaN, as from a neuron without any rate.
            formula::require(&mut is_ordinary, formula::row(&q, place), |load| load <= MAX_LOAD);
        }

        let mut readings = Array2::zeros((drive.readings.len(), rows.len()));
        for (mut values, reading) in readings.rows_mut().into_iter().zip(&drive.readings) {
            let (place, neuron) = layers.neuron(reading.neuron);
            values.zip_mut_with(&q.row(place), |value, &q| {
                *value = match reading.quantity {
                    Quantity::Potential => neuron.polarity.sign() * q / (1.0 - q),
                    Quantity::FiringRate => neuron.rate * q,
                    _ => q,
                }
            });
        }
        let variable = |variable: &Variable| match *variable {
            Variable::Parameter(index) => formula::row(&parameters, index),
            Variable::Reading(index) => formula::row(&readings, index),
        };
        let mut outputs = Array2::zeros((drive.outputs.len(), rows.len()));
        for (index, output) in drive.outputs.iter().enumerate() {
            let values = formula::row_mut(&mut outputs, index);
            formula::evaluate(output, &variable, values);
            formula::require(&mut is_ordinary, values, f64::is_finite);
        }
        Block { outputs, loads: q, is_ordinary }
    }
}
