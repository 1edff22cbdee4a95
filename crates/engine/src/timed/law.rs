//! The laws of intervals and delays, ready to be drawn from.

use super::timebase::is_fixed;
use rand::{Rng, RngExt};
use rand_distr::{Exp1, Gamma, StandardNormal};
use spikewalk_model::gelenbe::Shape;
use spikewalk_stats::Generator;

/// A [`Shape`] with its constants worked out. Its mean is 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Law {
    Exponential,
    Fixed,
    Uniform { spread: f64 },
    Gamma { shape: f64, sampler: Gamma<f64> },
    Lognormal { sigma: f64 },
    Weibull { shape: f64, scale: f64 },
}

impl Law {
    pub(crate) fn new(shape: Shape) -> Self {
        match if is_fixed(shape) { Shape::Fixed } else { shape } {
            Shape::Exponential => Self::Exponential,
            Shape::Fixed => Self::Fixed,
            Shape::Uniform { spread } => Self::Uniform { spread },
            Shape::Gamma { shape } => {
                let sampler = Gamma::new(shape, shape.recip()).expect("the network checked the shape");
                Self::Gamma { shape, sampler }
            }
            Shape::Lognormal { sigma } => Self::Lognormal { sigma },
            Shape::Weibull { shape } => {
                Self::Weibull { shape, scale: libm::tgamma(1.0 + shape.recip()).recip() }
            }
        }
    }

    /// The least that a draw of this shape can be.
    pub(crate) fn least(shape: Shape) -> f64 {
        match shape {
            Shape::Uniform { spread } => 1.0 - spread,
            _ => f64::from(is_fixed(shape)),
        }
    }

    /// Fills a slice with draws.
    pub(super) fn fill(&self, draws: &mut [f64], generator: &mut Generator) {
        match *self {
            Self::Exponential => draws.fill_with(|| exponential(generator)),
            Self::Gamma { shape, .. } if shape >= 1.0 => fill_gamma(draws, shape, generator),
            _ => draws.fill_with(|| self.draw(generator)),
        }
    }

    pub(super) fn draw(&self, generator: &mut Generator) -> f64 {
        match *self {
            Self::Exponential => exponential(generator),
            Self::Fixed => 1.0,
            Self::Uniform { spread } => 1.0 + spread * (2.0 * generator.random::<f64>() - 1.0),
            Self::Gamma { sampler, .. } => generator.sample(sampler),
            Self::Lognormal { sigma } => (sigma * (normal(generator) - sigma / 2.0)).exp(),
            Self::Weibull { shape, scale } => scale * exponential(generator).powf(shape.recip()),
        }
    }

    /// A draw on the condition that it is at least `age`. It takes a bounded mean time however rare that
    /// is. An interval that cannot last so long ends at `age`.
    pub(super) fn draw_beyond(&self, age: f64, generator: &mut Generator) -> f64 {
        let draw = match *self {
            Self::Exponential => age + exponential(generator),
            Self::Fixed => 1.0,
            Self::Uniform { spread } => {
                let least = age.max(1.0 - spread);
                least + (1.0 + spread - least) * generator.random::<f64>()
            }
            Self::Gamma { shape, sampler } if age * shape <= shape.max(1.0) + shape.sqrt() => {
                first_beyond(age, || generator.sample(sampler))
            }
            Self::Gamma { shape, .. } => gamma_tail(shape, age * shape, generator) / shape,
            Self::Lognormal { sigma } => {
                (sigma * (normal_beyond(age.ln() / sigma + sigma / 2.0, generator) - sigma / 2.0)).exp()
            }
            // The cumulative hazard is (age / scale)^shape, and grows by an exponential draw.
            Self::Weibull { shape, scale } => {
                let hazard = (age / scale).powf(shape) + exponential(generator);
                if hazard.is_finite() { scale * hazard.powf(shape.recip()) } else { age }
            }
        };
        draw.max(age)
    }
}

#[inline(always)]
fn exponential(generator: &mut Generator) -> f64 {
    generator.sample(Exp1)
}

#[inline(always)]
fn normal(generator: &mut Generator) -> f64 {
    generator.sample(StandardNormal)
}

