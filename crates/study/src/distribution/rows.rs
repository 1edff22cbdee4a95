//! Reads the measured histograms as rows, and puts the theory beside them.

use super::followed::Followed;
use super::instrument::{Histograms, Series};
use super::result::Statistic;
use super::units::Span;
use crate::observation::Observation;
use crate::rows::Place;
use crate::text::listed;
use crate::{Mark, Quantity};
use spikewalk_analytic::gelenbe::{self as theory, Method, StayLaw, Stays};
use spikewalk_model::{Reading, gelenbe::Network};
use spikewalk_stats::{Bracketed, Estimate, Law, Measurement, Scale};

const QUANTILES: [f64; 6] = [0.1, 0.5, 0.75, 0.9, 0.99, 0.999];
/// The most levels at which a tail is given.
const LEVELS: f64 = 12.0;

/// The rows, and notes on those that are left out. The instrument's channels start at `first`. `rare` has the
/// rows that splitting gave for each followed neuron, which replace its tails; it is empty without splitting.
pub(super) fn read(
    histograms: &Histograms,
    observation: &Observation,
    first: usize,
    rare: &[Vec<Statistic>],
) -> (Vec<Statistic>, Vec<String>) {
    let net = histograms.net;
    let measurement = observation.evidence.measurement().expect("`distribution` measures a steady state");
    let followed =
        histograms.followed.iter().filter_map(Followed::single).filter(|_| histograms.follows_units);
    let flows = followed.flat_map(|neuron| {
        [Quantity::Loss, Quantity::RemovalRate].map(|quantity| Reading { quantity, neuron: neuron as u32 })
    });
    let prediction = theory::predict_with(net, &theory::Requests::new(net, flows)).ok();
    let reader = Reader { histograms, observation, measurement, first, prediction: prediction.as_ref() };

    // A stay has no steady law in a neuron that fills without end, nor has a life that may lead there.
    let grows: Vec<_> = (0..net.neurons().len()).map(|neuron| !reader.has_mean(neuron)).collect();
    let mut overloaded = grows.clone();
    histograms
        .given_up
        .lock()
        .expect("no recorder panics")
        .iter()
        .for_each(|&neuron| overloaded[neuron] = true);
    let may_get_stuck =
        if histograms.follows_units { leading_to(net, overloaded.clone()) } else { Vec::new() };
    let stays = prediction
        .as_ref()
        .filter(|_| histograms.follows_units)
        .map(|prediction| Stays::new(net, prediction));

    let mut rows = Vec::new();
    for (place, followed) in histograms.followed.iter().enumerate() {
        let any = |marks: &[bool]| followed.members.iter().any(|&member| marks[member]);
        let potentials = (!any(&grows)).then(|| reader.potentials(place)).into_iter().flatten();
        rows.extend(potentials.filter(|row| rare.is_empty() || row.statistic != "tail"));
        rows.extend(rare.get(place).into_iter().flatten().cloned());
        rows.extend(reader.times(place, Series::Interval, None));
        let theory = stays.as_ref().zip(followed.single());
        if histograms.follows_units && !any(&overloaded) {
            rows.extend(reader.stays(place, Span::Sojourn, theory.map(|(stays, at)| stays.sojourn(at))));
        }
        if histograms.follows_units && !any(&may_get_stuck) {
            rows.extend(reader.stays(place, Span::Response, theory.map(|(stays, at)| stays.response(at))));
        }
    }
    rows.extend(reader.joint());
    let with_any = |marks: &[bool]| {
        let is_marked =
            |followed: &&Followed| followed.members.iter().any(|&at| marks.get(at) == Some(&true));
        listed(histograms.followed.iter().filter(is_marked).map(|followed| followed.name))
    };
    let growing = with_any(&grows).map(|names| {
        format!("a potential at {names} has no steady law, so its quantiles and tails are left out")
    });
    let stuck = with_any(&may_get_stuck).map(|names| {
        format!("units at {names} may wait in a neuron that is overloaded, so their times have no steady law and are left out")
    });
    (rows, growing.into_iter().chain(stuck).collect())
}

