//! A Gelenbe net's synapses from all their sources: the table, the edge list and the rules.

use super::{
    assembly::Assembly,
    distributions::{check_delay, delay},
    edges::Edges,
    roster::Ends,
    rounding::Written,
    rules::row_of,
};
use crate::{
    error::Error,
    sheet::{Field, Sheet},
};
use spikewalk_model::gelenbe::{Delay, Link};

/// A synapse whose strength may still be partly in rate weights, which need its source's rate.
#[derive(Clone, Copy)]
pub(super) struct Wire {
    pub(super) link: Link,
    /// ω⁺ and ω⁻, if either is given.
    pub(super) rates: Option<[f64; 2]>,
}

impl Wire {
    /// One of `parts` equal parts of this strength, between the given neurons.
    #[inline]
    fn part(self, (from, to): (u32, u32), parts: f64) -> Self {
        let link = Link {
            from,
            to,
            excite: self.link.excite / parts,
            inhibit: self.link.inhibit / parts,
            ..self.link
        };
        Self { link, rates: self.rates.map(|rates| rates.map(|rate| rate / parts)) }
    }
}

/// The columns that give a synapse or a rule its strength and delay.
struct Strength<'a> {
    probabilities: [Field<'a>; 2],
    rates: [Field<'a>; 2],
    delay: Field<'a>,
}

impl<'a> Strength<'a> {
    fn new(sheet: Sheet<'a>) -> Result<Self, Error> {
        let [probabilities, rates] = [["excite", "inhibit"], ["excite_rate", "inhibit_rate"]]
            .map(|keys| keys.map(|key| sheet.field(key)));
        let delay = sheet.field("delay");
        for (probability, rate) in probabilities.iter().zip(&rates).filter(|pair| pair.1.is_present()) {
            for row in sheet.rows() {
                probability.at(row).exclude(rate.at(row))?;
                rate.at(row).non_negative("a rate")?;
            }
        }
        if delay.is_present() {
            sheet.rows().try_for_each(|row| check_delay(delay.at(row)))?;
        }
        let given = |row| probabilities.iter().chain(&rates).any(|field| field.at(row).is_given());
        if !sheet.rows().is_empty() && !sheet.rows().any(given) {
            return Err(sheet.table.error(
                0,
                "excite",
                "no row has a strength",
                "give `excite` or `inhibit` a probability",
            ));
        }
        Ok(Self { probabilities, rates, delay })
    }

    fn has_rates(&self) -> bool {
        self.rates.iter().any(Field::is_present)
    }

    #[inline]
    fn wire(&self, row: usize, from: u32, to: u32) -> Wire {
        let read = |fields: &[Field; 2]| [fields[0].at(row).number(), fields[1].at(row).number()];
        let [excite, inhibit] = read(&self.probabilities).map(|p| p.unwrap_or(0.0));
        let rates = Some(read(&self.rates)).filter(|rates| *rates != [None; 2]);
        let link = Link { from, to, excite, inhibit, delay: delay(self.delay.at(row)) };
        Wire { link, rates: rates.map(|rates| rates.map(|rate| rate.unwrap_or(0.0))) }
    }
}

/// The synapses that one rule made.
struct Bundle {
    /// What each source sends along all of its synapses together.
    total: Wire,
    pairs: Vec<(u32, u32)>,
    first_source: u32,
    /// The number of targets of each source, from `first_source` on.
    fan_outs: Vec<u32>,
}

/// What a unit of an edge's weight stands for.
#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Share,
    Probability,
    Rate,
}

/// What `[wiring]` says that a unit of weight stands for, and how much of that.
fn edge_scale(wiring: Sheet) -> Result<(Unit, f64), Error> {
    for (key, unit) in [("probability", Unit::Probability), ("rate", Unit::Rate)] {
        if let Some(scale) = wiring.field(key).at(0).non_negative("a number")? {
            return Ok((unit, scale));
        }
    }
    let share = wiring.field("share");
    match share.at(0).number().unwrap_or(0.0) {
        number if (0.0..=1.0).contains(&number) => Ok((Unit::Share, number)),
        number => Err(share.at(0).impossible(number, "use a number from 0 to 1")),
    }
}

/// All the synapses of a net, which can be listed again and again without being stored.
pub(super) struct Synapses<'a> {
    /// The number of rows in the table `synapses`, whose columns are `ends` and `strength`.
    rows: usize,
    ends: [Ends<'a>; 2],
    strength: Strength<'a>,
    edges: &'a Edges,
    edge_scale: (Unit, f64),
    edge_delay: Delay,
    bundles: Vec<Bundle>,
}

