//! The importance function: how many copies of a path there should be at each position.
//!
//! The guide is learnt from the stage before, and decides only where the work goes. A poor one widens the
//! intervals, and moves no estimate's mean.
//!
//! The level alone is often a poor guide. An overflow behind a bottleneck begins with a long queue upstream,
//! while the level is still low. So a regression finds the *score* of a position: the logarithm of the time
//! that its descendants go on to spend at rare levels. Copies are spread evenly over the scores, and a share
//! of them over the levels too, in case the score has missed a way up.

use super::path::{COORDINATES, Position};
use super::regression::Regression;

/// The copies that the level alone asks for, as a share of those that it would get without a score.
const LEVEL_SHARE: f64 = 0.25;
/// The scores are cut into bins of this width, and into no more than so many.
const BIN_WIDTH: f64 = 0.125;
const MOST_BINS: usize = 1 << 13;
/// The share of steps at a score or above is trusted if it rests on this many samples.
const FEWEST_SAMPLES: usize = 30;
/// The terms of the score for each coordinate.
const TERMS: usize = 4;

/// A position that a path passed.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sample {
    pub(super) position: Position,
    pub(super) weight: f64,
    /// The weighted [rewards](Guide::reward) of the path and its descendants, until they were back among the
    /// common states. `None` for a position that is itself common.
    pub(super) outcome: Option<f64>,
}

/// What the guide knows of one level.
#[derive(Debug, Clone, Copy)]
struct Level {
    /// Minus the logarithm of the share of time at this level or above.
    rarity: f64,
    /// The reciprocal of that share.
    copies: f64,
}

#[derive(Debug, Clone)]
pub(super) struct Guide {
    /// From level 0 to the *top*, which stands for all above it.
    levels: Vec<Level>,
    score: Option<Score>,
}

#[derive(Debug, Clone)]
struct Score {
    /// The coefficient of the level's rarity.
    slope: f64,
    /// For each coordinate in use: the highest value that the regression saw, and the coefficients of its terms.
    coordinates: Vec<(f64, [f64; TERMS])>,
    /// The score at which the first bin begins, and the copies for each bin.
    lowest: f64,
    copies: Vec<f64>,
}

/// The terms of a coordinate `x`. Its worth may level off, may depend on how far the level has come, and
/// may lie in its being 0, as for a neuron that inhibits.
#[inline(always)]
fn terms(x: f64, rarity: f64) -> [f64; TERMS] {
    [x, x * x, x * rarity, if x < 1.0 { x } else { 1.0 }]
}

impl Score {
    #[inline(always)]
    fn of(&self, position: &Position, rarity: f64) -> f64 {
        let mut score = self.slope * rarity;
        for (&x, (highest, beta)) in position.coordinates.iter().zip(&self.coordinates) {
            let terms = terms(if f64::from(x) < *highest { x.into() } else { *highest }, rarity);
            score += (beta[0] * terms[0] + beta[1] * terms[1]) + (beta[2] * terms[2] + beta[3] * terms[3]);
        }
        score
    }

    #[inline(always)]
    fn bin(&self, score: f64) -> usize {
        (((score - self.lowest) / BIN_WIDTH) as u32 as usize).min(self.copies.len() - 1)
    }
}

impl Guide {
    /// A guide by the level alone, from the rarities of the levels from 0 to its top.
    pub(super) fn by_level(rarities: impl IntoIterator<Item = f64>) -> Self {
        let levels = rarities.into_iter().map(|rarity| Level { rarity, copies: rarity.exp() });
        Self { levels: levels.collect(), score: None }
    }

    /// The level above which it does not tell levels apart.
    pub(super) fn top(&self) -> usize {
        self.levels.len() - 1
    }

    #[inline(always)]
    fn level(&self, level: usize) -> Level {
        self.levels[level.min(self.top())]
    }

    pub(super) fn rarity(&self, level: usize) -> f64 {
        self.level(level).rarity
    }

    /// What a unit of time at a level is worth. Each tenfold of rarity gets about as much in all, and the
    /// rarer ones somewhat more, as they are the harder to measure.
    #[inline(always)]
    pub(super) fn reward(&self, level: usize) -> f64 {
        self.level(level).rarity * self.level(level).copies
    }

    /// The copies that a path of weight 1 should have become at a position.
    #[inline(always)]
    pub(super) fn copies(&self, position: &Position) -> f64 {
        let Level { rarity, copies } = self.level(position.level);
        let Some(score) = &self.score else { return copies };
        let by_score = score.copies[score.bin(score.of(position, rarity))];
        if by_score > LEVEL_SHARE * copies { by_score } else { LEVEL_SHARE * copies }
    }

    /// Adds a score, which is learnt from the samples of a stage whose guide had the top `sampled_top`.
    pub(super) fn with_score(mut self, samples: &[Sample], sampled_top: usize) -> Self {
        self.score = self.fit(samples, sampled_top).map(|score| self.spread(score, samples));
        self
    }

    fn fit(&self, samples: &[Sample], sampled_top: usize) -> Option<Score> {
        // Above the old top the rewards were flat, so those samples say nothing of the way further up.
        let rare = samples.iter().filter(|sample| sample.position.level <= sampled_top);
        let rare = rare.filter_map(|sample| Some((sample, sample.outcome?)));
        let mut highest = [0.0_f32; COORDINATES];
        for (sample, _) in rare.clone() {
            highest.iter_mut().zip(sample.position.coordinates).for_each(|(most, x)| *most = most.max(x));
        }
        let used = 1 + highest.iter().rposition(|&most| most > 0.0)?;

        let mut data = Regression::default();
        for (Sample { position, weight, .. }, outcome) in rare {
            let rarity = self.rarity(position.level);
            data.features.extend([1.0, rarity]);
            data.features.extend(position.coordinates[..used].iter().flat_map(|&x| terms(x.into(), rarity)));
            data.weights.push(*weight);
            data.outcomes.push(outcome);
        }
        let mut prior = vec![0.0; 2 + TERMS * used];
        prior[1] = 1.0;
        let beta = data.fit(&prior)?;
        let coordinates = highest.map(f64::from).into_iter().zip(beta[2..].as_chunks().0.iter().copied());
        Some(Score { slope: beta[1], coordinates: coordinates.collect(), lowest: 0.0, copies: Vec::new() })
    }

    /// Gives each bin of scores the reciprocal of the share of steps that are in it or above, so that each
    /// tenfold of rarity gets the same work. Past the samples, the score is taken at its word.
    fn spread(&self, mut score: Score, samples: &[Sample]) -> Score {
        let of = |sample: &Sample| score.of(&sample.position, self.rarity(sample.position.level));
        let mut scored: Vec<_> = samples.iter().map(|sample| (of(sample), sample.weight)).collect();
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut total = 0.0;
        for (_, weight) in &mut scored {
            total += *weight;
            *weight = total;
        }
        // All below the median score is one bin.
        score.lowest = scored[scored.partition_point(|&(_, above)| above < total / 2.0)].0;
        let (most, mut copies) = (self.level(self.top()).copies, 1.0);
        score.copies.push(copies);
        while copies < most && score.copies.len() < MOST_BINS {
            let edge = score.lowest + BIN_WIDTH * score.copies.len() as f64;
            copies = match scored.partition_point(|&(score, _)| score >= edge) {
                count @ FEWEST_SAMPLES.. => total / scored[count - 1].1,
                _ => copies * BIN_WIDTH.exp(),
            };
            score.copies.push(copies.min(most));
        }
        score
    }
}
