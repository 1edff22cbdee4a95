//! An estimated mean: its interval, and how far a claimed value lies from it.

use crate::critical_value;

/// The range of a quantity, which decides how its skew is allowed for.
///
/// A time average of rare or long episodes is skewed to the right, and a run that happens to see few
/// of them finds both a low mean and a low spread. Working on a logarithmic scale undoes that.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scale {
    /// Any real number, with no known skew.
    Linear,
    /// A share of time, from 0 to 1.
    Share,
    /// A number from 0 upward. Tests use the power −`skew` in place of the logarithm, which is 0.
    Positive {
        /// 0 suits a sum of independent episodes, and 4 the area under a long random walk.
        skew: f64,
    },
}

/// A mean with its uncertainty.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Its standard error; never less than `episode`.
    pub error: f64,
    /// What one more rare episode would have added to the mean.
    pub episode: f64,
    /// The degrees of freedom of the error.
    pub freedom: usize,
}

impl Estimate {
    /// The half-width of the 95% interval on the linear scale.
    pub fn half_width(&self) -> f64 {
        critical_value(0.05, self.freedom) * self.error
    }

    /// The 95% interval.
    pub fn interval(&self, scale: Scale) -> (f64, f64) {
        let Self { mean, episode, .. } = *self;
        let half_width = self.half_width();
        if half_width == 0.0 {
            return (mean, mean);
        }
        // One episode is added at each end of the range, so that a mean of 0 or 1 has a logarithm.
        let (above, below) = (mean + episode, 1.0 - mean + episode);
        match scale {
            Scale::Linear => (mean - half_width, mean + half_width),
            Scale::Positive { .. } => {
                let bound = |sign: f64| mean + above * (sign * half_width / above).exp_m1();
                (bound(-1.0).max(0.0), bound(1.0))
            }
            Scale::Share if episode >= 1.0 => (0.0, 1.0),
            Scale::Share => {
                let step = half_width * (1.0 / above + 1.0 / below);
                let bound =
                    |sign: f64| (above + below) / (1.0 + below / above * (-sign * step).exp()) - episode;
                (bound(-1.0).clamp(0.0, mean), bound(1.0).clamp(mean, 1.0))
            }
        }
    }

    /// How many standard errors `claim` lies from the mean, to be held against a [`critical_value`].
    ///
    /// Each side uses the scale that is cautious there, so the test keeps its level in the far tail,
    /// where a verdict over thousands of neurons needs it.
    pub fn deviation(&self, claim: f64, scale: Scale) -> f64 {
        let gap = (claim - self.mean).abs();
        // The gap on a power scale, in the units of the mean, seen from a distance `room` to the bound.
        let stretched = |room: f64, skew: f64| {
            let log = (gap / room).ln_1p();
            room * if skew > 0.0 { -(-skew * log).exp_m1() / skew } else { log }
        };
        let (above, below) = (self.mean + self.episode, 1.0 - self.mean + self.episode);
        let distance = match scale {
            _ if gap == 0.0 => return 0.0,
            _ if self.error == 0.0 => return f64::INFINITY,
            Scale::Positive { skew } if claim > self.mean => stretched(above, skew),
            Scale::Positive { .. } => self.as_dips(gap),
            Scale::Linear => gap,
            Scale::Share if claim > self.mean => stretched(above, 0.0).max(self.as_episodes(above, gap)),
            // Below the mean, the logit scale is the cautious one only where a share is near 1.
            Scale::Share => {
                let logits = (gap / below).ln_1p() - (-(gap / above).min(1.0)).ln_1p();
                gap.min((logits * above * below / (above + below)).max(self.as_episodes(below, gap)))
            }
        };
        distance / self.error
    }

    /// The distance, in the units of the error, to a value that is lower by `gap`, if the error comes from dips
    /// below a ceiling.
    ///
    /// A potential that is nearly always at a capacity, or holds nearly all units of a closed net, is skewed to the
    /// left. The error tells how much dips of the known size can have taken off the mean, and their number is
    /// judged on the square root. Where the error is that of many episodes, the result is just the gap.
    fn as_dips(&self, gap: f64) -> f64 {
        let taken_off = self.error * self.error / (2.0 * self.episode);
        2.0 * gap / (1.0 + (1.0 + gap / taken_off).sqrt())
    }

    /// The distance, in the units of the error, from a share `room` to one that is larger by `gap`, if the share is
    /// a sum of independent episodes of the known size.
    ///
    /// A logarithm is needed where a run that misses episodes also finds too small an error. But the variance of
    /// such a sum is known, 2·room·episode, and the likelihood ratio then gives the milder square root. A margin
    /// allows for larger episodes while few are seen. The result fades if the error is well above the known one.
    fn as_episodes(&self, room: f64, gap: f64) -> f64 {
        let known = (2.0 * self.episode * (room + 8.0 * self.episode)).sqrt();
        let ratio = self.error / known;
        2.0 * ((room * (room + gap)).sqrt() - room) * ratio.min(1.0).min(1.5 / ratio)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCALES: [Scale; 3] = [Scale::Linear, Scale::Share, Scale::Positive { skew: 4.0 }];

    #[test]
    fn a_precise_estimate_has_the_textbook_interval_on_every_scale() {
        let estimate = Estimate { mean: 0.3, error: 1e-6, episode: 1e-12, freedom: 10 };
        for scale in SCALES {
            let (low, high) = estimate.interval(scale);
            assert!(((high - low) / 2e-6 - 2.228_139).abs() < 1e-4, "{scale:?}");
            for claim in [0.3 - 5e-6, 0.3 + 5e-6] {
                assert!((estimate.deviation(claim, scale) - 5.0).abs() < 1e-3, "{scale:?}");
            }
        }
    }

    #[test]
    fn a_few_dips_below_a_ceiling_are_judged_as_a_count() {
        // Of 3,000 replicas 3 ended at 0 and not at 1. If 12 were expected, so few come once in 436 times, which is
        // a two-sided normal deviate of 2.8. The gap is 5.2 standard errors.
        let few = Estimate { mean: 0.999, error: 3f64.sqrt() / 3000.0, episode: 0.5 / 3000.0, freedom: 2999 };
        assert!((2.8..3.5).contains(&few.deviation(0.996, Scale::Positive { skew: 4.0 })));
    }

    #[test]
    fn a_share_that_never_changed_keeps_a_width() {
        let never = Estimate { mean: 0.0, error: 1e-6, episode: 1e-6, freedom: 63 };
        let (low, high) = never.interval(Scale::Share);
        // With no episode seen, 3.7 expected ones are still plausible at 95%.
        assert!(low == 0.0 && (3.7e-6..1e-5).contains(&high));
        let (low, high) = Estimate { mean: 1.0, ..never }.interval(Scale::Share);
        assert!(high == 1.0 && (3.7e-6..1e-5).contains(&(1.0 - low)));
        assert!(never.deviation(1e-5, Scale::Share) < 3.0 && never.deviation(0.1, Scale::Share) > 10.0);
    }
}
