//! Tails and losses far below what a plain run can see. The ordinary run comes first: it finds the warm-up, and
//! the neurons that have no steady state.

mod causes;

use super::result::Statistic;
use crate::observation::{Goal, Observation};
use crate::rows::Place;
use crate::scenario::Amount;
use crate::text::rounded;
use crate::{Control, Doubt, DoubtKind, Error, Mark, Quantity, Remedy, gelenbe};
use spikewalk_analytic::gelenbe as theory;
use spikewalk_engine::{Kind, Simulation};
use spikewalk_model::Reading;
use spikewalk_model::gelenbe::{Extension, Network};
use spikewalk_stats::Scale;
use spikewalk_stats::splitting::{Descent, Rare, RareTails};

/// The range of the share. The work grows with the square of its logarithm.
const SHARES: std::ops::RangeInclusive<f64> = 1e-100..=0.5;
/// The most neurons whose tails are followed, each by a run of its own, and the most in the net, all of which
/// are copied at every split.
const MOST_FOLLOWED: usize = 16;
const MOST_NEURONS: usize = 10_000;
/// The highest potential that is told from those above it.
const HIGHEST_LEVEL: usize = 100_000;
/// The most tail rows of one neuron.
const MOST_ROWS: usize = 100;
/// The default budget of steps for each followed neuron.
const BUDGET: f64 = 1e8;
/// The relative half-width of the rows, by default and for each unit of a given `precision`, and its limit.
const PRECISION: f64 = 0.125;
const PER_PRECISION: f64 = 25.0;
const COARSEST: f64 = 0.2;
/// The theory is shown where its own relative error is below this.
const THEORY_ERROR: f64 = 1e-3;
/// The stages of the seed, two for each neuron, begin here.
const FIRST_STAGE: u64 = 1 << 32;

/// Refuses what splitting cannot do, before any work is done.
pub(super) fn check(net: &Network, followed: usize, share: f64) -> Result<(), Error> {
    let leave_out = || Remedy::adjust("for the tails that a plain run sees, leave out", "down_to");
    if !SHARES.contains(&share) {
        let cause =
            format!("a tail can be followed down to a share from 1e-100 to 0.5, not {}", rounded(share, 15));
        return Err(Error::bad_setting(
            cause,
            Remedy::adjust("give a share of time, such as 1e-9, for", "down_to"),
        ));
    }
    if net.neurons().len() > MOST_NEURONS {
        let cause = format!(
            "splitting copies the whole net, which may have {MOST_NEURONS} neurons and has {}",
            net.neurons().len()
        );
        return Err(Error::limit(cause, leave_out()));
    }
    if followed > MOST_FOLLOWED {
        let cause = format!("each rare tail takes a run of its own, and {followed} neurons are too many");
        return Err(Error::limit(
            cause,
            Remedy::adjust(format!("choose up to {MOST_FOLLOWED} with"), "neurons"),
        ));
    }
    if net.extensions().contains(Extension::ReplayedArrivals) {
        return Err(Error::unsupported(
            "replayed arrivals come to an end, so they have no long-run tail",
            leave_out(),
        ));
    }
    let Some(trap) = gelenbe::left_to_chance(net) else { return Ok(()) };
    let cause = format!(
        "chance decides how many units end up at {}, so the net has no single steady state",
        &net.names()[trap]
    );
    Err(Error::unsupported(cause, leave_out()))
}

/// The rows of one neuron, with what a reader must know of them.
#[derive(Debug, Default)]
pub(super) struct Descended {
    pub(super) rows: Vec<Statistic>,
    pub(super) notes: Vec<String>,
    pub(super) doubts: Vec<Doubt>,
    pub(super) events: u64,
}

/// What splitting takes from the ordinary run.
pub(super) struct Ordinary<'a> {
    goal: &'a Goal<'a>,
    warmup: f64,
    /// For each neuron, whether its potential has a steady law.
    has_mean: Vec<bool>,
    /// The most units that it can hold, if the wiring says so.
    most_units: Vec<Option<usize>>,
    /// Its q and the upper end of that interval, unless it stays empty for good.
    excited: Vec<Option<(f64, f64)>>,
    /// The mark of a run that was too short for its warm-up to be trusted.
    mark: Option<Mark>,
}

impl<'a> Ordinary<'a> {
    pub(super) fn of(net: &Network, observation: &'a Observation) -> Self {
        let has_mean = |neuron| observation.measure(Place::steady(Quantity::Potential, neuron)).is_ok();
        let most_units = gelenbe::most_units(net);
        let excited = |neuron: usize| {
            let q = observation.measure(Place::steady(Quantity::Q, neuron)).ok()?;
            (most_units[neuron] != Some(0)).then(|| (q.value(), q.interval().1))
        };
        Self {
            excited: (0..net.neurons().len()).map(excited).collect(),
            most_units,
            goal: &observation.goal,
            warmup: observation.record().warmup,
            has_mean: (0..net.neurons().len()).map(has_mean).collect(),
            mark: observation.mark(),
        }
    }
}

