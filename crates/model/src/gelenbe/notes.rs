//! Remarks on a valid net that may not be the one that its author meant.

use super::{
    network::{Effect, Network},
    neuron::{Batch, Neuron},
    timing::Timing,
};

impl Network {
    /// What a reader of any result for this net should know about the net itself, one sentence each.
    pub fn notes(&self) -> Vec<String> {
        self.attached_notes().iter().cloned().chain(self.unused_batches()).collect()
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
             inhibitory signal removes, not the size of an arrival"
        ))
    }
}

fn is_lowered_from_outside(neuron: &Neuron) -> bool {
    match neuron.lowering() {
        (rate, Timing::Poisson | Timing::Renewal(_)) => rate > 0.0,
        (_, Timing::Varying(schedule)) => schedule.steps.iter().any(|&(_, rate)| rate > 0.0),
        (_, Timing::Replay(times)) => !times.is_empty(),
    }
}
