//! Closed nets without inhibition, by the product form of Gordon and Newell (1967).
//!
//! The law of such a net is that of independent queues, given that their units add up to the net's. That holds
//! at whatever common scale the queues are fed. The scale is chosen so that they hold that many units on average,
//! which keeps all that matters within the range of floating point. Their laws are then convolved, and no step
//! subtracts.

use super::{
    birth_death::{BirthDeath, Levels},
    forecast::{Flows, Forecast, Mean, Method},
    request::{Request, Requests},
    response::Rates,
};
use crate::{
    error::{Error, Resource},
    markov::{Chain, Work},
    vector::normalize,
};
use hashbrown::HashMap;
use spikewalk_model::gelenbe::{Effect, Features, Network, Servers, Timing};

/// The most units. Each takes about 100 bytes.
const MAX_UNITS: usize = 5_000_000;

/// A queue of the product form: a neuron, a group, or the pool of all the places where no unit waits.
struct Station {
    servers: Servers,
    /// The busy servers per unit of throughput.
    demand: f64,
    /// Its neurons, each as a place in the closed net with its own part of the demand.
    members: Vec<(usize, f64)>,
}

impl Station {
    /// Its law as an open queue at this throughput; `None` if it cannot keep up.
    fn law(&self, throughput: f64) -> Option<Levels> {
        let rates = Rates { firing: 1.0, raising: throughput * self.demand, lowering: 0.0 };
        BirthDeath { rates, servers: self.servers, capacity: None }.law()
    }
}

/// A closed net with a product form.
pub(super) struct ClosedNet<'a> {
    net: &'a Network,
    neurons: &'a [u32],
    units: usize,
    /// The pool comes first. It holds the delays, and the neurons that have a server for every unit.
    stations: Vec<Station>,
    /// The relative error of the demands.
    error: f64,
}

impl<'a> ClosedNet<'a> {
    /// The closed net of these neurons, which depend on no others; `None` if it has no product form.
    ///
    /// # Errors
    /// Those of solving for the rates at which units visit the neurons.
    pub(super) fn new(net: &'a Network, neurons: &'a [u32], work: &mut Work) -> Result<Option<Self>, Error> {
        let indices = || neurons.iter().map(|&neuron| neuron as usize);
        let units = indices().map(|neuron| net.neurons()[neuron].initial as usize).sum();
        let places: HashMap<u32, usize> = neurons.iter().copied().zip(0..).collect();
        let keeps_units = |neuron: usize| {
            let mut synapses = net.synapses(neuron).iter();
            net.departure(neuron) == 0.0
                && synapses
                    .all(|synapse| synapse.effect == Effect::Raise && places.contains_key(&synapse.target))
        };
        if !indices().all(|neuron| keeps_units(neuron) && is_station(net, neuron, units)) {
            return Ok(None);
        }
        let places = &places;
        let routes = indices().enumerate().flat_map(|(from, neuron)| {
            net.synapses(neuron)
                .iter()
                .map(move |synapse| (from, places[&synapse.target], synapse.probability))
        });
        let everywhere = vec![1.0 / neurons.len() as f64; neurons.len()];
        let visits = Chain::new(neurons.len(), routes).stationary(&everywhere, &<[f64]>::to_vec, work)?;
        // Without an exponential clock on their way, units may keep in step for ever.
        let mixes = |(neuron, &visits): (usize, &f64)| {
            visits > 0.0 && !net.neurons()[neuron].features().firing.is_renewal()
        };
        if !visits.ergodic || !indices().zip(&visits.law).any(mixes) {
            return Ok(None);
        }

        let mut stations = vec![Station { servers: Servers::Infinite, demand: 0.0, members: Vec::new() }];
        let mut of_group = HashMap::new();
        for (place, (index, &visits)) in indices().zip(&visits.law).enumerate() {
            let neuron = &net.neurons()[index];
            let servers = neuron.features().servers;
            let station = match net.group_of(index) {
                Some(group) => *of_group.entry(group).or_insert(stations.len()),
                None if servers.count() >= units as f64 => 0,
                None => stations.len(),
            };
            if station == stations.len() {
                stations.push(Station { servers, demand: 0.0, members: Vec::new() });
            }
            stations[station].demand += visits / neuron.rate;
            stations[station].members.push((place, visits / neuron.rate));
            let delays = net.synapses(index).iter().zip(net.delays(index).unwrap_or_default());
            stations[0].demand +=
                delays.map(|(synapse, delay)| visits * synapse.probability * delay.mean).sum::<f64>();
        }
        Ok(Some(Self { net, neurons, units, stations, error: visits.error + 8.0 * f64::EPSILON }))
    }

