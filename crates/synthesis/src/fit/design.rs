//! The shape that every fitted net has: rails feed chains of hidden neurons, which feed the outputs.
//!
//! Such a net is feedforward and its spike trains are independent Poisson streams, so each output
//! is an M/M/1 queue. That gives its value and the cost of simulating it in closed form.

use super::domain::{Points, peak};
use spikewalk_model::gelenbe::Polarity;

/// Costs are stated for this standard error in the result.
pub(super) const STANDARD_ERROR: f64 = 0.01;

/// The highest q that a fitted net is built for; just under 0.9, so that rounding cannot pass that.
pub(super) const LOAD: f64 = 0.899;

/// An input neuron, whose spikes flow in proportion to a variable's share of its range, or to the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Rail {
    pub variable: usize,
    pub falling: bool,
}

impl Rail {
    pub(super) fn rising(variable: usize) -> Self {
        Self { variable, falling: false }
    }

    /// From 0 to 1, given the variable's share.
    pub(super) fn level(self, share: f64) -> f64 {
        if self.falling { 1.0 - share } else { share }
    }

    /// Adds the flow of a synapse of this weight to `flows`, at each of the points.
    pub(super) fn pour(self, weight: f64, points: &Points, flows: &mut [f64]) {
        let (base, slope) = if self.falling { (weight, -weight) } else { (0.0, weight) };
        flows.iter_mut().zip(points.axis(self.variable)).for_each(|(flow, x)| *flow += base + slope * x);
    }
}

/// A hidden neuron. A *weight* is a flow of spikes per unit of a rail's level.
#[derive(Debug, Clone)]
pub(super) struct Stage {
    pub rate: f64,
    /// The inhibitory weight from each of some rails.
    pub inhibition: Vec<(Rail, f64)>,
}

/// A stream of spikes that each stage thins and hands on, and that ends at an output.
#[derive(Debug, Clone)]
pub(super) struct Chain {
    /// The rail that excites the first stage, or `None` for steady arrivals from outside.
    pub source: Option<Rail>,
    /// The source's weight or rate.
    pub drive: f64,
    /// May be empty if the source is a rail.
    pub stages: Vec<Stage>,
    /// The index of the output.
    pub sink: usize,
    /// The share of the spikes that raise the output's potential; the rest lower it.
    pub raising: f64,
}

/// An output neuron, with its steady arrivals from outside.
#[derive(Debug, Clone)]
pub(super) struct Sink {
    pub name: &'static str,
    pub polarity: Polarity,
    pub rate: f64,
    pub raising: f64,
    pub lowering: f64,
}

/// A whole net. Its result is `offset + scale·Σ potentials` of the sinks.
#[derive(Debug, Clone)]
pub(super) struct Design {
    pub chains: Vec<Chain>,
    pub sinks: Vec<Sink>,
    /// An input neuron's q when its rail's level is 1.
    pub input_load: f64,
    pub offset: f64,
    pub scale: f64,
}

/// What a net does over a set of points.
#[derive(Debug, Clone)]
pub(super) struct Behaviour {
    /// The result at each point.
    pub values: Vec<f64>,
    /// The highest q of any neuron at any point.
    pub load: f64,
    /// The events that bring the result's standard error to [`STANDARD_ERROR`], at the worst point.
    pub events: f64,
    /// The independent readings of the result that would do the same.
    pub readings: f64,
    /// The highest rate of events.
    pub traffic: f64,
}

/// The variance of an M/M/1 queue's time-averaged length, times the time and the service rate.
pub(super) fn variance(potential: f64) -> f64 {
    2.0 * potential * (1.0 + potential).powi(2) * (1.0 + 2.0 * potential)
}

