//! What the name of an output stands for, once its symbolic links are followed.

use std::io;
use std::path::{Path, PathBuf};

/// The most symbolic links in a row, as on Linux. A longer chain is taken for a loop.
const MAX_LINKS: usize = 40;

/// The thing that is written to.
#[derive(PartialEq)]
pub(super) enum Target {
    StandardOutput,
    StandardError,
    /// A device, a pipe, or a descriptor that this process was given. It is written to, and never replaced.
    Stream(PathBuf),
    /// A regular file, which need not exist yet. The last part of this path is not a link.
    File(PathBuf),
}

impl Target {
    /// The target of a path. `None` and `-` stand for standard output.
    pub(super) fn of(path: Option<&Path>) -> io::Result<Self> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else { return Ok(Self::StandardOutput) };
        // Links are followed one at a time. `canonicalize` would fail at a link whose file does not exist
        // yet, and would go on from `/dev/stdout` to the log that the shell has opened for appending.
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            if path.to_string_lossy().ends_with(std::path::is_separator) {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            if names_a_descriptor(&path) {
                return Ok(match path.file_name().and_then(|name| name.to_str()) {
                    Some("1") => Self::StandardOutput,
                    Some("2") => Self::StandardError,
                    _ => Self::Stream(path),
                });
            }
            match path.read_link() {
                Ok(linked) => path = path.parent().unwrap_or(&path).join(linked),
                Err(_) if path.exists() && !path.is_file() => return Ok(Self::Stream(path)),
                Err(_) => return Ok(Self::File(path)),
            }
        }
        Err(io::Error::other("its symbolic links form a loop"))
    }

    /// Whether two outputs would end up in one place.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(one), Self::File(two)) => {
                one.file_name() == two.file_name() && folder(one).is_some_and(|own| Some(own) == folder(two))
            }
            _ => self == other,
        }
    }
}

/// The canonical path of the folder that holds `path`.
fn folder(path: &Path) -> Option<PathBuf> {
    std::path::absolute(path).ok()?.parent()?.canonicalize().ok()
}

/// Whether the path is an entry of `/dev/fd`, under any of that folder's names.
fn names_a_descriptor(path: &Path) -> bool {
    Path::new("/dev/fd").canonicalize().is_ok_and(|descriptors| Some(descriptors) == folder(path))
}
