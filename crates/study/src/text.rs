//! Names and numbers inside sentences.

pub use spikewalk_scenario::{printable, rounded};

/// A user's name inside a sentence.
pub fn quoted(name: &str) -> String {
    format!("{name:?}")
}

/// The first few of some names, and how many more there are; `None` if there are none.
pub fn listed<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<String> {
    let first: Vec<_> = names.by_ref().take(5).map(quoted).collect();
    let more = names.count();
    let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
    (!first.is_empty()).then(|| first.join(", ") + &rest)
}
