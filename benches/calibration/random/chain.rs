//! The Markov chain of a small Gelenbe net, written straight from the rules in the manual.
//!
//! It shares no code with the engines or with the theory, so it can judge both.

use super::case::Fact;
use spikewalk::Quantity::{self, ArrivalRate, FiringRate, InhibitionRate, Loss, Potential, Q, RemovalRate};
use spikewalk::model::gelenbe::{Batch, Effect, Network, Timing, Trigger};
use std::collections::HashMap;

/// A group has no capacity, so its total is cut off here. Its load must make that level negligible.
const GROUP_LIMIT: u32 = 24;
/// A geometric batch is cut off at this size, which takes what is left of its probability.
const LARGEST_BATCH: u32 = 60;
const QUANTITIES: [Quantity; 7] = [Q, Potential, FiringRate, ArrivalRate, InhibitionRate, RemovalRate, Loss];

/// Each neuron's potential, and then the phase of each of its three clocks.
type State = Vec<u32>;

/// All that can happen in one state.
struct Outlook<'a> {
    net: &'a Network,
    /// The states that it leads to, each at a rate.
    moves: Vec<(State, f64)>,
    /// Each neuron's quantities while the state lasts. That of `loss` is the rate of lost units.
    rewards: Vec<[f64; QUANTITIES.len()]>,
}

fn slot(quantity: Quantity) -> usize {
    QUANTITIES.iter().position(|&known| known == quantity).expect("a quantity of a Gelenbe neuron")
}

/// The sizes of a batch, with their probabilities.
fn sizes(batch: &Batch) -> Vec<(u32, f64)> {
    match batch {
        Batch::Fixed(size) => vec![(*size, 1.0)],
        Batch::All => vec![(u32::MAX, 1.0)],
        Batch::Listed(sizes) => sizes.clone(),
        Batch::Geometric { p } => (1..=LARGEST_BATCH)
            .map(|size| (size, (1.0 - p).powi(size as i32 - 1) * if size < LARGEST_BATCH { *p } else { 1.0 }))
            .collect(),
    }
}

impl<'a> Outlook<'a> {
    fn of(net: &'a Network, state: &State) -> Self {
        let count = net.neurons().len();
        let mut outlook = Self { net, moves: Vec::new(), rewards: vec![Default::default(); count] };
        for (at, neuron) in net.neurons().iter().enumerate() {
            let (features, mut rates) =
                (neuron.features(), [neuron.rate, neuron.excitation, neuron.inhibition]);
            for (clock, timing) in features.clocks().into_iter().enumerate() {
                let Timing::Switching(switching) = timing else { continue };
                let (place, mut next) = (count + 3 * at + clock, state.clone());
                let phase = switching.phases[state[place] as usize];
                next[place] = (state[place] + 1) % switching.phases.len() as u32;
                outlook.moves.push((next, phase.duration.recip()));
                rates[clock] = phase.rate;
            }
            let share = outlook.share(state, at);
            outlook.add(Q, at, share);
            outlook.add(Potential, at, state[at].into());
            outlook.fire(
                state.clone(),
                at,
                rates[0] * share * features.servers.count().min(state[at].into()),
            );
            for (size, probability) in sizes(&features.excitation_batch) {
                outlook.raise(state.clone(), at, size, rates[1] * probability);
            }
            outlook.lower(state, at, None, rates[2]);
        }
        outlook
    }

    fn add(&mut self, quantity: Quantity, at: usize, amount: f64) {
        self.rewards[at][slot(quantity)] += amount;
    }

    /// The units in a neuron's cell: those of its group, or its own.
    fn total(&self, state: &State, at: usize) -> u32 {
        let of_group =
            |group: usize| self.net.groups()[group].members.iter().map(|&m| state[m as usize]).sum();
        self.net.group_of(at).map_or(state[at], of_group)
    }

    /// The neuron's share of those units.
    fn share(&self, state: &State, at: usize) -> f64 {
        f64::from(state[at]) / f64::from(self.total(state, at).max(1))
    }