impl<'a> Synapses<'a> {
    pub(super) fn new(assembly: &Assembly<'a>) -> Result<Self, Error> {
        let (sheet, wiring) = (assembly.sheet("synapses"), assembly.sheet("wiring"));
        let edge_delay = wiring.field("delay");
        check_delay(edge_delay.at(0))?;
        Ok(Self {
            rows: sheet.table.rows(),
            ends: [assembly.roster.ends(sheet.table, "from")?, assembly.roster.ends(sheet.table, "to")?],
            strength: Strength::new(sheet)?,
            edges: &assembly.plan.edges,
            edge_scale: edge_scale(wiring)?,
            edge_delay: delay(edge_delay.at(0)),
            bundles: Self::bundles(assembly)?,
        })
    }

    fn bundles(assembly: &Assembly) -> Result<Vec<Bundle>, Error> {
        let strength = Strength::new(assembly.sheet("connections"))?;
        let bundles = assembly.connections()?.into_iter().enumerate().map(|(row, (connection, pairs))| {
            let (first_source, mut fan_outs) = (connection.from.start, vec![0; connection.from.len()]);
            pairs.iter().for_each(|pair| fan_outs[(pair.0 - first_source) as usize] += 1);
            Bundle { total: strength.wire(row, 0, 0), pairs, first_source, fan_outs }
        });
        Ok(bundles.collect())
    }

    /// Whether any strength is a rate weight.
    pub(super) fn has_rates(&self) -> bool {
        self.strength.has_rates()
            || self.edge_scale.0 == Unit::Rate
            || self.bundles.iter().any(|b| b.total.rates.is_some())
    }

    /// The synapses, if they are just one table of probabilities that are all numbers. That is the usual
    /// form of a big net, and this lists it faster than [`Self::wires`] does.
    pub(super) fn plain(&self) -> Option<impl Iterator<Item = Link> + Clone> {
        let Strength { probabilities: [excite, inhibit], delay, .. } = &self.strength;
        let (excite, inhibit, [from, to]) = (excite.dense()?, inhibit.dense()?, &self.ends);
        let at = |numbers: &[f64], row: usize| numbers.get(row).copied().unwrap_or(0.0);
        let link = move |row| Link::new(from.at(row), to.at(row), at(excite, row), at(inhibit, row));
        let more =
            self.has_rates() || delay.is_present() || !self.edges.kept.is_empty() || !self.bundles.is_empty();
        (!more).then(|| (0..self.rows).map(link))
    }

    /// Every synapse: the table's, then the edge list's, then those that rules made.
    pub(super) fn wires(&self) -> impl Iterator<Item = Wire> + Clone {
        let listed =
            (0..self.rows).map(|row| self.strength.wire(row, self.ends[0].at(row), self.ends[1].at(row)));
        let edges = self.edges.kept.iter().map(|edge| {
            let (unit, scale) = self.edge_scale;
            let total = if unit == Unit::Share { self.edges.totals[edge.from as usize] } else { 1.0 };
            let strength = [edge.weight, -edge.weight].map(|weight| scale * (weight.max(0.0) / total));
            let ([excite, inhibit], rates) =
                if unit == Unit::Rate { ([0.0; 2], Some(strength)) } else { (strength, None) };
            Wire {
                link: Link { from: edge.from, to: edge.to, excite, inhibit, delay: self.edge_delay },
                rates,
            }
        });
        let ruled = self.bundles.iter().flat_map(|bundle| {
            let fan_out = |source: u32| f64::from(bundle.fan_outs[(source - bundle.first_source) as usize]);
            bundle.pairs.iter().map(move |&pair| bundle.total.part(pair, fan_out(pair.0)))
        });
        listed.chain(edges).chain(ruled)
    }

    /// The probabilities of the synapses from each neuron, by how the scenario gives them.
    pub(super) fn as_written(&self) -> impl Iterator<Item = (u32, Written)> {
        let Strength { probabilities, rates, .. } = &self.strength;
        let listed = (0..self.rows).flat_map(move |row| {
            let has_rate = rates.iter().any(|rate| rate.at(row).number().is_some_and(|rate| rate > 0.0));
            let written = probabilities.iter().map(move |field| Written::of(field.at(row)));
            written.chain(has_rate.then_some(Written::Computed)).map(move |p| (self.ends[0].at(row), p))
        });
        // With `probability = 1`, the weights of the edges are the probabilities themselves.
        let edges = self.edges.kept.iter().map(|edge| match self.edge_scale {
            (Unit::Probability, 1.0) => (edge.from, Written::Decimal(edge.weight.abs())),
            _ => (edge.from, Written::Computed),
        });
        let ruled = self.bundles.iter().flat_map(|bundle| &bundle.pairs);
        listed.chain(edges).chain(ruled.map(|&(from, _)| (from, Written::Computed)))
    }

    /// The section and row that gave the wire at `index`.
    pub(super) fn place(&self, index: usize) -> (&'static str, usize) {
        match index.checked_sub(self.rows).map(|index| index.checked_sub(self.edges.kept.len())) {
            None => ("synapses", index),
            Some(None) => ("wiring", 0),
            Some(Some(index)) => {
                ("connections", row_of(self.bundles.iter().map(|bundle| bundle.pairs.len()), index))
            }
        }
    }
}
