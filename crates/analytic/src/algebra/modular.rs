//! Polynomials modulo a prime, where they are easy to factor, and modulo its powers, to which those factors
//! are lifted.

use super::polynomial::convolve;
use dashu_int::ops::{BitTest, ExtendedGcd, RemEuclid};
use dashu_int::{IBig, UBig};

/// Coefficients from the constant upward, reduced, with no zero at the end.
pub(super) type Residues = Vec<IBig>;

/// Polynomial arithmetic modulo this number. A divisor must be monic, and greatest common divisors need a
/// prime modulus.
pub(super) struct Modulus(pub IBig);

impl Modulus {
    pub(super) fn reduce(&self, coefficients: &[IBig]) -> Residues {
        let mut residues: Residues = coefficients.iter().map(|c| c.rem_euclid(&self.0).into()).collect();
        while residues.pop_if(|last| last.is_zero()).is_some() {}
        residues
    }

    pub(super) fn mul(&self, a: &[IBig], b: &[IBig]) -> Residues {
        self.reduce(&convolve(a, b))
    }

    fn sub(&self, a: &[IBig], b: &[IBig]) -> Residues {
        let mut difference = a.to_vec();
        difference.resize(a.len().max(b.len()), IBig::ZERO);
        difference.iter_mut().zip(b).for_each(|(a, b)| *a -= b);
        self.reduce(&difference)
    }

    /// The constant that makes `a` monic.
    fn unit(&self, a: &[IBig]) -> [IBig; 1] {
        [a.last().map_or(IBig::ONE, |lead| lead.gcd_ext(&self.0).1)]
    }

    pub(super) fn monic(&self, a: &[IBig]) -> Residues {
        self.mul(a, &self.unit(a))
    }

    fn div_rem(&self, a: &[IBig], monic: &[IBig]) -> (Residues, Residues) {
        let mut rest = a.to_vec();
        let mut quotient = vec![IBig::ZERO; (a.len() + 1).saturating_sub(monic.len())];
        for (power, step) in quotient.iter_mut().enumerate().rev() {
            *step = &rest[power + monic.len() - 1] % &self.0;
            rest[power..].iter_mut().zip(monic).for_each(|(rest, term)| *rest -= term * &*step);
        }
        (self.reduce(&quotient), self.reduce(&rest))
    }

    fn mul_rem(&self, a: &[IBig], b: &[IBig], monic: &[IBig]) -> Residues {
        self.div_rem(&convolve(a, b), monic).1
    }

    fn pow_rem(&self, base: &[IBig], exponent: &IBig, monic: &[IBig]) -> Residues {
        (0..exponent.bit_len()).rev().fold(vec![IBig::ONE], |power, bit| {
            let square = self.mul_rem(&power, &power, monic);
            if exponent.bit(bit) { self.mul_rem(&square, base, monic) } else { square }
        })
    }

    /// The monic greatest common divisor, and the multiple of `a` that equals it modulo `monic`.
    pub(super) fn gcd(&self, monic: &[IBig], a: &[IBig]) -> (Residues, Residues) {
        let (mut last, mut next) = ((monic.to_vec(), Vec::new()), (self.reduce(a), vec![IBig::ONE]));
        while !next.0.is_empty() {
            let unit = self.unit(&next.0);
            let divisor = (self.mul(&next.0, &unit), self.mul(&next.1, &unit));
            let (quotient, rest) = self.div_rem(&last.0, &divisor.0);
            next = (rest, self.sub(&last.1, &convolve(&quotient, &divisor.1)));
            last = divisor;
        }
        last
    }

    /// Distinct-degree factorization: for each degree, the product of the irreducible factors of that degree.
    /// `monic` must be squarefree.
    pub(super) fn by_degree(&self, monic: &[IBig]) -> Vec<(usize, Residues)> {
        let x = vec![IBig::ZERO, IBig::ONE];
        let (mut rest, mut power, mut products) = (monic.to_vec(), x.clone(), Vec::new());
        for degree in 1.. {
            if rest.len() <= 2 * degree {
                break;
            }
            // x^(p^d) − x is the product of all irreducible polynomials whose degree divides d.
            power = self.pow_rem(&power, &self.0, &rest);
            let product = self.gcd(&rest, &self.sub(&power, &x)).0;
            if product.len() > 1 {
                rest = self.div_rem(&rest, &product).0;
                products.push((degree, product));
            }
        }
        products.extend((rest.len() > 1).then(|| (rest.len() - 1, rest)));
        products
    }

    /// The factors of a product of irreducible polynomials of one degree, by Cantor and Zassenhaus.
    /// The trial polynomials are counted off in order, so no random numbers are needed.
    pub(super) fn split(&self, degree: usize, product: Residues) -> Vec<Residues> {
        let (half, mut trial) = ((self.0.pow(degree) - IBig::ONE) >> 1, self.0.clone());
        let (mut factors, mut pending) = (Vec::new(), vec![product]);
        while let Some(product) = pending.pop() {
            if product.len() == degree + 1 {
                factors.push(product);
                continue;
            }
            trial += UBig::ONE;
            let rests = std::iter::successors(Some(trial.clone()), |rest| Some(rest / &self.0));
            let digits = self.reduce(&rests.take_while(|rest| !rest.is_zero()).collect::<Vec<_>>());
            let part = self.gcd(&product, &self.sub(&self.pow_rem(&digits, &half, &product), &[IBig::ONE])).0;
            let other = self.div_rem(&product, &part).0;
            pending.extend([part, other].into_iter().filter(|part| part.len() > 1));
        }
        factors
    }

    /// Hensel lifting: turns a monic factor of `whole` modulo this prime p into the corresponding factor
    /// modulo p^(2^`doublings`).
    pub(super) fn lift(&self, whole: &[IBig], mut factor: Residues, doublings: usize) -> Residues {
        let mut inverse = self.gcd(&factor, &self.div_rem(whole, &factor).0).1;
        let mut ring = Self(self.0.clone());
        for _ in 0..doublings {
            ring = Self(ring.0.pow(2));
            let (cofactor, rest) = ring.div_rem(whole, &factor);
            let correction = ring.sub(&[IBig::from(2)], &ring.mul_rem(&inverse, &cofactor, &factor));
            inverse = ring.mul_rem(&inverse, &correction, &factor);
            let shift = ring.mul_rem(&ring.sub(&[], &rest), &inverse, &factor);
            factor = ring.sub(&factor, &shift);
        }
        factor
    }
}
