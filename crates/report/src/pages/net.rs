//! A picture of a net: boxes and arrows if it is small, or else the matrix of its connections.

use super::Figure;
use spikewalk_model::eisman::{self, Input, Source};
use spikewalk_model::gelenbe::{self, Polarity};
use spikewalk_model::{Names, Network};
use spikewalk_plot::{Axis, Chart, Diagram, Edge, Head, Heat, Node, Pen, Ramp};
use spikewalk_scenario::Document;
use spikewalk_scenario::Scenario;
use spikewalk_study::Rows;
use spikewalk_study::text::{printable, rounded};

/// The most nodes that are drawn as boxes and arrows.
const DRAWN: usize = 40;
/// The most arrows that a diagram may have: this many in any net, or this many for each node if that is more.
const ARROWS: (usize, usize) = (40, 3);
/// The most nodes in a matrix.
const TABULATED: usize = 128;

/// The kinds of connection, in the order of the legend.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Excites,
    Inhibits,
    Triggers,
}

struct Connection {
    from: usize,
    to: usize,
    kind: Kind,
    /// A probability, or a weight.
    strength: f64,
}

/// A net of either model as a graph. The neurons come first among its nodes.
struct Wiring {
    nodes: Vec<Node>,
    connections: Vec<Connection>,
    /// What the strength of a connection is.
    unit: &'static str,
    /// The caption's sentence about the numbers in the boxes.
    key: &'static str,
}

/// The picture of a net, with the steady state in `rows` written in. A big net has none.
pub(super) fn figure(network: &Network, rows: Option<&Rows>) -> Option<Figure> {
    let mut wiring = match network {
        Network::Gelenbe(net) if net.neurons().len() <= TABULATED => Wiring::of_gelenbe(net),
        Network::Eisman(net) if net.names().len() + net.parts().inputs.len() <= TABULATED => {
            Wiring::of_eisman(net.parts())
        }
        _ => return None,
    };
    let primary = network.quantities()[0];
    for (node, name) in wiring.nodes.iter_mut().zip(network.names().iter()) {
        if let Some(value) =
            rows.and_then(|rows| rows.find(name, primary)).and_then(|r| r.estimate.or(r.theory))
        {
            node.details.push(format!("{primary} {value:.3}"));
            node.tint = value;
        }
    }
    let nodes = wiring.nodes.len();
    let small = nodes <= DRAWN && wiring.connections.len() <= ARROWS.0.max(ARROWS.1 * nodes);
    Some(if small { wiring.diagram() } else { wiring.matrix(network.names()) })
}

/// The picture of a net that a command has built.
pub(super) fn of_document(document: &Document) -> Option<Figure> {
    if document.table("neurons").rows() > TABULATED {
        return None;
    }
    let instance = Scenario::from_document(document.clone()).and_then(|net| net.into_instance(&[]));
    figure(&instance.ok()?.network, None)
}

fn node(name: &str, details: impl IntoIterator<Item = Option<String>>, square: bool) -> Node {
    Node { name: printable(name), details: details.into_iter().flatten().collect(), tint: 0.0, square }
}

impl Wiring {
    fn of_gelenbe(net: &gelenbe::Network) -> Self {
        let (mut nodes, mut connections) = (Vec::new(), Vec::new());
        for (from, neuron) in net.neurons().iter().enumerate() {
            let varying = neuron.features().clocks().map(|clock| !clock.is_poisson());
            let rates = [("r", neuron.rate), ("Λ", neuron.excitation), ("λ", neuron.inhibition)];
            let [rate, outside @ ..] = std::array::from_fn::<_, 3, _>(|at| {
                let ((symbol, rate), star) = (rates[at], if varying[at] { "*" } else { "" });
                (rate > 0.0 || varying[at] || at == 0).then(|| format!("{symbol} {}{star}", rounded(rate, 3)))
            });
            let outside = outside.into_iter().flatten().reduce(|both, next| both + ", " + &next);
            nodes.push(node(
                &net.names()[from],
                [rate, outside, crate::drawing::station(neuron)],
                neuron.polarity == Polarity::Negative,
            ));

            connections.extend(net.synapses(from).iter().map(|synapse| {
                let to = synapse.target as usize;
                let kind = if net.excites(from, synapse) { Kind::Excites } else { Kind::Inhibits };
                Connection { from, to, kind, strength: synapse.probability }
            }));
            connections.extend(neuron.features().all_triggers().map(|trigger| Connection {
                from,
                to: trigger.target as usize,
                kind: Kind::Triggers,
                strength: trigger.probability,
            }));
        }
        let key = "r is a neuron's rate while excited, and Λ and λ are its outside excitation and inhibition. A star \
                   marks a clock that is not a steady Poisson process, and a square box a negative neuron.";
        Self { nodes, connections, unit: "probability", key }
    }

