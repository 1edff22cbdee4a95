//! The transitions of a net, as steps with rates.
//!
//! Each neuron has one for each synapse, then one for its departures and one for each outside stream. A
//! transition whose clock is on the agenda has the rate 0.

use super::{
    cell::{Step, Timed},
    plan::{Plan, follows_time, least_delay},
};
use crate::{outside, signal::Signal, timed::Route};
use spikewalk_model::gelenbe::{Effect, Network, Timing};

/// Cells among the potentials that stand for the outside, as a source and as a sink. With only one, every
/// step that touched it would wait for the step before.
pub(super) const OUTSIDE: usize = 32;
/// The initial values of the engine's own cells: the outside's, which no run is long enough to use up,
/// then one that is always empty, then one more like the first from which spikes in flight arrive.
pub(super) const OWN_CELLS: [i64; OUTSIDE + 2] = {
    let mut cells = [1 << 54; OUTSIDE + 2];
    cells[OUTSIDE] = 0;
    cells
};
/// A neuron's transitions besides its synapses.
const OWN_TRANSITIONS: usize = 3;

/// Whether a net is small enough for the packed steps, and for 32 bits to pick its tickets.
pub(super) fn fit(net: &Network) -> bool {
    net.neurons().len() + net.groups().len() + OWN_CELLS.len() < Step::RANGE && count(net) < Step::TIMED_RANGE
}

fn count(net: &Network) -> usize {
    net.synapse_count() + OWN_TRANSITIONS * net.neurons().len()
}

/// An outside stream whose rate varies, and which ticks at its peak rate.
#[derive(Debug)]
pub(super) struct Varying {
    /// Its neuron, and its place among that neuron's streams.
    place: (usize, usize),
    /// What a tick does if it counts.
    pub(super) step: Step,
    pub(super) timing: Timing,
    pub(super) peak: f64,
}

#[derive(Debug)]
pub(super) struct Transitions {
    pub(super) net: Network,
    pub(super) plan: Plan,
    /// The number of each neuron's first transition.
    firsts: Vec<u32>,
    pub(super) varying: Vec<Varying>,
}

impl Transitions {
    pub(super) fn new(net: &Network, plan: Plan) -> Self {
        assert!(fit(net));
        let firsts = (0..net.neurons().len()).scan(0, |next, neuron| {
            Some(std::mem::replace(next, *next + (net.synapses(neuron).len() + OWN_TRANSITIONS) as u32))
        });
        let thins = plan.thins;
        let mut transitions = Self { net: net.clone(), plan, firsts: firsts.collect(), varying: Vec::new() };
        for stream in outside::streams(net).take_while(|_| thins) {
            if follows_time(stream.timing) {
                let Signal { target, .. } = stream.signal;
                transitions.varying.push(Varying {
                    place: (target, usize::from(!stream.signal.raises())),
                    step: transitions.sending(transitions.first_own_cell() + target % OUTSIDE, stream.signal),
                    timing: stream.timing.clone(),
                    peak: outside::peak_rate(stream.rate, stream.timing),
                });
            }
        }
        transitions
    }

    pub(super) fn len(&self) -> usize {
        count(&self.net)
    }

    /// The first of the engine's own cells, which follow the neurons, the spikes in flight and the groups.
    pub(super) fn first_own_cell(&self) -> usize {
        self.firsts.len() + 1 + self.net.groups().len()
    }

    /// A step that does nothing, since its source is always empty.
    pub(super) fn idle(&self) -> Step {
        let empty = self.first_own_cell() + OUTSIDE;
        Step::new(empty, Signal::new(empty, Effect::Lower))
    }

    /// Calls `visit` with each transition's step and rate, in order.
    pub(super) fn for_each(&self, mut visit: impl FnMut(Step, f64)) {
        for neuron in 0..self.firsts.len() {
            for place in 0..self.net.synapses(neuron).len() + OWN_TRANSITIONS {
                let (step, rate) = self.at(neuron, place);
                visit(step, rate);
            }
        }
    }

    /// The rate of the transition that has this number and this step.
    pub(super) fn rate(&self, number: usize, step: Step) -> f64 {
        let neuron = match step.timed() {
            _ if step.source() < self.firsts.len() => step.source(),
            None => step.signal().target,
            Some(_) => self.firsts.partition_point(|&first| first as usize <= number) - 1,
        };
        self.at(neuron, number - self.firsts[neuron] as usize).1
    }

    #[inline(always)]
    fn at(&self, neuron: usize, place: usize) -> (Step, f64) {
        let (net, synapses) = (&self.net, self.net.synapses(neuron));
        let outside = self.first_own_cell() + (OWN_TRANSITIONS * neuron + place) % OUTSIDE;
        let servers = outside::servers_in_table(&net.neurons()[neuron]).unwrap_or(0);
        let rate = net.neurons()[neuron].rate * f64::from(servers);
        match place.checked_sub(synapses.len()) {
            None => (self.along_synapse(neuron, place), rate * synapses[place].probability),
            Some(0) => (Step::new(neuron, Signal::new(outside, Effect::Raise)), rate * net.departure(neuron)),
            Some(after) => {
                let stream = outside::streams_to(net, neuron)[after - 1];
                if stream.timing.is_poisson() {
                    return (self.sending(outside, stream.signal), stream.rate);
                }
                match self.varying.binary_search_by_key(&(neuron, after - 1), |stream| stream.place) {
                    Ok(number) => {
                        (Step::with_time(outside, Timed::Thinned(number)), self.varying[number].peak)
                    }
                    Err(_) => (self.sending(outside, stream.signal), 0.0),
                }
            }
        }
    }

    #[inline(always)]
    fn along_synapse(&self, source: usize, place: usize) -> Step {
        let synapse = &self.net.synapses(source)[place];
        let number = self.firsts[source] as usize - OWN_TRANSITIONS * source + place;
        match least_delay(&self.net, source, place) {
            None => self.sending(source, Signal::along(synapse)),
            Some(least) if self.plan.is_long(synapse, least) => {
                Step::with_time(source, Timed::LongDelay(number))
            }
            Some(_) => Step::with_time(source, Timed::Route(Route::along_delay(number))),
        }
    }

    /// The step that sends a signal without delay.
    #[inline(always)]
    fn sending(&self, source: usize, signal: Signal) -> Step {
        match self.plan.needs_time(signal.target) {
            true => Step::with_time(source, Timed::Route(Route::direct(signal))),
            false => Step::new(source, signal),
        }
    }
}
