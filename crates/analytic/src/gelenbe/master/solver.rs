//! Follows the master equations through time, by the classical Runge–Kutta method.
//!
//! The steps follow from the rates alone, and the wanted times are read between them by Hermite interpolation. So
//! many times cost little more than one, and the results move smoothly with the parameters.

use super::{Column, Columns, equation::Equation, too_large};
use crate::{
    error::{Error, Resource},
    gelenbe::{
        chain::next_change,
        response::{Rates, Shares},
        sweep::{Flow, LOWER, RAISE},
    },
};
use spikewalk_model::gelenbe::{Batch, Network, Neuron, Timing};

/// A neuron gets more levels when the chance of being within one signal of its highest passes this.
const SPILL: f64 = 1e-7;
/// The signals for which a neuron has room at the start, and for which it gets more room at a time.
const HEADROOM: usize = 6;
/// The most levels of all neurons together, at 24 bytes each.
const MAX_LEVELS: usize = 40_000_000;
/// The most updates of a level or passes of a synapse: about half a minute.
const MAX_WORK: usize = 20_000_000_000;
/// The work of one pass over the net that no level or synapse accounts for: in all, and for each neuron.
const OVERHEAD: [usize; 2] = [1_000, 20];
/// The mean number of events in a step, at the busiest neuron: just after a rate has jumped, and at most.
const EVENTS_PER_STEP: [f64; 2] = [0.25, 1.0];
/// A step that turns out to hold more events than this is taken again. The method is stable up to 1.39.
const STABLE_EVENTS: f64 = 1.3;
/// The least number of steps in the period of a sine.
const STEPS_PER_SINE: f64 = 32.0;
/// Time is skipped if no tail would change by more than this in all of it.
const STANDSTILL: f64 = 1e-7;
/// Each stage's time within the step, and the weight of its slopes.
const STAGES: [(f64, f64); 4] = [(0.0, 1.0 / 6.0), (0.5, 1.0 / 3.0), (0.5, 1.0 / 3.0), (1.0, 1.0 / 6.0)];

/// The equations of all neurons, and how far they have been followed.
pub(super) struct Solver<'a> {
    net: &'a Network,
    columns: &'a Columns,
    everyone: Vec<u32>,
    /// The neurons that have a rate which varies.
    varying: Vec<usize>,
    rates: Vec<Rates>,
    /// Every neuron's tails, one neuron after the other.
    tails: Vec<f64>,
    /// Where each neuron's tails start, and where the last one's end.
    starts: Vec<usize>,
    /// The tails at which the next stage is evaluated, and those at the end of the step so far.
    stage: Vec<f64>,
    next: Vec<f64>,
    /// For each column, its value and its slope at the start of the latest step, and the same at its end.
    ends: Vec<[f64; 4]>,
    work: usize,
}

/// The greatest total rate and the steepest slope that a step has met.
#[derive(Default)]
struct Extremes {
    rate: f64,
    slope: f64,
}

impl<'a> Solver<'a> {
    pub(super) fn new(net: &'a Network, columns: &'a Columns) -> Result<Self, Error> {
        let (count, neurons) = (net.neurons().len(), net.neurons());
        let varies = |&neuron: &usize| neurons[neuron].features().clocks().into_iter().any(Timing::varies);
        let mut solver = Self {
            net,
            columns,
            everyone: (0..count as u32).collect(),
            varying: (0..count).filter(varies).collect(),
            rates: Rates::all(net),
            tails: [1.0, 0.0].repeat(count),
            starts: (0..=count).map(|neuron| 2 * neuron).collect(),
            stage: Vec::new(),
            next: Vec::new(),
            ends: vec![[0.0; 4]; columns.all.len()],
            work: 0,
        };
        solver.resize(|neuron, _| neurons[neuron].initial as usize + HEADROOM * reach(&neurons[neuron]))?;
        for (neuron, &start) in neurons.iter().zip(&solver.starts) {
            solver.tails[start..][..=neuron.initial as usize].fill(1.0);
        }
        Ok(solver)
    }

