//! Predicting a Gelenbe net.

use crate::prediction::Prediction;
use crate::rows::Place;
use crate::text::listed;
use crate::{Error, Mark, Quantity, RefusalKind, Remedy, Theory};
use spikewalk_analytic::{self as analytic, gelenbe::Method};
use spikewalk_model::gelenbe::Network;

/// The steady state, or with `times` the transient.
pub(crate) fn predict(net: &Network, times: &[f64]) -> Result<Prediction, Error> {
    let stages = match times {
        [] => analytic::gelenbe::predict(net).map(|steady| vec![steady]),
        _ => analytic::gelenbe::transient(net, times),
    };
    let stages = stages.map_err(|error| refusal(&error, net, !times.is_empty()))?;
    let last = &stages[stages.len() - 1];
    let (method, inexact) = match &last.method {
        Method::Approximation { reason } => {
            (Method::ProductForm.to_string(), Some(format!("the product form is not exact here: {reason}")))
        }
        exact => (exact.to_string(), None),
    };
    let theory = Theory { method, exact: last.method.is_exact(), error: Some(last.error) };

    let forecasts = stages.iter().flat_map(|stage| &stage.neurons);
    let values = forecasts.flat_map(|of| Quantity::GELENBE.map(|what| of.value(what).unwrap_or(f64::NAN)));
    let saturated = || (0..last.neurons.len()).filter(|&neuron| last.neurons[neuron].saturated);
    let growing = listed(saturated().map(|neuron| &net.names()[neuron]))
        .map(|names| format!("in theory, the potential grows without bound at {names}"));
    Ok(Prediction {
        marks: saturated()
            .map(|neuron| (Place::steady(Quantity::Potential, neuron), Mark::Saturated))
            .collect(),
        product_law: last.geometric && last.independent,
        notes: inexact.into_iter().chain(growing).collect(),
        ..Prediction::new(theory, values.collect())
    })
}

fn refusal(error: &analytic::Error, net: &Network, transient: bool) -> Error {
    if transient {
        Error::no_theory(format!("no theory covers this transient: {error}"))
    } else if net.steady_from().is_none() {
        let remedy = Remedy::adjust("simulate it with `run`, or choose times with", "at");
        Error::refused(RefusalKind::NoTheory, error, Some(remedy))
    } else {
        Error::no_theory(error)
    }
}
