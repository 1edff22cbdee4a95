//! Positions a diagram's nodes and routes its edges, by Sugiyama's layered method.
//!
//! Nodes go in the even columns. An edge gets a slot of its own (a dummy node) in every column that it
//! crosses, so it never runs through a node. Its label takes its first slot, which is in an odd column, so
//! labels never overlap.

use super::layers::layers;
use crate::svg::Point;

/// The gap between two columns, in which the edges change height.
const GAP: f64 = 34.0;
/// The passes over the columns in which slots are moved towards their neighbours.
const SWEEPS: usize = 12;

/// The size of a node's box, and the height that its self-loops need above the box.
#[derive(Debug, Clone, Copy)]
pub(super) struct Size {
    pub(super) width: f64,
    pub(super) height: f64,
    pub(super) above: f64,
}

/// The points that an edge passes from its tail to its head, and the centre of its label.
pub(super) struct Route {
    pub(super) points: Vec<Point>,
    pub(super) label: Point,
}

pub(super) struct Layout {
    pub(super) centres: Vec<Point>,
    pub(super) routes: Vec<Route>,
    pub(super) size: Point,
}

/// A node, or the place where an edge crosses a column.
struct Slot {
    column: usize,
    size: Size,
    /// The empty space to keep above and below it.
    padding: f64,
    neighbours: Vec<usize>,
    y: f64,
}

impl Slot {
    fn new(column: usize, size: Size, padding: f64) -> Self {
        Self { column, size, padding, neighbours: Vec::new(), y: 0.0 }
    }

    fn extent_above(&self) -> f64 {
        self.extent_below() + self.size.above
    }

    fn extent_below(&self) -> f64 {
        self.size.height / 2.0 + self.padding
    }
}

impl Layout {
    /// Lays out edges between different nodes, each given with the width of its label.
    pub(super) fn new(sizes: &[Size], edges: &[(usize, usize, f64)]) -> Self {
        let layers = layers(sizes.len(), &edges.iter().map(|edge| (edge.0, edge.1)).collect::<Vec<_>>());
        let mut slots: Vec<_> =
            sizes.iter().zip(&layers).map(|(&size, layer)| Slot::new(2 * layer, size, 7.0)).collect();
        let chains: Vec<_> = edges.iter().map(|&edge| chain(edge, &mut slots)).collect();
        let mut columns = vec![Vec::new(); slots.iter().map(|slot| slot.column + 1).max().unwrap_or(0)];
        slots.iter().enumerate().for_each(|(at, slot)| columns[slot.column].push(at));
        let height = arrange(&mut slots, &mut columns);

        for chain in chains.iter().chain(chains.iter().rev()) {
            straighten(&mut slots, &columns, &chain[1..chain.len() - 1], height);
        }

        let mut left = 0.0;
        let side = |column: &Vec<usize>| {
            let width = column.iter().map(|&at| slots[at].size.width).fold(0.0, f64::max);
            left += width + GAP;
            (left - GAP - width, left - GAP)
        };
        let sides: Vec<_> = columns.iter().map(side).collect();
        let centre = |slot: &Slot| ((sides[slot.column].0 + sides[slot.column].1) / 2.0, slot.y);
        let route = |chain: &Vec<usize>| {
            let rightwards = slots[chain[0]].column < slots[chain[1]].column;
            let crossing = |&at: &usize| {
                let (left, right) = sides[slots[at].column];
                if rightwards { [left, right] } else { [right, left] }.map(|x| (x, slots[at].y))
            };
            let inner = &chain[1..chain.len() - 1];
            let [tail, head] = [(chain[0], inner[0]), (chain[chain.len() - 1], inner[inner.len() - 1])].map(
                |(node, next)| port(&slots, node, next, centre(&slots[node]).0, sides[slots[node].column]),
            );
            let mut points: Vec<_> = tail
                .into_iter()
                .chain(inner.iter().flat_map(crossing))
                .chain(head.into_iter().rev())
                .collect();
            points.dedup();
            Route { points, label: centre(&slots[inner[0]]) }
        };
        Self {
            centres: slots[..sizes.len()].iter().map(centre).collect(),
            routes: chains.iter().map(route).collect(),
            size: (left - GAP, height),
        }
    }
}

/// Adds the slots of an edge, and returns them from its tail to its head. The first holds its label.
fn chain((from, to, label): (usize, usize, f64), slots: &mut Vec<Slot>) -> Vec<usize> {
    let (start, end) = (slots[from].column, slots[to].column);
    let mut chain = vec![from];
    for step in 1..start.abs_diff(end) {
        let (width, height) = if step == 1 { (label + 4.0, 12.0) } else { (0.0, 0.0) };
        chain.push(slots.len());
        let column = if start < end { start + step } else { start - step };
        slots.push(Slot::new(column, Size { width, height, above: 0.0 }, 3.5));
    }
    chain.push(to);
    for pair in chain.windows(2) {
        slots[pair[0]].neighbours.push(pair[1]);
        slots[pair[1]].neighbours.push(pair[0]);
    }
    chain
}

