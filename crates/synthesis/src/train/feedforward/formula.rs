//! Formulas evaluated for a whole block of rows, one operation at a time.

use fearless_simd::{Level, dispatch};
use ndarray::Array2;
use spikewalk_model::formula::{Formula, Function, Operator};

/// One row of a matrix.
pub(super) fn row(matrix: &Array2<f64>, index: usize) -> &[f64] {
    matrix.row(index).to_slice().expect("a matrix is stored by rows")
}

/// One row of a matrix, to write to.
pub(super) fn row_mut(matrix: &mut Array2<f64>, index: usize) -> &mut [f64] {
    matrix.row_mut(index).into_slice().expect("a matrix is stored by rows")
}

/// Replaces each value by a function of it and of the other value on its row. The loop is compiled for the widest
/// vectors that the processor has, which changes no result.
pub(super) fn update(values: &mut [f64], others: &[f64], function: impl Fn(f64, f64) -> f64) {
    dispatch!(Level::new(), _ => for (value, &other) in values.iter_mut().zip(others) {
        *value = function(*value, other);
    });
}

/// The same for a function of the value alone.
pub(super) fn transform(values: &mut [f64], function: impl Fn(f64) -> f64) {
    dispatch!(Level::new(), _ => for value in values.iter_mut() {
        *value = function(*value);
    });
}

/// Clears the flag of each row whose value is not `allowed`.
pub(super) fn require(flags: &mut [bool], values: &[f64], allowed: impl Fn(f64) -> bool) {
    // Counting needs no branches, so it settles the usual case several times as fast as a search.
    let count = dispatch!(Level::new(), _ => values.iter().filter(|&&value| allowed(value)).count());
    if count < values.len() {
        flags.iter_mut().zip(values).for_each(|(flag, &value)| *flag &= allowed(value));
    }
}

/// Writes the formula's value on each row to `values`, exactly as [`Formula::evaluate`] would give it.
/// `column` gives a variable's value on each row.
pub(super) fn evaluate<'a, V>(formula: &Formula<V>, column: &impl Fn(&V) -> &'a [f64], values: &mut [f64]) {
    match formula {
        Formula::Number { value, .. } => values.fill(*value),
        Formula::Variable(variable) => values.copy_from_slice(column(variable)),
        Formula::Binary(Operator::Add, a, b) => combine(a, b, column, values, |a, b| a + b),
        Formula::Binary(Operator::Subtract, a, b) => combine(a, b, column, values, |a, b| a - b),
        Formula::Binary(Operator::Multiply, a, b) => combine(a, b, column, values, |a, b| a * b),
        Formula::Binary(Operator::Divide, a, b) => combine(a, b, column, values, |a, b| a / b),
        Formula::Call(Function::Min, pair) if pair.len() == 2 => {
            combine(&pair[0], &pair[1], column, values, |a, b| if a < b || a.is_nan() { a } else { b });
        }
        Formula::Call(Function::Max, pair) if pair.len() == 2 => {
            combine(&pair[0], &pair[1], column, values, |a, b| if a > b || a.is_nan() { a } else { b });
        }
        // The rest is rare, or so slow in itself that walking the tree for each row adds little.
        other => {
            for (row, value) in values.iter_mut().enumerate() {
                *value = other.evaluate(&|variable| column(variable)[row]);
            }
        }
    }
}

/// Applies an operation to two formulas, in as few passes over the rows as their form allows.
fn combine<'a, V>(
    left: &Formula<V>,
    right: &Formula<V>,
    column: &impl Fn(&V) -> &'a [f64],
    values: &mut [f64],
    operation: impl Fn(f64, f64) -> f64,
) {
    match (left, right) {
        (&Formula::Number { value: a, .. }, Formula::Variable(variable)) => {
            update(values, column(variable), move |_, b| operation(a, b));
        }
        (Formula::Variable(variable), &Formula::Number { value: b, .. }) => {
            update(values, column(variable), move |_, a| operation(a, b));
        }
        (&Formula::Number { value: a, .. }, _) => {
            evaluate(right, column, values);
            transform(values, move |b| operation(a, b));
        }
        (_, &Formula::Number { value: b, .. }) => {
            evaluate(left, column, values);
            transform(values, move |a| operation(a, b));
        }
        (_, Formula::Variable(variable)) => {
            evaluate(left, column, values);
            update(values, column(variable), operation);
        }
        _ => {
            let mut rights = vec![0.0; values.len()];
            evaluate(left, column, values);
            evaluate(right, column, &mut rights);
            update(values, &rights, operation);
        }
    }
}
