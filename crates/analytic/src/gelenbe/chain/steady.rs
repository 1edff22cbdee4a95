//! The long-run law of a part, from truncations that grow until the results stop changing.

use super::{
    law::ExactLaw,
    measures::Measures,
    part::Part,
    rules::{AtCeiling, Rules, Tally},
    space::{Limit, Marginal, Space},
};
use crate::{
    ACCURACY,
    error::Error,
    gelenbe::{
        closed::caught_neurons,
        forecast::Mean,
        request::Request,
        response::{Rates, SATURATION},
    },
    markov::{MAX_STATES, Work},
    vector::greatest_change,
};
use spikewalk_model::gelenbe::{Network, Servers};

/// The relative error of truncation that a prediction aims at.
pub(in crate::gelenbe) const TOLERANCE: f64 = ACCURACY / 10.0;
/// A chain that cannot be grown further is of no use if its relative error is above this.
const USELESS: f64 = 1e-3;
/// How far above the initial potentials a truncation starts.
const HEADROOM: u32 = 4;
/// A ceiling grows at most by this factor at a time, since a low one says little about the tail.
const MOST_GROWTH: u32 = 4;
/// A chain of at most this many states is cheap enough to be grown on until only rounding error is left.
const CHEAP_STATES: usize = 2_000;
/// A potential whose law falls by less than this factor per level at its ceiling is tested for saturation.
const FLAT_TAIL: f64 = 0.97;

/// The long-run law of a whole net, at the final rates of its schedules. It uses no other theory, so it can
/// serve as a check on them.
///
/// A potential without a capacity is cut off at a ceiling, which is raised until the relative error is within
/// `tolerance`. If the limits on size end that early, the law's `error` says how far it got.
///
/// # Errors
/// [`Error::NotMarkov`], [`Error::NoSteadyState`], and [`Error::TooLarge`] if no useful truncation fits.
pub fn exact_law(net: &Network, tolerance: f64) -> Result<ExactLaw, Error> {
    let (steady_from, rates) = (require_steady_state(net)?, Rates::all(net));
    let neurons: Vec<u32> = (0..rates.len() as u32).collect();
    let part = Part::new(net, &neurons)?;
    // Unless units can be caught, the start is forgotten, and the empty net is the cheapest one.
    let start = match caught_neurons(net, &rates)[..] {
        [] => vec![0; rates.len()],
        _ if steady_from > 0.0 => return Err(Error::ScheduledStart),
        _ => part.initial(),
    };
    ExactLaw::of(&part, &rates, &start, tolerance, &[], &mut Work::default())
}

/// The time from which no rate changes.
pub(in crate::gelenbe) fn require_steady_state(net: &Network) -> Result<f64, Error> {
    net.steady_from().ok_or(Error::NoSteadyState)
}

impl ExactLaw {
    /// The law that a part tends to from the potentials `start`, with the answers to the `requests`.
    pub(in crate::gelenbe) fn of(
        part: &Part,
        rates: &[Rates],
        start: &[u32],
        tolerance: f64,
        requests: &[(usize, Request)],
        work: &mut Work,
    ) -> Result<Self, Error> {
        let mut search = |limits, requests| {
            let set_aside = vec![0; start.len()];
            let mut search =
                Search { part, rates, start, tolerance, requests, limits, set_aside, best: None };
            search.run(work).or_else(|error| search.best.filter(|law| law.error <= USELESS).ok_or(error))
        };
        let answers = |law: &Self| {
            let values = requests.iter().zip(&law.measures.answers);
            values.map(|(&(place, request), &value)| (place, request, Mean::new(value, law.error))).collect()
        };
        let ceiling = start.iter().fold(HEADROOM, |sum, &units| sum.saturating_add(units));
        let limits = Limit::first(part, |_| ceiling);
        if requests.is_empty() || !limits.iter().any(|limit| limit.is_ceiling()) {
            return search(limits, requests).map(|law| Self { answers: answers(&law), ..law });
        }
        // A rare loss or tail may be out of reach, and the other means must not fail with it.
        let law = search(limits, &[])?;
        let answers = match search(law.limits_for(part, requests), requests) {
            Ok(finer) => answers(&finer),
            Err(_) => law.rough_answers(part, rates, requests),
        };
        Ok(Self { answers, ..law })
    }

