//! The course of a run: warm up until the start is forgotten, then measure until the goal is met.
//!
//! Every decision rests on the batches alone, never on a prediction, the wall clock or the threads.

use crate::measurement::history;
use crate::mixing::Mixing;
use crate::series::{Crew, Series};
use crate::{Halt, Interrupt, Measurement, SETTLED_SAMPLES, Seed, Simulator};

/// A warm-up window is long enough when it holds this many independent samples per replica. The
/// warm-up is twice its last window, so about 20 relaxation times.
const WARM_SAMPLES: f64 = 4.0;
/// No run goes past this model time, even if nothing ever happens in it.
const END_OF_TIME: f64 = 1e200;

/// What to measure, and with how much work.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    /// The number of replicas; at least 1.
    pub replicas: usize,
    /// The family of their random streams.
    pub seed: Seed,
    /// The model time to discard; `None` finds it.
    pub warmup: Option<f64>,
    /// A time that the model needs to show all of its behaviour, such as the last change of a rate
    /// or the longest delay. An automatic warm-up discards it, and judges by no shorter window.
    pub steady_from: f64,
    /// The model time to measure in each replica; `None` runs until the goal is met.
    pub time: Option<f64>,
    /// The most steps of all replicas together, where `time` does not decide.
    pub budget: f64,
    /// The independent samples to collect beyond [`SETTLED_SAMPLES`], as long as a sixteenth of the
    /// budget pays for them. Intervals of skewed quantities need a thousand or two to be exact.
    pub samples: f64,
    /// Per gauge, the level above which a steady rise shows growth without bound; infinite for a
    /// gauge that is bounded.
    pub growth_floor: &'a (dyn Fn(usize) -> f64 + Sync),
    /// The goal: how many times as long the run must be to reach its precision. At most 1 once it has.
    pub shortfall: &'a (dyn Fn(&Measurement) -> f64 + Sync),
}

/// The part of a run that is under way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the two halves of a run")]
pub enum Phase {
    WarmingUp,
    Measuring,
}

/// How far a run has come.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Progress {
    /// What it is doing.
    pub phase: Phase,
    /// The share of that phase that is done, by the present estimate of its length.
    pub fraction: f64,
    /// The events so far.
    pub events: u64,
}

/// The caller's hold on work under way.
#[derive(Clone, Copy)]
pub struct Control<'a> {
    /// Raise it to stop early, with the results so far.
    pub interrupt: &'a Interrupt,
    /// Called between batches.
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

/// Work that nobody watches or stops.
impl Default for Control<'_> {
    fn default() -> Self {
        static NEVER: Interrupt = Interrupt::new();
        Self { interrupt: &NEVER, progress: &|_| {} }
    }
}

/// Why a run ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum End {
    /// It met its goal, or measured the time that it was given.
    Done,
    /// The budget ran out, or was plainly too small for the state to settle.
    Budget,
    /// It was stopped; the measurement holds what there was.
    Halted(Halt),
}

/// Runs the replicas of a simulator in parallel, on the current rayon pool.
///
/// # Errors
/// A halt that came before the first batch was whole.
pub fn measure(simulator: &dyn Simulator, plan: &Plan, control: Control) -> Result<Measurement, Halt> {
    let replicas =
        (0..plan.replicas as u64).map(|index| simulator.replica(plan.seed.stream(index))).collect();
    let crew = Crew { replicas, pace: simulator.pace() };
    let mut run = Run { simulator, plan, control, crew, elapsed: 0.0, warm: false, prelude: Vec::new() };
    let span = match run.warm_up() {
        Ok(span) => span,
        Err((halt, window)) => return run.conclude(window.ok_or(halt.clone())?, End::Halted(halt)),
    };
    match plan.time {
        Some(time) => run.measure_for(time),
        None => run.measure_to_goal(span),
    }
}

struct Run<'a> {
    simulator: &'a dyn Simulator,
    plan: &'a Plan<'a>,
    control: Control<'a>,
    crew: Crew<'a>,
    /// The model time discarded so far.
    elapsed: f64,
    warm: bool,
    prelude: Vec<(f64, f64)>,
}

/// A halt in the warm-up, with the latest batches if there are any.
type Cut = (Halt, Option<Series>);

