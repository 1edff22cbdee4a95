//! The `[parameters]` of a scenario, which may be formulas over each other.

use crate::{
    document::Document,
    error::{Error, quote},
    expression::{Bound, bind, evaluate, parameter},
    table::{Cell, Column, Spot, Table},
};
use spikewalk_model::{Names, formula::is_identifier};
use std::ops::RangeInclusive;

/// What depends on one parameter.
#[derive(Debug, Clone, PartialEq)]
pub struct Dependency {
    /// The parameter's position in the scenario's order.
    pub parameter: usize,
    /// Whether the network or an output reads it directly.
    pub read: bool,
    /// Each parameter whose formula reads it, with that formula's derivative by it. The derivative is NaN at a
    /// jump or a kink.
    pub users: Vec<(usize, f64)>,
}

#[derive(Debug)]
pub(crate) struct Parameters {
    pub(crate) names: Names,
    formulas: Vec<Bound>,
    /// Each parameter comes after those that it depends on.
    pub(crate) order: Vec<usize>,
    limits: Vec<(usize, RangeInclusive<f64>)>,
}

impl Parameters {
    pub(crate) fn new(document: &Document) -> Result<Self, Error> {
        let table = document.table("parameters");
        let names: Names = table.header().collect();
        let mut formulas = Vec::new();
        for (name, column) in table.columns() {
            if !is_identifier(name) {
                let remedy = "use letters, digits and `_`, starting with a letter; `pi` is taken";
                let error = Error::new(format!("{} cannot name a parameter", quote(name)), remedy);
                return Err(table.locate(error, Spot::Header(Some(name))));
            }
            let formula = match column.get(0) {
                Cell::Number(number) if column.len() == 1 => Ok(Bound::constant(number)),
                Cell::Text(text) if column.len() == 1 => bind(&text, &names),
                _ => Err(Error::new(
                    format!("{} needs one value", quote(name)),
                    "list several under `[sweep]`",
                )),
            };
            formulas.push(formula.map_err(|error| table.locate(error, Spot::Cell(0, name)))?);
        }
        let order = order(&formulas).map_err(|index| {
            let name = &names[index];
            table.error(
                0,
                name,
                format!("the parameter {} depends on itself", quote(name)),
                "give it a number",
            )
        })?;
        Ok(Self { limits: limits(document.table("limits"), &names)?, names, formulas, order })
    }

    /// What depends on each parameter, users first. `read` lists those that the network or an output reads.
    pub(crate) fn dependencies(
        &self,
        overrides: &[(String, f64)],
        read: impl Iterator<Item = u32>,
        document: &Document,
    ) -> Result<Vec<Dependency>, Error> {
        let values = self.values(overrides, document)?;
        let (mut is_read, mut is_overridden) = (vec![false; values.len()], vec![false; values.len()]);
        read.for_each(|index| is_read[index as usize] = true);
        overrides
            .iter()
            .filter_map(|(name, _)| self.names.find(name))
            .for_each(|index| is_overridden[index as usize] = true);
        let mut users = vec![Vec::new(); values.len()];
        for (user, formula) in self.formulas.iter().enumerate().filter(|(user, _)| !is_overridden[*user]) {
            for &moved in formula.variables() {
                let (_, slope) =
                    formula.differentiate(&|&index| (values[index as usize], f64::from(index == moved)));
                users[moved as usize].push((user, slope));
            }
        }
        let dependency = |&parameter: &usize| Dependency {
            parameter,
            read: is_read[parameter],
            users: std::mem::take(&mut users[parameter]),
        };
        Ok(self.order.iter().rev().map(dependency).collect())
    }

    /// Every parameter's value. An override also changes the parameters that depend on it.
    pub(crate) fn values(&self, overrides: &[(String, f64)], document: &Document) -> Result<Vec<f64>, Error> {
        let mut values = vec![f64::NAN; self.formulas.len()];
        for (name, value) in overrides {
            values[parameter(name, &self.names)? as usize] = *value;
            if !value.is_finite() {
                return Err(Error::new(
                    format!("{} is set to {value}", quote(name)),
                    "give it a finite number",
                ));
            }
        }
        for &index in &self.order {
            if values[index].is_nan() {
                values[index] = evaluate(&self.formulas[index], &values);
            }
            if !values[index].is_finite() {
                let name = &self.names[index];
                let cause = format!("the parameter {} comes to {}", quote(name), values[index]);
                return Err(document.table("parameters").error(0, name, cause, "keep its formula finite"));
            }
        }
        if let Some((index, range)) =
            self.limits.iter().find(|(index, range)| !range.contains(&values[*index]))
        {
            let (name, [value, low, high]) =
                (&self.names[*index], [values[*index], *range.start(), *range.end()].map(Cell::Number));
            let cause = format!("{name} = {value} is outside its range {low} to {high}");
            return Err(document.table("limits").error(0, name, cause, "choose a value within it"));
        }
        Ok(values)
    }
}

fn limits(table: &Table, names: &Names) -> Result<Vec<(usize, RangeInclusive<f64>)>, Error> {
    let limit = |(name, column): (&str, &Column)| {
        let index = parameter(name, names).map_err(|error| table.locate(error, Spot::Header(Some(name))))?;
        match (table.number(0, name)?, table.number(1, name)?, column.len()) {
            (Some(low), Some(high), 2) if low <= high => Ok((index as usize, low..=high)),
            _ => Err(table.error(
                0,
                name,
                "these are not limits",
                format!("write `{name} = [LOWEST, HIGHEST]`"),
            )),
        }
    };
    table.columns().map(limit).collect()
}

/// An order in which each parameter comes after those that it needs (Kahn's algorithm). The error is a
/// parameter that needs itself.
fn order(formulas: &[Bound]) -> Result<Vec<usize>, usize> {
    let needs: Vec<_> = formulas.iter().map(Bound::variables).collect();
    let mut users = vec![Vec::new(); needs.len()];
    for (user, needed) in needs.iter().enumerate() {
        needed.iter().for_each(|&&index| users[index as usize].push(user));
    }
    let mut waiting: Vec<_> = needs.iter().map(Vec::len).collect();
    let mut ready: Vec<_> = (0..needs.len()).filter(|&index| waiting[index] == 0).collect();
    let mut order = Vec::new();
    while let Some(index) = ready.pop() {
        order.push(index);
        for &user in &users[index] {
            waiting[user] -= 1;
            ready.extend((waiting[user] == 0).then_some(user));
        }
    }
    let Some(stuck) = waiting.iter().position(|&count| count > 0) else { return Ok(order) };
    // A parameter that is still waiting is on a cycle, or needs one that is. Following its unmet needs for as
    // many steps as there are parameters is sure to end on the cycle.
    let next = |&at: &usize| needs[at].iter().map(|&&index| index as usize).find(|&index| waiting[index] > 0);
    Err(std::iter::successors(Some(stuck), next).nth(needs.len()).unwrap_or(stuck))
}
