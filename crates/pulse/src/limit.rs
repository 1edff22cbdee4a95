//! The limit of a long memory, measured without the theory.
//!
//! A memory W biases the frequencies by about c / W, and takes a time of about W to settle. So the net
//! runs at W and at W / 8, and the two are extrapolated. W is lengthened until what that may leave is
//! well inside the errors, which are then widened by it.

mod bias;
mod pair;

use crate::Behaviour;
use bias::{Bias, LEFTOVER};
use pair::{Pair, VOLLEYS_FROM};
use spikewalk_model::eisman::Network;
use spikewalk_stats::{Control, Demand, Effort, End, Halt, Measurement, Plan, measure};

/// The shortest memory that is tried.
const SHORTEST: f64 = 64.0;
/// The most bits in the memories of all neurons and replicas: a gigabyte.
const ROOM: f64 = 8e9;
/// A net may freeze by bad luck in a short memory, so one that froze is tried at this one if that is cheap.
const THAW: f64 = 262_144.0;
/// The steps that the search for a memory may always take, however short a given time is.
const PILOT_STEPS: f64 = 3e8;

/// A net measured in the limit of a long memory.
#[derive(Debug, Clone)]
pub struct Limit {
    /// Channel `i` is neuron `i`'s level at `memory`, and channel `neurons + i` its extrapolation, which
    /// may stray outside 0 to 1. The errors allow for the bias, and the effort covers every attempt.
    pub measurement: Measurement,
    /// The longer of the two memories.
    pub memory: u32,
    /// What the net did at that memory.
    pub behaviour: Behaviour,
    /// Whether the memory was long enough for the remaining bias to be bounded.
    pub bounded: bool,
    /// A time in which a measurement settled, if one did. A given time may be shorter.
    pub settling: Option<f64>,
}

impl Limit {
    /// The name of the engine that ran.
    pub fn engine(&self) -> &'static str {
        if self.memory >= VOLLEYS_FROM { "volley" } else { "pulse" }
    }
}

/// Measures a net as [`measure`] would at an endless memory. The net's own `memory` is ignored.
///
/// # Errors
/// A halt that came before the first batch was whole.
pub fn limit(net: &Network, plan: &Plan, control: Control) -> Result<Limit, Halt> {
    let neurons = net.names().len();
    let search =
        Search { net, plan, neurons, longest: power_of_two(ROOM / (neurons * plan.replicas) as f64) };
    let (mut found, bias) = search.run(control)?;
    let mut leftovers = bias.leftovers;
    if plan.time.is_some() && !matches!(found.measurement.end, End::Halted(_)) {
        // The search has shown how long the net takes to settle, which the given time may be too short for.
        let timed = Plan { warmup: plan.warmup.or(Some(found.measurement.warmup)), ..*plan };
        let mut measurement = measure(&Pair::new(net, found.memory), &timed, control)?;
        if measurement.time() > found.measurement.time() {
            leftovers = Bias::of(&measurement, neurons, found.memory).leftovers;
        }
        measurement.effort = [measurement.effort, found.measurement.effort].into_iter().sum();
        let seen = Behaviour::of(&measurement, neurons, found.memory);
        found.behaviour.frozen = seen.frozen;
        found.measurement = measurement;
    }
    for (neuron, leftover) in leftovers.into_iter().enumerate() {
        found.measurement.allow(neuron, leftover);
        found.measurement.allow(neurons + neuron, leftover);
    }
    Ok(found)
}

/// The largest power of two up to `bound` that a memory can be.
fn power_of_two(bound: f64) -> u32 {
    1 << (bound.clamp(SHORTEST, spikewalk_model::eisman::MAX_MEMORY.into()) as u32).ilog2()
}

/// The search for a memory. Without a given time, its last attempt is the measurement itself.
struct Search<'a> {
    net: &'a Network,
    plan: &'a Plan<'a>,
    neurons: usize,
    longest: u32,
}

/// What one attempt has shown so far.
struct Finding {
    bias: Bias,
    behaviour: Behaviour,
    /// The summed variance of the levels that swing.
    swing: f64,
    /// The memory to try next.
    next: Option<u32>,
}

