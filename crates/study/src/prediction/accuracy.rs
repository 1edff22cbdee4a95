//! Shows only those digits of a prediction that are right.

use crate::text::rounded;
use spikewalk_analytic::ACCURACY;
use spikewalk_model::formula::Inexact;
use spikewalk_scenario::round;

/// Whether a value is known less well than an exact one must be.
pub(super) fn is_imprecise(number: Inexact) -> bool {
    number.error > ACCURACY * number.value.abs() || number.error.is_infinite()
}

/// An imprecise value without the digits that its error could change; NaN if that leaves none.
pub(super) fn known_digits(number: Inexact) -> f64 {
    let digits = (number.value.abs() / number.error).log10().floor();
    if digits >= 1.0 { round(number.value, digits as usize) } else { f64::NAN }
}

/// The note on the imprecise rows: the first, whose `name` is like `q(a)`, and so many `others`.
pub(super) fn note(name: &str, number: Inexact, others: usize) -> String {
    let first = if !number.error.is_finite() {
        format!("the theory's {name} is lost to rounding")
    } else if known_digits(number).is_nan() {
        let bound = rounded(2.0 * (number.value.abs() + number.error), 1);
        format!("the theory's {name} is lost to rounding: it is within {bound} of 0")
    } else {
        format!("the theory's {name} is known only to within {}", rounded(number.error, 1))
    };
    let rest = match others {
        0 => String::new(),
        1 => ", and 1 more row is imprecise".into(),
        _ => format!(", and {others} more rows are imprecise"),
    };
    format!("{first}{rest}; digits that are not known are left out")
}
