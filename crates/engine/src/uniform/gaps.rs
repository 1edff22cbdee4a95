//! The times of a block of steps, from exponential gaps that take 32 random bits each.
//!
//! The method is Marsaglia and Tsang's ziggurat (2000). Ten bits pick a layer and 22 a point within it,
//! so a time is resolved to about a millionth of the mean gap between two steps of the whole net. The
//! tail is exact.

use rand::{Rng, RngExt};
use spikewalk_stats::Generator;
use std::sync::LazyLock;

const LAYERS: usize = 1024;
/// Where the tail begins if 1,024 layers of equal area cover the density.
const TAIL: f64 = 9.256_164_544_265_545;
const POINTS: f64 = (1 << 22) as f64;

struct Ziggurat {
    /// The density at the right end of each layer, from the bottom, and then at 0.
    heights: [f64; LAYERS + 1],
    /// For each layer, the points below which it lies wholly under the density.
    inner: [u32; LAYERS],
    /// For each layer, half the distance between two of its points.
    half_spacings: [f64; LAYERS],
}

static ZIGGURAT: LazyLock<Ziggurat> = LazyLock::new(|| {
    // The bottom layer is widened to hold the tail.
    let (mut widths, area) = ([0.0; LAYERS + 1], (TAIL + 1.0) * (-TAIL).exp());
    (widths[0], widths[1]) = (TAIL + 1.0, TAIL);
    for layer in 2..LAYERS {
        widths[layer] = -(area / widths[layer - 1] + (-widths[layer - 1]).exp()).ln();
    }
    let inner = std::array::from_fn(|layer| (widths[layer + 1] / widths[layer] * POINTS) as u32);
    Ziggurat {
        heights: widths.map(|width| (-width).exp()),
        inner,
        half_spacings: std::array::from_fn(|layer| widths[layer] / POINTS / 2.0),
    }
});

impl Ziggurat {
    #[inline(always)]
    fn draw(&self, word: u32, generator: &mut Generator) -> f64 {
        let (layer, point) = (word as usize % LAYERS, word / LAYERS as u32);
        let draw = f64::from((2 * point + 1) as i32) * self.half_spacings[layer];
        if point < self.inner[layer] { draw } else { self.draw_at_edge(layer, draw, generator) }
    }

    #[cold]
    fn draw_at_edge(&self, layer: usize, draw: f64, generator: &mut Generator) -> f64 {
        let [bottom, top] = [self.heights[layer], self.heights[layer + 1]];
        if layer > 0 && bottom + (top - bottom) * generator.random::<f64>() < (-draw).exp() {
            return draw;
        }
        // Past the tail's start, the law is the same again.
        self.draw(generator.next_u32(), generator) + if layer == 0 { TAIL } else { 0.0 }
    }
}

/// Fills `times` with the points of a Poisson process after `start`, whose mean gap is `gap`. `bytes` is
/// room for four random bytes for each.
#[inline(never)]
pub(super) fn fill(times: &mut [f64], start: f64, gap: f64, bytes: &mut [u8], generator: &mut Generator) {
    let (ziggurat, bytes, mut sum) = (&*ZIGGURAT, &mut bytes[..4 * times.len()], 0.0);
    generator.fill_bytes(bytes);
    for (time, word) in times.iter_mut().zip(bytes.as_chunks().0) {
        sum += ziggurat.draw(u32::from_le_bytes(*word), generator);
        *time = start + gap * sum;
    }
}

#[test]
fn the_gaps_are_exponential() {
    let (mut times, mut bytes) = (vec![0.0; 2_000_000], vec![0; 8_000_000]);
    fill(&mut times, 0.0, 1.0, &mut bytes, &mut spikewalk_stats::Seed::new(1, 0).stream(0));
    let count = times.len() as f64;
    assert!((times[times.len() - 1] / count - 1.0).abs() < 4.5 / count.sqrt());
    for level in [0.001f64, 0.05, 0.5, 2.0, 5.0, 7.5, 9.0] {
        let (seen, share) =
            (times.windows(2).filter(|pair| pair[1] - pair[0] > level).count(), (-level).exp());
        assert!(
            (seen as f64 / count - share).abs() < 4.5 * (share * (1.0 - share) / count).sqrt(),
            "{level}"
        );
    }
}
