//! The user's choice of what a sweep's page draws.

use spikewalk_model::Quantity;
use spikewalk_scenario::{Remedy, quantity_named};
use spikewalk_study::text::quoted;
use spikewalk_study::{Error, Index, Row};
use spikewalk_sweep::Sweep;

/// The rows that a sweep's page draws. The default leaves the choice to the page.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Plotted(Vec<Pattern>);

/// Rows of one name, of one quantity, or of both.
#[derive(Debug, Clone, PartialEq)]
struct Pattern {
    name: Option<String>,
    quantity: Option<Quantity>,
}

impl Plotted {
    /// Reads a choice for this sweep. Each item is a quantity such as `potential`, the name of a neuron, a
    /// population or an output, or one quantity of one name, such as `potential(a)`.
    ///
    /// # Errors
    /// The sweep has no rows for an item.
    pub fn new(items: &[impl AsRef<str>], sweep: &Sweep) -> Result<Self, Error> {
        let read = |item: &str| {
            let mut readings = Pattern::readings(item);
            // A sweep whose first point is invalid has no rows yet to hold an item against.
            let Some(index) = sweep.index() else { return Ok(readings) };
            let is_missing =
                |it: &Pattern| it.quantity.is_some() && Pattern { quantity: None, ..it.clone() }.is_in(index);
            let lacks_quantity = readings.iter().any(is_missing);
            readings.retain(|pattern| pattern.is_in(index));
            if readings.is_empty() { Err(refusal(item, lacks_quantity, index)) } else { Ok(readings) }
        };
        let patterns: Result<Vec<_>, _> = items.iter().map(|item| read(item.as_ref().trim())).collect();
        Ok(Self(patterns?.concat()))
    }

    /// Whether the user has chosen anything.
    pub(super) fn is_given(&self) -> bool {
        !self.0.is_empty()
    }

    /// The place of the first item that stands for a row, if any does.
    pub(super) fn rank(&self, row: &Row) -> Option<usize> {
        self.0.iter().position(|Pattern { name, quantity }| {
            name.as_ref().is_none_or(|name| name == row.name) && quantity.is_none_or(|it| it == row.quantity)
        })
    }
}

impl Pattern {
    /// All that an item may mean. A name may look like a quantity, so there can be several.
    fn readings(item: &str) -> Vec<Self> {
        let of_one =
            item.strip_suffix(')').and_then(|rest| rest.split_once('(')).and_then(|(quantity, name)| {
                Some(Self { name: Some(name.trim().into()), quantity: Some(quantity_named(quantity).ok()?) })
            });
        let of_all = quantity_named(item).ok().map(|quantity| Self { name: None, quantity: Some(quantity) });
        [Self { name: Some(item.into()), quantity: None }].into_iter().chain(of_one).chain(of_all).collect()
    }

    fn is_in(&self, index: &Index) -> bool {
        let Some(name) = &self.name else {
            return self.quantity.is_none_or(|it| index.quantities.contains(&it));
        };
        let owner = index.names.find(name).or_else(|| index.sets.find(name));
        let has_rows = owner.is_some_and(|owner| index.owners.binary_search(&owner).is_ok());
        match self.quantity {
            Some(quantity) => has_rows && index.quantities.contains(&quantity),
            None => has_rows || index.outputs.contains(name),
        }
    }
}

fn refusal(item: &str, lacks_quantity: bool, index: &Index) -> Error {
    let cause = format!("the sweep has no rows of {} to plot", quoted(item));
    if lacks_quantity {
        return Error::bad_setting(cause, Remedy::adjust("add that quantity to", "quantities"));
    }
    let example = format!("{}({})", index.quantities[0], index.name(index.owners[0]));
    let how = format!("name a quantity, a neuron, an output, or one row such as {}, in", quoted(&example));
    Error::bad_setting(cause, Remedy::adjust(how, "plot"))
}
