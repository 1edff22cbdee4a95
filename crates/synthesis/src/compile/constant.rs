//! Corollary 2.10: rational constants from nets of rank 1 with no input.
//!
//! The neuron of Figure 8 has frequency 1/2, so its pulses are fair coin tosses, and parallel axons from it
//! carry independent tosses. So n axons of weights 1, 2, 4, … add a uniform random integer below 2ⁿ to a
//! neuron's input. A threshold turns that into any probability with denominator 2ⁿ. The net's size is
//! therefore proportional to the number of digits in a constant, not to its value.

use super::wiring::{Line, Wiring};
use dashu_int::UBig;
use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_ratio::RBig;
use spikewalk_model::eisman::MAX_WEIGHT;

/// The most coin tosses that one neuron can read, given the limit on weights.
const MAX_BITS: usize = MAX_WEIGHT.ilog2() as usize;

/// A number of at most [`MAX_BITS`] + 1 bits.
fn small(number: UBig) -> i32 {
    number.try_into().expect("the number is below a weight's limit")
}

impl Wiring {
    /// A neuron of this frequency.
    pub(super) fn constant(&mut self, frequency: &RBig) -> Line {
        if let Some(&known) = self.constants.get(frequency) {
            return known;
        }
        let ones = frequency.numerator().unsigned_abs();
        let zeros = frequency.denominator() - &ones;
        let bits = ((&ones).max(&zeros) - UBig::ONE).bit_len();
        let comment = format!("The constant of ratio {ones}/{zeros} and frequency {frequency}.");
        let line = if bits <= MAX_BITS {
            // The neuron switches from 0 to 1 with probability ones/2^bits, and back with probability
            // zeros/2^bits. Its ratio is therefore ones/zeros.
            let (mut axons, threshold) = (self.coins(bits), (1 << bits) - small(ones));
            axons.push((self.upcoming(0), threshold - small(zeros)));
            self.neuron("constant", threshold, &axons, comment)
        } else {
            let [rise, fall] = [ones, zeros].map(|count| self.fraction(&count, bits, None));
            let own = self.upcoming(2);
            let [rises, stays] = self.block([
                ("rise", 2, &[(rise, 1), (!own, 1)], "Turns the constant below from 0 to 1."),
                ("stay", 2, &[(!fall, 1), (own, 1)], "Keeps the constant below at 1."),
            ]);
            self.neuron("constant", 1, &[(rises, 1), (stays, 1)], comment)
        };
        self.constants.insert(frequency.clone(), line);
        line
    }

    /// A neuron of frequency (`count` + c) / 2^`bits`, where c is the frequency of `carry`, or else 0.
    pub(super) fn fraction(&mut self, count: &UBig, bits: usize, carry: Option<Line>) -> Line {
        let (low_bits, high_bits) = (bits.saturating_sub(MAX_BITS), bits.min(MAX_BITS));
        let (low, high) = count.clone().split_bits(low_bits);
        let carry = if low_bits > 0 { Some(self.fraction(&low, low_bits, carry)) } else { carry };
        let (mut axons, whole, high) = (self.coins(high_bits), 1 << high_bits, small(high));
        axons.extend(carry.map(|carry| (carry, 1)));
        let comment = match carry {
            Some(carry) => format!("The frequency ({high} + {})/{whole}.", self.frequency_of(carry)),
            None => format!("The frequency {high}/{whole}."),
        };
        self.neuron("fraction", whole - high, &axons, comment)
    }

    /// Axons that add a uniform number below 2^`bits`.
    fn coins(&mut self, bits: usize) -> Vec<(Line, i32)> {
        (0..bits).map(|bit| (self.constant(&RBig::from(2).pow(-1)), 1 << bit)).collect()
    }
}
