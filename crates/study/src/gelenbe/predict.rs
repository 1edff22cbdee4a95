//! Predicting a Gelenbe net.

use crate::prediction::{Prediction, Stated, Wanted};
use crate::text::listed;
use crate::{Error, Mark, Quantity, RefusalKind, Remedy, Theory};
use spikewalk_analytic::{
    self as analytic,
    gelenbe::{Forecast, Method},
};
use spikewalk_model::{Reading, gelenbe::Network};

/// The steady state, or the transient if the rows have times.
pub(crate) fn predict(net: &Network, wanted: Wanted) -> Result<Prediction, Error> {
    let times = &wanted.index.times[..];
    let stages = match times {
        [] => analytic::gelenbe::predict(net).map(|steady| vec![steady]),
        _ => analytic::gelenbe::transient(net, times),
    };
    let stages = stages.map_err(|error| refusal(&error, !times.is_empty()))?;
    let last = &stages[stages.len() - 1];
    let forecasts = || stages.iter().flat_map(|stage| &stage.neurons);
    let theory = Theory {
        method: method_names(&last.neurons),
        exact: stages.iter().all(|stage| stage.is_exact()),
        error: Some(forecasts().map(|forecast| forecast.q.error).fold(0.0, f64::max).min(1.0)),
    };
    let inexact = approximation_note(net, &last.neurons).into_iter().chain(truncation_note(net, &stages));

    let states = |instant: usize, Reading { quantity, neuron }| {
        let Some(forecast) = stages[instant].neurons.get(neuron as usize) else { return Stated::NOTHING };
        let stated = match forecast.mean(quantity).filter(|_| Quantity::GELENBE.contains(&quantity)) {
            Some(mean) => Stated::exact(mean.value, mean.error),
            None if quantity == Quantity::Potential && forecast.saturated() => {
                Stated::lacking(Mark::Saturated)
            }
            None => Stated::NOTHING,
        };
        Stated { is_approximate: matches!(forecast.method, Method::Approximation { .. }), ..stated }
    };
    let saturated = || (0..last.neurons.len()).filter(|&neuron| last.neurons[neuron].saturated());
    let growing = listed(saturated().map(|neuron| &net.names()[neuron]))
        .map(|names| format!("in theory, the potential grows without bound at {names}"));
    let mut prediction = Prediction::tabulate(theory, wanted, &states);
    prediction.notes.splice(..0, inexact.chain(growing));
    if last.is_product_form() {
        prediction.geometric = last.neurons.iter().map(|forecast| forecast.q.value).collect();
    }
    Ok(prediction)
}

/// The methods behind these forecasts, as one phrase.
fn method_names(forecasts: &[Forecast]) -> String {
    let (mut product_form, mut queue, mut largest_chain, mut truncated) = (false, false, None, false);
    for forecast in forecasts {
        match forecast.method {
            Method::ProductForm | Method::Approximation { .. } => product_form = true,
            Method::PollaczekKhinchine => queue = true,
            Method::ExactChain { states } => largest_chain = largest_chain.max(Some(states)),
            Method::TruncatedChain { states } => {
                (largest_chain, truncated) = (largest_chain.max(Some(states)), true)
            }
        }
    }
    let kind = if truncated { "truncated" } else { "exact" };
    let names = [
        product_form.then(|| "product form".into()),
        queue.then(|| "Pollaczek–Khinchine formula".into()),
        largest_chain.map(|states| format!("{kind} Markov chain of {states} states")),
    ];
    names.into_iter().flatten().collect::<Vec<String>>().join(" and ")
}

/// Where the product form is only an approximation, and the first reason.
fn approximation_note(net: &Network, forecasts: &[Forecast]) -> Option<String> {
    let approximate = || {
        forecasts.iter().zip(net.names().iter()).filter_map(|(forecast, name)| match &forecast.method {
            Method::Approximation { reason } => Some((name, reason)),
            _ => None,
        })
    };
    let (_, reason) = approximate().next()?;
    let place = match approximate().count() == forecasts.len() {
        true => "here".into(),
        false => format!("at {}", listed(approximate().map(|(name, _)| name))?),
    };
    Some(format!("the product form is not exact {place}: {reason}"))
}

/// Where a chain had to be cut short.
fn truncation_note(net: &Network, stages: &[analytic::gelenbe::Prediction]) -> Option<String> {
    let truncated = |&neuron: &usize| {
        stages.iter().any(|stage| matches!(stage.neurons[neuron].method, Method::TruncatedChain { .. }))
    };
    let names = listed((0..net.names().len()).filter(truncated).map(|neuron| &net.names()[neuron]))?;
    Some(format!("the chain of {names} is too large to be solved to full accuracy"))
}

fn refusal(error: &analytic::Error, transient: bool) -> Error {
    if transient {
        Error::no_theory(format!("no theory covers this transient: {error}"))
    } else if *error == analytic::Error::NoSteadyState {
        let remedy = Remedy::adjust("simulate it with `run`, or choose times with", "at");
        Error::refused(RefusalKind::NoTheory, error, Some(remedy))
    } else {
        Error::no_theory(error)
    }
}
