//! The rows of a comparison: each quantity in the second design, less the same in the first.

use super::goal::Goal;
use super::reader::{Expansion, Reader};
use super::readout::{Channels, Contrast, Map, Measured, Meter, Readout};
use crate::Mark;
use spikewalk_model::{Output, Reading, Sets};
use spikewalk_stats::{Estimate, Pairing, Scale, Trend, Twins};
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

/// Two designs, with their goals cut down to the rows that both have.
pub(crate) struct Designs<'n> {
    pub(crate) goals: [Goal<'n>; 2],
    /// For each neuron and set of the first, the one of the same name in the second.
    pub(crate) namesakes: Vec<Option<u32>>,
}

/// A channel that both designs have.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shared {
    /// Its number in each design alone.
    pub(crate) channels: [usize; 2],
    /// Whether a difference between the designs can reach it.
    pub(crate) is_affected: bool,
}

struct Side<'n> {
    readout: Box<dyn Readout + 'n>,
    sets: Arc<Sets>,
    outputs: &'n [Output],
    /// Where each of its channels is read among those of the pair. The second design reads the first's channel if
    /// no difference can reach it, so that the two cancel exactly.
    places: Vec<usize>,
}

/// The readout of a pair. Its readings and outputs are numbered as in the first design.
pub(crate) struct Differences<'n> {
    sides: [Side<'n>; 2],
    namesakes: Vec<Option<u32>>,
    /// For each channel of the first design that a difference can reach, its twin. Both are numbered in the pair.
    twins: BTreeMap<usize, usize>,
    to_resolve: Vec<Reading>,
}

/// The channels of one design, among those of the pair.
struct View<'a> {
    places: &'a [usize],
    pair: &'a dyn Channels,
}

impl Channels for View<'_> {
    fn estimate(&self, channel: usize) -> Estimate {
        self.pair.estimate(self.places[channel])
    }

    fn combination(&self, terms: &[(usize, f64)]) -> Estimate {
        self.pair
            .combination(&terms.iter().map(|&(at, weight)| (self.places[at], weight)).collect::<Vec<_>>())
    }

    fn freedom(&self) -> usize {
        self.pair.freedom()
    }

    fn replicas(&self) -> usize {
        self.pair.replicas()
    }

    fn trend(&self, variable: usize) -> Option<Trend> {
        self.pair.trend(self.places[variable])
    }

    fn settled(&self) -> bool {
        self.pair.settled()
    }
}

impl<'n> Differences<'n> {
    /// Where a channel is `shared` with several others, the first counts.
    pub(crate) fn new(
        designs: &Designs<'n>,
        pairing: Pairing,
        readouts: [Box<dyn Readout + 'n>; 2],
        shared: impl IntoIterator<Item = Shared>,
    ) -> Self {
        let mut places = [0, 1].map(|design| {
            (0..pairing.layouts[design].channels).map(|own| pairing.channel(design, own)).collect::<Vec<_>>()
        });
        let mut twins = BTreeMap::new();
        for Shared { channels: [first, second], is_affected } in shared {
            if is_affected {
                twins.entry(places[0][first]).or_insert(places[1][second]);
            } else {
                places[1][second] = places[0][first];
            }
        }

        // A reading must be resolved if it must be in either design.
        let [first, second] = &designs.goals;
        let [of_first, of_second] =
            readouts.each_ref().map(|it| it.to_resolve().iter().collect::<HashSet<_>>());
        let mut to_resolve =
            first.index.needed(&first.instance.outputs, |_| of_first.len() + of_second.len() > 0);
        let mut seen = HashSet::new();
        to_resolve.retain(|reading| {
            let namesake =
                designs.namesakes[reading.neuron as usize].map(|neuron| Reading { neuron, ..*reading });
            let has_twin = first.index.position(*reading).is_some()
                || namesake.is_some_and(|it| of_second.contains(&it));
            has_twin
                && (of_first.contains(reading) || namesake.is_some_and(|it| of_second.contains(&it)))
                && seen.insert(*reading)
        });

        let ([first_readout, second_readout], [first_places, second_places]) = (readouts, places);
        let side = |goal: &Goal<'n>, readout, places| Side {
            readout,
            sets: goal.index.sets.clone(),
            outputs: &goal.instance.outputs,
            places,
        };
        Self {
            sides: [side(first, first_readout, first_places), side(second, second_readout, second_places)],
            namesakes: designs.namesakes.clone(),
            twins,
            to_resolve,
        }
    }

