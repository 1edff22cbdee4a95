//! Finds the units that stay alike for ever, so that the flow follows only one of each kind.
//!
//! Two units are alike if they start alike, have the same weights and thresholds, and read as many sources of
//! each kind with each weight. All the neurons of a population that is wired all to all are alike.

use super::equation::{Equations, Origin};
use hashbrown::HashMap;
use std::hash::Hash;

/// The most rounds of splitting. A net that needs more has long paths of differences, and so little symmetry.
const MAX_ROUNDS: usize = 8;

/// A division of the units into classes of alike ones.
pub(super) struct Classes {
    /// The class of each unit.
    pub(super) of_unit: Vec<usize>,
    /// The first unit of each class.
    pub(super) representatives: Vec<usize>,
}

impl Classes {
    /// Every unit in a class of its own.
    pub(super) fn separate(equations: &Equations) -> Self {
        let units: Vec<usize> = (0..equations.net().units().len()).collect();
        Self { of_unit: units.clone(), representatives: units }
    }

    /// The classes when each neuron starts at its `frequency`. They are split until the members of each read
    /// the same classes, which is known as colour refinement.
    pub(super) fn alike(equations: &Equations, frequency: impl Fn(usize) -> f64) -> Self {
        let units = equations.net().units();
        let mut classes = Self::by(units.len(), |unit| {
            let start: Vec<u64> =
                units[unit].members.iter().map(|&member| frequency(member as usize).to_bits()).collect();
            (std::ptr::from_ref(equations.diagram(unit)), start)
        });
        for _ in 0..MAX_ROUNDS {
            // Following half of the units would save too little.
            if 2 * classes.representatives.len() > units.len() {
                break;
            }
            let reads =
                |unit| classes.taps(equations, unit).into_iter().map(|(read, _)| read).collect::<Vec<_>>();
            let finer = Self::by(units.len(), |unit| (classes.of_unit[unit], reads(unit)));
            if finer.representatives.len() == classes.representatives.len() {
                return classes;
            }
            classes = finer;
        }
        Self::separate(equations)
    }

    /// The classes of the units that have the same `key`.
    fn by<K: Eq + Hash>(units: usize, key: impl Fn(usize) -> K) -> Self {
        let (mut known, mut representatives) = (HashMap::new(), Vec::new());
        let class = |unit| {
            *known.entry(key(unit)).or_insert_with(|| {
                representatives.push(unit);
                representatives.len() - 1
            })
        };
        Self { of_unit: (0..units).map(class).collect(), representatives }
    }

    /// A unit's taps, each after its kind of weights and the input or class that it reads. They are sorted by
    /// those, so that the taps of alike units correspond one to one.
    pub(super) fn taps(&self, equations: &Equations, unit: usize) -> Vec<((u32, Origin), usize)> {
        let read = |(tap, &origin): (usize, &Origin)| {
            let source = match origin {
                Origin::Unit(source) => Origin::Unit(self.of_unit[source]),
                input @ Origin::Input(_) => input,
            };
            ((equations.diagram(unit).kind(tap), source), tap)
        };
        let mut taps: Vec<_> = equations.origins(unit).iter().enumerate().map(read).collect();
        taps.sort_unstable();
        taps
    }
}
