//! Where a spike goes.

use crate::signal::Signal;

/// Where a spike goes, in one word: to a neuron at once, along a delayed synapse, or out of the net.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Route(pub(crate) u32);

impl Route {
    /// From here up, the rest of the word is an index into [`Clocks::delayed`].
    const DELAYED: u32 = 1 << 31;
    pub(crate) const DEPARTURE: Self = Self(u32::MAX);
    /// Stands in for a route that is yet to be drawn.
    pub(super) const UNDRAWN: Self = Self(u32::MAX - 1);

    pub(crate) fn direct(signal: Signal) -> Self {
        Self((signal.target as u32) << 1 | u32::from(signal.raises()))
    }

    /// Along the delayed synapse of this number.
    pub(crate) fn along_delay(synapse: usize) -> Self {
        Self(Self::DELAYED + synapse as u32)
    }

    /// The signal of a route that is known to be direct.
    #[inline(always)]
    pub(crate) fn direct_signal(self) -> Signal {
        Signal { target: (self.0 >> 1) as usize, step: i64::from(self.0 & 1) * 2 - 1 }
    }

    /// The signal, if it arrives at once.
    #[inline(always)]
    pub(crate) fn signal(self) -> Option<Signal> {
        (self.0 < Self::DELAYED).then(|| self.direct_signal())
    }

    /// The index of the delayed synapse, if it is one.
    #[inline(always)]
    pub(crate) fn delayed(self) -> Option<usize> {
        (Self::DELAYED..Self::DEPARTURE.0).contains(&self.0).then(|| (self.0 - Self::DELAYED) as usize)
    }
}
