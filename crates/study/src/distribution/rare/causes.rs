//! The events that splitting cannot bring about, because nothing leads up to them.
//!
//! Splitting works its way up in small steps, each of which is fairly likely. A burst that comes once in a
//! million firings is one step, which the walkers meet only as often as a plain run would. Yet it may be the
//! cause of nearly all overflows. The rates say where that could be so.

use super::Ordinary;
use spikewalk_model::gelenbe::{Batch, Network, Timing};
use spikewalk_stats::splitting::Leap;

/// Each such event at the neurons that are `upstream` of `neuron`, and what to call it.
pub(super) fn leaps(
    net: &Network,
    neuron: usize,
    upstream: &[usize],
    ordinary: &Ordinary,
) -> Vec<(Leap, String)> {
    // The warm-up is many times as long as the net remembers an event.
    let lasting = |rate: f64, duration: f64| Leap { rate, share: rate * (duration + ordinary.warmup) };
    let mut leaps = Vec::new();
    for &at in upstream {
        let (own, name) = (&net.neurons()[at], &net.names()[at]);
        let pace = (own.rate + own.lowering().0).max(ordinary.warmup.recip());
        for clock in own.features().clocks() {
            let (cycle, usual) = match clock {
                Timing::Switching(switching) => (
                    switching.cycle(),
                    switching.phases.iter().map(|phase| phase.duration).fold(0.0, f64::max),
                ),
                _ => (clock.period().unwrap_or(0.0), 0.0),
            };
            let leap = lasting(cycle.recip(), cycle - usual);
            leaps.extend((cycle > 0.0).then(|| (leap, format!("cycles of the rates of {name}"))));
        }
        let sizes = match &own.features().excitation_batch {
            Batch::Listed(sizes) => sizes.iter().map(|&(size, chance)| (size.into(), chance)).collect(),
            batch => vec![(batch.mean(), 1.0)],
        };
        for (size, chance) in
            sizes.into_iter().filter(|&(size, chance)| size > 1.0 && chance * own.raising().0 > 0.0)
        {
            leaps.push((lasting(chance * own.raising().0, size / pace), format!("bursts at {name}")));
        }
        // One unit at a neuron that is nearly always empty may go round a loop for long, and set off much.
        if let Some((q, highest)) = ordinary.excited[at].filter(|_| at != neuron) {
            let leap = Leap { rate: q * pace, ..lasting(highest * pace, pace.recip()) };
            leaps.push((leap, format!("excitations of {name}")));
        }
    }
    leaps
}
