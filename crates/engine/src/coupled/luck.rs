//! Random numbers that are tied to what they decide, and not to the order in which they are needed.

use crate::timed::Law;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use rand_distr::StandardNormal;
use spikewalk_stats::Generator;
use std::f64::consts::FRAC_1_SQRT_2;

/// The seed of everything that chance decides about one event, or about one stay of a unit at a neuron. Within a
/// net none is ever used twice, and none is looked at before it is used.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Luck(pub(super) u64);

/// What a part of a [`Luck`] decides.
#[derive(Debug, Clone, Copy)]
pub(super) enum Purpose {
    /// Which of the nets take a tick.
    Thinning,
    /// A firing interval, or the wait for a stream's signal.
    Interval,
    Route,
    Delay,
    /// All that happens when a delayed spike arrives.
    Arrival,
    /// The draws that the rules make: a few bits for groups, and a generator for batches and triggers.
    Bits,
    Generator,
    /// Which units a lowering signal takes.
    Removal,
    /// The luck of the units that a signal brings.
    Units,
}

impl Luck {
    /// One of any number of independent descendants: the output of this index of SplitMix64 (Steele, Lea and
    /// Flood, "Fast splittable pseudorandom number generators", 2014).
    #[inline(always)]
    pub(super) fn nth(self, index: u64) -> Self {
        let bits = self.0.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(bits ^ bits >> 31)
    }

    #[inline(always)]
    pub(super) fn of(self, purpose: Purpose) -> Self {
        self.nth(purpose as u64)
    }

    /// A uniform number from 0 to below 1.
    #[inline(always)]
    pub(super) fn fraction(self) -> f64 {
        (self.0 >> 11) as i64 as f64 / (1u64 << 53) as f64
    }

    pub(super) fn generator(self) -> Generator {
        Generator::seed_from_u64(self.0)
    }

    /// A draw from a law. Every law rises with the same normal variable, the first of this luck, so that a long
    /// interval in one net is a long one in the other even if their laws differ.
    pub(super) fn draw(self, law: &Law) -> f64 {
        let mut stream = Xoshiro256PlusPlus::seed_from_u64(self.0);
        let mut normal = || stream.sample::<f64, _>(StandardNormal);
        let beyond = |normal: f64| 0.5 * libm::erfc(normal * FRAC_1_SQRT_2);
        match *law {
            Law::Fixed => 1.0,
            Law::Exponential | Law::Gamma { shape: 1.0, .. } => 0.0 - beyond(normal()).ln(),
            Law::Uniform { spread } => 1.0 + spread * (1.0 - 2.0 * beyond(normal())),
            Law::Lognormal { sigma } => (sigma * (normal() - sigma / 2.0)).exp(),
            Law::Weibull { shape, scale } => scale * (0.0 - beyond(normal()).ln()).powf(shape.recip()),
            // Marsaglia and Tsang's method starts from a normal variable, and keeps at least 95% of them.
            Law::Gamma { sampler, .. } => stream.sample(sampler),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use spikewalk_model::gelenbe::Shape;

    #[test]
    fn every_law_has_its_mean_and_variance() {
        let cases = [
            (Shape::Exponential, 1.0),
            (Shape::Gamma { shape: 1.0 }, 1.0),
            (Shape::Gamma { shape: 4.0 }, 0.25),
            (Shape::Gamma { shape: 0.5 }, 2.0),
            (Shape::Uniform { spread: 0.6 }, 0.12),
            (Shape::Lognormal { sigma: 0.5 }, 0.25_f64.exp_m1()),
            (Shape::Weibull { shape: 2.0 }, 4.0 / std::f64::consts::PI - 1.0),
        ];
        for (shape, variance) in cases {
            let (law, count) = (Law::new(shape), 200_000);
            // The luck of each draw descends from that of the last, as along the path of a unit.
            let chain = std::iter::successors(Some(Luck(1)), |luck| Some(luck.of(Purpose::Units).nth(0)));
            let draws: Vec<f64> =
                chain.take(count).map(|luck| luck.of(Purpose::Interval).draw(&law)).collect();
            let moment =
                |power| draws.iter().map(|draw| (draw - 1.0).powi(power)).sum::<f64>() / count as f64;
            assert!(moment(1).abs() < 4.5 * (variance / count as f64).sqrt(), "{shape:?}");
            assert!((moment(2) - variance).abs() < 4.5 * (moment(4) / count as f64).sqrt(), "{shape:?}");
        }
    }
}
