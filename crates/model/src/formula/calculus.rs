//! How a formula's value responds to its variables: its error, and its derivative.

use super::{
    function::Function,
    tree::{Formula, Operator},
};

/// A computed number with a bound on its absolute error.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Inexact {
    /// The number.
    pub value: f64,
    /// How far the truth may be from it. This is infinite if the truth may be undefined although the number
    /// is not, or the other way round.
    pub error: f64,
}

impl Inexact {
    /// The result of `operation` on inexact arguments, from its values at each end of each one's range.
    fn apply(arguments: &[Self], operation: impl Fn(&[f64]) -> f64) -> Self {
        let mut point: Vec<f64> = arguments.iter().map(|argument| argument.value).collect();
        let value = operation(&point);
        let mut error = if value.is_finite() { f64::EPSILON / 2.0 * value.abs() } else { 0.0 };
        for (place, argument) in arguments.iter().enumerate().filter(|(_, argument)| argument.error > 0.0) {
            let mut effect = |end: f64| {
                point[place] = end;
                match operation(&point) {
                    moved if moved.is_finite() != value.is_finite() || argument.error.is_infinite() => {
                        f64::INFINITY
                    }
                    moved if moved.is_finite() => (moved - value).abs(),
                    _ => 0.0,
                }
            };
            // The ends are moved outwards, as an error of less than the last digit would be lost in the sum.
            let ends =
                [(argument.value - argument.error).next_down(), (argument.value + argument.error).next_up()];
            error += effect(ends[0]).max(effect(ends[1]));
            point[place] = argument.value;
        }
        Self { value, error }
    }
}

impl<V> Formula<V> {
    /// The value, with the error that it inherits from the variables and from rounding. Constants count as
    /// exact. Where the formula subtracts nearly equal numbers, the error may well exceed the value.
    pub fn evaluate_inexact(&self, value_of: &impl Fn(&V) -> Inexact) -> Inexact {
        match self {
            Self::Number { value, .. } => Inexact { value: *value, error: 0.0 },
            Self::Variable(variable) => value_of(variable),
            Self::Negate(inner) => {
                let inner = inner.evaluate_inexact(value_of);
                Inexact { value: -inner.value, ..inner }
            }
            Self::Binary(operator, left, right) => {
                let (left, right) = (left.evaluate_inexact(value_of), right.evaluate_inexact(value_of));
                let result = Inexact::apply(&[left, right], |point| operator.apply(point[0], point[1]));
                // The ends of a range say nothing of a pole between them.
                let divisor = match operator {
                    Operator::Divide => Some(right),
                    Operator::Power if right.value < 0.0 => Some(left),
                    _ => None,
                };
                let near_pole = divisor.is_some_and(|divisor| divisor.error > divisor.value.abs());
                if near_pole { Inexact { error: f64::INFINITY, ..result } } else { result }
            }
            Self::Call(function, arguments) => {
                let arguments: Vec<_> =
                    arguments.iter().map(|argument| argument.evaluate_inexact(value_of)).collect();
                Inexact::apply(&arguments, |point| function.apply(point.iter().copied()))
            }
        }
    }

    /// The value and its derivative, given those of each variable. At a jump or a kink the derivative is NaN.
    pub fn differentiate(&self, value_of: &impl Fn(&V) -> (f64, f64)) -> (f64, f64) {
        // What does not move contributes nothing, even where its factor is infinite or undefined.
        let times = |slope: f64, factor: f64| if slope == 0.0 { 0.0 } else { slope * factor };
        match self {
            Self::Number { value, .. } => (*value, 0.0),
            Self::Variable(variable) => value_of(variable),
            Self::Negate(inner) => {
                let (value, slope) = inner.differentiate(value_of);
                (-value, -slope)
            }
            Self::Binary(operator, left, right) => {
                let ((a, da), (b, db)) = (left.differentiate(value_of), right.differentiate(value_of));
                let value = operator.apply(a, b);
                let (by_left, by_right) = match operator {
                    Operator::Add => (1.0, 1.0),
                    Operator::Subtract => (1.0, -1.0),
                    Operator::Multiply => (b, a),
                    Operator::Divide => (1.0 / b, -value / b),
                    Operator::Power => (b * a.powf(b - 1.0), value * a.ln()),
                };
                (value, times(da, by_left) + times(db, by_right))
            }
            Self::Call(function, arguments) => {
                let arguments: Vec<_> =
                    arguments.iter().map(|argument| argument.differentiate(value_of)).collect();
                let value = function.apply(arguments.iter().map(|argument| argument.0));
                if function.is_unary() {
                    return (value, times(arguments[0].1, derivative(*function, arguments[0].0)));
                }
                // `min` and `max` follow the argument that they pick. If several tie, those must move alike.
                let slopes =
                    arguments.iter().filter(|argument| argument.0 == value).map(|argument| argument.1);
                (value, slopes.reduce(|a, b| if a == b { a } else { f64::NAN }).unwrap_or(f64::NAN))
            }
        }
    }
}

