//! Gelenbe's random neural network, with the G-network signals and general timing.
//!
//! The simulators and the theory work with the magnitude of a potential, which a signal *raises* or *lowers*.
//! A signal raises it if the signal's sign is the neuron's polarity. That is worked out once, when the
//! network is built.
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
mod features;
mod group;
mod limits;
mod network;
mod neuron;
mod notes;
mod rates;
mod timing;

pub use extension::{Extension, Extensions};
pub use features::{Batch, Features, Removes, Servers, Trigger};
pub use group::Group;
pub use limits::{MAX_RATE, MIN_RATE, ROUNDING_TOLERANCE};
pub use network::{Effect, Link, Network, Synapse};
pub use neuron::{Neuron, Polarity};
pub use rates::{Phase, Schedule, Sine, Switching};
pub use timing::{Delay, Shape, Timing};