    /// The forecast for each neuron, in their order.
    ///
    /// # Errors
    /// [`Error::TooLarge`].
    pub(super) fn forecasts(&self, requests: &Requests, work: &mut Work) -> Result<Vec<Forecast>, Error> {
        if self.units > MAX_UNITS {
            return Err(Error::too_large(MAX_UNITS, Resource::Units));
        }
        let laws = self.open_laws();
        let rounds = laws.len().next_power_of_two().ilog2() as usize + 2;
        let cost = 2 * laws[0].cost() + rounds * laws[1..].iter().map(Levels::cost).sum::<usize>();
        work.spend(cost.saturating_mul(self.units) / 2)?;

        let mut none = vec![0.0; self.units + 1];
        none[0] = 1.0;
        let mut forecasts = Vec::with_capacity(self.neurons.len());
        let mut finish = |station: usize, others: &[f64]| {
            let mut law = laws[station].convolve(&none);
            law.iter_mut().zip(others.iter().rev()).for_each(|(own, rest)| *own *= rest);
            normalize(&mut law);
            forecasts.extend(self.station_forecasts(&self.stations[station], law, requests));
        };
        // The pool's law is by far the widest, so it is convolved once, before the others are halved.
        finish(0, &convolved(&laws[1..], &none));
        leave_each_out(&laws[1..], 1, &laws[0].convolve(&none), &mut finish);
        forecasts.sort_by_key(|&(place, _)| place);
        Ok(forecasts.into_iter().map(|(_, forecast)| forecast).collect())
    }

    /// The stations' laws as open queues, at the throughput that makes them hold the net's units on average.
    fn open_laws(&self) -> Vec<Levels> {
        let laws = |throughput| {
            self.stations.iter().map(|station| station.law(throughput)).collect::<Option<Vec<_>>>()
        };
        let unhindered = self.units as f64 / self.stations.iter().map(|station| station.demand).sum::<f64>();
        let limits = self.stations.iter().map(|station| station.servers.count() / station.demand);
        let (mut low, mut high) = (0.0, limits.fold(unhindered, f64::min));
        // This places the throughput within a small part of 1/units of its limit.
        for _ in 0..self.units.ilog2() + 12 {
            let middle = f64::midpoint(low, high);
            let fits = laws(middle)
                .is_some_and(|laws| laws.iter().map(Levels::mean).sum::<f64>() <= self.units as f64);
            *(if fits { &mut low } else { &mut high }) = middle;
        }
        laws(low).expect("the lower bound is a throughput that every station can take")
    }

