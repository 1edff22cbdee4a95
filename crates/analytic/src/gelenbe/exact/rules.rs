//! The states of a truncated net, and every way in which one can change.

use super::MAX_STATES;
use crate::{Error, gelenbe::Rates, markov::Chain};
use spikewalk_model::gelenbe::{Batch, Effect, Network};

/// The magnitudes of all potentials, as bit fields.
pub(super) type State = u128;

/// Marks a state that stands for "this neuron has passed its ceiling", with its index in the low bits.
const OVERFLOW: State = 1 << 127;

#[derive(Debug, Clone)]
struct Field {
    shift: u32,
    mask: u32,
    highest: u32,
    /// Whether `highest` is a ceiling of the truncation, and not the neuron's own capacity.
    cut: bool,
}

/// The states in which no potential is above its capacity or ceiling.
#[derive(Debug, Clone)]
pub(super) struct Space {
    fields: Vec<Field>,
    /// Whether passing a ceiling ends the chain. If not, the signal is lost, as at a capacity.
    absorbing: bool,
}

impl Space {
    pub(super) fn new(net: &Network, ceilings: &[u32]) -> Result<Self, Error> {
        let (mut fields, mut shift) = (Vec::new(), 0);
        for (neuron, &ceiling) in net.neurons().iter().zip(ceilings) {
            let capacity = neuron.features().capacity;
            // Cutting just short of a capacity would save little.
            let reachable = capacity.filter(|&capacity| capacity / 2 <= ceiling);
            let highest = reachable.unwrap_or(ceiling);
            let mask = u32::MAX >> highest.leading_zeros();
            fields.push(Field { shift, mask, highest, cut: reachable.is_none() });
            shift += mask.count_ones();
            if shift > 127 || highest as usize > MAX_STATES {
                return Err(Error::TooLarge { limit: MAX_STATES as u64, what: "states" });
            }
        }
        Ok(Self { fields, absorbing: false })
    }

    /// The same space, with a last state for each ceiling that is passed.
    pub(super) fn absorbing(self) -> Self {
        Self { absorbing: true, ..self }
    }

    pub(super) fn is_cut(&self, neuron: usize) -> bool {
        self.fields[neuron].cut
    }

    /// The neuron whose ceiling was passed, if this is such a state.
    pub(super) fn overflowed(state: State) -> Option<usize> {
        (state >= OVERFLOW).then_some(state as u32 as usize)
    }

    pub(super) fn level(&self, state: State, neuron: usize) -> u32 {
        (state >> self.fields[neuron].shift) as u32 & self.fields[neuron].mask
    }

    /// Each neuron's law, given the joint one.
    pub(super) fn marginals(&self, states: &[State], law: &[f64]) -> Vec<Vec<f64>> {
        let mut marginals: Vec<_> = self.fields.iter().map(|f| vec![0.0; f.highest as usize + 1]).collect();
        for (&state, probability) in states.iter().zip(law).filter(|(state, _)| **state < OVERFLOW) {
            for (neuron, marginal) in marginals.iter_mut().enumerate() {
                marginal[self.level(state, neuron) as usize] += probability;
            }
        }
        marginals
    }

    /// The chain on all that can follow these potentials, which are its state 0.
    pub(super) fn explore(
        &self,
        net: &Network,
        rates: &[Rates],
        start: &[u32],
    ) -> Result<(Chain, Vec<State>), Error> {
        let start = start.iter().zip(&self.fields).map(|(&level, field)| State::from(level) << field.shift);
        Chain::explore([start.sum()], MAX_STATES, |&state, moves| self.moves(net, rates, state, moves))
    }

    /// Lists what can follow a state, with its rate.
    pub(super) fn moves(&self, net: &Network, rates: &[Rates], state: State, moves: &mut Vec<(State, f64)>) {
        if state >= OVERFLOW {
            return;
        }
        for (neuron, rates) in rates.iter().enumerate() {
            moves.push((self.raised(state, neuron), rates.raising));
            if self.level(state, neuron) == 0 {
                continue;
            }
            self.lower(net, state, neuron, rates.lowering, moves);
            let fired = self.without(state, neuron, 1);
            moves.push((fired, rates.firing * net.departure(neuron)));
            for synapse in net.synapses(neuron) {
                let (target, rate) = (synapse.target as usize, rates.firing * synapse.probability);
                match synapse.effect {
                    Effect::Raise => moves.push((self.raised(fired, target), rate)),
                    Effect::Lower => self.lower(net, fired, target, rate, moves),
                }
            }
        }
        moves.retain(|&(next, rate)| next != state && rate > 0.0);
    }

    fn raised(&self, state: State, neuron: usize) -> State {
        let field = &self.fields[neuron];
        if self.level(state, neuron) < field.highest {
            state + (1 << field.shift)
        } else if field.cut && self.absorbing {
            OVERFLOW + neuron as State
        } else {
            state
        }
    }

    fn without(&self, state: State, neuron: usize, units: u32) -> State {
        state - (State::from(units.min(self.level(state, neuron))) << self.fields[neuron].shift)
    }

    /// Lists the outcomes of lowering signals that reach a neuron at this rate.
    fn lower(&self, net: &Network, state: State, neuron: usize, rate: f64, moves: &mut Vec<(State, f64)>) {
        let (level, features) = (self.level(state, neuron), net.neurons()[neuron].features());
        if level == 0 || rate == 0.0 {
            return moves.push((state, rate));
        }
        let mut untriggered = 1.0;
        for trigger in &features.triggers {
            let moved = self.raised(self.without(state, neuron, 1), trigger.target as usize);
            moves.push((moved, rate * trigger.probability));
            untriggered -= trigger.probability;
        }
        if untriggered <= f64::EPSILON * features.triggers.len() as f64 {
            return;
        }
        let mut remove = |units: u32, chance: f64| {
            moves.push((self.without(state, neuron, units), rate * untriggered * chance));
        };
        match &features.batch {
            Batch::Fixed(size) => remove(*size, 1.0),
            Batch::All => remove(level, 1.0),
            Batch::Listed(sizes) => sizes.iter().for_each(|&(size, chance)| remove(size, chance)),
            Batch::Geometric { p } => {
                let mut goes_on = 1.0;
                for units in 1..level {
                    remove(units, goes_on * p);
                    goes_on *= 1.0 - p;
                }
                remove(level, goes_on);
            }
        }
    }
}
