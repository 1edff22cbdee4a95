//! Following chosen neurons event by event, on the queue engine.

use crate::scenario::suggest;
use crate::{Control, Error, Instance, Progress, Remedy};
use spikewalk_engine::{Event, Kind, Replica, Simulation};
use spikewalk_model::gelenbe::Network;
use spikewalk_stats::{Halt, Seed, Simulator};
use std::ops::ControlFlow;

/// In order, the neurons of these names and the members of these populations. No names stand for all.
pub(crate) fn neurons_named(instance: &Instance, names: &[String]) -> Result<Vec<usize>, Error> {
    let (all, populations) = (instance.network.names(), instance.network.populations());
    let mut neurons: Vec<_> = if names.is_empty() { (0..all.len()).collect() } else { Vec::new() };
    for name in names {
        if let Some(neuron) = all.find(name) {
            neurons.push(neuron as usize);
        } else if let Some(population) = populations.iter().find(|population| population.name == *name) {
            neurons.extend(population.members.iter().map(|&member| member as usize));
        } else {
            let known = populations.iter().map(|population| population.name.as_str()).chain(all.iter());
            let noun = if populations.is_empty() { "neuron" } else { "neuron or population" };
            return Err(Error::bad_setting(format!("there is no {noun} {name:?}"), suggest(name, known)));
        }
    }
    neurons.sort_unstable();
    neurons.dedup();
    Ok(neurons)
}

/// A Gelenbe net, and in order its neurons of these names. No names stand for all.
pub(crate) fn choose<'n>(
    instance: &'n Instance,
    names: &[String],
) -> Result<(&'n Network, Vec<usize>), Error> {
    let spikewalk_model::Network::Gelenbe(net) = &instance.network else {
        let remedy = Remedy::adjust("for the course of its frequencies, use `run` with", "at");
        return Err(Error::unsupported("an Eisman net has no potentials or spikes", remedy));
    };
    let neurons = neurons_named(instance, names)?;
    Ok((net, neurons))
}

/// A net with some of its neurons chosen.
pub(crate) struct Follower<'n> {
    pub(crate) net: &'n Network,
    /// The chosen neurons, in order and distinct.
    pub(crate) neurons: Vec<usize>,
    simulation: Simulation,
}

impl<'n> Follower<'n> {
    /// Chooses the neurons of these names, or all of them if there are no names.
    pub(crate) fn new(instance: &'n Instance, names: &[String]) -> Result<Self, Error> {
        let (net, neurons) = choose(instance, names)?;
        let simulation = Simulation::new(net, Some(Kind::Queue), Seed::new(0, 0))?;
        Ok(Self { net, neurons, simulation })
    }

    /// Runs one replica from time 0 to `end`, and shows `see` each change of a chosen neuron.
    pub(crate) fn follow(
        &self,
        generator: spikewalk_stats::Generator,
        end: f64,
        control: Control,
        see: &mut (dyn FnMut(Event) -> Result<(), Halt> + Send),
    ) -> Result<(), Halt> {
        let mut chosen = vec![false; self.net.neurons().len()];
        self.neurons.iter().for_each(|&neuron| chosen[neuron] = true);
        let (mut replica, mut outcome) = (Replica::start(&self.simulation, generator), Ok(()));
        // The stretches are only there to report progress.
        let stretches = (end * self.simulation.total_rate() / 1e6).clamp(1.0, 1000.0) as u32;
        for done in 0..stretches {
            let fraction = |done: u32| f64::from(done) / f64::from(stretches);
            (control.progress)(Progress::measuring(fraction(done), replica.effort().events));
            let mut observer = |event: &Event| {
                if chosen[event.neuron] && event.potential != event.before && outcome.is_ok() {
                    outcome = see(*event);
                }
                if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            };
            replica.observe_until(end * fraction(done + 1), &mut observer, control.interrupt)?;
            outcome.clone()?;
        }
        Ok(())
    }
}
