//! Theory for Gelenbe's random neural network.
//!
//! ```
//! use spikewalk_analytic::gelenbe::product_form;
//! use spikewalk_model::{Names, gelenbe::{Link, Network, Neuron}};
//!
//! let neurons = vec![Neuron::new(2.0, 1.0, 0.3), Neuron::new(1.5, 0.4, 0.2)];
//! let links = [Link::new(0, 1, 0.4, 0.3), Link::new(1, 0, 0.2, 0.5)];
//! let state = product_form(&Network::new(Names::numbered("n", 2), neurons, links)?)?;
//! assert!((state.neurons[0].q - 0.43094548).abs() < 1e-8);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod closed;
mod exact;
mod gradient;
mod newton;
mod predict;
mod response;
#[cfg(test)]
mod tests;
mod tiles;
mod traffic;

pub use exact::{ExactLaw, MAX_STATES, exact_law, transient};
pub use gradient::{Gradient, Slopes};
pub use predict::{Forecast, Method, Prediction, predict};
pub use response::{NeuronState, Rates};
pub use traffic::{SteadyState, Traffic, product_form};
