//! The structure of a net: its size, sections and feedback, and an Eisman neuron's polynomials.

use crate::model::{Network, Population, eisman};
use crate::scenario::{self, Model};
use crate::{Error, Instance, Remedy};
use serde::Serialize;
use spikewalk_analytic::algebra::{Refusal, SteadyRatios, SymbolicPolynomial};
use spikewalk_analytic::structure::{Bounds, Feedback, Graph, Sections};

/// What to inspect.
#[derive(Debug, Clone, Default, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct InspectOptions {
    /// The Eisman neuron whose polynomials are given (default: the last)
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub neuron: Option<String>,
    /// Give the equilibrium polynomial over the inputs, and not at their values in the scenario
    #[cfg_attr(feature = "clap", arg(long))]
    pub symbolic: bool,
}

/// The result of [`inspect`].
#[derive(Debug, Clone, Serialize)]
pub struct Inspection {
    /// The kind of neuron, as a scenario names it.
    pub model: &'static str,
    /// How many neurons there are.
    pub neurons: usize,
    /// The populations, if there are any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub populations: Vec<PopulationSize>,
    /// How many axons there are, or how many synapses of one sign and triggers.
    pub connections: usize,
    /// Whether a signal can return to any neuron.
    pub recurrent: bool,
    /// The most sections on one path.
    pub layers: usize,
    /// What a reader should know about the net itself.
    pub notes: Vec<String>,
    /// What only an Eisman net has.
    #[serde(flatten)]
    pub algebra: Option<Algebra>,
    /// The strongly connected sections. Each feeds only later ones.
    pub sections: Vec<Section>,
}

/// A population in an [`Inspection`].
#[derive(Debug, Clone, Serialize)]
pub struct PopulationSize {
    /// Its name.
    pub name: String,
    /// How many members it has.
    pub size: usize,
}

/// A largest set of neurons that all reach one another, or a neuron or block that is in no loop.
#[derive(Debug, Clone, Serialize)]
pub struct Section {
    /// Its neurons.
    pub neurons: Vec<String>,
    /// The most sections on a path that ends with this one.
    pub layer: usize,
    /// Whether it holds a loop.
    pub recurrent: bool,
    /// Its own circular-feedback rank, in an Eisman net.
    #[serde(flatten)]
    pub rank: Option<Rank>,
    /// The sections that it feeds, by their place in the list, from 0.
    pub feeds: Vec<u32>,
}

/// A circular-feedback rank.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Rank {
    /// `None` if the search for it ran out of budget.
    pub rank: Option<usize>,
    /// What is known in any case.
    pub rank_bounds: Bounds,
}

impl From<Bounds> for Rank {
    fn from(rank_bounds: Bounds) -> Self {
        Self { rank: rank_bounds.exact(), rank_bounds }
    }
}

/// The measures of Eisman's paper.
#[derive(Debug, Clone, Serialize)]
pub struct Algebra {
    /// How many outside inputs there are.
    pub inputs: usize,
    /// How many synchronized blocks there are.
    pub blocks: usize,
    /// The highest rank of a section.
    #[serde(flatten)]
    pub rank: Rank,
    /// The most sections of that rank on one path; `None` if unknown ranks leave it open.
    pub height: Option<usize>,
    /// What is known of it in any case.
    pub height_bounds: Bounds,
    /// The neuron at which the polynomials are taken.
    pub neuron: String,
    /// The equilibrium polynomial: at the scenario's inputs, or over all inputs if that was asked for.
    pub equilibrium: Exact,
    /// The structural polynomial, with every input silent.
    pub structural: Exact,
}

/// A polynomial with its roots, unless the net is too large for one.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Exact {
    /// The answer.
    Found(SteadyRatios),
    /// The answer, with a polynomial whose coefficients are functions of the inputs.
    Symbolic(SteadyRatios<SymbolicPolynomial>),
    /// No answer.
    Refused {
        /// The limit that was met.
        refused: String,
    },
}

impl From<Refusal> for Exact {
    fn from(refusal: Refusal) -> Self {
        Self::Refused { refused: refusal.to_string() }
    }
}