/// The derivative of a function of one argument.
fn derivative(function: Function, x: f64) -> f64 {
    let flat_unless = |jumps: bool| if jumps { f64::NAN } else { 0.0 };
    match function {
        Function::Ln => 1.0 / x,
        Function::Log2 => std::f64::consts::LOG2_E / x,
        Function::Log10 => std::f64::consts::LOG10_E / x,
        Function::Exp => x.exp(),
        Function::Sqrt => 0.5 / x.sqrt(),
        Function::Cbrt => x.cbrt().powi(-2) / 3.0,
        Function::Abs => x / x.abs(),
        Function::Floor | Function::Ceil => flat_unless(x.fract() == 0.0),
        Function::Round => flat_unless(x.fract().abs() == 0.5),
        Function::Sin => x.cos(),
        Function::Cos => -x.sin(),
        Function::Tan => x.cos().powi(-2),
        Function::Asin => 1.0 / (1.0 - x * x).sqrt(),
        Function::Acos => -1.0 / (1.0 - x * x).sqrt(),
        Function::Atan => 1.0 / (1.0 + x * x),
        Function::Sinh => x.cosh(),
        Function::Cosh => x.sinh(),
        Function::Tanh => x.cosh().powi(-2),
        Function::Asinh => 1.0 / x.hypot(1.0),
        Function::Acosh => 1.0 / (x * x - 1.0).sqrt(),
        Function::Atanh => 1.0 / (1.0 - x * x),
        Function::Min | Function::Max => 1.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn derivatives_match_differences() {
        let calls = Function::all().map(|function| match function {
            Function::Min | Function::Max => format!("{}(x, 2 * x)", function.name()),
            Function::Acosh => "acosh(1 + x)".into(),
            _ => format!("{}(x)", function.name()),
        });
        for text in calls.chain(["-x^x / (1 - x) * (x + 2)".into()]) {
            let formula: Formula = text.parse().unwrap();
            let difference = (formula.evaluate(&|_| 0.3 + 1e-6) - formula.evaluate(&|_| 0.3 - 1e-6)) / 2e-6;
            assert!((formula.differentiate(&|_| (0.3, 1.0)).1 - difference).abs() < 1e-8, "{text}");
        }
        for kink in ["abs(x - 1)", "max(x, 1)", "floor(x)"] {
            assert!(kink.parse::<Formula>().unwrap().differentiate(&|_| (1.0, 1.0)).1.is_nan(), "{kink}");
        }
    }

    #[test]
    fn cancellation_shows_in_the_error() {
        let at = |text: &str, value| {
            text.parse::<Formula>().unwrap().evaluate_inexact(&|_| Inexact { value, error: 1e-16 })
        };
        assert!(at("sqrt(x) * 3", 0.5).error < 2e-15);
        let cancelled = at("1e20 * (1 - x)", 1.0 - 1e-15);
        assert!(cancelled.error > 0.1 * cancelled.value);
        for unknown in ["1 / (1 - x)", "ln(1 - x)", "0 * (1 / (x - 1))"] {
            assert_eq!(at(unknown, 1.0).error, f64::INFINITY, "{unknown}");
        }
        assert_eq!(at("ln(-x)", 1.0).error, 0.0);
    }
}
