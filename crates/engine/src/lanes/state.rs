//! The potentials of all lanes, and what a step does to them.
//!
//! A lane has one byte for each potential. The byte holds only the top of a high potential, and the rest
//! is set aside as its *base*. No block of steps can use up that top, so the neuron stays excited exactly
//! when it would with its whole potential.

use super::table::{LANES, LOWERS, OUTSIDE, Step};
use crate::probes::LEVELS;
use fearless_simd::{i8x64, mask8x64, prelude::*};
use spikewalk_model::gelenbe::Network;

/// The most steps between two shifts of the bases.
pub(super) const BLOCK: usize = 36;
/// The most of a potential that its byte holds at the start of a block. A step adds at most one unit.
const TOP: i8 = i8::MAX - BLOCK as i8;
// A step takes at most two units, where a neuron inhibits itself. The byte of a potential that has a base
// must stay above every level that a snapshot looks for.
const _: () = assert!(TOP as usize >= 2 * BLOCK + LEVELS[LEVELS.len() - 1] as usize);

/// One neuron in every lane.
#[repr(C, align(64))]
pub(super) struct Neuron {
    pub(super) tops: [i8; LANES],
    /// The highest top that the capacity allows above each base.
    ceilings: [i8; LANES],
    pub(super) bases: [i64; LANES],
    capacity: i64,
}

pub(super) struct State {
    pub(super) neurons: Vec<Neuron>,
    has_bases: bool,
}

impl State {
    /// The net's initial state in every lane.
    pub(super) fn new(net: &Network) -> Self {
        let neurons = net.neurons().iter().map(|neuron| Neuron {
            tops: [0; LANES],
            ceilings: [0; LANES],
            bases: [neuron.initial.into(); LANES],
            capacity: neuron.features().capacity.map_or(i64::MAX, i64::from),
        });
        let mut state = Self { neurons: neurons.collect(), has_bases: true };
        state.shift_if_needed();
        state
    }

    /// Whether the next block could take a byte out of its range.
    #[inline(always)]
    pub(super) fn needs_shift(&self) -> bool {
        let mut highest = 0;
        for neuron in &self.neurons {
            for top in neuron.tops {
                highest = highest.max(top);
            }
        }
        self.has_bases || highest > TOP
    }

    /// Divides each potential afresh between its byte and its base, ready for a block of steps.
    #[inline(always)]
    pub(super) fn shift_if_needed(&mut self) {
        if !self.needs_shift() {
            return;
        }
        self.has_bases = false;
        for neuron in &mut self.neurons {
            for lane in 0..LANES {
                let potential = neuron.bases[lane] + i64::from(neuron.tops[lane]);
                let top = potential.min(TOP.into());
                (neuron.tops[lane], neuron.bases[lane]) = (top as i8, potential - top);
                neuron.ceilings[lane] = (neuron.capacity - neuron.bases[lane]).min(i8::MAX.into()) as i8;
                self.has_bases |= potential > top;
            }
        }
    }

    /// Takes a step in the `active` lanes, and returns those in which it was an event.
    ///
    /// This is [`State::fire`](crate::signal::State::fire) and a signal of one unit, for all lanes at once.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(&mut self, simd: S, step: Step<S>, active: mask8x64<S>) -> mask8x64<S> {
        let (zero, one) = (i8x64::splat(simd, 0), i8x64::splat(simd, 1));
        // A lane that sits the step out has a source that is neither a neuron nor the outside.
        let source = active.select(step.source.bitcast::<i8x64<S>>(), -one);
        let (mut sent, mut number) = (source.simd_eq(OUTSIDE as i8), zero);
        for neuron in &mut self.neurons {
            let top = i8x64::from_slice(simd, &neuron.tops);
            let fires = source.simd_eq(number) & top.simd_gt(zero);
            (top + fires.select(-one, zero)).store_slice(&mut neuron.tops);
            (sent, number) = (sent | fires, number + one);
        }

        let change = sent.select(step.target.simd_ge(LOWERS).select(-one, one), zero);
        let (target, mut number) = ((step.target & !LOWERS).bitcast::<i8x64<S>>(), zero);
        for neuron in &mut self.neurons {
            let moved = i8x64::from_slice(simd, &neuron.tops) + target.simd_eq(number).select(change, zero);
            moved.max(zero).min(i8x64::from_slice(simd, &neuron.ceilings)).store_slice(&mut neuron.tops);
            number += one;
        }
        sent
    }
}
