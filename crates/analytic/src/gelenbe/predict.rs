//! Gives each neuron the best theory that applies to it.
//!
//! Two facts let a net be taken apart. A neuron's law depends only on what lies upstream of it. And the spikes
//! and units that leave a net with a product form are independent Poisson streams (Burke's theorem, which
//! holds for G-networks too). So the product form solves everything upstream of the first capacity, and a
//! chain needs only the neurons from there on.

use super::{
    chain::require_steady_state,
    closed::streams,
    forecast::{Forecast, Method, Obstacle, Prediction},
    open::{Consequence, Obstacles, Solution, consequence, extension_with},
    parts::Parts,
    renewal::RenewalQueue,
    request::Requests,
    response::Rates,
    traffic::{SteadyState, Traffic},
    upstream::{downstream_of, targets, upstream_of},
};
use crate::{error::Error, markov::Work};
use spikewalk_model::{
    Quantity,
    gelenbe::{Batch, Extension, Network, Servers, Timing},
};
use std::sync::Arc;

/// The steady state of a net: each neuron's q, potential and firing rate.
///
/// # Errors
/// [`Error::NoSteadyState`], [`Error::Runaway`], [`Error::NotErgodic`], [`Error::ClosedWithoutChain`] and
/// [`Error::Unconverged`].
pub fn predict(net: &Network) -> Result<Prediction, Error> {
    predict_with(net, &Requests::default())
}

/// The same, with some flows and tails.
///
/// # Errors
/// As for [`predict`].
pub fn predict_with(net: &Network, requests: &Requests) -> Result<Prediction, Error> {
    let Division { traffic, rates, caught, causes, needs_chain, open, mut obstacles } = Division::new(net)?;
    let mut by_chain = Vec::new();
    if needs_chain.contains(&true) {
        let parts = Parts::new(net, &rates, &open, &needs_chain, &caught, requests);
        by_chain = parts.solve(traffic.blocks(), causes, &mut obstacles, &mut Work::default())?;
    }

    let unsolved = needs_chain.iter().zip(&obstacles.0).any(|(&chain, obstacle)| chain && obstacle.is_some());
    let lossy = unsolved.then(|| traffic.solve_with_losses(&rates)).transpose()?;
    let (open, lossy) = (Solution::new(net, &open), lossy.as_ref().map(|state| Solution::new(net, state)));
    let (mut neurons, work) = (Vec::with_capacity(rates.len()), &mut Work::default());
    for (index, obstacle) in obstacles.0.into_iter().enumerate() {
        let forecast = match (by_chain.get_mut(index).and_then(Option::take), obstacle) {
            (Some(forecast), _) => forecast,
            (None, Some(reason)) => {
                let solution = lossy.as_ref().filter(|_| needs_chain[index]).unwrap_or(&open);
                solution.forecast(index, Method::Approximation { reason }, requests)
            }
            (None, None) => of_poisson_streams(net, &open, &neurons, requests, work),
        };
        neurons.push(forecast);
    }
    Ok(Prediction { neurons })
}

/// The forecast for the neuron after the `earlier` ones, which needs no chain and gets only Poisson streams from
/// other neurons.
fn of_poisson_streams(
    net: &Network,
    open: &Solution,
    earlier: &[Forecast],
    requests: &Requests,
    work: &mut Work,
) -> Forecast {
    let index = earlier.len();
    let (neuron, rates) = (&net.neurons()[index], open.states[index].rates);
    let Some(queue) = RenewalQueue::new(neuron, rates) else {
        return open.forecast(index, Method::ProductForm, requests);
    };
    // The members of a population are often the same queue, which then is solved only once.
    if let Some(before) = earlier.last().filter(|before| before.method.is_exact())
        && (&net.neurons()[index - 1], open.states[index - 1].rates) == (neuron, rates)
        && requests.of(index - 1).eq(requests.of(index))
    {
        return before.clone();
    }
    queue.forecast(index, open.error, requests, work).unwrap_or_else(|cause| {
        let reason = Arc::new(Obstacle::Chain { extension: Some(Extension::RenewalArrivals), cause });
        open.forecast(index, Method::Approximation { reason }, requests)
    })
}

