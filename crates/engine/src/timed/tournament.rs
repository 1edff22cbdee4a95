//! A priority queue in which each event keeps one slot, so that cancelling leaves nothing behind.

use std::hint::select_unpredictable;

/// The bits of an infinite time. Those of floats that are not negative sort as the floats do.
const NEVER: u64 = f64::INFINITY.to_bits();

/// The tag of a slot that holds no event.
const VACANT: u64 = u64::MAX;

/// A pending event.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Entry {
    time: u64,
    /// Its rank among events at the same time, then its slot.
    tag: u64,
}

impl Entry {
    #[inline(always)]
    pub(crate) fn bits(self) -> u64 {
        self.time
    }

    #[inline(always)]
    pub(crate) fn slot(self) -> u32 {
        self.tag as u32
    }

    #[inline(always)]
    pub(super) fn rank(self) -> u32 {
        (self.tag >> 32) as u32
    }
}

/// A tournament tree of events, each with a payload. Unlike a heap's, its updates take no branch
/// that depends on the times, and their memory accesses are all known at the start.
#[derive(Debug, Clone)]
pub(crate) struct Tournament<T> {
    /// Node `i` of these two holds the earlier of nodes `2i` and `2i + 1`. Their second halves are
    /// the slots, whose number is a power of two.
    times: Vec<u64>,
    tags: Vec<u64>,
    payloads: Vec<T>,
    vacant: Vec<u32>,
    /// The slot of the event just taken. Most events add another, which moves in for the price of
    /// one update in place of two.
    open: Option<u32>,
    /// Whether events at the same time go in the order of their ranks, which takes a little longer.
    ranked: bool,
}

impl<T: Copy + Default> Tournament<T> {
    pub(crate) fn new(ranked: bool) -> Self {
        let (times, tags, payloads) = (vec![NEVER; 2], vec![VACANT; 2], vec![T::default()]);
        Self { times, tags, payloads, vacant: vec![0], open: None, ranked }
    }

    /// An empty tree that treats ties as this one does.
    pub(super) fn emptied(&self) -> Self {
        Self::new(self.ranked)
    }

    /// Removes every event, and keeps the slots.
    pub(super) fn clear(&mut self) {
        self.times.fill(NEVER);
        self.tags.fill(VACANT);
        self.vacant.clear();
        self.vacant.extend((0..self.payloads.len() as u32).rev());
        self.open = None;
    }

    /// Takes `shift` off all times, none of which may be earlier. Every event keeps its slot.
    pub(crate) fn set_back(&mut self, shift: f64) {
        self.times.iter_mut().for_each(|bits| *bits = (f64::from_bits(*bits) - shift).to_bits());
    }

    pub(super) fn len(&self) -> usize {
        self.payloads.len() - self.vacant.len() - usize::from(self.open.is_some())
    }

    /// The earliest event, and its payload. Its time is infinite if there is none.
    #[inline(always)]
    pub(crate) fn first(&mut self) -> (Entry, T) {
        if let Some(slot) = self.open {
            self.open = None;
            self.cancel(slot);
        }
        let entry = Entry { time: self.times[1], tag: self.tags[1] };
        (entry, self.payloads[entry.slot() as usize & (self.payloads.len() - 1)])
    }

    /// Removes the event in the slot of [`Self::first`].
    #[inline(always)]
    pub(crate) fn take(&mut self, slot: u32) {
        self.open = Some(slot);
    }

    /// Adds an event, and returns its slot.
    #[inline(always)]
    pub(crate) fn add(&mut self, time: f64, rank: u32, payload: T) -> u32 {
        let slot = self.open.take().or_else(|| self.vacant.pop()).unwrap_or_else(|| self.grow());
        self.payloads[slot as usize] = payload;
        self.put(slot, Entry { time: time.to_bits(), tag: u64::from(rank) << 32 | u64::from(slot) });
        slot
    }

    /// Removes the event in a slot.
    #[inline(always)]
    pub(crate) fn cancel(&mut self, slot: u32) {
        self.vacant.push(slot);
        self.put(slot, Entry { time: NEVER, tag: VACANT });
    }

    #[inline(always)]
    fn put(&mut self, slot: u32, entry: Entry) {
        if self.ranked { self.climb::<true>(slot, entry) } else { self.climb::<false>(slot, entry) }
    }

    /// Replays the matches from a slot to the root.
    #[inline(always)]
    fn climb<const RANKED: bool>(&mut self, slot: u32, Entry { mut time, mut tag }: Entry) {
        let mut node = self.payloads.len() + slot as usize;
        let times = &mut self.times[..];
        let tags = &mut self.tags[..times.len()];
        assert!(node | 1 < times.len());
        while node > 1 {
            // SAFETY: `node | 1` starts within both slices, as just asserted, and only falls.
            let (rival_time, rival_tag) = unsafe {
                (*times.get_unchecked_mut(node), *tags.get_unchecked_mut(node)) = (time, tag);
                node ^= 1;
                (*times.get_unchecked(node), *tags.get_unchecked(node))
            };
            let loses = rival_time < time + u64::from(RANKED && rival_tag < tag);
            time = select_unpredictable(loses, rival_time, time);
            tag = select_unpredictable(loses, rival_tag, tag);
            node /= 2;
        }
        (times[1], tags[1]) = (time, tag);
    }

    /// Doubles the slots, and returns a new one.
    #[cold]
    fn grow(&mut self) -> u32 {
        let full = self.payloads.len();
        self.payloads.resize(2 * full, T::default());
        for (nodes, vacant) in [(&mut self.times, NEVER), (&mut self.tags, VACANT)] {
            nodes.resize(4 * full, vacant);
            // The old tree becomes the left half of the new one, a level at a time.
            for level in (0..=full.ilog2()).rev().map(|depth| 1 << depth) {
                nodes.copy_within(level..2 * level, 2 * level);
                nodes[3 * level..4 * level].fill(vacant);
            }
        }
        self.vacant.extend((full as u32 + 1..2 * full as u32).rev());
        full as u32
    }

    /// Every pending event with its payload, in no particular order.
    pub(super) fn entries(&self) -> impl Iterator<Item = (Entry, T)> {
        let slots = self.payloads.len()..self.times.len();
        let entries = slots.map(|node| Entry { time: self.times[node], tag: self.tags[node] });
        let pending = entries.filter(|entry| entry.tag != VACANT && self.open != Some(entry.tag as u32));
        pending.map(|entry| (entry, self.payloads[entry.tag as u32 as usize]))
    }
}
