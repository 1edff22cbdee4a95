//! What a run of a Gelenbe net may have missed, judged from the net's rates and wiring.
//!
//! A run knows only what happened in it. One arrival in a million events, into a loop that keeps 99% of its
//! spikes, leaves a shorter run looking quiet and settled. What is worked out here makes such a run longer and
//! its intervals wider. It never ends a run sooner, and never moves an estimate.

use super::drive::slowest_switching;
use super::heavy_tails::{HeavyClock, heavy_clocks, missed_shares};
use super::journeys::{Activity, Journey, journeys};
use super::wiring::Wiring;
use crate::observation::Hindrance;
use crate::text::{listed, quoted, rounded};
use spikewalk_engine::Probes;
use spikewalk_model::gelenbe::{Effect, Network};
use spikewalk_stats::{BlindSpots, Criterion, Demand, Measurement, Trend, criteria};
use std::{collections::BTreeMap, sync::Mutex};

/// A unit that stays at a neuron for so many times one visit makes it part of a slow loop, worth naming.
const SLOW_LOOP: f64 = 10.0;
/// A synapse that a run crosses less often than this is worth naming.
const SELDOM: f64 = 1e4;

/// Looks out for what a run of one net has not seen.
pub(super) struct Lookout<'a> {
    pub(super) wiring: Wiring<'a>,
    probes: &'a Probes,
    heavy: Vec<HeavyClock>,
    balanced: Option<usize>,
    /// See [`slowest_switching`].
    switching: Option<(usize, f64)>,
    /// The last findings about the journeys, which are costly to repeat on a big net.
    known: Mutex<Option<BlindSpots>>,
}

/// The model time of all replicas together.
fn exposure(measurement: &Measurement) -> f64 {
    measurement.time() * measurement.replicas() as f64
}

impl<'a> Lookout<'a> {
    pub(super) fn new(net: &'a Network, probes: &'a Probes) -> Self {
        let wiring = Wiring::new(net);
        Self {
            balanced: wiring.balanced(),
            switching: slowest_switching(net),
            wiring,
            probes,
            heavy: heavy_clocks(net),
            known: Mutex::new(None),
        }
    }

    fn excited(&self, neuron: usize, measurement: &Measurement) -> f64 {
        measurement.estimate(self.probes.excited(neuron)).mean
    }

    fn firing_rate(&self, neuron: usize, measurement: &Measurement) -> f64 {
        let from_q = || self.excited(neuron, measurement) * self.wiring.net.neurons()[neuron].rate;
        self.probes.spikes(neuron).map_or_else(from_q, |channel| measurement.estimate(channel).mean)
    }

    fn journeys(&self, measurement: &Measurement) -> Vec<Journey> {
        let mut found = journeys(&self.wiring, |neuron| {
            let q = measurement.estimate(self.probes.excited(neuron));
            let is_growing =
                matches!(measurement.trend(self.probes.potential(neuron)), Trend::Growing { .. });
            Activity { excited: (q.mean + q.episode).min(1.0), is_growing }
        });
        // Once the initial units have passed through a neuron that nothing feeds, nothing more happens there.
        for (neuron, journey) in found.iter_mut().enumerate() {
            if !self.wiring.is_fed(neuron) && !self.wiring.is_trap[self.wiring.loop_of[neuron] as usize] {
                (journey.circling, journey.area) = (0.0, 0.0);
            }
        }
        found
    }

    /// What the run so far may have missed.
    pub(super) fn blind_spots(&self, measurement: &Measurement) -> BlindSpots {
        let mut known = self.known.lock().expect("no other thread uses the lookout");
        // Journeys that are no slower than what the batches show hold nothing up, and need no second look.
        let shown = measurement.sample_time().min(measurement.time());
        known.take_if(|known| known.transit.max(known.circling) > shown);
        let mut spots = known.get_or_insert_with(|| self.of_journeys(&self.journeys(measurement))).clone();
        if self.balanced.is_some() {
            spots.transit = f64::INFINITY;
        }
        // A phase that has not come yet leaves no sign, and every rate starts in its first.
        if let Some((_, cycle)) = self.switching {
            (spots.transit, spots.circling) = (spots.transit.max(cycle), spots.circling.max(cycle));
        }
        // One replica that meets another fate differs from the rest for as long as it runs.
        let by_chance = self.wiring.left_to_chance.iter().map(|&neuron| (neuron, measurement.time() / 2.0));
        spots.episode_areas.extend(self.on_channels(&by_chance.collect()));

        for (channel, area) in self.removal_areas(measurement).chain(self.loss_areas(measurement)) {
            spots.episode_areas.entry(channel).and_modify(|known| *known = known.max(area)).or_insert(area);
        }

        let firing_rate = |neuron| self.firing_rate(neuron, measurement);
        for (neuron, share) in missed_shares(self.wiring.net, &self.heavy, firing_rate, exposure(measurement))
        {
            let channel = self.probes.potential(neuron);
            let waiting = measurement.estimate(channel).mean - self.excited(neuron, measurement);
            spots.biases.insert(channel, share * waiting);
        }
        for clock in &self.heavy {
            let share = clock.missed_time(firing_rate(clock.neuron), exposure(measurement));
            for channel in [self.probes.excited(clock.neuron), self.probes.potential(clock.neuron)] {
                *spots.biases.entry(channel).or_default() += share * self.excited(clock.neuron, measurement);
            }
        }
        spots
    }

