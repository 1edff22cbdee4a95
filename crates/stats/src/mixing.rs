//! How quickly the state forgets its past, judged from the batches alone.
//!
//! The measure is the *effective sample size*: the number of independent draws whose mean would be as precise
//! as the time average. A variable's variance splits into a part within batches and a part between them, and
//! their ratio is about the effective sample size of one batch. It is near 0 while the variable is still on its
//! way from the start, or wanders more slowly than a batch lasts.

use crate::extremes::true_maximum;
use crate::moments::{Moments, accumulate, by_blocks, widen};
use crate::series::Series;
use crate::student::{critical_value, normal_critical_value};
use std::ops::Range;

/// The chance that noise alone makes some variable's batches look correlated.
const CORRELATION_LEVEL: f64 = 1e-3;
/// The chance that noise alone makes some variable's first batch look different from the rest.
const FIRST_BATCH_LEVEL: f64 = 1e-4;
/// The chance that an ordinary excursion of some variable is taken for a backlog. That costs one batch.
const BACKLOG_LEVEL: f64 = 1e-2;
/// Where only large sets are read, one variable may be this many times as slow as their sums before it holds up
/// the run. It must still be seen to mix, since a potential that only wanders may have any mean at all.
const SLOW_MEMBER: f64 = 4.0;

/// What a state variable did in a series.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Trend {
    /// It went up and down, or stood still.
    Level {
        /// Its effective sample size in one replica.
        samples: f64,
    },
    /// It rose steadily, too far from zero to come back: it has no steady state.
    Growing {
        /// The rise per unit of time.
        slope: f64,
    },
}

/// What the diagnosis needs to know beyond the series.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    /// The state variables just after the start, averaged over the replicas.
    pub(crate) opening: &'a [f32],
    /// The episode area of each channel.
    pub(crate) episode_areas: &'a [f64],
    /// See [`Plan::growth_floor`](crate::Plan::growth_floor).
    pub(crate) growth_floor: &'a (dyn Fn(usize) -> f64 + Sync),
    /// Whether replicas may differ for good. Each is then compared only with itself.
    pub(crate) separate_replicas: bool,
    /// See [`Plan::large_sets`](crate::Plan::large_sets).
    pub(crate) large_sets: &'a [&'a [u32]],
}

/// The diagnosis of one state variable.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Variable {
    pub(crate) trend: Trend,
    /// Over all moments and replicas.
    pub(crate) variance: f64,
    /// How far from its mean it started.
    start_gap: f32,
    /// How far from its mean it was in the last batch of the warm-up, in standard deviations. Those count as at
    /// least 1, since a single unit is no backlog however seldom a neuron holds one.
    backlog: f32,
    /// The standard errors by which its first batch lies on the side of the mean from which it came.
    first_batch: f32,
}

impl Variable {
    /// The effective sample size in one replica; `None` if the variable grows.
    pub(crate) fn samples(&self) -> Option<f64> {
        match self.trend {
            Trend::Level { samples } => Some(samples),
            Trend::Growing { .. } => None,
        }
    }
}

/// The diagnosis of a series. Variables that grow have no part in its summary figures.
#[derive(Debug, Clone)]
pub(crate) struct Mixing {
    pub(crate) variables: Vec<Variable>,
    /// The effective sample size in one replica of the slowest part of the state.
    pub(crate) samples: f64,
    /// Whether those parts are the sums of [large sets](crate::Plan::large_sets), and not single variables.
    pub(crate) is_of_sums: bool,
    /// The variable with the smallest effective sample size.
    pub(crate) slowest: Option<usize>,
    /// See [`Diagnostics::start_bias`](crate::criteria::Diagnostics::start_bias).
    pub(crate) start_bias: f64,
    /// See [`Diagnostics::first_batch`](crate::criteria::Diagnostics::first_batch).
    pub(crate) first_batch: f64,
    /// See [`Diagnostics::backlog`](crate::criteria::Diagnostics::backlog).
    pub(crate) backlog: f64,
}

