//! The commands that build a net. Each gives the scenario and a summary.

use crate::{answer::Answer, options, scenario::Scenario, tables::Data, work};
use pyo3::prelude::*;
use spikewalk::fit::{Callable, Options, Target, read_samples};
use spikewalk::scenario::Document;
use spikewalk::train::{self as learning, read_data_with};
use spikewalk::{Error, FrontEnd, Report};
use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
};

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
    let options = Options { front_end: FrontEnd::Python, ..options::read(options)? };
    let formula = function.extract::<String>().ok();
    let samples = formula.is_none().then(|| Data::new("samples", function)).transpose()?;
    work::finish(py, None, move |control| {
        let samples = samples.map(|data| data.or_read(|path| read_samples(path, &options)));
        let (samples, formula) = (samples.transpose()?, formula.unwrap_or_default());
        let net = spikewalk::fit(
            samples.as_ref().map_or(Target::Formula(&formula), Target::Samples),
            &options,
            control,
        )?;
        design(net.document.clone(), Answer::new(net, move |net| Report::of_fit(net, samples.as_ref())))
    })
}

/// Fits a Python function, which takes a list of the variables' values and returns a float. An exception
/// in it ends the fit, and is raised here.
#[pyfunction]
pub(crate) fn fit_callable(py: Python, function: Py<PyAny>, name: String, options: &str) -> PyResult<Design> {
    let options = Options { front_end: FrontEnd::Python, ..options::read(options)? };
    work::finish(py, None, move |control| {
        let exception = OnceLock::new();
        let call = |values: &[f64]| {
            let value = Python::try_attach(|py| function.call1(py, (values,))?.extract::<f64>(py));
            value.unwrap_or(Ok(f64::NAN)).unwrap_or_else(|error| {
                exception.get_or_init(|| error);
                control.interrupt.raise();
                f64::NAN
            })
        };
        let net =
            spikewalk::fit(Target::Callable(Callable { name: &name, function: &call }), &options, control);
        if let Some(error) = exception.into_inner() {
            return Ok(Err(error));
        }
        let net = net?;
        design(net.document.clone(), Answer::new(net, |net| Report::of_fit(net, None))).map(Ok)
    })?
}

/// Trains a scenario, or without one a layered net.
#[pyfunction]
pub(crate) fn train(
    py: Python,
    scenario: Option<&Scenario>,
    data: &Bound<PyAny>,
    test: Option<&Bound<PyAny>>,
    options: &str,
) -> PyResult<Design> {
    let options = learning::Options { front_end: FrontEnd::Python, ..options::read(options)? };
    let (data, test) = (Data::new("data", data)?, test.map(|test| Data::new("test", test)).transpose()?);
    let scenario = scenario.map(|scenario| scenario.0.clone());
    work::finish(py, options.threads, move |control| {
        let (scenario, named) = (scenario.as_deref(), [&options.target[..], &options.ignore].concat());
        let read =
            |data: Data| data.or_read(|path| read_data_with(path, scenario, &named, options.header.into()));
        let (data, test) = (read(data)?, test.map(read).transpose()?);
        let net = spikewalk::train(scenario, &data, test.as_ref(), &options, control)?;
        design(net.document.clone(), Answer::new(net, Report::of_training))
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
