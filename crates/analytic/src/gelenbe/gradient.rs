//! Exact derivatives of the product form, by the implicit function theorem.

use super::{
    newton::{Block, Linear},
    response::{NeuronState, Rates, Response},
    sweep::Flow,
    traffic::{SteadyState, Traffic},
};
use crate::{
    error::Error,
    sparse::{Matrix, System},
};
use spikewalk_model::gelenbe::{Effect, Network};

/// The derivatives of some objective by one neuron's results, each with the others held fixed.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Slopes {
    /// By q.
    pub q: f64,
    /// By the load.
    pub load: f64,
    /// By the mean magnitude of the potential; ignored if the neuron is saturated.
    pub potential: f64,
    /// By the firing rate.
    pub firing_rate: f64,
}

/// The derivatives of that objective by one neuron's rates, with the whole net responding.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Gradient {
    /// By the rate of outside raising signals.
    pub raising: f64,
    /// By the rate of outside lowering signals.
    pub lowering: f64,
    /// By the rate r·d at which the excited neuron fires spikes that leave the net.
    pub departure: f64,
}

impl Gradient {
    fn signal(&self, effect: Effect) -> f64 {
        if effect == Effect::Raise { self.raising } else { self.lowering }
    }

    /// The derivative by the weight ω = r·p of a synapse from this neuron, which is excited with
    /// probability `q`. The firing rate grows with the weight. The synapse need not exist yet.
    pub fn weight(&self, q: f64, target: &Self, effect: Effect) -> f64 {
        self.departure + q * target.signal(effect)
    }
}

fn linearize(net: &Network, neuron: usize, state: &NeuronState) -> Linear {
    Linear::new(Response::new(&net.neurons()[neuron], state.rates), state.q, state.saturated())
}

/// Solves a linear system to a known accuracy.
fn solve(entries: Vec<(u32, u32, f64)>, right: Vec<f64>) -> Result<Vec<f64>, Error> {
    let (solution, residual) = System::new(Matrix::new(right.len(), entries)).solve(right);
    if residual < 1e-9 { Ok(solution) } else { Err(Error::Unconverged { residual }) }
}

impl Traffic<'_> {
    /// The gradient of an objective by every rate and weight, at the cost of one linear solve.
    /// `state` is a solution of these equations, and `slopes` has an entry for each neuron.
    ///
    /// # Errors
    /// [`Error::Unconverged`] if the linear system is too ill-conditioned.
    pub fn adjoint(&self, state: &SteadyState, slopes: &[Slopes]) -> Result<Vec<Gradient>, Error> {
        let gradients = vec![Gradient::default(); slopes.len()];
        let mut adjoint = Adjoint { net: self.net, states: &state.neurons, slopes, gradients };
        let mut places = Vec::new();
        for members in self.blocks().iter().rev() {
            if !self.is_recurrent(members) {
                adjoint.spread(members, &[adjoint.worth(members[0] as usize)]);
                continue;
            }
            // In a loop the worths depend on each other, as w = b + Jᵀw. Setting them to 0 gives b.
            adjoint.spread(members, &vec![0.0; members.len()]);
            let neurons = || members.iter().map(|&neuron| neuron as usize);
            let linear: Vec<_> = neurons().map(|i| linearize(self.net, i, &state.neurons[i])).collect();
            let mut entries = Block::new(members, self.net, &mut places).jacobian(self.net, &linear);
            entries.iter_mut().for_each(|(row, column, _)| std::mem::swap(row, column));
            let worths = solve(entries, neurons().map(|neuron| adjoint.worth(neuron)).collect())?;
            adjoint.spread(members, &worths);
        }
        Ok(adjoint.gradients)
    }

    /// The derivative of every q along a family of nets through this one, at the cost of one linear
    /// solve. The weighted sum over `stencil` must be a finite difference along the family. Only the
    /// equations are differenced, never their solution, so nearness to saturation costs no accuracy.
    ///
    /// # Errors
    /// [`Error::Unconverged`] if the linear system is too ill-conditioned.
    pub fn tangent(&self, state: &SteadyState, stencil: &[(f64, &Network)]) -> Result<Vec<f64>, Error> {
        let order: Vec<_> = self.blocks().iter().flatten().copied().collect();
        let neurons = || order.iter().map(|&neuron| neuron as usize);
        let linear: Vec<_> = neurons().map(|i| linearize(self.net, i, &state.neurons[i])).collect();
        // Each cause is differenced alone, so that a small rate is not lost beside a large one.
        let causes = |net: &Network| {
            let rates = Rates::all(net);
            let mut flow = Flow::new(net, &rates);
            flow.q = state.neurons.iter().map(|neuron| neuron.q).collect();
            flow.gather(&order);
            let each = neurons().zip(&linear).map(|(i, &Linear { q, lowering, gains: [up, down], .. })| {
                let signals = Response::new(&net.neurons()[i], Rates { lowering, ..Rates::default() });
                let ([raising, lowering], [raised, lowered]) = (flow.settled[i], flow.pending[i]);
                let own = [up * signals.surplus(q), -up * q * rates[i].firing];
                [up * raising, up * raised, down * lowering, down * lowered, own[0], own[1]]
            });
            each.collect::<Vec<_>>()
        };
        let (base, mut right) = (causes(self.net), vec![0.0; order.len()]);
        for &(weight, net) in stencil {
            for ((right, moved), base) in right.iter_mut().zip(causes(net)).zip(&base) {
                *right += weight * moved.iter().zip(base).map(|(moved, base)| moved - base).sum::<f64>();
            }
        }
        let entries = Block::new(&order, self.net, &mut Vec::new()).jacobian(self.net, &linear);
        let mut tangent = vec![0.0; order.len()];
        neurons().zip(solve(entries, right)?).for_each(|(neuron, slope)| tangent[neuron] = slope);
        Ok(tangent)
    }
}

