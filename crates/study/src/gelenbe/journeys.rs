//! How long one unit stays in the net, and how often it comes back to a neuron.
//!
//! A unit that meets no other moves as a Markov chain: each neuron passes it on, or ends it, at fixed rates.
//! That is no prediction of the net, whose units do meet. It only says on what time scale the net can move, and
//! how large an episode can be that a run has not seen. Servers and groups make no difference to a lone unit.

use super::wiring::Wiring;
use rand::RngExt;
use spikewalk_model::gelenbe::{Effect, Trigger};
use spikewalk_stats::{Generator, Seed};
use std::collections::BTreeMap;

/// Loops of up to so many neurons are solved exactly. Larger ones are sampled with random walks.
const SOLVED: usize = 64;
/// The walks from each neuron of a larger loop.
const WALKS: usize = 2;
/// The moves that those walks may weigh, for each synapse of the loop and in any case.
const WORK: (usize, usize) = (16, 2_000_000);

/// What a run has seen of a neuron, as far as it bears on the units of others.
#[derive(Debug, Clone, Copy)]
pub(super) struct Activity {
    /// The share of time that it was excited, plus one episode that the run may have missed.
    pub(super) excited: f64,
    /// Whether its potential grows without bound. A unit that joins it then makes no difference any more.
    pub(super) is_growing: bool,
}

/// The rest of the way of a unit that is at a neuron. Times are means, in model time.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Journey {
    /// Until it ends. In a trap: until it gets to the trap's most visited neuron, from where all is as before.
    pub(super) transit: f64,
    /// Until it leaves this neuron for the last time.
    pub(super) circling: f64,
    /// The time that it spends at this neuron in all.
    pub(super) area: f64,
}

/// One way on for a unit.
#[derive(Clone, Copy)]
struct Move {
    target: usize,
    probability: f64,
    delay: f64,
}

struct Chain<'a> {
    wiring: &'a Wiring<'a>,
    growing: Vec<bool>,
    /// For each neuron, the rate of the lowering signals that keep coming.
    lowering: Vec<f64>,
    /// Of those, the rate of the ones that have triggers of their own, by their target and their sender.
    lowering_by: BTreeMap<(usize, u32), f64>,
    /// Those of the loops that are done.
    journeys: Vec<Journey>,
    /// For each neuron, its position in its loop.
    places: Vec<u32>,
}

/// The journey from each neuron. It is all zeros where no unit can get.
pub(super) fn journeys(wiring: &Wiring, activity: impl Fn(usize) -> Activity) -> Vec<Journey> {
    let (net, neurons) = (wiring.net, wiring.net.neurons());
    let mut lowering: Vec<f64> = neurons.iter().map(|neuron| neuron.lowering().0).collect();
    let (mut growing, mut lowering_by) = (vec![false; neurons.len()], BTreeMap::new());
    // The rate at which each loop gets units from elsewhere, which only matters for a trap.
    let mut entering = vec![0.0; wiring.is_trap.len()];
    for source in (0..neurons.len()).filter(|&source| wiring.is_fed(source)) {
        let (seen, own) = (activity(source), wiring.loop_of[source]);
        growing[source] = seen.is_growing;
        entering[own as usize] += neurons[source].raising().0;
        for synapse in net.synapses(source).iter().filter(|synapse| synapse.effect == Effect::Lower) {
            let (target, flow) =
                (synapse.target as usize, seen.excited * neurons[source].rate * synapse.probability);
            lowering[target] += flow;
            if neurons[target].features().triggers_by.contains_key(&(source as u32)) {
                *lowering_by.entry((target, source as u32)).or_default() += flow;
            }
        }
    }
    let (journeys, places) = (vec![Journey::default(); neurons.len()], vec![0; neurons.len()]);
    let mut chain = Chain { wiring, growing, lowering, lowering_by, journeys, places };
    if wiring.is_trap.contains(&true) {
        for source in (0..neurons.len()).filter(|&source| wiring.is_fed(source)) {
            let flow = activity(source).excited * chain.rate(source);
            for way in chain.ways(source).filter(|way| wiring.loop_of[way.target] != wiring.loop_of[source]) {
                entering[wiring.loop_of[way.target] as usize] += flow * way.probability;
            }
        }
    }

    // The last loops come first, so that the journey from wherever a unit goes next is known.
    for (label, members) in (0..entering.len()).rev().zip(wiring.loops.iter().rev()) {
        if !members.iter().any(|&member| wiring.is_excitable(member as usize)) {
            continue;
        }
        let is_trap = wiring.is_trap[label] && !members.iter().any(|&member| chain.growing[member as usize]);
        (0..).zip(members).for_each(|(place, &member)| chain.places[member as usize] = place);
        let hub = is_trap.then(|| chain.most_visited(members));
        let found =
            if members.len() <= SOLVED { chain.solve(members, hub) } else { chain.sample(members, hub) };
        // A trap that is fed changes with each unit that it gets, until it is full or seen to grow.
        let wait = if is_trap && entering[label] > 0.0 { entering[label].recip() } else { 0.0 };
        for (&member, Journey { transit, circling, area }) in members.iter().zip(found) {
            chain.journeys[member as usize] =
                Journey { transit: transit.max(wait), circling: circling.max(wait), area: area.max(wait) };
        }
    }
    chain.journeys
}

