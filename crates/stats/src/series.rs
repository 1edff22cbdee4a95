//! The batch means of a run, in bounded memory.
//!
//! Batches may differ in length. When the series is full, the two shortest neighbours are joined to make
//! room. So a run can end at any time that its criteria ask for, and always has as many batches as fit.

use crate::Layout;
use crate::moments::{accumulate, widen};

/// One stretch of model time in all replicas.
#[derive(Debug, Clone)]
pub(crate) struct Batch {
    /// Its length.
    pub(crate) span: f64,
    /// The mean of every channel, replica by replica. Single precision halves the memory of a big net, and
    /// its rounding, 6e-8 of the value, averages out far below any interval.
    pub(crate) means: Box<[f32]>,
    /// The variance of each state variable within the stretch, averaged over the replicas.
    pub(crate) variances: Box<[f32]>,
}

/// Consecutive batches. Those of the warm-up have been dropped from the front.
#[derive(Debug, Clone)]
pub(crate) struct Series {
    pub(crate) layout: Layout,
    pub(crate) replicas: usize,
    pub(crate) batches: Vec<Batch>,
    /// The model time at which the first batch begins: the warm-up so far.
    pub(crate) start: f64,
    /// The state variables in the last batch of the warm-up, averaged over the replicas; `None` without one.
    pub(crate) last_dropped: Option<Vec<f32>>,
    /// How many of the state variables make up the history.
    plotted: usize,
    /// The history of the batches that were dropped.
    dropped: Vec<(f64, f64)>,
}

impl Series {
    pub(crate) fn new(layout: Layout, replicas: usize, plotted: usize) -> Self {
        Self {
            layout,
            replicas,
            batches: Vec::new(),
            start: 0.0,
            last_dropped: None,
            plotted,
            dropped: Vec::new(),
        }
    }

    /// The number of batches in each replica.
    pub(crate) fn depth(&self) -> usize {
        self.batches.len()
    }

    /// The model time that the batches cover in each replica.
    pub(crate) fn time(&self) -> f64 {
        self.batches.iter().map(|batch| batch.span).sum()
    }

    /// One replica's means of all channels in a batch.
    pub(crate) fn means<'b>(&self, batch: &'b Batch, replica: usize) -> &'b [f32] {
        &batch.means[replica * self.layout.channels..][..self.layout.channels]
    }

    /// The means of the state variables in a batch, over all replicas.
    pub(crate) fn mean_state(&self, batch: &Batch) -> Vec<f32> {
        let mut state = vec![0.0; self.layout.state_variables];
        for means in batch.means.chunks(self.layout.channels) {
            accumulate(&mut state, 1.0, widen(means));
        }
        state.into_iter().map(|sum| (sum / self.replicas as f64) as f32).collect()
    }

    /// Joins batches until fewer than `capacity` are left, which must be at least 2.
    pub(crate) fn make_room(&mut self, capacity: usize) {
        while self.depth() >= capacity {
            let length = |&at: &usize| self.batches[at].span + self.batches[at + 1].span;
            let shortest = (0..self.depth() - 1).min_by(|a, b| length(a).total_cmp(&length(b)));
            self.join(shortest.expect("there are two batches"));
        }
    }

    /// Joins a batch and the one after it.
    fn join(&mut self, at: usize) {
        let (second, first) = (self.batches.remove(at + 1), &mut self.batches[at]);
        first.span += second.span;
        let share = (second.span / first.span) as f32;
        for (own, other) in first.variances.iter_mut().zip(&second.variances) {
            *own += share * (other - *own);
        }
        // The gap between the two means becomes variance within the joined batch.
        let (channels, weight) = (self.layout.channels, share * (1.0 - share) / self.replicas as f32);
        for (own, other) in first.means.chunks_mut(channels).zip(second.means.chunks(channels)) {
            for ((variance, own), other) in first.variances.iter_mut().zip(&*own).zip(other) {
                *variance += weight * (other - own) * (other - own);
            }
            own.iter_mut().zip(other).for_each(|(own, other)| *own += share * (other - *own));
        }
    }

    /// Makes the first batch part of the warm-up.
    pub(crate) fn drop_first(&mut self) {
        let batch = self.batches.remove(0);
        self.dropped.push(self.point(&batch, self.start));
        self.last_dropped = Some(self.mean_state(&batch));
        self.start += batch.span;
    }

    /// For each batch since time 0, its middle and the mean of the plotted state variables in it.
    pub(crate) fn history(&self) -> Vec<(f64, f64)> {
        let (mut points, mut start) = (self.dropped.clone(), self.start);
        for batch in &self.batches {
            points.push(self.point(batch, start));
            start += batch.span;
        }
        points
    }

    fn point(&self, batch: &Batch, start: f64) -> (f64, f64) {
        let plotted =
            (0..self.replicas).flat_map(|replica| widen(&self.means(batch, replica)[..self.plotted]));
        (start + batch.span / 2.0, plotted.sum::<f64>() / (self.plotted * self.replicas) as f64)
    }
}

#[test]
fn joined_batches_keep_the_mean_and_the_variance_of_the_whole() {
    let mut series = Series::new(Layout { channels: 1, state_variables: 1 }, 1, 1);
    for (span, value) in [(4.0, 7.0), (1.0, 0.0), (3.0, 4.0)] {
        series.batches.push(Batch { span, means: [value].into(), variances: [1.0].into() });
    }
    series.make_room(3);
    let joined = &series.batches[1];
    assert_eq!((series.depth(), joined.span, joined.means[0], joined.variances[0]), (2, 4.0, 3.0, 4.0));
}