    /// This law's limits, raised to the levels that the `requests` are about.
    fn limits_for(&self, part: &Part, requests: &[(usize, Request)]) -> Vec<Limit> {
        let mut limits = self.space.limits.clone();
        let asks_loss = |place: usize| requests.contains(&(place, Request::Loss));
        // How rare a loss is depends on the highest levels upstream too.
        let is_whole = (0..part.members.len()).any(asks_loss) && Limit::full_size(part) <= MAX_STATES as f64;
        for (place, (member, limit)) in part.members.iter().zip(&mut limits).enumerate() {
            if let Limit::Ceiling(ceiling) = *limit {
                let full = member.capacity.filter(|_| is_whole || asks_loss(place)).unwrap_or(0);
                let asked = part.highest_asked(place, requests).saturating_add(HEADROOM);
                *limit = Limit::new(ceiling.max(full).max(asked), member.capacity);
            }
        }
        limits
    }

    /// What this law says to `requests` that it was not made for. A share is then known only to within the error
    /// of q, and a share that lies beyond a ceiling not at all.
    fn rough_answers(
        &self,
        part: &Part,
        rates: &[Rates],
        requests: &[(usize, Request)],
    ) -> Vec<(usize, Request, Mean)> {
        let rules = Rules { part, space: &self.space, rates, at_ceiling: AtCeiling::Lost };
        let values = Measures::new(rules, &self.states, &self.law, requests, true).answers;
        let answer = |(&(place, request), value): (&(usize, Request), f64)| {
            let is_share = request == Request::Loss || request.level().is_some();
            let error = if is_share && value > 0.0 { self.error / value } else { self.error };
            let is_beyond = |&member: &usize| match self.space.limits[member] {
                Limit::Ceiling(ceiling) => request.level().map_or(is_share, |level| level >= ceiling),
                Limit::Capacity(_) | Limit::Saturated => false,
            };
            let error = if part.summed(place, request).iter().any(is_beyond) { 1.0 } else { error };
            (place, request, Mean::new(value, error.min(1.0)))
        };
        requests.iter().zip(values).map(answer).collect()
    }
}

/// The search for limits that do not matter.
struct Search<'a> {
    part: &'a Part<'a>,
    rates: &'a [Rates],
    start: &'a [u32],
    tolerance: f64,
    /// The further means that must be accurate.
    requests: &'a [(usize, Request)],
    limits: Vec<Limit>,
    /// The ceiling that each member had when it was last taken for saturated.
    set_aside: Vec<u32>,
    /// The latest law whose saturated members were confirmed, for the case that the next is too large.
    best: Option<ExactLaw>,
}

