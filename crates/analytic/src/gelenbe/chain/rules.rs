//! Every way in which the state of a part can change.

use super::{
    part::{Lowering, Part},
    space::{Limit, OVERFLOW, Space, State},
};
use crate::{
    error::Error,
    gelenbe::{forecast::Flows, response::Rates},
    markov::{Chain, MAX_STATES, Work},
};
use spikewalk_model::gelenbe::Batch;

/// What becomes of a unit that finds a potential at its ceiling.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum AtCeiling {
    /// It is lost, as at a capacity.
    Lost,
    /// The chain ends in an overflow state, whose probability bounds the error of the truncation.
    Overflows,
}

/// The means of one member that its level alone does not give. All but `q` are per unit of time.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tally {
    /// The share of time excited, or the mean share of its group's units.
    pub(super) q: f64,
    pub(super) spikes: f64,
    /// The units that come, whether or not there is room.
    pub(super) arriving: f64,
    /// Those that find the member at its limit.
    lost: f64,
    /// The lowering signals that come.
    lowering: f64,
    /// The units that those move or remove. Catastrophes at a saturated member make this infinite.
    pub(super) removed: f64,
}

impl Tally {
    /// The flows of a member with or without a capacity.
    pub(super) fn flows(&self, capacity: Option<u32>) -> Flows {
        let loss = if capacity.is_some() && self.lost > 0.0 { self.lost / self.arriving } else { 0.0 };
        Flows { arriving: self.arriving, lowering: self.lowering, removed: self.removed, loss }
    }
}

/// The rules of a part at given rates, within a space.
#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    pub(super) part: &'a Part<'a>,
    pub(super) space: &'a Space,
    /// Each member's own clocks. One that switches takes its rate from its phase instead.
    pub(super) rates: &'a [Rates],
    pub(super) at_ceiling: AtCeiling,
}

impl Rules<'_> {
    /// The chain on all that can follow these potentials, which are its state 0.
    pub(super) fn explore(self, start: &[u32], work: &mut Work) -> Result<(Chain, Vec<State>), Error> {
        let mut tallies = vec![Tally::default(); self.rates.len()];
        Chain::explore([self.space.state(start)], MAX_STATES, work, |&state, moves| {
            Listing { rules: self, moves, tallies: &mut tallies }.list(state, 1.0);
        })
    }

    /// Every transition of the `states`, as the position of its source, its target and its rate.
    pub(super) fn transitions(self, states: &[State], mut visit: impl FnMut(usize, State, f64)) {
        let (mut moves, mut tallies) = (Vec::new(), vec![Tally::default(); self.rates.len()]);
        for (from, &state) in states.iter().enumerate() {
            Listing { rules: self, moves: &mut moves, tallies: &mut tallies }.list(state, 1.0);
            moves.drain(..).for_each(|(to, rate)| visit(from, to, rate));
        }
    }

    /// Each member's tally under a law of the `states`.
    pub(super) fn tallies(self, states: &[State], law: &[f64]) -> Vec<Tally> {
        let (mut moves, mut tallies) = (Vec::new(), vec![Tally::default(); self.rates.len()]);
        for (&state, &probability) in states.iter().zip(law) {
            Listing { rules: self, moves: &mut moves, tallies: &mut tallies }.list(state, probability);
            moves.clear();
        }
        tallies
    }
}

/// Lists the transitions from one state, and adds up the units that they carry.
struct Listing<'a> {
    rules: Rules<'a>,
    moves: &'a mut Vec<(State, f64)>,
    tallies: &'a mut [Tally],
}