impl Mixing {
    pub(crate) fn of(series: &Series, context: Context) -> Self {
        let (count, replicas) = (series.layout.state_variables, series.replicas as f64);
        let variables = by_blocks(count, |block| diagnose(series, block, context));
        let level = || variables.iter().enumerate().filter_map(|(at, own)| Some((at, own, own.samples()?)));
        let slowest = level().min_by(|a, b| a.2.total_cmp(&b.2));
        let freedom = (series.replicas * series.depth() - 1).max(1);

        // The error of an effective sample size has a long tail, so the slowest variable's rivals are sought three
        // standard errors away.
        let fewest = slowest.map_or(f64::INFINITY, |(.., samples)| samples * replicas);
        let noise = relative_error(fewest, series);
        let of_each = true_maximum(level().map(|(.., samples)| samples.recip()), noise, 3.0).recip();
        let is_of_sums = !context.large_sets.is_empty();
        let of_sets = context.large_sets.iter().map(|set| diagnose_set(series, &variables, set, context));
        let sums: Vec<_> = of_sets.chain([diagnose_all(series, &variables, context)]).collect();
        let of_sums = sums.iter().filter_map(Variable::samples).fold(f64::INFINITY, f64::min);

        // A start that is d standard deviations off adds d·τ to the time integral, where 2τ is the time per
        // effective sample. That is d·√(R / 4n) standard errors, for R replicas of n samples each.
        let start_bias = |own: &Variable| match own.samples() {
            Some(samples) if own.variance > 0.0 && own.start_gap != 0.0 => {
                f64::from(own.start_gap).abs() * (replicas / (4.0 * samples * own.variance)).sqrt()
            }
            _ => 0.0,
        };
        let first_batch = level().map(|(_, own, _)| own.first_batch).fold(0.0, f32::max);
        let backlog = level().map(|(_, own, _)| own.backlog).fold(0.0, f32::max);
        Self {
            samples: of_sums.min(of_each * if is_of_sums { SLOW_MEMBER } else { 1.0 }),
            is_of_sums,
            slowest: slowest.map(|(at, ..)| at),
            start_bias: variables.iter().chain(&sums).map(start_bias).fold(0.0, f64::max),
            first_batch: f64::from(first_batch) / critical_value(FIRST_BATCH_LEVEL / count as f64, freedom),
            // A queue's tail is exponential: it lies z standard deviations out with a chance of about e^(−z).
            backlog: f64::from(backlog) / (count as f64 / BACKLOG_LEVEL).ln(),
            variables,
        }
    }

    /// The number of state variables that grow without bound.
    pub(crate) fn growing(&self) -> usize {
        self.variables.iter().filter(|variable| variable.samples().is_none()).count()
    }
}

/// The relative error of an effective sample size n, counted over all replicas. Its square is about 2/ν from the
/// number of batches, and about 20/n from the long excursions that a queue makes.
fn relative_error(samples: f64, series: &Series) -> f64 {
    let freedom = (series.replicas * series.depth() - 1).max(1);
    (2.0 / freedom as f64 + 20.0 / samples).sqrt().min(0.6)
}

/// The spread of the batch means of some variables, and of the changes from one batch to the next.
/// Batches are weighted by their share of the time.
struct Spreads {
    all: Moments,
    /// The variance of the batch means.
    between: Vec<f64>,
    /// The changes per share of the time.
    slopes: Moments,
    /// The correlation of successive batch means, from the ratio of von Neumann (Annals of Mathematical
    /// Statistics, 1941).
    correlations: Vec<f64>,
    /// The number of pairs of successive batches.
    pairs: f64,
}

impl Spreads {
    /// `read` gives the `count` variables in one replica's batch.
    fn of<I: Iterator<Item = f64>>(
        series: &Series,
        count: usize,
        separate_replicas: bool,
        read: impl Fn(usize, usize) -> I,
    ) -> Self {
        let (depth, replicas, time) = (series.depth(), series.replicas, series.time());
        let (mut all, mut slopes) = (Moments::new(count), Moments::new(count));
        let (mut of_replicas, mut own) = (Moments::new(count), vec![0.0; count]);
        let mut changes = vec![0.0; count];
        for replica in 0..replicas {
            own.fill(0.0);
            for (at, batch) in series.batches.iter().enumerate() {
                all.add(batch.span / time, read(at, replica));
                if separate_replicas {
                    accumulate(&mut own, batch.span / time, read(at, replica));
                }
            }
            of_replicas.add(1.0, own.iter().copied());
            for (at, pair) in series.batches.windows(2).enumerate() {
                let (earlier, later) = (pair[0].span / time, pair[1].span / time);
                let change = || read(at + 1, replica).zip(read(at, replica)).map(|(new, old)| new - old);
                let (distance, per_distance) = ((earlier + later) / 2.0, 2.0 / (earlier + later));
                slopes.add(distance, change().map(|change| change * per_distance));
                accumulate(&mut changes, earlier * later / (earlier + later), change().map(|c| c * c));
            }
        }
        let pairs = (replicas * (depth - 1)) as f64;
        let freedom = if separate_replicas { pairs } else { (replicas * depth - 1) as f64 }.max(1.0);
        let scatters = || all.scatters.iter().zip(&of_replicas.scatters).map(|(all, apart)| all - apart);
        // What is left of a subtraction by rounding alone is no spread.
        let scatters =
            scatters().zip(&all.scatters).map(|(left, all)| if left > 1e-10 * all { left } else { 0.0 });
        let between: Vec<f64> = scatters.map(|scatter| scatter * depth as f64 / freedom).collect();
        let correlation = |(change, between): (&f64, &f64)| 1.0 - change * depth as f64 / (pairs * between);
        let correlations = changes.iter().zip(&between).map(correlation).collect();
        Self { all, between, slopes, correlations, pairs }
    }

