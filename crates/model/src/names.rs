//! Names, stored once and numbered in order of arrival.

use hashbrown::{DefaultHashBuilder, HashTable, hash_table::Entry};
use std::hash::BuildHasher;

/// A list of distinct names with constant-time look-up both ways.
///
/// The text sits in one buffer, so a million short names cost about 25 MB.
#[derive(Debug, Clone, Default)]
pub struct Names {
    text: String,
    ends: Vec<usize>,
    table: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

#[inline]
fn slice<'a>(text: &'a str, ends: &[usize], index: usize) -> &'a str {
    &text[index.checked_sub(1).map_or(0, |before| ends[before])..ends[index]]
}

impl Names {
    /// Adds a name and returns its index.
    ///
    /// # Errors
    /// The index that the name already has.
    pub fn insert(&mut self, name: &str) -> Result<u32, u32> {
        let Self { text, ends, table, hasher } = self;
        let stored = |index: &u32| slice(text, ends, *index as usize);
        if table.len() == table.capacity() {
            // Growing by itself, the table would read the names in random order.
            *table = HashTable::with_capacity(2 * table.len());
            for index in 0..ends.len() as u32 {
                table.insert_unique(hasher.hash_one(stored(&index)), index, |i| hasher.hash_one(stored(i)));
            }
        }
        match table.entry(hasher.hash_one(name), |i| stored(i) == name, |i| hasher.hash_one(stored(i))) {
            Entry::Occupied(taken) => Err(*taken.get()),
            Entry::Vacant(free) => {
                let index = ends.len() as u32;
                free.insert(index);
                text.push_str(name);
                ends.push(text.len());
                Ok(index)
            }
        }
    }

    /// The index of a name.
    #[inline]
    pub fn find(&self, name: &str) -> Option<u32> {
        self.table.find(self.hasher.hash_one(name), |&index| &self[index as usize] == name).copied()
    }

    /// The indices of a few hundred names. In a long list this is several times faster than finding
    /// each in turn: every stage is a short loop, so its cache misses overlap.
    pub fn find_all(&self, names: &[&str]) -> Vec<Option<u32>> {
        let hashes: Vec<_> = names.iter().map(|name| self.hasher.hash_one(name)).collect();
        let mut found: Vec<_> = hashes.iter().map(|&hash| self.table.find(hash, |_| true).copied()).collect();
        let guessed: Vec<_> = found.iter().map(|guess| guess.map(|index| &self[index as usize])).collect();
        for ((index, guess), name) in found.iter_mut().zip(guessed).zip(names) {
            if guess.is_some_and(|guess| guess != *name) {
                *index = self.find(name);
            }
        }
        found
    }

    /// How many names there are.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The names in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|index| &self[index])
    }

    /// `prefix` followed by 0, 1, 2 and so on, for nets that a program generates.
    pub fn numbered(prefix: &str, count: usize) -> Self {
        (0..count).map(|index| format!("{prefix}{index}")).collect()
    }
}

impl std::ops::Index<usize> for Names {
    type Output = str;

    #[inline]
    fn index(&self, index: usize) -> &str {
        slice(&self.text, &self.ends, index)
    }
}

/// A repeated name keeps its first index.
impl<S: AsRef<str>> FromIterator<S> for Names {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let mut list = Self::default();
        for name in names {
            let _ = list.insert(name.as_ref());
        }
        list
    }
}
