//! Files as text, in blocks of whole lines, so that a big table is never in memory twice.

use crate::error::{Error, Place};
use encoding_rs::{Decoder, DecoderResult, UTF_8};
use std::{fs::File, io::Read, path::Path};

/// The bytes read at a time, which is also the limit on the length of a table's row.
pub(crate) const BLOCK: usize = 1 << 20;

/// Whole lines of a file.
#[derive(Debug)]
pub(crate) struct Block {
    pub(crate) text: String,
    /// The number of its first line, from 1.
    pub(crate) line: usize,
}

impl Block {
    /// The text of the line that has this number in the file, if the block holds it.
    pub(crate) fn line_numbered(&self, line: usize) -> Option<&str> {
        self.text.lines().nth(line.checked_sub(self.line)?)
    }
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark.
pub(crate) struct Blocks<R> {
    name: String,
    input: R,
    decoder: Decoder,
    bytes: Vec<u8>,
    /// Text that was decoded but not yet handed out.
    rest: String,
    line: usize,
    ended: bool,
}

fn unreadable(name: &str, error: &std::io::Error) -> Error {
    Error::new(format!("cannot read the file: {error}"), "check the path").at(Place::Named(name.into()))
}

impl Blocks<File> {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        File::open(path).map_err(|error| unreadable(&name, &error)).map(|file| Self::new(name, file))
    }
}

impl<R: Read> Blocks<R> {
    pub(crate) fn new(name: String, input: R) -> Self {
        let decoder = UTF_8.new_decoder();
        Self { name, input, decoder, bytes: Vec::new(), rest: String::new(), line: 1, ended: false }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Decodes one more stretch of the file onto `rest`.
    fn fill(&mut self) -> Result<(), Error> {
        self.bytes.clear();
        let read = self.input.by_ref().take(BLOCK as u64).read_to_end(&mut self.bytes);
        self.ended = read.map_err(|error| unreadable(&self.name, &error))? < BLOCK;
        self.rest
            .reserve(self.decoder.max_utf8_buffer_length_without_replacement(self.bytes.len()).unwrap_or(0));
        let start = self.rest.len();
        let (result, _) =
            self.decoder.decode_to_string_without_replacement(&self.bytes, &mut self.rest, self.ended);
        let nul = memchr::memchr(0, &self.rest.as_bytes()[start..]).map(|at| start + at);
        let Some(at) = nul.or((result != DecoderResult::InputEmpty).then_some(self.rest.len())) else {
            return Ok(());
        };
        let error = Error::new(
            "the file's encoding is not UTF-8",
            "save it as text in UTF-8 (\"CSV UTF-8\" in a spreadsheet)",
        );
        Err(error.at(Place::within(&self.name, &self.rest[..at], self.line, at..at)))
    }

    /// The whole text, of at most `limit` bytes.
    pub(crate) fn whole(mut self, limit: usize, remedy: &str) -> Result<String, Error> {
        while !self.ended {
            self.fill()?;
            if self.rest.len() > limit {
                let cause = format!("the file is larger than {} MB", limit >> 20);
                return Err(Error::new(cause, remedy).at(Place::Named(self.name)));
            }
        }
        Ok(self.rest)
    }

    /// The next block of a table. Each of its lines ends in `\n` or `\r\n`, the last one too.
    pub(crate) fn next(&mut self) -> Result<Option<Block>, Error> {
        if self.ended {
            return Ok(None);
        }
        self.fill()?;
        let Some(end) = (if self.ended { Some(self.rest.len()) } else { last_break(self.rest.as_bytes()) })
        else {
            let cause = format!("line {} is longer than {} MB", self.line, BLOCK >> 20);
            return Err(Error::new(cause, "write one row on each line").at(Place::Named(self.name.clone())));
        };
        let rest = self.rest.split_off(end);
        let mut text = std::mem::replace(&mut self.rest, rest);
        if memchr::memchr_iter(b'\r', text.as_bytes()).any(|at| text.as_bytes().get(at + 1) != Some(&b'\n')) {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        let line = self.line;
        self.line += memchr::memchr_iter(b'\n', text.as_bytes()).count();
        Ok(Some(Block { text, line }))
    }
}

/// The end of the last whole line.
fn last_break(text: &[u8]) -> Option<usize> {
    // A `\r` at the very end may be the first half of `\r\n`.
    memchr::memrchr2(b'\n', b'\r', text.strip_suffix(b"\r").unwrap_or(text)).map(|at| at + 1)
}
