//! Building and training a layered net for a table that comes without a scenario.
//!
//! The `columns` become parameters, and their `encoding` drives the input neurons. The `net` is a stack of
//! matrices, whose last layer the `readout` compares with the targets. A `descent` lowers that loss, a
//! `trial` finds when it should stop, and `selection` chooses among the designs. The `document` gives the
//! result its rates.

mod columns;
mod descent;
mod document;
mod encoding;
mod net;
mod readout;
mod selection;
#[cfg(test)]
mod tests;
mod trial;

pub(super) use columns::{Layout, rows_with_targets};

use super::{
    error::{Error, refuse},
    feedforward::Feedforward,
    learnt::{Job, Learnt},
    score::{Answer, Rows},
};
use descent::Examples;
use encoding::Inputs;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use readout::Readout;
use selection::Chosen;
use spikewalk_scenario::{Remedy, Scenario};

/// The most training rows times parameters. Each takes 4 bytes, which comes to 4 GB.
const MAX_CELLS: usize = 1_000_000_000;

/// Chooses a net's shape, and learns its weights.
pub(super) fn learn(layout: Layout, job: Job, rng: &mut ChaCha8Rng) -> Result<Learnt, Error> {
    let schema = job.training.data.schema;
    if job.training.rows.len() * schema.inputs.len() > MAX_CELLS {
        return refuse(format!("rows times inputs is over {MAX_CELLS}"), "train on a sample of the rows");
    }
    let examples = Examples { inputs: Inputs::new(job.training), readout: Readout::new(job.training) };
    let starts = job.options.starts.unwrap_or(1);
    let Chosen { encoding, layers, history } = selection::choose(job, &examples, starts, rng)?;
    let document = document::write(
        schema,
        layout,
        (&encoding, &layers, &examples.readout.heads),
        job.options.load_cap(),
    );

    // The scores are those of the scenario as it is written, so `predict` repeats them to the last digit.
    let scenario = Scenario::from_document(document.clone())?;
    let Some(written) = Feedforward::of(&scenario, schema, &[], &scenario.build(&[])?) else {
        return refuse("the net has too many neurons", Remedy::adjust("give smaller layers in", "hidden"));
    };
    Ok(Learnt {
        document,
        training: answers(&written, job.training),
        held_out: answers(&written, job.held_out),
        neurons: encoding.neurons() + layers.iter().map(|layer| layer.size()).sum::<usize>(),
        weights: layers.iter().map(|layer| layer.weights.len()).sum(),
        starts,
        history,
    })
}

fn answers(net: &Feedforward, Rows { data, rows }: Rows) -> Vec<Answer> {
    if rows.is_empty() {
        return Vec::new();
    }
    let block = |start: usize| {
        let own = start..data.rows().min(start + Feedforward::ROWS);
        let block = net.evaluate(data, own.clone());
        (0..own.len()).map(move |row| {
            let outputs: Vec<_> = block.outputs(row).into_iter().flatten().collect();
            Answer::new(&data.schema.targets, |output| outputs.get(output).copied(), block.max_load(row))
        })
    };
    let all: Vec<_> =
        (0..data.rows()).into_par_iter().step_by(Feedforward::ROWS).flat_map_iter(block).collect();
    rows.iter().map(|&row| all[row].clone()).collect()
}
