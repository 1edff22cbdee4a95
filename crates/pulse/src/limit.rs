//! The limit of a long memory, measured without the theory.
//!
//! A memory W biases the frequencies by about c / W, and takes a time of about W to settle. So the net runs at W
//! and at W / 8, and Richardson extrapolation cancels that term. W is lengthened by the [`criteria`] until the
//! bias that remains is well inside the standard errors, which are then widened by it.

mod bias;
mod pair;

use crate::behaviour::Behaviour;
use crate::criteria::{self, Diagnostics, TOLERABLE_REMAINDER, VOLLEYS_FROM};
use crate::levels::blind_spots;
use bias::Bias;
use pair::{Pair, Subject};
use spikewalk_model::eisman::Network;
use spikewalk_stats::criteria::spare_steps;
use spikewalk_stats::{Control, Demand, Effort, End, Halt, Measurement, Pairing, Plan, Simulator, measure};

/// The steps that the search for a memory may take, however short a given time is.
const PILOT_STEPS: f64 = 3e8;
/// The work of settling grows in proportion to the memory, and may be this many times what it was in one attempt.
const COST_MARGIN: f64 = 1.5;
/// The time, in memories, after which replicas that differ at the last memory are taken to differ for good.
const LASTING_SPLIT: f64 = 64.0;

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

    /// What the limit of a pair says of one of its designs.
    #[must_use]
    pub fn design(&self, pairing: &Pairing, design: usize) -> Self {
        let own = |neurons: &[usize]| {
            neurons
                .iter()
                .map(|&neuron| pairing.owner(neuron))
                .filter(|it| it.0 == design)
                .map(|it| it.1)
                .collect()
        };
        let Behaviour { frozen, split, swinging } = &self.behaviour;
        let behaviour = Behaviour { frozen: own(frozen), split: own(split), swinging: own(swinging) };
        Self { measurement: self.measurement.design(pairing, design), behaviour, ..*self }
    }
}

/// Measures a net as [`measure`] would at an endless memory. The net's own `memory` is ignored.
///
/// # Errors
/// A halt that came before the first batch was whole.
pub fn limit(net: &Network, plan: &Plan, control: Control) -> Result<Limit, Halt> {
    limit_of(Subject::Net(net), plan, control)
}

/// The same for two nets on common random numbers, at the memory that the more demanding one needs. The channels
/// are those of a [`Pairing`], in which each design has its levels and then their extrapolations.
///
/// # Errors
/// As for [`limit`].
pub fn limit_of_pair(nets: [&Network; 2], plan: &Plan, control: Control) -> Result<Limit, Halt> {
    limit_of(Subject::Coupled(nets), plan, control)
}

fn limit_of(net: Subject, plan: &Plan, control: Control) -> Result<Limit, Halt> {
    let neurons = net.neurons();
    let (mut measurement, Findings { mut bias, mut behaviour, diagnostics, .. }) =
        Search { net, plan, neurons, control }.run()?;
    let (memory, settling) = (diagnostics.memory, measurement.settled().then(|| measurement.time()));
    let bounded = criteria::converges(bias.relative);

    // The search finds its own warm-up and length. If the user gave either, it was only a pilot.
    if is_given(plan) && !matches!(measurement.end, End::Halted(_)) {
        let given = Plan {
            // The pilot has shown how long the warm-up must be, which a given time may be too short to show.
            warmup: plan.warmup.or(Some(measurement.warmup)),
            budget: plan.budget - measurement.effort.steps as f64,
            blind_spots: &|_| blind_spots(memory),
            goal: &|measurement| with_room_for_the_bias((plan.goal)(measurement)),
            ..*plan
        };
        let pilot = std::mem::replace(&mut measurement, measure(&Pair::new(net, memory), &given, control)?);
        // The longer run knows the bias better, unless its start is mixed up with it.
        if measurement.time() > pilot.time() && measurement.settled() {
            bias = Bias::of(&measurement, neurons, memory);
        }
        measurement.effort = [measurement.effort, pilot.effort].into_iter().sum();
        behaviour.frozen = Behaviour::of(&measurement, neurons, memory).frozen;
    }
    for (neuron, remainder) in bias.remainders.into_iter().enumerate() {
        measurement.allow(neuron, remainder);
        measurement.allow(neurons + neuron, remainder);
    }
    Ok(Limit { measurement, memory, behaviour, bounded, settling })
}

/// Whether the user chose the time or the warm-up.
fn is_given(plan: &Plan) -> bool {
    plan.time.is_some() || plan.warmup.is_some()
}

