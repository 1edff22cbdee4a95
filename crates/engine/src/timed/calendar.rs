//! A calendar queue (Brown, 1988): adding and taking an event cost the same however many are pending.
//!
//! Time is cut into equal *days*. An event is appended to its day's unsorted list, and a day is sorted
//! only when its turn comes. The calendar covers a fixed number of days ahead, and declines any event
//! that it cannot take cheaply.

use super::route::Route;

/// A day's list is a chain of pages, so that memory follows the events and not the days.
const PAGE: usize = 32;
/// The end of a chain of pages. As a position, it counts as a full page.
const NO_PAGE: u32 = 0;
/// An event of the present day may be inserted this far from the front.
const NEAR: usize = 24;

/// A pending event.
#[derive(Debug, Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Pending {
    /// The bits of its time. Those of floats that are not negative sort as the floats do.
    pub(crate) bits: u64,
    /// Its rank among events at the same time, which also tells what kind of event it is.
    pub(crate) rank: u32,
    pub(crate) route: Route,
}

impl Pending {
    pub(crate) const NEVER: Self = Self { bits: u64::MAX, rank: u32::MAX, route: Route::DEPARTURE };

    #[inline(always)]
    pub(crate) fn time(self) -> f64 {
        f64::from_bits(self.bits)
    }

    #[inline(always)]
    pub(super) fn order(self) -> u128 {
        u128::from(self.bits) << 32 | u128::from(self.rank)
    }
}

/// The events of the days ahead.
#[derive(Debug, Clone)]
pub(crate) struct Calendar {
    /// The days in one unit of the clock. It is a power of two, so that an event's day is exact.
    days_per_time: f64,
    /// The first day that has not been opened.
    next_day: u64,
    /// The events of the days that have been opened, the latest first, after one that never comes.
    pub(crate) today: Vec<Pending>,
    /// For each day ahead, modulo their number: the position after its last event among the pages.
    ends: Vec<u32>,
    pages: Vec<Pending>,
    /// For each page, the position of the end of the page before it in its day.
    earlier: Vec<u32>,
    free_pages: Vec<u32>,
    /// The events in the pages.
    filed: usize,
    /// Scratch space for sorting a day.
    unsorted: Vec<Pending>,
    event_parts: Vec<u32>,
    counts: Vec<u32>,
}

