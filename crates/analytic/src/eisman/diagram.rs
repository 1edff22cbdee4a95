//! The convolution behind equation (1), laid out once as a layered graph of partial sums.

use hashbrown::HashMap;

/// The arithmetic that equation (1) needs: floats, exact rationals or polynomials.
pub(crate) trait Semiring: Clone {
    /// The number 0.
    fn zero() -> Self;
    /// The number 1.
    fn one() -> Self;
    /// Adds `a · b`.
    fn add_product(&mut self, a: &Self, b: &Self);
}

impl Semiring for f64 {
    fn zero() -> Self {
        0.0
    }

    fn one() -> Self {
        1.0
    }

    #[inline]
    fn add_product(&mut self, a: &Self, b: &Self) {
        *self += a * b;
    }
}

/// All that a unit's response depends on, apart from the laws that it reads.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    /// One per member.
    pub thresholds: Vec<i64>,
    /// Per tap, then per pattern read, then per member: what is added.
    pub effects: Vec<Vec<i64>>,
}

/// One tap, and the `width` nodes before it, which are numbered from `first`.
#[derive(Debug)]
struct Layer {
    first: usize,
    width: usize,
    /// The same for neighbouring taps that add the same amounts, and so could swap their sources.
    kind: u32,
    /// Per pattern that the tap may read, then per node: where it leads, among the nodes after the tap.
    arcs: Vec<u32>,
}

/// A node stands for the input that each member still lacks to reach its threshold.
///
/// Sums that settle a member's output alike
/// share a node, so the size is at most the fan-in times the range of the sums.
#[derive(Debug)]
pub(super) struct Diagram {
    layers: Vec<Layer>,
    /// The output pattern of each node after the last tap.
    ends: Vec<usize>,
    nodes: usize,
    patterns: usize,
}

impl Diagram {
    /// `None` if it needs more than `room` arcs.
    pub(super) fn new(shape: &Shape, mut room: usize) -> Option<Self> {
        let members = shape.thresholds.len();
        let span = |effects: &[i64], member: usize| {
            let column = effects[member..].iter().step_by(members);
            column.fold((0, 0), |(least, most), &effect| (effect.min(least), effect.max(most)))
        };
        // The least and the most that the taps still to come can add to each member.
        let total = |member| {
            let spans = shape.effects.iter().map(|effects| span(effects, member));
            spans.fold((0, 0), |sum, span| (sum.0 + span.0, sum.1 + span.1))
        };
        let mut rest: Vec<(i64, i64)> = (0..members).map(total).collect();
        let (mut lacks, mut first, mut layers) = (shape.thresholds.clone(), 0, Vec::new());
        let mut kind = 0;
        for (tap, effects) in shape.effects.iter().enumerate() {
            kind += u32::from(tap > 0 && *effects != shape.effects[tap - 1]);
            let (width, patterns) = (lacks.len() / members, effects.len() / members);
            room = room.checked_sub(width * patterns)?;
            for (member, rest) in rest.iter_mut().enumerate() {
                let (least, most) = span(effects, member);
                *rest = (rest.0 - least, rest.1 - most);
            }
            let (arcs, next) = step(&lacks, effects, &rest);
            layers.push(Layer { first, width, kind, arcs });
            (lacks, first) = (next, first + width);
        }
        let pattern = |lacks: &[i64]| lacks.iter().rfold(0, |bits, &lack| bits << 1 | usize::from(lack <= 0));
        let ends: Vec<usize> = lacks.chunks(members).map(pattern).collect();
        Some(Self { layers, nodes: first + ends.len(), ends, patterns: 1 << members })
    }

    /// A number that is the same for taps with the same weights.
    pub(super) fn kind(&self, tap: usize) -> u32 {
        self.layers[tap].kind
    }

    /// The size of the diagram.
    pub(super) fn arcs(&self) -> usize {
        self.layers.iter().map(|layer| layer.arcs.len()).sum()
    }

    /// The probability of passing through each node, given each tap's law.
    pub(super) fn masses<'r, R: Semiring + 'r>(&self, law: impl Fn(usize) -> &'r [R]) -> Vec<R> {
        let mut masses = vec![R::zero(); self.nodes];
        masses[0] = R::one();
        for (tap, layer) in self.layers.iter().enumerate() {
            let (before, after) = masses[layer.first..].split_at_mut(layer.width);
            for (arcs, share) in layer.arcs.chunks(layer.width).zip(law(tap)) {
                arcs.iter().zip(&*before).for_each(|(&to, mass)| after[to as usize].add_product(mass, share));
            }
        }
        masses
    }

    /// The law of the output.
    pub(super) fn outputs<R: Semiring>(&self, masses: &[R]) -> Vec<R> {
        let mut law = vec![R::zero(); self.patterns];
        for (&pattern, mass) in self.ends.iter().zip(&masses[self.nodes - self.ends.len()..]) {
            law[pattern] = mass.clone();
        }
        law
    }

    /// Calls `visit` with each tap and the probability of `output` given each pattern read there.
    pub(super) fn conditionals<'r>(
        &self,
        output: usize,
        masses: &[f64],
        law: impl Fn(usize) -> &'r [f64],
        mut visit: impl FnMut(usize, &[f64]),
    ) {
        let Some(end) = self.ends.iter().position(|&pattern| pattern == output) else { return };
        let (mut onward, mut given) = (vec![0.0; self.nodes], Vec::new());
        onward[self.nodes - self.ends.len() + end] = 1.0;
        for (tap, layer) in self.layers.iter().enumerate().rev() {
            let (before, after) = onward[layer.first..].split_at_mut(layer.width);
            given.clear();
            for (arcs, share) in layer.arcs.chunks(layer.width).zip(law(tap)) {
                let mut chance = 0.0;
                for ((&to, onward), mass) in arcs.iter().zip(&mut *before).zip(&masses[layer.first..]) {
                    *onward += share * after[to as usize];
                    chance += mass * after[to as usize];
                }
                given.push(chance);
            }
            visit(tap, &given);
        }
    }
}

/// The arcs of one tap, and what each member still lacks at the nodes that they reach.
fn step(lacks: &[i64], effects: &[i64], rest: &[(i64, i64)]) -> (Vec<u32>, Vec<i64>) {
    let (mut known, mut arcs, mut next) = (HashMap::<Box<[i64]>, u32>::new(), Vec::new(), Vec::new());
    let mut after = vec![0; rest.len()];
    for effect in effects.chunks(rest.len()) {
        for before in lacks.chunks(rest.len()) {
            for (member, &(least, most)) in rest.iter().enumerate() {
                after[member] = (before[member] - effect[member]).clamp(least, most + 1);
            }
            arcs.push(known.get(&after[..]).copied().unwrap_or_else(|| {
                let node = known.len() as u32;
                known.insert(after[..].into(), node);
                next.extend(&after);
                node
            }));
        }
    }
    (arcs, next)
}
