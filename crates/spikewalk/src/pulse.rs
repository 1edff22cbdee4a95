//! One run of an Eisman net, driven by hand.
//!
//! A [`Replica`] can be run to a time or stepped, read, changed and copied, just as
//! [that of a Gelenbe net](crate::engine) can. Neurons are numbered in the order of the net's
//! [`names`](crate::model::eisman::Network::names). The net needs a fixed memory, since that sets its pace.
//!
//! ```
//! use spikewalk::Interrupt;
//! use spikewalk::model::eisman::{Input, Memory, Sketch};
//! use spikewalk::pulse::{Event, Replica, Simulation};
//! use std::ops::ControlFlow::{Break, Continue};
//!
//! // One neuron that repeats its input, and remembers its last 10 outputs.
//! let relay = |frequency: f64| {
//!     let mut net = Sketch::default();
//!     let input = net.input(Input::Frequency(frequency));
//!     net.neuron(1, &[(input, 1)]);
//!     net.parts.memory = Memory::Fixed(10);
//!     net.finish()
//! };
//! let (mut replica, interrupt) = (Replica::new(&relay(0.0)?, 1)?, Interrupt::new());
//! replica.run_for(1000.0, &interrupt)?;
//! assert_eq!(replica.ones(), [0]);
//! assert!(!replica.step()?[0].pulse);
//!
//! // Switch the input on, and watch the pulses until the memory is full of ones.
//! replica.switch_to(&Simulation::new(&relay(1.0)?)?)?;
//! let mut until_full = |event: &Event| if event.level == 1.0 { Break(()) } else { Continue(()) };
//! replica.observe_until(f64::INFINITY, &mut until_full, &interrupt)?;
//! assert_eq!(replica.ones(), [10]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use spikewalk_pulse::{Error, Event, Observer, Replica, Simulation};
pub use spikewalk_stats::{Effort, Generator, Halt, Seed};
pub use spikewalk_study::pulse_simulation as prepare;
