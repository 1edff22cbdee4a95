//! What a run found: an estimate for every channel, and whether the estimates can be trusted.
//!
//! The standard errors are those of the method of batch means. Batches are joined into *groups* that are long
//! enough to be nearly independent, and the variance of the mean comes from the spread of the groups.

mod differences;

pub use differences::Twins;

use crate::criteria::{Criterion, Demand, Diagnostics, Necessity};
use crate::mixing::{Mixing, Trend};
use crate::moments::{BLOCK, Moments, accumulate, block, widen};
use crate::series::Series;
use crate::{Effort, Estimate, Halt, Simulator};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Why a run ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum End {
    /// It met its criteria, or measured the time that it was given.
    Done,
    /// The budget ran out, or was plainly too small for the state to settle.
    Budget,
    /// It was stopped; the measurement holds what there was.
    Halted(Halt),
}

/// What a model's rates and wiring say that a run may have missed. It can only lengthen the run and widen
/// its intervals.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct BlindSpots {
    /// The longest mean time for which a signal stays in the model, from wherever it is.
    pub transit: f64,
    /// The longest mean time for which one event keeps acting on one state variable.
    pub circling: f64,
    /// Channels whose episodes are larger than their [`Simulator::episode_area`], with the larger area.
    pub episode_areas: BTreeMap<usize, f64>,
    /// Channels whose means may be off by more than their spread shows, with about how much.
    pub biases: BTreeMap<usize, f64>,
}

/// What the estimates need to know about a simulator's channels, which they may outlive.
#[derive(Debug)]
pub(crate) struct Catalogue {
    pub(crate) episode_areas: Vec<f64>,
    /// [`Simulator::variable_of`], with `u32::MAX` for `None`.
    variables: Vec<u32>,
}

impl Catalogue {
    pub(crate) fn of(simulator: &dyn Simulator) -> Self {
        let channels = || 0..simulator.layout().channels;
        let variable = |channel| simulator.variable_of(channel).map_or(u32::MAX, |variable| variable as u32);
        Self {
            episode_areas: channels().map(|channel| simulator.episode_area(channel)).collect(),
            variables: channels().map(variable).collect(),
        }
    }
}

/// A mean, and the squared standard error that the spread of the groups gives it.
type Summary = (f64, f64);

/// The result of [`measure`](crate::measure).
#[derive(Debug, Clone)]
pub struct Measurement {
    /// The model time discarded in each replica.
    pub warmup: f64,
    /// The work of all replicas, the warm-up included.
    pub effort: Effort,
    /// Why the run ended.
    pub end: End,
    /// The criterion that last made the run go on; `None` if none did.
    pub held_by: Option<Criterion>,
    pub(crate) unmet: Vec<Demand>,
    pub(crate) series: Series,
    pub(crate) mixing: Mixing,
    /// The model time measured in each replica.
    pub(crate) time: f64,
    catalogue: Arc<Catalogue>,
    blind_spots: BlindSpots,
    /// The batches in each group of a replica.
    groups: Vec<Range<usize>>,
    /// Whether the run's own spread has a say in when it ends.
    sequential: bool,
    /// Whether each replica must be a single group.
    whole_replicas: bool,
    /// Block by block, worked out when first asked for: until a run ends, few of its channels are.
    summaries: Vec<OnceLock<Box<[Summary]>>>,
}

impl Measurement {
    /// Summarizes a series that has at least one batch.
    pub(crate) fn new(
        series: Series,
        mixing: Mixing,
        catalogue: Arc<Catalogue>,
        sequential: bool,
        whole_replicas: bool,
    ) -> Self {
        let mut measurement = Self {
            warmup: series.start,
            time: series.time(),
            effort: Effort::default(),
            end: End::Done,
            held_by: None,
            unmet: Vec::new(),
            series,
            mixing,
            catalogue,
            blind_spots: BlindSpots::default(),
            groups: Vec::new(),
            sequential,
            whole_replicas,
            summaries: Vec::new(),
        };
        measurement.group();
        measurement
    }

    pub(crate) fn ended(self, end: End) -> Self {
        Self { end, ..self }
    }

    /// The series, for the run to go on with. All that was worked out from it is freed.
    pub(crate) fn into_series(self) -> Series {
        self.series
    }

    /// Widens the errors by what the run may have missed.
    pub(crate) fn allow_for(&mut self, blind_spots: BlindSpots) {
        self.blind_spots = blind_spots;
        self.group();
    }

