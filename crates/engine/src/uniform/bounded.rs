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

/// Steps whose sources and targets all lie below a bound, unless they are timed.
#[derive(Debug, Clone, Copy)]
pub(super) struct Steps<'a> {
    steps: &'a [Step],
    bound: usize,
    /// Whether any may be timed.
    timed: bool,
}

impl<'a> Steps<'a> {
    pub(super) const NONE: Self = Self { steps: &[], bound: 0, timed: false };

    /// # Safety
    /// The source and the target of every step that is not timed must be less than `bound`, and there
    /// must be no timed step unless `timed` says that there may be.
    pub(super) unsafe fn new(steps: &'a [Step], bound: usize, timed: bool) -> Self {
        Self { steps, bound, timed }
    }

    pub(super) fn as_slice(self) -> &'a [Step] {
        self.steps
    }

    /// Splits off the steps before the first that is timed, or `most` of them if that is fewer.
    pub(super) fn split_untimed(self, most: usize) -> (Self, Self) {
        let steps = &self.steps[..most.min(self.len())];
        // Whole groups are tested without a branch, which lets the compiler use vectors.
        let any_timed = |group: &[Step; 16]| group.iter().fold(false, |any, step| any | step.is_timed());
        let skipped = 16 * steps.as_chunks().0.iter().take_while(|group| !any_timed(group)).count();
        let count = skipped + steps[skipped..].iter().take_while(|step| !step.is_timed()).count();
        let (first, rest) = self.split_at(count);
        (Self { timed: false, ..first }, rest)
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
    /// If there are fewer potentials than the bound, or a step may be timed.
    #[inline(always)]
    pub(super) fn apply_to<T>(
        self,
        potentials: &mut [i64],
        apply: impl for<'id> FnOnce(Potentials<'_, 'id>, &[CheckedStep<'id>]) -> T,
    ) -> T {
        assert!(self.bound <= potentials.len() && !self.timed);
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

impl Potentials<'_, '_> {
    /// Calls `apply` with the potentials under a new brand.
    #[inline(always)]
    pub(super) fn with<T>(
        potentials: &mut [i64],
        apply: impl for<'id> FnOnce(Potentials<'_, 'id>) -> T,
    ) -> T {
        apply(Potentials(potentials, PhantomData))
    }
}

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
