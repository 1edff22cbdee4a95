//! All that can be worked out from a document before its parameters have values.

use super::{edges::Edges, outputs, roster::Listed, wiring};
use crate::{document::Document, error::Error, sheet::Parsed};
use spikewalk_model::{Names, formula::Formula};

#[derive(Debug)]
pub(crate) struct Plan {
    /// The parsed formulas of each section, in the order of the model's sections.
    pub(super) parsed: Vec<Parsed>,
    pub(super) listed: Listed,
    pub(super) edges: Edges,
    pub(super) outputs: outputs::Outputs,
}

impl Plan {
    /// Checks the document. It also renumbers the words of the columns that refer to neurons, so that each
    /// word is its neuron's index; their cells read the same as before.
    pub(crate) fn new(document: &mut Document, parameters: &Names) -> Result<Self, Error> {
        let mut parsed = Vec::new();
        for section in document.model().sections() {
            parsed.push(match document.existing_mut(section.name) {
                Some(table) => Parsed::new(table, section, parameters)?,
                None => Parsed::default(),
            });
        }
        wiring::check(document)?;
        let listed = Listed::new(document)?;
        let edges = Edges::new(document)?;
        let outputs = outputs::plan(document, parameters, &listed)?;
        Ok(Self { parsed, listed, edges, outputs })
    }

    /// The parameters that the network or an output reads, with repeats.
    pub(crate) fn parameters_read(&self) -> impl Iterator<Item = u32> {
        let Self { parsed, listed: _, edges: _, outputs } = self;
        parsed
            .iter()
            .flat_map(Parsed::formulas)
            .flat_map(Formula::variables)
            .copied()
            .chain(outputs.parameters_read())
    }
}