    /// Joins each replica's batches into groups of about equal length.
    ///
    /// Eight effective samples to a group leave little correlation. Short runs make do with four, down to the
    /// eight groups that an error needs to mean anything. Among very many variables the tests lie far out in the
    /// tail, where degrees of freedom count for much. The slowest variable may then have two samples to a group,
    /// which still gives a typical one many more.
    fn group(&mut self) {
        let samples = self.samples_per_replica() * self.replicas() as f64;
        let for_the_tail = (samples / 2.0).min(12.0 * (self.judged_parts() / 8.0).ln());
        let wanted = (samples / 4.0).clamp(8.0, 32.0).max(samples / 8.0).max(for_the_tail);
        let count = if self.whole_replicas { 1.0 } else { (wanted / self.replicas() as f64).ceil() };

        let (mut groups, mut start, mut last) = (Vec::<Range<usize>>::new(), 0.0, f64::NAN);
        for (at, batch) in self.series.batches.iter().enumerate() {
            let place = ((start + batch.span / 2.0) / self.time * count.min(1e9)).floor();
            match groups.last_mut() {
                Some(group) if place == last => group.end += 1,
                _ => groups.push(at..at + 1),
            }
            (start, last) = (start + batch.span, place);
        }
        if groups != self.groups {
            self.groups = groups;
            self.summaries = vec![OnceLock::new(); self.series.layout.channels.div_ceil(BLOCK)];
        }
    }

    /// About how many parts of the state the run is judged by: every variable, or else a few sums.
    fn judged_parts(&self) -> f64 {
        if self.mixing.is_of_sums { 1.0 } else { self.series.layout.state_variables as f64 }
    }

    /// Summarizes `count` values, which `add` accumulates with a weight from one replica's batch means.
    fn summarize(&self, count: usize, add: impl Fn(&mut [f64], f64, &[f32])) -> Box<[Summary]> {
        let (mut moments, mut means) = (Moments::new(count), vec![0.0; count]);
        for group in &self.groups {
            let batches = &self.series.batches[group.clone()];
            let span: f64 = batches.iter().map(|batch| batch.span).sum();
            for replica in 0..self.replicas() {
                means.fill(0.0);
                for batch in batches {
                    add(&mut means, batch.span, self.series.means(batch, replica));
                }
                // Dividing last keeps a value that never changed exactly as it was, if it is 0 or 1.
                moments.add(span / self.time, means.iter().map(|sum| sum / span));
            }
        }
        let scale = (moments.weight * self.freedom().max(1) as f64).recip();
        moments
            .means
            .into_iter()
            .zip(moments.scatters)
            .map(|(mean, scatter)| (mean, scatter * scale))
            .collect()
    }

    fn summary(&self, channel: usize) -> Summary {
        let summarize = || {
            let block = block(channel / BLOCK, self.series.layout.channels);
            self.summarize(block.len(), |sums, span, means| {
                accumulate(sums, span, widen(&means[block.clone()]))
            })
        };
        self.summaries[channel / BLOCK].get_or_init(summarize)[channel % BLOCK]
    }

    /// The factor by which the spread of the groups understates the variance of a channel's mean.
    fn understatement(&self, channel: usize) -> f64 {
        // Neighbouring groups share about half an effective sample, which hides that much of the variance.
        let groups = self.groups.len() as f64;
        let hidden = |samples: f64| (groups - 1.0) * 0.5 / samples.max(groups);
        let slowest = self.samples_per_replica();
        let variable = self.mixing.variables.get(self.catalogue.variables[channel] as usize);
        let own = variable.and_then(|variable| variable.samples()).map_or(slowest, |own| own.max(slowest));
        // A quick variable that a slow one drives has more memory than its own samples show.
        let hidden = hidden(own).max(hidden(slowest).min(1.0 / 16.0));

        // A run that stops once its spread is small enough ends with the spread a little too small. To second
        // order that costs as much as four groups. Among many variables, each has little say in the stop.
        let say = if self.sequential { (8.0 / self.judged_parts()).min(1.0) } else { 0.0 };
        (1.0 - hidden).recip() + 4.0 * say / self.freedom().max(1) as f64
    }

    /// Completes an estimate with what the run may have missed.
    fn allowing(&self, (mean, square): Summary, episode_area: f64, bias: f64) -> Estimate {
        // The batches are stored to 7 digits, so nothing finer is claimed.
        let episode = (episode_area / (self.time * self.replicas() as f64)).max(1e-7 * mean.abs()).min(1e100);
        // A sum of n episodes of exponential size has the variance 2n, in units of one episode squared. The
        // spread of the first few says little, so that value stands in for it and fades as more are seen.
        let seen = if episode > 0.0 { mean.abs() / episode } else { 0.0 };
        let lacking = (2.0 * seen * episode * episode - square).max(0.0) / (1.0 + (seen / 6.0).powi(2));
        let error = (square + lacking + episode * episode + bias * bias).sqrt();
        Estimate { mean, error, episode, freedom: self.freedom() }
    }

