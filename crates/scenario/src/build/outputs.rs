//! Declared outputs: formulas over parameters and the neurons' long-run means.

use super::roster::{Listed, Roster, distinct_names};
use crate::{
    document::Document,
    error::{Error, quote},
    expression::{self, Bound, evaluate, parameter, parse_formula},
    format::Model,
    table::{Column, Spot},
};
use spikewalk_model::{
    Names, Output, Quantity, Reading, Sets, Shortest,
    formula::{Formula, Symbol},
};
use std::collections::{BTreeMap, BTreeSet};

/// A variable of an output. A neuron keeps its name, as its index may depend on the populations' sizes.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Parameter(u32),
    Reading(Quantity, String),
    /// A neuron, and the text of the level.
    Tail(String, String),
}

/// The parsed formulas of the outputs.
#[derive(Debug)]
pub(super) struct Outputs {
    formulas: Vec<Formula<Term>>,
    /// The formula of each level of a `tail`, by its text.
    levels: BTreeMap<String, Bound>,
}

impl Outputs {
    /// The parameters that they read, with repeats.
    pub(super) fn parameters_read(&self) -> impl Iterator<Item = u32> {
        let direct = self.formulas.iter().flat_map(Formula::variables).filter_map(|term| match term {
            Term::Parameter(index) => Some(*index),
            Term::Reading(..) | Term::Tail(..) => None,
        });
        direct.chain(self.levels.values().flat_map(Formula::variables).copied())
    }
}

/// The names that the `group` keys of a document give. None may be that of a population, since a reading
/// of the one is a total and of the other a mean.
fn group_names<'a>(document: &'a Document, listed: &Listed) -> Result<BTreeSet<&'a str>, Error> {
    let mut names = BTreeSet::new();
    for table in ["defaults", "neurons", "populations"].map(|section| document.table(section)) {
        for name in table.column("group").into_iter().flat_map(Column::vocabulary) {
            if listed.populations.find(name).is_some() {
                let cause = format!("{} is the name of both a group and a population", quote(name));
                return Err(table.blame(Error::new(cause, "rename one of the two"), "group", name));
            }
            names.insert(name);
        }
    }
    Ok(names)
}

/// Parses the formulas of the outputs, and checks the names in them.
pub(super) fn plan(document: &mut Document, parameters: &Names, listed: &Listed) -> Result<Outputs, Error> {
    let outputs = distinct_names(document, "outputs")?;
    let is_gelenbe = document.model() == Model::Gelenbe;
    let quantities = if is_gelenbe {
        [&Quantity::GELENBE[..], &Quantity::FLOWS].concat()
    } else {
        Quantity::EISMAN.into()
    };
    let unknown = |name| Error::unknown("quantity", name, quantities.iter().map(|quantity| quantity.name()));
    let (groups, mut levels) = (group_names(document, listed)?, BTreeMap::new());
    let check_owner = |name: &str| match listed.check_neuron(name) {
        _ if groups.contains(name) || listed.populations.find(name).is_some() => Ok(()),
        Err(_) if !listed.populations.is_empty() && listed.inputs.find(name).is_none() => {
            Err(Error::unknown(
                "neuron or population",
                name,
                listed.populations.iter().chain(listed.neurons.iter()),
            ))
        }
        checked => checked,
    };
    let mut term = |symbol: &Symbol| match symbol {
        Symbol::Name(name) if parameters.find(name).is_none() && listed.neurons.find(name).is_some() => {
            let remedy = format!("say which of its quantities is meant, as in `{}({name})`", quantities[0]);
            Err(Error::new(format!("`{name}` is a neuron, not a number"), remedy))
        }
        Symbol::Name(name) if parameters.find(name).is_none() && outputs.find(name).is_some() => {
            Err(Error::new(
                format!("`{name}` is an output, which another output cannot use"),
                "write its formula here, in brackets",
            ))
        }
        Symbol::Name(name) => {
            parameter(name, parameters).map(|index| Formula::Variable(Term::Parameter(index)))
        }
        Symbol::Reading(quantity, _) if !quantities.contains(quantity) => Err(unknown(quantity.name())),
        Symbol::Reading(quantity, name) => {
            check_owner(name).map(|()| Formula::Variable(Term::Reading(*quantity, name.clone())))
        }
        Symbol::Tail { .. } if !is_gelenbe => Err(unknown("tail")),
        Symbol::Tail { neuron, level } => {
            check_owner(neuron)?;
            levels.insert(level.clone(), expression::bind(level, parameters)?);
            Ok(Formula::Variable(Term::Tail(neuron.clone(), level.clone())))
        }
    };
    let table = document.table("outputs");
    let formula = |row| {
        let text = table.require("value")?.text(row).unwrap_or("");
        let formula = parse_formula(text).and_then(|formula| formula.bind(&mut term));
        formula.map_err(|error| table.locate(error, Spot::Cell(row, "value")))
    };
    let formulas = (0..table.rows()).map(formula).collect::<Result<_, _>>()?;
    Ok(Outputs { formulas, levels })
}

/// The value of `tail(…, level)` as a formula.
fn tail(neuron: u32, level: f64) -> Result<Formula<Reading>, Error> {
    let nearest = level.round();
    if !(0.0..=f64::from(u32::MAX)).contains(&nearest) || (level - nearest).abs() > 1e-12 * nearest {
        let cause = format!("the level of a `tail` cannot be {}", Shortest(level));
        return Err(Error::new(cause, format!("use a whole number from 0 to {}", u32::MAX)));
    }
    Ok(match nearest as u32 {
        0 => Formula::constant(1.0),
        level => Formula::Variable(Reading { quantity: Quantity::Tail(level), neuron }),
    })
}

/// The outputs, with each parameter replaced by its value and each neuron's name by its index.
pub(super) fn bind(
    document: &Document,
    Outputs { formulas, levels }: &Outputs,
    values: &[f64],
    roster: &Roster,
    sets: &Sets,
) -> Result<Vec<Output>, Error> {
    let table = document.table("outputs");
    let owner = |name: &str| match sets.find(name) {
        Some(set) => Ok(set),
        // Every neuron may have named another group than the one under `[defaults]`.
        None if !name.ends_with(']') && roster.names.find(name).is_none() => {
            Err(Error::new(format!("the group {} has no members", quote(name)), "put a neuron in it"))
        }
        None => roster.index(name),
    };
    let output = |(row, formula): (usize, &Formula<Term>)| {
        let formula = formula.bind(&mut |term| match term {
            Term::Parameter(index) => Ok(Formula::constant(values[*index as usize])),
            Term::Reading(quantity, name) => {
                Ok(Formula::Variable(Reading { quantity: *quantity, neuron: owner(name)? }))
            }
            Term::Tail(name, level) => tail(owner(name)?, evaluate(&levels[level], values)),
        });
        let formula = formula.map_err(|error| table.locate(error, Spot::Cell(row, "value")))?;
        Ok(Output { name: table.require("name")?.get(row).to_string(), formula })
    };
    formulas.iter().enumerate().map(output).collect()
}
