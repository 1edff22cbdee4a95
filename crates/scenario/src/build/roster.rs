//! Who is in the net: the names of neurons, inputs and populations, and the references to them.

use super::wiring;
use crate::{
    document::Document,
    error::{Error, quote},
    format::Kind,
    sheet::Sheet,
    table::{Column, Spot, Table},
};
use spikewalk_model::Names;
use std::{fmt::Write, ops::Range, sync::Arc};

/// The most neurons in a net.
pub const MAX_NEURONS: usize = 10_000_000;

/// The names that a scenario spells out.
#[derive(Debug)]
pub(super) struct Listed {
    /// The rows of `neurons`, and then the others that the edge list names.
    pub(super) neurons: Arc<Names>,
    pub(super) inputs: Arc<Names>,
    /// The rows of `populations`, and then the others that listed neurons name as theirs.
    pub(super) populations: Arc<Names>,
}

/// The `name` column of a section, in which no name may appear twice.
pub(super) fn distinct_names(document: &mut Document, section: &str) -> Result<Arc<Names>, Error> {
    let Some(table) = document.existing_mut(section) else { return Ok(Arc::default()) };
    let names = table.column_mut("name").map(Column::make_shared).unwrap_or_default();
    let Some(column) = table.column("name") else { return Ok(names) };
    match (0..table.rows()).find(|&row| column.word(row) != Some(row as u32)) {
        Some(row) => Err(taken(table, row, column.text(row).unwrap_or(""))),
        None => Ok(names),
    }
}

fn taken(table: &Table, row: usize, name: &str) -> Error {
    table.locate(Error::name_taken(name), Spot::Cell(row, "name"))
}

fn too_many() -> Error {
    Error::new(format!("the net has more than {MAX_NEURONS} neurons"), "make it smaller")
}

impl Listed {
    /// Collects the names, and turns each reference to a listed neuron into its index.
    pub(super) fn new(document: &mut Document) -> Result<Self, Error> {
        let mut neurons = distinct_names(document, "neurons")?;
        wiring::add_neurons(document, &mut neurons)?;
        let (inputs, populations) =
            (distinct_names(document, "inputs")?, distinct_names(document, "populations")?);
        let mut listed = Self { neurons, inputs, populations };
        listed.add_named_populations(document)?;
        listed.check(document)?;
        for end in document.edge_ends().map(str::to_owned) {
            if let Some(column) = document.existing_mut("edges").and_then(|edges| edges.column_mut(&end)) {
                column.share(&listed.neurons);
            }
        }
        for section in document.model().sections() {
            let Some(table) = document.existing_mut(section.name) else { continue };
            for key in section.keys().filter(|key| matches!(key.kind, Kind::Neuron)) {
                listed.resolve(table, key.name)?;
            }
        }
        Ok(listed)
    }

    fn add_named_populations(&mut self, document: &Document) -> Result<(), Error> {
        let own = document.table("neurons").column("population");
        // A default that no neuron takes makes no population, since one must have a member.
        let is_default_taken = (0..self.neurons.len()).any(|row| own.and_then(|own| own.text(row)).is_none());
        let sections = ["neurons"].into_iter().chain(is_default_taken.then_some("defaults"));
        for table in sections.map(|section| document.table(section)) {
            for name in table.column("population").into_iter().flat_map(Column::vocabulary) {
                if self.neurons.find(name).or(self.inputs.find(name)).is_some() {
                    return Err(table.blame(Error::name_taken(name), "population", name));
                }
                let _ = Arc::make_mut(&mut self.populations).insert(name);
            }
        }
        Ok(())
    }

    fn check(&self, document: &Document) -> Result<(), Error> {
        for (section, names, others) in [
            ("inputs", &self.inputs, &self.neurons),
            ("populations", &self.populations, &self.neurons),
            ("populations", &self.populations, &self.inputs),
        ] {
            if let Some(row) = names.iter().position(|name| others.find(name).is_some()) {
                return Err(taken(document.table(section), row, &names[row]));
            }
        }
        if self.neurons.len() > MAX_NEURONS {
            return Err(document.table("neurons").locate(too_many(), Spot::Header(None)));
        }
        if self.neurons.is_empty() && self.populations.is_empty() {
            let error = Error::new("the net has no neurons", "add one under `[[neurons]]`");
            return Err(document.table("").locate(error, Spot::Cell(0, "model")));
        }
        let connections = document.table("connections");
        for key in ["from", "to"] {
            for name in connections.column(key).into_iter().flat_map(Column::vocabulary) {
                if self.populations.find(name).is_none() {
                    self.check_end(name, key).map_err(|error| connections.blame(error, key, name))?;
                }
            }
        }
        Ok(())
    }