    /// The forecasts for a station's neurons, each with its place, given the `law` of the station's total.
    fn station_forecasts(
        &self,
        station: &Station,
        mut law: Vec<f64>,
        requests: &Requests,
    ) -> Vec<(usize, Forecast)> {
        (1..law.len()).rev().for_each(|level| law[level - 1] += law[level]);
        let tails = law;
        let mean: f64 = tails[1..].iter().sum();
        let busy: f64 = tails[1..].iter().take(station.servers.busy(self.units as u64) as usize).sum();
        let known = |value| Mean::new(value, self.error * self.units as f64);
        let forecast = |&(place, demand): &(usize, f64)| {
            let index = self.neurons[place] as usize;
            let neuron = &self.net.neurons()[index];
            // Each of the station's units is at this neuron with this chance, independently of the others.
            let share = if demand > 0.0 { demand / station.demand } else { 0.0 };
            let q = if neuron.features().group.is_some() {
                share * tails[1]
            } else {
                thinned_tail(&tails, share, 1)
            };
            let spikes = neuron.rate * share * busy;
            let flows = Flows { arriving: spikes, lowering: 0.0, removed: 0.0, loss: 0.0 };
            let forecast = Forecast::new(
                Method::GordonNewell,
                neuron,
                known(q),
                Some(known(share * mean)),
                known(spikes),
            );
            let answer = |request| match request {
                Request::Tail(level) => Some(known(thinned_tail(&tails, share, level))),
                Request::GroupTail(level) => Some(known(thinned_tail(&tails, 1.0, level))),
                flow => flows.answer(flow, known(spikes).error),
            };
            (place, forecast.answering(requests.of(index), answer))
        };
        station.members.iter().map(forecast).collect()
    }
}

/// Whether a neuron that keeps its units in the net can be part of a station, in a net of so many units.
fn is_station(net: &Network, index: usize, units: usize) -> bool {
    let neuron = &net.neurons()[index];
    // No outside signal and no lowering spike ever comes, so what they would do is of no account.
    let Features {
        capacity,
        servers,
        firing,
        excitation,
        inhibition,
        group: _,
        batch: _,
        triggers: _,
        triggers_by: _,
        removes: _,
        excitation_batch: _,
    } = neuron.features();
    let fires_steadily = match firing {
        Timing::Poisson | Timing::Varying(_) => true,
        // Where no unit waits, only the mean of the intervals counts.
        Timing::Renewal(_) => firing.is_poisson() || servers.count() >= units as f64,
        Timing::Replay(_) | Timing::Sine(_) | Timing::Switching(_) => false,
    };
    fires_steadily
        && neuron.rate > 0.0
        && !excitation.ever_ticks(neuron.excitation)
        && !inhibition.ever_ticks(neuron.inhibition)
        && capacity.is_none_or(|capacity| capacity as usize >= units)
}

/// The law of the sum of `start` and of queues with these `laws`.
fn convolved(laws: &[Levels], start: &[f64]) -> Vec<f64> {
    laws.iter().fold(start.to_vec(), |sum, law| law.convolve(&sum))
}

/// For each of the `laws`, which are numbered from `first`, visits the law of the sum of all the others and of
/// `rest`. Halving the list takes n·log n convolutions in place of n².
fn leave_each_out(laws: &[Levels], first: usize, rest: &[f64], visit: &mut impl FnMut(usize, &[f64])) {
    match laws.len() {
        0 => {}
        1 => visit(first, rest),
        count => {
            let (left, right) = laws.split_at(count / 2);
            leave_each_out(left, first, &convolved(right, rest), visit);
            leave_each_out(right, first + left.len(), &convolved(left, rest), visit);
        }
    }
}

/// The chance that at least `level` units are picked, if each is with the chance `share` and `tails[k]` is the
/// chance that there are at least k. It sums over the unit that is the last one needed.
fn thinned_tail(tails: &[f64], share: f64, level: u32) -> f64 {
    let needed = level as usize;
    if share >= 1.0 {
        return tails.get(needed).copied().unwrap_or(0.0);
    }
    let (mut log_chance, mut sum) = (f64::from(level) * share.ln(), 0.0);
    for (count, tail) in tails.iter().enumerate().skip(needed).take_while(|(_, tail)| **tail > 0.0) {
        sum += tail * log_chance.exp();
        log_chance += (count as f64 / (count + 1 - needed) as f64).ln() + (-share).ln_1p();
    }
    sum
}
