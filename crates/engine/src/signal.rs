//! What a spike does to a neuron. Every engine uses these rules and has none of its own.

use crate::alias::{Choice, Choices};
use rand::RngExt;
use rand_distr::Exp1;
use spikewalk_model::gelenbe::{Batch, Effect, Features, Network, Synapse, Trigger};
use spikewalk_stats::Generator;
use std::hint::select_unpredictable;

/// A signal on its way to a neuron, which an engine may name by an index type of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Signal<I = usize> {
    pub(crate) target: I,
    /// 1 to raise the magnitude of its potential, −1 to lower it.
    pub(crate) step: i64,
}

impl Signal {
    pub(crate) fn along(synapse: &Synapse) -> Self {
        Self::new(synapse.target as usize, synapse.effect)
    }
}

impl<I> Signal<I> {
    pub(crate) fn new(target: I, effect: Effect) -> Self {
        Self { target, step: if effect == Effect::Raise { 1 } else { -1 } }
    }

    #[inline]
    pub(crate) fn raises(&self) -> bool {
        self.step > 0
    }

    pub(crate) fn effect(&self) -> Effect {
        if self.raises() { Effect::Raise } else { Effect::Lower }
    }
}

/// Why a potential is set.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    /// The neuron's firing clock struck.
    Firing,
    /// A signal arrived.
    Signal {
        /// The units that it brought, or −1 if it came to lower the potential, or 0 if it was never sent.
        step: i64,
        /// The neuron to which a trigger moves the unit that the signal took.
        moved_to: Option<u32>,
    },
}

/// The potentials as an engine keeps them, with whatever must follow a change.
pub(crate) trait State {
    /// How the engine names a neuron.
    type Index: Copy + Into<usize>;

    /// The name of the neuron of this number.
    fn index(&self, neuron: usize) -> Self::Index;

    /// The magnitude of a neuron's potential.
    fn potential(&self, neuron: Self::Index) -> i64;

    /// Sets it, possibly to the value that it has.
    fn set(&mut self, neuron: Self::Index, potential: i64, change: Change);

    /// The replica's random stream.
    fn generator(&mut self) -> &mut Generator;

    /// Fires a neuron if it is excited, and tells whether it was. Does not branch.
    #[inline(always)]
    fn fire(&mut self, neuron: Self::Index) -> bool {
        let (left, empty) = (self.potential(neuron) as u64).overflowing_sub(1);
        self.set(neuron, select_unpredictable(empty, 0, left as i64), Change::Firing);
        !empty
    }
}

/// How neurons take signals. Engines are compiled once for each implementation.
pub(crate) trait Rules: Sync {
    /// Applies a signal if it was `sent`. A target past the last neuron counts as a plain neuron.
    fn deliver<S: State>(&self, state: &mut S, signal: Signal<S::Index>, sent: bool);
}

/// Every signal moves a potential by one unit. Does not branch.
#[derive(Debug)]
pub(crate) struct Plain;

impl Rules for Plain {
    #[inline(always)]
    fn deliver<S: State>(&self, state: &mut S, signal: Signal<S::Index>, sent: bool) {
        move_by(state, signal.target, select_unpredictable(sent, signal.step, 0), i64::MAX);
    }
}

/// Moves a potential by a step of at most one unit, unless that would take it below 0 or above `capacity`.
#[inline(always)]
fn move_by<S: State>(state: &mut S, neuron: S::Index, step: i64, capacity: i64) {
    let potential = state.potential(neuron);
    // A negative number is a large one without its sign. The compiler would make branches of `clamp`.
    let possible = (potential + step) as u64 <= capacity as u64;
    let moved = select_unpredictable(possible, potential + step, potential);
    state.set(neuron, moved, Change::Signal { step, moved_to: None });
}

/// Batches, catastrophes, triggers and capacities.
#[derive(Debug)]
pub(crate) struct General {
    receivers: Vec<Receiver>,
    removals: Vec<Removal>,
    /// Where a lowering signal moves a unit; `None` if it removes a batch instead.
    triggers: Choices<Option<u32>>,
}

/// How one neuron takes signals.
#[derive(Debug)]
struct Receiver {
    capacity: i64,
    /// An index into the removals; `None` if a lowering signal just removes one unit.
    removal: Option<u32>,
}

/// What a lowering signal does to an excited neuron.
#[derive(Debug)]
struct Removal {
    batch: Batch,
    triggers: Option<Choice>,
}

impl General {
    pub(crate) fn new(net: &Network) -> Self {
        let mut rules =
            Self { receivers: Vec::new(), removals: Vec::new(), triggers: Choices::with_capacity(0) };
        net.neurons().iter().for_each(|neuron| rules.add(neuron.features()));
        rules
    }

    fn add(&mut self, features: &Features) {
        // Every field is named, so that a new feature cannot compile until it has a rule here. The three
        // clocks decide when signals come, not what they do.
        let Features {
            batch,
            triggers,
            capacity,
            triggers_by: _,
            removes: _,
            servers: _,
            group: _,
            excitation_batch: _,
            firing: _,
            excitation: _,
            inhibition: _,
        } = features;
        let moves = triggers.iter().map(|&Trigger { target, probability }| (Some(target), probability));
        let moved: f64 = moves.clone().map(|outcome| outcome.1).sum();
        let triggers =
            (moved > 0.0).then(|| self.triggers.add(moves.chain([(None, features.untriggered())])));
        let removal = (triggers.is_some() || *batch != Batch::Fixed(1)).then(|| {
            self.removals.push(Removal { batch: batch.clone(), triggers });
            self.removals.len() as u32 - 1
        });
        self.receivers.push(Receiver { capacity: capacity.map_or(i64::MAX, i64::from), removal });
    }

    /// Lowers a neuron that is excited and not plain.
    fn lower<S: State>(&self, state: &mut S, neuron: S::Index, removal: &Removal) {
        let moved_to = removal.triggers.and_then(|choice| self.triggers.draw(choice, state.generator()));
        let size = if moved_to.is_some() { 1 } else { batch_size(&removal.batch, state.generator()) };
        state.set(neuron, (state.potential(neuron) - size).max(0), Change::Signal { step: -1, moved_to });
        if let Some(target) = moved_to {
            self.deliver(state, Signal::new(state.index(target as usize), Effect::Raise), true);
        }
    }
}

impl Rules for General {
    #[inline(always)]
    fn deliver<S: State>(&self, state: &mut S, signal: Signal<S::Index>, sent: bool) {
        const PLAIN: &Receiver = &Receiver { capacity: i64::MAX, removal: None };
        let receiver = self.receivers.get(signal.target.into()).unwrap_or(PLAIN);
        match receiver.removal {
            Some(removal) if sent & !signal.raises() & (state.potential(signal.target) > 0) => {
                self.lower(state, signal.target, &self.removals[removal as usize]);
            }
            _ => move_by(state, signal.target, select_unpredictable(sent, signal.step, 0), receiver.capacity),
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