/// The demands of a goal on a run whose errors are yet to be widened by the bias that remains.
fn with_room_for_the_bias(demands: Vec<Demand>) -> Vec<Demand> {
    let widening = 1.0 + TOLERABLE_REMAINDER.powi(2);
    demands.into_iter().map(|demand| Demand { factor: widening * demand.factor, ..demand }).collect()
}

/// The search for a memory: a run at each of some ever longer ones.
struct Search<'a> {
    net: Subject<'a>,
    plan: &'a Plan<'a>,
    neurons: usize,
    control: Control<'a>,
}

/// What an attempt has shown so far.
struct Findings {
    bias: Bias,
    behaviour: Behaviour,
    diagnostics: Diagnostics,
    /// The memory to try next.
    next: Option<u32>,
}

/// What is known before an attempt.
#[derive(Clone, Copy)]
struct Stage {
    memory: u32,
    /// The steps that are left for this attempt and all later ones.
    budget: f64,
    earlier_swing: f64,
}

impl Search<'_> {
    fn longest_memory(&self) -> u32 {
        criteria::longest_memory(self.neurons, self.plan.replicas)
    }

    /// The steps of the whole search. A pilot leaves half of the budget for the run itself.
    fn budget(&self, first_memory: u32) -> f64 {
        let Plan { time, replicas, budget, .. } = *self.plan;
        let of_the_run = |time: f64| time * replicas as f64 * Pair::new(self.net, first_memory).total_rate();
        match time {
            Some(time) => of_the_run(time).max(PILOT_STEPS).min(budget / 2.0),
            None if is_given(self.plan) => budget / 2.0,
            None => budget,
        }
    }

    /// The last attempt, whose effort covers all of them.
    fn run(&self) -> Result<(Measurement, Findings), Halt> {
        let time = self.plan.time.map(|time| time * self.plan.replicas as f64);
        let memory = criteria::first_memory(time, self.plan.warmup).min(self.longest_memory());
        let mut stage = Stage { memory, budget: self.budget(memory), earlier_swing: 0.0 };
        let mut spent = Effort::default();
        loop {
            let mut measurement = self.measure(stage)?;
            let (findings, effort) = (self.examine(&measurement, stage), measurement.effort);
            spent = [spent, effort].into_iter().sum();
            let Some(memory) = findings.next.filter(|_| measurement.end == End::Done) else {
                measurement.effort = spent;
                return Ok((measurement, findings));
            };
            let budget = stage.budget - effort.steps as f64;
            stage = Stage { memory, budget, earlier_swing: findings.diagnostics.swing };
        }
    }

    /// Runs until the net has settled. Only an attempt that turns out to be the last goes on to the goal.
    fn measure(&self, stage: Stage) -> Result<Measurement, Halt> {
        let (plan, memory) = (self.plan, stage.memory);
        let attempt = Plan {
            seed: plan.seed.stage(memory.into()),
            warmup: None,
            time: None,
            budget: stage.budget,
            blind_spots: &|_| blind_spots(memory),
            goal: &|measurement| {
                let is_last = || self.examine(measurement, stage).next.is_none();
                let is_wanted = plan.time.is_none() && measurement.settled() && is_last();
                if is_wanted { with_room_for_the_bias((plan.goal)(measurement)) } else { Vec::new() }
            },
            // Replicas that stay apart would never settle.
            is_futile: &|measurement| {
                let is_lasting = measurement.time() >= LASTING_SPLIT * f64::from(memory);
                pair::is_split(measurement, self.neurons, memory)
                    && (is_lasting || self.examine(measurement, stage).next.is_some())
            },
            ..*plan
        };
        measure(&Pair::new(self.net, memory), &attempt, self.control)
    }

    fn examine(&self, run: &Measurement, Stage { memory, budget, earlier_swing }: Stage) -> Findings {
        let (bias, behaviour) =
            (Bias::of(run, self.neurons, memory), Behaviour::of(run, self.neurons, memory));
        // A given time may be longer than the pilot, and its errors smaller.
        let error_ratio = self.plan.time.map_or(1.0, |time| (time / run.time()).sqrt().max(1.0));
        let within = |steps: f64| steps / (COST_MARGIN * run.effort.steps.max(1) as f64) - 1.0;
        let diagnostics = Diagnostics {
            memory,
            relative_bias: bias.relative,
            remainder: error_ratio * bias.largest,
            swing: behaviour.swinging.iter().map(|&neuron| run.variance(neuron)).sum(),
            earlier_swing,
            is_split: pair::is_split(run, self.neurons, memory),
            is_frozen: !behaviour.frozen.is_empty(),
            affordable: within(budget),
            spare: within(spare_steps(self.plan.budget)),
        };
        let next = criteria::next_memory(&diagnostics, self.longest_memory());
        Findings { bias, behaviour, diagnostics, next }
    }
}
