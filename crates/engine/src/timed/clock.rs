//! A replica's clock, and the waits that it draws.

use super::{
    clocks::{Clocks, EXPONENTIAL, FIXED, Pattern, PatternId},
    law::Law,
    timebase::Timebase,
};
use rand::RngExt;
use rand_distr::{Distribution, Exp1};
use spikewalk_model::gelenbe::{Schedule, Sine};
use spikewalk_stats::{Generator, Halt};

/// Random numbers that are needed at every turn are drawn up to this many at a time.
const STOCK: usize = 64;

/// The time since the replica began is `origin + now`, in the units of its [`Timebase`]. Keeping the
/// reading `now` small keeps short intervals precise in a long run.
#[derive(Debug, Clone)]
pub(crate) struct Clock {
    /// A whole number of laps.
    origin: f64,
    pub(crate) now: f64,
    pub(crate) generator: Generator,
    /// Draws from the commonest law of firing intervals: so many, of which so many are used up.
    stock: [f64; STOCK],
    stocked: usize,
    used: usize,
}

impl Clock {
    /// A clock at a model time.
    pub(crate) fn at(time: f64, timebase: &Timebase, generator: Generator) -> Self {
        let elapsed = timebase.length(time);
        let laps = (elapsed / timebase.lap).floor() * timebase.lap;
        let (origin, now) = (laps - timebase.floor, elapsed - laps + timebase.floor);
        Self { origin, now, generator, stock: [0.0; STOCK], stocked: 0, used: 0 }
    }

    /// A clock with the same reading, and none of this one's random numbers.
    pub(super) fn with_generator(&self, generator: Generator) -> Self {
        Self { generator, stocked: 0, used: 0, ..*self }
    }

    /// Takes the reading of another clock, and none of its random numbers.
    pub(super) fn set_like(&mut self, other: &Self) {
        (self.origin, self.now) = (other.origin, other.now);
    }

    /// The present model time.
    #[inline]
    pub(crate) fn time(&self, timebase: &Timebase) -> f64 {
        (self.origin + self.now) / timebase.scale
    }

    /// What the clock will read at a model time, which counts as now if it has passed.
    pub(crate) fn reading_at(&self, time: f64, timebase: &Timebase) -> f64 {
        self.reading_after(timebase.length(time))
    }

    /// What it will read when this many clock units have passed since the replica began.
    fn reading_after(&self, elapsed: f64) -> f64 {
        // Adding 0 turns −0 into 0, which the agenda needs.
        (elapsed - self.origin).max(self.now) + 0.0
    }

    /// Moves to the end of a stretch in which nothing more happens. An endless one leaves the clock alone.
    pub(crate) fn move_to_end(&mut self, end: f64) {
        if end.is_finite() {
            self.now = end;
        }
    }

    /// Sets the clock back by as many whole laps as it can, and returns by how much. It halts once so much
    /// time has passed that a lap is lost in rounding.
    pub(crate) fn set_back(&mut self, timebase: &Timebase) -> Result<f64, Halt> {
        let shift = ((self.now - timebase.floor) / timebase.lap).floor() * timebase.lap;
        if self.origin + shift < timebase.lap / f64::EPSILON {
            (self.origin, self.now) = (self.origin + shift, self.now - shift);
            return Ok(shift);
        }
        Err(Halt::Limit(format!(
            "at time {:e} the net's fastest intervals are too short for the clock to tell apart; \
             bring the highest and lowest rates closer together, or run for less time",
            self.time(timebase)
        )))
    }

    #[inline(always)]
    pub(super) fn exponential(&mut self) -> f64 {
        Exp1.sample(&mut self.generator)
    }

    /// The end of an interval of the net's commonest law that starts now.
    #[inline(always)]
    pub(super) fn next_common(&mut self, clocks: &Clocks, mean: f64) -> f64 {
        if self.used == self.stocked {
            self.restock(&clocks.commonest.1);
        }
        self.used += 1;
        self.now + mean * self.stock[(self.used - 1) % STOCK]
    }

    #[inline(never)]
    fn restock(&mut self, law: &Law) {
        // Batches start small, as a fork may only run for a moment.
        (self.used, self.stocked) = (0, (2 * self.stocked).clamp(4, STOCK));
        law.fill(&mut self.stock[..self.stocked], &mut self.generator);
    }

