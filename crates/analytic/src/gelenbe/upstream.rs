//! Who depends on whom. A neuron's law depends only on the neurons upstream of it: those from which some path
//! of synapses and triggers leads to it.

use crate::error::{Error, Resource};
use spikewalk_model::gelenbe::Network;
use spikewalk_model::graph::{Components, reachable};

/// The most neurons in one exact chain. Each takes at least one bit of a state.
pub(super) const MAX_CHAIN_NEURONS: usize = 127;

/// The neurons that a neuron sends anything to.
pub(super) fn targets(net: &Network, source: usize) -> impl Iterator<Item = u32> {
    let triggers =
        net.neurons()[source].features().triggers.iter().filter(|trigger| trigger.probability > 0.0);
    net.synapses(source).iter().map(|synapse| synapse.target).chain(triggers.map(|trigger| trigger.target))
}

/// Marks these neurons and all that depend on them.
pub(super) fn downstream_of(net: &Network, neurons: impl Iterator<Item = usize>) -> Vec<bool> {
    reachable(net.neurons().len(), neurons, |source| targets(net, source))
}

/// Marks these neurons and all that they depend on.
pub(super) fn upstream_of(net: &Network, blocks: &Components, neurons: &[usize]) -> Vec<bool> {
    let mut marked = vec![false; net.neurons().len()];
    neurons.iter().for_each(|&neuron| marked[neuron] = true);
    for members in blocks.iter().rev() {
        let feeds = |&member: &u32| {
            marked[member as usize] || targets(net, member as usize).any(|target| marked[target as usize])
        };
        if members.iter().any(feeds) {
            members.iter().for_each(|&member| marked[member as usize] = true);
        }
    }
    marked
}

/// The links between the neurons that chains must solve, reversed.
pub(super) struct Sources {
    sources: Vec<Vec<u32>>,
}

impl Sources {
    pub(super) fn new(net: &Network) -> Self {
        Self { sources: vec![Vec::new(); net.neurons().len()] }
    }

    /// Enters the links from a block's members, and returns those members followed by everything upstream
    /// of them in the blocks entered before. Blocks must come sources first.
    ///
    /// # Errors
    /// [`Error::TooLarge`] if that is too many neurons for a chain. The same then holds of everything
    /// downstream, which the caller must not ask about.
    pub(super) fn enter(&mut self, net: &Network, members: &[u32]) -> Result<Vec<u32>, Error> {
        let (mut part, mut next) = (members.to_vec(), 0);
        while next < part.len() {
            if part.len() > MAX_CHAIN_NEURONS {
                return Err(Error::too_large(MAX_CHAIN_NEURONS, Resource::Neurons));
            }
            for &source in self.sources[part[next] as usize].iter().take(MAX_CHAIN_NEURONS + 1) {
                if !part.contains(&source) {
                    part.push(source);
                }
            }
            next += 1;
        }
        for &member in members {
            for target in targets(net, member as usize) {
                let sources = &mut self.sources[target as usize];
                if sources.last() != Some(&member) {
                    sources.push(member);
                }
            }
        }
        Ok(part)
    }
}
