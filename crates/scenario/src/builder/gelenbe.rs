//! Builds a Gelenbe net in code.

use super::draft::{Draft, Handle, Mean};
use crate::{error::Error, instance::Instance};
use spikewalk_model::{
    Quantity,
    formula::Formula,
    gelenbe::{Delay, Link, Network, Neuron, Trigger},
};

/// A Gelenbe net under construction. Nothing is checked until [`build`](Self::build).
///
/// ```
/// use spikewalk_model::gelenbe::{Delay, Neuron};
/// use spikewalk_scenario::GelenbeBuilder;
///
/// let mut net = GelenbeBuilder::new();
/// let a = net.neuron("a", Neuron::firing_at(2.0).excitation(1.0).inhibition(0.3));
/// let b = net.neuron("b", Neuron::firing_at(1.5).capacity(10));
/// net.excite(a, b, 0.4).delay(Delay::fixed(0.1));
/// net.inhibit(b, a, 0.5);
/// net.output("y", 2.0 * a.potential() - b.q() + 0.5);
///
/// let instance = net.build()?;
/// assert_eq!(&instance.network.names()[b.index()], "b");
/// assert_eq!(instance.outputs[0].value(|_| Some(1.0)), Some(1.5));
/// # Ok::<(), spikewalk_scenario::Error>(())
/// ```
///
/// A population is a list of handles, which ordinary loops and iterators can wire and sum:
///
/// ```
/// # use spikewalk_model::{formula::Formula, gelenbe::Neuron};
/// # use spikewalk_scenario::GelenbeBuilder;
/// let mut net = GelenbeBuilder::new();
/// let ring = net.population("ring", 100, Neuron::firing_at(1.0).excitation(0.1));
/// for (&from, &to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
///     net.excite(from, to, 0.8);
/// }
/// net.output("mean q", ring.iter().map(|neuron| neuron.q()).sum::<Formula<_>>() / 100.0);
/// assert_eq!(net.build()?.outputs[0].readings().len(), 100);
/// # Ok::<(), spikewalk_scenario::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct GelenbeBuilder {
    draft: Draft,
    neurons: Vec<Neuron>,
    links: Vec<Link>,
    /// Each with the index of the neuron that it takes a unit from, and of the only sender that it holds for.
    triggers: Vec<(u32, Option<u32>, Trigger)>,
}

/// A neuron of a [`GelenbeBuilder`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct GelenbeId(Handle);

impl GelenbeId {
    /// Its index in the finished net. Neurons are numbered from 0 in the order in which they were added.
    pub fn index(self) -> usize {
        self.0.index as usize
    }

    /// The share of time that it is excited, for use in an output.
    pub fn q(self) -> Formula<Mean> {
        self.0.mean(Quantity::Q)
    }

    /// Its mean potential, for use in an output.
    pub fn potential(self) -> Formula<Mean> {
        self.0.mean(Quantity::Potential)
    }

    /// Its spikes per unit of time, for use in an output.
    pub fn firing_rate(self) -> Formula<Mean> {
        self.0.mean(Quantity::FiringRate)
    }

    /// The units that come to raise it per unit of time, for use in an output.
    pub fn arrival_rate(self) -> Formula<Mean> {
        self.0.mean(Quantity::ArrivalRate)
    }

    /// The signals that come to lower it per unit of time, for use in an output.
    pub fn inhibition_rate(self) -> Formula<Mean> {
        self.0.mean(Quantity::InhibitionRate)
    }

    /// The units that those signals remove or move per unit of time, for use in an output.
    pub fn removal_rate(self) -> Formula<Mean> {
        self.0.mean(Quantity::RemovalRate)
    }

    /// The share of the arriving units that find it full, for use in an output.
    pub fn loss(self) -> Formula<Mean> {
        self.0.mean(Quantity::Loss)
    }

    /// The share of time that its potential has at least this magnitude, for use in an output.
    pub fn tail(self, level: u32) -> Formula<Mean> {
        self.0.mean(Quantity::Tail(level))
    }

