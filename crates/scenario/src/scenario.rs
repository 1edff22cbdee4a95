//! A checked scenario, parsed once and built at any values of its parameters.

use crate::{
    build::{Plan, assemble},
    document::{Document, MAX_SCENARIO_BYTES},
    error::Error,
    expression::parameter,
    fingerprint,
    grid::Axis,
    instance::{Instance, ToInstance},
    parameters::{Dependency, Parameters},
    run::Run,
    settings::Settings,
    table::{Source, Spot, Table},
    text::Blocks,
};
use std::{
    borrow::Cow,
    path::{Path, PathBuf},
    sync::OnceLock,
};

/// A scenario whose keys, names and formulas have been checked.
#[derive(Debug)]
pub struct Scenario {
    /// The defaults from `[run]`, at the scenario's own values of the parameters.
    pub settings: Settings,
    document: Document,
    files: Vec<PathBuf>,
    parameters: Parameters,
    /// The values of the parameters where none is overridden.
    defaults: Vec<f64>,
    /// `None` if no setting depends on a parameter.
    run: Option<Run>,
    axes: Vec<Axis>,
    plan: Plan,
    fingerprint: OnceLock<String>,
}

impl Scenario {
    /// Reads a scenario file and the tables that it names.
    ///
    /// # Errors
    /// The first fault in the files, with its place.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = Blocks::open(path)?.whole(MAX_SCENARIO_BYTES, "move its big tables to CSV files")?;
        let source = Source { name: path.display().to_string(), text };
        let mut scenario = Self::read(source, path.parent().unwrap_or(path))?;
        scenario.files.insert(0, path.into());
        Ok(scenario)
    }

    /// Reads a scenario's text. The paths in it are relative to `folder`.
    ///
    /// # Errors
    /// As for [`Scenario::load`].
    pub fn parse(text: &str, folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(Source { name: "scenario".into(), text: text.into() }, folder.as_ref())
    }

    fn read(source: Source, folder: &Path) -> Result<Self, Error> {
        let (document, files) = Document::read(source, folder)?;
        Ok(Self { files, ..Self::from_document(document)? })
    }

    /// Checks a scenario that is in memory.
    ///
    /// # Errors
    /// The first fault, with its table and row.
    pub fn from_document(mut document: Document) -> Result<Self, Error> {
        let matrix = document.expand_matrix(Path::new(""))?;
        document.check_parts()?;
        let parameters = Parameters::new(&document)?;
        let plan = Plan::new(&mut document, &parameters.names)?;
        let defaults = parameters.values(&[], &document)?;
        let run = Run::new(document.table("run"), &parameters.names)?;
        let settings = run.settings(&defaults, document.table("run"))?;
        let sweep = document.table("sweep");
        let axes = sweep.header().map(|name| Axis::read(sweep, name)).collect::<Result<_, _>>()?;
        let run = run.varies().then_some(run);
        let scenario = Self {
            settings,
            document,
            files: matrix.into_iter().collect(),
            parameters,
            defaults,
            run,
            axes,
            plan,
            fingerprint: OnceLock::new(),
        };
        scenario.check_columns(scenario.document.table("sweep"))?;
        scenario.check_columns(scenario.document.table("points"))?;
        Ok(scenario)
    }

    /// The network and outputs, with `overrides` in place of those parameters' own values.
    ///
    /// # Errors
    /// An override that names no parameter, or a value that breaks a rule of the model.
    pub fn build(&self, overrides: &[(String, f64)]) -> Result<Instance, Error> {
        let values = self.parameters.values(overrides, &self.document)?;
        let (network, outputs) = assemble(&self.document, &self.plan, &values)?;
        let settings = match &self.run {
            Some(run) => run.settings(&values, self.document.table("run"))?,
            None => self.settings.clone(),
        };
        let parameters = self.parameters.names.iter().map(str::to_owned).zip(values).collect();
        Ok(Instance { network, outputs, parameters, settings })
    }

    /// The same net written out in full, for a program to read or change: each neuron, synapse and axon has a
    /// row of its own, whatever rule or edge list made it, and each formula of the net is replaced by its value.
    /// The document has no `[run]`, no sweep, and only the parameters that outputs read, fixed at their values.
    ///
    /// # Errors
    /// As for [`Scenario::build`].
    pub fn flatten(&self, overrides: &[(String, f64)]) -> Result<Document, Error> {
        let values = self.parameters.values(overrides, &self.document)?;
        self.plan.flatten(&self.document, &self.parameters.names, &values)
    }

    /// Builds once and frees the tables, which take more memory than the network.
    ///
    /// # Errors
    /// As for [`Scenario::build`].
    pub fn into_instance(self, overrides: &[(String, f64)]) -> Result<Instance, Error> {
        self.build(overrides)
    }

    /// The parameters with their own values, in the scenario's order.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = (&str, f64)> {
        self.parameters.names.iter().zip(self.defaults.iter().copied())
    }

    /// What depends on each parameter at these `overrides`. A parameter comes after those that use it.
    ///
    /// # Errors
    /// An override that names no parameter, or a parameter outside its limits.
    pub fn dependencies(&self, overrides: &[(String, f64)]) -> Result<Vec<Dependency>, Error> {
        self.parameters.dependencies(overrides, self.plan.parameters_read(), &self.document)
    }

    /// The parameters' names, each after those that its formula uses.
    pub fn parameters_in_order(&self) -> impl Iterator<Item = &str> {
        self.parameters.order.iter().map(|&index| &self.parameters.names[index])
    }

    /// Checks that `name` is a parameter.
    ///
    /// # Errors
    /// If it is not, with the nearest that is.
    pub fn check_parameter(&self, name: &str) -> Result<(), Error> {
        parameter(name, &self.parameters.names).map(drop)
    }

    /// Checks that every column of `table` is named for a parameter.
    ///
    /// # Errors
    /// The first that is not.
    pub fn check_columns(&self, table: &Table) -> Result<(), Error> {
        let check =
            |name| self.check_parameter(name).map_err(|error| table.locate(error, Spot::Header(Some(name))));
        table.header().try_for_each(check)
    }

    /// The axes from `[sweep]`.
    pub fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// The files that were read for it.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The scenario as written, with its tables read in.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// The whole scenario as one text, tables included, for a worker that cannot see its files.
    pub fn pack(&self) -> String {
        serde_json::to_string(&(&self.document.comment, &self.document))
            .expect("a document has only text for keys")
    }

    /// The scenario that [`Scenario::pack`] gave this text for.
    ///
    /// # Errors
    /// If the text is anything else.
    pub fn unpack(packed: &str) -> Result<Self, Error> {
        let damaged = |error| {
            Error::new(format!("the packed scenario is damaged: {error}"), "pack it again with this version")
        };
        let (comment, mut document): (String, Document) = serde_json::from_str(packed).map_err(damaged)?;
        document.comment = comment;
        Self::from_document(document)
    }

    /// A digest of all the content, tables included. Comments, spacing and paths do not count. It stays the
    /// same in later versions of spikewalk, so it can be stored.
    pub fn fingerprint(&self) -> String {
        self.fingerprint.get_or_init(|| fingerprint::of_document(&self.document)).clone()
    }
}

impl ToInstance for Scenario {
    fn to_instance(&self) -> Result<Cow<'_, Instance>, Error> {
        self.build(&[]).map(Cow::Owned)
    }
}