    /// The most effective samples in a batch that a variable's correlation allows, if it is `sure` standard
    /// errors lower than it seems.
    ///
    /// This finds a slow mode that carries little of the variance, which the ratio of variances misses. The
    /// standard error is that of Fisher's z. For a process that forgets exponentially, batches with the
    /// correlation r hold about (1 − r)(1/2 + 1/4r) effective samples.
    fn most_samples(&self, at: usize, sure: f64) -> f64 {
        let margin = (sure / self.pairs.sqrt()).tanh();
        let seen = self.correlations[at];
        let least = (seen - margin) / (1.0 - seen * margin);
        if seen > margin { (1.0 - least) * (0.5 + 0.25 / least) } else { f64::INFINITY }
    }

    /// Whether a variable rose steadily. A walk without drift that starts at zero also rises on average, so
    /// the rise must stand out from the noise within one replica, as well as over all of them.
    fn rises_steadily(&self, at: usize, replicas: f64) -> bool {
        let noise = (self.slopes.scatters[at] / (self.pairs - 1.0)).sqrt();
        let rise = self.slopes.means[at] * (self.slopes.weight / replicas).sqrt();
        self.pairs >= 7.0 && rise > noise * f64::max(3.0, 7.0 / replicas.sqrt())
    }
}

fn diagnose(series: &Series, block: Range<usize>, context: Context) -> Vec<Variable> {
    let (count, time, replicas) = (block.len(), series.time(), series.replicas as f64);
    let read = |at: usize, replica| widen(&series.means(&series.batches[at], replica)[block.clone()]);
    let spreads = Spreads::of(series, count, context.separate_replicas, read);
    let (mut within, mut first) = (vec![0.0; count], vec![0.0; count]);
    for batch in &series.batches {
        accumulate(&mut within, batch.span / time, widen(&batch.variances[block.clone()]));
    }
    (0..series.replicas).for_each(|replica| accumulate(&mut first, replicas.recip(), read(0, replica)));

    let (depth, first_share) = (series.depth() as f64, series.batches[0].span / time);
    let sure = normal_critical_value(CORRELATION_LEVEL / series.layout.state_variables as f64);
    let variable = |(at, index): (usize, usize)| {
        let (mean, between) = (spreads.all.means[at], spreads.between[at]);
        let stays_high = || {
            let floor = (context.growth_floor)(index);
            let mut of_replicas = series.batches.iter().flat_map(|b| b.means.chunks(series.layout.channels));
            of_replicas.all(|means| f64::from(means[index]) > floor)
        };
        let trend = if spreads.rises_steadily(at, replicas) && stays_high() {
            Trend::Growing { slope: spreads.slopes.means[at] / time }
        } else if between > 0.0 {
            Trend::Level { samples: depth * (within[at] / between).min(spreads.most_samples(at, sure)) }
        } else {
            // A variable that shows no spread may only be slow.
            Trend::Level { samples: time / context.episode_areas[index] }
        };
        let start_gap = if between > 0.0 { f64::from(context.opening[index]) - mean } else { 0.0 };
        let error = (between / (depth * replicas) * (first_share.recip() - 1.0)).sqrt();
        let variance = within[at] + between;
        // A neuron that starts empty and takes in the backlog of another comes to its mean from above. So where the
        // warm-up ended clearly on one side, that side counts, and not that of the start.
        let last_gap = series.last_dropped.as_ref().map_or(0.0, |last| f64::from(last[index]) - mean);
        let backlog = last_gap.abs() / variance.sqrt().max(1.0);
        let side = if backlog > 1.0 { last_gap } else { start_gap }.signum();
        let first_batch = if error > 0.0 { (first[at] - mean) * side / error } else { 0.0 };
        Variable {
            trend,
            variance,
            start_gap: start_gap as f32,
            backlog: backlog as f32,
            first_batch: first_batch as f32,
        }
    };
    block.clone().enumerate().map(variable).collect()
}

