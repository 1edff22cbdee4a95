//! Recovers a rational function of several variables from its exact values.
//!
//! A function N/D with value v at a point gives the equation N − v·D = 0, which is linear in the unknown
//! coefficients of N and D. These equations are solved modulo word-sized primes. The Chinese remainder
//! theorem and rational reconstruction then give the exact coefficients, which are checked on further points.

use super::budget::{Budget, MAX_MONOMIALS, Refusal};
use super::rational_function::{Exponents, RationalFunction, Terms};
use dashu_int::IBig;
use dashu_int::ops::{Abs, BitTest, RemEuclid};
use dashu_ratio::RBig;
use std::cmp::Reverse;

/// The equations beyond the number of unknowns, which rule out a solution by coincidence.
pub(super) const EXTRA_SAMPLES: usize = 3;

/// A point, and the function's value there.
pub(super) type Sample<'a> = (&'a [RBig], &'a RBig);

/// An unknown coefficient: of a monomial in the numerator, or in the denominator.
#[derive(Clone)]
pub(super) struct Unknown {
    pub exponents: Exponents,
    pub in_denominator: bool,
}

/// The degrees of the numerator and the denominator of a function of one variable, if the samples
/// determine them.
pub(super) fn degrees(samples: &[Sample], budget: &Budget) -> Result<Option<[usize; 2]>, Refusal> {
    // With the unknowns in ascending degree, the first dependency is the quotient in lowest terms.
    let unknown = |index: usize| Unknown { exponents: vec![index / 2], in_denominator: index % 2 == 1 };
    let unknowns: Vec<_> = (0..samples.len() - EXTRA_SAMPLES).map(unknown).collect();
    let Some(solution) = Prime::all().next().expect("there are primes").solve(&unknowns, samples, budget)?
    else {
        return Ok(None);
    };
    let degree = |side: usize| solution.iter().skip(side).step_by(2).rposition(|&c| c != 0).unwrap_or(0);
    Ok(Some([0, 1].map(degree)))
}

/// The monomials within a bound on each variable's degree and one on the total degree.
pub(super) fn monomials(bounds: &[usize], total: usize) -> Result<Vec<Exponents>, Refusal> {
    let mut found = vec![Exponents::new()];
    for &bound in bounds {
        let extended = |start: &Exponents| {
            let highest = bound.min(total - start.iter().sum::<usize>());
            (0..=highest).map(|power| [&start[..], &[power]].concat()).collect::<Vec<_>>()
        };
        found = found.iter().flat_map(extended).collect();
        if found.len() > MAX_MONOMIALS {
            return Err(Refusal::Monomials);
        }
    }
    Ok(found)
}

/// The function with these unknown coefficients that takes all the values; `None` if there is none. The
/// unknowns must admit no multiple of the quotient in lowest terms.
pub(super) fn interpolate(
    mut unknowns: Vec<Unknown>,
    samples: &[Sample],
    budget: &Budget,
) -> Result<Option<RationalFunction>, Refusal> {
    // The last unknown that is not 0 becomes 1. In this order that is the denominator's leading coefficient.
    unknowns.sort_by_key(|u| (u.in_denominator, u.exponents.iter().sum::<usize>(), u.exponents.clone()));
    let mut primes = Prime::all();
    let first = primes.next().expect("there are primes");
    let Some(solution) = first.solve(&unknowns, samples, budget)? else { return Ok(None) };
    // Further primes need only the coefficients that are not 0, which are usually few.
    let (unknowns, mut residues): (Vec<_>, Vec<_>) =
        unknowns.into_iter().zip(solution).filter(|&(_, c)| c != 0).map(|(u, c)| (u, IBig::from(c))).unzip();
    let checks = &samples[samples.len() - EXTRA_SAMPLES..];
    let samples = &samples[..unknowns.len() + EXTRA_SAMPLES];
    let mut modulus = IBig::from(first.0);
    for prime in primes {
        budget.spend(10 * unknowns.len() * (modulus.bit_len() + 64).pow(2))?;
        let function = assemble(&unknowns, &residues, &modulus);
        if checks.iter().all(|&(point, value)| function.at(point).as_ref() == Some(value)) {
            return Ok(Some(function));
        }
        // A prime that divides one of the exact numbers gives no solution, or one with fewer unknowns.
        let solution = prime.solve(&unknowns, samples, budget)?.filter(|found| found.len() == unknowns.len());
        let Some(solution) = solution else { continue };
        let inverse = prime.inverse(prime.of_integer(&modulus));
        for (residue, wanted) in residues.iter_mut().zip(solution) {
            *residue += &modulus * ((wanted + prime.0 - prime.of_integer(residue)) * inverse % prime.0);
        }
        modulus *= prime.0;
    }
    Err(Refusal::Work)
}

