//! Assigns each node of a diagram to a layer, from left to right.

/// The layer of each node. The two ends of an edge get different layers, and an edge points to a later layer
/// unless it is part of a cycle.
pub(super) fn layers(nodes: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let reached: Vec<_> = (0..nodes).map(|start| breadth_first(start, edges)).collect();
    // Order the nodes breadth first, starting from those that reach the most others. Reversing the edges that
    // run against this order breaks each cycle at the node where signals enter it.
    let mut order = Vec::new();
    let mut starts: Vec<_> = (0..nodes).collect();
    starts.sort_by_key(|&node| std::cmp::Reverse(reached[node].len()));
    for &node in starts.iter().flat_map(|&start| &reached[start]) {
        if !order.contains(&node) {
            order.push(node);
        }
    }
    let turn = |node| order.iter().position(|&other| other == node);
    let forward = |&(from, to): &(usize, usize)| {
        if reached[to].contains(&from) && turn(to) < turn(from) { (to, from) } else { (from, to) }
    };
    let edges: Vec<_> = edges.iter().map(forward).collect();

    let mut layers = vec![0; nodes];
    for &(from, to) in edges.iter().cycle().take(nodes * edges.len()) {
        layers[to] = layers[to].max(layers[from] + 1);
    }
    // If a node has more edges out than in, moving it to just before its nearest target shortens its edges in
    // total.
    for node in (0..nodes).cycle().take(nodes * nodes) {
        let targets = || edges.iter().filter(|edge| edge.0 == node).map(|edge| layers[edge.1] - 1);
        if targets().count() > edges.iter().filter(|edge| edge.1 == node).count() {
            layers[node] = targets().min().unwrap_or_default();
        }
    }
    layers
}

/// The nodes that can be reached from `start`, nearest first.
fn breadth_first(start: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let (mut found, mut next) = (vec![start], 0);
    while let Some(&node) = found.get(next) {
        for &(from, to) in edges {
            if from == node && !found.contains(&to) {
                found.push(to);
            }
        }
        next += 1;
    }
    found
}

#[test]
fn a_cycle_is_opened_where_it_is_entered() {
    assert_eq!(layers(4, &[(0, 1), (1, 0), (3, 1), (0, 2)]), [2, 1, 3, 0]);
}
