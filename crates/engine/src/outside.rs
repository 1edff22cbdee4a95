//! The signals that come from outside the net.

use crate::signal::Signal;
use spikewalk_model::gelenbe::{Effect, Network, Neuron, Servers, Timing};

/// The most servers of one neuron that all tick in the uniform engine's table. With more, most ticks would
/// be wasted on idle ones.
const MOST_TICKING_SERVERS: u32 = 16;

/// One stream of outside signals.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stream<'a> {
    pub(crate) signal: Signal,
    /// Signals per unit of time, in the long run.
    pub(crate) rate: f64,
    pub(crate) timing: &'a Timing,
}

/// A neuron's raising and lowering streams.
pub(crate) fn streams_to(net: &Network, index: usize) -> [Stream<'_>; 2] {
    let neuron = &net.neurons()[index];
    [(Effect::Raise, neuron.raising()), (Effect::Lower, neuron.lowering())]
        .map(|(effect, (rate, timing))| Stream { signal: Signal::new(index, effect), rate, timing })
}

/// Every stream that ever sends a signal.
pub(crate) fn streams(net: &Network) -> impl Iterator<Item = Stream<'_>> + Clone {
    let all = (0..net.neurons().len()).flat_map(|index| streams_to(net, index));
    all.filter(|stream| peak_rate(stream.rate, stream.timing) > 0.0)
}

/// The highest rate that a clock keeps up. For a replay, that is its mean rate while it lasts.
pub(crate) fn peak_rate(rate: f64, timing: &Timing) -> f64 {
    match timing {
        Timing::Poisson | Timing::Renewal(_) => rate,
        Timing::Varying(_) | Timing::Sine(_) | Timing::Switching(_) => {
            timing.range().map_or(rate, |range| range.1)
        }
        Timing::Replay(times) => {
            let span = times.last().copied().filter(|&last| last > 1e-100);
            times.len() as f64 / span.unwrap_or(1.0)
        }
    }
}

/// The number of a neuron's servers, if they can tick in the uniform engine's table.
pub(crate) fn servers_in_table(neuron: &Neuron) -> Option<u32> {
    match neuron.features().servers {
        Servers::Finite(servers) if servers <= MOST_TICKING_SERVERS => {
            neuron.features().firing.is_poisson().then_some(servers)
        }
        Servers::Finite(_) | Servers::Infinite => None,
    }
}

/// How many of a neuron's servers count among the net's clocks.
pub(crate) fn counted_servers(neuron: &Neuron) -> f64 {
    neuron.features().servers.count().min(MOST_TICKING_SERVERS.into())
}

/// The changes of phase per unit of time.
pub(crate) fn switching_rate(timing: &Timing) -> f64 {
    match timing {
        Timing::Switching(switching) => switching.phases.len() as f64 / switching.cycle(),
        Timing::Poisson | Timing::Renewal(_) | Timing::Varying(_) | Timing::Replay(_) | Timing::Sine(_) => {
            0.0
        }
    }
}

/// Sums of a net's rates, which set its time scales. All are per unit of model time.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Totals {
    /// The long-run rates of all clocks, or the peak rate of one that falls silent; 1 if none ever strikes.
    pub(crate) rate: f64,
    /// The same with every clock at its peak.
    pub(crate) peak_rate: f64,
    /// The events that the inputs and the initial potentials bring about directly.
    pub(crate) least_flow: f64,
}

impl Totals {
    pub(crate) fn of(net: &Network) -> Self {
        let mut totals = Self { rate: 0.0, peak_rate: 0.0, least_flow: 0.0 };
        for neuron in net.neurons() {
            let firing = (neuron.rate, &neuron.features().firing);
            let servers = counted_servers(neuron);
            let clocks = [
                (firing, servers, neuron.initial > 0),
                (neuron.raising(), 1.0, true),
                (neuron.lowering(), 1.0, true),
            ];
            for ((rate, timing), copies, running) in clocks {
                let peak = peak_rate(rate, timing);
                let rate = if rate > 0.0 { rate } else { peak };
                totals.rate += copies * rate + switching_rate(timing);
                totals.peak_rate += copies * peak + switching_rate(timing);
                totals.least_flow += if running { rate } else { 0.0 };
            }
        }
        if totals.rate > 0.0 { totals } else { Self { rate: 1.0, peak_rate: 1.0, ..totals } }
    }
}

/// Whether no potential can ever change again, given that no spike is in flight.
pub(crate) fn is_at_rest(net: &Network, potentials: &[i64]) -> bool {
    net.neurons().iter().zip(potentials).all(|(neuron, &potential)| {
        let silent = |(rate, timing)| peak_rate(rate, timing) == 0.0;
        let stuck = || silent((neuron.rate, &neuron.features().firing)) && silent(neuron.lowering());
        silent(neuron.raising()) && (potential == 0 || stuck())
    })
}
