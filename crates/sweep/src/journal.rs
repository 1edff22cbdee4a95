//! The progress file, from which a stopped sweep resumes.
//!
//! After a line that names the format come *records*, one to a line. The first says which sweep this is.
//! The others are its points, in the order in which they finished. The file only grows, so a kill or a
//! full disk can leave nothing worse than an unfinished last line.
//!
//! A file that another version began is continued in place. Of that version's points, those that agreed
//! or needed no verdict are used. The others are done again, since this version may judge them better.
//! So is any point whose net this version reads differently from the same scenario.

mod identity;
mod records;

use crate::order::Order;
use crate::point::SweepPoint;
use crate::sweep::Sweep;
use crate::{Error, Interrupt, VERSION, Verdict};
use identity::Identity;
use records::{Lines, decode, decode_point, encode};
use spikewalk_model::Network;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

const FORMAT: &[u8] = b"spikewalk sweep progress, format 1\n";

/// An open and locked progress file. All access is through the one handle that holds the lock, because
/// on Windows and on SMB shares a lock bars every other handle.
pub(crate) struct Journal {
    file: File,
    pub(crate) path: PathBuf,
    /// The byte at which the points start.
    start: u64,
    /// The version of spikewalk that began the file.
    first_version: String,
    /// The indices of the sweep's points.
    points: Range<u64>,
}

/// What a progress file holds.
pub(crate) struct Contents {
    /// An order in which every usable point is marked as done.
    pub(crate) order: Order,
    /// The number of records that cannot be read.
    pub(crate) damaged: u64,
    /// How many of the usable points each other version made.
    pub(crate) other_versions: BTreeMap<String, u64>,
    /// The bytes at which the version changes. Between them, the points are nearly in order.
    breaks: Vec<u64>,
    /// The bytes at which the records start whose points have to be done again.
    outdated: BTreeSet<u64>,
}

/// Whether a point that another version made can stand in this version's results.
fn survives_upgrade(version: &str, point: &SweepPoint, sweep: &Sweep) -> bool {
    // Version 0.1.0 amended no net, so where this version does, that point is of another net.
    let is_same_net = || match sweep.scenario.build(&sweep.plan.parameters(&point.values)) {
        Ok(instance) => {
            !(version == "0.1.0" && matches!(instance.network, Network::Gelenbe(net) if net.is_amended()))
        }
        Err(_) => false,
    };
    !point.is_invalid() && matches!(point.verdict, None | Some(Verdict::Agree)) && is_same_net()
}

