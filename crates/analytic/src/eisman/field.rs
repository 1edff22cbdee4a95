//! The vector field F(x) − x over the laws of all units, and its derivative.

use super::diagram::Semiring;
use super::equation::{Equations, Origin};
use super::jacobian::Jacobian;
use super::symmetry::Classes;
use crate::vector::{add, normalize};
use rayon::prelude::*;
use std::ops::Range;

/// The fewest units that are worth a thread.
const UNITS_PER_THREAD: usize = 128;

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

/// A *state* is the laws of all classes of alike units, one after another. It holds the share of zeros beside
/// the share of ones, so that a ratio of 10⁸ is as accurate as one of 10⁻⁸.
pub(super) struct Field<'a> {
    equations: &'a Equations<'a>,
    classes: Classes,
    starts: Vec<usize>,
}

/// One derivative of a unit's law: that of the pattern `output`, by the share of `pattern` at a `tap`.
struct Slope {
    output: usize,
    tap: usize,
    pattern: usize,
    value: f64,
}

impl<'a> Field<'a> {
    /// The field in which every unit is a class of its own, so that it has a place for any state of the net.
    pub(super) fn new(equations: &'a Equations<'a>) -> Self {
        Self::of(equations, Classes::separate(equations))
    }

    /// The smallest field that holds the flow from these frequencies, and its state at them.
    pub(super) fn starting_at(
        equations: &'a Equations<'a>,
        frequency: impl Fn(usize) -> f64,
    ) -> (Self, Vec<f64>) {
        let field = Self::of(equations, Classes::alike(equations, &frequency));
        let state = field.independent(frequency);
        (field, state)
    }

    fn of(equations: &'a Equations<'a>, classes: Classes) -> Self {
        let mut starts = vec![0];
        for &unit in &classes.representatives {
            starts.push(starts[starts.len() - 1] + (1 << equations.net().units()[unit].members.len()));
        }
        Self { equations, classes, starts }
    }

    /// The place of a class's law in a state.
    pub(super) fn span(&self, class: usize) -> Range<usize> {
        self.starts[class]..self.starts[class + 1]
    }

    pub(super) fn classes(&self) -> Range<usize> {
        0..self.starts.len() - 1
    }

    pub(super) fn class_of(&self, unit: usize) -> usize {
        self.classes.of_unit[unit]
    }

    /// Whether some class has several units.
    pub(super) fn is_lumped(&self) -> bool {
        self.classes().len() < self.classes.of_unit.len()
    }

    /// What a state, or anything laid out like one, becomes when every unit is a class of its own.
    pub(super) fn expand<T: Copy>(&self, state: &[T]) -> Vec<T> {
        self.classes.of_unit.iter().flat_map(|&class| &state[self.span(class)]).copied().collect()
    }

    /// The state in which all neurons are independent, each at its `frequency`.
    pub(super) fn independent(&self, frequency: impl Fn(usize) -> f64) -> Vec<f64> {
        self.classes
            .representatives
            .iter()
            .flat_map(|&unit| self.equations.independent(unit, &frequency))
            .collect()
    }

    /// Equation (1) for one class.
    pub(super) fn respond(&self, class: usize, state: &[f64]) -> Vec<f64> {
        self.equations.respond(self.classes.representatives[class], |origin| self.law(origin, state))
    }

    /// The rounding error of each share in F, to which every tap adds at random.
    pub(super) fn rounding(&self, state: &[f64]) -> Vec<f64> {
        let of_class = |(class, &unit): (usize, &usize)| {
            let relative = f64::EPSILON * (1.0 + self.equations.origins(unit).len() as f64).sqrt();
            state[self.span(class)].iter().map(move |share| relative * share)
        };
        self.classes.representatives.iter().enumerate().flat_map(of_class).collect()
    }

    /// F(x) − x.
    pub(super) fn drift(&self, state: &[f64]) -> Vec<f64> {
        let classes = self.classes().into_par_iter().with_min_len(UNITS_PER_THREAD);
        let mut drift: Vec<f64> = classes.flat_map_iter(|class| self.respond(class, state)).collect();
        add(&mut drift, -1.0, state);
        drift
    }

    fn law<'r>(&'r self, origin: Origin, state: &'r [f64]) -> &'r [f64] {
        self.equations.law(origin, |unit| &state[self.span(self.class_of(unit))])
    }

    /// Scales each class's law to a sum of 1.
    pub(super) fn normalize(&self, state: &mut [f64]) {
        self.classes().for_each(|class| normalize(&mut state[self.span(class)]));
    }

