//! How the columns of a table reach a net: through its parameters, to its outside rates and its outputs.

use super::formula::{evaluate, require, row, row_mut};
use crate::train::{cells::text, data::Data, schema::Schema};
use ndarray::{Array2, Axis};
use spikewalk_model::{
    Names, Quantity, Reading,
    formula::{Formula, Symbol, is_identifier},
    gelenbe::{Effect, MAX_RATE, MIN_RATE, Network, Polarity},
};
use spikewalk_scenario::{Document, Scenario};
use std::{collections::HashMap, ops::Range};

/// A value that differs from row to row.
#[derive(Debug, Clone, Copy)]
pub(super) enum Variable {
    /// An index among the varying parameters: first the inputs, and then those that depend on them.
    Parameter(usize),
    /// An index into [`Drive::readings`].
    Reading(usize),
}

/// The formulas of a scenario that depend on its inputs. All other parameters have become constants.
#[derive(Debug)]
pub(super) struct Drive {
    inputs: usize,
    /// The parameters that depend on the inputs, each after those that it needs.
    derived: Vec<Formula<usize>>,
    /// The `[limits]` of the varying parameters.
    limits: Vec<(usize, [f64; 2])>,
    /// For each neuron, its outside rates by [`Effect`], where they are given by formulas.
    rates: Vec<[Option<Formula<usize>>; 2]>,
    pub(super) readings: Vec<Reading>,
    pub(super) outputs: Vec<Formula<Variable>>,
}

impl Drive {
    /// `None` if an input reaches anything but outside rates and outputs. `values` are those of all the
    /// parameters, after the overrides in `set`.
    pub(super) fn new(
        scenario: &Scenario,
        schema: &Schema,
        set: &[(String, f64)],
        values: &[(String, f64)],
        net: &Network,
    ) -> Option<Self> {
        let document = scenario.document();
        let constants: HashMap<_, _> = values.iter().map(|(name, value)| (name.as_str(), *value)).collect();
        let parameter = |varying: &Names, name: &str| match varying.find(name) {
            Some(index) => Some(Formula::Variable(index as usize)),
            None => Some(Formula::constant(*constants.get(name)?)),
        };
        let over_parameters = |varying: &Names, text: &str| {
            let mut resolve = |symbol: &Symbol| match symbol {
                Symbol::Name(name) => parameter(varying, name).ok_or(()),
                _ => Err(()),
            };
            text.parse::<Formula>().ok()?.bind(&mut resolve).ok()
        };

        let (mut varying, mut derived) = (Names::default(), Vec::new());
        schema.inputs.iter().try_for_each(|input| varying.insert(&input.parameter).map(drop)).ok()?;
        for name in scenario.parameters_in_order() {
            let is_overridden = varying.find(name).is_some() || set.iter().any(|(other, _)| other == name);
            let Some(text) = document.table("parameters").column(name)?.text(0).filter(|_| !is_overridden)
            else {
                continue;
            };
            let formula = over_parameters(&varying, text)?;
            if !formula.variables().is_empty() {
                varying.insert(name).ok()?;
                derived.push(formula);
            }
        }
        if is_used_elsewhere(document, &varying) {
            return None;
        }

        let mut limits = Vec::new();
        let table = document.table("limits");
        for (index, name) in varying.iter().enumerate().filter(|(_, name)| table.column(name).is_some()) {
            limits.push((index, [table.number(0, name).ok()??, table.number(1, name).ok()??]));
        }

        // The rows of `neurons` are the net's first neurons.
        let mut rates = vec![[None, None]; net.neurons().len()];
        for (key, sign) in [("excitation", Polarity::Positive), ("inhibition", Polarity::Negative)] {
            let Some(column) = document.table("neurons").column(key) else { continue };
            for (index, neuron) in net.neurons().iter().enumerate() {
                let Some(text) = column.text(index) else { continue };
                let effect = if neuron.polarity == sign { Effect::Raise } else { Effect::Lower };
                rates[index][effect as usize] = Some(over_parameters(&varying, text)?);
            }
        }

        let (table, mut readings) = (document.table("outputs"), Vec::new());
        let mut resolve = |symbol: &Symbol| match symbol {
            Symbol::Name(name) => parameter(&varying, name)
                .ok_or(())?
                .bind(&mut |&index| Ok(Formula::Variable(Variable::Parameter(index)))),
            &Symbol::Reading(
                quantity @ (Quantity::Q | Quantity::Potential | Quantity::FiringRate),
                ref name,
            ) => {
                readings.push(Reading { quantity, neuron: net.names().find(name).ok_or(())? });
                Ok(Formula::Variable(Variable::Reading(readings.len() - 1)))
            }
            _ => Err(()),
        };
        let output = |row| text(table, row, "value")?.parse::<Formula>().ok()?.bind(&mut resolve).ok();
        let outputs = (0..table.rows()).map(output).collect::<Option<_>>()?;
        Some(Self { inputs: schema.inputs.len(), derived, limits, rates, readings, outputs })
    }

