//! How long one unit keeps each neuron excited, judged from the net's rates and wiring alone.

use crate::outside::peak_rate;
use spikewalk_model::gelenbe::{Effect, Network};

/// For each neuron, the mean time until it loses a unit; 0 if nothing can ever excite it.
///
/// A spike that comes straight back is no loss. Inhibition by other neurons may be rare, so it counts only
/// where nothing else takes units away. A neuron that never loses one gets the wait for its next, or
/// else the time between ticks of the whole net.
pub(crate) fn episodes(net: &Network, total_rate: f64) -> Vec<f64> {
    let neurons = net.neurons();
    let own = |index: usize| neurons[index].rate * net.escape(index) + neurons[index].lowering().0;
    let mut drains: Vec<f64> = (0..neurons.len()).map(own).collect();
    let stuck: Vec<bool> = drains.iter().map(|&drain| drain == 0.0).collect();
    if stuck.contains(&true) {
        for (source, neuron) in neurons.iter().enumerate() {
            for synapse in net.synapses(source).iter().filter(|synapse| synapse.effect == Effect::Lower) {
                if stuck[synapse.target as usize] {
                    drains[synapse.target as usize] += neuron.rate * synapse.probability;
                }
            }
        }
    }
    let rates = drains
        .into_iter()
        .zip(neurons)
        .map(|(drain, neuron)| [drain, neuron.raising().0].into_iter().find(|&rate| rate > 0.0));
    let lengths = rates.map(|rate| rate.unwrap_or(total_rate).recip());
    excitable(net)
        .into_iter()
        .zip(lengths)
        .map(|(excitable, length)| if excitable { length } else { 0.0 })
        .collect()
}

/// Whether a unit can reach each neuron, from outside or from the initial potentials.
fn excitable(net: &Network) -> Vec<bool> {
    let neurons = net.neurons();
    let fed = neurons.iter().map(|n| n.initial > 0 || peak_rate(n.raising().0, n.raising().1) > 0.0);
    let mut reached: Vec<bool> = fed.collect();
    let mut sources: Vec<usize> = (0..neurons.len()).filter(|&index| reached[index]).collect();
    let mut unreached = neurons.len() - sources.len();
    while unreached > 0
        && let Some(source) = sources.pop()
    {
        let features = neurons[source].features();
        let fires = peak_rate(neurons[source].rate, &features.firing) > 0.0;
        let raised = net.synapses(source).iter().filter(|synapse| fires && synapse.effect == Effect::Raise);
        let moved = features.all_triggers().map(|trigger| trigger.target);
        for target in raised.map(|synapse| synapse.target).chain(moved) {
            if !std::mem::replace(&mut reached[target as usize], true) {
                sources.push(target as usize);
                unreached -= 1;
            }
        }
    }
    reached
}
