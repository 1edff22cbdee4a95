//! What a run found: an estimate for every channel, and whether the estimates can be trusted.

use crate::mixing::Mixing;
use crate::series::{Moments, Series, by_blocks, widen};
use crate::{Effort, End, Estimate, Simulator, Trend};

/// The independent samples of its slowest part that a run needs before its tests can be trusted.
pub const SETTLED_SAMPLES: f64 = 128.0;

/// The independent groups of batches that it needs for that.
pub(crate) const SETTLED_GROUPS: usize = 16;

/// The result of [`measure`](crate::measure).
#[derive(Debug, Clone)]
pub struct Measurement {
    /// The model time discarded in each replica.
    pub warmup: f64,
    /// The work of all replicas, the warm-up included.
    pub effort: Effort,
    /// The plan's [`steady_from`](crate::Plan::steady_from), which the warm-up may not have reached.
    pub steady_from: f64,
    /// Why the run ended.
    pub end: End,
    /// Whether the warm-up is known to have been long enough.
    pub(crate) warm: bool,
    /// The middle of each batch of the warm-up, and the mean of the state variables there.
    pub(crate) prelude: Vec<(f64, f64)>,
    pub(crate) series: Series,
    mixing: Mixing,
    /// How many groups each replica's batches are joined into, so that the groups are independent.
    groups: usize,
    sequential: bool,
    plotted: usize,
    /// Per channel: the mean, its squared error, and the episode area.
    channels: Vec<[f64; 3]>,
    /// Per channel, the bias that its error allows for; empty if none has any.
    biases: Vec<f64>,
}

impl Measurement {
    /// Summarizes a series that has at least one batch. It is `sequential` if its own spread has a
    /// say in when it ends.
    pub(crate) fn new(series: Series, mixing: Mixing, simulator: &dyn Simulator, sequential: bool) -> Self {
        // Eight samples to a group leave little correlation. Short runs make do with four, down to
        // the eight groups that an error needs to mean anything.
        let samples = mixing.samples * series.tracks.len() as f64;
        let wanted = (samples / 4.0).clamp(8.0, 32.0).max(samples / 8.0);
        let groups = ((wanted / series.tracks.len() as f64).ceil() as usize).clamp(1, series.depth());
        let mut measurement = Self {
            warmup: 0.0,
            steady_from: 0.0,
            effort: Effort::default(),
            end: End::Done,
            warm: false,
            prelude: Vec::new(),
            series,
            mixing,
            groups,
            sequential,
            plotted: simulator.plotted(),
            channels: Vec::new(),
            biases: Vec::new(),
        };
        measurement.channels = by_blocks(measurement.series.layout.channels, |block| {
            let summary = measurement.summarize(block.len(), |batch, sums| {
                sums.iter_mut().zip(widen(&batch[block.clone()])).for_each(|(sum, value)| *sum += value);
            });
            summary
                .zip(block.clone())
                .map(|((mean, square), at)| [mean, square, simulator.episode_area(at)])
                .collect()
        });
        measurement
    }

    /// The means and squared errors of `count` values that `add` accumulates from a batch.
    fn summarize<F: Fn(&[f32], &mut [f64])>(
        &self,
        count: usize,
        add: F,
    ) -> impl Iterator<Item = (f64, f64)> + use<F> {
        let (mut moments, mut sums) = (Moments::new(count), vec![0.0; count]);
        let (depth, groups) = (self.series.depth(), self.groups);
        for track in &self.series.tracks {
            for group in 0..groups {
                let batches = &track.batches[group * depth / groups..(group + 1) * depth / groups];
                sums.fill(0.0);
                batches.iter().for_each(|batch| add(batch, &mut sums));
                moments.add(batches.len() as f64, sums.iter().map(|sum| sum / batches.len() as f64));
            }
        }
        // Neighbouring groups share about half a sample, which hides that much of the variance.
        let hidden = (groups - 1) as f64 * 0.5 / self.mixing.samples.max(groups as f64);
        // A run that stops once its spread is small enough ends with the spread a little too small.
        // To second order, that costs as much as four groups.
        let freedom = self.freedom().max(1) as f64;
        let stopping = if self.sequential { 4.0 / freedom } else { 0.0 };
        let scale = (1.0 + hidden + stopping) / (moments.weight * freedom);
        moments.means.into_iter().zip(moments.scatters).map(move |(mean, scatter)| (mean, scatter * scale))
    }

    /// The degrees of freedom of every estimate.
    pub fn freedom(&self) -> usize {
        self.replicas() * self.groups - 1
    }

    /// The model time measured in each replica.
    pub fn time(&self) -> f64 {
        self.series.time()
    }

    /// The number of replicas.
    pub fn replicas(&self) -> usize {
        self.series.tracks.len()
    }

