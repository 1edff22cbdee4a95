//! Newton's method for a recurrent block in which sweeps oscillate or converge too slowly.

use super::{
    response::Response,
    sweep::{Flow, LOWER, RAISE},
};
use crate::{
    error::Error,
    sparse::{Matrix, System},
    sum::Sum,
    vector::{UNDERFLOW, relative_change},
};
use spikewalk_model::gelenbe::{Effect, Network};

/// The most Newton steps for one block.
const MAX_STEPS: usize = 400;

/// One neuron's balance, linearized.
#[derive(Clone, Copy)]
pub(super) struct Linear {
    pub(super) q: f64,
    pub(super) firing: f64,
    pub(super) lowering: f64,
    /// The change in q per raising signal and per lowering signal; 0 if saturated.
    pub(super) gains: [f64; 2],
}

impl Linear {
    pub(super) fn new(response: Response, q: f64, saturated: bool) -> Self {
        let (by_q, by_lowering) = response.slopes(q);
        let gains = if saturated || by_q == 0.0 { [0.0; 2] } else { [1.0 / by_q, -by_lowering / by_q] };
        Self { q, firing: response.rates.firing, lowering: response.rates.lowering, gains }
    }
}

/// The neurons of a recurrent block, numbered from 0.
pub(super) struct Block<'a> {
    members: &'a [u32],
    /// The position of each member; anything for other neurons, so that blocks can share it.
    places: &'a [u32],
}

impl<'a> Block<'a> {
    pub(super) fn new(members: &'a [u32], net: &Network, places: &'a mut Vec<u32>) -> Self {
        places.resize(net.neurons().len(), 0);
        (0..).zip(members).for_each(|(place, &neuron)| places[neuron as usize] = place);
        Self { members, places }
    }

    fn place(&self, neuron: u32) -> Option<usize> {
        let place = self.places[neuron as usize] as usize;
        (self.members.get(place) == Some(&neuron)).then_some(place)
    }

    fn neurons(&self) -> impl Iterator<Item = (usize, usize)> {
        self.members.iter().map(|&neuron| neuron as usize).enumerate()
    }

    /// The entries of I − J, where J(i, j) is the change in member i's balancing q per change in j's.
    pub(super) fn jacobian(&self, net: &Network, linear: &[Linear]) -> Vec<(u32, u32, f64)> {
        let mut entries = Vec::with_capacity(self.neurons().map(|(_, n)| net.synapses(n).len() + 1).sum());
        for (source, neuron) in self.neurons() {
            entries.push((source as u32, source as u32, 1.0));
            let mut send = |target: u32, effect: usize, rate: f64| {
                let place = self.place(target)?;
                entries.push((place as u32, source as u32, -rate * linear[place].gains[effect]));
                Some(place)
            };
            let triggers = |neuron: usize| &net.neurons()[neuron].features().triggers;
            for trigger in triggers(neuron) {
                send(trigger.target, RAISE, linear[source].lowering * trigger.probability);
            }
            for synapse in net.synapses(neuron) {
                let rate = linear[source].firing * synapse.probability;
                let sent = send(synapse.target, synapse.effect as usize, rate);
                let Some(place) = sent.filter(|_| synapse.effect == Effect::Lower) else { continue };
                for trigger in triggers(synapse.target as usize) {
                    send(trigger.target, RAISE, rate * linear[place].q * trigger.probability);
                }
            }
        }
        entries
    }

    /// Each member's inflow less its outflow of units. A unit that moves within the block is added and
    /// subtracted exactly, so that a slow leak from a fast loop is not lost in rounding.
    fn imbalance(&self, flow: &Flow) -> Vec<Sum> {
        let mut sums = vec![Sum::default(); self.members.len()];
        for (source, neuron) in self.neurons() {
            let (q, arrivals) = (flow.q[neuron], flow.arrivals(neuron));
            let spikes = q * flow.rates[neuron].firing;
            sums[source].add(flow.settled[neuron][RAISE]);
            sums[source].add(-flow.response(neuron, arrivals).removed(q));
            sums[source].add(-spikes * flow.net.departure(neuron));
            let mut send = |target: Option<u32>, units: f64| {
                sums[source].add(-units);
                if let Some(place) = target.and_then(|target| self.place(target)) {
                    sums[place].add(units);
                }
            };
            for synapse in flow.net.synapses(neuron) {
                send(
                    (synapse.effect == Effect::Raise).then_some(synapse.target),
                    spikes * synapse.probability,
                );
            }
            for trigger in &flow.net.neurons()[neuron].features().triggers {
                send(Some(trigger.target), q * arrivals[LOWER] * trigger.probability);
            }
        }
        sums
    }

