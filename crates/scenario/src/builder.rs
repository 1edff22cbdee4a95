//! Builds a net in Rust code, with a typed handle for each neuron in place of its name.

mod draft;
mod eisman;
mod gelenbe;

pub use draft::Mean;
pub use eisman::{AxonSource, EismanBuilder, EismanId, InputId};
pub use gelenbe::{GelenbeBuilder, GelenbeId, NewSynapse};
