//! One choice of routes for a neuron in both nets, which picks the same target as often as their odds allow.

use crate::{signal::Signal, timed::Route};
use spikewalk_model::gelenbe::{Effect, Network};

/// One way for a spike to go in one net.
#[derive(Debug, Clone, Copy)]
pub(super) struct Way {
    /// What makes it the same way in both nets: the common number of the target, and whether the spike raises it.
    /// `None` for the way out of the net.
    leads_to: Option<(u32, bool)>,
    route: Route,
    probability: f64,
}

/// The ways from a neuron, in order of where they lead. Its first synapse has the number `first` in the net, and
/// `common` gives each neuron its number among those of both nets.
pub(super) fn ways(net: &Network, neuron: usize, first: usize, common: &[u32]) -> Vec<Way> {
    let along = net.synapses(neuron).iter().enumerate().map(|(place, synapse)| Way {
        leads_to: Some((common[synapse.target as usize], synapse.effect == Effect::Raise)),
        route: match net.delays(neuron) {
            Some(delays) if delays[place].mean > 0.0 => Route::along_delay(first + place),
            _ => Route::direct(Signal::along(synapse)),
        },
        probability: synapse.probability,
    });
    let out = Way { leads_to: None, route: Route::DEPARTURE, probability: net.departure(neuron) };
    let mut ways: Vec<Way> = along.chain([out]).collect();
    ways.sort_by_key(|way| way.leads_to);
    ways
}

/// Pairs of routes with their probabilities, such that each net alone keeps its own: a maximal coupling.
pub(super) fn paired([mut first, mut second]: [Vec<Way>; 2]) -> Vec<([Route; 2], f64)> {
    let mut pairs = Vec::with_capacity(first.len().max(second.len()));
    // Equal ways share all the probability that both have. What is left over is then paired in any order.
    for only_equal in [true, false] {
        let (mut here, mut there) = (0, 0);
        while let (Some(own), Some(other)) = (first.get_mut(here), second.get_mut(there)) {
            if only_equal && own.leads_to != other.leads_to {
                *if own.leads_to < other.leads_to { &mut here } else { &mut there } += 1;
                continue;
            }
            let shared = own.probability.min(other.probability);
            pairs.extend((shared > 0.0).then_some(([own.route, other.route], shared)));
            own.probability -= shared;
            other.probability -= shared;
            here += usize::from(own.probability <= 0.0);
            there += usize::from(other.probability <= 0.0);
        }
    }
    pairs
}

#[test]
fn paired_routes_keep_both_laws_and_differ_by_no_more_than_the_laws_do() {
    let laws = [[0.5, 0.0, 0.3, 0.2], [0.45, 0.15, 0.3, 0.1]];
    let way = |(at, probability)| Way { leads_to: Some((at, true)), route: Route(at), probability };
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
