//! The M/M/1/K queue: a neuron with a capacity whose signals are Poisson. It is exact for such a neuron, and
//! the basis of the approximation for any other neuron with a capacity.

use super::{
    response::Rates,
    traffic::{SteadyState, Traffic},
};
use crate::error::Error;
use spikewalk_model::gelenbe::{Batch, Features, Neuron};

/// The most rounds of the approximation.
const MAX_ROUNDS: usize = 100;
/// The change in q at which the approximation stops.
const TOLERANCE: f64 = 1e-12;

/// The capacity of a neuron that loses its units one at a time, so that its law is geometric up to there.
pub(super) fn single_step_capacity(neuron: &Neuron) -> Option<u32> {
    // A trigger takes one unit too, and the clocks are for the caller to judge.
    let Features {
        batch,
        capacity,
        triggers: _,
        triggers_by: _,
        removes: _,
        servers: _,
        group: _,
        excitation_batch: _,
        firing: _,
        excitation: _,
        inhibition: _,
    } = neuron.features();
    capacity.filter(|_| *batch == Batch::Fixed(1))
}

/// q and the mean of the law that is proportional to load^k, for k from 0 to `capacity`.
pub(super) fn truncated_geometric(load: f64, capacity: u32) -> (f64, f64) {
    if load == 0.0 {
        return (0.0, 0.0);
    }
    // The sums of ratio^j and of j·ratio^j over j below `terms`, by doubling: no step subtracts. Past a load
    // of 1 the levels are counted down from the capacity, so that the powers still fall.
    let ratio = load.min(load.recip());
    let power = |terms: f64| ratio.powf(terms);
    let (mut sum, mut moment, mut terms) = (1.0, 0.0, 1.0);
    for bit in (0..capacity.ilog2()).rev() {
        moment += power(terms) * (moment + terms * sum);
        (sum, terms) = (sum + power(terms) * sum, 2.0 * terms);
        if capacity >> bit & 1 == 1 {
            (sum, moment, terms) = (sum + power(terms), moment + terms * power(terms), terms + 1.0);
        }
    }
    if load <= 1.0 {
        let total = 1.0 + ratio * sum;
        (ratio * sum / total, ratio * (moment + sum) / total)
    } else {
        let total = sum + power(terms);
        (sum / total, (terms * sum - moment) / total)
    }
}

/// The traffic equations in which each neuron with a capacity passes on only what it has room for.
/// Further lowering signals stand in for the units that it loses. Each `load` is the one without them.
pub(super) fn with_losses(traffic: &Traffic, own: &[Rates]) -> Result<SteadyState, Error> {
    let (mut rates, mut rounds) = (own.to_vec(), 0);
    loop {
        let (mut state, mut change) = (traffic.solve_from_empty(&rates)?, 0.0_f64);
        for (index, (neuron, state)) in traffic.net.neurons().iter().zip(&mut state.neurons).enumerate() {
            let Rates { firing, raising, lowering } = state.rates;
            let drain = firing + lowering - (rates[index].lowering - own[index].lowering);
            // The stand-in signals would pull triggers, or remove whole batches.
            let capacity = single_step_capacity(neuron).filter(|_| neuron.features().triggers.is_empty());
            if let Some(capacity) = capacity.filter(|_| raising > 0.0 && drain > 0.0) {
                state.load = raising / drain;
                let (q, _) = truncated_geometric(state.load, capacity);
                change = change.max((q - state.q).abs());
                rates[index].lowering = own[index].lowering + (raising / q - drain).max(0.0);
            }
        }
        rounds += 1;
        if change < TOLERANCE || rounds == MAX_ROUNDS {
            return Ok(state);
        }
    }
}
