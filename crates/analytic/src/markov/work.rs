//! The bound on the arithmetic of one prediction.

use crate::error::{Error, Resource};

/// The work allowed for one prediction: two or three seconds.
const LIMIT: u64 = 8_000_000_000;

/// The work that a prediction may still do. It counts multiplications and not seconds, so that every
/// machine gives the same answer. The unit is one multiplication in a dense loop; slower steps count for more.
#[derive(Debug)]
pub struct Work {
    left: u64,
    limit: u64,
}

impl Default for Work {
    fn default() -> Self {
        Self { left: LIMIT, limit: LIMIT }
    }
}

impl Work {
    /// The cost of one entry in the product of a sparse matrix and a vector.
    pub(crate) const SPARSE_ENTRY: usize = 4;
    /// The cost of listing one transition, sorting it into a chain and preparing to solve with it.
    pub(crate) const TRANSITION: usize = 400;

    /// The multiplications that are left.
    pub(crate) fn left(&self) -> usize {
        usize::try_from(self.left).unwrap_or(usize::MAX)
    }

    /// Pays for a step before it is taken. A step that cannot be paid for costs nothing.
    pub(crate) fn spend(&mut self, multiplications: usize) -> Result<(), Error> {
        self.left = self.left.checked_sub(multiplications as u64).ok_or_else(|| self.exhausted())?;
        Ok(())
    }

    pub(crate) fn exhausted(&self) -> Error {
        Error::TooLarge { limit: self.limit, resource: Resource::Multiplications }
    }

    /// Runs one of several tasks on two thirds of what is left, so that a hopeless task leaves some work
    /// for those after it.
    pub(crate) fn share<T>(&mut self, task: impl FnOnce(&mut Self) -> T) -> T {
        let limit = self.left / 3 * 2;
        let mut part = Self { left: limit, limit };
        let result = task(&mut part);
        self.left -= limit - part.left;
        result
    }
}
