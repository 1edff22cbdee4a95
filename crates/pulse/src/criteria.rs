//! Every rule for choosing the memory of `memory = "auto"`, and for naming what a net did.
//!
//! Each rule is a pure function of what a run has shown. Those that take [`Diagnostics`] say how many times as
//! long the memory must be, so a rule is met if it returns at most 1. No rule sees a prediction. How long a
//! run lasts at one memory is a matter for [`spikewalk_stats::criteria`].

use spikewalk_model::eisman::MAX_MEMORY;

/// The long memory of a pair over the short one.
pub(crate) const MEMORY_RATIO: f64 = 8.0;
/// From this long memory on, both nets of a pair fire volleys. The short one then has 16 words.
pub(crate) const VOLLEYS_FROM: u32 = 8192;
/// The bias, in standard errors, that the extrapolation may leave. It widens an interval by 4%.
pub(crate) const TOLERABLE_REMAINDER: f64 = 0.3;
/// The relative bias that the long memory may have. The extrapolation leaves a fifth of it.
const TOLERABLE_RELATIVE_BIAS: f64 = 0.025;
/// The shortest memory that is tried.
const SHORTEST_MEMORY: f64 = 64.0;
/// The most bits in the memories of all neurons and replicas: a gigabyte.
const MOST_BITS: f64 = 8e9;
/// A memory in which a net is unlikely to freeze by bad luck.
const UNFROZEN_MEMORY: f64 = 262_144.0;
/// The variance of a level that moves by 0.01. Anything less is not worth a remark.
const VISIBLE_VARIANCE: f64 = 1e-4;

/// What an attempt at one memory has shown.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Diagnostics {
    /// The long memory of the pair.
    pub memory: u32,
    /// The largest bias of a neuron's frequency f at that memory, over f(1 − f). That is the relative bias of
    /// its ratio.
    pub relative_bias: f64,
    /// The largest bias that the extrapolation may have left, in standard errors of the final run.
    pub remainder: f64,
    /// The summed variance of the levels that [`swings`] holds for.
    pub swing: f64,
    /// The same in the attempt before this one.
    pub earlier_swing: f64,
    /// Whether [`is_split`] holds for a neuron, at either memory.
    pub is_split: bool,
    /// Whether a neuron gave only zeros or only ones.
    pub is_frozen: bool,
    /// How many times as long a memory the rest of the budget pays for.
    pub affordable: f64,
    /// The same for the [steps that a run may spare](spikewalk_stats::criteria::spare_steps).
    pub spare: f64,
}

/// The largest power of two up to `bound` that a memory can be.
fn power_of_two(bound: f64) -> u32 {
    1 << (bound.clamp(SHORTEST_MEMORY, MAX_MEMORY.into()) as u32).ilog2()
}

/// The longest memory that fits into a gigabyte.
pub(crate) fn longest_memory(neurons: usize, replicas: usize) -> u32 {
    power_of_two(MOST_BITS / (neurons * replicas) as f64)
}

/// The memory of the first attempt, given the `time` of all replicas together and the `warmup` if the user
/// chose them. Later attempts only lengthen it.
///
/// A given time T should hold 1,024 memories. Within that, the memory is 4√T, so that the bias falls as the
/// errors do. A given warm-up should hold 16. With neither, it is the shortest memory that fires volleys.
pub(crate) fn first_memory(time: Option<f64>, warmup: Option<f64>) -> u32 {
    let for_the_time = time.map_or(VOLLEYS_FROM.into(), |time| (time / 1024.0).min(4.0 * time.sqrt()));
    power_of_two(for_the_time.min(warmup.map_or(f64::INFINITY, |warmup| warmup / 16.0)))
}

/// The relative bias that the noise of a level implies, whatever the two memories seem to agree on.
///
/// If a memory W is far too short, both nets of a pair are about equally wrong. But feedback then inflates the
/// variance of the level by a factor k over the f(1 − f) / W of independent pulses. The curvature of the
/// neuron's response turns variance into bias, and the feedback amplifies that by k again, to at most
/// 1 / 2f(1 − f). So the relative bias is about k² / W.
pub(crate) fn bias_from_noise(frequency: f64, variance: f64, memory: u32) -> f64 {
    let (of_one_pulse, memory) = (frequency * (1.0 - frequency), f64::from(memory));
    let inflation = variance * memory / of_one_pulse;
    inflation * inflation.min(0.5 / of_one_pulse) / memory
}

