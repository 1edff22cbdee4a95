//! The functions that one chain can compute, and the events that it needs for them.
//!
//! An atom is `φ = z₀ · Π 1/(1 + Σ a·z)`. The source z₀ is 1 or an input's level. Each hidden neuron
//! contributes one factor, whose sum runs over the inputs that inhibit it, each with a level z and a
//! *strength* a.

use crate::fit::design::{Input, LOAD};
use crate::fit::domain::MAX_VARIABLES;
use crate::fit::points::Points;

/// One factor, as a *step* for each variable: 0 for no inhibition, `k` for the `k`-th strength from the
/// rising input, and `-k` for the same from the falling one.
type Factor = [i8; MAX_VARIABLES];

/// The strength of a step. The first is 1/4, and each is √2 times the one before.
fn strength(step: i8) -> f64 {
    let doublings = f64::from(1_u32 << ((step.abs() - 1) / 2));
    doublings * if step % 2 == 0 { std::f64::consts::SQRT_2 / 4.0 } else { 0.25 }
}

/// The inputs that inhibit a factor's neuron, each with its strength `a`.
pub(super) fn inhibitors(factor: &Factor) -> impl Iterator<Item = (Input, f64)> + '_ {
    let used = factor.iter().enumerate().filter(|(_, step)| **step != 0);
    used.map(|(variable, &step)| (Input { variable, falling: step < 0 }, strength(step)))
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Atom {
    pub source: Option<Input>,
    pub factors: Vec<Factor>,
}

/// An atom evaluated at some points, and scaled so that its maximum over the box is 1.
#[derive(Default)]
pub(super) struct AtomValues {
    /// The rate of the spikes that reach the output.
    pub flow: Vec<f64>,
    /// The rate of all the events that the chain causes.
    pub traffic: Vec<f64>,
    drain: Vec<f64>,
}

impl Atom {
    /// For each factor, a tight upper bound on the product of the source and the factors up to that one.
    pub(super) fn peaks(&self) -> Vec<f64> {
        let mut peaks = vec![0.0_f64; self.factors.len()];
        let mut visit = |point: [f64; MAX_VARIABLES], margin: f64| {
            let mut flow = self.source.map_or(1.0, |input| input.level(point[input.variable]));
            for (factor, peak) in self.factors.iter().zip(&mut peaks) {
                flow /= 1.0
                    + inhibitors(factor)
                        .map(|(input, a)| a * input.level(point[input.variable]))
                        .sum::<f64>();
                *peak = peak.max(flow * margin);
            }
        };
        // The factors are log-convex, so the maximum is at a corner of the box, unless the source's own input
        // also inhibits two or more neurons. The maximum may then be at an intermediate level of that input.
        // Those levels are scanned, with a margin that covers what the curvature can hide between two of
        // them.
        let own =
            || self.factors.iter().flat_map(inhibitors).filter(|(input, _)| Some(*input) == self.source);
        let interior_peak = self.source.filter(|_| own().count() > 1);
        let (lowest, margin) = (1.0 / own().map(|(_, a)| a).sum::<f64>(), 1.0 + 0.004 * own().count() as f64);
        let used =
            |v: usize| self.source.is_some_and(|r| r.variable == v) || self.factors.iter().any(|f| f[v] != 0);
        let idle = (0..MAX_VARIABLES).filter(|&v| !used(v)).fold(0, |mask, v| mask | 1 << v);
        for corner in (0..1_usize << MAX_VARIABLES).filter(|corner| corner & idle == 0) {
            let mut point = std::array::from_fn(|v| (corner >> v & 1) as f64);
            visit(point, 1.0);
            let Some(input) = interior_peak.filter(|input| point[input.variable] == 0.0) else { continue };
            for level in std::iter::successors(Some(0.9), |level| (*level > lowest).then_some(level / 1.4)) {
                point[input.variable] = input.level(level);
                visit(point, margin);
            }
        }
        peaks
    }

    /// Evaluates the atom at these points, with every neuron as slow as [`LOAD`] allows.
    pub(super) fn evaluate(&self, points: &Points, evaluated: &mut AtomValues) {
        let (AtomValues { flow, traffic, drain }, peaks) = (evaluated, self.peaks());
        let drive = peaks.last().map_or(1.0, |peak| peak.recip());
        flow.clear();
        flow.resize(points.len(), if self.source.is_none() { drive } else { 0.0 });
        self.source.inspect(|input| input.add_flow(drive, points, flow));
        // A spike from an input neuron takes two events: an arrival and a firing.
        let events = if self.source.is_none() { 1.0 } else { 2.0 };
        traffic.clear();
        traffic.extend(flow.iter().map(|flow| events * flow));
        for (factor, peak) in self.factors.iter().zip(peaks) {
            drain.clear();
            drain.resize(points.len(), 0.0);
            inhibitors(factor).for_each(|(input, a)| input.add_flow(a, points, drain));
            let price = 2.0 * drive * peak / LOAD;
            for ((flow, traffic), drain) in flow.iter_mut().zip(&mut *traffic).zip(&*drain) {
                *flow /= 1.0 + drain;
                *traffic += price * drain + *flow;
            }
        }
    }
}

