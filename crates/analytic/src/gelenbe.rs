//! Theory for Gelenbe's random neural network.
//!
//! [`predict`] gives each neuron the best theory that applies to it. There are four:
//!
//! - The *product form* solves the traffic equations (`traffic`, by way of `sweep`, `tiles` and `newton`), in
//!   which each neuron has the `response` of a queue with Poisson signals. `gradient` differentiates them.
//! - The *exact chain* (`chain`) lists every state of a few neurons. It serves where a capacity or a `closed`
//!   loop breaks the product form, where signals come in bursts, and for transients.
//! - A closed net without inhibition has the product form of `gordon_newell`.
//! - A single queue has a closed form: `birth_death` with exponential clocks, and `renewal` with others.
//!
//! [`MasterEquations`] approximate a transient that is beyond the chain.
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

mod birth_death;
mod chain;
mod closed;
mod forecast;
mod gordon_newell;
mod gradient;
mod groups;
mod intervals;
mod master;
mod newton;
mod open;
mod parts;
mod predict;
mod renewal;
mod request;
mod response;
mod stays;
mod sweep;
#[cfg(test)]
mod tests;
mod tiles;
mod traffic;
mod upstream;

pub use chain::{ExactLaw, exact_law, transient, transient_with};
pub use forecast::{Forecast, Mean, Method, Obstacle, Prediction};
pub use gradient::{Gradient, Slopes};
pub use master::MasterEquations;
pub use predict::{asymptotic_variance, predict, predict_with};
pub use request::Requests;
pub use response::{NeuronState, Rates};
pub use stays::{StayLaw, Stays, onward};
pub use traffic::{SteadyState, Traffic, product_form};
