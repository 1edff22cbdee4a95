//! Random pulses: an input's exact odds, and random digits drawn in bulk.

use rand::RngExt;
use spikewalk_model::eisman::Input;
use spikewalk_stats::Generator;

/// An input as the chance of its rarer pulse, which a float holds to full relative accuracy.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Odds {
    pub chance: f64,
    /// Whether the rarer pulse is the 0.
    pub inverted: bool,
}

impl From<Input> for Odds {
    fn from(input: Input) -> Self {
        match input {
            Input::Ratio(ratio) => Self { chance: ratio.min(1.0) / (1.0 + ratio), inverted: ratio > 1.0 },
            Input::Frequency(ones) => Self { chance: ones.min(1.0 - ones), inverted: ones > 0.5 },
        }
    }
}

/// A generator with a stock of 16-bit digits, which cost a fraction of single draws.
#[derive(Debug, Clone)]
pub(crate) struct Digits {
    pub generator: Generator,
    stock: Vec<u16>,
    used: usize,
}

impl Digits {
    /// The number of values of a digit.
    pub(crate) const BASE: f64 = 65536.0;

    pub(crate) fn new(generator: Generator) -> Self {
        Self { generator, stock: Vec::new(), used: 0 }
    }

    /// The next `count` digits, and the generator for whatever they leave open.
    #[inline]
    pub(crate) fn take(&mut self, count: usize) -> (&[u16], &mut Generator) {
        self.peek(count);
        self.skip(count);
        (&self.stock[self.used - count..self.used], &mut self.generator)
    }

    /// The whole stock, of at least `count` digits. Those that get used must then be [skipped](Self::skip).
    #[inline]
    pub(crate) fn peek(&mut self, count: usize) -> &[u16] {
        if self.stock.len() - self.used < count {
            self.restock(count);
        }
        &self.stock[self.used..]
    }

    #[inline]
    pub(crate) fn skip(&mut self, count: usize) {
        self.used += count;
    }

    /// Lets `read` take up to `count` digits, and uses up that many whatever it takes. They come from `source`, so
    /// that draws from the own generator never shift them.
    #[inline]
    pub(crate) fn lend(&mut self, count: usize, source: &mut Generator, read: impl FnOnce(&mut Self)) {
        if self.stock.len() - self.used < count {
            std::mem::swap(&mut self.generator, source);
            self.restock(count);
            std::mem::swap(&mut self.generator, source);
        }
        let end = self.used + count;
        read(self);
        self.used = end;
    }

    #[cold]
    fn restock(&mut self, count: usize) {
        self.stock.resize((8 * count).next_multiple_of(4096).max(self.stock.len()), 0);
        self.generator.fill(&mut self.stock[..]);
        self.used = 0;
    }

    /// An exactly uniform number below `bound`.
    #[inline]
    pub(crate) fn below(&mut self, bound: u32) -> u32 {
        let (digits, generator) = self.take(2);
        below([digits[0], digits[1]], bound, generator)
    }
}

/// The number below `bound` that two random digits stand for, by the method of Lemire ("Fast random integer
/// generation in an interval", 2019). With a chance of `bound` in 2³² the digits may have to be rejected to
/// keep the number uniform. The error then holds their product with `bound`, from which [`below`] decides.
#[inline]
pub(crate) fn scale_down([low, high]: [u16; 2], bound: u32) -> Result<u32, u64> {
    let product = (u64::from(high) << 16 | u64::from(low)) * u64::from(bound);
    if (product as u32) < bound { Err(product) } else { Ok((product >> 32) as u32) }
}

/// An exactly uniform number below `bound`, nearly always from the two digits alone.
#[inline]
pub(crate) fn below(mut digits: [u16; 2], bound: u32, generator: &mut Generator) -> u32 {
    loop {
        match scale_down(digits, bound) {
            Ok(number) => return number,
            Err(product) if product as u32 >= bound.wrapping_neg() % bound => return (product >> 32) as u32,
            Err(_) => digits = generator.random(),
        }
    }
}

/// True with exactly the given chance: a uniform number is compared with it digit by digit.
pub(crate) fn happens(mut chance: f64, generator: &mut Generator) -> bool {
    loop {
        let (digit, scaled) = (f64::from(generator.random::<u16>()), chance * Digits::BASE);
        if digit != scaled.floor() {
            return digit < scaled;
        }
        chance = scaled.fract();
    }
}

/// 64 independent pulses, each a 1 with exactly the given chance. Each bit compares a uniform number of
/// its own with the chance, one binary digit at a time, until they differ.
#[inline]
pub(crate) fn pulses(chance: f64, generator: &mut Generator) -> u64 {
    pulses_by(chance, |_| generator.random())
}

/// The same, where `ties` is given each digit of the chance, and draws the bits whose own digit equals it.
#[inline]
pub(crate) fn pulses_by(mut chance: f64, mut ties: impl FnMut(bool) -> u64) -> u64 {
    let (mut ones, mut open) = (0, u64::MAX);
    while open != 0 && chance > 0.0 {
        let digit = chance >= 0.5;
        let tied = ties(digit);
        chance = 2.0 * chance - f64::from(u8::from(digit));
        ones |= open & !tied & u64::from(digit).wrapping_neg();
        open &= tied;
    }
    ones
}
