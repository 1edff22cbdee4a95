//! Real algebraic numbers: an irreducible polynomial, and an interval that holds one of its roots.

use super::budget::{Budget, Refusal};
use super::polynomial::Polynomial;
use dashu_int::ops::{Abs, BitTest, UnsignedAbs};
use dashu_int::{IBig, Sign, UBig};
use dashu_ratio::RBig;

/// The relative accuracy of an approximation, in bits.
const ACCURACY: usize = 64;

/// The fraction with the smallest denominator that rounds to this finite float. It is what a user most likely
/// meant: 1/10 for 0.1, and 2/3 for `2/3`.
pub fn simplest(value: f64) -> RBig {
    let exact =
        if value.fract() == 0.0 { RBig::try_from(value).ok() } else { RBig::simplest_from_f64(value) };
    exact.unwrap_or_default()
}

/// An exact real number, 0 or above.
#[derive(Debug, Clone)]
pub struct Real {
    minimal: Polynomial,
    /// An isolating interval. For a rational number both ends equal it; otherwise neither end is a root.
    low: RBig,
    high: RBig,
}

impl Real {
    pub(super) fn rational(value: RBig) -> Self {
        let minimal = &Polynomial::whole([0, 1]) - &Polynomial::constant(value.clone());
        Self { minimal, low: value.clone(), high: value }
    }