impl Chain<'_> {
    /// The rate at which a neuron lets go of a unit.
    fn rate(&self, at: usize) -> f64 {
        self.wiring.net.neurons()[at].rate + self.lowering[at]
    }

    /// The mean time of one visit; 0 where the journey ends.
    fn stay(&self, at: usize) -> f64 {
        if self.growing[at] || self.rate(at) == 0.0 { 0.0 } else { self.rate(at).recip() }
    }

    /// Each kind of lowering signal that comes to a neuron, as its rate and the triggers that hold for it.
    fn signals(&self, at: usize) -> impl Iterator<Item = (f64, &[Trigger])> {
        let features = self.wiring.net.neurons()[at].features();
        let own = self.lowering_by.range((at, 0)..=(at, u32::MAX));
        let general = (self.lowering[at] - own.clone().map(|(_, rate)| rate).sum::<f64>()).max(0.0);
        let own = own.map(|(&(_, sender), &rate)| (rate, features.triggers_for(Some(sender))));
        own.chain([(general, features.triggers_for(None))])
    }

    /// Where a neuron's units go.
    fn ways(&self, at: usize) -> impl Iterator<Item = Move> {
        let (net, neuron) = (self.wiring.net, &self.wiring.net.neurons()[at]);
        let (fired, total) = (neuron.rate / self.rate(at), self.rate(at));
        let delays = net.delays(at);
        let raising =
            net.synapses(at).iter().enumerate().filter(|(_, synapse)| synapse.effect == Effect::Raise);
        let spikes = raising.map(move |(place, synapse)| Move {
            target: synapse.target as usize,
            probability: fired * synapse.probability,
            delay: delays.map_or(0.0, |delays| delays[place].mean),
        });
        let triggers = self.signals(at).flat_map(move |(rate, triggers)| {
            triggers.iter().map(move |trigger| Move {
                target: trigger.target as usize,
                probability: rate / total * trigger.probability,
                delay: 0.0,
            })
        });
        spikes.chain(triggers).filter(|way| way.probability > 0.0)
    }

    /// Where a journey goes on from a neuron.
    fn moves(&self, at: usize) -> impl Iterator<Item = Move> {
        self.ways(at).take(if self.stay(at) > 0.0 { usize::MAX } else { 0 })
    }

    /// The chance that a journey ends with a visit. It is summed, since 1 less the rest would round away.
    fn ending(&self, at: usize) -> f64 {
        let (net, neuron) = (self.wiring.net, &self.wiring.net.neurons()[at]);
        let lowering = net.synapses(at).iter().filter(|synapse| synapse.effect == Effect::Lower);
        let of_spikes = net.departure(at) + lowering.map(|synapse| synapse.probability).sum::<f64>();
        let of_signals: f64 =
            self.signals(at).map(|(rate, triggers)| rate * Trigger::none_of(triggers)).sum();
        let rate = neuron.rate * of_spikes + of_signals;
        if self.stay(at) > 0.0 { rate * self.stay(at) } else { 1.0 }
    }

    /// Whether a move keeps a unit circling: it stays in its loop, and does not get to the trap's `hub`.
    fn circles(&self, from: usize, way: Move, hub: Option<usize>) -> bool {
        self.wiring.loop_of[way.target] == self.wiring.loop_of[from] && Some(way.target) != hub
    }

    /// The time that is left after a move that does not keep a unit circling.
    fn afterwards(&self, way: Move, hub: Option<usize>) -> f64 {
        way.delay + if Some(way.target) == hub { 0.0 } else { self.journeys[way.target].transit }
    }

    fn draw(&self, at: usize, generator: &mut Generator) -> Option<Move> {
        let mut spot: f64 = generator.random();
        self.moves(at).find(|way| {
            spot -= way.probability;
            spot < 0.0
        })
    }

    /// The neuron of a trap that a short walk visits most. Any other would do, but overstate the time scales.
    fn most_visited(&self, members: &[u32]) -> usize {
        let (mut visits, mut at) = (vec![0_u32; members.len()], members[0] as usize);
        if members.len() > 1 {
            let mut generator = Seed::new(0, 0).stream(0);
            for _ in 0..32 * members.len() {
                at = self.draw(at, &mut generator).map_or(at, |way| way.target);
                visits[self.places[at] as usize] += 1;
            }
        }
        members
            .iter()
            .zip(visits)
            .max_by_key(|(_, visits)| *visits)
            .map_or(at, |(&member, _)| member as usize)
    }

    /// The journeys in a small loop, from its fundamental matrix.
    fn solve(&self, members: &[u32], hub: Option<usize>) -> Vec<Journey> {
        let size = members.len();
        let (mut inner, mut leaving) = (vec![0.0; size * size], vec![0.0; size]);
        // For one visit to each neuron: the time that it adds within the loop, and after it.
        let (mut within, mut after) = (vec![0.0; size], vec![0.0; size]);
        for (row, at) in members.iter().map(|&member| member as usize).enumerate() {
            (leaving[row], within[row]) = (self.ending(at), self.stay(at));
            for way in self.moves(at) {
                if self.circles(at, way, hub) {
                    inner[row * size + self.places[way.target] as usize] += way.probability;
                    within[row] += way.probability * way.delay;
                } else {
                    leaving[row] += way.probability;
                    after[row] += way.probability * self.afterwards(way, hub);
                }
            }
        }
        let visits = fundamental_matrix(inner, leaving);
        let journey = |(row, visits): (usize, &[f64])| {
            let total =
                |times: &[f64]| visits.iter().zip(times).map(|(visits, time)| visits * time).sum::<f64>();
            let (stay, returns) = (self.stay(members[row] as usize), 1.0 - visits[row].recip());
            let circling = (1.0 - returns) * stay + returns * total(&within);
            Journey { transit: total(&within) + total(&after), circling, area: visits[row] * stay }
        };
        visits.chunks(size).enumerate().map(journey).collect()
    }

    /// The journeys in a large loop. Each walk is a sample for every neuron that it visits, since from its first
    /// visit on it is a walk from there.
    fn sample(&self, members: &[u32], hub: Option<usize>) -> Vec<Journey> {
        #[derive(Clone, Copy, Default)]
        struct Record {
            /// The number of walks that came, and the last of them.
            walks: u32,
            last_walk: u32,
            last_time: f64,
            returns: f64,
            circling: f64,
        }
        let cost = |at: usize| 1 + self.wiring.net.synapses(at).len();
        let allowance = WORK.0 * members.iter().map(|&at| cost(at as usize)).sum::<usize>() + WORK.1;
        let (mut records, mut generator) =
            (vec![Record::default(); members.len()], Seed::new(0, 0).stream(0));
        let (mut work, mut lifetimes, mut walks, mut path) = (0, 0.0, 0_u32, Vec::new());
        for &start in members.iter().cycle().take(WALKS * members.len()) {
            let (mut at, mut time, most) = (start as usize, 0.0, work + allowance / 8);
            path.clear();
            let end = loop {
                path.push((at, time));
                (work, time) = (work + cost(at), time + self.stay(at));
                match self.draw(at, &mut generator) {
                    _ if work > most => break None,
                    Some(way) if self.circles(at, way, hub) => (at, time) = (way.target, time + way.delay),
                    last => break Some(time + last.map_or(0.0, |way| self.afterwards(way, hub))),
                }
            };
            // A walk that was cut short stands for as many more as its summed chance of ending falls short of 1.
            let leaving = |&(at, _): &(usize, f64)| {
                let ways_out = self.moves(at).filter(|&way| !self.circles(at, way, hub));
                self.ending(at) + ways_out.map(|way| way.probability).sum::<f64>()
            };
            let scale =
                end.map_or_else(|| path.iter().map(leaving).sum::<f64>().clamp(1e-12, 1.0).recip(), |_| 1.0);
            (lifetimes, walks) = (lifetimes + scale * end.unwrap_or(time), walks + 1);
            for &(at, time) in &path {
                let record = &mut records[self.places[at] as usize];
                if std::mem::replace(&mut record.last_walk, walks) == walks {
                    record.returns += scale;
                    record.circling += scale * (time - record.last_time);
                } else {
                    record.walks += 1;
                }
                record.last_time = time;
            }
            if work > allowance {
                break;
            }
        }
        let journey = |(record, &member): (Record, &u32)| {
            let (stay, samples) = (self.stay(member as usize), f64::from(record.walks.max(1)));
            let circling = stay + record.circling / samples;
            Journey {
                transit: circling.max(lifetimes / f64::from(walks)),
                circling,
                area: stay * (1.0 + record.returns / samples),
            }
        };
        // In this order the journeys take the place of the records, which matters for the peak of memory.
        records.into_iter().zip(members).map(journey).collect()
    }
}

