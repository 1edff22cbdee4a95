//! What splitting needs of a model.

use crate::{Generator, Halt, Interrupt};

/// The most numbers, besides the level, that describe a state.
pub const COORDINATES: usize = 10;

/// What splitting sees of a state.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Position {
    /// The number of units whose tail is wanted.
    pub level: usize,
    /// Other counts, which may foretell a rise of the level. Those that are not needed stay at 0.
    pub coordinates: [f32; COORDINATES],
}

/// One event of a path, with its immediate effects.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    /// The model time since the event before.
    pub elapsed: f64,
    /// The units that came to raise the level.
    pub arrived: u64,
    /// Those of them that found no room.
    pub lost: u64,
}

/// One realization of a model, which can be stopped at any event and copied.
pub trait Path: Send + Sized {
    /// Where it is now.
    fn position(&self) -> &Position;

    /// Takes over the past of `other`, with a future that comes from its own random stream.
    fn become_fork_of(&mut self, other: &Self);

    /// A fork with a random stream of its own.
    #[must_use]
    fn fork(&self, generator: Generator) -> Self;

    /// About how many steps take as long as a fork does.
    fn fork_cost(&self) -> u64;

    /// Shows `goes_on` each step and the position after it, until that returns `false`. Returns whether it
    /// did; otherwise nothing will ever happen again.
    ///
    /// # Errors
    /// The reason for stopping short.
    fn follow(
        &mut self,
        goes_on: impl FnMut(Step, &Position) -> bool,
        interrupt: &Interrupt,
    ) -> Result<bool, Halt>;
}
