//! A whole Gelenbe network: checked neurons, and synapses grouped by their source.

use super::{
    extension::{Extension, Extensions},
    group::{Group, Groups},
    limits::{MAX_RATE, remainder, scale_to_one},
    neuron::Neuron,
    timing::{Delay, Timing},
};
use crate::{
    fault::{Fault, Part},
    names::Names,
    number::Shortest,
};
use std::sync::Arc;

/// A synapse as a scenario states it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    /// The index of the neuron that fires.
    pub from: u32,
    /// The index of the neuron that receives.
    pub to: u32,
    /// p⁺: the chance that a spike goes there with its source's sign.
    pub excite: f64,
    /// p⁻: the chance that it goes there with the opposite sign.
    pub inhibit: f64,
    /// The travel time.
    pub delay: Delay,
}

impl Link {
    /// A link without delay.
    pub fn new(from: u32, to: u32, excite: f64, inhibit: f64) -> Self {
        Self { from, to, excite, inhibit, delay: Delay::NONE }
    }
}

/// What a signal does to the magnitude of its target's potential.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Adds a unit.
    Raise,
    /// Removes a batch or pulls a trigger, if the target is excited.
    Lower,
}

/// One way for a spike to go. A source may have several to the same target; their probabilities add.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Synapse {
    /// The chance that a spike takes it; above 0.
    pub probability: f64,
    /// The neuron that receives.
    pub target: u32,
    /// What the spike does there.
    pub effect: Effect,
}

/// A checked network. It costs 16 bytes per synapse, and 24 more if any has a delay.
/// A clone shares the neurons and the synapses, and so takes constant time.
#[derive(Debug, Clone)]
pub struct Network {
    names: Arc<Names>,
    neurons: Arc<Vec<Neuron>>,
    /// Neuron `i` owns `synapses[starts[i]..starts[i + 1]]`.
    starts: Arc<Vec<usize>>,
    synapses: Arc<Vec<Synapse>>,
    /// One for each synapse, or none at all if no synapse has a delay.
    delays: Arc<Vec<Delay>>,
    groups: Arc<Groups>,
    /// The extensions that any neuron or synapse has.
    extensions: Extensions,
    /// What whoever built the net has to say about how its description was read.
    attached_notes: Vec<String>,
    is_amended: bool,
    pub(crate) populations: Arc<[crate::Population]>,
}

impl Network {
    /// Checks and builds a network. `links` is read twice and never stored, and may be in any order.
    ///
    /// # Errors
    /// The first part that breaks a rule of the model.
    pub fn new<L>(names: impl Into<Arc<Names>>, mut neurons: Vec<Neuron>, links: L) -> Result<Self, Fault>
    where
        L: IntoIterator<Item = Link, IntoIter: Clone>,
    {
        let (names, links, count) = (names.into(), links.into_iter(), neurons.len());
        if count == 0 || count != names.len() {
            return Err(Fault::new(Part::Network, "the net has no named neurons", "add at least one"));
        }
        let mut extensions = Extensions::default();
        for (index, neuron) in neurons.iter_mut().enumerate() {
            neuron.check(index, &names[index], count)?;
            extensions = extensions.union(Extensions::of_neuron(neuron));
        }
        let has_groups = extensions.contains(Extension::Group);
        let groups = if has_groups { Groups::gather(&neurons, &names)? } else { Groups::default() };

        // The first pass checks the links, and counts each neuron's synapses and sums their probabilities.
        let (mut starts, mut scales) = (vec![0; count + 1], vec![0.0; count]);
        for (index, link) in links.clone().enumerate() {
            check_link(&link, index, &names)?;
            // Every field is named, so that a new one must be given its extension here.
            let Link { from, to: _, excite, inhibit, delay } = link;
            let synapses = usize::from(excite > 0.0) + usize::from(inhibit > 0.0);
            starts[from as usize + 1] += synapses;
            scales[from as usize] += excite + inhibit;
            if synapses > 0 {
                extensions = extensions.union(Extensions::of_delay(&delay));
            }
        }
        let delayed = extensions.contains(Extension::Delays);
        for (index, scale) in scales.iter_mut().enumerate() {
            *scale = scale_to_one(*scale, index, &names[index], "synapses")?;
            starts[index + 1] += starts[index];
        }

        // The second pass puts each synapse among those of its source.
        let mut synapses =
            vec![Synapse { probability: 0.0, target: 0, effect: Effect::Raise }; starts[count]];
        let mut delays = vec![Delay::NONE; if delayed { synapses.len() } else { 0 }];
        let polarities: Vec<_> = neurons.iter().map(|neuron| neuron.polarity).collect();
        let mut next = starts.clone();
        for link in links {
            let from = link.from as usize;
            let alike = polarities[from] == polarities[link.to as usize];
            for (probability, raises) in [(link.excite, alike), (link.inhibit, !alike)] {
                if probability > 0.0 {
                    let effect = if raises { Effect::Raise } else { Effect::Lower };
                    synapses[next[from]] =
                        Synapse { probability: probability * scales[from], target: link.to, effect };
                    if delayed {
                        delays[next[from]] = link.delay;
                    }
                    next[from] += 1;
                }
            }
        }
        Ok(Self {
            names,
            neurons: Arc::new(neurons),
            starts: Arc::new(starts),
            synapses: Arc::new(synapses),
            delays: Arc::new(delays),
            groups: Arc::new(groups),
            extensions,
            attached_notes: Vec::new(),
            is_amended: false,
            populations: Arc::default(),
        })
    }

