//! The shape that every fitted net has: input neurons feed chains of hidden neurons, which feed the output
//! neurons.
//!
//! Such a net is feedforward and its spike trains are independent Poisson streams, so each output is an M/M/1
//! queue. That gives the net's result, and the cost of simulating it, in closed form.

use super::points::{Points, argmax};
use spikewalk_model::gelenbe::Polarity;

/// Costs are stated for this standard error in the result.
pub(super) const STANDARD_ERROR: f64 = 0.01;

/// The highest q that a fitted net is built for. It is just under the promised 0.9, so that rounding cannot
/// exceed that.
pub(super) const LOAD: f64 = 0.899;

/// An input neuron. Its spike rate is proportional to its *level*: its variable's share x, or 1 − x if it is
/// `falling`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Input {
    pub variable: usize,
    pub falling: bool,
}

impl Input {
    pub(super) fn rising(variable: usize) -> Self {
        Self { variable, falling: false }
    }

    /// The level, from 0 to 1, given the variable's share.
    pub(super) fn level(self, share: f64) -> f64 {
        if self.falling { 1.0 - share } else { share }
    }

    /// Adds the flow of a synapse of this weight to `flows`, at each of the points.
    pub(super) fn add_flow(self, weight: f64, points: &Points, flows: &mut [f64]) {
        let (base, slope) = if self.falling { (weight, -weight) } else { (0.0, weight) };
        flows.iter_mut().zip(points.axis(self.variable)).for_each(|(flow, x)| *flow += base + slope * x);
    }
}

/// A hidden neuron. The *weight* of a synapse from an input is the rate of its spikes when that input's level
/// is 1.
#[derive(Debug, Clone)]
pub(super) struct Stage {
    pub rate: f64,
    /// The inputs that inhibit it, each with its weight.
    pub inhibition: Vec<(Input, f64)>,
}

/// A row of hidden neurons that ends at an output. Each passes on the spikes that inhibition has not
/// cancelled.
#[derive(Debug, Clone)]
pub(super) struct Chain {
    /// The input that excites the first stage, or `None` for arrivals from outside at a constant rate.
    pub source: Option<Input>,
    /// The weight from that input, or the rate of those arrivals.
    pub drive: f64,
    /// The hidden neurons. There may be none if the source is an input.
    pub stages: Vec<Stage>,
    /// The index of the output.
    pub output: usize,
    /// The share of the spikes that raise the output's potential; the rest lower it.
    pub raising: f64,
}

/// An output neuron. `raising` and `lowering` are the rates of the outside signals that move its potential
/// away from 0 and towards it.
#[derive(Debug, Clone)]
pub(super) struct Output {
    pub name: &'static str,
    pub polarity: Polarity,
    pub rate: f64,
    pub raising: f64,
    pub lowering: f64,
}

/// A whole net. Its result is `offset + scale·Σ potentials`, summed over the outputs.
#[derive(Debug, Clone)]
pub(super) struct Design {
    pub chains: Vec<Chain>,
    pub outputs: Vec<Output>,
    /// An input neuron's q when its level is 1.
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
    /// The independent snapshots of the result that would give the same standard error.
    pub snapshots: f64,
    /// The net's events per unit of time, at the point where they are most.
    pub traffic: f64,
}

/// The asymptotic variance of an M/M/1 queue with this mean length: the variance of its average length over a
/// long time, multiplied by that time and by the service rate.
pub(super) fn variance(potential: f64) -> f64 {
    2.0 * potential * (1.0 + potential).powi(2) * (1.0 + 2.0 * potential)
}

