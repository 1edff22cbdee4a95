//! A user's edge list, read by the column names, labels and filter that `[wiring]` gives.

use crate::{
    Column, Document, Error, Table,
    error::{quote, suggest},
    table::Spot,
};
use spikewalk_model::Names;
use std::sync::Arc;
use unicode_normalization::UnicodeNormalization;

/// The rows of an edge list that pass its filter.
#[derive(Debug, Default)]
pub(super) struct Edges {
    pub(super) kept: Vec<Edge>,
    /// The sum of the weights' magnitudes from each listed neuron.
    pub(super) totals: Vec<f64>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Edge {
    pub(super) from: u32,
    pub(super) to: u32,
    /// Negative to inhibit.
    pub(super) weight: f64,
}

/// Checks that the edge list has the columns that `[wiring]` names, and makes text of its names.
pub(super) fn prepare(document: &mut Document) -> Result<(), Error> {
    let (edges, wiring) = (document.table("edges"), document.table("wiring"));
    if edges.header().len() == 0 {
        let error =
            Error::new("`[wiring]` has no edge list to read", "put `edges = \"FILE.csv\"` at the top");
        let unused = wiring.header().len() + document.table("wiring.keep").header().len() > 0;
        return if unused { Err(wiring.locate(error, Spot::Header(None))) } else { Ok(()) };
    }
    if ["share", "probability", "rate"].iter().filter(|key| wiring.column(key).is_some()).count() != 1 {
        let cause = "`[wiring]` must say in one way what the edges' weights mean";
        let error = Error::new(cause, "give it exactly one of `share`, `probability` and `rate`");
        return Err(if wiring.rows() > 0 { wiring } else { edges }.locate(error, Spot::Header(None)));
    }
    let is_absent = |key: &&str| wiring.column(key).is_none() && edges.column(key).is_none();
    if let Some(key) = ["from", "to"].into_iter().find(is_absent) {
        let remedy =
            format!("give it a header, and name the column under `[wiring]`, as in `{key} = \"NAME\"`");
        let error = Error::new(format!("the edge list has no column `{key}`"), remedy);
        return Err(edges.locate(error, Spot::Header(None)));
    }
    let labels: Vec<String> = document.edge_labels().into_iter().map(str::to_owned).collect();
    for name in &labels {
        document.table("edges").require(name)?;
        for section in ["edges", "wiring.keep"] {
            let column = document.existing_mut(section).and_then(|table| table.column_mut(name));
            if let Some(column) = column.filter(|column| column.first_non_finite().is_none()) {
                column.spell_numbers();
            }
        }
    }
    let edges = document.table("edges");
    for name in ["from", "to"].into_iter().filter_map(|key| document.edge_column(key)) {
        let column = edges.require(name)?;
        if let Some(row) = (0..edges.rows()).find(|&row| column.word(row).is_none()) {
            return Err(edges.missing(row, name));
        }
    }
    check_slips(document)
}

/// Refuses what would quietly give another net than the user means.
fn check_slips(document: &Document) -> Result<(), Error> {
    let edges = document.table("edges");
    let used: Vec<_> = document.edge_labels().into_iter().chain(document.edge_column("weight")).collect();
    for key in ["weight", "sign"].into_iter().filter(|key| document.edge_column(key).is_none()) {
        if let Some(name) = edges.header().find(|name| name.eq_ignore_ascii_case(key) && !used.contains(name))
        {
            let cause = format!("`[wiring]` does not use the column {}", quote(name));
            let remedy = format!("add `{key} = {name:?}` to it, or rename the column to have it ignored");
            return Err(edges.locate(Error::new(cause, remedy), Spot::Header(Some(name))));
        }
    }
    let [from, to] = ["from", "to"].map(|key| document.edge_column(key).unwrap_or(key));
    let (sources, targets) = (edges.require(from)?, edges.require(to)?);
    let holds =
        |column: &Column, row, name| column.text(row).is_some_and(|text| text.eq_ignore_ascii_case(name));
    match (0..edges.rows()).find(|&row| holds(sources, row, from) && holds(targets, row, to)) {
        Some(row) => Err(edges.error(row, from, "this row repeats the header", "delete it")),
        None => Ok(()),
    }
}

/// A name without its case, and with one encoding for each accented or wide letter.
fn fold(name: &str) -> String {
    if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        name.nfkc().flat_map(char::to_lowercase).collect()
    }
}

