//! The course of a run: warm up until the start is forgotten, then measure until the goal is met.
//!
//! Every decision rests on the batches alone, never on a prediction, the wall clock or the threads.

use crate::measurement::{SETTLED_GROUPS, history};
use crate::mixing::Mixing;
use crate::series::{Crew, Series};
use crate::{Control, End, Halt, Measurement, Phase, Plan, Progress, SETTLED_SAMPLES, Simulator};

/// A warm-up window is long enough when it holds this many independent samples per replica. The
/// warm-up is twice its last window, so about 8 samples' worth of time.
const WARM_SAMPLES: f64 = 4.0;
/// No run goes past this model time, even if nothing ever happens in it.
const END_OF_TIME: f64 = 1e200;

/// Runs the replicas of a simulator in parallel, on the current rayon pool.
///
/// # Errors
/// A halt that came before the first batch was whole.
pub fn measure(simulator: &dyn Simulator, plan: &Plan, control: Control) -> Result<Measurement, Halt> {
    let replicas =
        (0..plan.replicas as u64).map(|index| simulator.replica(plan.seed.stream(index))).collect();
    let crew = Crew { replicas, total_rate: simulator.total_rate() };
    let mut run = Run {
        simulator,
        plan,
        control,
        crew,
        elapsed: 0.0,
        warm: false,
        prelude: Vec::new(),
        spare: None,
        growing: 0,
    };
    let measured = run.warm_up().and_then(|span| match plan.time {
        Some(time) => run.measure_for(time),
        None => run.measure_to_goal(span),
    });
    measured.or_else(|halt| {
        let (series, start) = run.spare.take().ok_or(halt.clone())?;
        (run.elapsed, run.warm) = (start, run.warm && start == run.elapsed);
        run.prelude.retain(|point| point.0 < start);
        Ok(run.conclude(series, End::Halted(halt)))
    })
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
    /// What to report after a halt: the last window until a series can take its place, and its start.
    spare: Option<(Series, f64)>,
    /// The state variables that were last seen to grow without bound.
    growing: usize,
}

