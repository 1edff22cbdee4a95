//! What outputs read off a steady state, with the derivatives of that.
//!
//! The states are those of the net [without its groups](Network::without_groups). Their members are put together
//! here, so that an overloaded group still has a finite potential with a slope that leads back.

use spikewalk_analytic::gelenbe::{Slopes, SteadyState};
use spikewalk_model::gelenbe::{Network, Servers};
use spikewalk_model::{Quantity, Reading};

/// The mean potential q/(1 − q) has a pole at a load of 1. Past this load it is continued along its tangent,
/// so that the loss stays finite and a search can come back from there.
const TANGENT_FROM: f64 = 0.995;

/// Whether training can follow a reading.
pub(super) fn has_gradient(reading: &Reading) -> bool {
    Quantity::GELENBE.contains(&reading.quantity)
}

/// The members of a set, or else the one neuron.
fn members(set: Option<&[u32]>, neuron: usize) -> impl Iterator<Item = usize> {
    set.into_iter().flatten().map(|&member| member as usize).chain(set.is_none().then_some(neuron))
}

/// The neurons that share a cell with one, itself included.
pub(super) fn cell(net: &Network, neuron: usize) -> impl Iterator<Item = usize> {
    members(net.group_of(neuron).map(|group| &net.groups()[group].members[..]), neuron)
}

/// The neurons whose quantities a reading sums, and the weight of each: a group has their total, and a
/// population their mean. Owners are numbered as in [`Sets`](spikewalk_model::Sets).
fn summed(net: &Network, Reading { neuron, .. }: Reading) -> (impl Iterator<Item = usize>, f64) {
    let set = (neuron as usize).checked_sub(net.neurons().len());
    let (set, weight) = match set.and_then(|set| set.checked_sub(net.groups().len())) {
        Some(population) => {
            let members = &net.populations()[population].members[..];
            (Some(members), (members.len() as f64).recip())
        }
        None => (set.map(|group| &net.groups()[group].members[..]), 1.0),
    };
    (members(set, neuron as usize), weight)
}

/// The load of a neuron's cell, which must stay below 1.
pub(super) fn load(net: &Network, state: &SteadyState, neuron: usize) -> f64 {
    cell(net, neuron).map(|member| state.neurons[member].load).sum()
}

/// The highest load of any cell.
pub(super) fn max_load(net: &Network, state: &SteadyState) -> f64 {
    (0..state.neurons.len()).map(|neuron| load(net, state, neuron)).fold(0.0, f64::max)
}

/// The mean magnitude of a lone neuron's potential at a load, and its derivative.
fn geometric(load: f64) -> (f64, f64) {
    let q = load.min(TANGENT_FROM);
    let slope = (1.0 - q).powi(-2);
    (q / (1.0 - q) + slope * (load - q), slope)
}

/// The mean magnitude of a potential. `slopes`, if given with a factor, get that many times its derivatives.
fn potential(net: &Network, state: &SteadyState, neuron: usize, slopes: Option<(&mut [Slopes], f64)>) -> f64 {
    let (own, servers) = (&state.neurons[neuron], net.neurons()[neuron].features().servers);
    let (total, by_total) = geometric(load(net, state, neuron));
    // The value, and its derivatives by the theory's own potential, by the neuron's load and by its cell's.
    let (value, by_potential, by_own, by_cell) = match own.potential {
        _ if net.group_of(neuron).is_some() => {
            (own.load * (1.0 + total), 0.0, 1.0 + total, own.load * by_total)
        }
        Some(mean) if servers != Servers::ONE && own.load <= TANGENT_FROM => (mean, 1.0, 0.0, 0.0),
        // Near saturation all servers are busy, and the rest wait as they do for one.
        _ => (total + (servers.count().min(f64::from(u32::MAX)) - 1.0), 0.0, 0.0, by_total),
    };
    if let Some((slopes, factor)) = slopes {
        slopes[neuron].potential += factor * by_potential;
        slopes[neuron].load += factor * by_own;
        cell(net, neuron).for_each(|member| slopes[member].load += factor * by_cell);
    }
    value
}

/// A reading's value in a steady state, which for a potential is finite at any load.
pub(super) fn reading(net: &Network, state: &SteadyState, at: Reading) -> f64 {
    let value = |neuron: usize| match at.quantity {
        Quantity::Potential => net.neurons()[neuron].polarity.sign() * potential(net, state, neuron, None),
        Quantity::FiringRate => state.neurons[neuron].firing_rate,
        _ => state.neurons[neuron].q,
    };
    let (neurons, weight) = summed(net, at);
    weight * neurons.map(value).sum::<f64>()
}

/// The chain rule: turns the loss's derivative by a reading into derivatives by the neurons' results.
pub(super) fn chain(net: &Network, state: &SteadyState, at: Reading, slope: f64, slopes: &mut [Slopes]) {
    let (neurons, weight) = summed(net, at);
    let slope = weight * slope;
    for neuron in neurons {
        match at.quantity {
            Quantity::Potential => {
                potential(net, state, neuron, Some((slopes, slope * net.neurons()[neuron].polarity.sign())));
            }
            Quantity::FiringRate => slopes[neuron].firing_rate += slope,
            _ => slopes[neuron].q += slope,
        }
    }
}
