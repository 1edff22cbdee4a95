//! Rational input ratios at which a net is solved in order to find its symbolic polynomial.

use dashu_ratio::RBig;
use spikewalk_model::eisman::Input;

/// A probe's ratios lie within this many octaves of 1, with the choices taken in turn.
const OCTAVES: [u64; 4] = [1, 3, 6, 12];
/// A probe's ratio is an integer of this many bits, times a power of 2. A number that long is very
/// unlikely to be special, as 4 is for a square root.
const PROBE_BITS: u32 = 24;
/// Nearby inputs add up to this much to that integer, which changes a ratio by under 0.1%.
pub(super) const NEARBY: u64 = 1 << 13;

/// A number that looks random but depends only on `key`, so that every run gives the same answer.
pub(super) fn scrambled(key: [u64; 3]) -> u64 {
    // The finalizer of SplitMix64.
    key.into_iter().fold(0x9e37_79b9_7f4a_7c15, |state: u64, word| {
        let mut z = state.wrapping_add(word).wrapping_add(0x9e37_79b9_7f4a_7c15);
        z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    })
}

/// For each variable, an integer of [`PROBE_BITS`] bits and the power of 2 that multiplies it.
pub(super) struct Probe(Vec<(u64, isize)>);

impl Probe {
    pub(super) fn nth(index: u64, variables: usize) -> Self {
        let (octaves, lowest) = (OCTAVES[index as usize % OCTAVES.len()], 1 << (PROBE_BITS - 1));
        let ratio = |variable: u64| {
            let octave = (scrambled([0, index, variable]) % (2 * octaves)) as isize - octaves as isize;
            (lowest + scrambled([1, index, variable]) % lowest, octave + 1 - PROBE_BITS as isize)
        };
        Self((0..variables as u64).map(ratio).collect())
    }

    /// A probe within 1% of the scenario's own inputs.
    pub(super) fn near(inputs: impl Iterator<Item = Input>) -> Self {
        let ratio = |(variable, input): (usize, Input)| {
            let ratio = match input {
                Input::Frequency(frequency) => frequency / (1.0 - frequency),
                Input::Ratio(ratio) => ratio,
            };
            let ratio = ratio.clamp(1e-6, 1e6);
            let exponent = ratio.log2().floor() as i32 + 1 - PROBE_BITS as i32;
            let jitter = scrambled([2, 0, variable as u64]) % (8 * NEARBY);
            ((ratio / 2_f64.powi(exponent)) as u64 + jitter, exponent as isize)
        };
        Self(inputs.enumerate().map(ratio).collect())
    }

    /// The ratios, after adding an offset to each variable's integer.
    pub(super) fn moved(&self, offset: impl Fn(usize) -> u64) -> Vec<RBig> {
        let ratio = |(variable, &(whole, exponent)): (usize, &(u64, isize))| {
            RBig::from(whole + offset(variable)) * RBig::from(2).pow(exponent)
        };
        self.0.iter().enumerate().map(ratio).collect()
    }
}