    /// The neurons' names.
    pub fn names(&self) -> &Arc<Names> {
        &self.names
    }

    /// The neurons; there is at least one.
    pub fn neurons(&self) -> &[Neuron] {
        &self.neurons
    }

    /// The groups, in the order of their first members.
    pub fn groups(&self) -> &[Group] {
        &self.groups.list
    }

    /// Whether a synapse of `source` is one that a scenario calls `excite`. Such a spike has the sign of its
    /// source, so it raises the neurons of that sign and lowers the others.
    pub fn excites(&self, source: usize, synapse: &Synapse) -> bool {
        let is_alike = self.neurons()[source].polarity == self.neurons()[synapse.target as usize].polarity;
        (synapse.effect == Effect::Raise) == is_alike
    }

    /// The sets of neurons that are reported together.
    pub fn populations(&self) -> &[crate::Population] {
        &self.populations
    }

    /// The place among [`groups`](Self::groups) of a neuron's group, if it is in one.
    pub fn group_of(&self, neuron: usize) -> Option<usize> {
        self.groups.of_neuron.get(neuron)?.map(|group| group as usize)
    }

    /// The same net with each member of a group on its own. It has the same traffic equations.
    #[must_use]
    pub fn without_groups(&self) -> Self {
        let mut net = self.clone();
        for &member in self.groups().iter().flat_map(|group| &group.members) {
            Arc::make_mut(&mut net.neurons)[member as usize].features_mut().group = None;
        }
        let extensions = self.extensions.iter().filter(|&extension| extension != Extension::Group).collect();
        Self { groups: Arc::default(), extensions, ..net }
    }

    /// The synapses from a neuron. Their probabilities sum to at most 1.
    pub fn synapses(&self, source: usize) -> &[Synapse] {
        &self.synapses[self.starts[source]..self.starts[source + 1]]
    }

    /// The number of synapses in the net.
    pub fn synapse_count(&self) -> usize {
        self.synapses.len()
    }

    /// The delays of a neuron's synapses, in their order; `None` if no synapse of the net has one.
    pub fn delays(&self, source: usize) -> Option<&[Delay]> {
        self.has_delays().then(|| &self.delays[self.starts[source]..self.starts[source + 1]])
    }

    /// The chance that a neuron's spike leaves the net. A remainder that is only floating-point rounding
    /// counts as 0, so use this and never `1 - sum`.
    pub fn departure(&self, source: usize) -> f64 {
        remainder(self.synapses(source).iter().map(|synapse| synapse.probability))
    }

    /// The chance that a neuron's spike does not come straight back to raise it. It is exactly 0 where the
    /// synapses back to the neuron sum to 1 but for floating-point rounding.
    pub fn escape(&self, source: usize) -> f64 {
        let returns =
            |synapse: &Synapse| synapse.target as usize == source && synapse.effect == Effect::Raise;
        let elsewhere = self.synapses(source).iter().filter(|synapse| !returns(synapse));
        self.departure(source) + elsewhere.map(|synapse| synapse.probability).sum::<f64>()
    }

    /// Scales up the probabilities of a neuron's synapses, if it has any, so that none of its spikes departs.
    pub fn close_synapses(&mut self, source: usize) {
        let synapses = &mut Arc::make_mut(&mut self.synapses)[self.starts[source]..self.starts[source + 1]];
        let total: f64 = synapses.iter().map(|synapse| synapse.probability).sum();
        synapses.iter_mut().for_each(|synapse| synapse.probability /= total);
    }

    /// Adds a sentence to the net's [`notes`](Self::notes), such as one on how its description was read.
    pub fn attach_note(&mut self, note: String) {
        self.attached_notes.push(note);
    }

    /// Records that the net [is amended](Self::is_amended).
    pub fn mark_amended(&mut self) {
        self.is_amended = true;
    }