    fn with_grain(&self, mean: f64, square: f64, episode_area: f64) -> Estimate {
        let grain = episode_area / (self.time() * self.replicas() as f64);
        // The batches are stored to 7 digits, so nothing finer is claimed.
        let grain = grain.max(1e-7 * mean.abs()).min(1e100);
        Estimate { mean, error: (square + grain * grain).sqrt(), grain, freedom: self.freedom() }
    }

    /// Widens every error that involves a channel, to allow for a bias of about this size.
    pub fn allow(&mut self, channel: usize, bias: f64) {
        self.biases.resize(self.channels.len(), 0.0);
        self.biases[channel] = bias;
    }

    fn bias(&self, channel: usize) -> f64 {
        self.biases.get(channel).copied().unwrap_or(0.0)
    }

    /// The long-run mean of a channel.
    pub fn estimate(&self, channel: usize) -> Estimate {
        let [mean, square, episode_area] = self.channels[channel];
        self.with_grain(mean, square + self.bias(channel).powi(2), episode_area)
    }

    /// The long-run mean of a weighted sum of channels, with their correlations allowed for.
    pub fn combination(&self, terms: &[(usize, f64)]) -> Estimate {
        let add = |batch: &[f32], sum: &mut [f64]| {
            sum[0] += terms.iter().map(|&(channel, weight)| weight * f64::from(batch[channel])).sum::<f64>();
        };
        let (mean, square) = self.summarize(1, add).next().unwrap_or_default();
        let episode_areas = terms.iter().map(|&(channel, weight)| weight.abs() * self.channels[channel][2]);
        let bias: f64 = terms.iter().map(|&(channel, weight)| weight.abs() * self.bias(channel)).sum();
        self.with_grain(mean, square + bias * bias, episode_areas.fold(0.0, f64::max))
    }

    /// The mean of a channel in each replica.
    pub fn replica_means(&self, channel: usize) -> Vec<f64> {
        let mean = |batches: &[Box<[f32]>]| {
            batches.iter().map(|b| f64::from(b[channel])).sum::<f64>() / batches.len() as f64
        };
        self.series.tracks.iter().map(|track| mean(&track.batches)).collect()
    }

    /// The variance of a state variable, over all moments and replicas.
    pub fn variance(&self, variable: usize) -> f64 {
        self.mixing.variances[variable]
    }

    /// What a state variable did.
    pub fn trend(&self, variable: usize) -> Trend {
        self.mixing.trends[variable]
    }

    /// The state variable that forgets its past most slowly, among those that do not grow.
    pub fn slowest(&self) -> Option<usize> {
        self.mixing.slowest
    }

    /// About how many independent samples of the slowest part of the state the whole run saw.
    pub fn samples(&self) -> f64 {
        self.mixing.samples * self.replicas() as f64
    }

    /// The same, with a state variable whose mean is under a quarter counting for that much less.
    pub(crate) fn active_samples(&self) -> f64 {
        let active = |(variable, &[mean, _, episode_area]): (usize, &[f64; 3])| match self.trend(variable) {
            Trend::Level { samples } if episode_area > 0.0 => samples * (4.0 * mean).min(1.0),
            _ => f64::INFINITY,
        };
        let state_variables = self.channels[..self.series.layout.state_variables].iter().enumerate();
        state_variables.map(active).fold(f64::INFINITY, f64::min) * self.replicas() as f64
    }

    /// Whether the measurement still shows the initial state, after a warm-up that was given or cut short.
    pub fn cold_start(&self) -> bool {
        !self.warm && (self.mixing.cold_start || self.mixing.samples < 4.0)
    }

    /// Whether the run has left its start behind and has seen enough for intervals and tests to hold.
    pub fn settled(&self) -> bool {
        self.samples() >= SETTLED_SAMPLES && self.freedom() + 1 >= SETTLED_GROUPS && !self.cold_start()
    }

    /// The mean of the plotted state variables against time, from the start of the warm-up: one point per batch.
    pub fn history(&self) -> Vec<(f64, f64)> {
        self.prelude.iter().copied().chain(history(&self.series, self.warmup, self.plotted)).collect()
    }
}

/// The middle of each batch of a series that began at `start`, and the mean of its first `state_variables` there.
pub(crate) fn history(
    series: &Series,
    start: f64,
    state_variables: usize,
) -> impl Iterator<Item = (f64, f64)> {
    (0..series.depth()).map(move |at| {
        let sum: f64 =
            series.tracks.iter().flat_map(|track| widen(&track.batches[at][..state_variables])).sum();
        (start + (at as f64 + 0.5) * series.span, sum / (state_variables * series.tracks.len()) as f64)
    })
}