/// The backward pass, from the last block to the first. A neuron's *worth* is its adjoint variable: the
/// derivative of the objective by its q, with everything downstream responding.
struct Adjoint<'a> {
    net: &'a Network,
    states: &'a [NeuronState],
    slopes: &'a [Slopes],
    gradients: Vec<Gradient>,
}

impl Adjoint<'_> {
    /// What one more lowering signal that finds the neuron excited is worth, through its triggers.
    fn triggered(&self, neuron: usize) -> f64 {
        let triggers = self.net.neurons()[neuron].features().triggers.iter();
        triggers.map(|trigger| trigger.probability * self.gradients[trigger.target as usize].raising).sum()
    }

    /// What a rise in a neuron's q is worth: for its own sake, and for the signals that it sends.
    fn worth(&self, neuron: usize) -> f64 {
        let (state, slopes) = (&self.states[neuron], &self.slopes[neuron]);
        let sent = self.net.synapses(neuron).iter();
        let spike: f64 =
            sent.map(|s| s.probability * self.gradients[s.target as usize].signal(s.effect)).sum();
        let own =
            slopes.q + slopes.load + slopes.potential * state.potential.map_or(0.0, |k| (1.0 + k).powi(2));
        own + state.rates.firing * (slopes.firing_rate + spike)
            + state.rates.lowering * self.triggered(neuron)
    }

    /// Sets a block's gradients from the worths of its members.
    fn spread(&mut self, members: &[u32], worths: &[f64]) {
        for (neuron, &worth) in members.iter().map(|&neuron| neuron as usize).zip(worths) {
            let (state, slopes) = (&self.states[neuron], &self.slopes[neuron]);
            let response = Response::new(&self.net.neurons()[neuron], state.rates);
            let (by_q, by_lowering) = response.slopes(state.q);
            // Past saturation q stands still, and only the load moves.
            let (worth, outflow, excess) = if state.saturated() {
                (slopes.load, response.greatest_outflow(), state.load)
            } else {
                (worth, by_q, 1.0)
            };
            let (raising, excess) = if outflow > 0.0 { (worth / outflow, excess) } else { (0.0, 0.0) };
            let departure = state.q * (slopes.firing_rate - raising * excess);
            self.gradients[neuron] =
                Gradient { raising, lowering: -raising * excess * by_lowering, departure };
        }
        for neuron in members.iter().map(|&neuron| neuron as usize) {
            self.gradients[neuron].lowering += self.states[neuron].q * self.triggered(neuron);
        }
    }
}
