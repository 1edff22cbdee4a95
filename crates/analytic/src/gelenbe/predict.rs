//! Gives each neuron the best theory that applies to it.
//!
//! Two facts let a net be taken apart. A neuron's law depends only on what lies upstream of it. And the spikes
//! and units that leave a net with a product form are independent Poisson streams (Burke's theorem, which
//! holds for G-networks too). So the product form solves everything upstream of the first capacity, and a
//! chain needs only the neurons from there on.

use super::{
    chain::{ExactLaw, Part, TOLERANCE, require_steady_state},
    finite_queue::{single_step_capacity, truncated_geometric, with_losses},
    forecast::{Forecast, Mean, Method, Obstacle, Prediction},
    open::{self, Consequence, Obstacles, extension_with},
    response::Rates,
    sweep::{Flow, LOWER, RAISE},
    traffic::{SteadyState, Traffic},
    upstream::{Sources, downstream_of, targets, upstream_of},
};
use crate::{error::Error, markov::Work};
use spikewalk_model::{Quantity, gelenbe::Network};
use std::sync::Arc;

/// The steady state of a net.
///
/// # Errors
/// [`Error::NoSteadyState`], [`Error::NotErgodic`], [`Error::ClosedWithoutChain`] and [`Error::Unconverged`].
pub fn predict(net: &Network) -> Result<Prediction, Error> {
    let Division { traffic, rates, caught, needs_chain, open, mut obstacles } = Division::new(net)?;
    let mut by_chain = Vec::new();
    if needs_chain.contains(&true) {
        let chains = Chains::new(net, &rates, &open, &needs_chain, &caught);
        by_chain = chains.solve(&traffic, &needs_chain, &mut obstacles)?;
    }

    let unsolved = needs_chain.iter().zip(&obstacles.0).any(|(&chain, obstacle)| chain && obstacle.is_some());
    let lossy = unsolved.then(|| with_losses(&traffic, &rates)).transpose()?;
    let errors = [open.error(), lossy.as_ref().map_or(0.0, SteadyState::error)];
    let forecast = |(neuron, obstacle): (usize, Option<Arc<Obstacle>>)| {
        by_chain.get_mut(neuron).and_then(Option::take).unwrap_or_else(|| {
            let (state, error) = match &lossy {
                Some(lossy) if needs_chain[neuron] => (lossy, errors[1]),
                _ => (&open, errors[0]),
            };
            open::forecast(&net.neurons()[neuron], &state.neurons[neuron], error, obstacle)
        })
    };
    Ok(Prediction { neurons: obstacles.0.into_iter().enumerate().map(forecast).collect() })
}

/// The theory's asymptotic variance of one quantity: the limit of T times the variance of its average over a
/// time T. It says how far from the prediction a run of that length may well end.
///
/// Where a chain solves the neuron, this is exact. Under the product form it is the value for a lone neuron with
/// the same q, which leaves out the slow swings that other neurons add. It is `None` for any other neuron.
pub fn asymptotic_variance(net: &Network, neuron: usize, quantity: Quantity) -> Option<f64> {
    let (of_potential, factor) = match quantity {
        Quantity::Q => (false, 1.0),
        Quantity::FiringRate => (false, net.neurons()[neuron].rate.powi(2)),
        Quantity::Potential => (true, 1.0),
        Quantity::Frequency | Quantity::Ratio | Quantity::Value => return None,
        Quantity::ArrivalRate | Quantity::InhibitionRate | Quantity::RemovalRate => return None,
        Quantity::Loss | Quantity::Tail(_) => return None,
    };
    let Division { traffic, rates, caught, needs_chain, open, obstacles } = Division::new(net).ok()?;
    if obstacles.0[neuron].is_some() {
        return None;
    }
    if !needs_chain[neuron] {
        let state = &open.neurons[neuron];
        let (q, mean) = (state.q, state.potential?);
        // A lone neuron whose units leave one at a time at this rate has the same q.
        let drain = if q > 0.0 { state.rates.raising / q } else { 1.0 };
        let variance = 2.0 * q / drain * if of_potential { (1.0 + q) * (1.0 + mean).powi(4) } else { 1.0 };
        return extension_with(&net.neurons()[neuron], &Consequence::Firing)
            .is_none()
            .then_some(factor * variance);
    }
    let upstream = upstream_of(net, traffic.blocks(), &[neuron]);
    let others =
        (0..upstream.len()).filter(|&other| upstream[other] && needs_chain[other] && other != neuron);
    let neurons: Vec<u32> = [neuron].into_iter().chain(others).map(|neuron| neuron as u32).collect();
    let (chains, work) = (Chains::new(net, &rates, &open, &needs_chain, &caught), &mut Work::default());
    let law = chains.law(&Part::new(net, &neurons).ok()?, &neurons, work).ok()?;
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
    needs_chain: Vec<bool>,
    /// The product form of the neurons that need no chain.
    open: SteadyState,
    obstacles: Obstacles,
}

