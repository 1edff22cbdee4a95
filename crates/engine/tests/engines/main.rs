//! The engines against closed forms and published values, a module per behaviour.

mod choice;
mod extremes;
mod steady;
mod support;
mod timing;
