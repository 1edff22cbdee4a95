//! Connection rules: which pairs of neurons they join, in time proportional to the pairs made.

use super::assembly::Assembly;
use crate::{
    error::{Error, quote},
    sheet::Entry,
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spikewalk_model::Shortest;
use std::ops::Range;

/// The most synapses or axons that a scenario's rules may make.
pub const MAX_CONNECTIONS: usize = 100_000_000;

#[derive(Debug, Clone, Copy)]
enum Rule {
    AllToAll,
    OneToOne,
    FanOut(u32),
    FanIn(u32),
    Probability(f64),
    Ring(u32),
}

/// The (from, to) pairs that a rule joins.
type Pairs = Vec<(u32, u32)>;

/// One row of `connections`. Only `one_to_one` joins a neuron to itself.
pub(super) struct Connection {
    pub(super) from: Range<u32>,
    to: Range<u32>,
    rule: Rule,
    seed: u64,
}

/// The members of `group` other than `neuron`: their number, and a function that gives the one at a position.
fn others(group: &Range<u32>, neuron: u32) -> (u32, impl Fn(u32) -> u32 + use<>) {
    let (start, inside) = (group.start, group.contains(&neuron));
    (group.len() as u32 - u32::from(inside), move |at| start + at + u32::from(inside && start + at >= neuron))
}

/// Rising indices as a range, if there is no gap among them.
fn as_range(members: &[u32]) -> Option<Range<u32>> {
    Some(*members.first()?..members.last()? + 1).filter(|range| range.len() == members.len())
}

impl Assembly<'_> {
    /// Each row of `connections` with the pairs that it joins.
    pub(super) fn connections(&self) -> Result<Vec<(Connection, Pairs)>, Error> {
        let sheet = self.sheet("connections");
        let [from, to, rule, seed] = ["from", "to", "rule", "seed"].map(|key| sheet.field(key));
        let (mut connections, mut expected) = (Vec::new(), 0.0);
        let populations = if sheet.rows().is_empty() { Vec::new() } else { self.populations() };
        for row in sheet.rows() {
            let group = |entry: Entry, key| {
                let name = entry.text().unwrap_or("");
                match self.plan.listed.populations.find(name) {
                    Some(index) => as_range(&populations[index as usize]).ok_or_else(|| {
                        let cause = format!("the members of {} do not follow each other", quote(name));
                        entry.error(cause, "list them together, or give their synapses one by one")
                    }),
                    None => self
                        .roster
                        .index(name)
                        .map(|one| one..one + 1)
                        .map_err(|error| sheet.table.blame(error, key, name)),
                }
            };
            let (from, to) = (group(from.at(row), "from")?, group(to.at(row), "to")?);
            let seed = seed.at(row).whole(0)?.unwrap_or(0);
            let connection = Connection { rule: Rule::read(rule.at(row), &from, &to)?, from, to, seed };
            expected += connection.expected();
            if expected > MAX_CONNECTIONS as f64 {
                let cause = format!(
                    "the rules would make {expected:.0} connections, and the limit is {MAX_CONNECTIONS}"
                );
                return Err(rule.at(row).error(cause, "use smaller populations or a sparser rule"));
            }
            connections.push(connection);
        }
        let with_pairs = |(row, connection): (usize, Connection)| {
            let pairs = connection.pairs(row as u64);
            (connection, pairs)
        };
        Ok(connections.into_iter().enumerate().map(with_pairs).collect())
    }
}