/// The share of time at a level or above, for a neuron picked at random among some with geometric laws.
fn geometric_tail(ratios: &[f64], level: f64) -> f64 {
    ratios.iter().map(|q| q.powf(level)).sum::<f64>() / ratios.len() as f64
}

/// The least potential that such a neuron does not exceed for this share of the time.
fn geometric_quantile(ratios: &[f64], share: f64) -> f64 {
    let is_exceeded = |level: u64| geometric_tail(ratios, level as f64) > 1.0 - share;
    // The highest level that is reached too often, found one binary digit at a time.
    (0..52).rev().fold(0, |level, digit| level | u64::from(is_exceeded(level | 1 << digit)) << digit) as f64
}

/// Adds to the `marked` neurons all those from which a unit can reach one.
fn leading_to(net: &Network, mut marked: Vec<bool>) -> Vec<bool> {
    let mut sources = vec![Vec::new(); marked.len()];
    for source in 0..marked.len() {
        theory::onward(net, source).for_each(|target| sources[target].push(source));
    }
    let mut open: Vec<_> = (0..marked.len()).filter(|&neuron| marked[neuron]).collect();
    while let Some(neuron) = open.pop() {
        open.extend(sources[neuron].iter().filter(|&&source| !std::mem::replace(&mut marked[source], true)));
    }
    marked
}

struct Reader<'a> {
    histograms: &'a Histograms<'a>,
    observation: &'a Observation<'a>,
    measurement: &'a Measurement,
    first: usize,
    prediction: Option<&'a theory::Prediction>,
}

fn bracketed(estimate: Estimate) -> Bracketed {
    let (low, high) = estimate.interval(Scale::Share);
    (estimate.mean, Some(low), Some(high))
}