/// Gamma draws of mean 1, by Marsaglia and Tsang's method (2000) for a shape of at least 1.
///
/// A candidate from the normal variable x stands with the chance exp(−h), where h = 3d·Σ (−y)ᵏ/k over k ≥ 4
/// and y = cx. That sum is at most its first term, over 1 + y if y is negative, and exp(−h) is at least
/// 1 − h. This bound spares nearly all logarithms, and all but 32 bits of the uniform draw.
fn fill_gamma(draws: &mut [f64], shape: f64, generator: &mut Generator) {
    let d = shape - 1.0 / 3.0;
    let (c, scale, bit) = ((9.0 * d).sqrt().recip(), d / shape, 0.5f64.powi(32));
    draws.fill_with(|| {
        loop {
            let (y, spot) = (c * normal(generator), f64::from(generator.next_u32()) * bit);
            let (root, bound) = (1.0 + y, 0.75 * d * (y * y) * (y * y));
            if bound < spot * (1.0 + 0.5 * (y - y.abs())) || {
                let h = 3.0 * d * (y * (1.0 - y * (0.5 - y / 3.0)) - y.ln_1p());
                root > 0.0 && -(-h).exp_m1() < spot + bit * generator.random::<f64>()
            } {
                return scale * root * root * root;
            }
        }
    });
}

fn first_beyond(least: f64, draw: impl FnMut() -> f64) -> f64 {
    std::iter::repeat_with(draw).find(|&draw| draw >= least).expect("the draws never end")
}

/// A standard normal variable that is at least `least`. Far out, by Marsaglia's tail method (1964).
fn normal_beyond(least: f64, generator: &mut Generator) -> f64 {
    if least < 1.0 {
        return first_beyond(least, || normal(generator));
    }
    loop {
        let excess = exponential(generator) / least;
        if excess * excess <= 2.0 * exponential(generator) {
            return least + excess;
        }
    }
}

/// A gamma variable of scale 1 that is at least `least`, which lies past the mode. The proposal is the
/// exponential law that touches the density at `least`, or that of rate 1 for a shape below 1.
fn gamma_tail(shape: f64, least: f64, generator: &mut Generator) -> f64 {
    let slope = (shape - 1.0).max(0.0) / least;
    loop {
        let excess = exponential(generator) / (1.0 - slope);
        if slope * excess - (shape - 1.0) * (excess / least).ln_1p() <= exponential(generator) {
            return least + excess;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use spikewalk_stats::Seed;

    #[test]
    fn batches_of_gamma_draws_have_the_moments_of_the_law() {
        for shape in [1.0, 2.5, 40.0] {
            let mut draws = vec![0.0; 1_000_000];
            Law::new(Shape::Gamma { shape }).fill(&mut draws, &mut Seed::new(1, 0).stream(0));
            // The Laplace transform at s is (1 + s/shape)^−shape, which gives its own variance too.
            let transform = |s: f64| (1.0 + s / shape).powf(-shape);
            for s in [-0.3, 1.0, 8.0] {
                let mean = draws.iter().map(|draw| (-s * draw).exp()).sum::<f64>() / 1e6;
                let error = ((transform(2.0 * s) - transform(s).powi(2)) / 1e6).sqrt();
                assert!((mean - transform(s)).abs() < 4.5 * error, "shape {shape} at {s}: {mean}");
            }
        }
    }

    #[test]
    fn a_draw_beyond_an_age_has_the_law_of_the_plain_draws_that_exceed_it() {
        let generator = &mut Seed::new(1, 0).stream(0);
        let cases = [
            (Shape::Exponential, 2.0),
            (Shape::Uniform { spread: 0.6 }, 1.2),
            (Shape::Gamma { shape: 4.0 }, 0.7),
            (Shape::Gamma { shape: 4.0 }, 1.8),
            (Shape::Gamma { shape: 0.3 }, 6.0),
            (Shape::Lognormal { sigma: 0.8 }, 0.5),
            (Shape::Lognormal { sigma: 0.8 }, 2.5),
            (Shape::Weibull { shape: 0.7 }, 2.0),
        ];
        for (shape, age) in cases {
            let (law, count) = (Law::new(shape), 20_000);
            let mut plain: Vec<f64> = (0..count).map(|_| first_beyond(age, || law.draw(generator))).collect();
            plain.sort_by(f64::total_cmp);
            let direct: Vec<f64> = (0..count).map(|_| law.draw_beyond(age, generator)).collect();
            for share in [0.1, 0.5, 0.9] {
                let quantile = plain[(share * count as f64) as usize];
                let below = direct.iter().filter(|&&draw| draw < quantile).count() as f64 / count as f64;
                let error = (2.0 * share * (1.0 - share) / count as f64).sqrt();
                assert!((below - share).abs() < 4.5 * error, "{shape:?} beyond {age}: {below} for {share}");
            }
        }
    }
}