impl Chain {
    /// Every synapse that the chain takes from a rail, with its weight.
    fn taps(&self) -> impl Iterator<Item = (Rail, f64)> + '_ {
        let inhibition = self.stages.iter().flat_map(|stage| stage.inhibition.iter().copied());
        self.source.map(|rail| (rail, self.drive)).into_iter().chain(inhibition)
    }

    /// The flow that reaches the output. Adds the stages' firings to `traffic` and their q to `loads`.
    fn flow(&self, points: &Points, traffic: &mut [f64], loads: &mut [f64]) -> Vec<f64> {
        let mut flows = vec![if self.source.is_none() { self.drive } else { 0.0 }; points.len()];
        self.source.inspect(|rail| rail.pour(self.drive, points, &mut flows));
        let mut drains = vec![0.0; points.len()];
        for stage in &self.stages {
            drains.fill(stage.rate);
            stage.inhibition.iter().for_each(|&(rail, weight)| rail.pour(weight, points, &mut drains));
            for (((flow, drain), traffic), load) in
                flows.iter_mut().zip(&drains).zip(&mut *traffic).zip(&mut *loads)
            {
                let q = *flow / drain;
                *flow = q * stage.rate;
                *traffic += *flow;
                *load = if q > *load { q } else { *load };
            }
        }
        flows
    }
}

impl Sink {
    /// The positive and the negative signals, given those that raise and lower the potential's magnitude.
    pub(super) fn signed(&self, raising: f64, lowering: f64) -> (f64, f64) {
        if self.polarity == Polarity::Positive { (raising, lowering) } else { (lowering, raising) }
    }
}

impl Design {
    /// A lone neuron with a mean potential of 1.
    pub(super) fn constant(value: f64) -> Self {
        let sink = Sink { name: "out", polarity: Polarity::Positive, rate: 2.0, raising: 1.0, lowering: 0.0 };
        let scale = if (1e-50..1.0).contains(&value.abs()) { value.abs() } else { 1.0 };
        Self { chains: Vec::new(), sinks: vec![sink], input_load: 0.0, offset: value - scale, scale }
    }

    /// The rails in use, in order, each with the sum of its weights.
    pub(super) fn rails(&self) -> std::collections::BTreeMap<Rail, f64> {
        let mut rails = std::collections::BTreeMap::new();
        for (rail, weight) in self.chains.iter().flat_map(Chain::taps) {
            *rails.entry(rail).or_default() += weight;
        }
        rails
    }

    pub(super) fn neurons(&self) -> usize {
        self.rails().len()
            + self.chains.iter().map(|chain| chain.stages.len()).sum::<usize>()
            + self.sinks.len()
    }

    pub(super) fn hidden_layers(&self) -> usize {
        self.chains.iter().map(|chain| chain.stages.len()).max().unwrap_or(0)
    }

    /// Solves the net at each point.
    pub(super) fn behaviour(&self, points: &Points) -> Behaviour {
        let each = |value: f64| vec![value; points.len()];
        let steady: f64 = self.chains.iter().filter(|c| c.source.is_none()).map(|chain| chain.drive).sum();
        let (mut traffic, rails) = (each(steady), self.rails());
        let mut loads = each(if rails.is_empty() { 0.0 } else { self.input_load });
        // An input neuron fires once for each arrival.
        rails.iter().for_each(|(rail, weight)| rail.pour(2.0 * weight, points, &mut traffic));

        let (mut values, mut noise, mut spread) = (each(0.0), each(0.0), each(0.0));
        for (index, sink) in self.sinks.iter().enumerate() {
            let (mut fills, mut drains) = (each(sink.raising), each(sink.rate + sink.lowering));
            for chain in self.chains.iter().filter(|chain| chain.sink == index) {
                let flows = chain.flow(points, &mut traffic, &mut loads);
                for ((fill, drain), flow) in fills.iter_mut().zip(&mut drains).zip(flows) {
                    *fill += chain.raising * flow;
                    *drain += (1.0 - chain.raising) * flow;
                }
            }
            for (at, (fill, drain)) in fills.into_iter().zip(drains).enumerate() {
                let potential = if fill < drain { fill / (drain - fill) } else { f64::INFINITY };
                values[at] += sink.polarity.sign() * potential;
                noise[at] += variance(potential) / drain;
                spread[at] += potential * (1.0 + potential);
                traffic[at] += sink.raising + sink.lowering + sink.rate * fill / drain;
                loads[at] = loads[at].max(fill / drain);
            }
        }
        let cost = peak(noise.iter().zip(&traffic).map(|(noise, traffic)| noise * traffic)).1;
        Behaviour {
            values: values.into_iter().map(|sum| self.offset + self.scale * sum).collect(),
            load: peak(loads).1,
            events: cost * (self.scale / STANDARD_ERROR).powi(2),
            readings: peak(spread).1 * (self.scale / STANDARD_ERROR).powi(2),
            traffic: peak(traffic).1,
        }
    }
}
