//! Which channel holds which quantity.

use spikewalk_model::{
    Quantity, Reading,
    gelenbe::{Network, Synapse},
};
use spikewalk_stats::Layout;

/// The potentials whose tails are watched.
pub(crate) const LEVELS: [u32; 2] = [2, 6];
/// Tails and pairs are watched for every neuron of a net of up to this size. A larger net, whose batches are short
/// of memory, has an even sample of the second size.
const MOST_WATCHED: usize = 1 << 17;
const SAMPLE_WATCHED: usize = 1 << 15;
/// Pairs are watched up to one for each watched neuron, or about this many if that is more.
const FEWEST_PAIRS: usize = 256;
/// A neuron's counted flows: its arrivals, the lost ones, its inhibitions and its removals.
const FLOWS: usize = 4;

/// The names of a simulation's channels.
///
/// In order, they are the potentials, the excitations, the watched tails, the pairs, the shares of the
/// members of groups, the tails that were asked for, the spike counts and the flows. In a net with delays,
/// the spikes in flight follow the neurons as one more potential.
///
/// Where a group can stand for a neuron, group `g` has the number of the neurons plus `g`.
#[derive(Debug, Clone)]
pub struct Probes {
    pub(crate) neurons: usize,
    /// The number of potentials, that of the spikes in flight included.
    pub(crate) state_variables: usize,
    /// The *cells* whose tails are watched, and pairs of cells. A cell is a place among a replica's
    /// potentials: a neuron's, or from [`Self::group_cell`] on the total of a group.
    pub(crate) watched: Vec<u32>,
    pub(crate) pairs: Vec<[u32; 2]>,
    /// Each member of a group, in order, with the cell of its group.
    pub(crate) members: Vec<[u32; 2]>,
    /// Cells with levels, in order: the tails that were asked for, and every group's excitation.
    pub(crate) levels: Vec<[u32; 2]>,
    /// For each neuron and one past the last, how many earlier neurons have their spikes counted.
    /// Empty if none has.
    counted: Vec<u32>,
    /// Whether every neuron has, which spares a look-up.
    all_counted: bool,
    /// The neurons whose flows are counted, in order.
    pub(crate) flows: Vec<u32>,
}

/// What a channel measures.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Subject {
    /// A neuron's potential or excitation.
    Neuron(usize),
    InFlight,
    /// A watched tail of a cell, or a pair of cells.
    Tail(usize),
    Pair([u32; 2]),
    /// A member's share, or a tail that was asked for, of this cell.
    Sampled(usize),
    /// A count of a neuron's spikes or of one of its flows.
    Count(usize),
}

impl Probes {
    /// With channels for those of the `readings` that are flows or tails. One that `skips_law` watches nothing.
    pub(crate) fn new(net: &Network, readings: &[Reading], skips_law: bool) -> Self {
        let (neurons, groups) = (net.neurons().len(), net.groups().len());
        let stride = if neurons <= MOST_WATCHED { 1 } else { neurons.div_ceil(SAMPLE_WATCHED) };
        let watched = (0..if skips_law { 0 } else { neurons as u32 }).step_by(stride);
        let group_cell = |group: usize| (neurons + 1 + group) as u32;
        let cell_of = |neuron: u32| net.group_of(neuron as usize).map_or(neuron, group_cell);

        let mut counted = Vec::new();
        if !net.is_poisson() || !net.has_plain_firing() {
            counted.push(0);
            for (index, neuron) in net.neurons().iter().enumerate() {
                counted.push(counted[index] + u32::from(!neuron.features().fires_at_rate_times_q()));
            }
        }
        let asked = readings.iter().filter(|reading| (reading.neuron as usize) < neurons + groups);
        let tails = asked.clone().filter_map(|&Reading { quantity, neuron }| match quantity {
            Quantity::Tail(level) => Some([neuron + u32::from(neuron as usize >= neurons), level]),
            _ => None,
        });
        let flows =
            asked.filter(|it| Quantity::FLOWS.contains(&it.quantity) && (it.neuron as usize) < neurons);
        let members = (0..neurons as u32).take_while(|_| groups > 0).map(|neuron| [neuron, cell_of(neuron)]);
        Self {
            neurons,
            state_variables: neurons + usize::from(net.has_delays()),
            watched: distinct(watched.clone().map(cell_of)),
            pairs: strongest_pairs(net, watched, cell_of),
            members: members.filter(|[neuron, cell]| neuron != cell).collect(),
            levels: distinct(tails.chain((0..groups).map(|group| [group_cell(group), 1]))),
            all_counted: counted.last() == Some(&(neurons as u32)),
            counted,
            flows: distinct(flows.map(|reading| reading.neuron)),
        }
    }

