//! Running two designs together: a course that does justice to both, and what is to be said of the result.

use super::differences::{Designs, Differences};
use super::doubts::Hindrance;
use super::evidence::{Course, Stride};
use crate::text::{listed, quoted};
use crate::{Doubt, Index};
use rayon::prelude::*;
use spikewalk_stats::{BlindSpots, Criterion, Demand, Measurement, Pairing, Twins};

/// The names of the designs, for a sentence.
pub(crate) const ORDINALS: [&str; 2] = ["first", "second"];

/// What a model has to say about a run of one net.
#[derive(Debug, Clone, Default)]
pub(crate) struct Remarks {
    pub(crate) notes: Vec<String>,
    pub(crate) doubts: Vec<Doubt>,
    pub(crate) hindrances: Vec<Hindrance>,
}

impl Remarks {
    /// Those on a pair. What holds for only one design says for which.
    pub(crate) fn of_pair([first, second]: [Self; 2]) -> Self {
        Self {
            notes: merged([first.notes, second.notes], |note| note),
            doubts: merged([first.doubts, second.doubts], |doubt| &mut doubt.cause),
            hindrances: merged([first.hindrances, second.hindrances], |hindrance| &mut hindrance.cause),
        }
    }
}

/// The remarks on two designs in one list. `words` gives the text of a remark.
pub(crate) fn merged<T>(mut lists: [Vec<T>; 2], words: impl Fn(&mut T) -> &mut String) -> Vec<T> {
    let texts = lists.each_mut().map(|list| list.iter_mut().map(|it| words(it).clone()).collect::<Vec<_>>());
    let mut all = Vec::new();
    for (design, list) in lists.into_iter().enumerate() {
        for mut remark in list {
            let text = words(&mut remark);
            if !texts[1 - design].contains(text) {
                *text = format!("in the {} design, {text}", ORDINALS[design]);
            } else if design == 1 {
                continue;
            }
            all.push(remark);
        }
    }
    all
}

/// The channels that a run watches for partings: the twins of the state of each neuron that a difference can reach.
pub(crate) struct Partings {
    /// In order of the neurons, which are numbered as in the first design.
    watched: Vec<(u32, Twins)>,
}

impl Partings {
    /// `channels` gives the channels of a neuron's state in the first design.
    pub(crate) fn new<I: IntoIterator<Item = usize>>(
        designs: &Designs,
        differences: &Differences,
        channels: impl Fn(usize) -> I,
    ) -> Self {
        // The mean of a large set rests on the partings of all its members, so none of them needs many.
        let goal = &designs.goals[0];
        let neurons = 0..if goal.reads_only_large_sets() && !goal.index.owners.is_empty() {
            0
        } else {
            goal.index.names.len()
        };
        let twins =
            neurons.flat_map(|at| differences.twins(channels(at)).map(move |twins| (at as u32, twins)));
        Self { watched: twins.collect() }
    }

    /// The demand of the difference that has the fewest partings to rest on.
    fn demand(&self, measurement: &Measurement) -> Option<Demand> {
        let demands =
            self.watched.par_iter().with_min_len(256).map(|it| measurement.demand_of_partings(it.1));
        demands.max_by(|a, b| a.factor.total_cmp(&b.factor))
    }

    /// The note on the neurons with rows at which the designs never parted, though they might have.
    fn note(&self, index: &Index, measurement: &Measurement) -> Option<String> {
        let neurons = self
            .watched
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|own| index.owners.binary_search(&own[0].0).is_ok());
        let never = neurons.filter(|own| own.iter().all(|it| !measurement.ever_differ(it.1)));
        listed(never.map(|own| index.name(own[0].0))).map(|names| {
            format!(
                "the two designs did exactly the same at {names} for as long as they were measured, so the intervals \
                 there only bound a difference that is too rare to have shown"
            )
        })
    }
}

