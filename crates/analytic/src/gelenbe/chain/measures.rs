//! The means that are read from a law on the states of a part.

use super::{
    rules::{Rules, Tally},
    space::{Limit, Marginal, OVERFLOW, State},
};
use crate::gelenbe::request::Request;

/// Those means, for each member.
#[derive(Debug, Clone)]
pub(super) struct Measures {
    pub(super) marginals: Vec<Marginal>,
    /// Empty unless they were called for.
    pub(super) tallies: Vec<Tally>,
    /// The value of each request. A tail above a ceiling has that of the ceiling, which bounds it.
    pub(super) answers: Vec<f64>,
}

impl Measures {
    /// Whether the members' q and firing rates, or these requests, need a pass over all transitions.
    pub(super) fn need_tallies(rules: Rules, requests: &[(usize, Request)]) -> bool {
        requests.iter().any(|(_, request)| request.level().is_none())
            || !rules.part.members.iter().all(|member| member.fires_plainly())
    }

    /// Reads a `law` on the `states`. The `requests` name members by their places.
    pub(super) fn new(
        rules: Rules,
        states: &[State],
        law: &[f64],
        requests: &[(usize, Request)],
        with_tallies: bool,
    ) -> Self {
        let Rules { part, space, .. } = rules;
        let marginals = space.marginals(states, law);
        let tallies = if with_tallies { rules.tallies(states, law) } else { Vec::new() };
        let answer = |&(place, request): &(usize, Request)| match (request, space.limits[place]) {
            (Request::Tail(_), Limit::Saturated) => 1.0,
            (Request::Tail(level), Limit::Capacity(_)) => marginals[place].at_least(level),
            (Request::Tail(level), Limit::Ceiling(ceiling)) => marginals[place].at_least(level.min(ceiling)),
            (Request::GroupTail(level), _) => {
                let group = &part.members[place].group;
                let at_ceiling =
                    |state, &member: &usize| space.level(state, member) == space.limits[member].highest();
                let counts = |state: State| {
                    space.total(state, group) >= level || group.iter().any(|member| at_ceiling(state, member))
                };
                states
                    .iter()
                    .zip(law)
                    .filter(|(state, _)| **state < OVERFLOW && counts(**state))
                    .map(|(_, p)| p)
                    .sum()
            }
            (flow, _) => {
                let flows = tallies[place].flows(part.members[place].capacity);
                flows.answer(flow, 0.0).map_or(f64::NAN, |mean| mean.value)
            }
        };
        let answers = requests.iter().map(answer).collect();
        Self { marginals, tallies, answers }
    }

    /// Every mean that must be accurate.
    pub(super) fn means(&self) -> Vec<f64> {
        let levels = self.marginals.iter().flat_map(|marginal| [marginal.at_least(1), marginal.mean()]);
        let tallied = self.tallies.iter().flat_map(|tally| [tally.q, tally.spikes]);
        // The removals at a member that was wrongly taken for saturated may be infinite.
        levels.chain(tallied).chain(self.answers.iter().map(|answer| answer.min(f64::MAX))).collect()
    }
}
