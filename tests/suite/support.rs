//! What the test modules share.

use assert_cmd::Command;
use spikewalk::{Instance, Outcome, Quantity, Row, Scenario, Settings};
use std::path::Path;

/// A scenario from its text.
pub(crate) fn scenario(text: &str) -> Scenario {
    Scenario::parse(text, ".").unwrap_or_else(|error| panic!("{error}"))
}

/// The path of a bundled scenario.
pub(crate) fn bundled(name: &str) -> String {
    format!("{}/scenarios/{name}.toml", env!("CARGO_MANIFEST_DIR"))
}

/// The net of a bundled scenario, with some parameters changed.
pub(crate) fn example(name: &str, parameters: &[(&str, f64)]) -> Instance {
    let parameters: Vec<_> = parameters.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
    Scenario::load(bundled(name)).unwrap().build(&parameters).unwrap()
}

/// The default settings with a seed.
pub(crate) fn seeded(seed: u64) -> Settings {
    Settings { seed: Some(seed), ..Settings::default() }
}

/// The row of a name and quantity.
pub(crate) fn row<'a>(outcome: &'a Outcome, name: &str, quantity: Quantity) -> Row<'a> {
    outcome.results.find(name, quantity).unwrap_or_else(|| panic!("no row for {quantity}({name})"))
}

/// The command line, with these arguments, in a folder.
pub(crate) fn spikewalk(folder: impl AsRef<Path>, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spikewalk"));
    command.current_dir(folder).args(arguments);
    command
}
