//! Exact simulation of Gelenbe's random neural networks.
//!
//! A [`Simulation`] holds the read-only tables of one net for one engine, and hands out replicas.
//! Every [`Kind`] of engine draws from the same law, so they differ only in
//! speed. A [`Replica`] can be run by hand, with an [`Observer`] of its [`Event`]s. For the
//! statistics a simulation has numbered channels: [`Probes`] says which holds which quantity, and an
//! [`Instrument`] adds more. [`Coupled`] runs two nets on common random numbers.
//!
//! ```
//! use spikewalk_engine::Simulation;
//! use spikewalk_model::{Names, gelenbe::{Network, Neuron}};
//! use spikewalk_stats::{Interrupt, Seed, Simulator, Tally};
//!
//! // One neuron that is excited half as often as it can fire.
//! let net = Network::new(Names::numbered("n", 1), vec![Neuron::new(2.0, 1.0, 0.0)], [])?;
//! let seed = Seed::new(1, 0);
//! let simulation = Simulation::new(&net, None, seed)?;
//! let mut tally = Tally::new(simulation.layout());
//! simulation.replica(seed.stream(0)).advance(1e5, &mut tally, &Interrupt::new())?;
//! assert!((tally.means[simulation.probes().excited(0)] - 0.5).abs() < 0.02);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod alias;
mod audience;
mod averages;
mod choice;
mod climber;
mod coupled;
mod episodes;
mod event;
mod lanes;
mod measured;
mod memory;
mod outside;
mod probes;
mod process;
mod queue;
mod replica;
mod rules;
mod signal;
mod simulation;
mod snapshots;
mod tables;
#[cfg(test)]
mod tests;
mod timed;
mod timeline;
mod uniform;
mod vectors;
mod work;

pub use coupled::Coupled;
pub use event::{Cause, Event, FlightId, Observer, Origin, Spike};
pub use measured::{Instrument, Instrumented, Recorder};
pub use probes::Probes;
pub use replica::Replica;
pub use simulation::{Error, Kind, Setup, Simulation};
