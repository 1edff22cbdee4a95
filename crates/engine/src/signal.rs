//! What a spike does to a neuron. Every engine uses these rules and has none of its own.

use crate::alias::Choices;
use rand::RngExt;
use rand_distr::Exp1;
use spikewalk_model::gelenbe::{Batch, Effect, Network, Neuron, Synapse};
use spikewalk_stats::Generator;

/// Why a potential changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// The neuron fired.
    Spike,
    /// A signal, or a unit moved by a trigger, raised its magnitude.
    Raise,
    /// A signal lowered its magnitude.
    Lower,
}

/// A target and an effect in one word: twice the target, plus 1 to raise.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Signal(pub(crate) u32);

impl Signal {
    pub(crate) fn new(target: usize, effect: Effect) -> Self {
        Self((target as u32) << 1 | u32::from(effect == Effect::Raise))
    }

    pub(crate) fn along(synapse: &Synapse) -> Self {
        Self::new(synapse.target as usize, synapse.effect)
    }

    #[inline]
    pub(crate) fn target(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline]
    pub(crate) fn raises(self) -> bool {
        self.0 & 1 == 1
    }

    /// What a plain signal adds to a potential that is not zero.
    #[inline]
    pub(crate) fn step(self) -> i64 {
        i64::from(self.0 & 1) * 2 - 1
    }

    #[inline]
    fn cause(self) -> Cause {
        if self.raises() { Cause::Raise } else { Cause::Lower }
    }
}

/// The potentials as an engine keeps them, with whatever must follow a change.
pub(crate) trait State {
    /// The magnitude of a neuron's potential.
    fn potential(&self, neuron: usize) -> i64;

    /// Sets it, possibly to the value that it has.
    fn set(&mut self, neuron: usize, potential: i64, cause: Cause);

    /// The replica's random stream.
    fn generator(&mut self) -> &mut Generator;

    /// Fires a neuron if it is excited, and tells whether it was. Does not branch.
    #[inline(always)]
    fn fire(&mut self, neuron: usize) -> bool {
        let potential = self.potential(neuron);
        self.set(neuron, potential - i64::from(potential != 0), Cause::Spike);
        potential != 0
    }
}

/// How neurons take signals. Engines are compiled once for each implementation.
pub(crate) trait Rules: Sync {
    /// Applies a signal if it was `sent`. A target past the last neuron counts as a plain neuron.
    fn deliver(&self, state: &mut impl State, signal: Signal, sent: bool);
}

/// Every signal moves a potential by one unit. Does not branch.
#[derive(Debug)]
pub(crate) struct Plain;

impl Rules for Plain {
    #[inline(always)]
    fn deliver(&self, state: &mut impl State, signal: Signal, sent: bool) {
        let moved = state.potential(signal.target()) + (signal.step() & -i64::from(sent));
        state.set(signal.target(), moved.max(0), signal.cause());
    }
}

/// Batches, catastrophes, triggers and capacities.
#[derive(Debug)]
pub(crate) struct General<'a> {
    neurons: &'a [Neuron],
    /// For each neuron with triggers: where a lowering signal moves a unit, or [`Self::REMOVE`].
    triggers: Choices<u32>,
}

impl<'a> General<'a> {
    const REMOVE: u32 = u32::MAX;

    pub(crate) fn new(net: &'a Network) -> Self {
        let choices = net.neurons().iter().map(|neuron| {
            let moves =
                neuron.features().triggers.iter().map(|trigger| (trigger.target, trigger.probability));
            let left = 1.0 - moves.clone().map(|outcome| outcome.1).sum::<f64>();
            moves.chain((left < 1.0).then_some((Self::REMOVE, left)))
        });
        Self { neurons: net.neurons(), triggers: Choices::new(0, choices) }
    }

    fn raise(&self, state: &mut impl State, neuron: usize) {
        let capacity = self.neurons[neuron].features().capacity.map_or(i64::MAX, i64::from);
        state.set(neuron, (state.potential(neuron) + 1).min(capacity), Cause::Raise);
    }

    fn lower(&self, state: &mut impl State, neuron: usize) {
        let (features, potential) = (self.neurons[neuron].features(), state.potential(neuron));
        if potential == 0 {
            return;
        }
        let pulled = features.triggers.iter().any(|trigger| 1.0 - trigger.probability < 1.0);
        match if pulled { self.triggers.draw(neuron, state.generator()) } else { Self::REMOVE } {
            Self::REMOVE => {
                let size = batch_size(&features.batch, state.generator());
                state.set(neuron, (potential - size).max(0), Cause::Lower);
            }
            target => {
                state.set(neuron, potential - 1, Cause::Lower);
                self.raise(state, target as usize);
            }
        }
    }
}

impl Rules for General<'_> {
    #[inline(always)]
    fn deliver(&self, state: &mut impl State, signal: Signal, sent: bool) {
        let target = signal.target();
        if self.neurons.get(target).is_none_or(|neuron| neuron.features.is_none()) {
            Plain.deliver(state, signal, sent);
        } else if sent && signal.raises() {
            self.raise(state, target);
        } else if sent {
            self.lower(state, target);
        }
    }
}

fn batch_size(batch: &Batch, generator: &mut Generator) -> i64 {
    match batch {
        Batch::Fixed(size) => i64::from(*size),
        Batch::All => i64::MAX,
        Batch::Geometric { p } => failures(*p, generator).saturating_add(1),
        Batch::Listed(sizes) => {
            let mut spot: f64 = generator.random();
            let chosen = sizes.iter().find(|size| {
                spot -= size.1;
                spot < 0.0
            });
            chosen.or(sizes.last()).map_or(1, |size| i64::from(size.0))
        }
    }
}

/// The failures before the first success, in trials that each succeed with probability `p`.
pub(crate) fn failures(p: f64, generator: &mut Generator) -> i64 {
    (generator.sample::<f64, _>(Exp1) / -(-p).ln_1p()) as i64
}
