//! What the wiring alone says of where a net can end up.

use super::wiring::Wiring;
use spikewalk_model::gelenbe::Network;

/// A neuron at which chance decides how many units end up, if there is one.
pub(crate) fn left_to_chance(net: &Network) -> Option<usize> {
    Wiring::new(net).left_to_chance.first().copied()
}

/// The most units that each neuron can hold in the long run, whatever its capacity; `None` if new ones keep coming.
pub(crate) fn most_units(net: &Network) -> Vec<Option<usize>> {
    let wiring = Wiring::new(net);
    let is_closed = net.neurons().iter().all(|neuron| !neuron.raising().1.ever_ticks(neuron.raising().0));
    let total = is_closed.then(|| net.neurons().iter().map(|neuron| neuron.initial as usize).sum());
    (0..net.neurons().len()).map(|neuron| if wiring.is_active(neuron) { total } else { Some(0) }).collect()
}
