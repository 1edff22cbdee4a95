//! Shares of time far below what a plain run can see, by splitting.
//!
//! A `walker` copies a [`Path`] whenever it comes nearer to a rare level, and lets the copies share its weight.
//! The `guide` says what is nearer. The work goes in *stages*: each learns the guide for the next, which then
//! reaches some levels further. Once the guide reaches the wanted share, the stages are added up until the
//! intervals are narrow enough. Those come from the spread among independent walkers, in `sums`.

mod guide;
mod path;
mod regression;
mod sums;
mod walker;

pub use path::{COORDINATES, Path, Position, Step};

use crate::{Control, Estimate, Halt, Progress, Seed};
use guide::{Guide, Sample};
use rayon::prelude::*;
use sums::{Findings, Sums, relative_width};
use walker::{Harvest, Shift, Walker};

/// The independent walkers.
const WALKERS: usize = 32;
/// The steps of the first stage, and their growth from a stage that got further to the next. After one that
/// did not, they double.
const FIRST_STEPS: f64 = 2e5;
const GROWTH: f64 = 1.5;
/// A walker gives an excursion up at this many times its share of a stage.
const PATIENCE: f64 = 8.0;
/// A stage takes a sample in so many steps, or fewer so as to keep to so many samples.
const SAMPLE_GAP: f64 = 97.0;
const MOST_SAMPLES: f64 = 4e4;
/// The guide takes in a level once its tail has this relative half-width, which takes some three walkers.
const GLIMPSED: f64 = 1.0;
/// The most that the logarithm of the top's rarity grows in one stage. The way up changes with the depth, and
/// the score must keep pace.
const MOST_ADVANCE: f64 = 5.0;
/// Stages whose tops differ by less than this in that logarithm are of the same depth.
const SAME_DEPTH: f64 = 1.5;
/// A capacity up to this many times the last wanted level is followed too, for the sake of its loss.
const CAPACITY_IN_REACH: f64 = 1.5;
/// A wider relative half-width means that a few excursions carry the estimate. It is then likely to be too
/// low, and so is its error.
const WIDEST_TRUSTED: f64 = 0.25;
/// A leap counts as seen once it is expected this many times. Until then, the shares that are less than this
/// many times its own are in doubt.
const FEWEST_LEAPS: f64 = 30.0;
const LEAP_MARGIN: f64 = 10.0;

/// A kind of event that may raise the level by much, and that nothing leads up to. Splitting meets it no more
/// often than the walkers' own paths do.
#[derive(Debug, Clone, Copy)]
pub struct Leap {
    /// How often it comes, per unit of model time.
    pub rate: f64,
    /// The most of all time that its effects could fill.
    pub share: f64,
}

/// What to measure by splitting.
#[derive(Debug, Clone)]
pub struct Descent {
    /// The tails are wanted down to this share of time.
    pub share: f64,
    /// The level that no path passes; at least 1.
    pub highest: usize,
    /// Whether that is a capacity, at which units are lost.
    pub has_loss: bool,
    /// The leaps that the model has.
    pub leaps: Vec<Leap>,
    /// The half-width that each interval is to reach, as a share of its estimate.
    pub precision: f64,
    /// The steps after which no stage is begun.
    pub budget: f64,
    /// The walkers decide their roulette with this family of streams.
    pub seed: Seed,
}

/// A share that splitting has estimated.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rare {
    /// The estimate, on the scale [`Scale::Share`](crate::Scale::Share). It is 0 if nothing was seen.
    pub estimate: Estimate,
    /// Whether enough independent excursions stand behind it for its interval to hold.
    pub is_resolved: bool,
}

/// The result of [`split`].
#[derive(Debug, Clone, PartialEq)]
pub struct RareTails {
    /// The share of time at each level or above, from level 1 to the first at or below the wanted share, or to
    /// the highest.
    pub tails: Vec<Rare>,
    /// The share of the arriving units that are lost, if that was asked for.
    pub loss: Option<Rare>,
    /// Whether the capacity lies so far past the last tail that `loss` is only an upper bound: the loss at some
    /// lower level.
    pub is_loss_a_bound: bool,
    /// The largest half-width among all these, as a share of its estimate.
    pub half_width: f64,
    /// The place of the leap that puts most in doubt, if any does: the run was too short to meet it often.
    pub unseen: Option<usize>,
    /// The events of all stages.
    pub events: u64,
}

