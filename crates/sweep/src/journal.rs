//! The progress file, from which a stopped sweep resumes.
//!
//! After a line that names the format come *records*, each a line of a checksum and some JSON. The
//! first says which sweep this is. The others are its points, in the order in which they finished.
//! The file only grows, so a kill or a full disk can tear nothing but its last line.

use crate::order::Order;
use crate::scenario::{digest, fingerprint};
use crate::{Control, Error, Interrupt, Step, Sweep, SweepPoint, SweepSummary};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

const FORMAT: &[u8] = b"spikewalk sweep progress, format 1\n";

/// An open and locked progress file.
struct Journal {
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
    fn open(output: &Path, sweep: &mut Sweep) -> Result<Self, Error> {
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
            return Err(Error::conflict(cause, "wait for it, or choose another output"));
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
        Error::conflict(format!("{} {what}", self.path.display()), remedy)
    }

    /// Adds the kept points to `order`, and hands on those that it lets go. It drops a torn last line,
    /// and returns the number of other records that are damaged.
    fn replay(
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
            std::iter::from_fn(|| order.take()).try_for_each(&mut next).map_err(Error::failed)?;
            line.clear();
        }
        Ok(damaged)
    }

    /// Hands the points to the operating system, so that they outlive this process.
    fn keep(&mut self, points: &[SweepPoint]) -> Result<(), Error> {
        let mut lines = Vec::new();
        let encoded = points.iter().try_for_each(|point| encode(point, &mut lines));
        encoded.and_then(|()| self.file.write_all(&lines)).map_err(|error| self.failed(error))
    }

    /// Tells a user what there is to resume from.
    fn describe(&self, kept: u64, all: &Range<u64>) -> String {
        format!(
            "{kept} of {} points are kept in {}, and the same command resumes",
            all.end - all.start,
            self.path.display()
        )
    }

    fn remove(self) -> Result<(), Error> {
        std::fs::remove_file(&self.path).map_err(|error| self.failed(error))
    }
}

/// A sweep that keeps each finished point in a progress file, and takes up what is there.
pub struct Journaled<'a> {
    /// The sweep. If its seed was left open, it now has that of the kept points.
    pub sweep: Sweep<'a>,
    /// The summary so far, which says how much was resumed. It counts no points.
    pub summary: SweepSummary,
    journal: Journal,
    order: Order,
}

impl<'a> Journaled<'a> {
    /// Opens the progress of `output`, and does the points that it lacks until all are done or the
    /// interrupt is raised.
    ///
    /// # Errors
    /// Another sweep is writing `output`, the progress is that of a different sweep, or it cannot be written.
    pub fn run(mut sweep: Sweep<'a>, output: &Path, control: Control) -> Result<Self, Error> {
        let mut journal = Journal::open(output, &mut sweep)?;
        let (mut order, mut summary) = (Order::new(sweep.points()), SweepSummary::new(&sweep));
        summary.timing.damaged_records = journal.replay(&mut order, control.interrupt, |_| Ok(()))?;
        summary.timing.resumed_points = order.held();
        let worked =
            sweep.schedule(&|index| sweep.space.values(index)).run(&mut order, control, |step| match step {
                Step::Finished(points) => journal.keep(points),
                Step::Next(_) => Ok(()),
            });
        let done = Self { sweep, summary, journal, order };
        worked.map_err(|error| Error::failed(format!("{error}; {}", done.describe())))?;
        Ok(done)
    }

    /// Whether every point is done.
    pub fn is_complete(&self) -> bool {
        self.order.is_complete()
    }

    /// Tells a user what there is to resume from.
    pub fn describe(&self) -> String {
        self.journal.describe(self.order.held(), &self.sweep.points())
    }

    /// Reads all the points back, and gives them to `next` in order.
    ///
    /// # Errors
    /// An interrupt, a failure of `next`, or a file that lacks some of the points.
    pub fn replay(
        &self,
        interrupt: &Interrupt,
        next: impl FnMut(SweepPoint) -> io::Result<()>,
    ) -> Result<(), Error> {
        let mut order = Order::new(self.sweep.points());
        self.journal.replay(&mut order, interrupt, next)?;
        if order.is_complete() { Ok(()) } else { Err(Error::failed("its progress was changed meanwhile")) }
    }

    /// Deletes the progress, once the output is safely written.
    ///
    /// # Errors
    /// The file cannot be deleted.
    pub fn remove(self) -> Result<(), Error> {
        self.journal.remove()
    }
}
