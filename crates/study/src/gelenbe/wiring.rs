//! Where the units of a net can go, judged from its wiring and from which rates are above zero.
//!
//! A *unit* is one count of a potential. It enters from outside or is there at the start, and moves on with each
//! spike that raises another neuron, and with each trigger. Any other spike or lowering signal ends it.

use super::reach::{Reach, Runs, ever_ticks, lasts};
use spikewalk_model::gelenbe::{Batch, Effect, Features, Network, Servers, Shape, Timing};
use spikewalk_model::graph::{Components, reachable};

/// The paths of a net's units.
pub(super) struct Wiring<'n> {
    pub(super) net: &'n Network,
    /// What can happen at some time.
    ever: Reach,
    /// What outside signals keep up for ever.
    lasting: Reach,
    /// The *loops*: the largest sets of neurons among which a unit can circle in the long run. A neuron that is
    /// on no cycle is a loop by itself.
    pub(super) loops: Components,
    /// For each neuron, the position of its loop.
    pub(super) loop_of: Vec<u32>,
    /// For each loop, whether it is a *trap*: no unit ever leaves it, unless at a capacity.
    pub(super) is_trap: Vec<bool>,
    /// The neurons of the traps in which chance decides how many units end up.
    pub(super) left_to_chance: Vec<usize>,
    /// See [`largest_burst`].
    burst: f64,
}

impl<'n> Wiring<'n> {
    pub(super) fn new(net: &'n Network) -> Self {
        let (ever, lasting) =
            (Reach::new(net, ever_ticks, |n| n.initial > 0), Reach::new(net, lasts, |_| false));
        let loops = Components::new(net.neurons().len(), |at| targets(net, at, lasts, &lasting));
        let loop_of = loops.labels();
        let keeps = |&member: &u32| {
            let at = member as usize;
            !loses_units(net, at, lasts, &lasting)
                && targets(net, at, lasts, &lasting).all(|target| loop_of[target as usize] == loop_of[at])
        };
        let is_trap = loops.iter().map(|members| members.iter().all(keeps)).collect();
        let mut wiring = Self {
            net,
            ever,
            lasting,
            loops,
            loop_of,
            is_trap,
            left_to_chance: Vec::new(),
            burst: largest_burst(net),
        };
        wiring.left_to_chance = wiring.find_left_to_chance();
        wiring
    }

    /// Whether a neuron can ever hold a unit.
    pub(super) fn is_excitable(&self, neuron: usize) -> bool {
        self.ever.excited[neuron]
    }

    /// Whether new units keep coming to a neuron.
    pub(super) fn is_fed(&self, neuron: usize) -> bool {
        self.lasting.excited[neuron]
    }

    /// Whether anything can go on happening at a neuron: units keep coming to it, or stay with it.
    pub(super) fn is_active(&self, neuron: usize) -> bool {
        self.is_fed(neuron) || (self.is_trap[self.loop_of[neuron] as usize] && self.is_excitable(neuron))
    }

    /// Whether lowering signals keep coming to a neuron.
    pub(super) fn is_lowered(&self, neuron: usize) -> bool {
        self.lasting.signals(self.net, neuron).next().is_some()
    }

    /// About how many units one lowering signal can take from a neuron in the long run; 1 if none comes.
    pub(super) fn removal(&self, neuron: usize) -> f64 {
        let batch = &self.net.neurons()[neuron].features().batch;
        if self.lasting.removes(self.net, neuron) { large_size(batch) } else { 1.0 }
    }

    /// The level above which a steady rise of a potential shows growth for good: far above what one signal can
    /// remove or one burst can bring, and past the servers.
    pub(super) fn growth_floor(&self, neuron: usize) -> f64 {
        let (own, features) = (&self.net.neurons()[neuron], self.net.neurons()[neuron].features());
        let servers = if own.rate > 0.0 { features.servers.count() } else { 1.0 };
        let floor = 30.0 * self.removal(neuron).max(self.burst) + (servers - 1.0);
        if features.capacity.is_some() { f64::INFINITY } else { floor }
    }

    /// A neuron that only outside signals reach, and that gains units exactly as fast as it can lose them. Its
    /// potential is a random walk without drift, which has no steady state and does not grow steadily either.
    pub(super) fn balanced(&self) -> Option<usize> {
        let neurons = self.net.neurons();
        let is_level = |&at: &usize| {
            let (neuron, features) = (&neurons[at], neurons[at].features());
            let gain = neuron.raising().0 * features.excitation_batch.mean();
            let loss = neuron.rate * features.servers.count() * self.net.escape(at) + neuron.lowering().0;
            let clocks = [(neuron.rate, &features.firing), neuron.raising(), neuron.lowering()];
            gain > 0.0
                && (gain - loss).abs() <= 4.0 * f64::EPSILON * gain
                && features.capacity.is_none()
                && features.group.is_none()
                && (features.batch == Batch::Fixed(1) || neuron.lowering().0 == 0.0)
                && clocks.iter().any(|&(rate, timing)| rate > 0.0 && *timing != Timing::Renewal(Shape::Fixed))
        };
        let mut candidates: Vec<bool> = (0..neurons.len()).map(|at| is_level(&at)).collect();
        if !candidates.contains(&true) {
            return None;
        }
        for source in (0..neurons.len()).filter(|&source| self.is_fed(source)) {
            let signalled = self
                .net
                .synapses(source)
                .iter()
                .filter(|synapse| synapse.target as usize != source || synapse.effect == Effect::Lower);
            let moved = neurons[source].features().all_triggers().map(|trigger| trigger.target);
            signalled
                .map(|synapse| synapse.target)
                .chain(moved)
                .for_each(|at| candidates[at as usize] = false);
        }
        candidates.iter().position(|&is_balanced| is_balanced)
    }