impl Rule {
    fn read(entry: Entry, from: &Range<u32>, to: &Range<u32>) -> Result<Self, Error> {
        let form = entry.form().expect("the plan found a rule in every row");
        let overlap = u32::from(from.start < to.end && to.start < from.end);
        let count = |argument: &str, group: &Range<u32>| {
            let (count, most): (u32, _) =
                (entry.to_whole(form.get(argument), 0)?, group.len() as u32 - overlap);
            let cause = || format!("the rule asks for {count} different neurons out of {most}");
            if count <= most {
                Ok(count)
            } else {
                Err(entry.error(cause(), "ask for fewer, or enlarge the population"))
            }
        };
        match form.name() {
            "all_to_all" => Ok(Self::AllToAll),
            "fan_out" => count("count", to).map(Self::FanOut),
            "fan_in" => count("count", from).map(Self::FanIn),
            "probability" => match form.get("p") {
                p if (0.0..=1.0).contains(&p) => Ok(Self::Probability(p)),
                p => Err(entry
                    .error(format!("the rule's probability is {}", Shortest(p)), "use a number from 0 to 1")),
            },
            name if from.len() != to.len() => {
                let cause = format!("`{name}` joins {} neurons to {}", from.len(), to.len());
                Err(entry.error(cause, "give both ends the same size"))
            }
            "ring" => count("reach", to).map(Self::Ring),
            _ => Ok(Self::OneToOne),
        }
    }
}

impl Connection {
    /// About how many pairs it joins.
    fn expected(&self) -> f64 {
        let (sources, targets) = (self.from.len() as f64, self.to.len() as f64);
        match self.rule {
            Rule::AllToAll => sources * targets,
            Rule::OneToOne => sources,
            Rule::FanOut(count) | Rule::Ring(count) => sources * f64::from(count),
            Rule::FanIn(count) => targets * f64::from(count),
            Rule::Probability(p) => sources * targets * p,
        }
    }

    /// The pairs. Each row of the table has its own `stream`, so that rules with one seed are independent.
    fn pairs(&self, stream: u64) -> Vec<(u32, u32)> {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(stream);
        let mut pairs = Vec::with_capacity(self.expected() as usize);
        // Each anchor chooses its partners from `group`. Only with `fan_in` are the anchors the targets.
        let (anchors, group) =
            if let Rule::FanIn(_) = self.rule { (&self.to, &self.from) } else { (&self.from, &self.to) };
        // For each position among the candidates, the last anchor that chose it.
        let mut chosen_by = Vec::new();
        for anchor in anchors.clone() {
            let (choices, other) = others(group, anchor);
            let ahead = |steps: u32| group.start + (anchor - anchors.start + steps) % group.len() as u32;
            match self.rule {
                Rule::AllToAll => pairs.extend((0..choices).map(|at| (anchor, other(at)))),
                Rule::OneToOne => pairs.push((anchor, ahead(0))),
                Rule::Ring(reach) => pairs.extend((1..=reach).map(|steps| (anchor, ahead(steps)))),
                Rule::FanOut(count) | Rule::FanIn(count) => {
                    // Floyd's algorithm: one draw for each member of a uniformly random subset.
                    chosen_by.resize(group.len(), u32::MAX);
                    for top in choices - count..choices {
                        let drawn = random.random_range(0..=top);
                        let at = if chosen_by[drawn as usize] == anchor { top } else { drawn };
                        chosen_by[at as usize] = anchor;
                        pairs.push(if let Rule::FanIn(_) = self.rule {
                            (other(at), anchor)
                        } else {
                            (anchor, other(at))
                        });
                    }
                }
                Rule::Probability(p) => {
                    // The gaps between successes are geometric, so the failures cost nothing.
                    let mut gap = || ((1.0 - random.random::<f64>()).ln() / (-p).ln_1p()).floor();
                    let mut at = gap();
                    while p > 0.0 && at < f64::from(choices) {
                        pairs.push((anchor, other(at as u32)));
                        at += 1.0 + gap();
                    }
                }
            }
        }
        pairs
    }
}

/// The row of `connections` that made pair `index`, counting through all rows.
pub(super) fn row_of(sizes: impl IntoIterator<Item = usize>, index: usize) -> usize {
    let ends = sizes.into_iter().scan(0, |end, size| {
        *end += size;
        Some(*end)
    });
    ends.take_while(|&end| end <= index).count()
}
