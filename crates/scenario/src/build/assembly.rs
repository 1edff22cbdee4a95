//! A document at given values of its parameters, and what both models need in order to read it.

mod draws;
mod flat;

pub(super) use draws::is_drawn;

use super::{plan::Plan, roster::Roster};
use crate::{
    document::Document,
    error::Error,
    sheet::{Entry, Field, Sheet},
    table::{Cell, Spot},
};
use spikewalk_model::{Fault, Part};

/// A document at given values of its parameters.
pub(super) struct Assembly<'a> {
    pub(super) document: &'a Document,
    pub(super) plan: &'a Plan,
    values: &'a [f64],
    pub(super) roster: Roster,
}

/// A key of the neurons or the populations, which falls back on `[defaults]`.
pub(super) struct Inherited<'a> {
    pub(super) own: Field<'a>,
    default: Field<'a>,
}

impl Inherited<'_> {
    #[inline]
    pub(super) fn at(&self, row: usize) -> Entry<'_> {
        let (own, default) = (self.own.at(row), self.default.at(0));
        if own.is_given() || !default.is_given() { own } else { default }
    }
}

impl<'a> Assembly<'a> {
    pub(super) fn new(document: &'a Document, plan: &'a Plan, values: &'a [f64]) -> Result<Self, Error> {
        let mut assembly = Self { document, plan, values, roster: Roster::of(&plan.listed) };
        let populations = assembly.sheet("populations");
        assembly.roster.populate(populations)?;
        Ok(assembly)
    }

    pub(super) fn sheet(&self, name: &str) -> Sheet<'a> {
        let mut sections = self.document.model().sections().iter();
        let index = sections.position(|section| section.name == name).expect("the model has this section");
        Sheet { table: self.document.table(name), parsed: &self.plan.parsed[index], values: self.values }
    }

    pub(super) fn inherited(&self, section: &str, key: &'static str) -> Inherited<'a> {
        Inherited { own: self.sheet(section).field(key), default: self.sheet("defaults").field(key) }
    }

    /// One value for each neuron of the net. `reader` is given a section, `neurons` or `populations`, and
    /// returns the function that reads a row of it. The members of a population get copies of its value.
    pub(super) fn neurons<N: Clone, R>(&self, reader: impl Fn(&'static str) -> R) -> Result<Vec<N>, Error>
    where
        R: Fn(usize) -> Result<N, Error>,
    {
        let mut neurons = Vec::with_capacity(self.roster.names.len());
        // The neurons that only the edge list names lie past the table's end, where every cell is empty.
        let read = reader("neurons");
        for row in 0..self.plan.listed.neurons.len() {
            neurons.push(read(row)?);
        }
        if !self.roster.populations.is_empty() {
            let read = reader("populations");
            for (row, members) in self.roster.populations.iter().enumerate() {
                neurons.resize(members.end as usize, read(row)?);
            }
        }
        Ok(neurons)
    }

    /// The members of each population, by rising index.
    pub(super) fn populations(&self) -> Vec<Vec<u32>> {
        let (names, labels) = (&self.plan.listed.populations, self.inherited("neurons", "population"));
        let mut members = vec![Vec::new(); names.len()];
        for row in 0..self.plan.listed.neurons.len() {
            if let Some(population) = labels.at(row).text().and_then(|label| names.find(label)) {
                members[population as usize].push(row as u32);
            }
        }
        members
            .iter_mut()
            .zip(&self.roster.populations)
            .for_each(|(members, made)| members.extend(made.clone()));
        members
    }

    /// Places an error at a neuron's `key`, wherever that was given.
    pub(super) fn blame_neuron(&self, error: Error, neuron: usize, key: &str) -> Error {
        let population =
            self.roster.populations.iter().position(|members| members.contains(&(neuron as u32)));
        let (section, row) = population.map_or(("neurons", neuron), |row| ("populations", row));
        let (table, defaults) = (self.document.table(section), self.document.table("defaults"));
        let own = table.column(key).is_some_and(|column| column.get(row) != Cell::Empty);
        if !own && defaults.column(key).is_some() {
            defaults.locate(error, Spot::Cell(0, key))
        } else if row < table.rows() {
            table.locate(error, Spot::Cell(row, key))
        } else {
            self.document.table("wiring").locate(error, Spot::Header(None))
        }
    }

    /// Places a model's fault. `link` gives the section and row of a synapse or an axon.
    pub(super) fn blame(&self, fault: &Fault, link: impl Fn(usize) -> (&'static str, usize)) -> Error {
        let (error, key) = (Error::from(fault.clone()), fault.key.unwrap_or("name"));
        let (section, row) = match fault.part {
            Part::Neuron(neuron) => return self.blame_neuron(error, neuron, key),
            Part::Network => ("", 0),
            Part::Input(row) => ("inputs", row),
            Part::Synapse(index) | Part::Axon(index) => link(index),
        };
        self.document.table(section).locate(error, Spot::Cell(row, key))
    }
}
