//! Pairs of designs whose differences an exact theory knows, and how well `compare` finds those.

use rayon::prelude::*;
use spikewalk::model::{Network, eisman::Memory};
use spikewalk::{Instance, Outcome, Quantity, Row, Scenario, Settings, examples};

/// A scenario with a parameter `x`, which is 1 in the first design.
pub(crate) struct Pair {
    pub(crate) name: &'static str,
    source: Source,
}

enum Source {
    /// A bundled scenario in which the second text replaces the first.
    Bundled(&'static str, &'static str, &'static str),
    /// The neurons and the synapses of a Gelenbe net.
    Gelenbe(&'static str, &'static str),
    Eisman(&'static str),
}

const fn jackson(name: &'static str, old: &'static str, new: &'static str) -> Pair {
    Pair { name, source: Source::Bundled("jackson", old, new) }
}

const fn net(name: &'static str, neurons: &'static str, synapses: &'static str) -> Pair {
    Pair { name, source: Source::Gelenbe(neurons, synapses) }
}

const fn root(name: &'static str, top: &'static str) -> Pair {
    Pair { name, source: Source::Eisman(top) }
}

#[rustfmt::skip]
pub(crate) const PAIRS: [Pair; 23] = [
    jackson("jackson, cpu rate", "rate = 25", "rate = '25 * x'"),
    jackson("jackson, disk rate", "\"50/3\"", "'50/3 * x'"),
    jackson("jackson, printer rate", "\"100/3\"", "'100/3 * x'"),
    jackson("jackson, terminal rate", "rate = 20", "rate = '20 * x'"),
    jackson("jackson, arrivals", "excitation = 4", "excitation = '4 / x'"),
    jackson("jackson, a route", "excite = 0.6", "excite = '0.6 / x'"),
    net("gamma firing, its rate", "{ name = 'a', rate = 'x', excitation = 0.7, firing_intervals = 'gamma(shape = 4)' }", ""),
    net("gamma firing, arrivals", "{ name = 'a', rate = 1, excitation = '0.7 / x', firing_intervals = 'gamma(shape = 4)' }", ""),
    net("gamma firing, its shape", "{ name = 'a', rate = 1, excitation = 0.7, firing_intervals = 'gamma(shape = 2 * x)' }", ""),
    net("gamma arrivals, their rate", "{ name = 'a', rate = 1, excitation = '0.7 / x', excitation_intervals = 'gamma(shape = 3)' }", ""),
    net("fixed firing, a capacity", "{ name = 'a', rate = 'x', excitation = 0.9, capacity = 4, firing_intervals = 'fixed' }", ""),
    net("lognormal servers", "{ name = 'a', rate = 1, excitation = '3 / x', servers = 'infinite', firing_intervals = 'lognormal(sigma = 0.7)' }", ""),
    net("M/M/1 at q = 0.9", "{ name = 'a', rate = 'x', excitation = 0.9 }", ""),
    net("M/M/3/10", "{ name = 'a', rate = 'x', excitation = 2.5, servers = 3, capacity = 10 }", ""),
    net("mutual inhibition",
        "{ name = 'a', rate = 2, excitation = 'x', inhibition = 0.3 }, { name = 'b', rate = 1.5, excitation = 0.4, inhibition = 0.2 }",
        "{ from = 'a', to = 'b', excite = 0.4, inhibit = 0.3 }, { from = 'b', to = 'a', excite = 0.2, inhibit = 0.5 }"),
    net("catastrophes", "{ name = 'a', rate = 1, excitation = 1.2, inhibition = '0.2 * x', batch = 'all' }", ""),
    net("batch arrivals", "{ name = 'a', rate = 'x', excitation = 0.25, excitation_batch = 'geometric(p = 0.4)', capacity = 30 }", ""),
    net("two classes",
        "{ name = 'a', group = 'g', rate = '5 * x', excitation = 2 }, { name = 'b', group = 'g', rate = 0.8, excitation = 0.1, inhibition = 0.2 }",
        "{ from = 'a', to = 'b', excite = 0.1 }"),
    net("switching arrivals", "{ name = 'a', rate = 2, capacity = 20, excitation = 'switching(10 * x: 0.2, 2: 3)' }", ""),
    net("a tandem with delays",
        "{ name = 'a', rate = 1, excitation = '0.6 / x' }, { name = 'b', rate = 0.9 }",
        "{ from = 'a', to = 'b', excite = 1, delay = 2 }"),
    net("a closed net",
        "{ name = 'a', rate = 'x', initial = 5 }, { name = 'b', rate = 0.4, servers = 'infinite' }",
        "{ from = 'a', to = 'b', excite = 1 }, { from = 'b', to = 'a', excite = 1 }"),
    root("Eisman, memory 16", "memory = 16"),
    root("Eisman, memory auto", ""),
];

impl Pair {
    /// The two designs, of which the second has this `x`.
    pub(crate) fn designs(&self, x: f64) -> [Instance; 2] {
        let text = match self.source {
            Source::Bundled(name, old, new) => {
                let text = examples::find(name).expect("it is bundled").standalone();
                assert!(text.contains(old));
                text.replacen(old, new, 1)
            }
            Source::Gelenbe(neurons, synapses) => {
                format!("model = 'gelenbe'\nneurons = [{neurons}]\nsynapses = [{synapses}]")
            }
            // The square root of an input whose rarer pulse is the 1 in one design, and the 0 in the other.
            Source::Eisman(top) => format!(
                "model = 'eisman'\n{top}
                 inputs = [{{ name = 'in', frequency = '0.499 * x' }}]
                 neurons = [{{ name = 'root', threshold = 1 }}]
                 axons = [{{ from = 'in', to = 'root', weight = 1 }}, {{ from = 'root', to = 'root', weight = 1 }},
                          {{ from = 'root', to = 'root', weight = -1 }}]"
            ),
        };
        let scenario = Scenario::parse(&format!("parameters = {{ x = 1 }}\n{text}"), ".");
        let scenario = scenario.unwrap_or_else(|error| panic!("{}: {error}", self.name));
        spikewalk::designs([&scenario; 2], &[], &[("x".into(), x)]).expect("both designs are sound")
    }
}

/// The frequency and the ratio of the square-root neuron at a fixed memory, where the built-in theory is only that of
/// an endless one. The ones in its memory are a birth-and-death chain.
fn root_at_fixed_memory(design: &Instance) -> Option<[f64; 2]> {
    let Network::Eisman(net) = &design.network else { return None };
    let (Memory::Fixed(memory), input) = (net.parts().memory, net.parts().inputs[0].frequency()) else {
        return None;
    };
    let fires = |level: f64| input + (1.0 - 2.0 * input) * level * (1.0 - level);
    let (mut weight, mut total, mut sum) = (1.0, 1.0, 0.0);
    for ones in 0..memory {
        let [below, above] = [ones, ones + 1].map(|ones| f64::from(ones) / f64::from(memory));
        weight *= (1.0 - below) * fires(below) / (above * (1.0 - fires(above)));
        (total, sum) = (total + weight, sum + weight * above);
    }
    Some([sum / total, sum / (total - sum)])
}

/// The true difference of each row, where the theory of both designs is exact.
pub(crate) fn truth(designs: &[Instance; 2]) -> Vec<Option<f64>> {
    if let [Some(first), Some(second)] = designs.each_ref().map(root_at_fixed_memory) {
        return vec![Some(second[0] - first[0]), Some(second[1] - first[1])];
    }
    let [first, second] = designs.each_ref().map(|design| spikewalk::solve(design).expect("it has a theory"));
    let exact = |row: Row| row.theory.filter(|_| row.note.is_none());
    first.results.iter().zip(second.results.iter()).map(|(a, b)| Some(exact(b)? - exact(a)?)).collect()
}

pub(crate) fn half_width(row: Row) -> f64 {
    row.high.zip(row.low).map_or(f64::INFINITY, |(high, low)| (high - low) / 2.0)
}

pub(crate) fn events(outcome: &Outcome) -> f64 {
    outcome.run.simulated.as_ref().map_or(0.0, |run| run.events as f64)
}

/// The comparisons with the seeds 0, 1, 2 and so on.
pub(crate) fn repeat([first, second]: &[Instance; 2], settings: &Settings, seeds: u64) -> Vec<Outcome> {
    let compare =
        |seed| spikewalk::compare(first, second, &Settings { seed: Some(seed), ..settings.clone() });
    (0..seeds).into_par_iter().map(|seed| compare(seed).expect("the designs are sound").outcome).collect()
}

/// How many intervals held the truth, and how many there were. A row that no change can reach is exact, and does
/// not count.
pub(crate) fn coverage(
    outcomes: &[Outcome],
    truth: &[Option<f64>],
    is_wanted: impl Fn(Quantity) -> bool,
) -> [usize; 2] {
    let rows = outcomes.iter().flat_map(|outcome| outcome.results.iter().zip(truth));
    let judged = rows.filter(|(row, _)| is_wanted(row.quantity) && half_width(*row) > 0.0);
    let hits = judged.filter_map(|(row, &truth)| Some((row.low?..=row.high?).contains(&truth?)));
    hits.fold([0, 0], |[hits, all], hit| [hits + usize::from(hit), all + 1])
}

/// For each row, how many times as many events two independent runs need for an interval as narrow. Each of those
/// runs is long, so that its warm-up hardly counts; that of the comparisons does.
pub(crate) fn gains(designs: &[Instance; 2], outcomes: &[Outcome]) -> Vec<f64> {
    let settings = Settings { seed: Some(1), precision: Some(0.002), ..Settings::default() };
    let runs =
        designs.each_ref().map(|design| spikewalk::run(design, &settings).expect("the design is sound"));
    let cost = |outcome: &Outcome, row| events(outcome) * half_width(outcome.results.row(row)).powi(2);
    let gain = |row| {
        let paired = outcomes.iter().map(|outcome| cost(outcome, row)).sum::<f64>() / outcomes.len() as f64;
        // Two runs do best if each has events in proportion to its standard deviation.
        (cost(&runs[0], row).sqrt() + cost(&runs[1], row).sqrt()).powi(2) / paired
    };
    (0..runs[0].results.len()).map(gain).collect()
}
