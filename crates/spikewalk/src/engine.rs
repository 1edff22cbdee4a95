//! One run of a Gelenbe net, driven by hand.
//!
//! A [`Replica`] can be run to a time or stepped, read, changed and copied. Neurons are numbered in the
//! order of the net's [`names`](crate::model::gelenbe::Network::names).
//!
//! ```
//! use spikewalk::Interrupt;
//! use spikewalk::engine::{Kind, Replica, Seed, Simulation};
//! use spikewalk::model::{Names, gelenbe::{Link, Network, Neuron}};
//!
//! // The first neuron passes every unit to the second, which keeps it.
//! let build = |input: f64| {
//!     let neurons = vec![Neuron::new(2.0, input, 0.0), Neuron::new(0.0, 0.0, 0.0)];
//!     Network::new(Names::numbered("n", 2), neurons, [Link::new(0, 1, 1.0, 0.0)])
//! };
//! let (mut replica, interrupt) = (Replica::new(&build(0.0)?, 1)?, Interrupt::new());
//! replica.inject(0, 3);
//! replica.run_for(100.0, &interrupt)?;
//! assert_eq!(replica.potentials(), [0, 3]);
//!
//! // Switch the input on. A clone then has the same future, and a fork has one of its own.
//! replica.switch_to(&Simulation::new(&build(1.0)?, Some(Kind::Queue), Seed::new(1, 0))?)?;
//! let (mut clone, mut fork) = (replica.clone(), replica.fork(Seed::new(2, 0).stream(0)));
//! let next = replica.step()?;
//! assert_eq!(clone.step()?, next);
//! assert_ne!(fork.step()?, next);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! An [`Observer`] is shown every [`Event`], and can stop the run. This one waits for a potential of 5:
//!
//! ```
//! use spikewalk::Interrupt;
//! use spikewalk::engine::{Event, Replica};
//! use spikewalk::model::{Names, gelenbe::{Network, Neuron}};
//! use std::ops::ControlFlow::{Break, Continue};
//!
//! let net = Network::new(Names::numbered("n", 1), vec![Neuron::new(2.0, 1.0, 0.0)], [])?;
//! let mut replica = Replica::new(&net, 1)?;
//! let mut until_five = |event: &Event| if event.potential == 5 { Break(()) } else { Continue(()) };
//! replica.observe_until(f64::INFINITY, &mut until_five, &Interrupt::new())?;
//! assert_eq!(replica.potentials(), [5]);
//! println!("first reached at time {}", replica.time());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use spikewalk_engine::{
    Cause, Error, Event, FlightId, Kind, Observer, Origin, Replica, Simulation, Spike,
};
pub use spikewalk_stats::{Effort, Generator, Halt, Seed};
