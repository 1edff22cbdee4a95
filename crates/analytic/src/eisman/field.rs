//! The vector field F(x) − x over the laws of all units, and its derivative.

use super::diagram::Semiring;
use super::equation::{Equations, Origin};
use super::jacobian::Jacobian;
use crate::markov::normalize;
use crate::sparse::add;
use rayon::prelude::*;
use std::ops::Range;

/// The fewest units that are worth a thread.
const GRAIN: usize = 128;

/// Whether a pattern can occur at all.
impl Semiring for bool {
    fn zero() -> Self {
        false
    }

    fn one() -> Self {
        true
    }

    fn add_product(&mut self, a: &Self, b: &Self) {
        *self |= a & b;
    }
}

/// A *state* is the laws of all units, one after another. It holds the share of zeros beside the share
/// of ones, so that a ratio of 10⁸ is as accurate as one of 10⁻⁸.
pub(super) struct Field<'a> {
    pub equations: &'a Equations<'a>,
    starts: Vec<usize>,
}

impl<'a> Field<'a> {
    pub(super) fn new(equations: &'a Equations<'a>) -> Self {
        let mut starts = vec![0];
        for unit in equations.net().units() {
            starts.push(starts[starts.len() - 1] + (1 << unit.members.len()));
        }
        Self { equations, starts }
    }

    /// The place of a unit's law in a state.
    pub(super) fn span(&self, unit: usize) -> Range<usize> {
        self.starts[unit]..self.starts[unit + 1]
    }

    pub(super) fn units(&self) -> Range<usize> {
        0..self.starts.len() - 1
    }

    /// The state in which all neurons are independent, each at its `frequency`.
    pub(super) fn independent(&self, frequency: impl Fn(usize) -> f64) -> Vec<f64> {
        self.units().flat_map(|unit| self.equations.independent(unit, &frequency)).collect()
    }

    /// Equation (1) for one unit.
    pub(super) fn respond(&self, unit: usize, state: &[f64]) -> Vec<f64> {
        self.equations.respond(unit, |origin| self.law(origin, state))
    }

    /// F(x) − x.
    pub(super) fn drift(&self, state: &[f64]) -> Vec<f64> {
        let responses =
            self.units().into_par_iter().with_min_len(GRAIN).flat_map_iter(|unit| self.respond(unit, state));
        let mut drift: Vec<f64> = responses.collect();
        add(&mut drift, -1.0, state);
        drift
    }

    fn law<'r>(&'r self, origin: Origin, state: &'r [f64]) -> &'r [f64] {
        self.equations.law(origin, |unit| &state[self.span(unit)])
    }

    /// Scales each unit's law to a sum of 1.
    pub(super) fn normalize(&self, state: &mut [f64]) {
        for unit in self.units() {
            normalize(&mut state[self.span(unit)]);
        }
    }

    /// The patterns that can ever occur if at first only those marked in `live` do.
    pub(super) fn closure(&self, mut live: Vec<bool>) -> Vec<bool> {
        let possible = |input| self.law(Origin::Input(input), &[]).iter().map(|&share| share > 0.0).collect();
        let inputs: Vec<Vec<bool>> = (0..self.equations.net().parts().inputs.len()).map(possible).collect();
        loop {
            let mut grew = false;
            for unit in self.units() {
                if live[self.span(unit)].contains(&false) {
                    let outputs = self.equations.respond(unit, |origin| match origin {
                        Origin::Input(input) => &inputs[input][..],
                        Origin::Unit(source) => &live[self.span(source)],
                    });
                    for (live, output) in live[self.span(unit)].iter_mut().zip(outputs) {
                        grew |= output && !*live;
                        *live |= output;
                    }
                }
            }
            if !grew {
                return live;
            }
        }
    }

    /// The place of each unit's likeliest pattern. Its share is what the others leave of 1, which
    /// loses no accuracy.
    pub(super) fn pivots(&self, state: &[f64]) -> Vec<usize> {
        let likeliest = |unit| self.span(unit).max_by(|&a, &b| state[a].total_cmp(&state[b]));
        self.units().filter_map(likeliest).collect()
    }

    /// Sets each pivot's share to what the other patterns leave.
    pub(super) fn balance(&self, state: &mut [f64], pivots: &[usize]) {
        for (unit, &pivot) in pivots.iter().enumerate() {
            state[pivot] = 0.0;
            state[pivot] = 1.0 - state[self.span(unit)].iter().sum::<f64>();
        }
    }

    /// The derivative of F by the `live` shares other than the pivots. All other rows and columns are empty.
    pub(super) fn jacobian(&self, state: &[f64], pivots: &[usize], live: &[bool]) -> Jacobian {
        let free = |unit: usize| {
            self.span(unit).enumerate().filter(move |&(_, place)| live[place] && place != pivots[unit])
        };
        let rows = self.units().into_par_iter().with_min_len(GRAIN).flat_map_iter(|unit| {
            let mut rows = vec![Vec::new(); self.span(unit).len()];
            let (diagram, origins) = (self.equations.diagram(unit), self.equations.origins(unit));
            let law = |tap: usize| self.law(origins[tap], state);
            let masses = diagram.masses(law);
            for (output, _) in free(unit) {
                diagram.conditionals(output, &masses, law, |tap, given| {
                    let Origin::Unit(source) = origins[tap] else { return };
                    let base = given[pivots[source] - self.starts[source]];
                    let slopes = free(source).map(|(pattern, column)| (column, given[pattern] - base));
                    rows[output].extend(slopes.filter(|&(_, slope)| slope != 0.0));
                });
            }
            rows
        });
        Jacobian::new(rows.collect())
    }

    /// Each neuron's shares of zeros and of ones.
    pub(super) fn marginals(&self, state: &[f64]) -> Vec<[f64; 2]> {
        let net = self.equations.net();
        let mut shares = vec![[0.0; 2]; net.names().len()];
        for (index, unit) in net.units().iter().enumerate() {
            for (pattern, share) in state[self.span(index)].iter().enumerate() {
                for (bit, &member) in unit.members.iter().enumerate() {
                    shares[member as usize][pattern >> bit & 1] += share;
                }
            }
        }
        shares
    }
}