impl Reader<'_> {
    fn name(&self, place: usize) -> &str {
        self.histograms.followed[place].name
    }

    fn members(&self, place: usize) -> impl Iterator<Item = usize> {
        self.histograms.followed[place].members.iter().copied()
    }

    fn has_mean(&self, neuron: usize) -> bool {
        self.observation.measure(Place::steady(Quantity::Potential, neuron)).is_ok()
    }

    /// What one more event would add to a count per unit of time.
    fn one_event(&self) -> f64 {
        (self.measurement.time() * self.measurement.replicas() as f64).recip()
    }

    /// What one more episode of a followed neuron's excitation would add to a share of time.
    fn one_episode(&self, place: usize) -> f64 {
        let excited = |neuron| self.observation.measure(Place::steady(Quantity::Q, neuron)).ok();
        self.members(place).filter_map(excited).map(|excited| excited.episode()).fold(0.0, f64::max)
    }

    fn law(&self, place: usize, series: Series, episode: f64) -> Option<Law<'_>> {
        let (histogram, channel) = self.histograms.histogram(place, series);
        histogram.measured(self.measurement, self.first + channel, episode)
    }

    /// The ratio of a neuron's geometric law, if the product form gives it one.
    fn geometric(&self, neuron: usize) -> Option<f64> {
        let (forecast, net) = (&self.prediction?.neurons[neuron], self.histograms.net);
        let is_single =
            net.group_of(neuron).is_none() && net.neurons()[neuron].features().servers.count() == 1.0;
        (forecast.method == Method::ProductForm && !forecast.saturated() && is_single)
            .then_some(forecast.q.value)
    }

    fn potentials(&self, place: usize) -> Vec<Statistic> {
        let Some(law) = self.law(place, Series::Potential, self.one_episode(place)) else {
            return Vec::new();
        };
        let name = self.name(place);
        let ratios: Option<Vec<_>> = self.members(place).map(|neuron| self.geometric(neuron)).collect();
        let quantile = |share: f64| {
            let theory = ratios.as_deref().map(|ratios| geometric_quantile(ratios, share));
            Statistic::new(name, ["potential", "quantile"], share, theory, law.quantile(share))
        };
        let highest = law.value_at(0.9999).max(1.0);
        let stride = (highest / LEVELS).ceil();
        let tail = |step: u32| {
            let (level, share) = law.tail(1.0 + stride * f64::from(step));
            let theory = ratios.as_deref().map(|ratios| geometric_tail(ratios, level));
            Statistic::new(name, ["potential", "tail"], level, theory, share)
        };
        let mut tails: Vec<_> = (0..(highest / stride).ceil() as u32).map(tail).collect();
        tails.dedup_by_key(|row| row.at);
        QUANTILES.map(quantile).into_iter().chain(tails).collect()
    }

    /// The quantiles of a series of times, after its mean if it is of stays.
    fn times(&self, place: usize, series: Series, theory: Option<&StayLaw>) -> Vec<Statistic> {
        let Some(law) = self.law(place, series, self.one_event()) else { return Vec::new() };
        let row = |statistic, at, theory, value| {
            Statistic::new(self.name(place), [series.name(), statistic], at, theory, value)
        };
        let mean = (series != Series::Interval)
            .then(|| row("mean", f64::NAN, theory.and_then(StayLaw::mean), law.mean()));
        let quantile = |share| {
            let theory = theory.and_then(|theory| theory.quantile(share));
            let note = law.rests_on_few_clusters(share).then_some(Mark::TooShort);
            Statistic { note, ..row("quantile", share, theory, law.quantile(share)) }
        };
        mean.into_iter().chain(QUANTILES.map(quantile)).collect()
    }

    /// The times of all units, the share that is lost if any can be, and the times of those that fire.
    fn stays(&self, place: usize, span: Span, theory: Option<[StayLaw; 2]>) -> Vec<Statistic> {
        let [all, fired] = [0, 1].map(|which| {
            self.times(place, Series::of(span)[which], theory.as_ref().map(|laws| &laws[which]))
        });
        let neurons = self.histograms.net.neurons();
        let has_capacity = |neuron: usize| neurons[neuron].features().capacity.is_some();
        let can_lose = match span {
            Span::Sojourn => self.members(place).any(has_capacity),
            Span::Response => (0..neurons.len()).any(has_capacity),
        };
        all.into_iter().chain(can_lose.then(|| self.loss(place, span)).flatten()).chain(fired).collect()
    }

    fn loss(&self, place: usize, span: Span) -> Option<Statistic> {
        let series = Series::of(span)[0];
        let [lost, kept] = [self.histograms.lost(place, span), self.histograms.histogram(place, series).1]
            .map(|own| self.first + own);
        let total = self.measurement.estimate(lost).mean + self.measurement.estimate(kept).mean;
        let (mean, episode) = (self.measurement.estimate(lost).mean / total, self.one_event() / total);
        let excess = self.measurement.combination(&[(lost, 1.0 - mean), (kept, -mean)]);
        let share =
            Estimate { mean, error: (excess.error / total).hypot(episode), episode, freedom: excess.freedom };
        let forecast = self
            .prediction
            .zip(self.histograms.followed[place].single())
            .map(|(prediction, at)| &prediction.neurons[at]);
        let theory = forecast
            .filter(|forecast| forecast.method.is_exact() && span == Span::Sojourn)
            .and_then(|forecast| forecast.mean(Quantity::Loss));
        (total > 0.0).then(|| {
            Statistic::new(
                self.name(place),
                [series.name(), "loss"],
                f64::NAN,
                theory.map(|loss| loss.value),
                bracketed(share),
            )
        })
    }

    /// The share of time in each joint state, beside the product of the neurons' geometric laws.
    fn joint(&self) -> Vec<Statistic> {
        let Some(states) = self.histograms.joint else { return Vec::new() };
        let places = 0..self.histograms.followed.len();
        let episode = places.clone().map(|place| self.one_episode(place)).fold(0.0, f64::max);
        let row = |number: usize| {
            let levels = || states.potentials(number).zip(places.clone());
            let name: Vec<_> =
                levels().map(|(level, place)| format!("{} = {level}", self.name(place))).collect();
            let theory = levels()
                .map(|(level, place)| {
                    self.geometric(self.members(place).next()?).map(|q| (1.0 - q) * q.powi(level as i32))
                })
                .product();
            let share = self.measurement.estimate(self.first + self.histograms.state(number));
            let share = Estimate { error: share.error.hypot(episode), episode, ..share };
            let first_level = levels().next().map_or(0.0, |(level, _)| level as f64);
            Statistic::new(&name.join(", "), ["potential", "joint"], first_level, theory, bracketed(share))
        };
        (0..states.count()).map(row).collect()
    }
}