    /// The magnitude of a neuron's potential. These channels are the state variables.
    pub fn potential(&self, neuron: usize) -> usize {
        neuron
    }

    /// The channel whose mean is a neuron's q: 1 while it is excited, or for a member of a group its
    /// share of the group's units.
    pub fn excited(&self, neuron: usize) -> usize {
        let member = self.members.binary_search_by_key(&(neuron as u32), |member| member[0]);
        member.map_or(self.state_variables + neuron, |place| self.first_member() + place)
    }

    /// 1 while the group of this index has any unit.
    pub fn group_excited(&self, group: usize) -> Option<usize> {
        self.tail(self.neurons + group, 1)
    }

    /// 1 while the potential of a neuron or a group has at least this magnitude, if that was asked for.
    pub fn tail(&self, neuron_or_group: usize, level: u32) -> Option<usize> {
        let cell = neuron_or_group + usize::from(neuron_or_group >= self.neurons);
        self.levels.binary_search(&[cell as u32, level]).ok().map(|place| self.first_level() + place)
    }

    /// A neuron's counted spikes per unit of time. `None` where the rate is simply r·q.
    ///
    /// At an instant, a neuron whose intervals have no memory gives its present rate of firing instead.
    pub fn spikes(&self, neuron: usize) -> Option<usize> {
        self.count_place(neuron).map(|place| self.first_count() + place)
    }

    /// The units per unit of time that come to raise a neuron, lost ones included. This and the three
    /// flows below are counted if any flow of the neuron was asked for.
    pub fn arrivals(&self, neuron: usize) -> Option<usize> {
        self.flow_place(neuron).map(|place| self.first_count() + place)
    }

    /// Those of them that find it full.
    pub fn lost(&self, neuron: usize) -> Option<usize> {
        self.arrivals(neuron).map(|first| first + 1)
    }

    /// The signals per unit of time that come to lower it, wasted ones included.
    pub fn inhibitions(&self, neuron: usize) -> Option<usize> {
        self.arrivals(neuron).map(|first| first + 2)
    }

    /// The units that those signals remove or move.
    pub fn removals(&self, neuron: usize) -> Option<usize> {
        self.arrivals(neuron).map(|first| first + 3)
    }

