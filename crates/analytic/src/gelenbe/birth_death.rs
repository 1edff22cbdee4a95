//! The M/M/c/K queue: a neuron whose signals are Poisson and move one unit each, with any number of servers
//! and any capacity. It is exact for such a neuron, and the basis of the approximation for others.

use super::response::{Rates, SATURATION};
use crate::vector::add;
use spikewalk_model::gelenbe::Servers;

/// Levels that are this much less likely than the likeliest are left out.
const NEGLIGIBLE: f64 = 1e-305;
/// The most levels that are listed on either side of the likeliest. A Poisson law of mean [`FAR`] needs fewer.
const MAX_LISTED: usize = 1 << 22;
/// A law that peaks above this level has no mass at any level that a request can name.
const FAR: f64 = (1u64 << 33) as f64;

/// The queue, in which π(k)/π(k − 1) = λ⁺/(r·min(k, servers) + λ⁻).
#[derive(Debug, Clone, Copy)]
pub(super) struct BirthDeath {
    pub(super) rates: Rates,
    pub(super) servers: Servers,
    pub(super) capacity: Option<u32>,
}

/// The law of its potential: listed while some server is idle, and geometric from there on.
#[derive(Debug, Clone)]
pub(super) struct Levels {
    /// The lowest level that is listed.
    first: f64,
    listed: Vec<f64>,
    all_busy: Option<Run>,
    /// The relative error from cutting the list short: 1 if that was needed, and otherwise 0.
    pub(super) error: f64,
}

/// Consecutive levels whose probabilities form a geometric series.
#[derive(Debug, Clone, Copy)]
struct Run {
    first: f64,
    /// The number of levels, which may be infinite.
    length: f64,
    ratio: f64,
    /// The probability of the likeliest: the first level, or the last if `ratio` is above 1.
    peak: f64,
}

impl BirthDeath {
    /// The long-run law; `None` if the potential grows without bound.
    pub(super) fn law(&self) -> Option<Levels> {
        let Rates { firing, raising, lowering } = self.rates;
        let certainly = |level| Some(Levels { first: level, listed: vec![1.0], all_busy: None, error: 0.0 });
        if raising == 0.0 {
            return certainly(0.0);
        }
        let capacity = self.capacity.map_or(f64::INFINITY, f64::from);
        let servers = if firing > 0.0 { self.servers.count().min(capacity) } else { 1.0 };
        let step_to = |level: f64| raising / (level * firing + lowering);
        let ratio = step_to(servers);
        if self.capacity.is_none() && ratio >= SATURATION {
            return None;
        }
        let balance = ((raising - lowering) / firing).max(0.0).min(servers - 1.0);
        if balance > FAR {
            return certainly(balance);
        }

        // Working outwards from the likeliest level, no weight overflows.
        let (mode, mut listed) = (balance.floor(), vec![1.0]);
        let goes_on =
            |listed: &[f64], most: usize| listed[listed.len() - 1] > NEGLIGIBLE && listed.len() < most;
        let (mut first, mut last) = (mode, mode);
        while first > 0.0 && goes_on(&listed, MAX_LISTED) {
            listed.push(listed[listed.len() - 1] / step_to(first));
            first -= 1.0;
        }
        listed.reverse();
        while last < servers - 1.0 && goes_on(&listed, 2 * MAX_LISTED) {
            last += 1.0;
            listed.push(listed[listed.len() - 1] * step_to(last));
        }
        let is_cut = listed.len() >= 2 * MAX_LISTED || mode - first + 1.0 >= MAX_LISTED as f64;

        let length = capacity - servers + 1.0;
        let (scale, peak) = if ratio > 1.0 {
            (ratio.recip().powf(length), 1.0)
        } else {
            (1.0, listed[listed.len() - 1] * ratio)
        };
        let mut all_busy = (last == servers - 1.0).then_some(Run { first: servers, length, ratio, peak });
        let total = scale * listed.iter().sum::<f64>() + all_busy.map_or(0.0, |run| run.at_least(0.0));
        listed.iter_mut().for_each(|weight| *weight *= scale / total);
        all_busy.iter_mut().for_each(|run| run.peak /= total);
        Some(Levels { first, listed, all_busy, error: if is_cut { 1.0 } else { 0.0 } })
    }
}

