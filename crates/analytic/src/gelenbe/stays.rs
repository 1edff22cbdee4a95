//! How long units stay in a neuron, and in the net.
//!
//! Little's law gives the mean stay wherever the mean potential is exact. The whole law is known for a
//! neuron whose signals are Poisson, and along a tandem of such neurons. It is kept as its Laplace
//! transform, which is inverted numerically.

use super::forecast::{Method, Prediction};
use num_complex::Complex64;
use spikewalk_model::Quantity;
use spikewalk_model::gelenbe::{Effect, Extension, Network, Removes, Shape};
use std::f64::consts::PI;

/// The points on Talbot's contour. With this many, rounding and truncation each cost about 1e-12.
const CONTOUR_POINTS: u32 = 22;
/// The most servers for which the law of a stay is worked out.
const MOST_SERVERS: f64 = 1e6;

/// One independent part of a time.
#[derive(Debug, Clone, Copy)]
enum Stage {
    Fixed(f64),
    /// An exponential time of this rate, which is only spent with this chance.
    Exponential {
        rate: f64,
        chance: f64,
    },
    /// The stay of a unit that fires, where inhibition removes the newest (Harrison and Pitel, 1993).
    BehindRemovals {
        raising: f64,
        lowering: f64,
        drain: f64,
    },
}

impl Stage {
    fn exponential(rate: f64) -> Self {
        Self::Exponential { rate, chance: 1.0 }
    }

    /// E e^(−sT), without any fixed part.
    fn transform(self, s: Complex64) -> Complex64 {
        match self {
            Self::Fixed(_) => 1.0.into(),
            Self::Exponential { rate, chance } => 1.0 - chance + chance * rate / (s + rate),
            Self::BehindRemovals { raising, lowering, drain } => {
                let unscaled = |s: Complex64| {
                    // The smaller root of raising·y² − b·y + lowering. Two square roots put its cut on a short segment.
                    let (b, width) = (s + raising + lowering + drain, 2.0 * (raising * lowering).sqrt());
                    (1.0 - 2.0 * lowering / (b + (b - width).sqrt() * (b + width).sqrt())) / (s + drain)
                };
                unscaled(s) / unscaled(0.0.into())
            }
        }
    }
}

/// What theory knows of the law of a time: nothing, its mean, or all of it.
#[derive(Debug, Clone, Default)]
pub struct StayLaw {
    mean: Option<f64>,
    stages: Option<Vec<Stage>>,
}

impl StayLaw {
    fn of(stages: Vec<Stage>) -> Self {
        let mean = |stage: &Stage| match *stage {
            Stage::Fixed(time) => time,
            Stage::Exponential { rate, chance } => chance / rate,
            // A derivative by a complex step has no cancellation.
            Stage::BehindRemovals { drain, .. } => {
                -stage.transform(Complex64::new(0.0, 1e-20 * drain)).im / (1e-20 * drain)
            }
        };
        Self { mean: Some(stages.iter().map(mean).sum()), stages: Some(stages) }
    }

    /// The mean.
    pub fn mean(&self) -> Option<f64> {
        self.mean
    }

    /// The time that this share of the units does not exceed.
    pub fn quantile(&self, share: f64) -> Option<f64> {
        let stages = self.stages.as_ref()?;
        let fixed: f64 =
            stages.iter().map(|stage| if let Stage::Fixed(time) = stage { *time } else { 0.0 }).sum();
        let transform =
            |s: Complex64| stages.iter().map(|stage| stage.transform(s)).product::<Complex64>() / s;
        // By Markov's inequality the quantile is below this bound.
        let (mut low, mut high) = (0.0, (self.mean? - fixed) / (1.0 - share));
        for _ in 0..64 {
            let middle = f64::midpoint(low, high);
            *(if invert(transform, middle) < share { &mut low } else { &mut high }) = middle;
        }
        Some(fixed + high)
    }
}

/// The function with this Laplace transform at a time, by Abate and Valkó's fixed Talbot method.
fn invert(transform: impl Fn(Complex64) -> Complex64, time: f64) -> f64 {
    let points = f64::from(CONTOUR_POINTS);
    let radius = 0.4 * points / time;
    let term = |point: u32| {
        let angle = f64::from(point) * PI / points;
        let cotangent = angle.tan().recip();
        let s = radius * angle * Complex64::new(cotangent, 1.0);
        ((s * time).exp() * transform(s) * Complex64::new(1.0, angle + (angle * cotangent - 1.0) * cotangent))
            .re
    };
    let on_axis = 0.5 * (radius * time).exp() * transform(radius.into()).re;
    radius / points * (on_axis + (1..CONTOUR_POINTS).map(term).sum::<f64>())
}

