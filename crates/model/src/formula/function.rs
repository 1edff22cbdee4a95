//! The functions that a formula may call.

/// A named function. `min` and `max` take two or more arguments, and the rest take one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names are the usual ones")]
pub enum Function {
    Ln,
    Log2,
    Log10,
    Exp,
    Sqrt,
    Cbrt,
    Abs,
    Floor,
    Ceil,
    Round,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Min,
    Max,
}

type Unary = fn(f64) -> f64;

/// Each function with its name and, if it takes one argument, its value. The order is that of the enum, so
/// `function as usize` finds its entry.
const TABLE: [(Function, &str, Option<Unary>); 24] = [
    (Function::Ln, "ln", Some(f64::ln)),
    (Function::Log2, "log2", Some(f64::log2)),
    (Function::Log10, "log10", Some(f64::log10)),
    (Function::Exp, "exp", Some(f64::exp)),
    (Function::Sqrt, "sqrt", Some(f64::sqrt)),
    (Function::Cbrt, "cbrt", Some(f64::cbrt)),
    (Function::Abs, "abs", Some(f64::abs)),
    (Function::Floor, "floor", Some(f64::floor)),
    (Function::Ceil, "ceil", Some(f64::ceil)),
    (Function::Round, "round", Some(f64::round)),
    (Function::Sin, "sin", Some(f64::sin)),
    (Function::Cos, "cos", Some(f64::cos)),
    (Function::Tan, "tan", Some(f64::tan)),
    (Function::Asin, "asin", Some(f64::asin)),
    (Function::Acos, "acos", Some(f64::acos)),
    (Function::Atan, "atan", Some(f64::atan)),
    (Function::Sinh, "sinh", Some(f64::sinh)),
    (Function::Cosh, "cosh", Some(f64::cosh)),
    (Function::Tanh, "tanh", Some(f64::tanh)),
    (Function::Asinh, "asinh", Some(f64::asinh)),
    (Function::Acosh, "acosh", Some(f64::acosh)),
    (Function::Atanh, "atanh", Some(f64::atanh)),
    (Function::Min, "min", None),
    (Function::Max, "max", None),
];

impl Function {
    /// Every function.
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|entry| entry.0)
    }

    /// The name in a formula.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub(super) fn is_unary(self) -> bool {
        TABLE[self as usize].2.is_some()
    }

    pub(super) fn apply(self, mut arguments: impl Iterator<Item = f64>) -> f64 {
        let first = arguments.next().unwrap_or(f64::NAN);
        if let Some(unary) = TABLE[self as usize].2 {
            return unary(first);
        }
        let pick = if self == Self::Min { f64::min } else { f64::max };
        // The standard `min` and `max` would hide an undefined argument.
        arguments.fold(first, |a, b| if a.is_nan() || b.is_nan() { f64::NAN } else { pick(a, b) })
    }
}

#[test]
fn each_function_is_its_own_index() {
    assert!(Function::all().enumerate().all(|(index, function)| function as usize == index));
}