impl Run<'_> {
    /// The model time in which one replica takes at most `steps` steps.
    fn time_for(&self, steps: f64) -> f64 {
        if self.crew.total_rate > 0.0 { steps / self.crew.total_rate } else { steps }
    }

    /// The shortest batch, whose bookkeeping costs about half as much as its steps.
    fn least_span(&self) -> f64 {
        self.time_for(32.0 + 8.0 * self.simulator.layout().state_variables as f64)
    }

    /// Batches per replica: an even number, at least 4, for about `total` in all.
    fn capacity(&self, total: usize) -> usize {
        (total / self.plan.replicas / 2 * 2).max(4)
    }

    /// The capacity of the measurement: 128 batches in all, or down to 24 to stay within 256 MB.
    fn full_capacity(&self) -> usize {
        self.capacity((64_000_000 / self.simulator.layout().channels).clamp(24, 128))
    }

    /// The capacity of a window of the warm-up, and of a short measurement.
    fn least_capacity(&self) -> usize {
        self.capacity(32).min(self.full_capacity())
    }

    /// An empty series that will be full at exactly `time`. Its first batches are short, so that an
    /// interrupt finds something.
    fn series_for(&self, time: f64, capacity: usize) -> Series {
        let prompt = self.time_for(2e6).max(16.0 * self.least_span());
        let span = time / capacity as f64;
        let halvings = (span / prompt).log2().ceil().max(0.0);
        Series::new(self.simulator.layout(), self.plan.replicas, span / halvings.exp2(), capacity)
    }

    /// How many times as long a stretch of this `time` and these `events` must be to meet the plan's events.
    fn dearth(&self, time: f64, events: u64) -> f64 {
        self.plan.events
            / (time * self.plan.replicas as f64 * self.plan.least_flow).max(events as f64).max(1.0)
    }

    /// Extends a series to `time`, reporting progress towards `goal`.
    fn extend(&mut self, mut series: Series, time: f64, phase: Phase, goal: f64) -> Result<Series, Halt> {
        let Control { interrupt, progress } = self.control;
        while series.time() < time * (1.0 - 1e-9) {
            let advanced = series.advance(&mut self.crew, time, interrupt);
            // It takes a few batches in a row to show again the growth that the spare has shown.
            if series.depth() > if self.growing > 0 { 1 + 7 / self.plan.replicas } else { 0 } {
                self.spare = None;
            }
            if let Err(halt) = advanced {
                self.spare.get_or_insert((series, self.elapsed));
                self.spare.take_if(|spare| spare.0.depth() == 0);
                return Err(halt);
            }
            // A series fills each time that it has doubled, so a long run soon tells of an overload.
            if series.is_full()
                && series.time() < time * (1.0 - 1e-9)
                && series.span * self.crew.total_rate > 1e4
            {
                self.growing = self.mixing(&series).growing();
            }
            let (events, growing) = (self.crew.effort().events, self.growing);
            progress(Progress { phase, fraction: (series.time() / goal).min(1.0), events, growing });
        }
        Ok(series)
    }

    /// Runs and discards one window of the warm-up, and returns its independent samples per replica.
    fn window(&mut self, time: f64) -> Result<f64, Halt> {
        let mut window =
            self.extend(self.series_for(time, self.least_capacity()), time, Phase::WarmingUp, time)?;
        let mixing = self.mixing(&window);
        self.growing = mixing.growing();
        self.prelude.extend(history(&window, self.elapsed, self.simulator.plotted()));
        // Halved, the spare leaves room for the next series, and does not add to the peak of memory.
        window.halve();
        self.spare = Some((window, self.elapsed));
        self.elapsed += time;
        Ok(mixing.samples)
    }

    /// Warms the replicas up, and returns a batch length that suits the state's total rate.
    fn warm_up(&mut self) -> Result<f64, Halt> {
        let Plan { warmup, steady_from, time: fixed, budget, .. } = *self.plan;
        if let Some(given) = warmup {
            if given > 0.0 {
                self.window(given)?;
            }
            return Ok(self.least_span());
        }
        // Waiting for longer than a fixed measurement lasts is of no use: that would not settle either.
        let longest = fixed.unwrap_or(END_OF_TIME);
        loop {
            let (wait, time) = (steady_from - self.elapsed, self.elapsed.max(4.0 * self.least_span()));
            let waiting = wait > 1e-9 * steady_from;
            let time = time.min(if waiting { wait } else { longest });
            self.warm = self.window(time)? >= WARM_SAMPLES && !waiting;
            let effort = self.crew.effort();
            let affordable = fixed.is_none() && 128.0 * (effort.steps as f64) < budget;
            if affordable && self.dearth(self.elapsed, effort.events) > 20.0 {
                continue;
            }
            // The next window would double the work. A state that needs over a quarter of the
            // budget to warm up cannot be measured with the rest.
            let dear = 8.0 * effort.steps as f64 > budget && (waiting || fixed.is_none());
            if self.warm || dear || (!waiting && 2.0 * self.elapsed - steady_from > longest) {
                return Ok(time / self.least_capacity() as f64);
            }
        }
    }

    fn mixing(&self, series: &Series) -> Mixing {
        Mixing::of(series, self.simulator, self.plan.growth_floor)
    }

    fn conclude(&self, series: Series, end: End) -> Measurement {
        let mut mixing = self.mixing(&series);
        // A change that is still to come leaves no sign in the batches.
        let steady_from = self.plan.steady_from;
        mixing.cold_start |= self.elapsed < steady_from * (1.0 - 1e-9) && series.time() < 100.0 * steady_from;
        let mut measurement = Measurement::new(series, mixing, self.simulator, self.plan.time.is_none());
        (measurement.warmup, measurement.steady_from) = (self.elapsed, steady_from);
        measurement.effort = self.crew.effort();
        measurement.end = end;
        measurement.warm = self.warm;
        measurement.prelude.clone_from(&self.prelude);
        measurement
    }

    fn measure_for(&mut self, time: f64) -> Result<Measurement, Halt> {
        let worthwhile = (time / (16.0 * self.least_span())) as usize / 2 * 2;
        let series = self.series_for(time, worthwhile.clamp(self.least_capacity(), self.full_capacity()));
        let series = self.extend(series, time, Phase::Measuring, time)?;
        Ok(self.conclude(series, End::Done))
    }

    /// Measures in a few growing stages. Each aims a little past what the last one said was needed,
    /// so a run seldom ends just because its spread happened to be low.
    fn measure_to_goal(&mut self, span: f64) -> Result<Measurement, Halt> {
        let (plan, capacity) = (self.plan, self.full_capacity());
        let hopeless = plan.warmup.is_none() && !self.warm;
        let within_reach =
            |period: &f64| (capacity * plan.replicas) as f64 * period <= self.time_for(32.0 * plan.budget);
        let span = plan.period.filter(within_reach).map_or(span, |period| period * (span / period).ceil());
        let mut time = if hopeless { self.elapsed } else { span * capacity as f64 / 2.0 };
        let (mut series, mut goal) = (self.series_for(2.0 * time, capacity), 4.0 * time);
        let (before, warming) = (self.crew.effort().steps as f64, self.crew.effort().events);
        loop {
            series = self.extend(series, time, Phase::Measuring, goal)?;
            let mut measurement = self.conclude(series, End::Done);
            // Everything from here on is a multiple of the time measured so far.
            let steps = measurement.effort.steps as f64 - before;
            let affordable = |budget: f64| (budget - before) / steps.max(1.0);
            let samples = measurement.samples();
            let groups = SETTLED_GROUPS as f64 / (measurement.freedom() + 1) as f64;
            let needed = (plan.shortfall)(&measurement).max(SETTLED_SAMPLES / samples).max(groups);
            let needed = if measurement.settled() || needed > 1.0 { needed } else { 2.0 };
            let dearth = self.dearth(measurement.time(), measurement.effort.events - warming);
            let comfort =
                (plan.samples / samples).max(dearth.min(plan.samples / measurement.active_samples()));
            let wanted = needed.max(comfort.min(affordable(plan.budget / 16.0) / 1.2));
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
