//! `spikewalk._native`, the private extension under the Python package in `../spikewalk`.
//!
//! It only converts between Python and the library. Options come in as JSON, and tables as whole columns.
//! The library works with the GIL released, and a result goes back as text or as whole columns.

mod answer;
mod design;
mod destination;
mod errors;
mod facts;
mod options;
mod predictor;
mod recording;
mod scenario;
mod series;
mod simulation;
mod sweep;
mod tables;
mod work;

/// The private half of the `spikewalk` package.
#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        answer::Answer,
        design::{compile, fit, fit_callable, samples_file, train},
        destination::Destination,
        errors::{
            BadSettingError, ConflictError, Error, LimitError, NoTheoryError, ScenarioError, UnsupportedError,
        },
        options::{output_format, parameter_value},
        predictor::Predictor,
        scenario::{Scenario, list_examples},
        simulation::Simulation,
        sweep::{Sweep, sweep_job},
    };
    use pyo3::prelude::*;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        crate::errors::set_defaults(module.py())
    }

    /// Runs the command line, and returns its exit status.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| spikewalk::cli::main(arguments))
    }
}
