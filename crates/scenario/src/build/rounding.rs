//! Probabilities that were rounded when they were typed, and are meant to sum to 1.
//!
//! With 0.666666 and 0.333333, one spike in a million would leave the net. In a closed net that is no small
//! error, since in the long run the net would be empty. Yet a leak of that size may also be meant. So a gap
//! is closed only where the rounding of typed decimals can explain all of it, and a note says so.

use crate::sheet::Entry;
use spikewalk_model::{Names, gelenbe::ROUNDING_TOLERANCE};
use std::collections::BTreeMap;

/// A gap may exceed its limits by this much, which is floating-point error: 1 − 0.99999 is just above 1e-5.
const FLOATING_POINT_ERROR: f64 = 1e-14;

/// One of a neuron's probabilities, by how the scenario gives it.
#[derive(Clone, Copy)]
pub(super) enum Written {
    /// As a plain number.
    Decimal(f64),
    /// By a formula, a rule or a rate weight, which are taken to be exact.
    Computed,
}

impl Written {
    /// The probability in a cell, which is 0 if the cell is empty.
    pub(super) fn of(entry: Entry) -> Self {
        if entry.is_computed() { Self::Computed } else { Self::Decimal(entry.number().unwrap_or(0.0)) }
    }
}

/// What is known of the probabilities of one neuron, whose sum falls short of 1.
struct Shortfall {
    gap: f64,
    decimals: usize,
    /// The most that rounding can have taken from the decimals together.
    rounding: f64,
}

/// The neurons whose probabilities fall short of 1 only because they were rounded, in order.
///
/// `gaps` holds what each neuron's probabilities leave of 1, and `probabilities` lists them with their
/// neurons. The list is read only if some gap is small enough, which in most nets none is.
pub(super) fn rounded_neurons(
    gaps: impl Iterator<Item = f64>,
    probabilities: impl Iterator<Item = (u32, Written)>,
) -> Vec<usize> {
    let small =
        gaps.enumerate().filter(|&(_, gap)| gap > 0.0 && gap <= ROUNDING_TOLERANCE + FLOATING_POINT_ERROR);
    let mut shortfalls: BTreeMap<_, _> =
        small.map(|(neuron, gap)| (neuron, Shortfall { gap, decimals: 0, rounding: 0.0 })).collect();
    if shortfalls.is_empty() {
        return Vec::new();
    }
    for (neuron, written) in probabilities {
        match (written, shortfalls.get_mut(&(neuron as usize))) {
            (Written::Decimal(probability), Some(shortfall)) if probability > 0.0 => {
                shortfall.decimals += 1;
                shortfall.rounding += last_place(probability);
            }
            (Written::Decimal(_), _) => {}
            (Written::Computed, _) => drop(shortfalls.remove(&(neuron as usize))),
        }
    }
    // Nobody writes 0.99999 for a lone probability of 1.
    shortfalls.retain(|_, found| found.decimals > 1 && found.gap <= found.rounding + FLOATING_POINT_ERROR);
    shortfalls.into_keys().collect()
}

/// One unit in the last decimal place of a probability, such as 1e-6 for 0.333333. A short decimal such as
/// 0.5, whose last place is coarser than the tolerance, is taken to be exact and gives 0.
fn last_place(probability: f64) -> f64 {
    let scales = (0..=15).map(|places| 10_u64.pow(places) as f64);
    let mut exact_at = scales.filter(|scale| (probability * scale).round() / scale == probability);
    exact_at.next().map(f64::recip).filter(|&unit| unit <= ROUNDING_TOLERANCE).unwrap_or(0.0)
}

/// The note for `neurons` whose synapses or triggers, as `what` says, were scaled up; `None` if there are none.
pub(super) fn note(what: &str, neurons: &[usize], names: &Names) -> Option<String> {
    let neurons = names.mention(neurons.iter().copied())?;
    Some(format!(
        "the probabilities of the {what} from {neurons} fall short of 1 by no more than their rounding, so they \
         were scaled to sum to 1; if the gap is meant, write one of them as a formula, such as \"0.5 - 1e-6\""
    ))
}
