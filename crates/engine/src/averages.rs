//! Turns what an engine does into the channels' averages.

use crate::{
    memory,
    probes::{LEVELS, Probes},
    vectors::INSTRUCTIONS,
};
use fearless_simd::dispatch;

/// Weighted sums of the channels over one stretch. They live in the caller's buffers, so a replica
/// keeps no statistics between calls.
pub(crate) struct Averages<'a> {
    probes: &'a Probes,
    excited: &'a mut [f64],
    /// Until the end, these two leave out what `excited` holds. A change between 0 and 1, which is
    /// nearly every change in a quiet net, then touches one sum and not three.
    potentials: &'a mut [f64],
    /// Empty when only the final instant is wanted.
    squares: &'a mut [f64],
    /// The tails, then the pairs.
    details: &'a mut [f64],
    /// The shares of the members of groups, then the tails that were asked for.
    sampled: &'a mut [f64],
    /// The spikes, then the flows.
    pub(crate) counts: &'a mut [f64],
    /// The quick neurons, each with its weighted sums of the potential, the excitation and the square.
    quick: Vec<(usize, [f64; 3])>,
    quick_weight: f64,
    /// The total weights given to [`Self::snapshot`], [`Self::detailed_snapshot`] and [`Self::sample`].
    weights: [f64; 3],
}

impl<'a> Averages<'a> {
    /// `squares` is empty if only the values at the end of the stretch are wanted.
    pub(crate) fn new(probes: &'a Probes, means: &'a mut [f64], squares: &'a mut [f64]) -> Self {
        means.fill(0.0);
        squares.fill(0.0);
        let (potentials, rest) = means.split_at_mut(probes.state_variables);
        let (excited, rest) = rest.split_at_mut(probes.state_variables);
        let (details, rest) = rest.split_at_mut(probes.details());
        let (sampled, counts) = rest.split_at_mut(probes.sampled());
        Self { potentials, excited, squares, details, sampled, counts, ..Self::none(probes) }
    }

    /// For a stretch of which nothing is wanted. It must not be finished.
    pub(crate) fn none(probes: &'a Probes) -> Self {
        let [excited, potentials, squares, details, sampled, counts] = Default::default();
        let (quick, quick_weight, weights) = (Vec::new(), 0.0, [0.0; 3]);
        Self { probes, potentials, excited, squares, details, sampled, counts, quick, quick_weight, weights }
    }

    /// Whether every signal must be counted, also once no potential can change any more.
    pub(crate) fn counts_flows(&self) -> bool {
        self.is_measuring() && !self.probes.flows.is_empty()
    }

    /// Whether anything is wanted of the stretch.
    pub(crate) fn is_measuring(&self) -> bool {
        !self.excited.is_empty()
    }

    /// Whether the whole stretch is wanted, and not just its final instant.
    pub(crate) fn is_averaging(&self) -> bool {
        !self.squares.is_empty()
    }

    /// Adds the potentials and excitations, with a weight.
    #[inline]
    pub(crate) fn snapshot(&mut self, potentials: &[i64], weight: f64) {
        self.weights[0] += weight;
        dispatch!(*INSTRUCTIONS, _simd => self.add_potentials(potentials, weight));
    }

    #[inline(always)]
    fn add_potentials(&mut self, potentials: &[i64], weight: f64) {
        let sums = self.potentials.iter_mut().zip(&mut *self.excited).zip(&mut *self.squares);
        for (((sum, excited), square), &potential) in sums.zip(potentials) {
            let potential = to_float(potential);
            let weighted = potential * weight;
            let first = if weighted < weight { weighted } else { weight };
            *excited += first;
            *sum += weighted - first;
            *square += potential * weighted - first;
        }
    }

    /// Adds the potentials and excitations of some neurons, which must be the same in every call, with a
    /// weight. Their averages then rest on these snapshots alone.
    #[inline]
    pub(crate) fn quick_snapshot(&mut self, neurons: &[usize], potentials: &[i64], weight: f64) {
        if self.quick.is_empty() {
            self.quick.extend(neurons.iter().map(|&neuron| (neuron, [0.0; 3])));
        }
        self.quick_weight += weight;
        for (neuron, [sum, excited, square]) in &mut self.quick {
            let potential = to_float(potentials[*neuron]);
            *sum += potential * weight;
            *excited += (potential * weight).min(weight);
            *square += potential * potential * weight;
        }
    }

    /// Starts to load the sums of a neuron that is about to change.
    #[inline(always)]
    pub(crate) fn prefetch(&self, neuron: usize) {
        for sums in [&*self.excited, &*self.potentials, &*self.squares] {
            memory::prefetch(sums.as_ptr().wrapping_add(neuron));
        }
    }

    /// Starts to load the count of a neuron that is about to fire.
    #[inline(always)]
    pub(crate) fn prefetch_count(&self, neuron: usize) {
        if self.probes.spike_counts() == self.probes.neurons {
            memory::prefetch(self.counts.as_ptr().wrapping_add(neuron));
        }
    }

