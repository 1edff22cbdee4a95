//! Tests of many claimed means at once, which find an error that is too small to show in any one of them.
//!
//! Both tests give every claim a weight that does not depend on the data. A weight taken from a
//! channel's own spread would favour the channels that came out low, and over many channels that
//! slight preference adds up to a false alarm.

use crate::{Estimate, Measurement};
use rayon::prelude::*;

/// A pooled sum leaves out this share of each replica, from its start. A sum over many channels is
/// so precise that it shows traces of the initial state that are harmless in any one channel.
const EARLY_SHARE: f64 = 0.25;
/// The test of scattered errors can leave out less. It ignores what all channels share, which is most of
/// that trace, and the rest enters it only squared.
const EARLY_SHARE_IF_SQUARED: f64 = 0.125;
/// The test of scattered errors cuts a run into about this many segments. More would add little power,
/// and its work grows with their square.
const SEGMENTS: usize = 32;
/// Where the noise lies in fewer directions than this, its skew does not average out, and the test of
/// scattered errors would not keep its level. Pooling gains little there in any case.
const FEWEST_DIRECTIONS: f64 = 4.0;
/// The channels that are worked on at a time, so that all segments of them fit the cache.
const BLOCK: usize = 512;

/// Errors of either sign that many claims have.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ScatteredError {
    /// The root mean square of the claims' errors about their mean, with the simulation's own noise taken out.
    pub size: f64,
    /// The evidence for it, as a normal deviate. Only a high value counts.
    pub deviation: f64,
}

/// One replica's batch: its length in model time, and its means of all channels.
type Batch<'a> = (f64, &'a [f32]);

/// Consecutive batches that are averaged together.
struct Segment<'a> {
    /// Segments of different strands are independent.
    strand: usize,
    batches: Vec<Batch<'a>>,
}

impl Measurement {
    /// The batches of each replica after the first `early_share` of them.
    fn late_batches(&self, early_share: f64) -> Vec<Vec<Batch<'_>>> {
        let (series, mut start) = (&self.series, 0.0);
        let is_early = |batch: &&crate::series::Batch| {
            start += batch.span;
            start - batch.span / 2.0 < early_share * self.time
        };
        let late: Vec<_> = series.batches.iter().skip_while(is_early).collect();
        let of_replica =
            |replica| late.iter().map(|batch| (batch.span, series.means(batch, replica))).collect();
        (0..series.replicas).map(of_replica).collect()
    }

    /// A weighted sum of channels, like [`Measurement::combination`], but without the early part of the
    /// run. The sum's own batch means give its error, so all correlations are allowed for.
    pub fn late_combination(&self, terms: &[(usize, f64)]) -> Estimate {
        let late = self.late_batches(EARLY_SHARE);
        let time: f64 = late[0].iter().map(|(span, _)| span).sum();
        let integral = |(span, means): &Batch| {
            span * terms.iter().map(|&(at, weight)| weight * f64::from(means[at])).sum::<f64>()
        };
        let mean = late.iter().flatten().map(integral).sum::<f64>() / (time * late.len() as f64);
        let whole = self.combination(terms);
        Estimate { mean, error: whole.error * (self.time / time).sqrt(), ..whole }
    }

    /// Tests claims of the form (channel, mean) for errors of either sign. `None` if the run has too few
    /// independent parts, or its noise too few directions.
    ///
    /// Take the vector of deviations from the claims in each segment of the run. If the claims are true,
    /// the inner product of two independent segments' vectors has the mean 0, whatever their law.
    /// Otherwise its mean is the sum of the squared errors. This is the U-statistic of Chen and Qin (2010).
    pub fn scattered_error(&self, claims: &[(usize, f64)]) -> Option<ScatteredError> {
        let segments = segments(self.late_batches(EARLY_SHARE_IF_SQUARED));
        let independent = |a: usize, b: usize| segments[a].strand != segments[b].strand;
        // An error no larger than what a channel's own interval allows for is no evidence.
        let allowed = claims
            .iter()
            .map(|&(channel, _)| self.bias(channel).hypot(self.estimate(channel).episode).powi(2))
            .sum();
        let (excess, deviation) = product_test(&inner_products(&segments, claims), independent, allowed)?;
        Some(ScatteredError { size: ((excess + allowed).max(0.0) / claims.len() as f64).sqrt(), deviation })
    }
}