    fn fire(&mut self, mut state: State, at: usize, rate: f64) {
        if rate == 0.0 {
            return;
        }
        self.add(FiringRate, at, rate);
        state[at] -= 1;
        for synapse in self.net.synapses(at) {
            let (target, rate) = (synapse.target as usize, rate * synapse.probability);
            match synapse.effect {
                Effect::Raise => self.raise(state.clone(), target, 1, rate),
                Effect::Lower => self.lower(&state, target, Some(at as u32), rate),
            }
        }
        self.moves.push((state, rate * self.net.departure(at)));
    }

    fn raise(&mut self, mut state: State, at: usize, units: u32, rate: f64) {
        let capacity = self.net.neurons()[at].features().capacity;
        let taken = units.min(capacity.unwrap_or(GROUP_LIMIT) - self.total(&state, at));
        self.add(ArrivalRate, at, rate * f64::from(units));
        self.add(Loss, at, capacity.map_or(0.0, |_| rate * f64::from(units - taken)));
        state[at] += taken;
        self.moves.push((state, rate));
    }

    fn lower(&mut self, state: &State, at: usize, sender: Option<u32>, rate: f64) {
        self.add(InhibitionRate, at, rate);
        let (features, effective) = (self.net.neurons()[at].features(), rate * self.share(state, at));
        self.moves.push((state.clone(), rate - effective));
        if effective == 0.0 {
            return;
        }
        let less = |units: u32| [&state[..at], &[state[at] - units], &state[at + 1..]].concat();
        let triggers = features.triggers_for(sender);
        for trigger in triggers {
            self.add(RemovalRate, at, effective * trigger.probability);
            self.raise(less(1), trigger.target as usize, 1, effective * trigger.probability);
        }
        for (size, probability) in sizes(&features.batch) {
            let (units, rate) = (size.min(state[at]), effective * Trigger::none_of(triggers) * probability);
            self.add(RemovalRate, at, rate * f64::from(units));
            self.moves.push((less(units), rate));
        }
    }
}

/// Every long-run quantity of each neuron of a net of positive neurons, by the iteration of Gauss and Seidel.
pub(super) fn facts(net: &Network) -> Vec<Fact> {
    let count = net.neurons().len();
    let mut start: State = net.neurons().iter().map(|neuron| neuron.initial).collect();
    start.resize(4 * count, 0);
    let (mut places, mut states) = (HashMap::from([(start.clone(), 0)]), vec![start]);
    let (mut inflows, mut outflows, mut rewards) = (vec![Vec::new()], Vec::new(), Vec::new());
    while let Some(state) = states.get(outflows.len()).cloned() {
        let (from, outlook, mut outflow) = (outflows.len(), Outlook::of(net, &state), 0.0);
        for (next, rate) in outlook.moves.into_iter().filter(|(next, rate)| *rate > 0.0 && *next != state) {
            let to = *places.entry(next.clone()).or_insert_with(|| {
                states.push(next);
                inflows.push(Vec::new());
                states.len() - 1
            });
            match inflows[to].last_mut() {
                Some((source, sum)) if *source == from => *sum += rate,
                _ => inflows[to].push((from, rate)),
            }
            outflow += rate;
        }
        outflows.push(outflow);
        rewards.push(outlook.rewards);
    }

    let mut law: Vec<f64> = (0..states.len()).map(|state| 1.0 / (1.0 + state as f64).powi(3)).collect();
    let converged = (0..100_000).any(|_| {
        let mut change = 0.0;
        for (state, outflow) in outflows.iter().enumerate() {
            let balanced = inflows[state].iter().map(|&(from, rate)| law[from] * rate).sum::<f64>() / outflow;
            // A full step could go round a cycle of states for ever.
            change += (balanced - law[state]).abs();
            law[state] += 0.9 * (balanced - law[state]);
        }
        change < 1e-12 * law.iter().sum::<f64>()
    });
    assert!(converged, "the chain of {} states has no steady state", states.len());
    let total: f64 = law.iter().sum();
    let mean = |at: usize, quantity| {
        law.iter().zip(&rewards).map(|(weight, reward)| weight * reward[at][slot(quantity)]).sum::<f64>()
            / total
    };
    let value =
        |at, quantity| mean(at, quantity) / if quantity == Loss { mean(at, ArrivalRate) } else { 1.0 };
    (0..count)
        .flat_map(|at| QUANTITIES.map(|quantity| Fact::of_neuron(at, quantity, value(at, quantity))))
        .collect()
}