    /// The varying parameters, by parameter and then by row. A row on which the scenario would refuse one of
    /// them is no longer `ordinary`.
    pub(super) fn parameters(&self, data: &Data, rows: Range<usize>, ordinary: &mut [bool]) -> Array2<f64> {
        let mut parameters = Array2::zeros((self.inputs + self.derived.len(), rows.len()));
        for input in 0..self.inputs {
            data.parameter(input, rows.clone(), row_mut(&mut parameters, input));
        }
        for (index, formula) in (self.inputs..).zip(&self.derived) {
            let (known, rest) = parameters.view_mut().split_at(Axis(0), index);
            let (Some(known), Some(rest)) = (known.into_slice(), rest.into_slice()) else {
                unreachable!("a matrix is stored by rows")
            };
            let (known, values) = (&*known, &mut rest[..rows.len()]);
            evaluate(formula, &|&other| &known[other * rows.len()..][..rows.len()], values);
            require(ordinary, values, f64::is_finite);
        }
        for &(index, [low, high]) in &self.limits {
            require(ordinary, row(&parameters, index), |value| (low..=high).contains(&value));
        }
        parameters
    }

    /// Writes one of a neuron's outside rates on each row, if a formula gives it, and says whether it did.
    /// A row on which the model would refuse that rate is no longer `ordinary`.
    pub(super) fn outside_rate(
        &self,
        neuron: usize,
        effect: Effect,
        parameters: &Array2<f64>,
        rates: &mut [f64],
        ordinary: &mut [bool],
    ) -> bool {
        let Some(formula) = &self.rates[neuron][effect as usize] else { return false };
        evaluate(formula, &|&index| row(parameters, index), rates);
        require(ordinary, rates, |rate| (rate == 0.0) | (MIN_RATE..=MAX_RATE).contains(&rate));
        true
    }
}

/// Whether any cell that [`Drive`] does not follow might use one of these parameters.
///
/// It looks for their names in every key that is not known to be harmless, so it also covers keys that are
/// added to the format later. A mere likeness of names costs only speed.
fn is_used_elsewhere(document: &Document, parameters: &Names) -> bool {
    let is_followed_or_harmless = |section, key| {
        matches!(section, "" | "parameters" | "outputs" | "columns" | "run" | "sweep" | "points")
            || matches!(
                (section, key),
                ("neurons", "name" | "excitation" | "inhibition") | ("synapses", "from" | "to")
            )
    };
    let names_one = |text: &str| {
        let mut words = text.split(|c: char| !is_identifier(&format!("_{c}")));
        words.any(|word| parameters.find(word).is_some())
    };
    document.tables().any(|(section, table)| {
        let mut columns = table.columns().filter(|(key, _)| !is_followed_or_harmless(section, key));
        columns.any(|(_, column)| (0..table.rows()).filter_map(|row| column.text(row)).any(names_one))
    })
}