/// Describes a net's structure. The work is linear in its size, plus a fixed budget for an Eisman
/// net's rank and polynomials.
///
/// # Errors
/// The chosen neuron does not exist, or is Gelenbe's.
pub fn inspect(instance: &Instance, options: &InspectOptions) -> Result<Inspection, Error> {
    let network = &instance.network;
    let graph = graph(network);
    let sections = graph.sections();
    let mut listed = list(network, &sections);
    let (model, connections, algebra) = match network {
        Network::Gelenbe(_) if options.neuron.is_some() || options.symbolic => {
            let remedy = Remedy::adjust("leave out", if options.symbolic { "symbolic" } else { "neuron" });
            return Err(Error::unsupported("only an Eisman neuron has polynomials", remedy));
        }
        Network::Gelenbe(net) => {
            let triggers = net.neurons().iter().flat_map(|neuron| neuron.features().all_triggers());
            let triggers = triggers.filter(|trigger| trigger.probability > 0.0).count();
            (Model::Gelenbe, net.synapse_count() + triggers, None)
        }
        Network::Eisman(net) => {
            let (neuron, feedback) = (chosen(net, options)?, Feedback::of(&sections));
            listed.iter_mut().zip(&feedback.ranks).for_each(|(own, &rank)| own.rank = Some(rank.into()));
            (
                Model::Eisman,
                net.parts().axons.len(),
                Some(Algebra::of(net, neuron, options.symbolic, &feedback)),
            )
        }
    };
    let size = |set: &Population| PopulationSize { name: set.name.clone(), size: set.members.len() };
    Ok(Inspection {
        model: model.name(),
        neurons: network.names().len(),
        populations: network.populations().iter().map(size).collect(),
        connections,
        recurrent: listed.iter().any(|section| section.recurrent),
        layers: listed.iter().map(|section| section.layer).max().unwrap_or(0),
        notes: instance.notes(),
        algebra,
        sections: listed,
    })
}

/// A net's wiring. A vertex is a Gelenbe neuron, or an Eisman neuron or block.
pub fn graph(network: &Network) -> Graph {
    match network {
        Network::Gelenbe(net) => Graph::of_neurons(net),
        Network::Eisman(net) => Graph::of_units(net),
    }
}

/// The neurons at a vertex of the [`graph`].
pub fn neurons_at<'a>(network: &'a Network, vertex: &'a u32) -> &'a [u32] {
    match network {
        Network::Gelenbe(_) => std::slice::from_ref(vertex),
        Network::Eisman(net) => &net.units()[*vertex as usize].members,
    }
}

fn list(network: &Network, sections: &Sections) -> Vec<Section> {
    let section = |(index, layer): (usize, usize)| {
        let neurons = sections.members[index].iter().flat_map(|vertex| neurons_at(network, vertex));
        let neurons = neurons.map(|&neuron| network.names()[neuron as usize].to_owned()).collect();
        Section { neurons, layer, recurrent: sections.is_recurrent(index), rank: None, feeds: Vec::new() }
    };
    let mut listed: Vec<_> = sections.layers().into_iter().enumerate().map(section).collect();
    sections.links.iter().for_each(|&(from, to)| listed[from as usize].feeds.push(to));
    listed
}

fn chosen(net: &eisman::Network, options: &InspectOptions) -> Result<u32, scenario::Error> {
    let names = net.names();
    let Some(name) = &options.neuron else { return Ok(names.len() as u32 - 1) };
    names.find(name).ok_or_else(|| scenario::Error::unknown("neuron", name, names.iter()))
}

impl Algebra {
    fn of(net: &eisman::Network, neuron: u32, symbolic: bool, feedback: &Feedback) -> Self {
        let inputs = net.parts().inputs.len();
        let structural = SteadyRatios::structural(net, neuron).map_or_else(Exact::from, Exact::Found);
        let equilibrium = match (inputs, symbolic) {
            (0, _) => structural.clone(),
            (_, true) => SteadyRatios::symbolic(net, neuron).map_or_else(Exact::from, Exact::Symbolic),
            (_, false) => SteadyRatios::at_inputs(net, neuron).map_or_else(Exact::from, Exact::Found),
        };
        Self {
            inputs,
            blocks: net.units().iter().filter(|unit| unit.block.is_some()).count(),
            rank: feedback.rank.into(),
            height: feedback.height.exact(),
            height_bounds: feedback.height,
            neuron: net.names()[neuron as usize].to_owned(),
            equilibrium,
            structural,
        }
    }
}