/// Cuts the replicas' batches into about [`SEGMENTS`] segments.
fn segments(mut replicas: Vec<Vec<Batch<'_>>>) -> Vec<Segment<'_>> {
    if let [only] = &replicas[..] {
        // The two ends of a lone replica are as good as independent, once a gap is left between them.
        let end = only.len() * 7 / 16;
        replicas = vec![only[..end].to_vec(), only[only.len() - end..].to_vec()];
    }
    let strands = replicas.len().min(SEGMENTS);
    let mut segments = Vec::new();
    for strand in 0..strands {
        let batches: Vec<_> = replicas.iter().skip(strand).step_by(strands).flatten().copied().collect();
        let pieces = (SEGMENTS / strands).min(batches.len());
        segments.extend((0..pieces).map(|piece| {
            let range = piece * batches.len() / pieces..(piece + 1) * batches.len() / pieces;
            Segment { strand, batches: batches[range].to_vec() }
        }));
    }
    segments
}

/// The inner product of every two segments' deviations from the claims, as a symmetric matrix.
///
/// Each segment's mean deviation is taken out. That direction is the noisiest and the most skewed in a net
/// whose neurons excite each other, and [`Measurement::late_combination`] tests it better.
fn inner_products(segments: &[Segment], claims: &[(usize, f64)]) -> Vec<Vec<f64>> {
    let count = segments.len();
    let of_block = |block: &[(usize, f64)]| {
        let deviations = |segment: &Segment| {
            let mut sums = vec![0.0; block.len()];
            let time: f64 = segment.batches.iter().map(|(span, _)| span).sum();
            for (span, means) in &segment.batches {
                let weight = span / time;
                sums.iter_mut()
                    .zip(block)
                    .for_each(|(sum, &(at, claim))| *sum += weight * (f64::from(means[at]) - claim));
            }
            sums
        };
        let vectors: Vec<_> = segments.iter().map(deviations).collect();
        let products = (0..count).flat_map(|a| (0..=a).map(move |b| (a, b)));
        let products: Vec<_> = products.map(|(a, b)| dot(&vectors[a], &vectors[b])).collect();
        (products, vectors.iter().map(|vector| vector.iter().sum()).collect::<Vec<f64>>())
    };
    // The blocks are added in order, so the threads change no digit.
    let blocks: Vec<_> = claims.par_chunks(BLOCK).map(of_block).collect();
    let totals: Vec<f64> = (0..count).map(|a| blocks.iter().map(|(_, sums)| sums[a]).sum()).collect();
    let entry = |high: usize, low: usize| {
        let product: f64 = blocks.iter().map(|(products, _)| products[high * (high + 1) / 2 + low]).sum();
        product - totals[high] * totals[low] / claims.len() as f64
    };
    (0..count).map(|a| (0..count).map(|b| entry(a.max(b), a.min(b))).collect()).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// By how much the mean of the independent `products` exceeds `allowed`, and the normal deviate of that.
///
/// The products' sum over its own root sum of squares, T, has the variance 1. Its law is that of a sum of
/// χ² variables, one for each direction in which the channels vary, so it is the more skewed the fewer
/// directions matter. The test takes it for (χ²_ν − ν)/√(2ν), with a ν that errs on the low side, and
/// turns that into a normal deviate by Wilson and Hilferty's cube root.
fn product_test(
    products: &[Vec<f64>],
    independent: impl Fn(usize, usize) -> bool,
    allowed: f64,
) -> Option<(f64, f64)> {
    let count = products.len();
    let pairs =
        || (0..count).flat_map(|a| (0..count).map(move |b| (a, b))).filter(|&(a, b)| independent(a, b));
    let squares: f64 = pairs().map(|(a, b)| products[a][b].powi(2)).sum();
    let total: f64 = pairs().map(|(a, b)| products[a][b]).sum();
    let pair_count = pairs().count() as f64;
    let excess = total / pair_count - allowed;
    let t = excess * pair_count / (2.0 * squares).sqrt();

    let directions = directions(products, independent);
    let spread = 2.0 / (9.0 * directions);
    let deviation = ((1.0 + t * (2.0 / directions).sqrt()).cbrt() - (1.0 - spread)) / spread.sqrt();
    (deviation.is_finite() && directions >= FEWEST_DIRECTIONS).then_some((excess, deviation))
}

/// A cautious count of the directions in which the noise is as strong as in its strongest.
///
/// For the eigenvalues λ of the noise's covariance that count is Σλ²/max λ², which is at least Σλ²/√(Σλ⁴).
/// The mean square of the products estimates Σλ², and the mean of their product around a cycle of four
/// different segments estimates Σλ⁴.
fn directions(products: &[Vec<f64>], independent: impl Fn(usize, usize) -> bool) -> f64 {
    // With the segments' common mean taken out, the products show the noise alone.
    let count = products.len();
    let mean = |a: usize| {
        let others = || (0..count).filter(|&b| independent(a, b));
        others().map(|b| products[a][b]).sum::<f64>() / others().count() as f64
    };
    let means: Vec<f64> = (0..count).map(mean).collect();
    let grand = means.iter().sum::<f64>() / count as f64;
    // The sum of the squares of a matrix's entries, and that of their products around all cycles of four.
    let sums = |entry: &dyn Fn(usize, usize) -> f64| {
        let row = |a| (0..count).map(|b| if independent(a, b) { entry(a, b) } else { 0.0 }).collect();
        let rows: Vec<Vec<f64>> = (0..count).map(row).collect();
        let cycles = |(a, c): (usize, usize)| {
            let paths = || rows[a].iter().zip(&rows[c]).map(|(first, second)| first * second);
            paths().sum::<f64>().powi(2) - paths().map(|path| path * path).sum::<f64>()
        };
        let corners = (0..count).flat_map(|a| (0..a).map(move |c| (a, c)));
        (rows.iter().map(|row| dot(row, row)).sum::<f64>(), 2.0 * corners.map(cycles).sum::<f64>())
    };
    let (squares, around) = sums(&|a, b| products[a][b] - means[a] - means[b] + grand);
    let (pairs, cycles) = sums(&|_, _| 1.0);
    // Three standard errors of this ratio are added to it; each cycle is counted in 8 ways.
    let ratio = (around / cycles / (squares / pairs).powi(2)).max(0.0) + 3.0 * (8.0 / cycles).sqrt();
    ratio.sqrt().recip().max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;
    use rand::RngExt;

    /// The deviate for 8 replicas of 4 batches, whose skewed noise has a part that the channels share unequally.
    fn deviate(channels: usize, shared: f32, error: f64, seed: u64) -> f64 {
        let mut generator = Seed::new(seed, 0).stream(0);
        let mut noise = || -generator.random::<f32>().max(1e-9).ln() - 1.0;
        let mut batch = |_| {
            let common = shared * noise();
            (0..channels).map(|at| (at % 3) as f32 * common + noise()).collect::<Vec<_>>()
        };
        let batches: Vec<_> = (0..32).map(&mut batch).collect();
        let segments = segments(
            batches.chunks(4).map(|own| own.iter().map(|means| (1.0, &means[..])).collect()).collect(),
        );
        let claims: Vec<_> = (0..channels).map(|at| (at, if at % 2 == 0 { error } else { -error })).collect();
        let independent = |a: usize, b: usize| segments[a].strand != segments[b].strand;
        product_test(&inner_products(&segments, &claims), independent, 0.0).map_or(0.0, |test| test.1)
    }

    #[test]
    fn true_claims_keep_the_level_however_the_channels_are_correlated() {
        for shared in [0.0, 0.1, 0.15, 0.2, 0.5] {
            // The normal law exceeds 2.33 in 4 of 400 draws.
            let alarms = (0..400).filter(|&seed| deviate(100, shared, 0.0, seed) > 2.33).count();
            assert!(alarms <= 10, "{alarms} alarms at {shared}");
        }
    }

    #[test]
    fn errors_of_one_standard_error_and_either_sign_are_found() {
        assert!((0..20).all(|seed| deviate(1000, 0.0, 32f64.sqrt().recip(), seed) > 4.0));
    }
}