impl Chain {
    /// The synapses from the inputs to this chain, with their weights.
    fn input_synapses(&self) -> impl Iterator<Item = (Input, f64)> + '_ {
        let inhibition = self.stages.iter().flat_map(|stage| stage.inhibition.iter().copied());
        self.source.map(|input| (input, self.drive)).into_iter().chain(inhibition)
    }

    /// The rate of the spikes that reach the output, at each point. It also adds the stages' firing rates to
    /// `traffic`, and raises `loads` to their q.
    fn flow(&self, points: &Points, traffic: &mut [f64], loads: &mut [f64]) -> Vec<f64> {
        let mut flows = vec![if self.source.is_none() { self.drive } else { 0.0 }; points.len()];
        self.source.inspect(|input| input.add_flow(self.drive, points, &mut flows));
        let mut drains = vec![0.0; points.len()];
        for stage in &self.stages {
            drains.fill(stage.rate);
            stage.inhibition.iter().for_each(|&(input, weight)| input.add_flow(weight, points, &mut drains));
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

impl Output {
    /// The positive and the negative signals, given those that raise and lower the potential's magnitude.
    pub(super) fn signed(&self, raising: f64, lowering: f64) -> (f64, f64) {
        if self.polarity == Polarity::Positive { (raising, lowering) } else { (lowering, raising) }
    }
}

impl Design {
    /// A lone neuron with a mean potential of 1.
    pub(super) fn constant(value: f64) -> Self {
        let output =
            Output { name: "out", polarity: Polarity::Positive, rate: 2.0, raising: 1.0, lowering: 0.0 };
        let scale = if (1e-50..1.0).contains(&value.abs()) { value.abs() } else { 1.0 };
        Self { chains: Vec::new(), outputs: vec![output], input_load: 0.0, offset: value - scale, scale }
    }

    /// The inputs in use, in order, each with the sum of its synapses' weights.
    pub(super) fn inputs(&self) -> std::collections::BTreeMap<Input, f64> {
        let mut inputs = std::collections::BTreeMap::new();
        for (input, weight) in self.chains.iter().flat_map(Chain::input_synapses) {
            *inputs.entry(input).or_default() += weight;
        }
        inputs
    }

    pub(super) fn neurons(&self) -> usize {
        self.inputs().len()
            + self.chains.iter().map(|chain| chain.stages.len()).sum::<usize>()
            + self.outputs.len()
    }

    pub(super) fn hidden_layers(&self) -> usize {
        self.chains.iter().map(|chain| chain.stages.len()).max().unwrap_or(0)
    }

    /// Solves the net at each point.
    pub(super) fn behaviour(&self, points: &Points) -> Behaviour {
        let each = |value: f64| vec![value; points.len()];
        let steady: f64 = self.chains.iter().filter(|c| c.source.is_none()).map(|chain| chain.drive).sum();
        let (mut traffic, inputs) = (each(steady), self.inputs());
        let mut loads = each(if inputs.is_empty() { 0.0 } else { self.input_load });
        // An input neuron fires once for each arrival.
        inputs.iter().for_each(|(input, weight)| input.add_flow(2.0 * weight, points, &mut traffic));

        let (mut values, mut noise, mut snapshot_variance) = (each(0.0), each(0.0), each(0.0));
        for (index, output) in self.outputs.iter().enumerate() {
            let (mut excitations, mut drains) = (each(output.raising), each(output.rate + output.lowering));
            for chain in self.chains.iter().filter(|chain| chain.output == index) {
                let flows = chain.flow(points, &mut traffic, &mut loads);
                for ((excitation, drain), flow) in excitations.iter_mut().zip(&mut drains).zip(flows) {
                    *excitation += chain.raising * flow;
                    *drain += (1.0 - chain.raising) * flow;
                }
            }
            for (at, (excitation, drain)) in excitations.into_iter().zip(drains).enumerate() {
                let potential =
                    if excitation < drain { excitation / (drain - excitation) } else { f64::INFINITY };
                values[at] += output.polarity.sign() * potential;
                noise[at] += variance(potential) / drain;
                snapshot_variance[at] += potential * (1.0 + potential);
                traffic[at] += output.raising + output.lowering + output.rate * excitation / drain;
                loads[at] = loads[at].max(excitation / drain);
            }
        }
        let cost = argmax(noise.iter().zip(&traffic).map(|(noise, traffic)| noise * traffic)).1;
        Behaviour {
            values: values.into_iter().map(|sum| self.offset + self.scale * sum).collect(),
            load: argmax(loads).1,
            events: cost * (self.scale / STANDARD_ERROR).powi(2),
            snapshots: argmax(snapshot_variance).1 * (self.scale / STANDARD_ERROR).powi(2),
            traffic: argmax(traffic).1,
        }
    }
}
