//! The forecasts that rest on the traffic equations, and the reasons why some of them are not exact.

use super::{
    finite_queue::truncated_geometric,
    forecast::{Forecast, Mean, Method, Obstacle},
    response::{NeuronState, Response},
    traffic::SteadyState,
    upstream::targets,
};
use spikewalk_model::gelenbe::{Extension, Extensions, Network, Neuron, Shape, Timing};
use statrs::function::gamma::ln_gamma;
use std::sync::Arc;

/// What an extension means for the choice of theory.
#[derive(PartialEq)]
pub(super) enum Consequence {
    /// The product form still holds.
    None,
    /// The neuron and all that is downstream need the exact chain.
    Chain,
    /// The outside signals are not Poisson, so nothing is exact at the neuron or downstream.
    Arrivals,
    /// The spikes are not Poisson, so nothing is exact downstream. The neuron itself may be an M/G/1 queue.
    Firing,
    /// No theory here covers it.
    Refusal,
}

fn consequence(extension: Extension) -> Consequence {
    match extension {
        Extension::BatchRemoval | Extension::Catastrophe | Extension::Triggers => Consequence::None,
        Extension::Delays | Extension::ScheduledRate => Consequence::None,
        Extension::Capacity => Consequence::Chain,
        Extension::RenewalFiring => Consequence::Firing,
        Extension::RenewalArrivals | Extension::PeriodicRate | Extension::ReplayedArrivals => {
            Consequence::Arrivals
        }
        Extension::Servers | Extension::Group | Extension::SenderTriggers => Consequence::Refusal,
        Extension::BatchArrivals | Extension::SwitchingRate | Extension::SineRate => Consequence::Refusal,
        Extension::InterruptedFiring => Consequence::Refusal,
    }
}

/// Refuses a net with an extension that no theory here covers.
pub(super) fn require_theory(net: &Network) -> Result<(), crate::Error> {
    match net.first_extension(|extension| consequence(extension) == Consequence::Refusal) {
        Some((neuron, extension)) => {
            Err(crate::Error::NotMarkov { neuron: net.names()[neuron].into(), extension })
        }
        None => Ok(()),
    }
}

/// The first of a neuron's extensions that has this consequence.
pub(super) fn extension_with(neuron: &Neuron, sought: &Consequence) -> Option<Extension> {
    Extensions::of_neuron(neuron).iter().find(|&extension| consequence(extension) == *sought)
}

/// For each neuron, why it has no exact theory; `None` if nothing is known against it.
pub(super) struct Obstacles(pub(super) Vec<Option<Arc<Obstacle>>>);

impl Obstacles {
    /// Finds the neurons that get signals which are not Poisson, among those that `state` solves.
    ///
    /// A neuron whose firing intervals are not exponential is spared if it is never lowered and lies on no
    /// loop. It is then an M/G/1 queue.
    pub(super) fn of_intervals(net: &Network, state: &SteadyState, solved: impl Fn(usize) -> bool) -> Self {
        let mut obstacles = Self(vec![None; net.neurons().len()]);
        if net.allows_product_form() {
            return obstacles;
        }
        for (index, (neuron, state)) in
            net.neurons().iter().zip(&state.neurons).enumerate().filter(|(index, _)| solved(*index))
        {
            let obstacle =
                |extension| Arc::new(Obstacle::Extension { neuron: net.names()[index].into(), extension });
            let ticks = |&(rate, timing): &(f64, &Timing)| rate > 0.0 && !timing.is_poisson();
            if let Some(extension) = extension_with(neuron, &Consequence::Arrivals)
                && [neuron.raising(), neuron.lowering()].iter().any(ticks)
            {
                obstacles.spread(net, [index as u32].into_iter(), &obstacle(extension));
            }
            if let Some(extension) =
                extension_with(neuron, &Consequence::Firing).filter(|_| state.firing_rate > 0.0)
            {
                let itself = (state.rates.lowering > 0.0).then_some(index as u32);
                obstacles.spread(net, targets(net, index).chain(itself), &obstacle(extension));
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

/// The forecast for a neuron in this `state`, whose rates have the relative `error`.
pub(super) fn forecast(
    neuron: &Neuron,
    state: &NeuronState,
    error: f64,
    obstacle: Option<Arc<Obstacle>>,
) -> Forecast {
    let (mut q, mut potential) = (state.q, state.potential);
    let condition =
        potential.map_or(1.0, |mean| Response::new(neuron, state.rates).potential_condition(mean));
    let (method, condition) = match (obstacle, &neuron.features().firing, neuron.features().capacity) {
        (Some(reason), _, Some(capacity)) => {
            let means = truncated_geometric(state.load, capacity);
            (q, potential) = (means.0, Some(means.1));
            (Method::Approximation { reason }, 1.0)
        }
        (Some(reason), ..) => (Method::Approximation { reason }, condition),
        (None, &Timing::Renewal(shape), _) if shape != Shape::Exponential && state.firing_rate > 0.0 => {
            potential = potential.map(|mean| q + q * mean * (1.0 + variance(shape)) / 2.0);
            (Method::PollaczekKhinchine, condition)
        }
        (None, ..) => (Method::ProductForm, condition),
    };
    let potential = potential.map(|mean| Mean::new(mean, error * condition));
    Forecast::new(method, neuron, neuron.rate, Mean::new(q, error), potential)
}

/// The variance of an interval whose mean is 1.
fn variance(shape: Shape) -> f64 {
    match shape {
        Shape::Exponential => 1.0,
        Shape::Fixed => 0.0,
        Shape::Uniform { spread } => spread * spread / 3.0,
        Shape::Gamma { shape } => 1.0 / shape,
        Shape::Lognormal { sigma } => (sigma * sigma).exp_m1(),
        Shape::Weibull { shape } => {
            (ln_gamma(1.0 + 2.0 / shape) - 2.0 * ln_gamma(1.0 + 1.0 / shape)).exp_m1()
        }
    }
}