impl Course<'_> {
    /// Lends the course of a pair, which makes every allowance that the course of either design does, and goes on
    /// until there have been enough `partings`.
    pub(crate) fn of_pair<T>(
        pairing: &Pairing,
        courses: [&Course; 2],
        partings: &Partings,
        follow: impl FnOnce(&Course) -> T,
    ) -> T {
        let [first, second] = courses;
        let each = |measurement: &Measurement| {
            [0, 1].map(|design| (courses[design], measurement.design(pairing, design)))
        };
        let mut large_sets = Vec::<Vec<u32>>::new();
        for design in (0..2).filter(|_| courses.iter().all(|course| !course.large_sets.is_empty())) {
            let in_pair = |&variable: &u32| pairing.channel(design, variable as usize) as u32;
            large_sets.extend(courses[design].large_sets.iter().map(|set| set.iter().map(in_pair).collect()));
        }
        follow(&Course {
            steady_from: first.steady_from.max(second.steady_from),
            period: first.period.into_iter().chain(second.period).reduce(f64::max),
            replicas_are_samples: first.replicas_are_samples || second.replicas_are_samples,
            may_add_replicas: first.may_add_replicas || second.may_add_replicas,
            is_skewed: first.is_skewed || second.is_skewed,
            large_sets: &large_sets.iter().map(Vec::as_slice).collect::<Vec<_>>(),
            growth_floor: &|variable| {
                let (design, own) = pairing.owner(variable);
                (courses[design].growth_floor)(own)
            },
            blind_spots: &|pair| {
                BlindSpots::of_pair(pairing, each(pair).map(|(it, own)| (it.blind_spots)(&own)))
            },
            demands: &|pair| {
                let mut demands = each(pair).map(|(course, own)| (course.demands)(&own)).concat();
                demands.extend(partings.demand(pair));
                demands
            },
            is_futile: &|pair| each(pair).iter().any(|(course, own)| (course.is_futile)(own)),
            budget: first.budget.max(second.budget),
            stride: match (first.stride, second.stride) {
                (Stride::Unit(first), Stride::Unit(second)) => Stride::Unit(first.max(second)),
                _ => Stride::Leap,
            },
        })
    }
}

impl Designs<'_> {
    /// Adds to the remarks on each design those on the two together. A transient has no `measurement`.
    pub(crate) fn remarks(
        &self,
        mut remarks: Remarks,
        affected: &[bool],
        partings: &Partings,
        pairing: &Pairing,
        measurement: Option<&Measurement>,
    ) -> Remarks {
        remarks.notes.extend(self.sameness(affected));
        if let Some(measurement) = measurement {
            remarks.notes.extend(partings.note(&self.goals[0].index, measurement));
            remarks.hindrances.extend(self.slowest(pairing, measurement));
        }
        remarks
    }

    /// Names the slowest part of a pair that has not settled, in the terms of its own design.
    fn slowest(&self, pairing: &Pairing, measurement: &Measurement) -> Option<Hindrance> {
        let is_slow =
            |it: Criterion| matches!(it, Criterion::Samples | Criterion::Circling | Criterion::Transit);
        measurement.unmet().iter().find(|demand| is_slow(demand.criterion))?;
        let (design, variable) = pairing.owner(measurement.slowest()?);
        let names = self.goals[design].instance.network.names();
        let part =
            if variable < names.len() { quoted(&names[variable]) } else { "the spikes in flight".into() };
        let cause = format!("the slowest part is {part} in the {} design", ORDINALS[design]);
        Some(Hindrance { criterion: Criterion::Transit, cause, is_final: false })
    }

    /// The note on designs that no row can tell apart.
    fn sameness(&self, affected: &[bool]) -> Option<String> {
        let [first, second] = self.goals.each_ref().map(|goal| goal.instance.network.names().len());
        let is_same = first == second && !affected.contains(&true);
        is_same.then(|| "the two nets are the same, so no neuron's rows differ at all".into())
    }
}

/// Spreads a mark along `edges`, from each marked node to all that it leads to.
pub(crate) fn spread_along(marked: &mut [bool], edges: impl Fn(usize, &mut dyn FnMut(usize))) {
    let mut sources: Vec<usize> = (0..marked.len()).filter(|&node| marked[node]).collect();
    while let Some(source) = sources.pop() {
        edges(source, &mut |target| {
            if !std::mem::replace(&mut marked[target], true) {
                sources.push(target);
            }
        });
    }
}
