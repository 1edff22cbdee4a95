//! The circular-feedback rank (Definition 1.2) and the height (Definition 1.4).
//!
//! Write μ = edges − vertices + 1 for the number of independent cycles of a section. The definition takes a
//! section apart one level at a time, and each level removes one cycle. There is never a gain in cutting an
//! edge inside a strongly connected part before that part has been separated from the rest. So, over all the
//! ways to divide a section into smaller strongly connected parts,
//!
//! ```text
//! rank = min (μ − Σ μ(part) + max rank(part)).
//! ```
//!
//! Any one division gives an upper bound, and [`packing`](super::packing) finds the best.

use super::packing;
use super::sections::{Graph, Sections};
use std::collections::HashMap;

/// The steps that the searches of one net may take between them: a fraction of a second.
const BUDGET: usize = 40_000_000;
/// Each section adds this many steps per edge to the budget, so that one hard section cannot leave nothing
/// for the easy ones after it.
const STEPS_PER_EDGE: usize = 200;
/// What finding the sections of a graph costs per edge.
const SPLIT_STEPS: usize = 20;
/// How many edges are tried as the place to open a section that is too large to search.
const OPENINGS: usize = 8;
/// How deeply such openings nest.
const MAX_DEPTH: usize = 32;

/// A whole number that is known to lie in a closed range.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize)]
pub struct Bounds {
    /// It is at least this.
    pub low: usize,
    /// It is at most this.
    pub high: usize,
}

impl Bounds {
    /// The number, if the bounds meet.
    pub fn exact(self) -> Option<usize> {
        (self.low == self.high).then_some(self.low)
    }
}

impl std::fmt::Display for Bounds {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.exact() {
            Some(number) => write!(f, "{number}"),
            None => write!(f, "{} to {}", self.low, self.high),
        }
    }
}

/// How much feedback a digraph has.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Feedback {
    /// Each section's rank.
    pub ranks: Vec<Bounds>,
    /// The highest of them.
    pub rank: Bounds,
    /// The most sections of that rank on one path.
    pub height: Bounds,
}

impl Feedback {
    /// Measures a digraph by its sections. Bounds differ only where the work budget ended.
    pub fn of(sections: &Sections) -> Self {
        let mut search = Search { steps: BUDGET, known: HashMap::new() };
        let measure = |section: &Graph| {
            search.steps += STEPS_PER_EDGE * section.edges.len().min(packing::MAX_VERTICES);
            search.rank(section, 0)
        };
        let ranks: Vec<_> = sections.graphs.iter().map(measure).collect();
        let highest = |side: fn(&Bounds) -> usize| ranks.iter().map(side).max().unwrap_or(0);
        let rank = Bounds { low: highest(|rank| rank.low), high: highest(|rank| rank.high) };
        let most = |counted: &dyn Fn(Bounds) -> bool| {
            sections.most_on_a_path(|section| counted(ranks[section])).into_iter().max().unwrap_or(0)
        };
        let height = Bounds {
            low: most(&|own| own.low == rank.high).max(ranks.len().min(1)),
            high: most(&|own| own.high >= rank.low),
        };
        Self { ranks, rank, height }
    }
}

struct Search {
    steps: usize,
    known: HashMap<Graph, Bounds>,
}

impl Search {
    fn rank(&mut self, section: &Graph, depth: usize) -> Bounds {
        let mut bounds = plain_bounds(section);
        if bounds.exact().is_some() {
            return bounds;
        }
        let core = without_relays(section);
        if let Some(&known) = self.known.get(&core) {
            return known;
        }
        match packing::rank(&core, &mut self.steps) {
            Some(rank) => bounds = Bounds { low: rank, high: rank },
            None if depth < MAX_DEPTH => self.open(&core, &mut bounds, depth),
            None => {}
        }
        self.known.insert(core, bounds);
        bounds
    }

    /// Lowers the upper bound by trying the divisions that cutting a single edge leaves.
    fn open(&mut self, section: &Graph, bounds: &mut Bounds, depth: usize) {
        for edge in 0..section.edges.len().min(OPENINGS) {
            let left = self.steps.checked_sub(SPLIT_STEPS * section.edges.len());
            let Some(left) = left.filter(|_| bounds.exact().is_none()) else { return };
            self.steps = left;
            let mut opened = section.clone();
            opened.edges.remove(edge);
            let parts = opened.sections().graphs;
            if parts.iter().filter(|part| !part.edges.is_empty()).count() > 1 {
                let deepest = parts.iter().map(|part| self.rank(part, depth + 1).high).max().unwrap_or(0);
                let across = cycles(section) - parts.iter().map(cycles).sum::<usize>();
                bounds.high = bounds.high.min(across + deepest);
            }
        }
    }
}

/// μ of a section.
fn cycles(section: &Graph) -> usize {
    section.edges.len() + 1 - section.vertices
}

/// Each vertex's number of edges in, edges out and loops.
fn degrees(graph: &Graph) -> Vec<[usize; 3]> {
    let mut degrees = vec![[0; 3]; graph.vertices];
    for &(tail, head) in &graph.edges {
        degrees[head as usize][0] += 1;
        degrees[tail as usize][1] += 1;
        degrees[tail as usize][2] += usize::from(tail == head);
    }
    degrees
}

/// Bounds that need no search. Each level of the definition removes at most one edge into a vertex and one
/// out of it, so the rank is at least the highest degree. The upper bound is that of the division into single
/// vertices.
fn plain_bounds(section: &Graph) -> Bounds {
    let degrees = degrees(section);
    let loops = degrees.iter().map(|&[.., loops]| loops);
    Bounds {
        low: degrees.iter().map(|&[inward, outward, _]| inward.max(outward)).max().unwrap_or(0),
        high: cycles(section) - loops.clone().sum::<usize>() + loops.max().unwrap_or(0),
    }
}

/// The section with each chain of relays replaced by a single edge, which does not change the rank. A relay
/// is a vertex with one edge in and one out. The section must not be a simple cycle.
fn without_relays(section: &Graph) -> Graph {
    let (mut place, mut vertices) = (Vec::with_capacity(section.vertices), 0);
    for [inward, outward, _] in degrees(section) {
        let kept = inward > 1 || outward > 1;
        place.push(kept.then_some(vertices as u32));
        vertices += usize::from(kept);
    }
    let mut next = vec![0; section.vertices];
    section.edges.iter().for_each(|&(tail, head)| next[tail as usize] = head);
    let shortened = |&(tail, head): &(u32, u32)| {
        let mut onward = std::iter::successors(Some(head), |&relay| Some(next[relay as usize]));
        Some((place[tail as usize]?, onward.find_map(|vertex| place[vertex as usize])?))
    };
    let mut edges: Vec<_> = section.edges.iter().filter_map(shortened).collect();
    edges.sort_unstable();
    Graph { vertices, edges }
}
