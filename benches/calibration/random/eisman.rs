//! Eisman nets: at a fixed memory against their Markov chains, and with `"auto"` against their equilibria.

use super::case::{Case, Fact, Truth, array};
use super::hard::cut_short;
use super::{Family, Kind, log_uniform};
use rand::RngExt;
use spikewalk::Quantity;
use spikewalk::model::Network;
use spikewalk_analytic::eisman::{Equations, Fate, MemoryChain};
use spikewalk_stats::Generator;
use std::ops::Range;

pub(super) const FAMILIES: &[Family] = &[
    Family::new("eisman-fixed", Kind::Ordinary, fixed),
    Family::new("eisman-transients", Kind::Ordinary, transients),
    Family::new("eisman-auto", Kind::Ordinary, auto),
    Family::new("eisman-arithmetic", Kind::Ordinary, |random| arithmetic(random, 0.25..4.0)),
    Family::new("eisman-extreme-ratios", Kind::Hard, |random| arithmetic(random, 0.003..300.0)),
    Family::new("eisman-two-equilibria", Kind::Hard, two_equilibria),
    Family::new("eisman-short-runs", Kind::Undecided, short_runs),
    Family::new("eisman-rare-switches", Kind::Undecided, rare_switches),
    Family::new("eisman-traps", Kind::Undecided, traps),
];

/// A net's tables, each as the inside of a TOML table.
#[derive(Default)]
struct Draft {
    /// The keys that stand at the top.
    top: String,
    inputs: Vec<String>,
    neurons: Vec<String>,
    axons: Vec<String>,
}

impl Draft {
    /// Adds an input, and returns its name.
    fn input(&mut self, frequency: f64) -> String {
        let name = format!("x{}", self.inputs.len());
        self.inputs.push(format!("name = '{name}', frequency = {frequency:?}"));
        name
    }

    /// The name that the next neuron will have.
    fn next(&self) -> String {
        format!("n{}", self.neurons.len())
    }

    /// Adds a neuron with further `keys`, each after a comma, and returns its name.
    fn neuron(&mut self, threshold: i32, axons: &[(&str, i32)], keys: &str) -> String {
        let name = self.next();
        self.neurons.push(format!("name = '{name}', threshold = {threshold}{keys}"));
        let axons = axons.iter().filter(|axon| axon.1 != 0);
        self.axons
            .extend(axons.map(|(from, weight)| format!("from = '{from}', to = '{name}', weight = {weight}")));
        name
    }

    fn case(self, truth: Truth) -> Case {
        let Self { top, inputs, neurons, axons } = self;
        let tables = [array("inputs", inputs), array("neurons", neurons), array("axons", axons)];
        Case::new(format!("model = 'eisman'\n{top}{}", tables.concat()), truth)
    }

    /// The case at a fixed memory, with the long-run means of its Markov chain as the truth.
    fn at_memory(mut self, memory: u32) -> Case {
        self.top += &format!("memory = {memory}\n");
        let mut case = self.case(Truth::Theory);
        let frequencies =
            with_equations(&case, |equations| MemoryChain::new(equations, memory)?.stationary());
        case.truth = Truth::Expected(facts(&frequencies.expect("a chain of few states")));
        case
    }
}

fn with_equations<T>(case: &Case, work: impl FnOnce(&Equations) -> T) -> T {
    let Network::Eisman(net) = case.instance().network else { panic!("an Eisman net") };
    work(&Equations::new(&net).expect("small weights"))
}

/// The frequency and the ratio of each neuron.
fn facts(frequencies: &[f64]) -> Vec<Fact> {
    let both = frequencies.iter().enumerate().flat_map(|(neuron, &frequency)| {
        [(Quantity::Frequency, frequency), (Quantity::Ratio, frequency / (1.0 - frequency))]
            .map(|(quantity, value)| Fact::of_neuron(neuron, quantity, value))
    });
    both.filter(|fact| fact.value.is_finite()).collect()
}

/// Up to `most` neurons with feedback at random; in some nets the first two are a block that feeds the
/// third. Two inputs of each neuron can overrule all its other axons, so that none can freeze.
fn recurrent(random: &mut Generator, most: usize) -> Draft {
    let (mut draft, count) = (Draft::default(), random.random_range(1..=most));
    let in_block = if count >= 3 && random.random_bool(0.5) { 2 } else { 0 };
    if random.random_bool(0.25) {
        draft.top += "update = 'synchronous'\n";
    }
    for index in 0..count {
        let [on, off] = [(); 2].map(|()| draft.input(random.random_range(0.05..0.6)));
        let mut sources = [(); 3].map(|()| format!("n{}", random.random_range(in_block..count)));
        if index == in_block && in_block > 0 {
            (sources[0], sources[1]) = ("n0".into(), "n1".into());
        }
        let mut axons = vec![(on.as_str(), 9), (off.as_str(), -9)];
        axons.extend(
            sources.iter().map(|source| (source.as_str(), [-2, -1, 1, 2][random.random_range(0..4)])),
        );
        let block = if index < in_block { ", block = 'pair'" } else { "" };
        let keys = format!(", initial = {:?}{block}", random.random::<f64>());
        draft.neuron(random.random_range(-1..=2), &axons, &keys);
    }
    draft
}