impl Journal {
    /// Opens or starts the progress of `output`. If the sweep's seed was left open, it takes the file's.
    pub(crate) fn open(output: &Path, sweep: &mut Sweep) -> Result<Self, Error> {
        // The progress lies beside the file itself, so that it is found through any link to that file.
        let linked = output.canonicalize().ok().filter(|_| output.is_symlink());
        let path = linked.unwrap_or(output.into()).with_added_extension("progress");
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let file = file.map_err(|source| Error::Write { path: path.clone(), source })?;
        // A file system without locks is usable too: records are checked, and a repeated one is dropped.
        // The path is gone if another sweep finished and deleted it just before the lock was taken.
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) || !path.exists() {
            let cause = format!("another sweep is writing {}", output.display());
            return Err(Error::conflict(cause, "wait for it, or choose another output"));
        }
        let mut journal =
            Self { file, path, start: 0, first_version: VERSION.into(), points: sweep.points() };
        let (format, first_record, has_points) =
            journal.read_head().map_err(|error| journal.failed(error))?;
        if !FORMAT.starts_with(&format) {
            return Err(journal.refusal("is not progress in this version's format"));
        }
        if !has_points {
            journal.begin(sweep, output).map_err(|error| journal.failed(error))?;
            return Ok(journal);
        }
        let stored: Identity =
            decode(&first_record).ok_or_else(|| journal.refusal("is damaged at its start"))?;
        if sweep.open_seed {
            sweep.plan.settings.seed = stored.seed().or(sweep.plan.settings.seed);
        }
        if let Some(part) = Identity::of(sweep).difference(&stored, sweep.plan.front_end) {
            return Err(journal.refusal(&format!("holds points of a sweep with another {part}")));
        }
        Ok(Self { first_version: stored.version, ..journal })
    }

    /// The line of the format, the first record, and whether anything follows them.
    fn read_head(&mut self) -> io::Result<(Vec<u8>, Vec<u8>, bool)> {
        let (mut format, mut first_record) = (Vec::new(), Vec::new());
        (&self.file).take(FORMAT.len() as u64).read_to_end(&mut format)?;
        Lines::new(&self.file, format.len() as u64..u64::MAX).read(&mut first_record)?;
        self.start = (format.len() + first_record.len()) as u64;
        Ok((format, first_record, self.file.metadata()?.len() > self.start))
    }

    fn begin(&mut self, sweep: &Sweep, output: &Path) -> io::Result<()> {
        // The progress is as private as the output that it will replace. Some file systems have no
        // permissions to set, which is no reason to stop.
        let _ = output.metadata().and_then(|old| self.file.set_permissions(old.permissions()));
        let mut head = FORMAT.to_vec();
        encode(&Identity::of(sweep), &mut head)?;
        self.start = head.len() as u64;
        self.file.set_len(0)?;
        self.append(&head)
    }

    fn append(&self, lines: &[u8]) -> io::Result<()> {
        // The file is not opened for appending, because Windows lets no such handle shorten its file.
        (&self.file).seek(SeekFrom::End(0))?;
        (&self.file).write_all(lines)
    }

    fn failed(&self, source: io::Error) -> Error {
        Error::Write { path: self.path.clone(), source }
    }

    fn refusal(&self, what: &str) -> Error {
        let remedy = "repeat the command that made it, choose another output, or delete it to start afresh";
        Error::conflict(format!("{} {what}", self.path.display()), remedy)
    }

    /// Reads through the file to find which points it holds, and drops an unfinished last line.
    pub(crate) fn scan(&self, sweep: &Sweep, interrupt: &Interrupt) -> Result<Contents, Error> {
        let mut contents = Contents {
            order: Order::new(self.points.clone()),
            damaged: 0,
            other_versions: BTreeMap::new(),
            breaks: Vec::new(),
            outdated: BTreeSet::new(),
        };
        let (mut lines, mut line) = (Lines::new(&self.file, self.start..u64::MAX), Vec::new());
        let (mut offset, mut latest_version) = (self.start, self.first_version.clone());
        while lines.read(&mut line).map_err(|error| self.failed(error))? {
            interrupt.check()?;
            if !line.ends_with(b"\n") {
                self.file.set_len(offset).map_err(|error| self.failed(error))?;
                break;
            }
            if let Some((version, point)) = decode_point(&line, &self.first_version) {
                if version != latest_version {
                    contents.breaks.push(offset);
                    latest_version.clone_from(&version);
                }
                if version != VERSION && !survives_upgrade(&version, &point, sweep) {
                    contents.outdated.insert(offset);
                } else if contents.order.lacks(point.index) {
                    contents.order.skip(point.index);
                    if version != VERSION {
                        *contents.other_versions.entry(version).or_default() += 1;
                    }
                }
            } else {
                contents.damaged += 1;
            }
            offset += line.len() as u64;
        }
        // What this version goes on to write starts here.
        if latest_version != VERSION {
            contents.breaks.push(offset);
        }
        Ok(contents)
    }

    /// Hands the points to the operating system, so that they outlive this process.
    pub(crate) fn keep(&self, points: &[SweepPoint]) -> Result<(), Error> {
        let mut lines = Vec::new();
        let encoded = points.iter().try_for_each(|point| match self.first_version == VERSION {
            true => encode(point, &mut lines),
            false => encode(&(VERSION, point), &mut lines),
        });
        encoded.and_then(|()| self.append(&lines)).map_err(|error| self.failed(error))
    }

    /// Gives all the sweep's points to `next`, in order.
    ///
    /// A point that was done again lies far behind its neighbours in the file. So that those need not
    /// wait in memory, the sections that different versions wrote are merged, as in a merge sort.
    pub(crate) fn replay(
        &self,
        contents: &Contents,
        interrupt: &Interrupt,
        mut next: impl FnMut(SweepPoint) -> io::Result<()>,
    ) -> Result<(), Error> {
        let bounds = [&[self.start], &contents.breaks[..], &[u64::MAX]].concat();
        // Each section comes with the index of the last point that was read from it.
        let mut sections: Vec<_> =
            bounds.windows(2).map(|ends| (0, Lines::new(&self.file, ends[0]..ends[1]))).collect();
        let (mut order, mut line) = (Order::new(self.points.clone()), Vec::new());
        while let Some(hindmost) = (0..sections.len()).min_by_key(|&at| sections[at].0) {
            interrupt.check()?;
            let (last_index, lines) = &mut sections[hindmost];
            let is_outdated = contents.outdated.contains(&lines.offset());
            if !lines.read(&mut line).map_err(|error| self.failed(error))? {
                sections.remove(hindmost);
            } else if !is_outdated && let Some((_, point)) = decode_point(&line, &self.first_version) {
                *last_index = point.index;
                order.add(point);
                std::iter::from_fn(|| order.take()).try_for_each(&mut next).map_err(Error::failed)?;
            }
        }
        if order.is_complete() { Ok(()) } else { Err(Error::failed("its progress was changed meanwhile")) }
    }

    pub(crate) fn remove(self) -> Result<(), Error> {
        std::fs::remove_file(&self.path).map_err(|error| self.failed(error))
    }
}