impl<'a> Division<'a> {
    fn new(net: &'a Network) -> Result<Self, Error> {
        open::require_theory(net)?;
        require_steady_state(net)?;
        let (traffic, rates) = (Traffic::new(net), Rates::all(net));
        let caught = traffic.caught_neurons(&rates);
        let needs_chain = needs_chain(&traffic, &caught);
        // Silencing the neurons that need a chain changes nothing for the others.
        let silenced = |(&rates, &chain): (&Rates, &bool)| if chain { Rates::default() } else { rates };
        let open_rates: Option<Vec<_>> =
            needs_chain.contains(&true).then(|| rates.iter().zip(&needs_chain).map(silenced).collect());
        let open = traffic.solve_from_empty(open_rates.as_ref().unwrap_or(&rates))?;
        let obstacles = Obstacles::of_intervals(net, &open, |neuron| !needs_chain[neuron]);
        Ok(Self { traffic, rates, caught, needs_chain, open, obstacles })
    }
}

/// Marks the neurons that only a chain can solve exactly.
fn needs_chain(traffic: &Traffic, caught: &[usize]) -> Vec<bool> {
    let net = traffic.net;
    // How many units are caught depends on the whole history of the neurons upstream.
    let seeds = if caught.is_empty() { Vec::new() } else { upstream_of(net, traffic.blocks(), caught) };
    let starts_chain = |&neuron: &usize| {
        seeds.get(neuron) == Some(&true)
            || extension_with(&net.neurons()[neuron], &Consequence::Chain).is_some()
    };
    downstream_of(net, (0..net.neurons().len()).filter(starts_chain))
}

/// The neurons that need a chain, with Poisson streams in place of the others.
struct Chains<'a> {
    net: &'a Network,
    /// Each neuron's own clocks, plus those streams.
    rates: Vec<Rates>,
    /// The relative error of the streams.
    error: f64,
    /// Whether initial units are caught at each neuron.
    caught: Vec<bool>,
}

impl<'a> Chains<'a> {
    fn new(
        net: &'a Network,
        own: &[Rates],
        open: &SteadyState,
        needs_chain: &[bool],
        caught: &[usize],
    ) -> Self {
        let senders: Vec<u32> =
            (0..own.len() as u32).filter(|&neuron| !needs_chain[neuron as usize]).collect();
        let mut flow = Flow::new(net, own);
        flow.q = open.neurons.iter().map(|neuron| neuron.q).collect();
        flow.settle(&senders);
        let rates = own.iter().zip(&flow.settled).map(|(own, all)| Rates {
            raising: all[RAISE],
            lowering: all[LOWER],
            ..*own
        });
        let mut marks = vec![false; own.len()];
        caught.iter().for_each(|&neuron| marks[neuron] = true);
        Self { net, rates: rates.collect(), error: open.error(), caught: marks }
    }

