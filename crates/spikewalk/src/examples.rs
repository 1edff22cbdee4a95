//! The bundled scenarios, each of which teaches one thing.

use crate::Error;
use crate::scenario::{self, Columns, Document, Model, Table};

/// A bundled scenario.
#[derive(Debug, Clone, Copy)]
pub struct Example {
    /// Its name, which is that of its file in `scenarios/`.
    pub name: &'static str,
    /// Its scenario file.
    pub text: &'static str,
    /// The CSV files that it refers to: the section that each fills, and its text. The file is
    /// named `NAME-SECTION.csv`.
    pub tables: &'static [(&'static str, &'static str)],
}

macro_rules! bundle {
    ($($name:literal $(with $($section:literal)and+)?,)*) => {
        &[$(Example {
            name: $name,
            text: include_str!(concat!("../../../scenarios/", $name, ".toml")),
            tables: &[$($(($section, include_str!(concat!("../../../scenarios/", $name, "-", $section, ".csv")))),+)?],
        }),*]
    };
}

/// Every bundled scenario, in the order in which to read them.
pub const ALL: &[Example] = bundle![
    // Gelenbe nets
    "single-neuron",
    "mutual-inhibition",
    "bipolar",
    "jackson",
    "saturated",
    "tables" with "neurons" and "synapses",
    // Beyond the textbook
    "energy-packets",
    "gene-regulation",
    "balanced",
    "step-response",
    // Queues
    "servers",
    "bursts",
    "classes",
    "closed",
    "coincidence",
    // Eisman nets
    "and",
    "or",
    "exclusive-or",
    "synchronized",
    "unsynchronized",
    "reciprocal",
    "one",
    "sum",
    "product",
    "square-root",
    "short-memory",
    "quintic",
    // Sweeps
    "sweep-saturation",
    "sweep-square-root",
    "sweep-memory",
];

/// The example of that name.
///
/// # Errors
/// There is none; the message suggests the nearest.
pub fn find(name: &str) -> Result<&'static Example, Error> {
    let found = ALL.iter().find(|example| example.name == name.trim_end_matches(".toml"));
    found.ok_or_else(|| {
        scenario::Error::unknown("example", name, ALL.iter().map(|example| example.name)).into()
    })
}

impl Example {
    /// What it teaches, in a line.
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// Its files, by name; the scenario first.
    pub fn files(&self) -> impl Iterator<Item = (String, &'static str)> {
        let tables =
            self.tables.iter().map(|(section, text)| (format!("{}-{section}.csv", self.name), *text));
        [(format!("{}.toml", self.name), self.text)].into_iter().chain(tables)
    }

    /// The scenario as one text that needs no other file.
    pub fn standalone(&self) -> String {
        if self.tables.is_empty() {
            return self.text.into();
        }
        let mut document = Document::new(Model::Gelenbe);
        let hint = format!("`spikewalk example {} --into .` writes them as files.", self.name);
        document.comment = format!("{}\nHere they are inline; {hint}", self.summary());
        for (section, text) in self.tables {
            let columns = Columns { text: &["name", "from", "to"], numbers: &[] };
            *document.table_mut(section) =
                Table::parse(section, text, columns).expect("the tests load every example");
        }
        document.to_toml()
    }
}
