//! Training a scenario's own net, however it is wired, by the exact gradient of its steady state.
//!
//! Each row is solved by itself with the general solver, so the net may have loops, negative neurons,
//! batches, triggers and delays.

mod document;
mod loss;
mod readings;
mod samples;
mod search;
#[cfg(test)]
mod tests;
mod weights;

use super::{
    data::Data,
    error::{Error, refuse},
    learnt::{Job, Learnt},
    options::Options,
    schema::{Coding, Input, Schema},
    score::{Rows, median},
};
use loss::Loss;
use rand_chacha::ChaCha8Rng;
use spikewalk_scenario::{self as scenario, Scenario, Table, near_miss};
use weights::Wiring;

/// The scenario's schema with only the targets to learn. `notes` is told of the columns that play no part.
pub(super) fn schema(
    scenario: &Scenario,
    table: &Table,
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<Schema, Error> {
    let header: Vec<_> =
        table.header().filter(|name| !options.ignore.iter().any(|other| other == name)).collect();
    let mut schema = Schema::new(scenario, &header)?;
    let given: Vec<_> = schema.targets.iter().map(|target| target.column.clone()).collect();
    let given = || given.iter().map(String::as_str);
    if let Some(stray) = options.target.iter().find(|name| !given().any(|column| column == *name)) {
        return Err(scenario::Error::unknown("output", stray, given()).into());
    }
    let is_wanted = |name: &String| options.target.is_empty() || options.target.contains(name);
    schema.targets.retain(|target| header.contains(&target.column.as_str()) && is_wanted(&target.column));
    if schema.targets.is_empty() {
        let remedy = "give a column the name of one of the scenario's `[[outputs]]`";
        return refuse("no column of the data is a target", remedy);
    } else if schema.inputs.is_empty() {
        let remedy = "give a column the name of one of the scenario's `[parameters]`";
        return refuse("no column of the data is an input", remedy);
    }
    let is_used = |name: &str| schema.input_columns().chain(given()).any(|column| column == name);
    let unused = header.iter().filter(|name| !is_used(name));
    notes.extend(unused.map(|name| format!("column {name:?} is neither a parameter nor an output")));
    Ok(schema)
}

/// The same schema, in which each number has the range that it has on the training rows, and their median
/// in place of a missing cell.
pub(super) fn fitted_to(Rows { data, rows }: Rows) -> Schema {
    let mut schema = data.schema.clone();
    for (index, Input { coding, missing, .. }) in schema.inputs.iter_mut().enumerate() {
        let cells = rows.iter().map(|&row| data.cells(index)[row]);
        let present: Vec<_> = cells.filter(|cell| !cell.is_nan()).collect();
        if let Coding::Number { range } = coding
            && !present.is_empty()
        {
            *range = Some([f64::min, f64::max].map(|end| present.iter().copied().fold(f64::NAN, end)));
            *missing = median(present);
        }
    }
    schema
}

/// Checks that the scenario has an output for every class on the training rows.
fn check_classes(data: &Data, rows: &[usize]) -> Result<(), Error> {
    for (index, target) in data.schema.targets.iter().enumerate().filter(|(_, target)| target.has_classes()) {
        let labels = rows.iter().filter_map(|&row| Some((row, data.actual(index, row)? as usize)));
        if let Some((row, label)) = labels.filter(|&(_, label)| label >= target.classes.len()).min() {
            let (column, label) = (&target.column, &data.labels(index)[label]);
            let remedy = match near_miss(label, target.classes.iter().map(String::as_str)) {
                Some(meant) => format!("did you mean {meant:?}?"),
                None => format!("add an output named `{column}={label}`"),
            };
            let cause = format!("the scenario has no output for the class {label:?}");
            return Err(data.table.error(row, column, cause, remedy).into());
        }
    }
    Ok(())
}

/// Learns the weight of each of the scenario's synapses.
pub(super) fn learn(scenario: &Scenario, job: Job, rng: &mut ChaCha8Rng) -> Result<Learnt, Error> {
    let schema = job.training.data.schema;
    check_classes(job.training.data, job.training.rows)?;
    let (wiring, given) = Wiring::new(scenario)?;
    let read = |rows| samples::read(scenario, &wiring, rows, &|| (job.watch)(0.0));
    let (training, held_out) = (read(job.training)?, read(job.held_out)?);

    let loss = Loss::new(&wiring, &schema.targets, &training, job.options.load_cap());
    let found = search::search(loss, given, job.options, rng, job.watch)?;
    Ok(Learnt {
        document: document::write(scenario, schema, &wiring, &found.weights),
        training: samples::answers(&wiring, &found.weights, &schema.targets, &training)?,
        held_out: samples::answers(&wiring, &found.weights, &schema.targets, &held_out)?,
        neurons: wiring.net.neurons().len(),
        weights: found.weights.len(),
        starts: found.starts,
        history: found.history,
    })
}