    /// Whether the net has other connections than the rows of its description state one by one: rounded
    /// probabilities were scaled up, or edges labelled as undirected got their way back.
    pub fn is_amended(&self) -> bool {
        self.is_amended
    }

    pub(super) fn attached_notes(&self) -> &[String] {
        &self.attached_notes
    }

    /// The extensions that any neuron or synapse of the net has. The textbook's net has none.
    pub fn extensions(&self) -> Extensions {
        self.extensions
    }

    /// The extensions of one neuron and of the synapses from it.
    pub fn extensions_of(&self, neuron: usize) -> Extensions {
        let delays = self.delays(neuron).unwrap_or_default().iter().map(Extensions::of_delay);
        delays.fold(Extensions::of_neuron(&self.neurons[neuron]), Extensions::union)
    }

    /// The first neuron that has an extension for which `sought` holds, with that extension.
    ///
    /// This is how a method that cannot handle some extensions refuses a net by name. Write `sought` as a
    /// `match` with no `_ =>` arm. Where the answer is `None`, it takes constant time.
    pub fn first_extension(&self, sought: impl Fn(Extension) -> bool) -> Option<(usize, Extension)> {
        let among = |extensions: Extensions| extensions.iter().find(|&extension| sought(extension));
        among(self.extensions)?;
        (0..self.neurons.len()).find_map(|neuron| Some((neuron, among(self.extensions_of(neuron))?)))
    }

    /// Whether any spike takes time to arrive.
    pub fn has_delays(&self) -> bool {
        self.extensions.contains(Extension::Delays)
    }

    /// Whether every clock is a Poisson process of constant rate.
    pub fn is_poisson(&self) -> bool {
        self.extensions.iter().all(Extension::keeps_poisson_clocks)
    }

    /// Whether the potentials alone form a Markov chain whose rates do not depend on the time.
    pub fn is_markov(&self) -> bool {
        self.is_poisson() && self.has_markov_property()
    }

    /// Whether the potentials alone form a Markov chain, whose rates may depend on the time.
    pub fn has_markov_property(&self) -> bool {
        self.extensions.iter().all(Extension::keeps_markov_property)
    }

    /// Whether every signal moves a potential by one unit, without a limit and without a trigger.
    pub fn has_plain_signals(&self) -> bool {
        self.extensions.iter().all(Extension::keeps_plain_signals)
    }

    /// Whether every excited neuron has one firing clock, which no other neuron slows down.
    pub fn has_plain_firing(&self) -> bool {
        self.extensions.iter().all(Extension::keeps_plain_firing)
    }

    /// Whether every extension of the net keeps Gelenbe's product form. Whether the net is open and
    /// stable, as the product form also needs, is for the theory to find out.
    pub fn allows_product_form(&self) -> bool {
        self.extensions.iter().all(Extension::keeps_product_form)
    }

    /// The time from which no rate changes. `None` if a rate is periodic or arrivals are replayed:
    /// such a net has time averages, but no steady state.
    pub fn steady_from(&self) -> Option<f64> {
        self.clocks().try_fold(0.0, |latest: f64, timing| Some(latest.max(timing.steady_from()?)))
    }

    /// The clocks of the neurons that are not plain.
    fn clocks(&self) -> impl Iterator<Item = &Timing> {
        self.neurons.iter().filter_map(|neuron| neuron.features.as_deref()).flat_map(|f| f.clocks())
    }
}

#[inline]
fn check_link(link: &Link, index: usize, names: &Names) -> Result<(), Fault> {
    let part = Part::Synapse(index);
    if link.from.max(link.to) as usize >= names.len() {
        return Err(Fault::new(part, "a synapse joins a neuron that does not exist", "check its indices"));
    }
    let fault = |key: &'static str, remedy: String| {
        let (from, to) = (&names[link.from as usize], &names[link.to as usize]);
        Fault::new(part, format!("the synapse from {from:?} to {to:?} has an impossible `{key}`"), remedy)
            .at(key)
    };
    for (key, probability) in [("excite", link.excite), ("inhibit", link.inhibit)] {
        // The upper limit is checked on the sum, which allows for rounding.
        if !(0.0..f64::MAX).contains(&probability) {
            return Err(fault(
                key,
                format!("a probability must be from 0 to 1, not {}", Shortest(probability)),
            ));
        }
    }
    if !(0.0..=MAX_RATE).contains(&link.delay.mean) {
        return Err(fault(
            "delay",
            format!("a delay must be from 0 to 1e100, not {}", Shortest(link.delay.mean)),
        ));
    }
    link.delay.shape.check().map_err(|remedy| fault("delay", remedy))
}

#[cfg(test)]
mod tests;
