//! How quickly the state forgets its past, judged from the batches alone.
//!
//! A state variable's variance splits into a part within batches and a part between them. Their ratio is
//! about the number of independent samples in a batch. It is near 0 while the state variable is still on its
//! way from the start, or wanders more slowly than a batch lasts.

use crate::series::{Moments, Series, by_blocks, widen};
use crate::{Simulator, critical_value};
use std::ops::Range;

/// What a state variable did in a series.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Trend {
    /// It went up and down, or stood still.
    Level {
        /// About how many independent samples of it one replica saw.
        samples: f64,
    },
    /// It rose steadily, too far from zero to come back: it has no steady state.
    Growing {
        /// The rise per unit of time.
        slope: f64,
    },
}

/// The diagnosis of a series.
#[derive(Debug, Clone)]
pub(crate) struct Mixing {
    pub(crate) trends: Vec<Trend>,
    pub(crate) variances: Vec<f64>,
    /// The independent samples per replica of the slowest part of the state, growing state variables aside.
    pub(crate) samples: f64,
    /// The state variable with the fewest.
    pub(crate) slowest: Option<usize>,
    /// Whether the first batch differs from the rest, as it does after too short a warm-up.
    pub(crate) cold_start: bool,
}

struct Gauge {
    trend: Trend,
    variance: f64,
    /// The t statistic of the first batch against the rest.
    start: f64,
}

impl Mixing {
    /// `floor` gives the level above which a state variable's steady rise can only go on.
    pub(crate) fn of(
        series: &Series,
        simulator: &dyn Simulator,
        floor: &(dyn Fn(usize) -> f64 + Sync),
    ) -> Self {
        let count = series.layout.state_variables;
        let state_variables = by_blocks(count, |block| diagnose(series, block, simulator, floor));
        let level = || {
            state_variables.iter().enumerate().filter_map(|(index, variable)| match variable.trend {
                Trend::Level { samples } => Some((index, samples)),
                Trend::Growing { .. } => None,
            })
        };
        let slowest = level().min_by(|a, b| a.1.total_cmp(&b.1));
        // The least of many noisy counts falls short of the true least, by about this factor.
        let allowance = 1.0 + (count as f64).ln() / 5.0;
        let single = slowest.map_or(f64::INFINITY, |(_, samples)| samples * allowance);
        let start = level().map(|(index, _)| state_variables[index].start).fold(0.0, f64::max);
        let freedom = series.tracks.len() * series.depth() - 1;
        Self {
            samples: single.min(collective_samples(series, &state_variables)),
            slowest: slowest.map(|(index, _)| index),
            cold_start: start > critical_value(1e-4 / count as f64, freedom),
            variances: state_variables.iter().map(|variable| variable.variance).collect(),
            trends: state_variables.into_iter().map(|variable| variable.trend).collect(),
        }
    }

    /// The number of state variables that grow without bound.
    pub(crate) fn growing(&self) -> usize {
        self.trends.iter().filter(|trend| matches!(trend, Trend::Growing { .. })).count()
    }
}

fn diagnose(
    series: &Series,
    block: Range<usize>,
    simulator: &dyn Simulator,
    floor: &(dyn Fn(usize) -> f64 + Sync),
) -> Vec<Gauge> {
    let [mut all, mut firsts, mut rises] = std::array::from_fn(|_| Moments::new(block.len()));
    let (mut within, mut lowest) = (vec![0.0; block.len()], vec![f32::INFINITY; block.len()]);
    for track in &series.tracks {
        let batches = || track.batches.iter().map(|batch| &batch[block.clone()]);
        batches().take(1).for_each(|batch| firsts.add(1.0, widen(batch)));
        for batch in batches() {
            all.add(1.0, widen(batch));
            lowest.iter_mut().zip(batch).for_each(|(lowest, &value)| *lowest = lowest.min(value));
        }
        for (before, after) in batches().zip(batches().skip(1)) {
            rises.add(1.0, widen(after).zip(widen(before)).map(|(after, before)| after - before));
        }
        let share = 1.0 / (f64::from(track.covered) * series.tracks.len() as f64);
        within
            .iter_mut()
            .zip(widen(&track.scatter[block.clone()]))
            .for_each(|(sum, part)| *sum += share * part);
    }

    let (depth, replicas) = (series.depth() as f64, series.tracks.len() as f64);
    let variable = |(at, index): (usize, usize)| {
        let between = all.scatters[at] / (all.weight - 1.0).max(1.0);
        let (rise, noise) = (rises.means[at], (rises.scatters[at] / (rises.weight - 1.0)).sqrt());
        // A driftless walk that starts at zero also rises on average, so the rise must stand out
        // within one replica as well as over all of them.
        let steady = rise * (depth - 1.0).sqrt() > noise * f64::max(3.0, 7.0 / replicas.sqrt());
        let trend = if steady && rises.weight >= 7.0 && f64::from(lowest[at]) > floor(index) {
            Trend::Growing { slope: rise / series.span }
        } else if between > 0.0 {
            Trend::Level { samples: depth * within[at] / between }
        } else {
            // A state variable that shows no spread may only be slow.
            Trend::Level { samples: series.time() / simulator.episode_area(index) }
        };
        let spread = (between * (1.0 / replicas - 1.0 / all.weight)).sqrt();
        let start = if spread > 0.0 { (firsts.means[at] - all.means[at]).abs() / spread } else { 0.0 };
        Gauge { trend, variance: within[at] + between, start }
    };
    block.enumerate().map(variable).collect()
}

/// The independent samples per replica of the sum of the state variables. Strong feedback makes a slow mode
/// that is faint in each state variable and plain in their sum.
fn collective_samples(series: &Series, state_variables: &[Gauge]) -> f64 {
    let level = |variable: &Gauge| matches!(variable.trend, Trend::Level { .. });
    let sum = |batch: &[f32]| {
        widen(batch).zip(state_variables).map(|(value, g)| if level(g) { value } else { 0.0 }).sum()
    };
    let (sums, depth): (Vec<f64>, _) = (series.batches().map(sum).collect(), series.depth());
    let mut spread = Moments::new(1);
    sums.iter().for_each(|&sum| spread.add(1.0, [sum]));
    let between = spread.scatters[0] / (spread.weight - 1.0);
    // The batches are stored to 7 digits, so a sum that is conserved still varies a little.
    if spread.weight < 2.0 || between <= (1e-6 * spread.means[0]).powi(2) {
        return f64::INFINITY;
    }
    // The sum's own variance is not observed. That of independent state variables stands in for it.
    let variance: f64 =
        state_variables.iter().filter(|variable| level(variable)).map(|variable| variable.variance).sum();
    let per_batch = (variance / between - 0.5).max(0.0);
    // That is too much where units circle in a loop, and their number barely changes from batch to batch.
    let steps = sums.chunks(depth).flat_map(|track| track.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)));
    let renewal = steps.sum::<f64>() / (2.0 * between * (series.tracks.len() * (depth - 1)) as f64);
    depth as f64 * if renewal < 0.25 { per_batch.min(renewal) } else { per_batch }
}
