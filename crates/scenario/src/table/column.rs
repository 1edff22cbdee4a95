//! A column of cells, stored compactly.
//!
//! A number takes 8 bytes. A text is stored once, as one of the column's distinct *words*, and each cell that
//! holds it takes 4 bytes for the word's index.

use super::cell::Cell;
use serde::{Deserialize, Serialize};
use spikewalk_model::Names;
use std::sync::Arc;

/// Marks a row without a number. Arithmetic never gives this NaN, so a user's NaN is not taken for a gap.
const NO_NUMBER: u64 = 0x7ff8_0000_e3b7_0001;
/// Marks a row without a text.
const NO_WORD: u32 = u32::MAX;

/// The cells of one column. Those past its end are empty.
#[derive(Debug, Clone, Default)]
pub struct Column {
    numbers: Vec<f64>,
    /// Each row's word: an index into `shared`, and past its end into `own`.
    words: Vec<u32>,
    /// The neurons' names, for a column that refers to neurons: a word is then the neuron's index.
    shared: Arc<Names>,
    /// The other words.
    own: Names,
}

/// Sets `values[row]`, and fills any rows that are missing before it with `gap`.
#[inline]
fn put<T: Copy>(values: &mut Vec<T>, row: usize, gap: T, value: T) {
    if row == values.len() {
        values.push(value);
    } else {
        values.resize(values.len().max(row + 1), gap);
        values[row] = value;
    }
}

impl Column {
    /// The number of rows, empty ones included.
    pub(crate) fn len(&self) -> usize {
        self.numbers.len().max(self.words.len())
    }

