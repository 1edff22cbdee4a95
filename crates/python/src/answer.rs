//! Any command's result, and the files that it is written to.

use crate::{errors, facts, series::Series, work};
use pyo3::prelude::*;
use spikewalk::{Error, Figure, Format, Render, Report};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// [`Render`], for a result whose type is erased.
trait Content: Send + Sync {
    fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()>;
    fn facts(&self) -> serde_json::Result<serde_json::Value>;
    fn columns(&self) -> Vec<Series>;
    fn report(&self) -> Report;
}

/// A result, and the way to draw it.
struct Drawable<R, D>(R, D);

impl<R: Render + Send + Sync, D: Fn(&R) -> Report + Send + Sync> Content for Drawable<R, D> {
    fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        self.0.render(format, out)
    }

    fn facts(&self) -> serde_json::Result<serde_json::Value> {
        facts::without_rows(&self.0)
    }

    fn columns(&self) -> Vec<Series> {
        Series::of(&self.0)
    }

    fn report(&self) -> Report {
        self.1(&self.0)
    }
}

/// A result.
#[pyclass(frozen, module = "spikewalk._native")]
pub(crate) struct Answer {
    content: Arc<dyn Content>,
    /// The limit that cut the work short.
    failure: Option<String>,
}

impl Answer {
    pub(crate) fn new<R: Render + Send + Sync + 'static>(
        result: R,
        draw: impl Fn(&R) -> Report + Send + Sync + 'static,
    ) -> Self {
        Self { content: Arc::new(Drawable(result, draw)), failure: None }
    }

    pub(crate) fn cut_short_by(self, failure: Option<String>) -> Self {
        Self { failure, ..self }
    }

    /// The answer that the work gives.
    pub(crate) fn of(py: Python, threads: Option<usize>, work: impl work::Work<Self>) -> PyResult<Self> {
        let (answer, signal) = work::attempt(py, threads, work)?;
        answer.unless(py, signal)
    }

    /// Itself, unless the work was cut short. The exception then holds it as `partial`.
    pub(crate) fn unless(self, py: Python, stop: Option<PyErr>) -> PyResult<Self> {
        let Some(stop) = stop.or(self.failure.clone().map(errors::Error::new_err)) else { return Ok(self) };
        stop.value(py).setattr("partial", self)?;
        Err(stop)
    }

    /// Gets something from the result, which takes a while if it is big.
    fn view<T: Send + 'static>(
        &self,
        py: Python,
        view: impl FnOnce(&dyn Content) -> T + Send + 'static,
    ) -> PyResult<T> {
        let content = self.content.clone();
        work::finish(py, Some(1), move |_| Ok(view(&*content)))
    }
}

fn format_named(name: &str) -> PyResult<Format> {
    let unknown = |_| errors::Error::new_err(format!("`format` is {name:?}; use table, json or csv"));
    clap::ValueEnum::from_str(name, true).map_err(unknown)
}

/// The format of that name, or else the one that the extension stands for.
pub(crate) fn format_of(path: &Path, name: Option<&str>) -> PyResult<Format> {
    name.map_or(Ok(Format::of(path)), format_named)
}

#[pymethods]
impl Answer {
    fn text(&self, py: Python, format: &str) -> PyResult<String> {
        let format = format_named(format)?;
        self.view(py, move |content| {
            let mut bytes = Vec::new();
            content.write(format, &mut bytes).expect("writing to memory does not fail");
            String::from_utf8(bytes).expect("every format is text")
        })
    }

    /// The JSON, without the rows.
    fn facts(&self, py: Python) -> PyResult<String> {
        self.view(py, |content| content.facts().expect("every result is an object").to_string())
    }

    fn columns<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.view(py, |content| content.columns())?.into_iter().map(|column| column.into_python(py)).collect()
    }

    /// The name, title, caption and SVG of each figure.
    fn figures(&self, py: Python) -> PyResult<Vec<[String; 4]>> {
        let parts = |Figure { name, title, caption, svg }| [name, title, caption, svg];
        self.view(py, move |content| content.report().figures().iter().cloned().map(parts).collect())
    }

    fn html(&self, py: Python, subject: String) -> PyResult<String> {
        self.view(py, |content| content.report().about(subject).html())
    }
}

/// A file that is opened before the work, and replaced whole or not at all.
#[pyclass(frozen, module = "spikewalk._native")]
pub(crate) struct Destination {
    file: Mutex<Option<spikewalk::Destination>>,
    format: Format,
}

impl Destination {
    fn write(
        &self,
        py: Python,
        content: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()> + Send + 'static,
    ) -> PyResult<()> {
        let file = self.file.lock().ok().and_then(|mut file| file.take());
        work::finish(py, Some(1), move |_| file.ok_or(Error::failed("the file is closed"))?.write(content))
    }
}

#[pymethods]
impl Destination {
    /// Opens `path`, which may be none of `inputs`. By default its extension gives the format.
    #[new]
    fn open(path: PathBuf, inputs: Vec<PathBuf>, format: Option<&str>) -> PyResult<Self> {
        let format = format_of(&path, format)?;
        let file = spikewalk::Destination::open(Some(&path), &inputs).map_err(errors::exception)?;
        Ok(Self { file: Some(file).into(), format })
    }

    fn write_answer(&self, py: Python, answer: &Answer) -> PyResult<()> {
        let (content, format) = (answer.content.clone(), self.format);
        self.write(py, move |out| content.write(format, out))
    }

    fn write_text(&self, py: Python, text: String) -> PyResult<()> {
        self.write(py, move |out| out.write_all(text.as_bytes()))
    }
}
