//! Predicting a Gelenbe net.

use crate::output::listed;
use crate::study::Prediction;
use crate::{Error, Mark, Theory};
use spikewalk_analytic::gelenbe::product_form;
use spikewalk_model::gelenbe::Network;

pub(crate) fn predict(net: &Network, times: &[f64]) -> Result<Prediction, Error> {
    if !times.is_empty() || net.steady_from().is_none() {
        return Err(Error::refused("the product form is of a steady state; simulate this with `run`"));
    }
    let state = product_form(net).map_err(Error::refused)?;
    let values = state.neurons.iter().zip(net.neurons()).flat_map(|(state, neuron)| {
        [state.q, state.potential.map_or(f64::NAN, |mean| neuron.polarity.sign() * mean), state.firing_rate]
    });
    let theory =
        Theory { method: "product form".into(), exact: net.is_poisson(), error: Some(state.residual) };
    let saturated = || (0..state.neurons.len()).filter(|&neuron| state.neurons[neuron].saturated());
    let note = listed(saturated().map(|neuron| &net.names()[neuron]))
        .map(|names| format!("in theory, the potential grows without bound at {names}"));
    Ok(Prediction {
        marks: saturated().map(|neuron| (3 * neuron + 1, Mark::Saturated)).collect(),
        product_law: theory.exact,
        notes: note.into_iter().collect(),
        ..Prediction::new(theory, values.collect())
    })
}
