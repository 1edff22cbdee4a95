//! The files that results are written to.

use crate::{answer::Answer, errors, options::format_named, work};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Mutex;

/// A file that is opened before the work, and replaced whole or not at all. It is written once.
#[pyclass(frozen, module = "spikewalk._native")]
pub(crate) struct Destination(Mutex<Option<spikewalk::Destination>>);

impl Destination {
    /// Opens it with the GIL released, because opening a named pipe waits for its reader.
    fn opening(
        py: Python,
        open: impl FnOnce() -> Result<spikewalk::Destination, spikewalk::Error> + Send + 'static,
    ) -> PyResult<Self> {
        work::finish(py, Some(1), |_| Ok(Self(Some(open()?).into())))
    }

    pub(crate) fn take(&self) -> PyResult<spikewalk::Destination> {
        let open = self.0.lock().ok().and_then(|mut open| open.take());
        open.ok_or_else(|| errors::Error::new_err("the file is closed"))
    }
}

#[pymethods]
impl Destination {
    /// Opens `path`, which may be none of `inputs`.
    #[new]
    fn open(py: Python, path: PathBuf, inputs: Vec<PathBuf>) -> PyResult<Self> {
        Self::opening(py, move || spikewalk::Destination::open(Some(&path), &inputs))
    }

    /// Opens the file for a report, which may be neither the command's `output` nor one of `inputs`.
    #[staticmethod]
    fn report(py: Python, path: PathBuf, output: Option<PathBuf>, inputs: Vec<PathBuf>) -> PyResult<Self> {
        Self::opening(py, move || match output {
            Some(output) => spikewalk::Destination::open_report(&path, Some(&output), &inputs),
            None => spikewalk::Destination::open(Some(&path), &inputs),
        })
    }

    fn write_answer(&self, py: Python, answer: &Answer, format: &str) -> PyResult<()> {
        let (content, format, file) = (answer.content.clone(), format_named(format)?, self.take()?);
        work::finish(py, Some(1), move |_| file.write(|out| content.write(format, out)))
    }

    fn write_text(&self, py: Python, text: String) -> PyResult<()> {
        let file = self.take()?;
        work::finish(py, Some(1), move |_| file.write(|out| out.write_all(text.as_bytes())))
    }
}
