//! The engines against closed forms and published values, a module per behaviour.

mod choice;
mod extremes;
mod observers;
mod queueing;
mod replicas;
mod steady;
mod support;
mod ties;
mod timing;
