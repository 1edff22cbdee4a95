//! A block of steps with their times.

use super::{
    cell::{Move, Step},
    gaps,
    table::{BLOCK, Block, Table},
    transitions::Transitions,
};
use crate::{
    timed::{Clock, Timebase},
    vectors::INSTRUCTIONS,
};
use fearless_simd::dispatch;
use rand::RngExt;
use spikewalk_stats::Generator;
use std::hint::select_unpredictable;

/// Each array has room for one more step, which never comes.
pub(super) struct Ticks {
    pub(super) steps: [Step; BLOCK + 1],
    pub(super) moves: [Move; BLOCK + 1],
    /// Readings of the clock.
    pub(super) times: [f64; BLOCK + 1],
    pub(super) count: usize,
    /// The first that has not been taken.
    pub(super) next: usize,
}

impl Ticks {
    pub(super) fn new() -> Self {
        let steps = [Step::default(); BLOCK + 1];
        Self { steps, moves: [Move::default(); BLOCK + 1], times: [0.0; BLOCK + 1], count: 0, next: 0 }
    }

    pub(super) fn is_used_up(&self) -> bool {
        self.next == self.count
    }

    /// The next step and its time.
    pub(super) fn peek(&self) -> (f64, Step) {
        (self.times[self.next], self.steps[self.next])
    }

    /// The time of the last step.
    pub(super) fn last(&self) -> f64 {
        self.times[self.count - 1]
    }

    /// Draws the steps from now on: a block of them, or about as many as come before `end`.
    pub(super) fn refill(
        &mut self,
        (table, gap): (&Table, &mut usize),
        block: &mut Block,
        clock: &mut Clock,
        timebase: &Timebase,
        end: f64,
    ) {
        let (now, start, mean_gap) = (clock.now, clock.time(timebase), timebase.scale / table.total_rate());
        let generator = &mut clock.generator;
        let drawn = table.draw(((end - now) / mean_gap + 4.0) as u64, block, gap, generator).as_slice();
        (self.next, self.count) = (0, drawn.len());
        self.steps[..self.count].copy_from_slice(drawn);
        gaps::fill(&mut self.times[..self.count], now, mean_gap, &mut block.bytes, generator);
        self.times[self.count] = f64::INFINITY;
        if !table.transitions.varying.is_empty() {
            self.thin(&table.transitions, |time| start + (time - now) / timebase.scale, generator);
        }
        let outside = table.transitions.first_own_cell();
        dispatch!(*INSTRUCTIONS, _simd => self.find_moves(outside));
    }

    #[inline(always)]
    fn find_moves(&mut self, outside: usize) {
        for (to, step) in self.moves.iter_mut().zip(&self.steps[..self.count]) {
            *to = step.as_move(outside);
        }
    }

    /// Lewis and Shedler's thinning (1979): a stream whose rate varies ticks at its peak rate, and each
    /// tick counts with the share of that rate which holds at its time.
    fn thin(
        &mut self,
        transitions: &Transitions,
        model_time: impl Fn(f64) -> f64,
        generator: &mut Generator,
    ) {
        let (mut places, mut count) = ([0; BLOCK], 0);
        for (place, step) in self.steps[..self.count].iter().enumerate() {
            places[count % BLOCK] = place as u16;
            count += usize::from(step.is_thinned());
        }
        for place in places[..count].iter().map(|&place| usize::from(place)) {
            let stream = &transitions.varying[self.steps[place].number()];
            let rate = stream.timing.rate_at(model_time(self.times[place])).unwrap_or(stream.peak);
            let counts = rate >= stream.peak || generator.random::<f64>() * stream.peak < rate;
            self.steps[place] = select_unpredictable(counts, stream.step, transitions.idle());
        }
    }
}