    /// Makes each word of a column of references the index of its neuron, where that is a listed one.
    fn resolve(&self, table: &mut Table, key: &str) -> Result<(), Error> {
        table.column_mut(key).into_iter().for_each(|column| column.share(&self.neurons));
        let mut others = table.column(key).into_iter().flat_map(|column| column.own_words().iter());
        others.try_for_each(|name| self.check_end(name, key).map_err(|error| table.blame(error, key, name)))
    }

    /// Checks a name under `from` or `to`.
    fn check_end(&self, name: &str, key: &str) -> Result<(), Error> {
        if key == "from" && self.inputs.find(name).is_some() { Ok(()) } else { self.check_neuron(name) }
    }

    /// Checks that `name` is a neuron. For a member of a population the index is checked later, since the size
    /// may depend on the parameters.
    pub(super) fn check_neuron(&self, name: &str) -> Result<(), Error> {
        let population = name.strip_suffix(']').and_then(|name| name.rsplit_once('[')).map(|parts| parts.0);
        if self.neurons.find(name).is_some()
            || population.is_some_and(|name| self.populations.find(name).is_some())
        {
            Ok(())
        } else if self.populations.find(name).is_some() {
            let remedy =
                format!("name one member, as in `{name}[0]`; `[[connections]]` joins whole populations");
            Err(Error::new(format!("{} is a population, not a neuron", quote(name)), remedy))
        } else if self.inputs.find(name).is_some() {
            Err(Error::new(
                format!("{} is an input, not a neuron", quote(name)),
                "an input can only start an axon",
            ))
        } else {
            Err(Error::unknown(
                "neuron",
                name,
                self.neurons.iter().chain(self.inputs.iter()).chain(self.populations.iter()),
            ))
        }
    }
}

/// Every neuron, once the populations have their sizes. The inputs' indices follow the neurons'.
pub(super) struct Roster {
    pub(super) names: Arc<Names>,
    pub(super) populations: Vec<Range<u32>>,
    inputs: Arc<Names>,
    /// The number of neurons that no row of `populations` makes. They come first.
    listed: u32,
}

/// A column of references, as indices.
pub(super) struct Ends<'a> {
    column: Option<&'a Column>,
    listed: u32,
    /// The index for each word that is not a listed neuron.
    others: Vec<u32>,
}

impl Ends<'_> {
    #[inline]
    pub(super) fn at(&self, row: usize) -> u32 {
        let word = self.column.and_then(|column| column.word(row)).expect("the plan found every end given");
        word.checked_sub(self.listed).map_or(word, |other| self.others[other as usize])
    }
}

impl Roster {
    pub(super) fn of(listed: &Listed) -> Self {
        let (names, inputs) = (listed.neurons.clone(), listed.inputs.clone());
        Self { listed: names.len() as u32, names, populations: Vec::new(), inputs }
    }

    /// Adds the members of the populations in `sheet`.
    pub(super) fn populate(&mut self, sheet: Sheet) -> Result<(), Error> {
        let (name, size) = (sheet.field("name"), sheet.field("size"));
        let mut end = self.listed as usize;
        for row in sheet.rows() {
            let start = end;
            end += size.at(row).whole::<usize>(1)?.unwrap_or(0);
            if end > MAX_NEURONS {
                return Err(sheet.table.locate(too_many(), Spot::Cell(row, "size")));
            }
            self.populations.push(start as u32..end as u32);
        }
        let mut member = String::new();
        for (row, members) in self.populations.iter().enumerate() {
            let (names, population) = (Arc::make_mut(&mut self.names), name.at(row).text().unwrap_or(""));
            for index in 0..members.len() {
                member.clear();
                let _ = write!(member, "{population}[{index}]");
                if names.insert(&member).is_err() || self.inputs.find(&member).is_some() {
                    return Err(taken(sheet.table, row, &member));
                }
            }
        }
        Ok(())
    }

    /// The index of a neuron or an input that passed the plan's checks.
    pub(super) fn index(&self, name: &str) -> Result<u32, Error> {
        let input = || Some(self.names.len() as u32 + self.inputs.find(name)?);
        self.names.find(name).or_else(input).ok_or_else(|| {
            Error::new(
                format!("the population has no member {}", quote(name)),
                "count from 0, and stay below its size",
            )
        })
    }

    /// The indices of the neurons or inputs that a column of `table` refers to.
    pub(super) fn ends<'a>(&self, table: &'a Table, key: &str) -> Result<Ends<'a>, Error> {
        let column = table.column(key);
        let others = column.into_iter().flat_map(|column| column.own_words().iter());
        let others = others.map(|name| self.index(name).map_err(|error| table.blame(error, key, name)));
        Ok(Ends { column, listed: self.listed, others: others.collect::<Result<_, _>>()? })
    }
}
