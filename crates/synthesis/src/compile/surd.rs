//! Exact arithmetic with square roots, and Lemma 1.7, which rewrites a difference without subtraction.

use super::circuit::{Circuit, Gate, Wire};
use super::error::Error;
use super::limits::MAX_RADICALS;
use super::term::{Term, rational_sqrt, within_limits};
use dashu_ratio::RBig;
use std::collections::HashMap;
use std::rc::Rc;

/// A number in a tower of real quadratic extensions of the rationals. Each number has exactly one
/// representation.
#[derive(Clone, PartialEq)]
enum Surd {
    Rational(RBig),
    /// a + b·√s, where s is the tower's radicand of this level, counted from 1. Both a and b belong to lower
    /// levels, and b is not 0.
    Extended(usize, Rc<[Surd; 2]>),
}

const ZERO: Surd = Surd::Rational(RBig::ZERO);

impl Surd {
    fn new(level: usize, a: Self, b: Self) -> Self {
        if b == ZERO { a } else { Self::Extended(level, Rc::new([a, b])) }
    }

    fn level(&self) -> usize {
        if let Self::Extended(level, _) = self { *level } else { 0 }
    }

    /// The a and b for which this number is a + b·√s, for the radicand s of `level`. That level must be at
    /// least the number's own.
    fn parts(&self, level: usize) -> [Self; 2] {
        match self {
            Self::Extended(own, parts) if *own == level => (**parts).clone(),
            _ => [self.clone(), ZERO],
        }
    }

    fn scaled(&self, factor: &RBig) -> Self {
        match self {
            Self::Rational(number) => Self::Rational(number * factor),
            Self::Extended(level, parts) => {
                Self::new(*level, parts[0].scaled(factor), parts[1].scaled(factor))
            }
        }
    }

    fn negated(&self) -> Self {
        self.scaled(&RBig::NEG_ONE)
    }

    fn plus(&self, other: &Self) -> Self {
        if let (Self::Rational(a), Self::Rational(b)) = (self, other) {
            return Self::Rational(a + b);
        }
        let level = self.level().max(other.level());
        let ([a, b], [c, d]) = (self.parts(level), other.parts(level));
        Self::new(level, a.plus(&c), b.plus(&d))
    }
}

/// Positive radicands, none of which is a square in the field of those before it.
#[derive(Default)]
struct Tower(Vec<Surd>);

impl Tower {
    fn times(&self, x: &Surd, y: &Surd) -> Result<Surd, Error> {
        let level = x.level().max(y.level());
        Ok(match (x, y) {
            (Surd::Rational(x), Surd::Rational(y)) => Surd::Rational(within_limits(x * y)?),
            _ if *x == ZERO || *y == ZERO => ZERO,
            _ => {
                let ([a, b], [c, d]) = (x.parts(level), y.parts(level));
                let squared = self.times(&self.times(&b, &d)?, &self.0[level - 1])?;
                let cross = self.times(&a, &d)?.plus(&self.times(&b, &c)?);
                Surd::new(level, self.times(&a, &c)?.plus(&squared), cross)
            }
        })
    }

    /// The conjugate a − b·√s, and the norm a² − b²·s, which belongs to a lower level.
    fn conjugate_and_norm(&self, x: &Surd) -> Result<(Surd, Surd), Error> {
        let [a, b] = x.parts(x.level());
        let conjugate = Surd::new(x.level(), a, b.negated());
        self.times(x, &conjugate).map(|norm| (conjugate, norm))
    }

    /// The reciprocal of a number other than 0.
    fn inverse(&self, x: &Surd) -> Result<Surd, Error> {
        if let Surd::Rational(number) = x {
            return Ok(Surd::Rational(RBig::ONE / number));
        }
        let (conjugate, norm) = self.conjugate_and_norm(x)?;
        self.times(&conjugate, &self.inverse(&norm)?)
    }

    fn is_negative(&self, x: &Surd) -> Result<bool, Error> {
        Ok(match x {
            Surd::Rational(number) => *number < RBig::ZERO,
            // The norm's sign tells which of a and b·√s is the larger in size.
            Surd::Extended(_, parts) => {
                self.is_negative(&parts[usize::from(self.is_negative(&self.conjugate_and_norm(x)?.1)?)])?
            }
        })
    }