impl Levels {
    fn listed(&self) -> impl Iterator<Item = (f64, f64)> {
        self.listed.iter().enumerate().map(|(place, &probability)| (self.first + place as f64, probability))
    }

    /// P(k ≥ level).
    pub(super) fn at_least(&self, level: u32) -> f64 {
        let level = f64::from(level);
        let listed: f64 = self.listed().filter(|entry| entry.0 >= level).map(|entry| entry.1).sum();
        (listed + self.all_busy.map_or(0.0, |run| run.at_least(level))).min(1.0)
    }

    /// The mean potential.
    pub(super) fn mean(&self) -> f64 {
        self.listed_mean() + self.all_busy.map_or(0.0, Run::moment)
    }

    /// The mean number of busy servers.
    pub(super) fn busy(&self) -> f64 {
        self.listed_mean() + self.all_busy.map_or(0.0, |run| run.first * run.at_least(0.0))
    }

    fn listed_mean(&self) -> f64 {
        self.listed().map(|(level, probability)| level * probability).sum()
    }

    /// The multiplications that [`convolve`](Self::convolve) takes for each level.
    pub(super) fn cost(&self) -> usize {
        self.listed.len() + 16
    }

    /// The law of the sum of this potential and an independent one, as far as the `other`'s law is given.
    /// The queue must have no capacity.
    pub(super) fn convolve(&self, other: &[f64]) -> Vec<f64> {
        let mut sum = vec![0.0; other.len()];
        let support =
            &other[..other.iter().rposition(|&probability| probability > 0.0).map_or(0, |at| at + 1)];
        for (level, probability) in self.listed().take_while(|entry| entry.0 < other.len() as f64) {
            add(&mut sum[level as usize..], probability, support);
        }
        if let Some(Run { first, ratio, peak, .. }) = self.all_busy {
            let mut carried = 0.0;
            for (sum, other) in sum.iter_mut().skip(first as usize).zip(other) {
                carried = flushed(ratio * carried + peak * other);
                *sum += carried;
            }
        }
        sum.iter_mut().for_each(|probability| *probability = flushed(*probability));
        sum
    }
}

/// Rounds a negligible probability to 0, because arithmetic with subnormal numbers is very slow.
fn flushed(probability: f64) -> f64 {
    if probability < NEGLIGIBLE { 0.0 } else { probability }
}

impl Run {
    /// The probability of its levels from this one on.
    fn at_least(self, level: f64) -> f64 {
        let skipped = (level - self.first).max(0.0);
        let (sum, _) = geometric_sums(self.ratio.min(self.ratio.recip()), self.length - skipped);
        self.peak * sum * self.ratio.min(1.0).powf(skipped)
    }

    /// What its levels add to the mean.
    fn moment(self) -> f64 {
        let (sum, moment) = geometric_sums(self.ratio.min(self.ratio.recip()), self.length);
        let last = self.first + self.length - 1.0;
        self.peak * if self.ratio > 1.0 { last * sum - moment } else { self.first * sum + moment }
    }
}

/// The sums of ratio^j and of j·ratio^j over j from 0 to below `count`, by doubling: no step subtracts.
fn geometric_sums(ratio: f64, count: f64) -> (f64, f64) {
    if count < 1.0 {
        return (0.0, 0.0);
    }
    if count.is_infinite() {
        return (1.0 / (1.0 - ratio), ratio / (1.0 - ratio).powi(2));
    }
    let (count, mut sum, mut moment, mut terms) = (count as u64, 1.0, 0.0, 1.0);
    for bit in (0..count.ilog2()).rev() {
        let power = ratio.powf(terms);
        moment += power * (moment + terms * sum);
        (sum, terms) = (sum + power * sum, 2.0 * terms);
        if count >> bit & 1 == 1 {
            let power = power * power;
            (sum, moment, terms) = (sum + power, moment + terms * power, terms + 1.0);
        }
    }
    (sum, moment)
}
