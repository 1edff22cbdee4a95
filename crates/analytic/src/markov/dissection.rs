//! An order in which to eliminate a chain's states with little fill-in: George's nested dissection.
//!
//! A *separator* is a set of states whose removal splits the rest into unconnected regions. Each region is
//! eliminated first, in the same way, and the separator last. On a square grid of n states that takes about
//! n^1.5 multiplications, where going row by row takes n².

use crate::sparse::Matrix;

/// A region of at most this many states is not split further.
const SMALLEST_REGION: usize = 12;
/// A state with this many times the mean number of neighbours is a hub, such as the empty state of a neuron
/// with catastrophes. Hubs bring all states close together, so they are set aside as the first separator.
const HUB_DEGREE: usize = 8;

/// One step of the elimination.
pub(super) struct Front {
    /// The states to eliminate: a separator, or a region too small to split.
    pub(super) pivots: Vec<u32>,
    /// The later states that are joined to these, directly or through states eliminated before.
    pub(super) boundary: Vec<u32>,
    /// The number of regions that the separator left. Each ends with a front earlier in the list.
    pub(super) children: usize,
}

/// The steps of an elimination, in order.
pub(super) struct Dissection {
    pub(super) fronts: Vec<Front>,
    /// The multiplications that the steps will take.
    pub(super) cost: usize,
}

impl Dissection {
    /// Plans the elimination of a connected chain; `None` if that would cost more than `limit`.
    pub(super) fn new(rates: &Matrix, limit: usize) -> Option<Self> {
        let size = rates.size();
        let both_ways =
            rates.entries().flat_map(|(a, b, _)| [(a as u32, b as u32, 1.0), (b as u32, a as u32, 1.0)]);
        let mut planner = Planner {
            neighbours: Matrix::new(size, both_ways.collect()),
            taken: vec![false; size],
            last_search: vec![0; size],
            searches: 0,
            limit,
            plan: Self { fronts: Vec::new(), cost: 0 },
        };
        let states: Vec<u32> = (0..size as u32).collect();
        let threshold = HUB_DEGREE * planner.neighbours.entry_count() / size;
        let is_hub = |&state: &u32| planner.neighbours.row(state as usize).count() > threshold;
        let hubs = states.iter().copied().filter(is_hub).collect();
        planner.split(&states, hubs, Vec::new())?;
        Some(planner.plan)
    }
}

/// The states of a region, by their distance from one of them.
struct Levels {
    states: Vec<u32>,
    /// Level `k` is `states[starts[k]..starts[k + 1]]`.
    starts: Vec<usize>,
    /// The separators' states that touch the region.
    boundary: Vec<u32>,
}

struct Planner {
    /// The transitions in both directions; only their pattern matters.
    neighbours: Matrix,
    /// Whether a state already belongs to a front.
    taken: Vec<bool>,
    /// The number of the latest search that met each state.
    last_search: Vec<u32>,
    searches: u32,
    limit: usize,
    plan: Dissection,
}

impl Planner {
    /// Plans each region that `separator` leaves of `states`, and then the separator itself.
    fn split(&mut self, states: &[u32], separator: Vec<u32>, boundary: Vec<u32>) -> Option<()> {
        let (pivots, rest) = (separator.len() as f64, boundary.len() as f64);
        let arithmetic = pivots * (pivots * pivots / 3.0 + pivots * rest + rest * rest);
        // Filling and copying a front's matrix is slower than its arithmetic.
        let copying = 12.0 * (pivots + rest).powi(2);
        self.plan.cost = self.plan.cost.saturating_add((arithmetic + copying) as usize);
        if self.plan.cost > self.limit {
            return None;
        }
        separator.iter().for_each(|&state| self.taken[state as usize] = true);
        let mut children = 0;
        for &state in states {
            if !self.taken[state as usize] {
                self.dissect(state)?;
                children += 1;
            }
        }
        self.plan.fronts.push(Front { pivots: separator, boundary, children });
        Some(())
    }

    /// Plans the region around `state`. Every level of a breadth-first search is a separator. A search from
    /// the region's far end has the most levels, and so the smallest ones.
    fn dissect(&mut self, state: u32) -> Option<()> {
        let Levels { states, boundary, .. } = self.search(state);
        if states.len() <= SMALLEST_REGION {
            return self.split(&[], states, boundary);
        }
        let Levels { states, starts, boundary } = self.search(states[states.len() - 1]);
        // A good separator is small, and leaves many states on both sides.
        let merit = |level: &&[usize]| {
            let smaller_side = level[0].min(states.len() - level[1]);
            (smaller_side as f64 + 0.5) / (level[1] - level[0]) as f64
        };
        let best = starts.windows(2).max_by(|a, b| merit(a).total_cmp(&merit(b)))?;
        // If even the best level only chips at the region, the region is dense and is eliminated whole.
        let dense = best[0].min(states.len() - best[1]) + (best[1] - best[0]) < states.len() / 16;
        let separator = if dense { &states[..] } else { &states[best[0]..best[1]] };
        self.split(&states, separator.to_vec(), boundary)
    }

    /// Searches breadth first from `root`, through the states that are not yet taken.
    fn search(&mut self, root: u32) -> Levels {
        self.searches += 1;
        self.last_search[root as usize] = self.searches;
        let mut found = Levels { states: vec![root], starts: vec![0], boundary: Vec::new() };
        let mut start = 0;
        while start < found.states.len() {
            let end = found.states.len();
            for place in start..end {
                for (next, _) in self.neighbours.row(found.states[place] as usize) {
                    if std::mem::replace(&mut self.last_search[next], self.searches) != self.searches {
                        let list = if self.taken[next] { &mut found.boundary } else { &mut found.states };
                        list.push(next as u32);
                    }
                }
            }
            found.starts.push(end);
            start = end;
        }
        found
    }
}
