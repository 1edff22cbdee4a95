//! A small directed graph as boxes and arrows, read from left to right.

mod layers;
mod layout;

use crate::heat::Ramp;
use crate::legend::Legend;
use crate::pen::Pen;
use crate::svg::{self, INK, LINE, Label, MARGIN, Path, Point, px};
use layout::{Layout, Size};
use maud::{Markup, html};

/// The width of a self-loop, and the height that the loop and its label need above the node.
const LOOP: Point = (36.0, 22.0 + LINE);
/// The length of an arrow's head.
const HEAD: f64 = 8.0;

/// A box with a name.
#[derive(Debug, Clone, Default)]
pub struct Node {
    /// The first line.
    pub name: String,
    /// Further lines, in lighter type.
    pub details: Vec<String>,
    /// How strongly the box is tinted, from 0 to 1.
    pub tint: f64,
    /// Whether its corners are square, to set it apart.
    pub square: bool,
}

/// How an edge ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Head {
    /// In a point.
    Arrow,
    /// In a bar across it.
    Bar,
}

/// An arrow between two nodes, or from one to itself.
#[derive(Debug, Clone)]
pub struct Edge {
    /// The index in [`Diagram::nodes`] of the node where it starts.
    pub from: usize,
    /// The index of the node where it ends.
    pub to: usize,
    /// Its index in [`Diagram::kinds`].
    pub kind: usize,
    /// A few letters, to be written on it.
    pub label: String,
}

/// A graph of up to some tens of nodes. The time to lay it out is cubic in their number.
#[derive(Debug, Clone, Default)]
pub struct Diagram {
    /// The nodes.
    pub nodes: Vec<Node>,
    /// The edges.
    pub edges: Vec<Edge>,
    /// The name, pen and arrowhead of each kind of edge. The legend lists the kinds that are used.
    pub kinds: Vec<(&'static str, Pen, Head)>,
}

impl Diagram {
    /// The diagram as a standalone SVG document.
    ///
    /// # Panics
    /// If an edge names a node or a kind that does not exist.
    pub fn svg(&self) -> String {
        let lines: Vec<_> = self.nodes.iter().map(Node::lines).collect();
        let label = |edge: &Edge| Label::new(&edge.label, 110.0);
        let sizes: Vec<_> = lines.iter().enumerate().map(|(node, lines)| self.size(node, lines)).collect();
        let links: Vec<_> = self.edges.iter().filter(|edge| edge.from != edge.to).collect();
        let ends: Vec<_> = links.iter().map(|edge| (edge.from, edge.to, label(edge).width())).collect();
        let layout = Layout::new(&sizes, &ends);

        let used = |kind: &usize| self.edges.iter().any(|edge| edge.kind == *kind);
        let kinds: Vec<_> = (0..self.kinds.len()).filter(used).collect();
        let width = (layout.size.0 + 2.0 * MARGIN).max(360.0);
        let legend = Legend::new(kinds.iter().map(|&kind| self.kinds[kind].0), MARGIN, width - MARGIN);
        let body = html! {
            (legend.draw(|entry, (x, y)| self.arrow(kinds[entry], &[(x - 11.0, y), (x + 11.0, y)])))
            g transform={ "translate(" (px((width - layout.size.0) / 2.0)) " " (px(legend.bottom())) ")" } {
                @for (edge, route) in links.iter().zip(&layout.routes) { (self.arrow(edge.kind, &route.points)) }
                @for (edge, route) in links.iter().zip(&layout.routes) { (tag(&label(edge), route.label)) }
                @for (at, node) in self.nodes.iter().enumerate() {
                    @let (x, y) = layout.centres[at];
                    @let count = self.loops(at).count() as f64;
                    @for (nth, edge) in self.loops(at).enumerate() {
                        @let foot = (x + LOOP.0 * (nth as f64 - (count - 1.0) / 2.0), y - sizes[at].height / 2.0);
                        (self.self_loop(edge.kind, foot))
                        (Label::new(&edge.label, LOOP.0).at(foot.0, foot.1 - LOOP.1 + LINE / 2.0, "middle"))
                    }
                    (node.draw(&lines[at], (x, y), sizes[at]))
                }
            }
        };
        svg::document(width, legend.bottom() + layout.size.1 + MARGIN, body)
    }

