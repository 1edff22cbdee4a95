//! Choosing a layered net's size, its regularization and its length of training, on the training rows alone.
//!
//! The designs are tried from the smoothest and simplest on, and one replaces another only if it is clearly
//! better. The winner is then trained anew on all the training rows.

use super::{
    descent::{Descent, Design, Examples},
    encoding::Encoding,
    net::Layer,
    trial::{Trial, Trials},
};
use crate::train::{
    error::{Error, refuse},
    learnt::Job,
};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use spikewalk_scenario::Remedy;

/// The width of the hidden layer, by how often each number's range is halved for its knots.
const WIDTHS: [usize; 5] = [32, 32, 48, 64, 128];
/// The [`Design::jitter`] of the first design, and the milder one that is tried with three knots.
const STRONG_JITTER: f32 = 0.35;
const MILD_JITTER: f32 = 0.15;
/// A design with more than three knots is tried only if it has at most this many synapses for each row, or
/// [`FEW_SYNAPSES`] in all. Any larger one would take long, and seldom win.
const SYNAPSES_PER_ROW: usize = 2;
const FEW_SYNAPSES: usize = 1500;
/// The most synapses of any net.
const MAX_SYNAPSES: usize = 200_000;
/// Progress is reported in equal parts: one for each design that may be tried, and one for the last descent.
const PARTS: usize = WIDTHS.len() + 2;

/// A trained net.
pub(super) struct Chosen {
    pub(super) encoding: Encoding,
    pub(super) layers: Vec<Layer>,
    /// The loss in each round of its training.
    pub(super) history: Vec<f64>,
}

fn synapses(design: &Design) -> usize {
    let sources = [design.encoding.neurons()].into_iter().chain(design.sizes.iter().copied());
    sources.zip(&design.sizes).map(|(from, &to)| from.saturating_mul(to)).fold(0, usize::saturating_add)
}

/// The search among the designs for one table.
struct Search<'a> {
    job: Job<'a>,
    examples: &'a Examples,
    trials: Trials<'a>,
    /// The number of designs that have been tried.
    tried: usize,
}

impl Search<'_> {
    /// The design in which each number's range is halved so many times.
    fn design(&self, splits: usize, jitter: f32) -> Design {
        let encoding = Encoding::new(self.job.training, &self.examples.inputs, splits as u32);
        let outputs = self.job.training.data.schema.targets.iter().map(|target| target.outputs.len()).sum();
        // A layer that is narrower than the outputs would be a bottleneck.
        let width = WIDTHS[splits].max(outputs).min(MAX_SYNAPSES / (encoding.neurons() + outputs)).max(1);
        let hidden = if self.job.options.hidden.is_empty() { &[width] } else { &self.job.options.hidden[..] };
        let sizes = hidden.iter().copied().filter(|&size| size > 0).chain([outputs]).collect();
        let can_jitter = self.trials.validates() && encoding.ramps.iter().any(|ramps| !ramps.is_empty());
        Design { encoding, sizes, jitter: if can_jitter { jitter } else { 0.0 } }
    }

    fn try_out(&mut self, design: &Design) -> Result<Trial, Error> {
        let (watch, before) = (self.job.watch, self.tried as f64);
        self.tried += 1;
        self.trials.run(design, &|done| watch((before + done) / PARTS as f64))
    }

    /// Tries a design, and says whether it has become the `best`.
    fn challenge(&mut self, best: &mut (Design, Trial), design: Design) -> Result<bool, Error> {
        if design == best.0 || synapses(&design) > MAX_SYNAPSES {
            return Ok(false);
        }
        let trial = self.try_out(&design)?;
        let wins = self.trials.prefers(&trial, &best.1);
        if wins {
            *best = (design, trial);
        }
        Ok(wins)
    }

    fn best(&mut self) -> Result<(Design, Trial), Error> {
        let first = self.design(0, STRONG_JITTER);
        if synapses(&first) > MAX_SYNAPSES {
            let remedy = Remedy::adjust("give smaller layers in", "hidden");
            return refuse(format!("the net would have over {MAX_SYNAPSES} synapses"), remedy);
        }
        let trial = self.try_out(&first)?;
        let mut best = (first, trial);
        let affordable = FEW_SYNAPSES.max(SYNAPSES_PER_ROW * self.job.training.rows.len());
        let finer = self.design(1, 0.0);
        let is_cheap = synapses(&finer) <= affordable;
        if self.challenge(&mut best, finer)? || is_cheap {
            self.challenge(&mut best, self.design(1, MILD_JITTER))?;
            // A ripple that three knots cannot follow at all shows only in a finer design, so one defeat is
            // not the end.
            let mut defeats = 0;
            for splits in 2..WIDTHS.len() {
                let design = self.design(splits, 0.0);
                if defeats == 2 || synapses(&design) > affordable {
                    break;
                }
                defeats = if self.challenge(&mut best, design)? { 0 } else { defeats + 1 };
            }
        }
        Ok(best)
    }
}

/// Finds the best design, and trains it on all the rows for as long as was best in its trial. Of so
/// many `starts`, the one that fits closest is kept.
pub(super) fn choose(
    job: Job,
    examples: &Examples,
    starts: usize,
    rng: &mut ChaCha8Rng,
) -> Result<Chosen, Error> {
    let mut seed = rng.random();
    let trials = Trials::new(examples, job.options, seed);
    let mut search = Search { job, examples, trials, tried: 0 };
    let (design, trial) = search.best()?;
    let rounds = search.trials.rounds_for_all_rows(&trial);

    let mut kept: Option<(f64, Descent)> = None;
    for start in 0..starts {
        let mut descent = Descent::new(examples, &design, 0..0, seed);
        for round in 1..=rounds {
            descent.round();
            let done = (start as f64 + round as f64 / rounds as f64) / starts as f64;
            if !(job.watch)(1.0 - (1.0 - done) / PARTS as f64) {
                return Err(Error::Interrupted);
            }
        }
        let error = descent.squared_errors(0..job.training.rows.len()).iter().sum();
        kept = kept.filter(|(least, _)| *least <= error).or(Some((error, descent)));
        seed = rng.random();
    }
    let (_, Descent { averaged, history, .. }) = kept.expect("there is at least one start");
    Ok(Chosen { encoding: design.encoding.clone(), layers: averaged, history })
}
