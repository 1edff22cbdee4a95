//! From random words to cells and their tickets. Every ticket is exactly as likely as any other.

use super::cell::{Cell, Step};
use crate::memory;
use rand::Rng;
use spikewalk_stats::Generator;

/// Up to this many cells, a word of two bytes will do, and extra tickets are still rare.
const FEW_CELLS: usize = 128;
/// In a table of more cells than stay in the second-level cache, each is fetched so many steps ahead.
const CACHED_CELLS: usize = 1 << 14;
const AHEAD: usize = 48;
/// The spots in a cell, which a cut can tell apart.
const SPOTS: usize = 1 << 16;

/// How a table of some size is drawn from.
#[derive(Debug, Clone, Copy)]
pub(super) enum Draw {
    /// The number of cells is a power of two. A word's bit 0 is unused, its next bits pick a cell, and
    /// so many `bits` from its top pick the ticket. That takes the fewest instructions.
    Masked { cells: usize, bits: u32 },
    /// Each word is a ticket. Times the number of cells, its high half is a cell, and the top of its low
    /// half the spot. That needs no padding, which would crowd the cache.
    Scaled { cells: usize },
}

impl Draw {
    /// For a table of at least so many cells.
    pub(super) fn new(least: usize) -> Self {
        let cells = least.next_power_of_two();
        match cells {
            ..=FEW_CELLS => Self::Masked { cells, bits: 15 - cells.ilog2() },
            _ if cells <= CACHED_CELLS => Self::Masked { cells, bits: 16 },
            // With this many, a cell has no more tickets than spots.
            _ => Self::Scaled { cells: least.max(SPOTS) },
        }
    }

    pub(super) fn cells(self) -> usize {
        let (Self::Masked { cells, .. } | Self::Scaled { cells }) = self;
        cells
    }

    /// The tickets in the cells before this one.
    fn tickets_before(self, cell: usize) -> u64 {
        match self {
            Self::Masked { bits, .. } => (cell as u64) << bits,
            Self::Scaled { cells } => ((cell as u64) << 32).div_ceil(cells as u64),
        }
    }

    pub(super) fn tickets(self) -> u64 {
        self.tickets_before(self.cells())
    }

    /// The tickets in a cell. No two cells differ by more than one.
    pub(super) fn room(self, cell: usize) -> u32 {
        (self.tickets_before(cell + 1) - self.tickets_before(cell)) as u32
    }

    /// The cut below which a cell has so many of its tickets, which must be fewer than all.
    pub(super) fn cut(self, cell: usize, tickets: u32) -> u16 {
        match self {
            Self::Masked { bits, .. } => (tickets << (16 - bits)) as u16,
            Self::Scaled { cells } => scale((self.tickets_before(cell) as u32) + tickets, cells).1,
        }
    }

    /// Fills `steps` from the `cells`. `bytes` is room for four random bytes a step.
    pub(super) fn fill(
        self,
        steps: &mut [Step],
        cells: &[Cell],
        bytes: &mut [u8],
        generator: &mut Generator,
    ) {
        match self {
            Self::Masked { cells: ..=FEW_CELLS, .. } => masked::<16>(steps, cells, generator),
            Self::Masked { .. } => masked::<32>(steps, cells, generator),
            Self::Scaled { .. } => scaled(steps, cells, words(steps.len(), bytes, generator)),
        }
    }
}

fn words<'a, const WIDTH: usize>(
    count: usize,
    bytes: &'a mut [u8],
    generator: &mut Generator,
) -> &'a [[u8; WIDTH]] {
    generator.fill_bytes(&mut bytes[..count * WIDTH]);
    &bytes.as_chunks().0[..count]
}

/// Takes `BITS` random bits for each step. They are drawn on the way, so that the generator's work overlaps with
/// the look-ups.
#[inline(never)]
fn masked<const BITS: usize>(steps: &mut [Step], cells: &[Cell], generator: &mut Generator) {
    let mask = 2 * cells.len().checked_sub(1).expect("a table has cells") as u64;
    let mut fill = |steps: &mut [Step]| {
        let mut word = generator.next_u64();
        for step in steps {
            // SAFETY: the masked word is twice an index below the number of cells, which have 16 bytes each.
            let cell = unsafe { &*cells.as_ptr().byte_add((word & mask) as usize * 8) };
            *step = cell.choose((word >> (BITS - 16)) as u16);
            word >>= BITS;
        }
    };
    let mut words = steps.chunks_exact_mut(64 / BITS);
    words.by_ref().for_each(&mut fill);
    fill(words.into_remainder());
}

/// A word's cell and spot.
#[inline(always)]
fn scale(word: u32, cells: usize) -> (usize, u16) {
    let product = u64::from(word) * cells as u64;
    ((product >> 32) as usize, (product >> 16) as u16)
}

fn scaled(steps: &mut [Step], cells: &[Cell], words: &[[u8; 4]]) {
    let place = |word: &[u8; 4]| scale(u32::from_le_bytes(*word), cells.len());
    let fetch = |word| memory::prefetch(cells.as_ptr().wrapping_add(place(word).0));
    let choose = |word| cells[place(word).0].choose(place(word).1);
    let (first, later) = words.split_at(AHEAD.min(words.len()));
    first.iter().for_each(fetch);
    for ((step, word), later) in steps.iter_mut().zip(words).zip(later) {
        fetch(later);
        *step = choose(word);
    }
    steps.iter_mut().zip(words).skip(later.len()).for_each(|(step, word)| *step = choose(word));
}

#[test]
fn a_scaled_cut_leaves_exactly_its_tickets_below_it() {
    for cells in [SPOTS, SPOTS + 1, 1_300_001, 200_000_033] {
        let draw = Draw::new(cells);
        for cell in [0, 1, cells / 3, cells - 1] {
            let words = (draw.tickets_before(cell)..draw.tickets_before(cell + 1)).map(|word| word as u32);
            assert!(words.clone().all(|word| scale(word, cells).0 == cell));
            for tickets in [0, 1, draw.room(cell) / 2, draw.room(cell) - 1] {
                let below = words.clone().filter(|&word| scale(word, cells).1 < draw.cut(cell, tickets));
                assert_eq!(below.count(), tickets as usize);
            }
        }
        assert_eq!(draw.tickets(), 1 << 32);
    }
}
