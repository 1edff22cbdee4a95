//! A replica's clock, and the waits that it draws.

use rand::RngExt;
use rand_distr::{Distribution, Exp1, Gamma, StandardNormal};
use spikewalk_model::gelenbe::{Schedule, Shape, Timing};
use spikewalk_stats::Generator;

/// Exponential draws are made so many at a time. An event then only has to fetch one.
const STOCK: usize = 64;

/// The model time is `origin + now`. Keeping `now` small keeps short intervals precise in a long run.
pub(super) struct Clock {
    pub(super) origin: f64,
    pub(super) now: f64,
    pub(super) generator: Generator,
    exponentials: [f64; STOCK],
    used: usize,
    /// The last Weibull shape and the scale that gives it a mean of 1, which is slow to work out.
    weibull: (f64, f64),
}

impl Clock {
    pub(super) fn new(generator: Generator) -> Self {
        Self {
            origin: 0.0,
            now: 0.0,
            generator,
            exponentials: [0.0; STOCK],
            used: STOCK,
            weibull: (1.0, 1.0),
        }
    }

    #[inline(always)]
    fn exponential(&mut self) -> f64 {
        if self.used >= STOCK {
            self.restock();
        }
        self.used += 1;
        self.exponentials[(self.used - 1) % STOCK]
    }

    #[inline(never)]
    fn restock(&mut self) {
        self.exponentials.fill_with(|| Exp1.sample(&mut self.generator));
        self.used = 0;
    }

    /// Moves as much of `now` into `origin` as it can hold, and returns how much that was.
    pub(super) fn set_back(&mut self) -> f64 {
        let mut origin = self.origin + self.now;
        while origin - self.origin > self.now {
            origin = origin.next_down();
        }
        let shift = origin - self.origin;
        (self.origin, self.now) = (origin, self.now - shift);
        shift
    }

    /// When a clock that starts now strikes; infinite for never. A replay has struck `past` times.
    pub(super) fn next(&mut self, rate: f64, timing: &Timing, past: usize) -> f64 {
        match timing {
            Timing::Poisson | Timing::Renewal(_) if rate == 0.0 => f64::INFINITY,
            Timing::Poisson => self.after(rate.recip(), Shape::Exponential),
            Timing::Renewal(shape) => self.after(rate.recip(), *shape),
            Timing::Varying(schedule) => self.now + self.wait(schedule, rate),
            Timing::Replay(times) => {
                // The sum turns −0 into 0, which the agenda needs.
                times.get(past).map_or(f64::INFINITY, |time| (time - self.origin).max(self.now) + 0.0)
            }
        }
    }

    /// The end of an interval that starts now.
    #[inline(always)]
    pub(super) fn after(&mut self, mean: f64, shape: Shape) -> f64 {
        let draw = match shape {
            Shape::Exponential => self.exponential(),
            Shape::Fixed => 1.0,
            _ => self.draw(shape),
        };
        self.now + mean * draw
    }

    /// A draw with a mean of 1.
    fn draw(&mut self, shape: Shape) -> f64 {
        let generator = &mut self.generator;
        match shape {
            Shape::Exponential => self.exponential(),
            Shape::Fixed => 1.0,
            Shape::Uniform { spread } => 1.0 + spread * (2.0 * generator.random::<f64>() - 1.0),
            Shape::Gamma { shape } => {
                generator.sample(Gamma::new(shape, shape.recip()).expect("the network checked the shape"))
            }
            Shape::Lognormal { sigma } => {
                (sigma * (generator.sample::<f64, _>(StandardNormal) - sigma / 2.0)).exp()
            }
            Shape::Weibull { shape } => {
                if self.weibull.0 != shape {
                    self.weibull = (shape, libm::tgamma(1.0 + shape.recip()).recip());
                }
                self.weibull.1 * self.exponential().powf(shape.recip())
            }
        }
    }

    /// The wait until the integral of a schedule's rate, whose long-run mean is `rate`, has grown by
    /// an exponential draw.
    fn wait(&mut self, schedule: &Schedule, rate: f64) -> f64 {
        let mut work = self.exponential();
        let (mut phase, mut waited) = (self.origin + self.now, 0.0);
        if let Some(period) = schedule.period {
            let cycle = rate * period;
            if cycle == 0.0 {
                return f64::INFINITY;
            }
            phase = (self.origin % period + self.now) % period;
            if work > cycle {
                (waited, work) = ((work / cycle).floor() * period, work % cycle);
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
