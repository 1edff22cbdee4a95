//! What a run does next, given what the criteria demand and what the budget pays for.

use super::batching::Batching;
use crate::criteria::{self, Criterion, Demand, Necessity};
use crate::{End, Measurement, Plan};

/// The most that one stage multiplies the length of a series by. A demand for more rests on few samples.
pub(super) const LONGEST_STAGE: f64 = 8.0;
/// The least that it does, so that its batch is not much shorter than the others.
const SHORTEST_STAGE: f64 = 1.03;
/// A replica with so many effective samples is not just drifting: a random walk has about a third of one.
const MIXING: f64 = 2.0;

pub(super) enum Next {
    Stop(End),
    Continue {
        because: Criterion,
        /// Batches that begin before this model time become warm-up.
        drop_until: f64,
        /// The length to which the series is then extended.
        time: f64,
        /// The length at which the run is expected to end.
        goal: f64,
    },
}

/// Holds a measurement against all criteria, and records in it the demands that it does not meet.
pub(super) fn judge(measurement: &mut Measurement, plan: &Plan) {
    let run = measurement.diagnostics(plan.steady_from);
    let own = [criteria::schedule, criteria::transit, criteria::start, criteria::samples, criteria::circling];
    let mut demands: Vec<Demand> = own.iter().map(|criterion| criterion(&run)).collect();
    demands.extend(plan.is_skewed.then(|| criteria::skew(&run, plan.period)));
    demands.extend(plan.replicas_are_samples.then(|| criteria::replicas(plan.replicas)));
    demands.extend(plan.time.map(|asked| criteria::time(run.time, asked)));
    demands.extend(plan.warmup.map(|asked| criteria::time(run.warmup + run.time, asked)));
    // The caller's goal may ask whether the run has settled, so those demands are recorded first.
    measurement.unmet = demands.into_iter().filter(Demand::is_unmet).collect();
    let of_the_caller = (plan.goal)(measurement);
    measurement.unmet.extend(of_the_caller.into_iter().filter(Demand::is_unmet));
}

/// Decides on the next stage. A measurement that it stops at has been judged.
pub(super) fn next(measurement: &mut Measurement, plan: &Plan, batching: &Batching) -> Next {
    let warming = plan.warmup.is_none().then(|| warm_up(measurement, plan, batching)).flatten();
    if let Some(next @ Next::Continue { .. }) = warming {
        return next;
    }
    if let Some(asked) = plan.time.filter(|&asked| measurement.time() < asked) {
        let time = asked.min(LONGEST_STAGE * measurement.time());
        return Next::Continue { because: Criterion::Time, drop_until: 0.0, time, goal: asked };
    }
    judge(measurement, plan);
    match plan.time {
        Some(_) => Next::Stop(End::Done),
        None => warming.unwrap_or_else(|| lengthen(measurement, plan, batching)),
    }
}

/// How many times as long the series can be if the run may take `steps` in all.
fn affordable(measurement: &Measurement, steps: f64) -> f64 {
    let (spent, elapsed) = (measurement.effort.steps as f64, measurement.warmup + measurement.time());
    1.0 + (steps - spent) / spent.max(1.0) * elapsed / measurement.time()
}