    /// `(neuron, level, channel)`: the channel is 1 while the potential's magnitude is at least `level`.
    /// A group stands for its members.
    pub fn tails(&self) -> impl Iterator<Item = (usize, u32, usize)> + Clone + '_ {
        let tails = self.watched.iter().flat_map(|&cell| LEVELS.map(|level| (self.number_of(cell), level)));
        tails.zip(self.first_tail()..).map(|((neuron, level), channel)| (neuron, level, channel))
    }

    /// `(a, b, channel)`, with `a < b`: the channel is 1 while these connected neurons are both excited.
    /// A group stands for its members.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize, usize)> + Clone + '_ {
        let pairs = self.pairs.iter().zip(self.first_pair()..);
        pairs.map(|(&[a, b], channel)| (self.number_of(a), self.number_of(b), channel))
    }

    /// The cell of a group's total. The count of spikes in flight comes between the neurons and the groups.
    pub(crate) fn group_cell(&self, group: usize) -> usize {
        self.neurons + 1 + group
    }

    fn number_of(&self, cell: u32) -> usize {
        cell as usize - usize::from(cell as usize > self.neurons)
    }

    /// The place among the counts of a neuron's spikes.
    #[inline(always)]
    pub(crate) fn count_place(&self, neuron: usize) -> Option<usize> {
        if self.all_counted {
            return Some(neuron);
        }
        let next = *self.counted.get(neuron + 1)?;
        (self.counted[neuron] < next).then(|| next as usize - 1)
    }

    /// The place among the counts of the first of a neuron's flows.
    pub(crate) fn flow_place(&self, neuron: usize) -> Option<usize> {
        self.flows.binary_search(&(neuron as u32)).ok().map(|place| self.spike_counts() + FLOWS * place)
    }

    pub(crate) fn spike_counts(&self) -> usize {
        self.counted.last().map_or(0, |&counts| counts as usize)
    }

    pub(crate) fn first_tail(&self) -> usize {
        2 * self.state_variables
    }

    pub(crate) fn first_pair(&self) -> usize {
        self.first_tail() + LEVELS.len() * self.watched.len()
    }

    fn first_member(&self) -> usize {
        self.first_pair() + self.pairs.len()
    }

    fn first_level(&self) -> usize {
        self.first_member() + self.members.len()
    }

    fn first_count(&self) -> usize {
        self.first_level() + self.levels.len()
    }

    /// The number of watched tails and pairs, which is about what a snapshot of them costs.
    pub(crate) fn details(&self) -> usize {
        self.first_member() - self.first_tail()
    }

    /// The number of members' shares and of tails that were asked for.
    pub(crate) fn sampled(&self) -> usize {
        self.first_count() - self.first_member()
    }

    pub(crate) fn layout(&self) -> Layout {
        let channels = self.first_count() + self.spike_counts() + FLOWS * self.flows.len();
        Layout { channels, state_variables: self.state_variables }
    }

    pub(crate) fn subject(&self, channel: usize) -> Subject {
        if channel < self.first_tail() {
            Some(channel % self.state_variables)
                .filter(|&at| at < self.neurons)
                .map_or(Subject::InFlight, Subject::Neuron)
        } else if channel < self.first_pair() {
            Subject::Tail(self.watched[(channel - self.first_tail()) / LEVELS.len()] as usize)
        } else if channel < self.first_member() {
            Subject::Pair(self.pairs[channel - self.first_pair()])
        } else if channel < self.first_level() {
            Subject::Sampled(self.members[channel - self.first_member()][0] as usize)
        } else if channel < self.first_count() {
            Subject::Sampled(self.levels[channel - self.first_level()][0] as usize)
        } else if let Some(place) = (channel - self.first_count()).checked_sub(self.spike_counts()) {
            Subject::Count(self.flows[place / FLOWS] as usize)
        } else {
            let place = (channel - self.first_count()) as u32;
            Subject::Count(self.counted.partition_point(|&earlier| earlier <= place) - 1)
        }
    }
}

/// In order and without repeats.
fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}

/// The cell of each of the `sources`, with those of the targets of its strongest synapses.
fn strongest_pairs(
    net: &Network,
    sources: impl Iterator<Item = u32>,
    cell_of: impl Fn(u32) -> u32,
) -> Vec<[u32; 2]> {
    let neurons = net.neurons().len();
    let few = net.synapse_count().min(neurons * (neurons - 1) / 2) <= FEWEST_PAIRS;
    let each = if few { usize::MAX } else { FEWEST_PAIRS.div_ceil(neurons) };
    let (mut pairs, mut synapses) = (Vec::new(), Vec::<&Synapse>::new());
    for source in sources {
        let cell = cell_of(source);
        synapses.clear();
        synapses.extend(net.synapses(source as usize).iter().filter(|it| cell_of(it.target) != cell));
        if each < synapses.len() {
            synapses.select_nth_unstable_by(each - 1, |a, b| {
                b.probability.total_cmp(&a.probability).then(a.target.cmp(&b.target))
            });
        }
        let targets = synapses.iter().take(each).map(|synapse| cell_of(synapse.target));
        pairs.extend(targets.map(|target| [cell.min(target), cell.max(target)]));
    }
    distinct(pairs)
}
