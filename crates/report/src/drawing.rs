//! A net in Graphviz's DOT language.

use spikewalk_model::Network;
use spikewalk_model::eisman::{self, Source};
use spikewalk_model::gelenbe::{self, Effect, Servers};
use spikewalk_study::text::{printable, rounded};
use spikewalk_study::{graph, neurons_at};
use std::fmt::{self, Formatter};

/// Displays as a Graphviz drawing of a net.
///
/// As in Eisman's figures, a solid dot ends an excitatory connection, an open dot an inhibitory one,
/// and a rectangle holds a block. A dashed frame holds a section.
pub struct Drawing<'a>(pub &'a Network);

/// Text that Graphviz shows as it is. It would otherwise read `\N` and `&lt;` as codes.
fn escaped(text: &str) -> String {
    printable(text).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;")
}

/// A neuron's servers or its group, in words; `None` if it has neither.
pub(crate) fn station(neuron: &gelenbe::Neuron) -> Option<String> {
    match (neuron.features().servers, &neuron.features().group) {
        (_, Some(group)) => Some(format!("in {}", printable(group))),
        (Servers::ONE, None) => None,
        (Servers::Finite(servers), None) => Some(format!("{servers} servers")),
        (Servers::Infinite, None) => Some("∞ servers".into()),
    }
}

fn edge(f: &mut Formatter, from: &str, to: u32, label: &str, excites: bool) -> fmt::Result {
    writeln!(f, "  {from} -> n{to} [label=\"{label}\", arrowhead={}];", if excites { "dot" } else { "odot" })
}

impl fmt::Display for Drawing<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "digraph net {{\n  rankdir=LR;")?;
        for (index, members) in graph(self.0).sections().members.iter().enumerate() {
            let framed = members.len() > 1;
            if framed {
                writeln!(f, "  subgraph cluster_section{index} {{ label=\"section {index}\"; style=dashed;")?;
            }
            members.iter().try_for_each(|vertex| self.vertex(vertex, f))?;
            f.write_str(if framed { "  }\n" } else { "" })?;
        }
        match self.0 {
            Network::Gelenbe(net) => synapses(net, f)?,
            Network::Eisman(net) => axons(net.parts(), f)?,
        }
        writeln!(f, "}}")
    }
}

impl Drawing<'_> {
    fn vertex(&self, vertex: &u32, f: &mut Formatter) -> fmt::Result {
        let block = match self.0 {
            Network::Gelenbe(_) => None,
            Network::Eisman(net) => net.units()[*vertex as usize].block.as_deref(),
        };
        if let Some(name) = block {
            writeln!(f, "  subgraph cluster_block{vertex} {{ label=\"{}\"; style=solid;", escaped(name))?;
        }
        for neuron in neurons_at(self.0, vertex).iter().map(|&neuron| neuron as usize) {
            let detail = match self.0 {
                Network::Gelenbe(net) => {
                    let own = &net.neurons()[neuron];
                    let lines = [format!("rate {}", rounded(own.rate, 4))].into_iter().chain(station(own));
                    lines.map(|line| escaped(&line)).collect::<Vec<_>>().join("\\n")
                }
                Network::Eisman(net) => format!("threshold {}", net.parts().neurons[neuron].threshold),
            };
            writeln!(f, "  n{neuron} [label=\"{}\\n{detail}\"];", escaped(&self.0.names()[neuron]))?;
        }
        f.write_str(if block.is_some() { "  }\n" } else { "" })
    }
}

fn synapses(net: &gelenbe::Network, f: &mut Formatter) -> fmt::Result {
    for (index, neuron) in net.neurons().iter().enumerate() {
        let from = format!("n{index}");
        for synapse in net.synapses(index) {
            edge(
                f,
                &from,
                synapse.target,
                &rounded(synapse.probability, 4),
                synapse.effect == Effect::Raise,
            )?;
        }
        let features = neuron.features();
        for sender in [None].into_iter().chain(features.triggers_by.keys().copied().map(Some)) {
            let by = sender
                .map(|sender| format!(" by {}", escaped(&net.names()[sender as usize])))
                .unwrap_or_default();
            for trigger in features.triggers_for(sender) {
                edge(
                    f,
                    &from,
                    trigger.target,
                    &format!("trigger {}{by}", rounded(trigger.probability, 4)),
                    true,
                )?;
            }
        }
    }
    Ok(())
}

fn axons(parts: &eisman::Parts, f: &mut Formatter) -> fmt::Result {
    for (index, name) in parts.input_names.iter().enumerate() {
        writeln!(f, "  x{index} [label=\"{}\", shape=plaintext];", escaped(name))?;
    }
    parts.axons.iter().try_for_each(|axon| {
        let from = match axon.from {
            Source::Input(input) => format!("x{input}"),
            Source::Neuron(neuron) => format!("n{neuron}"),
        };
        edge(f, &from, axon.to, &axon.weight.to_string(), axon.weight >= 0)
    })
}
