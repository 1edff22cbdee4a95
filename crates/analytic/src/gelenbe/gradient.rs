//! Exact derivatives of the product form, by the implicit function theorem.

use super::{
    groups::total_q,
    newton::{Block, Linear},
    response::{NeuronState, Rates, Response, Shares, server_count},
    sweep::Flow,
    traffic::{SteadyState, Traffic},
};
use crate::{
    error::Error,
    sparse::{Matrix, System},
};
use spikewalk_model::gelenbe::{Effect, Extension, Network, Servers};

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
    /// By the rate of lowering signals that take one unit, apart from where that goes.
    by_trigger: f64,
    /// By the rate of lowering signals that take a batch.
    by_batch: f64,
}

impl Gradient {
    /// The derivative by the weight ω = r·p of a synapse, given every neuron's state and gradient. The source's
    /// firing rate grows with the weight. The synapse need not exist yet.
    #[inline]
    pub fn of_weight(
        net: &Network,
        state: &SteadyState,
        gradients: &[Self],
        [source, target]: [usize; 2],
        effect: Effect,
    ) -> f64 {
        let signal = Self::signal(net, &state.neurons, gradients, Some(source as u32), target, effect);
        gradients[source].departure + state.neurons[source].busy * signal
    }

    /// What one more signal per unit of time from a `sender`, or from outside, is worth at a `target`.
    #[inline]
    fn signal(
        net: &Network,
        states: &[NeuronState],
        gradients: &[Self],
        sender: Option<u32>,
        target: usize,
        effect: Effect,
    ) -> f64 {
        let own = &gradients[target];
        if effect == Effect::Raise {
            return own.raising;
        }
        let triggers = net.neurons()[target].features().triggers_for(sender);
        let moved = triggers.iter().map(|trigger| {
            trigger.probability
                * (own.by_trigger + states[target].q * gradients[trigger.target as usize].raising)
        });
        Shares::of(triggers).untriggered * own.by_batch + moved.sum::<f64>()
    }
}

/// Refuses a solution that [`Traffic::adjoint`] cannot differentiate.
fn require_gradient(net: &Network, states: &[NeuronState]) -> Result<(), Error> {
    if net.first_extension(|extension| matches!(extension, Extension::Servers | Extension::Group)).is_none() {
        return Ok(());
    }
    for (index, (neuron, state)) in net.neurons().iter().zip(states).enumerate() {
        let features = neuron.features();
        let refuse = |what| Err(Error::NoGradient { neuron: net.names()[index].into(), what });
        if features.servers != Servers::ONE && features.has_triggers() {
            return refuse("both several servers and triggers");
        }
        if features.group.is_some() && state.saturated() {
            return refuse("a saturated group");
        }
    }
    Ok(())
}

