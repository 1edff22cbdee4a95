//! The progress file, from which a stopped sweep resumes.
//!
//! After a line that names the format come *records*, each a line of a checksum and some JSON. The
//! first says which sweep this is. The others are its points, in the order in which they finished.
//! The file only grows, so a kill or a full disk can tear nothing but its last line.

use super::{Order, Sweep, SweepPoint};
use crate::scenario::{digest, fingerprint};
use crate::{Error, Interrupt};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

const FORMAT: &[u8] = b"spikewalk sweep progress, format 1\n";

/// An open and locked progress file.
pub(super) struct Journal {
    file: File,
    path: PathBuf,
    /// The byte at which the points start.
    start: u64,
}

fn encode(record: &impl Serialize, lines: &mut Vec<u8>) -> io::Result<()> {
    let json = serde_json::to_string(record)?;
    writeln!(lines, "{} {json}", digest(json.as_bytes()))
}

fn decode<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
    let (checksum, json) = str::from_utf8(line).ok()?.strip_suffix('\n')?.split_once(' ')?;
    (checksum == digest(json.as_bytes())).then(|| serde_json::from_str(json).ok())?
}

/// All that makes two sweeps the same, under the names that a message gives to each part.
fn identity(sweep: &Sweep) -> Value {
    let mut identity = json!({
        "version of spikewalk": env!("CARGO_PKG_VERSION"),
        "scenario or table": sweep.scenario.fingerprint(),
        "--mode": sweep.terms.mode,
        "--set": sweep.terms.overrides.iter().cloned().collect::<std::collections::BTreeMap<_, _>>(),
        "set of points": fingerprint(&sweep.space),
        "--shard": sweep.shard,
    });
    for (key, value) in json!(sweep.terms.settings).as_object().into_iter().flatten() {
        identity[format!("--{}", key.replace('_', "-"))] = value.clone();
    }
    identity
}

impl Journal {
    /// Opens or starts the progress of `output`. If the sweep's seed was left open, it takes the file's.
    pub(super) fn open(output: &Path, sweep: &mut Sweep) -> Result<Self, Error> {
        let path = output
            .canonicalize()
            .ok()
            .filter(|_| output.is_symlink())
            .unwrap_or(output.into())
            .with_added_extension("progress");
        let file = File::options().read(true).append(true).create(true).open(&path);
        let file = file.map_err(|source| Error::Write { path: path.clone(), source })?;
        // A file system without locks is no bar: records are checked, and a repeated one is dropped.
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) || !path.exists() {
            let cause = format!("another sweep is writing {}", output.display());
            return Err(Error::refused(format!("{cause}; wait for it, or choose another output")));
        }
        let mut journal = Self { file, path, start: 0 };
        let (format, kept, has_points) = journal.read_head().map_err(|error| journal.failed(error))?;
        if !FORMAT.starts_with(&format) {
            return Err(journal.foreign("is not progress in this version's format"));
        }
        if !has_points {
            return journal.begin(sweep).map_err(|error| journal.failed(error)).map(|()| journal);
        }
        let kept: Value = decode(&kept).ok_or_else(|| journal.foreign("is damaged at its start"))?;
        if sweep.open_seed {
            sweep.terms.settings.seed = kept["--seed"].as_u64().or(sweep.terms.settings.seed);
        }
        let identity = identity(sweep);
        match identity.as_object().into_iter().flatten().find(|(part, value)| kept[part] != **value) {
            Some((part, _)) => Err(journal.foreign(&format!("holds points of a sweep with another {part}"))),
            None => Ok(journal),
        }
    }

    /// The line of the format, the first record, and whether anything follows them.
    fn read_head(&mut self) -> io::Result<(Vec<u8>, Vec<u8>, bool)> {
        let (mut reader, mut format, mut first) = (BufReader::new(&self.file), Vec::new(), Vec::new());
        reader.by_ref().take(FORMAT.len() as u64).read_to_end(&mut format)?;
        self.start = (format.len() + reader.read_until(b'\n', &mut first)?) as u64;
        Ok((format, first, !reader.fill_buf()?.is_empty()))
    }

    fn begin(&mut self, sweep: &Sweep) -> io::Result<()> {
        let mut head = FORMAT.to_vec();
        encode(&identity(sweep), &mut head)?;
        self.start = head.len() as u64;
        self.cut(0)?;
        self.file.write_all(&head)
    }

    fn cut(&self, length: u64) -> io::Result<()> {
        // Windows lets no handle that appends shorten its file.
        File::options().write(true).open(&self.path)?.set_len(length)
    }

    fn failed(&self, source: io::Error) -> Error {
        Error::Write { path: self.path.clone(), source }
    }

    fn foreign(&self, what: &str) -> Error {
        let remedy = "repeat the command that made it, choose another output, or delete it to start afresh";
        Error::refused(format!("{} {what}; {remedy}", self.path.display()))
    }

    /// Adds the kept points to `order`, and hands on those that it lets go. It drops a torn last line,
    /// and returns the number of other records that are damaged.
    pub(super) fn replay(
        &self,
        order: &mut Order,
        interrupt: &Interrupt,
        mut next: impl FnMut(SweepPoint) -> io::Result<()>,
    ) -> Result<u64, Error> {
        let failed = |error| self.failed(error);
        let (mut reader, mut line) = (BufReader::with_capacity(1 << 16, &self.file), Vec::new());
        let (mut whole, mut damaged) = (reader.seek(io::SeekFrom::Start(self.start)).map_err(failed)?, 0);
        while reader.read_until(b'\n', &mut line).map_err(failed)? > 0 {
            interrupt.check()?;
            if !line.ends_with(b"\n") {
                self.cut(whole).map_err(failed)?;
                break;
            }
            whole += line.len() as u64;
            match decode(&line) {
                Some(point) => order.add(point),
                None => damaged += 1,
            }
            std::iter::from_fn(|| order.take()).try_for_each(&mut next).map_err(Error::refused)?;
            line.clear();
        }
        Ok(damaged)
    }

    /// Hands the points to the operating system, so that they outlive this process.
    pub(super) fn keep(&mut self, points: &[SweepPoint]) -> Result<(), Error> {
        let mut lines = Vec::new();
        let encoded = points.iter().try_for_each(|point| encode(point, &mut lines));
        encoded.and_then(|()| self.file.write_all(&lines)).map_err(|error| self.failed(error))
    }

    /// Tells a user what there is to resume from.
    pub(super) fn describe(&self, kept: u64, all: &Range<u64>) -> String {
        format!(
            "{kept} of {} points are kept in {}, and the same command resumes",
            all.end - all.start,
            self.path.display()
        )
    }

    pub(super) fn remove(self) -> Result<(), Error> {
        std::fs::remove_file(&self.path).map_err(|error| self.failed(error))
    }
}
