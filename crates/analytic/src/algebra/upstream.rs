//! The part of a net that can influence one neuron.

use super::budget::{MAX_NEURONS, Refusal};
use super::field::Field;
use super::polynomial::Polynomial;
use crate::structure::sources;
use spikewalk_model::eisman::{Axon, Input, Network, Parts, Source};
use spikewalk_model::graph::reachable;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A neuron, in a net of just the units that can influence it. That net keeps all the inputs.
pub(super) struct Upstream {
    pub net: Network,
    /// The neuron's unit in `net`.
    pub unit: usize,
    /// The neuron's position among that unit's members.
    member: usize,
}

impl Upstream {
    /// `input` gives the value to use in place of each of the net's inputs.
    pub(super) fn of(net: &Network, neuron: u32, input: fn(Input) -> Input) -> Result<Self, Refusal> {
        let (parts, unit) = (net.parts(), |neuron: u32| net.unit_of(neuron) as usize);
        let feeds = reachable(net.units().len(), [unit(neuron)].into_iter(), |reader| sources(net, reader));
        let kept: Vec<u32> = (0..parts.neurons.len() as u32).filter(|&neuron| feeds[unit(neuron)]).collect();
        if kept.len() > MAX_NEURONS {
            return Err(Refusal::Neurons);
        }
        let place = |neuron: u32| kept.partition_point(|&other| other < neuron) as u32;
        let moved = |axon: &Axon| {
            let from =
                if let Source::Neuron(from) = axon.from { Source::Neuron(place(from)) } else { axon.from };
            Axon { from, to: place(axon.to), ..*axon }
        };
        let part = Network::new(Parts {
            names: Arc::new(kept.iter().map(|&neuron| &parts.names[neuron as usize]).collect()),
            neurons: kept.iter().map(|&neuron| parts.neurons[neuron as usize].clone()).collect(),
            input_names: parts.input_names.clone(),
            inputs: parts.inputs.iter().copied().map(input).collect(),
            axons: parts.axons.iter().filter(|axon| feeds[unit(axon.to)]).map(moved).collect(),
            ..Parts::default()
        });
        let net = part.expect("whole units of a checked net, with all their sources, are a net");
        let unit = net.unit_of(place(neuron)) as usize;
        let member = net.units()[unit].members.partition_point(|&member| member < place(neuron));
        Ok(Self { net, unit, member })
    }

    /// The neuron's ratio, given the units' exact laws; `None` at frequency 1.
    pub(super) fn ratio(
        &self,
        laws: &BTreeMap<usize, Vec<Polynomial>>,
        field: Field,
    ) -> Result<Option<Polynomial>, Refusal> {
        let mut shares = [Polynomial::ZERO; 2];
        for (pattern, share) in laws[&self.unit].iter().enumerate() {
            let pulse = pattern >> self.member & 1;
            shares[pulse] = &shares[pulse] + share;
        }
        let [zeros, ones] = shares;
        (!zeros.is_zero()).then(|| field.mul(&ones, &field.inverse(&zeros)?)).transpose()
    }
}
