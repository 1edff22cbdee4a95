//! A whole Gelenbe network: checked neurons, and synapses grouped by their source.

use super::{
    extension::{Extension, Extensions},
    neuron::{Neuron, scale_to_one},
    timing::{Delay, Timing},
};
use crate::{Fault, Names, Part};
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
#[derive(Debug, Clone)]
pub struct Network {
    names: Arc<Names>,
    neurons: Vec<Neuron>,
    /// Neuron `i` owns `synapses[starts[i]..starts[i + 1]]`.
    starts: Vec<usize>,
    synapses: Vec<Synapse>,
    /// One per synapse, or empty.
    delays: Vec<Delay>,
    /// The extensions that any neuron or synapse has.
    extensions: Extensions,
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
        Ok(Self { names, neurons, starts, synapses, delays, extensions })
    }

    /// The neurons' names.
    pub fn names(&self) -> &Arc<Names> {
        &self.names
    }

    /// The neurons; there is at least one.
    pub fn neurons(&self) -> &[Neuron] {
        &self.neurons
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

    /// The chance that a neuron's spike leaves the net. What is left by rounding alone counts as 0.
    pub fn departure(&self, source: usize) -> f64 {
        let synapses = self.synapses(source);
        let left = 1.0 - synapses.iter().map(|synapse| synapse.probability).sum::<f64>();
        if left > f64::EPSILON * synapses.len() as f64 { left } else { 0.0 }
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
            return Err(fault(key, format!("a probability must be from 0 to 1, not {probability}")));
        }
    }
    if !(0.0..=super::neuron::MAX_RATE).contains(&link.delay.mean) {
        return Err(fault("delay", format!("a delay must be from 0 to 1e100, not {}", link.delay.mean)));
    }
    link.delay.shape.check().map_err(|remedy| fault("delay", remedy))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gelenbe::Polarity::{Negative, Positive};

    fn fan_out(probabilities: &[f64]) -> Result<Network, Fault> {
        let links = probabilities.iter().map(|&p| Link::new(0, 1, p, 0.0));
        Network::new(Names::numbered("n", 2), vec![Neuron::new(1.0, 0.5, 0.0); 2], links)
    }

    #[test]
    fn rounded_probabilities_count_as_one() {
        for probabilities in [vec![1.0 / 9.0; 9], vec![0.333_333_4; 3]] {
            let net = fan_out(&probabilities).unwrap();
            let total: f64 = net.synapses(0).iter().map(|synapse| synapse.probability).sum();
            assert!((total - 1.0).abs() < 1e-15 && net.departure(0) == 0.0);
        }
    }

    #[test]
    fn a_sum_above_one_names_the_neuron() {
        let fault = fan_out(&[0.5, 0.51]).unwrap_err();
        assert_eq!(fault.part, Part::Neuron(0));
        assert!(fault.cause.contains("\"n0\" sum to 1.01"), "{fault}");
    }

    #[test]
    fn excitation_raises_a_target_of_the_same_polarity() {
        let cases = [
            (Positive, Positive, Effect::Raise),
            (Positive, Negative, Effect::Lower),
            (Negative, Positive, Effect::Lower),
            (Negative, Negative, Effect::Raise),
        ];
        for (from, to, effect) in cases {
            let neurons = [from, to].map(|polarity| Neuron { polarity, ..Neuron::new(1.0, 0.2, 0.7) });
            let net =
                Network::new(Names::numbered("n", 2), neurons.into(), [Link::new(0, 1, 0.4, 0.1)]).unwrap();
            let [excite, inhibit] = net.synapses(0) else { panic!("two synapses") };
            assert!(excite.effect == effect && inhibit.effect != effect);
            assert_eq!(net.neurons()[0].raising().0, if from == Positive { 0.2 } else { 0.7 });
        }
    }

    #[test]
    fn each_extension_is_found_at_its_neuron_and_answers_the_questions() {
        use crate::gelenbe::{Batch, Features, Schedule, Shape, Trigger};
        let schedule = |period| Timing::Varying(Arc::new(Schedule { steps: vec![(0.0, 1.0)], period }));
        for &extension in Extension::ALL {
            let (mut features, mut link) = (Features::default(), Link::new(1, 0, 0.5, 0.0));
            match extension {
                Extension::BatchRemoval => features.batch = Batch::Fixed(2),
                Extension::Catastrophe => features.batch = Batch::All,
                Extension::Triggers => features.triggers.push(Trigger { target: 0, probability: 0.5 }),
                Extension::Capacity => features.capacity = Some(3),
                Extension::RenewalFiring => features.firing = Timing::Renewal(Shape::Fixed),
                Extension::RenewalArrivals => features.inhibition = Timing::Renewal(Shape::Fixed),
                Extension::ScheduledRate => features.firing = schedule(None),
                Extension::PeriodicRate => features.excitation = schedule(Some(2.0)),
                Extension::ReplayedArrivals => features.excitation = Timing::Replay([1.0].into()),
                Extension::Delays => link.delay.mean = 1.0,
            }
            let poisson = features.clocks().into_iter().all(Timing::is_poisson);
            let plain = Neuron::new(1.0, 0.5, 0.1);
            let neurons = vec![plain.clone(), plain.with(features)];
            let net = Network::new(Names::numbered("n", 2), neurons, [link]).unwrap();
            assert_eq!(net.extensions().iter().collect::<Vec<_>>(), [extension]);
            assert_eq!(net.first_extension(|_| true), Some((1, extension)));
            assert_eq!(net.first_extension(|other| other != extension), None);
            assert_eq!((net.is_poisson(), net.is_markov()), (poisson, poisson && link.delay.mean == 0.0));
        }
        assert!(fan_out(&[0.5]).unwrap().extensions().is_empty());
    }

    #[test]
    fn rates_must_be_ordinary_numbers() {
        for rate in [-1.0, f64::NAN, f64::INFINITY, 1e-300, 1e300] {
            let fault =
                Network::new(Names::numbered("n", 1), vec![Neuron::new(rate, 0.0, 0.0)], []).unwrap_err();
            assert_eq!(fault.key, Some("rate"));
        }
    }
}
