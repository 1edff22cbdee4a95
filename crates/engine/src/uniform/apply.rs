//! Applies steps that need no time.

use super::bounded::{CheckedStep, Index, Potentials, Steps};
use crate::{
    averages::add_count,
    memory,
    signal::{Change, Rules, Sender, State},
};
use rand::{Rng, RngExt};
use rand_distr::{Beta, Poisson};
use spikewalk_stats::Generator;

/// With more potentials than stay in the second-level cache, each is fetched so many steps ahead.
const CACHED_POTENTIALS: usize = 1 << 15;
const AHEAD: usize = 24;
/// The steps whose random bits are drawn together.
const LUCKY_STEPS: usize = 1024;
/// No stretch has more steps than this, which would take a century.
pub(super) const MOST_STEPS: f64 = 1e18;

/// The number of steps in a time in which their mean number is `mean`.
pub(super) fn count_steps(mean: f64, generator: &mut Generator) -> u64 {
    Poisson::new(mean.min(MOST_STEPS)).map_or(0, |law| generator.sample(law) as u64)
}

/// The share of a time that has passed at the last of `taken` steps, if `left` more fall within it. Given
/// their number the steps' times are uniform, and an order statistic of those has a beta law.
pub(super) fn share_passed(taken: u64, left: u64, generator: &mut Generator) -> f64 {
    Beta::new(taken as f64, left as f64 + 1.0).map_or(0.0, |law| generator.sample(law))
}

/// Applies steps to the potentials, and returns how many of them were events.
#[inline(never)]
pub(super) fn apply<R: Rules>(
    steps: Steps<'_>,
    rules: &R,
    potentials: &mut [i64],
    generator: &mut Generator,
    counts: &mut [f64],
) -> u64 {
    let is_big = potentials.len() > CACHED_POTENTIALS;
    steps.apply_to(potentials, |potentials, steps| {
        let mut state = Untimed { potentials, generator, counts, luck: 0 };
        if !R::NEEDS_LUCK {
            return state.take_all(steps, &[], is_big, rules);
        }
        // Random bytes are cheaper in bulk.
        let (mut luck, mut events) = ([0; LUCKY_STEPS], 0);
        for steps in steps.chunks(LUCKY_STEPS) {
            state.generator.fill_bytes(&mut luck[..steps.len()]);
            events += state.take_all(steps, &luck, is_big, rules);
        }
        events
    })
}

/// Potentials whose changes have no time, and start no clock.
pub(super) struct Untimed<'a, 'id> {
    pub(super) potentials: Potentials<'a, 'id>,
    pub(super) generator: &'a mut Generator,
    /// The channels that count, if they are wanted.
    pub(super) counts: &'a mut [f64],
    /// The present step's [`State::luck`].
    pub(super) luck: u8,
}

impl<'id> Untimed<'_, 'id> {
    /// Takes steps, each with its byte of `luck` if the rules need one, and returns how many were events.
    #[inline(always)]
    fn take_all<R: Rules>(
        &mut self,
        steps: &[CheckedStep<'id>],
        luck: &[u8],
        is_big: bool,
        rules: &R,
    ) -> u64 {
        let mut events = 0;
        if is_big {
            for (place, step) in steps.iter().enumerate() {
                let later = steps.get(place + AHEAD).unwrap_or(step);
                memory::prefetch(self.potentials.get(later.source()));
                memory::prefetch(self.potentials.get(later.signal().target));
                events += self.take(step, if R::NEEDS_LUCK { luck[place] } else { 0 }, rules);
            }
        } else if R::NEEDS_LUCK {
            steps.iter().zip(luck).for_each(|(step, &luck)| events += self.take(step, luck, rules));
        } else {
            let mut take = |step| events += self.take(step, 0, rules);
            let (fours, rest) = steps.as_chunks::<4>();
            fours.iter().for_each(|four| four.iter().for_each(&mut take));
            rest.iter().for_each(take);
        }
        events
    }

    /// Takes a step, and returns 1 if its source fired and 0 if not.
    #[inline(always)]
    fn take(&mut self, step: &CheckedStep<'id>, luck: u8, rules: &impl Rules) -> u64 {
        self.luck = luck;
        let signal = step.signal();
        let sent = rules.tick(self, step.source());
        rules.deliver(self, Sender(step.source().into()), signal, sent);
        sent.into()
    }
}

impl<'id> State for Untimed<'_, 'id> {
    type Index = Index<'id>;

    #[inline(always)]
    fn index(&self, neuron: usize) -> Index<'id> {
        self.potentials.index(neuron)
    }

    #[inline(always)]
    fn potential(&self, neuron: Index<'id>) -> i64 {
        *self.potentials.get(neuron)
    }

    #[inline(always)]
    fn set(&mut self, neuron: Index<'id>, potential: i64, _: Change) {
        self.potentials.set(neuron, potential);
    }

    #[inline(always)]
    fn add_to_total(&mut self, cell: Index<'id>, units: i64) {
        self.potentials.set(cell, self.potential(cell) + units);
    }

    #[inline(always)]
    fn count(&mut self, place: usize, amount: i64) {
        add_count(self.counts, place, amount);
    }

    #[inline(always)]
    fn luck(&mut self) -> u8 {
        self.luck
    }

    #[inline(always)]
    fn generator(&mut self) -> &mut Generator {
        self.generator
    }
}