    /// Solves each block by the chain of itself and what is upstream. A block whose chain fails becomes an
    /// obstacle to all that is downstream.
    fn solve(
        &self,
        traffic: &Traffic,
        needs_chain: &[bool],
        obstacles: &mut Obstacles,
    ) -> Result<Vec<Option<Forecast>>, Error> {
        let (mut sources, mut work) = (Sources::new(self.net), Work::default());
        let mut forecasts = vec![None; needs_chain.len()];
        for members in traffic.blocks().iter().filter(|members| needs_chain[members[0] as usize]) {
            if obstacles.0[members[0] as usize].is_none() {
                let solved = sources
                    .enter(self.net, members)
                    .and_then(|part| self.solve_part(&part, members.len(), &mut work));
                match solved {
                    Ok(solved) => {
                        members.iter().zip(solved).for_each(|(&at, one)| forecasts[at as usize] = Some(one))
                    }
                    Err(Error::NotErgodic) => return Err(Error::NotErgodic),
                    Err(cause) => {
                        obstacles.spread(self.net, members.iter().copied(), &Arc::new(Obstacle::Chain(cause)))
                    }
                }
            }
            // The product form knows nothing of initial units, so it is no approximation to a closed net.
            let caught = members.iter().map(|&neuron| neuron as usize).find(|&neuron| self.caught[neuron]);
            if let Some(neuron) = caught
                && let Some(obstacle) = &obstacles.0[neuron]
            {
                let cause = match Obstacle::clone(obstacle) {
                    Obstacle::Chain(cause) => cause,
                    Obstacle::Extension { neuron, extension } => Error::NotMarkov { neuron, extension },
                };
                return Err(Error::ClosedWithoutChain {
                    neuron: self.net.names()[neuron].into(),
                    cause: cause.into(),
                });
            }
        }
        Ok(forecasts)
    }

    /// The forecasts for the first `wanted` of these neurons, which depend on no others that need a chain.
    fn solve_part(&self, neurons: &[u32], wanted: usize, work: &mut Work) -> Result<Vec<Forecast>, Error> {
        let part = Part::new(self.net, neurons)?;
        if let [neuron] = *neurons
            && let Some(forecast) = self.by_closed_form(neuron as usize)
        {
            return Ok(vec![forecast]);
        }
        let law = self.law(&part, neurons, work)?;
        let forecast = |place: usize| law.forecast(place, &self.net.neurons()[neurons[place] as usize]);
        Ok((0..wanted).map(forecast).collect())
    }

    /// The long-run law of the `part` that these neurons make up.
    fn law(&self, part: &Part, neurons: &[u32], work: &mut Work) -> Result<ExactLaw, Error> {
        let indices = || neurons.iter().map(|&neuron| neuron as usize);
        // Unless units can be caught, the start is forgotten, and the empty net is the cheapest one.
        let mut start = vec![0; neurons.len()];
        if indices().any(|neuron| self.caught[neuron]) {
            let mut clocks = indices().flat_map(|neuron| self.net.neurons()[neuron].features().clocks());
            if clocks.any(|clock| clock.steady_from() != Some(0.0)) {
                return Err(Error::ScheduledStart);
            }
            start = part.initial();
        }
        let rates: Vec<Rates> = indices().map(|neuron| self.rates[neuron]).collect();
        let mut law = work.share(|work| ExactLaw::of(part, &rates, &start, TOLERANCE, work))?;
        if !law.ergodic {
            return Err(Error::NotErgodic);
        }
        law.error += self.error;
        Ok(law)
    }

    /// The forecast for a neuron with only Poisson signals, if it is an M/M/1/K queue. Its chain is then known
    /// in closed form, at any capacity.
    fn by_closed_form(&self, index: usize) -> Option<Forecast> {
        let (neuron, Rates { firing, raising, lowering }) = (&self.net.neurons()[index], self.rates[index]);
        let loops = targets(self.net, index).any(|target| target as usize == index);
        let capacity = single_step_capacity(neuron).filter(|_| !loops && firing + lowering > 0.0)?;
        let (q, mean) = truncated_geometric(raising / (firing + lowering), capacity);
        // The mean's derivative by the logarithm of the load is the variance, at most mean·(1 + mean).
        let potential = Mean::new(mean, self.error * (1.0 + mean.min(f64::from(capacity) - mean)));
        let method = Method::ExactChain { states: capacity as usize + 1 };
        Some(Forecast::new(method, neuron, neuron.rate, Mean::new(q, self.error), Some(potential)))
    }
}