/// All the atoms that a fit may use. There are too many to list, so the search starts from a small initial
/// set, and goes on to the neighbours of those that prove useful.
pub(super) struct Dictionary {
    variables: usize,
    layers: usize,
    /// The highest step allowed. A stronger factor would change so steeply that the fine grid could miss it.
    strongest: i8,
    pub initial: Vec<Atom>,
}

impl Dictionary {
    pub(super) fn new(variables: usize, layers: usize) -> Self {
        let mut this =
            Self { variables, layers, strongest: [37, 25, 17][variables - 1], initial: Vec::new() };
        let single = this.lone_factors((1..=this.strongest).step_by(2).collect()).map(|factor| vec![factor]);
        let coarse: Vec<_> = this.lone_factors(vec![5, 9]).collect();
        let pairs = coarse.iter().enumerate().flat_map(|(i, a)| coarse[i..].iter().map(|b| vec![*a, *b]));
        let products =
            [vec![]].into_iter().chain(single).chain(pairs).filter(|factors| factors.len() <= layers);
        let atoms = |factors: Vec<Factor>| {
            this.sources().map(move |source| Atom { source, factors: factors.clone() })
        };
        this.initial = products.flat_map(atoms).collect();
        this
    }

    fn sources(&self) -> impl Iterator<Item = Option<Input>> + use<> {
        let inputs =
            (0..self.variables).flat_map(|variable| [false, true].map(|falling| Input { variable, falling }));
        [None].into_iter().chain(inputs.map(Some))
    }

    /// The factors that have a single input, at each of these steps.
    fn lone_factors(&self, steps: Vec<i8>) -> impl Iterator<Item = Factor> + use<> {
        let signed: Vec<_> = steps.into_iter().flat_map(|step| [step, -step]).collect();
        let lone = |v: usize, step: i8| std::array::from_fn(|other| if other == v { step } else { 0 });
        (0..self.variables).flat_map(move |v| signed.clone().into_iter().map(move |step| lone(v, step)))
    }

    /// The atoms that differ from `atom` in one respect.
    pub(super) fn neighbours(&self, atom: &Atom) -> Vec<Atom> {
        let mut found: Vec<_> = self.sources().map(|source| Atom { source, ..atom.clone() }).collect();
        let mut edit = |change: &dyn Fn(&mut Vec<Factor>)| {
            let mut next = atom.clone();
            change(&mut next.factors);
            next.factors.retain(|factor| *factor != Factor::default());
            found.push(next);
        };
        for (index, factor) in atom.factors.iter().enumerate() {
            for (variable, &step) in factor[..self.variables].iter().enumerate() {
                let moves = if step == 0 {
                    [-7, -3, 3, 7]
                } else {
                    [step - 1, step + 1, step + 3 * step.signum(), 0]
                };
                for next in moves.into_iter().filter(|next| next.abs() <= self.strongest) {
                    edit(&|factors| factors[index][variable] = next);
                }
            }
            if index > 0 {
                edit(&|factors| factors.swap(index - 1, index));
            }
        }
        if atom.factors.len() < self.layers {
            for factor in self.lone_factors(vec![3, 7]).chain(atom.factors.last().copied()) {
                edit(&|factors| factors.push(factor));
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fit::points::{argmax, chebyshev};
    use proptest::{collection::vec, prelude::*};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        /// A peak that is too low would overload a neuron, and one that is too high wastes events.
        #[test]
        fn the_peak_is_bounded_closely(steps in vec((-17..=17_i8, -9..=9_i8), 1..6), falling: bool) {
            let factors = steps.into_iter().map(|(x, y)| [x, y, 0]).collect();
            let mut evaluated = AtomValues::default();
            Atom { source: Some(Input { variable: 0, falling }), factors }.evaluate(&Points::grid(&chebyshev(90), 2), &mut evaluated);
            let highest = argmax(evaluated.flow).1;
            prop_assert!((0.96..=1.0 + 1e-12).contains(&highest), "{highest}");
        }
    }
}
