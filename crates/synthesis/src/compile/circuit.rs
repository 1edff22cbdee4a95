//! A circuit of arithmetic gates on pulse streams, in which equal subexpressions are one gate.

use super::contraction::Iteration;
use super::error::Error;
use super::limits::MAX_GATES;
use dashu_ratio::RBig;
use std::collections::{BTreeMap, HashMap};

/// A gate's output, possibly inverted. Swapping ones and zeros gives the reciprocal ratio. It needs no
/// neuron, because the neuron that reads the wire can negate its weight instead.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Wire {
    pub gate: usize,
    pub inverted: bool,
}

impl std::ops::Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        Self { inverted: !self.inverted, ..self }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Gate {
    Variable(String),
    /// A constant of this frequency.
    Constant(RBig),
    /// The sum of ratios (Figure 6).
    Sum([Wire; 2]),
    /// The product of ratios (Figure 7).
    Product([Wire; 2]),
    /// The square root of a ratio (Figure 9).
    Sqrt(Wire),
    /// Figure 2: the product of frequencies.
    And([Wire; 2]),
    /// A root of a polynomial.
    Root(Iteration),
    /// The start of a loop, which repeats the output of a later gate; see [`Circuit::close_loop`].
    Feedback {
        /// The polynomial whose root the loop computes.
        polynomial: String,
        /// That root, as the bits of a float.
        ratio: u64,
    },
}

impl Gate {
    fn operands(&self) -> &[Wire] {
        match self {
            Self::Sum(pair) | Self::Product(pair) | Self::And(pair) => pair,
            Self::Sqrt(wire) => std::slice::from_ref(wire),
            Self::Variable(_) | Self::Constant(_) | Self::Root(_) | Self::Feedback { .. } => &[],
        }
    }
}

struct Node {
    gate: Gate,
    /// The gate's output ratio, with each variable at its default.
    ratio: f64,
    varies: bool,
}

/// A list of gates, in which each comes after its operands.
#[derive(Default)]
pub(super) struct Circuit {
    nodes: Vec<Node>,
    known: HashMap<Gate, usize>,
    /// For each [`Gate::Feedback`], the wire that it repeats.
    loops: BTreeMap<usize, Wire>,
}

impl Circuit {
    /// Adds a gate, unless the same one is there.
    pub(super) fn add(&mut self, mut gate: Gate) -> Result<Wire, Error> {
        if let Gate::Sum(pair) | Gate::Product(pair) | Gate::And(pair) = &mut gate {
            pair.sort_unstable();
        }
        if let Some(&gate) = self.known.get(&gate) {
            return Ok(Wire { gate, inverted: false });
        }
        if self.nodes.len() == MAX_GATES {
            return Err(Error::Gates);
        }
        let ratio = match &gate {
            Gate::Variable(_) => 1.0,
            Gate::Constant(ones) if ones.is_one() => f64::INFINITY,
            Gate::Constant(ones) => (ones / (RBig::ONE - ones)).to_f64().value(),
            &Gate::Sum([a, b]) => self.ratio(a) + self.ratio(b),
            &Gate::Product([a, b]) => self.ratio(a) * self.ratio(b),
            &Gate::Sqrt(a) => self.ratio(a).sqrt(),
            &Gate::And([a, b]) => 1.0 / (self.ratio(!a) + self.ratio(!b) + self.ratio(!a) * self.ratio(!b)),
            Gate::Root(iteration) => iteration.ratio(),
            &Gate::Feedback { ratio, .. } => f64::from_bits(ratio),
        };
        if !ratio.is_normal() && !matches!(gate, Gate::Constant(_)) {
            return Err(Error::Range);
        }
        let varies = matches!(gate, Gate::Variable(_)) || gate.operands().iter().any(|&a| self.varies(a));
        self.known.insert(gate.clone(), self.nodes.len());
        self.nodes.push(Node { gate, ratio, varies });
        Ok(Wire { gate: self.nodes.len() - 1, inverted: false })
    }

    /// Combines `count` copies of a wire with `gate`, by repeated squaring. For a product, that is the wire's
    /// power.
    pub(super) fn repeat(
        &mut self,
        gate: fn([Wire; 2]) -> Gate,
        wire: Wire,
        count: usize,
    ) -> Result<Wire, Error> {
        (0..count.ilog2()).rev().try_fold(wire, |power, bit| {
            let square = self.add(gate([power, power]))?;
            if count >> bit & 1 == 1 { self.add(gate([square, wire])) } else { Ok(square) }
        })
    }

    /// Makes the [`Gate::Feedback`] at `start` repeat the wire `end`.
    pub(super) fn close_loop(&mut self, start: Wire, end: Wire) {
        self.loops.insert(start.gate, end);
    }

    /// The index of each [`Gate::Feedback`], with the wire that it repeats.
    pub(super) fn loops(&self) -> impl Iterator<Item = (usize, Wire)> {
        self.loops.iter().map(|(&start, &end)| (start, end))
    }

    pub(super) fn gate(&self, index: usize) -> &Gate {
        &self.nodes[index].gate
    }

    /// A wire's ratio, with each variable at its default.
    pub(super) fn ratio(&self, wire: Wire) -> f64 {
        let ratio = self.nodes[wire.gate].ratio;
        if wire.inverted { 1.0 / ratio } else { ratio }
    }

    /// Whether a wire depends on a variable.
    pub(super) fn varies(&self, wire: Wire) -> bool {
        self.nodes[wire.gate].varies
    }

    /// The variables, in order of appearance.
    pub(super) fn variables(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter_map(|node| match &node.gate {
            Gate::Variable(name) => Some(name.as_str()),
            _ => None,
        })
    }

    /// The indices of all the gates that these wires depend on, in ascending order.
    pub(super) fn feeding(&self, wires: impl IntoIterator<Item = Wire>) -> Vec<usize> {
        let mut needed = vec![false; self.nodes.len()];
        wires.into_iter().for_each(|wire| needed[wire.gate] = true);
        for index in (0..needed.len()).rev() {
            self.gate(index).operands().iter().for_each(|operand| needed[operand.gate] |= needed[index]);
        }
        (0..needed.len()).filter(|&index| needed[index]).collect()
    }
}
