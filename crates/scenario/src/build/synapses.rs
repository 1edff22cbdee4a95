//! A Gelenbe net's synapses from all their sources: the table, the edge list and the rules.

use super::{Builder, gelenbe::shape, roster::Ends, rules::row_of};
use crate::{
    Error,
    sheet::{Entry, Field, Sheet},
};
use spikewalk_model::gelenbe::{Delay, Link, Shape};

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

#[inline]
fn delay(entry: Entry) -> Delay {
    match entry.form() {
        None => Delay { mean: entry.number().unwrap_or(0.0), ..Delay::NONE },
        Some(form) if form.name() == "uniform" => {
            let (low, high) = (form.get("low"), form.get("high"));
            let spread = if low == high { 0.0 } else { (high - low) / (high + low) };
            Delay { mean: low.midpoint(high), shape: Shape::Uniform { spread } }
        }
        Some(form) => Delay { mean: form.get("mean"), shape: shape(form) },
    }
}

fn check_delay(entry: Entry) -> Result<(), Error> {
    match entry.form().filter(|form| form.name() == "uniform") {
        Some(form) if !(0.0..=form.get("high")).contains(&form.get("low")) => {
            Err(entry.error("the uniform delay has impossible ends", "keep `low` from 0 to `high`"))
        }
        _ => Ok(()),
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
                if let Some(bad) = rate.at(row).number().filter(|rate| !(0.0..f64::MAX).contains(rate)) {
                    return Err(rate
                        .at(row)
                        .error(format!("`{}` cannot be {bad}", rate.key), "use a rate from 0 upward"));
                }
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
    fan_outs: Vec<u32>,
}

/// What a unit of an edge's weight stands for.
#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Share,
    Probability,
    Rate,
}

pub(super) struct Synapses<'a> {
    rows: usize,
    ends: [Ends<'a>; 2],
    strength: Strength<'a>,
    edges: &'a super::Edges,
    edge_scale: (Unit, f64),
    edge_delay: Delay,
    bundles: Vec<Bundle>,
}

impl<'a> Synapses<'a> {
    pub(super) fn new(builder: &Builder<'a>) -> Result<Self, Error> {
        let (sheet, wiring) = (builder.sheet("synapses"), builder.sheet("wiring"));
        let mut edge_scale = (Unit::Share, 0.0);
        for (key, unit, most) in [
            ("share", Unit::Share, 1.0),
            ("probability", Unit::Probability, f64::MAX),
            ("rate", Unit::Rate, f64::MAX),
        ] {
            match wiring.field(key).at(0).number() {
                Some(scale) if (0.0..=most).contains(&scale) => edge_scale = (unit, scale),
                Some(scale) => {
                    let remedy = if unit == Unit::Share {
                        "use a number from 0 to 1"
                    } else {
                        "use a number from 0 upward"
                    };
                    return Err(wiring.table.error(0, key, format!("`{key}` cannot be {scale}"), remedy));
                }
                None => {}
            }
        }
        let edge_delay = wiring.field("delay");
        check_delay(edge_delay.at(0))?;
        Ok(Self {
            rows: sheet.table.rows(),
            ends: [builder.roster.ends(sheet.table, "from")?, builder.roster.ends(sheet.table, "to")?],
            strength: Strength::new(sheet)?,
            edges: &builder.plan.edges,
            edge_scale,
            edge_delay: delay(edge_delay.at(0)),
            bundles: Self::bundles(builder)?,
        })
    }

    fn bundles(builder: &Builder) -> Result<Vec<Bundle>, Error> {
        let strength = Strength::new(builder.sheet("connections"))?;
        let bundles = builder.connections()?.into_iter().enumerate().map(|(row, (connection, pairs))| {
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

    /// The synapses, if they are one table of plain probabilities. Big nets are, and need no more than a copy.
    pub(super) fn plain(&self) -> Option<impl Iterator<Item = Link> + Clone> {
        let Strength { probabilities: [excite, inhibit], delay, .. } = &self.strength;
        let (excite, inhibit, [from, to]) = (excite.dense()?, inhibit.dense()?, &self.ends);
        let at = |numbers: &[f64], row: usize| numbers.get(row).copied().unwrap_or(0.0);
        let link = move |row| Link::new(from.at(row), to.at(row), at(excite, row), at(inhibit, row));
        let more =
            self.has_rates() || delay.is_present() || !self.edges.kept.is_empty() || !self.bundles.is_empty();
        (!more).then(|| (0..self.rows).map(link))
    }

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