/// Adds the names that only the edge list has. One that [`fold`]s like another is taken for a slip.
pub(super) fn enlist(document: &Document, neurons: &mut Arc<Names>) -> Result<(), Error> {
    let edges = document.table("edges");
    if edges.rows() == 0 {
        return Ok(());
    }
    let mut folded: Names = neurons.iter().map(fold).collect();
    for end in ["from", "to"].into_iter().filter_map(|key| document.edge_column(key)) {
        for name in edges.require(end)?.vocabulary() {
            if neurons.find(name).is_some() {
                continue;
            }
            if folded.insert(&fold(name)).is_err() {
                let other = neurons.iter().find(|other| fold(other) == fold(name)).unwrap_or("");
                let cause = format!("{} and {} differ only by case or encoding", quote(name), quote(other));
                let remedy = "spell them alike or, if they are two neurons, list both under `[[neurons]]`";
                return Err(edges.blame(Error::new(cause, remedy), end, name));
            }
            let _ = Arc::make_mut(neurons).insert(name);
        }
    }
    Ok(())
}

/// Tells the rows of a column that hold one of some labels, whatever their case.
struct Matcher<'a> {
    column: &'a Column,
    /// For each of the column's words.
    matches: Vec<bool>,
}

impl<'a> Matcher<'a> {
    /// For the labels under `key` in `table`. One that no row has is taken for a slip.
    fn new(column: &'a Column, table: &Table, key: &str) -> Result<Self, Error> {
        let words: Vec<_> = column.vocabulary().map(str::to_lowercase).collect();
        let labels: Vec<_> = table.column(key).into_iter().flat_map(Column::vocabulary).collect();
        if let Some(label) = labels.iter().find(|label| !words.contains(&label.to_lowercase())) {
            let error = Error::new(
                format!("no edge has the label {}", quote(label)),
                suggest(label, column.vocabulary()),
            );
            return Err(table.blame(error, key, label));
        }
        let labels: std::collections::HashSet<_> = labels.into_iter().map(str::to_lowercase).collect();
        Ok(Self { column, matches: words.iter().map(|word| labels.contains(word)).collect() })
    }

    fn holds(&self, row: usize) -> bool {
        self.column.word(row).is_some_and(|word| self.matches[word as usize])
    }
}

/// The column that says which edges inhibit.
struct Signs<'a> {
    name: &'a str,
    inhibitory: Matcher<'a>,
    /// `None` if every other label excites.
    excitatory: Option<Matcher<'a>>,
}

impl<'a> Signs<'a> {
    fn new(document: &'a Document) -> Result<Option<Self>, Error> {
        let wiring = document.table("wiring");
        let has = |key| wiring.column(key).is_some();
        let Some(name) = document.edge_column("sign") else {
            return if has("inhibitory") || has("excitatory") {
                Err(wiring.missing(0, "sign"))
            } else {
                Ok(None)
            };
        };
        if !has("inhibitory") {
            return Err(wiring.missing(0, "inhibitory"));
        }
        let matcher = |key| Matcher::new(document.table("edges").require(name)?, wiring, key);
        let excitatory = has("excitatory").then(|| matcher("excitatory")).transpose()?;
        Ok(Some(Self { name, inhibitory: matcher("inhibitory")?, excitatory }))
    }

    fn apply(&self, weight: f64, edges: &Table, row: usize) -> Result<f64, Error> {
        let inhibits = self.inhibitory.holds(row);
        if self.excitatory.as_ref().is_some_and(|excitatory| excitatory.holds(row) == inhibits) {
            let remedy =
                "list it under exactly one of `excitatory` and `inhibitory`, or leave it out with `keep`";
            Err(edges.error(row, self.name, "this label has no one sign", remedy))
        } else if weight < 0.0 && !inhibits {
            let remedy = "correct one of them, or leave `sign` out to go by the weights";
            Err(edges.error(row, self.name, "the label excites, but the weight is negative", remedy))
        } else {
            Ok(if inhibits { -weight.abs() } else { weight })
        }
    }
}

impl Edges {
    /// Needs the ends to be the indices of listed neurons.
    pub(super) fn new(document: &Document) -> Result<Self, Error> {
        let (table, keep) = (document.table("edges"), document.table("wiring.keep"));
        let [Some(from), Some(to)] = ["from", "to"].map(|key| table.column(document.edge_column(key)?))
        else {
            return Ok(Self::default());
        };
        let filters = keep.header().map(|name| Matcher::new(table.require(name)?, keep, name));
        let filters = filters.collect::<Result<Vec<_>, _>>()?;
        let (signs, weights) = (Signs::new(document)?, document.edge_column("weight"));
        weights.map(|name| table.require(name)).transpose()?;

        let mut edges = Self { kept: Vec::new(), totals: vec![0.0; from.vocabulary().count()] };
        for row in (0..table.rows()).filter(|&row| filters.iter().all(|filter| filter.holds(row))) {
            let weight = weights
                .map_or(Ok(1.0), |name| table.number(row, name)?.ok_or_else(|| table.missing(row, name)))?;
            let weight = signs.as_ref().map_or(Ok(weight), |signs| signs.apply(weight, table, row))?;
            if let (Some(from), Some(to), true) = (from.word(row), to.word(row), weight != 0.0) {
                edges.totals[from as usize] += weight.abs();
                edges.kept.push(Edge { from, to, weight });
            }
        }
        Ok(edges)
    }
}