/// Follows a neuron's tail down to a share.
pub(super) fn descend(
    net: &Network,
    neuron: usize,
    share: f64,
    ordinary: &Ordinary,
    control: Control,
) -> Result<Descended, Error> {
    let has_mean = |neuron: usize| ordinary.has_mean[neuron];
    let (goal, name) = (ordinary.goal, &net.names()[neuron]);
    if !has_mean(neuron) {
        return Ok(Descended::default());
    }
    let capacity = net.neurons()[neuron].features().capacity.map(|capacity| capacity as usize);
    let most_units = ordinary.most_units[neuron];
    if most_units == Some(0) || capacity == Some(0) {
        let row = Statistic::new(name, ["potential", "tail"], 1.0, None, (0.0, Some(0.0), Some(0.0)));
        return Ok(Descended { rows: vec![row], ..Descended::default() });
    }
    let stage = FIRST_STAGE + 2 * neuron as u64;
    let precision = goal.settings.precision.map_or(PRECISION, |given| (PER_PRECISION * given).min(COARSEST));
    // In a closed net that cannot overfill the neuron, no run would ever see a loss.
    let can_lose = capacity.is_some_and(|capacity| most_units.is_none_or(|units| units > capacity));
    let simulation = Simulation::new(net, Some(Kind::Queue), goal.seed)?;
    let (leaps, leap_names): (Vec<_>, Vec<_>) =
        causes::leaps(net, neuron, &simulation.upstream_of(neuron), ordinary).into_iter().unzip();
    let descent = Descent {
        leaps,
        share,
        highest: capacity.into_iter().chain(most_units).fold(HIGHEST_LEVEL, usize::min),
        has_loss: can_lose && capacity <= Some(HIGHEST_LEVEL),
        precision,
        budget: goal.settings.budget.unwrap_or(BUDGET * (PRECISION / precision).powi(2).clamp(1.0, 100.0)),
        seed: goal.seed.stage(stage),
    };
    let start = (goal.seed.stage(stage + 1), ordinary.warmup);
    let found = simulation.rare_tails(neuron, &descent, start, &has_mean, control)?;

    let mut rows = rows(net, neuron, &found);
    if capacity.is_some() && !can_lose {
        rows.push(Statistic::new(name, ["potential", "loss"], f64::NAN, None, (0.0, Some(0.0), Some(0.0))));
    }
    rows.iter_mut().for_each(|row| row.note = row.note.or(ordinary.mark));
    let bound = found.is_loss_a_bound.then(|| {
        format!("the capacity of {name} lies far past its last tail, so its loss has only an upper bound")
    });
    let doubts = doubt(name, &descent, &found, &leap_names).into_iter().collect();
    Ok(Descended { rows, notes: bound.into_iter().collect(), doubts, events: found.events })
}

/// The tail rows and the loss row, with the theory beside them.
fn rows(net: &Network, neuron: usize, found: &RareTails) -> Vec<Statistic> {
    let last = found.tails.len();
    let levels = (1..last).step_by(last.div_ceil(MOST_ROWS - 1)).chain([last]);
    let tails = levels.map(|level| (Quantity::Tail(level as u32), found.tails[level - 1]));
    let measured: Vec<_> = tails.chain(found.loss.map(|loss| (Quantity::Loss, loss))).collect();

    let reading = |quantity| Reading { quantity, neuron: neuron as u32 };
    let requests = theory::Requests::new(net, measured.iter().map(|&(quantity, _)| reading(quantity)));
    let prediction = theory::predict_with(net, &requests).ok();
    let prediction = prediction.filter(|prediction| prediction.neurons[neuron].method.is_exact());
    let row = |(quantity, Rare { estimate, is_resolved })| {
        let theory = prediction.as_ref().and_then(|prediction| prediction.mean(net, reading(quantity)));
        let theory = theory.filter(|it| it.error <= THEORY_ERROR).map(|it| it.value);
        let (statistic, at) = match quantity {
            Quantity::Tail(level) => ("tail", level.into()),
            _ => ("loss", f64::NAN),
        };
        let (low, high) = estimate.interval(Scale::Share);
        let high = (estimate.mean > 0.0).then_some(high);
        let is_bound = quantity == Quantity::Loss && found.is_loss_a_bound;
        let value = if is_bound { (f64::NAN, Some(0.0), high) } else { (estimate.mean, Some(low), high) };
        let note = (is_bound || !is_resolved).then_some(Mark::NotResolved);
        Statistic {
            note,
            ..Statistic::new(&net.names()[neuron], ["potential", statistic], at, theory, value)
        }
    };
    measured.into_iter().map(row).collect()
}

/// Why the rows fall short of what was asked for, if they do.
fn doubt(name: &str, descent: &Descent, found: &RareTails, leap_names: &[String]) -> Option<Doubt> {
    let more = |factor: f64| {
        let value = rounded(descent.budget * factor, 1).parse().unwrap_or(descent.budget * factor);
        Some(Remedy::Set { setting: Amount::Budget, value })
    };
    let unresolved = found.tails.iter().position(|tail| !tail.is_resolved);
    let unresolved = unresolved.map(|place| format!("the tail of {name} from level {} on", place + 1));
    let loss = found.loss.filter(|loss| !loss.is_resolved).map(|_| format!("the loss of {name}"));
    if let Some(rows) = unresolved.or(loss) {
        let why = match found.unseen {
            Some(leap) => format!("it saw too few {}", leap_names[leap]),
            None => "too few paths got there".into(),
        };
        let cause = format!(
            "splitting has not converged for {rows}: {why}, so the truth may lie well above those intervals"
        );
        return Some(Doubt::new(DoubtKind::Unsettled, cause, more(10.0)));
    }
    if found.tails.len() == HIGHEST_LEVEL {
        let cause = format!("the tail of {name} is followed only up to a potential of {HIGHEST_LEVEL}");
        return Some(Doubt::new(DoubtKind::Stopped, cause, None));
    }
    (found.half_width > descent.precision).then(|| {
        let [reached, wanted] = [found.half_width, descent.precision].map(|share| rounded(100.0 * share, 2));
        let cause = format!("the tail of {name} is known to ±{reached}%, and not to ±{wanted}%");
        Doubt::new(DoubtKind::Imprecise, cause, more(2.0 * (found.half_width / descent.precision).powi(2)))
    })
}