/// The points at which the edge through slot `next` meets a node and leaves that node's column. The edges on
/// one side of a node are spread along that side, in the order of their slots.
fn port(slots: &[Slot], node: usize, next: usize, x: f64, (left, right): (f64, f64)) -> Vec<Point> {
    let (node, next) = (&slots[node], &slots[next]);
    let beside = || node.neighbours.iter().map(|&at| &slots[at]).filter(|slot| slot.column == next.column);
    let (count, rank) = (beside().count() as f64, beside().filter(|slot| slot.y < next.y).count() as f64);
    let y = node.y + ((node.size.height - 6.0) / count).min(14.0) * (rank - (count - 1.0) / 2.0);
    let (sign, edge) = if next.column > node.column { (1.0, right) } else { (-1.0, left) };
    let side = x + sign * node.size.width / 2.0;
    // Skip a short horizontal stretch, which would be too short for the arrowhead.
    if (edge - side).abs() > 12.0 { vec![(side, y), (edge, y)] } else { vec![(side, y)] }
}

/// Moves each slot to the mean height of its neighbours (the barycentre heuristic), sweeping over the columns
/// alternately to the right and to the left. Returns the height of the layout.
fn arrange(slots: &mut [Slot], columns: &mut [Vec<usize>]) -> f64 {
    columns.iter().for_each(|column| stack(slots, column));
    for sweep in 0..SWEEPS {
        for step in 0..columns.len() {
            let at = if sweep % 2 == 0 { step } else { columns.len() - 1 - step };
            for &slot in &columns[at] {
                // Using only the neighbours in the column just visited removes crossings. The last four
                // sweeps use both sides, which straightens the edges.
                let counts = |other: &&Slot| sweep + 4 >= SWEEPS || (other.column < at) == (sweep % 2 == 0);
                let others = || slots[slot].neighbours.iter().map(|&other| &slots[other]).filter(counts);
                if others().count() > 0 {
                    slots[slot].y = others().map(|other| other.y).sum::<f64>() / others().count() as f64;
                }
            }
            columns[at].sort_by(|&a, &b| slots[a].y.total_cmp(&slots[b].y));
            stack(slots, &columns[at]);
        }
    }
    let top = slots.iter().map(|slot| slot.y - slot.extent_above()).fold(f64::INFINITY, f64::min);
    slots.iter_mut().for_each(|slot| slot.y -= top);
    slots.iter().map(|slot| slot.y + slot.extent_below()).fold(0.0, f64::max)
}

/// Gives consecutive slots of an edge the same height, for as long as their columns have free space at that
/// height.
fn straighten(slots: &mut [Slot], columns: &[Vec<usize>], mut rest: &[usize], height: f64) {
    while !rest.is_empty() {
        let (mut free, mut length) = ((0.0, height), 0);
        for &at in rest {
            let own = free_range(slots, &columns[slots[at].column], at);
            let shared = (own.0.max(free.0), own.1.min(free.1));
            if length > 0 && shared.0 > shared.1 {
                break;
            }
            (free, length) = (shared, length + 1);
        }
        let run;
        (run, rest) = rest.split_at(length);
        let level = slots[run[0]].y.max(free.0).min(free.1);
        run.iter().for_each(|&at| slots[at].y = level);
    }
}

/// The heights between which a slot can move without touching the others of its column.
fn free_range(slots: &[Slot], column: &[usize], at: usize) -> (f64, f64) {
    let (slot, others) = (&slots[at], || column.iter().map(|&other| &slots[other]));
    let above = others().filter(|other| other.y < slot.y).map(|other| other.y + other.extent_below());
    let below = others().filter(|other| other.y > slot.y).map(|other| other.y - other.extent_above());
    (
        above.fold(0.0, f64::max) + slot.extent_above(),
        below.fold(f64::INFINITY, f64::min) - slot.extent_below(),
    )
}

/// Moves the slots of a column just far enough apart that they do not overlap. This is isotonic regression,
/// by the pool-adjacent-violators algorithm.
fn stack(slots: &mut [Slot], column: &[usize]) {
    // Each pool is a run of touching slots: the sum of the shifts that they want, and their number.
    let (mut offsets, mut pools, mut bottom) = (Vec::new(), Vec::<(f64, usize)>::new(), 0.0);
    for slot in column.iter().map(|&at| &slots[at]) {
        let offset = bottom + slot.extent_above();
        bottom = offset + slot.extent_below();
        offsets.push(offset);
        let mut pool = (slot.y - offset, 1);
        while let Some(above) = pools.pop_if(|above| above.0 / above.1 as f64 > pool.0 / pool.1 as f64) {
            pool = (pool.0 + above.0, pool.1 + above.1);
        }
        pools.push(pool);
    }
    let shifts = pools.iter().flat_map(|&(sum, count)| std::iter::repeat_n(sum / count as f64, count));
    for ((&at, offset), shift) in column.iter().zip(offsets).zip(shifts) {
        slots[at].y = offset + shift;
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(crate::tests::seeded())]

    #[test]
    fn nodes_keep_clear_of_nodes_and_edges(
        ends in proptest::collection::vec((0..9usize, 0..9usize, 0.0..40.0), 0..25),
    ) {
        let edges: Vec<_> = ends.into_iter().filter(|edge| edge.0 != edge.1).collect();
        let layout = Layout::new(&[Size { width: 50.0, height: 30.0, above: 0.0 }; 9], &edges);
        for (at, centre) in layout.centres.iter().enumerate() {
            let clear = |other: &Point, x, y| (other.0 - centre.0).abs() >= x || (other.1 - centre.1).abs() >= y;
            assert!(layout.centres[..at].iter().all(|other| clear(other, 50.0, 30.0)));
            for (edge, route) in edges.iter().zip(&layout.routes) {
                let touches = !route.points.iter().all(|point| clear(point, 25.1, 15.0));
                assert_eq!(touches, edge.0 == at || edge.1 == at);
            }
        }
    }
}