    /// The patterns that can ever occur if at first only those marked in `live` do.
    pub(super) fn closure(&self, mut live: Vec<bool>) -> Vec<bool> {
        let possible = |input| self.law(Origin::Input(input), &[]).iter().map(|&share| share > 0.0).collect();
        let inputs: Vec<Vec<bool>> = (0..self.equations.net().parts().inputs.len()).map(possible).collect();
        loop {
            let mut grew = false;
            for (class, &unit) in self.classes.representatives.iter().enumerate() {
                if live[self.span(class)].contains(&false) {
                    let outputs = self.equations.respond(unit, |origin| match origin {
                        Origin::Input(input) => &inputs[input][..],
                        Origin::Unit(source) => &live[self.span(self.class_of(source))],
                    });
                    for (live, output) in live[self.span(class)].iter_mut().zip(outputs) {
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

    /// The place of each class's *pivot*, its likeliest pattern. That share is taken as what the others leave
    /// of 1, which loses no accuracy.
    pub(super) fn pivots(&self, state: &[f64]) -> Vec<usize> {
        let likeliest = |class| self.span(class).max_by(|&a, &b| state[a].total_cmp(&state[b]));
        self.classes().filter_map(likeliest).collect()
    }

    /// Sets each pivot's share to what the other patterns leave.
    pub(super) fn balance(&self, state: &mut [f64], pivots: &[usize]) {
        for (class, &pivot) in pivots.iter().enumerate() {
            state[pivot] = 0.0;
            state[pivot] = 1.0 - state[self.span(class)].iter().sum::<f64>();
        }
    }

    /// The derivative of F by the `live` shares other than the pivots. All other rows and columns are empty.
    pub(super) fn jacobian(&self, state: &[f64], pivots: &[usize], live: &[bool]) -> Jacobian {
        let rows = self.classes().into_par_iter().with_min_len(UNITS_PER_THREAD).flat_map_iter(|class| {
            let origins = self.equations.origins(self.classes.representatives[class]);
            self.rows(class, &self.slopes(class, state, pivots, live), |tap| origins[tap])
        });
        Jacobian::new(rows.collect())
    }

    /// The same derivative with every unit on its own, which also shows whether alike units will stay alike
    /// when they are disturbed. Each class's slopes are still computed only once.
    pub(super) fn whole_jacobian(&self, state: &[f64], pivots: &[usize], live: &[bool]) -> Jacobian {
        if !self.is_lumped() {
            return self.jacobian(state, pivots, live);
        }
        let (equations, whole) = (self.equations, Self::new(self.equations));
        let of_class = |(class, &unit): (usize, &usize)| {
            (self.slopes(class, state, pivots, live), self.classes.taps(equations, unit))
        };
        let shared: Vec<_> = self.classes.representatives.iter().enumerate().map(of_class).collect();
        let rows = whole.classes().flat_map(|unit| {
            let ((slopes, taps), mut origins) =
                (&shared[self.class_of(unit)], equations.origins(unit).to_vec());
            for ((_, theirs), (_, own)) in taps.iter().zip(self.classes.taps(equations, unit)) {
                origins[*theirs] = equations.origins(unit)[own];
            }
            whole.rows(unit, slopes, |tap| origins[tap])
        });
        Jacobian::new(rows.collect())
    }

    /// The derivatives of a class's law by what its taps read. A pattern gains what its pivot loses.
    fn slopes(&self, class: usize, state: &[f64], pivots: &[usize], live: &[bool]) -> Vec<Slope> {
        let free = |class: usize| {
            let places = self.span(class).enumerate();
            places
                .filter(move |&(_, place)| live[place] && place != pivots[class])
                .map(|(pattern, _)| pattern)
        };
        let unit = self.classes.representatives[class];
        let (diagram, origins) = (self.equations.diagram(unit), self.equations.origins(unit));
        let law = |tap: usize| self.law(origins[tap], state);
        let of_units = origins.iter().enumerate().filter_map(|(tap, origin)| match *origin {
            Origin::Unit(source) => Some((tap, self.class_of(source))),
            Origin::Input(_) => None,
        });
        let pivot = |source: usize| pivots[source] - self.starts[source];
        let mut slopes = Vec::new();
        // A pass through the diagram gives all outputs for one pattern read, or all reads for one output.
        if of_units.clone().map(|(_, source)| self.span(source).len()).sum::<usize>() < free(class).count() {
            for (tap, source) in of_units {
                let given = |pattern: usize| {
                    let mut certain = vec![0.0; self.span(source).len()];
                    certain[pattern] = 1.0;
                    diagram.outputs(&diagram.masses(|other| if other == tap { &certain } else { law(other) }))
                };
                let base = given(pivot(source));
                for (pattern, given) in free(source).map(|pattern| (pattern, given(pattern))) {
                    slopes.extend(free(class).map(|output| Slope {
                        output,
                        tap,
                        pattern,
                        value: given[output] - base[output],
                    }));
                }
            }
        } else {
            let masses = diagram.masses(law);
            for output in free(class) {
                diagram.conditionals(output, &masses, law, |tap, given| {
                    let Origin::Unit(source) = origins[tap] else { return };
                    let source = self.class_of(source);
                    let base = given[pivot(source)];
                    slopes.extend(free(source).map(|pattern| Slope {
                        output,
                        tap,
                        pattern,
                        value: given[pattern] - base,
                    }));
                });
            }
        }
        slopes.retain(|slope| slope.value != 0.0);
        slopes
    }

    /// A class's rows of the Jacobian, if each tap reads from its `origin`.
    fn rows(
        &self,
        class: usize,
        slopes: &[Slope],
        origin: impl Fn(usize) -> Origin,
    ) -> Vec<Vec<(usize, f64)>> {
        let mut rows = vec![Vec::new(); self.span(class).len()];
        for slope in slopes {
            if let Origin::Unit(source) = origin(slope.tap) {
                rows[slope.output].push((self.starts[self.class_of(source)] + slope.pattern, slope.value));
            }
        }
        rows
    }

    /// Each neuron's shares of zeros and of ones.
    pub(super) fn marginals(&self, state: &[f64]) -> Vec<[f64; 2]> {
        let net = self.equations.net();
        let mut shares = vec![[0.0; 2]; net.names().len()];
        for (index, unit) in net.units().iter().enumerate() {
            for (pattern, share) in state[self.span(self.class_of(index))].iter().enumerate() {
                for (bit, &member) in unit.members.iter().enumerate() {
                    shares[member as usize][pattern >> bit & 1] += share;
                }
            }
        }
        shares
    }
}
