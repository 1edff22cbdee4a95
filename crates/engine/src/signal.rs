//! What a spike does to a neuron. Every engine uses these rules and has none of its own.

use crate::alias::{Choice, Choices};
use rand::RngExt;
use rand_distr::Exp1;
use spikewalk_model::gelenbe::{Batch, Effect, Network, Neuron, Synapse};
use spikewalk_stats::Generator;
use std::hint::select_unpredictable;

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

/// A signal on its way to a neuron.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Signal {
    pub(crate) target: usize,
    /// 1 to raise the magnitude of its potential, −1 to lower it.
    pub(crate) step: i64,
}

impl Signal {
    pub(crate) fn new(target: usize, effect: Effect) -> Self {
        Self { target, step: if effect == Effect::Raise { 1 } else { -1 } }
    }

    pub(crate) fn along(synapse: &Synapse) -> Self {
        Self::new(synapse.target as usize, synapse.effect)
    }

    #[inline]
    pub(crate) fn raises(self) -> bool {
        self.step > 0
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
        let (left, empty) = (self.potential(neuron) as u64).overflowing_sub(1);
        self.set(neuron, select_unpredictable(empty, 0, left as i64), Cause::Spike);
        !empty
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
        let potential = state.potential(signal.target);
        let moved = potential + select_unpredictable(sent, signal.step, 0);
        let cause = if signal.raises() { Cause::Raise } else { Cause::Lower };
        // The compiler would make a branch of `max(0)`.
        state.set(signal.target, select_unpredictable(moved < 0, potential, moved), cause);
    }
}

/// Batches, catastrophes, triggers and capacities.
#[derive(Debug)]
pub(crate) struct General<'a> {
    receivers: Vec<Receiver<'a>>,
    /// Where a lowering signal moves a unit; `None` if it removes a batch instead.
    triggers: Choices<Option<u32>>,
}

/// How one neuron takes signals.
#[derive(Debug)]
struct Receiver<'a> {
    capacity: i64,
    /// `None` if a lowering signal just removes one unit.
    lowering: Option<(&'a Batch, Option<Choice>)>,
}

impl<'a> General<'a> {
    pub(crate) fn new(net: &'a Network) -> Self {
        let mut triggers = Choices::with_capacity(0);
        let receivers = net.neurons().iter().map(Neuron::features).map(|features| {
            let moves = features.triggers.iter().map(|trigger| (Some(trigger.target), trigger.probability));
            let moved: f64 = moves.clone().map(|outcome| outcome.1).sum();
            let choice = (moved > 0.0).then(|| triggers.add(moves.chain([(None, 1.0 - moved)])));
            let plain = choice.is_none() && features.batch == Batch::Fixed(1);
            let capacity = features.capacity.map_or(i64::MAX, i64::from);
            Receiver { capacity, lowering: (!plain).then_some((&features.batch, choice)) }
        });
        Self { receivers: receivers.collect(), triggers }
    }

    /// Lowers a neuron that is excited and not plain.
    fn lower(&self, state: &mut impl State, neuron: usize, batch: &Batch, choice: Option<Choice>) {
        let moved = choice.and_then(|choice| self.triggers.draw(choice, state.generator()));
        let size = if moved.is_some() { 1 } else { batch_size(batch, state.generator()) };
        state.set(neuron, (state.potential(neuron) - size).max(0), Cause::Lower);
        if let Some(target) = moved {
            self.deliver(state, Signal::new(target as usize, Effect::Raise), true);
        }
    }
}

impl Rules for General<'_> {
    #[inline(always)]
    fn deliver(&self, state: &mut impl State, signal: Signal, sent: bool) {
        const PLAIN: &Receiver<'_> = &Receiver { capacity: i64::MAX, lowering: None };
        let receiver = self.receivers.get(signal.target).unwrap_or(PLAIN);
        let potential = state.potential(signal.target);
        match receiver.lowering {
            Some((batch, choice)) if sent & !signal.raises() & (potential > 0) => {
                self.lower(state, signal.target, batch, choice);
            }
            _ => Plain.deliver(state, signal, sent & (potential + signal.step <= receiver.capacity)),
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