    /// A trap that nothing feeds keeps what it has caught. That is a matter of chance, unless every unit that can
    /// get there is sure to.
    fn find_left_to_chance(&self) -> Vec<usize> {
        let (net, count) = (self.net, self.net.neurons().len());
        let is_stocked = |&at: &usize| {
            self.is_trap[self.loop_of[at] as usize] && self.is_excitable(at) && !self.is_fed(at)
        };
        if !(0..count).any(|at| is_stocked(&at)) {
            return Vec::new();
        }
        let units: u64 = net.neurons().iter().map(|neuron| u64::from(neuron.initial)).sum();
        let keeps_count = |at: usize| {
            let (neuron, features) = (&net.neurons()[at], net.neurons()[at].features());
            !ever_ticks(neuron.raising())
                && !loses_units(net, at, ever_ticks, &self.ever)
                && lasts((neuron.rate, &features.firing)) == ever_ticks((neuron.rate, &features.firing))
                && self.lasting.moves(net, at).eq(self.ever.moves(net, at))
                && features.capacity.is_none_or(|capacity| u64::from(capacity) >= units)
        };
        // For each loop, the trap that all of its units end in; `None` if that is not sure.
        let mut fates: Vec<Option<usize>> = vec![None; self.is_trap.len()];
        for (label, members) in (0..fates.len()).rev().zip(self.loops.iter().rev()) {
            let onward = members.iter().flat_map(|&at| targets(net, at as usize, lasts, &self.lasting));
            let onward =
                onward.map(|target| self.loop_of[target as usize] as usize).filter(|&next| next != label);
            let fate =
                onward.map(|next| fates[next]).reduce(|a, b| a.filter(|_| a == b)).unwrap_or(Some(label));
            fates[label] = fate.filter(|_| members.iter().all(|&at| keeps_count(at as usize)));
        }
        let unsure =
            (0..count).filter(|&at| self.is_excitable(at) && fates[self.loop_of[at] as usize].is_none());
        let affected = reachable(count, unsure, |at| targets(net, at, ever_ticks, &self.ever));
        (0..count).filter(|at| affected[*at] && is_stocked(at)).collect()
    }
}

/// The size of a large batch: the largest, or the mean where sizes have no limit.
fn large_size(batch: &Batch) -> f64 {
    match batch {
        Batch::Listed(sizes) => sizes.iter().map(|size| f64::from(size.0)).fold(1.0, f64::max),
        Batch::Fixed(_) | Batch::All | Batch::Geometric { .. } => batch.mean(),
    }
}

/// About the most units that can pile up, anywhere in a stable net, through one batch of arrivals or through
/// one phase or half a cycle of a rate. A burst travels, so it is the same for every neuron.
fn largest_burst(net: &Network) -> f64 {
    let of_clock = |timing: &Timing| {
        let lasting = match timing {
            Timing::Switching(switching) => {
                switching.phases.iter().map(|phase| phase.duration).fold(0.0, f64::max)
            }
            Timing::Sine(sine) => sine.period / 2.0,
            Timing::Poisson | Timing::Renewal(_) | Timing::Varying(_) | Timing::Replay(_) => 0.0,
        };
        timing.range().map_or(1.0, |(lowest, highest)| ((highest - lowest) * lasting).max(1.0))
    };
    let of_neuron = |features: &Features| {
        let servers = if features.servers == Servers::Infinite { 1.0 } else { features.servers.count() };
        let [firing, excitation, inhibition] = features.clocks().map(of_clock);
        let of_firing = if firing > 1.0 { firing * servers } else { 1.0 };
        of_firing.max(excitation * large_size(&features.excitation_batch)).max(inhibition)
    };
    net.neurons().iter().filter_map(|neuron| neuron.features.as_deref()).map(of_neuron).fold(1.0, f64::max)
}

/// The neurons to which a unit can move next, by the clocks that `run`.
fn targets<'n>(
    net: &'n Network,
    source: usize,
    runs: Runs,
    reach: &'n Reach,
) -> impl Iterator<Item = u32> + use<'n> {
    let (neuron, features) = (&net.neurons()[source], net.neurons()[source].features());
    let synapses = if runs((neuron.rate, &features.firing)) { net.synapses(source) } else { &[] };
    let raised =
        synapses.iter().filter(|synapse| synapse.effect == Effect::Raise).map(|synapse| synapse.target);
    raised.chain(reach.moves(net, source))
}

/// Whether a unit can end at a neuron, by the clocks that `run`.
fn loses_units(net: &Network, at: usize, runs: Runs, reach: &Reach) -> bool {
    let (neuron, features) = (&net.neurons()[at], net.neurons()[at].features());
    let ends =
        || net.departure(at) > 0.0 || net.synapses(at).iter().any(|synapse| synapse.effect == Effect::Lower);
    reach.removes(net, at) || (runs((neuron.rate, &features.firing)) && ends())
}
