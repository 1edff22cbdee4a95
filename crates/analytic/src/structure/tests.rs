//! Ranks against a literal reading of the definition, and large graphs of known shape.

use super::{Bounds, Feedback, Graph};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::collections::HashMap;

/// Definition 1.2 word for word, on the edges in `kept`, with sections found by transitive closure.
fn defined_rank(graph: &Graph, kept: u32, known: &mut HashMap<u32, usize>) -> usize {
    if let Some(&rank) = known.get(&kept) {
        return rank;
    }
    let edges = |set: u32| {
        let ends = graph.edges.iter().map(|&(tail, head)| (tail as usize, head as usize));
        ends.enumerate().filter(move |(edge, _)| set >> edge & 1 == 1)
    };
    // Each vertex's section, as a set of vertices.
    let sections = |set: u32| {
        let mut reach: Vec<u32> = (0..graph.vertices).map(|vertex| 1 << vertex).collect();
        for _ in 0..graph.vertices {
            edges(set).for_each(|(_, (tail, head))| reach[tail] |= reach[head]);
        }
        let mutual = |a: usize, b: &usize| reach[a] >> b & reach[*b] >> a & 1 == 1;
        let section = |a| (0..graph.vertices).filter(|b| mutual(a, b)).map(|b| 1 << b).sum();
        (0..graph.vertices).map(section).collect::<Vec<u32>>()
    };
    let mut rank = 0;
    for section in sections(kept) {
        let inside = edges(kept).filter(|(_, (tail, head))| section >> tail & section >> head & 1 == 1);
        let inside = inside.map(|(edge, _)| 1 << edge).sum::<u32>();
        let levels = edges(inside).filter_map(|(closing, _)| {
            let rest = inside & !(1 << closing);
            let part = sections(rest);
            let parts = (0..graph.vertices).filter(|&v| section >> v & 1 == 1 && part[v] % (1 << v) == 0);
            let between = edges(rest).filter(|(_, (tail, head))| part[*tail] != part[*head]).count();
            (between + 1 == parts.count()).then(|| 1 + defined_rank(graph, rest, known))
        });
        rank = rank.max(levels.min().unwrap_or(0));
    }
    known.insert(kept, rank);
    rank
}

fn random_graph(random: &mut ChaCha8Rng, vertices: u32, edges: usize) -> Graph {
    let mut vertex = || random.random_range(0..vertices);
    Graph { vertices: vertices as usize, edges: (0..edges).map(|_| (vertex(), vertex())).collect() }
}

fn measure(vertices: u32, edges: impl IntoIterator<Item = (u32, u32)>) -> (Option<usize>, Option<usize>) {
    let graph = Graph { vertices: vertices as usize, edges: edges.into_iter().collect() };
    let feedback = Feedback::of(&graph.sections());
    (feedback.rank.exact(), feedback.height.exact())
}

#[test]
fn the_rank_is_that_of_the_definition() {
    let (mut random, mut seen) = (ChaCha8Rng::seed_from_u64(1), [0; 14]);
    for trial in 0..1500 {
        let graph = random_graph(&mut random, 1 + trial % 7, 2 + trial as usize % 12);
        let rank = defined_rank(&graph, (1 << graph.edges.len()) - 1, &mut HashMap::new());
        assert_eq!(Feedback::of(&graph.sections()).rank.exact(), Some(rank), "{graph:?}");
        seen[rank] += 1;
    }
    assert!(seen[..8].iter().all(|&count| count > 10), "{seen:?}");
}

#[test]
fn the_height_counts_only_sections_of_the_highest_rank() {
    let loops = [(0, 0), (0, 0), (1, 1), (2, 2), (2, 2), (3, 3), (3, 3)];
    assert_eq!(measure(4, loops.into_iter().chain([(0, 1), (1, 2), (0, 3)])), (Some(2), Some(2)));
    assert_eq!(measure(4, [(3, 1), (1, 0), (3, 0), (2, 0)]), (Some(0), Some(3)));
}

#[test]
fn long_chains_and_rings_need_no_search() {
    let n = 200_000;
    let chain = || (1..n).map(|vertex| (vertex - 1, vertex));
    assert_eq!(measure(n, chain()), (Some(0), Some(n as usize)));
    assert_eq!(measure(n, chain().chain([(n - 1, 0)])), (Some(1), Some(1)));
    assert_eq!(measure(n, chain().chain([(n - 1, 0)]).chain((0..n).map(|v| (v, v)))), (Some(2), Some(1)));
}

#[test]
fn a_ring_of_rings_is_opened_between_them() {
    let edges = (0..1000).map(|v| (v, (v + 1) % 1000)).chain((0..500).map(|v| (2 * v + 1, 2 * v)));
    assert_eq!(measure(1000, edges), (Some(2), Some(1)));
}

#[test]
fn a_tangle_gets_bounds() {
    for vertices in [100, 5000] {
        let graph = random_graph(&mut ChaCha8Rng::seed_from_u64(2), vertices, 4 * vertices as usize);
        let Bounds { low, high } = Feedback::of(&graph.sections()).rank;
        assert!(4 < low && low < high && high <= graph.edges.len());
    }
}
