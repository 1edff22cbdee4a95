//! Rust's arithmetic operators on formulas, for programs that write one in code.

use super::tree::{Formula, Operator};
use std::{iter::Sum, ops};

/// Implements one operator between two formulas, and between a formula and a number on either side.
macro_rules! operator {
    ($trait:ident, $method:ident, $operator:ident) => {
        impl<V> ops::$trait for Formula<V> {
            type Output = Self;

            fn $method(self, right: Self) -> Self {
                Self::Binary(Operator::$operator, Box::new(self), Box::new(right))
            }
        }

        impl<V> ops::$trait<f64> for Formula<V> {
            type Output = Self;

            fn $method(self, right: f64) -> Self {
                self.$method(Self::constant(right))
            }
        }

        impl<V> ops::$trait<Formula<V>> for f64 {
            type Output = Formula<V>;

            fn $method(self, right: Formula<V>) -> Formula<V> {
                Formula::constant(self).$method(right)
            }
        }
    };
}

operator!(Add, add, Add);
operator!(Sub, sub, Subtract);
operator!(Mul, mul, Multiply);
operator!(Div, div, Divide);

impl<V> ops::Neg for Formula<V> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::Negate(Box::new(self))
    }
}

/// The terms are added in pairs, then the pairs in pairs, and so on. The tree of a million terms is
/// thus only 20 deep, where a chain of `+` would overflow the stack when it is evaluated.
impl<V> Sum for Formula<V> {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        let mut terms: Vec<Self> = terms.collect();
        while terms.len() > 1 {
            let mut rest = std::mem::take(&mut terms).into_iter();
            while let Some(left) = rest.next() {
                terms.push(match rest.next() {
                    Some(right) => left + right,
                    None => left,
                });
            }
        }
        terms.pop().unwrap_or(Self::constant(0.0))
    }
}
