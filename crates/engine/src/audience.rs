//! Whom the queue engine tells of its events.

use crate::event::{Event, Observer, Origin};

/// The engine's loop is compiled once for `()`, where no event is even made,
/// and once for any [`Observer`].
pub(crate) trait Audience {
    const LISTENS: bool = false;

    /// Passes on the event that `event` makes from the origin of the present signal.
    #[inline(always)]
    fn report(&mut self, _event: impl FnOnce(&mut Origin) -> Event) {}

    /// Notes where the next signal comes from.
    #[inline(always)]
    fn set_origin(&mut self, _origin: Origin) {}

    #[inline(always)]
    fn wants_to_stop(&self) -> bool {
        false
    }
}

impl Audience for () {}

/// An observer, with what it takes to make its events.
pub(crate) struct Watched<'a> {
    observer: &'a mut dyn Observer,
    origin: Origin,
    stop: bool,
}

impl<'a> Watched<'a> {
    pub(crate) fn new(observer: &'a mut dyn Observer) -> Self {
        Self { observer, origin: Origin::Outside, stop: false }
    }
}

impl Audience for Watched<'_> {
    const LISTENS: bool = true;

    #[inline(always)]
    fn report(&mut self, event: impl FnOnce(&mut Origin) -> Event) {
        self.stop |= self.observer.observe(&event(&mut self.origin)).is_break();
    }

    fn set_origin(&mut self, origin: Origin) {
        self.origin = origin;
    }

    fn wants_to_stop(&self) -> bool {
        self.stop
    }
}
