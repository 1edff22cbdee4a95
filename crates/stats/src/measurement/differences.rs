//! What the measurement of a [pair](crate::Paired) says of each design, and of their differences.
//!
//! On common random numbers two designs mostly do the same, and their difference is a sum of *partings*:
//! episodes in which they went different ways until they met again. A small change makes few partings. Then the
//! spread of the batches says little, and nothing at all if there was none.

use super::{BlindSpots, Catalogue, Measurement};
use crate::criteria::{Criterion, Demand};
use crate::mixing::Mixing;
use crate::moments::BLOCK;
use crate::series::{Batch, Series};
use crate::{Estimate, Pairing};
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

/// A batch has shown a parting if the twins' integrals over it differ by this share of an episode. Less than that
/// may be only a slight shift of every event, which says nothing of the rare events that the shift reorders.
const LEAST_PARTING: f64 = 0.1;
/// A run that has seen no episode of a channel leaves this many plausible.
const UNSEEN_EPISODES: f64 = 3.0;
/// With so many batches that differ, the allowance for partings that were not seen is halved.
const FEW_PARTINGS: f64 = 16.0;
/// The skewness of a mean at which its 95% interval still covers 94.4%.
const TOLERABLE_SKEWNESS: f64 = 0.15;
/// The allowance for one more episode widens an interval by 3% if it is this share of the standard error.
const NEGLIGIBLE_ALLOWANCE: f64 = 0.25;
/// The most that one stage is asked to add for the sake of partings, of which it may have seen none.
const MOST_DEMANDED: f64 = 64.0;

/// The same channel in the first design and in the second, by their numbers in the pair.
pub type Twins = [usize; 2];

impl Measurement {
    /// The measurement of one design of a pair, with the channels that it has alone. The length of the run, its
    /// groups of batches and its verdict on the criteria are those of the pair.
    #[must_use]
    pub fn design(&self, pairing: &Pairing, design: usize) -> Self {
        let layout = pairing.layouts[design];
        let channels: Vec<usize> = (0..layout.channels).map(|own| pairing.channel(design, own)).collect();
        let variables = channels[0]..channels[0] + layout.state_variables;
        let own = |channel: usize| Some(pairing.owner(channel)).filter(|it| it.0 == design).map(|it| it.1);
        let own_entries = |entries: &BTreeMap<usize, f64>| {
            entries.iter().filter_map(|(&channel, &value)| Some((own(channel)?, value))).collect()
        };

        let mut series = Series::new(layout, self.replicas(), layout.state_variables);
        series.start = self.series.start;
        series.batches.extend(self.series.batches.iter().map(|batch| {
            let of_replicas = batch.means.chunks(self.series.layout.channels);
            Batch {
                span: batch.span,
                means: of_replicas.flat_map(|means| channels.iter().map(|&at| means[at])).collect(),
                variances: batch.variances[variables.clone()].into(),
            }
        }));
        let variable_of = |&channel: &usize| match self.catalogue.variables[channel] {
            u32::MAX => u32::MAX,
            variable => variable - variables.start as u32,
        };
        let catalogue = Catalogue {
            episode_areas: channels.iter().map(|&channel| self.catalogue.episode_areas[channel]).collect(),
            variables: channels.iter().map(variable_of).collect(),
        };
        Self {
            series,
            mixing: Mixing {
                variables: self.mixing.variables[variables.clone()].into(),
                slowest: self.mixing.slowest.and_then(own),
                ..self.mixing
            },
            catalogue: Arc::new(catalogue),
            blind_spots: BlindSpots {
                episode_areas: own_entries(&self.blind_spots.episode_areas),
                biases: own_entries(&self.blind_spots.biases),
                ..self.blind_spots
            },
            summaries: vec![OnceLock::new(); layout.channels.div_ceil(BLOCK)],
            end: self.end.clone(),
            unmet: self.unmet.clone(),
            groups: self.groups.clone(),
            ..*self
        }
    }

    /// A weighted sum of the channels of a pair, in which the `twins` have opposite signs. Each of them comes
    /// with the size of its weight.
    ///
    /// Beyond a [`combination`](Self::combination), it allows for the partings that the run may have missed.
    /// And a bias that both designs have cancels, as their noise does.
    pub fn difference(&self, terms: &[(usize, f64)], twins: &[(Twins, f64)]) -> Estimate {
        let (summary, own_area) = self.sum_of(terms);
        let unseen = twins.iter().map(|&(twins, weight)| weight * self.unseen_area(twins));
        let bias: f64 = terms.iter().map(|&(channel, weight)| weight * self.bias(channel)).sum();
        self.allowing(summary, unseen.fold(own_area, f64::max), bias.abs())
    }

