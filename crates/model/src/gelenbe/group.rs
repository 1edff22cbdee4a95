//! Groups: the cells of the multi-class random neural network, whose members are the signal classes.

use super::{
    features::{Batch, Features, Servers},
    neuron::Neuron,
};
use crate::{
    fault::{Fault, Part},
    names::Names,
};
use std::{collections::HashMap, sync::Arc};

/// Neurons that share one cell. With k the sum of their potentials, member c fires at r·k_c/k, and a
/// lowering signal sent to it takes effect with chance k_c/k. In queueing terms that is processor sharing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Group {
    /// Its name, which no neuron has.
    pub name: Arc<str>,
    /// The indices of its members, rising; there is at least one.
    pub members: Vec<u32>,
}

/// The groups of a net, in the order of their first members.
#[derive(Debug, Default)]
pub(super) struct Groups {
    pub(super) list: Vec<Group>,
    /// For each neuron, its group's place in `list`. Empty in a net without groups.
    pub(super) of_neuron: Vec<Option<u32>>,
}

impl Groups {
    /// Gathers the neurons that name the same group, and checks that they can share a cell.
    pub(super) fn gather(neurons: &[Neuron], names: &Names) -> Result<Self, Fault> {
        let mut groups = Self { list: Vec::new(), of_neuron: vec![None; neurons.len()] };
        let mut places = HashMap::new();
        for (index, neuron) in neurons.iter().enumerate() {
            let Some(name) = &neuron.features().group else { continue };
            let place = *places.entry(name).or_insert_with(|| {
                groups.list.push(Group { name: name.clone(), members: Vec::new() });
                groups.list.len() - 1
            });
            let members = &mut groups.list[place].members;
            members.push(index as u32);
            groups.of_neuron[index] = Some(place as u32);

            let refuse = |key, cause: &str, remedy: &str| {
                let cause = format!("neuron {:?} is in the group {name:?}, {cause}", &names[index]);
                Err(Fault::new(Part::Neuron(index), cause, remedy).at(key))
            };
            let first = members[0] as usize;
            if name.trim().is_empty() || names.find(name).is_some() {
                let remedy = "a group has rows of its own, so give it a name that no neuron has";
                return refuse("group", "whose name is empty or that of a neuron", remedy);
            }
            if neuron.polarity != neurons[first].polarity {
                let cause = format!("but has another `polarity` than its member {:?}", &names[first]);
                return refuse("polarity", &cause, "give all members the same polarity");
            }
            if let Some((key, what)) = barred_in_a_group(neuron.features()) {
                let remedy = "leave that out, or take the neuron out of the group";
                return refuse(key, &format!("whose members cannot have {what}"), remedy);
            }
        }
        Ok(groups)
    }
}

/// The scenario key and the description of a feature that the multi-class model does not define.
fn barred_in_a_group(features: &Features) -> Option<(&'static str, &'static str)> {
    // Every field is named, so that a new one must be decided on.
    let Features {
        batch,
        triggers: _,
        triggers_by: _,
        removes: _,
        capacity,
        servers,
        group: _,
        excitation_batch,
        firing,
        excitation: _,
        inhibition: _,
    } = features;
    let barred = [
        (*batch != Batch::Fixed(1), "batch", "a `batch`"),
        (*excitation_batch != Batch::Fixed(1), "excitation_batch", "an `excitation_batch`"),
        (capacity.is_some(), "capacity", "a `capacity`"),
        (*servers != Servers::ONE, "servers", "`servers`"),
        (features.has_triggers(), "group", "triggers"),
        (firing.is_renewal(), "firing_intervals", "`firing_intervals` that are not exponential"),
    ];
    barred.into_iter().find(|entry| entry.0).map(|(_, key, what)| (key, what))
}
