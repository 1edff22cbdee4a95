//! The forecasts that rest on the traffic equations, and the reasons why some of them are not exact.

use super::{
    birth_death::Levels,
    forecast::{Flows, Forecast, Mean, Method, Obstacle},
    groups::total_q,
    renewal::RenewalQueue,
    request::{Request, Requests},
    response::{NeuronState, Response},
    traffic::SteadyState,
    upstream::targets,
};
use spikewalk_model::gelenbe::{Extension, Extensions, Network, Neuron, Servers, Timing};
use std::sync::Arc;

/// What an extension means for the choice of theory.
#[derive(PartialEq)]
pub(super) enum Consequence {
    /// The product form still holds.
    None,
    /// The neuron and all that is downstream need the exact chain.
    Chain,
    /// The same if the neuron is ever lowered. Otherwise the product form holds.
    ChainIfLowered,
    /// The outside signals are not Poisson, so nothing is exact downstream. The neuron itself may be a GI/M/1 queue.
    Arrivals,
    /// The spikes are not Poisson, so nothing is exact downstream. The neuron itself may be an M/G/1 queue.
    Firing,
}

pub(super) fn consequence(extension: Extension) -> Consequence {
    match extension {
        Extension::BatchRemoval | Extension::Catastrophe | Extension::Triggers => Consequence::None,
        Extension::Delays | Extension::ScheduledRate => Consequence::None,
        Extension::Group | Extension::SenderTriggers => Consequence::None,
        Extension::Capacity | Extension::BatchArrivals | Extension::SwitchingRate => Consequence::Chain,
        Extension::Servers => Consequence::ChainIfLowered,
        Extension::RenewalFiring | Extension::InterruptedFiring => Consequence::Firing,
        Extension::RenewalArrivals | Extension::ReplayedArrivals => Consequence::Arrivals,
        Extension::PeriodicRate | Extension::SineRate => Consequence::Arrivals,
    }
}

/// The first of a neuron's extensions that has this consequence.
pub(super) fn extension_with(neuron: &Neuron, sought: &Consequence) -> Option<Extension> {
    neuron.features.as_ref()?;
    Extensions::of_neuron(neuron).iter().find(|&extension| consequence(extension) == *sought)
}

/// For each neuron, why it has no exact theory; `None` if nothing is known against it.
pub(super) struct Obstacles(pub(super) Vec<Option<Arc<Obstacle>>>);

impl Obstacles {
    /// Finds the neurons that get signals which are not Poisson, among those that `state` solves.
    ///
    /// A neuron whose own intervals are not exponential is spared if it is a [`RenewalQueue`] and lies on no loop.
    pub(super) fn of_intervals(net: &Network, state: &SteadyState, solved: impl Fn(usize) -> bool) -> Self {
        let mut obstacles = Self(vec![None; net.neurons().len()]);
        if net.allows_product_form() {
            return obstacles;
        }
        for (index, (neuron, state)) in
            net.neurons().iter().zip(&state.neurons).enumerate().filter(|(index, _)| solved(*index))
        {
            let ticks = |&(rate, timing): &(f64, &Timing)| rate > 0.0 && timing.is_renewal();
            let arrivals = extension_with(neuron, &Consequence::Arrivals)
                .filter(|_| [neuron.raising(), neuron.lowering()].iter().any(ticks));
            // Where no unit waits and none is removed, only the mean of the firing intervals counts.
            let is_delay = neuron.features().servers == Servers::Infinite && state.rates.lowering == 0.0;
            let firing =
                extension_with(neuron, &Consequence::Firing).filter(|_| state.firing_rate > 0.0 && !is_delay);
            if let Some(extension) = arrivals.or(firing) {
                let obstacle = Arc::new(Obstacle::Extension { neuron: net.names()[index].into(), extension });
                let itself = RenewalQueue::new(neuron, state.rates).is_none().then_some(index as u32);
                obstacles.spread(net, targets(net, index).chain(itself), &obstacle);
            }
        }
        obstacles
    }

    /// Enters an obstacle at these neurons and at all that is downstream, where none is known yet.
    pub(super) fn spread(
        &mut self,
        net: &Network,
        neurons: impl Iterator<Item = u32>,
        obstacle: &Arc<Obstacle>,
    ) {
        let mut pending: Vec<u32> = neurons.collect();
        while let Some(neuron) = pending.pop().map(|neuron| neuron as usize) {
            if self.0[neuron].is_none() {
                self.0[neuron] = Some(obstacle.clone());
                pending.extend(targets(net, neuron).filter(|&target| self.0[target as usize].is_none()));
            }
        }
    }
}

