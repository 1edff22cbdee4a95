//! The packed forms of a transition and of a cell of the alias table.
//!
//! The inner loops are bound by their number of instructions, so every field sits on whole bytes,
//! where one load fetches it.

use crate::{
    signal::Signal,
    timed::{Pending, Route},
};
use std::hint::select_unpredictable;

/// A transition: a source fires, if it is excited, and sends a signal.
///
/// A byte of no meaning, 3 for the source, 3 for the target and 1 for the signal's step. A step of 1 or
/// −1 has its two highest bits alike. In a timed step they differ, and the last 4 bytes hold a kind in 4
/// bits and a number in 28.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(8))]
pub(super) struct Step([u8; 8]);

/// What a step does that needs its time.
#[derive(Debug, Clone, Copy)]
pub(super) enum Timed {
    /// Its spike takes the synapse of this number, which has a long delay.
    LongDelay(usize),
    /// Its signal involves the agenda at once.
    Route(Route),
    /// It is a tick, at the peak rate, of the stream of this number among those whose rate varies.
    Thinned(usize),
}

/// The kinds of timed step, as their four highest bits.
const LONG_DELAY: u32 = 0b0100;
const THINNED: u32 = 0b0101;
const DIRECT_ROUTE: u32 = 0b1000;
const DELAYED_ROUTE: u32 = 0b1001;

impl Step {
    /// The numbers that a timed step can tell apart.
    pub(super) const TIMED_RANGE: usize = 1 << 28;
    /// The number of potentials that a step can tell apart.
    pub(super) const RANGE: usize = 1 << 24;

    #[inline(always)]
    pub(super) fn new(source: usize, signal: Signal) -> Self {
        Self(((signal.step as u64) << 56 | (signal.target as u64) << 32 | (source as u64) << 8).to_le_bytes())
    }

    pub(super) fn with_time(source: usize, timed: Timed) -> Self {
        let (kind, number) = match timed {
            Timed::LongDelay(synapse) => (LONG_DELAY, synapse as u32),
            Timed::Thinned(stream) => (THINNED, stream as u32),
            Timed::Route(route) => {
                route.delayed().map_or((DIRECT_ROUTE, route.0), |at| (DELAYED_ROUTE, at as u32))
            }
        };
        Self((u64::from(kind << 28 | number) << 32 | (source as u64) << 8).to_le_bytes())
    }

    #[inline(always)]
    fn kind(&self) -> u32 {
        (u64::from_le_bytes(self.0) >> 60) as u32
    }

    /// The number in a timed step.
    #[inline(always)]
    pub(super) fn number(&self) -> usize {
        u32::from_le_bytes(field(&self.0, 4)) as usize % Self::TIMED_RANGE
    }

    #[inline(always)]
    pub(super) fn is_timed(&self) -> bool {
        // Adding 1 to the second highest bit sets the highest exactly if the two differ.
        (u64::from_le_bytes(self.0).wrapping_add(1 << 62) as i64) < 0
    }

    #[inline(always)]
    pub(super) fn is_thinned(&self) -> bool {
        self.kind() == THINNED
    }

    #[inline(always)]
    pub(super) fn timed(&self) -> Option<Timed> {
        match self.kind() {
            LONG_DELAY => Some(Timed::LongDelay(self.number())),
            THINNED => Some(Timed::Thinned(self.number())),
            DIRECT_ROUTE => Some(Timed::Route(Route(self.number() as u32))),
            DELAYED_ROUTE => Some(Timed::Route(Route::along_delay(self.number()))),
            _ => None,
        }
    }

    /// The step in the form of an event in the calendar. A timed step sends its spike to one of the 32
    /// cells from `outside` on.
    #[inline(always)]
    pub(super) fn as_move(&self, outside: usize) -> Move {
        // Plain arithmetic on one word, which the compiler turns into vector instructions.
        let word = u64::from_le_bytes(self.0);
        let timed = (word.wrapping_add(1 << 62) >> 63).wrapping_neg();
        let route = word >> 31 & 0x1ff_fffe | !word >> 63;
        // Steps from the same source seldom follow each other, so a cell picked by it is seldom waited for.
        let sink = 2 * outside as u64 + 1 + (word >> 7 & 0x3e);
        // The two highest bits of a timed step are 01 for a long delay, and 10 for a route.
        Move(word >> 6 & 0x3ff_fffc | word >> 62 & timed | (route ^ (route ^ sink) & timed) << 32)
    }

    #[inline(always)]
    pub(super) fn source(&self) -> usize {
        (u32::from_le_bytes(field(&self.0, 0)) >> 8) as usize
    }

    /// The signal of a step that is not timed.
    #[inline(always)]
    pub(super) fn signal(&self) -> Signal {
        let target = (u32::from_le_bytes(field(&self.0, 3)) >> 8) as usize;
        Signal { target, step: i64::from(self.0[7] as i8) }
    }
}

/// What a step, or the arrival of a spike in flight, does to the potentials at once.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Move(u64);

impl Move {
    /// A spike's rank is above every source, and must be limited to that of the cell it is to come from.
    #[inline(always)]
    pub(super) fn of_spike(spike: Pending) -> Self {
        Self(u64::from(spike.rank) | u64::from(spike.route.0) << 32)
    }

    /// Four times the source's index, plus 1 if its spike takes a long delay, or 2 if its signal involves
    /// the agenda at once.
    #[inline(always)]
    pub(super) fn source(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    pub(super) fn signal(self) -> Signal {
        Route((self.0 >> 32) as u32).direct_signal()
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
