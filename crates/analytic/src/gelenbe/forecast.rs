//! What a theory says of a Gelenbe net: each neuron's means, the method behind them, and their error.

use super::request::Request;
use crate::{error::Error, vector::underflow_error};
use spikewalk_model::{
    Quantity, Reading,
    gelenbe::{Extension, Network, Neuron},
};
use std::{fmt, sync::Arc};

/// The theory behind one neuron's means.
#[derive(Debug, Clone, PartialEq)]
pub enum Method {
    /// The product form, where it is exact.
    ProductForm,
    /// The Pollaczek–Khinchine mean, for a neuron whose firing intervals are not exponential.
    PollaczekKhinchine,
    /// The chain that a single queue forms at the ticks of its one clock that is not exponential.
    EmbeddedChain,
    /// The product form of a closed net.
    GordonNewell,
    /// The Markov chain of the neuron and of those that it depends on.
    ExactChain {
        /// The number of its states.
        states: usize,
    },
    /// That chain, cut off at lower potentials than full accuracy needs, because of the limits on its size.
    TruncatedChain {
        /// The number of its states.
        states: usize,
    },
    /// The product form, where it is not exact.
    Approximation {
        /// Why no exact theory applies.
        reason: Arc<Obstacle>,
    },
}

impl Method {
    /// Whether a simulation must agree with it.
    pub fn is_exact(&self) -> bool {
        match self {
            Self::ProductForm | Self::PollaczekKhinchine | Self::ExactChain { .. } => true,
            Self::EmbeddedChain | Self::GordonNewell => true,
            Self::TruncatedChain { .. } | Self::Approximation { .. } => false,
        }
    }
}

/// What keeps a neuron from having an exact theory. It lies at that neuron or upstream of it.
#[derive(Debug, Clone, PartialEq)]
pub enum Obstacle {
    /// A neuron has something that neither the product form nor a Markov chain covers.
    Extension {
        /// That neuron's name.
        neuron: String,
        /// What it has.
        extension: Extension,
    },
    /// The exact chain was called for, and failed.
    Chain {
        /// What calls for it; `None` if units are caught, here or downstream.
        extension: Option<Extension>,
        /// Why it failed.
        cause: Error,
    },
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Extension { neuron, extension } => {
                write!(f, "neuron {neuron:?} has {}", extension.description())
            }
            Self::Chain { extension: Some(Extension::Servers), cause } => {
                write!(f, "a neuron with several servers is inhibited, and {cause}")
            }
            Self::Chain { extension: Some(extension), cause } => {
                write!(f, "a neuron has {}, and {cause}", extension.description())
            }
            Self::Chain { extension: None, cause } => write!(f, "units can be caught for ever, and {cause}"),
        }
    }
}

/// A computed mean.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mean {
    /// Its value. One that is too small for floating point is 0.
    pub value: f64,
    /// An estimate of its relative error from rounding, iteration and truncation. That says nothing of how
    /// far an approximation is from the truth.
    pub error: f64,
}

impl Mean {
    pub(crate) fn new(value: f64, error: f64) -> Self {
        // Adding zero turns −0 into 0.
        Self { value: value + 0.0, error: error + underflow_error(value) }
    }

    pub(super) fn times(self, factor: f64) -> Self {
        Self::new(self.value * factor, self.error)
    }
}

/// What comes to a neuron and what is taken from it, per unit of time.
#[derive(Debug, Clone, Copy)]
pub(super) struct Flows {
    /// The units that come to raise it.
    pub(super) arriving: f64,
    /// The signals that come to lower it.
    pub(super) lowering: f64,
    /// The units that those remove or move.
    pub(super) removed: f64,
    /// The share of the arriving units that are lost.
    pub(super) loss: f64,
}

impl Flows {
    /// The flow that is requested, with this relative error; `None` for a tail.
    pub(super) fn answer(&self, request: Request, error: f64) -> Option<Mean> {
        let value = match request {
            Request::ArrivalRate => self.arriving,
            Request::InhibitionRate => self.lowering,
            Request::RemovalRate => self.removed,
            Request::Loss => self.loss,
            Request::Tail(_) | Request::GroupTail(_) => return None,
        };
        Some(Mean::new(value, error))
    }
}

/// What a theory says of one neuron.
#[derive(Debug, Clone, PartialEq)]
pub struct Forecast {
    /// The theory.
    pub method: Method,
    /// The share of time excited. For a member of a group it is the mean share of the group's units that it holds.
    pub q: Mean,
    /// The mean potential, negative for a negative neuron; `None` if it grows without bound.
    pub potential: Option<Mean>,
    /// Spikes per unit of time.
    pub firing_rate: Mean,
    /// The flows and tails that were requested.
    answers: Box<[(Request, Mean)]>,
}

impl Forecast {
    /// The forecast for a neuron, given the mean `magnitude` of its potential.
    pub(super) fn new(
        method: Method,
        neuron: &Neuron,
        q: Mean,
        magnitude: Option<Mean>,
        firing_rate: Mean,
    ) -> Self {
        let q = Mean { value: q.value.min(1.0), ..q };
        let signed = |mean: Mean| Mean { value: neuron.polarity.sign() * mean.value + 0.0, ..mean };
        Self { method, q, potential: magnitude.map(signed), firing_rate, answers: Box::default() }
    }

    /// The same forecast with an `answer` to each of the `requests` that has one.
    pub(super) fn answering(
        self,
        requests: impl Iterator<Item = Request>,
        mut answer: impl FnMut(Request) -> Option<Mean>,
    ) -> Self {
        Self { answers: requests.filter_map(|request| Some((request, answer(request)?))).collect(), ..self }
    }

    fn answer(&self, request: Request) -> Option<Mean> {
        self.answers.iter().find(|answer| answer.0 == request).map(|answer| answer.1)
    }

    /// Whether the potential grows without bound.
    pub fn saturated(&self) -> bool {
        self.potential.is_none()
    }

    /// The mean of a quantity, if it has one. A flow or a tail has one only if it was requested.
    pub fn mean(&self, quantity: Quantity) -> Option<Mean> {
        match quantity {
            Quantity::Q => Some(self.q),
            Quantity::Potential => self.potential,
            Quantity::FiringRate => Some(self.firing_rate),
            other => self.answer(Request::of(other)?),
        }
    }
}

/// What the theory says of a net. A neuron's law depends only on what lies upstream of it, so each neuron has
/// a method of its own.
#[derive(Debug, Clone, PartialEq)]
pub struct Prediction {
    /// Each neuron's means.
    pub neurons: Vec<Forecast>,
}

impl Prediction {
    /// The mean of a reading, which may be the tail of a group: see [`Requests::new`](super::Requests::new).
    pub fn mean(&self, net: &Network, reading: Reading) -> Option<Mean> {
        match Request::locate(net, reading) {
            Some((neuron, request)) => self.neurons[neuron as usize].answer(request),
            None => self.neurons.get(reading.neuron as usize)?.mean(reading.quantity),
        }
    }

    /// Whether every neuron's method is exact.
    pub fn is_exact(&self) -> bool {
        self.neurons.iter().all(|neuron| neuron.method.is_exact())
    }

    /// Whether the whole net has the open product form. At any one instant the potentials of lone neurons and the
    /// totals of groups are then independent, and they are geometric unless there are several servers.
    pub fn is_product_form(&self) -> bool {
        self.neurons.iter().all(|neuron| neuron.method == Method::ProductForm)
    }
}
