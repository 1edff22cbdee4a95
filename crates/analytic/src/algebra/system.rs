//! Solves a polynomial system for the solutions whose unknowns all lie strictly between 0 and 1. Each
//! solution comes with a number field that contains it.

use super::budget::{Budget, Refusal};
use super::field::{Field, Powers};
use super::groebner::Ideal;
use super::multivariate::{Monomial, Multivariate, VARIABLES};
use super::polynomial::Polynomial;
use super::real::Real;
use dashu_ratio::RBig;

/// Polynomial equations with coefficients in a real number field.
#[derive(Default)]
pub(super) struct System {
    pub unknowns: usize,
    /// Polynomials that must be 0.
    pub equations: Vec<Multivariate>,
    /// Polynomials that are positive wherever the unknowns lie between 0 and 1.
    pub guards: Vec<Multivariate>,
}

/// A solution, whose values are polynomials in one positive algebraic number.
pub(super) struct Solution {
    pub generator: Real,
    /// The generator of the equations' field, as a polynomial in the new one.
    pub old: Polynomial,
    pub values: Vec<Polynomial>,
}

/// A rational univariate representation: the complex solutions correspond to the roots of `relation`.
struct Representation {
    relation: Polynomial,
    /// The old generator and then each variable, as polynomials in that root.
    coordinates: Vec<Polynomial>,
}

impl System {
    /// The solutions, or `None` if they are not isolated points.
    pub(super) fn solve(self, base: &Real, budget: &Budget) -> Result<Option<Vec<Solution>>, Refusal> {
        let field = Field { minimal: base.minimal(), budget };
        let (mut ideal, mut variables, mut guards) = (Ideal::new(field), self.unknowns, self.guards.iter());
        ideal.extend(self.equations)?;
        // Clearing denominators can add whole curves of false solutions, on which some guard g is 0. The
        // equation g·t = 1, for a new variable t, removes those (Rabinowitsch's trick).
        while !ideal.is_finite(variables) {
            let Some(guard) = guards.next() else { return Ok(None) };
            if variables == VARIABLES {
                return Err(Refusal::Unknowns);
            }
            let mut equation = Multivariate::whole(-1);
            equation.add_product(guard, &Multivariate::variable(variables), field)?;
            ideal.extend([equation])?;
            variables += 1;
        }
        let mut inside = Vec::new();
        for mut solution in candidates(&mut ideal, variables, base)? {
            solution.values.truncate(self.unknowns);
            let mut fits = solution.generator.gives(&solution.old, base, budget)?;
            for value in &solution.values {
                fits = fits && solution.generator.is_between(value, RBig::ZERO, RBig::ONE, budget)?;
            }
            inside.extend(fits.then_some(solution));
        }
        Ok(Some(inside))
    }
}

/// Real solutions that include all the positive ones. They still have to be filtered, because some belong to
/// another real root of `base`'s minimal polynomial.
fn candidates(ideal: &mut Ideal, variables: usize, base: &Real) -> Result<Vec<Solution>, Refusal> {
    let budget = ideal.field.budget;
    match ideal.monomials(variables)?[..] {
        [] => return Ok(Vec::new()),
        // A single solution needs no larger field.
        [one] => {
            let value = |index| Ok(ideal.reduce(Multivariate::variable(index))?.coefficient(&one));
            let values = (0..variables).map(value).collect::<Result<_, Refusal>>()?;
            return Ok(vec![Solution { generator: base.clone(), old: Polynomial::whole([0, 1]), values }]);
        }
        _ => {}
    }
    let Representation { relation, coordinates } = represent(ideal, variables)?;
    let solution = |generator: Real| {
        let field = Field { minimal: generator.minimal(), budget };
        let mut values =
            coordinates.iter().map(|value| field.reduce(value)).collect::<Result<Vec<_>, _>>()?;
        Ok(Solution { old: values.remove(0), values, generator })
    };
    Real::roots(&relation, budget)?.into_iter().map(solution).collect()
}

/// Finds a primitive element: a linear combination of the coordinates, with positive weights, that takes a
/// different value at each solution.
fn represent(ideal: &mut Ideal, variables: usize) -> Result<Representation, Refusal> {
    let field = ideal.field;
    let mut coordinates = vec![Multivariate::constant(field.reduce(&Polynomial::whole([0, 1]))?)];
    coordinates.extend((0..variables).map(Multivariate::variable));
    let mut weight = 0;
    loop {
        let mut combination = Multivariate::default();
        for coordinate in &coordinates {
            let terms = [(&combination, &Multivariate::whole(weight)), (coordinate, &Multivariate::whole(1))];
            combination = Multivariate::dot(&terms, field)?;
        }
        let monomials = ideal.monomials(variables)?;
        let dimension = monomials.len() * field.minimal.degree();
        let (mut span, mut powers) = (Powers::new(dimension), vec![Multivariate::whole(1)]);
        let relation = loop {
            let last = &powers[powers.len() - 1];
            match span.push(&flatten(last, &monomials, field), field.budget)? {
                Some(relation) => break relation,
                None => powers.push(ideal.reduce(Multivariate::dot(&[(last, &combination)], field)?)?),
            }
        };
        if relation.degree() == dimension {
            let express = |coordinate| {
                span.express(&flatten(&ideal.reduce(coordinate)?, &monomials, field), field.budget)
            };
            let coordinates = coordinates.into_iter().map(express).collect::<Result<_, _>>()?;
            return Ok(Representation { relation, coordinates });
        }
        // Either the combination has the same value at two solutions, or some solution is multiple. Another
        // weight cures the first, and adding the squarefree part of the relation cures the second.
        let mut simple = Multivariate::default();
        for (coefficient, power) in relation.squarefree(field.budget)?.coefficients().zip(&powers) {
            simple.add_product(&Multivariate::constant(Polynomial::constant(coefficient)), power, field)?;
        }
        ideal.extend([simple])?;
        weight += 1;
    }
}

/// A reduced polynomial as one vector of rationals.
fn flatten(reduced: &Multivariate, monomials: &[Monomial], field: Field) -> Polynomial {
    let part = |(place, monomial)| reduced.coefficient(monomial).shifted(place * field.minimal.degree());
    monomials.iter().enumerate().map(part).fold(Polynomial::ZERO, |sum, part| &sum + &part)
}