impl Calendar {
    /// An empty calendar from `now`, with at least so many `days` of at most this `length`.
    pub(super) fn new(now: f64, length: f64, days: usize) -> Self {
        let days_per_time = (-length.log2()).ceil().exp2();
        Self {
            days_per_time,
            next_day: (now * days_per_time) as u64,
            today: vec![Pending::NEVER],
            ends: vec![NO_PAGE; days.next_power_of_two()],
            pages: Vec::new(),
            earlier: Vec::new(),
            free_pages: Vec::new(),
            filed: 0,
            unsorted: Vec::new(),
            event_parts: Vec::new(),
            counts: Vec::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.filed + self.today.len() - 1
    }

    pub(super) fn days(&self) -> usize {
        self.ends.len()
    }

    pub(super) fn day_length(&self) -> f64 {
        self.days_per_time.recip()
    }

    /// The time before which every event of the calendar is in [`Self::today`].
    pub(super) fn sorted_until(&self) -> f64 {
        if self.filed > 0 { self.next_day as f64 / self.days_per_time } else { f64::INFINITY }
    }

    /// Adds an event if it can, and tells whether it did.
    #[inline(always)]
    pub(super) fn add(&mut self, event: Pending) -> bool {
        self.file(event) || (self.day_of(event) < self.next_day && self.insert_today(event))
    }

    /// Adds events, and passes those that it declines to `otherwise`.
    #[inline(never)]
    pub(super) fn add_all(&mut self, events: &[Pending], otherwise: &mut dyn FnMut(Pending)) {
        events.iter().filter(|&&event| !self.add(event)).for_each(|&event| otherwise(event));
    }

    #[inline(always)]
    fn day_of(&self, event: Pending) -> u64 {
        (event.time() * self.days_per_time) as i64 as u64
    }

    /// Appends an event to its day. Returns `false` if that day is open already, or too far ahead.
    #[inline(always)]
    pub(super) fn file(&mut self, event: Pending) -> bool {
        let day = self.day_of(event);
        if day.wrapping_sub(self.next_day) >= self.days() as u64 {
            return false;
        }
        let day = day as usize & (self.days() - 1);
        let mut position = self.ends[day];
        if (position as usize).is_multiple_of(PAGE) {
            position = self.new_page(position);
        }
        self.pages[position as usize] = event;
        self.ends[day] = position + 1;
        self.filed += 1;
        true
    }

    /// Starts a page that follows the one which ends at `end`, and returns its first position.
    #[inline(always)]
    fn new_page(&mut self, end: u32) -> u32 {
        let page = self.free_pages.pop().unwrap_or_else(|| {
            self.pages.extend([Pending::NEVER; PAGE]);
            self.earlier.push(NO_PAGE);
            self.earlier.len() as u32 - 1
        });
        self.earlier[page as usize] = end;
        page * PAGE as u32
    }

    #[inline(never)]
    fn insert_today(&mut self, event: Pending) -> bool {
        let sooner = self.today.iter().rev().take(NEAR).position(|other| other.order() > event.order());
        sooner.map(|sooner| self.today.insert(self.today.len() - sooner, event)).is_some()
    }

    /// The earliest event, if it is at `limit` or sooner. Otherwise any event that is later than `limit`.
    /// If it opens a day, it passes that day's events to `prepare`.
    #[inline(always)]
    pub(super) fn first(&mut self, limit: f64, prepare: impl FnOnce(&mut [Pending])) -> Pending {
        if self.today.len() == 1 {
            self.open_days(limit);
            prepare(&mut self.today[1..]);
        }
        self.today[self.today.len() - 1]
    }

    /// Opens days up to that of `limit`, until one has events.
    #[inline(never)]
    fn open_days(&mut self, limit: f64) {
        let last = (limit * self.days_per_time) as u64;
        if self.filed == 0 && last < 1 << 52 {
            self.next_day = self.next_day.max(last);
        }
        while self.filed > 0 && self.next_day <= last && self.today.len() == 1 {
            let day = self.next_day as usize & (self.days() - 1);
            let mut end = std::mem::replace(&mut self.ends[day], NO_PAGE) as usize;
            self.unsorted.clear();
            while end != NO_PAGE as usize {
                let page = (end - 1) / PAGE;
                // Copying a whole page is quicker than copying a part of unknown length.
                let length = self.unsorted.len() + end - page * PAGE;
                self.unsorted.extend_from_slice(&self.pages[page * PAGE..][..PAGE]);
                self.unsorted.truncate(length);
                self.free_pages.push(page as u32);
                end = self.earlier[page] as usize;
            }
            self.filed -= self.unsorted.len();
            self.sort_day();
            self.next_day += 1;
        }
    }

    /// Moves the unsorted events into [`Self::today`]. A counting sort by the part of the day leaves them
    /// so nearly in order that an insertion sort has little left to do.
    fn sort_day(&mut self) {
        let Self { unsorted, event_parts, counts, today, .. } = self;
        let parts = (2 * unsorted.len()).next_power_of_two();
        // Adding this number leaves the time, rounded to parts of a day, in the low bits of the sum.
        let (shift, start) = ((1u64 << 52) as f64, self.next_day as f64 / self.days_per_time);
        let parts_per_time = (parts - 1) as f64 * self.days_per_time;
        let part = |event: &Pending| !((event.time() - start) * parts_per_time + shift).to_bits() as u32;
        let mask = parts - 1;
        event_parts.clear();
        event_parts.extend(unsorted.iter().map(part));
        counts.clear();
        counts.resize(parts, 0);
        let counts = &mut counts[..parts];
        event_parts.iter().for_each(|&part| counts[part as usize & mask] += 1);
        let (mut position, mut all_counts) = (1, 0);
        for count in counts.iter_mut() {
            all_counts |= *count;
            position += std::mem::replace(count, position);
        }
        today.resize(1 + unsorted.len(), Pending::NEVER);
        let today = &mut today[..];
        for (event, &part) in unsorted.iter().zip(&*event_parts) {
            let position = &mut counts[part as usize & mask];
            today[*position as usize] = *event;
            *position += 1;
        }
        if all_counts >= 16 {
            return today.sort_unstable_by_key(|event| std::cmp::Reverse(event.order()));
        }
        for next in 2..today.len() {
            let (event, mut place) = (today[next], next);
            if today[place - 1].bits <= event.bits {
                while today[place - 1].order() < event.order() {
                    today[place] = today[place - 1];
                    place -= 1;
                }
                today[place] = event;
            }
        }
    }

    /// Every event, in no particular order.
    pub(super) fn events(&self) -> impl Iterator<Item = Pending> {
        let used = |end: u32| (end != NO_PAGE).then_some(end as usize);
        let ends = self.ends.iter().flat_map(move |&last| {
            std::iter::successors(used(last), move |&end| used(self.earlier[(end - 1) / PAGE]))
        });
        ends.flat_map(|end| &self.pages[(end - 1) / PAGE * PAGE..end]).chain(&self.today[1..]).copied()
    }
}
