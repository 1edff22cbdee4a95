//! The exact rank of a small section, by dynamic programming over the ways to pack disjoint strongly
//! connected parts into it. [`rank`](super::rank) gives the formula that is minimized.
//!
//! The search runs over sets of vertices, so its cost does not grow with the number of edges.

use super::sections::Graph;
use std::collections::HashMap;
use std::rc::Rc;

/// A set of vertices, one bit each.
type Set = u128;

pub(super) const MAX_VERTICES: usize = Set::BITS as usize;

/// The *profile* of a set of vertices. Entry `r` is the greatest total number of independent cycles in
/// disjoint parts of the set that each have rank `r` or less. The last entry holds for all higher ranks too.
type Profile = Rc<[usize]>;

/// The rank of a strongly connected graph; `None` if it has too many vertices, or needs over three quarters
/// of the remaining `steps`.
pub(super) fn rank(section: &Graph, steps: &mut usize) -> Option<usize> {
    if section.vertices > MAX_VERTICES {
        return None;
    }
    let size = section.vertices;
    let (mut forward, mut backward, mut edges) = (vec![0; size], vec![0; size], vec![vec![0; size]; size]);
    for &(tail, head) in &section.edges {
        forward[tail as usize] |= 1 << head;
        backward[head as usize] |= 1 << tail;
        edges[tail as usize][head as usize] += 1;
    }
    let allowed = *steps - *steps / 4;
    let mut packing = Packing { forward, backward, edges, steps: allowed, known: HashMap::new() };
    let profile = packing.of_section(Set::MAX >> (MAX_VERTICES - size));
    *steps -= allowed - packing.steps;
    profile.map(|profile| profile.len() - 1)
}

struct Packing {
    forward: Vec<Set>,
    backward: Vec<Set>,
    edges: Vec<Vec<usize>>,
    steps: usize,
    known: HashMap<Set, Profile>,
}

fn members(set: Set) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

fn lowest(set: Set) -> Set {
    set & set.wrapping_neg()
}

fn entry(profile: &[usize], rank: usize) -> usize {
    profile[rank.min(profile.len() - 1)]
}

/// The vertices of `within` that `seed` reaches along `arcs`.
fn reach(arcs: &[Set], seed: Set, within: Set) -> Set {
    let (mut reached, mut fresh) = (seed, seed);
    while fresh != 0 {
        fresh = members(fresh).fold(0, |next, vertex| next | arcs[vertex]) & within & !reached;
        reached |= fresh;
    }
    reached
}

impl Packing {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps = self.steps.checked_sub(steps)?;
        Some(())
    }

    /// The section of `within` that holds the vertex `seed`.
    fn section(&mut self, seed: Set, within: Set) -> Option<Set> {
        let onward = reach(&self.forward, seed, within);
        self.spend(onward.count_ones() as usize)?;
        Some(reach(&self.backward, seed, onward))
    }

    /// The profile of any set: the sum of its sections'.
    fn of_set(&mut self, set: Set) -> Option<Profile> {
        if set == 0 {
            return Some([0].into());
        }
        if let Some(known) = self.known.get(&set) {
            return Some(known.clone());
        }
        let first = self.section(lowest(set), set)?;
        if first == set {
            return self.of_section(set);
        }
        let (first, rest) = (self.of_section(first)?, self.of_set(set & !first)?);
        let sum = (0..first.len().max(rest.len())).map(|rank| entry(&first, rank) + entry(&rest, rank));
        self.remember(set, sum.collect())
    }

    /// The profile of a strongly connected set. Its last index is the set's own rank, and its last entry the
    /// set's own number of cycles.
    fn of_section(&mut self, set: Set) -> Option<Profile> {
        if let Some(known) = self.known.get(&set) {
            return Some(known.clone());
        }
        let from = |tail: usize| members(self.forward[tail] & set).map(|head| self.edges[tail][head]).sum();
        let cycles = members(set).map(|tail| -> usize { from(tail) }).sum::<usize>() + 1;
        let cycles = cycles - set.count_ones() as usize;
        // The lowest vertex is either in no part, or in one of the parts around it.
        let mut best = self.of_set(set & !lowest(set))?.to_vec();
        for part in self.parts_around(lowest(set), set)? {
            let (own, rest) = (self.of_section(part)?, self.of_set(set & !part)?);
            let (own_rank, length) = (own.len() - 1, own.len().max(rest.len()).max(best.len()));
            self.spend(8 + length - own_rank)?;
            best.resize(length, entry(&best, length));
            for (rank, best) in best.iter_mut().enumerate().skip(own_rank) {
                *best = (*best).max(own[own_rank] + entry(&rest, rank));
            }
        }
        let rank = best.iter().enumerate().map(|(deepest, inside)| cycles - inside + deepest).min()?;
        self.remember(set, (0..rank).map(|lower| entry(&best, lower)).chain([cycles]).collect())
    }

    /// The strongly connected proper subsets of `set` that hold the vertex `seed`.
    fn parts_around(&mut self, seed: Set, set: Set) -> Option<Vec<Set>> {
        // A subset is generated only by removing the first vertex that it lacks, while keeping all earlier
        // ones. So none is listed twice.
        let (mut parts, mut pending) = (Vec::new(), vec![(set, seed)]);
        while let Some((part, mut kept)) = pending.pop() {
            for vertex in members(part & !kept) {
                let smaller = self.section(seed, part & !(1 << vertex))?;
                if smaller & kept == kept {
                    parts.push(smaller);
                    pending.push((smaller, kept));
                }
                kept |= 1 << vertex;
            }
        }
        Some(parts)
    }

    fn remember(&mut self, set: Set, profile: Profile) -> Option<Profile> {
        self.spend(64 + profile.len())?;
        self.known.insert(set, profile.clone());
        Some(profile)
    }
}
