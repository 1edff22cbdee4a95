//! Factoring over the rationals by the Zassenhaus algorithm: factor modulo a prime, lift the factors to a
//! high power of that prime, and search their products for true factors.

use super::budget::{Budget, Refusal};
use super::modular::{Modulus, Residues};
use super::polynomial::Polynomial;
use dashu_int::IBig;
use dashu_int::ops::BitTest;

/// How many primes are compared; the one with the fewest factors leaves the fewest products to try.
const PRIMES: usize = 3;

/// Primes for a polynomial of this degree. Modulo a smaller one, two of its roots would often coincide.
fn primes(degree: usize) -> impl Iterator<Item = Modulus> {
    let prime = |n: &u32| (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor));
    ((degree as u32).pow(2).max(100)..).filter(prime).map(|prime| Modulus(prime.into()))
}

impl Polynomial {
    /// This polynomial modulo a prime, made monic; `None` if that lowers its degree or gives it a repeated
    /// factor.
    fn image(&self, prime: &Modulus) -> Option<Residues> {
        let image = prime.monic(&prime.reduce(self.numerators()));
        let slope = Self::whole(image.clone()).derivative();
        (image.len() == self.degree() + 1 && prime.gcd(&image, slope.numerators()).0.len() == 1)
            .then_some(image)
    }

    /// A quick test that no root is repeated. It can fail for a polynomial that has no repeated root.
    pub(super) fn is_surely_squarefree(&self) -> bool {
        primes(self.degree()).take(20).any(|prime| self.image(&prime).is_some())
    }

    /// The polynomial with the same roots, each once. This must not be 0.
    pub(super) fn squarefree(&self, budget: &Budget) -> Result<Self, Refusal> {
        if self.is_surely_squarefree() {
            return Ok(self.clone());
        }
        let (mut common, mut rest) = (self.clone(), self.derivative());
        while !rest.is_zero() {
            let next = budget.pay(common.div_rem(&rest).1, 4)?.monic();
            common = std::mem::replace(&mut rest, next);
        }
        Ok(self.div_rem(&common).0)
    }

    /// The distinct monic irreducible factors. This must not be 0.
    pub(super) fn factors(&self, budget: &Budget) -> Result<Vec<Self>, Refusal> {
        let mut rest = self.squarefree(budget)?.primitive();
        let mut factors = Vec::new();
        if rest.degree() > 1 {
            let (ring, mut lifted) = rest.modular_factors(budget)?;
            let mut size = 1;
            while 2 * size <= lifted.len() {
                match rest.take_factor(&ring, &mut lifted, size, budget)? {
                    Some(factor) => factors.push(factor),
                    None => size += 1,
                }
            }
        }
        factors.extend((rest.degree() > 0).then_some(rest));
        Ok(factors.iter().map(Self::monic).collect())
    }

    /// A monic irreducible factor of this degree, if there is one. This must have no repeated root and a
    /// higher degree. It tries far fewer products than [`Self::factors`] does.
    pub(super) fn factor_of_degree(&self, degree: usize, budget: &Budget) -> Result<Option<Self>, Refusal> {
        let mut rest = self.primitive();
        let (ring, mut lifted) = rest.modular_factors(budget)?;
        lifted.retain(|factor| factor.len() <= degree + 1);
        let most = lifted.iter().map(|factor| degree / (factor.len() - 1)).max().unwrap_or(0);
        let mut size = 1;
        while size <= most.min(lifted.len()) {
            match rest.take_factor(&ring, &mut lifted, size, budget)? {
                Some(factor) if factor.degree() == degree => return Ok(Some(factor.monic())),
                Some(_) => {}
                None => size += 1,
            }
        }
        Ok(None)
    }

    /// The irreducible factors modulo a power of a prime that exceeds twice any true coefficient.
    fn modular_factors(&self, budget: &Budget) -> Result<(Modulus, Vec<Residues>), Refusal> {
        budget.spend(200 * self.degree().pow(3))?;
        let split = |prime| self.image(&prime).map(|image| (prime.by_degree(&image), prime));
        let count = |products: &[(usize, Residues)]| -> usize {
            products.iter().map(|(degree, product)| (product.len() - 1) / degree).sum()
        };
        let best =
            primes(self.degree()).filter_map(split).take(PRIMES).min_by_key(|(products, _)| count(products));
        let (products, prime) = best.ok_or(Refusal::Work)?;
        if count(&products) == 1 {
            return Ok((prime, Vec::new()));
        }
        // Mignotte's bound holds for a factor scaled to the leading coefficient of the whole.
        let bits = 64 * self.words() + self.degree() + 8;
        let doublings = bits.div_ceil(prime.0.bit_len() - 1).next_power_of_two().ilog2() as usize;
        let ring = Modulus(prime.0.pow(1 << doublings));
        budget.spend(8 * self.degree().pow(2) * (ring.0.bit_len() / 64 + 8).pow(2))?;
        let factors = products.into_iter().flat_map(|(degree, product)| prime.split(degree, product));
        Ok((ring, factors.map(|factor| prime.lift(self.numerators(), factor, doublings)).collect()))
    }

    /// The quotient by a primitive `divisor`, if that leaves no remainder.
    fn exact_quotient(&self, divisor: &Self, budget: &Budget) -> Result<Option<Self>, Refusal> {
        // Dividing by a wrong candidate makes huge numbers. Its constant term nearly always rules it out first.
        let (own, other) = (&self.numerators()[0], &divisor.numerators()[0]);
        if !other.is_zero() && !(own % other).is_zero() {
            return Ok(None);
        }
        let (quotient, remainder) = self.div_rem(divisor);
        Ok(budget.pay(remainder, self.degree())?.is_zero().then_some(quotient))
    }

    /// Divides out a true factor that is the product of `size` of the `lifted` ones, if there is one.
    fn take_factor(
        &mut self,
        ring: &Modulus,
        lifted: &mut Vec<Residues>,
        size: usize,
        budget: &Budget,
    ) -> Result<Option<Self>, Refusal> {
        let (lead, half) = (&self.numerators()[self.degree()], &ring.0 >> 1);
        let signed = |residue: &IBig| if *residue > half { residue - &ring.0 } else { residue.clone() };
        let mut chosen: Vec<_> = (0..size).collect();
        loop {
            budget.spend(size * 8 * (self.words() + 8))?;
            // The trace test: the second coefficient of a product is just the sum of its factors' second
            // coefficients. For most wrong choices it is already too large, which saves multiplying them out.
            let trace: IBig = chosen.iter().map(|&index| &lifted[index][lifted[index].len() - 2]).sum();
            let second = ring.reduce(&[trace * lead]).first().map_or(IBig::ZERO, signed);
            if second.bit_len() <= self.numerators().iter().map(BitTest::bit_len).fold(0, usize::max) + 12 {
                let times = |product: Residues, &index: &usize| ring.mul(&product, &lifted[index]);
                let product = chosen.iter().fold(vec![lead.clone()], times);
                let candidate = budget.pay(Self::whole(product.iter().map(signed)), size)?.primitive();
                if let Some(quotient) = self.exact_quotient(&candidate, budget)? {
                    chosen.iter().rev().for_each(|&index| _ = lifted.remove(index));
                    *self = quotient;
                    return Ok(Some(candidate));
                }
            }
            let movable = |&place: &usize| chosen[place] + size < lifted.len() + place;
            let Some(place) = (0..size).rfind(movable) else { return Ok(None) };
            let from = chosen[place] + 1;
            chosen.splice(place.., from..from + size - place);
        }
    }
}
