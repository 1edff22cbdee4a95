//! The packed forms of a transition and of a cell of the alias table.
//!
//! The inner loops are bound by their number of instructions, so every field sits on whole bytes,
//! where one load fetches it.

use crate::signal::Signal;
use std::hint::select_unpredictable;

/// A transition: a source fires, if it is excited, and sends a signal.
///
/// A byte of no meaning, 3 for the source, 3 for the target and 1 for the signal's step.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(8))]
pub(super) struct Step([u8; 8]);

impl Step {
    /// The number of potentials that a step can tell apart.
    pub(super) const RANGE: usize = 1 << 24;

    pub(super) fn new(source: usize, signal: Signal) -> Self {
        Self(((signal.step as u64) << 56 | (signal.target as u64) << 32 | (source as u64) << 8).to_le_bytes())
    }

    #[inline(always)]
    pub(super) fn source(&self) -> usize {
        (u32::from_le_bytes(field(&self.0, 0)) >> 8) as usize
    }

    #[inline(always)]
    pub(super) fn signal(&self) -> Signal {
        let target = (u32::from_le_bytes(field(&self.0, 3)) >> 8) as usize;
        Signal { target, step: i64::from(self.0[7] as i8) }
    }
}

/// A cut in 2 bytes, then in 7 each: the bits in which its own step differs from its alias, and the alias.
#[derive(Debug, Clone, Copy)]
#[repr(align(16))]
pub(super) struct Cell([u8; 16]);

impl Cell {
    pub(super) fn new(cut: u16, own: Step, alias: Step) -> Self {
        let [own, alias] = [own, alias].map(|step| u128::from(u64::from_le_bytes(step.0) >> 8));
        Self((u128::from(cut) | (own ^ alias) << 16 | alias << 72).to_le_bytes())
    }

    pub(super) fn own(&self) -> Step {
        self.step(true)
    }

    /// Its own step if `spot` is below the cut, and otherwise its alias.
    #[inline(always)]
    pub(super) fn choose(&self, spot: u16) -> Step {
        self.step(spot < u16::from_le_bytes(field(&self.0, 0)))
    }

    #[inline(always)]
    fn step(&self, own: bool) -> Step {
        let [difference, alias] = [1, 8].map(|start| u64::from_le_bytes(field(&self.0, start)));
        Step((alias ^ select_unpredictable(own, difference, 0)).to_le_bytes())
    }
}

#[inline(always)]
fn field<const N: usize>(bytes: &[u8], start: usize) -> [u8; N] {
    *bytes[start..].first_chunk().expect("a field lies within its record")
}
