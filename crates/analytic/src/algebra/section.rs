//! The equilibria of one section, given the exact laws of everything that feeds it.
//!
//! A few *cut* neurons are chosen so that removing them breaks all the section's loops. Every other law is
//! then a polynomial in their frequencies. Each cut's frequency is 0, 1 or strictly between, and one such
//! choice for every cut is a *face* of the cube of frequencies. On one face, a probability from the paper's
//! equation (1) is either 0 everywhere or positive everywhere, so dividing by it never needs a further case
//! distinction.

use super::budget::{Budget, MAX_UNKNOWNS, Refusal};
use super::field::Field;
use super::multivariate::Multivariate;
use super::real::Real;
use super::system::{Solution, System};
use crate::eisman::{Equations, Origin, Semiring};
use crate::structure::Graph;
use std::collections::HashMap;
use std::rc::Rc;

/// Laws, each up to a positive factor.
pub(super) type Laws = HashMap<Origin, Rc<[Multivariate]>>;

/// An order in which to work through a section.
pub(super) struct Plan<'a> {
    equations: &'a Equations<'a>,
    cuts: Vec<usize>,
    /// The cuts first. Every other unit comes after all the units that it reads, apart from itself.
    order: Vec<usize>,
}

/// A choice of 0, 1 or in between for some of the cuts, and the laws that follow so far.
#[derive(Clone, Default)]
struct Face {
    laws: Laws,
    done: usize,
    /// The neurons at frequency 0 or 1.
    fixed: Vec<(usize, bool)>,
    unknowns: usize,
    guards: Vec<Multivariate>,
}

/// The isolated equilibria of a section, and whether it has others.
#[derive(Default)]
pub(super) struct Found {
    pub equilibria: Vec<(Solution, Laws)>,
    pub continuum: bool,
}

impl<'a> Plan<'a> {
    pub(super) fn new(equations: &'a Equations<'a>, members: &[u32], graph: &Graph) -> Result<Self, Refusal> {
        let unit = |vertex: u32| members[vertex as usize] as usize;
        // A neuron that reads itself once is linear in itself, and needs no unknown.
        let is_nonlinear = |&vertex: &u32| own_reads(equations, unit(vertex)) > 1;
        let mut cuts: Vec<u32> = (0..members.len() as u32).filter(is_nonlinear).collect();
        let mut open = graph.clone();
        while cuts.len() <= MAX_UNKNOWNS {
            open.edges.retain(|(tail, head)| tail != head && !cuts.contains(head));
            let sections = open.sections();
            let mut degrees = vec![[0usize; 2]; members.len()];
            for &(tail, head) in &open.edges {
                let looped = sections.section_of[tail as usize] == sections.section_of[head as usize];
                degrees[tail as usize][0] += usize::from(looped);
                degrees[head as usize][1] += usize::from(looped);
            }
            let paths = |&vertex: &u32| degrees[vertex as usize].iter().product::<usize>();
            let is_outside_blocks = |&vertex: &u32| equations.net().units()[unit(vertex)].block.is_none();
            let busiest = (0..members.len() as u32).filter(is_outside_blocks).max_by_key(paths);
            match busiest.filter(|vertex| paths(vertex) > 0) {
                Some(vertex) => cuts.push(vertex),
                None => {
                    let rest = sections.members.concat().into_iter().filter(|vertex| !cuts.contains(vertex));
                    let order = cuts.iter().copied().chain(rest).map(unit).collect();
                    return Ok(Self { equations, cuts: cuts.into_iter().map(unit).collect(), order });
                }
            }
        }
        Err(Refusal::Unknowns)
    }

    /// `outside` holds the laws that the section reads from elsewhere, in the field of `base`.
    pub(super) fn solve(&self, outside: Laws, base: &Real, budget: &Budget) -> Result<Found, Refusal> {
        let field = Field { minimal: base.minimal(), budget };
        let (mut found, mut continua) = (Found::default(), Vec::<Vec<_>>::new());
        let mut pending = vec![Face { laws: outside, ..Face::default() }];
        while let Some(mut face) = pending.pop() {
            if let Some(unit) = self.advance(&mut face, field)? {
                budget.spend(200 * face.laws.len())?;
                pending.extend(face.divide(unit, field)?);
                continue;
            }
            // Faces are visited before their edges. A solution on the edge of a face that holds a continuum
            // may be just an end of that continuum, so such edges are skipped.
            if continua.iter().any(|fixed| fixed.iter().all(|neuron| face.fixed.contains(neuron))) {
                continue;
            }
            let Some(system) = self.system(&face, field)? else { continue };
            match system.solve(base, budget)? {
                Some(all) => found.equilibria.extend(all.into_iter().map(|one| (one, face.laws.clone()))),
                None => continua.push(face.fixed),
            }
        }
        Ok(Found { continuum: !continua.is_empty(), ..found })
    }

