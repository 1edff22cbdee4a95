//! Which channel holds which quantity.

use spikewalk_model::gelenbe::{Network, Synapse};
use spikewalk_stats::Layout;

/// The potentials whose tails are watched.
pub(crate) const LEVELS: [u32; 2] = [2, 6];
/// Tails and pairs are watched for at most this many neurons, evenly spread.
const MOST_WATCHED: usize = 1 << 17;
/// Pairs are watched up to one for each watched neuron, or about this many if that is more.
const FEWEST_PAIRS: usize = 256;

/// The names of a simulation's channels.
///
/// In order, they are the potentials, the excitations, the tails, the pairs and the spike counts.
/// In a net with delays, the spikes in flight follow the neurons as one more potential.
#[derive(Debug, Clone)]
pub struct Probes {
    pub(crate) neurons: usize,
    /// The number of potentials, that of the spikes in flight included.
    pub(crate) state_variables: usize,
    /// Every `stride`-th neuron has its tails watched.
    pub(crate) stride: usize,
    pub(crate) pairs: Vec<[u32; 2]>,
    /// For each neuron and one past the last, how many earlier neurons have their spikes counted.
    /// Empty if none has.
    counted: Vec<u32>,
    /// Whether every neuron has, which spares a look-up.
    all_counted: bool,
}

/// What a channel measures.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Subject {
    /// A neuron's potential or excitation.
    Neuron(usize),
    InFlight,
    Tail(usize),
    Pair([u32; 2]),
    Spikes(usize),
}

impl Probes {
    pub(crate) fn new(net: &Network) -> Self {
        let neurons = net.neurons().len();
        let stride = neurons.div_ceil(MOST_WATCHED);
        let mut counted = Vec::new();
        if !net.is_poisson() {
            counted.push(0);
            for (index, neuron) in net.neurons().iter().enumerate() {
                counted.push(counted[index] + u32::from(!neuron.features().firing.is_poisson()));
            }
        }
        Self {
            neurons,
            state_variables: neurons + usize::from(net.has_delays()),
            stride,
            pairs: strongest_pairs(net, stride),
            all_counted: counted.last() == Some(&(neurons as u32)),
            counted,
        }
    }

    /// The magnitude of a neuron's potential. These channels are the state variables.
    pub fn potential(&self, neuron: usize) -> usize {
        neuron
    }

    /// 1 while a neuron is excited, so that its mean is q.
    pub fn excited(&self, neuron: usize) -> usize {
        self.state_variables + neuron
    }

    /// A neuron's counted spikes per unit of time. `None` where firing is Poisson: the rate is then r·q.
    pub fn spikes(&self, neuron: usize) -> Option<usize> {
        self.count_place(neuron).map(|place| self.first_count() + place)
    }

    /// `(neuron, level, channel)`: the channel is 1 while the potential's magnitude is at least `level`.
    pub fn tails(&self) -> impl Iterator<Item = (usize, u32, usize)> + Clone + '_ {
        let watched = (0..self.neurons).step_by(self.stride);
        let tails = watched.flat_map(|neuron| LEVELS.map(|level| (neuron, level)));
        tails.zip(self.first_tail()..).map(|((neuron, level), channel)| (neuron, level, channel))
    }

    /// `(a, b, channel)`, with `a < b`: the channel is 1 while these connected neurons are both excited.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize, usize)> + Clone + '_ {
        let pairs = self.pairs.iter().zip(self.first_pair()..);
        pairs.map(|(&[a, b], channel)| (a as usize, b as usize, channel))
    }

    /// A neuron's place among those whose spikes are counted.
    #[inline(always)]
    pub(crate) fn count_place(&self, neuron: usize) -> Option<usize> {
        if self.all_counted {
            return Some(neuron);
        }
        let next = *self.counted.get(neuron + 1)?;
        (self.counted[neuron] < next).then(|| next as usize - 1)
    }

    pub(crate) fn first_tail(&self) -> usize {
        2 * self.state_variables
    }

    pub(crate) fn first_pair(&self) -> usize {
        self.first_tail() + LEVELS.len() * self.neurons.div_ceil(self.stride)
    }

    fn first_count(&self) -> usize {
        self.first_pair() + self.pairs.len()
    }

    /// The number of tails and pairs, which is about what a snapshot of them costs.
    pub(crate) fn details(&self) -> usize {
        self.first_count() - self.first_tail()
    }

    pub(crate) fn layout(&self) -> Layout {
        let counts = self.counted.last().map_or(0, |&counts| counts as usize);
        Layout { channels: self.first_count() + counts, state_variables: self.state_variables }
    }

    pub(crate) fn subject(&self, channel: usize) -> Subject {
        if channel < self.first_tail() {
            Some(channel % self.state_variables)
                .filter(|&at| at < self.neurons)
                .map_or(Subject::InFlight, Subject::Neuron)
        } else if channel < self.first_pair() {
            Subject::Tail((channel - self.first_tail()) / LEVELS.len() * self.stride)
        } else if channel < self.first_count() {
            Subject::Pair(self.pairs[channel - self.first_pair()])
        } else {
            let place = (channel - self.first_count()) as u32;
            Subject::Spikes(self.counted.partition_point(|&earlier| earlier <= place) - 1)
        }
    }
}

/// Each watched neuron with the targets of its strongest synapses, in order and without repeats.
fn strongest_pairs(net: &Network, stride: usize) -> Vec<[u32; 2]> {
    let neurons = net.neurons().len();
    let few = net.synapse_count().min(neurons * (neurons - 1) / 2) <= FEWEST_PAIRS;
    let each = if few { usize::MAX } else { FEWEST_PAIRS.div_ceil(neurons) };
    let (mut pairs, mut synapses) = (Vec::new(), Vec::<&Synapse>::new());
    for source in (0..neurons as u32).step_by(stride) {
        synapses.clear();
        synapses.extend(net.synapses(source as usize).iter().filter(|synapse| synapse.target != source));
        if each < synapses.len() {
            synapses.select_nth_unstable_by(each - 1, |a, b| {
                b.probability.total_cmp(&a.probability).then(a.target.cmp(&b.target))
            });
        }
        let targets = synapses.iter().take(each).map(|synapse| synapse.target);
        pairs.extend(targets.map(|target| [source.min(target), source.max(target)]));
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}