/// Measures the tail of a level. `start` gives the path of the walker of this number, in its steady state.
///
/// # Errors
/// The reason for which a path stopped short.
pub fn split<P: Path>(
    start: impl Fn(u64) -> Result<P, Halt> + Sync,
    descent: &Descent,
    control: Control,
) -> Result<RareTails, Halt> {
    let start = |number: u64| Ok(Walker::new(start(number)?, descent.seed.stream(number)));
    let mut walkers: Vec<_> = (0..WALKERS as u64).into_par_iter().map(start).collect::<Result<_, Halt>>()?;
    let (mut guide, mut pool) = (Guide::by_level([0.0]), vec![Sums::default(); WALKERS]);
    let (mut steps, mut spent, mut pooled, mut events) = (FIRST_STEPS.min(descent.budget), 0.0, 0.0, 0);
    // The stages that have been run at the present depth.
    let mut repeats = 0;
    loop {
        let shift = shift(steps, descent.budget - spent);
        let work = |walker: &mut Walker<P>| walker.work(&guide, shift, control.interrupt);
        let harvests: Vec<Harvest> = walkers.par_iter_mut().map(work).collect::<Result<_, _>>()?;
        let taken = harvests.iter().map(|harvest| harvest.steps as f64).sum::<f64>().max(steps);
        pool.iter_mut().zip(&harvests).for_each(|(sums, harvest)| sums.add(&harvest.sums));
        events += harvests.iter().map(|harvest| harvest.events).sum::<u64>();
        (spent, pooled, repeats) = (spent + taken, pooled + taken, repeats + 1);

        let findings = Findings::new(&pool);
        let (result, left) = (descent.read(&findings, events), descent.budget - spent);
        // The first stage at a depth runs on a guide that was learnt at a lesser one, so it only serves to learn.
        let shortfall = (result.half_width / descent.precision).powi(2);
        if (repeats > 1 && shortfall <= 1.0) || left < descent.budget / 20.0 {
            return Ok(result);
        }
        let samples: Vec<Sample> = harvests.into_iter().flat_map(|harvest| harvest.samples).collect();
        let next = Guide::by_level(descent.rarities(&findings, &guide)).with_score(&samples, guide.top());
        let is_deeper = next.rarity(next.top()) > next.rarity(guide.top()) + SAME_DEPTH;
        steps = match repeats {
            _ if is_deeper => GROWTH * steps,
            1 => 2.0 * steps,
            // A fifth more than seems needed spares most runs another stage.
            _ => (pooled * (1.2 * shortfall - 1.0)).clamp(pooled / 2.0, 2.0 * pooled),
        }
        .min(left);
        // What has been pooled is kept if the rest of the budget could not replace it.
        if (is_deeper || repeats == 1 || findings.is_cut) && left > pooled {
            (pool, pooled) = (vec![Sums::default(); WALKERS], 0.0);
            repeats = if is_deeper { 0 } else { repeats };
        }
        guide = next;
        (control.progress)(Progress::measuring(spent / descent.budget, events));
    }
}

/// Each walker's part in a stage of so many steps, with so many `left` in the budget.
fn shift(steps: f64, left: f64) -> Shift {
    let most_steps = (PATIENCE * steps).min(4.0 * left);
    Shift {
        steps: (steps / WALKERS as f64).ceil() as u64,
        most_steps: (most_steps / WALKERS as f64).ceil() as u64,
        sample_gap: SAMPLE_GAP.max(steps / MOST_SAMPLES) as u64 | 1,
    }
}

impl Descent {
    fn follows_to_capacity(&self, findings: &Findings) -> bool {
        self.has_loss && self.highest as f64 <= 1.0 + CAPACITY_IN_REACH * findings.level_at(self.share) as f64
    }

    /// The rarities of the levels that the guide after `old` tells apart.
    fn rarities(&self, findings: &Findings, old: &Guide) -> Vec<f64> {
        let tails = &findings.tails;
        // The last wanted level may move as its estimate improves, so the guide goes a little past it.
        let goal = match self.follows_to_capacity(findings) {
            true => self.highest,
            false => findings.level_at(self.share / 2.0).min(self.highest),
        };
        let seen = tails.iter().rposition(|tail| relative_width(tail) <= GLIMPSED).unwrap_or(0);
        let deepest = old.rarity(old.top()) + MOST_ADVANCE;
        let reach = (findings.level_at((-deepest).exp()) - 1).max(old.top() + 1);
        let known = seen.min(reach).min(goal);
        let mut rarities: Vec<_> = tails[..=known].iter().map(|tail| -tail.mean.ln().min(0.0)).collect();
        rarities[0] = 0.0;
        // A stage that happened to see less than the one before keeps the old steps from there on.
        let offset = rarities[known] - old.rarity(known);
        rarities.extend((known + 1..=old.top()).map(|level| old.rarity(level) + offset));
        rarities
    }

    fn read(&self, findings: &Findings, events: u64) -> RareTails {
        let last = findings.level_at(self.share).min(self.highest);
        // A tail is made of the excursions behind the tails before it, so it is no surer than they are.
        let mut half_width = if findings.is_cut { f64::INFINITY } else { 0.0 };
        let unseen =
            self.leaps.iter().enumerate().filter(|(_, leap)| leap.rate * findings.time < FEWEST_LEAPS);
        let (worst, mut unseen) = (unseen.max_by(|a, b| a.1.share.total_cmp(&b.1.share)), None);
        let mut rare = |estimate: &Estimate| {
            unseen =
                unseen.or(worst.filter(|(_, leap)| estimate.mean < LEAP_MARGIN * leap.share).map(|it| it.0));
            half_width =
                half_width.max(if unseen.is_some() { f64::INFINITY } else { relative_width(estimate) });
            Rare { estimate: *estimate, is_resolved: half_width <= WIDEST_TRUSTED }
        };
        let tails = findings.tails[1..=last].iter().map(&mut rare).collect();
        let is_loss_a_bound = self.has_loss && !self.follows_to_capacity(findings);
        let loss =
            self.has_loss.then(|| rare(if is_loss_a_bound { &findings.past_top } else { &findings.loss }));
        RareTails { tails, loss, is_loss_a_bound, half_width, unseen, events }
    }
}
