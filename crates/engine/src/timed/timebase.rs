//! The unit in which a replica counts time, chosen so that events that should coincide do so exactly.
//!
//! In floating point, ten intervals of 0.1 do not add up to 1. Left alone, rounding would decide which
//! of two simultaneous events comes first, and a result would depend on the user's unit of time. Two
//! measures prevent that:
//!
//! 1. The net's fixed intervals, fixed delays and replayed times are recognized as whole multiples of a
//!    common duration, which becomes the clock's unit.
//! 2. The clock's readings are kept between a power of two and its double, where floating-point numbers
//!    are evenly spaced. Adding a fixed duration to any reading is then exact.

use spikewalk_model::gelenbe::{Network, Shape, Timing};

/// Two durations are taken to be equal if they differ by less than this share: 64 rounding errors.
const ROUNDING: f64 = 64.0 * f64::EPSILON;
/// A ratio counts as a fraction only if an arbitrary number would come as close to one of so small a
/// denominator with less than this probability.
const COINCIDENCE: f64 = 1e-3;
/// The search for common units looks at this many durations, and keeps this many unrelated units.
const MOST_DURATIONS: usize = 4096;
const MOST_UNITS: usize = 8;
/// The longest lap, in mean times between two ticks of the whole net. It leaves 14 bits to resolve those.
const LONGEST_LAP: f64 = (1u64 << 36) as f64;
/// Where readings are evenly spaced, shorter laps resolve time more finely. A lap still holds this many
/// events for each neuron, so that setting the clock back costs little.
const EVENTS_PER_NEURON: f64 = 256.0;

/// A duration of which several of the net's fixed durations are whole multiples.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Unit {
    /// How many of it make one unit of model time.
    per_time: f64,
    /// Its length on the clock.
    length: f64,
}

/// How a net's model time maps to readings of a replica's clock.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Timebase {
    /// Clock units per unit of model time.
    pub(crate) scale: f64,
    /// The clock's lowest reading: two laps if the net has fixed durations, and otherwise 0.
    pub(crate) floor: f64,
    /// A power of two. The clock is set back by whole laps, so that short intervals stay precise.
    pub(crate) lap: f64,
    units: Vec<Unit>,
}

impl Timebase {
    /// For a net whose rates sum to at most `peak_rate`, and whose inputs bring about at least
    /// `least_flow` events per unit of time.
    pub(crate) fn new(net: &Network, peak_rate: f64, least_flow: f64) -> Self {
        Self::shared(&[net], peak_rate, least_flow)
    }

    /// The same for several nets that run on one clock.
    pub(crate) fn shared(nets: &[&Network], peak_rate: f64, least_flow: f64) -> Self {
        let mut previous = 0.0;
        let mut changes = |&duration: &f64| std::mem::replace(&mut previous, duration) != duration;
        let mut durations = Vec::new();
        for net in nets {
            let own = fixed_durations(net).chain(replayed_durations(net)).filter(&mut changes);
            durations.extend(own.filter(|&duration| duration > 0.0).take(MOST_DURATIONS));
        }
        let per_times = common_units(durations.into_iter());
        let scale = per_times.first().map_or(1.0, |&per_time| nearest_whole(per_time).unwrap_or(per_time));

        let longest = nets.iter().flat_map(|net| fixed_durations(net)).fold(0.0, f64::max);
        let mut lap = LONGEST_LAP / peak_rate;
        if longest > 0.0 {
            let busy = EVENTS_PER_NEURON * nets.iter().map(|net| net.neurons().len()).sum::<usize>() as f64;
            lap = lap.min(longest.max(if least_flow > 0.0 { busy / least_flow } else { 0.0 }) * 2.0);
        }
        let lap = (lap * scale).log2().floor().exp2();
        let floor = if longest > 0.0 { 2.0 * lap } else { 0.0 };

        let mut timebase = Self { scale, floor, lap, units: Vec::new() };
        for (place, per_time) in per_times.into_iter().enumerate() {
            let exact = if place == 0 { 1.0 } else { scale / per_time };
            // Rounding a further unit changes all its multiples in proportion, so it must be slight.
            let length = timebase.round(exact);
            if (length / exact - 1.0).abs() < 1e-10 {
                timebase.units.push(Unit { per_time, length });
            }
        }
        timebase
    }