impl Listing<'_> {
    /// Lists what can follow a state, with its rate times `weight`.
    fn list(&mut self, state: State, weight: f64) {
        if state >= OVERFLOW {
            return;
        }
        let Rules { part, space, rates, .. } = self.rules;
        let phase = |switch: usize| space.level(state, part.members.len() + switch);
        for (switch, switching) in part.switches.iter().enumerate() {
            let (field, now) = (part.members.len() + switch, phase(switch));
            let next = state - space.units(field, now)
                + space.units(field, (now + 1) % switching.phases.len() as u32);
            self.moves.push((next, weight / switching.phases[now as usize].duration));
        }
        for (place, (member, rates)) in part.members.iter().zip(rates).enumerate() {
            let steady = [rates.firing, rates.raising / member.arrivals.mean(), rates.lowering];
            let [firing, raising, lowering] = [0, 1, 2].map(|clock| {
                let switched = |switch: usize| part.switches[switch].phases[phase(switch) as usize].rate;
                weight * member.switches[clock].map_or(steady[clock], switched)
            });
            let room = space.limits[place].highest() - space.level(state, place);
            for_each_size(member.arrivals, room, |units, chance| {
                self.raise(state, place, units, raising * chance)
            });
            self.raise(state, place, 1.0, weight * member.inflow);
            self.lower(state, place, lowering, &member.lowering);
            member.streams.iter().for_each(|(rate, how)| self.lower(state, place, weight * rate, how));

            let share = self.share(state, place);
            if share > 0.0 {
                self.tallies[place].q += weight * share;
                let level = if space.limits[place] == Limit::Saturated {
                    u32::MAX
                } else {
                    space.level(state, place)
                };
                self.fire(state, place, firing * share * member.servers.busy(level.into()) as f64);
            }
        }
        self.moves.retain(|&(next, rate)| next != state && rate > 0.0);
    }

    /// A member's share of its group's units. A lone member has 1 if it is excited, and otherwise 0.
    fn share(&self, state: State, place: usize) -> f64 {
        let space = self.rules.space;
        match &self.rules.part.members[place].group[..] {
            _ if !space.is_excited(state, place) => 0.0,
            [] => 1.0,
            group => f64::from(space.level(state, place)) / f64::from(space.total(state, group)),
        }
    }

    /// The state after up to so many `units` leave a member.
    fn without(&self, state: State, place: usize, units: u32) -> State {
        state - self.rules.space.units(place, units.min(self.rules.space.level(state, place)))
    }

    /// Lists the outcomes of the spikes that an excited member fires at this rate.
    fn fire(&mut self, state: State, place: usize, rate: f64) {
        let (member, fired) = (&self.rules.part.members[place], self.without(state, place, 1));
        self.tallies[place].spikes += rate;
        self.moves.push((fired, rate * member.departure));
        for (target, probability, lowering) in &member.synapses {
            match lowering {
                None => self.raise(fired, *target, 1.0, rate * probability),
                Some(how) => self.lower(fired, *target, rate * probability, how),
            }
        }
    }

    /// Lists the outcome of raising signals that reach a member at this rate, each with so many `units`.
    fn raise(&mut self, state: State, place: usize, units: f64, rate: f64) {
        if rate == 0.0 {
            return;
        }
        let (space, limit) = (self.rules.space, self.rules.space.limits[place]);
        let taken = units.min(f64::from(limit.highest() - space.level(state, place)));
        let overflows = taken < units && limit.is_ceiling() && self.rules.at_ceiling == AtCeiling::Overflows;
        let next =
            if overflows { OVERFLOW + place as State } else { state + space.units(place, taken as u32) };
        self.tallies[place].arriving += rate * units;
        self.tallies[place].lost += rate * (units - taken);
        self.moves.push((next, rate));
    }

    /// Lists the outcomes of lowering signals that reach a member at this rate.
    fn lower(&mut self, state: State, place: usize, rate: f64, how: &Lowering) {
        if rate == 0.0 {
            return;
        }
        let (space, member) = (self.rules.space, &self.rules.part.members[place]);
        let share = self.share(state, place);
        self.tallies[place].lowering += rate;
        if share < 1.0 {
            self.moves.push((state, rate * (1.0 - share)));
        }
        if share == 0.0 {
            return;
        }
        let (rate, pulled) = (rate * share, self.without(state, place, 1));
        for &(target, probability) in &how.triggers {
            self.tallies[place].removed += rate * probability;
            match target {
                Some(target) => self.raise(pulled, target, 1.0, rate * probability),
                None => self.moves.push((pulled, rate * probability)),
            }
        }
        let (rate, level) = (rate * how.untriggered, space.level(state, place));
        if rate == 0.0 {
            return;
        }
        if space.limits[place] == Limit::Saturated {
            self.tallies[place].removed += rate * member.batch.mean();
            return self.moves.push((state, rate));
        }
        for_each_size(member.batch, level - 1, |units, chance| {
            let units = units.min(level.into());
            self.tallies[place].removed += rate * chance * units;
            self.moves.push((self.without(state, place, units as u32), rate * chance));
        });
    }
}

/// Visits each size of a batch with its chance. Sizes above `most` may come as one, which is their mean.
fn for_each_size(batch: &Batch, most: u32, mut visit: impl FnMut(f64, f64)) {
    match batch {
        Batch::Fixed(_) | Batch::All => visit(batch.mean(), 1.0),
        Batch::Listed(sizes) => sizes.iter().for_each(|&(size, chance)| visit(size.into(), chance)),
        Batch::Geometric { p } => {
            let mut goes_on = 1.0;
            for size in 1..=most {
                visit(size.into(), goes_on * p);
                goes_on *= 1.0 - p;
            }
            visit(f64::from(most) + p.recip(), goes_on);
        }
    }
}
