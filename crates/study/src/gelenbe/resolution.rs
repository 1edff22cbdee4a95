//! Which readings of a Gelenbe net must reach a relative precision.
//!
//! The precision of q says nothing about a rare loss, nor about a neuron with many servers, whose q is near 1
//! whatever its load.

use super::wiring::Wiring;
use crate::Quantity;
use crate::observation::Goal;
use spikewalk_model::{
    Reading,
    gelenbe::{Network, Servers},
};
use std::collections::HashSet;

/// The wanted flows, and the wanted potentials and firing rates of the neurons with servers. Those that the
/// wiring makes 0 in the long run are left out, since no run could resolve them.
pub(super) fn to_resolve<'n>(
    net: &Network,
    goal: &Goal,
    wiring: impl Fn() -> &'n Wiring<'n>,
) -> Vec<Reading> {
    let is_candidate = |quantity: Quantity| {
        quantity.is_flow()
            || (matches!(quantity, Quantity::Potential | Quantity::FiringRate) && !net.has_plain_firing())
    };
    let mut readings = goal.index.needed(&goal.instance.outputs, is_candidate);
    if readings.is_empty() || !goal.times.is_empty() {
        return Vec::new();
    }
    let wiring = wiring();
    let must_resolve = |quantity, at: usize| {
        let (neuron, features) = (&net.neurons()[at], net.neurons()[at].features());
        // A trap of one neuron that never fires keeps its units, but nothing happens to them.
        let is_busy = wiring.is_fed(at) || (wiring.is_active(at) && neuron.rate > 0.0);
        match quantity {
            Quantity::ArrivalRate => is_busy,
            Quantity::InhibitionRate => wiring.is_lowered(at),
            Quantity::RemovalRate => wiring.is_lowered(at) && wiring.is_active(at),
            // In a closed net, each loss leaves a unit less, until there are no more losses.
            Quantity::Loss => features.capacity.is_some() && wiring.is_fed(at),
            _ => features.servers != Servers::ONE && is_busy && neuron.rate > 0.0,
        }
    };
    let mut seen = HashSet::new();
    readings.retain(|&reading| {
        let own = [reading.neuron];
        let members = goal.index.sets.aggregate(reading).map_or(&own[..], |set| set.members);
        members.iter().any(|&member| must_resolve(reading.quantity, member as usize)) && seen.insert(reading)
    });
    readings
}
