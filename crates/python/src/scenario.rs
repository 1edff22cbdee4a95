//! A scenario, and the commands that take one.

use crate::tables::{self, Data};
use crate::{
    answer::Answer, errors::exception, options, recording::Recording, series::Series, simulation::Simulation,
    work,
};
use pyo3::{prelude::*, types::PyDict};
use spikewalk::{Control, Drawing, Error, Instance, Mode, PredictOptions, Report, Settings, Study, examples};
use std::{path::PathBuf, sync::Arc};

/// Values in place of the parameters' own.
pub(crate) type Overrides = Vec<(String, f64)>;

/// A checked scenario.
#[pyclass(frozen, module = "spikewalk._native")]
pub(crate) struct Scenario(pub(crate) Arc<spikewalk::Scenario>);

impl Scenario {
    pub(crate) fn read(
        py: Python,
        read: impl FnOnce() -> Result<spikewalk::Scenario, spikewalk::scenario::Error> + Send + 'static,
    ) -> PyResult<Self> {
        work::finish(py, None, |_| Ok(Self(Arc::new(read()?))))
    }

    /// Builds the net and does a command on it.
    fn command(
        &self,
        py: Python,
        set: Overrides,
        threads: Option<usize>,
        command: impl FnOnce(Instance, Control) -> Result<Answer, Error> + Send + 'static,
    ) -> PyResult<Answer> {
        let scenario = self.0.clone();
        Answer::of(py, threads, move |control| command(scenario.build(&set)?, control))
    }
}