    /// The areas that one batch removal takes from the potentials. The signal may be too rare for the run to have
    /// met it. How fast its units come back is not known, so the neuron's own rates stand in for that.
    fn removal_areas(&self, measurement: &Measurement) -> impl Iterator<Item = (usize, f64)> {
        let batched = (0..self.wiring.net.neurons().len()).filter(|&at| self.wiring.removal(at) > 1.0);
        batched.filter_map(|at| {
            let (neuron, channel) = (&self.wiring.net.neurons()[at], self.probes.potential(at));
            let units = self.wiring.removal(at).min(measurement.estimate(channel).mean);
            let refill = neuron.rate.max(neuron.raising().0 / 2.0);
            (refill > 0.0).then(|| (channel, units * units / refill))
        })
    }

    /// The units that one episode of loss costs. A neuron that is full stays near its capacity for a while: an
    /// M/M/1 queue at the load ρ loses about 1/(1 − ρ) units in a row, which is one more than its mean potential.
    fn loss_areas(&self, measurement: &Measurement) -> impl Iterator<Item = (usize, f64)> {
        self.wiring.net.neurons().iter().enumerate().filter_map(|(at, neuron)| {
            let (channel, mean) =
                (self.probes.lost(at)?, measurement.estimate(self.probes.potential(at)).mean);
            Some((channel, (1.0 + mean) * neuron.features().excitation_batch.mean()))
        })
    }

    fn of_journeys(&self, journeys: &[Journey]) -> BlindSpots {
        let net = self.wiring.net;
        // The simulator already allows for one stay at a neuron, with the spikes that come straight back.
        let is_larger = |&(at, journey): &(usize, &Journey)| {
            let drain = net.neurons()[at].rate * net.escape(at) + net.neurons()[at].lowering().0;
            journey.area > 0.0 && (drain == 0.0 || journey.area * drain > 1.5)
        };
        let areas = journeys.iter().enumerate().filter(is_larger).map(|(at, journey)| (at, journey.area));
        let mut areas: BTreeMap<_, _> = areas.collect();
        // A unit slows down the other classes of its group for as long as it stays.
        for group in net.groups() {
            let members = group.members.iter().map(|&member| member as usize);
            let largest = members.clone().map(|member| journeys[member].area).fold(0.0, f64::max);
            areas.extend(members.filter(|_| largest > 0.0).map(|member| (member, largest)));
        }
        BlindSpots {
            transit: journeys.iter().map(|journey| journey.transit).fold(0.0, f64::max),
            circling: journeys.iter().map(|journey| journey.circling).fold(0.0, f64::max),
            episode_areas: self.on_channels(&areas).into_iter().collect(),
            ..BlindSpots::default()
        }
    }

    /// The episode areas of all channels that belong to neurons with these episode areas.
    fn on_channels(&self, areas: &BTreeMap<usize, f64>) -> Vec<(usize, f64)> {
        let (probes, mut channels) = (self.probes, Vec::new());
        for (&neuron, &area) in areas {
            channels.extend([(probes.potential(neuron), area), (probes.excited(neuron), area)]);
            let counts = [probes.spikes(neuron), probes.arrivals(neuron)].into_iter().flatten();
            channels.extend(counts.map(|channel| (channel, area * self.wiring.net.neurons()[neuron].rate)));
        }
        if !areas.is_empty() {
            channels.extend(
                probes.tails().filter_map(|(neuron, _, channel)| Some((channel, *areas.get(&neuron)?))),
            );
            channels.extend(
                probes.pairs().filter_map(|(a, b, both)| Some((both, areas.get(&a)?.min(*areas.get(&b)?)))),
            );
        }
        channels
    }

    /// The heavy-tailed clock that demands the most, with its demand.
    fn rarest(&self, measurement: &Measurement) -> Option<(usize, Demand)> {
        let demand = |clock: &HeavyClock| {
            Some((
                clock.neuron,
                clock.demand(self.firing_rate(clock.neuron, measurement), exposure(measurement))?,
            ))
        };
        self.heavy.iter().filter_map(demand).max_by(|a, b| a.1.factor.total_cmp(&b.1.factor))
    }

