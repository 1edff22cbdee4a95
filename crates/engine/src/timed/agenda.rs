//! The pending events of a replica, in order of time and then of rank.
//!
//! A few events are best kept in a tournament tree. Once there are many, most go into a calendar, and
//! the tree keeps those that the calendar declines. Which holds an event never changes their order.

use super::{
    calendar::{Calendar, Pending},
    route::Route,
    tournament::{Entry, Tournament},
};

/// From this many pending events, a calendar is faster than a tree. The crate's own tests reach it sooner.
const MANY: usize = if cfg!(test) { 32 } else { 1500 };
/// A day should hold about this share of the pending events, so that few are added to the present day,
/// but no more than are sorted within the first-level cache.
const DAY_SHARE: f64 = 1.0 / 4.0;
const MOST_PER_DAY: f64 = 384.0;
/// The calendar covers this many times the mean wait of an event, so by Markov's inequality it takes all
/// but the reciprocal of that share.
const WAITS_COVERED: f64 = 16.0;

/// Where an event is kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Slot(u32);

impl Slot {
    /// In the calendar, from which an event cannot be removed. Its owner must ignore it if it is cancelled.
    pub(super) const CALENDAR: Self = Self(u32::MAX);
}

/// An event as [`Agenda::first`] finds it, with the place where it is kept.
#[derive(Debug, Clone, Copy)]
pub(crate) struct First {
    /// The bits of its time.
    pub(crate) bits: u64,
    pub(crate) rank: u32,
    pub(crate) route: Route,
    pub(super) slot: Slot,
}

impl First {
    #[inline(always)]
    pub(crate) fn time(self) -> f64 {
        f64::from_bits(self.bits)
    }

    #[inline(always)]
    fn in_tree((entry, route): (Entry, Route)) -> Self {
        Self { bits: entry.bits(), rank: entry.rank(), route, slot: Slot(entry.slot()) }
    }

