//! Where a result goes: standard output, or a file that is replaced whole or not at all.

use atomic_write_file::AtomicWriteFile;
use spikewalk_study::Error;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

enum Sink {
    Stream(Box<dyn Write + Send>),
    /// The new file, and the real path that it will take.
    File(AtomicWriteFile, PathBuf),
}

/// An open output. Open it before the work, so that a bad path costs no time.
pub struct Destination {
    path: PathBuf,
    sink: Sink,
}

impl Destination {
    /// Opens a file, or standard output for `None`. An existing file stays as it is until
    /// [`Destination::write`] has succeeded.
    ///
    /// # Errors
    /// The path is one of `inputs`, or cannot be written.
    pub fn open(path: Option<&Path>, inputs: &[PathBuf]) -> Result<Self, Error> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            return Ok(Self { path: "standard output".into(), sink: Sink::Stream(Box::new(io::stdout())) });
        };
        // Following links writes to the file that the user means, and shows an input under another name.
        let real = path.canonicalize().unwrap_or_else(|_| path.into());
        if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real)) {
            let cause = format!("{} is an input of this command", path.display());
            return Err(Error::conflict(cause, "choose another name for the output"));
        }
        let existing = || File::options().write(true).open(&real);
        let fresh = || AtomicWriteFile::open(&real).map(|file| Sink::File(file, real.clone()));
        let sink = match real.metadata() {
            // A device or a pipe must not be replaced.
            Ok(found) if !found.is_file() => existing().map(|device| Sink::Stream(Box::new(device))),
            Ok(_) => existing().and_then(|_| fresh()),
            Err(_) if path.to_string_lossy().ends_with(std::path::is_separator) => {
                Err(io::ErrorKind::IsADirectory.into())
            }
            Err(_) => fresh(),
        };
        Ok(Self {
            sink: sink.map_err(|source| Error::Write { path: path.into(), source })?,
            path: path.into(),
        })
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
            let mut out = BufWriter::with_capacity(1 << 16, out);
            content(&mut out).and_then(|value| out.flush().map(|()| value))
        };
        let written = match self.sink {
            Sink::Stream(mut stream) => buffered(&mut stream),
            Sink::File(mut file, _) => buffered(&mut file).and_then(|value| file.commit().map(|()| value)),
        };
        written.map_err(|source| Error::Write { path: self.path, source })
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
        let Sink::File(_, real) = &self.sink else { return self.write(content) };
        let partial = real.with_added_extension("partial");
        let failed = |source| Error::Write { path: partial.clone(), source };
        // Creating it anew keeps two writers apart, and spares the remains of an earlier one.
        let mut file = File::create_new(&partial).map_err(|cause| match cause.kind() {
            io::ErrorKind::AlreadyExists => Error::conflict(
                format!("{} holds the rows of a run that is under way or was cut short", partial.display()),
                "delete it, or choose another output",
            ),
            _ => failed(cause),
        })?;
        match content(&mut file).and_then(|value| file.sync_all().map(|()| value)) {
            Ok(value) => std::fs::rename(&partial, real).map(|()| value).map_err(failed),
            Err(cause) => {
                cut_at_last_line(&mut file).map_err(failed)?;
                let (path, partial) = (self.path.display(), partial.display());
                Err(Error::failed(format!("cannot write {path}: {cause}; the rows so far are in {partial}")))
            }
        }
    }
}

fn cut_at_last_line(file: &mut File) -> io::Result<()> {
    let start = file.metadata()?.len().saturating_sub(1 << 16);
    let mut tail = Vec::new();
    file.seek(io::SeekFrom::Start(start))?;
    file.read_to_end(&mut tail)?;
    file.set_len(start + tail.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at as u64 + 1))
}