fn linearize(net: &Network, neuron: usize, state: &NeuronState) -> Linear {
    let neuron = &net.neurons()[neuron];
    let q = state.busy / server_count(neuron.features().servers);
    Linear::new(Response::of_state(neuron, state), q, state.saturated())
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
    /// [`Error::NoGradient`], and [`Error::Unconverged`] if the linear system is too ill-conditioned.
    pub fn adjoint(&self, state: &SteadyState, slopes: &[Slopes]) -> Result<Vec<Gradient>, Error> {
        require_gradient(self.net, &state.neurons)?;
        let (gradients, rates) = (vec![Gradient::default(); slopes.len()], self.own_rates(state));
        let flow = Flow::at(self.net, &rates, &state.neurons);
        let mut adjoint = Adjoint {
            net: self.net,
            flow: &flow,
            states: &state.neurons,
            slopes,
            groups: Vec::new(),
            gradients,
        };
        adjoint.weigh_groups();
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
            let mut entries = Block::new(members, self.net, &mut places).jacobian(&flow, &linear);
            entries.iter_mut().for_each(|(row, column, _)| std::mem::swap(row, column));
            let worths = solve(entries, neurons().map(|neuron| adjoint.worth(neuron)).collect())?;
            adjoint.spread(members, &worths);
        }
        Ok(adjoint.gradients)
    }

    /// Each neuron's own clocks in a solution, as far as triggers need them: its firing rate, and its lowering
    /// signals less those of the senders that its triggers tell apart.
    fn own_rates(&self, state: &SteadyState) -> Vec<Rates> {
        let mut rates: Vec<Rates> = state.neurons.iter().map(|neuron| neuron.rates).collect();
        if self.net.extensions().contains(Extension::SenderTriggers) {
            let flow = Flow::at(self.net, &rates, &state.neurons);
            let sent =
                |neuron| flow.lowering_streams(neuron, 0.0).skip(1).map(|stream| stream.1).sum::<f64>();
            let sent: Vec<f64> = (0..rates.len()).map(sent).collect();
            rates
                .iter_mut()
                .zip(sent)
                .for_each(|(rates, sent)| rates.lowering = (rates.lowering - sent).max(0.0));
        }
        rates
    }

    /// The derivative of every q along a family of nets through this one, at the cost of one linear
    /// solve. The weighted sum over `stencil` must be a finite difference along the family. Only the
    /// equations are differenced, never their solution, so nearness to saturation costs no accuracy.
    ///
    /// # Errors
    /// [`Error::NoGradient`] for servers, groups and triggers by sender, and [`Error::Unconverged`] if the
    /// linear system is too ill-conditioned.
    pub fn tangent(&self, state: &SteadyState, stencil: &[(f64, &Network)]) -> Result<Vec<f64>, Error> {
        let is_barred = |extension| {
            matches!(extension, Extension::Servers | Extension::Group | Extension::SenderTriggers)
        };
        if let Some((neuron, extension)) = self.net.first_extension(is_barred) {
            return Err(Error::NoGradient {
                neuron: self.net.names()[neuron].into(),
                what: extension.description(),
            });
        }
        let order: Vec<_> = self.blocks().iter().flatten().copied().collect();
        let neurons = || order.iter().map(|&neuron| neuron as usize);
        let linear: Vec<_> = neurons().map(|i| linearize(self.net, i, &state.neurons[i])).collect();
        // Each cause is differenced alone, so that a small rate is not lost beside a large one.
        let causes = |net: &Network| {
            let rates = Rates::all(net);
            let mut flow = Flow::at(net, &rates, &state.neurons);
            flow.gather(&order);
            let each = neurons().zip(&linear).map(|(i, linear)| {
                let NeuronState { q, shares, .. } = state.neurons[i];
                let (lowering, up, down) = (linear.lowering, linear.by_raising, linear.by_lowering(shares));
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
        let rates = self.own_rates(state);
        let flow = Flow::at(self.net, &rates, &state.neurons);
        let entries = Block::new(&order, self.net, &mut Vec::new()).jacobian(&flow, &linear);
        let mut tangent = vec![0.0; order.len()];
        neurons().zip(solve(entries, right)?).for_each(|(neuron, slope)| tangent[neuron] = slope);
        Ok(tangent)
    }
}

/// The backward pass, from the last block to the first. A neuron's *worth* is its adjoint variable: the
/// derivative of the objective by its q, with everything downstream responding.
struct Adjoint<'a> {
    net: &'a Network,
    flow: &'a Flow<'a>,
    states: &'a [NeuronState],
    slopes: &'a [Slopes],
    /// For each group, 1 − Q and what a rise in Q is worth through its members' potentials.
    groups: Vec<(f64, f64)>,
    gradients: Vec<Gradient>,
}

impl Adjoint<'_> {
    fn weigh_groups(&mut self) {
        for group in self.net.groups() {
            let idle = 1.0 - total_q(group, self.states);
            let members = group.members.iter().map(|&member| member as usize);
            let worth = members.map(|member| self.slopes[member].potential * self.states[member].q);
            self.groups.push((idle, worth.sum::<f64>() / (idle * idle)));
        }
    }

    fn signal(&self, sender: Option<u32>, target: usize, effect: Effect) -> f64 {
        Gradient::signal(self.net, self.states, &self.gradients, sender, target, effect)
    }

    /// What a rise in a neuron's q is worth: for its own sake, and for the signals that it sends.
    fn worth(&self, neuron: usize) -> f64 {
        let (state, slopes) = (&self.states[neuron], &self.slopes[neuron]);
        let sent = self.net.synapses(neuron).iter();
        let spike: f64 =
            sent.map(|s| s.probability * self.signal(Some(neuron as u32), s.target as usize, s.effect)).sum();
        let spikes = self.flow.spikes(neuron, 1.0) * (slopes.firing_rate + spike);
        // The other results of a neuron with several servers do not follow from its busy share: see `spread`.
        if self.net.neurons()[neuron].features().servers != Servers::ONE {
            return spikes;
        }
        let potential = match self.net.group_of(neuron).map(|group| self.groups[group]) {
            Some((idle, through_total)) => slopes.potential / idle + through_total,
            None => slopes.potential * state.potential.map_or(0.0, |k| (1.0 + k).powi(2)),
        };
        let moves = self.flow.moves(neuron, 1.0, state.rates.lowering);
        let moved: f64 = moves.map(|(target, units)| units * self.gradients[target as usize].raising).sum();
        slopes.q + slopes.load + potential + spikes + moved
    }

    /// Sets a block's gradients from the worths of its members.
    fn spread(&mut self, members: &[u32], worths: &[f64]) {
        for (neuron, &worth) in members.iter().map(|&neuron| neuron as usize).zip(worths) {
            let (state, slopes) = (&self.states[neuron], &self.slopes[neuron]);
            let response = Response::of_state(&self.net.neurons()[neuron], state);
            self.gradients[neuron] = match response.is_geometric() {
                true => of_one_server(&response, state, slopes, worth),
                false => of_several_servers(&response, state, slopes, worth),
            };
        }
        for neuron in members.iter().map(|&neuron| neuron as usize) {
            self.gradients[neuron].lowering = self.signal(None, neuron, Effect::Lower);
        }
    }
}

