//! A priority queue with a fixed slot for each event, so that cancelling leaves nothing behind.

use std::hint::select_unpredictable;

/// An event's time, its rank among events at the same time, and its slot; in that order of importance.
/// The bits of floats that are not negative sort as the floats do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry(u128);

impl Entry {
    const VACANT: Self = Self((f64::INFINITY.to_bits() as u128) << 64);

    #[inline]
    pub(super) fn new(time: f64, rank: u32, slot: usize) -> Self {
        Self(u128::from(time.to_bits()) << 64 | u128::from(u64::from(rank) << 32 | slot as u64))
    }

    #[inline]
    pub(super) fn time(self) -> f64 {
        f64::from_bits((self.0 >> 64) as u64)
    }

    #[inline]
    pub(super) fn slot(self) -> usize {
        self.0 as u32 as usize
    }
}

/// A tournament tree. Unlike a heap's, its updates take no branch that depends on the times, and
/// their memory accesses are all known at the start.
#[derive(Debug)]
pub(super) struct Agenda {
    /// Node `i` holds the earlier of nodes `2i` and `2i + 1`. The slots are the second half.
    nodes: Vec<Entry>,
}

impl Agenda {
    /// One with this many vacant slots; at least 1.
    pub(super) fn new(slots: usize) -> Self {
        Self { nodes: vec![Entry::VACANT; 2 * slots] }
    }

    pub(super) fn slots(&self) -> usize {
        self.nodes.len() / 2
    }

    /// The earliest event. Its time is infinite if there is none.
    #[inline]
    pub(super) fn first(&self) -> Entry {
        self.nodes[1]
    }

    /// Puts an event in its slot, in place of what was there. An infinite time leaves it vacant.
    #[inline]
    pub(super) fn put(&mut self, mut entry: Entry) {
        let mut node = self.slots() + entry.slot();
        let nodes = &mut self.nodes[..];
        while node > 1 {
            nodes[node] = entry;
            let rival = nodes[node ^ 1];
            entry = select_unpredictable(rival < entry, rival, entry);
            node /= 2;
        }
        nodes[1] = entry;
    }

    /// Adds vacant slots, up to `slots` in all.
    pub(super) fn grow(&mut self, slots: usize) {
        let old = std::mem::replace(self, Self::new(slots));
        self.nodes[slots..slots + old.slots()].copy_from_slice(&old.nodes[old.slots()..]);
        for node in (1..slots).rev() {
            self.nodes[node] = self.nodes[2 * node].min(self.nodes[2 * node + 1]);
        }
    }

    /// Takes `shift` off every time. None may be earlier than that.
    pub(super) fn set_back(&mut self, shift: f64) {
        for node in &mut self.nodes {
            *node = Entry::new(node.time() - shift, (node.0 >> 32) as u32, node.slot());
        }
    }
}
