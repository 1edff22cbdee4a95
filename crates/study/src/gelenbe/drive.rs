//! How the rates of a net change with time, and which stretch of time a run should measure because of it.

use crate::observation::Goal;
use crate::text::rounded;
use crate::{Doubt, DoubtKind};
use spikewalk_model::gelenbe::{Network, Shape, Timing};

fn clocks(net: &Network) -> impl Iterator<Item = &Timing> {
    net.neurons()
        .iter()
        .filter_map(|neuron| neuron.features.as_deref())
        .flat_map(|features| features.clocks())
}

/// The times of the first and of the last replayed arrival.
fn recording(net: &Network) -> Option<(f64, f64)> {
    let spans = clocks(net).filter_map(|timing| match timing {
        Timing::Replay(times) => Some((*times.first()?, *times.last()?)),
        _ => None,
    });
    spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// The time of the last step of the schedules that do not repeat; 0 if there is none.
fn last_step(net: &Network) -> f64 {
    clocks(net).filter_map(Timing::steady_from).fold(0.0, f64::max)
}

/// The longest cycle of a periodic rate, or of outside signals at fixed intervals.
pub(crate) fn period(net: &Network) -> Option<f64> {
    let scheduled = clocks(net).filter_map(Timing::period);
    let outside = net.neurons().iter().flat_map(|neuron| [neuron.raising(), neuron.lowering()]);
    let regular = outside.filter(|&(rate, timing)| rate > 0.0 && *timing == Timing::Renewal(Shape::Fixed));
    scheduled.chain(regular.map(|(rate, _)| rate.recip())).reduce(f64::max)
}

/// The switching rate whose round of phases takes longest: its neuron, and the mean time of that round.
pub(super) fn slowest_switching(net: &Network) -> Option<(usize, f64)> {
    let special = net.neurons().iter().enumerate().filter(|(_, neuron)| neuron.features.is_some());
    let clocks = special.flat_map(|(index, neuron)| neuron.features().clocks().map(|timing| (index, timing)));
    let cycles = clocks.filter_map(|(index, timing)| match timing {
        Timing::Switching(switching) => Some((index, switching.cycle())),
        Timing::Poisson | Timing::Renewal(_) | Timing::Varying(_) | Timing::Replay(_) | Timing::Sine(_) => {
            None
        }
    });
    cycles.max_by(|a, b| a.1.total_cmp(&b.1))
}

/// The time before which the net may look steady only because something has yet to happen: a step
/// of a schedule, a whole cycle, or the arrival of the first delayed spikes.
pub(super) fn longest_wait(net: &Network) -> f64 {
    let delays = (0..net.neurons().len()).filter_map(|source| net.delays(source)).flatten();
    last_step(net).max(period(net).unwrap_or(0.0)) + 4.0 * delays.map(|delay| delay.mean).fold(0.0, f64::max)
}

/// The goal for a net that replays arrivals. They are measured from the start to the last of them, unless the
/// user says otherwise.
pub(super) fn replay<'n>(net: &Network, goal: &Goal<'n>) -> Option<Goal<'n>> {
    let (_, end) = recording(net).filter(|_| goal.times.is_empty())?;
    let mut goal = goal.clone();
    let warmup = *goal.settings.warmup.get_or_insert(0.0);
    goal.settings.time.get_or_insert(if end > warmup { end - warmup } else { 1.0 });
    Some(goal)
}

/// The stretch of model time that is to be measured, if it is wanted for its own sake and not as a sample of a
/// steady state: one with replayed arrivals, or with a step of a schedule past its first hundredth.
pub(super) fn window(net: &Network, goal: &Goal) -> Option<(f64, f64)> {
    let (start, time) = goal.settings.warmup.zip(goal.settings.time)?;
    let is_changing = recording(net).is_some() || (start < last_step(net) && time < 100.0 * last_step(net));
    is_changing.then_some((start, start + time))
}

/// Why the estimates are not those of a steady state, if they are not.
pub(super) fn doubt(net: &Network, goal: &Goal) -> Option<Doubt> {
    let cause = match window(net, goal) {
        _ if !goal.times.is_empty() => return None,
        _ if net.steady_from().is_none() => {
            "periodic rates and replayed arrivals have no steady state, so the estimates are time averages"
                .into()
        }
        Some((start, end)) => format!(
            "the rates change until time {}, so the estimates are averages over the time from {} to {}",
            rounded(last_step(net), 15),
            rounded(start, 15),
            rounded(end, 15)
        ),
        None => return None,
    };
    Some(Doubt::new(DoubtKind::NoSteadyState, cause, None))
}

/// What the reader must know about the stretch of time that a steady-state run measured.
pub(super) fn notes(net: &Network, goal: &Goal) -> Vec<String> {
    let (settings, mut notes) = (&goal.settings, Vec::new());
    let set = |field, time: f64| settings.front_end.assignment(field, rounded(time, 15));
    if let Some((first, last)) = recording(net) {
        let start = settings.warmup.unwrap_or(0.0);
        notes.push(format!(
            "every replica replays the same arrivals, so the intervals hold for this recording only; {} and {} \
             choose the part of it that is measured",
            settings.front_end.option("warmup"),
            settings.front_end.option("time"),
        ));
        if start >= last || first - start > last - first {
            notes.push(format!(
                "the replayed arrivals last from time {first} to {last}, but the averages start at {start}; \
                 {} starts them with the arrivals",
                set("warmup", first)
            ));
        }
    } else if settings.warmup.is_none() && last_step(net) > 0.0 {
        notes.push(format!(
            "the schedules end at time {} and were discarded as warm-up, so the estimates are for the rates after \
             that; {} with {} averages over the schedules themselves, and {} follows them in time",
            rounded(last_step(net), 15),
            set("warmup", 0.0),
            set("time", last_step(net)),
            settings.front_end.option("at"),
        ));
    }
    notes
}
