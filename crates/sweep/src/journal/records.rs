//! The lines of a progress file: each is a checksum, a space, and some JSON.

use crate::point::SweepPoint;
use crate::scenario::digest;
use serde::{Serialize, de::DeserializeOwned};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;

/// Appends a record to `lines`.
pub(super) fn encode(record: &impl Serialize, lines: &mut Vec<u8>) -> io::Result<()> {
    let json = serde_json::to_string(record)?;
    writeln!(lines, "{} {json}", digest(json.as_bytes()))
}

/// The JSON in a line; `None` if the line is damaged.
fn checked(line: &[u8]) -> Option<&str> {
    let (checksum, json) = str::from_utf8(line).ok()?.strip_suffix('\n')?.split_once(' ')?;
    (checksum == digest(json.as_bytes())).then_some(json)
}

/// The record in a line; `None` if the line is damaged.
pub(super) fn decode<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
    serde_json::from_str(checked(line)?).ok()
}

/// The point in a line, and the version that made it; `None` if the line is damaged.
///
/// The version that began the file, `first_version`, writes a point as it is. Any other writes the pair
/// `[version, point]`, which version 0.1.0 cannot mistake for a point of its own.
pub(super) fn decode_point(line: &[u8], first_version: &str) -> Option<(String, SweepPoint)> {
    match checked(line)? {
        pair if pair.starts_with('[') => serde_json::from_str(pair).ok(),
        point => Some((first_version.into(), serde_json::from_str(point).ok()?)),
    }
}

/// The lines in a range of a file's bytes. Several of these can read one open file in turns.
pub(super) struct Lines<'a>(BufReader<Section<'a>>);

struct Section<'a> {
    file: &'a File,
    unread: Range<u64>,
}

impl Read for Section<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.seek(SeekFrom::Start(self.unread.start))?;
        let count = self.file.take(self.unread.end - self.unread.start).read(buffer)?;
        self.unread.start += count as u64;
        Ok(count)
    }
}

impl<'a> Lines<'a> {
    pub(super) fn new(file: &'a File, bytes: Range<u64>) -> Self {
        Self(BufReader::with_capacity(1 << 16, Section { file, unread: bytes }))
    }

    /// The byte at which the next line starts.
    pub(super) fn offset(&self) -> u64 {
        self.0.get_ref().unread.start - self.0.buffer().len() as u64
    }

    /// Puts the next line in `line`, with its line break if it has one. It returns `false` at the end.
    pub(super) fn read(&mut self, line: &mut Vec<u8>) -> io::Result<bool> {
        line.clear();
        Ok(self.0.read_until(b'\n', line)? > 0)
    }
}
