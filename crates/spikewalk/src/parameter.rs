//! The value of a parameter, as a user types it.

use crate::Error;
use spikewalk_model::formula::Formula;

/// Reads a number, or a formula without names such as `1/3`.
///
/// # Errors
/// The text is no such formula, or its value is not finite.
pub fn parameter_value(text: &str) -> Result<f64, Error> {
    let refuse = |cause: String| Error::bad_setting(cause, "give a number, or a formula such as 1/3");
    let formula = text.parse::<Formula>().map_err(|error| refuse(error.to_string()))?;
    let value = formula.evaluate(&|_| f64::NAN);
    if value.is_finite() { Ok(value) } else { Err(refuse(format!("{text:?} is not a finite number"))) }
}