/// The gradient of a neuron whose q has this `worth`, except for its outside lowering signals.
fn of_one_server(response: &Response, state: &NeuronState, slopes: &Slopes, worth: f64) -> Gradient {
    // Past saturation q stands still, and only the load moves.
    let (worth, outflow, excess) = if state.saturated() {
        (slopes.load, response.greatest_outflow(), state.load)
    } else {
        (worth, response.slopes(state.q).0, 1.0)
    };
    let (raising, excess) = if outflow > 0.0 { (worth / outflow, excess) } else { (0.0, 0.0) };
    let per_unit = -raising * excess;
    Gradient {
        raising,
        lowering: 0.0,
        departure: state.q * (slopes.firing_rate + per_unit),
        by_trigger: per_unit * state.q,
        by_batch: per_unit * response.found(state.q),
    }
}

/// The same for a neuron with several servers, whose busy share has this `worth`.
fn of_several_servers(response: &Response, state: &NeuronState, slopes: &Slopes, worth: f64) -> Gradient {
    let [raising, lowering] = response.differences(|state| {
        let own =
            slopes.q * state.q + slopes.load * state.load + slopes.potential * state.potential.unwrap_or(0.0);
        own + worth * state.load.min(1.0)
    });
    // Scaling all three rates alike changes no share of time.
    let rates = state.rates;
    let by_firing = if rates.firing > 0.0 {
        -(rates.raising * raising + rates.lowering * lowering) / rates.firing
    } else {
        0.0
    };
    let departure = by_firing + state.busy * slopes.firing_rate;
    Gradient { raising, lowering: 0.0, departure, by_trigger: lowering, by_batch: lowering }
}
