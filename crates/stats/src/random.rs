//! Independent random streams, each derived from (seed, point, replica).

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// The generator of every simulation: xoshiro256++ (Blackman and Vigna, "Scrambled linear pseudorandom number
/// generators", 2021). Drawing from a cipher instead would take up to half of an engine's time.
pub type Generator = rand::rngs::Xoshiro256PlusPlus;

/// The key of a family of streams.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Seed {
    seed: u64,
    point: u64,
    stage: u64,
}

impl Seed {
    /// The family for one point of a sweep. A single run is point 0.
    pub fn new(seed: u64, point: u64) -> Self {
        Self { seed, point, stage: 0 }
    }

    /// An independent family for a side computation, such as a pilot. Stage 0 is the run itself.
    #[must_use]
    pub fn stage(self, stage: u64) -> Self {
        Self { stage, ..self }
    }

    /// The stream of one replica.
    ///
    /// The cipher ChaCha8 turns the key and the replica's number into the generator's whole state. So even streams
    /// whose numbers differ by one start at unrelated places of its period of 2²⁵⁶ − 1, and never meet in practice.
    pub fn stream(self, replica: u64) -> Generator {
        let mut key = [0; 32];
        for (bytes, word) in key.chunks_exact_mut(8).zip([self.seed, self.point, self.stage]) {
            bytes.copy_from_slice(&word.to_le_bytes());
        }
        let mut cipher = ChaCha8Rng::from_seed(key);
        cipher.set_stream(replica);
        Generator::from_rng(&mut cipher)
    }
}
