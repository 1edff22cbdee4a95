//! A net without loops, as dense matrices between its layers.

use super::formula::{row, row_mut, transform, update};
use ndarray::{Array2, Axis};
use spikewalk_model::gelenbe::{Effect, Network, Neuron};
use std::ops::Range;

/// The most numbers in all the matrices together, which is 160 MB.
const MAX_ENTRIES: usize = 20_000_000;

/// The neurons at one depth: the longest path that leads to any of them has the same length.
#[derive(Debug)]
struct Layer {
    /// The places of its neurons in the order of depth.
    members: Range<usize>,
    /// A span of places that holds every neuron that sends to it.
    sources: Range<usize>,
    /// The rate weights r·p. Each member has a row for raising and then one for lowering signals, and each
    /// source has a column.
    weights: Array2<f64>,
}

/// A net's neurons in the order of their depth.
#[derive(Debug)]
pub(super) struct Layers {
    /// The neuron at each place, with its index in the net.
    neurons: Vec<(usize, Neuron)>,
    /// The place of each neuron of the net.
    places: Vec<usize>,
    layers: Vec<Layer>,
}

impl Layers {
    /// `None` if the net has a loop, or its matrices for a block of so many `rows` would be too large.
    pub(super) fn new(net: &Network, rows: usize) -> Option<Self> {
        let depths = depths(net)?;
        let mut order: Vec<_> = (0..depths.len()).collect();
        order.sort_by_key(|&neuron| depths[neuron]);
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &neuron)| places[neuron] = place);

        let mut layers = Vec::<Layer>::new();
        for members in order.chunk_by(|&a, &b| depths[a] == depths[b]) {
            let members = places[members[0]]..places[members[0]] + members.len();
            layers.push(Layer { members, sources: 0..0, weights: Array2::default((0, 0)) });
        }
        let synapses =
            || order.iter().flat_map(|&from| net.synapses(from).iter().map(move |synapse| (from, synapse)));
        for (from, synapse) in synapses() {
            let sources = &mut layers[depths[synapse.target as usize]].sources;
            *sources = if sources.end == 0 { places[from] } else { sources.start }..places[from] + 1;
        }
        let shape = |layer: &Layer| (2 * layer.members.len(), layer.sources.len());
        if layers.iter().map(shape).map(|(height, width)| height * (width + rows)).sum::<usize>()
            > MAX_ENTRIES
        {
            return None;
        }
        layers.iter_mut().for_each(|layer| layer.weights = Array2::zeros(shape(layer)));
        for (from, synapse) in synapses() {
            let Layer { members, sources, weights } = &mut layers[depths[synapse.target as usize]];
            let member = places[synapse.target as usize] - members.start;
            weights[[2 * member + synapse.effect as usize, places[from] - sources.start]] +=
                net.neurons()[from].rate * synapse.probability;
        }
        let neurons = order.iter().map(|&neuron| (neuron, net.neurons()[neuron].clone())).collect();
        Some(Self { neurons, places, layers })
    }

    /// The place of a neuron in the result of [`Self::solve`], and the neuron itself.
    pub(super) fn neuron(&self, index: u32) -> (usize, &Neuron) {
        let place = self.places[index as usize];
        (place, &self.neurons[place].1)
    }

    /// The load λ⁺ / (r + λ⁻) by place and then by row. Where all loads are below 1, they are the q.
    ///
    /// `outside` may write a neuron's rate of outside signals on each row, and says whether it did. If it
    /// did not, the rate is the net's own.
    pub(super) fn solve(
        &self,
        rows: usize,
        mut outside: impl FnMut(usize, Effect, &mut [f64]) -> bool,
    ) -> Array2<f64> {
        let mut q = Array2::zeros((self.neurons.len(), rows));
        let mut lowering = vec![0.0; rows];
        for Layer { members, sources, weights } in &self.layers {
            let inside =
                (sources.end > 0).then(|| weights.dot(&q.slice_axis(Axis(0), sources.clone().into())));
            for (member, (index, neuron)) in self.neurons[members.clone()].iter().enumerate() {
                // Writes the rate of one kind of signal on each row, unless it is the same on all of them.
                let mut arrivals = |effect: Effect, constant: f64, rates: &mut [f64]| {
                    let is_driven = outside(*index, effect, rates);
                    let Some(inside) = &inside else { return is_driven };
                    let inside = row(inside, 2 * member + effect as usize);
                    update(rates, inside, move |rate, inside| {
                        inside + if is_driven { rate } else { constant }
                    });
                    true
                };
                let loads = row_mut(&mut q, members.start + member);
                if !arrivals(Effect::Raise, neuron.raising().0, loads) {
                    loads.fill(neuron.raising().0);
                }
                if arrivals(Effect::Lower, neuron.lowering().0, &mut lowering) {
                    let rate = neuron.rate;
                    update(loads, &lowering, move |raising, lowering| raising / (rate + lowering));
                } else {
                    let mean_stay = (neuron.rate + neuron.lowering().0).recip();
                    transform(loads, move |raising| raising * mean_stay);
                }
            }
        }
        q
    }
}

/// The length of the longest path to each neuron, by Kahn's algorithm; `None` if the net has a loop.
fn depths(net: &Network) -> Option<Vec<usize>> {
    let count = net.neurons().len();
    let targets = |from| net.synapses(from).iter().map(|synapse| synapse.target as usize);
    let mut unseen_sources = vec![0usize; count];
    (0..count).flat_map(targets).for_each(|to| unseen_sources[to] += 1);
    let mut ready: Vec<_> = (0..count).filter(|&neuron| unseen_sources[neuron] == 0).collect();
    let mut depths = vec![0; count];
    while let Some(from) = ready.pop() {
        for to in targets(from) {
            depths[to] = depths[to].max(depths[from] + 1);
            unseen_sources[to] -= 1;
            ready.extend((unseen_sources[to] == 0).then_some(to));
        }
    }
    unseen_sources.iter().all(|&sources| sources == 0).then_some(depths)
}
