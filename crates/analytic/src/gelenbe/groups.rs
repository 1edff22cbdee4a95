//! Groups in the product form: the multi-class random neural network (Gelenbe and Fourneau, 1999).
//!
//! While the members' q add up to a Q below 1, the traffic equations are those of lone neurons. The group's total
//! is then geometric in Q, and each of its units belongs to a member with the chance q/Q.
//!
//! Otherwise the total grows at some rate G for ever, and each member's potential at the rate q·G. So the
//! members balance as if G were one more drain, and G is what makes their q add up to 1.

use super::response::{NeuronState, Rates, SATURATION};
use spikewalk_model::gelenbe::{Group, Network};

/// Q, the share of time that a group holds any units.
pub(super) fn total_q(group: &Group, states: &[NeuronState]) -> f64 {
    group.members.iter().map(|&member| states[member as usize].q).sum()
}

/// The growth G of a group's total if its members keep their present rates; 0 if it is stable.
pub(super) fn growth(group: &Group, states: &[NeuronState]) -> f64 {
    let fed = || {
        group.members.iter().map(|&member| states[member as usize].rates).filter(|rates| rates.raising > 0.0)
    };
    let drain = |rates: &Rates| rates.firing + rates.lowering;
    // No q is above 1, which bounds G from below. Their sum is convex in G, so Newton's method climbs to the root.
    let mut growth = fed().map(|rates| rates.raising - drain(&rates)).fold(0.0, f64::max);
    loop {
        let (total, slope) = fed().fold((0.0, 0.0), |(total, slope), rates| {
            let outflow = drain(&rates) + growth;
            (total + rates.raising / outflow, slope + rates.raising / outflow / outflow)
        });
        let next = growth + (total - 1.0) / slope;
        if next <= growth || next.is_nan() {
            return growth;
        }
        growth = next;
    }
}

/// Gives the members of each group, which were solved as lone neurons, their mean potentials.
pub(super) fn share_potentials(net: &Network, states: &mut [NeuronState]) {
    for group in net.groups() {
        let total = total_q(group, states);
        let is_stable = total < SATURATION && growth(group, states) == 0.0;
        for &member in &group.members {
            let state = &mut states[member as usize];
            state.potential =
                if is_stable { Some(state.q / (1.0 - total)) } else { (state.q == 0.0).then_some(0.0) };
        }
    }
}