/// A memory at which the chain of a net of up to three neurons has at most a few hundred states.
fn small_memory(random: &mut Generator, draft: &Draft) -> u32 {
    let longest = [300.0, 20.0, 6.0][draft.neurons.len() - 1];
    log_uniform(random, 1.0..longest) as u32
}

fn fixed(random: &mut Generator) -> Case {
    let draft = recurrent(random, 3);
    let memory = small_memory(random, &draft);
    draft.at_memory(memory)
}

fn transients(random: &mut Generator) -> Case {
    let mut draft = recurrent(random, 3);
    let memory = small_memory(random, &draft).min(20);
    draft.top += &format!("memory = {memory}\n");
    let first = f64::from(memory) * log_uniform(random, 0.1..1.0);
    draft.case(Truth::Theory).setting("at", format!("'{first},{}'", 4.0 * first))
}

/// Draws until a net's frequencies come to one stable equilibrium, wherever they start.
fn auto(random: &mut Generator) -> Case {
    loop {
        let case = recurrent(random, 6).case(Truth::Theory);
        let is_simple = with_equations(&case, |equations| match equations.fate(&|| false) {
            Ok(Fate::Settles(reached)) => {
                equations.rivals(&reached, &|| false).is_ok_and(|rivals| rivals.is_empty())
            }
            _ => false,
        });
        if is_simple {
            return case;
        }
    }
}

/// Up to three of the paper's operations in a row, on inputs whose ratios are from this range.
fn arithmetic(random: &mut Generator, ratios: Range<f64>) -> Case {
    let frequency = |ratio: f64| ratio / (1.0 + ratio);
    let (mut draft, mut frequencies) = (Draft::default(), Vec::new());
    let mut ratio = log_uniform(random, ratios.clone());
    let mut last = draft.input(frequency(ratio));
    for step in 0..random.random_range(1..=3) {
        let (own, other) = (draft.next(), log_uniform(random, 0.25..4.0));
        (last, ratio) = match random.random_range(0..4) {
            0 => (draft.neuron(0, &[(&last, -1)], ""), ratio.recip()),
            1 => (draft.neuron(1, &[(&last, 1), (&own, 1), (&own, -1)], ""), ratio.sqrt()),
            2 => {
                let factor = draft.input(frequency(other));
                (draft.neuron(2, &[(&last, 1), (&factor, 1), (&own, 1)], ""), ratio * other)
            }
            _ => {
                let (term, block) = (draft.input(frequency(other)), format!(", block = 'gates{step}'"));
                let [or, and] =
                    [1, 2].map(|threshold| draft.neuron(threshold, &[(&last, 1), (&term, 1)], &block));
                let (a, b, own) = (frequency(ratio), frequency(other), draft.next());
                frequencies.extend([a + b - a * b, a * b]);
                (draft.neuron(2, &[(&or, 2), (&and, -1), (&own, 1)], ""), ratio + other)
            }
        };
        frequencies.push(frequency(ratio));
    }
    draft.case(Truth::Known(facts(&frequencies)))
}

/// A neuron that follows the majority of several of its own pulses, unless an input overrules them. It
/// has a high and a low equilibrium, and starts near one of them.
fn majority(random: &mut Generator) -> Draft {
    let (mut draft, pulses) = (Draft::default(), [3, 5, 7][random.random_range(0..3)]);
    let [on, off] = [(); 2].map(|()| draft.input(log_uniform(random, 0.01..0.1)));
    let axons =
        [vec![("n0", 1); pulses as usize], vec![(on.as_str(), pulses), (off.as_str(), -pulses)]].concat();
    let initial = random.random_range(0.0..0.25) + if random.random_bool(0.5) { 0.75 } else { 0.0 };
    draft.neuron(pulses / 2 + 1, &axons, &format!(", initial = {initial:?}"));
    draft
}

fn two_equilibria(random: &mut Generator) -> Case {
    majority(random).case(Truth::Theory)
}

/// At a fixed memory the net passes between its equilibria, the more seldom the longer the memory is.
fn rare_switches(random: &mut Generator) -> Case {
    majority(random).at_memory(random.random_range(2..40)).setting("budget", 3e7)
}

fn short_runs(random: &mut Generator) -> Case {
    let case = if random.random_bool(0.5) { fixed(random) } else { arithmetic(random, 0.25..4.0) };
    match random.random_bool(0.25) {
        true => case.setting("warmup", 0),
        false => cut_short(random, case, 100.0..1e6),
    }
}

/// A neuron that copies its own pulses freezes at 1 with the probability of its initial frequency, and
/// otherwise at 0. A second neuron passes those pulses on when an input lets them through.
fn traps(random: &mut Generator) -> Case {
    let mut draft = Draft::default();
    let gate = draft.input(random.random_range(0.2..0.8));
    let copier = draft.neuron(1, &[("n0", 1)], &format!(", initial = {:?}", log_uniform(random, 0.01..0.9)));
    draft.neuron(2, &[(&copier, 1), (&gate, 1)], "");
    draft.at_memory(random.random_range(1..12)).setting("budget", 3e7)
}
