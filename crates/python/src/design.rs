//! The commands that build a net. Each gives the scenario and a summary.

use crate::{answer::Answer, options, scenario::Scenario, tables::Data, work};
use pyo3::prelude::*;
use spikewalk::fit::Target;
use spikewalk::scenario::{Columns, Document, Table};
use spikewalk::{Error, Report};
use std::{path::PathBuf, sync::Arc};

type Design = (Scenario, Answer);

fn design(document: Document, summary: Answer) -> Result<Design, Error> {
    Ok((Scenario(Arc::new(spikewalk::Scenario::from_document(document)?)), summary))
}

/// The file that the first argument of `fit` names, unless it is a formula.
#[pyfunction]
pub(crate) fn samples_file(function: &str) -> Option<PathBuf> {
    spikewalk::fit::samples_file(function)
}

/// Fits a formula, which is a str, or else samples.
#[pyfunction]
pub(crate) fn fit(py: Python, function: &Bound<PyAny>, options: &str) -> PyResult<Design> {
    let (options, formula) = (options::read(options)?, function.extract::<String>().ok());
    let samples = formula.is_none().then(|| Data::new("samples", function)).transpose()?;
    work::finish(py, None, move |control| {
        let samples = samples.map(|data| data.or_read(|path| Table::read(path, Columns::default())));
        let (samples, formula) = (samples.transpose()?, formula.unwrap_or_default());
        let net = spikewalk::fit(samples.as_ref().map_or(Target::Formula(&formula), Target::Samples), &options, control)?;
        design(net.document.clone(), Answer::new(net, move |net| Report::of_fit(net, samples.as_ref())))
    })
}

#[pyfunction]
pub(crate) fn compile(py: Python, options: &str) -> PyResult<Design> {
    let options = options::read(options)?;
    work::finish(py, None, move |_| {
        let net = spikewalk::compile(&options)?;
        design(net.document.clone(), Answer::new(net, Report::of_compiled))
    })
}
