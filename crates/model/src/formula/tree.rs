//! The syntax tree of a formula, and its value.

use super::function::Function;
use crate::quantity::Quantity;
use std::{collections::HashSet, hash::Hash};

/// A variable as the user wrote it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// A parameter, or a variable of `fit` or `compile`.
    Name(String),
    /// A quantity of a named neuron, such as `q(a)`.
    Reading(Quantity, String),
    /// `tail(a, n)`, which reads a named neuron too.
    Tail {
        /// The name of the neuron.
        neuron: String,
        /// The text of the level, which is a formula of its own.
        level: String,
    },
}

/// An operator between two formulas.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

impl Operator {
    pub(super) fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            // `powf` takes NaN^0 and 1^NaN for 1.
            Self::Power if left.is_nan() || right.is_nan() => f64::NAN,
            Self::Power => left.powf(right),
        }
    }
}

/// A formula whose variables are of type `V`. Parsing gives [`Symbol`]s; [`Formula::bind`] resolves them.
#[derive(Debug, Clone, PartialEq)]
pub enum Formula<V = Symbol> {
    /// A constant.
    Number {
        /// The nearest floating-point number.
        value: f64,
        /// The decimal literal as written, for exact arithmetic; `None` for `pi` and computed values.
        digits: Option<Box<str>>,
    },
    /// A variable.
    Variable(V),
    /// The negative of a formula.
    Negate(Box<Self>),
    /// Two formulas joined by an operator.
    Binary(Operator, Box<Self>, Box<Self>),
    /// A function of its arguments.
    Call(Function, Vec<Self>),
}

impl<V> Formula<V> {
    /// A constant that was computed, and so has no decimal literal.
    pub fn constant(value: f64) -> Self {
        Self::Number { value, digits: None }
    }

    /// The value, given each variable's. Where the formula is undefined it is NaN or infinite, and
    /// a NaN variable always gives NaN.
    pub fn evaluate(&self, value_of: &impl Fn(&V) -> f64) -> f64 {
        match self {
            Self::Number { value, .. } => *value,
            Self::Variable(variable) => value_of(variable),
            Self::Negate(inner) => -inner.evaluate(value_of),
            Self::Binary(operator, left, right) => {
                operator.apply(left.evaluate(value_of), right.evaluate(value_of))
            }
            Self::Call(function, arguments) => function.apply(arguments.iter().map(|a| a.evaluate(value_of))),
        }
    }

    /// Replaces each variable by a formula, such as a constant or an index.
    ///
    /// # Errors
    /// The first error of `resolve`.
    pub fn bind<W, E>(&self, resolve: &mut impl FnMut(&V) -> Result<Formula<W>, E>) -> Result<Formula<W>, E> {
        Ok(match self {
            Self::Number { value, digits } => Formula::Number { value: *value, digits: digits.clone() },
            Self::Variable(variable) => resolve(variable)?,
            Self::Negate(inner) => Formula::Negate(Box::new(inner.bind(resolve)?)),
            Self::Binary(operator, left, right) => {
                Formula::Binary(*operator, Box::new(left.bind(resolve)?), Box::new(right.bind(resolve)?))
            }
            Self::Call(function, arguments) => {
                Formula::Call(*function, arguments.iter().map(|a| a.bind(resolve)).collect::<Result<_, _>>()?)
            }
        })
    }

    /// The distinct variables, in order of appearance.
    pub fn variables(&self) -> Vec<&V>
    where
        V: Eq + Hash,
    {
        let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![self]);
        while let Some(formula) = pending.pop() {
            match formula {
                Self::Number { .. } => {}
                Self::Variable(variable) => found.extend(seen.insert(variable).then_some(variable)),
                Self::Negate(inner) => pending.push(inner),
                Self::Binary(_, left, right) => pending.extend([&**right, &**left]),
                Self::Call(_, arguments) => pending.extend(arguments.iter().rev()),
            }
        }
        found
    }
}
