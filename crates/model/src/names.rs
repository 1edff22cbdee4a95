//! Names, stored once and numbered in order of arrival.

use hashbrown::{DefaultHashBuilder, HashTable};
use std::hash::BuildHasher;

/// A list of distinct names with constant-time look-up both ways.
///
/// The text sits in one buffer, so a million short names cost about 50 MB.
#[derive(Debug, Clone, Default)]
pub struct Names {
    /// All the names, end to end.
    text: String,
    /// The byte offset in `text` at which each name ends.
    ends: Vec<usize>,
    table: HashTable<(Key, u32)>,
    hasher: DefaultHashBuilder,
}

/// The last 11 bytes of a name, and its length up to 12. The hash table stores this beside the name's index.
/// Most names fit whole, so a look-up can confirm them without the two cache misses of fetching their text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Key([u8; 12]);

impl Key {
    const LONG: usize = 12;

    #[inline]
    fn of(name: &str) -> Self {
        let tail = &name.as_bytes()[name.len().saturating_sub(Self::LONG - 1)..];
        let packed = tail.iter().fold(0, |packed, &byte| packed << 8 | u128::from(byte));
        let bytes = (packed << 8 | name.len().min(Self::LONG) as u128).to_le_bytes();
        Self(*bytes.first_chunk().expect("16 bytes hold 12"))
    }
}

impl Names {
    /// Adds a name and returns its index.
    ///
    /// # Errors
    /// The index that the name already has.
    pub fn insert(&mut self, name: &str) -> Result<u32, u32> {
        if let Some(taken) = self.find(name) {
            return Err(taken);
        }
        let index = self.len();
        self.text.push_str(name);
        self.ends.push(self.text.len());
        let mut missing = index..index + 1;
        if index == self.table.capacity() {
            // Refill a larger table in the order of the names. If the table grew by itself, it would rehash
            // them in random order, with a cache miss for each.
            (self.table, missing) = (HashTable::with_capacity(2 * index + 1), 0..index + 1);
        }
        for index in missing {
            let (hash, key) = (self.hasher.hash_one(&self[index]), Key::of(&self[index]));
            self.table.insert_unique(hash, (key, index as u32), |_| unreachable!("the table has room"));
        }
        Ok(index as u32)
    }

    /// The index of a name.
    #[inline]
    pub fn find(&self, name: &str) -> Option<u32> {
        let key = Key::of(name);
        let matches = |&(known, index): &(Key, u32)| {
            known == key && (name.len() < Key::LONG || &self[index as usize] == name)
        };
        self.table.find(self.hasher.hash_one(name), matches).map(|entry| entry.1)
    }

    /// The indices of a few hundred names. In a long list this is several times faster than finding
    /// each in turn: the first guesses are made in a short loop, so their cache misses overlap.
    pub fn find_all(&self, names: &[&str]) -> Vec<Option<u32>> {
        let hashes: Vec<_> = names.iter().map(|name| self.hasher.hash_one(name)).collect();
        let guesses: Vec<_> = hashes.iter().map(|&hash| self.table.find(hash, |_| true).copied()).collect();
        let confirm = |(guess, name): (Option<(Key, u32)>, &&str)| {
            let (key, index) = guess?;
            if name.len() < Key::LONG && key == Key::of(name) { Some(index) } else { self.find(name) }
        };
        guesses.into_iter().zip(names).map(confirm).collect()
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

    /// Some of the names, for a message: `"a"`, or `"a", "b", "c" and 7 more`. `None` if there are no indices.
    pub fn mention(&self, indices: impl IntoIterator<Item = usize>) -> Option<String> {
        const SHOWN: usize = 3;
        let mut indices = indices.into_iter().fuse();
        let shown: Vec<_> = indices.by_ref().take(SHOWN).map(|index| format!("{:?}", &self[index])).collect();
        match indices.count() {
            0 if shown.is_empty() => None,
            0 => Some(shown.join(", ")),
            more => Some(format!("{} and {more} more", shown.join(", "))),
        }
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
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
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

#[test]
fn names_that_end_alike_or_differ_only_in_length_stay_apart() {
    let odd = ["", "\0", "\0\0", "a", "\0a", "layer_two_7", "xlayer_two_7", "ylayer_two_7", "é"];
    let all: Vec<String> =
        odd.map(String::from).into_iter().chain((0..999).map(|n| format!("{n} of a long list"))).collect();
    let mut names: Names = all.iter().collect();
    let asked: Vec<&str> = all.iter().map(String::as_str).chain(["zlayer_two_7", "b"]).collect();
    let indices: Vec<_> = (0..all.len() as u32).map(Some).chain([None, None]).collect();
    assert_eq!(names.find_all(&asked), indices);
    assert_eq!((names.insert("ylayer_two_7"), names.find("a")), (Err(7), Some(3)));
}
