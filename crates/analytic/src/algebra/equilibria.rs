//! Every isolated equilibrium of a net, exactly, found section by section.

use super::budget::{Budget, Refusal};
use super::field::Field;
use super::multivariate::Multivariate;
use super::polynomial::Polynomial;
use super::real::Real;
use super::section::{Laws, Plan};
use super::system::Solution;
use crate::eisman::{Equations, Origin};
use crate::structure::Graph;
use dashu_ratio::RBig;
use std::collections::{BTreeMap, HashMap};

/// An equilibrium of the sections so far.
#[derive(Clone)]
pub(super) struct Equilibrium {
    /// The algebraic number that generates the field in which the exact laws lie.
    pub generator: Real,
    /// The exact laws of the units that later sections still read, as polynomials in the generator. Each is
    /// known only up to a positive factor.
    pub exact: BTreeMap<usize, Vec<Polynomial>>,
    /// Every unit's law, rounded.
    pub laws: Vec<Vec<f64>>,
}

/// The isolated equilibria when the inputs have these `frequencies`, each with the exact law of the `wanted`
/// unit; and whether there is also a continuum of equilibria.
pub(super) fn equilibria(
    equations: &Equations,
    frequencies: &[RBig],
    wanted: usize,
    budget: &Budget,
) -> Result<(Vec<Equilibrium>, bool), Refusal> {
    let graph = Graph::of_units(equations.net());
    let sections = graph.sections();
    let mut last_read = vec![0; graph.vertices];
    for &(tail, head) in &graph.edges {
        last_read[tail as usize] = last_read[tail as usize].max(sections.section_of[head as usize] as usize);
    }
    last_read[wanted] = usize::MAX;
    let plan = |(members, graph): (&Vec<u32>, _)| Plan::new(equations, members, graph);
    let plans = sections.members.iter().zip(&sections.graphs).map(plan).collect::<Result<Vec<_>, _>>()?;
    let (generator, laws) = (Real::rational(RBig::ONE), vec![Vec::new(); graph.vertices]);
    let (mut all, mut continuum) = (vec![Equilibrium { generator, exact: BTreeMap::new(), laws }], false);
    for (section, (plan, members)) in plans.iter().zip(&sections.members).enumerate() {
        for mut before in std::mem::take(&mut all) {
            let found =
                plan.solve(before.read_by(members, equations, frequencies), &before.generator, budget)?;
            continuum |= found.continuum;
            before.exact.retain(|&unit, _| last_read[unit] > section);
            budget.spend(1000 * graph.vertices * found.equilibria.len().saturating_sub(1))?;
            let copies = std::iter::repeat_n(before, found.equilibria.len());
            for (mut after, (solution, laws)) in copies.zip(found.equilibria) {
                after.extend(solution, members, &laws, budget)?;
                all.push(after);
            }
        }
    }
    Ok((all, continuum))
}

impl Equilibrium {
    /// The known laws that some units read.
    fn read_by(&self, units: &[u32], equations: &Equations, frequencies: &[RBig]) -> Laws {
        let mut laws = HashMap::new();
        for &origin in units.iter().flat_map(|&unit| equations.origins(unit as usize)) {
            let law = match origin {
                Origin::Input(input) => Some(input_law(&frequencies[input])),
                Origin::Unit(unit) => self.exact.get(&unit).cloned(),
            };
            laws.extend(law.map(|law| (origin, law.into_iter().map(Multivariate::constant).collect())));
        }
        laws
    }

    /// Moves to the field of a section's solution, and adds the laws of that section's units.
    fn extend(
        &mut self,
        solution: Solution,
        units: &[u32],
        laws: &Laws,
        budget: &Budget,
    ) -> Result<(), Refusal> {
        let Solution { generator, old, values } = solution;
        let field = Field { minimal: generator.minimal(), budget };
        if generator.minimal() != self.generator.minimal() || old != Polynomial::whole([0, 1]) {
            for share in self.exact.values_mut().flatten() {
                *share = field.evaluate(share, &old)?;
            }
        }
        self.generator = generator.clone();
        for unit in units.iter().map(|&unit| unit as usize) {
            let shares = laws[&Origin::Unit(unit)].iter().map(|share| share.at(&values, &old, field));
            let shares = shares.collect::<Result<Vec<_>, _>>()?;
            // Scale the law to the form [1, ratio]. The gates add and multiply ratios, so these are much
            // shorter numbers than the frequencies are.
            let scale = field.inverse(shares.iter().find(|share| !share.is_zero()).unwrap_or(&shares[0]))?;
            let law = shares.iter().map(|share| field.mul(share, &scale)).collect::<Result<Vec<_>, _>>()?;
            let near = law.iter().map(|share| self.generator.approximate(share, budget));
            let near = near.collect::<Result<Vec<_>, _>>()?;
            let total = near.iter().fold(RBig::ZERO, |total, share| total + share);
            self.laws[unit] = near.iter().map(|share| (share / &total).to_f64().value()).collect();
            self.exact.insert(unit, law);
        }
        Ok(())
    }
}

fn input_law(frequency: &RBig) -> Vec<Polynomial> {
    [RBig::ONE - frequency, frequency.clone()].map(Polynomial::constant).into()
}
