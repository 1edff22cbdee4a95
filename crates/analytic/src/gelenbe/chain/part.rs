//! The neurons of one chain, cut loose from the rest of their net.

use crate::{
    error::{Error, Resource},
    gelenbe::{request::Request, upstream::MAX_CHAIN_NEURONS},
};
use spikewalk_model::gelenbe::{
    Batch, Effect, Extension, Features, Network, Neuron, Servers, Switching, Synapse, Timing, Trigger,
};

/// What a lowering signal from one sender does to an excited member. Targets are positions in the part.
#[derive(Debug, Clone)]
pub(super) struct Lowering {
    /// Each trigger's target, if that is within the part, and its probability.
    pub(super) triggers: Vec<(Option<usize>, f64)>,
    /// The chance that the signal removes a batch.
    pub(super) untriggered: f64,
}

impl Lowering {
    fn new(neuron: &Neuron, sender: Option<u32>, neurons: &[u32]) -> Self {
        let triggers = neuron.features().triggers_for(sender);
        let within = triggers.iter().map(|trigger| (place(neurons, trigger.target), trigger.probability));
        Self { triggers: within.collect(), untriggered: Trigger::none_of(triggers) }
    }
}

/// One neuron of a part. Targets are positions in the part.
#[derive(Debug, Clone)]
pub(super) struct Member<'a> {
    pub(super) neuron: &'a Neuron,
    pub(super) capacity: Option<u32>,
    pub(super) servers: Servers,
    pub(super) batch: &'a Batch,
    /// The units that one of its own outside raising signals brings.
    pub(super) arrivals: &'a Batch,
    /// The members of its group, itself included. Empty if it is in none.
    pub(super) group: Vec<usize>,
    /// The synapses that stay within the part: target, probability and, unless it raises, how it lowers.
    pub(super) synapses: Vec<(usize, f64, Option<Lowering>)>,
    /// The chance that a spike leaves the part.
    pub(super) departure: f64,
    /// What its own outside lowering signals do.
    pub(super) lowering: Lowering,
    /// The single units per unit of time that come from neurons outside the part.
    pub(super) inflow: f64,
    /// The Poisson streams of lowering signals from those neurons.
    pub(super) streams: Vec<(f64, Lowering)>,
    /// For its firing, raising and lowering clocks, the position among the part's `switches` of one that switches.
    pub(super) switches: [Option<usize>; 3],
}

impl Member<'_> {
    /// Whether q is the share of time excited, and the firing rate is q times the rate of the moment.
    pub(super) fn fires_plainly(&self) -> bool {
        self.servers == Servers::ONE && self.group.is_empty() && self.switches[0].is_none()
    }
}

/// Some neurons whose potentials form a Markov chain of their own, together with the phases of their switching
/// rates: whatever leaves them never comes back.
#[derive(Debug, Clone)]
pub(in crate::gelenbe) struct Part<'a> {
    neurons: &'a [u32],
    pub(super) members: Vec<Member<'a>>,
    /// The switching rates. In a state, their phases follow the members' levels.
    pub(super) switches: Vec<&'a Switching>,
}

fn place(neurons: &[u32], neuron: u32) -> Option<usize> {
    neurons.iter().position(|&member| member == neuron)
}

impl<'a> Part<'a> {
    /// The part that these neurons make up, in this order. They must include the whole group of each.
    ///
    /// # Errors
    /// [`Error::NotMarkov`], and [`Error::TooLarge`] for too many neurons.
    pub(in crate::gelenbe) fn new(net: &'a Network, neurons: &'a [u32]) -> Result<Self, Error> {
        if neurons.len() > MAX_CHAIN_NEURONS {
            return Err(Error::too_large(MAX_CHAIN_NEURONS, Resource::Neurons));
        }
        let mut part = Self { neurons, members: Vec::new(), switches: Vec::new() };
        for &neuron in neurons {
            part.require_markov(net, neuron as usize)?;
            part.add_member(net, neuron as usize);
        }
        Ok(part)
    }

