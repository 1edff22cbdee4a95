//! The work that a replica has done, and may still do.

use spikewalk_stats::{Effort, Halt, Interrupt};

/// A replica's effort, with its budget.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Work {
    pub(crate) effort: Effort,
    /// The steps after which it halts.
    pub(crate) budget: u64,
    /// The count of steps at which a loop that keeps an agenda next does its checks.
    pub(crate) next_poll: u64,
}

impl Work {
    pub(crate) fn new() -> Self {
        Self { effort: Effort::default(), budget: u64::MAX, next_poll: 0 }
    }

    /// Whether the replica may go on. Every loop asks at least once in a few thousand steps.
    #[inline]
    pub(crate) fn check(&self, interrupt: &Interrupt) -> Result<(), Halt> {
        interrupt.check()?;
        if self.effort.steps < self.budget { Ok(()) } else { Err(Halt::Budget) }
    }
}
