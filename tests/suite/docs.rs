//! The `console` blocks of the README and the docs run, and print what they show.
//!
//! Each page runs in a scratch folder that holds `scenarios/`, and the files of the folder `PAGE.in`
//! beside the page, if there is one.

use std::{fs, path::Path};

fn pages(folder: &Path) -> Vec<std::path::PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found = entries.flat_map(|path| if path.is_dir() { pages(&path) } else { vec![path] });
    found.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

fn copy_files(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).into_iter().flatten().map(Result::unwrap) {
        fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
    }
}

#[test]
fn the_examples_in_the_docs_run() {
    let (root, scratch) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir().unwrap());
    let cases = trycmd::TestCases::new();
    cases.register_bin("spikewalk", Path::new(env!("CARGO_BIN_EXE_spikewalk")));
    for (index, page) in pages(&root.join("docs")).into_iter().chain([root.join("README.md")]).enumerate() {
        let copy = scratch.path().join(format!("{index}-{}", page.file_name().unwrap().display()));
        fs::copy(&page, &copy).unwrap();
        copy_files(&page.with_extension("in"), &copy.with_extension("in"));
        copy_files(&root.join("scenarios"), &copy.with_extension("in").join("scenarios"));
        cases.case(copy);
    }
    cases.run();
}
