//! The library's errors as Python exceptions.

use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyValueError};
use pyo3::{PyErr, create_exception};

create_exception!(spikewalk, Error, PyValueError, "An option is wrong, or the job cannot be done.");
create_exception!(spikewalk, ScenarioError, Error, "A scenario or a table is wrong.");

pub(crate) fn exception(error: impl Into<spikewalk::Error>) -> PyErr {
    let error = error.into().worded_for(spikewalk::FrontEnd::Python);
    let message = error.to_string();
    match error {
        spikewalk::Error::Scenario(_) => ScenarioError::new_err(message),
        spikewalk::Error::Interrupted => PyKeyboardInterrupt::new_err(message),
        // Given the number, Python picks the subclass, such as `PermissionError`.
        spikewalk::Error::Write { source, .. } => match source.raw_os_error() {
            Some(number) => PyOSError::new_err((number, message)),
            None => PyOSError::new_err(message),
        },
        _ => Error::new_err(message),
    }
}
