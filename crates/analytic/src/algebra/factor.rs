//! Factoring over the rationals, by Zassenhaus: factor modulo a prime, lift, and try products.

use super::modular::{Modulus, Residues};
use super::{Budget, Polynomial, Refusal};
use dashu_int::IBig;
use dashu_int::ops::BitTest;

/// How many primes are compared; the one with the fewest factors leaves the fewest products to try.
const PRIMES: usize = 3;

fn primes() -> impl Iterator<Item = Modulus> {
    let prime = |n: &u32| (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor));
    (100..).filter(prime).map(|prime| Modulus(prime.into()))
}

impl Polynomial {
    /// This made monic modulo a prime, if that keeps its degree and gives it no repeated factor.
    fn image(&self, prime: &Modulus) -> Option<Residues> {
        let image = prime.monic(&prime.reduce(self.numerators()));
        let slope = Self::whole(image.clone()).derivative();
        (image.len() == self.degree() + 1 && prime.gcd(&image, slope.numerators()).0.len() == 1)
            .then_some(image)
    }

    /// The polynomial with the same roots, each once. This must not be 0.
    pub(super) fn squarefree(&self, budget: &Budget) -> Result<Self, Refusal> {
        if primes().take(20).any(|prime| self.image(&prime).is_some()) {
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

    /// The irreducible factors modulo a power of a prime that exceeds twice any true coefficient.
    fn modular_factors(&self, budget: &Budget) -> Result<(Modulus, Vec<Residues>), Refusal> {
        budget.spend(200 * self.degree().pow(3))?;
        let split = |prime| self.image(&prime).map(|image| (prime.by_degree(&image), prime));
        let count = |products: &[(usize, Residues)]| -> usize {
            products.iter().map(|(degree, product)| (product.len() - 1) / degree).sum()
        };
        let best = primes().filter_map(split).take(PRIMES).min_by_key(|(products, _)| count(products));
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
            // The sum of the roots needs no product, and few false choices keep it within the bound.
            let trace: IBig = chosen.iter().map(|&index| &lifted[index][lifted[index].len() - 2]).sum();
            let second = ring.reduce(&[trace * lead]).first().map_or(IBig::ZERO, signed);
            if second.bit_len() <= self.numerators().iter().map(BitTest::bit_len).fold(0, usize::max) + 12 {
                let times = |product: Residues, &index: &usize| ring.mul(&product, &lifted[index]);
                let product = chosen.iter().fold(vec![lead.clone()], times);
                let candidate = budget.pay(Self::whole(product.iter().map(signed)), size)?.primitive();
                let (quotient, remainder) = self.div_rem(&candidate);
                if budget.pay(remainder, self.degree())?.is_zero() {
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
