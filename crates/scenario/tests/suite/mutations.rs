//! No damage to a scenario or its tables makes the reader panic.

use super::*;
use proptest::{prelude::*, sample::Index};

const SCRAPS: [&str; 32] = [
    "",
    "0",
    "-1",
    "1e308",
    "1e-320",
    "nan",
    "true",
    "1979-05-27",
    "\"",
    "'",
    "\n",
    "\r",
    ",",
    ";",
    "(",
    ")",
    "[",
    "]",
    "[]",
    "{}",
    "=",
    ":",
    "é",
    "\u{feff}",
    "\"1/0\"",
    "\"a\"",
    "E[0]",
    "all",
    "steps(0:1)",
    "rate",
    "from",
    "[[points]]",
];

/// Replaces some of the text's words and signs by scraps, or by others of its own.
fn mutate(text: &str, edits: &[(Index, Index)]) -> String {
    let mut tokens: Vec<&str> = Vec::new();
    for piece in text.split_inclusive(|c: char| !c.is_alphanumeric() && !"._".contains(c)) {
        let (word, sign) = piece.split_at(piece.floor_char_boundary(piece.len() - 1));
        tokens.extend([word, sign].into_iter().filter(|token| !token.is_empty()));
    }
    let scraps = [SCRAPS.to_vec(), tokens.clone()].concat();
    for (at, scrap) in edits {
        *at.get_mut(&mut tokens) = scraps[scrap.index(scraps.len())];
    }
    tokens.concat()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn damage_is_read_or_refused(which: Index, edits in prop::collection::vec(any::<(Index, Index)>(), 1..4), in_files: bool) {
        let (scenarios, files) = manual::examples();
        let text = which.get(&scenarios).replace("n = 1000", "n = 100");
        let damaged = |text: &str, chosen| if chosen { mutate(text, &edits) } else { text.into() };
        let files: Vec<_> = files.iter().filter(|file| text.contains(file.0)).map(|file| (file.0, damaged(file.1, in_files))).collect();
        let files: Vec<_> = files.iter().map(|file| (file.0, file.1.as_str())).collect();
        match load(&damaged(&text, !in_files || files.is_empty()), &files).and_then(|scenario| scenario.build(&[]).map(|_| scenario)) {
            Ok(scenario) => prop_assert_eq!(content(&Scenario::unpack(&scenario.pack()).unwrap()), content(&scenario)),
            Err(error) => prop_assert!(!error.to_string().contains(|c: char| c.is_control() && c != '\n')),
        }
    }
}
