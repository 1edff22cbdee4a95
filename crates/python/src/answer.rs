//! Any command's result.

use crate::{errors::exception, facts, options::format_named, series::Series, work};
use pyo3::prelude::*;
use spikewalk::{Error, Figure, Format, RefusalKind, Render, Report, Settings};
use std::io::{self, Write};
use std::sync::Arc;

/// [`Render`], for a result whose type is erased.
pub(crate) trait Content: Send + Sync {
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
    pub(crate) content: Arc<dyn Content>,
    /// The error that ended the work, after it had this result.
    failure: Option<Error>,
    /// The settings for a run that should remove this one's doubts, as JSON.
    retry: Option<String>,
}

impl Answer {
    pub(crate) fn new<R: Render + Send + Sync + 'static>(
        result: R,
        draw: impl Fn(&R) -> Report + Send + Sync + 'static,
    ) -> Self {
        Self { content: Arc::new(Drawable(result, draw)), failure: None, retry: None }
    }

    /// The same result, as one that a limit may have cut short.
    pub(crate) fn cut_short_by(self, limit: Option<String>) -> Self {
        self.failed(limit.map(|limit| Error::refused(RefusalKind::Limit, limit, None)))
    }

    /// The same result, as one that may have ended in an error.
    pub(crate) fn failed(self, error: Option<Error>) -> Self {
        Self { failure: error, ..self }
    }

    /// The same result, with the settings for another try.
    pub(crate) fn with_retry(self, settings: Option<Settings>) -> Self {
        let json = |settings| serde_json::to_string(&settings).expect("settings have only text for keys");
        Self { retry: settings.map(json), ..self }
    }

    /// The answer that the work gives.
    pub(crate) fn of(py: Python, threads: Option<usize>, work: impl work::Work<Self>) -> PyResult<Self> {
        let (answer, signal) = work::attempt(py, threads, work)?;
        answer.unless(py, signal)
    }

    /// Itself, unless the work was cut short. The exception then holds it as `partial`.
    pub(crate) fn unless(mut self, py: Python, stop: Option<PyErr>) -> PyResult<Self> {
        let Some(stop) = stop.or(self.failure.take().map(exception)) else { return Ok(self) };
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

    fn retry(&self) -> Option<&str> {
        self.retry.as_deref()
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
