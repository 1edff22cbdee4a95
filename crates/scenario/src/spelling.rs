//! Labels that differ as text, though a reader would take them for the same.

use std::borrow::Cow;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// `text` with each accented letter as one character where Unicode has one (normal form C).
///
/// Some programs store `é` as one character, and others as `e` and an accent. The two look alike.
pub fn composed(text: &str) -> Cow<'_, str> {
    if is_nfc(text) { text.into() } else { text.nfc().collect::<String>().into() }
}

/// What is left of a label without its slips of the keyboard: its case, its Unicode form, invisible
/// characters, extra spaces, and punctuation at either end. Two labels with the same key are near-misses.
///
/// Signs are kept, since `A+` and `A-` are meant to differ.
pub fn spelling_key(label: &str) -> String {
    let is_invisible = |c: &char| matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
    let folded: String = label.nfkc().filter(|c| !is_invisible(c)).flat_map(char::to_lowercase).collect();
    let trimmed = folded.trim_matches(|c: char| c.is_whitespace() || ".,;:!?'\"‘’“”".contains(c));
    // A label that is all punctuation, such as `?`, has nothing else to tell it from another.
    let kept = if trimmed.is_empty() { &folded } else { trimmed };
    kept.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The first of the `known` labels that is not `label`, but has the same [`spelling_key`].
///
/// ```
/// use spikewalk_scenario::near_miss;
///
/// assert_eq!(near_miss("Low.", ["high", "low"]), Some("low"));
/// assert_eq!(near_miss("cafe\u{301}", ["café"]), Some("café"));
/// assert_eq!(near_miss("A-", ["A+", "A-"]), None);
/// ```
pub fn near_miss<'a>(label: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let key = spelling_key(label);
    known.into_iter().find(|other| *other != label && spelling_key(other) == key)
}