/// A solution of the traffic equations, from which forecasts are read.
pub(super) struct Solution<'a> {
    net: &'a Network,
    pub(super) states: &'a [NeuronState],
    /// The relative error of the rates.
    pub(super) error: f64,
    /// Each group's Q.
    totals: Vec<f64>,
}

impl<'a> Solution<'a> {
    pub(super) fn new(net: &'a Network, state: &'a SteadyState) -> Self {
        let totals = net.groups().iter().map(|group| total_q(group, &state.neurons)).collect();
        Self { net, states: &state.neurons, error: state.error(), totals }
    }

    /// The forecast for a neuron that is taken to get Poisson signals.
    pub(super) fn forecast(&self, index: usize, method: Method, requests: &Requests) -> Forecast {
        let (neuron, state, error) = (&self.net.neurons()[index], &self.states[index], self.error);
        let response = Response::of_state(neuron, state).with_capacity(neuron.features().capacity);
        if let Some(law) = response.own_law() {
            return birth_death_forecast(method, neuron, &response, &law, error, requests.of(index));
        }
        // A member's potential is geometric too, with a mean that its group decides.
        let total = self.net.group_of(index).map(|group| self.totals[group].min(1.0));
        let condition = match (total, state.potential) {
            (_, None | Some(0.0)) => 1.0,
            (Some(total), Some(_)) => 1.0 / (1.0 - total),
            (None, Some(mean)) => response.potential_condition(mean),
        };
        let potential = state.potential.map(|mean| Mean::new(mean, error * condition));
        // A saturated neuron has a q of exactly 1.
        let exact = state.saturated() && total.is_none();
        let known = |value| Mean::new(value, if exact { 0.0 } else { error });
        let answer = |request| match request {
            Request::Tail(level) => {
                Some(potential.map_or(Mean::new(1.0, 0.0), |mean| geometric_tail(mean, level)))
            }
            Request::GroupTail(level) => Some(Mean::new(total?.powf(level.into()), error * f64::from(level))),
            flow => {
                let (arriving, lowering) = (state.rates.raising, state.rates.lowering);
                Flows { arriving, lowering, removed: response.removal_rate(state), loss: 0.0 }
                    .answer(flow, error)
            }
        };
        Forecast::new(method, neuron, known(state.q), potential, known(state.firing_rate))
            .answering(requests.of(index), answer)
    }
}

/// P(k ≥ level) for a geometric law of this mean, which is (mean/(1 + mean))^level.
fn geometric_tail(mean: Mean, level: u32) -> Mean {
    let steps = f64::from(level);
    Mean::new((-steps * mean.value.recip().ln_1p()).exp(), mean.error * (1.0 + steps / (1.0 + mean.value)))
}

/// The forecast for a neuron with this `response`, whose potential has this `law` and whose rates have this
/// relative `error`.
pub(super) fn birth_death_forecast(
    method: Method,
    neuron: &Neuron,
    response: &Response,
    law: &Levels,
    error: f64,
    requests: impl Iterator<Item = Request>,
) -> Forecast {
    let (rates, capacity, error) = (response.rates, neuron.features().capacity, error + law.error);
    let (q, mean, busy) = (law.at_least(1), law.mean(), law.busy());
    // By the logarithm of the load, the mean has the variance as its derivative, and the logarithm of a level's
    // probability has that level's distance from the mean.
    let spread = (mean - busy + 1.0).min(capacity.map_or(f64::INFINITY, f64::from) - mean).max(0.0);
    let tail =
        |level: u32| Mean::new(law.at_least(level), error * (1.0 + (f64::from(level) - mean).max(0.0)));
    let answer = |request| match (request, capacity) {
        (Request::Tail(level), _) => Some(tail(level)),
        // Poisson arrivals see the time averages.
        (Request::Loss, Some(capacity)) => Some(tail(capacity)),
        (flow, _) => {
            let removed = response.queue().rates.lowering * q;
            Flows { arriving: rates.raising, lowering: rates.lowering, removed, loss: 0.0 }
                .answer(flow, error)
        }
    };
    let potential = Mean::new(mean, error * (1.0 + spread));
    Forecast::new(method, neuron, Mean::new(q, error), Some(potential), Mean::new(rates.firing * busy, error))
        .answering(requests, answer)
}