/// The mean visits to each state from each state, row by row: the inverse of I − P. `inner` is P, and `leaving`
/// is what each of its rows lacks of 1.
///
/// Each pivot is a sum of what is left of its row, as in the elimination of Grassmann, Taksar and Heyman
/// (Operations Research, 1985). Nothing is subtracted, so a loop that leaks 1e-20 keeps its digits.
fn fundamental_matrix(mut inner: Vec<f64>, mut leaving: Vec<f64>) -> Vec<f64> {
    let size = leaving.len();
    let mut visits: Vec<f64> = (0..size * size).map(|at| f64::from(at / size == at % size)).collect();
    let add_row = |matrix: &mut [f64], to: usize, factor: f64, from: usize| {
        (0..size).for_each(|column| matrix[to * size + column] += factor * matrix[from * size + column]);
    };
    let mut pivots = vec![0.0; size];
    for state in 0..size {
        pivots[state] =
            (leaving[state] + inner[state * size..][state + 1..size].iter().sum::<f64>()).max(1e-100);
        for later in state + 1..size {
            let factor = inner[later * size + state] / pivots[state];
            if factor > 0.0 {
                add_row(&mut inner, later, factor, state);
                add_row(&mut visits, later, factor, state);
                leaving[later] += factor * leaving[state];
            }
        }
    }
    for state in (0..size).rev() {
        (state + 1..size).for_each(|later| add_row(&mut visits, state, inner[state * size + later], later));
        visits[state * size..][..size].iter_mut().for_each(|visits| *visits /= pivots[state]);
    }
    visits
}

#[cfg(test)]
mod tests;
