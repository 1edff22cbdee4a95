//! The engines against closed forms and published values, a module per behaviour.

mod steady;
mod support;
