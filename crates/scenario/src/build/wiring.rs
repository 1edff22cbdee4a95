//! Checks an edge list against its `[wiring]`, and collects the neurons that it names.

use crate::{
    document::{Document, with_wiring_remedy},
    error::{Error, quote},
    table::{Column, HeaderRow, Origin, Spot, is_usual_end, spreadsheet_error},
};
use spikewalk_model::Names;
use std::sync::Arc;
use unicode_normalization::UnicodeNormalization;

/// Checks that the edge list has the columns that `[wiring]` names, and makes text of its names and labels.
pub(super) fn check(document: &mut Document) -> Result<(), Error> {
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
    for (key, name) in ["from", "to"].into_iter().zip(document.edge_ends()) {
        if wiring.column(key).is_none() && edges.column(name).is_none() {
            let remedy = format!(
                "name the column under `[wiring]`, as in `{key} = \"NAME\"`, or put `header = false` there if \
                 the list has no header"
            );
            let error = Error::new(format!("the edge list has no column `{name}`"), remedy);
            return Err(edges.locate(error, Spot::Header(None)));
        }
    }
    let labels: Vec<String> = document.edge_labels().into_iter().map(str::to_owned).collect();
    for name in &labels {
        document.table("edges").require(name)?;
        for section in ["edges", "wiring.keep"] {
            document.existing_mut(section).map_or(Ok(()), |table| table.spell_names(name))?;
        }
    }
    let edges = document.table("edges");
    for (end, name) in ["source", "target"].into_iter().zip(document.edge_ends()) {
        let column = edges.require(name)?;
        if let Some(row) = (0..edges.rows()).find(|&row| column.word(row).is_none()) {
            let remedy =
                "give it one or, if the row is a title, start it with `# ` and put it above the table";
            return Err(edges.error(row, name, format!("this edge has no {end}"), remedy));
        }
    }
    check_unread_weights(document)?;
    check_header(document)
}

/// Refuses weights or signs that the list holds and `[wiring]` would ignore in silence.
fn check_unread_weights(document: &Document) -> Result<(), Error> {
    let edges = document.table("edges");
    for (name, column) in edges.columns() {
        if let Some(dict) =
            column.vocabulary().find(|cell| cell.starts_with('{') && cell.contains("'weight':"))
        {
            let remedy =
                "save the list with `write_weighted_edgelist` of networkx, which gives them a column";
            return Err(edges.blame(Error::new("the weights stand inside Python dicts", remedy), name, dict));
        }
    }
    for key in ["weight", "sign"].into_iter().filter(|key| document.edge_column(key).is_none()) {
        if let Some(name) = document.unused_edge_columns().find(|name| name.eq_ignore_ascii_case(key)) {
            let cause = format!("`[wiring]` does not use the column {}", quote(name));
            let remedy = format!("add `{key} = {name:?}` to it, or rename the column to have it ignored");
            return Err(edges.locate(Error::new(cause, remedy), Spot::Header(Some(name))));
        }
    }
    Ok(())
}

/// Refuses an edge that was taken for the header, and a header that would be taken for an edge.
fn check_header(document: &Document) -> Result<(), Error> {
    let (edges, [from, to]) = (document.table("edges"), document.edge_ends());
    let ends = [edges.require(from)?, edges.require(to)?];
    let header = HeaderRow::from(document.wiring_switch("header"));
    if header == HeaderRow::Absent {
        if ends.iter().all(|column| column.text(0).is_some_and(is_usual_end)) {
            return Err(edges.error(0, from, "this row looks like a header", "leave out `header = false`"));
        }
        return Ok(());
    }
    let holds =
        |column: &Column, row, name| column.text(row).is_some_and(|text| text.eq_ignore_ascii_case(name));
    if let Some(row) = (0..edges.rows()).find(|&row| holds(ends[0], row, from) && holds(ends[1], row, to)) {
        return Err(edges.error(row, from, "this row repeats the header", "delete it"));
    }
    let names_a_neuron =
        |name| !is_usual_end(name) && ends.iter().any(|column| column.row_of(name).is_some());
    if header == HeaderRow::Unstated
        && matches!(edges.origin, Origin::Csv(_))
        && [from, to].into_iter().any(names_a_neuron)
    {
        return Err(with_wiring_remedy(edges.header_looks_like_data()));
    }
    Ok(())
}

/// A name without what tools change by accident: its case, the encoding of its accented or wide letters, and
/// the `.0` that a whole number gains in a column of floats.
fn fold(name: &str) -> String {
    let whole_number = name.strip_suffix(".0").filter(|digits| digits.parse::<i64>().is_ok());
    let name = whole_number.unwrap_or(name);
    if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        name.nfkc().flat_map(char::to_lowercase).collect()
    }
}

/// Whether a name is a long number that lost digits on its way to the file, as `1.23457E+17` has.
fn is_shortened_number(name: &str) -> bool {
    /// Spreadsheets switch to an exponent from this size on.
    const LEAST_SHORTENED: f64 = 1e11;
    (name.contains("E+") || name.contains("e+"))
        && name.replace(',', ".").parse::<f64>().is_ok_and(|number| number >= LEAST_SHORTENED)
}

/// Adds to `neurons` the names that only the edge list has. No list of neurons guards these against slips,
/// so a name that would split one neuron in two, or merge two into one, is refused.
pub(super) fn add_neurons(document: &Document, neurons: &mut Arc<Names>) -> Result<(), Error> {
    let edges = document.table("edges");
    if edges.rows() == 0 {
        return Ok(());
    }
    let mut folded: Names = neurons.iter().map(fold).collect();
    for end in document.edge_ends() {
        for name in edges.require(end)?.vocabulary() {
            if neurons.find(name).is_some() {
                continue;
            }
            if let Some(error) = spreadsheet_error(name) {
                return Err(edges.blame(error, end, name));
            }
            if is_shortened_number(name) {
                let cause = format!("the name {} is a long number that may have lost digits", quote(name));
                let remedy = "save the names as text, so that different neurons do not become one";
                return Err(edges.blame(Error::new(cause, remedy), end, name));
            }
            if folded.insert(&fold(name)).is_err() {
                let other = neurons.iter().find(|other| fold(other) == fold(name)).unwrap_or("");
                let how =
                    if name.ends_with(".0") == other.ends_with(".0") { "case or encoding" } else { "`.0`" };
                let cause = format!("{} and {} differ only by {how}", quote(name), quote(other));
                let remedy = "spell them alike or, if they are two neurons, list both under `[[neurons]]`";
                return Err(edges.blame(Error::new(cause, remedy), end, name));
            }
            let _ = Arc::make_mut(neurons).insert(name);
        }
    }
    Ok(())
}
