//! Which neurons of two nets stand for each other, and a choice of routes for both that picks the same target as
//! often as their odds allow.

use crate::{signal::Signal, timed::Route};
use spikewalk_model::gelenbe::{Effect, Network};

/// The neurons of both nets, numbered together: those of the first, and then those that only the second has.
pub(super) struct Namesakes {
    /// For each number, the neuron in each net.
    pub(super) neurons: Vec<[Option<usize>; 2]>,
    /// For each net, the number of each neuron, and the index of its first synapse.
    numbers: [Vec<u32>; 2],
    first_synapses: [Vec<usize>; 2],
}

/// One thing that a tick may do in one net.
#[derive(Debug, Clone, Copy)]
pub(super) struct Way<T> {
    /// What makes it the same way in both nets: the number of the target, and whether the spike raises it. `None`
    /// for the way out of the net.
    leads_to: Option<(u32, bool)>,
    outcome: T,
    /// Its probability, or its rate.
    weight: f64,
}

impl Namesakes {
    pub(super) fn of([first, second]: [&Network; 2]) -> Self {
        let mut neurons: Vec<_> = (0..first.neurons().len()).map(|neuron| [Some(neuron), None]).collect();
        let number_of = |(neuron, name)| {
            let number = first.names().find(name).unwrap_or_else(|| {
                neurons.push([None; 2]);
                neurons.len() as u32 - 1
            });
            neurons[number as usize][1] = Some(neuron);
            number
        };
        let numbers = [
            (0..first.neurons().len() as u32).collect(),
            second.names().iter().enumerate().map(number_of).collect(),
        ];
        let first_synapses = [first, second].map(|net| {
            let counts = (0..net.neurons().len()).map(|neuron| net.synapses(neuron).len());
            counts.scan(0, |next, count| Some(std::mem::replace(next, *next + count))).collect()
        });
        Self { neurons, numbers, first_synapses }
    }

    /// The routes of a spike from a neuron of one of the nets, in order of where they lead.
    pub(super) fn ways(&self, net: &Network, design: usize, neuron: usize) -> Vec<Way<Route>> {
        let along = net.synapses(neuron).iter().enumerate().map(|(place, synapse)| Way {
            leads_to: Some((self.numbers[design][synapse.target as usize], synapse.effect == Effect::Raise)),
            outcome: match net.delays(neuron) {
                Some(delays) if delays[place].mean > 0.0 => {
                    Route::along_delay(self.first_synapses[design][neuron] + place)
                }
                _ => Route::direct(Signal::along(synapse)),
            },
            weight: synapse.probability,
        });
        let mut ways: Vec<_> = along.chain([Way::only(Route::DEPARTURE, net.departure(neuron))]).collect();
        ways.sort_by_key(|way| way.leads_to);
        ways
    }
}

impl<T> Way<T> {
    /// One that leads to no neuron in particular, such as the only way of a clock.
    pub(super) fn only(outcome: T, weight: f64) -> Self {
        Self { leads_to: None, outcome, weight }
    }

    /// The same way with its share of a clock's rate, and with an outcome of another form.
    pub(super) fn at_rate<U>(self, rate: f64, form: impl FnOnce(T) -> U) -> Way<U> {
        Way { leads_to: self.leads_to, outcome: form(self.outcome), weight: rate * self.weight }
    }
}

/// The ways of a clock in both nets, where the slower net's is brought to the other's rate by ticks that are `idle`.
pub(super) fn evened<T: Copy>(mut ways: [Vec<Way<T>>; 2], idle: [T; 2]) -> [Vec<Way<T>>; 2] {
    let rates = ways.each_ref().map(|ways| ways.iter().map(|way| way.weight).sum::<f64>());
    let slower = usize::from(rates[1] < rates[0]);
    let weight = rates[1 - slower] - rates[slower];
    ways[slower].push(Way { leads_to: Some((u32::MAX, true)), outcome: idle[slower], weight });
    ways
}

/// Pairs of outcomes with their weights, such that each net alone keeps its own: a maximal coupling.
pub(super) fn paired<T: Copy>([mut first, mut second]: [Vec<Way<T>>; 2]) -> Vec<([T; 2], f64)> {
    let mut pairs = Vec::with_capacity(first.len().max(second.len()));
    // Equal ways share all the weight that both have. What is left over is then paired in any order.
    for only_equal in [true, false] {
        let (mut here, mut there) = (0, 0);
        while let (Some(own), Some(other)) = (first.get_mut(here), second.get_mut(there)) {
            if only_equal && own.leads_to != other.leads_to {
                *if own.leads_to < other.leads_to { &mut here } else { &mut there } += 1;
                continue;
            }
            let shared = own.weight.min(other.weight);
            pairs.extend((shared > 0.0).then_some(([own.outcome, other.outcome], shared)));
            own.weight -= shared;
            other.weight -= shared;
            here += usize::from(own.weight <= 0.0);
            there += usize::from(other.weight <= 0.0);
        }
    }
    pairs
}

#[test]
fn paired_routes_keep_both_laws_and_differ_by_no_more_than_the_laws_do() {
    let laws = [[0.5, 0.0, 0.3, 0.2], [0.45, 0.15, 0.3, 0.1]];
    let way = |(at, probability)| Way { leads_to: Some((at, true)), outcome: Route(at), weight: probability };
    let pairs = paired(laws.map(|law| (0..).zip(law).filter(|it| it.1 > 0.0).map(way).collect()));
    let total = |is_wanted: &dyn Fn([Route; 2]) -> bool| -> f64 {
        pairs.iter().filter(|pair| is_wanted(pair.0)).map(|pair| pair.1).sum()
    };
    for (design, law) in laws.iter().enumerate() {
        for (at, probability) in (0..).zip(law) {
            assert!((total(&|routes| routes[design] == Route(at)) - probability).abs() < 1e-15);
        }
    }
    assert!((total(&|routes| routes[0] != routes[1]) - 0.15).abs() < 1e-15);
}
