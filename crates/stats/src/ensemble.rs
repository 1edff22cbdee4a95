//! The replicas of a run, advanced side by side one batch at a time.

use crate::series::Batch;
use crate::simulator::{bundle_width, start_bundle};
use crate::{Bundle, Effort, Halt, Interrupt, Layout, Seed, Simulator, Tally};
use rayon::prelude::*;

/// Below this many steps in a batch, handing work to other threads costs more than it saves.
const PARALLEL_STEPS: f64 = 1e5;
/// Tallies of more channels than this are freed after each batch, so as not to add to the peak of memory.
const KEPT_CHANNELS: usize = 1_000_000;

pub(crate) struct Ensemble<'a> {
    /// Each holds `lanes` replicas, except perhaps the last.
    bundles: Vec<Box<dyn Bundle + 'a>>,
    lanes: usize,
    replicas: usize,
    layout: Layout,
    /// The simulator's steps per unit of time in one replica.
    total_rate: f64,
    /// The tallies for batches that run on the calling thread; empty until the first.
    tallies: Vec<Tally>,
}

impl<'a> Ensemble<'a> {
    pub(crate) fn new(simulator: &'a dyn Simulator, replicas: usize, seed: Seed) -> Self {
        let lanes = bundle_width(simulator, replicas);
        let bundle =
            |first: usize| start_bundle(simulator, seed.stream(first as u64), lanes.min(replicas - first));
        Self {
            bundles: (0..replicas).step_by(lanes).map(bundle).collect(),
            lanes,
            replicas,
            layout: simulator.layout(),
            total_rate: simulator.total_rate(),
            tallies: Vec::new(),
        }
    }

    pub(crate) fn effort(&self) -> Effort {
        self.bundles.iter().map(|bundle| bundle.effort()).sum()
    }

    /// Shares out what is left of a budget, so that no batch overruns it however long it turns out to be.
    pub(crate) fn limit_steps(&mut self, budget: f64) {
        let each = (budget - self.effort().steps as f64).max(0.0) / self.replicas as f64;
        for (bundle, first) in self.bundles.iter_mut().zip((0..).step_by(self.lanes)) {
            let allowance = each * self.lanes.min(self.replicas - first) as f64;
            bundle.limit_steps(bundle.effort().steps.saturating_add(allowance as u64));
        }
    }

    /// Runs every replica for `span`.
    pub(crate) fn advance(&mut self, span: f64, interrupt: &Interrupt) -> Result<Batch, Halt> {
        let (layout, lanes, replicas) = (self.layout, self.lanes, self.replicas);
        let Layout { channels, state_variables } = layout;
        let mut means = vec![0.0; replicas * channels].into_boxed_slice();
        let mut variances = vec![0.0; replicas * state_variables];
        let run = |tallies: &mut Vec<Tally>, ((bundle, means), variances): Job| {
            tallies.resize_with(lanes, || Tally::new(layout));
            let tallies = &mut tallies[..means.len() / channels];
            bundle.advance(span, tallies, interrupt)?;
            let places = means.chunks_mut(channels).zip(variances.chunks_mut(state_variables));
            places.zip(&*tallies).for_each(|((means, variances), tally)| store(tally, means, variances));
            Ok(())
        };

        let is_parallel = span * self.total_rate * replicas as f64 > PARALLEL_STEPS
            && self.bundles.len().min(rayon::current_num_threads()) > 1;
        let jobs = self.bundles.iter_mut().zip(means.chunks_mut(lanes * channels));
        let jobs = jobs.zip(variances.chunks_mut(lanes * state_variables));
        // Every bundle runs to its own end, so which halt is reported does not depend on the threads.
        let results: Vec<Result<(), Halt>> = if is_parallel {
            jobs.collect::<Vec<_>>().into_par_iter().map_init(Vec::new, run).collect()
        } else {
            jobs.map(|job| run(&mut self.tallies, job)).collect()
        };
        if channels > KEPT_CHANNELS {
            self.tallies = Vec::new();
        }
        results.into_iter().collect::<Result<(), Halt>>()?;

        let mut pooled = vec![0.0; state_variables].into_boxed_slice();
        for own in variances.chunks(state_variables) {
            pooled.iter_mut().zip(own).for_each(|(pooled, own)| *pooled += own / replicas as f32);
        }
        Ok(Batch { span, means, variances: pooled })
    }
}

/// A bundle, and the places for its replicas' means and variances.
type Job<'j, 'a> = ((&'j mut Box<dyn Bundle + 'a>, &'j mut [f32]), &'j mut [f32]);

fn store(tally: &Tally, means: &mut [f32], variances: &mut [f32]) {
    means.iter_mut().zip(&tally.means).for_each(|(stored, &mean)| *stored = mean as f32);
    for ((stored, square), mean) in variances.iter_mut().zip(&tally.squares).zip(&tally.means) {
        *stored = (square - mean * mean).max(0.0) as f32;
    }
}
