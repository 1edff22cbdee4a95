//! Random nets with a known truth, in families, and how often `validate` is right about them.
//!
//! A family is a function from random numbers to a [`Case`]. To add one, write that function and list it
//! in the `FAMILIES` of its file. The benchmark and the tests then both run it.

mod case;
mod chain;
mod draft;
mod eisman;
mod hard;
mod ordinary;
mod queues;
mod score;
pub(crate) mod tails;

pub(crate) use score::Score;

use case::Case;
use rand::RngExt;
use rayon::prelude::*;
use spikewalk_stats::{Generator, Seed};
use std::ops::Range;

/// What a user may expect of a family's runs. In every kind, the intervals that are not marked must hold
/// and a true theory must not be called "disagree".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Nearly every net gets a verdict, and the intervals are no wider than they need to be.
    Ordinary,
    /// The net looks settled long before it is. The default budget is enough, so most get a verdict.
    Hard,
    /// No verdict is owed: the time or the budget may be too little, or the net has no single steady state.
    Undecided,
}

impl Kind {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Ordinary => "ordinary",
            Self::Hard => "hard",
            Self::Undecided => "undecided",
        }
    }
}

/// One kind of random net.
pub(crate) struct Family {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    draw: fn(&mut Generator) -> Case,
}

/// Every family.
pub(crate) fn families() -> impl Iterator<Item = &'static Family> {
    [ordinary::FAMILIES, queues::FAMILIES, hard::FAMILIES, eisman::FAMILIES].into_iter().flatten()
}

impl Family {
    const fn new(name: &'static str, kind: Kind, draw: fn(&mut Generator) -> Case) -> Self {
        Self { name, kind, draw }
    }

    /// The net of one seed. It depends on the family's name and not on its place in the list, so a new
    /// family changes no other's nets.
    pub(crate) fn case(&self, seed: u64) -> Case {
        let name =
            self.name.bytes().fold(0_u64, |hash, byte| hash.wrapping_mul(257).wrapping_add(byte.into()));
        let random = &mut Seed::new(seed, name).stream(0);
        let case = (self.draw)(random);
        case.setting("seed", random.random::<u32>())
    }

    /// Validates the net of each seed once.
    pub(crate) fn score(&self, seeds: Range<u64>) -> Score {
        let trial = |seed| score::Trial::of(format!("{} {seed}", self.name), &self.case(seed));
        Score { trials: seeds.into_par_iter().map(trial).collect() }
    }
}

/// A number whose logarithm is uniform, so that each power of ten in the range is as likely as any other.
fn log_uniform(random: &mut Generator, range: Range<f64>) -> f64 {
    random.random_range(range.start.ln()..range.end.ln()).exp()
}
