//! The limits of exact algebra, whose cost is exponential at worst.

use super::Polynomial;
use std::cell::Cell;

/// The most neurons that may feed the one in question, itself included.
pub const MAX_NEURONS: usize = 5000;
/// The most unknowns in one section: the neurons that must be cut to open its loops.
pub const MAX_UNKNOWNS: usize = 8;
/// The highest degree over the rationals of the equations of a section and those before it.
pub const MAX_DEGREE: usize = 64;
/// The most partial sums in equation (1), over all the units.
pub(super) const MAX_SUMS: usize = 250_000;
/// The work allowed, in products of machine words: a fraction of a second.
const WORK: usize = 1_500_000_000;

/// Why there is no exact answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// See [`MAX_NEURONS`].
    #[error("more than {MAX_NEURONS} neurons feed this one")]
    Neurons,
    /// See [`MAX_UNKNOWNS`].
    #[error("a section needs more than {MAX_UNKNOWNS} unknowns to open its loops")]
    Unknowns,
    /// See [`MAX_DEGREE`].
    #[error("the equations have a degree above {MAX_DEGREE}")]
    Degree,
    /// The [`Budget`] ended.
    #[error("the exact numbers grow too long")]
    Work,
    /// The convolutions of equation (1) are too wide.
    #[error("the weights have more than {MAX_SUMS} distinct partial sums")]
    Sums,
}

/// The work left for one question. It counts arithmetic and not time, so every machine stops alike.
#[derive(Debug)]
pub struct Budget(Cell<usize>);

impl Default for Budget {
    fn default() -> Self {
        Self(Cell::new(WORK))
    }
}

impl Budget {
    /// Takes `work` away. Once this has failed, it always fails.
    ///
    /// # Errors
    /// [`Refusal::Work`] if nothing is left.
    pub fn spend(&self, work: usize) -> Result<(), Refusal> {
        self.0.set(self.0.get().saturating_sub(work));
        if self.0.get() == 0 { Err(Refusal::Work) } else { Ok(()) }
    }

    /// Pays for a result that took `passes` products per coefficient, and a reduction to lowest terms.
    pub(super) fn pay(&self, result: Polynomial, passes: usize) -> Result<Polynomial, Refusal> {
        let each = (result.words() + 8).pow(2);
        let products = each.saturating_mul((result.degree() + 1) * (passes + 2) + 8);
        self.spend(products.saturating_add(3000 * result.words())).map(|()| result)
    }
}
