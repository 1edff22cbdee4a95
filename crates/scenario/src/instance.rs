//! One net, ready to be simulated or solved.

use crate::settings::Settings;
use spikewalk_model::{Network, Output};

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