impl Search<'_> {
    /// A truncation is accepted when the tails at its ceilings are negligible, and a smaller one gave the same
    /// means. The second test catches a mean that owes much to rare visits of another neuron to high levels.
    fn run(&mut self, work: &mut Work) -> Result<ExactLaw, Error> {
        // The means of the truncation before, and the error that its tails showed.
        let mut earlier: Option<(Vec<f64>, f64)> = None;
        loop {
            let before = work.left();
            let mut law = self.solve(work)?;
            if self.refute_saturation(&law.measures.tallies) {
                (earlier, self.best) =
                    (None, self.best.take().filter(|best| !best.space.limits.contains(&Limit::Saturated)));
                continue;
            }
            let tail = |member: usize| {
                let level = self.part.highest_asked(member, self.requests).max(1);
                Tail::of(member, &law.measures.marginals[member], level, !self.part.switches.is_empty())
            };
            let cut = (0..self.limits.len()).filter(|&member| self.limits[member].is_ceiling());
            let tails: Vec<Tail> = cut.map(tail).collect();
            let (means, truncation) =
                (law.measures.means(), tails.iter().map(|tail| tail.error).sum::<f64>());
            if truncation == 0.0 {
                return Ok(law);
            }
            // The change shows the error of the earlier truncation, which has since shrunk as the tails have.
            let change =
                earlier.map(|(before, tails)| (greatest_change(&means, &before), truncation / tails));
            if let Some((change, shrinking)) = change.filter(|change| change.0 <= 5.0 * self.tolerance)
                && truncation <= self.tolerance
            {
                law.error += truncation.max(change * shrinking.min(1.0));
                return Ok(law);
            }

            // Without that confirmation the tails count tenfold.
            law.error += 10.0 * truncation;
            // The tails say little of a rare mean, which is only as good as it has shown itself to be.
            let unsettled = change.map_or(1.0, |change| change.0);
            if !self.requests.is_empty() {
                law.error += unsettled;
            }
            let (states, room) = (law.states(), law.chain.room());
            // The work grows somewhat faster than the chain.
            let affordable = (work.left() as f64 / (before - work.left()) as f64).powf(0.9);
            let room = if affordable < room.0 { (affordable, work.exhausted()) } else { room };
            self.best = Some(law);
            earlier = Some((means, truncation));
            if self.suspect_saturation(&tails) {
                earlier = None;
            } else {
                let goal = match truncation <= self.tolerance {
                    false => self.tolerance,
                    true if states <= CHEAP_STATES => (truncation / 10.0).min(f64::EPSILON),
                    true if change.is_some() && !self.requests.is_empty() => {
                        truncation * (self.tolerance / unsettled).min(0.1)
                    }
                    true => truncation / 10.0,
                };
                self.raise_ceilings(&tails, goal, room)?;
            }
        }
    }

    /// The law within the present limits.
    fn solve(&self, work: &mut Work) -> Result<ExactLaw, Error> {
        let space = Space::new(self.limits.clone())?;
        let rules = Rules { part: self.part, space: &space, rates: self.rates, at_ceiling: AtCeiling::Lost };
        let (chain, states) = rules.explore(self.start, work)?;
        let measure =
            |law: &[f64], with_tallies| Measures::new(rules, &states, law, self.requests, with_tallies);
        let with_tallies = Measures::need_tallies(rules, self.requests);
        let found = chain.stationary(&[1.0], &|law| measure(law, with_tallies).means(), work)?;
        Ok(ExactLaw {
            measures: measure(&found.law, true),
            capacities: self.part.members.iter().map(|member| member.capacity).collect(),
            answers: Vec::new(),
            space,
            chain,
            states,
            law: found.law,
            error: found.error,
            ergodic: found.ergodic,
        })
    }

    /// Takes the member that crowds most against its ceiling for saturated, if there is one. That is only a
    /// guess, since a stable neuron with a high mean looks the same under a low ceiling.
    fn suspect_saturation(&mut self, tails: &[Tail]) -> bool {
        let untested = |tail: &&Tail| {
            // With countless servers or in a group, what a member does depends on its level however high that is.
            let member = &self.part.members[tail.member];
            let unbounded =
                member.capacity.is_none() && member.servers != Servers::Infinite && member.group.is_empty();
            unbounded && self.limits[tail.member].highest() > self.set_aside[tail.member]
        };
        let crowded = tails.iter().filter(|tail| tail.ratio > FLAT_TAIL).filter(untested);
        let Some(&Tail { member, .. }) = crowded.max_by(|a, b| a.ratio.total_cmp(&b.ratio)) else {
            return false;
        };
        self.set_aside[member] = self.limits[member].highest();
        self.limits[member] = Limit::Saturated;
        true
    }

    /// A member is saturated only if, while it is always excited, units arrive at least as fast as they leave.
    /// Gives a member that fails this test its ceiling back, and says whether there was one.
    fn refute_saturation(&mut self, tallies: &[Tally]) -> bool {
        let drains = |&member: &usize| {
            self.limits[member] == Limit::Saturated
                && tallies[member].arriving < SATURATION * (tallies[member].spikes + tallies[member].removed)
        };
        let Some(member) = (0..tallies.len()).find(drains) else { return false };
        self.limits[member] = Limit::Ceiling(self.set_aside[member].max(HEADROOM));
        true
    }

    /// Raises the ceilings so that the summed error of the tails should fall to `goal`, or as far towards that
    /// as the chain has `room`, which is a factor on its size. With no room the error is `limit`.
    fn raise_ceilings(
        &mut self,
        tails: &[Tail],
        goal: f64,
        (room, limit): (f64, Error),
    ) -> Result<(), Error> {
        let ceiling = |tail: &Tail| self.limits[tail.member].highest();
        let wanted =
            |tail: &Tail| tail.levels_to(goal / tails.len() as f64).min((MOST_GROWTH - 1) * ceiling(tail));
        let mut steps: Vec<u32> = tails.iter().map(wanted).collect();
        let raised = |tail: &Tail, step: u32| {
            Limit::new(ceiling(tail) + step, self.part.members[tail.member].capacity)
        };
        let growth = |(tail, &step): (&Tail, &u32)| {
            f64::from(raised(tail, step).highest() + 1) / f64::from(ceiling(tail) + 1)
        };
        while tails.iter().zip(&steps).map(growth).product::<f64>() > room
            && steps.iter().any(|&step| step > 0)
        {
            steps.iter_mut().for_each(|step| *step = *step * 7 / 8);
        }
        // Creeping up to the limit would spend much work for nothing.
        let cramped = tails
            .iter()
            .zip(&steps)
            .all(|(tail, &step)| step < wanted(tail).min(1 + ceiling(tail) / 8).max(1));
        if cramped {
            return Err(limit);
        }
        let limits: Vec<Limit> = tails.iter().zip(steps).map(|(tail, step)| raised(tail, step)).collect();
        tails.iter().zip(limits).for_each(|(tail, limit)| self.limits[tail.member] = limit);
        Ok(())
    }
}