    /// The distinct non-negative roots of a polynomial other than 0, in no order.
    ///
    /// # Errors
    /// [`Refusal::Work`] if the budget ends.
    pub fn roots(polynomial: &Polynomial, budget: &Budget) -> Result<Vec<Self>, Refusal> {
        let isolated = polynomial.factors(budget)?.into_iter().map(|factor| Self::isolate(&factor, budget));
        Ok(isolated.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// The non-negative roots of a monic irreducible polynomial, by Descartes' rule and bisection.
    pub(super) fn isolate(minimal: &Polynomial, budget: &Budget) -> Result<Vec<Self>, Refusal> {
        if minimal.degree() == 1 {
            let root = -minimal.coefficient(0);
            return Ok(Vec::from_iter((root >= RBig::ZERO).then(|| Self::rational(root))));
        }
        let (whole, degree) = (minimal.primitive(), minimal.degree());
        let bits = |power: usize| whole.numerators()[power].bit_len();
        let root_bits = |power| (bits(power) + 2).saturating_sub(bits(degree)).div_ceil(degree - power);
        let bound = UBig::ONE << ((0..degree).map(root_bits).fold(0, usize::max) + 1);
        let (mut roots, mut pending) = (Vec::new(), vec![(RBig::ZERO, RBig::from(bound))]);
        while let Some((low, high)) = pending.pop() {
            let top = Polynomial::whole([low.numerator().clone(), high.numerator().clone()]);
            let bottom = Polynomial::whole([low.denominator().clone(), high.denominator().clone()]);
            let moved = whole.at_fraction(&top, &bottom);
            budget.spend(64 * degree * degree * (moved.words() + 8))?;
            let signs: Vec<_> = moved.numerators().iter().filter(|c| !c.is_zero()).map(IBig::sign).collect();
            match signs.windows(2).filter(|pair| pair[0] != pair[1]).count() {
                0 => {}
                1 => roots.push(Self { minimal: minimal.clone(), low, high }),
                _ => {
                    let middle = (&low + &high) / UBig::from(2u8);
                    pending.extend([(middle.clone(), high), (low, middle)]);
                }
            }
        }
        Ok(roots)
    }

    /// The monic polynomial of least degree that has this root.
    pub fn minimal(&self) -> &Polynomial {
        &self.minimal
    }

    /// An interval that holds no other root of the minimal polynomial.
    pub(super) fn interval(&self) -> (&RBig, &RBig) {
        (&self.low, &self.high)
    }

    /// The nearest float, or the one next to it.
    ///
    /// # Errors
    /// [`Refusal::Work`] if the budget ends.
    pub fn to_f64(&mut self, budget: &Budget) -> Result<f64, Refusal> {
        Ok(self.approximate(&Polynomial::whole([0, 1]), budget)?.to_f64().value())
    }

    /// Whether this number is above a rational one.
    ///
    /// # Errors
    /// [`Refusal::Work`] if the budget ends.
    pub fn exceeds(&mut self, value: RBig, budget: &Budget) -> Result<bool, Refusal> {
        self.is_between(&Polynomial::whole([0, 1]), value, &self.high + RBig::ONE, budget)
    }

    /// Whether the polynomial `element`, evaluated at this number, equals `root`. That value must be known to
    /// be some root of `root`'s minimal polynomial.
    pub(super) fn gives(
        &mut self,
        element: &Polynomial,
        root: &Self,
        budget: &Budget,
    ) -> Result<bool, Refusal> {
        Ok(root.low == root.high || self.is_between(element, root.low.clone(), root.high.clone(), budget)?)
    }

    /// Whether `element` at this number lies strictly between two others.
    pub(super) fn is_between(
        &mut self,
        element: &Polynomial,
        low: RBig,
        high: RBig,
        budget: &Budget,
    ) -> Result<bool, Refusal> {
        Ok(self.approximate(&(element - &Polynomial::constant(low)), budget)? > RBig::ZERO
            && self.approximate(&(element - &Polynomial::constant(high)), budget)? < RBig::ZERO)
    }

    /// A polynomial's value at this number, to [`ACCURACY`] bits, and so with the right sign.
    pub(super) fn approximate(&mut self, element: &Polynomial, budget: &Budget) -> Result<RBig, Refusal> {
        let element = element.div_rem(&self.minimal).1;
        if element.degree() == 0 {
            return Ok(element.coefficient(0));
        }
        let slopes = element.derivative().coefficients().rev().map(Abs::abs).collect::<Vec<_>>();
        let ceiling = RBig::from(self.high.ceil());
        let steepest = slopes.iter().fold(RBig::ZERO, |sum, slope| sum * &ceiling + slope.ceil());
        let mut gain = ACCURACY;
        loop {
            let value = self.rounded_value(&element, &self.low, budget)?;
            if &steepest * (&self.high - &self.low) * (UBig::ONE << ACCURACY) < value.clone().abs() {
                return Ok(value);
            }
            self.narrow(gain, budget)?;
            gain *= 2;
        }
    }

    /// A polynomial's value at `x`, rounded to a little more than the precision of `x` so that the numbers
    /// stay short.
    fn rounded_value(&self, polynomial: &Polynomial, x: &RBig, budget: &Budget) -> Result<RBig, Refusal> {
        let (top, bottom) = polynomial.value(x);
        let length = x.denominator().bit_len() / 64 + 2;
        budget
            .spend((polynomial.degree() + 8) * (bottom.bit_len() / 64 + 8) * (length + polynomial.words()))?;
        let shift = (bottom.bit_len() + 64 * length).saturating_sub(top.bit_len());
        Ok(RBig::from_parts((top << shift) / bottom, UBig::ONE << shift))
    }

    /// Shrinks the interval by a factor of at least 2^`bits`, by Abbott's quadratic interval refinement. The
    /// secant predicts which of many equal cells holds the root. If it is right, the number of cells is
    /// squared for the next step; if not, the method falls back towards bisection.
    fn narrow(&mut self, mut bits: usize, budget: &Budget) -> Result<(), Refusal> {
        let mut step = (self.high.denominator().max(self.low.denominator()).bit_len() / 2).max(1);
        while bits > 0 {
            step = step.min(bits);
            let at = |x: &RBig| self.rounded_value(&self.minimal, x, budget);
            let (left, right, cells) = (at(&self.low)?, at(&self.high)?, UBig::ONE << step);
            let width = (&self.high - &self.low) / &cells;
            let cell = match step {
                1 => u8::from(at(&(&self.low + &width))?.sign() == left.sign()).into(),
                _ => (&left / (&left - right) * cells).floor().unsigned_abs(),
            };
            let low = &self.low + &width * cell;
            let high = &low + width;
            if at(&low)?.sign() * at(&high)?.sign() == Sign::Negative {
                (self.low, self.high, bits, step) = (low, high, bits - step, 2 * step);
            } else {
                step /= 2;
            }
        }
        Ok(())
    }
}