    /// The demands of the heavy tails, and of the neurons that are seldom excited.
    pub(super) fn demands(&self, measurement: &Measurement, precision: f64) -> Vec<Demand> {
        let fed = (0..self.wiring.net.neurons().len()).filter(|&neuron| self.wiring.is_fed(neuron));
        let episodes = fed.map(|neuron| {
            let q = measurement.estimate(self.probes.excited(neuron));
            // Episodes that come in bursts count for less. They show as fewer effective samples that are excited.
            let bursts = match measurement.trend(self.probes.potential(neuron)) {
                Trend::Level { samples } => 4.0 * q.mean * samples * measurement.replicas() as f64,
                Trend::Growing { .. } => f64::INFINITY,
            };
            criteria::episodes(
                (q.mean / q.episode).min(bursts),
                q.episode / precision,
                measurement.effort.events as f64,
            )
        });
        let episodes = episodes.max_by(|a, b| a.factor.total_cmp(&b.factor));
        episodes.into_iter().chain(self.rarest(measurement).map(|(_, demand)| demand)).collect()
    }

    /// What in the net stands in the way of the criteria that a finished run has not met.
    pub(super) fn hindrances(&self, measurement: &Measurement) -> Vec<Hindrance> {
        let names = self.wiring.net.names();
        let is_unmet = |criterion| measurement.unmet().iter().any(|demand| demand.criterion == criterion);
        if let Some(neuron) = self.balanced {
            let cause = format!(
                "{} has a load of exactly 1, so its potential wanders for ever and no budget is enough to settle it",
                quoted(&names[neuron])
            );
            return vec![Hindrance { criterion: Criterion::Transit, cause, is_final: true }];
        }
        let mut found = Vec::new();
        let mut add = |criterion, cause| found.push(Hindrance { criterion, cause, is_final: false });
        let slow = [Criterion::Circling, Criterion::Transit, Criterion::Precision]
            .into_iter()
            .find(|&c| is_unmet(c));
        if let Some((criterion, cause)) =
            slow.and_then(|criterion| Some((criterion, self.slow_part(measurement)?)))
        {
            add(criterion, cause);
        }
        if let Some((neuron, _)) = self.rarest(measurement).filter(|(_, demand)| demand.is_unmet()) {
            let name = quoted(&names[neuron]);
            let cause = format!(
                "the run is too short to meet the rare long intervals or large batches at {name}, so its estimates may be off"
            );
            add(Criterion::RareIntervals, cause);
        }
        if let Some(traps) = listed(self.wiring.left_to_chance.iter().map(|&neuron| &names[neuron])) {
            let cause = format!("chance decides once and for all how many units end up at {traps}");
            add(Criterion::Replicas, cause);
        }
        found
    }

    /// The neurons among which units circle longest, and the busiest synapse between them and the rest; `None`
    /// if there is no slow loop.
    fn slow_part(&self, measurement: &Measurement) -> Option<String> {
        let (net, journeys) = (self.wiring.net, self.journeys(measurement));
        let time = |at: usize| {
            if journeys[at].circling > 0.0 { journeys[at].circling } else { journeys[at].transit }
        };
        let longest = (0..journeys.len()).map(time).fold(0.0, f64::max);
        if let Some((neuron, cycle)) = self.switching.filter(|&(_, cycle)| cycle > longest) {
            let name = quoted(&net.names()[neuron]);
            return Some(format!(
                "a rate of {name} takes a time of about {} to go round its phases",
                rounded(cycle, 2)
            ));
        }
        let is_slow = |at: usize| time(at) >= longest / 2.0;
        let slow = || (0..journeys.len()).filter(|&at| is_slow(at));
        let is_loop = slow().any(|at| time(at) * net.neurons()[at].rate > SLOW_LOOP);
        if !is_loop && longest < measurement.sample_time()
            || longest < measurement.sample_time().min(measurement.time()) / SLOW_LOOP
        {
            return None;
        }

        let synapses = (0..journeys.len())
            .flat_map(|from| net.synapses(from).iter().map(move |synapse| (from, synapse)));
        let bridges = synapses
            .filter(|(from, to)| to.effect == Effect::Raise && is_slow(*from) != is_slow(to.target as usize));
        let crossings = |(from, synapse): (usize, &spikewalk_model::gelenbe::Synapse)| {
            let expected = self.firing_rate(from, measurement) * synapse.probability * exposure(measurement);
            (from, synapse.target as usize, expected)
        };
        let busiest =
            bridges.map(crossings).max_by(|a, b| a.2.total_cmp(&b.2)).filter(|bridge| bridge.2 < SELDOM);
        let bridge = busiest.map_or(String::new(), |(from, to, expected)| {
            let synapse =
                format!("the synapse from {} to {}", quoted(&net.names()[from]), quoted(&net.names()[to]));
            match self.excited(to, measurement) > 0.0 && expected > 0.0 {
                true => format!(
                    ", and {synapse} is crossed only about {} times in such a run",
                    rounded(expected, 2)
                ),
                false => format!(", and {synapse} was never crossed"),
            }
        });
        let names = listed(slow().map(|at| &net.names()[at]))?;
        Some(format!("a unit that gets to {names} stays for a time of about {}{bridge}", rounded(longest, 2)))
    }
}
