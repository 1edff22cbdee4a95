//! Named sets of neurons, which have results of their own.

use crate::{
    Network,
    names::Names,
    quantity::{Quantity, Reading},
};

/// What a [`NeuronSet`] is, which decides how its results follow from those of its members.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SetKind {
    /// The signal classes of one cell. Its results are their totals.
    Group,
    /// Neurons that are reported together. Its results are their means.
    Population,
}

/// Neurons that are reported together.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Population {
    /// A name that no neuron, group or other population has.
    pub name: String,
    /// The indices of its neurons, rising; there is at least one.
    pub members: Vec<u32>,
}

/// Some neurons that have results of their own.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NeuronSet {
    /// What it is.
    pub kind: SetKind,
    /// The indices of its neurons, rising; there is at least one.
    pub members: Vec<u32>,
}

/// The sets of a net.
///
/// They are numbered on from its neurons, so that a [`Reading`] can be of either. A neuron or a set is the
/// *owner* of its readings.
#[derive(Debug, Clone, Default)]
pub struct Sets {
    /// The number of neurons, and so the index of the first set.
    neurons: u32,
    names: Names,
    list: Vec<NeuronSet>,
}

/// How a reading of a set follows from those of its members.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Aggregate<'a> {
    /// The members.
    pub members: &'a [u32],
    /// The reading is this many times the sum of theirs. A `loss` is no such sum: it is all their lost units
    /// over all their arriving ones.
    pub weight: f64,
}

impl Sets {
    /// The sets that a network itself defines: its groups and then its populations, each in their order.
    pub fn of(network: &Network) -> Self {
        let mut sets = Self { neurons: network.names().len() as u32, ..Self::default() };
        if let Network::Gelenbe(net) = network {
            for group in net.groups() {
                sets.names.insert(&group.name).expect("groups have distinct names");
                sets.list.push(NeuronSet { kind: SetKind::Group, members: group.members.clone() });
            }
        }
        for Population { name, members } in network.populations() {
            sets.names.insert(name).expect("groups and populations have distinct names");
            sets.list.push(NeuronSet { kind: SetKind::Population, members: members.clone() });
        }
        sets
    }

    /// The indices of the sets as owners.
    pub fn owners(&self) -> std::ops::Range<u32> {
        self.neurons..self.neurons + self.list.len() as u32
    }

    /// The names of the sets, in their order.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The index as an owner of the set of this name.
    pub fn find(&self, name: &str) -> Option<u32> {
        Some(self.neurons + self.names.find(name)?)
    }

    /// The name and the members of an owner; `None` if it is a neuron.
    pub fn get(&self, owner: u32) -> Option<(&str, &NeuronSet)> {
        let place = owner.checked_sub(self.neurons)? as usize;
        Some((&self.names[place], &self.list[place]))
    }

    /// How a reading follows from those of neurons. `None` if it has to be found by itself, as does any
    /// reading of a neuron, and the tail of a group's total.
    pub fn aggregate(&self, reading: Reading) -> Option<Aggregate<'_>> {
        let (_, NeuronSet { kind, members }) = self.get(reading.neuron)?;
        match (kind, reading.quantity) {
            (SetKind::Group, Quantity::Tail(_)) => None,
            (SetKind::Group, _) => Some(Aggregate { members, weight: 1.0 }),
            (SetKind::Population, _) => Some(Aggregate { members, weight: (members.len() as f64).recip() }),
        }
    }

    /// The readings that are found by themselves and make up this one: itself, or those of a set's members.
    /// A `loss` also needs the `arrival_rate`.
    pub fn parts(&self, reading: Reading) -> Vec<Reading> {
        let own = [reading.neuron];
        let owners = self.aggregate(reading).map_or(&own[..], |aggregate| aggregate.members);
        let arrivals = (reading.quantity == Quantity::Loss).then_some(Quantity::ArrivalRate);
        let of = |quantity| owners.iter().map(move |&neuron| Reading { quantity, neuron });
        [reading.quantity].into_iter().chain(arrivals).flat_map(of).collect()
    }
}