    /// The Newton step, and whether its linear system was solved. An iterative solve resolves each q
    /// relative to itself or to `floor`, whichever is more.
    fn step(&self, flow: &mut Flow, floor: f64) -> (Vec<f64>, bool) {
        flow.gather(self.members);
        let scales: Vec<_> = self.neurons().map(|(_, neuron)| flow.q[neuron].max(floor)).collect();
        let rows = self.neurons().zip(self.imbalance(flow)).map(|((place, neuron), surplus)| {
            let (q, response) = (flow.q[neuron], flow.response(neuron, flow.arrivals(neuron)));
            // A load of exactly 1 counts as not saturated. Otherwise a row of neurons at that load would
            // leave saturation one neuron per step.
            let saturated = response.load() > 1.0 + 4.0 * f64::EPSILON;
            let linear = Linear::new(response, q, saturated);
            let shortfall = if saturated { 1.0 - q } else { surplus.value() * linear.gains[RAISE] };
            (linear, shortfall / scales[place])
        });
        let (linear, right): (Vec<_>, Vec<_>) = rows.unzip();
        let mut entries = self.jacobian(flow.net, &linear);
        for (row, column, value) in &mut entries {
            *value *= scales[*column as usize] / scales[*row as usize];
        }
        let (mut step, residual) = System::new(Matrix::new(scales.len(), entries)).solve(right);
        step.iter_mut().zip(scales).for_each(|(step, scale)| *step *= scale);
        (step, residual < 0.1)
    }

    /// Starts a block at q = 1 if it takes in more units than it can lose even at q = 1. Approached from
    /// below, its equations would be singular, or nearly so, until the first neuron saturated.
    fn fill_if_overloaded(&self, flow: &mut Flow) {
        let before: Vec<_> = self.neurons().map(|(_, neuron)| flow.q[neuron]).collect();
        self.neurons().for_each(|(_, neuron)| flow.q[neuron] = flow.q[neuron].ceil());
        flow.gather(self.members);
        let mut surplus = Sum::default();
        self.imbalance(flow).into_iter().for_each(|sum| surplus.merge(sum));
        if surplus.value() < 0.0 {
            self.neurons().for_each(|(place, neuron)| flow.q[neuron] = before[place]);
        }
    }

    /// Solves the block, from the q that `flow` holds.
    pub(super) fn converge(&self, flow: &mut Flow) -> Result<(), Error> {
        // `unsettled` is the greatest absolute step of a q that still moves. It sets the `floor` for the next
        // step, so that ever smaller q are resolved, and a step that does not lower it counts as a stall.
        let (mut floor, mut before, mut least) = (1.0, f64::INFINITY, f64::INFINITY);
        let (mut stalls, mut failures) = (0, 0);
        self.fill_if_overloaded(flow);
        for _ in 0..MAX_STEPS {
            let (step, solved) = self.step(flow, floor);
            // Full steps can cycle among sets of saturated neurons; shorter ones break the cycle.
            let length = if stalls < 4 { 1.0 } else { 1.0 / f64::from(1 + stalls % 5) };
            let (mut change, mut unsettled): (f64, f64) = (0.0, 0.0);
            for ((_, neuron), step) in self.neurons().zip(step) {
                let q = flow.q[neuron];
                let goal = if step.is_nan() { q } else { (q + step).clamp(0.0, 1.0) };
                change = change.max(if step.is_nan() { 1.0 } else { relative_change(goal, q) });
                if relative_change(goal, q) > 1e-12 {
                    unsettled = unsettled.max((goal - q).abs());
                }
                flow.q[neuron] = q + length * (goal - q);
            }
            // A sweep subtracts nothing, so it restores tiny values that the step lost to rounding.
            let swept = flow.polish(self.members);
            if solved && swept < 1e-12 && (change < 1e-14 || (change < 1e-12 && change > before / 2.0)) {
                return Ok(());
            }
            stalls = if unsettled < 0.9 * least { 0 } else { stalls + 1 };
            (floor, before, least) = (unsettled.max(UNDERFLOW), change.max(swept), least.min(unsettled));
            failures += u32::from(!solved);
            if failures > 8 {
                break;
            }
        }
        Err(Error::Unconverged { residual: before })
    }
}
