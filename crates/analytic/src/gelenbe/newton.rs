//! Newton's method for a recurrent block in which sweeps oscillate or converge too slowly.

use super::{
    response::{Response, Shares},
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
    /// The total rate of lowering signals.
    pub(super) lowering: f64,
    /// The change in q per raising signal; 0 if saturated, as are the next two.
    pub(super) by_raising: f64,
    /// The change in q per lowering signal that pulls a trigger.
    by_trigger: f64,
    /// The change in q per lowering signal that removes a batch.
    by_batch: f64,
}

impl Linear {
    pub(super) fn new(response: Response, q: f64, saturated: bool) -> Self {
        let by_q = response.slopes(q).0;
        let [by_raising, by_trigger, by_batch] = if saturated || (by_q == 0.0 && response.is_geometric()) {
            [0.0; 3]
        } else if response.is_geometric() {
            [1.0, -q, -response.found(q)].map(|units| units / by_q)
        } else {
            let [by_raising, by_lowering] = response.differences(|state| state.load);
            [
                if response.has_balance() && by_q > 0.0 { 1.0 / by_q } else { by_raising },
                by_lowering,
                by_lowering,
            ]
        };
        Self { lowering: response.rates.lowering, by_raising, by_trigger, by_batch }
    }

    /// The change in q per lowering signal that has these shares.
    pub(super) fn by_lowering(&self, shares: Shares) -> f64 {
        shares.triggered * self.by_trigger + shares.untriggered * self.by_batch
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
    pub(super) fn jacobian(&self, flow: &Flow, linear: &[Linear]) -> Vec<(u32, u32, f64)> {
        let net = flow.net;
        let mut entries = Vec::with_capacity(self.neurons().map(|(_, n)| net.synapses(n).len() + 1).sum());
        for (source, neuron) in self.neurons() {
            entries.push((source as u32, source as u32, 1.0));
            let mut send = |target: u32, rate: f64, gain: &dyn Fn(&Linear) -> f64| {
                if let Some(place) = self.place(target) {
                    entries.push((place as u32, source as u32, -rate * gain(&linear[place])));
                }
            };
            let raise = |linear: &Linear| linear.by_raising;
            for (target, units) in flow.moves(neuron, 1.0, linear[source].lowering) {
                send(target, units, &raise);
            }
            for synapse in net.synapses(neuron) {
                let (target, rate) = (synapse.target as usize, flow.spikes(neuron, synapse.probability));
                if synapse.effect == Effect::Raise {
                    send(synapse.target, rate, &raise);
                    continue;
                }
                let triggers = net.neurons()[target].features().triggers_for(Some(neuron as u32));
                send(synapse.target, rate, &|linear| linear.by_lowering(Shares::of(triggers)));
                for trigger in triggers {
                    send(
                        trigger.target,
                        rate * flow.excited(target, flow.q[target]) * trigger.probability,
                        &raise,
                    );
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
            let (spikes, response) = (flow.spikes(neuron, q), flow.response(neuron, arrivals));
            sums[source].add(flow.settled[neuron][RAISE]);
            sums[source].add(-response.removed(q) - q * response.growth);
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
            flow.moves(neuron, q, arrivals[LOWER]).for_each(|(target, units)| send(Some(target), units));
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
            let load = response.load();
            let saturated = load > 1.0 + 4.0 * f64::EPSILON;
            let linear = Linear::new(response, q, saturated);
            let shortfall = if saturated || !response.has_balance() {
                load.min(1.0) - q
            } else {
                surplus.value() * linear.by_raising
            };
            (linear, shortfall / scales[place])
        });
        let (linear, right): (Vec<_>, Vec<_>) = rows.unzip();
        let mut entries = self.jacobian(flow, &linear);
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