    fn of_eisman(parts: &eisman::Parts) -> Self {
        let neurons = parts.names.iter().zip(&parts.neurons).map(|(name, neuron)| {
            let block = neuron.block.as_deref().map(|block| format!("in {}", printable(block)));
            node(name, [Some(format!("threshold {}", neuron.threshold)), block], false)
        });
        let inputs = parts.input_names.iter().zip(&parts.inputs).map(|(name, input)| {
            let value = match *input {
                Input::Frequency(frequency) => format!("frequency {}", rounded(frequency, 3)),
                Input::Ratio(ratio) => format!("ratio {}", rounded(ratio, 3)),
            };
            node(name, [Some(value)], true)
        });
        let connections = parts.axons.iter().map(|axon| Connection {
            from: match axon.from {
                Source::Neuron(neuron) => neuron as usize,
                Source::Input(input) => parts.neurons.len() + input as usize,
            },
            to: axon.to as usize,
            kind: if axon.weight < 0 { Kind::Inhibits } else { Kind::Excites },
            strength: axon.weight.into(),
        });
        let key = "A square box is an input. A member of a synchronized block says which it is in.";
        Self {
            nodes: neurons.chain(inputs).collect(),
            connections: connections.collect(),
            unit: "weight",
            key,
        }
    }

    fn diagram(self) -> Figure {
        let edge = |&Connection { from, to, kind, strength }| {
            let digits = if strength.fract() == 0.0 { 7 } else { 3 };
            Edge { from, to, kind: kind as usize, label: rounded(strength, digits).replace('-', "−") }
        };
        let kinds = vec![
            ("excites", Pen::BLUE, Head::Arrow),
            ("inhibits", Pen::RED, Head::Bar),
            ("triggers", Pen::BLACK.dashed(), Head::Arrow),
        ];
        let diagram =
            Diagram { edges: self.connections.iter().map(edge).collect(), nodes: self.nodes, kinds };
        let caption = format!("{} A number on an arrow is its {}.", self.key, self.unit);
        Figure::new("net", "The net", caption, diagram.svg())
    }

    fn matrix(self, neurons: &Names) -> Figure {
        let (rows, columns) = (self.nodes.len(), neurons.len());
        let mut values = vec![0.0; rows * columns];
        for Connection { from, to, kind, strength } in self.connections {
            values[from * columns + to] += match kind {
                Kind::Excites => strength,
                Kind::Inhibits => -strength.abs(),
                Kind::Triggers => 0.0,
            };
        }
        let [xs, ys] = [columns, rows].map(|count| (0..count).map(|at| at as f64).collect());
        let axis = |title, count| Axis::names(title, self.nodes[..count].iter().map(|node| &node.name));
        let heat =
            Heat { xs, ys, values, scale: Axis::linear(format!("net {}", self.unit)), ramp: Ramp::Signed };
        let chart = Chart::heat(axis("to", columns), axis("from", rows), heat);
        let caption = "The net is too large for arrows. Each cell is what excites less what inhibits, from its \
                       row to its column.";
        Figure::new("net", "The net", caption, chart.svg())
    }
}