    /// The reading past which the clock must be set back.
    pub(crate) fn lap_end(&self) -> f64 {
        self.floor + self.lap
    }

    /// Rounds a length to a whole number of the steps between two readings.
    fn round(&self, length: f64) -> f64 {
        (length + self.floor) - self.floor
    }

    /// The length on the clock of a fixed duration, or of the time since the replica began.
    pub(crate) fn length(&self, duration: f64) -> f64 {
        self.length_within(duration, duration)
    }

    /// The same for a duration that was computed from numbers as large as `magnitude`.
    pub(crate) fn length_within(&self, duration: f64, magnitude: f64) -> f64 {
        let multiple = self.units.iter().find_map(|unit| {
            let (count, slack) = (duration * unit.per_time, ROUNDING * magnitude * unit.per_time);
            ((count - count.round()).abs() <= slack).then(|| count.round() * unit.length)
        });
        multiple.unwrap_or_else(|| self.round(duration * self.scale))
    }
}

/// The fixed intervals of the net's clocks, and then its fixed delays.
fn fixed_durations(net: &Network) -> impl Iterator<Item = f64> {
    let special = net.neurons().iter().filter(|neuron| neuron.features.is_some());
    let clocks = special.flat_map(|n| [(n.rate, &n.features().firing), n.raising(), n.lowering()]);
    let fixed = clocks
        .filter(|&(rate, timing)| matches!(timing, Timing::Renewal(shape) if is_fixed(*shape) && rate > 0.0));
    let intervals = fixed.map(|(rate, _)| rate.recip());
    let delays = (0..net.neurons().len()).map_while(|source| net.delays(source)).flatten();
    intervals.chain(delays.filter(|delay| is_fixed(delay.shape)).map(|delay| delay.mean))
}

/// The first few times of each replay. Later ones that fit the same unit are recognized as they come.
fn replayed_durations(net: &Network) -> impl Iterator<Item = f64> {
    let features = net.neurons().iter().filter_map(|neuron| neuron.features.as_deref());
    let replays = features.flat_map(|features| features.clocks()).filter_map(|timing| match timing {
        Timing::Replay(times) => Some(times),
        _ => None,
    });
    replays.flat_map(|times| times.iter().copied().take(MOST_DURATIONS / 16))
}

/// Whether every draw of this shape is the same.
pub(super) fn is_fixed(shape: Shape) -> bool {
    matches!(shape, Shape::Fixed | Shape::Uniform { spread: 0.0 } | Shape::Lognormal { sigma: 0.0 })
}

/// Sorts durations into families with a common unit, and returns the reciprocal of each family's unit.
fn common_units(durations: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut per_times: Vec<f64> = Vec::new();
    for duration in durations {
        let refined = per_times.iter_mut().any(|per_time| {
            denominator(duration * *per_time).map(|denominator| *per_time *= denominator).is_some()
        });
        if !refined && per_times.len() < MOST_UNITS && duration.recip().is_normal() {
            per_times.push(duration.recip());
        }
    }
    per_times
}

fn nearest_whole(number: f64) -> Option<f64> {
    ((number - number.round()).abs() <= ROUNDING * number).then(|| number.round())
}

/// The least denominator with which a ratio is a fraction, up to rounding, from its continued fraction.
fn denominator(ratio: f64) -> Option<f64> {
    let (mut before, mut denominator, mut rest) = (0.0, 1.0, ratio);
    // Fractions with denominators up to d lie about 1/d² apart.
    while denominator * denominator * ROUNDING * ratio < COINCIDENCE {
        if nearest_whole(ratio * denominator).is_some() {
            return Some(denominator);
        }
        rest = rest.fract().recip();
        (before, denominator) = (denominator, rest.floor() * denominator + before);
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f64::consts::PI;

    #[test]
    fn related_durations_share_a_unit_and_unrelated_ones_do_not() {
        let per_times = common_units([0.3, PI, 0.1 + 0.1, PI / 7.0, 1.25].into_iter());
        assert_eq!(per_times.len(), 2);
        assert_eq!(nearest_whole(per_times[0]), Some(20.0));
        assert_eq!(nearest_whole(per_times[1] * PI), Some(7.0));
    }
}
