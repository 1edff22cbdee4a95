//! Turns a document into a network, in two stages.
//!
//! A [`Plan`] holds all that can be checked and parsed before the parameters have values, and is made once.
//! An `Assembly` then reads the tables at one set of values, as often as a sweep needs.

mod assembly;
mod distributions;
mod edges;
mod eisman;
mod gelenbe;
mod outputs;
mod plan;
mod roster;
mod rounding;
mod rules;
mod synapses;
mod wiring;

pub(crate) use plan::Plan;
pub use roster::MAX_NEURONS;
pub use rules::MAX_CONNECTIONS;

use crate::{document::Document, error::Error, format::Model};
use spikewalk_model::{Network, Output, Population, Sets};

/// The network and the outputs of a document, with its parameters at `values`.
pub(crate) fn assemble(
    document: &Document,
    plan: &Plan,
    values: &[f64],
) -> Result<(Network, Vec<Output>), Error> {
    let assembly = assembly::Assembly::new(document, plan, values)?;
    let network = match document.model() {
        Model::Gelenbe => Network::Gelenbe(assembly.gelenbe()?),
        Model::Eisman => Network::Eisman(assembly.eisman()?),
    };
    let named = plan.listed.populations.iter().zip(assembly.populations());
    let populations: Vec<_> =
        named.map(|(name, members)| Population { name: name.into(), members }).collect();
    let network = network.with_populations(populations);
    let outputs = outputs::bind(document, &plan.outputs, values, &assembly.roster, &Sets::of(&network))?;
    Ok((network, outputs))
}
