//! What a steady-state run is asked to do.

use crate::{BlindSpots, Demand, Measurement, Seed};

/// What to measure, and with how much work. Start from [`Plan::new`].
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    /// The number of replicas; at least 1.
    pub replicas: usize,
    /// The family of their random streams.
    pub seed: Seed,
    /// The model time to discard; `None` finds it.
    pub warmup: Option<f64>,
    /// The model time to measure in each replica; `None` runs until the criteria are met.
    pub time: Option<f64>,
    /// The most steps of all replicas together.
    pub budget: f64,
    /// Whether the budget also cuts a given `warmup` or `time` short. It should if the user chose it.
    pub firm_budget: bool,
    /// The time before which the model may look steady only because something has yet to happen, such as the
    /// last step of a schedule. An automatic warm-up starts counting there.
    pub steady_from: f64,
    /// The longest cycle that drives the model. A run that finds its own length measures whole ones.
    pub period: Option<f64>,
    /// Whether each replica is a single sample, however long it runs. That is so where chance picks, once and
    /// for all, which of several steady states a replica ends in, and where the rates change as it is measured.
    pub replicas_are_samples: bool,
    /// In that case, the number up to which the run may raise `replicas` to meet its goal.
    pub most_replicas: usize,
    /// Whether the state is far from normal, so that intervals gain from more samples than a settled run has.
    pub is_skewed: bool,
    /// If all that is wanted are means over large sets of state variables, these are the sets. The run is then
    /// judged by how fast their sums mix, and not by its slowest variable alone.
    pub large_sets: &'a [&'a [u32]],
    /// For each state variable, the level above which a steady rise shows growth without bound. It is
    /// infinite for a variable that is bounded.
    pub growth_floor: &'a (dyn Fn(usize) -> f64 + Sync),
    /// What the model's rates and wiring say that the run so far may have missed.
    pub blind_spots: &'a (dyn Fn(&Measurement) -> BlindSpots + Sync),
    /// The demands that only the caller can work out, such as that of the precision.
    pub goal: &'a (dyn Fn(&Measurement) -> Vec<Demand> + Sync),
    /// Whether the run has shown that its plan does not suit the model, so that the caller will make another.
    /// It then ends at once, settled or not.
    pub is_futile: &'a (dyn Fn(&Measurement) -> bool + Sync),
}

impl Plan<'_> {
    /// A run that ends as soon as its intervals hold, on a model with bounded state and constant rates.
    pub fn new(replicas: usize, seed: Seed, budget: f64) -> Self {
        Self {
            replicas,
            seed,
            warmup: None,
            time: None,
            budget,
            firm_budget: false,
            steady_from: 0.0,
            period: None,
            replicas_are_samples: false,
            most_replicas: replicas,
            is_skewed: true,
            large_sets: &[],
            growth_floor: &|_| f64::INFINITY,
            blind_spots: &|_| BlindSpots::default(),
            goal: &|_| Vec::new(),
            is_futile: &|_| false,
        }
    }
}
