//! The means that a theory works out only when they are asked for.

use spikewalk_model::{Quantity, Reading, gelenbe::Network};

/// One such mean of a neuron. The first four are the flows of the same names in [`Quantity`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Request {
    ArrivalRate,
    InhibitionRate,
    RemovalRate,
    Loss,
    /// The share of time that the neuron's potential has at least this magnitude.
    Tail(u32),
    /// The same for the total of its group. It is asked of the group's first member.
    GroupTail(u32),
}

impl Request {
    /// The request for a quantity of a neuron; `None` if it needs none, or a Gelenbe neuron has no such thing.
    pub(super) fn of(quantity: Quantity) -> Option<Self> {
        match quantity {
            Quantity::ArrivalRate => Some(Self::ArrivalRate),
            Quantity::InhibitionRate => Some(Self::InhibitionRate),
            Quantity::RemovalRate => Some(Self::RemovalRate),
            Quantity::Loss => Some(Self::Loss),
            Quantity::Tail(level) => Some(Self::Tail(level)),
            Quantity::Q | Quantity::Potential | Quantity::FiringRate => None,
            Quantity::Frequency | Quantity::Ratio | Quantity::Value => None,
        }
    }

    /// The neuron that answers a reading, and what it is asked. Groups are numbered after the neurons.
    pub(super) fn locate(net: &Network, reading: Reading) -> Option<(u32, Self)> {
        let Some(group) = (reading.neuron as usize).checked_sub(net.neurons().len()) else {
            return Some((reading.neuron, Self::of(reading.quantity)?));
        };
        let Quantity::Tail(level) = reading.quantity else { return None };
        Some((net.groups().get(group)?.members[0], Self::GroupTail(level)))
    }

    /// The level of a tail; `None` for a flow.
    pub(super) fn level(self) -> Option<u32> {
        match self {
            Self::Tail(level) | Self::GroupTail(level) => Some(level),
            Self::ArrivalRate | Self::InhibitionRate | Self::RemovalRate | Self::Loss => None,
        }
    }
}

/// The flows and tails that a prediction must hold, besides each neuron's q, potential and firing rate.
///
/// They are named beforehand because a rare one may need a much larger chain than the other means do.
#[derive(Debug, Clone, Default)]
pub struct Requests(Vec<(u32, Request)>);

impl Requests {
    /// The requests for these readings. A reading whose `neuron` is the number of neurons plus the place of a
    /// group among [`Network::groups`] is a tail of that group's total.
    pub fn new(net: &Network, readings: impl IntoIterator<Item = Reading>) -> Self {
        let mut requests: Vec<_> =
            readings.into_iter().filter_map(|reading| Request::locate(net, reading)).collect();
        requests.sort_unstable();
        requests.dedup();
        Self(requests)
    }

    /// What is asked of one neuron.
    pub(super) fn of(&self, neuron: usize) -> impl Iterator<Item = Request> {
        let first = self.0.partition_point(|&(other, _)| (other as usize) < neuron);
        self.0[first..].iter().take_while(move |&&(other, _)| other as usize == neuron).map(|entry| entry.1)
    }

    /// What is asked of these neurons, each request with the neuron's place among them.
    pub(super) fn among(&self, neurons: &[u32]) -> Vec<(usize, Request)> {
        let of = |(place, &neuron): (usize, &u32)| self.of(neuron as usize).map(move |asked| (place, asked));
        neurons.iter().enumerate().flat_map(of).collect()
    }
}