    /// The end of an interval that starts now; infinite for never.
    #[inline(always)]
    pub(super) fn next(&mut self, clocks: &Clocks, mean: f64, pattern: PatternId) -> f64 {
        match pattern {
            EXPONENTIAL => self.now + mean * self.exponential(),
            FIXED => self.now + mean,
            _ => match &clocks.patterns[pattern as usize] {
                Pattern::Renewal(law) => self.now + mean * law.draw(&mut self.generator),
                pattern => self.next_varying(pattern, mean, 1.0, &clocks.timebase),
            },
        }
    }

    /// The next stroke of a Poisson clock of this rate per unit of model time.
    pub(super) fn next_at_rate(&mut self, rate: f64, timebase: &Timebase) -> f64 {
        if rate > 0.0 { self.now + timebase.scale * self.exponential() / rate } else { f64::INFINITY }
    }

    /// The first stroke of so many `copies` of a clock whose rate follows the time.
    pub(super) fn next_varying(
        &mut self,
        pattern: &Pattern,
        mean: f64,
        copies: f64,
        timebase: &Timebase,
    ) -> f64 {
        let wait = match pattern {
            Pattern::Scheduled(schedule) => self.wait(schedule, mean, copies, timebase.scale),
            Pattern::Sine(sine) => self.wait_for_sine(sine, copies, timebase.scale),
            Pattern::Renewal(_) | Pattern::Replay(_) | Pattern::Switching(_) => {
                unreachable!("the time alone does not decide this clock")
            }
        };
        self.now + wait * timebase.scale
    }

    /// The time of the replayed arrival that follows the first `sent`.
    pub(crate) fn next_replayed(&self, times: &[f64], sent: usize, timebase: &Timebase) -> f64 {
        let Some(&time) = times.get(sent) else { return f64::INFINITY };
        if timebase.floor == 0.0 {
            return self.reading_at(time, timebase);
        }
        // Counted from the first, the times keep their distances even if that one fits no unit.
        (timebase.length(times[0]) + (timebase.length_within(time - times[0], time) - self.origin))
            .max(self.now)
    }

    /// The end of an interval that has already lasted for `age`, drawn afresh.
    pub(super) fn next_given_age(&mut self, clocks: &Clocks, mean: f64, id: PatternId, age: f64) -> f64 {
        match &clocks.patterns[id as usize] {
            _ if id == FIXED => self.now + (mean - age).max(0.0),
            Pattern::Renewal(law) if id != EXPONENTIAL => {
                self.now + (mean * law.draw_beyond(age / mean, &mut self.generator) - age).max(0.0)
            }
            // A Poisson process has no memory.
            _ => self.next(clocks, mean, id),
        }
    }

    /// The model time since a period last began.
    fn phase(&self, period: f64, scale: f64) -> f64 {
        let length = period * scale;
        (self.origin.rem_euclid(length) + self.now % length) / scale % period
    }

    /// The model time until a clock whose rate follows a sine strikes, by thinning from its peak rate.
    fn wait_for_sine(&mut self, sine: &Sine, copies: f64, scale: f64) -> f64 {
        let (phase, peak, mut waited) = (self.phase(sine.period, scale), sine.mean + sine.amplitude, 0.0);
        if peak == 0.0 {
            return f64::INFINITY;
        }
        loop {
            waited += self.exponential() / (peak * copies);
            if self.generator.random::<f64>() * peak < sine.rate_at(phase + waited) {
                return waited;
            }
        }
    }

    /// The model time until the integral of a schedule's rate has grown by an exponential draw. `mean`
    /// is its long-run mean interval, in clock units.
    fn wait(&mut self, schedule: &Schedule, mean: f64, copies: f64, scale: f64) -> f64 {
        let mut work = self.exponential() / copies;
        let (mut phase, mut waited) = ((self.origin + self.now) / scale, 0.0);
        if let Some(period) = schedule.period {
            let per_cycle = period * scale / mean;
            if per_cycle == 0.0 {
                return f64::INFINITY;
            }
            phase = self.phase(period, scale);
            if work > per_cycle {
                (waited, work) = ((work / per_cycle).floor() * period, work % per_cycle);
            }
        }
        let steps = &schedule.steps;
        let mut step = steps.partition_point(|step| step.0 <= phase) - 1;
        loop {
            let rate = steps[step].1;
            let Some(end) = steps.get(step + 1).map(|next| next.0).or(schedule.period) else {
                return if rate > 0.0 { waited + work / rate } else { f64::INFINITY };
            };
            if work < rate * (end - phase) {
                return waited + work / rate;
            }
            work -= rate * (end - phase);
            waited += end - phase;
            step = if step + 1 < steps.len() { step + 1 } else { 0 };
            phase = steps[step].0;
        }
    }
}