    fn episode_area(&self, channel: usize) -> f64 {
        let own = self.catalogue.episode_areas[channel];
        self.blind_spots.episode_areas.get(&channel).map_or(own, |larger| larger.max(own))
    }

    pub(crate) fn bias(&self, channel: usize) -> f64 {
        self.blind_spots.biases.get(&channel).copied().unwrap_or(0.0)
    }

    /// Widens every error that involves a channel, to allow for a bias of about this size.
    pub fn allow(&mut self, channel: usize, bias: f64) {
        self.blind_spots.biases.insert(channel, bias);
    }

    /// The long-run mean of a channel.
    pub fn estimate(&self, channel: usize) -> Estimate {
        let (mean, square) = self.summary(channel);
        self.allowing(
            (mean, square * self.understatement(channel)),
            self.episode_area(channel),
            self.bias(channel),
        )
    }

    /// The long-run mean of a weighted sum of channels, with their correlations allowed for.
    pub fn combination(&self, terms: &[(usize, f64)]) -> Estimate {
        let (summary, episode_area) = self.sum_of(terms);
        let bias = terms.iter().map(|&(channel, weight)| weight.abs() * self.bias(channel)).sum();
        self.allowing(summary, episode_area, bias)
    }

    /// The summary of a weighted sum of channels, and its episode area.
    fn sum_of(&self, terms: &[(usize, f64)]) -> (Summary, f64) {
        let (mean, square) = self.summarize(1, |sum, span, means| {
            sum[0] +=
                span * terms.iter().map(|&(channel, weight)| weight * f64::from(means[channel])).sum::<f64>();
        })[0];
        let understatement = terms.iter().map(|term| self.understatement(term.0)).fold(1.0, f64::max);
        let episode_areas = terms.iter().map(|&(channel, weight)| weight.abs() * self.episode_area(channel));
        ((mean, square * understatement), episode_areas.fold(0.0, f64::max))
    }

    /// The mean of a channel in each replica.
    pub fn replica_means(&self, channel: usize) -> Vec<f64> {
        let series = &self.series;
        let integral = |replica: usize| {
            series
                .batches
                .iter()
                .map(|batch| batch.span * f64::from(series.means(batch, replica)[channel]))
                .sum::<f64>()
        };
        (0..self.replicas()).map(|replica| integral(replica) / self.time).collect()
    }

    /// The degrees of freedom of every estimate.
    pub fn freedom(&self) -> usize {
        self.replicas() * self.groups.len() - 1
    }

    /// The model time measured in each replica.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The number of replicas.
    pub fn replicas(&self) -> usize {
        self.series.replicas
    }

    /// The variance of a state variable, over all moments and replicas.
    pub fn variance(&self, variable: usize) -> f64 {
        self.mixing.variables[variable].variance
    }

    /// What a state variable did.
    pub fn trend(&self, variable: usize) -> Trend {
        self.mixing.variables[variable].trend
    }

    /// The number of state variables that grow without bound.
    pub fn growing(&self) -> usize {
        self.mixing.growing()
    }

    /// The state variable that forgets its past most slowly, among those that do not grow.
    pub fn slowest(&self) -> Option<usize> {
        self.mixing.slowest
    }

    /// The model time per effective sample of the slowest part of the state, as the batches show it.
    pub fn sample_time(&self) -> f64 {
        self.time / self.mixing.samples
    }

    fn samples_per_replica(&self) -> f64 {
        self.mixing.samples.min(self.time / self.blind_spots.circling)
    }

    /// What the criteria judge the run by.
    pub(crate) fn diagnostics(&self, steady_from: f64) -> Diagnostics {
        Diagnostics {
            replicas: self.replicas() as f64,
            warmup: self.warmup,
            time: self.time,
            steady_from,
            samples: self.mixing.samples,
            is_of_sums: self.mixing.is_of_sums,
            // Where replicas are the groups, their number has a criterion of its own.
            groups: if self.whole_replicas { f64::INFINITY } else { (self.freedom() + 1) as f64 },
            start_bias: self.mixing.start_bias,
            first_batch: self.mixing.first_batch,
            backlog: self.mixing.backlog,
            transit: self.blind_spots.transit,
            circling: self.blind_spots.circling,
        }
    }

    /// The demands that the run has not met.
    pub fn unmet(&self) -> &[Demand] {
        &self.unmet
    }

    /// Whether the run has left its start behind and has seen enough for intervals and tests to hold.
    pub fn settled(&self) -> bool {
        self.unmet.iter().all(|demand| demand.criterion.necessity() != Necessity::Validity)
    }

    /// The mean of the plotted state variables against time, from the start of the warm-up: one point per batch.
    pub fn history(&self) -> Vec<(f64, f64)> {
        self.series.history()
    }
}