#[pymethods]
impl Scenario {
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        Self::read(py, move || spikewalk::Scenario::load(path))
    }

    #[staticmethod]
    fn parse(py: Python, text: String, folder: PathBuf) -> PyResult<Self> {
        Self::read(py, move || spikewalk::Scenario::parse(&text, folder))
    }

    #[staticmethod]
    fn build(py: Python, model: &str, keys: &Bound<PyDict>) -> PyResult<Self> {
        let document = tables::document(model, keys)?;
        Self::read(py, move || spikewalk::Scenario::from_document(document))
    }

    #[staticmethod]
    fn example(py: Python, name: &str) -> PyResult<Self> {
        Self::parse(py, examples::find(name).map_err(exception)?.standalone(), PathBuf::new())
    }

    #[staticmethod]
    fn unpack(py: Python, packed: String) -> PyResult<Self> {
        Self::read(py, move || spikewalk::Scenario::unpack(&packed))
    }

    fn pack(&self, py: Python) -> String {
        py.detach(|| self.0.pack())
    }

    fn to_toml(&self, py: Python) -> PyResult<String> {
        let scenario = self.0.clone();
        work::finish(py, None, move |_| Ok(scenario.document().to_toml()))
    }

    fn to_dot(&self, py: Python, set: Overrides) -> PyResult<String> {
        let scenario = self.0.clone();
        work::finish(py, None, move |_| Ok(Drawing(&scenario.build(&set)?.network).to_string()))
    }

    /// Builds the net, for the sake of its errors.
    fn check(&self, py: Python) -> PyResult<()> {
        let scenario = self.0.clone();
        work::finish(py, None, move |_| Ok(scenario.build(&[]).map(drop)?))
    }

    /// The columns of some parts of the scenario, when it is written out in full.
    fn flatten<'py>(
        &self,
        py: Python<'py>,
        set: Overrides,
        parts: Vec<String>,
    ) -> PyResult<Vec<Vec<Bound<'py, PyAny>>>> {
        let scenario = self.0.clone();
        let tables: Vec<_> = work::finish(py, None, move |_| {
            let flat = scenario.flatten(&set)?;
            Ok(parts.iter().map(|part| Series::of_table(flat.table(part))).collect())
        })?;
        tables
            .into_iter()
            .map(|table| table.into_iter().map(|column| column.into_python(py)).collect())
            .collect()
    }

    /// The defaults from `[run]`, as JSON.
    fn settings(&self) -> String {
        serde_json::to_string(&self.0.settings).expect("settings have only text for keys")
    }

    fn simulation(&self, py: Python, set: Overrides, seed: Option<u64>) -> PyResult<Simulation> {
        let scenario = self.0.clone();
        work::finish(py, None, move |control| Simulation::new(scenario, &set, seed, control))
    }

    fn model(&self) -> &str {
        self.0.document().model().name()
    }

    fn parameters(&self) -> Vec<(&str, f64)> {
        self.0.parameters().collect()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.0.files().to_vec()
    }

    /// `run`, `solve` or `validate`.
    fn study(
        &self,
        py: Python,
        set: Overrides,
        options: &str,
        mode: &str,
        expect: Option<&Bound<PyAny>>,
    ) -> PyResult<Answer> {
        let (settings, mode): (Settings, Mode) =
            (options::settings(options)?, options::read(&format!("{mode:?}"))?);
        let expect = expect.map(|expect| Data::new("expect", expect)).transpose()?;
        self.command(py, set, settings.threads, move |instance, control| {
            let expectation = expect.map(Data::into_expectation);
            let (expectation, settings) = (expectation.transpose()?, settings.or(&instance.settings));
            let study = Study { expectation: expectation.as_ref(), ..Study::new(mode, &settings) };
            let outcome = study.execute(&instance, control)?;
            let (failure, retry) = (outcome.failure.clone(), outcome.retry());
            Ok(Answer::new(outcome, move |outcome| Report::of_outcome(outcome, &instance))
                .with_retry(retry)
                .cut_short_by(failure))
        })
    }

    fn compare(
        &self,
        py: Python,
        set: Overrides,
        options: &str,
        other: &Self,
        change: Overrides,
    ) -> PyResult<Answer> {
        let (settings, first, second) = (options::settings(options)?, self.0.clone(), other.0.clone());
        Answer::of(py, settings.threads, move |control| {
            let designs = spikewalk::designs([&first, &second], &set, &change)?;
            let found = spikewalk::compare_with(designs.each_ref(), &settings, control)?;
            let (failure, retry) = (found.outcome.failure.clone(), found.outcome.retry());
            Ok(Answer::new(found, Report::of_comparison).with_retry(retry).cut_short_by(failure))
        })
    }

    fn sensitivities(&self, py: Python, set: Overrides, options: &str) -> PyResult<Answer> {
        let (settings, scenario): (Settings, _) = (options::settings(options)?, self.0.clone());
        Answer::of(py, settings.threads, move |control| {
            let found = spikewalk::sensitivities(&scenario, &set, &settings, control)?;
            Ok(Answer::new(found, Report::of_sensitivities))
        })
    }

    #[expect(clippy::too_many_arguments, reason = "they are the keywords of the method in Python")]
    fn predict(
        &self,
        py: Python,
        set: Overrides,
        options: &str,
        data: &Bound<PyAny>,
        header: Option<bool>,
        spikes: bool,
        probabilities: bool,
    ) -> PyResult<Answer> {
        let options = PredictOptions { spikes, probabilities, set, settings: options::settings(options)? };
        let (scenario, data) = (self.0.clone(), Data::new("data", data)?);
        Answer::of(py, options.settings.threads, move |control| {
            let data = data.or_read(|path| {
                spikewalk::train::read_data_with(path, Some(&scenario), &[], header.into())
            })?;
            Ok(Answer::new(spikewalk::predict(&scenario, &data, &options, control)?, Report::of_predictions))
        })
    }

    fn trace(&self, py: Python, set: Overrides, options: &str) -> PyResult<Answer> {
        let options = options::read(options)?;
        self.command(py, set, None, move |instance, control| {
            let recording = Recording::new(&instance, &options, control)?;
            let failure = recording.failure.clone();
            Ok(Answer::new(recording, |recording| Report::of_trace(&recording.excerpt)).cut_short_by(failure))
        })
    }

    fn distribution(&self, py: Python, set: Overrides, options: &str, wanted: &str) -> PyResult<Answer> {
        let wanted = options::read(wanted)?;
        let settings: Settings = options::settings(options)?;
        self.command(py, set, settings.threads, move |instance, control| {
            let settings = settings.or(&instance.settings);
            Ok(Answer::new(
                spikewalk::distribution_with(&instance, &wanted, &settings, control)?,
                Report::of_distribution,
            ))
        })
    }

    fn inspect(&self, py: Python, set: Overrides, options: &str) -> PyResult<Answer> {
        let options = options::read(options)?;
        self.command(py, set, None, move |instance, _| {
            let inspection = spikewalk::inspect(&instance, &options)?;
            Ok(Answer::new(inspection, move |inspection| Report::of_inspection(inspection, &instance)))
        })
    }
}

/// The names of the bundled scenarios, each with what it shows.
#[pyfunction]
#[pyo3(name = "examples")]
pub(crate) fn list_examples() -> Vec<(&'static str, &'static str)> {
    examples::ALL.iter().map(|example| (example.name, example.summary())).collect()
}
