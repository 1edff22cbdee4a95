//! Polynomials in one variable with exact rational coefficients.

use dashu_int::ops::{BitTest, Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};

/// A polynomial over the rationals.
///
/// The coefficients share one denominator, so an operation reduces to lowest terms only once.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Polynomial {
    /// From the constant upward, with no zero at the end.
    numerators: Vec<IBig>,
    denominator: UBig,
}

impl Polynomial {
    /// The polynomial 0.
    pub const ZERO: Self = Self { numerators: Vec::new(), denominator: UBig::ONE };

    /// From whole coefficients, the constant first.
    pub fn whole(coefficients: impl IntoIterator<Item = impl Into<IBig>>) -> Self {
        Self::reduced(coefficients.into_iter().map(Into::into).collect(), UBig::ONE)
    }

    /// The polynomial of this constant value.
    pub fn constant(value: RBig) -> Self {
        let (numerator, denominator) = value.into_parts();
        Self::reduced(vec![numerator], denominator)
    }

    /// From its coefficients, the constant first.
    pub fn from_coefficients(coefficients: impl IntoIterator<Item = RBig>) -> Self {
        let terms =
            coefficients.into_iter().enumerate().map(|(power, value)| Self::constant(value).shifted(power));
        terms.fold(Self::ZERO, |sum, term| &sum + &term)
    }

    fn reduced(mut numerators: Vec<IBig>, mut denominator: UBig) -> Self {
        while numerators.pop_if(|last| last.is_zero()).is_some() {}
        let common = common_factor(&numerators, denominator.clone());
        if !common.is_one() {
            numerators.iter_mut().for_each(|numerator| *numerator /= &common);
            denominator /= common;
        }
        Self { numerators, denominator }
    }

    /// Whether this is the polynomial 0.
    pub fn is_zero(&self) -> bool {
        self.numerators.is_empty()
    }

    /// The highest power; 0 for every constant.
    pub fn degree(&self) -> usize {
        self.numerators.len().saturating_sub(1)
    }

    /// The coefficient of a power.
    pub fn coefficient(&self, power: usize) -> RBig {
        let numerator = self.numerators.get(power).cloned().unwrap_or_default();
        RBig::from_parts(numerator, self.denominator.clone())
    }

    /// The coefficients, the constant first.
    pub fn coefficients(&self) -> impl DoubleEndedIterator<Item = RBig> + ExactSizeIterator {
        (0..self.numerators.len()).map(|power| self.coefficient(power))
    }

    /// The length of its longest number, in machine words.
    pub fn words(&self) -> usize {
        self.numerators.iter().map(BitTest::bit_len).fold(self.denominator.bit_len(), usize::max) / 64 + 1
    }

    pub(super) fn leading(&self) -> RBig {
        self.coefficient(self.degree())
    }

    /// The coefficients times their common denominator.
    pub(super) fn numerators(&self) -> &[IBig] {
        &self.numerators
    }

    /// The positive multiple whose coefficients are whole and share no factor. This must not be 0.
    pub(super) fn primitive(&self) -> Self {
        Self::reduced(self.numerators.clone(), common_factor(&self.numerators, UBig::ZERO))
    }

    /// The multiple whose leading coefficient is 1, or else 0.
    pub(super) fn monic(&self) -> Self {
        let Some(lead) = self.numerators.last() else { return Self::ZERO };
        let numerators = self.numerators.iter().map(|numerator| numerator * lead.signum());
        Self::reduced(numerators.collect(), lead.unsigned_abs())
    }

    /// This times a number.
    pub fn scaled(&self, factor: &RBig) -> Self {
        let numerators = self.numerators.iter().map(|numerator| numerator * factor.numerator());
        Self::reduced(numerators.collect(), &self.denominator * factor.denominator())
    }

    /// This times a power of the variable.
    pub fn shifted(&self, power: usize) -> Self {
        let zeros = std::iter::repeat_n(IBig::ZERO, if self.is_zero() { 0 } else { power });
        let numerators = zeros.chain(self.numerators.iter().cloned()).collect();
        Self { numerators, denominator: self.denominator.clone() }
    }

    pub(super) fn derivative(&self) -> Self {
        let terms = self.numerators.iter().enumerate().skip(1).map(|(power, numerator)| numerator * power);
        Self::reduced(terms.collect(), self.denominator.clone())
    }

    /// The value at `x` as a numerator and a denominator, which may share a factor.
    pub(super) fn value(&self, x: &RBig) -> (IBig, UBig) {
        let (mut terms, mut scale) = (self.numerators.iter().rev(), UBig::ONE);
        let mut sum = terms.next().cloned().unwrap_or_default();
        for numerator in terms {
            scale *= x.denominator();
            sum = sum * x.numerator() + numerator * &scale;
        }
        (sum, scale * &self.denominator)
    }