impl Run<'_> {
    /// The model time in which one replica takes at most `steps` steps.
    fn time_for(&self, steps: f64) -> f64 {
        if self.crew.pace > 0.0 { steps / self.crew.pace } else { steps }
    }

    /// The shortest batch that is worth its bookkeeping.
    fn least_span(&self) -> f64 {
        self.time_for(32.0 + 4.0 * self.simulator.layout().gauges as f64)
    }

    /// Batches per replica: an even number, at least 4, for about `total` in all.
    fn capacity(&self, total: usize) -> usize {
        (total / self.plan.replicas / 2 * 2).max(4)
    }

    /// The capacity of the measurement: 128 batches in all, or down to 32 to stay within 256 MB.
    fn full_capacity(&self) -> usize {
        self.capacity((64_000_000 / self.simulator.layout().channels).clamp(32, 128))
    }

    /// An empty series that will be full at exactly `time`. Its first batches take milliseconds,
    /// so that an interrupt finds something.
    fn series_for(&self, time: f64, capacity: usize) -> Series {
        let prompt = self.time_for(2e6).max(16.0 * self.least_span());
        let span = time / capacity as f64;
        let halvings = (span / prompt).log2().ceil().max(0.0);
        Series::new(self.simulator.layout(), self.plan.replicas, span / halvings.exp2(), capacity)
    }

    /// Extends a series to `time`, reporting progress towards `goal`.
    fn extend(&mut self, series: &mut Series, time: f64, phase: Phase, goal: f64) -> Result<(), Halt> {
        let Control { interrupt, progress } = self.control;
        let report = |done: f64, crew: &Crew| {
            progress(Progress { phase, fraction: (done / goal).min(1.0), events: crew.effort().events });
        };
        series.extend(&mut self.crew, time, interrupt, &report)
    }

    /// Runs one window of the warm-up, after the window `last` if there was one.
    fn window(&mut self, time: f64, last: Option<Series>) -> Result<Series, Cut> {
        if let Some(last) = last {
            self.discard(&last);
        }
        let mut series = self.series_for(time, self.capacity(32));
        match self.extend(&mut series, time, Phase::WarmingUp, time) {
            Ok(()) => Ok(series),
            Err(halt) => Err((halt, (series.depth() > 0).then_some(series))),
        }
    }

    fn discard(&mut self, window: &Series) {
        self.prelude.extend(history(window, self.elapsed));
        self.elapsed += window.time();
    }

    /// Warms the replicas up, and returns a batch length that suits the state's pace.
    fn warm_up(&mut self) -> Result<f64, Cut> {
        let given = self.plan.warmup.unwrap_or(self.plan.steady_from);
        if given > 0.0 {
            let window = self.window(given, None)?;
            self.discard(&window);
            self.elapsed = given;
        }
        if self.plan.warmup.is_some() {
            return Ok(self.least_span());
        }
        // A warm-up longer than a fixed measurement is of no use: that would not settle either.
        let longest = self.plan.time.unwrap_or(END_OF_TIME);
        let (mut time, mut spent, mut last) = ((4.0 * self.least_span()).max(given).min(longest), 0.0, None);
        loop {
            let window = self.window(time, last)?;
            spent += time;
            self.warm = self.mixing(&window).samples >= WARM_SAMPLES;
            // The next window would double the work. A state that needs over a quarter of the
            // budget to warm up cannot be measured with the rest.
            let dear = self.plan.time.is_none() && 8.0 * self.crew.effort().steps as f64 > self.plan.budget;
            if self.warm || dear || 2.0 * spent > longest {
                self.discard(&window);
                return Ok(window.span);
            }
            (time, last) = (spent, Some(window));
        }
    }

    fn mixing(&self, series: &Series) -> Mixing {
        Mixing::of(series, self.simulator, self.plan.growth_floor)
    }

    fn conclude(&self, series: Series, end: End) -> Result<Measurement, Halt> {
        if let (0, End::Halted(halt)) = (series.depth(), &end) {
            return Err(halt.clone());
        }
        let mixing = self.mixing(&series);
        let mut measurement = Measurement::new(series, mixing, self.simulator, self.plan.time.is_none());
        measurement.warmup = self.elapsed;
        measurement.effort = self.crew.effort();
        measurement.end = end;
        measurement.warm = self.warm;
        measurement.prelude.clone_from(&self.prelude);
        Ok(measurement)
    }

    fn measure_for(&mut self, time: f64) -> Result<Measurement, Halt> {
        let worthwhile = (time / self.least_span()) as usize / 2 * 2;
        let mut series = self.series_for(time, worthwhile.clamp(self.capacity(32), self.full_capacity()));
        let end =
            self.extend(&mut series, time, Phase::Measuring, time).map_or_else(End::Halted, |()| End::Done);
        self.conclude(series, end)
    }

    /// Measures in a few growing stages. Each aims a little past what the last one said was needed,
    /// so a run seldom ends just because its spread happened to be low.
    fn measure_to_goal(&mut self, span: f64) -> Result<Measurement, Halt> {
        let (plan, capacity) = (self.plan, self.full_capacity());
        let hopeless = plan.warmup.is_none() && !self.warm;
        let mut time = if hopeless { self.elapsed } else { span * capacity as f64 / 2.0 };
        let (mut series, mut goal) = (self.series_for(2.0 * time, capacity), 4.0 * time);
        let before = self.crew.effort().steps as f64;
        loop {
            if let Err(halt) = self.extend(&mut series, time, Phase::Measuring, goal) {
                return self.conclude(series, End::Halted(halt));
            }
            let mut measurement = self.conclude(series, End::Done)?;
            // Everything from here on is a multiple of the time measured so far.
            let steps = measurement.effort.steps as f64 - before;
            let affordable = |budget: f64| (budget - before) / steps.max(1.0);
            let samples = measurement.samples();
            let needed = (plan.shortfall)(&measurement).max(SETTLED_SAMPLES / samples);
            let needed = if measurement.settled() || needed > 1.0 { needed } else { 2.0 };
            let wanted = needed.max((plan.samples / samples).min(affordable(plan.budget / 16.0) / 1.2));
            if wanted <= 1.0 {
                return Ok(measurement);
            }
            // One more batch may be twice as long as the last.
            let (slack, most) = (2.0 / measurement.series.depth() as f64, affordable(plan.budget));
            if hopeless || most < 1.0 + slack || measurement.time() > END_OF_TIME {
                measurement.end = if needed > 1.0 { End::Budget } else { End::Done };
                return Ok(measurement);
            }
            let aim = (1.05 * wanted).min(most / (1.0 + slack)).max(1.0 + 1e-6);
            goal = measurement.time() * aim;
            // A far aim rests on few samples, so look again on the way.
            time = measurement.time() * if aim > 2.0 { (aim / 1.5).min(8.0) } else { aim };
            series = measurement.series;
        }
    }
}