    /// Computes the laws in order, until it meets a neuron whose frequency they do not determine: a cut, or a
    /// neuron that always repeats its own output. It returns that neuron's unit.
    fn advance(&self, face: &mut Face, field: Field) -> Result<Option<usize>, Refusal> {
        while let Some(&unit) = self.order.get(face.done) {
            face.done += 1;
            if face.done <= self.cuts.len() {
                return Ok(Some(unit));
            }
            let own = Origin::Unit(unit);
            let law = if own_reads(self.equations, unit) == 0 {
                self.respond(unit, &face.laws, field)?
            } else {
                // At equilibrium the neuron switches from 0 to 1 as often as back. So its ratio is the
                // probability of leaving 0 divided by the probability of leaving 1.
                let mut leaving = |state: bool| {
                    face.laws.insert(own, certain(state));
                    self.respond(unit, &face.laws, field).map(|mut law| law.swap_remove(usize::from(!state)))
                };
                let law = vec![leaving(true)?, leaving(false)?];
                if law.iter().all(Multivariate::is_zero) {
                    return Ok(Some(unit));
                }
                let one = Multivariate::whole(1);
                face.guards.push(Multivariate::dot(&[(&law[0], &one), (&law[1], &one)], field)?);
                law
            };
            face.laws.insert(own, law.into());
        }
        Ok(None)
    }

    /// The equations which say that each cut's output frequency equals the one assumed for it; `None` if that
    /// is plainly impossible on this face.
    fn system(&self, face: &Face, field: Field) -> Result<Option<System>, Refusal> {
        let mut equations = Vec::new();
        for &cut in &self.cuts {
            let (taken, given) = (&face.laws[&Origin::Unit(cut)], self.respond(cut, &face.laws, field)?);
            let gap = Multivariate::dot(&[(&taken[0], &given[1]), (&taken[1].negated(), &given[0])], field)?;
            let one_sided = taken.iter().chain(&given).any(Multivariate::is_zero);
            if one_sided && !gap.is_zero() {
                return Ok(None);
            }
            equations.push(gap);
        }
        let guards = face.guards.iter().filter(|guard| guard.lead() != Default::default()).cloned().collect();
        Ok(Some(System { unknowns: face.unknowns, equations, guards }))
    }

    /// A unit's law, given the laws that it reads: the paper's equation (1).
    fn respond(&self, unit: usize, laws: &Laws, field: Field) -> Result<Vec<Multivariate>, Refusal> {
        let metered = |origin: &Origin| {
            let law = laws[origin].iter().map(|share| Metered(share.clone(), Some(field)));
            (*origin, law.collect())
        };
        let read: HashMap<_, Vec<_>> = self.equations.origins(unit).iter().map(metered).collect();
        let law = self.equations.respond(unit, |origin| &read[&origin]);
        field.budget.spend(100 * law.len()).map(|()| law.into_iter().map(|share| share.0).collect())
    }
}

impl Face {
    /// The faces with a neuron at 0, at 1 and in between.
    fn divide(mut self, unit: usize, field: Field) -> Result<[Self; 3], Refusal> {
        if self.unknowns == MAX_UNKNOWNS {
            return Err(Refusal::Unknowns);
        }
        let [zero, one] = [false, true].map(|state| {
            let mut edge = self.clone();
            edge.laws.insert(Origin::Unit(unit), certain(state));
            edge.fixed.push((unit, state));
            edge
        });
        let (ones, mut zeros) = (Multivariate::variable(self.unknowns), Multivariate::whole(1));
        zeros.add_product(&ones, &Multivariate::whole(-1), field)?;
        self.guards.push(Multivariate::dot(&[(&zeros, &ones)], field)?);
        self.laws.insert(Origin::Unit(unit), [zeros, ones].into());
        self.unknowns += 1;
        Ok([zero, one, self])
    }
}

fn own_reads(equations: &Equations, unit: usize) -> usize {
    equations.origins(unit).iter().filter(|&&origin| origin == Origin::Unit(unit)).count()
}

/// The law of a neuron that always outputs `state`.
fn certain(state: bool) -> Rc<[Multivariate]> {
    [!state, state].map(|share| Multivariate::whole(share.into())).into()
}

/// A polynomial together with its field, so that the generic code for equation (1) can compute with it. That
/// code cannot fail, so once the budget has run out its results are simply wrong. The next charge to the
/// budget reports the failure before they are used.
#[derive(Clone)]
struct Metered<'a>(Multivariate, Option<Field<'a>>);

impl Semiring for Metered<'_> {
    fn zero() -> Self {
        Self(Multivariate::default(), None)
    }

    fn one() -> Self {
        Self(Multivariate::whole(1), None)
    }

    fn add_product(&mut self, a: &Self, b: &Self) {
        if let Some(field) = a.1.or(b.1).filter(|field| field.budget.spend(20).is_ok()) {
            let _ = self.0.add_product(&a.0, &b.0, field);
        }
    }
}
