//! One net, ready to be simulated or solved.

use crate::{error::Error, settings::Settings};
use spikewalk_model::{Network, Output};
use std::{borrow::Cow, ops::Deref};

/// One net with its outputs: a [`Scenario`](crate::Scenario) at given values of its parameters, or what a
/// [`GelenbeBuilder`](crate::GelenbeBuilder) or an [`EismanBuilder`](crate::EismanBuilder) made.
#[derive(Debug, Clone)]
pub struct Instance {
    /// The checked network.
    pub network: Network,
    /// The declared outputs.
    pub outputs: Vec<Output>,
    /// Every parameter with its value, in the scenario's order.
    pub parameters: Vec<(String, f64)>,
    /// The defaults from `[run]`.
    pub settings: Settings,
}

impl Instance {
    /// What a reader of any result for this net should know about the net itself, one sentence each:
    /// for example, that rounded probabilities were taken to sum to 1.
    pub fn notes(&self) -> Vec<String> {
        self.network.notes()
    }
}

/// A net without outputs, parameters or settings of its own.
impl From<Network> for Instance {
    fn from(network: Network) -> Self {
        Self { network, outputs: Vec::new(), parameters: Vec::new(), settings: Settings::default() }
    }
}

/// Something that stands for one net: an [`Instance`], or a [`Scenario`](crate::Scenario) at its own values
/// of the parameters.
pub trait ToInstance {
    /// The net, which is built if it has to be.
    ///
    /// # Errors
    /// A value of a scenario breaks a rule of the model.
    fn to_instance(&self) -> Result<Cow<'_, Instance>, Error>;
}

impl ToInstance for Instance {
    fn to_instance(&self) -> Result<Cow<'_, Instance>, Error> {
        Ok(Cow::Borrowed(self))
    }
}

/// A reference or a smart pointer, such as `Arc<Scenario>`, stands for what it points at.
impl<P: Deref<Target: ToInstance>> ToInstance for P {
    fn to_instance(&self) -> Result<Cow<'_, Instance>, Error> {
        (**self).to_instance()
    }
}