    fn loops(&self, node: usize) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(move |edge| edge.from == node && edge.to == node)
    }

    fn size(&self, node: usize, lines: &[Label]) -> Size {
        let loops = self.loops(node).count();
        let ends = self.edges.iter().filter(|edge| (edge.from == node) != (edge.to == node)).count();
        Size {
            width: lines.iter().map(Label::width).fold(LOOP.0 * loops.max(1) as f64, f64::max) + 18.0,
            height: (lines.len() as f64 * (LINE - 2.0) + 12.0).max(7.0 * ends as f64),
            above: if loops > 0 { LOOP.1 } else { 0.0 },
        }
    }

    /// Draws an edge as a smooth curve that is horizontal at each of the given points.
    fn arrow(&self, kind: usize, points: &[Point]) -> Markup {
        let [first, .., before, tip] = [&points[..1], points].concat()[..] else { return Markup::default() };
        let heading = ((tip.0 - before.0).signum(), 0.0);
        let mut path = Path::default();
        path.through([first]);
        for pair in points.windows(2) {
            let end = if pair[1] == tip { (tip.0 - HEAD * heading.0, tip.1) } else { pair[1] };
            let middle = (pair[0].0 + end.0) / 2.0;
            path.push('C', &[middle, pair[0].1, middle, end.1, end.0, end.1]);
        }
        self.headed(kind, path, tip, heading)
    }

    /// Draws a self-loop at a point on a node's top side.
    fn self_loop(&self, kind: usize, (x, y): Point) -> Markup {
        let mut path = Path::default();
        path.through([(x - 8.0, y), (x - 8.0, y - 13.0)]).push('a', &[8.0, 8.0, 0.0, 0.0, 1.0, 16.0, 0.0]);
        self.headed(kind, path, (x + 8.0, y), (0.0, 1.0))
    }

    /// Draws a path with an arrowhead at `tip`. `(dx, dy)` is the unit vector along which the path arrives.
    fn headed(&self, kind: usize, mut path: Path, tip: Point, (dx, dy): Point) -> Markup {
        let (_, pen, head) = self.kinds[kind];
        let at = |back: f64, aside: f64| (tip.0 - back * dx - aside * dy, tip.1 - back * dy + aside * dx);
        let (end, corners) = match head {
            Head::Arrow => (at(HEAD - 1.0, 0.0), vec![tip, at(HEAD, 3.8), at(HEAD, -3.8)]),
            Head::Bar => (at(3.0, 0.0), vec![at(2.0, 4.5), at(4.5, 4.5), at(4.5, -4.5), at(2.0, -4.5)]),
        };
        html! {
            (pen.stroke(path.push('L', &[end.0, end.1]), 1.3))
            (Path::default().through(corners).fill(pen.colour, 1.0))
        }
    }
}

/// Draws an edge's label on a white background, which hides the edge behind it.
fn tag(label: &Label, (x, y): Point) -> Markup {
    let half_width = label.width() / 2.0 + 2.0;
    html! {
        (Path::default().rectangle((x - half_width, x + half_width), (y - 7.0, y + 7.0)).fill("white", 1.0))
        (label.at(x, y, "middle"))
    }
}

impl Node {
    fn lines(&self) -> Vec<Label> {
        std::iter::once(&self.name).chain(&self.details).map(|line| Label::new(line, 150.0)).collect()
    }

    fn draw(&self, lines: &[Label], (x, y): Point, size: Size) -> Markup {
        // The paler half of the blues keeps dark text legible.
        let fill = Ramp::Signed.colour(0.5 + 0.2 * self.tint.clamp(0.0, 1.0));
        let level = |line: usize| y + (LINE - 2.0) * (line as f64 - (lines.len() - 1) as f64 / 2.0);
        html! {
            rect x=(px(x - size.width / 2.0)) y=(px(y - size.height / 2.0)) width=(px(size.width))
                height=(px(size.height)) rx=(if self.square { 0 } else { 8 }) fill=(fill) stroke=(INK) {}
            g font-weight="bold" { (lines[0].at(x, level(0), "middle")) }
            @for (at, line) in lines.iter().enumerate().skip(1) { (line.at(x, level(at), "middle")) }
        }
    }
}