/// The next stage of an automatic warm-up; `None` if it is long enough, or all that a given time is worth.
fn warm_up(measurement: &Measurement, plan: &Plan, batching: &Batching) -> Option<Next> {
    let run = measurement.diagnostics(plan.steady_from);
    let (because, needed) = criteria::warm_up(&run);
    if needed <= run.warmup {
        return None;
    }
    // A few samples overstate the time that a warm-up needs. Once the state is seen to mix, the cut can wait for
    // the samples that the run must have anyway.
    let for_samples = criteria::samples(&run).factor.min(affordable(measurement, plan.budget / 4.0));
    if plan.time.is_none() && run.samples >= MIXING && for_samples > 1.25 {
        let time = run.time * for_samples.powf(0.75);
        return Some(Next::Continue { because: Criterion::Samples, drop_until: 0.0, time, goal: 4.0 * time });
    }
    // While the start still shows, the state seems slower than it is. So no more than the earlier half is
    // dropped before the run is examined again. That also keeps the warm-up within a given time.
    let middle = (run.steady_from + run.warmup + run.time) / 2.0;
    let mut drop_until = run.warmup;
    for batch in &measurement.series.batches {
        if drop_until >= needed || drop_until + batch.span > middle * (1.0 + 1e-9) {
            break;
        }
        drop_until += batch.span;
    }
    let kept = run.warmup + run.time - drop_until;
    let stage = |time: f64| {
        // The margin keeps rounding from dropping one batch more.
        let drop_until = drop_until * (1.0 - 1e-12);
        Some(Next::Continue { because, drop_until, time, goal: plan.time.unwrap_or(4.0 * time) })
    };
    if drop_until >= needed {
        return stage(kept);
    }
    // Otherwise the run goes on until it can drop what it needs, but at most until it is twice as old.
    let age = run.warmup + run.time - run.steady_from;
    let time = kept + (2.0 * (needed - run.steady_from) - age).clamp(0.25 * age, age);
    if let Some(asked) = plan.time {
        return if drop_until > run.warmup || run.time < asked { stage(time.min(asked)) } else { None };
    }
    // A state that takes over a quarter of the budget to warm up cannot be measured with the rest.
    let of_wiring = criteria::transit(&run).factor.max(criteria::circling(&run).factor);
    let is_hopeless = of_wiring > 2.0 * affordable(measurement, plan.budget);
    let allowance = if is_hopeless { criteria::spare_steps(plan.budget) } else { plan.budget / 2.0 };
    let can_go_on = 2.0 * (measurement.effort.steps as f64) < allowance && age < batching.horizon;
    if can_go_on { stage(time) } else { Some(Next::Stop(End::Budget)) }
}

/// The next stage of a run that is warm, has been judged, and finds its own length.
fn lengthen(measurement: &Measurement, plan: &Plan, batching: &Batching) -> Next {
    let within = |steps: f64| affordable(measurement, steps).min(batching.horizon / measurement.time());
    let (in_budget, in_spare) = (within(0.98 * plan.budget), within(criteria::spare_steps(plan.budget)));
    let unmet = || measurement.unmet().iter().filter(|demand| demand.criterion != Criterion::Replicas);
    let is_essential = |demand: &&Demand| demand.criterion.necessity() != Necessity::Refinement;
    // A run that cannot settle on twice its budget is not worth the wait.
    let is_hopeless = unmet()
        .any(|demand| demand.criterion.necessity() == Necessity::Validity && demand.factor > 2.0 * in_budget);

    let granted = |demand: &Demand| {
        let most = match demand.criterion.necessity() {
            // Where each replica is a single sample, it is replicas that narrow the intervals.
            Necessity::Goal | Necessity::Refinement if plan.replicas_are_samples => {
                if plan.replicas < plan.most_replicas { 1.0 } else { in_spare }
            }
            Necessity::Validity | Necessity::Goal if !is_hopeless => in_budget,
            _ => in_spare,
        };
        (demand.criterion, if most >= SHORTEST_STAGE { demand.factor.min(most) } else { 1.0 })
    };
    match unmet().map(granted).max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((because, factor)) if factor > 1.0 => {
            // A far aim is uncertain, and a stage that overshoots is wasted. So only the last goes all the way.
            let stage = if factor > 1.15 { factor.powf(0.75) } else { factor.max(SHORTEST_STAGE) };
            let (time, goal) = (measurement.time() * stage.min(LONGEST_STAGE), measurement.time() * factor);
            Next::Continue { because, drop_until: 0.0, time, goal }
        }
        _ => Next::Stop(if measurement.unmet().iter().any(|d| is_essential(&d)) {
            End::Budget
        } else {
            End::Done
        }),
    }
}

/// The number of replicas for another attempt, where each is a single sample and this one had too few.
pub(super) fn more_replicas(measurement: &Measurement, plan: &Plan) -> Option<usize> {
    if !plan.replicas_are_samples || matches!(measurement.end, End::Halted(_)) {
        return None;
    }
    let is_helped = |demand: &&Demand| {
        demand.criterion == Criterion::Replicas
            || (demand.criterion.necessity() == Necessity::Goal && demand.criterion != Criterion::Time)
    };
    let needed = measurement.unmet().iter().filter(is_helped).map(|demand| demand.factor).reduce(f64::max)?;
    // The next attempt starts afresh, so it aims well past what this one says is needed.
    // It must also warm up on a quarter of the budget.
    let affordable = plan.budget / (4.0 * measurement.effort.steps.max(1) as f64) - 1.0;
    let factor = (1.25 * needed).min(LONGEST_STAGE * LONGEST_STAGE).min(affordable);
    let replicas = ((plan.replicas as f64 * factor).ceil() as usize).min(plan.most_replicas);
    (replicas > plan.replicas).then_some(replicas)
}
