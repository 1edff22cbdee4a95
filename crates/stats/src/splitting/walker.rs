//! One independent estimate: a main path, and a tree of copies for each of its excursions.
//!
//! The main path is an ordinary simulation. While it is among the *common* states, where the guide asks for
//! no copies, its own time counts. When it leaves them, a tree of copies stands in for it until they are back.
//! A copy whose weight is too high for its position is split into several that share the weight. One whose
//! weight is too low plays Russian roulette: it ends, or goes on with a weight that makes up for those that
//! end. Neither changes any expected sum, so the tree is an unbiased estimate of the whole excursion.
//!
//! Each tree is finished, depth first, before the main path goes on. So a rare level needs no longer a warm-up
//! than the common ones do, however long the way up to it is, and few copies are in memory at once.

use super::guide::{Guide, Sample};
use super::path::{Path, Position, Step};
use super::sums::Sums;
use crate::{Generator, Halt, Interrupt};
use rand::{RngExt, SeedableRng};

/// A copy is left alone while its weight is within this factor of what the guide asks for.
const WINDOW: f64 = 2.5;
/// The most copies that one split makes. If more are wanted, they split again.
const MOST_COPIES: f64 = 1024.0;
/// The paths that wait in a tree may together cost as much as this many steps to fork, which bounds the memory.
const MOST_WAITING: u64 = 1 << 19;

/// The work of one walker in one stage.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shift {
    /// It begins no new excursion after so many steps, and gives one up after so many.
    pub(super) steps: u64,
    pub(super) most_steps: u64,
    /// The steps between two samples.
    pub(super) sample_gap: u64,
}

/// What a walker brings back from a stage.
#[derive(Debug, Default)]
pub(super) struct Harvest {
    pub(super) sums: Sums,
    pub(super) samples: Vec<Sample>,
    /// The events, and the work in steps, which includes the forks.
    pub(super) events: u64,
    pub(super) steps: u64,
}

/// A path that has been split, and waits for its copies to finish.
struct Split<P> {
    path: Box<P>,
    /// The weight of each copy, and the copies that are yet to run. The last is the path itself.
    weight: f64,
    left: u32,
}

pub(super) struct Walker<P> {
    main: P,
    /// Paths that have ended, kept for their memory and their random streams. They are large and change
    /// places at every split, so they are boxed.
    spare: Vec<Box<P>>,
    generator: Generator,
}

/// Keeps a walker's books during a stage.
struct Ledger<'a> {
    guide: &'a Guide,
    shift: Shift,
    harvest: Harvest,
    /// The weighted rewards so far.
    rewards: f64,
    /// The samples whose descendants are still running: the place of each, the splits that were waiting when
    /// it was taken, and the rewards until then.
    open: Vec<(usize, usize, f64)>,
    until_sample: u64,
}

impl Ledger<'_> {
    /// Books a step from `level` to `position`. `waiting` is the number of waiting splits, in a tree.
    #[inline(always)]
    fn book(&mut self, level: usize, step: Step, position: &Position, weight: f64, waiting: Option<usize>) {
        let Harvest { sums, samples, events, steps } = &mut self.harvest;
        (*events, *steps) = (*events + 1, *steps + 1);
        sums.hold(level, weight * step.elapsed);
        self.rewards += weight * step.elapsed * self.guide.reward(level);
        sums.arrived += weight * step.arrived as i64 as f64;
        let past_top = (position.level as u64 + step.lost).saturating_sub(self.guide.top() as u64);
        if past_top + step.lost > 0 {
            sums.past_top += weight * past_top.min(step.arrived) as f64;
            sums.lost += weight * step.lost as f64;
        }
        self.until_sample -= 1;
        if self.until_sample == 0 {
            self.until_sample = self.shift.sample_gap;
            self.open.extend(waiting.map(|waiting| (samples.len(), waiting, self.rewards)));
            samples.push(Sample { position: *position, weight, outcome: None });
        }
    }

    /// Gives their outcomes to the samples whose last descendant has ended, with so many splits waiting.
    fn close_samples(&mut self, waiting: usize) {
        while let Some((place, _, before)) = self.open.pop_if(|sample| sample.1 >= waiting) {
            self.harvest.samples[place].outcome = Some(self.rewards - before);
        }
    }

    fn has_steps(&self, limit: u64) -> bool {
        self.harvest.steps < limit
    }
}

