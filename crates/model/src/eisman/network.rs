//! A whole Eisman network, checked and grouped into units.

use super::{parts::Parts, unit::Unit};
use crate::{fault::Fault, names::Names};
use std::sync::Arc;

/// A checked network.
#[derive(Debug, Clone)]
pub struct Network {
    parts: Parts,
    units: Vec<Unit>,
    unit_of: Vec<u32>,
    pub(crate) populations: Arc<[crate::Population]>,
}

impl Network {
    /// Checks the parts and groups the neurons into units.
    ///
    /// # Errors
    /// The first part that breaks a rule of the model, such as an axon that leaves a block wrongly.
    pub fn new(parts: Parts) -> Result<Self, Fault> {
        parts.check_values()?;
        let (mut units, unit_of) = parts.group()?;
        parts.wire(&mut units, &unit_of)?;
        Ok(Self { parts, units, unit_of, populations: Arc::default() })
    }

    /// The parts as they were given.
    pub fn parts(&self) -> &Parts {
        &self.parts
    }

    /// The neurons' names.
    pub fn names(&self) -> &Arc<Names> {
        &self.parts.names
    }

    /// The units, in the order of their first neurons.
    pub fn units(&self) -> &[Unit] {
        &self.units
    }

    /// The index of a neuron's unit.
    pub fn unit_of(&self, neuron: u32) -> u32 {
        self.unit_of[neuron as usize]
    }
}
