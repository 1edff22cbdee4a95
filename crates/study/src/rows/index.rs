//! Which rows a study has, and in what order.

use crate::{Error, Remedy, Settings};
use spikewalk_model::{Names, Output, Quantity, Reading, SetKind, Sets};
use spikewalk_scenario::{By, Instance};
use std::sync::Arc;

/// What a row is of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    /// A quantity of a neuron or of a set of neurons.
    Neuron(Reading),
    Output(usize),
}

/// Where a row stands: at which of a transient's times, and for what. A steady state has only instant 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) instant: usize,
    pub(crate) subject: Subject,
}

impl Place {
    /// The row of a neuron's quantity in a steady state.
    pub(crate) fn steady(quantity: Quantity, neuron: usize) -> Self {
        Self { instant: 0, subject: Subject::Neuron(Reading { quantity, neuron: neuron as u32 }) }
    }
}

/// The order of the rows: by time, then the quantities of each neuron and of each set, then the outputs.
#[derive(Debug, Clone)]
pub struct Index {
    /// The neurons.
    pub names: Arc<Names>,
    /// The sets of neurons, which are groups and populations.
    pub sets: Arc<Sets>,
    /// The neurons and the sets that have rows, by rising index.
    pub owners: Arc<[u32]>,
    /// The quantities that each of them has a row for.
    pub quantities: Vec<Quantity>,
    /// The quantity that `precision` is about, whether it has rows or not: q or frequency.
    pub primary: Quantity,
    /// The names of the declared outputs.
    pub outputs: Vec<String>,
    /// The times of a transient; empty for a steady state.
    pub times: Vec<f64>,
}

/// The quantities that the settings choose, each once, or else the usual ones.
fn chosen_quantities(instance: &Instance, settings: &Settings) -> Result<Vec<Quantity>, Error> {
    let Some(asked) = &settings.quantities else { return Ok(instance.network.quantities().into()) };
    let possible = instance.network.possible_quantities();
    let refuse = |cause: String| {
        let names: Vec<_> = possible.iter().map(|quantity| quantity.name()).collect();
        let remedy = Remedy::adjust(format!("choose among {} with", names.join(", ")), "quantities");
        Err(Error::bad_setting(cause, remedy))
    };
    let mut chosen = Vec::new();
    for quantity in asked {
        if !possible.contains(quantity) {
            return refuse(format!("the neurons of this net have no rows of `{quantity}`"));
        }
        chosen.extend(Some(*quantity).filter(|quantity| !chosen.contains(quantity)));
    }
    if chosen.is_empty() { refuse("no quantity is chosen".into()) } else { Ok(chosen) }
}

/// The neurons and the sets that have rows. The populations are the last of the sets.
fn owners(instance: &Instance, sets: &Sets, by: By) -> Result<Arc<[u32]>, Error> {
    let (populations, all) = (instance.network.populations(), sets.owners().end);
    match by {
        By::Neuron => Ok((0..all - populations.len() as u32).collect()),
        By::Population if populations.is_empty() => {
            let remedy = Remedy::adjust("give its neurons a `population`, or leave out", "by");
            Err(Error::bad_setting("the net has no populations", remedy))
        }
        By::Population => {
            let mut is_member = vec![false; all as usize];
            let members = populations.iter().flat_map(|population| &population.members);
            members.for_each(|&member| is_member[member as usize] = true);
            Ok((0..all).filter(|&owner| !is_member[owner as usize]).collect())
        }
    }
}

impl Index {
    /// The rows of a steady state. For a transient, set the `times`.
    pub(crate) fn new(instance: &Instance, settings: &Settings) -> Result<Self, Error> {
        let sets = Sets::of(&instance.network);
        Ok(Self {
            names: instance.network.names().clone(),
            owners: owners(instance, &sets, settings.by.unwrap_or_default())?,
            sets: Arc::new(sets),
            quantities: chosen_quantities(instance, settings)?,
            primary: instance.network.quantities()[0],
            outputs: instance.outputs.iter().map(|output| output.name.clone()).collect(),
            times: Vec::new(),
        })
    }

    /// The rows of neurons and sets at one time.
    pub fn readings(&self) -> usize {
        self.owners.len() * self.quantities.len()
    }

    /// All rows at one time.
    pub fn width(&self) -> usize {
        self.readings() + self.outputs.len()
    }

    pub(crate) fn len(&self) -> usize {
        self.width() * self.times.len().max(1)
    }

    /// The name of a neuron or a set.
    pub fn name(&self, owner: u32) -> &str {
        self.sets.get(owner).map_or_else(|| &self.names[owner as usize], |(name, _)| name)
    }

    /// What the rows of neurons and sets are about: "population" if all are, and else "neuron".
    pub fn noun(&self) -> &'static str {
        let is_population =
            |&owner: &u32| self.sets.get(owner).is_some_and(|(_, set)| set.kind == SetKind::Population);
        if self.owners.iter().all(is_population) { "population" } else { "neuron" }
    }

    /// The readings that have rows or that these outputs read, if their quantity is `wanted`. Some may repeat.
    pub(crate) fn needed(&self, outputs: &[Output], wanted: impl Fn(Quantity) -> bool) -> Vec<Reading> {
        let of = |&quantity| self.owners.iter().map(move |&neuron| Reading { quantity, neuron });
        let rows = self.quantities.iter().filter(|&&quantity| wanted(quantity)).flat_map(of);
        rows.chain(outputs.iter().flat_map(Output::readings).filter(|read| wanted(read.quantity))).collect()
    }

    /// The place of a reading among the rows of one time.
    pub(crate) fn position(&self, reading: Reading) -> Option<usize> {
        let at = self.quantities.iter().position(|&quantity| quantity == reading.quantity)?;
        let owner = match self.owners.get(reading.neuron as usize) {
            // Mostly every owner has rows, and no search is needed.
            Some(&owner) if owner == reading.neuron => owner as usize,
            _ => self.owners.binary_search(&reading.neuron).ok()?,
        };
        Some(owner * self.quantities.len() + at)
    }

    /// The place of a name's quantity among the rows of one time.
    pub(crate) fn locate(&self, name: &str, quantity: Quantity) -> Option<usize> {
        match quantity {
            Quantity::Value => {
                self.outputs.iter().position(|output| output == name).map(|at| self.readings() + at)
            }
            _ => self.position(Reading { quantity, neuron: self.names.find(name).or(self.sets.find(name))? }),
        }
    }

    /// The row at a place; `None` for a quantity that has no rows.
    pub(crate) fn row(&self, place: Place) -> Option<usize> {
        let within = match place.subject {
            Subject::Neuron(reading) => self.position(reading)?,
            Subject::Output(output) => self.readings() + output,
        };
        Some(place.instant * self.width() + within)
    }

    pub(crate) fn place(&self, row: usize) -> Place {
        Place { instant: row / self.width(), subject: self.subject(row) }
    }

    /// The name and the quantity of a row.
    pub(crate) fn label(&self, row: usize) -> (&str, Quantity) {
        match self.subject(row) {
            Subject::Neuron(reading) => (self.name(reading.neuron), reading.quantity),
            Subject::Output(output) => (self.outputs[output].as_str(), Quantity::Value),
        }
    }

    pub(crate) fn subject(&self, row: usize) -> Subject {
        let (at, each) = (row % self.width(), self.quantities.len());
        match at.checked_sub(self.readings()) {
            Some(output) => Subject::Output(output),
            None => Subject::Neuron(Reading {
                quantity: self.quantities[at % each],
                neuron: self.owners[at / each],
            }),
        }
    }
}
