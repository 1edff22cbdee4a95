//! A user's edge list, read by the column names, labels and filter that `[wiring]` gives.

use crate::{
    document::Document,
    error::{Error, quote, suggest},
    spelling::{composed, spelling_key},
    table::{Column, Table},
};
use std::collections::{HashMap, HashSet};

/// The edges of a list that pass its filter. An undirected edge is here once for each direction.
#[derive(Debug, Default)]
pub(super) struct Edges {
    pub(super) kept: Vec<Edge>,
    /// For each listed neuron, the sum of the magnitudes of the weights from it.
    pub(super) totals: Vec<f64>,
    /// Whether some edge goes both ways because of its `Type`, and not because `[wiring]` says so.
    pub(super) is_undirected_by_type: bool,
    /// What a reader of the results should know about how the list was read.
    pub(super) notes: Vec<String>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Edge {
    pub(super) from: u32,
    pub(super) to: u32,
    /// Negative to inhibit.
    pub(super) weight: f64,
}

impl Edges {
    /// The words of the two columns of ends must already be the indices of listed neurons.
    pub(super) fn new(document: &Document) -> Result<Self, Error> {
        let (table, keep) = (document.table("edges"), document.table("wiring.keep"));
        let [Some(from), Some(to)] = document.edge_ends().map(|name| table.column(name)) else {
            return Ok(Self::default());
        };
        let filters = keep.header().map(|name| Matcher::for_key(table, name, keep, name));
        let filters = filters.collect::<Result<Vec<_>, _>>()?;
        let (signs, weights) = (Signs::new(document)?, document.edge_column("weight"));
        // The usual column has a finite number in every row, and then needs no checks.
        let numbers = weights.map(|name| table.require(name)).transpose()?;
        let numbers = numbers.and_then(|column| column.finite_numbers(table.rows()));
        let directions = Directions::new(document)?;

        let mut edges = Self { totals: vec![0.0; from.vocabulary().count()], ..Self::default() };
        for row in (0..table.rows()).filter(|&row| filters.iter().all(|filter| filter.holds(row))) {
            let weight = match (numbers, weights) {
                (Some(numbers), _) => numbers[row],
                (None, Some(name)) => table.number(row, name)?.ok_or_else(|| table.missing(row, name))?,
                (None, None) => 1.0,
            };
            let weight = signs.as_ref().map_or(Ok(weight), |signs| signs.apply(weight, table, row))?;
            if let (Some(from), Some(to), true) = (from.word(row), to.word(row), weight != 0.0) {
                edges.add(Edge { from, to, weight });
                if from != to && directions.goes_both_ways(row) {
                    edges.add(Edge { from: to, to: from, weight });
                    edges.is_undirected_by_type = matches!(directions, Directions::ByType(_));
                }
            }
        }
        edges.notes.extend(unused_third_column(document));
        Ok(edges)
    }

    fn add(&mut self, edge: Edge) {
        self.totals[edge.from as usize] += edge.weight.abs();
        self.kept.push(edge);
    }
}

/// In a list without a header, numbers after the two ends are usually weights, though they may be times.
fn unused_third_column(document: &Document) -> Option<String> {
    let is_unused = document.wiring_switch("header") == Some(false)
        && document.edge_column("weight").is_none()
        && document.unused_edge_columns().any(|name| name == "3");
    document.table("edges").column("3").filter(|_| is_unused)?.number(0)?;
    Some(
        "the numbers in column 3 of the edge list are not used; if they are weights, put `weight = 3` under \
         `[wiring]`"
            .into(),
    )
}

/// A label as it is compared: without its case, and with one encoding for each accented letter.
fn comparable(label: &str) -> String {
    composed(label).to_lowercase()
}

/// Tells which rows of a column hold one of some labels.
struct Matcher<'a> {
    column: &'a Column,
    /// For each of the column's words, whether it is one of the labels.
    matches: Vec<bool>,
}

