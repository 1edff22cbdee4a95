//! Divides a net's clocks between the uniform engine's table and the agenda, and prices the result.
//!
//! The table holds the Poisson clocks. A step of the table is *timed* if it cannot be applied without
//! knowing when it happens: its spike takes a delay, its signal may start or cancel the interval of a
//! neuron on the agenda, or its rate varies.

use crate::{outside, snapshots::steps_between, timed::Law};
use spikewalk_model::gelenbe::{Batch, Extension, Network, Synapse, Timing};

/// What things cost, in plain steps of the table. They are measured constants, so that a choice that rests
/// on them is the same on every machine.
mod cost {
    /// An event on the queue engine.
    pub(super) const QUEUE_EVENT: f64 = 10.0;
    /// A step in a net with servers, and in one with groups, over how much dearer these make the queue's events.
    pub(super) const SERVER_STEP: f64 = 1.3;
    pub(super) const GROUP_STEP: f64 = 1.6;
    /// Where times are found on demand: finding one, and stopping for a snapshot.
    pub(super) const FIND_TIME: f64 = 60.0;
    pub(super) const STOP: f64 = 25.0;
    /// Where every step has a time: a step, a step whose spike is filed in the calendar, one whose rate
    /// varies, and any other that involves the agenda.
    pub(super) const TIMED_STEP: f64 = 2.2;
    pub(super) const FILE: f64 = 3.0;
    pub(super) const THIN: f64 = 3.0;
    pub(super) const AGENDA: f64 = 14.0;
}

/// A delay is *long* if it never ends within this many steps. Spikes with long delays are filed in batches.
const LONG_DELAY_STEPS: f64 = 16.0;

/// How steps get their times.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Nothing needs a time: the net is a Markov chain of constant rates.
    Markov,
    /// Few steps need a time, so it is found on demand.
    Sparse,
    /// Every step is given a time.
    Dense,
}

/// Whether the table alone can run a net that has this extension, if it holds all the servers.
fn needs_no_time(extension: Extension) -> bool {
    use Extension::*;
    match extension {
        BatchRemoval | Catastrophe | Triggers | SenderTriggers | Capacity => true,
        Servers | Group | BatchArrivals => true,
        RenewalFiring | RenewalArrivals | ReplayedArrivals | InterruptedFiring | Delays => false,
        ScheduledRate | PeriodicRate | SineRate | SwitchingRate => false,
    }
}

/// How the uniform engine would run a net.
#[derive(Debug, Clone)]
pub(crate) struct Plan {
    pub(crate) mode: Mode,
    /// For each neuron, whether a signal to it needs a time. Empty if none does.
    pub(crate) needs_time: Vec<bool>,
    /// The sum of the rates in the table, or a bound on it.
    pub(crate) step_rate: f64,
    /// Whether the table holds streams whose rate varies.
    pub(crate) thins: bool,
    /// The least time that a long delay takes; infinite if there is none.
    pub(crate) lookahead: f64,
    /// The events per unit of time at which the queue engine would cost as much.
    pub(crate) break_even: f64,
}

/// Sums of the rates of a net's clocks and synapses, as if every neuron were excited.
#[derive(Default)]
struct Rates {
    poisson: f64,
    /// Of the outside streams whose rate varies: in the long run, and at their peaks.
    varying: f64,
    varying_peak: f64,
    /// Of the clocks that must go on the agenda, and the steps that must stop for it.
    agenda: f64,
    long_delays: f64,
}

impl Plan {
    /// For a net whose rates sum to `total_rate`.
    pub(crate) fn new(net: &Network, total_rate: f64) -> Self {
        Self::in_mode(net, total_rate, None)
    }

    /// The same, with a `chosen` mode in place of the cheaper one if the net is not Markov.
    pub(crate) fn in_mode(net: &Network, total_rate: f64, chosen: Option<Mode>) -> Self {
        let (mode, needs_time, lookahead) = (Mode::Markov, Vec::new(), f64::INFINITY);
        let break_even = step_cost(net) * total_rate / cost::QUEUE_EVENT;
        let mut plan = Self { mode, needs_time, step_rate: total_rate, thins: false, lookahead, break_even };
        let holds_servers = || net.neurons().iter().all(|neuron| outside::servers_in_table(neuron).is_some());
        if net.extensions().iter().all(needs_no_time) && (net.has_plain_firing() || holds_servers()) {
            return plan;
        }
        plan.needs_time = needs_time_of(net);
        let rates = plan.add_up(net, LONG_DELAY_STEPS / total_rate);
        let snapshots = rates.poisson / steps_between(net.neurons().len()) as f64;
        let on_demand = rates.agenda + rates.long_delays + rates.varying;
        let sparse = rates.poisson + cost::FIND_TIME * on_demand + cost::STOP * snapshots;
        let dense = cost::TIMED_STEP * (rates.poisson + rates.varying_peak)
            + cost::THIN * rates.varying_peak
            + cost::FILE * rates.long_delays
            + cost::AGENDA * rates.agenda;
        let step_rate;
        (plan.mode, step_rate) = match chosen.map_or(sparse <= dense, |mode| mode == Mode::Sparse) {
            true => (Mode::Sparse, rates.poisson),
            false => (Mode::Dense, rates.poisson + rates.varying_peak),
        };
        plan.thins = plan.mode == Mode::Dense && rates.varying_peak > 0.0;
        // A table without any clock holds idle steps alone.
        plan.step_rate = if step_rate > 0.0 { step_rate } else { total_rate };
        // On the queue engine, the arrival of a delayed spike costs nearly as much as an event.
        plan.break_even = (sparse.min(dense) + (step_cost(net) - 1.0) * plan.step_rate)
            / cost::QUEUE_EVENT
            / (1.0 + rates.long_delays / total_rate);
        plan
    }

