//! The weighted sums that the walkers collect, and the estimates that follow from them.

use crate::Estimate;

/// One rare episode is taken to last this many steps. It keeps a width on a share that never changed.
const EPISODE_STEPS: f64 = 10.0;

/// One walker's sums, in which every copy counts with its weight.
#[derive(Debug, Clone, Default)]
pub(super) struct Sums {
    /// The model time spent at each level.
    pub(super) times: Vec<f64>,
    /// The units that came, those that were lost, and those that found the guide's top level taken.
    pub(super) arrived: f64,
    pub(super) lost: f64,
    pub(super) past_top: f64,
    /// The steps of the walker's main path.
    pub(super) main_steps: u64,
    /// Whether an excursion was given up before its end, which leaves the sums too low.
    pub(super) is_cut: bool,
}

impl Sums {
    #[inline]
    pub(super) fn hold(&mut self, level: usize, time: f64) {
        if level >= self.times.len() {
            self.times.resize(level + 1, 0.0);
        }
        self.times[level] += time;
    }

    pub(super) fn add(&mut self, other: &Self) {
        other.times.iter().enumerate().for_each(|(level, &time)| self.hold(level, time));
        self.arrived += other.arrived;
        self.lost += other.lost;
        self.past_top += other.past_top;
        self.main_steps += other.main_steps;
        self.is_cut |= other.is_cut;
    }
}

/// What independent walkers have found together.
#[derive(Debug)]
pub(super) struct Findings {
    /// The share of time at each level or above, from level 0 to the first that was never reached.
    pub(super) tails: Vec<Estimate>,
    /// The shares of the arriving units that were lost, and that found the top level taken.
    pub(super) loss: Estimate,
    pub(super) past_top: Estimate,
    /// The model time of all walkers together.
    pub(super) time: f64,
    pub(super) is_cut: bool,
}

impl Findings {
    pub(super) fn new(walkers: &[Sums]) -> Self {
        let main_steps: u64 = walkers.iter().map(|sums| sums.main_steps).sum();
        let episode = EPISODE_STEPS / (main_steps as f64).max(EPISODE_STEPS);
        let each = |pick: fn(&Sums) -> f64| walkers.iter().map(pick).collect::<Vec<_>>();
        let (times, arrived) = (each(|sums| sums.times.iter().rev().sum()), each(|sums| sums.arrived));

        let levels = walkers.iter().map(|sums| sums.times.len()).max().unwrap_or(0);
        let mut above = vec![0.0; walkers.len()];
        let tail = |level: usize| {
            for (above, sums) in above.iter_mut().zip(walkers) {
                *above += sums.times.get(level).unwrap_or(&0.0);
            }
            ratio(&above, &times, episode)
        };
        let mut tails: Vec<_> = (0..=levels.max(1)).rev().map(tail).collect();
        tails.reverse();
        Self {
            tails,
            time: times.iter().sum(),
            loss: ratio(&each(|sums| sums.lost), &arrived, episode),
            past_top: ratio(&each(|sums| sums.past_top), &arrived, episode),
            is_cut: walkers.iter().any(|sums| sums.is_cut),
        }
    }

    /// The first level above 0 whose tail is at most this share.
    pub(super) fn level_at(&self, share: f64) -> usize {
        self.tails.partition_point(|tail| tail.mean > share).max(1)
    }
}

/// The ratio of two totals over the walkers, by the delta method. `episode` is a share of the result.
fn ratio(parts: &[f64], wholes: &[f64], episode: f64) -> Estimate {
    let (part, whole, count) = (parts.iter().sum::<f64>(), wholes.iter().sum::<f64>(), parts.len() as f64);
    let freedom = parts.len() - 1;
    if part == 0.0 {
        return Estimate { mean: 0.0, error: 0.0, episode: 0.0, freedom };
    }
    // Shares of the totals are compared, because the square of a very rare tail would underflow.
    let squares: f64 = parts.iter().zip(wholes).map(|(own, all)| (own / part - all / whole).powi(2)).sum();
    let mean = part / whole;
    // Stopping at a narrow interval favours the runs whose spread happens to be small, as in an ordinary run.
    let stopping = 1.0 + 4.0 / freedom as f64;
    let error = mean * (stopping * squares * count / (count - 1.0)).sqrt().hypot(episode);
    Estimate { mean, error, episode: mean * episode, freedom }
}

/// The half-width of an estimate's 95% interval as a share of its mean; infinite if nothing was seen.
pub(super) fn relative_width(estimate: &Estimate) -> f64 {
    if estimate.mean > 0.0 { estimate.half_width() / estimate.mean } else { f64::INFINITY }
}
