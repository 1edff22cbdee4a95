//! Digests that are the same on every platform. They guard against accidents, not against forgery.

use crate::{
    document::Document,
    format::Model,
    table::{Cell, Column},
};
use serde::{Serialize, Serializer};
use std::{
    collections::BTreeMap,
    io::{self, BufWriter, Write},
};
use twox_hash::XxHash3_128;

/// Hashes all that is written to it.
struct Sink(XxHash3_128);

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A digest of some bytes, in 32 hexadecimal digits.
pub fn digest(bytes: &[u8]) -> String {
    format!("{:032x}", XxHash3_128::oneshot(bytes))
}

/// The [`digest`] of a value's JSON form, which is never held in memory.
///
/// # Panics
/// If the value has no JSON form, as when a map's keys are not text.
pub fn fingerprint(value: &impl Serialize) -> String {
    let mut sink = Sink(XxHash3_128::new());
    serde_json::to_writer(BufWriter::new(&mut sink), value).expect("the value has a JSON form");
    format!("{:032x}", sink.0.finish_128())
}

/// What the fingerprint of a scenario digests.
///
/// The progress of a sweep is stored with this fingerprint, so **this form must never change**. It has types
/// of its own for that reason: a new field of a document or a table does not reach it. It holds only the
/// cells that the user wrote, and nothing from the list of known keys and sections or their defaults, so a
/// new key changes the fingerprint only of the scenarios that use it.
#[derive(Serialize)]
struct Content<'a> {
    model: &'static str,
    /// The parts by name, each as its columns in order.
    tables: BTreeMap<&'a str, Vec<(&'a str, Cells<'a>)>>,
}

/// A column as a JSON list of `null`s, numbers and strings.
struct Cells<'a>(&'a Column);

impl Serialize for Cells<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Value<T> {
            Number(f64),
            Text(T),
        }
        serializer.collect_seq(self.0.cells().map(|cell| match cell {
            Cell::Empty => None,
            Cell::Number(number) => Some(Value::Number(number)),
            Cell::Text(text) => Some(Value::Text(text)),
        }))
    }
}

/// The fingerprint of a checked document.
pub(crate) fn of_document(document: &Document) -> String {
    let model = match document.model() {
        Model::Gelenbe => "Gelenbe",
        Model::Eisman => "Eisman",
    };
    let tables = document
        .parts()
        .map(|(name, table)| (name, table.columns().map(|(key, column)| (key, Cells(column))).collect()));
    fingerprint(&Content { model, tables: tables.collect() })
}
