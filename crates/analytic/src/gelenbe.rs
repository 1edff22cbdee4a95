//! Theory for Gelenbe's random neural network.
//!
//! [`predict`] gives each neuron the best theory that applies to it. There are two main ones:
//!
//! - The *product form* solves the traffic equations (`traffic`, by way of `sweep`, `tiles` and `newton`), in
//!   which each neuron has the `response` of a queue with Poisson signals. `gradient` differentiates them.
//! - The *exact chain* (`chain`) lists every state of a few neurons. It serves where a capacity or a `closed`
//!   loop breaks the product form, and for transients.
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

mod chain;
mod closed;
mod finite_queue;
mod forecast;
mod gradient;
mod newton;
mod open;
mod predict;
mod response;
mod stays;
mod sweep;
#[cfg(test)]
mod tests;
mod tiles;
mod traffic;
mod upstream;

pub use chain::{ExactLaw, exact_law, transient};
pub use forecast::{Forecast, Mean, Method, Obstacle, Prediction};
pub use gradient::{Gradient, Slopes};
pub use predict::{asymptotic_variance, predict};
pub use response::{NeuronState, Rates};
pub use stays::{StayLaw, Stays, onward};
pub use traffic::{SteadyState, Traffic, product_form};
