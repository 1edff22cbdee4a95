//! Potentials that are indexed without a bounds check, by indices that prove their own bound.
//!
//! A check on each of a step's two indices would cost a tenth of the speed. So a block of [`Steps`]
//! carries a bound on all its indices, which [`Steps::apply_to`] checks once. It then lends out
//! [`Potentials`] and [`Index`]es that share a lifetime `'id` with nothing else, so the compiler
//! refuses an index on any potentials but those for which it was checked.

use super::cell::Step;
use crate::signal::Signal;
use std::marker::PhantomData;

/// Invariant in `'id`, so that two different brands never convert into each other.
type Brand<'id> = PhantomData<fn(&'id ()) -> &'id ()>;

/// Steps whose sources and targets all lie below a bound.
#[derive(Debug, Clone, Copy)]
pub(super) struct Steps<'a> {
    steps: &'a [Step],
    bound: usize,
}

impl<'a> Steps<'a> {
    /// # Safety
    /// The source and the target of every step must be less than `bound`.
    pub(super) unsafe fn new(steps: &'a [Step], bound: usize) -> Self {
        Self { steps, bound }
    }

    pub(super) fn len(self) -> usize {
        self.steps.len()
    }

    pub(super) fn split_at(self, count: usize) -> (Self, Self) {
        let (first, rest) = self.steps.split_at(count);
        (Self { steps: first, ..self }, Self { steps: rest, ..self })
    }

    /// Calls `apply` with the potentials, and with the steps as indices into them.
    ///
    /// # Panics
    /// If there are fewer potentials than the bound.
    #[inline(always)]
    pub(super) fn apply_to<T>(
        self,
        potentials: &mut [i64],
        apply: impl for<'id> FnOnce(Potentials<'_, 'id>, &[CheckedStep<'id>]) -> T,
    ) -> T {
        assert!(self.bound <= potentials.len());
        // SAFETY: a `CheckedStep` is a transparent wrapper of a `Step`.
        let steps = unsafe { std::slice::from_raw_parts(self.steps.as_ptr().cast(), self.steps.len()) };
        apply(Potentials(potentials, PhantomData), steps)
    }
}

/// A step whose source and target lie within the [`Potentials`] of the same brand.
#[repr(transparent)]
pub(super) struct CheckedStep<'id>(Step, Brand<'id>);

impl<'id> CheckedStep<'id> {
    #[inline(always)]
    pub(super) fn source(&self) -> Index<'id> {
        Index(self.0.source(), PhantomData)
    }

    #[inline(always)]
    pub(super) fn signal(&self) -> Signal<Index<'id>> {
        let Signal { target, step } = self.0.signal();
        Signal { target: Index(target, PhantomData), step }
    }
}

/// An index that lies within the [`Potentials`] of the same brand.
#[derive(Debug, Clone, Copy)]
pub(super) struct Index<'id>(usize, Brand<'id>);

impl From<Index<'_>> for usize {
    #[inline(always)]
    fn from(index: Index<'_>) -> Self {
        index.0
    }
}

/// Potentials with a brand of their own.
pub(super) struct Potentials<'a, 'id>(&'a mut [i64], Brand<'id>);

impl<'id> Potentials<'_, 'id> {
    /// # Panics
    /// If there is no such potential.
    #[inline(always)]
    pub(super) fn index(&self, index: usize) -> Index<'id> {
        assert!(index < self.0.len());
        Index(index, PhantomData)
    }

    #[inline(always)]
    pub(super) fn get(&self, index: Index<'id>) -> &i64 {
        // SAFETY: an index of this brand was checked against this slice.
        unsafe { self.0.get_unchecked(index.0) }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, index: Index<'id>, potential: i64) {
        // SAFETY: an index of this brand was checked against this slice.
        unsafe { *self.0.get_unchecked_mut(index.0) = potential };
    }
}