    /// A quantity of the whole group that it is a member of, for use in an output.
    pub fn of_group(self, quantity: Quantity) -> Formula<Mean> {
        self.0.mean_of_group(quantity)
    }
}

/// A synapse that was just added. It delivers at once unless it is given a delay.
#[derive(Debug)]
pub struct NewSynapse<'a>(&'a mut Link);

impl NewSynapse<'_> {
    /// Sets the time that a spike takes to cross it.
    pub fn delay(self, delay: Delay) {
        self.0.delay = delay;
    }
}

impl GelenbeBuilder {
    /// A net without neurons.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a neuron, under a name that no other has.
    pub fn neuron(&mut self, name: &str, neuron: Neuron) -> GelenbeId {
        self.neurons.push(neuron);
        GelenbeId(self.draft.add_neuron(name))
    }

    /// Adds `size` copies of a neuron, named `name[0]`, `name[1]` and so on.
    pub fn population(&mut self, name: &str, size: usize, neuron: Neuron) -> Vec<GelenbeId> {
        (0..size).map(|member| self.neuron(&format!("{name}[{member}]"), neuron.clone())).collect()
    }

    /// Adds a synapse: with this probability, a spike of `from` arrives at `to` with its own sign. What the
    /// synapses of a neuron leave of 1 is the chance that its spike leaves the net.
    pub fn excite(&mut self, from: GelenbeId, to: GelenbeId, probability: f64) -> NewSynapse<'_> {
        self.link(from, to, probability, 0.0)
    }

    /// Adds a synapse: with this probability, a spike of `from` arrives at `to` with the opposite sign.
    pub fn inhibit(&mut self, from: GelenbeId, to: GelenbeId, probability: f64) -> NewSynapse<'_> {
        self.link(from, to, 0.0, probability)
    }

    fn link(&mut self, from: GelenbeId, to: GelenbeId, excite: f64, inhibit: f64) -> NewSynapse<'_> {
        let index = self.links.len();
        self.links.push(Link::new(self.draft.index(from.0), self.draft.index(to.0), excite, inhibit));
        NewSynapse(&mut self.links[index])
    }

    /// Adds a trigger: with this probability, an inhibitory signal that finds `from` excited moves one unit
    /// to `to`, in place of removing a batch.
    pub fn trigger(&mut self, from: GelenbeId, to: GelenbeId, probability: f64) {
        let trigger = Trigger { target: self.draft.index(to.0), probability };
        self.triggers.push((self.draft.index(from.0), None, trigger));
    }

    /// Adds a [trigger](Self::trigger) that holds only for the inhibitory spikes of `by`. For those spikes,
    /// such triggers replace the ones that name no sender.
    pub fn trigger_by(&mut self, by: GelenbeId, from: GelenbeId, to: GelenbeId, probability: f64) {
        let trigger = Trigger { target: self.draft.index(to.0), probability };
        self.triggers.push((self.draft.index(from.0), Some(self.draft.index(by.0)), trigger));
    }

    /// Adds an output: a row of the results that is computed from the neurons' long-run means.
    pub fn output(&mut self, name: &str, value: Formula<Mean>) {
        self.draft.add_output(name, &value);
    }

    /// Checks the net.
    ///
    /// # Errors
    /// A name that is used twice, a handle of another builder, or a value that breaks a rule of the model.
    pub fn build(self) -> Result<Instance, Error> {
        let Self { draft, mut neurons, links, triggers } = self;
        draft.finish(|names, _| {
            for (from, sender, trigger) in triggers {
                let features = neurons[from as usize].features_mut();
                match sender {
                    Some(sender) => features.triggers_by.entry(sender).or_default().push(trigger),
                    None => features.triggers.push(trigger),
                }
            }
            Network::new(names, neurons, links.iter().copied()).map(spikewalk_model::Network::Gelenbe)
        })
    }
}
