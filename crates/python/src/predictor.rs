//! The short way from a matrix to a net's answers, for the estimators of scikit-learn.

use crate::{errors::exception, scenario::Scenario};
use pyo3::{buffer::PyBuffer, prelude::*, types::PyByteArray};
use spikewalk::scenario::{Column, Table};

/// The rows that are turned into columns at a time. They stay in the processor's fastest cache.
const BLOCK: usize = 32;

/// A net, and the names of the columns that it will be given.
#[pyclass(frozen, module = "spikewalk._native")]
pub(crate) struct Predictor {
    predictor: spikewalk::Predictor,
    names: Vec<String>,
}

#[pymethods]
impl Predictor {
    #[new]
    fn new(scenario: &Scenario, names: Vec<String>) -> PyResult<Self> {
        let names: Vec<String> = names.iter().map(|name| name.trim().into()).collect();
        let header: Vec<_> = names.iter().map(String::as_str).collect();
        let predictor = spikewalk::Predictor::new(scenario.0.clone(), &header).map_err(exception)?;
        Ok(Self { predictor, names })
    }

    /// The answers for a matrix of float64 that has a column for each name, as the bytes of an array of float64.
    fn values<'py>(
        &self,
        rows: &Bound<'py, PyAny>,
        probabilities: bool,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let (py, width) = (rows.py(), self.names.len());
        let cells = PyBuffer::<f64>::get(rows)?.to_vec(py)?;
        let values = py.detach(|| {
            let mut columns: Vec<_> = (0..width).map(|_| Vec::with_capacity(cells.len() / width)).collect();
            for block in cells.chunks(BLOCK * width) {
                for (at, column) in columns.iter_mut().enumerate() {
                    column.extend(block.chunks_exact(width).map(|row| row[at]));
                }
            }
            let table: Table = self.names.iter().zip(columns.into_iter().map(Column::from)).collect();
            self.predictor.values(&table, probabilities)
        });
        let bytes: Vec<_> = values.map_err(exception)?.into_iter().map(f64::to_ne_bytes).collect();
        Ok(PyByteArray::new(py, bytes.as_flattened()))
    }
}