/// The function whose coefficients are the simplest fractions with these residues.
fn assemble(unknowns: &[Unknown], residues: &[IBig], modulus: &IBig) -> RationalFunction {
    let terms = |in_denominator: bool| {
        let own =
            unknowns.iter().zip(residues).filter(|(unknown, _)| unknown.in_denominator == in_denominator);
        let mut terms: Terms =
            own.map(|(unknown, c)| (unknown.exponents.clone(), fraction(c, modulus))).collect();
        terms.sort_by_key(|(exponents, _)| Reverse((exponents.iter().sum::<usize>(), exponents.clone())));
        terms
    };
    RationalFunction { numerator: terms(false), denominator: terms(true) }
}

/// Wang's rational reconstruction: Euclid's algorithm, stopped where numerator and denominator are both small.
fn fraction(residue: &IBig, modulus: &IBig) -> RBig {
    let (mut last, mut next) = ((modulus.clone(), IBig::ZERO), (residue.clone(), IBig::ONE));
    while next.0.pow(2) * 2 > *modulus {
        let quotient = &last.0 / &next.0;
        let following = (&last.0 - &quotient * &next.0, &last.1 - &quotient * &next.1);
        last = std::mem::replace(&mut next, following);
    }
    RBig::from(next.0 * next.1.signum()) / RBig::from(next.1.abs())
}

/// Arithmetic modulo a prime below 2³¹, so that no product overflows.
#[derive(Clone, Copy)]
struct Prime(u64);

impl Prime {
    fn all() -> impl Iterator<Item = Self> {
        let is_prime = |n: &u32| (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor));
        (2..1_u32 << 31).rev().filter(is_prime).map(|prime| Self(prime.into()))
    }

    fn power(self, base: u64, exponent: u64) -> u64 {
        (0..u64::BITS - exponent.leading_zeros()).rev().fold(1, |power, bit| {
            let square = power * power % self.0;
            if exponent >> bit & 1 == 1 { square * base % self.0 } else { square }
        })
    }

    fn inverse(self, residue: u64) -> u64 {
        self.power(residue, self.0 - 2)
    }

    fn of_integer(self, number: &IBig) -> u64 {
        number.rem_euclid(IBig::from(self.0)).try_into().expect("a residue is below the prime")
    }

    fn of_fraction(self, number: &RBig) -> u64 {
        self.of_integer(number.numerator()) * self.inverse(number.denominator() % self.0) % self.0
    }

    /// Solves N − v·D = 0 at all samples with as few of the first unknowns as possible, the last of which is
    /// 1. It is Gaussian elimination, one column at a time, until a column depends on those before it.
    fn solve(
        self,
        unknowns: &[Unknown],
        samples: &[Sample],
        budget: &Budget,
    ) -> Result<Option<Vec<u64>>, Refusal> {
        let residues = |&(point, value): &Sample| -> (Vec<_>, _) {
            (point.iter().map(|x| self.of_fraction(x)).collect(), self.of_fraction(&-value))
        };
        let samples: Vec<_> = samples.iter().map(residues).collect();
        // Below its entries, each column records the combination of the original columns that it equals.
        let mut pivots: Vec<(usize, Vec<u64>)> = Vec::new();
        for (index, unknown) in unknowns.iter().enumerate() {
            budget.spend(2 * (index + 20) * (samples.len() + index))?;
            let entry = |(point, minus_value): &(Vec<u64>, u64)| {
                let powers =
                    point.iter().zip(&unknown.exponents).map(|(&x, &power)| self.power(x, power as u64));
                powers.fold(if unknown.in_denominator { *minus_value } else { 1 }, |product, x| {
                    product * x % self.0
                })
            };
            let mut column: Vec<_> = samples.iter().map(entry).chain(vec![0; index]).chain([1]).collect();
            for (row, pivot) in &pivots {
                let factor = self.0 - column[*row];
                column
                    .iter_mut()
                    .zip(pivot)
                    .for_each(|(entry, other)| *entry = (*entry + factor * other) % self.0);
            }
            let Some(row) = column[..samples.len()].iter().position(|&entry| entry != 0) else {
                return Ok(Some(column.split_off(samples.len())));
            };
            let scale = self.inverse(column[row]);
            pivots.push((row, column.into_iter().map(|entry| entry * scale % self.0).collect()));
        }
        Ok(None)
    }
}
