//! An inspection for people, and its sections as CSV.

use super::columns;
use crate::Render;
use spikewalk_analytic::algebra::{Stability, SteadyRatios};
use spikewalk_study::text::{listed, printable, quoted, rounded};
use spikewalk_study::{Algebra, Cell, Exact, Inspection, Section};
use std::io::{self, Write};

/// The most sections in a table. Of more, the largest are shown.
const SHOWN: usize = 30;
/// The most sections named as fed by one.
const FEEDS: usize = 8;

impl Render for Inspection {
    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let loops = self.sections.iter().filter(|section| section.recurrent).count();
        writeln!(out, "model: {}\nneurons: {}", self.model, self.neurons)?;
        if !self.populations.is_empty() {
            let sizes = self.populations.iter().map(|set| format!("{} of {}", quoted(&set.name), set.size));
            writeln!(out, "populations: {}", printable(&first_few(sizes, SHOWN).join(", ")))?;
        }
        writeln!(out, "connections: {}", self.connections)?;
        match loops {
            0 => writeln!(out, "sections: {}, feed-forward", self.sections.len())?,
            _ => writeln!(out, "sections: {}, {loops} recurrent", self.sections.len())?,
        }
        writeln!(out, "layers: {}", self.layers)?;
        if let Some(Algebra { inputs, blocks, rank, height_bounds, .. }) = &self.algebra {
            writeln!(out, "inputs: {inputs}\nblocks: {blocks}")?;
            writeln!(out, "rank: {}\nheight: {height_bounds}", rank.rank_bounds)?;
            if rank.rank.is_none() {
                writeln!(out, "note: the search for the rank ran out of budget, so it has only bounds")?;
            }
        }
        self.notes.iter().try_for_each(|note| writeln!(out, "note: {}", printable(note)))?;
        section_table(self, out)?;
        if let Some(Algebra { neuron, equilibrium, structural, .. }) = &self.algebra {
            let neuron = printable(&quoted(neuron));
            describe(equilibrium, &format!("equilibrium polynomial at {neuron}"), out)?;
            describe(structural, &format!("structural polynomial at {neuron}"), out)?;
        }
        Ok(())
    }

    fn header(&self) -> Vec<String> {
        ["name", "section", "layer", "recurrent", "rank"].map(String::from).into()
    }

    fn rows(&self) -> impl Iterator<Item = impl IntoIterator<Item = Cell<'_>>> {
        self.sections.iter().enumerate().flat_map(|(index, section)| {
            let whole = |number: usize| Cell::Whole(number as i64);
            let rank = section.rank.and_then(|rank| rank.rank).map_or(Cell::Empty, whole);
            let recurrent = Cell::Text(if section.recurrent { "true" } else { "false" });
            let names = section.neurons.iter();
            names.map(move |name| [Cell::Text(name), whole(index), whole(section.layer), recurrent, rank])
        })
    }
}

fn section_table(inspection: &Inspection, out: &mut dyn Write) -> io::Result<()> {
    let mut shown: Vec<_> = inspection.sections.iter().enumerate().collect();
    shown.sort_by_key(|(_, own)| {
        std::cmp::Reverse((own.rank.map(|rank| rank.rank_bounds.high), own.neurons.len()))
    });
    shown.truncate(SHOWN);
    shown.sort_by_key(|&(index, _)| index);
    let feedback = if inspection.algebra.is_some() { "rank" } else { "recurrent" };
    let header = ["section", "layer", feedback, "feeds", "neurons"];
    let rows = shown.iter().map(|&(index, section)| section_cells(section, index));
    writeln!(out, "\n{}", columns(&header, |column| column < 3, rows))?;
    match inspection.sections.len() - shown.len() {
        0 => Ok(()),
        rest => writeln!(out, "and {rest} more sections, which the JSON and the CSV list"),
    }
}

/// At most so many items, and then the number of the rest.
fn first_few(items: impl ExactSizeIterator<Item = String>, most: usize) -> Vec<String> {
    let more = (items.len() > most).then(|| format!("and {} more", items.len() - most));
    items.take(most).chain(more).collect()
}

fn section_cells(section: &Section, index: usize) -> Vec<String> {
    let recurrent = if section.recurrent { "yes" } else { "no" };
    let feedback = section.rank.map_or(recurrent.into(), |rank| rank.rank_bounds.to_string());
    let feeds = first_few(section.feeds.iter().map(u32::to_string), FEEDS);
    let neurons = listed(section.neurons.iter().map(String::as_str)).unwrap_or_default();
    vec![index.to_string(), section.layer.to_string(), feedback, feeds.join(" "), neurons]
}

fn describe(exact: &Exact, title: &str, out: &mut dyn Write) -> io::Result<()> {
    match exact {
        Exact::Found(ratios) => describe_ratios(ratios, title, None, out),
        Exact::Symbolic(ratios) => describe_ratios(ratios, title, Some("at the scenario's inputs:"), out),
        Exact::Refused { refused } => writeln!(out, "\n{title}: not computed, because {refused}"),
    }
}

fn describe_ratios(
    ratios: &SteadyRatios<impl ToString>,
    title: &str,
    heading: Option<&str>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let polynomial = ratios.polynomial.as_ref().map_or("undefined".into(), ToString::to_string);
    writeln!(out, "\n{title}: {}", printable(&polynomial))?;
    heading.iter().try_for_each(|heading| writeln!(out, "{heading}"))?;
    for root in &ratios.roots {
        let stability = root.stability.map_or("not an equilibrium", Stability::name);
        writeln!(out, "  ratio {}: {stability}", rounded(root.ratio, 10))?;
    }
    if let Some(stability) = ratios.saturated {
        writeln!(out, "  frequency 1, which has no ratio: {}", stability.name())?;
    }
    if ratios.continuum {
        writeln!(out, "  some equilibria are not isolated points, and no polynomial describes those")?;
    }
    Ok(())
}
