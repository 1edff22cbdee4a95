//! What a theory says of a Gelenbe net: each neuron's means, the method behind them, and their error.

use crate::{error::Error, vector::underflow_error};
use spikewalk_model::{
    Quantity,
    gelenbe::{Extension, Neuron},
};
use std::{fmt, sync::Arc};

/// The theory behind one neuron's means.
#[derive(Debug, Clone, PartialEq)]
pub enum Method {
    /// The product form, where it is exact.
    ProductForm,
    /// The Pollaczek–Khinchine mean, for a neuron whose firing intervals are not exponential.
    PollaczekKhinchine,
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
    /// A capacity calls for the exact chain, which failed for this reason.
    Chain(Error),
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Extension { neuron, extension } => {
                write!(f, "neuron {neuron:?} has {}", extension.description())
            }
            Self::Chain(error) => write!(f, "a neuron has a capacity, and {error}"),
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
}

/// What a theory says of one neuron.
#[derive(Debug, Clone, PartialEq)]
pub struct Forecast {
    /// The theory.
    pub method: Method,
    /// The share of time excited.
    pub q: Mean,
    /// The mean potential, negative for a negative neuron; `None` if it grows without bound.
    pub potential: Option<Mean>,
    /// Spikes per unit of time.
    pub firing_rate: Mean,
}

impl Forecast {
    /// The forecast for a neuron that fires at `rate` whenever it is excited, given the mean `magnitude` of
    /// its potential.
    pub(super) fn new(method: Method, neuron: &Neuron, rate: f64, q: Mean, magnitude: Option<Mean>) -> Self {
        // A saturated neuron has a q of exactly 1.
        let q = Mean { value: q.value.min(1.0), error: magnitude.map_or(0.0, |_| q.error) };
        let signed = |mean: Mean| Mean { value: neuron.polarity.sign() * mean.value + 0.0, ..mean };
        Self { method, q, potential: magnitude.map(signed), firing_rate: Mean::new(q.value * rate, q.error) }
    }

    /// Whether the potential grows without bound.
    pub fn saturated(&self) -> bool {
        self.potential.is_none()
    }

    /// The mean of a quantity, if it has one.
    pub fn mean(&self, quantity: Quantity) -> Option<Mean> {
        match quantity {
            Quantity::Q => Some(self.q),
            Quantity::Potential => self.potential,
            Quantity::FiringRate => Some(self.firing_rate),
            Quantity::Frequency | Quantity::Ratio | Quantity::Value => None,
            Quantity::ArrivalRate | Quantity::InhibitionRate | Quantity::RemovalRate => None,
            Quantity::Loss | Quantity::Tail(_) => None,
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
    /// Whether every neuron's method is exact.
    pub fn is_exact(&self) -> bool {
        self.neurons.iter().all(|neuron| neuron.method.is_exact())
    }

    /// Whether the whole net has the product form: at any one instant the potentials are independent, and
    /// P(|k| ≥ level) is q^level for every neuron that is not saturated.
    pub fn is_product_form(&self) -> bool {
        self.neurons.iter().all(|neuron| neuron.method == Method::ProductForm)
    }
}
