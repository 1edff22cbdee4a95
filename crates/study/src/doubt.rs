//! Why a study's numbers or its verdict cannot be fully relied on.

use crate::{FrontEnd, Remedy};
use serde::Serialize;

/// The reason for a [`Doubt`], for a program to act on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DoubtKind {
    /// The intervals hold, but are wider than was asked for.
    Imprecise,
    /// An interrupt or a limit ended the run early.
    Stopped,
    /// The run was too short for its intervals to hold.
    Unsettled,
    /// The simulated net has no single steady state, however long it runs.
    NoSteadyState,
    /// The theory gives nothing that a simulation could confirm or refute.
    NothingPredicted,
    /// The simulation differs from the prediction in a way that the theory allows, such as by
    /// reaching another equilibrium.
    Excused,
}

impl DoubtKind {
    /// Whether a difference between theory and simulation still counts as evidence against the theory.
    pub fn allows_tests(self) -> bool {
        match self {
            Self::Imprecise | Self::Stopped => true,
            Self::Unsettled | Self::NoSteadyState | Self::NothingPredicted | Self::Excused => false,
        }
    }
}

/// One reason why a study cannot say "agree".
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Doubt {
    /// What kind of reason it is.
    pub kind: DoubtKind,
    /// The reason, in words.
    pub cause: String,
    /// What would remove it; `None` if no setting can.
    pub remedy: Option<Remedy>,
}

impl Doubt {
    pub(crate) fn new(kind: DoubtKind, cause: impl Into<String>, remedy: Option<Remedy>) -> Self {
        Self { kind, cause: cause.into(), remedy }
    }

    /// The cause and the remedy, with options spelt as a front end spells them.
    pub fn worded(&self, front_end: FrontEnd) -> String {
        match &self.remedy {
            Some(remedy) => format!("{}; {}", self.cause, remedy.worded(front_end)),
            None => self.cause.clone(),
        }
    }
}
