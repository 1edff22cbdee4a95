//! Every way in which the state of a part can change.

use super::{
    part::Part,
    space::{Limit, OVERFLOW, Space, State},
};
use crate::{
    error::Error,
    gelenbe::response::Rates,
    markov::{Chain, MAX_STATES, Work},
};
use spikewalk_model::gelenbe::{Batch, Effect};

/// What becomes of a unit that finds a potential at its ceiling.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum AtCeiling {
    /// It is lost, as at a capacity.
    Lost,
    /// The chain ends in an overflow state, whose probability bounds the error of the truncation.
    Overflows,
}

/// The units per unit of time that come to a member and that leave it.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Flows {
    /// Those that come, whether or not there is room.
    pub(super) arriving: f64,
    /// Those that are fired, moved or removed. Catastrophes at a saturated member make this infinite.
    pub(super) leaving: f64,
}

/// The rules of a part at given rates, within a space.
#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    pub(super) part: &'a Part<'a>,
    pub(super) space: &'a Space,
    /// Each member's clocks, with the streams from outside the part included.
    pub(super) rates: &'a [Rates],
    pub(super) at_ceiling: AtCeiling,
}

impl Rules<'_> {
    /// The chain on all that can follow these potentials, which are its state 0.
    pub(super) fn explore(self, start: &[u32], work: &mut Work) -> Result<(Chain, Vec<State>), Error> {
        let mut flows = vec![Flows::default(); self.rates.len()];
        Chain::explore([self.space.state(start)], MAX_STATES, work, |&state, moves| {
            Listing { rules: self, moves, flows: &mut flows }.list(state, 1.0);
        })
    }

    /// Every transition of the `states`, as the position of its source, its target and its rate.
    pub(super) fn transitions(self, states: &[State], mut visit: impl FnMut(usize, State, f64)) {
        let (mut moves, mut flows) = (Vec::new(), vec![Flows::default(); self.rates.len()]);
        for (from, &state) in states.iter().enumerate() {
            Listing { rules: self, moves: &mut moves, flows: &mut flows }.list(state, 1.0);
            moves.drain(..).for_each(|(to, rate)| visit(from, to, rate));
        }
    }

    /// Each member's mean flows under a law of the `states`.
    pub(super) fn flows(self, states: &[State], law: &[f64]) -> Vec<Flows> {
        let (mut moves, mut flows) = (Vec::new(), vec![Flows::default(); self.rates.len()]);
        for (&state, &probability) in states.iter().zip(law) {
            Listing { rules: self, moves: &mut moves, flows: &mut flows }.list(state, probability);
            moves.clear();
        }
        flows
    }
}

/// Lists the transitions from one state, and adds up the units that they carry.
struct Listing<'a> {
    rules: Rules<'a>,
    moves: &'a mut Vec<(State, f64)>,
    flows: &'a mut [Flows],
}

impl Listing<'_> {
    /// Lists what can follow a state, with its rate times `weight`.
    fn list(&mut self, state: State, weight: f64) {
        if state >= OVERFLOW {
            return;
        }
        for (place, (member, rates)) in self.rules.part.members.iter().zip(self.rules.rates).enumerate() {
            self.raise(state, place, weight * rates.raising);
            if !self.rules.space.is_excited(state, place) {
                continue;
            }
            self.lower(state, place, weight * rates.lowering);
            let firing = weight * rates.firing;
            let fired = self.remove(state, place, 1, firing);
            self.moves.push((fired, firing * member.departure));
            for &(target, effect, probability) in &member.synapses {
                match effect {
                    Effect::Raise => self.raise(fired, target, firing * probability),
                    Effect::Lower => self.lower(fired, target, firing * probability),
                }
            }
        }
        self.moves.retain(|&(next, rate)| next != state && rate > 0.0);
    }

    /// Lists the outcome of raising signals that reach a member at this rate.
    fn raise(&mut self, state: State, place: usize, rate: f64) {
        let (space, limit) = (self.rules.space, self.rules.space.limits[place]);
        let next = match limit {
            _ if space.level(state, place) < limit.highest() => state + space.units(place, 1),
            Limit::Ceiling(_) if self.rules.at_ceiling == AtCeiling::Overflows => OVERFLOW + place as State,
            Limit::Ceiling(_) | Limit::Capacity(_) | Limit::Saturated => state,
        };
        self.flows[place].arriving += rate;
        self.moves.push((next, rate));
    }

    /// The state after up to `units` leave an unsaturated member, or after one leaves any member.
    fn remove(&mut self, state: State, place: usize, units: u32, rate: f64) -> State {
        let removed = units.min(self.rules.space.level(state, place));
        self.flows[place].leaving += rate * f64::from(removed.max(1));
        state - self.rules.space.units(place, removed)
    }

    /// Lists the outcomes of lowering signals that reach a member at this rate.
    fn lower(&mut self, state: State, place: usize, rate: f64) {
        let (space, member) = (self.rules.space, &self.rules.part.members[place]);
        if !space.is_excited(state, place) {
            return self.moves.push((state, rate));
        }
        for &(target, probability) in &member.triggers {
            let pulled = self.remove(state, place, 1, rate * probability);
            match target {
                Some(target) => self.raise(pulled, target, rate * probability),
                None => self.moves.push((pulled, rate * probability)),
            }
        }
        let (rate, level) = (rate * member.untriggered, space.level(state, place));
        if rate == 0.0 {
            return;
        }
        if space.limits[place] == Limit::Saturated {
            self.flows[place].leaving += rate * mean_size(member.batch);
            return self.moves.push((state, rate));
        }
        let mut take = |units: u32, chance: f64| {
            let next = self.remove(state, place, units, rate * chance);
            self.moves.push((next, rate * chance));
        };
        match member.batch {
            Batch::Fixed(size) => take(*size, 1.0),
            Batch::All => take(level, 1.0),
            Batch::Listed(sizes) => sizes.iter().for_each(|&(size, chance)| take(size, chance)),
            Batch::Geometric { p } => {
                let mut goes_on = 1.0;
                for units in 1..level {
                    take(units, goes_on * p);
                    goes_on *= 1.0 - p;
                }
                take(level, goes_on);
            }
        }
    }
}

/// The mean number of units that a batch removes from an endless supply.
fn mean_size(batch: &Batch) -> f64 {
    match batch {
        Batch::Fixed(size) => f64::from(*size),
        Batch::All => f64::INFINITY,
        Batch::Geometric { p } => p.recip(),
        Batch::Listed(sizes) => sizes.iter().map(|&(size, chance)| f64::from(size) * chance).sum(),
    }
}
