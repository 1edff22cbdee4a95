//! Strongly connected components of a graph that is never stored.

/// The strongly connected components, ordered so that every edge stays in one or leads to a later one.
#[derive(Debug, Clone)]
pub struct Components {
    /// The nodes, last component first, each component in depth-first order.
    nodes: Vec<u32>,
    bounds: Vec<u32>,
}

impl Components {
    /// Tarjan's algorithm, with a stack of its own so that a long chain cannot overflow the thread's.
    pub fn new<I: Iterator<Item = u32>>(count: usize, successors: impl Fn(usize) -> I) -> Self {
        const UNSEEN: u32 = 0;
        const DONE: u32 = u32::MAX;
        let mut found = Self { nodes: Vec::with_capacity(count), bounds: vec![0] };
        // `open` holds the nodes whose component is not yet known, and a node's mark is its position there,
        // from 1. `path` is the depth-first path: each node's mark, the lowest mark that it is known to
        // reach, and its remaining edges.
        let (mut marks, mut open, mut path) = (vec![UNSEEN; count], Vec::new(), Vec::new());
        for root in 0..count {
            let mut next = (marks[root] == UNSEEN).then_some(root as u32);
            loop {
                if let Some(node) = next {
                    open.push(node);
                    let mark = open.len() as u32;
                    marks[node as usize] = mark;
                    path.push((mark, mark, successors(node as usize)));
                }
                let Some((mark, lowest, edges)) = path.last_mut() else { break };
                next = edges.find(|&target| {
                    let seen = marks[target as usize];
                    *lowest = if seen == UNSEEN { *lowest } else { seen.min(*lowest) };
                    seen == UNSEEN
                });
                if next.is_some() {
                    continue;
                }
                let (mark, lowest) = (*mark, *lowest);
                path.pop();
                if lowest == mark {
                    let members = open.drain(mark as usize - 1..);
                    found.nodes.extend(members.inspect(|&node| marks[node as usize] = DONE));
                    found.bounds.push(found.nodes.len() as u32);
                } else if let Some((_, above, _)) = path.last_mut() {
                    *above = lowest.min(*above);
                }
            }
        }
        found
    }

    /// The members of each component, sources first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[u32]> {
        self.bounds.windows(2).rev().map(|ends| &self.nodes[ends[0] as usize..ends[1] as usize])
    }

    /// The position of each node's component in [`Self::iter`].
    pub fn labels(&self) -> Vec<u32> {
        let mut labels = vec![0; self.nodes.len()];
        for (label, members) in self.iter().enumerate() {
            members.iter().for_each(|&node| labels[node as usize] = label as u32);
        }
        labels
    }
}

/// Marks every node that can be reached from `starts`.
pub fn reachable<I: Iterator<Item = u32>>(
    count: usize,
    starts: impl Iterator<Item = usize>,
    successors: impl Fn(usize) -> I,
) -> Vec<bool> {
    let (mut reached, mut pending) = (vec![false; count], starts.collect::<Vec<_>>());
    pending.iter().for_each(|&node| reached[node] = true);
    while let Some(node) = pending.pop() {
        let targets = successors(node).map(|target| target as usize);
        pending.extend(targets.filter(|&target| !std::mem::replace(&mut reached[target], true)));
    }
    reached
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn components_are_the_classes_of_mutual_reach(edges in prop::collection::vec((0..9u32, 0..9u32), 0..20)) {
            let successors = |node: usize| edges.iter().filter(move |e| e.0 as usize == node).map(|e| e.1);
            let labels = Components::new(9, successors).labels();
            let reached: Vec<_> = (0..9).map(|node| reachable(9, [node].into_iter(), successors)).collect();
            for (a, b) in (0..9).flat_map(|a| (0..9).map(move |b| (a, b))) {
                prop_assert_eq!(labels[a] == labels[b], reached[a][b] && reached[b][a]);
                prop_assert!(!reached[a][b] || labels[a] <= labels[b]);
            }
        }
    }
}
