//! The equilibria of one section, given exact laws for all that feeds it.
//!
//! A few *cut* neurons open the section's loops, and every other law is a polynomial in their
//! frequencies. Each cut is at 0, at 1 or in between, which makes a *face* of the cube of frequencies.
//! On one face a polynomial from equation (1) is either 0 throughout or positive throughout, so
//! no division ever needs a further case.

use super::field::Field;
use super::multivariate::Multivariate;
use super::system::{Solution, System};
use super::{Budget, MAX_UNKNOWNS, Real, Refusal};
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
    /// The cuts, and then each other unit after all that it reads but itself.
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
            let is_lone = |&vertex: &u32| equations.net().units()[unit(vertex)].block.is_none();
            let busiest = (0..members.len() as u32).filter(is_lone).max_by_key(paths);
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
            // A face comes before its edges, which may hold the ends of its continuum.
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

    /// Works out laws until it meets a neuron whose frequency is free: a cut, or one that keeps its state.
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
                // In balance, ones are to zeros as the chance to leave 0 is to the chance to leave 1.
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

    /// The equations that each cut gives what it is taken to give; `None` if a fixed one cannot.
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

    /// Equation (1).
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

/// A polynomial that brings its field into equation (1). It goes wrong only once the budget has ended,
/// which the next charge reports.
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
