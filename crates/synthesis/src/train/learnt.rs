//! What a trainer is given, and what it hands back.

use super::{
    options::Options,
    score::{Answer, Rows},
};
use spikewalk_scenario::Document;

/// It is often told the share of the work that is done, and stops the work by returning `false`.
pub(super) type Watch<'a> = &'a (dyn Fn(f64) -> bool + Sync);

/// One job of training.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    /// In random order, so that any part of them is a random sample.
    pub(super) training: Rows<'a>,
    /// The rows that are only to be answered. Nothing may be chosen by them.
    pub(super) held_out: Rows<'a>,
    pub(super) options: &'a Options,
    pub(super) watch: Watch<'a>,
}

/// A trained net, with its answers.
pub(super) struct Learnt {
    pub(super) document: Document,
    /// One for each of the job's training rows.
    pub(super) training: Vec<Answer>,
    /// One for each of its held-out rows.
    pub(super) held_out: Vec<Answer>,
    pub(super) neurons: usize,
    pub(super) weights: usize,
    pub(super) starts: usize,
    /// The loss after each iteration from the start that was kept.
    pub(super) history: Vec<f64>,
}
