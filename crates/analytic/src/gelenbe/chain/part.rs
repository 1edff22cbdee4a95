//! The neurons of one chain, cut loose from the rest of their net.

use crate::{
    error::{Error, Resource},
    gelenbe::upstream::MAX_CHAIN_NEURONS,
};
use spikewalk_model::gelenbe::{Batch, Effect, Extension, Features, Network, Neuron, Synapse};

/// One neuron of a part. Targets are positions in the part.
#[derive(Debug, Clone)]
pub(super) struct Member<'a> {
    pub(super) neuron: &'a Neuron,
    pub(super) capacity: Option<u32>,
    pub(super) batch: &'a Batch,
    /// The synapses that stay within the part: target, effect and probability.
    pub(super) synapses: Vec<(usize, Effect, f64)>,
    /// The chance that a spike leaves the part.
    pub(super) departure: f64,
    /// Each trigger's target, if that is within the part, and its probability.
    pub(super) triggers: Vec<(Option<usize>, f64)>,
    /// The chance that a lowering signal removes a batch.
    pub(super) untriggered: f64,
}

/// Some neurons whose potentials form a Markov chain of their own: whatever leaves them never comes back.
#[derive(Debug, Clone)]
pub(in crate::gelenbe) struct Part<'a> {
    pub(super) members: Vec<Member<'a>>,
}

impl<'a> Part<'a> {
    /// The part that these neurons make up, in this order.
    ///
    /// # Errors
    /// [`Error::NotMarkov`], and [`Error::TooLarge`] for too many neurons.
    pub(in crate::gelenbe) fn new(net: &'a Network, neurons: &[u32]) -> Result<Self, Error> {
        crate::gelenbe::open::require_theory(net)?;
        if neurons.len() > MAX_CHAIN_NEURONS {
            return Err(Error::too_large(MAX_CHAIN_NEURONS, Resource::Neurons));
        }
        let place = |neuron: u32| neurons.iter().position(|&member| member == neuron);
        let member = |&index: &u32| {
            let (index, neuron) = (index as usize, &net.neurons()[index as usize]);
            let blocks_chain = |&extension: &Extension| match extension {
                // Time spent on a way out of the part changes nothing within it.
                Extension::Delays => {
                    let mut delayed = net.synapses(index).iter().zip(net.delays(index).unwrap_or_default());
                    delayed.any(|(synapse, delay)| delay.mean > 0.0 && place(synapse.target).is_some())
                }
                other => !other.keeps_markov_property(),
            };
            if let Some(extension) = net.extensions_of(index).iter().find(blocks_chain) {
                return Err(Error::NotMarkov { neuron: net.names()[index].into(), extension });
            }

            // Every feature is named, so that a new one must be given its rules. The rates of the clocks
            // come separately, as they may change with time.
            let features @ Features {
                batch,
                triggers,
                capacity,
                triggers_by: _,
                removes: _,
                servers: _,
                group: _,
                excitation_batch: _,
                firing: _,
                excitation: _,
                inhibition: _,
            } = neuron.features();
            let (mut synapses, mut departure) = (Vec::new(), net.departure(index));
            for &Synapse { probability, target, effect } in net.synapses(index) {
                match place(target) {
                    Some(target) => synapses.push((target, effect, probability)),
                    None => departure += probability,
                }
            }
            let triggers =
                triggers.iter().map(|trigger| (place(trigger.target), trigger.probability)).collect();
            let untriggered = features.untriggered();
            Ok(Member { neuron, capacity: *capacity, batch, synapses, departure, triggers, untriggered })
        };
        Ok(Self { members: neurons.iter().map(member).collect::<Result<_, _>>()? })
    }

    /// Each member's potential at time 0.
    pub(in crate::gelenbe) fn initial(&self) -> Vec<u32> {
        self.members.iter().map(|member| member.neuron.initial).collect()
    }
}