    fn require_markov(&self, net: &Network, index: usize) -> Result<(), Error> {
        let blocks_chain = |&extension: &Extension| match extension {
            // Time spent on a way out of the part changes nothing within it.
            Extension::Delays => {
                let mut delayed = net.synapses(index).iter().zip(net.delays(index).unwrap_or_default());
                delayed.any(|(synapse, delay)| delay.mean > 0.0 && self.neurons.contains(&synapse.target))
            }
            Extension::SwitchingRate => false,
            // A chain is followed through stretches of constant rates only.
            Extension::SineRate => true,
            other => !other.keeps_markov_property(),
        };
        match net.extensions_of(index).iter().find(blocks_chain) {
            Some(extension) => Err(Error::NotMarkov { neuron: net.names()[index].into(), extension }),
            None => Ok(()),
        }
    }

    fn add_member(&mut self, net: &'a Network, index: usize) {
        let (neuron, neurons) = (&net.neurons()[index], self.neurons);
        // Every feature is named, so that a new one must be given its rules. The rates of the clocks come
        // separately, as they may change with time. With exponential clocks it is all one which unit is removed.
        let Features {
            batch,
            capacity,
            servers,
            excitation_batch,
            firing,
            group: _,
            triggers: _,
            triggers_by: _,
            removes: _,
            excitation: _,
            inhibition: _,
        } = neuron.features();
        let (mut synapses, mut departure) = (Vec::new(), net.departure(index));
        for &Synapse { probability, target, effect } in net.synapses(index) {
            let lowering = || Lowering::new(&net.neurons()[target as usize], Some(index as u32), neurons);
            match place(neurons, target) {
                Some(target) => {
                    synapses.push((target, probability, (effect == Effect::Lower).then(lowering)))
                }
                None => departure += probability,
            }
        }
        let switches = [firing, neuron.raising().1, neuron.lowering().1].map(|timing| {
            let Timing::Switching(switching) = timing else { return None };
            self.switches.push(switching);
            Some(self.switches.len() - 1)
        });
        let group = net.group_of(index).into_iter().flat_map(|group| &net.groups()[group].members);
        self.members.push(Member {
            neuron,
            capacity: *capacity,
            servers: *servers,
            batch,
            arrivals: excitation_batch,
            group: group.filter_map(|&member| place(neurons, member)).collect(),
            synapses,
            departure,
            lowering: Lowering::new(neuron, None, neurons),
            inflow: 0.0,
            streams: Vec::new(),
            switches,
        });
    }

    /// Gives a member the Poisson streams that come from neurons outside the part: the rate of units, and the
    /// rate of lowering signals from each sender.
    pub(in crate::gelenbe) fn feed(
        &mut self,
        place: usize,
        units: f64,
        lowering: impl Iterator<Item = (Option<u32>, f64)>,
    ) {
        let (neurons, member) = (self.neurons, &mut self.members[place]);
        let streams = lowering.filter(|stream| stream.1 > 0.0);
        member.streams =
            streams.map(|(sender, rate)| (rate, Lowering::new(member.neuron, sender, neurons))).collect();
        member.inflow = units;
    }

    /// The members whose levels a request of this member adds up.
    pub(super) fn summed(&self, place: usize, request: Request) -> Vec<usize> {
        if let Request::GroupTail(_) = request { self.members[place].group.clone() } else { vec![place] }
    }

    /// The highest level of a member that any of the `requests` asks about; 0 if there is none.
    pub(super) fn highest_asked(&self, member: usize, requests: &[(usize, Request)]) -> u32 {
        let asked =
            requests.iter().filter(|&&(place, request)| self.summed(place, request).contains(&member));
        asked.filter_map(|(_, request)| request.level()).max().unwrap_or(0)
    }

    /// Each member's potential at time 0.
    pub(in crate::gelenbe) fn initial(&self) -> Vec<u32> {
        self.members.iter().map(|member| member.neuron.initial).collect()
    }
}
