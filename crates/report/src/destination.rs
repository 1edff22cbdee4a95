//! Where a result goes: a stream such as standard output, or a file that is replaced whole or not at all.

mod target;

use atomic_write_file::AtomicWriteFile;
use spikewalk_study::Error;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use target::Target;

const BUFFER_BYTES: usize = 1 << 16;

type Stream = Box<dyn Write + Send>;

enum Sink {
    Stream(Stream),
    /// The new file, and the path that it will take.
    File(AtomicWriteFile, PathBuf),
}

impl Sink {
    fn open(target: &Target) -> io::Result<Self> {
        Ok(match target {
            Target::StandardOutput => Self::Stream(Box::new(io::stdout())),
            Target::StandardError => Self::Stream(Box::new(io::stderr())),
            Target::Stream(path) => Self::Stream(Box::new(File::options().append(true).open(path)?)),
            Target::File(path) => {
                // Replacing a file needs no right to write to it, but a read-only file is not to be lost.
                if path.exists() {
                    File::options().write(true).open(path)?;
                }
                Self::File(AtomicWriteFile::open(path)?, path.clone())
            }
        })
    }
}

/// An open output. Open it before the work, so that a bad path costs no time.
pub struct Destination {
    /// The name that messages call it by.
    name: PathBuf,
    sink: Sink,
    is_standard_output: bool,
}

impl Destination {
    /// Opens a file, or standard output for `None`. An existing file stays as it is until
    /// [`Destination::write`] has succeeded, and keeps its permissions. A symbolic link is followed.
    ///
    /// # Errors
    /// The path is one of `inputs`, or cannot be written.
    pub fn open(path: Option<&Path>, inputs: &[PathBuf]) -> Result<Self, Error> {
        let path = path.filter(|path| *path != Path::new("-"));
        let name = path.unwrap_or("standard output".as_ref()).to_owned();
        if let Some(existing) = path.filter(|path| path.is_file()).and_then(|path| path.canonicalize().ok())
            && inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == existing))
        {
            let cause = format!("{} is an input of this command", name.display());
            return Err(Error::conflict(cause, "choose another name for the output"));
        }
        let failed = |source| Error::Write { path: name.clone(), source };
        let target = Target::of(path).map_err(failed)?;
        let sink = Sink::open(&target).map_err(failed)?;
        Ok(Self { name, sink, is_standard_output: target == Target::StandardOutput })
    }

    /// Opens the file for a report, which may be none of `inputs`, nor the `output` of the same command.
    ///
    /// # Errors
    /// It is one of those, or cannot be written.
    pub fn open_report(path: &Path, output: Option<&Path>, inputs: &[PathBuf]) -> Result<Self, Error> {
        if let (Ok(report), Ok(output)) = (Target::of(Some(path)), Target::of(output))
            && report.is_same(&output)
        {
            let cause = format!("the results already go to the same file as the report, {}", path.display());
            return Err(Error::conflict(cause, "choose another name for the report"));
        }
        Self::open(Some(path), inputs)
    }

    /// The path that was opened, if it names a regular file; `None` for a stream, such as a pipe or a device.
    pub fn file(&self) -> Option<&Path> {
        matches!(self.sink, Sink::File(..)).then_some(&self.name)
    }

    /// Whether this is standard output, under any of its names.
    pub fn is_standard_output(&self) -> bool {
        self.is_standard_output
    }

    /// If this is a stream, writes to it through the writer that `wrap` makes of it. A file is unchanged.
    #[must_use]
    pub fn wrap_stream<W: Write + Send + 'static>(self, wrap: impl FnOnce(Stream) -> W) -> Self {
        match self.sink {
            Sink::Stream(stream) => Self { sink: Sink::Stream(Box::new(wrap(stream))), ..self },
            Sink::File(..) => self,
        }
    }

    /// Writes the content, and then puts the file in place.
    ///
    /// # Errors
    /// The disk is full or the pipe is closed.
    pub fn write<T>(
        self,
        content: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<T>,
    ) -> Result<T, Error> {
        let buffered = |out: &mut (dyn Write + Send)| {
            let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
            content(&mut out).and_then(|value| out.flush().map(|()| value))
        };
        let written = match self.sink {
            Sink::Stream(mut stream) => buffered(&mut stream),
            Sink::File(mut file, _) => buffered(&mut file).and_then(|value| file.commit().map(|()| value)),
        };
        written.map_err(|source| Error::Write { path: self.name, source })
    }

    /// Like [`Destination::write`], for lines that are worth having even if the disk fills. The
    /// whole lines so far then stay in a file of the same name plus `.partial`.
    ///
    /// # Errors
    /// As for `write`; the message names the partial file.
    pub fn write_keeping_part<T>(
        self,
        content: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<T>,
    ) -> Result<T, Error> {
        let Sink::File(_, path) = &self.sink else { return self.write(content) };
        let partial = path.with_added_extension("partial");
        let failed = |source| Error::Write { path: partial.clone(), source };
        // Creating it anew keeps two writers apart, and spares what an earlier one left.
        let mut file = File::create_new(&partial).map_err(|cause| match cause.kind() {
            io::ErrorKind::AlreadyExists => Error::conflict(
                format!("{} holds the rows of a run that is under way or was cut short", partial.display()),
                "delete it, or choose another output",
            ),
            _ => failed(cause),
        })?;
        if let Ok(old) = path.metadata() {
            copy_access(&old, &file).map_err(failed)?;
        }
        match content(&mut file).and_then(|value| file.sync_all().map(|()| value)) {
            Ok(value) => std::fs::rename(&partial, path).map(|()| value).map_err(failed),
            Err(cause) => {
                cut_at_last_line(&mut file).map_err(failed)?;
                let (name, partial) = (self.name.display(), partial.display());
                Err(Error::failed(format!("cannot write {name}: {cause}; the rows so far are in {partial}")))
            }
        }
    }
}

/// Gives a new file the permissions of the one that it replaces, and its owner where that is allowed.
fn copy_access(old: &std::fs::Metadata, new: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(new, Some(old.uid()), Some(old.gid()));
    }
    new.set_permissions(old.permissions())
}

fn cut_at_last_line(file: &mut File) -> io::Result<()> {
    let start = file.metadata()?.len().saturating_sub(BUFFER_BYTES as u64);
    let mut tail = Vec::new();
    file.seek(io::SeekFrom::Start(start))?;
    file.read_to_end(&mut tail)?;
    file.set_len(start + tail.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at as u64 + 1))
}
