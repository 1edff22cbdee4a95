//! Batch means of every replica: running them in parallel, and storing them in bounded memory.

use crate::{Effort, Halt, Interrupt, Layout, Replica, Tally};
use rayon::prelude::*;

/// Below this many steps, handing work to another thread costs more than it saves.
const PARALLEL_STEPS: f64 = 2e4;

/// One replica's batches.
#[derive(Debug, Clone)]
pub(crate) struct Track {
    /// Each batch's mean of every channel. Single precision halves the memory of a big net, and its
    /// rounding, 6e-8 of the value, averages out far below any interval.
    pub(crate) batches: Vec<Box<[f32]>>,
    /// Per state variable, the time integral of the squared distance from its batch's mean.
    pub(crate) scatter: Vec<f32>,
    /// The number of batches that `scatter` covers, in units of the current batch length.
    pub(crate) covered: f32,
}

impl Track {
    fn push(&mut self, tally: &Tally) {
        self.batches.push(tally.means.iter().map(|&mean| mean as f32).collect());
        for ((scatter, square), mean) in self.scatter.iter_mut().zip(&tally.squares).zip(&tally.means) {
            *scatter += (square - mean * mean).max(0.0) as f32;
        }
        self.covered += 1.0;
    }

    /// Joins neighbouring batches.
    fn halve(&mut self) {
        self.scatter.iter_mut().for_each(|scatter| *scatter /= 2.0);
        self.covered /= 2.0;
        let mut old = std::mem::take(&mut self.batches).into_iter();
        while let (Some(mut first), Some(second)) = (old.next(), old.next()) {
            for ((scatter, a), b) in self.scatter.iter_mut().zip(&first).zip(&second) {
                *scatter += (a - b) * (a - b) / 4.0;
            }
            first.iter_mut().zip(&second).for_each(|(a, b)| *a = (*a + b) / 2.0);
            self.batches.push(first);
        }
    }
}

/// The replicas of a run.
pub(crate) struct Crew<'a> {
    pub(crate) replicas: Vec<Box<dyn Replica + 'a>>,
    /// The simulator's steps per unit of time.
    pub(crate) total_rate: f64,
}

impl Crew<'_> {
    pub(crate) fn effort(&self) -> Effort {
        self.replicas.iter().map(|replica| replica.effort()).sum()
    }
}

/// Equally long batches, as many in each replica.
#[derive(Debug, Clone)]
pub(crate) struct Series {
    pub(crate) layout: Layout,
    pub(crate) tracks: Vec<Track>,
    /// The model time in one batch.
    pub(crate) span: f64,
    /// The most batches per replica; even. When they are full, the span doubles.
    capacity: usize,
}

impl Series {
    pub(crate) fn new(layout: Layout, replicas: usize, span: f64, capacity: usize) -> Self {
        let track = Track { batches: Vec::new(), scatter: vec![0.0; layout.state_variables], covered: 0.0 };
        Self { layout, tracks: vec![track; replicas], span, capacity }
    }

    /// The number of batches in each replica.
    pub(crate) fn depth(&self) -> usize {
        self.tracks[0].batches.len()
    }

    /// Whether the next batch will be twice as long.
    pub(crate) fn is_full(&self) -> bool {
        self.depth() == self.capacity
    }

    /// The model time measured in each replica.
    pub(crate) fn time(&self) -> f64 {
        self.depth() as f64 * self.span
    }

    /// Every batch, replica by replica.
    pub(crate) fn batches(&self) -> impl Iterator<Item = &[f32]> + Clone {
        self.tracks.iter().flat_map(|track| track.batches.iter().map(|batch| &**batch))
    }

    /// Joins neighbouring batches, of which there must be an even number.
    pub(crate) fn halve(&mut self) {
        self.tracks.iter_mut().for_each(Track::halve);
        self.span *= 2.0;
    }

    /// Adds one round of batches on the way to `time`. After a halt the series holds the batches
    /// that every replica finished.
    pub(crate) fn advance(&mut self, crew: &mut Crew, time: f64, interrupt: &Interrupt) -> Result<(), Halt> {
        if self.is_full() {
            self.halve();
        }
        // Long batches go one at a time, so that an interrupt loses little.
        let steps = self.span * crew.total_rate;
        let wanted = ((time - self.time()) / self.span - 1e-9).ceil().min((1e6 / steps).ceil());
        let count = (wanted as usize).clamp(1, self.capacity - self.depth());
        self.round(crew, count, steps * count as f64 > PARALLEL_STEPS, interrupt)
    }

    fn round(
        &mut self,
        crew: &mut Crew,
        count: usize,
        parallel: bool,
        interrupt: &Interrupt,
    ) -> Result<(), Halt> {
        let (layout, span) = (self.layout, self.span);
        let run = |(replica, track): (&mut Box<dyn Replica + '_>, &mut Track)| {
            let mut tally = Tally::new(layout);
            (0..count)
                .try_for_each(|_| replica.advance(span, &mut tally, interrupt).map(|()| track.push(&tally)))
        };
        // Every replica runs to its own end, so which halt is reported does not depend on the threads.
        let results: Vec<_> = if parallel {
            crew.replicas.par_iter_mut().zip(&mut self.tracks).with_max_len(1).map(run).collect()
        } else {
            crew.replicas.iter_mut().zip(&mut self.tracks).map(run).collect()
        };
        let depth = self.tracks.iter().map(|track| track.batches.len()).min().unwrap_or(0);
        self.tracks.iter_mut().for_each(|track| track.batches.truncate(depth));
        results.into_iter().collect()
    }
}

/// Computes one value per channel from blocks of channels that fit the cache, in parallel if there
/// are several.
pub(crate) fn by_blocks<T: Send>(
    count: usize,
    block: impl Fn(std::ops::Range<usize>) -> Vec<T> + Sync,
) -> Vec<T> {
    const SIZE: usize = 1024;
    if count <= SIZE {
        return block(0..count);
    }
    // A few hundred blocks at a time, so that the values are never in memory twice.
    let mut values = Vec::with_capacity(count);
    while values.len() < count {
        let starts = (values.len()..count).into_par_iter().step_by(SIZE).take(256);
        values.par_extend(starts.flat_map_iter(|start| block(start..count.min(start + SIZE))));
    }
    values
}

/// Weighted means and scatters of several channels at once, by West's one-pass update.
#[derive(Debug, Clone)]
pub(crate) struct Moments {
    pub(crate) weight: f64,
    pub(crate) means: Vec<f64>,
    /// The weighted sums of squared distances from the means.
    pub(crate) scatters: Vec<f64>,
}

impl Moments {
    pub(crate) fn new(channels: usize) -> Self {
        Self { weight: 0.0, means: vec![0.0; channels], scatters: vec![0.0; channels] }
    }

    pub(crate) fn add(&mut self, weight: f64, values: impl IntoIterator<Item = f64>) {
        self.weight += weight;
        let share = weight / self.weight;
        for ((mean, scatter), value) in self.means.iter_mut().zip(&mut self.scatters).zip(values) {
            let before = value - *mean;
            *mean += share * before;
            *scatter += weight * before * (value - *mean);
        }
    }
}

/// A block of a batch in double precision.
pub(crate) fn widen(values: &[f32]) -> impl Iterator<Item = f64> {
    values.iter().map(|&value| f64::from(value))
}
