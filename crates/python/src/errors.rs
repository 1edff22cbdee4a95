//! The library's errors as Python exceptions, with a class for each kind of refusal.

use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyValueError};
use pyo3::{create_exception, prelude::*};
use spikewalk::{FrontEnd, RefusalKind, Remedy};

create_exception!(spikewalk, Error, PyValueError, "The job cannot be done. Its subclasses say why.");
create_exception!(spikewalk, ScenarioError, Error, "A scenario or a table is wrong.");
create_exception!(spikewalk, BadSettingError, Error, "An option is impossible, or conflicts with another.");
create_exception!(spikewalk, NoTheoryError, Error, "No theory covers the net. It can still be simulated.");
create_exception!(spikewalk, UnsupportedError, Error, "The job has no meaning for this net or formula.");
create_exception!(spikewalk, LimitError, Error, "The job is past a limit of size or work.");
create_exception!(spikewalk, ConflictError, Error, "A file is in the way, or belongs to another job.");

/// The exception for an error. Its `remedy` attribute is the error's remedy, as a dict.
pub(crate) fn exception(error: impl Into<spikewalk::Error>) -> PyErr {
    let error = error.into().worded_for(FrontEnd::Python);
    let message = error.to_string();
    let exception = match &error {
        spikewalk::Error::Scenario(_) => ScenarioError::new_err(message),
        spikewalk::Error::Interrupted => PyKeyboardInterrupt::new_err(message),
        // Given the number, Python picks the subclass, such as `PermissionError`.
        spikewalk::Error::Write { source, .. } => match source.raw_os_error() {
            Some(number) => PyOSError::new_err((number, message)),
            None => PyOSError::new_err(message),
        },
        _ => match error.kind() {
            Some(RefusalKind::BadSetting) => BadSettingError::new_err(message),
            Some(RefusalKind::NoTheory) => NoTheoryError::new_err(message),
            Some(RefusalKind::Unsupported) => UnsupportedError::new_err(message),
            Some(RefusalKind::Limit) => LimitError::new_err(message),
            Some(RefusalKind::Conflict) => ConflictError::new_err(message),
            _ => Error::new_err(message),
        },
    };
    let Some(remedy) = error.remedy() else { return exception };
    Python::attach(|py| set_remedy(py, &exception, remedy)).err().unwrap_or(exception)
}

fn set_remedy(py: Python, exception: &PyErr, remedy: &Remedy) -> PyResult<()> {
    let json = serde_json::to_string(remedy).expect("a remedy has only text for keys");
    exception.value(py).setattr("remedy", py.import("json")?.call_method1("loads", (json,))?)
}

/// Gives `Error` the attributes that not every instance sets for itself.
pub(crate) fn set_defaults(py: Python) -> PyResult<()> {
    py.get_type::<Error>().setattr("remedy", py.None())
}
