//! Gelenbe's random neural network, with the G-network signals and general timing.
//!
//! Everything downstream works with the magnitude of a potential: a signal *raises* or *lowers* it.
//! Polarity is folded into those two effects once, when the network is built.
//!
//! ```
//! use spikewalk_model::{Names, gelenbe::{Link, Network, Neuron}};
//!
//! let neurons = vec![Neuron::new(2.0, 1.0, 0.3), Neuron::new(1.5, 0.4, 0.2)];
//! let links = [Link::new(0, 1, 0.4, 0.3), Link::new(1, 0, 0.2, 0.5)];
//! let net = Network::new(Names::numbered("n", 2), neurons, links)?;
//! assert!((net.departure(0) - 0.3).abs() < 1e-15);
//! # Ok::<(), spikewalk_model::Fault>(())
//! ```

mod extension;
mod network;
mod neuron;
mod timing;

pub use extension::{Extension, Extensions};
pub use network::{Effect, Link, Network, Synapse};
pub use neuron::{Batch, Features, MAX_RATE, MIN_RATE, Neuron, Polarity, Trigger};
pub use timing::{Delay, Schedule, Shape, Timing};