    /// The cell in a row.
    pub fn get(&self, row: usize) -> Cell<'_> {
        match self.word(row) {
            Some(word) => self.spelling(word).into(),
            None => self.number(row).map_or(Cell::Empty, Cell::Number),
        }
    }

    /// The cells in order.
    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.len()).map(|row| self.get(row))
    }

    /// The number in a row, if it holds one.
    #[inline]
    pub fn number(&self, row: usize) -> Option<f64> {
        self.numbers.get(row).copied().filter(|number| number.to_bits() != NO_NUMBER)
    }

    /// The numbers, if each of the first `rows` rows holds one.
    pub(crate) fn dense(&self, rows: usize) -> Option<&[f64]> {
        self.numbers.get(..rows).filter(|numbers| numbers.iter().all(|number| number.to_bits() != NO_NUMBER))
    }

    /// The numbers, if each of the first `rows` rows holds a finite one.
    pub fn finite_numbers(&self, rows: usize) -> Option<&[f64]> {
        // The mark of a row without a number is a NaN. Not stopping at the first one lets the scan use vectors.
        self.numbers
            .get(..rows)
            .filter(|numbers| numbers.iter().filter(|number| number.is_finite()).count() == rows)
    }

    /// The text in a row, if it holds one.
    pub fn text(&self, row: usize) -> Option<&str> {
        self.word(row).map(|word| self.spelling(word))
    }

    /// Sets a row that is still empty. An empty text leaves it so.
    #[inline]
    pub(crate) fn set(&mut self, row: usize, cell: &Cell) {
        match cell {
            Cell::Number(number) => self.set_number(row, *number),
            Cell::Text(text) if !text.is_empty() => {
                let word = self.intern(text);
                put(&mut self.words, row, NO_WORD, word);
            }
            _ => {}
        }
    }

    #[inline]
    pub(super) fn set_number(&mut self, row: usize, number: f64) {
        put(&mut self.numbers, row, f64::from_bits(NO_NUMBER), number);
    }

    /// The index of a row's text among the column's distinct words.
    #[inline]
    pub(crate) fn word(&self, row: usize) -> Option<u32> {
        self.words.get(row).copied().filter(|&word| word != NO_WORD)
    }

    fn spelling(&self, word: u32) -> &str {
        let word = word as usize;
        word.checked_sub(self.shared.len()).map_or_else(|| &self.shared[word], |own| &self.own[own])
    }

    /// The index of the word `text`, which is added if it is new.
    fn intern(&mut self, text: &str) -> u32 {
        let shared = self.shared.len() as u32;
        self.shared.find(text).unwrap_or_else(|| shared + self.own.insert(text).unwrap_or_else(|known| known))
    }

    /// The word for each of `texts`, which are looked up in batches.
    fn intern_all<'a>(&mut self, mut texts: impl Iterator<Item = &'a str>) -> Vec<u32> {
        let (mut words, mut batch) = (Vec::with_capacity(texts.size_hint().0), Vec::new());
        loop {
            batch.clear();
            batch.extend(texts.by_ref().take(512));
            if batch.is_empty() {
                return words;
            }
            let known: &Names = if self.shared.is_empty() { &self.own } else { &self.shared };
            let found = known.find_all(&batch);
            words.extend(
                found.into_iter().zip(&batch).map(|(word, text)| word.unwrap_or_else(|| self.intern(text))),
            );
        }
    }

    /// Sets rows that are still empty. Each of `cells` is a row, and the index of its text among `texts`.
    pub(super) fn set_texts<'a>(&mut self, texts: impl Iterator<Item = &'a str>, cells: &[(u32, u32)]) {
        let words = self.intern_all(texts);
        cells
            .iter()
            .for_each(|&(row, text)| put(&mut self.words, row as usize, NO_WORD, words[text as usize]));
    }

    /// The distinct words, in the order of their indices.
    pub(crate) fn vocabulary(&self) -> impl Iterator<Item = &str> {
        self.shared.iter().chain(self.own.iter())
    }

    /// The words that are not among the shared names, whose indices follow theirs.
    pub(crate) fn own_words(&self) -> &Names {
        &self.own
    }

    /// The first row that holds `text`.
    pub(crate) fn row_of(&self, text: &str) -> Option<usize> {
        let word =
            self.shared.find(text).or_else(|| Some(self.shared.len() as u32 + self.own.find(text)?))?;
        self.words.iter().position(|&other| other == word)
    }

    /// The first of `rows` rows that is empty.
    pub(crate) fn first_gap(&self, rows: usize) -> Option<usize> {
        (0..rows).find(|&row| self.word(row).is_none() && self.number(row).is_none())
    }

    /// The first row that holds a number for which `sought` is true, with that number.
    pub(crate) fn find_number(&self, sought: impl Fn(f64) -> bool) -> Option<(usize, f64)> {
        let mut numbers = self.numbers.iter().copied().enumerate();
        numbers.find(|&(_, number)| sought(number) && number.to_bits() != NO_NUMBER)
    }

    /// Turns each number into its text, for a column of names.
    pub(crate) fn spell_numbers(&mut self) {
        let numbers = std::mem::take(&mut self.numbers);
        let mut words = std::collections::HashMap::new();
        for (row, number) in numbers.into_iter().enumerate().filter(|cell| cell.1.to_bits() != NO_NUMBER) {
            let word = words
                .entry(number.to_bits())
                .or_insert_with(|| self.intern(&Cell::Number(number).to_string()));
            put(&mut self.words, row, NO_WORD, *word);
        }
    }

    /// A column of texts, each given by its index among `names`.
    ///
    /// # Panics
    /// If an index is past the names.
    pub fn coded(names: Arc<Names>, indices: Vec<u32>) -> Self {
        assert!(indices.iter().all(|&index| (index as usize) < names.len()), "each index is of a name");
        Self { words: indices, shared: names, ..Self::default() }
    }

    /// An empty column whose words start with `names`.
    pub(crate) fn sharing(names: &Arc<Names>) -> Self {
        Self { shared: names.clone(), ..Self::default() }
    }

    /// Renumbers the words so that they start with `names`.
    pub(crate) fn share(&mut self, names: &Arc<Names>) {
        if !Arc::ptr_eq(&self.shared, names) {
            let old = std::mem::replace(self, Self::sharing(names));
            self.append(0, &old);
        }
    }

    /// Makes the column's distinct words, in order of first appearance, a list of names that other columns
    /// can share, and returns it. If no name is repeated, each name's index is its row.
    pub(crate) fn make_shared(&mut self) -> Arc<Names> {
        let in_order = self.words.iter().enumerate().all(|(row, &word)| word as usize == row);
        if in_order && self.shared.is_empty() {
            self.shared = Arc::new(std::mem::take(&mut self.own));
        } else if !in_order || self.shared.len() != self.words.len() {
            self.share(&Arc::new((0..self.len()).filter_map(|row| self.text(row)).collect()));
        }
        self.shared.clone()
    }

    /// Adds the cells of `other`, starting at row `first`.
    pub(crate) fn append(&mut self, first: usize, other: &Self) {
        if !other.numbers.is_empty() {
            self.numbers.resize(first, f64::from_bits(NO_NUMBER));
            self.numbers.extend(&other.numbers);
        }
        if !other.words.is_empty() {
            // The words below `alike` have the same index in both columns. The others get a new one, which
            // for a shared name of `other` is found only when a cell is met that holds it.
            let alike = if Arc::ptr_eq(&self.shared, &other.shared) { other.shared.len() } else { 0 };
            let mut renumbered = vec![NO_WORD; other.shared.len() - alike];
            renumbered.extend(self.intern_all(other.own.iter()));
            self.words.resize(first, NO_WORD);
            self.words.extend(&other.words);
            if renumbered.is_empty() {
                return;
            }
            for (row, &word) in other.words.iter().enumerate() {
                if let Some(new) = (word as usize).checked_sub(alike).and_then(|at| renumbered.get_mut(at)) {
                    *new = if *new == NO_WORD { self.intern(other.spelling(word)) } else { *new };
                    self.words[first + row] = *new;
                }
            }
        }
    }

    pub(crate) fn shrink(&mut self) {
        self.numbers.shrink_to_fit();
        self.words.shrink_to_fit();
    }
}

impl From<Vec<f64>> for Column {
    fn from(numbers: Vec<f64>) -> Self {
        Self { numbers, ..Self::default() }
    }
}

impl<'a, C: Into<Cell<'a>>> FromIterator<C> for Column {
    fn from_iter<I: IntoIterator<Item = C>>(cells: I) -> Self {
        let (mut column, mut rows) = (Self::default(), 0);
        for cell in cells {
            column.set(rows, &cell.into());
            rows += 1;
        }
        if column.len() < rows {
            column.words.resize(rows, NO_WORD);
        }
        column
    }
}

impl Serialize for Column {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.cells())
    }
}

impl<'de> Deserialize<'de> for Column {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<Cell>::deserialize(deserializer).map(Self::from_iter)
    }
}
