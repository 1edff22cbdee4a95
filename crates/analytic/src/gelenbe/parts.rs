//! Solves the neurons that the traffic equations cannot, one part at a time.
//!
//! A *part* is a block together with all such neurons upstream of it. The other neurons send it Poisson streams.

use super::{
    chain::{ExactLaw, Part, TOLERANCE},
    forecast::{Forecast, Method, Obstacle},
    gordon_newell::ClosedNet,
    open::{Obstacles, birth_death_forecast},
    renewal::RenewalQueue,
    request::Requests,
    response::{Rates, Response},
    sweep::{Flow, LOWER, RAISE},
    traffic::SteadyState,
    upstream::{MAX_CHAIN_NEURONS, Sources, targets},
};
use crate::{error::Error, markov::Work};
use spikewalk_model::{
    gelenbe::{Extension, Extensions, Network},
    graph::Components,
};
use std::sync::Arc;

/// A stream of lowering signals: its sender, where that matters, and its rate.
type Lowering = (Option<u32>, f64);

/// Those neurons, with Poisson streams in place of the others.
pub(super) struct Parts<'a> {
    net: &'a Network,
    needs_chain: &'a [bool],
    requests: &'a Requests,
    /// Each neuron's own clocks.
    own: &'a [Rates],
    /// For each neuron, the rates of the units and of the lowering signals that the other neurons send it.
    streams: Vec<(f64, Vec<Lowering>)>,
    /// The relative error of the streams.
    error: f64,
    /// Whether initial units are caught at each neuron.
    caught: Vec<bool>,
}

impl<'a> Parts<'a> {
    /// `open` solves the neurons that need no chain.
    pub(super) fn new(
        net: &'a Network,
        own: &'a [Rates],
        open: &SteadyState,
        needs_chain: &'a [bool],
        caught: &[usize],
        requests: &'a Requests,
    ) -> Self {
        let senders: Vec<u32> =
            (0..own.len() as u32).filter(|&neuron| !needs_chain[neuron as usize]).collect();
        let silenced = |(&rates, &chain): (&Rates, &bool)| if chain { Rates::default() } else { rates };
        let rates: Vec<Rates> = own.iter().zip(needs_chain).map(silenced).collect();
        let mut flow = Flow::at(net, &rates, &open.neurons);
        flow.settle(&senders);
        let streams = flow.settled.iter().enumerate().map(|(neuron, all)| {
            let lowering = flow.lowering_streams(neuron, all[LOWER]);
            (all[RAISE], lowering.filter(|stream| needs_chain[neuron] && stream.1 > 0.0).collect())
        });
        let mut marks = vec![false; own.len()];
        caught.iter().for_each(|&neuron| marks[neuron] = true);
        Self {
            net,
            needs_chain,
            requests,
            own,
            streams: streams.collect(),
            error: open.error(),
            caught: marks,
        }
    }

    /// Solves each block by the part that it ends. A block that fails becomes an obstacle to all that is
    /// downstream. `causes` holds the extension for which a neuron itself needs a chain.
    pub(super) fn solve(
        &self,
        blocks: &Components,
        mut causes: Vec<Option<Extension>>,
        obstacles: &mut Obstacles,
        work: &mut Work,
    ) -> Result<Vec<Option<Forecast>>, Error> {
        let (mut sources, mut forecasts) = (Sources::new(self.net), vec![None; self.own.len()]);
        causes.resize(self.own.len(), None);
        for members in blocks.iter().filter(|members| self.needs_chain[members[0] as usize]) {
            let indices = || members.iter().map(|&neuron| neuron as usize);
            let caught = indices().find(|&neuron| self.caught[neuron]);
            if obstacles.0[members[0] as usize].is_none() {
                let extension = indices().find_map(|neuron| causes[neuron]);
                for target in indices().flat_map(|neuron| targets(self.net, neuron)) {
                    causes[target as usize] = causes[target as usize].or(extension);
                }
                let most = if caught.is_some() { usize::MAX } else { MAX_CHAIN_NEURONS };
                let part = sources.enter(self.net, members, most);
                match part.and_then(|part| self.solve_part(&part, members.len(), work)) {
                    Ok(solved) => indices().zip(solved).for_each(|(at, one)| forecasts[at] = Some(one)),
                    Err(Error::NotErgodic) => return Err(Error::NotErgodic),
                    Err(cause) => {
                        let obstacle = Arc::new(Obstacle::Chain { extension, cause });
                        obstacles.spread(self.net, members.iter().copied(), &obstacle);
                    }
                }
            }
            // The open product form knows nothing of initial units, so it is no approximation to a closed net.
            if let Some(neuron) = caught
                && let Some(obstacle) = &obstacles.0[neuron]
            {
                let cause = match Obstacle::clone(obstacle) {
                    Obstacle::Chain { cause, .. } => cause,
                    Obstacle::Extension { neuron, extension } => Error::NotMarkov { neuron, extension },
                };
                return Err(Error::ClosedWithoutChain {
                    neuron: self.net.names()[neuron].into(),
                    cause: cause.into(),
                });
            }
        }
        Ok(forecasts)
    }

