//! Formulas: one syntax tree for parameters, outputs, `fit` and `compile`.
//!
//! ```
//! use spikewalk_model::formula::{Formula, Symbol};
//!
//! let formula: Formula = "-2^2 + sqrt(x)".parse()?;
//! assert_eq!(formula.variables(), [&Symbol::Name("x".into())]);
//! assert_eq!(formula.evaluate(&|_| 9.0), -1.0);
//! # Ok::<(), spikewalk_model::formula::SyntaxError>(())
//! ```

mod calculus;
mod function;
mod operators;
mod parser;
mod tree;

pub use calculus::Inexact;
pub use function::Function;
pub use parser::{MAX_NESTING, MAX_OPERATORS, SyntaxError, is_identifier};
pub use tree::{Formula, Operator, Symbol};
