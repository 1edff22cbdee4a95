//! Everything that happens at a known time: firing intervals, outside streams and spikes in flight.
//!
//! [`Clocks`] holds the read-only tables of a net, and a [`World`] is the state of one replica, with
//! the agenda of its pending events.

mod agenda;
mod calendar;
mod carry;
mod clock;
mod clocks;
mod firing;
mod law;
mod pool;
mod route;
mod services;
mod stations;
mod streams;
mod timebase;
mod tournament;
mod upkeep;
mod world;

pub(crate) use agenda::First;
pub(crate) use calendar::Pending;
pub(crate) use clock::Clock;
pub(crate) use clocks::Clocks;
pub(crate) use law::Law;
pub(crate) use route::Route;
pub(crate) use timebase::Timebase;
pub(crate) use tournament::Tournament;
pub(crate) use world::{FIRST_FLIGHT, World};