/// The theory's asymptotic variance of one quantity: the limit of T times the variance of its average over a
/// time T. It says how far from the prediction a run of that length may well end.
///
/// Where a chain solves the neuron, this is exact. Under the product form it is the value for a lone neuron with
/// the same q, which leaves out the slow swings that other neurons add. It is `None` for any other neuron.
pub fn asymptotic_variance(net: &Network, neuron: usize, quantity: Quantity) -> Option<f64> {
    let features = net.neurons()[neuron].features();
    let fires_plainly = features.servers == Servers::ONE && !matches!(features.firing, Timing::Switching(_));
    let (of_potential, factor) = match quantity {
        _ if features.group.is_some() => return None,
        Quantity::FiringRate if !fires_plainly => return None,
        Quantity::Q => (false, 1.0),
        Quantity::FiringRate => (false, net.neurons()[neuron].rate.powi(2)),
        Quantity::Potential => (true, 1.0),
        Quantity::Frequency | Quantity::Ratio | Quantity::Value => return None,
        Quantity::ArrivalRate | Quantity::InhibitionRate | Quantity::RemovalRate => return None,
        Quantity::Loss | Quantity::Tail(_) => return None,
    };
    let Division { traffic, rates, caught, needs_chain, open, obstacles, .. } = Division::new(net).ok()?;
    if obstacles.0[neuron].is_some() {
        return None;
    }
    if !needs_chain[neuron] {
        let state = &open.neurons[neuron];
        let (q, mean) = (state.q, state.potential?);
        // A lone neuron whose units leave one at a time at this rate has the same q.
        let drain = if q > 0.0 { state.rates.raising / q } else { 1.0 };
        let variance = 2.0 * q / drain * if of_potential { (1.0 + q) * (1.0 + mean).powi(4) } else { 1.0 };
        let is_geometric =
            features.servers == Servers::ONE && !features.clocks().into_iter().any(Timing::is_renewal);
        return is_geometric.then_some(factor * variance);
    }
    let upstream = upstream_of(net, traffic.blocks(), &[neuron]);
    let others =
        (0..upstream.len()).filter(|&other| upstream[other] && needs_chain[other] && other != neuron);
    let neurons: Vec<u32> = [neuron].into_iter().chain(others).map(|neuron| neuron as u32).collect();
    let (requests, work) = (Requests::default(), &mut Work::default());
    let law = Parts::new(net, &rates, &open, &needs_chain, &caught, &requests).law(&neurons, 0, work).ok()?;
    let value = |level: u32| f64::from(if of_potential { level } else { level.min(1) });
    Some(factor * law.asymptotic_variance(0, value, work)?)
}

/// A net divided into the neurons that the traffic equations solve and those that need a chain.
struct Division<'a> {
    traffic: Traffic<'a>,
    /// Each neuron's own clocks.
    rates: Vec<Rates>,
    /// The neurons among which initial units are caught.
    caught: Vec<usize>,
    /// For each neuron that has an extension which breaks the product form, that extension. It may be empty.
    causes: Vec<Option<Extension>>,
    needs_chain: Vec<bool>,
    /// The product form of the neurons that need no chain.
    open: SteadyState,
    obstacles: Obstacles,
}

impl<'a> Division<'a> {
    fn new(net: &'a Network) -> Result<Self, Error> {
        require_steady_state(net)?;
        let (traffic, rates) = (Traffic::new(net), Rates::all(net));
        let caught = traffic.caught_neurons(&rates);
        let causes = causes_of_chains(net, &rates);
        let needs_chain = needs_chain(&traffic, &caught, &causes);
        // Silencing the neurons that need a chain changes nothing for the others.
        let silenced = |(&rates, &chain): (&Rates, &bool)| if chain { Rates::default() } else { rates };
        let open_rates: Option<Vec<_>> =
            needs_chain.contains(&true).then(|| rates.iter().zip(&needs_chain).map(silenced).collect());
        let open = traffic.solve_from_empty(open_rates.as_ref().unwrap_or(&rates))?;
        let obstacles = Obstacles::of_intervals(net, &open, |neuron| !needs_chain[neuron]);
        Ok(Self { traffic, rates, caught, causes, needs_chain, open, obstacles })
    }
}

/// For each neuron, the extension of its own that calls for a chain. It is empty if the net has none of the kind.
fn causes_of_chains(net: &Network, rates: &[Rates]) -> Vec<Option<Extension>> {
    let has = |sought: Consequence| net.extensions().iter().any(|extension| consequence(extension) == sought);
    if !has(Consequence::Chain) && !has(Consequence::ChainIfLowered) {
        return Vec::new();
    }
    let streams = has(Consequence::ChainIfLowered).then(|| streams(net, rates));
    let cause = |index: usize| {
        let neuron = &net.neurons()[index];
        let is_lowered = streams.as_ref().is_some_and(|streams| !streams[index].lowered_by.is_empty());
        // A neuron that loses its units one by one has a closed form, which is all that is needed if it sends nothing.
        let is_sink = neuron.features().batch == Batch::Fixed(1) && targets(net, index).next().is_none();
        extension_with(neuron, &Consequence::Chain).or_else(|| {
            extension_with(neuron, &Consequence::ChainIfLowered).filter(|_| is_lowered && !is_sink)
        })
    };
    (0..rates.len()).map(cause).collect()
}

/// Marks the neurons that the traffic equations cannot solve exactly.
fn needs_chain(traffic: &Traffic, caught: &[usize], causes: &[Option<Extension>]) -> Vec<bool> {
    let net = traffic.net;
    // How many units are caught depends on the whole history of the neurons upstream.
    let seeds = if caught.is_empty() { Vec::new() } else { upstream_of(net, traffic.blocks(), caught) };
    let starts_chain =
        |&neuron: &usize| seeds.get(neuron) == Some(&true) || causes.get(neuron).is_some_and(Option::is_some);
    downstream_of(net, (0..net.neurons().len()).filter(starts_chain))
}
