//! Means over replicas at chosen times.

use crate::series::Moments;
use crate::{Control, Effort, Estimate, Halt, Progress, Seed, Simulator};
use rayon::prelude::*;

/// The result of [`transient`].
#[derive(Debug, Clone)]
pub struct Transient {
    /// The work of the replicas that finished.
    pub effort: Effort,
    /// Why not all of them did.
    pub halt: Option<Halt>,
    times: Vec<f64>,
    channels: usize,
    moments: Moments,
    largest: Vec<f64>,
}

impl Transient {
    /// The number of replicas that finished.
    pub fn replicas(&self) -> usize {
        self.moments.weight as usize
    }

    /// The times at which the channels were read.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// The largest value that a channel had in any replica, at the start or at any of the times.
    pub fn largest(&self, channel: usize) -> f64 {
        self.largest[channel]
    }

    /// The mean of a channel at the `instant`-th time. `unit` is what a rare replica that was not
    /// drawn might have added to that channel.
    pub fn estimate(&self, instant: usize, channel: usize, unit: f64) -> Estimate {
        let (at, count) = (instant * self.channels + channel, self.moments.weight);
        let square = self.moments.scatters[at] / (count * (count - 1.0).max(1.0));
        let grain = 0.5 * unit / count;
        let error = (square + grain * grain).sqrt();
        Estimate { mean: self.moments.means[at], error, grain, freedom: self.replicas() - 1 }
    }
}

/// Runs `replicas` independent replicas from the initial state, and reads the channels at each of
/// `times`, which must not decrease. Memory does not grow with the number of replicas.
///
/// # Errors
/// A halt that came before the first replica had finished.
pub fn transient(
    simulator: &dyn Simulator,
    times: &[f64],
    replicas: usize,
    seed: Seed,
    control: Control,
) -> Result<Transient, Halt> {
    let channels = simulator.layout().channels;
    let size = times.len() * channels;
    let path = |index: usize| {
        let mut replica = simulator.replica(seed.stream(index as u64));
        let mut path = vec![0.0; size];
        for ((before, time), values) in [0.0].iter().chain(times).zip(times).zip(path.chunks_mut(channels)) {
            replica.sample(time - before, values, control.interrupt)?;
        }
        Ok((path, replica.effort()))
    };

    let (moments, mut largest) = (Moments::new(size), vec![0.0; channels]);
    simulator.replica(seed.stream(0)).sample(0.0, &mut largest, control.interrupt)?;
    let mut result = Transient {
        effort: Effort::default(),
        halt: None,
        times: times.to_vec(),
        channels,
        moments,
        largest,
    };
    // Paths are added in order, so the size of a round changes no result.
    let round =
        (4_000_000 / size.max(1)).clamp(rayon::current_num_threads(), 1024.max(rayon::current_num_threads()));
    while result.replicas() < replicas && result.halt.is_none() {
        let indices = result.replicas()..replicas.min(result.replicas() + round);
        let paths: Vec<Result<_, Halt>> = indices.into_par_iter().map(path).collect();
        let added = paths.into_iter().try_for_each(|outcome| {
            let (path, effort) = outcome?;
            for values in path.chunks(channels) {
                result
                    .largest
                    .iter_mut()
                    .zip(values)
                    .for_each(|(largest, value)| *largest = value.max(*largest));
            }
            result.moments.add(1.0, path);
            result.effort = [result.effort, effort].into_iter().sum();
            Ok(())
        });
        result.halt = added.and(control.interrupt.check()).err();
        let fraction = result.replicas() as f64 / replicas as f64;
        (control.progress)(Progress::measuring(fraction, result.effort.events));
    }
    match &result.halt {
        Some(halt) if result.replicas() == 0 => Err(halt.clone()),
        _ => Ok(result),
    }
}
