//! Declared outputs: formulas over parameters and the neurons' long-run means.

use super::roster::{Listed, Roster, distinct_names};
use crate::{
    document::Document,
    error::Error,
    expression::{parameter, parse_formula},
    format::Model,
    table::Spot,
};
use spikewalk_model::{
    Names, Output, Quantity, Reading,
    formula::{Formula, Symbol},
};

/// A variable of an output. A neuron keeps its name, as its index may depend on the populations' sizes.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Parameter(u32),
    Reading(Quantity, String),
}

/// Parses the formulas of the outputs, and checks the names in them.
pub(super) fn plan(
    document: &mut Document,
    parameters: &Names,
    listed: &Listed,
) -> Result<Vec<Formula<Term>>, Error> {
    let outputs = distinct_names(document, "outputs")?;
    let quantities: &[_] =
        if document.model() == Model::Gelenbe { &Quantity::GELENBE } else { &Quantity::EISMAN };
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
        Symbol::Reading(quantity, _) if !quantities.contains(quantity) => Err(Error::unknown(
            "quantity",
            quantity.name(),
            quantities.iter().map(|quantity| quantity.name()),
        )),
        Symbol::Reading(quantity, name) => {
            listed.check_neuron(name).map(|()| Formula::Variable(Term::Reading(*quantity, name.clone())))
        }
    };
    let table = document.table("outputs");
    let formula = |row| {
        let text = table.require("value")?.text(row).unwrap_or("");
        let formula = parse_formula(text).and_then(|formula| formula.bind(&mut term));
        formula.map_err(|error| table.locate(error, Spot::Cell(row, "value")))
    };
    (0..table.rows()).map(formula).collect()
}

/// The outputs, with each parameter replaced by its value and each neuron's name by its index.
pub(super) fn bind(
    document: &Document,
    formulas: &[Formula<Term>],
    values: &[f64],
    roster: &Roster,
) -> Result<Vec<Output>, Error> {
    let table = document.table("outputs");
    let output = |(row, formula): (usize, &Formula<Term>)| {
        let formula = formula.bind(&mut |term| match term {
            Term::Parameter(index) => Ok(Formula::constant(values[*index as usize])),
            Term::Reading(quantity, name) => match roster.index(name) {
                Ok(neuron) => Ok(Formula::Variable(Reading { quantity: *quantity, neuron })),
                Err(error) => Err(table.locate(error, Spot::Cell(row, "value"))),
            },
        })?;
        Ok(Output { name: table.require("name")?.get(row).to_string(), formula })
    };
    formulas.iter().enumerate().map(output).collect()
}
