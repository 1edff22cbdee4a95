//! The integration tests: one binary, with a module per behaviour.

mod algebra;
mod calibration;
mod command_line;
mod comparisons;
mod distributions;
mod docs;
mod eisman;
mod eisman_states;
mod exact_chain;
mod examples;
mod fit;
mod inputs;
mod learning;
mod models;
mod pooled;
mod processes;
mod published;
mod queues;
#[path = "../../benches/calibration/random/mod.rs"]
#[expect(dead_code, reason = "the benchmark uses the rest")]
mod random;
mod rare;
mod reference;
mod resuming;
mod run_control;
mod sensitivities;
mod splitting;
mod stored;
mod support;
mod sweeps;
mod theory;
mod traces;
#[path = "../../benches/calibration/trial.rs"]
mod trial;
mod verdicts;
