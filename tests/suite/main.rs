//! The integration tests: one binary, with a module per behaviour.

mod docs;
mod examples;
mod fit;
mod resuming;
mod support;
mod sweeps;