    /// The value of each column at each of the `times`.
    pub(super) fn follow(mut self, times: &[f64]) -> Result<Vec<f64>, Error> {
        let mut values = Vec::with_capacity(times.len() * self.ends.len());
        let Some(&last) = times.last() else { return Ok(values) };
        let shortest_period =
            self.clocks().filter_map(|clock| matches!(clock, Timing::Sine(_)).then(|| clock.period())?);
        let longest_step = shortest_period.fold(f64::INFINITY, f64::min) / STEPS_PER_SINE;
        let (mut time, mut wanted) = (0.0, times.iter().peekable());
        while wanted.peek().is_some() {
            // In each stretch no rate jumps.
            let jumps = self.clocks().filter_map(|clock| match clock {
                Timing::Varying(schedule) => Some(next_change(schedule, time)),
                _ => None,
            });
            let (start, end) = (time, jumps.fold(last, f64::min));
            let mut seen = self.step(time, 0.0, start.midpoint(end))?;
            loop {
                let [least, most] = EVENTS_PER_STEP;
                let events = (least * (1.0 + seen.rate * (time - start))).min(most);
                let mut length = (events / seen.rate).min(longest_step).min(end - time);
                if longest_step.is_infinite() && seen.slope * (end - time) < STANDSTILL && time > start {
                    self.ends.iter_mut().for_each(|ends| *ends = [ends[2], 0.0, ends[2], 0.0]);
                    length = end - time;
                } else {
                    seen = self.step(time, length, start.midpoint(end))?;
                    if seen.rate * length > STABLE_EVENTS {
                        // Stages that were unstable exaggerate the rates.
                        seen = Extremes { rate: seen.rate.min(4.0 / length), slope: f64::INFINITY };
                        continue;
                    }
                    std::mem::swap(&mut self.tails, &mut self.next);
                    self.make_room()?;
                }
                let later = if length == end - time { end } else { time + length };
                while let Some(&at) = wanted.next_if(|&&at| at <= later) {
                    let share = if length > 0.0 { (at - time) / length } else { 0.0 };
                    values.extend(self.ends.iter().map(|&ends| hermite(ends, length, share)));
                }
                time = later;
                if time == end {
                    break;
                }
            }
        }
        Ok(values)
    }