    /// The twins of those of the first design's channels that a difference can reach.
    pub(crate) fn twins(&self, channels: impl IntoIterator<Item = usize>) -> impl Iterator<Item = Twins> {
        let places = channels.into_iter().map(|channel| self.sides[0].places[channel]);
        places.filter_map(|place| Some([place, *self.twins.get(&place)?]))
    }

    /// Expands a row in each design.
    fn expand(
        &self,
        pair: &dyn Channels,
        row: impl Fn(usize, Reader) -> Result<Expansion, Mark>,
    ) -> Result<[Expansion; 2], Mark> {
        let [first, second] = [0, 1].map(|design| {
            let Side { readout, sets, places, .. } = &self.sides[design];
            row(design, Reader { readout: &**readout, sets, channels: &View { places, pair } })
        });
        Ok([first?, second?])
    }

    fn expand_reading(&self, reading: Reading, pair: &dyn Channels) -> Result<[Expansion; 2], Mark> {
        let neurons = [reading.neuron, self.namesakes[reading.neuron as usize].ok_or(Mark::Undefined)?];
        self.expand(pair, |design, reader| reader.expand(Reading { neuron: neurons[design], ..reading }))
    }

    /// The second less the first. Its error is that of the difference of their linear parts.
    fn subtract(&self, [first, second]: [Expansion; 2], pair: &dyn Channels) -> Measured {
        let mut weights = BTreeMap::<usize, f64>::new();
        for (side, expansion, sign) in [(&self.sides[0], &first, -1.0), (&self.sides[1], &second, 1.0)] {
            for &(channel, weight) in &expansion.terms {
                *weights.entry(side.places[channel]).or_default() += sign * weight;
            }
        }
        let terms: Vec<_> = weights.into_iter().filter(|term| term.1 != 0.0).collect();
        let twins = terms
            .iter()
            .filter_map(|&(place, weight)| Some(([place, *self.twins.get(&place)?], weight.abs())));
        let twins: Vec<_> = twins.collect();
        let linear = pair.difference(&terms, &twins);
        // Twins have an allowance for few episodes. A channel without one keeps the lopsided interval that it has alone.
        let stretch = if terms.len() > 2 * twins.len() { first.stretch.max(second.stretch) } else { 1.0 };
        // Curves that bend alike leave their difference straight.
        let bend = if first.bend.max(second.bend).is_finite() {
            (second.bend - first.bend).abs()
        } else {
            f64::INFINITY
        };
        let estimate =
            Estimate { mean: second.value - first.value, error: linear.error * stretch + bend, ..linear };
        Measured { estimate, scale: Scale::Linear, map: Map::Times(1.0) }
    }
}

impl Contrast for Differences<'_> {
    fn reading(&self, reading: Reading, pair: &dyn Channels) -> Result<Measured, Mark> {
        Ok(self.subtract(self.expand_reading(reading, pair)?, pair))
    }

    fn output(&self, output: &Output, pair: &dyn Channels) -> Result<Measured, Mark> {
        let expansions = self.expand(pair, |design, reader| {
            let own = self.sides[design].outputs.iter().find(|own| own.name == output.name);
            reader.expand_output(own.ok_or(Mark::Undefined)?)
        });
        Ok(self.subtract(expansions?, pair))
    }

    fn size(&self, reading: Reading, pair: &dyn Channels) -> Result<f64, Mark> {
        let [first, second] = self.expand_reading(reading, pair)?;
        Ok(first.value.abs().max(second.value.abs()))
    }
}

impl Readout for Differences<'_> {
    fn channel(&self, reading: Reading) -> usize {
        self.sides[0].places[self.sides[0].readout.channel(reading)]
    }

    /// A difference is no single channel.
    fn meter(&self, _: Reading, _: &dyn Channels) -> Result<Meter, Mark> {
        Err(Mark::Undefined)
    }

    fn to_resolve(&self) -> &[Reading] {
        &self.to_resolve
    }

    fn contrast(&self) -> Option<&dyn Contrast> {
        Some(self)
    }
}