/// The neurons that a unit can go to next, by a spike or by a trigger.
pub fn onward(net: &Network, neuron: usize) -> impl Iterator<Item = usize> {
    let features = net.neurons()[neuron].features();
    let spikes = net
        .synapses(neuron)
        .iter()
        .filter(|synapse| synapse.effect == Effect::Raise)
        .map(|synapse| synapse.target);
    let triggers =
        features.triggers.iter().chain(features.triggers_by.values().flatten()).map(|trigger| trigger.target);
    spikes.chain(triggers).map(|target| target as usize)
}

/// The most stages in a law. The inversion loses digits on a law that is much more peaked.
const MOST_STAGES: usize = 8;

/// The theory of stays in one net. Each method gives the law for all units, and then for those that end by firing.
pub struct Stays<'a> {
    net: &'a Network,
    prediction: &'a Prediction,
    /// For each neuron, the rates of the spikes and outside signals that raise it and that lower it.
    signals: Vec<[f64; 2]>,
    /// Whether those are all the signals, and each brings or takes one unit.
    is_simple: bool,
    /// Whether no signal can come back to where it started. In the product form, all signals are then Poisson.
    is_feed_forward: bool,
}

impl<'a> Stays<'a> {
    /// For a net with this steady state.
    pub fn new(net: &'a Network, prediction: &'a Prediction) -> Self {
        let mut signals: Vec<_> =
            net.neurons().iter().map(|neuron| [neuron.raising().0, neuron.lowering().0]).collect();
        for (source, forecast) in prediction.neurons.iter().enumerate() {
            for synapse in net.synapses(source) {
                let effect = usize::from(synapse.effect == Effect::Lower);
                signals[synapse.target as usize][effect] += forecast.firing_rate.value * synapse.probability;
            }
        }
        let sections = crate::structure::Graph::of_neurons(net).sections();
        let is_feed_forward = !(0..sections.members.len()).any(|section| sections.is_recurrent(section));
        let is_simple = net.extensions().iter().all(keeps_poisson_signals)
            && prediction.neurons.iter().all(|forecast| forecast.method.is_exact() && !forecast.saturated());
        Self { net, prediction, signals, is_simple, is_feed_forward }
    }

    /// A unit's stay in a neuron.
    pub fn sojourn(&self, neuron: usize) -> [StayLaw; 2] {
        let ([raising, lowering], own) = (self.signals[neuron], &self.net.neurons()[neuron]);
        let (rate, features) = (own.rate, own.features());
        let all = StayLaw { mean: self.mean_by_little(neuron), stages: None };
        let is_open = self.prediction.neurons[neuron].method == Method::ProductForm;
        match (features.servers.count(), features.removes) {
            _ if !self.is_simple || !is_open || features.group.is_some() => {
                let fired = if lowering == 0.0 { all.clone() } else { StayLaw::default() };
                [all, fired]
            }
            (servers, _) if lowering == 0.0 && (self.is_feed_forward || self.is_never_inhibited()) => {
                let law = erlang_queue(raising, rate, servers).map_or(all, StayLaw::of);
                [law.clone(), law]
            }
            (1.0, Removes::Oldest) if self.is_feed_forward => {
                [(); 2].map(|()| StayLaw::of(vec![Stage::exponential(rate + lowering - raising)]))
            }
            (1.0, Removes::Newest) if self.is_feed_forward => {
                let drain = rate * (1.0 - raising / (rate + lowering));
                [all, StayLaw::of(vec![Stage::BehindRemovals { raising, lowering, drain }])]
            }
            _ => [all.clone(), if lowering == 0.0 { all } else { StayLaw::default() }],
        }
    }

    fn is_never_inhibited(&self) -> bool {
        self.signals.iter().all(|&[_, lowering]| lowering == 0.0)
    }

    /// The mean potential over the rate at which units are let in.
    fn mean_by_little(&self, neuron: usize) -> Option<f64> {
        let forecast =
            Some(&self.prediction.neurons[neuron]).filter(|forecast| forecast.method.is_exact())?;
        let through = match forecast.mean(Quantity::RemovalRate) {
            _ if self.signals[neuron][1] == 0.0 => forecast.firing_rate.value,
            Some(removed) => forecast.firing_rate.value + removed.value,
            None => self.is_simple.then_some(self.signals[neuron][0])?,
        };
        Some(forecast.potential?.value.abs() / through).filter(|mean| mean.is_finite())
    }