    #[inline(always)]
    fn in_calendar(Pending { bits, rank, route }: Pending) -> Self {
        Self { bits, rank, route, slot: Slot::CALENDAR }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Agenda {
    tree: Tournament<Route>,
    pub(crate) calendar: Option<Box<Calendar>>,
    /// The events that have been offered to the calendar since the last review, and the time of that.
    pub(super) offered: usize,
    reviewed: f64,
}

impl Agenda {
    /// An empty one at the time `now`. With `has_ties`, events at the same time go by rank.
    pub(super) fn new(has_ties: bool, now: f64) -> Self {
        Self { tree: Tournament::new(has_ties), calendar: None, offered: 0, reviewed: now }
    }

    /// Removes every event, for a clock that is set to `now`.
    pub(super) fn clear(&mut self, now: f64) {
        self.tree.clear();
        (self.calendar, self.offered, self.reviewed) = (None, 0, now);
    }

    fn len(&self) -> usize {
        self.tree.len() + self.calendar.as_ref().map_or(0, |calendar| calendar.len())
    }

    /// The earliest event if it is at `limit` or sooner; otherwise one at some later time, which may be
    /// infinite. `prepare` is as in [`Calendar::first`].
    #[inline(always)]
    pub(super) fn first(&mut self, limit: f64, prepare: impl FnOnce(&mut [Pending])) -> First {
        let top = First::in_tree(self.tree.first());
        let Some(calendar) = &mut self.calendar else { return top };
        let next = calendar.first(if limit < top.time() { limit } else { top.time() }, prepare);
        if (next.bits, next.rank) < (top.bits, top.rank) { First::in_calendar(next) } else { top }
    }

    /// The time of the earliest event that is not in the calendar.
    pub(crate) fn first_outside_calendar(&mut self) -> f64 {
        First::in_tree(self.tree.first()).time()
    }

    /// Brings a calendar of spikes in flight up to `now`, and returns a later time before which all its
    /// events are sorted.
    pub(crate) fn sorted_until(&mut self, now: f64) -> f64 {
        self.calendar.as_mut().map_or(f64::INFINITY, |calendar| {
            calendar.first(now, |_| ());
            calendar.sorted_until()
        })
    }

    /// Removes the event that [`Self::first`] gave.
    #[inline(always)]
    pub(crate) fn take(&mut self, first: First) {
        match &mut self.calendar {
            Some(calendar) if first.slot == Slot::CALENDAR => _ = calendar.today.pop(),
            _ => self.tree.take(first.slot.0),
        }
    }

    /// Adds an event to a day of the calendar that is still to be opened, if it belongs to one.
    #[inline(always)]
    pub(super) fn file(&mut self, event: Pending) -> bool {
        let filed = self.calendar.as_mut().is_some_and(|calendar| calendar.file(event));
        self.offered += usize::from(filed);
        filed
    }

    /// Adds an event, which goes into the calendar only if it `may_file`.
    #[inline(always)]
    pub(super) fn add(&mut self, time: f64, rank: u32, route: Route, may_file: bool) -> Slot {
        self.offered += usize::from(may_file);
        let event = Pending { bits: time.to_bits(), rank, route };
        let filed = may_file && self.calendar.as_mut().is_some_and(|calendar| calendar.add(event));
        if filed { Slot::CALENDAR } else { Slot(self.tree.add(time, rank, route)) }
    }

    /// Adds events that may all go into the calendar.
    #[inline]
    pub(super) fn add_all(&mut self, events: &[Pending]) {
        self.offered += events.len();
        let mut add_to_tree = |event: Pending| _ = self.tree.add(event.time(), event.rank, event.route);
        match &mut self.calendar {
            Some(calendar) => calendar.add_all(events, &mut add_to_tree),
            None => events.iter().copied().for_each(add_to_tree),
        }
    }

    /// Removes an event that is not in the calendar.
    #[inline(always)]
    pub(super) fn cancel(&mut self, slot: Slot) {
        self.tree.cancel(slot.0);
    }

    /// Every event, in no particular order.
    pub(super) fn events(&self) -> impl Iterator<Item = First> {
        let filed = self.calendar.iter().flat_map(|calendar| calendar.events());
        self.tree.entries().map(First::in_tree).chain(filed.map(First::in_calendar))
    }

    /// An empty agenda of the same build, for a clock that is set back by `shift` and then reads `now`.
    pub(super) fn emptied(&self, now: f64, shift: f64) -> Self {
        let days = |calendar: &Calendar| Calendar::new(now, calendar.day_length(), calendar.days());
        let calendar = self.calendar.as_deref().map(|calendar| Box::new(days(calendar)));
        Self { tree: self.tree.emptied(), calendar, offered: self.offered, reviewed: self.reviewed - shift }
    }

    /// An empty agenda that suits the recent flow of events better, if there is one. `least` pending
    /// events, or [`MANY`] if that is `None`, make a calendar worthwhile. The cost of moving the events
    /// is small beside that of the events between two reviews.
    pub(super) fn review(&mut self, now: f64, least: Option<usize>) -> Option<Self> {
        let pending = self.len();
        if self.offered < pending / 2 + 1 || now <= self.reviewed {
            return None;
        }
        let flow = std::mem::take(&mut self.offered) as f64 / (now - self.reviewed);
        self.reviewed = now;
        let per_day = (pending as f64 * DAY_SHARE).clamp(8.0, MOST_PER_DAY);
        let (length, days) = (per_day / flow, (2.0 * WAITS_COVERED * pending as f64 / per_day) as usize + 8);
        // A calendar's own days are up to half as long as asked. Between the limits, nothing changes.
        let suits =
            |old: &Calendar| (0.35..1.4).contains(&(old.day_length() / length)) && 2 * old.days() > days;
        let least = least.unwrap_or(MANY);
        let calendar = match self.calendar.as_deref() {
            // The number of a day must be exact, for a clock that goes on well past `now`.
            _ if now / length > 1e12 => self.calendar.as_ref().map(|_| None)?,
            Some(_) if 2 * pending < least => None,
            Some(old) if suits(old) => return None,
            None if pending < least => return None,
            _ => Some(Box::new(Calendar::new(now, length, days))),
        };
        Some(Self { tree: self.tree.emptied(), calendar, offered: 0, reviewed: now })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::RngExt;
    use spikewalk_stats::Seed;
    use std::{cmp::Reverse, collections::BinaryHeap};

    #[test]
    fn events_come_out_in_the_order_of_a_plain_heap() {
        let generator = &mut Seed::new(1, 0).stream(0);
        // Whole times make crowds of ties, and the spread of the waits reaches past the last day.
        for (length, whole) in [(0.01, false), (1.0, false), (30.0, false), (0.5, true), (8.0, true)] {
            let (mut agenda, mut heap, mut now) = (Agenda::new(true, 0.0), BinaryHeap::new(), 0.0);
            agenda.calendar = Some(Box::new(Calendar::new(now, length, 32)));
            for round in 0..20_000 {
                if round < 500 || heap.is_empty() || generator.random_bool(0.5) {
                    let time: f64 = now + 10f64.powf(generator.random_range(-2.0..2.0));
                    let (time, rank) = (if whole { time.floor() } else { time }, generator.random());
                    agenda.add(time, rank, Route::DEPARTURE, true);
                    heap.push(Reverse((time.to_bits(), rank)));
                } else {
                    let first = agenda.first(f64::INFINITY, |_| ());
                    assert_eq!(heap.pop(), Some(Reverse((first.bits, first.rank))));
                    agenda.take(first);
                    now = first.time();
                }
            }
            assert_eq!(agenda.events().count(), heap.len());
        }
    }
}
