//! Names as a written scenario spells them.

use spikewalk_model::formula::is_identifier;

/// A column's name as a formula can spell it: `dose (mg)` becomes `dose_mg`.
pub(crate) fn identifier(text: &str) -> String {
    let words = text.split(|c| !is_identifier(&format!("_{c}"))).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("_");
    if is_identifier(&name) { name } else { format!("_{name}") }
}
