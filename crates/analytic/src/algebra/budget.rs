//! The limits of exact algebra, whose cost is exponential at worst.

use super::polynomial::Polynomial;
use std::cell::Cell;

/// The most neurons that may feed the one in question, itself included.
pub const MAX_NEURONS: usize = 5000;
/// The most unknowns in one section: the neurons that must be cut to open its loops.
pub const MAX_UNKNOWNS: usize = 8;
/// The highest degree over the rationals of the equations of a section and those before it.
pub const MAX_DEGREE: usize = 64;
/// The most monomials in the numerator or the denominator of a symbolic polynomial's coefficient.
pub const MAX_MONOMIALS: usize = 1000;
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
    #[error("the exact arithmetic would take too long")]
    Work,
    /// The weights into some neuron have too many distinct sums for the paper's equation (1) to be expanded.
    #[error("the weights have more than {MAX_SUMS} distinct partial sums")]
    Sums,
    /// See [`MAX_MONOMIALS`].
    #[error("a coefficient may have more than {MAX_MONOMIALS} terms")]
    Monomials,
    /// An equilibrium could not be told from the others as the inputs changed.
    #[error("its equilibria lie too close together to be followed as the inputs change")]
    Tracking,
}

/// The work that may still be spent on one question. It counts arithmetic operations instead of time, so
/// every machine gives up at the same point.
#[derive(Debug)]
pub struct Budget(Cell<usize>);

impl Default for Budget {
    fn default() -> Self {
        Self(Cell::new(WORK))
    }
}

impl Budget {
    /// This many times the default.
    pub fn times(count: usize) -> Self {
        Self(Cell::new(count.saturating_mul(WORK)))
    }

    /// Subtracts `work` from the budget. Once this has failed, every later call fails too.
    pub fn spend(&self, work: usize) -> Result<(), Refusal> {
        self.0.set(self.0.get().saturating_sub(work));
        if self.0.get() == 0 { Err(Refusal::Work) } else { Ok(()) }
    }

    /// Charges for computing `result` with `passes` multiplications per coefficient and for reducing it to
    /// lowest terms, and then returns it.
    pub(super) fn pay(&self, result: Polynomial, passes: usize) -> Result<Polynomial, Refusal> {
        let each = (result.words() + 8).pow(2);
        let products = each.saturating_mul((result.degree() + 1) * (passes + 2) + 8);
        self.spend(products.saturating_add(3000 * result.words())).map(|()| result)
    }
}