/// What a ceiling does to one member's law, if the tail beyond it goes on geometrically.
struct Tail {
    member: usize,
    /// The factor from one level's probability to the next, at the ceiling.
    ratio: f64,
    /// What the missing levels would add to the mean potential, as a share of the rarest tail that is wanted.
    error: f64,
}

impl Tail {
    /// `level` is that of the rarest tail that is wanted. With `bursts`, the potential may rest at its ceiling for a
    /// whole phase, so the ratio is also read further down.
    fn of(member: usize, marginal: &Marginal, level: u32, bursts: bool) -> Self {
        let ceiling = marginal.0.len() - 1;
        let top = marginal.0[ceiling] / marginal.at_least(level);
        let mut ratio = (marginal.0[ceiling] / marginal.0[ceiling - 2]).sqrt();
        if bursts {
            let (low, high) = (ceiling / 2, ceiling * 3 / 4);
            ratio = ratio.min((marginal.0[high] / marginal.0[low]).powf(1.0 / (high - low) as f64));
        }
        if top.is_nan() || top == 0.0 {
            Self { member, ratio: 0.0, error: 0.0 }
        } else if top < f64::EPSILON && (ratio.is_nan() || ratio > 0.5) {
            // This far out an iterative solver leaves noise, whose ratios mean nothing.
            Self { member, ratio: 0.5, error: top * ceiling as f64 }
        } else if ratio >= 1.0 {
            Self { member, ratio, error: f64::INFINITY }
        } else {
            Self { member, ratio, error: top * (ceiling as f64 + 1.0 / (1.0 - ratio)) / (1.0 - ratio) }
        }
    }

    /// How many more levels should bring the error down to `goal`.
    fn levels_to(&self, goal: f64) -> u32 {
        if self.error <= goal {
            return 0;
        }
        // The error falls a little more slowly than the tail, as the levels rise too.
        (((3.0 * self.error / goal).ln() / self.ratio.ln().abs()).ceil() as u32).max(1)
    }
}