/// The diagnosis of the sum of the variables that do not grow. Strong feedback makes a slow mode that is faint
/// in each variable and plain in their sum, and so is what remains of a start that they all share.
fn diagnose_all(series: &Series, variables: &[Variable], context: Context) -> Variable {
    let weights: Vec<f32> =
        variables.iter().map(|own| if own.samples().is_some() { 1.0 } else { 0.0 }).collect();
    let of_replicas = series.batches.iter().flat_map(|batch| batch.means.chunks(series.layout.channels));
    let sums: Vec<f64> = of_replicas.map(|means| weighted_sum(means, &weights)).collect();
    diagnose_sum(series, &sums, variables.iter().filter(|own| own.samples().is_some()), context)
}

/// The same for the variables of one set.
fn diagnose_set(series: &Series, variables: &[Variable], set: &[u32], context: Context) -> Variable {
    let level: Vec<_> =
        set.iter().map(|&at| at as usize).filter(|&at| variables[at].samples().is_some()).collect();
    let of_replicas = series.batches.iter().flat_map(|batch| batch.means.chunks(series.layout.channels));
    let sums: Vec<f64> =
        of_replicas.map(|means| level.iter().map(|&at| f64::from(means[at])).sum()).collect();
    let terms = level.iter().map(|&at| &variables[at]);
    let sum = diagnose_sum(series, &sums, terms.clone(), context);
    let (own, of_members) = (sum.samples().unwrap_or(f64::INFINITY), samples_behind_error(terms, series));
    // A sum that is slower than its members has a mode that only its own series shows. A run that stopped on that
    // one noisy count would stop when the spread happened to be small, so the count is discounted by up to half.
    let samples = if own < of_members { own * (own / of_members).max(0.5) } else { of_members };
    Variable { trend: Trend::Level { samples }, ..sum }
}

/// The effective sample size of the terms that carry the error of their sum's mean: the harmonic mean of their
/// sizes n, each weighted by its squared error σ²/n. A few heavily loaded members may carry most of that error
/// and little of the variance.
fn samples_behind_error<'a>(terms: impl Iterator<Item = &'a Variable>, series: &Series) -> f64 {
    let (mut error, mut slowness) = (0.0, 0.0);
    for (variance, samples) in terms.filter_map(|own| Some((own.variance, own.samples()?))) {
        if variance > 0.0 && samples > 0.0 {
            error += variance / samples;
            // The square of a noisy 1/n is too large on average, by its squared relative error.
            let noise = relative_error(samples * series.replicas as f64, series);
            slowness += variance / (samples * samples * (1.0 + noise * noise));
        }
    }
    if slowness > 0.0 { error / slowness } else { f64::INFINITY }
}

/// The diagnosis of a sum of `terms`, whose values are the `sums`: batch by batch, and then replica by replica.
fn diagnose_sum<'a>(
    series: &Series,
    sums: &[f64],
    terms: impl Iterator<Item = &'a Variable> + Clone,
    context: Context,
) -> Variable {
    let read = |at: usize, replica: usize| std::iter::once(sums[at * series.replicas + replica]);
    let spreads = Spreads::of(series, 1, context.separate_replicas, read);
    let (mean, between) = (spreads.all.means[0], spreads.between[0]);

    // The sum's own variance is not observed. That of independent variables stands in for it.
    let variance: f64 = terms.clone().map(|own| own.variance).sum();
    // The batches are stored to 7 digits, so a sum that is conserved still varies a little.
    let per_batch = if between <= (1e-6 * mean).powi(2) {
        f64::INFINITY
    } else {
        let most = spreads.most_samples(0, normal_critical_value(CORRELATION_LEVEL));
        (variance / between - 0.5).max(variance / between / 2.0).min(most)
    };
    Variable {
        trend: Trend::Level { samples: series.depth() as f64 * per_batch },
        variance,
        start_gap: terms.map(|own| f64::from(own.start_gap)).sum::<f64>() as f32,
        backlog: 0.0,
        first_batch: 0.0,
    }
}

/// Summed in eight interleaved parts, so that the compiler can use vectors.
fn weighted_sum(values: &[f32], weights: &[f32]) -> f64 {
    let mut parts = [0.0; 8];
    for (values, weights) in values.chunks(8).zip(weights.chunks(8)) {
        accumulate(
            &mut parts,
            1.0,
            values.iter().zip(weights).map(|(value, weight)| f64::from(value * weight)),
        );
    }
    parts.iter().sum()
}
