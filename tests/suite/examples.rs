//! The bundled scenarios.

use crate::support::{bundled, row, scenario, seeded, spikewalk};
use spikewalk::{Quantity, Scenario, Verdict, examples};
use std::collections::BTreeSet;

/// The examples that show a theory failing.
const DISAGREEING: &[&str] = &["short-memory"];

#[test]
fn every_file_in_the_folder_is_bundled() {
    let entries = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios")).unwrap();
    let files: BTreeSet<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    assert_eq!(files, examples::ALL.iter().flat_map(|example| example.files()).map(|file| file.0).collect());
}

#[test]
fn every_example_validates_on_its_own() {
    for example in examples::ALL {
        let outcome = spikewalk::validate(&scenario(&example.standalone()), &seeded(1)).unwrap();
        let expected = if DISAGREEING.contains(&example.name) { Verdict::Disagree } else { Verdict::Agree };
        assert_eq!(outcome.verdict, Some(expected), "{}: {:?}", example.name, outcome.remarks());
    }
}

#[test]
fn tables_give_the_same_net_inline_and_as_files() {
    let folder = tempfile::tempdir().unwrap();
    spikewalk(&folder, &["example", "tables", "--into", "."]).assert().success();
    let printed = spikewalk(&folder, &["example", "tables"]).output().unwrap().stdout;
    let inline = scenario(str::from_utf8(&printed).unwrap());
    let written = Scenario::load(folder.path().join("tables.toml")).unwrap();
    let q = |scenario: &Scenario| row(&spikewalk::solve(scenario).unwrap(), "motor", Quantity::Q).theory;
    assert_eq!(q(&inline), q(&written));
    assert_eq!(q(&inline), q(&Scenario::load(bundled("tables")).unwrap()));
}

#[test]
fn an_edited_copy_is_not_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("jackson.toml"), "mine").unwrap();
    spikewalk(&folder, &["example", "jackson", "--into", "."]).assert().code(2);
    assert_eq!(std::fs::read_to_string(folder.path().join("jackson.toml")).unwrap(), "mine");
}
