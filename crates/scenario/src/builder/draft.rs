//! What the builders of both models share: names, outputs, and the first mistake that was made.

use crate::{
    error::{Error, quote},
    instance::Instance,
};
use spikewalk_model::{Fault, Names, Network, Output, Quantity, Reading, formula::Formula};
use std::sync::atomic::{AtomicU32, Ordering};

/// A neuron or an input of one builder.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Handle {
    /// The number of the builder that gave it out. In another builder its index would name another neuron.
    builder: u32,
    pub(super) index: u32,
}

/// A long-run mean of one neuron, as a variable in the formula of an output.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mean {
    quantity: Quantity,
    neuron: Handle,
    /// Whether it is of the neuron's whole group.
    is_of_group: bool,
}

impl Handle {
    pub(super) fn mean(self, quantity: Quantity) -> Formula<Mean> {
        Formula::Variable(Mean { quantity, neuron: self, is_of_group: false })
    }

    pub(super) fn mean_of_group(self, quantity: Quantity) -> Formula<Mean> {
        Formula::Variable(Mean { quantity, neuron: self, is_of_group: true })
    }
}

/// The parts of a net under construction that do not depend on its model.
///
/// A mistake is kept until the end, so that a program needs only one `?`.
#[derive(Debug)]
pub(super) struct Draft {
    /// A number that no other builder in the process has.
    builder: u32,
    pub(super) neurons: Names,
    pub(super) inputs: Names,
    output_names: Names,
    outputs: Vec<(String, Formula<Mean>)>,
    mistake: Option<Error>,
}

impl Default for Draft {
    fn default() -> Self {
        static BUILDERS: AtomicU32 = AtomicU32::new(0);
        Self {
            builder: BUILDERS.fetch_add(1, Ordering::Relaxed),
            neurons: Names::default(),
            inputs: Names::default(),
            output_names: Names::default(),
            outputs: Vec::new(),
            mistake: None,
        }
    }
}

impl Draft {
    pub(super) fn add_neuron(&mut self, name: &str) -> Handle {
        let index = self.neurons.insert(name);
        self.handle(index, self.inputs.find(name).is_some(), name)
    }

    pub(super) fn add_input(&mut self, name: &str) -> Handle {
        let index = self.inputs.insert(name);
        self.handle(index, self.neurons.find(name).is_some(), name)
    }

    /// The handle for a name that was just inserted. Neurons and inputs may not share a name either.
    fn handle(&mut self, inserted: Result<u32, u32>, is_other_kind: bool, name: &str) -> Handle {
        if inserted.is_err() || is_other_kind {
            self.mistake.get_or_insert_with(|| Error::name_taken(name));
        }
        Handle { builder: self.builder, index: inserted.unwrap_or_else(|taken| taken) }
    }

    /// The index behind a handle, which must be one of this builder's.
    pub(super) fn index(&mut self, handle: Handle) -> u32 {
        if handle.builder != self.builder {
            let remedy = "use only the handles that this builder gave out";
            self.mistake.get_or_insert_with(|| Error::new("a handle belongs to another net", remedy));
        }
        handle.index
    }

    pub(super) fn add_output(&mut self, name: &str, value: &Formula<Mean>) {
        if self.output_names.insert(name).is_err() {
            let cause = format!("there are two outputs called {}", quote(name));
            self.mistake.get_or_insert_with(|| Error::new(cause, "rename one of the two"));
        }
        for mean in value.variables() {
            self.index(mean.neuron);
        }
        self.outputs.push((name.into(), value.clone()));
    }

    /// The instance of the network that `check` makes, given the names of the neurons and of the inputs.
    pub(super) fn finish(
        self,
        check: impl FnOnce(Names, Names) -> Result<Network, Fault>,
    ) -> Result<Instance, Error> {
        self.mistake.map_or(Ok(()), Err)?;
        let network = check(self.neurons, self.inputs)?;
        let output = |(name, value): (String, Formula<Mean>)| {
            Ok(Output { name, formula: value.bind(&mut |mean| mean.reading(&network))? })
        };
        let outputs = self.outputs.into_iter().map(output).collect::<Result<_, Error>>()?;
        Ok(Instance { outputs, ..network.into() })
    }
}

impl Mean {
    /// What it reads in the finished net.
    fn reading(self, network: &Network) -> Result<Formula<Reading>, Error> {
        let (Self { quantity, neuron: Handle { index, .. }, is_of_group }, names) = (self, network.names());
        let group = match network {
            Network::Gelenbe(net) => net.group_of(index as usize).map(|group| (names.len() + group) as u32),
            Network::Eisman(_) => None,
        };
        let name = || quote(&names[index as usize]);
        match (quantity, if is_of_group { group } else { Some(index) }) {
            (_, None) => {
                Err(Error::new(format!("neuron {} is in no group", name()), "read the neuron itself"))
            }
            (Quantity::Tail(0), _) => Ok(Formula::constant(1.0)),
            (Quantity::Tail(_), Some(neuron)) => Ok(Formula::Variable(Reading { quantity, neuron })),
            (_, Some(neuron)) if network.possible_quantities().contains(&quantity) => {
                Ok(Formula::Variable(Reading { quantity, neuron }))
            }
            _ => Err(Error::new(format!("neuron {} has no `{quantity}`", name()), "read another quantity")),
        }
    }
}