    /// Sums the rates, and finds the lookahead among the delays that last at least `long`.
    fn add_up(&mut self, net: &Network, long: f64) -> Rates {
        let mut rates = Rates::default();
        for stream in outside::streams(net) {
            let peak = outside::peak_rate(stream.rate, stream.timing);
            match stream.timing {
                timing if timing.is_poisson() => rates.poisson += peak,
                timing if follows_time(timing) => {
                    rates.varying += if stream.rate > 0.0 { stream.rate } else { peak };
                    rates.varying_peak += peak;
                }
                Timing::Switching(_) => rates.agenda += stream.rate + outside::switching_rate(stream.timing),
                _ => rates.agenda += peak,
            }
            rates.agenda += if self.needs_time(stream.signal.target) { peak } else { 0.0 };
        }
        for (source, neuron) in net.neurons().iter().enumerate() {
            let Some(servers) = outside::servers_in_table(neuron) else {
                let timing = &neuron.features().firing;
                rates.agenda += outside::peak_rate(neuron.rate, timing) * outside::counted_servers(neuron);
                rates.agenda += outside::switching_rate(timing);
                continue;
            };
            let firing = neuron.rate * f64::from(servers);
            rates.poisson += firing;
            for (place, synapse) in net.synapses(source).iter().enumerate() {
                let (rate, least) = (firing * synapse.probability, least_delay(net, source, place));
                match least {
                    Some(least) if least >= long && !self.needs_time(synapse.target as usize) => {
                        rates.long_delays += rate;
                        self.lookahead = self.lookahead.min(least);
                    }
                    None if !self.needs_time(synapse.target as usize) => {}
                    // About every second step finds its source excited, and only those stop.
                    _ => rates.agenda += rate / 2.0,
                }
            }
        }
        rates
    }

    pub(crate) fn needs_time(&self, neuron: usize) -> bool {
        self.needs_time.get(neuron).is_some_and(|&needs| needs)
    }

    /// Whether a delayed synapse is one of those whose spikes are filed in batches.
    pub(super) fn is_long(&self, synapse: &Synapse, least_delay: f64) -> bool {
        self.mode == Mode::Dense && least_delay >= self.lookahead && !self.needs_time(synapse.target as usize)
    }

    /// Whether the table holds an outside stream of this timing, at its peak rate.
    pub(crate) fn holds_stream(&self, timing: &Timing) -> bool {
        timing.is_poisson() || (self.mode == Mode::Dense && follows_time(timing))
    }
}

/// The cost of a step that needs no time.
fn step_cost(net: &Network) -> f64 {
    match (net.groups().is_empty(), net.has_plain_firing()) {
        (false, _) => cost::GROUP_STEP,
        (true, false) => cost::SERVER_STEP,
        (true, true) => 1.0,
    }
}

/// The least time that a spike takes along a synapse, if that has a delay.
pub(super) fn least_delay(net: &Network, source: usize, place: usize) -> Option<f64> {
    let delay = net.delays(source)?[place];
    (delay.mean > 0.0).then(|| delay.mean * Law::least(delay.shape))
}

/// Whether the time alone decides a rate that varies, so that its ticks can be thinned.
pub(super) fn follows_time(timing: &Timing) -> bool {
    timing.rate_at(0.0).is_some()
}

/// The neurons that fire from the agenda, and those whose triggers move units to one. Where spikes have
/// delays, also those that must know a signal's sender, which the calendar does not keep.
fn needs_time_of(net: &Network) -> Vec<bool> {
    let on_agenda = |index: usize| outside::servers_in_table(&net.neurons()[index]).is_none();
    let needs = net.neurons().iter().map(|neuron| neuron.features()).enumerate().map(|(index, features)| {
        let asks_sender = !features.triggers_by.is_empty() || features.excitation_batch != Batch::Fixed(1);
        on_agenda(index)
            || features.all_triggers().any(|trigger| on_agenda(trigger.target as usize))
            || (asks_sender && net.has_delays())
    });
    Some(needs.collect::<Vec<_>>()).filter(|needs| needs.contains(&true)).unwrap_or_default()
}