    fn clocks(&self) -> impl Iterator<Item = &'a Timing> {
        let neurons = self.net.neurons();
        self.varying.iter().flat_map(move |&neuron| neurons[neuron].features().clocks())
    }

    /// Sets `next` and `ends` for one step. Schedules are read at the time `within`, where rounding is harmless.
    fn step(&mut self, time: f64, length: f64, within: f64) -> Result<Extremes, Error> {
        let pass =
            OVERHEAD[0] + OVERHEAD[1] * self.everyone.len() + self.tails.len() + self.net.synapse_count();
        self.work += STAGES.len() * pass;
        if self.work > MAX_WORK {
            return Err(too_large(MAX_WORK, Resource::Multiplications));
        }
        self.stage.clone_from(&self.tails);
        self.next.clone_from(&self.tails);
        let mut seen = Extremes::default();
        for (stage, (offset, _)) in STAGES.into_iter().enumerate() {
            for &index in &self.varying {
                self.rates[index] = Rates::given(&self.net.neurons()[index], |clock| {
                    clock.rate_at(if matches!(clock, Timing::Sine(_)) {
                        time + offset * length
                    } else {
                        within
                    })
                });
            }
            self.evaluate(stage, length, &mut seen);
        }
        Ok(seen)
    }

    /// Evaluates the slopes of one stage, and adds them to the step.
    fn evaluate(&mut self, stage: usize, length: f64, seen: &mut Extremes) {
        let neurons = self.net.neurons();
        let mut flow = Flow::new(self.net, &self.rates);
        for (index, (neuron, span)) in neurons.iter().zip(self.starts.windows(2)).enumerate() {
            let tails = &self.stage[span[0]..span[1]];
            flow.set(index, tails[1], sum(tails, super::busy(neuron.features().servers)));
        }
        flow.gather(&self.everyone);

        let (weight, mut buffer) = (length * STAGES[stage].1, Vec::new());
        for (index, (neuron, span)) in neurons.iter().zip(self.starts.windows(2)).enumerate() {
            let (span, arrivals, own) = (span[0]..span[1], flow.arrivals(index), self.rates[index]);
            let shares = if neuron.features.is_some() {
                flow.response(index, arrivals).shares
            } else {
                Shares::of(&[])
            };
            let (inside, lowering) = (flow.pending[index][RAISE], arrivals[LOWER]);
            let equation = Equation {
                features: neuron.features(),
                firing: own.firing,
                outside: own.raising,
                inside,
                lowering,
                shares,
            };
            buffer.resize(buffer.len().max(span.len()), 0.0);
            let (slopes, tails, next) =
                (&mut buffer[..span.len()], &self.tails[span.clone()], &mut self.next[span.clone()]);
            equation.slopes(&self.stage[span.clone()], slopes);
            seen.rate = seen.rate.max(equation.total_rate(span.len() - 2));
            crate::vector::add(next, weight, slopes);

            let ends = self.ends[self.columns.starts[index]..].iter_mut().zip(self.columns.of(index));
            let Some((offset, _)) = STAGES.get(stage + 1) else {
                // The last stage's slopes stand in for those at the end of the step.
                ends.for_each(|(ends, &column)| {
                    (ends[2], ends[3]) = (sum(next, column), sum(slopes, column))
                });
                seen.slope = slopes.iter().fold(seen.slope, |steepest, slope| steepest.max(slope.abs()));
                continue;
            };
            if stage == 0 {
                ends.for_each(|(ends, &column)| {
                    (ends[0], ends[1]) = (sum(tails, column), sum(slopes, column))
                });
            }
            for ((staged, tail), slope) in self.stage[span].iter_mut().zip(tails).zip(slopes) {
                *staged = tail + offset * length * *slope;
            }
        }
    }

    /// Gives more levels to each neuron that is about to need them.
    fn make_room(&mut self) -> Result<(), Error> {
        let neurons = self.net.neurons();
        let needed = |neuron: usize, tails: &[f64]| {
            let (levels, reach) = (tails.len() - 2, reach(&neurons[neuron]));
            let is_full = neurons[neuron].features().capacity == Some(levels as u32);
            let is_crowded = !is_full && tails[(levels + 1).saturating_sub(reach)] > SPILL;
            levels + if is_crowded { (HEADROOM * reach).max(levels / 4) } else { 0 }
        };
        let mut spans = self.starts.windows(2).map(|span| &self.tails[span[0]..span[1]]).enumerate();
        if spans.any(|(neuron, tails)| needed(neuron, tails) + 2 > tails.len()) {
            self.resize(needed)
        } else {
            Ok(())
        }
    }

    /// Gives each neuron the number of `levels` that its tails call for, as far as its capacity allows.
    fn resize(&mut self, levels: impl Fn(usize, &[f64]) -> usize) -> Result<(), Error> {
        let mut starts = vec![0];
        self.stage.clear();
        for (neuron, span) in self.starts.windows(2).enumerate() {
            let (tails, capacity) =
                (&self.tails[span[0]..span[1]], self.net.neurons()[neuron].features().capacity);
            let end = self.stage.len() + 2 + levels(neuron, tails).min(capacity.unwrap_or(u32::MAX) as usize);
            if end > MAX_LEVELS {
                return Err(too_large(MAX_LEVELS, Resource::States));
            }
            self.stage.extend(tails);
            self.stage.resize(end, 0.0);
            starts.push(end);
        }
        std::mem::swap(&mut self.tails, &mut self.stage);
        self.starts = starts;
        Ok(())
    }
}

/// The most units that one signal brings to a neuron, but for a chance below [`SPILL`].
fn reach(neuron: &Neuron) -> usize {
    match &neuron.features().excitation_batch {
        Batch::Geometric { p } => (SPILL.ln() / (-p).ln_1p()) as usize + 1,
        Batch::Listed(sizes) => sizes.iter().map(|&(size, _)| size as usize).max().unwrap_or(1),
        fixed => fixed.mean() as usize,
    }
}

fn sum(tails: &[f64], [first, last]: Column) -> f64 {
    tails.iter().take(last as usize + 1).skip(first as usize).sum()
}

/// The cubic with these values and slopes at the ends of a step of this `length`, at a `share` of the way.
fn hermite([from, from_slope, to, to_slope]: [f64; 4], length: f64, share: f64) -> f64 {
    let (rise, rest) = (to - from, 1.0 - share);
    from + share * (rise + rest * (rest * (length * from_slope - rise) - share * (length * to_slope - rise)))
}