    /// Adds the tails and pairs, with a weight.
    pub(crate) fn detailed_snapshot(&mut self, potentials: &[i64], weight: f64) {
        self.weights[1] += weight;
        let (tails, pairs) = self.details.split_at_mut(self.probes.first_pair() - self.probes.first_tail());
        let watched = self.probes.watched.iter().map(|&cell| potentials[cell as usize]);
        for (sums, potential) in tails.as_chunks_mut::<{ LEVELS.len() }>().0.iter_mut().zip(watched) {
            for (sum, level) in sums.iter_mut().zip(LEVELS) {
                *sum += weight * reaches(potential, level);
            }
        }
        for (sum, &[a, b]) in pairs.iter_mut().zip(&self.probes.pairs) {
            *sum += weight * reaches(potentials[a as usize].min(potentials[b as usize]), 1);
        }
    }

    /// Adds the members' shares and the tails that were asked for, with a weight.
    #[inline]
    pub(crate) fn sample(&mut self, potentials: &[i64], weight: f64) {
        if self.sampled.is_empty() {
            return;
        }
        self.weights[2] += weight;
        let (shares, tails) = self.sampled.split_at_mut(self.probes.members.len());
        for (sum, &[member, group]) in shares.iter_mut().zip(&self.probes.members) {
            *sum +=
                weight * to_float(potentials[member as usize]) / to_float(potentials[group as usize].max(1));
        }
        for (sum, &[cell, level]) in tails.iter_mut().zip(&self.probes.levels) {
            *sum += weight * reaches(potentials[cell as usize], level);
        }
    }

    /// Notes that a potential was `old`, not `new`, for the first `age` of the next snapshot's weight.
    /// The two must differ. With every change noted, that snapshot yields exact time integrals.
    #[inline(always)]
    pub(crate) fn change(&mut self, neuron: usize, old: i64, new: i64, age: f64) {
        if old | new == 1 {
            self.excited[neuron] += f64::from_bits(age.to_bits() ^ (new as u64) << 63);
        } else {
            let area = (old - new) as f64 * age;
            let first = (i64::from(old > 0) - i64::from(new > 0)) as f64 * age;
            self.excited[neuron] += first;
            self.potentials[neuron] += area - first;
            self.squares[neuron] += (old + new) as f64 * area - first;
        }
    }

    /// Counts a neuron's spike, if it has a channel for that.
    #[inline(always)]
    pub(crate) fn count_spike(&mut self, neuron: usize) {
        if !self.counts.is_empty()
            && let Some(place) = self.probes.count_place(neuron)
        {
            self.counts[place] += 1.0;
        }
    }

    /// Turns the sums into averages. A channel without a snapshot takes its final value.
    pub(crate) fn finish(mut self, potentials: &[i64], time: f64) {
        let [weight, ..] = self.weights;
        if weight > 0.0 {
            // The limits undo the rounding in sums whose terms cancel.
            self.excited.iter_mut().for_each(|sum| *sum = (*sum / weight).clamp(0.0, 1.0));
            for sums in [&mut *self.potentials, &mut *self.squares] {
                let sums = sums.iter_mut().zip(&*self.excited);
                sums.for_each(|(sum, excited)| *sum = (*sum / weight).max(0.0) + excited);
            }
        } else {
            let values = || potentials.iter().map(|&potential| potential as f64);
            self.potentials.iter_mut().zip(values()).for_each(|(mean, value)| *mean = value);
            self.excited.iter_mut().zip(values()).for_each(|(mean, value)| *mean = value.min(1.0));
            self.squares.iter_mut().zip(values()).for_each(|(mean, value)| *mean = value * value);
        }
        for &(neuron, sums) in self.quick.iter().filter(|_| self.quick_weight > 0.0) {
            [self.potentials[neuron], self.excited[neuron], self.squares[neuron]] =
                sums.map(|sum| sum / self.quick_weight);
        }
        if self.weights[1] == 0.0 {
            self.detailed_snapshot(potentials, 1.0);
        }
        self.details.iter_mut().for_each(|sum| *sum /= self.weights[1]);
        if self.weights[2] == 0.0 {
            self.sample(potentials, 1.0);
        }
        self.sampled.iter_mut().for_each(|sum| *sum /= self.weights[2]);
        if time > 0.0 {
            self.counts.iter_mut().for_each(|count| *count /= time);
        }
    }
}

/// Adds to one of the `counts`, which are empty if they are not wanted.
#[inline(always)]
pub(crate) fn add_count(counts: &mut [f64], place: usize, amount: i64) {
    if let Some(count) = counts.get_mut(place) {
        *count += to_float(amount);
    }
}

/// 1 if a potential is at least `level`, and otherwise 0. The compiler would make a branch of a comparison.
#[inline(always)]
fn reaches(potential: i64, level: u32) -> f64 {
    to_float(((i64::from(level) - 1 - potential) as u64 >> 63) as i64)
}

/// Exact below 2⁵², which no run reaches. Unlike a cast, it vectorizes on every CPU.
#[inline(always)]
fn to_float(potential: i64) -> f64 {
    const SHIFT: f64 = (1u64 << 52) as f64;
    f64::from_bits(SHIFT.to_bits() | potential as u64) - SHIFT
}