impl<'a> Matcher<'a> {
    /// For the labels that `settings` lists under `key`, in the column `name` of `edges`.
    ///
    /// A label that no row has is refused as a slip. So is a row whose label only just misses one, as
    /// `Send.` misses `Send`: it would be dropped, or get the wrong sign, in silence.
    fn for_key(edges: &'a Table, name: &str, settings: &Table, key: &str) -> Result<Self, Error> {
        let column = edges.require(name)?;
        let labels: Vec<_> = settings.column(key).into_iter().flat_map(Column::vocabulary).collect();
        let words: Vec<_> = column.vocabulary().map(comparable).collect();
        if let Some(label) = labels.iter().find(|label| !words.contains(&comparable(label))) {
            let cause = format!("no edge has the label {}", quote(label));
            return Err(settings.blame(Error::new(cause, suggest(label, column.vocabulary())), key, label));
        }
        let sought: HashSet<_> = labels.iter().map(|label| comparable(label)).collect();
        let matches: Vec<_> = words.iter().map(|word| sought.contains(word)).collect();

        let by_spelling: HashMap<_, _> = labels.iter().map(|label| (spelling_key(label), label)).collect();
        for (word, _) in column.vocabulary().zip(&matches).filter(|(_, matches)| !**matches) {
            if let Some(label) = by_spelling.get(&spelling_key(word)) {
                let cause =
                    format!("the label {} is almost {}, which `[wiring]` lists", quote(word), quote(label));
                let remedy = "spell them alike or, if they mean different things, give this one a clearly different name";
                return Err(edges.blame(Error::new(cause, remedy), name, word));
            }
        }
        Ok(Self { column, matches })
    }

    fn holds(&self, row: usize) -> bool {
        self.column.word(row).is_some_and(|word| self.matches[word as usize])
    }
}

/// Which edges go both ways.
enum Directions<'a> {
    /// All of them, or none.
    Uniform { undirected: bool },
    /// Those whose `Type` is `Undirected`, as Gephi writes it.
    ByType(Matcher<'a>),
}

impl<'a> Directions<'a> {
    fn new(document: &'a Document) -> Result<Self, Error> {
        let (edges, stated) = (document.table("edges"), document.wiring_switch("undirected"));
        let is_undirected = |label: &str| spelling_key(label) == "undirected";
        let types = edges.columns().filter(|(name, _)| name.eq_ignore_ascii_case("type"));
        let mut types = types.filter(|(_, column)| column.vocabulary().any(is_undirected));
        let (None, Some((name, column))) = (stated, types.next()) else {
            return Ok(Self::Uniform { undirected: stated.unwrap_or(false) });
        };
        let is_known = |label: &str| is_undirected(label) || spelling_key(label) == "directed";
        if let Some(other) = column.vocabulary().find(|label| !is_known(label)) {
            let cause =
                format!("some edges are `Undirected`, and it is not clear whether {} is", quote(other));
            let remedy =
                "write `Directed` or `Undirected`, or decide for all with `undirected` under `[wiring]`";
            return Err(edges.blame(Error::new(cause, remedy), name, other));
        }
        Ok(Self::ByType(Matcher { column, matches: column.vocabulary().map(is_undirected).collect() }))
    }

    fn goes_both_ways(&self, row: usize) -> bool {
        match self {
            Self::Uniform { undirected } => *undirected,
            Self::ByType(matcher) => matcher.holds(row),
        }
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
    /// `None` if `[wiring]` names no such column.
    fn new(document: &'a Document) -> Result<Option<Self>, Error> {
        let wiring = document.table("wiring");
        let has = |key| wiring.column(key).is_some();
        let Some(name) = document.edge_column("sign") else {
            let has_labels = has("inhibitory") || has("excitatory");
            return if has_labels { Err(wiring.missing(0, "sign")) } else { Ok(None) };
        };
        if !has("inhibitory") {
            return Err(wiring.missing(0, "inhibitory"));
        }
        let matcher = |key| Matcher::for_key(document.table("edges"), name, wiring, key);
        let excitatory = has("excitatory").then(|| matcher("excitatory")).transpose()?;
        Ok(Some(Self { name, inhibitory: matcher("inhibitory")?, excitatory }))
    }

    /// The weight of a row, with the sign of its label.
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
