//! Why a network was refused, and which of its parts is to blame.

/// A part of a network, by its index in the list that the constructor was given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the variants are the model's own nouns")]
pub enum Part {
    Network,
    Neuron(usize),
    Synapse(usize),
    Input(usize),
    Axon(usize),
}

/// A broken rule of the model. A reader of files turns `part` and `key` into a place.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{cause}; {remedy}")]
pub struct Fault {
    /// The part that breaks the rule.
    pub part: Part,
    /// The scenario key of the offending value, where there is just one.
    pub key: Option<&'static str>,
    /// What is wrong, naming the neuron.
    pub cause: String,
    /// What to change.
    pub remedy: String,
}

impl Fault {
    pub(crate) fn new(part: Part, cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { part, key: None, cause: cause.into(), remedy: remedy.into() }
    }

    pub(crate) fn at(self, key: &'static str) -> Self {
        Self { key: Some(key), ..self }
    }
}