    /// The forecasts for the first `wanted` of these neurons, which make up a part.
    fn solve_part(&self, neurons: &[u32], wanted: usize, work: &mut Work) -> Result<Vec<Forecast>, Error> {
        if self.holds_caught_units(neurons) {
            if let Some(closed) = ClosedNet::new(self.net, neurons, work)? {
                return Ok(closed.forecasts(self.requests, work)?.into_iter().take(wanted).collect());
            }
        } else if let [neuron] = *neurons
            && let Some(forecast) = self.single_queue(neuron as usize, work)?
        {
            return Ok(vec![forecast]);
        }
        let (part, law) = (Part::new(self.net, neurons)?, self.law(neurons, wanted, work)?);
        Ok((0..wanted).map(|place| law.forecast(&part, place)).collect())
    }

    fn holds_caught_units(&self, neurons: &[u32]) -> bool {
        neurons.iter().any(|&neuron| self.caught[neuron as usize])
    }

    /// The long-run law of the part that these neurons make up, with what is requested of the first `wanted`.
    pub(super) fn law(&self, neurons: &[u32], wanted: usize, work: &mut Work) -> Result<ExactLaw, Error> {
        let indices = || neurons.iter().map(|&neuron| neuron as usize);
        let mut part = Part::new(self.net, neurons)?;
        for (place, (units, lowering)) in indices().map(|neuron| &self.streams[neuron]).enumerate() {
            part.feed(place, *units, lowering.iter().copied());
        }
        // Unless units can be caught, the start is forgotten, and the empty net is the cheapest one.
        let mut start = vec![0; neurons.len()];
        if self.holds_caught_units(neurons) {
            let mut clocks = indices().flat_map(|neuron| self.net.neurons()[neuron].features().clocks());
            if clocks.any(|clock| clock.steady_from() != Some(0.0)) {
                return Err(Error::ScheduledStart);
            }
            start = part.initial();
        }
        let rates: Vec<Rates> = indices().map(|neuron| self.own[neuron]).collect();
        let requests = self.requests.among(&neurons[..wanted]);
        let mut law = work.share(|work| ExactLaw::of(&part, &rates, &start, TOLERANCE, &requests, work))?;
        if !law.ergodic {
            return Err(Error::NotErgodic);
        }
        law.error += self.error;
        Ok(law)
    }

    /// The forecast for a part of one neuron, if that is a queue with a closed form.
    fn single_queue(&self, index: usize, work: &mut Work) -> Result<Option<Forecast>, Error> {
        if targets(self.net, index).any(|target| target as usize == index) {
            return Ok(None);
        }
        let (neuron, own, (units, lowering)) =
            (&self.net.neurons()[index], self.own[index], &self.streams[index]);
        let lowering = own.lowering + lowering.iter().map(|stream| stream.1).sum::<f64>();
        let rates = Rates { raising: own.raising + units, lowering, ..own };
        if let Some(queue) = RenewalQueue::new(neuron, rates) {
            return queue.forecast(index, self.error, self.requests, work).map(Some);
        }
        let features = neuron.features();
        let room = features.capacity.map_or(f64::INFINITY, f64::from);
        let keeps_birth_and_death = |extension| match extension {
            Extension::Capacity | Extension::Servers | Extension::ScheduledRate => true,
            Extension::Triggers | Extension::SenderTriggers => true,
            Extension::BatchRemoval | Extension::Catastrophe => lowering == 0.0,
            // Erlang's loss system: where no unit waits, only the mean of the firing intervals counts.
            Extension::RenewalFiring | Extension::InterruptedFiring => {
                lowering == 0.0 && features.servers.count() >= room
            }
            Extension::RenewalArrivals | Extension::ReplayedArrivals | Extension::BatchArrivals => false,
            Extension::PeriodicRate | Extension::SineRate | Extension::SwitchingRate => false,
            Extension::Group | Extension::Delays => false,
        };
        if !Extensions::of_neuron(neuron).iter().all(keeps_birth_and_death) || rates.firing + lowering == 0.0
        {
            return Ok(None);
        }
        let response = Response::new(neuron, rates).with_capacity(features.capacity);
        let method = features
            .capacity
            .map_or(Method::ProductForm, |full| Method::ExactChain { states: full as usize + 1 });
        let forecast =
            |law| birth_death_forecast(method, neuron, &response, &law, self.error, self.requests.of(index));
        Ok(response.own_law().map(forecast))
    }
}