    /// A square root of either sign, if the field up to `level` has one.
    fn known_sqrt(&self, x: &Surd, level: usize) -> Result<Option<Surd>, Error> {
        let [a, b] = match x {
            Surd::Rational(number) if level == 0 => return Ok(rational_sqrt(number).map(Surd::Rational)),
            _ => x.parts(level),
        };
        let lower = |x: &Surd| self.known_sqrt(x, level - 1);
        if b == ZERO {
            let multiple = lower(&self.times(&a, &self.inverse(&self.0[level - 1])?)?)?;
            return Ok(lower(&a)?.or(multiple.map(|b| Surd::new(level, ZERO, b))));
        }
        // If x = (u + v·√s)², then u² is half of a plus a square root of the norm, and v = b / 2u.
        let Some(root) = lower(&self.conjugate_and_norm(x)?.1)? else { return Ok(None) };
        let half = RBig::from(2).pow(-1);
        let u = lower(&a.plus(&root).scaled(&half))?.or(lower(&a.plus(&root.negated()).scaled(&half))?);
        let whole =
            |u: Surd| Ok(Surd::new(level, u.clone(), self.times(&b, &self.inverse(&u)?)?.scaled(&half)));
        u.map(whole).transpose()
    }

    /// The square root of a positive number.
    fn sqrt(&mut self, x: Surd) -> Result<Surd, Error> {
        match self.known_sqrt(&x, self.0.len())? {
            Some(root) => Ok(if self.is_negative(&root)? { root.negated() } else { root }),
            None if self.0.len() == MAX_RADICALS => Err(Error::Radicals),
            None => {
                self.0.push(x);
                Ok(Surd::new(self.0.len(), ZERO, Surd::Rational(RBig::ONE)))
            }
        }
    }

    fn wire(&self, wire: Wire, values: &HashMap<usize, Surd>) -> Result<Surd, Error> {
        if wire.inverted { self.inverse(&values[&wire.gate]) } else { Ok(values[&wire.gate].clone()) }
    }
}

impl Circuit {
    /// The sum of constant terms of any signs, as sums, products and quotients of positive ones.
    pub(super) fn difference(&mut self, terms: &[Term]) -> Result<Term, Error> {
        let (mut tower, mut values) = (Tower::default(), HashMap::new());
        for index in self.feeding(terms.iter().filter_map(|term| term.wire)) {
            let wire = |wire| tower.wire(wire, &values);
            let value = match *self.gate(index) {
                Gate::Constant(ref ones) => Surd::Rational(ones / (RBig::ONE - ones)),
                Gate::Sum([a, b]) => wire(a)?.plus(&wire(b)?),
                Gate::Product([a, b]) => tower.times(&wire(a)?, &wire(b)?)?,
                Gate::Sqrt(a) => wire(a).and_then(|radicand| tower.sqrt(radicand))?,
                Gate::Root(_) | Gate::Feedback { .. } | Gate::And(_) | Gate::Variable(_) => {
                    return Err(Error::Radical);
                }
            };
            values.insert(index, value);
        }
        let mut total = ZERO;
        for Term { scale, wire } in terms {
            let value = wire.map_or(Ok(Surd::Rational(RBig::ONE)), |wire| tower.wire(wire, &values))?;
            total = total.plus(&value.scaled(scale));
        }
        self.rewrite(&total, &tower, &mut HashMap::new())
    }

    /// Builds a circuit for `x` that uses no subtraction. `roots` caches the circuit of each level's square
    /// root.
    fn rewrite(&mut self, x: &Surd, tower: &Tower, roots: &mut HashMap<usize, Term>) -> Result<Term, Error> {
        let (level, [a, b]) = match x {
            Surd::Rational(number) => return Ok(number.clone().into()),
            Surd::Extended(level, parts) => (*level, &**parts),
        };
        if !roots.contains_key(&level) {
            let radicand = self.rewrite(&tower.0[level - 1], tower, roots)?;
            roots.insert(level, self.sqrt(&radicand)?);
        }
        let (y, factor) = (self.rewrite(a, tower, roots)?, self.rewrite(b, tower, roots)?);
        let z = self.product(&factor, &roots[&level])?;
        if y.scale.is_zero() || y.is_negative() == z.is_negative() {
            return self.sum(vec![y, z]);
        }
        // y + z = (y² − z²) / (y − z), whose numerator is free of this level's root.
        let norm = self.rewrite(&tower.conjugate_and_norm(x)?.1, tower, roots)?;
        let conjugate = self.sum(vec![y, z.negated()])?;
        self.product(&norm, &conjugate.reciprocal()?)
    }
}