impl Search<'_> {
    /// A given time must hold a thousand memories, and the bias must fall as the errors do.
    fn first(&self) -> u32 {
        let total = self.plan.time.map(|time| time * self.plan.replicas as f64);
        let fitting = total.map_or(VOLLEYS_FROM.into(), |total| (total / 1024.0).min(4.0 * total.sqrt()));
        let warmed = self.plan.warmup.filter(|&warmup| warmup > 0.0).map_or(fitting, |warmup| warmup / 16.0);
        power_of_two(fitting.min(warmed)).min(self.longest)
    }

    fn run(&self, control: Control) -> Result<(Limit, Bias), Halt> {
        let (plan, mut memory, mut spent, mut swung) = (self.plan, self.first(), Effort::default(), 0.0);
        let budget = plan.time.map_or(plan.budget, |time| {
            let total_rate = spikewalk_stats::Simulator::total_rate(&Pair::new(self.net, memory));
            (time * plan.replicas as f64 * total_rate).max(PILOT_STEPS).min(plan.budget)
        });
        loop {
            let left = budget - spent.steps as f64;
            let examine = |measurement: &Measurement| self.examine(measurement, memory, left, swung);
            let goal = |measurement: &Measurement| {
                let last = plan.time.is_none() && examine(measurement).next.is_none();
                // The errors are yet to be widened by the bias that is left.
                let widened =
                    |demand: Demand| Demand { factor: demand.factor * (1.0 + LEFTOVER * LEFTOVER), ..demand };
                if last { (plan.goal)(measurement).into_iter().map(widened).collect() } else { Vec::new() }
            };
            let attempt = Plan {
                seed: plan.seed.stage(memory.into()),
                warmup: plan.warmup.filter(|_| plan.time.is_none()),
                steady_from: memory.into(),
                time: None,
                budget: left,
                goal: &goal,
                ..*plan
            };
            let mut measurement = measure(&Pair::new(self.net, memory), &attempt, control)?;
            let Finding { bias, behaviour, swing, next } = examine(&measurement);
            spent = [spent, measurement.effort].into_iter().sum();
            let Some(next) = next else {
                measurement.effort = spent;
                let settling = measurement.settled().then(|| measurement.time());
                return Ok((
                    Limit { measurement, memory, behaviour, bounded: bias.bounded(), settling },
                    bias,
                ));
            };
            (memory, swung) = (next, swing);
        }
    }

    /// Judges an attempt that began with `budget` steps, after one in which the levels `swung` so much.
    fn examine(&self, measurement: &Measurement, memory: u32, budget: f64, swung: f64) -> Finding {
        let bias = Bias::of(measurement, self.neurons, memory);
        let behaviour = Behaviour::of(measurement, self.neurons, memory);
        let swing: f64 = behaviour.swinging.iter().map(|&neuron| measurement.variance(neuron)).sum();
        let finer = self.plan.time.map_or(1.0, |time| (time / measurement.time()).sqrt().max(1.0));
        // The work of settling grows with the memory.
        let affordable = budget / measurement.effort.steps.max(1) as f64 / 1.5 - 1.0;
        let factor = match bias.excess(finer) {
            // Noise falls as the memory grows. An oscillation does not, so no memory would help.
            _ if swung > 0.0 && swing > 0.6 * swung => 1.0,
            _ if swing > 0.0 => 4.0,
            excess if excess > 1.0 => (3.0 * excess).min(32.0),
            _ if !behaviour.frozen.is_empty() => (THAW / f64::from(memory)).min(affordable / 32.0),
            _ => 1.0,
        };
        // Volleys are cheaper than single readjustments at an eighth of their memory.
        let wanted = f64::from(memory) * factor.min(affordable);
        let next = power_of_two(if wanted < 1024.0 { wanted } else { wanted.max(VOLLEYS_FROM.into()) });
        let goes_on = factor.min(affordable) >= 2.0 && measurement.end == End::Done;
        let next = Some(next.min(self.longest)).filter(|&next| goes_on && next > memory);
        Finding { bias, behaviour, swing, next }
    }
}