/// The bias is a power series in the relative bias b. At the short memory its terms fall only if 8b < 1, and
/// otherwise the pair says nothing of what remains.
pub(crate) fn converges(relative_bias: f64) -> bool {
    MEMORY_RATIO * relative_bias < 1.0
}

/// The bias that the extrapolation leaves, as a share of the correction that it makes: 8(b + k / W).
///
/// Richardson extrapolation cancels the term of order 1 / W, and multiplies that of order 1 / W² by −8. A bias
/// of c / (W + k) has such a term even where b is small. k is about 1 for single readjustments, and up to 256
/// for volleys.
pub(crate) fn remaining_share(relative_bias: f64, memory: u32) -> f64 {
    let offset = if memory < VOLLEYS_FROM { 1.0 } else { 256.0 };
    MEMORY_RATIO * (relative_bias + offset / f64::from(memory)).min(1.0)
}

/// The relative bias, which falls as 1 / memory, must be at most 2.5%.
pub(crate) fn convergence(run: &Diagnostics) -> f64 {
    run.relative_bias / TOLERABLE_RELATIVE_BIAS
}

/// The bias that the extrapolation leaves must be at most 0.3 standard errors.
pub(crate) fn remainder(run: &Diagnostics) -> f64 {
    run.remainder / TOLERABLE_REMAINDER
}

/// The noise of a finite memory can carry a replica to another equilibrium than an endless memory reaches. So
/// where replicas differ, the memory grows eightfold for as long as that is cheap. If they still differ, the net
/// starts on the border between two equilibria.
pub(crate) fn agreement(run: &Diagnostics) -> f64 {
    if run.is_split { run.spare.min(MEMORY_RATIO) } else { 0.0 }
}

/// Noise falls as 1 / memory, and an oscillation does not. So a net whose levels swing is tried at four times
/// the memory, unless the last such trial left over 60% of the variance.
pub(crate) fn oscillation(run: &Diagnostics) -> f64 {
    let persists = run.earlier_swing > 0.0 && run.swing > 0.6 * run.earlier_swing;
    if run.swing > 0.0 && !persists { 4.0 } else { 0.0 }
}

/// A short memory can fill with zeros or ones by bad luck, and stay so. A net that froze is tried at a memory of
/// 2¹⁸, or as near to that as 1/32 of the budget pays for.
pub(crate) fn freezing(run: &Diagnostics) -> f64 {
    if run.is_frozen { (UNFROZEN_MEMORY / f64::from(run.memory)).min(run.affordable / 32.0) } else { 0.0 }
}

/// The memory of the next attempt, up to `longest`; `None` if this one is the last.
pub(crate) fn next_memory(run: &Diagnostics, longest: u32) -> Option<u32> {
    let for_the_bias = convergence(run).max(remainder(run));
    // The bias means nothing while replicas differ or levels swing.
    let factor = if run.is_split {
        agreement(run)
    } else if run.swing > 0.0 {
        oscillation(run)
    } else if for_the_bias > 1.0 {
        // Each attempt starts afresh, so it aims well past what is needed, but not far on the word of one run.
        (3.0 * for_the_bias).min(32.0)
    } else {
        freezing(run)
    };
    let factor = Some(factor.min(run.affordable)).filter(|&factor| factor >= 2.0)?;
    let (wanted, volleys) = (f64::from(run.memory) * factor, f64::from(VOLLEYS_FROM));
    // Volleys are cheaper than single readjustments at an eighth of their memory.
    let next = power_of_two(if wanted < volleys / 8.0 { wanted } else { wanted.max(volleys) }).min(longest);
    (next > run.memory).then_some(next)
}

/// Whether replicas stay at different levels: over a time of at least 16 `memories`, the variance `between`
/// their means is visible, and ten times that `within` one replica.
///
/// This is the comparison of Gelman and Rubin, "Inference from iterative simulation using multiple sequences"
/// (Statistical Science, 1992).
pub(crate) fn is_split(between: f64, within: f64, memories: f64) -> bool {
    memories >= 16.0 && between > VISIBLE_VARIANCE && between > 10.0 * within
}

/// Whether a level goes to and fro far more widely than the noise of its memory W explains.
///
/// Noise that takes k memories for each effective sample has a variance of about k / 8W. A level swings if its
/// variance `within` a replica is visible, and 200 times that.
pub(crate) fn swings(within: f64, memory: u32, memories_per_sample: f64) -> bool {
    let noise = memories_per_sample.max(1.0) / (8.0 * f64::from(memory));
    within > VISIBLE_VARIANCE && within > 200.0 * noise
}

#[cfg(test)]
mod tests;
