//! What a spike does to a neuron. Every engine uses these rules, or the fuller ones in `rules`, and has
//! none of its own.

use rand::{Rng, RngExt};
use rand_distr::Exp1;
use spikewalk_model::gelenbe::{Effect, Synapse};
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

    /// Adds to the cell that holds a group's total.
    fn add_to_total(&mut self, cell: Self::Index, units: i64);

    /// Adds to the count at this place among the channels that count, if those are wanted.
    fn count(&mut self, place: usize, amount: i64);

    /// A random byte for the present tick, which must not be asked for twice.
    #[inline(always)]
    fn luck(&mut self) -> u8 {
        self.generator().next_u32() as u8
    }

    /// The replica's random stream.
    fn generator(&mut self) -> &mut Generator;

    /// Fires a neuron if it is excited, and tells whether it was. Does not branch.
    #[inline(always)]
    fn fire(&mut self, neuron: Self::Index) -> bool {
        let potential = self.potential(neuron);
        // The sign of this is all ones if the neuron is excited, which takes the fewest instructions.
        let less = -potential >> 63;
        self.set(neuron, potential + less, Change::Firing);
        less != 0
    }
}

/// Where a signal comes from: a neuron's index, or above the number of neurons the outside. That number
/// itself stands for somewhere within the net, such as a trigger.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Sender(pub(crate) usize);

impl Sender {
    pub(crate) const OUTSIDE: Self = Self(usize::MAX);

    /// No particular neuron of a net that has so many.
    pub(crate) fn within(neurons: usize) -> Self {
        Self(neurons)
    }
}

/// How neurons fire and take signals. Engines are compiled once for each implementation. A cell that is no
/// neuron's counts as a plain neuron.
pub(crate) trait Rules: Sync {
    /// Whether a tick may ask for [`State::luck`].
    const NEEDS_LUCK: bool = false;

    /// Whether an excited neuron fires now that its clock has struck. One that shares the clock with idle
    /// servers, or with the rest of its group, may not.
    #[inline(always)]
    fn accepts<S: State>(&self, _state: &mut S, _neuron: S::Index) -> bool {
        true
    }

    /// Takes the unit that a neuron fires.
    #[inline(always)]
    fn fire<S: State>(&self, state: &mut S, neuron: S::Index) {
        state.fire(neuron);
    }

    /// Both of those, and the counting of the spike, for a neuron that may be empty. Tells whether it
    /// fired, and does not branch on that.
    #[inline(always)]
    fn tick<S: State>(&self, state: &mut S, source: S::Index) -> bool {
        state.fire(source)
    }

    /// Applies a signal if it was `sent`.
    fn deliver<S: State>(&self, state: &mut S, sender: Sender, signal: Signal<S::Index>, sent: bool);
}

/// Every signal moves a potential by one unit. Does not branch.
#[derive(Debug)]
pub(crate) struct Plain;

impl Rules for Plain {
    #[inline(always)]
    fn deliver<S: State>(&self, state: &mut S, _: Sender, signal: Signal<S::Index>, sent: bool) {
        let step = select_unpredictable(sent, signal.step, 0);
        let moved = moved_by(state.potential(signal.target), step, i64::MAX);
        state.set(signal.target, moved, Change::Signal { step, moved_to: None });
    }
}

/// A potential after a step of at most one unit, unless that would take it below 0 or above `capacity`.
#[inline(always)]
pub(crate) fn moved_by(potential: i64, step: i64, capacity: i64) -> i64 {
    // A negative number is a large one without its sign. The compiler would make branches of `clamp`.
    select_unpredictable((potential + step) as u64 <= capacity as u64, potential + step, potential)
}

/// The failures before the first success, in trials that each succeed with probability `p`.
pub(crate) fn failures(p: f64, generator: &mut Generator) -> i64 {
    (generator.sample::<f64, _>(Exp1) / -(-p).ln_1p()) as i64
}