impl<P: Path> Walker<P> {
    /// `generator` must be independent of the main path's.
    pub(super) fn new(main: P, generator: Generator) -> Self {
        Self { main, spare: Vec::new(), generator }
    }

    /// Works through one stage.
    pub(super) fn work(
        &mut self,
        guide: &Guide,
        shift: Shift,
        interrupt: &Interrupt,
    ) -> Result<Harvest, Halt> {
        let (harvest, open) = Default::default();
        let ledger =
            &mut Ledger { guide, shift, harvest, rewards: 0.0, open, until_sample: shift.sample_gap };
        let is_common = |position: &Position| guide.copies(position) < WINDOW;
        while ledger.has_steps(shift.steps) && !ledger.harvest.sums.is_cut {
            let is_counted = is_common(self.main.position());
            let is_whole = is_counted || self.explore(ledger, interrupt)?;
            let mut level = self.main.position().level;
            let goes_on = |step, position: &Position| {
                ledger.harvest.sums.main_steps += 1;
                if is_counted {
                    ledger.book(std::mem::replace(&mut level, position.level), step, position, 1.0, None);
                    is_common(position) && ledger.has_steps(shift.steps)
                } else {
                    ledger.harvest.events += 1;
                    ledger.harvest.steps += 1;
                    !is_common(position) && ledger.has_steps(shift.most_steps)
                }
            };
            let is_alive = self.main.follow(goes_on, interrupt)?;
            ledger.harvest.sums.is_cut =
                !(is_whole && is_alive && (is_counted || is_common(self.main.position())));
        }
        self.spare.clear();
        Ok(std::mem::take(&mut ledger.harvest))
    }

    /// Runs the tree of the excursion that the main path has just begun, and tells whether it was finished.
    fn explore(&mut self, ledger: &mut Ledger, interrupt: &Interrupt) -> Result<bool, Halt> {
        let (Self { main, spare, generator }, guide) = (self, ledger.guide);
        let (fork_cost, most_steps) = (main.fork_cost(), ledger.shift.most_steps);
        let (mut path, mut weight) = (fork(main, spare, generator), 1.0);
        let mut waiting: Vec<Split<P>> = Vec::new();
        ledger.harvest.steps += fork_cost;
        while ledger.has_steps(most_steps) {
            let copies = guide.copies(path.position());
            let wanted = weight * copies;
            // A tree that has no room for another split only goes on without it.
            let most = if waiting.len() as u64 * fork_cost < MOST_WAITING { WINDOW } else { f64::INFINITY };
            if wanted >= most {
                let count = wanted.min(MOST_COPIES) as u32;
                waiting.push(Split { path, weight: weight / f64::from(count), left: count });
            } else if copies >= WINDOW && (wanted >= 1.0 / WINDOW || generator.random::<f64>() < wanted) {
                weight = if wanted >= 1.0 / WINDOW { weight } else { copies.recip() };
                let (mut level, window) =
                    (path.position().level, (weight * WINDOW).recip().max(WINDOW)..most / weight);
                let goes_on = |step, position: &Position| {
                    let before = std::mem::replace(&mut level, position.level);
                    ledger.book(before, step, position, weight, Some(waiting.len()));
                    window.contains(&guide.copies(position)) && ledger.has_steps(most_steps)
                };
                if path.follow(goes_on, interrupt)? {
                    continue;
                }
                break;
            } else {
                ledger.close_samples(waiting.len());
                spare.push(path);
            }

            let Some(split) = waiting.last_mut() else { return Ok(true) };
            (weight, split.left) = (split.weight, split.left - 1);
            path = if split.left > 0 {
                ledger.harvest.steps += fork_cost;
                fork(&*split.path, spare, generator)
            } else {
                waiting.pop().expect("it was just there").path
            };
        }
        ledger.close_samples(0);
        Ok(false)
    }
}

/// A fork of a path, in the memory of a spare one if there is any.
fn fork<P: Path>(parent: &P, spare: &mut Vec<Box<P>>, generator: &mut Generator) -> Box<P> {
    let Some(mut path) = spare.pop() else { return Box::new(parent.fork(Generator::from_rng(generator))) };
    path.become_fork_of(parent);
    path
}
