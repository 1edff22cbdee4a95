//! Names and numbers as a written scenario spells them.

use spikewalk_model::formula::is_identifier;

/// A number to so many significant digits.
pub(crate) fn round(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// A column's name as a formula can spell it: `dose (mg)` becomes `dose_mg`.
pub(crate) fn identifier(text: &str) -> String {
    let words = text.split(|c| !is_identifier(&format!("_{c}"))).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("_");
    if is_identifier(&name) { name } else { format!("_{name}") }
}
