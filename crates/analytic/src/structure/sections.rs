//! A network's digraph, and its strongly connected sections in the order that signals cross them.

use spikewalk_model::eisman::{Source, Tap};
use spikewalk_model::graph::Components;
use spikewalk_model::{eisman, gelenbe};

/// A digraph that may have loops and parallel edges.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Graph {
    /// How many vertices it has, numbered from 0.
    pub vertices: usize,
    /// Each edge's tail and head.
    pub edges: Vec<(u32, u32)>,
}

/// The units that `reader` reads, once for each independent read. Outside inputs are left out.
pub(crate) fn sources(net: &eisman::Network, reader: usize) -> impl Iterator<Item = u32> {
    net.units()[reader].taps.iter().filter_map(|tap| match *tap {
        Tap::Pulse { source: Source::Input(_), .. } => None,
        Tap::Pulse { source: Source::Neuron(neuron), .. } => Some(net.unit_of(neuron)),
        Tap::Pattern { unit, .. } => Some(unit),
    })
}

impl Graph {
    /// Definition 2.5: a vertex per unit and an edge per independent read. So parallel axons between
    /// neurons outside blocks count separately, and all those between a block and one neuron count once.
    pub fn of_units(net: &eisman::Network) -> Self {
        let into = |reader: u32| sources(net, reader as usize).map(move |source| (source, reader));
        Self { vertices: net.units().len(), edges: (0..net.units().len() as u32).flat_map(into).collect() }
    }

    /// A vertex per neuron, and an edge per synapse and trigger. The members of a group slow each other
    /// down, so a ring of further edges joins them.
    pub fn of_neurons(net: &gelenbe::Network) -> Self {
        let mut edges = Vec::with_capacity(net.synapse_count());
        for (source, neuron) in (0..).zip(net.neurons()) {
            edges.extend(net.synapses(source as usize).iter().map(|synapse| (source, synapse.target)));
            let triggers = neuron.features().all_triggers().filter(|trigger| trigger.probability > 0.0);
            edges.extend(triggers.map(|trigger| (source, trigger.target)));
        }
        for members in net.groups().iter().map(|group| &group.members).filter(|members| members.len() > 1) {
            edges.extend(members.iter().copied().zip(members.iter().copied().cycle().skip(1)));
        }
        Self { vertices: net.neurons().len(), edges }
    }

    /// The sections (Definition 1.1) and the section graph (Definition 1.4).
    pub fn sections(&self) -> Sections {
        let components = self.components();
        let (mut section_of, mut place) = (vec![0; self.vertices], vec![0; self.vertices]);
        for (section, members) in (0..).zip(&components) {
            for (index, &vertex) in (0..).zip(members) {
                (section_of[vertex as usize], place[vertex as usize]) = (section, index);
            }
        }
        let (mut inner, mut links) = (vec![Vec::new(); components.len()], Vec::new());
        for &(tail, head) in &self.edges {
            let (from, to) = (section_of[tail as usize], section_of[head as usize]);
            if from == to {
                inner[from as usize].push((place[tail as usize], place[head as usize]));
            } else {
                links.push((from, to));
            }
        }
        links.sort_unstable();
        links.dedup();
        let graph = |(members, edges): (&Vec<u32>, _)| Self { vertices: members.len(), edges };
        let graphs = components.iter().zip(inner).map(graph).collect();
        Sections { members: components, graphs, section_of, links }
    }

    /// The strongly connected components, in topological order.
    fn components(&self) -> Vec<Vec<u32>> {
        let mut ends = vec![0; self.vertices + 1];
        self.edges.iter().for_each(|&(tail, _)| ends[tail as usize] += 1);
        (0..self.vertices).for_each(|vertex| ends[vertex + 1] += ends[vertex]);
        // Filling each vertex's range from its end leaves `ends` holding the starts.
        let mut heads = vec![0; self.edges.len()];
        for &(tail, head) in &self.edges {
            ends[tail as usize] -= 1;
            heads[ends[tail as usize]] = head;
        }
        let successors = |vertex: usize| heads[ends[vertex]..ends[vertex + 1]].iter().copied();
        let mut components: Vec<_> =
            Components::new(self.vertices, successors).iter().map(Vec::from).collect();
        components.iter_mut().for_each(|members| members.sort_unstable());
        components
    }
}

/// A digraph's maximal strongly connected parts. Every link runs from a lower section to a higher.
#[derive(Debug, Clone)]
pub struct Sections {
    /// Each section's vertices, in ascending order.
    pub members: Vec<Vec<u32>>,
    /// Each section's own edges, between positions in its list of members.
    pub graphs: Vec<Graph>,
    /// Each vertex's section.
    pub section_of: Vec<u32>,
    /// The edges of the section graph, sorted and without repeats.
    pub links: Vec<(u32, u32)>,
}

impl Sections {
    /// Whether a signal can return to a vertex of this section.
    pub fn is_recurrent(&self, section: usize) -> bool {
        !self.graphs[section].edges.is_empty()
    }

    /// Each section's layer: the number of sections on the longest path that ends with it.
    pub fn layers(&self) -> Vec<usize> {
        self.most_on_a_path(|_| true)
    }

    /// For each section, the most `counted` sections on any path that ends with it.
    pub(super) fn most_on_a_path(&self, counted: impl Fn(usize) -> bool) -> Vec<usize> {
        let own = |section: usize| usize::from(counted(section));
        let mut most: Vec<_> = (0..self.members.len()).map(own).collect();
        for &(from, to) in &self.links {
            most[to as usize] = most[to as usize].max(most[from as usize] + own(to as usize));
        }
        most
    }
}
