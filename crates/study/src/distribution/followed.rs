//! Whose laws are measured: single neurons, or the members of a population together.

use crate::follow::choose;
use crate::scenario::By;
use crate::{Error, Instance, Remedy};
use spikewalk_model::gelenbe::Network;

/// The most neurons and populations that are followed. Each has some thousands of channels.
const MOST_FOLLOWED: usize = 128;

/// A neuron or a population that has rows.
#[derive(Debug, Clone)]
pub(super) struct Followed<'n> {
    pub(super) name: &'n str,
    /// The neurons whose values are pooled.
    pub(super) members: Vec<usize>,
}

impl<'n> Followed<'n> {
    /// A Gelenbe net, and what these names stand for in it: first the single neurons, then the populations.
    /// No names stand for all.
    pub(super) fn named(
        instance: &'n Instance,
        names: &[String],
        by: By,
    ) -> Result<(&'n Network, Vec<Self>), Error> {
        let (net, mut neurons) = choose(instance, names)?;
        let is_pooled = |name: &String| by == By::Population && (names.is_empty() || names.contains(name));
        let populations: Vec<_> = (instance.network.populations().iter())
            .filter(|population| is_pooled(&population.name))
            .map(|it| Self { name: &it.name, members: it.members.iter().map(|&at| at as usize).collect() })
            .collect();
        let mut is_member = vec![false; net.neurons().len()];
        populations.iter().flat_map(|population| &population.members).for_each(|&at| is_member[at] = true);
        neurons.retain(|&neuron| !is_member[neuron]);
        let count = neurons.len() + populations.len();
        if count > MOST_FOLLOWED {
            let fewer = Remedy::adjust(format!("choose up to {MOST_FOLLOWED} with"), "neurons");
            let remedy = match by == By::Neuron && !instance.network.populations().is_empty() {
                true => Remedy::any_of([fewer, Remedy::adjust("pool each population's members with", "by")]),
                false => fewer,
            };
            return Err(Error::limit(format!("{count} neurons are too many"), remedy));
        }
        let singles =
            neurons.into_iter().map(|neuron| Self { name: &net.names()[neuron], members: vec![neuron] });
        Ok((net, singles.chain(populations).collect()))
    }

    /// The neuron, unless several are pooled.
    pub(super) fn single(&self) -> Option<usize> {
        (self.members.len() == 1).then(|| self.members[0])
    }
}
