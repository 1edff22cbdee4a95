//! One net, ready to be simulated or solved.

use crate::{error::Error, remedy::Remedy, settings::Settings};
use spikewalk_model::{Network, Output, eisman};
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

    /// This net with the memory of `settings` in place of its own, if they give one.
    ///
    /// # Errors
    /// The net is not Eisman's, or the memory is out of range.
    pub fn with_memory_of(&self, settings: &Settings) -> Result<Cow<'_, Self>, Error> {
        let refusal = |cause: &str, how| Error::new(cause, "").with_remedy(Remedy::adjust(how, "memory"));
        match (&self.network, settings.memory) {
            (Network::Gelenbe(_), Some(_)) => Err(refusal("only an Eisman net has a memory", "leave out")),
            (Network::Eisman(net), Some(memory)) if memory != net.parts().memory => {
                let net = eisman::Network::new(eisman::Parts { memory, ..net.parts().clone() });
                let net = net.map_err(|fault| refusal(&fault.cause, "change"))?;
                Ok(Cow::Owned(Self {
                    network: Network::Eisman(net).with_populations(self.network.populations()),
                    ..self.clone()
                }))
            }
            _ => Ok(Cow::Borrowed(self)),
        }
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