    /// p(`top`/`bottom`)·`bottom`ⁿ, for this polynomial p of degree n.
    pub fn at_fraction(&self, top: &Self, bottom: &Self) -> Self {
        let (mut sum, mut scale) = (Self::ZERO, Self::whole([1]));
        for coefficient in self.coefficients().rev() {
            sum = &(&sum * top) + &scale.scaled(&coefficient);
            scale = &scale * bottom;
        }
        sum
    }

    /// p(x + `offset`), for this polynomial p.
    pub(super) fn translated(&self, offset: &RBig) -> Self {
        self.at_fraction(&Self::from_coefficients([offset.clone(), RBig::ONE]), &Self::whole([1]))
    }

    /// The quotient and the remainder. The divisor must not be 0.
    pub(super) fn div_rem(&self, divisor: &Self) -> (Self, Self) {
        let Some(extra) = self.numerators.len().checked_sub(divisor.numerators.len()) else {
            return (Self::ZERO, self.clone());
        };
        // With this factor every step of the long division is exact in whole numbers.
        let lead = &divisor.numerators[divisor.degree()];
        let factor = lead.unsigned_abs().pow(extra + 1);
        let mut rest: Vec<_> = self.numerators.iter().map(|numerator| numerator * &factor).collect();
        let mut quotient = vec![IBig::ZERO; extra + 1];
        for power in (0..=extra).rev() {
            let step = &rest[power + divisor.degree()] / lead;
            rest[power..].iter_mut().zip(&divisor.numerators).for_each(|(rest, term)| *rest -= term * &step);
            quotient[power] = step * &divisor.denominator;
        }
        let denominator = factor * &self.denominator;
        (Self::reduced(quotient, denominator.clone()), Self::reduced(rest, denominator))
    }
}

/// The greatest common divisor of `start` and the numbers.
fn common_factor(numbers: &[IBig], start: UBig) -> UBig {
    let nonzero = numbers.iter().rev().filter(|number| !number.is_zero());
    nonzero.fold(start, |common, number| if common.is_one() { common } else { common.gcd(number) })
}

/// The product of two lists of coefficients.
pub(super) fn convolve(left: &[IBig], right: &[IBig]) -> Vec<IBig> {
    let mut product = vec![IBig::ZERO; (left.len() + right.len()).saturating_sub(1)];
    for (power, a) in left.iter().enumerate() {
        product[power..].iter_mut().zip(right).for_each(|(sum, b)| *sum += a * b);
    }
    product
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: Self) -> Polynomial {
        let common = (&self.denominator).gcd(&other.denominator);
        let (mine, theirs) = (&other.denominator / &common, &self.denominator / &common);
        let mut sum: Vec<_> = self.numerators.iter().map(|numerator| numerator * &mine).collect();
        sum.resize(sum.len().max(other.numerators.len()), IBig::ZERO);
        sum.iter_mut().zip(&other.numerators).for_each(|(sum, numerator)| *sum += numerator * &theirs);
        Polynomial::reduced(sum, mine * &self.denominator)
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        let numerators = self.numerators.iter().map(Neg::neg).collect();
        Polynomial { numerators, denominator: self.denominator.clone() }
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: Self) -> Polynomial {
        self + &-other
    }
}

impl Mul for &Polynomial {
    type Output = Polynomial;

    fn mul(self, other: Self) -> Polynomial {
        let denominator = &self.denominator * &other.denominator;
        Polynomial::reduced(convolve(&self.numerators, &other.numerators), denominator)
    }
}

/// In the syntax of a formula, such as `x^2 - 3/2*x + 1`.
impl fmt::Display for Polynomial {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_zero() {
            return f.write_str("0");
        }
        for (power, coefficient) in self.coefficients().enumerate().rev().filter(|(_, c)| !c.is_zero()) {
            let negative = coefficient < RBig::ZERO;
            let signs = if power == self.degree() { ["", "-"] } else { [" + ", " - "] };
            let size = if negative { -coefficient } else { coefficient };
            f.write_str(signs[usize::from(negative)])?;
            match power {
                0 => write!(f, "{size}")?,
                _ if size.is_one() => f.write_str("x")?,
                _ => write!(f, "{size}*x")?,
            }
            if power > 1 {
                write!(f, "^{power}")?;
            }
        }
        Ok(())
    }
}

impl serde::Serialize for Polynomial {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