    /// The second twin less the first in each batch of each replica, with the batch's share of all the time.
    fn gaps(&self, [first, second]: Twins) -> impl Iterator<Item = (f64, f64)> + Clone {
        let exposure = self.time * self.replicas() as f64;
        self.series.batches.iter().flat_map(move |batch| {
            let gap = move |means: &[f32]| f64::from(means[second]) - f64::from(means[first]);
            batch
                .means
                .chunks(self.series.layout.channels)
                .map(move |means| (gap(means), batch.span / exposure))
        })
    }

    /// Whether the twins differ in any batch.
    pub fn ever_differ(&self, twins: Twins) -> bool {
        self.gaps(twins).any(|(gap, _)| gap != 0.0)
    }

    /// The number of batches that show a parting. While it is small, it is about that of the partings.
    fn partings(&self, twins: Twins) -> usize {
        let [first, second] = twins.map(|channel| self.catalogue.episode_areas[channel]);
        let least = LEAST_PARTING * first.max(second) / (self.time * self.replicas() as f64);
        self.gaps(twins).filter(|&(gap, share)| gap.abs() * share > least).count()
    }

    /// What one parting may add to the time integral of a difference, as far as the batches do not show that.
    ///
    /// At worst, the designs part for as long as the state takes to forget its past, and are as unlike meanwhile
    /// as independent runs are. That is the standard deviation of a channel's integral over one effective sample.
    /// A channel that has hardly moved in either design has only its episode area to go by.
    /// The allowance fades as partings are seen, and is gone once every batch has some.
    fn unseen_area(&self, twins: Twins) -> f64 {
        let (seen, batches) = (self.partings(twins) as f64, (self.series.depth() * self.replicas()) as f64);
        if seen == batches {
            return 0.0;
        }
        let exposure = self.time * self.replicas() as f64;
        let sample_time =
            if self.whole_replicas { self.time } else { self.time / self.samples_per_replica() };
        let square = twins.map(|channel| self.summary(channel).1).into_iter().fold(0.0, f64::max);
        let of_episodes = UNSEEN_EPISODES * self.episode_area(twins[0]).max(self.episode_area(twins[1]));
        let area = (square * exposure * sample_time.min(self.time)).sqrt().max(of_episodes);
        area * (1.0 - seen / batches) / (1.0 + (seen / FEW_PARTINGS).powi(2))
    }

    /// How much longer the run must be for the difference of the twins to be as good as normal, and for its
    /// error to rest on the batches and not on allowances.
    ///
    /// The skewness of a mean is that of its independent parts, Σx³/(Σx²)^(3/2), and falls with the square root
    /// of the time. So does the ratio of one episode to the standard error.
    pub fn demand_of_partings(&self, twins: Twins) -> Demand {
        let mean: f64 = self.gaps(twins).map(|(gap, share)| gap * share).sum();
        let parts = self.gaps(twins).map(|(gap, share)| (gap - mean) * share);
        let (square, cube) = parts.fold((0.0, 0.0), |sums, x: f64| (sums.0 + x * x, sums.1 + x * x * x));
        let area = twins.map(|channel| self.episode_area(channel));
        let episode =
            self.unseen_area(twins).max(area[0]).max(area[1]) / (self.time * self.replicas() as f64);
        let factor = if square > 0.0 {
            let skewness = cube / (square * square.sqrt());
            (skewness / TOLERABLE_SKEWNESS).powi(2).max((episode / NEGLIGIBLE_ALLOWANCE).powi(2) / square)
        } else if episode > 0.0 && mean == 0.0 {
            MOST_DEMANDED
        } else {
            0.0
        };
        Demand { criterion: Criterion::Episodes, factor: factor.min(MOST_DEMANDED) }
    }
}

impl BlindSpots {
    /// Those of a pair, from those of each design alone.
    pub fn of_pair(pairing: &Pairing, designs: [Self; 2]) -> Self {
        let mut pair = Self::default();
        for (design, own) in designs.into_iter().enumerate() {
            let placed = |(channel, value)| (pairing.channel(design, channel), value);
            pair.transit = pair.transit.max(own.transit);
            pair.circling = pair.circling.max(own.circling);
            pair.episode_areas.extend(own.episode_areas.into_iter().map(placed));
            pair.biases.extend(own.biases.into_iter().map(placed));
        }
        pair
    }
}