    /// The time from an outside arrival at a neuron until that unit's end.
    pub fn response(&self, neuron: usize) -> [StayLaw; 2] {
        if onward(self.net, neuron).next().is_none() && self.is_simple {
            return self.sojourn(neuron);
        }
        let law = match self.is_simple && self.is_never_inhibited() {
            true => self
                .tandem(neuron)
                .map_or_else(|| StayLaw { mean: self.mean_response(neuron), stages: None }, StayLaw::of),
            false => StayLaw::default(),
        };
        [law.clone(), law]
    }

    /// The stages of a route with no choices, on which no unit can overtake another. The stays along it are
    /// independent (Reich, 1957). Only the last neuron may have several servers.
    fn tandem(&self, mut neuron: usize) -> Option<Vec<Stage>> {
        let mut stages = Vec::new();
        while stages.len() <= MOST_STAGES && self.is_feed_forward {
            let [stay, _] = self.sojourn(neuron);
            stages.extend(stay.stages?);
            let synapse = match self.net.synapses(neuron) {
                [] => return Some(stages),
                [only]
                    if self.net.departure(neuron) == 0.0
                        && self.net.neurons()[neuron].features().servers.count() == 1.0 =>
                {
                    only
                }
                _ => return None,
            };
            if let Some(delay) =
                self.net.delays(neuron).map(|delays| delays[0]).filter(|delay| delay.mean > 0.0)
            {
                stages.push((delay.shape == Shape::Fixed).then_some(Stage::Fixed(delay.mean))?);
            }
            neuron = synapse.target as usize;
        }
        None
    }

    /// The sum of the mean stays and delays over a unit's route, found by following its expected visits.
    fn mean_response(&self, entrance: usize) -> Option<f64> {
        /// The visits that are followed at most, and the chance of still being inside that is negligible.
        const MOST_VISITS: usize = 10_000_000;
        const NEGLIGIBLE: f64 = 1e-14;
        let (mut inside, mut total, mut visits) =
            (std::collections::BTreeMap::from([(entrance, 1.0)]), 0.0, 0);
        while inside.values().sum::<f64>() > NEGLIGIBLE {
            for (neuron, chance) in std::mem::take(&mut inside) {
                total += chance * self.mean_by_little(neuron)?;
                for (at, synapse) in self.net.synapses(neuron).iter().enumerate() {
                    total += chance
                        * synapse.probability
                        * self.net.delays(neuron).map_or(0.0, |delays| delays[at].mean);
                    *inside.entry(synapse.target as usize).or_insert(0.0) += chance * synapse.probability;
                    visits += 1;
                }
            }
            (visits < MOST_VISITS).then_some(())?;
        }
        Some(total)
    }
}

/// The stay in an M/M/c queue: with Erlang's chance a wait for a server, and then the service.
fn erlang_queue(arrivals: f64, rate: f64, servers: f64) -> Option<Vec<Stage>> {
    if servers == 1.0 || servers.is_infinite() {
        return Some(vec![Stage::exponential(if servers == 1.0 { rate - arrivals } else { rate })]);
    }
    let load = arrivals / rate;
    let counts = 1..=(servers <= MOST_SERVERS).then_some(servers as u32)?;
    let blocking = counts.fold(1.0, |blocking, count| load * blocking / (f64::from(count) + load * blocking));
    let chance = blocking / (1.0 - load / servers * (1.0 - blocking));
    Some(vec![Stage::Exponential { rate: servers * rate - arrivals, chance }, Stage::exponential(rate)])
}

/// Whether spikes still leave a neuron as a Poisson process, and each signal brings or takes one unit.
fn keeps_poisson_signals(extension: Extension) -> bool {
    use Extension::*;
    match extension {
        Delays | Servers | ScheduledRate => true,
        BatchRemoval | Catastrophe | Triggers | SenderTriggers | Capacity | Group | BatchArrivals => false,
        RenewalFiring | RenewalArrivals | ReplayedArrivals | InterruptedFiring => false,
        PeriodicRate | SwitchingRate | SineRate => false,
    }
}

#[test]
fn the_inversion_gives_the_quantiles_of_known_laws() {
    for share in [0.1, 0.5, 0.999] {
        let lone = StayLaw::of(vec![Stage::Fixed(3.0), Stage::exponential(0.1)]).quantile(share).unwrap();
        assert!((lone / (3.0 - 10.0 * f64::ln(1.0 - share)) - 1.0).abs() < 1e-8);
        // The sum of n exponentials exceeds t if fewer than n Poisson events fall before it.
        let time = StayLaw::of(vec![Stage::exponential(1.0); MOST_STAGES + 2]).quantile(share).unwrap();
        let chances = (1..)
            .scan((-time).exp(), |chance, n| Some(std::mem::replace(chance, *chance * time / f64::from(n))));
        assert!((chances.take(MOST_STAGES + 2).sum::<f64>() / (1.0 - share) - 1.0).abs() < 1e-7);
    }
}
