//! From a document to a network: a plan made once, and a builder for each set of parameter values.

mod edges;
mod eisman;
mod gelenbe;
mod outputs;
mod roster;
mod rules;
mod synapses;

pub use roster::MAX_NEURONS;
pub use rules::MAX_CONNECTIONS;

use crate::{
    Document, Error, Model,
    sheet::{Entry, Field, Parsed, Sheet},
    table::Spot,
};
use edges::Edges;
use roster::{Listed, Roster};
use spikewalk_model::{Fault, Names, Network, Output, Part, formula::Formula};

/// All that can be worked out before the parameters have values.
#[derive(Debug)]
pub(crate) struct Plan {
    /// In the order of the model's sections.
    parsed: Vec<Parsed>,
    listed: Listed,
    edges: Edges,
    outputs: Vec<Formula<outputs::Term>>,
}

impl Plan {
    pub(crate) fn new(document: &mut Document, parameters: &Names) -> Result<Self, Error> {
        let mut parsed = Vec::new();
        for section in document.model().sections() {
            let table = document.existing_mut(section.name);
            parsed.push(
                table.map(|table| Parsed::new(table, section, parameters)).transpose()?.unwrap_or_default(),
            );
        }
        edges::prepare(document)?;
        let listed = Listed::new(document)?;
        let edges = Edges::new(document)?;
        let outputs = outputs::plan(document, parameters, &listed)?;
        Ok(Self { parsed, listed, edges, outputs })
    }
}

/// A document at given values of its parameters.
pub(crate) struct Builder<'a> {
    document: &'a Document,
    plan: &'a Plan,
    values: &'a [f64],
    roster: Roster,
}

/// A key of the neurons or the populations, which falls back on `[defaults]`.
struct Inherited<'a> {
    own: Field<'a>,
    default: Field<'a>,
}

impl Inherited<'_> {
    #[inline]
    fn at(&self, row: usize) -> Entry<'_> {
        let (own, default) = (self.own.at(row), self.default.at(0));
        if own.is_given() || !default.is_given() { own } else { default }
    }
}

impl<'a> Builder<'a> {
    pub(crate) fn new(document: &'a Document, plan: &'a Plan, values: &'a [f64]) -> Result<Self, Error> {
        let mut builder = Self { document, plan, values, roster: Roster::of(&plan.listed) };
        let populations = builder.sheet("populations");
        builder.roster.populate(populations)?;
        Ok(builder)
    }

    pub(crate) fn build(&self) -> Result<(Network, Vec<Output>), Error> {
        let network = match self.document.model() {
            Model::Gelenbe => Network::Gelenbe(self.gelenbe()?),
            Model::Eisman => Network::Eisman(self.eisman()?),
        };
        Ok((network, self.outputs()?))
    }

    fn sheet(&self, name: &str) -> Sheet<'a> {
        let mut sections = self.document.model().sections().iter();
        let index = sections.position(|section| section.name == name).expect("the model has this section");
        Sheet { table: self.document.table(name), parsed: &self.plan.parsed[index], values: self.values }
    }

    fn inherited(&self, section: &str, key: &'static str) -> Inherited<'a> {
        Inherited { own: self.sheet(section).field(key), default: self.sheet("defaults").field(key) }
    }

    /// Every neuron, from a function that `reader` makes for a section, and that reads one of its rows.
    fn neurons<N: Clone, R>(&self, reader: impl Fn(&'static str) -> R) -> Result<Vec<N>, Error>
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

    /// Places an error at a neuron's `key`, wherever that was given.
    fn blame_neuron(&self, error: Error, neuron: usize, key: &str) -> Error {
        let population =
            self.roster.populations.iter().position(|members| members.contains(&(neuron as u32)));
        let (section, row) = population.map_or(("neurons", neuron), |row| ("populations", row));
        let (table, defaults) = (self.document.table(section), self.document.table("defaults"));
        let own = table.column(key).is_some_and(|column| column.get(row) != crate::Cell::Empty);
        if !own && defaults.column(key).is_some() {
            defaults.locate(error, Spot::Cell(0, key))
        } else if row < table.rows() {
            table.locate(error, Spot::Cell(row, key))
        } else {
            self.document.table("wiring").locate(error, Spot::Header(None))
        }
    }

    /// Places a model's fault. `link` gives the section and row of a synapse or an axon.
    fn blame(&self, fault: &Fault, link: impl Fn(usize) -> (&'static str, usize)) -> Error {
        let (error, key) = (Error::new(&fault.cause, &fault.remedy), fault.key.unwrap_or("name"));
        let (section, row) = match fault.part {
            Part::Neuron(neuron) => return self.blame_neuron(error, neuron, key),
            Part::Network => ("", 0),
            Part::Input(row) => ("inputs", row),
            Part::Synapse(index) | Part::Axon(index) => link(index),
        };
        self.document.table(section).locate(error, Spot::Cell(row, key))
    }
}
