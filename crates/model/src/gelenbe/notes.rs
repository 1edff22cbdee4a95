//! Remarks on a valid net that may not be the one that its author meant.

use super::{
    features::Batch,
    network::{Effect, Network},
    neuron::Neuron,
};

impl Network {
    /// What a reader of any result for this net should know about the net itself, one sentence each.
    pub fn notes(&self) -> Vec<String> {
        self.attached_notes()
            .iter()
            .cloned()
            .chain(self.unused_batches())
            .chain(self.unused_senders())
            .collect()
    }

    /// A trigger's `from`, `to` and `by` are easily mixed up, which leaves a row that never holds.
    fn unused_senders(&self) -> Option<String> {
        let lowers = |sender: u32, target: usize| {
            let mut synapses = self.synapses(sender as usize).iter();
            synapses.any(|synapse| synapse.target as usize == target && synapse.effect == Effect::Lower)
        };
        let has_unused = |&neuron: &usize| {
            self.neurons()[neuron].features().triggers_by.keys().any(|&sender| !lowers(sender, neuron))
        };
        let neurons = self.names().mention((0..self.neurons().len()).filter(has_unused))?;
        Some(format!(
            "a trigger from {neurons} has no effect: the neuron that its `by` names sends no inhibitory spikes there"
        ))
    }

    /// In queueing theory a batch is usually one of arrivals. Someone who takes `batch` for that, in a net
    /// without inhibition, would get the results of single arrivals with no hint of the mistake.
    fn unused_batches(&self) -> Option<String> {
        let has_batch = |neuron: &Neuron| neuron.features().batch != Batch::Fixed(1);
        if !self.neurons().iter().any(has_batch) {
            return None;
        }
        let mut unused: Vec<bool> = self
            .neurons()
            .iter()
            .map(|neuron| has_batch(neuron) && !is_lowered_from_outside(neuron))
            .collect();
        for synapse in (0..unused.len()).flat_map(|source| self.synapses(source)) {
            if synapse.effect == Effect::Lower {
                unused[synapse.target as usize] = false;
            }
        }
        let neurons = self.names().mention((0..unused.len()).filter(|&neuron| unused[neuron]))?;
        Some(format!(
            "`batch` has no effect at {neurons}, which nothing inhibits: it is the number of units that an \
             inhibitory signal removes, not the size of an arrival, which is `excitation_batch`"
        ))
    }
}

fn is_lowered_from_outside(neuron: &Neuron) -> bool {
    let (rate, timing) = neuron.lowering();
    timing.ever_ticks(rate)
}
