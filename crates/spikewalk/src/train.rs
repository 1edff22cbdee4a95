//! Learning a Gelenbe net's weights from a table.
//!
//! ```
//! use spikewalk::scenario::{Columns, Table};
//! use spikewalk::{Control, PredictOptions, Scenario, train::Options};
//!
//! let data = Table::parse("data", "x,side\n-2,left\n-1,left\n1,right\n2,right\n", Columns::default())?;
//! let options = Options { target: vec!["side".into()], ..Options::default() };
//! let trained = spikewalk::train(None, &data, None, &options, Control::default())?;
//!
//! let net = Scenario::from_document(trained.document)?;
//! let answers = spikewalk::predict(&net, &data, &PredictOptions::default(), Control::default())?;
//! assert_eq!(answers.scores[0].theory.as_ref().and_then(|score| score.accuracy), Some(1.0));
//! # Ok::<(), spikewalk::Error>(())
//! ```

use crate::control::proceed;
use crate::scenario::{Columns, HeaderRow, Table};
use crate::{Control, Error, RefusalKind, Scenario};
use spikewalk_study::threads::with_threads;
use spikewalk_synthesis::train as learning;
use std::path::Path;

pub use learning::{Fitted, Options, Score, Trained};

/// Trains the synapses of a scenario, or without one a layered net. A `test` table is scored in place
/// of rows held out from `data`.
///
/// # Errors
/// An option, a cell or the scenario is unfit, or the work was interrupted.
pub fn train(
    scenario: Option<&Scenario>,
    data: &Table,
    test: Option<&Table>,
    options: &Options,
    control: Control,
) -> Result<Trained, Error> {
    with_threads(options.threads, || {
        learning::train(scenario, data, test, options, &proceed(control)).map_err(|error| match error {
            learning::Error::Input(error) => error.into(),
            learning::Error::Interrupted => Error::Interrupted,
            learning::Error::Theory(_) => Error::refused(RefusalKind::NoTheory, error, None),
            learning::Error::Search(_) => Error::failed(error),
        })
    })
}

/// Reads a table for [`train`] or [`predict`](crate::predict). The columns that the scenario or
/// `named` speak of help to find the header, and may be in any case.
///
/// # Errors
/// The file cannot be read, or is no table.
pub fn read_data(
    path: impl AsRef<Path>,
    scenario: Option<&Scenario>,
    named: &[String],
) -> Result<Table, Error> {
    read_data_with(path, scenario, named, HeaderRow::from(None))
}

/// As [`read_data`], for a file that is known to have a header or to have none.
///
/// # Errors
/// The file cannot be read, or is no table.
pub fn read_data_with(
    path: impl AsRef<Path>,
    scenario: Option<&Scenario>,
    named: &[String],
    header: HeaderRow,
) -> Result<Table, Error> {
    let parameters = scenario.iter().flat_map(|scenario| scenario.parameters().map(|(name, _)| name));
    let parameters: Vec<_> = parameters.collect();
    let schema = scenario.map(|scenario| learning::Schema::new(scenario, &[])).transpose()?;
    let mut known: Vec<_> = named.iter().map(String::as_str).collect();
    if let Some(schema) = &schema {
        known.extend(schema.input_columns().chain(schema.targets.iter().map(|target| &target.column[..])));
    }
    known.extend(parameters);
    Ok(Table::read_with(path, Columns { text: &[], numbers: &known }, header)?)
}
