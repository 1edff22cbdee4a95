//! Predicting a Gelenbe net.

use crate::prediction::{Prediction, Stated, Wanted};
use crate::text::listed;
use crate::{Error, Mark, Quantity, RefusalKind, Remedy, Theory};
use spikewalk_analytic::{
    self as analytic,
    gelenbe::{Forecast, MasterEquations, Method, Requests},
};
use spikewalk_model::{
    Reading,
    gelenbe::{Extension, Network, Servers},
};

/// The steady state, or the transient if the rows have times.
pub(crate) fn predict(net: &Network, wanted: Wanted) -> Result<Prediction, Error> {
    let times = &wanted.index.times[..];
    let needed = wanted.index.needed(wanted.outputs, |quantity| !Quantity::GELENBE.contains(&quantity));
    let requests =
        Requests::new(net, needed.into_iter().flat_map(|reading| wanted.index.sets.parts(reading)));
    let stages = match times {
        [] => analytic::gelenbe::predict_with(net, &requests).map(|steady| vec![steady]),
        _ => analytic::gelenbe::transient_with(net, times, &requests),
    };
    let stages = match stages {
        Err(
            cause @ (analytic::Error::TooLarge { .. }
            | analytic::Error::NotMarkov { extension: Extension::SineRate, .. }),
        ) if !times.is_empty() => return approximate_transient(net, wanted, &requests, &cause),
        stages => stages.map_err(|error| refusal(&error, !times.is_empty()))?,
    };
    let last = &stages[stages.len() - 1];
    let forecasts = || stages.iter().flat_map(|stage| &stage.neurons);
    let theory = Theory {
        method: method_names(&last.neurons),
        exact: stages.iter().all(|stage| stage.is_exact()),
        error: Some(forecasts().map(|forecast| forecast.q.error).fold(0.0, f64::max).min(1.0)),
    };
    let inexact = approximation_note(net, &last.neurons).into_iter().chain(truncation_note(net, &stages));

    let states = |instant: usize, reading @ Reading { quantity, neuron }: Reading| {
        // A group's total has the theory of its members.
        let group =
            (neuron as usize).checked_sub(last.neurons.len()).and_then(|group| net.groups().get(group));
        let owner = group.map_or(neuron, |group| group.members[0]);
        let Some(forecast) = stages[instant].neurons.get(owner as usize) else { return Stated::NOTHING };
        let stated = match stages[instant].mean(net, reading) {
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
        prediction.geometric = geometric_ratios(net, &last.neurons);
    }
    Ok(prediction)
}

/// For each neuron and then each group of a product form, the ratio of its geometric law; NaN if it has another.
fn geometric_ratios(net: &Network, forecasts: &[Forecast]) -> Vec<f64> {
    let of_neurons =
        net.neurons().iter().map(|neuron| neuron.features()).zip(forecasts).map(|(features, forecast)| {
            if features.servers == Servers::ONE && features.group.is_none() {
                forecast.q.value
            } else {
                f64::NAN
            }
        });
    let of_groups = net.groups().iter().map(|group| {
        let members = || group.members.iter().map(|&member| &forecasts[member as usize]);
        if members().any(Forecast::saturated) { 1.0 } else { members().map(|member| member.q.value).sum() }
    });
    of_neurons.chain(of_groups).collect()
}

/// The transient of a net whose exact chain failed for this `cause`.
fn approximate_transient(
    net: &Network,
    wanted: Wanted,
    requests: &Requests,
    cause: &analytic::Error,
) -> Result<Prediction, Error> {
    let equations = MasterEquations::solve(net, &wanted.index.times, requests).map_err(|error| {
        Error::no_theory(format!("no theory covers this transient: {cause}, and {error}"))
    })?;
    let theory = Theory { method: "master equation of each neuron".into(), exact: false, error: None };
    let states = |instant, reading| {
        let stated =
            equations.mean(instant, reading).map_or(Stated::NOTHING, |mean| Stated::exact(mean, 0.0));
        Stated { is_approximate: true, ..stated }
    };
    let mut prediction = Prediction::tabulate(theory, wanted, &states);
    prediction
        .notes
        .insert(0, format!("the theory leaves out the correlations between neurons, because {cause}"));
    Ok(prediction)
}

/// The methods behind these forecasts, as one phrase.
fn method_names(forecasts: &[Forecast]) -> String {
    let (mut product_form, mut closed, mut queue, mut embedded) = (false, false, false, false);
    let (mut largest_chain, mut truncated) = (None, false);
    for forecast in forecasts {
        match forecast.method {
            Method::ProductForm | Method::Approximation { .. } => product_form = true,
            Method::GordonNewell => closed = true,
            Method::PollaczekKhinchine => queue = true,
            Method::EmbeddedChain => embedded = true,
            Method::ExactChain { states } => largest_chain = largest_chain.max(Some(states)),
            Method::TruncatedChain { states } => {
                (largest_chain, truncated) = (largest_chain.max(Some(states)), true)
            }
        }
    }
    let kind = if truncated { "truncated" } else { "exact" };
    let names = [
        product_form.then(|| "product form".into()),
        closed.then(|| "Gordon–Newell product form".into()),
        embedded.then(|| "embedded Markov chain".into()),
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
