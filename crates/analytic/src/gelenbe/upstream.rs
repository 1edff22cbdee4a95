//! Who depends on whom. A neuron's law depends only on the neurons upstream of it: those from which some path
//! of synapses and triggers leads to it. The members of a group all lie upstream of each other.

use crate::error::{Error, Resource};
use hashbrown::HashSet;
use spikewalk_model::gelenbe::Network;
use spikewalk_model::graph::{Components, reachable};

/// The most neurons in one exact chain. Each takes at least one bit of a state.
pub(super) const MAX_CHAIN_NEURONS: usize = 127;

/// The neurons that a neuron sends anything to, and the next member of its group, if that has others.
pub(super) fn targets(net: &Network, source: usize) -> impl Iterator<Item = u32> {
    let triggers =
        net.neurons()[source].features().all_triggers().filter(|trigger| trigger.probability > 0.0);
    let next_member = net.group_of(source).and_then(|group| {
        let members = &net.groups()[group].members;
        let after = members.partition_point(|&member| member as usize <= source);
        (members.len() > 1).then(|| members[after % members.len()])
    });
    let synapses = net.synapses(source).iter().map(|synapse| synapse.target);
    synapses.chain(triggers.map(|trigger| trigger.target)).chain(next_member)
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
    /// [`Error::TooLarge`] if that is more than `most` neurons. The same then holds of everything
    /// downstream, which the caller must not ask about.
    pub(super) fn enter(&mut self, net: &Network, members: &[u32], most: usize) -> Result<Vec<u32>, Error> {
        let (mut part, mut next) = (members.to_vec(), 0);
        let mut seen: HashSet<u32> = members.iter().copied().take(most).collect();
        while next < part.len() {
            if part.len() > most {
                return Err(Error::too_large(most, Resource::Neurons));
            }
            let sources = self.sources[part[next] as usize].iter().take(most.saturating_add(1));
            part.extend(sources.filter(|&&source| seen.insert(source)));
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
