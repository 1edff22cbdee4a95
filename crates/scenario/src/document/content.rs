//! A document in memory, and its parts.

use crate::{
    error::Error,
    format::Model,
    table::{Cell, Column, Origin, Table},
};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, sync::LazyLock};

/// A scenario in memory, which [`Scenario::from_document`](crate::Scenario::from_document) checks.
///
/// Each part is a [`Table`] under its name in the file. A part that is a single TOML table, such as
/// `parameters` or `run`, has a column for each key, with one cell or, for a list, several. The keys at
/// the top of the file are the part named `""`.
///
/// ```
/// use spikewalk_scenario::{Document, Model, Scenario};
///
/// let mut document = Document::new(Model::Gelenbe);
/// document.comment = "One neuron.".into();
/// document.set("parameters", "drive", 0.5);
/// let neuron = [("name", "a".into()), ("rate", 2.into()), ("excitation", "drive".into())];
/// document.table_mut("neurons").push(neuron).comment("Excited a quarter of the time.");
/// assert!(document.to_toml().contains("excitation = \"drive\""));
/// Scenario::from_document(document)?.build(&[])?;
/// # Ok::<(), spikewalk_scenario::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Document {
    /// The comment at the top of the file, without the `#` marks.
    #[serde(skip)]
    pub comment: String,
    model: Model,
    tables: BTreeMap<String, Table>,
}

impl Document {
    /// An empty scenario.
    pub fn new(model: Model) -> Self {
        let mut document = Self { comment: String::new(), model, tables: BTreeMap::new() };
        document.set("", "model", model.name());
        document
    }

    /// The kind of neuron.
    pub fn model(&self) -> Model {
        self.model
    }

    /// Sets one key of a single table, such as `parameters`.
    pub fn set<'a>(&mut self, section: &str, key: &str, value: impl Into<Cell<'a>>) {
        self.table_mut(section).insert(key, Column::from_iter([value]));
    }

    /// A part, which is empty if the scenario leaves it out.
    pub fn table(&self, name: &str) -> &Table {
        static EMPTY: LazyLock<Table> = LazyLock::new(Table::default);
        self.tables.get(name).unwrap_or(&EMPTY)
    }

    /// Every part that it has, by name.
    pub fn tables(&self) -> impl Iterator<Item = (&str, &Table)> {
        self.tables.iter().map(|(name, table)| (name.as_str(), table))
    }

    /// A part to fill or replace.
    pub fn table_mut(&mut self, name: &str) -> &mut Table {
        self.tables.entry(name.into()).or_default()
    }

    /// Takes a part out.
    pub fn remove(&mut self, name: &str) -> Table {
        self.tables.remove(name).unwrap_or_default()
    }

    /// The parts that the scenario has, by name.
    pub(crate) fn parts(&self) -> impl Iterator<Item = (&str, &Table)> {
        self.tables.iter().map(|(name, table)| (name.as_str(), table))
    }

    /// Drops empty parts and refuses unknown ones. A part that was built in memory gets its name as the
    /// place of its errors.
    pub(crate) fn check_parts(&mut self) -> Result<(), Error> {
        self.tables.retain(|_, table| table.header().len() > 0 || table.rows() > 0);
        for (name, table) in &mut self.tables {
            if self.model.section(name).is_none() {
                return Err(Error::unknown("key", name, self.model.words("")));
            }
            if matches!(table.origin, Origin::Nameless) && !name.is_empty() {
                table.origin = Origin::Memory(name.clone());
            }
        }
        Ok(())
    }

    /// A part to change, if the scenario has it.
    pub(crate) fn existing_mut(&mut self, name: &str) -> Option<&mut Table> {
        self.tables.get_mut(name)
    }
}
